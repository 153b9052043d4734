#include "tests/support/host_kernel.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

namespace tessera::test {
namespace {

constexpr const char* before = R"(
#include <math.h>
#include <type_traits>
#include <utility>
#define __global__
#define __launch_bounds__(n)
#define __shared__ static
struct Index { unsigned x; };
Index threadIdx, blockIdx;
void (*__syncthreads)();
)";

constexpr const char* after = R"(
template <class... A, std::size_t... K>
static void call(void (*kernel)(A...), void** arguments, std::index_sequence<K...>)
{
    kernel(*static_cast<A*>(arguments[K])...);
}
template <class... A>
static void call(void (*kernel)(A...), void** arguments) { call(kernel, arguments, std::index_sequence_for<A...>()); }
template <class... A>
static const int* sizes(void (*)(A...))
{
    static const int list[] = {(std::is_pointer_v<A> ? -1 : int(sizeof(A)))..., 0};
    return list;
}
extern "C" void enter(void** arguments) { call(tessera_kernel, arguments); }
const int* signature = sizes(tessera_kernel);
)";

struct Thread {
    static constexpr std::size_t stackSize = 1 << 20;

    ucontext_t context{};
    std::unique_ptr<char, decltype(&std::free)> stack{static_cast<char*>(std::malloc(stackSize)), std::free};
    bool done = false;
};

// What the running launch shares with its threads.
ucontext_t scheduler;
Thread* current = nullptr;
void (*entry)(void**) = nullptr;
void** entryArguments = nullptr;

void barrier()
{
    swapcontext(&current->context, &scheduler);
}

void runThread()
{
    entry(entryArguments);
    current->done = true;
}

void prepare(Thread& thread)
{
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.get(), 0, Thread::stackSize};
    thread.context.uc_link = &scheduler;
    thread.done = false;
    makecontext(&thread.context, runThread, 0);
}

// Returns whether the thread has ended, or else waits at a barrier.
bool resume(Thread& thread)
{
    current = &thread;
    swapcontext(&scheduler, &thread.context);
    return std::exchange(current, nullptr)->done;
}

} // namespace

HostKernel::HostKernel(const std::string& source)
{
    std::string folder = std::filesystem::temp_directory_path() / "tessera-stand-in-XXXXXX";
    if (!mkdtemp(folder.data()))
        throw std::runtime_error("no temporary folder");
    std::ofstream(folder + "/k.cpp") << before << source << after;
    const std::string command = "cd '" + folder +
                                "' && '" TESSERA_HOST_COMPILER
                                "' -std=c++17 -shared -fPIC -ffp-contract=off k.cpp -o k.so";
    library_ = std::system(command.c_str()) == 0 ? dlopen((folder + "/k.so").c_str(), RTLD_NOW | RTLD_LOCAL)
                                                 : nullptr;
    std::filesystem::remove_all(folder);
    if (!library_)
        throw std::runtime_error("the kernel does not compile");
    for (const int* size = *static_cast<const int**>(dlsym(library_, "signature")); *size != 0; ++size)
        parameters_.push_back({*size < 0 ? sizeof(void*) : *size, *size < 0});
}

void HostKernel::launch(unsigned blocks, unsigned threadCount, void** arguments) const
{
    auto& threadIndex = *static_cast<unsigned*>(dlsym(library_, "threadIdx"));
    auto& blockIndex = *static_cast<unsigned*>(dlsym(library_, "blockIdx"));
    *static_cast<void (**)()>(dlsym(library_, "__syncthreads")) = barrier;
    entry = reinterpret_cast<void (*)(void**)>(dlsym(library_, "enter"));
    entryArguments = arguments;

    std::vector<Thread> threads(threadCount);
    for (blockIndex = 0; blockIndex < blocks; ++blockIndex) {
        for (Thread& thread : threads)
            prepare(thread);
        for (unsigned ended = 0; ended == 0;) {
            for (threadIndex = 0; threadIndex < threadCount; ++threadIndex)
                ended += resume(threads[threadIndex]);
            if (ended != 0 && ended != threadCount)
                throw std::runtime_error("some threads miss a barrier");
        }
    }
}

} // namespace tessera::test
