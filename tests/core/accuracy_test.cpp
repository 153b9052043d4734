// Formulas that plain arithmetic gets wrong or cannot start on, against closed forms.

#include "tests/support/support.h"

#include <cmath>

namespace accuracy_test {

using namespace tessera;

namespace {

struct Result {
    RowTable table;
    taylor::Report report;
};

Result resultOf(const taylor::Expansion& expansion, const SimplexSet& simplices,
                const std::string& device = "cpu")
{
    Result result;
    result.report = taylor::run({expansion, device}, simplices, test::devices(), result.table);
    return result;
}

SimplexSet points(std::vector<double> coordinates)
{
    return {{1, 1}, std::move(coordinates), {}, {}};
}

// Each against its own size, and a zero against the largest.
double worstError(const std::vector<double>& actual, const std::vector<double>& expected)
{
    const auto bySize = [](double a, double b) { return std::fabs(a) < std::fabs(b); };
    const double largest = std::fabs(std::ranges::max(expected, bySize));
    double worst = actual.size() == expected.size() ? 0 : INFINITY;
    for (std::size_t k = 0; k < actual.size() && k < expected.size(); ++k) {
        const double error =
            std::fabs(actual[k] - expected[k]) / std::fabs(expected[k] == 0 ? largest : expected[k]);
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
    return worst;
}

} // namespace

class AccuracyTest : public QObject {
    Q_OBJECT

private slots:
    void closedForms_data()
    {
        QTest::addColumn<QString>("formula");
        QTest::addColumn<double>("at");
        QTest::addColumn<std::vector<double>>("expected");
        const auto add = [](const char* formula, double at, const std::vector<double>& expected) {
            QTest::newRow(formula) << QString(formula) << at << expected;
        };
        const double e = std::exp(1.0);
        // A binomial distribution's cumulants are n p, n p q, n p q (1 - 2 p) and n p q (1 - 6 p q).
        add("log((0.75 + 0.25 * exp(u[0]))^1000000)", 0, {0, 250000, 93750, 15625, -976.5625});
        add("exp(u[0] + 800) / (1 + exp(799))", 0, {e, e, e / 2, e / 6});
        add("log(1 + exp(u[0]))", 60, {60, 1, std::exp(-60.0) / 2, -std::exp(-60.0) / 6});
        add("sqrt(1 + u[0]^2) - u[0]", 1e9, {0.5e-9, -0.5e-18, 0.5e-27});
        add("sin(u[0]) / u[0]", 0, {1, 0, -1.0 / 6, 0, 1.0 / 120});
        add("u[0] / expm1(u[0])", 0, {1, -0.5, 1.0 / 12, 0, -1.0 / 720});
        add("1 / tanh(u[0]) - 1 / u[0]", 0, {0, 1.0 / 3, 0, -1.0 / 45});
        add("log(u[0]) / (u[0] - 1)", 1, {1, -0.5, 1.0 / 3, -0.25});
        add("(1 + u[0])^(1 / u[0])", 0, {e, -e / 2, 11 * e / 24});
    }

    void closedForms()
    {
        QFETCH(QString, formula);
        QFETCH(double, at);
        QFETCH(std::vector<double>, expected);
        const int order = static_cast<int>(expected.size()) - 1;
        const RowTable table = test::expand({{formula.toStdString()}, order, {at}}, points({0}));
        VERIFY_AT_MOST(worstError(table.row(0), expected), 1e-8);
    }

    void aSingularityInSeveralVariablesMayBeRemovable()
    {
        const auto row = [](const char* formula) {
            return test::expand({{formula}, 2}, test::triangle()).row(0);
        };
        QCOMPARE(row("norm(u)^2"), (std::vector<double>{0, 0, 0, 1, 0, 1}));
        QCOMPARE(row("cos(norm(u))"), (std::vector{1.0, 0.0, 0.0, -0.5, 0.0, -0.5}));
        VERIFY_AT_MOST(worstError(row("(exp(u[0]) - exp(u[1])) / (u[0] - u[1])"),
                                  {1, 0.5, 0.5, 1.0 / 6, 1.0 / 6, 1.0 / 6}),
                       1e-14);
        for (const char* formula : {"norm(u)^3", "u[0] * abs(u[0])", "sqrt(u[0]^2)", "sin(u[0]) / u[0]^2",
                                    "u[0] * log(u[0])", "u[0] * u[1] / dot(u, u)", "u[0]^4 / dot(u, u)"})
            VERIFY_CONTAINS(test::errorOf([&] { row(formula); }), "is not analytic");
    }

    // A short batch is redone on the host, and a long one by kernels.
    void onlyRowsInDoubtAreRedoneAndCounted_data() { test::addDeviceRows(); }
    void onlyRowsInDoubtAreRedoneAndCounted()
    {
        for (const std::size_t rows : {4, 60'000})
            for (const Type precision : {Type::F64, Type::F32}) {
                SimplexSet set = points(std::vector<double>(rows, 1));
                for (std::size_t k = 0; k < rows; k += 2)
                    set.coordinates[k] = 1e6;
                const Result result = resultOf({.formula = {"x = v[0, 0] + u[0]\nsqrt(1 + x^2) - x"},
                                                .order = 2,
                                                .precision = precision},
                                               set, test::currentDevice());
                const double tolerance = precision == Type::F64 ? 1e-8 : 1e-3;
                const double root = std::sqrt(2.0);
                VERIFY_AT_MOST(worstError(result.table.row(rows - 2), {0.5e-6, -0.5e-12, 0.5e-18}),
                               tolerance);
                VERIFY_AT_MOST(worstError(result.table.row(rows - 1), {root - 1, 1 / root - 1, root / 8}),
                               tolerance);
                QCOMPARE(result.report.redone, rows / 2);
                VERIFY_CONTAINS(result.report.notes.at(0), "needed more precision");
            }
    }

    void aFactorOfZeroNeedsNoMorePrecision()
    {
        SimplexSet set = randomSimplices({3, 2}, 2);
        set.parameters["density"] = {0, 2};
        const Result result = resultOf({{"density * volume * mgf(u)"}, 4}, set);
        QCOMPARE(result.table.row(0), std::vector<double>(15));
        QCOMPARE(result.report.redone, 0U);
    }

    void aWholeExponentFromAColumnGivesAPolynomial_data() { test::addDeviceRows(); }
    void aWholeExponentFromAColumnGivesAPolynomial()
    {
        SimplexSet set = points({0, 0, 0});
        set.parameters["n"] = {4, 1, 0};
        const RowTable table =
            test::expand({{"(0.01 + 0.98 * u[0] + 0.01 * u[0]^2)^n"}, 16}, set, test::currentDevice());
        for (int row = 0; const int highest : {8, 2, 0}) {
            VERIFY_AT_MOST(std::fabs(table.at(row, highest) * std::pow(10, highest) - 1), 1e-12);
            for (int degree = highest + 1; degree <= 16; ++degree)
                QCOMPARE(table.at(row, degree), 0.0);
            ++row;
        }
    }

    void aDerivativeDoesNotUnderflowWithItsCoefficient()
    {
        const RowTable table =
            test::expand({.order = 80, .derivatives = true}, test::simplicesOf({{{0}, {0.001}}}));
        VERIFY_AT_MOST(std::fabs(table.at(0, 80) / (1e-240 / 81) - 1), 1e-12);
    }

    void aVolumeIsTakenBeforeCoordinatesAreRounded_data() { test::addDeviceRows(); }
    void aVolumeIsTakenBeforeCoordinatesAreRounded()
    {
        const double far = 0x1p30;
        const Result result = resultOf({.formula = {"volume"}, .precision = Type::F32},
                                       test::simplicesOf({{{far, far}, {far + 1, far}, {far, far + 3}}}),
                                       test::currentDevice());
        QCOMPARE(result.table.at(0, 0), 1.5);
        QCOMPARE(result.report.redone, 0U);
    }

    void anAssignmentToVIsNotIgnored()
    {
        for (const char* formula : {"v = 2 * v\nvolume", "v[0] = [0, 0]\ncentroid[0]", "v += 1\nmgf(u)"})
            VERIFY_CONTAINS(test::errorOf([&] { test::expand({{formula}}, test::triangle()); }),
                            "v has been assigned another");
        QCOMPARE(test::expand({{"a = volume\nv = 2 * v\na * v[0, 0]"}}, test::triangle()).at(0, 0), 7.0);
    }

    void aColumnWithAConstantsNameIsPointedOut()
    {
        SimplexSet set = points({0});
        set.parameters["e"] = {0.25};
        const Result result = resultOf({{"2 * e"}}, set);
        QCOMPARE(result.table.at(0, 0), 0.5);
        VERIFY_CONTAINS(result.report.warnings.at(0), "'e' in the formula is the input's column");
        QVERIFY(resultOf({{"2 * pi"}}, set).report.warnings.empty());
    }
};

const tessera::test::Registered<AccuracyTest> registered("accuracy");

} // namespace accuracy_test

#include "accuracy_test.moc"
