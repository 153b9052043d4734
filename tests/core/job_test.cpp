#include "tests/support/support.h"

#include "core/taylor/formula.h"

#include <future>

namespace job_test {

using namespace tessera;

namespace {

struct Listener : RowSink {
    void begin(const RowLayout&) override { begun = true; }
    void write(const void*, std::size_t count) override
    {
        rows += count;
        largest = std::max(largest, count);
    }

    bool begun = false;
    std::size_t rows = 0;
    std::size_t largest = 0;
};

SimplexSet points(std::vector<double> coordinates)
{
    return {{1, 1}, std::move(coordinates), {}, {}};
}

} // namespace

class JobTest : public QObject {
    Q_OBJECT

private slots:
    void someRowsFail_data() { test::addDeviceRows(); }
    void someRowsFail()
    {
        SimplexSet set = points({4, -1, 1, 0});
        set.labels = {"a", "b", "c", "d"};
        RowTable table;
        const taylor::Report report = taylor::run({{{"1 + sqrt(v[0, 0] + u[0])"}, 1}, test::currentDevice()},
                                                  set, test::devices(), table);
        QCOMPARE(table.row(0), (std::vector{3, 0.25}));
        QCOMPARE(table.row(2), (std::vector{2, 0.5}));
        QVERIFY(std::isnan(table.at(1, 0)) && std::isnan(table.at(1, 1)) && std::isnan(table.at(3, 0)));
        QCOMPARE(report.failed, 2U);
        QCOMPARE(report.warnings.size(), 1U);
        VERIFY_CONTAINS(report.warnings[0], "2 of 4 simplices failed, so their rows are nan. The first is "
                                            "simplex 'b', where 'sqrt(v[0, 0] + u[0])'");
    }

    void formulasWithoutASeries_data()
    {
        QTest::addColumn<QString>("formula");
        QTest::addColumn<QString>("message");
        const std::pair<const char*, const char*> cases[] = {
            {"1 + norm(u)", "'norm(u)' is not analytic"},
            {"abs(u[0]^3)", "absolute value of zero"},
            {"cos(u[0]) / u[0]", "divides by zero"},
            {"log(dot(u, v[0]))", "logarithm"},
            {"log1p(u[0] - 1)", "logarithm"},
            {"log(u[0] - volume)", "'log(u[0] - volume)' is not analytic at u = (0, 0)"},
            {"u[0]^0.5", "square root of zero"},
            {"u[0]^1.5", "fractional power of zero"},
            {"u[0]^-1", "negative power of zero"},
            {"(u[0] - 1)^1.5", "negative number"},
            {"acos(u[0] + v[0, 0])", "between -1 and 1"},
            {"0 * sqrt(-volume)", "'sqrt(-volume)' is undefined"},
            {"u[0] + 1 / 0", "'1 / 0' is undefined"},
        };
        for (const auto& [formula, message] : cases)
            QTest::newRow(formula) << QString(formula) << QString(message);
    }

    // Also at orders so low that the argument is truncated to a constant.
    void formulasWithoutASeries()
    {
        QFETCH(QString, formula);
        QFETCH(QString, message);
        for (const int order : {0, 1, 3}) {
            Listener listener;
            const std::string error = test::errorOf([&] {
                taylor::run({{{formula.toStdString()}, order}, "reference"}, test::triangle(),
                            test::devices(), listener);
            });
            VERIFY_CONTAINS(error, message.toStdString());
            VERIFY_CONTAINS(error, message.contains("undefined") ? "at any point" : "`at`");
            QVERIFY(!listener.begun);
        }
    }

    void plainNumbersMayLieOnTheEdgeOfADomain()
    {
        QCOMPARE(test::expand({{"sqrt(v[0, 0]) + abs(v[0, 0]) + v[0, 0]^0.5 + acos(1 + v[0, 0]) + u[0]"}, 1},
                              points({0}))
                     .row(0),
                 (std::vector{0.0, 1.0}));
    }

    void failuresThatFillWholeChunksKeepTheirPlaces()
    {
        SimplexSet set = points(std::vector<double>(700'000, -1));
        set.coordinates.back() = 1;
        const RowTable table = test::run({{{"log(v[0, 0] + u[0])"}, 1}, "cpu", 1}, set);
        QCOMPARE(table.rows(), set.size());
        QVERIFY(std::isnan(table.at(0, 1)) && std::isnan(table.at(set.size() - 2, 1)));
        QCOMPARE(table.row(set.size() - 1), (std::vector{0.0, 1.0}));
    }

    void overflowIsReported()
    {
        RowTable table;
        const taylor::Report report =
            taylor::run({{{"exp(v[0, 0] + u[0])"}, 2}}, points({1, 800}), test::devices(), table);
        QCOMPARE(report.warnings.size(), 1U);
        VERIFY_CONTAINS(report.warnings[0], "overflows f64");
        VERIFY_CONTAINS(report.warnings[0], "simplex 1");
    }

    void theSumKeepsSmallTermsAndIsNotRepeated()
    {
        const taylor::Job job{.expansion = {{"v[0, 0]"}}, .sum = true, .repeat = 3};
        QCOMPARE(test::run(job, points({1e20, 1, 1, -1e20, 1})).row(0), std::vector{3.0});
        QVERIFY(
            std::isnan(test::run({.expansion = {{"0 / v[0, 0]"}}, .sum = true}, points({1, 0})).at(0, 0)));
    }

    void shardsMakeUpTheWhole()
    {
        const SimplexSet set = points({0, 1, 2, 3, 4, 5, 6});
        for (const std::size_t count : {1, 3, 7, 10}) {
            std::vector<double> joined;
            for (std::size_t index = 0; index < count; ++index) {
                const RowTable part = test::run({.expansion = {{"v[0, 0]"}}, .shard = {index, count}}, set);
                QVERIFY(part.rows() == 7 / count || part.rows() == 7 / count + 1);
                for (std::size_t row = 0; row < part.rows(); ++row)
                    joined.push_back(part.at(row, 0));
            }
            QCOMPARE(joined, set.coordinates);
        }
    }

    void aShardOfFailuresIsNoError()
    {
        const RowTable part = test::run({.expansion = {{"log(v[0, 0])"}}, .shard = {0, 2}}, points({-1, 1}));
        QCOMPARE(part.rows(), 1U);
        QVERIFY(std::isnan(part.at(0, 0)));
    }

    void outputStreamsAndCanBeCancelled()
    {
        const SimplexSet set = randomSimplices({3, 2}, 200'000);
        const taylor::Job job{{{"mgf(u)"}, 7}, "cpu", 1};
        Listener whole;
        std::vector<double> fractions;
        taylor::run(job, set, test::devices(), whole,
                    {{}, [&](double fraction) { fractions.push_back(fraction); }});
        QCOMPARE(whole.rows, set.size());
        QVERIFY(whole.largest < set.size() / 10);
        QVERIFY(std::is_sorted(fractions.begin(), fractions.end()) && fractions.back() == 1);

        Listener part;
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, taylor::run(job, set, test::devices(), part, {[&] { return part.begun; }, {}}));
        QCOMPARE(part.rows, whole.largest);
    }

    void jobsRunSideBySide_data() { test::addDeviceRows(); }
    void jobsRunSideBySide()
    {
        const std::string device = test::currentDevice();
        const SimplexSet set = randomSimplices({3, 2}, 3000);
        const auto job = [&](int order) {
            return taylor::Expansion{
                .formula = {"mgf(u)"}, .order = order, .precision = order == 2 ? Type::F32 : Type::F64};
        };
        std::vector<std::pair<int, std::future<RowTable>>> running;
        for (const int order : {2, 7, 7, 2, 7})
            running.emplace_back(order, std::async(std::launch::async, [&, order] {
                                     return test::expand(job(order), set, device);
                                 }));
        for (auto& [order, result] : running) {
            const RowTable together = result.get();
            QCOMPARE(test::difference(together, test::expand(job(order), set, device), 2), 0.0);
        }
    }

    void requestsPastTheLimitsAreRefused()
    {
        const auto refusal = [](const taylor::Expansion& expansion, int d) {
            return test::errorOf([&] { taylor::makePlan(expansion, randomSimplices({d + 1, d}, 1)); });
        };
        VERIFY_CONTAINS(refusal({.order = 171}, 1), "order 171 is past the limit of 170");
        VERIFY_CONTAINS(refusal({.order = 101, .precision = Type::F32}, 1), "limit of 100 for f32");
        VERIFY_CONTAINS(refusal({.order = -1}, 1), "negative");
        VERIFY_CONTAINS(refusal({.order = 170}, 32), "The highest order in 32 dimensions is 3");
        VERIFY_CONTAINS(refusal({}, 33), "dimension 33 is past the limit");
        VERIFY_CONTAINS(refusal({{"sin(cos(mgf(u)))"}, 64}, 3), "multiply-adds");
        VERIFY_CONTAINS(
            refusal({{"a = mgf(u) * (v[0, 0] + arange(90))\nsum(a) + sum(a * (v[0, 1] + arange(90)))"}, 64},
                    3),
            "limit of 4000000 numbers");
        VERIFY_CONTAINS(refusal({{"x = v[0, 0]\nfor i in range(50000): x = tan(x) if i >= 0 else 0\nx"}}, 1),
                        "compiled operations");
        VERIFY_CONTAINS(refusal({.at = {1, 2, 3}}, 2),
                        "has 3 coordinates, but the simplices have dimension 2");
        VERIFY_CONTAINS(refusal({.parameters = {{"u", 1}}}, 2), "cannot name a parameter");
    }

    // The rules that speed rests on, shown by counting operations at dimension 3 and order 10.
    void structureSavesWork()
    {
        const auto work = [](const char* formula, std::vector<double> at = {}) {
            return taylor::makePlan({{formula}, 10, std::move(at)}, randomSimplices({4, 3}, 1)).work;
        };
        constexpr std::size_t fullProduct = 8008;
        const std::size_t plain = work("mgf(u)");
        QVERIFY(plain < fullProduct);
        QVERIFY(work("(1 + mgf(u)) * (2 + mgf(u))") > plain + fullProduct / 2);
        const taylor::Expansion single{.formula = {"x = dot(u, v[0])\nx * atan(exp(x) * cos(2 * x))"},
                                       .order = 10,
                                       .precision = Type::F32};
        QVERIFY(taylor::makePlan(single, randomSimplices({4, 3}, 1)).work < fullProduct / 2);
        QVERIFY(work("mgf(u) / (1 + dot(u, v[0]))") < plain + fullProduct / 4);
        QVERIFY(work("x = dot(u, v[0])\natan(exp(x) * cos(2 * x)) / (3 - x)") < fullProduct / 2);
        QVERIFY(work("volume * exp(norm(u)) / log(1 + dot(u, u))", {1, 2, 3}) < fullProduct / 4);
    }
};

const tessera::test::Registered<JobTest> registered("job");

} // namespace job_test

#include "job_test.moc"
