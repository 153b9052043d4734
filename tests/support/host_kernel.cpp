#include "tests/support/host_kernel.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace tessera::test {
namespace {

// It includes no header, since reading <math.h> takes longer than compiling a small kernel.
constexpr const char* before = R"(
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
typedef unsigned long size_t;
struct Index { unsigned x, y, z; };
Index threadIdx, blockIdx, blockDim{1, 1, 1}, gridDim{1, 1, 1};
void (*__syncthreads)();

#define ONE(name) extern "C" double name(double); extern "C" float name##f(float); \
    inline float name(float x) { return name##f(x); }
#define TWO(name) extern "C" double name(double, double); extern "C" float name##f(float, float); \
    inline float name(float x, float y) { return name##f(x, y); }
ONE(fabs) ONE(sqrt) ONE(cbrt) ONE(floor) ONE(ceil) ONE(rint) ONE(nearbyint) ONE(round) ONE(trunc)
ONE(exp) ONE(exp2) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(erf) ONE(erfc) ONE(lgamma) ONE(tgamma)
ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh)
TWO(pow) TWO(fmod) TWO(remainder) TWO(atan2) TWO(hypot) TWO(fmin) TWO(fmax) TWO(copysign)
#undef ONE
#undef TWO
extern "C" double fma(double, double, double);
extern "C" float fmaf(float, float, float);
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
template <class T> T atomicAdd(T* sum, T term) { const T old = *sum; *sum += term; return old; }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
#line 1 "kernel.cu"
)";

constexpr const char* after = R"(
namespace stand_in {
template <class T> constexpr int size = sizeof(T);
template <class T> constexpr int size<T*> = -1;
template <class... A>
const int* sizes(void (*)(A...))
{
    static const int list[] = {size<A>..., 0};
    return list;
}
template <class... A>
void call(void (*kernel)(A...), void** arguments)
{
    struct InOrder { InOrder(void (*k)(A...), A... a) { k(a...); } };
    InOrder{kernel, *static_cast<A*>(*arguments++)...};
}
}
#define ENTRY(name) extern "C" void enter_##name(void** arguments) { stand_in::call(name, arguments); } \
    const int* signature_##name = stand_in::sizes(name);
)";

// A driver is not told the size of an image.
struct ImageHeader {
    char mark[8] = {'s', 't', 'a', 'n', 'd', '-', 'i', 'n'};
    std::size_t size = 0;
};

class TemporaryFolder {
public:
    TemporaryFolder()
    {
        if (!mkdtemp(path_.data()))
            throw std::runtime_error("no temporary folder");
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() { std::filesystem::remove_all(path_); }

    const std::string& path() const { return path_; }

private:
    std::string path_ = std::filesystem::temp_directory_path() / "tessera-stand-in-XXXXXX";
};

std::string contentsOf(const std::string& file)
{
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
}

// The name before the parameters of each __global__ function.
std::set<std::string> entryPointsOf(const std::string& source)
{
    std::set<std::string> names;
    for (std::size_t at = 0; (at = source.find("__global__", at)) != std::string::npos;) {
        std::string name;
        do {
            at = source.find('(', at + 1);
            const std::size_t last = source.find_last_not_of(" \n", at - 1);
            const std::size_t gap = source.find_last_of(" \n)", last);
            name = source.substr(gap + 1, last - gap);
        } while (name == "__launch_bounds__");
        names.insert(name);
    }
    return names;
}

// The array gets the length that the emitter notes beside it, and tells the driver its size.
std::string withSharedArraySized(const std::string& source)
{
    const std::size_t at = source.find("extern __shared__");
    if (at == std::string::npos)
        return source;
    std::string type;
    unsigned length = 0;
    std::istringstream words(source.substr(at, source.find('\n', at) - at));
    std::string skipped;
    words >> skipped >> skipped >> type >> skipped >> skipped >> length;
    const std::string count = std::to_string(length);
    return "unsigned sharedBytes = " + count + " * sizeof(" + type + ");" + source.substr(0, at) + "static " +
           type + " shared_" + type + "[" + count + "]; //" + source.substr(at);
}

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

HostCompilation compileForHost(const std::string& source)
{
    std::string text = before + withSharedArraySized(source) + after;
    text += source.find("__syncthreads") == std::string::npos ? "" : "int hasBarriers;\n";
    for (const std::string& name : entryPointsOf(source))
        text += "ENTRY(" + name + ")\n";
    const TemporaryFolder folder;
    std::ofstream(folder.path() + "/k.cpp") << text;
    const std::string command =
        "cd '" + folder.path() +
        "' && '" TESSERA_HOST_COMPILER "' -std=c++17 -shared -fPIC -pipe -ffp-contract=off "
        "-fno-exceptions -fno-threadsafe-statics -nostdlib -Wl,-Bsymbolic k.cpp -o k.so 2>log";
    if (std::system(command.c_str()) != 0)
        return {"", contentsOf(folder.path() + "/log")};
    const std::string library = contentsOf(folder.path() + "/k.so");
    const ImageHeader header{.size = library.size()};
    return {std::string(reinterpret_cast<const char*>(&header), sizeof header) + library, ""};
}

std::shared_ptr<void> HostKernel::load(const void* image)
{
    ImageHeader header;
    if (std::memcmp(image, header.mark, sizeof header.mark) != 0)
        throw std::runtime_error("an image that the stand-in compiler did not make");
    std::memcpy(&header, image, sizeof header);
    const TemporaryFolder folder;
    const std::string file = folder.path() + "/k.so";
    std::ofstream(file).write(static_cast<const char*>(image) + sizeof header,
                              static_cast<std::streamsize>(header.size));
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        throw std::runtime_error(dlerror());
    return {library, dlclose};
}

std::optional<HostKernel> HostKernel::find(const std::shared_ptr<void>& library, const std::string& name)
{
    HostKernel kernel;
    kernel.library_ = library;
    kernel.enter_ = reinterpret_cast<void (*)(void**)>(dlsym(library.get(), ("enter_" + name).c_str()));
    if (!kernel.enter_ || !dlsym(library.get(), name.c_str()))
        return std::nullopt;
    for (const int* size = *static_cast<const int**>(dlsym(library.get(), ("signature_" + name).c_str()));
         *size != 0; ++size)
        kernel.parameters_.push_back({*size < 0 ? sizeof(void*) : *size, *size < 0});
    return kernel;
}

unsigned HostKernel::sharedBytes() const
{
    const void* bytes = dlsym(library_.get(), "sharedBytes");
    return bytes ? *static_cast<const unsigned*>(bytes) : 0;
}

void HostKernel::launch(unsigned blocks, unsigned threadCount, void** arguments) const
{
    const auto variable = [&](const char* name) -> unsigned& {
        return *static_cast<unsigned*>(dlsym(library_.get(), name));
    };
    unsigned& threadIndex = variable("threadIdx");
    unsigned& blockIndex = variable("blockIdx");
    variable("blockDim") = threadCount;
    variable("gridDim") = blocks;
    if (!dlsym(library_.get(), "hasBarriers")) {
        for (blockIndex = 0; blockIndex < blocks; ++blockIndex)
            for (threadIndex = 0; threadIndex < threadCount; ++threadIndex)
                enter_(arguments);
        return;
    }

    *static_cast<void (**)()>(dlsym(library_.get(), "__syncthreads")) = barrier;
    entry = enter_;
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
