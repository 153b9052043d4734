// Dense solve, inv, lstsq and det where plain elimination fails. The expected values are exact.

#include "core/array/arrays.h"
#include "core/device/host_device.h"
#include "tests/support/arrays.h"
#include "tests/support/exact_systems.h"

namespace linear_systems_test {

using namespace tessera;
using namespace tessera::array;
using test::distance;
using test::errorOf;
using test::ExactSystem;

namespace {

struct Batch {
    void add(const ExactSystem& system)
    {
        n = system.n;
        a.insert(a.end(), system.a.begin(), system.a.end());
        b.insert(b.end(), system.b.begin(), system.b.end());
        solutions.push_back(system.x);
    }

    Array matrices() const { return asarray(a, {std::ssize(solutions), n, n}); }
    Array sides() const { return asarray(b, {std::ssize(solutions), n, 1}); }

    int n = 0;
    std::vector<double> a;
    std::vector<double> b;
    std::vector<std::vector<double>> solutions;
};

double errorOfSolve(const ExactSystem& system, const Array& factor = 1, DType type = DType::F64)
{
    const Array a = astype(Array(system.matrix()) * factor, type);
    return distance(solve(a, astype(asarray(system.b) * factor, type)).toHost(), system.x);
}

} // namespace

class LinearSystemsTest : public QObject {
    Q_OBJECT

private slots:
    void hilbertMatricesGetEightDigitsOrAreRefused_data() { test::addDeviceRows(); }
    void hilbertMatricesGetEightDigitsOrAreRefused()
    {
        const Use use(test::currentEngine());
        for (const int n : {9, 10, 11})
            VERIFY_AT_MOST(errorOfSolve(test::wholeHilbert(n)), 1e-8);
        VERIFY_CONTAINS(errorOf([] { errorOfSolve(test::wholeHilbert(14)); }),
                        "the matrix is singular to working precision");
    }

    void soDoComplexOnesInversesAndExtremeSizes()
    {
        const ExactSystem system = test::wholeHilbert(11);
        VERIFY_AT_MOST(errorOfSolve(system, std::complex(3.0, -1.0), DType::C128), 1e-8);
        for (const double size : {0x1p-1040, 0x1p-500, 0x1p990})
            VERIFY_AT_MOST(errorOfSolve(system, size), 1e-8);

        // The first column of the Hilbert matrix's inverse is (-1)^(i + 1) n C(n + i - 1, i - 1) C(n, i).
        const std::vector<double> first{64, -2016, 20160, -92400, 221760, -288288, 192192, -51480};
        const ExactSystem eight = test::wholeHilbert(8);
        const Array a = eight.matrix();
        VERIFY_AT_MOST(distance((inv(a)(Slice{}, 0) * eight.b[0]).toHost(), first), 1e-14);
        VERIFY_AT_MOST(distance((inv(stack({eye(8), a}))(1, Slice{}, 0) * eight.b[0]).toHost(), first),
                       1e-14);
    }

    void everyMemberOfABatchIsRight()
    {
        std::mt19937 random(1);
        for (const int n : {2, 3, 8, 12}) {
            Batch batch;
            for (int k = 0; k < 300; ++k)
                batch.add(test::nearlyDependent(n, std::round(std::pow(10, k / 30.0)), true, random));
            const Array x = solve(batch.matrices(), batch.sides()).evaluate();
            for (int k = 0; k < 300; ++k)
                VERIFY_AT_MOST(distance(x[k].toHost(), batch.solutions[k]), 1e-8);

            // Its right-hand side lies in its range, and even 0 does not hide it.
            batch.add(test::nearlyDependent(n, 7, false, random));
            for (const int factor : {1, 0})
                VERIFY_CONTAINS(errorOf([&] { solve(batch.matrices(), batch.sides() * factor); }),
                                "matrix 300 of the batch is singular");
        }
    }

    void onlyDoubtfulMembersOfASmallBatchAreRefined_data() { test::addDeviceRows(); }
    void onlyDoubtfulMembersOfASmallBatchAreRefined()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        std::mt19937 random(2);
        Batch batch;
        for (const double weight : {1.0, 3.0, 1e11 + 1, 2.0, 3e11 + 7})
            batch.add(test::nearlyDependent(3, weight, true, random));
        solve(batch.matrices()[Slice{.stop = 2}], batch.sides()[Slice{.stop = 2}]);
        QCOMPARE(engine->statistics().launches, 1);
        const Array x = solve(batch.matrices(), batch.sides());
        for (int k = 0; k < 5; ++k)
            VERIFY_AT_MOST(distance(x[k].toHost(), batch.solutions[k]), 1e-12);
    }

    void aWellConditionedMatrixIsFactoredOnce()
    {
        const auto engine = Engine::create(test::devices().open("cpu"));
        const Use use(engine);
        inv(randn({200, 200}, 1));
        const std::vector<Step> steps = engine->statistics().steps;
        QCOMPARE(std::ranges::find(steps, "lu", &Step::name)->runs, 1);
    }

    // Partial pivoting doubles the last column at each step, or loses the small rows in the large one.
    void unstableEliminationIsSurvived()
    {
        const std::int64_t n = 150;
        Array a = eye(n) - tril(ones({n, n}), -1);
        a.set({Slice{}, -1}, 1 + round(64 * sin(arange(n))) / 256);
        VERIFY_AT_MOST(distance(solve(a, sum(a, -1)).toHost(), std::vector(n, 1.0)), 1e-12);
        QCOMPARE(test::printed("solve([[1, 2.0^70, 2.0^70], [1, 1, 0], [1, 0, 1]], [1, 2, 0])"),
                 "[1.0,1.0,-1.0]");
    }

    // Rows that are scaled by their largest entries, which lie in the first column, make it look singular.
    void aVandermondeMatrixWithWideNodesIsSolved()
    {
        const std::string script = "t = [1, 2, 3, 6, 9, 29, 37, 41, 47, 53, 59, 61]\n"
                                   "a = (array(t)[:, None] * 16.0)^arange(11, -1, -1)\n"
                                   "solve(a, a[:, 10])";
        std::vector expected(12, 0.0);
        expected[10] = 1;
        VERIFY_AT_MOST(distance(test::runScript(script).value, expected), 1e-8);
    }

    void singlePrecisionHasItsOwnBound()
    {
        const std::shared_ptr<Device> withoutF64 = createReferenceDevice();
        const_cast<DeviceInfo&>(withoutF64->info()).supportsF64 = false;
        const auto inF32 = [](const std::vector<double>& numbers, const Shape& shape) {
            return asarray(std::vector<float>(numbers.begin(), numbers.end()), shape);
        };
        for (const std::shared_ptr<Device>& device : {test::devices().open("cpu"), withoutF64}) {
            const Use use(Engine::create(device, {.precision = Type::F32}));
            const auto solved = [&](int n, std::int64_t members) {
                const ExactSystem system = test::wholeHilbert(n);
                return solve(broadcastTo(inF32(system.a, {n, n}), {members, n, n}), inF32(system.b, {n}))[0];
            };
            for (const std::int64_t members : {1, 2}) {
                QCOMPARE(solved(5, members).dtype(), DType::F32);
                VERIFY_AT_MOST(distance(solved(5, members).toHost(), test::wholeHilbert(5).x), 1e-6);
                VERIFY_CONTAINS(errorOf([&] { solved(8, members); }), "singular to working precision");
            }
        }
    }

    void whatIsNotFiniteSpoilsOnlyItself()
    {
        QCOMPARE(test::printed("solve([[[nan, 1], [1, 3]], [[2, 0], [0, 4]]], [[1, nan], [2, 1]])"),
                 "[[[nan,nan],[nan,nan]],[[0.5,nan],[0.5,nan]]]");
        QCOMPARE(test::printed("cholesky([[4, nan], [2, 10]])"), "[[2.0,0.0],[1.0,3.0]]");
        QCOMPARE(test::printed("eigvalsh([[4, inf], [0, 10]])"), "[4.0,10.0]");
    }

    void anIllConditionedFitGetsEightDigits_data() { test::addDeviceRows(); }
    void anIllConditionedFitGetsEightDigits()
    {
        const Use use(test::currentEngine());
        const test::ExactFit given = test::polynomialFit();
        const LeastSquares fit = lstsq(given.matrix, HostArray::of(given.b));
        VERIFY_AT_MOST(distance(fit.x.toHost(), given.x), 1e-8);
        QCOMPARE(fit.rank.integer(), 12);
        // The squares of the binomial coefficients C(12, k) sum to C(24, 12).
        VERIFY_AT_MOST(distance(fit.residuals.toHost(), std::vector{2704156e18}), 1e-12);
    }

    void aDeficientRankGivesTheLeastNormSolution()
    {
        struct Case {
            std::string arguments;
            std::vector<std::complex<double>> xAndRanks;
        };
        // For A = u v*, x = v (u* b) / (|u|^2 |v|^2).
        for (const auto& [arguments, expected] : std::vector<Case>{
                 {"[[1, 2], [2, 4], [3, 6]], [70, 70, 70]", {6, 12, 1}},
                 {"[[0.1, 0.2, 0.3], [0.3, 0.6, 0.9]], [14, 14]", {4, 8, 12, 1}},
                 {"[[1, 2j], [1, 2j], [1, 2j]], [5, 5, 5]", {1, {0, -2}, 1}},
                 {"[[1, 2], [2, 4], [3, 6]], [1, 1, -1]", {0, 0, 1}},
                 {"[[1, 0], [0, 1e-30], [0, 0]], [1, 2e-30, 3]", {1, 2, 2}},
                 {"[[1, 0], [0, 1e-30], [0, 0]], [1, 2e-30, 3], rcond=1e-10", {1, 0, 1}},
                 {"[[[1, 1], [1, 1], [1, 1]], [[1, 0], [0, 2], [0, 0]]], [2, 4, 6]", {2, 2, 2, 2, 1, 2}}}) {
            const std::string script =
                "x, r, k, s = lstsq(" + arguments + ")\nconcatenate([ravel(x), ravel(k)])";
            VERIFY_AT_MOST(distance(test::runScript(script).value, expected), 1e-14);
        }
        QCOMPARE(
            test::printed("x, r, k, s = lstsq(zeros([3, 2]), [[1, nan], [2, 0], [3, 0]])\n[x, k + 0 * x]"),
            "[[[0.0,nan],[0.0,nan]],[[0.0,nan],[0.0,nan]]]");
        // The singular values of the first fall to rounding without a gap. The second has full rank as
        // stored.
        for (const std::string a :
             {"1 / (1 + arange(30)[:, None] + arange(20))", "[[1e20, 1e20], [1, 2], [3, 1]]"})
            VERIFY_CONTAINS(errorOf([&] { test::runScript("a = " + a + "\nlstsq(a, ones([len(a)]))[0]"); }),
                            "rank in doubt");
    }

    void determinantsOverflowOnlyIfTheyMust()
    {
        const std::pair<std::string, double> cases[] = {
            {"diag([1e200, 1e200, 1e-300])", 1e100},
            {"diag([1e-200, -1e-200, 1e300])", -1e-100},
            {"diag([1e90, 1e90, 1e90, 1e90, 1e-90])", 1e270},
            {"[[1e200, 1e200], [1e-200, 2e-200]]", 1},
            {"[[1e200, 1e-200], [1e200, 2e-200]]", 1},
            {"[[1, 1e200, 0], [0, 1e-200, 1e200], [0, 0, 1e200]]", 1},
            {"[[1e308, 1e308, 0], [-1e308, 1e308, 0], [0, 0, 1e-310]]", 2e306},
            {"diag([1e200j, 1e200j, 1e-300])", -1e100},
            {"astype(diag([2.0^100, 2.0^100, 2.0^-120]), f32)", 0x1p80}};
        for (const auto& [matrix, expected] : cases) {
            const std::string script = "a = " + matrix + "\nconcatenate([[det(a)], det([0 * a, a])])";
            VERIFY_AT_MOST(distance(test::runScript(script).value, std::vector{expected, 0.0, expected}),
                           1e-13);
        }
        QCOMPARE(test::printed("det([diag([1e200, -1e200]), diag([1e-200, 1e-200])])"), "[-inf,0.0]");
    }
};

const tessera::test::Registered<LinearSystemsTest> registered("linear_systems");

} // namespace linear_systems_test

#include "linear_systems_test.moc"
