#include "gpu/cuda/compiler.h"

#include "core/base/error.h"
#include "gpu/cuda/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace tessera::cuda {
namespace {

// NVRTC opens this library by its bare name, which fails if the toolkit is not on the loader's path,
// unless it is loaded already.
void preloadBuiltins(const std::filesystem::path& folder, int major, int minor)
{
    const std::string file = folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    if (std::error_code ignored; std::filesystem::exists(file, ignored))
        const SharedLibrary builtins({file}, "Install the CUDA Toolkit again.");
}

} // namespace

Compiler::Compiler()
{
    const SharedLibrary library = loadToolkitLibrary("nvrtc");
    library.bind(errorString_, "nvrtcGetErrorString");
    library.bind(create_, "nvrtcCreateProgram");
    library.bind(destroy_, "nvrtcDestroyProgram");
    library.bind(compile_, "nvrtcCompileProgram");
    library.bind(log_.size, "nvrtcGetProgramLogSize");
    library.bind(log_.contents, "nvrtcGetProgramLog");
    library.bind(cubin_.size, "nvrtcGetCUBINSize");
    library.bind(cubin_.contents, "nvrtcGetCUBIN");
    library.bind(ptx_.size, "nvrtcGetPTXSize");
    library.bind(ptx_.contents, "nvrtcGetPTX");

    decltype(&nvrtcVersion) getVersion = nullptr;
    decltype(&nvrtcGetNumSupportedArchs) countArchitectures = nullptr;
    decltype(&nvrtcGetSupportedArchs) listArchitectures = nullptr;
    library.bind(getVersion, "nvrtcVersion");
    library.bind(countArchitectures, "nvrtcGetNumSupportedArchs");
    library.bind(listArchitectures, "nvrtcGetSupportedArchs");
    int major = 0;
    int minor = 0;
    int count = 0;
    check(getVersion(&major, &minor));
    version_ = 1000 * major + 10 * minor;
    preloadBuiltins(SharedLibrary::fileOf(library.find("nvrtcVersion")).parent_path(), major, minor);
    check(countArchitectures(&count));
    architectures_.resize(std::max(count, 1));
    check(listArchitectures(architectures_.data())); // in ascending order
}

void Compiler::check(nvrtcResult status) const
{
    if (status != NVRTC_SUCCESS)
        throw DeviceError(fmt::format("NVRTC failed: {}", errorString_(status)),
                          "Check the CUDA Toolkit, or use `device=cpu`.");
}

std::string Compiler::fetch(const Product& product, nvrtcProgram program) const
{
    std::size_t size = 0;
    check(product.size(program, &size));
    std::string bytes(size, '\0');
    check(product.contents(program, bytes.data()));
    return bytes;
}

std::string Compiler::compile(const std::string& source, int architecture, Author author,
                              std::vector<const char*> options) const
{
    const auto newer = std::upper_bound(architectures_.begin(), architectures_.end(), architecture);
    if (newer == architectures_.begin())
        throw DeviceError(fmt::format("this CUDA Toolkit cannot compile for sm_{}", architecture),
                          "Use `device=opencl`.");
    const bool exact = *(newer - 1) == architecture;
    const std::string target =
        fmt::format("--gpu-architecture={}_{}", exact ? "sm" : "compute", *(newer - 1));
    options.insert(options.end(),
                   {target.c_str(), author == Author::Emitter ? "--fmad=false" : "--fmad=true"});

    nvrtcProgram program = nullptr;
    check(create_(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(destroy_)> owner(&program, destroy_);
    const nvrtcResult status = compile_(program, static_cast<int>(options.size()), options.data());
    if (status != NVRTC_SUCCESS)
        throw DeviceError(fmt::format("NVRTC refused the kernel ({}): {}", errorString_(status),
                                      fetch(log_, program).c_str()),
                          author == Author::Emitter ? "Use `device=cpu`." : "Correct its source.");
    return fetch(exact ? cubin_ : ptx_, program);
}

} // namespace tessera::cuda
