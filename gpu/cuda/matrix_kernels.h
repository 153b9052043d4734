#pragma once

#include "core/device/routines.h"
#include "gpu/cuda/session.h"

/// The steps around cuBLAS and cuSOLVER that neither has. All addresses are the device's.
namespace tessera::cuda {

/// Sets the flag of each matrix that holds a NaN or an infinity, and clears the others.
void flagNonFinite(Session& session, Matrices a, const void* values, int* flags);

/// Sets the flag of each matrix with a NaN on its diagonal, and leaves the others.
void flagNaNOnDiagonal(Session& session, Matrices a, const void* values, int* flags);

/// As orgqr, for a batch: the thin Q from geqrf's reflectors and their factors.
void formQ(Session& session, Matrices a, const void* reflectors, const void* tau, void* q);

/// From gesvdj's square U and V to the thin U and the adjoint of V.
void reshapeSingularVectors(Session& session, Matrices a, const void* squareU, const void* v, void* u,
                            void* vAdjoint);

} // namespace tessera::cuda
