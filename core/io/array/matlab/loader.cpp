#include "core/io/array/matlab/matlab.h"

#include "core/device/shared_library.h"

namespace tessera::io {
namespace {

constexpr char matlabModuleFile[] = "tessera/matlab.so";

} // namespace

const MatlabModule& matlabModule(const std::filesystem::path& path)
{
    const std::filesystem::path file =
        SharedLibrary::fileOf(matlabModuleFile).parent_path() / matlabModuleFile;
    if (std::error_code absent; !std::filesystem::exists(file, absent))
        throw FileError(path, "this copy of Tessera has no matlab module",
                        "Save the numbers as .npy, .mtx or text, or use a copy that was built with matio.");
    decltype(&tesseraMatlab) entry = nullptr;
    SharedLibrary({file}, "Install matio, or install Tessera again.").bind(entry, "tesseraMatlab");
    return *entry();
}

} // namespace tessera::io
