// Sparse systems in which a poor order of pivots would cause much fill.

#include "tests/core/sparse_samples.h"

#include "core/sparse/batch_plan.h"
#include "core/sparse/eigen.h"
#include "core/sparse/markowitz.h"
#include "tests/support/exact_systems.h"

namespace pivot_order_test {

using namespace tessera;
using namespace tessera::sparse;
using namespace tessera::sparse::samples;
using test::distance;
using test::errorOf;

namespace {

// The Laplacian of a grid with Neumann's condition, which is singular, and `lines` dense rows and columns.
// One of each holds `weight`; several hold random numbers of that size.
Triplets borderedGrid(int width, int height, int lines, double weight)
{
    const int n = width * height;
    Triplets triplets{n + lines, n + lines};
    for (int i = 0; i < n; ++i)
        for (const int j : {i % width > 0 ? i - 1 : -1, i - width})
            if (j >= 0)
                for (const auto& [from, to] : {std::pair{i, j}, {j, i}}) {
                    triplets.add(from, from, 1);
                    triplets.add(from, to, -1);
                }
    std::mt19937 random(4);
    const auto entry = [&] {
        return lines == 1 ? weight : weight * std::uniform_real_distribution()(random);
    };
    for (int line = n; line < n + lines; ++line)
        for (int i = 0; i < n; ++i) {
            triplets.add(line, i, entry());
            triplets.add(i, line, entry());
        }
    return triplets;
}

// The conditions for an optimum on a grid, with a constraint at each node. The small diagonal
// defeats an ordering that looks at the pattern alone.
Matrix constrainedGrid(int side)
{
    const Matrix grid = poissonGrid(side);
    const int n = grid.rows();
    Triplets triplets{2 * n, 2 * n};
    for (int i = 0; i < n; ++i) {
        triplets.add(i, i, 1e-5);
        triplets.add(n + i, n + i, -1e-5);
        for (int k = grid.pattern().starts[i]; k < grid.pattern().starts[i + 1]; ++k) {
            triplets.add(n + i, grid.pattern().indices[k], grid.values().at(k));
            triplets.add(grid.pattern().indices[k], n + i, grid.values().at(k));
        }
    }
    return assemble(triplets);
}

} // namespace

class PivotOrderTest : public QObject {
    Q_OBJECT

private slots:
    void heavyFillGoesToUmfpack()
    {
        std::mt19937 random(3);
        for (const bool complex : {false, true}) {
            const Matrix a = randomMatrix(2500, complex, false, random);
            const HostArray x = randomArray({a.rows()}, true, random);
            const Eigen::VectorXcd b =
                toEigen<Complex>(a) * Eigen::VectorXcd::Map(x.elements<Complex>().data(), a.rows());
            Solver solver(test::devices());
            solver.factor(a);
            const Solution solution = solver.solve(HostArray::of(std::vector(b.begin(), b.end())));
            QCOMPARE(solution.method, "lu (UMFPACK)");
            VERIFY_AT_MOST(
                distance(solution.x, std::vector(x.elements<Complex>().begin(), x.elements<Complex>().end())),
                1e-13);
            QVERIFY(solution.condition > 1 && solution.condition < 100);
            if (!complex)
                QCOMPARE(checkFactors(a, solver.factors()).verdict, FactorCheck::Verdict::Correct);
        }
    }

    void denseRowsCauseLittleFill_data()
    {
        QTest::addColumn<int>("height");
        QTest::addColumn<int>("lines");
        QTest::addColumn<double>("weight");
        QTest::addColumn<bool>("complex");
        QTest::addColumn<int>("entriesInARow"); // of the factors, at most
        QTest::newRow("chain") << 1 << 1 << 1.0 << false << 6;
        QTest::newRow("heavy border") << 1 << 1 << 1e9 << false << 6;
        QTest::newRow("light border") << 1 << 1 << 1e-9 << true << 6;
        QTest::newRow("four unlike lines") << 1 << 4 << 1.0 << false << 12;
        QTest::newRow("square") << 100 << 1 << 1.0 << false << 50;
    }

    void denseRowsCauseLittleFill()
    {
        QFETCH(int, height);
        QFETCH(int, lines);
        QFETCH(double, weight);
        QFETCH(bool, complex);
        QFETCH(int, entriesInARow);
        Matrix a = assemble(borderedGrid(10000 / height, height, lines, weight));
        a = a.withValues(inDoublePrecision(a.values(), complex));
        std::mt19937 random(5);
        const HostArray b = randomArray({a.rows()}, complex, random);
        Solver solver(test::devices());
        solver.factor(a);
        const Solution solution = solver.solve(b);
        VERIFY_AT_MOST(1.0 * solution.factorEntries / a.rows(), entriesInARow);
        VERIFY_AT_MOST(solution.accuracy.backwardError, 1e-15);
        solver.refactor(a);
        QVERIFY(!solver.solve(b).accuracy.repivoted);

        const kernel::Kernel batch = BatchSolver(a, test::devices()).kernelFor(a.values(), b);
        const int parts = complex ? 2 : 1;
        VERIFY_AT_MOST((1.0 * batch.scratchSize / parts - a.entries()) / a.rows(), entriesInARow + 3);
    }

    void denseRowsChangeNoAnswer()
    {
        Triplets triplets = borderedGrid(150, 1, 2, 1);
        const Matrix a = assemble(triplets);
        const Solution solution = solved(a);
        const std::vector<Complex> expected = denseSolution(a, ones(a.rows()));
        VERIFY_AT_MOST(distance(solution.x, expected), 1e-9);
        const Eigen::MatrixXd dense = toEigen<double>(a);
        const auto oneNorm = [](const Eigen::MatrixXd& m) { return m.cwiseAbs().colwise().sum().maxCoeff(); };
        const HostArray identity = generated(a.rows(), [](int i, int j) { return i == j; }).toDense();
        const HostArray inverse = solved(a, {}, identity).x;
        const double inverseNorm =
            oneNorm(Eigen::MatrixXd::Map(realsOf(inverse).data(), a.rows(), a.rows()).transpose());
        const double share = *solution.condition / (oneNorm(dense) * inverseNorm);
        QVERIFY(share > 0.3 && share < 1.001);

        // A border whose entries sum to zero leaves the constants free.
        triplets = borderedGrid(150, 1, 1, 1);
        triplets.add(150, 0, -150);
        VERIFY_CONTAINS(errorOf([&] { solved(assemble(triplets)); }), "singular");
    }

    void aBatchSeeksPivotsWithLessWork()
    {
        const Matrix a = constrainedGrid(16);
        const std::unique_ptr<Factorization> klu = createLu(a.pattern(), true);
        QVERIFY(klu->factor(a, false));
        const Pivots pivots = *klu->pivots();
        const BatchPlan plain(a, pivots, fillOf(a.pattern(), pivots), {});
        VERIFY_AT_MOST(leanestPlan(a, pivots, {}).multiplyAdds / plain.multiplyAdds, 0.8);
        QVERIFY(!markowitzPivots(a, pivots, a.entries(), {}));

        const HostArray values = perturbedValues(a, 40, 0.01);
        const HostArray b = ones(a.rows());
        const auto onThreads = [&](int threads) {
            return BatchSolver(a, test::devices(), {.device = "cpu", .threads = threads}).solve(values, b);
        };
        const BatchSolution batch = onThreads(1);
        QVERIFY(std::ranges::none_of(batch.members, &Accuracy::repivoted));
        QVERIFY(std::ranges::equal(realsOf(batch.x), realsOf(onThreads(2).x)));
        const HostArray alone = solved(a.withValues(memberOf(values, 39))).x;
        const std::span<const double> expected = realsOf(alone);
        VERIFY_AT_MOST(
            distance(memberOf(batch.x, 39), std::vector<Complex>(expected.begin(), expected.end())), 1e-9);
    }
};

const tessera::test::Registered<PivotOrderTest> registered("pivot_order");

} // namespace pivot_order_test

#include "pivot_order_test.moc"
