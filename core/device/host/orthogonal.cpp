// The factorisations by reflections and rotations: QR, singular values and eigenvalues. They share most of
// their templates, so one file compiles much faster than three.

#include "core/device/host/eigen.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace tessera::host {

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

template <class T>
bool svd(Block<T> a, double* singular, T* u, T* vAdjoint)
{
    const double scale = moderate(a);
    const Matrix<T> matrix = view(a);
    const Eigen::BDCSVD<Matrix<T>> factors(matrix, u ? Eigen::ComputeThinU | Eigen::ComputeThinV : 0);
    if (factors.info() != Eigen::Success)
        return false;
    Eigen::VectorXd::Map(singular, a.columns) = factors.singularValues() * scale;
    if (u) {
        view(Block<T>{u, a.rows, a.columns}) = factors.matrixU();
        view(Block<T>{vAdjoint, a.columns, a.columns}) = factors.matrixV().adjoint();
    }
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
