// Sparse systems that are not square, or not of full rank.

#include "tests/core/sparse_samples.h"

#include "core/sparse/eigen.h"
#include "tests/support/exact_systems.h"

namespace least_squares_test {

using namespace tessera;
using namespace tessera::sparse;
using namespace tessera::sparse::samples;
using test::distance;
using test::errorOf;

class LeastSquaresTest : public QObject {
    Q_OBJECT

private slots:
    void leastSquaresAndLeastNorm()
    {
        // The line nearest to (0, 1), (1, 3), (2, 2) is 1.5 + 0.5 t.
        const Matrix tall = matrixOf({{1, 0}, {1, 1}, {1, 2}});
        const HostArray heights = HostArray::of(std::vector{1, 3, 2});
        const Solution fit = solved(tall, {}, heights);
        VERIFY_AT_MOST(distance(fit.x, std::vector{1.5, 0.5}), 1e-15);
        VERIFY_AT_MOST(distance(fit.residual, std::vector{-0.5, 1.0, -0.5}), 1e-15);
        VERIFY_AT_MOST(fit.accuracy.backwardError, 1e-15);
        VERIFY_AT_MOST(
            std::abs(fit.condition.value_or(0) - std::sqrt((4 + std::sqrt(10)) / (4 - std::sqrt(10)))), 0.05);
        VERIFY_AT_MOST(distance(BatchSolver(tall, test::devices()).solve(valuesOf({tall, tall}), heights).x,
                                std::vector{1.5, 0.5, 1.5, 0.5}),
                       1e-15);
        VERIFY_CONTAINS(errorOf([&] { solved(tall, {sparse::Method::Lu}); }), "square");

        // For one row a, x = conj(a) / |a|^2.
        const Matrix wide = Matrix::fromDense(HostArray::of(std::vector<Complex>{{0, 3}, 4}, {1, 2}));
        VERIFY_AT_MOST(distance(solved(wide).x, std::vector<Complex>{{0, -0.12}, 0.16}), 1e-15);
    }

    void anIllConditionedFitWithALargeResidualGetsEightDigits()
    {
        const test::ExactFit given = test::polynomialFit();
        const Solution fit = solved(Matrix::fromDense(given.matrix), {}, HostArray::of(given.b));
        VERIFY_AT_MOST(distance(fit.x, given.x), 1e-8);
        QVERIFY(fit.accuracy.rank == 12);
    }

    void aDeficientRankGivesTheLeastNormSolution()
    {
        struct Case {
            Matrix a;
            int rank;
            std::vector<Complex> x;
        };
        // For A = u v*, x = v (u* b) / (|u|^2 |v|^2).
        const Matrix turned =
            Matrix::fromDense(HostArray::of(std::vector<Complex>{1, {0, 2}, 1, {0, 2}, 1, {0, 2}}, {3, 2}));
        for (const auto& [a, rank, x] : std::vector<Case>{
                 {matrixOf({{1, 2}, {2, 4}, {3, 6}}), 1, {6.0 / 70, 12.0 / 70}},
                 {matrixOf({{0.1, 0.2, 0.3}, {0.3, 0.6, 0.9}}), 1, {4.0 / 14, 8.0 / 14, 12.0 / 14}},
                 {matrixOf({{2, 0}, {2, 0}, {2, 0}}), 1, {0.5, 0}},
                 {matrixOf({{1, 1, 0}, {0, 0, 1e-9}, {1, 1, 0}, {0, 0, 0}}), 2, {0.5, 0.5, 1e9}},
                 {turned, 1, {0.2, {0, -0.4}}}}) {
            const Solution solution = solved(a);
            VERIFY_AT_MOST(distance(solution.x, x), 1e-14);
            QVERIFY(solution.accuracy.rank == rank);
            VERIFY_CONTAINS(solution.warnings.at(0), "the rank is " + std::to_string(rank));
        }
        const Solution ofZeros = solved(assemble({3, 2}));
        QVERIFY(ofZeros.accuracy.rank == 0 && ofZeros.x.at(0) == 0.0 && ofZeros.x.at(1) == 0.0);

        // The singular values of the first fall to rounding without a gap. The second has full rank as
        // stored.
        std::vector hilbert(30, std::vector<double>(20));
        for (int k = 0; k < 30 * 20; ++k)
            hilbert[k / 20][k % 20] = 1.0 / (1 + int{k / 20} + k % 20);
        for (const Matrix& a : {matrixOf(hilbert), matrixOf({{1e20, 1e20}, {1, 2}, {3, 1}})})
            VERIFY_CONTAINS(errorOf([&] { solved(a); }), "rank in doubt");
    }

    // The rounding in QR grows with the height, but that of the entries does not.
    void aLongMatrixKeepsItsSmallSingularValue()
    {
        for (const double step : {0x1p-38, 0.0}) {
            std::vector<std::vector<double>> rows;
            std::vector<double> heights;
            for (int i = 0; i < 20'000; ++i) {
                rows.push_back({1, 1 + i % 2 * step});
                heights.push_back(3 - rows.back()[1]);
            }
            const Solution fit = solved(matrixOf(rows), {}, HostArray::of(heights));
            QVERIFY(fit.accuracy.rank == (step > 0 ? 2 : 1));
            VERIFY_AT_MOST(distance(fit.x, step > 0 ? std::vector{3.0, -1.0} : std::vector{1.0, 1.0}), 1e-8);
        }
    }

    // With A = B C, any x = C^T z has the least norm among the solutions for b = A x.
    void productsOfThinMatricesHaveTheirRank()
    {
        std::mt19937 random(6);
        const auto whole = [&](int rows, int columns) {
            return Eigen::MatrixXd::NullaryExpr(rows, columns,
                                                [&] { return static_cast<double>(random() % 199) - 99; })
                .eval();
        };
        for (const auto& [rows, columns, rank] :
             {std::array{40, 25, 10}, {25, 40, 24}, {90, 80, 9}, {75, 99, 5}}) {
            const Eigen::MatrixXd c = whole(rank, columns);
            const Eigen::MatrixXd a = whole(rows, rank).lazyProduct(c);
            const Eigen::VectorXd x = c.transpose().lazyProduct(whole(rank, 1));
            const Eigen::VectorXd b = a.lazyProduct(x);
            const Solution solution = solved(Eigen::SparseMatrix<double>(a.sparseView()), {},
                                             HostArray::of(std::vector(b.begin(), b.end())));
            QVERIFY(solution.accuracy.rank == rank);
            VERIFY_AT_MOST(distance(solution.x, std::vector(x.begin(), x.end())), 1e-13);
        }
    }
};

const tessera::test::Registered<LeastSquaresTest> registered("least_squares");

} // namespace least_squares_test

#include "least_squares_test.moc"
