#include "gpu/cuda/toolkit.h"

#include <cuda.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <sstream>

namespace tessera::cuda {
namespace {

constexpr int oldestToolkit = 12;
constexpr int newestToolkit = std::max(13, CUDA_VERSION / 1000);

std::atomic<int> toolkit = newestToolkit;

// Three of the libraries count their versions apart from the toolkit's.
int versionIn(int major, std::string_view name)
{
    return name == "cusparse" ? 12 : name == "cufft" || name == "cusolver" ? major - 1 : major;
}

} // namespace

void useToolkitOf(int driverMajor)
{
    toolkit = std::min(driverMajor, newestToolkit);
}

SharedLibrary loadToolkitLibrary(std::string_view name)
{
    std::vector<std::string> candidates;
    for (int major = toolkit; major >= oldestToolkit; --major) {
        const std::string file = fmt::format("lib{}.so.{}", name, versionIn(major, name));
        candidates.push_back(file);
        const char* listed = std::getenv("TESSERA_CUDA_LIBRARIES");
        std::istringstream folders(listed ? listed : "");
        for (std::string folder; std::getline(folders, folder, ':');)
            candidates.push_back(fmt::format("{}/{}", folder, file));
        for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
            if (const char* root = std::getenv(variable); root && *root)
                candidates.push_back(fmt::format("{}/lib64/{}", root, file));
        candidates.push_back("/usr/local/cuda/lib64/" + file);
        candidates.push_back(fmt::format("/usr/local/cuda-{}/lib64/{}", major, file));
        candidates.push_back(TESSERA_CUDA_LIBRARY_DIR "/" + file);
    }
    return {candidates, fmt::format("Install the CUDA {} Toolkit, or set CUDA_HOME to it.", toolkit.load())};
}

} // namespace tessera::cuda
