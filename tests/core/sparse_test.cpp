// Square sparse systems, alone and in batches.

#include "tests/core/sparse_samples.h"

#include "core/sparse/eigen.h"
#include "tests/support/exact_systems.h"

namespace sparse_test {

using namespace tessera;
using namespace tessera::sparse;
using namespace tessera::sparse::samples;
using test::distance;
using test::errorOf;

namespace {

// With every zero as an entry, so that all of one order share a pattern.
Matrix fullMatrixOf(const test::ExactSystem& system)
{
    Triplets triplets{system.n, system.n};
    for (int k = 0; k < system.n * system.n; ++k)
        triplets.add(k / system.n, k % system.n, system.a[k]);
    return assemble(triplets);
}

// A ring of unequal resistors. Without a leak to ground its rows sum to zero, but for rounding.
Matrix ring(int n, double leak)
{
    Triplets triplets{n, n};
    for (int i = 0; i < n; ++i) {
        const double g = 0.1 + 0.37 * (i % 7);
        for (const auto& [from, to] : {std::pair{i, (i + 1) % n}, {(i + 1) % n, i}}) {
            triplets.add(from, from, g);
            triplets.add(from, to, -g);
        }
    }
    triplets.add(0, 0, leak);
    return assemble(triplets);
}

const Matrix dominant = matrixOf({{5, 1, 2}, {2, 6, 1}, {1, 3, 8}});
const Matrix hollow = matrixOf({{2e-15, 1.5, 2.5}, {3.5, 1e-15, 1.25}, {1.75, 4.5, 4e-15}});
const Matrix dependent = matrixOf({{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}});

} // namespace

class SparseTest : public QObject {
    Q_OBJECT

private slots:
    void theThreeSmallSystems_data() { test::addDeviceRows(); }
    void theThreeSmallSystems()
    {
        for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr})
            for (const auto& [c, x] :
                 {std::pair{0, std::vector{0.375, 0.25, 0.5}}, {1, {0.5, 0, 0.5}}, {3, {0, 1, -1}}}) {
                const Solution solution = solved(smallSystem(c), {method, test::currentDevice()});
                VERIFY_AT_MOST(distance(solution.x, x), 1e-15);
                VERIFY_AT_MOST(solution.accuracy.backwardError, 1e-15);
                QVERIFY(solution.method.starts_with(method == sparse::Method::Lu ? "lu" : "qr"));
                QCOMPARE(solution.method.ends_with("on the host"),
                         test::currentDevice().starts_with("opencl"));
                QVERIFY(solution.warnings.empty());
            }
    }

    void aPermutationTheWrongWayRoundHitsAZeroPivot()
    {
        const Matrix a = smallSystem(3);
        const std::vector fromScipy{2, 0, 1};
        const Permutation same = Permutation::identity(3);
        VERIFY_CONTAINS(errorOf([&] { factorWithPivots(a, Permutation::fromNewToOld(fromScipy), same); }),
                        "zero pivot at step 0");
        const Factors factors = factorWithPivots(a, Permutation::fromOldToNew(fromScipy), same);
        QCOMPARE(factors.p.newToOld(), (std::vector{1, 2, 0}));
        for (int k = 0; k < 3; ++k)
            VERIFY_AT_MOST(std::abs(factors.u.at(k, k).value_or(0) - (k < 2 ? 3 : -4.0 / 9)), 1e-15);
        VERIFY_CONTAINS(errorOf([] { Permutation::fromNewToOld({1, 2, 3}); }), "index 3 is out of range");
        VERIFY_CONTAINS(errorOf([] { Permutation::fromNewToOld({1, 1, 0}); }), "twice");
    }

    void factorsMultiplyBackAndInvertedOnesAreNamed()
    {
        using Verdict = FactorCheck::Verdict;
        std::mt19937 random(1);
        for (int round = 0; round < 8; ++round) {
            const Matrix a = randomMatrix(23, round % 2, round / 2 % 2, random);
            Solver solver(test::devices(), {round < 4 ? sparse::Method::Lu : sparse::Method::Qr});
            solver.factor(a);
            const auto [l, u, p, q] = solver.factors();
            for (int i = 0; i < a.rows(); ++i)
                for (int j = 0; j < a.rows(); ++j) {
                    Complex sum = 0;
                    for (int k = 0; k <= std::min(i, j); ++k)
                        sum += l.at(i, k).value_or(0) * u.at(k, j).value_or(0);
                    VERIFY_AT_MOST(std::abs(sum - a.at(p.newToOld()[i], q.newToOld()[j]).value_or(0)), 1e-11);
                }
            QCOMPARE(checkFactors(a, {l, u, p, q}).verdict, Verdict::Correct);
            QCOMPARE(checkFactors(a, {l, u, p.inverse(), q}).verdict, Verdict::RowsInverted);
            QCOMPARE(checkFactors(a, {l, u, p, q.inverse()}).verdict, Verdict::ColumnsInverted);
            QCOMPARE(checkFactors(a, {l, u, p.inverse(), q.inverse()}).verdict, Verdict::BothInverted);
            VERIFY_CONTAINS(checkFactors(a, {l, u, p.inverse(), q}).message, "p is inverted");
            QCOMPARE(checkFactors(a, {u, l, p, q}).verdict, Verdict::Wrong);
            const Matrix off = u.withValues(memberOf(perturbedValues(u, 1, 1e-6), 0));
            QCOMPARE(checkFactors(a, {l, off, p, q}).verdict, Verdict::Wrong);
        }
    }

    void randomPatternsAgreeWithADenseSolve_data() { test::addDeviceRows(); }
    void randomPatternsAgreeWithADenseSolve()
    {
        std::mt19937 random(2);
        const std::string device = test::currentDevice();
        for (int round = 0; round < 4; ++round) {
            const bool complex = round == 1;
            const Matrix a = randomMatrix(round == 3 ? 1 : 17 + 6 * round, complex, round != 0, random);
            const HostArray values = perturbedValues(a, 21, 0.3);
            const Shape shapes[] = {{a.rows()}, {a.rows(), 3}, {21, a.rows(), 2}, {21, a.rows()}};
            const HostArray b = randomArray(shapes[round], complex, random);
            const BatchSolution batch = BatchSolver(a, test::devices(), {.device = device}).solve(values, b);
            QVERIFY(batch.device.starts_with(device));
            QCOMPARE(batch.method, "lu (batch kernel)");
            Solver lu(test::devices(), {sparse::Method::Lu, device});
            Solver qr(test::devices(), {sparse::Method::Qr, device});
            for (int k = 0; k < 21; ++k) {
                const Matrix member = a.withValues(memberOf(values, k));
                const HostArray own = round < 2 ? b : memberOf(b, k);
                const std::vector<Complex> expected = denseSolution(member, own);
                VERIFY_AT_MOST(distance(memberOf(batch.x, k), expected), 1e-11);
                VERIFY_AT_MOST(batch.members[k].backwardError, backwardErrorLimit);
                QVERIFY(!batch.members[k].repivoted);
                for (Solver* solver : {&lu, &qr}) {
                    if (k >= 3)
                        break;
                    solver->refactor(member);
                    const Solution solution = solver->solve(own);
                    VERIFY_AT_MOST(distance(solution.x, expected), 1e-13);
                    QVERIFY(!solution.accuracy.repivoted && !solution.deviceFailed);
                }
            }
        }
    }

    void pivotsThatWentBadAreReplacedAndReported_data() { test::addDeviceRows(); }
    void pivotsThatWentBadAreReplacedAndReported()
    {
        const Options options{.device = test::currentDevice()};
        const Matrix weak = matrixOf({{1e-7, 1.5, 2.5}, {3.5, 1.1, 1.25}, {1.75, 4.5, 0.3}});
        const Matrix zeros = matrixOf({{0, 1, 2}, {3, 0, 1}, {1, 4, 0}});
        const std::vector matrices{dominant, hollow, weak, zeros, dominant};
        BatchSolver solver(dominant, test::devices(), options);
        const BatchSolution batch = solver.solve(valuesOf(matrices), ones(3));
        for (int k = 0; const Matrix& a : matrices) {
            Solver alone(test::devices(), options);
            alone.factor(dominant);
            alone.refactor(a);
            const Solution solution = alone.solve(ones(3));
            QCOMPARE(solution.accuracy.repivoted, k == 1 || k == 3);
            QCOMPARE(batch.members[k].repivoted, k == 1 || k == 3);
            VERIFY_AT_MOST(distance(solution.x, denseSolution(a, ones(3))), 1e-14);
            VERIFY_AT_MOST(distance(memberOf(batch.x, k++), denseSolution(a, ones(3))), 1e-14);
        }
        QCOMPARE(batch.members[0].refinements, 0);
        QVERIFY(batch.members[2].refinements > 0);
        VERIFY_CONTAINS(batch.warnings.at(0), "2 of 5 matrices");

        BatchSolver ofAPattern(matrixOf({{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}), test::devices(), options);
        VERIFY_AT_MOST(
            distance(ofAPattern.solve(valuesOf({hollow}), ones(3)).x, denseSolution(hollow, ones(3))), 1e-14);
    }

    void aBadMemberCostsTheOthersNothing_data() { test::addDeviceRows(); }
    void aBadMemberCostsTheOthersNothing()
    {
        // All ones lies in the range of `dependent`, so its residual does not give it away.
        const HostArray values =
            valuesOf({dependent, hollow, matrixOf({{5, 1, 2}, {2, 6, NAN}, {1, 3, 8}}), dominant, dominant});
        std::vector sides(15, 1.0);
        sides[10] = INFINITY;
        for (const sparse::Method method : {sparse::Method::Auto, sparse::Method::Qr})
            for (const Matrix& first : {dominant, dependent}) {
                const BatchSolution batch =
                    BatchSolver(first, test::devices(), {method, test::currentDevice()})
                        .solve(values, HostArray::of(sides, {5, 3}));
                QCOMPARE(batch.failures.size(), 3);
                for (std::size_t k = 0;
                     const auto& [member, cause] : {std::pair{0, "singular"},
                                                    {2, "row 2 and column 3, counted from 1, is NaN"},
                                                    {3, "infinite"}}) {
                    QCOMPARE(batch.failures[k].member, member);
                    VERIFY_CONTAINS(batch.failures[k++].cause, cause);
                    QVERIFY(std::ranges::all_of(realsOf(memberOf(batch.x, member)),
                                                [](double x) { return std::isnan(x); }));
                }
                VERIFY_AT_MOST(distance(memberOf(batch.x, 1), denseSolution(hollow, ones(3))), 1e-14);
                VERIFY_AT_MOST(distance(memberOf(batch.x, 4), denseSolution(dominant, ones(3))), 1e-14);
                QCOMPARE(batch.method == "lu (batch kernel)", method == sparse::Method::Auto);
            }
    }

    void illConditionedSystemsGetEightDigits_data() { test::addDeviceRows(); }
    void illConditionedSystemsGetEightDigits()
    {
        const std::string device = test::currentDevice();
        for (const int n : {8, 12}) {
            const test::ExactSystem system = test::wholeHilbert(n);
            for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr})
                VERIFY_AT_MOST(
                    distance(solved(fullMatrixOf(system), {method, device}, HostArray::of(system.b)).x,
                             system.x),
                    1e-8);
        }

        // Every third member is singular, with a right-hand side in its range.
        constexpr int members = 120;
        std::mt19937 random(4);
        std::vector<test::ExactSystem> systems;
        std::vector<Matrix> matrices;
        std::vector<double> sides;
        for (int k = 0; k < members; ++k) {
            systems.push_back(
                test::nearlyDependent(6, std::round(std::pow(10, k / 11.0)), k % 3 != 1, random));
            matrices.push_back(fullMatrixOf(systems[k]));
            sides.insert(sides.end(), systems[k].b.begin(), systems[k].b.end());
        }
        // A first matrix with a small pivot lets the kernel take others like it.
        const BatchSolution batch = BatchSolver(matrices.back(), test::devices(), {.device = device})
                                        .solve(valuesOf(matrices), HostArray::of(sides, {members, 6}));
        QCOMPARE(batch.failures.size(), members / 3);
        for (int k = 0; k < members; ++k)
            if (k % 3 != 1)
                VERIFY_AT_MOST(distance(memberOf(batch.x, k), systems[k].x), 1e-8);
        QVERIFY(std::ranges::any_of(batch.members,
                                    [](const Accuracy& a) { return !a.repivoted && a.refinements > 0; }));
    }

    // The rates of a random walk that drifts one way. Its null vector is so lopsided that no pivot need be
    // small.
    void aSingularMemberWithSoundPivotsIsFound()
    {
        constexpr int n = 40;
        constexpr int members = 200;
        std::mt19937 random(5);
        std::vector<Matrix> matrices;
        std::vector<double> sides;
        for (int k = 0; k <= members; ++k) {
            Triplets rates{n, n};
            const auto add = [&](int from, int to, double rate) {
                rates.add(from, to, rate);
                rates.add(from, from, k == members ? -2 * rate : -rate);
            };
            for (int i = 0; i + 1 < n; ++i) {
                add(i + k % 2, i + 1 - k % 2, static_cast<double>(1 + random() % 29));
                add(i + 1 - k % 2, i + k % 2, static_cast<double>(30 + random() % 60));
            }
            matrices.push_back(assemble(rates));
            for (int i = 0; i < n; ++i)
                sides.push_back(matrices[k].at(i, n / 2).value_or(0).real());
        }
        const BatchSolution batch = BatchSolver(matrices.back(), test::devices())
                                        .solve(valuesOf(matrices), HostArray::of(sides, {members + 1, n}));
        QCOMPARE(batch.failures.size(), members);
    }

    void sizesAtTheEndsOfTheRangeLoseNothing()
    {
        for (const double size : {0x1p-1020, 0x1p980}) {
            test::ExactSystem system = test::wholeHilbert(11);
            for (std::vector<double>* numbers : {&system.a, &system.b})
                std::ranges::transform(*numbers, numbers->begin(), [&](double x) { return x * size; });
            const Matrix a = fullMatrixOf(system);
            const HostArray b = HostArray::of(system.b);
            VERIFY_AT_MOST(distance(solved(a, {}, b).x, system.x), 1e-8);
            VERIFY_AT_MOST(distance(BatchSolver(a, test::devices()).solve(a.values(), b).x, system.x), 1e-8);
        }
    }

    // The second column dwarfs the rest of three rows, and QR loses them beside the first. Without the
    // scales, x is (11, -2, 12, 40) / 15.
    void anErrorThatLargeRowsHideIsNotPassed()
    {
        const auto [first, second, third, last] = std::array{0x1p-143, 0x1p122, 0x1p-62, 0x1p-147};
        const Matrix a = matrixOf({{first, 0, 0, 0.1 * last},
                                   {-first, second, 0, 0.7 * last},
                                   {-first, -second, third, 0.3 * last},
                                   {-first, -second, -third, 0.9 * last}});
        const std::vector x{11 / (15 * first), -2 / (15 * second), 12 / (15 * third), 40 / (15 * last)};
        VERIFY_AT_MOST(distance(solved(a).x, x), 1e-8);
        try {
            VERIFY_AT_MOST(distance(solved(a, {sparse::Method::Qr}).x, x), 1e-8);
        } catch (const SingularError& error) {
            VERIFY_CONTAINS(error.cause(), "singular to working precision");
        }
    }

    void singularMatricesAreRefusedWhateverTheRightHandSide()
    {
        const Matrix skew =
            generated(9, [](int i, int j) { return std::sin(i * i + 3 * j) - std::sin(j * j + 3 * i); });
        const Matrix scaled = generated(
            3, [](int i, int j) { return dependent.at(i, j)->real() * std::ldexp(1, 70 * i - 90 * j); });
        for (const Matrix& a : {dependent, scaled, skew, ring(500, 0), matrixOf({{1, 2}, {2, 4}}),
                                matrixOf({{1, 0}, {2, 0}}), assemble({2, 2})})
            for (const sparse::Method method : {sparse::Method::Auto, sparse::Method::Qr})
                QVERIFY_THROWS_EXCEPTION(SingularError, Solver(test::devices(), {method}).factor(a));

        Solver solver(test::devices());
        solver.factor(ring(500, 1));
        VERIFY_CONTAINS(errorOf([&] { solver.refactor(ring(500, 0)); }), "singular");
        VERIFY_CONTAINS(errorOf([&] { solver.solve(ones(500)); }), "no matrix has been factored");
        solver.refactor(ring(500, 2));
        VERIFY_AT_MOST(std::abs(solver.solve(ones(500)).x.at(0) - 250.0),
                       1e-7); // all the current leaves here
        BatchSolver batch(ring(500, 1), test::devices());
        VERIFY_CONTAINS(batch.solve(valuesOf({ring(500, 0)}), ones(500)).failures.at(0).cause, "singular");
    }

    void aLargeConditionNumberIsAWarningOnly()
    {
        const Matrix scaled = generated(
            3, [](int i, int j) { return dominant.at(i, j)->real() * std::ldexp(1, 100 * i - 120 * j); });
        const HostArray b = HostArray::of(std::vector{8.0, 9 * 0x1p100, 12 * 0x1p200});
        for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr}) {
            const Solution solution = solved(scaled, {method}, b);
            for (int j = 0; j < 3; ++j)
                VERIFY_AT_MOST(std::abs(solution.x.at(j) * std::ldexp(1, -120 * j) - 1.0), 1e-14);
            VERIFY_CONTAINS(solution.warnings.at(0), "digits");
        }
        // The inverse of the Hilbert matrix is known, and its elements sum to n^2.
        const Solution hilbert = solved(generated(10, [](int i, int j) { return 1.0 / (i + j + 1); }));
        VERIFY_AT_MOST(std::abs(hilbert.condition.value_or(0) / 3.5357e13 - 1), 1e-2);
        VERIFY_CONTAINS(hilbert.warnings.at(0), "as few as 2 digits");
        const std::span<double> x = hilbert.x.elements<double>();
        VERIFY_AT_MOST(std::abs(std::accumulate(x.begin(), x.end(), 0.0) - 100), 1e-2);
    }

    // Elimination with partial pivoting doubles the last column at each step.
    void growthInEliminationIsSurvived()
    {
        const Matrix a = generated(150, [](int i, int j) {
            return j == 149 ? 1 + std::sin(i) / 3 : i == j ? 1 : i > j ? -1 : 1e-300;
        });
        std::vector<double> b(150);
        for (int k = 0; k < 150 * 150; ++k)
            b[k / 150] += a.at(k / 150, k % 150)->real();
        VERIFY_AT_MOST(distance(solved(a, {}, HostArray::of(b)).x, std::vector(150, 1.0)), 1e-12);
    }

    void eigenMatricesGoInAndComeOut()
    {
        Eigen::SparseMatrix<double> a(2, 2);
        a.insert(0, 1) = 2;
        a.insert(1, 0) = 4;
        a.insert(1, 1) = 0;
        VERIFY_AT_MOST(distance(solved(a).x, std::vector{0.25, 0.5}), 0);
        const Eigen::SparseMatrix<double> back = toEigen(a);
        QCOMPARE(back.nonZeros(), 3);
        QCOMPARE(back.coeff(0, 1), 2);
    }

    void badInputIsRefused()
    {
        Solver solver(test::devices());
        solver.factor(smallSystem(1));
        VERIFY_CONTAINS(errorOf([&] { solver.refactor(smallSystem(0)); }),
                        "different pattern from the first: row 2");
        VERIFY_CONTAINS(errorOf([&] { solver.solve(ones(4)); }), "wrong length");
        VERIFY_CONTAINS(errorOf([&] { solver.solve(HostArray::of(std::vector<double>{1, NAN, 1})); }), "NaN");
        VERIFY_AT_MOST(distance(solver.solve(ones(3)).x, std::vector{0.5, 0.0, 0.5}), 1e-15);
        VERIFY_CONTAINS(errorOf([&] { solver.factor(matrixOf({{1, NAN}, {1, 2}})); }), "NaN");
        VERIFY_CONTAINS(errorOf([&] { solver.factor(Matrix()); }), "nothing to solve");
        VERIFY_CONTAINS(errorOf([] { solved(matrixOf({{1e-200}}), {}, HostArray::of(std::vector{1e200})); }),
                        "too large");
        VERIFY_CONTAINS(errorOf([] { BatchSolver(dominant, test::devices()).solve(ones(8), ones(3)); }),
                        "9 entries");
        BatchSolver cancelled(dominant, test::devices(), {}, {[] { return true; }, {}});
        QVERIFY_THROWS_EXCEPTION(Cancelled, cancelled.solve(valuesOf({dominant}), ones(3)));
    }
};

const tessera::test::Registered<SparseTest> registered("sparse");

} // namespace sparse_test

#include "sparse_test.moc"
