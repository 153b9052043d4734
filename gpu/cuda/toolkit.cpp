#include "gpu/cuda/toolkit.h"

#include <cuda.h>
#include <fmt/format.h>

#include <cstdlib>

namespace tessera::cuda {

SharedLibrary loadToolkitLibrary(std::string_view name, int version)
{
    const std::string file = fmt::format("lib{}.so.{}", name, version);
    std::vector<std::string> candidates{file};
    if (const char* folder = std::getenv("TESSERA_CUDA_LIBRARIES"); folder && *folder)
        candidates.push_back(fmt::format("{}/{}", folder, file));
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
        if (const char* root = std::getenv(variable); root && *root)
            candidates.push_back(fmt::format("{}/lib64/{}", root, file));
    candidates.push_back("/usr/local/cuda/lib64/" + file);
    candidates.push_back(TESSERA_CUDA_LIBRARY_DIR "/" + file);
    return {candidates,
            fmt::format("Install the CUDA {} Toolkit, or set CUDA_HOME to it.", CUDA_VERSION / 1000)};
}

} // namespace tessera::cuda
