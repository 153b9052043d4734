#include "core/routines/fastest.h"

#include "core/base/error.h"
#include "core/device/shared_library.h"

#include <cstdlib>

namespace tessera::host {
namespace {

constexpr char moduleFile[] = "tessera/avx2.so";

bool mayUseAvx2()
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !std::getenv("TESSERA_PORTABLE_EIGEN");
#else
    return false;
#endif
}

DenseFunctions choose()
{
    if (!mayUseAvx2())
        return denseFunctions();
    try {
        decltype(&tesseraDense) entry = nullptr;
        SharedLibrary({SharedLibrary::fileOf(moduleFile).parent_path() / moduleFile}, "")
            .bind(entry, "tesseraDense");
        return *entry();
    } catch (const DeviceError&) {
        return denseFunctions();
    }
}

} // namespace

const DenseFunctions& fastestDenseFunctions()
{
    static const DenseFunctions functions = choose();
    return functions;
}

} // namespace tessera::host
