// For the dev-asan preset: two things that look like leaks, and whose stacks are too short for leaks.supp.

#include <dlfcn.h>

// An unloaded library takes with it the only pointers to what it has allocated, as Mesa's driver does.
extern "C" int dlclose(void*) noexcept
{
    return 0;
}

void disableLeakChecks() asm("__lsan_disable");
void enableLeakChecks() asm("__lsan_enable");

namespace {

// A thread frees its own data after wait() has returned, and so not always before the process ends.
void constructUnchecked(const char* constructor, void* thread, void* parent)
{
    disableLeakChecks();
    reinterpret_cast<void (*)(void*, void*)>(::dlsym(RTLD_NEXT, constructor))(thread, parent);
    enableLeakChecks();
}

} // namespace

// QDaemonThread(QObject*), for D-Bus.
#define DAEMON_THREAD "_ZN13QDaemonThreadC2EP7QObject"
void constructDaemonThread(void* thread, void* parent) asm(DAEMON_THREAD);

void constructDaemonThread(void* thread, void* parent)
{
    constructUnchecked(DAEMON_THREAD, thread, parent);
}

// QThread(QObject*), for the watchdog of Qt Test.
#define PLAIN_THREAD "_ZN7QThreadC2EP7QObject"
void constructPlainThread(void* thread, void* parent) asm(PLAIN_THREAD);

void constructPlainThread(void* thread, void* parent)
{
    constructUnchecked(PLAIN_THREAD, thread, parent);
}
