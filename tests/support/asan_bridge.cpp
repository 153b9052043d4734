// For the dev-asan preset: two things that look like leaks, and whose stacks are too short for leaks.supp.

#include <dlfcn.h>

// An unloaded library takes with it the only pointers to what it has allocated, as Mesa's driver does.
extern "C" int dlclose(void*) noexcept
{
    return 0;
}

void disableLeakChecks() asm("__lsan_disable");
void enableLeakChecks() asm("__lsan_enable");

// QDaemonThread(QObject*). Qt does not always free the data of its D-Bus thread before the process ends.
#define DAEMON_THREAD "_ZN13QDaemonThreadC2EP7QObject"
void constructDaemonThread(void* thread, void* parent) asm(DAEMON_THREAD);

void constructDaemonThread(void* thread, void* parent)
{
    disableLeakChecks();
    reinterpret_cast<decltype(&constructDaemonThread)>(::dlsym(RTLD_NEXT, DAEMON_THREAD))(thread, parent);
    enableLeakChecks();
}
