// What the Taylor and Lessons pages ask of the library.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/bench/experiments.h"
#include "core/sparse/examples.h"
#include "core/taylor/direction.h"
#include "core/taylor/formula.h"
#include "core/taylor/preview.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace explore_test {

using namespace tessera;

class ExploreTest : public QObject {
    Q_OBJECT

private slots:
    void oneKernelServesEveryExponentAndPoint_data() { test::addDeviceRows(); }

    // The plain kernels multiply for a whole exponent. A point of 1e-9 would ruin a recurrence.
    void oneKernelServesEveryExponentAndPoint()
    {
        const SimplexSet simplices = randomSimplices({3, 2}, 3);
        for (const auto& [formula, order] : {std::pair("u[0]^p", 6),
                                             {"dot(u, v[0])^p", 14},
                                             {"sin(u[0])^p", 7},
                                             {"(u[0]^2 + u[1]^2)^p", 6},
                                             {"(dot(u, v[1]) + u[0] * u[1])^p", 7},
                                             {"(mgf(u) - 1 + sin(u[1]))^p + v[0, 0]^p", 5},
                                             {"(sin(dot(u, v[0])) + cos(dot(u, v[1])))^p", 16}}) {
            std::set<std::string> kernels;
            for (const double p : {0.0, 1.0, 2.0, 3.0, 6.0, 13.0, 0.5, 2.5, -1.0, -2.0})
                for (const std::vector<double>& at : {std::vector{0.0, 0.0}, {1e-9, 0}, {0.5, -0.25}}) {
                    if (at[0] == 1e-9 && std::string(formula).starts_with("(mgf"))
                        continue; // the base itself would cancel
                    taylor::Expansion expansion{{formula}, order, at, {{"p", p}}};
                    const std::string name = fmt::format("{}, p = {}, at {}", formula, p, at[0]);
                    RowTable expected;
                    RowTable actual;
                    const bool defined = test::errorOf([&] {
                                             expected = test::expand(expansion, simplices, "reference");
                                         }) == "no error";
                    expansion.adjustable = true;
                    const std::string error = test::errorOf([&] {
                        kernels.insert(taylor::makePlan(expansion, simplices).kernel.serialize());
                        actual = test::expand(expansion, simplices, test::currentDevice());
                    });
                    QVERIFY2((error == "no error") == defined, fmt::format("{}: {}", name, error).c_str());
                    const double difference = defined ? test::difference(actual, expected, 2) : 0;
                    QVERIFY2(difference <= 1e-11, fmt::format("{}: {}", name, difference).c_str());
                }
            QCOMPARE(kernels.size(), 1U);
        }
    }

    void aWholePowerOfZeroIsExact()
    {
        const RowTable cube = test::expand({.formula = {"u[0]^p + (u[1] + u[1]^2)^p"},
                                            .order = 4,
                                            .at = {0, 0},
                                            .parameters = {{"p", 3}},
                                            .adjustable = true},
                                           test::triangle());
        QCOMPARE(cube.row(0), (std::vector<double>{0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 3}));
    }

    // On the segment from 0 to b, mgf(u) = (exp(b u) - 1) / (b u).
    void valuesAlongALine()
    {
        SimplexSet segments = test::simplicesOf({{{0}, {2}}, {{0}, {-1}}});
        segments.parameters["point_0"] = {3, 5};
        const std::vector<double> t{-2, 0.25, 40};
        const std::vector<double> values =
            taylor::valuesAlong({.formula = {"def f():\n    return mgf(u)\na * point_0 * f()"},
                                 .at = {0.5},
                                 .parameters = {{"a", 2}}},
                                segments, std::vector{-1.0}, t, test::devices());
        for (std::size_t k = 0; k < t.size(); ++k) {
            const double u = 0.5 - t[k];
            VERIFY_AT_MOST(
                std::fabs(values[k] / (6 * std::expm1(2 * u) / (2 * u) + 10 * std::expm1(-u) / -u) - 1),
                1e-13);
        }
        const std::vector<double> root =
            taylor::valuesAlong({.formula = {"sqrt(u[0])"}, .at = {1}}, segments, std::vector{1.0},
                                std::vector{-2.0, -1.0, 3.0}, test::devices());
        QVERIFY(std::isnan(root[0]));
        QCOMPARE(root[1], 0.0);
        QCOMPARE(root[2], 4.0);
    }

    void valuesAddUpOverManySimplices()
    {
        const SimplexSet simplices = randomSimplices({2, 1}, 1500);
        double total = 0;
        for (std::size_t k = 0; k < simplices.size(); ++k)
            total += simplices.coordinates[2 * k + 1];
        const std::vector<double> values =
            taylor::valuesAlong({.formula = {"v[1, 0] * u[0]"}}, simplices, std::vector{1.0},
                                std::vector(200, 2.0), test::devices());
        VERIFY_AT_MOST(std::fabs(values.back() - 2 * total), 1e-11);
    }

    // Along (3, 4) / 5, exp(u[0] + 2 u[1]) is exp(2.2 t).
    void theSeriesAlongALineAndItsErrors()
    {
        const std::vector<double> direction = taylor::unitDirection({3e200, 4e200}, 2);
        const std::vector<double> t{-1, 0.5, 1};
        const std::vector<double> values{std::exp(-2.2), std::exp(1.1), std::exp(2.2)};
        for (const bool derivatives : {false, true}) {
            const taylor::Expansion expansion{
                .formula = {"exp(u[0] + 2 * u[1])"}, .order = 6, .derivatives = derivatives};
            const std::vector<double> series =
                taylor::seriesAlong(expansion, test::expand(expansion, test::triangle()).row(0), direction);
            const std::vector<double> errors = taylor::errorsByOrder(series, t, values, 0.5);
            double rest = std::exp(1.1);
            for (int k = 0; k <= 6; ++k) {
                QCOMPARE(series[k], std::pow(2.2, k) / std::tgamma(k + 1));
                rest -= std::pow(1.1, k) / std::tgamma(k + 1);
                VERIFY_AT_MOST(std::fabs(errors[k] - rest), 1e-14);
            }
            QVERIFY(std::isnan(taylor::errorsByOrder(series, t, values, 0.1)[0]));
        }
        VERIFY_CONTAINS(test::errorOf([] { taylor::unitDirection({0, 0}, 2); }), "zero");
        VERIFY_CONTAINS(test::errorOf([] { taylor::unitDirection({1}, 2); }), "1 coordinate");
    }

    void aPreviewIsACornerOfTheTable()
    {
        const SimplexSet simplices = randomSimplices({4, 3}, 40);
        const taylor::Job job{.expansion = {.formula = {"log(mgf(u))"}, .order = 10, .at = {1, 0, -1}}};
        const taylor::Preview corner = taylor::preview(job, simplices, test::devices());
        const RowTable whole = test::run(job, simplices);
        QVERIFY(corner.report.device.interpreted);
        QVERIFY(corner.table.rows() >= 1 && corner.table.rows() < 40 && corner.job.expansion.order < 10);
        for (std::size_t row = 0; row < corner.table.rows(); ++row) {
            std::vector<double> expected = whole.row(row);
            expected.resize(corner.table.columns().size());
            VERIFY_AT_MOST(bench::rowError(corner.table.row(row), expected, 3), 1e-11);
        }
    }

    void fusionSavesLaunchesAndChangesNothing()
    {
        const std::vector<std::string> steps{"x + 1", "x * x", "sqrt(x)"};
        const bench::FusionTrial trial = bench::tryFusion(steps, 1000, test::devices());
        QCOMPARE(trial.fused.back().launches, 1);
        QCOMPARE(trial.separate.back().launches, 3);
        QCOMPARE(trial.difference, 0.0);
        VERIFY_CONTAINS(
            test::errorOf([] { bench::tryFusion(std::vector<std::string>{"sum(x)"}, 9, test::devices()); }),
            "shape");
    }

    // Only one order of the rows has no zero on the diagonal, and it is not its own inverse.
    void anInvertedPermutationMeetsAZeroPivot()
    {
        const auto a =
            sparse::Matrix::fromDense(HostArray::of(std::vector<double>{0, 2, 0, 0, 0, 3, 4, 0, 0}, {3, 3}));
        const bench::PivotTrial right = bench::tryPivots(a, false, test::devices());
        QCOMPARE(right.check.verdict, sparse::FactorCheck::Verdict::Correct);
        QVERIFY(!right.zeroPivot);
        QCOMPARE(right.reordered.at(0) * right.reordered.at(4) * right.reordered.at(8), std::complex(24.0));

        const sparse::Matrix network = sparse::resistorNetwork(8);
        const bench::PivotTrial wrong = bench::tryPivots(network, true, test::devices());
        QCOMPARE(wrong.p, bench::tryPivots(network, false, test::devices()).p.inverse());
        QCOMPARE(wrong.check.verdict, sparse::FactorCheck::Verdict::RowsInverted);
        QVERIFY(wrong.zeroPivot);
    }
};

const tessera::test::Registered<ExploreTest> registered("explore");

} // namespace explore_test

#include "explore_test.moc"
