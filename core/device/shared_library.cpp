#include "core/device/shared_library.h"

#include "core/base/error.h"

#include <dlfcn.h>

#include <utility>

namespace tessera {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates, std::string remedy)
    : remedy_(std::move(remedy))
{
    std::string firstError;
    for (const std::string& candidate : candidates) {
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
