#pragma once

#include "core/device/routines.h"
#include "gpu/cuda/session.h"

/// The steps around cuBLAS and cuSOLVER that neither has. All addresses are the device's.
namespace tessera::cuda {

/// Sets the flag of each matrix that holds a NaN or an infinity, and leaves the others.
void flagNonFinite(Session& session, Matrices a, const void* values, int* flags);

/// Sets the flag of each matrix with a NaN on its diagonal, and leaves the others.
void flagNaNOnDiagonal(Session& session, Matrices a, const void* values, int* flags);

/// The entries of a matrix that count: all, the upper triangle, or the lower one and its mirror image.
enum class Entries { All, Upper, Hermitian };

/// The Frobenius norm of each matrix, in the session's temporary memory.
const double* normsOf(Session& session, Matrices a, Entries entries, const void* values);

/// Sets the flag of each matrix whose norm has changed by more than rounding, or is such that its square is
/// near the end of the type's range. Leaves the others.
void flagByNorms(Session& session, Matrices a, const double* before, const double* after, int* flags);

/// As orgqr, for a batch: the thin Q from geqrf's reflectors and their factors.
void formQ(Session& session, Matrices a, const void* reflectors, const void* tau, void* q);

/// From gesvdj's square U and V to the thin U and the adjoint of V.
void reshapeSingularVectors(Session& session, Matrices a, const void* squareU, const void* v, void* u,
                            void* vAdjoint);

} // namespace tessera::cuda
