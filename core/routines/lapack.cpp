#include "core/routines/lapack.h"

#include "core/base/error.h"
#include "core/device/shared_library.h"

namespace tessera::host {
namespace {

constexpr char lapackFile[] = "tessera/lapack.so";
constexpr char lapackRemedy[] = "Install Tessera again.";

// SciPy's build has a prefix, so that it can share a process with other builds.
void* findIn(const SharedLibrary& library, const std::string& name)
{
    void* prefixed = library.find(("scipy_" + name).c_str());
    return prefixed ? prefixed : library.find(name.c_str());
}

// OpenBLAS's own threads would make the last bits depend on their number, so the callers spread the work.
SharedLibrary openLapack()
{
    SharedLibrary library({SharedLibrary::fileOf(lapackFile).parent_path() / lapackFile}, lapackRemedy);
    if (void* setThreads = findIn(library, "openblas_set_num_threads"))
        reinterpret_cast<void (*)(int)>(setThreads)(1);
    return library;
}

const SharedLibrary& lapackLibrary()
{
    static const SharedLibrary library = openLapack();
    return library;
}

} // namespace

void loadLapack()
{
    lapackLibrary();
}

void* lapackSymbol(const std::string& name)
{
    void* address = findIn(lapackLibrary(), name + "_");
    if (!address)
        throw DeviceError("the installed LAPACK lacks " + name, lapackRemedy);
    return address;
}

std::int32_t lapackInteger(std::int64_t n)
{
    if (n > INT32_MAX)
        throw LimitError("a matrix, or the room to factor it, is past LAPACK's limit of 2^31 elements",
                         "Work on a part at a time.");
    return static_cast<std::int32_t>(n);
}

} // namespace tessera::host
