#include "core/device/shared_library.h"

#include "core/base/error.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <fstream>
#include <utility>

namespace tessera {
namespace {

// The loader would map such a file, and then die of SIGBUS. A library ends with its section headers.
bool isCutShort(const std::filesystem::path& file)
{
    ElfW(Ehdr) header{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
    std::error_code ignored;
    return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff + std::uintmax_t{header.e_shnum} * header.e_shentsize >
               std::filesystem::file_size(file, ignored);
}

} // namespace

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates, std::string remedy)
    : remedy_(std::move(remedy))
{
    std::string firstError;
    for (const std::string& candidate : candidates) {
        if (candidate.find('/') != std::string::npos && isCutShort(candidate))
            throw DeviceError(candidate + ": the file is cut short", remedy_);
        handle_ = ::dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        if (handle_)
            return;
        if (firstError.empty())
            firstError = ::dlerror();
    }
    throw DeviceError(firstError, remedy_);
}

void* SharedLibrary::find(const char* name) const
{
    return ::dlsym(handle_, name);
}

void* SharedLibrary::require(const char* name) const
{
    void* address = find(name);
    if (!address)
        throw DeviceError(std::string("the installed library lacks ") + name, remedy_);
    return address;
}

std::filesystem::path SharedLibrary::fileOf(const void* address)
{
    Dl_info info{};
    return ::dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

} // namespace tessera
