// QProcess starts its child in the parent's memory, where ThreadSanitizer then takes the parent for the
// child. In the dev-tsan preset this stands in front of the C library's clone, and gives the child its own
// copy.

#include <cstdarg>

#include <dlfcn.h>
#include <sched.h>

extern "C" int clone(int (*fn)(void*), void* stack, int flags, void* arg, ...) noexcept
{
    std::va_list rest;
    va_start(rest, arg);
    int* const descriptor = va_arg(rest, int*);
    va_end(rest);
    const auto next = reinterpret_cast<decltype(&clone)>(::dlsym(RTLD_NEXT, "clone"));
    return next(fn, stack, flags & ~CLONE_VM, arg, descriptor, nullptr, nullptr);
}
