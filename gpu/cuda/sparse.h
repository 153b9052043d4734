#pragma once

#include "core/device/device.h"
#include "core/sparse/accelerator.h"
#include "gpu/cuda/driver.h"

/// What sparse::Accelerator asks for. Each gives null if the toolkit no longer declares its calls, if the
/// installed library lacks one, or if the matrix has no entries.
namespace tessera::cuda {

/// By cusolverRf.
std::unique_ptr<sparse::DeviceSolver> createRefactorer(Device& device, const SharedContext& context,
                                                       const sparse::Matrix& a,
                                                       const sparse::Factors& factors);

/// By cusolverSpDcsrlsvqr, which factors anew for each right-hand side.
std::unique_ptr<sparse::DeviceSolver> createQrSolver(Device& device, const SharedContext& context,
                                                     const sparse::Pattern& pattern);

} // namespace tessera::cuda
