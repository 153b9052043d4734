// The factorisations by reflections and rotations: QR, singular values and eigenvalues. They share most of
// their templates, so one file compiles much faster than three.

#include "core/routines/bidiagonal.h"
#include "core/routines/eigen.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

#include <algorithm>
#include <numeric>
#include <vector>

namespace tessera::host {
namespace {

// Eigen's reflections square the entries. If that could overflow or vanish, this
// divides the matrix by a power of two. It returns the divisor.
template <class T>
double moderate(Block<T> a)
{
    const auto* parts = reinterpret_cast<const double*>(a.data);
    const Eigen::Map<const Eigen::ArrayXd> all(parts,
                                               a.rows * a.columns * (std::is_same_v<T, Complex> ? 2 : 1));
    const double largest = all.abs().maxCoeff();
    if (largest == 0 || !std::isfinite(largest) || std::abs(std::ilogb(largest)) < 100)
        return 1;
    const int exponent = std::clamp(std::ilogb(largest), -1000, 1000);
    view(a) *= std::ldexp(1.0, -exponent);
    return std::ldexp(1.0, exponent);
}

} // namespace

template <class T>
void qr(Block<T> a, T* q)
{
    const double scale = moderate(a);
    const Eigen::HouseholderQR<Matrix<T>> factors(view(a));
    const std::int64_t k = std::min(a.rows, a.columns);
    Matrix<T> thin = Matrix<T>::Identity(a.rows, k);
    factors.householderQ().applyThisOnTheLeft(thin);
    view(Block<T>{q, a.rows, k}) = thin;
    view(a) = factors.matrixQR() * scale;
}

// Eigen only reduces the matrix to a bidiagonal one. Its BDCSVD 3.4.0 is wrong for many with repeated
// singular values, such as 67 by 67 ones, and its JacobiSVD is far slower.
template <class T>
bool svd(Block<T> a, double* singular, T* u, T* vAdjoint)
{
    const double scale = moderate(a);
    const Eigen::Index n = a.columns;
    Eigen::internal::UpperBidiagonalization<Matrix<T>> reduction(view(a));
    auto band = reduction.bidiagonal();
    Eigen::VectorXd diagonal = band.diagonal();
    Eigen::VectorXd above = n > 1 ? Eigen::VectorXd(band.template diagonal<1>()) : Eigen::VectorXd();
    Eigen::MatrixXd left = Eigen::MatrixXd::Identity(u ? n : 0, u ? n : 0);
    Eigen::MatrixXd right = left;
    if (!diagonalise({diagonal.data(), std::size_t(n)}, {above.data(), std::size_t(n - 1)},
                     u ? left.data() : nullptr, u ? right.data() : nullptr))
        return false;

    std::vector<Eigen::Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](Eigen::Index k) { return std::abs(diagonal[k]); });
    for (Eigen::Index k = 0; k < n; ++k)
        singular[k] = std::abs(diagonal[order[k]]) * scale;
    if (!u)
        return true;

    Matrix<T> thinU = Matrix<T>::Zero(a.rows, n);
    Matrix<T> v(n, n);
    for (Eigen::Index k = 0; k < n; ++k) {
        thinU.col(k).head(n) = left.col(order[k]).cast<T>();
        v.col(k) = (std::copysign(1.0, diagonal[order[k]]) * right.col(order[k])).cast<T>();
    }
    reduction.householderU().applyThisOnTheLeft(thinU);
    reduction.householderV().applyThisOnTheLeft(v);
    view(Block<T>{u, a.rows, n}) = thinU;
    view(Block<T>{vAdjoint, n, n}) = v.adjoint();
    return true;
}

template <class T>
bool eigh(Block<T> a, double* eigenvalues, bool vectors)
{
    const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(view(a), vectors ? Eigen::ComputeEigenvectors
                                                                           : Eigen::EigenvaluesOnly);
    if (solver.info() != Eigen::Success)
        return false;
    Eigen::VectorXd::Map(eigenvalues, a.rows) = solver.eigenvalues();
    if (vectors)
        view(a) = solver.eigenvectors();
    return true;
}

template void qr(Block<double>, double*);
template void qr(Block<Complex>, Complex*);
template bool svd(Block<double>, double*, double*, double*);
template bool svd(Block<Complex>, double*, Complex*, Complex*);
template bool eigh(Block<double>, double*, bool);
template bool eigh(Block<Complex>, double*, bool);

} // namespace tessera::host
