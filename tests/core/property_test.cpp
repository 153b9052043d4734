// Properties of seeded random formulas.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/series/monomials.h"

#include <fmt/format.h>

#include <cstring>
#include <random>

namespace property_test {

using namespace tessera;

namespace {

// A degree can cancel to nothing, as in tan(atan(x)), so small ones are measured against the row.
constexpr double cancellationFloor = 1e-3;

// A problem whose formula is analytic everywhere, and of moderate size.
class RandomProblem {
public:
    explicit RandomProblem(unsigned seed) : random_(seed)
    {
        dimension = 1 + pick(4);
        const int highestOrder[] = {14, 10, 7, 5};
        expansion.order = 1 + pick(highestOrder[dimension - 1]);
        expansion.parameters["a"] = number();
        if (pick(3) == 0)
            for (int j = 0; j < dimension; ++j)
                expansion.at.push_back(number());
        simplices = randomSimplices({2 + pick(dimension), dimension}, 37, seed + 1);
        const std::string first = formula(3);
        expansion.formula.text = fmt::format("{} + {}", first, formula(2));
    }

    taylor::Expansion with(const char* pattern) const
    {
        taylor::Expansion changed = expansion;
        changed.formula.text = fmt::format(fmt::runtime(pattern), expansion.formula.text);
        return changed;
    }

    int dimension;
    taylor::Expansion expansion;
    SimplexSet simplices;

private:
    int pick(std::size_t count) { return static_cast<int>(random_() % count); }
    double number() { return (pick(31) - 15.5) / 16; }

    std::string formula(int depth)
    {
        const char* leaves[] = {"dot(u, v[0])", "dot(u, v[1])",  "u[{0}]",
                                "dot(u, u)",    "mgf(u)",        "mgf({1} * u)",
                                "volume",       "centroid[{0}]", "a",
                                "({1})",        "mgf(sin(u))",   "(u[{0}] * v[1, 0] + {1})"};
        const char* forms[] = {"({0} + {1})",
                               "({0} - {1})",
                               "({0} * {1})",
                               "({0} * {1})",
                               "({0} / (2 + sin({1})))",
                               "({0})^2",
                               "exp(sin({0}))",
                               "expm1(cos({0}))",
                               "log(2 + tanh({0}))",
                               "log1p(({0})^2)",
                               "sqrt(1 + ({0})^2)",
                               "tan(atan({0}) / 2)",
                               "asin(sin({0}) / 2)",
                               "acos(tanh({0}) / 2)",
                               "erf({0})",
                               "sinh(atan({0}))",
                               "cosh(erf({0}))",
                               "abs(cos({0}) - 2)",
                               "(2 + sin({0}))^a",
                               "(2 + cos({0}))^sin({1})"};
        if (depth == 0) {
            const int axis = pick(dimension);
            const double factor = number();
            return fmt::format(fmt::runtime(leaves[pick(std::size(leaves))]), axis, factor);
        }
        const std::string left = formula(depth - 1);
        const std::string right = formula(pick(depth));
        return fmt::format(fmt::runtime(forms[pick(std::size(forms))]), left, right);
    }

    std::mt19937 random_;
};

void addSeeds(unsigned first, unsigned count)
{
    QTest::addColumn<unsigned>("seed");
    for (unsigned seed = first; seed < first + count; ++seed)
        QTest::addRow("%u: %s", seed, RandomProblem(seed).expansion.formula.text.c_str()) << seed;
}

bool sameBits(const std::vector<double>& a, const std::vector<double>& b)
{
    return test::bytesOf(a) == test::bytesOf(b);
}

} // namespace

class PropertyTest : public QObject {
    Q_OBJECT

private slots:
    void devicesAgree_data() { addSeeds(1, 24); }
    void devicesAgree()
    {
        QFETCH(unsigned, seed);
        const RandomProblem p(seed);
        const RowTable expected = test::expand(p.expansion, p.simplices, "reference");
        QVERIFY(std::isfinite(expected.at(0, 0)));
        for (const std::string& device : test::deviceNames())
            if (device == "cpu" || seed % 3 == 0) // the other compilers take seconds
                VERIFY_AT_MOST(test::difference(test::expand(p.expansion, p.simplices, device), expected,
                                                p.dimension, cancellationFloor),
                               1e-10);
    }

    void expUndoesLog_data() { addSeeds(101, 16); }
    void expUndoesLog()
    {
        QFETCH(unsigned, seed);
        const RandomProblem p(seed);
        VERIFY_AT_MOST(test::difference(test::expand(p.with("exp(log(1 + ({})^2))"), p.simplices),
                                        test::expand(p.with("1 + ({})^2"), p.simplices, "reference"),
                                        p.dimension, cancellationFloor),
                       1e-10);
    }

    // A low order is unrolled and a high one looped, so this also sets those two against each other.
    void aHigherOrderOnlyAddsCoefficients_data() { addSeeds(201, 8); }
    void aHigherOrderOnlyAddsCoefficients()
    {
        QFETCH(unsigned, seed);
        RandomProblem p(seed);
        p.expansion.order = 9;
        const RowTable high = test::expand(p.expansion, p.simplices);
        p.expansion.order = 3;
        const RowTable low = test::expand(p.expansion, p.simplices, "reference");
        for (std::size_t row = 0; row < low.rows(); ++row) {
            std::vector<double> start = high.row(row);
            start.resize(low.columns().size());
            VERIFY_AT_MOST(bench::rowError(start, low.row(row), p.dimension, cancellationFloor), 1e-10);
        }
    }

    void splittingKeepsTheIntegral_data() { addSeeds(301, 10); }
    void splittingKeepsTheIntegral()
    {
        QFETCH(unsigned, seed);
        const RandomProblem p(seed);
        const std::size_t n = p.simplices.shape.vertices;
        const std::size_t d = p.dimension;
        SimplexSet pieces = p.simplices;
        std::mt19937 random(seed);
        for (int cut = 0; cut < 200; ++cut) {
            // A point on an edge replaces one end in the simplex, and the other end in its copy.
            const std::size_t old = random() % (pieces.coordinates.size() / (n * d)) * n * d;
            const std::size_t i = random() % n;
            const std::size_t j = (i + 1 + random() % (n - 1)) % n;
            const double t = static_cast<double>(1 + random() % 99) / 100;
            std::vector<double> copy(&pieces.coordinates[old], &pieces.coordinates[old] + n * d);
            for (std::size_t axis = 0; axis < d; ++axis)
                copy[j * d + axis] = pieces.coordinates[old + i * d + axis] =
                    std::lerp(copy[i * d + axis], copy[j * d + axis], t);
            pieces.coordinates.insert(pieces.coordinates.end(), copy.begin(), copy.end());
        }
        const taylor::Job job{.expansion = p.with("volume * mgf(u)"), .device = "cpu", .sum = true};
        VERIFY_AT_MOST(test::difference(test::run(job, pieces), test::run(job, p.simplices), p.dimension),
                       1e-11);
    }

    void aRowDependsOnItsSimplexAlone_data() { addSeeds(401, 9); }
    void aRowDependsOnItsSimplexAlone()
    {
        QFETCH(unsigned, seed);
        RandomProblem p(seed);
        // Large neighbours take other paths through the vector functions, and more squarings in mgf.
        const std::size_t size = p.simplices.shape.coordinates();
        for (std::size_t k = 0; k < p.simplices.coordinates.size(); ++k)
            p.simplices.coordinates[k] *= k / size % 5 == 1 ? 1e3 : k / size % 7 == 3 ? 1e17 : 1;
        const std::string device = seed % 9 == 0 ? "opencl" : "cpu";
        const RowTable all = test::run({p.expansion, device, 1}, p.simplices);
        const RowTable threaded = test::run({p.expansion, device, 2}, p.simplices);
        for (std::size_t row = 0; row < all.rows(); ++row) {
            QVERIFY(sameBits(threaded.row(row), all.row(row)));
            if (row % 5 != 1 && row % 7 != 3) {
                const RowTable alone = test::run(
                    {.expansion = p.expansion, .device = device, .shard = {row, all.rows()}}, p.simplices);
                QVERIFY(sameBits(alone.row(0), all.row(row)));
            }
        }
    }
};

const tessera::test::Registered<PropertyTest> registered("property");

} // namespace property_test

#include "property_test.moc"
