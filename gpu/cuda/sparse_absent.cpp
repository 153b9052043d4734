// Built in place of sparse.cpp with a toolkit that has dropped cuSOLVER's sparse solvers.

#include "gpu/cuda/sparse.h"

namespace tessera::cuda {

std::unique_ptr<sparse::DeviceSolver> createRefactorer(Device&, const SharedContext&, const sparse::Matrix&,
                                                       const sparse::Factors&)
{
    return nullptr;
}

std::unique_ptr<sparse::DeviceSolver> createQrSolver(Device&, const SharedContext&, const sparse::Pattern&)
{
    return nullptr;
}

} // namespace tessera::cuda
