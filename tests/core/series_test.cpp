// Coefficients against closed forms, identities and the plain series of the benchmark.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/bench/plain_series.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <numeric>

namespace series_test {

using namespace tessera;
using bench::rowError;

namespace {

double factorial(int n)
{
    return std::tgamma(n + 1.0);
}

// The vertices 0, e_1, ..., e_d.
SimplexSet unitSimplex(int d)
{
    std::vector<std::vector<double>> vertices(d + 1, std::vector<double>(d));
    for (int j = 0; j < d; ++j)
        vertices[j + 1][j] = 1;
    return test::simplicesOf({vertices});
}

double disagreement(taylor::Expansion expansion, const std::string& other, const SimplexSet& simplices)
{
    const RowTable first = test::expand(expansion, simplices);
    expansion.formula.text = other;
    return test::difference(first, test::expand(expansion, simplices), simplices.shape.dimension);
}

} // namespace

class SeriesTest : public QObject {
    Q_OBJECT

private slots:
    void theErrorMeasureSeesEachDegree()
    {
        QCOMPARE(rowError(std::vector{100.0, 2.0, 1.5}, std::vector{100.0, 2.0, 1.0}, 2), 0.25);
        QCOMPARE(rowError(std::vector{100.0, 1.0, 0.0}, std::vector{100.0, 0.0, 0.0}, 2), 0.01);
        QVERIFY(std::isinf(rowError(std::vector<double>{NAN}, std::vector{1.0}, 1)));
        QVERIFY(std::isinf(rowError(std::vector{1.0}, std::vector<double>{NAN}, 1)));
    }

    void theTriangle_data() { test::addDeviceRows(); }
    void theTriangle()
    {
        std::vector<double> square{7, 7, 7, 3.5, 0, 3.5};
        square.resize(36);
        QCOMPARE(
            test::expand({{"volume * dot(u, u)"}, 7, {1, 1}}, test::triangle(), test::currentDevice()).row(0),
            square);

        const bench::PlainSeries plain(2, 7);
        const RowTable norm =
            test::expand({{"volume * norm(u)"}, 7, {1, 1}}, test::triangle(), test::currentDevice());
        VERIFY_AT_MOST(rowError(norm.row(0), plain.sqrt(plain.scale(square, 3.5)), 2), 1e-13);
        VERIFY_CONTAINS(test::errorOf([] {
                            test::expand({{"volume * norm(u)"}, 7}, test::triangle(), test::currentDevice());
                        }),
                        "'norm(u)' is not analytic at u = (0, 0): it takes the square root of zero");
    }

    void volumes_data() { test::addDeviceRows(); }
    void volumes()
    {
        const auto volumeOf = [](const SimplexSet& set) {
            return test::expand({{"volume"}}, set, test::currentDevice());
        };
        const double far = 0x1p40;
        const RowTable plane =
            volumeOf(test::simplicesOf({{{far + 1, far + 1}, {far + 2, far + 5}, {far + 3, far + 2}},
                                        {{0, 0}, {0, 3}, {2, 0}},
                                        {{0, 0}, {1, 1}, {2, 2}},
                                        {{1, 1}, {1, 1}, {1, 1}}}));
        QCOMPARE((std::vector{plane.at(0, 0), plane.at(1, 0), plane.at(2, 0), plane.at(3, 0)}),
                 (std::vector{3.5, 3.0, 0.0, 0.0}));
        QCOMPARE(volumeOf(test::simplicesOf({{{1, 1, 1}, {3, 4, 7}}})).at(0, 0), 7.0);
        // A needle, whose Gram determinant would be lost to rounding.
        QCOMPARE(volumeOf(test::simplicesOf({{{0, 0, 0}, {1, 0, 0}, {1, 3e-10, 4e-10}}})).at(0, 0) * 1e10,
                 2.5);

        const SimplexSet large = randomSimplices({13, 12}, 1);
        QCOMPARE(volumeOf(large).at(0, 0) / bench::PlainSeries(12, 0).volume(large.coordinates), 1.0);
        SimplexSet face = unitSimplex(12); // without the origin: a regular 11-simplex with edges of sqrt(2)
        face.coordinates.erase(face.coordinates.begin(), face.coordinates.begin() + 12);
        face.shape.vertices = 12;
        QCOMPARE(volumeOf(face).at(0, 0) * factorial(11), std::sqrt(12.0));
    }

    void largeExpansions_data()
    {
        QTest::addColumn<int>("dimension");
        QTest::addColumn<int>("order");
        for (const auto& [dimension, order] : {std::pair{1, 100}, {2, 100}, {3, 40}, {12, 6}, {32, 2}})
            QTest::addRow("dimension %d, order %d", dimension, order) << dimension << order;
    }

    // Over the unit simplex, the integral of x^a is a! / (d + |a|)!.
    void largeExpansions()
    {
        QFETCH(int, dimension);
        QFETCH(int, order);
        std::vector<double> moments;
        std::vector<double> exponentials;
        for (const std::vector<int>& powers : series::exponents(dimension, order)) {
            const int degree = std::accumulate(powers.begin(), powers.end(), 0);
            moments.push_back(1 / factorial(dimension + degree));
            exponentials.push_back(std::accumulate(powers.begin(), powers.end(), 1.0, [](double x, int p) {
                return x * std::pow(2.0, p) / factorial(p);
            }));
        }
        const SimplexSet simplex = unitSimplex(dimension);
        VERIFY_AT_MOST(
            rowError(test::expand({{"volume * mgf(u)"}, order}, simplex).row(0), moments, dimension), 1e-12);
        const std::string product =
            "x = dot(u, sum(v, axis=0))\n(cosh(x) + sinh(x)) * (1 + expm1(sum(u) * v[1, 0]))";
        VERIFY_AT_MOST(rowError(test::expand({{product}, order}, simplex).row(0), exponentials, dimension),
                       1e-12);
    }

    void productsAndFunctionsMatchThePlainSeries_data() { test::addDeviceRows(); }
    void productsAndFunctionsMatchThePlainSeries()
    {
        for (const auto& [d, order] : {std::pair{2, 4}, {4, 7}}) {
            const SimplexSet simplices = randomSimplices({d + 1, d}, 3);
            const RowTable table =
                test::expand({{"m = mgf(u)\nexp(sin(m)) * log(1 + m) / sqrt(2 + m * dot(u, v[0]))"}, order},
                             simplices, test::currentDevice());
            const bench::PlainSeries s(d, order);
            for (std::size_t row = 0; row < table.rows(); ++row) {
                const auto v = std::span(simplices.coordinates).subspan(row * (d + 1) * d, (d + 1) * d);
                const auto m = s.mgf(v);
                const auto expected =
                    s.divide(s.multiply(s.exp(s.sin(m)), s.log(s.add(m, s.constant(1)))),
                             s.sqrt(s.add(s.constant(2), s.multiply(m, s.linear(v.first(d))))));
                VERIFY_AT_MOST(rowError(table.row(row), expected, d), 1e-12);
            }
        }
    }

    void identities_data()
    {
        QTest::addColumn<QString>("left");
        QTest::addColumn<QString>("right");
        const std::pair<const char*, const char*> cases[] = {
            {"cos(x)", "sin(x + pi / 2)"},
            {"tan(x)", "sin(x) / cos(x)"},
            {"sinh(x)", "(exp(x) - exp(-x)) / 2"},
            {"cosh(x)", "(exp(x) + exp(-x)) / 2"},
            {"tanh(x)", "sinh(x) / cosh(x)"},
            {"expm1(x)", "exp(x) - 1"},
            {"log1p(x)", "log(1 + x)"},
            {"sin(asin(x)) + exp(x)", "x + exp(x)"},
            {"acos(x)", "pi / 2 - asin(x)"},
            {"atan(x)", "asin(x / sqrt(1 + x^2))"},
            {"erf(x)", "s = 0\nt = x\nfor k in range(30):\n s += t / (2 * k + 1)\n t *= -x^2 / (k + 1)\n2 / "
                       "sqrt(pi) * s"},
            {"abs(x - 3) * abs(sin(x + 1))", "(3 - x) * sin(x + 1)"},
            {"(2 + x)^1.5", "(2 + x) * sqrt(2 + x)"},
            {"(x - 3)^-3", "1 / ((x - 3) * (x - 3) * (x - 3))"},
            {"(2 + x)^v[1, 0]", "exp(v[1, 0] * log(2 + x))"},
            {"(2 + u[0] + u[1])^v[1, 0]", "exp(v[1, 0] * log(2 + u[0] + u[1]))"},
            {"2^x", "exp(log(2) * x)"},
            {"(u[0] * v[0, 0] + u[1]^2)^alpha + exp(x)", "y = u[0] * v[0, 0] + u[1]^2\ny * y * y + exp(x)"},
            {"det([[x, 1, 0], [u[0], x, 2], [v[0, 0], 0, exp(x)]])", "(x^2 - u[0]) * exp(x) + 2 * v[0, 0]"},
        };
        for (const auto& [left, right] : cases)
            QTest::newRow(left) << QString(left) << QString(right);
    }

    void identities()
    {
        QFETCH(QString, left);
        QFETCH(QString, right);
        const std::string x = "x = 0.3 * v[2, 0] + dot(u, v[0]) + u[0] * u[1]\n";
        VERIFY_AT_MOST(
            disagreement({.formula = {x + left.toStdString()}, .order = 6, .parameters = {{"alpha", 3}}},
                         x + right.toStdString(), randomSimplices({3, 2}, 5)),
            1e-11);
    }

    void wholeExponentsThatDifferWorkAtZero()
    {
        SimplexSet points = test::simplicesOf({{{2}}, {{2}}, {{2}}});
        points.parameters["p"] = {0, 2, 0.5};
        const RowTable table = test::expand({{"(v[0, 0] * u[0])^p"}, 3}, points);
        QCOMPARE(table.row(0), (std::vector<double>{1, 0, 0, 0}));
        QCOMPARE(table.row(1), (std::vector<double>{0, 0, 4, 0}));
        QVERIFY(std::isnan(table.at(2, 0)));
    }

    void mgfAwayFromZero_data()
    {
        QTest::addColumn<QString>("w");
        QTest::addColumn<double>("x");
        QTest::addColumn<double>("y");
        QTest::newRow("near") << "u" << 3.0 << -4.0;
        QTest::newRow("far") << "u" << 70.0 << -40.0;
        QTest::newRow("along a line") << "[u[0], 2 * u[0]]" << 3.0 << 0.0;
        QTest::newRow("not linear") << "[9 * sin(u[0]), 3 * u[0] * u[1]]" << 1.0 << 2.0;
        QTest::newRow("per simplex") << "u * v[0] + [5, -7]" << 0.0 << 0.0;
    }

    // Where the nodes lie far apart, the textbook quotient is accurate.
    void mgfAwayFromZero()
    {
        QFETCH(QString, w);
        QFETCH(double, x);
        QFETCH(double, y);
        const std::string textbook =
            fmt::format("a, b, c = v @ ({})\n2 * (exp(a) / ((a - b) * (a - c)) + exp(b) / ((b - a) * (b - c))"
                        " + exp(c) / ((c - a) * (c - b)))",
                        w.toStdString());
        VERIFY_AT_MOST(
            disagreement({{"mgf(" + w.toStdString() + ")"}, 4, {x, y}}, textbook, test::triangle()), 1e-11);
    }

    void mgfWhereNodesCoincide_data() { test::addDeviceRows(); }
    void mgfWhereNodesCoincide()
    {
        // About (3, 0) a triangle on the line x = 1 has all nodes equal, and one at x = 1, 1, 0 has two.
        const SimplexSet simplices = test::simplicesOf(
            {{{1, 0}, {1, 1}, {1, 5}}, {{1, 0}, {1, 1}, {0, 0}}, {{1, 0}, {1 + 1e-14, 1}, {0, 0}}});
        const RowTable table = test::expand({{"mgf(u)"}, 5, {3, 0}}, simplices, test::currentDevice());
        const bench::PlainSeries plain(2, 5);
        VERIFY_AT_MOST(
            rowError(table.row(0),
                     plain.scale(plain.mgf(std::span(simplices.coordinates).first(6)), std::exp(3.0)), 2),
            1e-13);
        QCOMPARE(table.at(1, 0), 2 * (2 * std::exp(3.0) + 1) / 9); // the integral of 2 x exp(3 x)
        VERIFY_AT_MOST(rowError(table.row(2), table.row(1), 2), 1e-12);
    }

    void neighboursMayNeedDifferentNumbersOfSquarings_data() { test::addDeviceRows(); }
    void neighboursMayNeedDifferentNumbersOfSquarings()
    {
        // The mgf of the segment from 0 to x is (exp(x u) - 1) / (x u).
        SimplexSet segments{{2, 1}, {}, {}, {}};
        for (int k = 0; k < 70; ++k)
            segments.coordinates.insert(segments.coordinates.end(),
                                        {0, std::ldexp(k % 2 ? 1 : -1, k * 7 % 19 - 10)});
        const RowTable table = test::expand({{"mgf(u)"}, 1, {1}}, segments, test::currentDevice());
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const double x = segments.coordinates[2 * row + 1];
            QCOMPARE(table.at(row, 0) / (std::expm1(x) / x), 1.0);
        }
    }

    void cumulantsDoNotMoveWithTheSimplex_data()
    {
        QTest::addColumn<QString>("formula");
        QTest::addColumn<double>("at");
        QTest::newRow("plain") << "log(mgf(u))" << 0.0;
        QTest::newRow("tilted") << "log(mgf(u))" << 40.0;
        QTest::newRow("products") << "log(volume * mgf(u)^2 * sqrt(mgf(2 * u)) / mgf(-u))" << 0.0;
        QTest::newRow("sums") << "m = mgf(u)\nlog(0 + 2 * m - m / 4)" << 0.0;
        QTest::newRow("central moments") << "mgf(u) * exp(-dot(u, centroid))" << 0.0;
    }

    void cumulantsDoNotMoveWithTheSimplex()
    {
        QFETCH(QString, formula);
        QFETCH(double, at);
        const SimplexSet near = test::simplicesOf({{{0, 0}, {2, 5}, {4, 1}}});
        SimplexSet far = near;
        for (double& x : far.coordinates)
            x += 1e6;
        const taylor::Expansion expansion{{formula.toStdString()}, 8, {at, at}};
        std::vector<double> expected = test::expand(expansion, near).row(0);
        std::vector<double> actual = test::expand(expansion, far).row(0);
        std::fill_n(expected.begin(), 3, 0);
        std::fill_n(actual.begin(), 3, 0);
        VERIFY_AT_MOST(rowError(actual, expected, 2), 1e-11);
    }

    void cumulantsOfASegmentAreBernoulliNumbers()
    {
        const RowTable table = test::expand({.formula = {"log(mgf(u))"}, .order = 8, .derivatives = true},
                                            test::simplicesOf({{{1000}, {1001}}}));
        VERIFY_AT_MOST(
            rowError(table.row(0),
                     std::vector<double>{0, 1000.5, 1.0 / 12, 0, -1.0 / 120, 0, 1.0 / 252, 0, -1.0 / 240}, 1),
            1e-13);
    }

    void derivativesOfLongSeries()
    {
        const RowTable table =
            test::expand({.formula = {"mgf(u)"}, .order = 14, .derivatives = true}, unitSimplex(3));
        std::vector<double> expected;
        for (const std::vector<int>& p : series::exponents(3, 14))
            expected.push_back(6 * factorial(p[0]) * factorial(p[1]) * factorial(p[2]) /
                               factorial(3 + p[0] + p[1] + p[2]));
        VERIFY_AT_MOST(rowError(table.row(0), expected, 3), 1e-13);
    }

    void theUnitOfLengthDoesNotMatter()
    {
        // The powers of dot(u, v[1]) underflow and those of k overflow, but the coefficients do neither.
        const std::string formula =
            "x = dot(u, v[1])\nexp(k * x) + k * x / (3 - k * x) + (k * x)^9 + sin(dot(u, v[0]))";
        for (const auto& [precision, order, tolerance] :
             {std::tuple{Type::F64, 40, 1e-13}, {Type::F32, 9, 1e-5}}) {
            const RowTable expected =
                test::expand({.formula = {formula}, .order = order, .parameters = {{"k", 1}}},
                             test::simplicesOf({{{0, 0}, {1, 2}}}));
            const RowTable small = test::expand(
                {.formula = {formula}, .order = order, .parameters = {{"k", 1e9}}, .precision = precision},
                test::simplicesOf({{{0, 0}, {1e-9, 2e-9}}}));
            VERIFY_AT_MOST(test::difference(small, expected, 2), tolerance);
        }
    }

    void singlePrecisionKeepsItsRange_data() { test::addDeviceRows(); }
    void singlePrecisionKeepsItsRange()
    {
        // 1 / 45! is below f32's range and 8^45 above it, but the coefficients are within.
        taylor::Expansion expansion{{"mgf(u) + exp(dot(u, v[1]))"}, 45};
        const SimplexSet segment = test::simplicesOf({{{3, 7}, {8, 6}}});
        const RowTable exact = test::expand(expansion, segment);
        expansion.precision = Type::F32;
        const RowTable single = test::expand(expansion, segment, test::currentDevice());
        QCOMPARE(single.type(), Type::F32);
        VERIFY_AT_MOST(test::difference(single, exact, 2), 1e-5);
    }
};

const tessera::test::Registered<SeriesTest> registered("series");

} // namespace series_test

#include "series_test.moc"
