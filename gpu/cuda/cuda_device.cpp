// The cuda back end: NVRTC compiles the emitted source, and the driver runs it on streams.

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/backend.h"
#include "core/device/grid.h"
#include "core/device/interop.h"
#include "core/kernel/source_emitter.h"
#include "gpu/cuda/compiler.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/facts.h"
#include "gpu/cuda/routines.h"
#include "gpu/cuda/signature.h"
#include "gpu/cuda/sparse.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

// A handle that `destroy` ends, and that keeps its context until then.
template <class T, class Destroy>
std::shared_ptr<T> own(const SharedContext& context, T* handle, Destroy Driver::*destroy)
{
    return {handle, [context, destroy](T* ending) { context->tryCall(destroy, ending); }};
}

Buffer allocateIn(const SharedContext& context, std::size_t bytes)
{
    CUdeviceptr address = 0;
    context->call("allocating memory", &Driver::allocate, &address, std::max<std::size_t>(bytes, 1));
    const auto release = [context](void* memory) { context->tryCall(&Driver::free, addressOf(memory)); };
    return {std::shared_ptr<void>(reinterpret_cast<void*>(address), release), bytes};
}

struct CudaProgram : Program {
    std::shared_ptr<CUmod_st> module;
    CUfunction function = nullptr;
};

class CudaQueue : public Queue {
public:
    CudaQueue(std::shared_ptr<Device> device, SharedContext context, std::size_t scratchBudget, int threads)
        : context_(std::move(context)), scratchBudget_(scratchBudget)
    {
        CUstream stream = nullptr;
        context_->call("creating a stream", &Driver::createStream, &stream, CU_STREAM_NON_BLOCKING);
        stream_ = own(context_, stream, &Driver::destroyStream);
        routines_ = createRoutines(std::move(device), context_, *this, stream, scratchBudget, threads);
    }

    ~CudaQueue() override { context_->tryCall(&Driver::synchronize, stream_.get()); }

    Routines& routines() override { return *routines_; }

private:
    Timings drain() override
    {
        const std::vector<double Timings::*> phases = std::exchange(phases_, {});
        context_->call("running", &Driver::synchronize, stream_.get());
        Timings spent;
        for (std::size_t k = 0; k < phases.size(); ++k) {
            float milliseconds = 0;
            context_->call("timing", &Driver::elapsedTime, &milliseconds, event(2 * k), event(2 * k + 1));
            spent.*phases[k] += 1e-3 * milliseconds;
        }
        return spent;
    }

    CUevent event(std::size_t index)
    {
        while (events_.size() <= index) {
            CUevent created = nullptr;
            context_->call("creating an event", &Driver::createEvent, &created, CU_EVENT_DEFAULT);
            events_.push_back(own(context_, created, &Driver::destroyEvent));
        }
        return events_[index].get();
    }

    template <class Work>
    void timed(double Timings::*phase, Work work)
    {
        CUevent after = event(2 * phases_.size() + 1);
        context_->call("timing", &Driver::recordEvent, event(2 * phases_.size()), stream_.get());
        work();
        if (const CUresult status = context_->tryCall(&Driver::recordEvent, after, stream_.get());
            status != CUDA_SUCCESS) {
            context_->tryCall(&Driver::synchronize, stream_.get()); // the caller will free what the work uses
            context_->driver().check(status, "timing");
        }
        phases_.push_back(phase);
    }

    void copyIn(const Buffer& to, const void* from, std::size_t bytes) override
    {
        timed(&Timings::upload, [&] {
            context_->call("uploading", &Driver::upload, addressOf(to.memory.get()), from, bytes,
                           stream_.get());
        });
    }

    void copyOut(void* to, const Buffer& from, std::size_t bytes) override
    {
        timed(&Timings::download, [&] {
            context_->call("downloading", &Driver::download, to, addressOf(from.memory.get()), bytes,
                           stream_.get());
        });
    }

    void run(const CompiledKernel& compiled, std::int64_t firstItem, std::int64_t endItem,
             std::span<const kernel::Word> words) override
    {
        if (const int size = compiled.handwrittenGroup; size > 0)
            return timed(&Timings::compute, [&] {
                launchGroups(compiled, (endItem + size - 1) / size, size, {words.begin(), words.end()});
            });

        const Grid grid(compiled, firstItem, endItem, kernel::Grouping().size, scratchBudget_);
        if (scratch_.bytes < grid.scratchBytes) {
            context_->call("running", &Driver::synchronize,
                           stream_.get()); // an earlier kernel may be using it
            scratch_ = {};
            scratch_ = allocateIn(context_, grid.scratchBytes);
        }
        std::vector<kernel::Word> values{{.i64 = 0}, {.i64 = 0}, {.buffer = scratch_.memory.get()}};
        values.insert(values.end(), words.begin(), words.end());
        timed(&Timings::compute, [&] {
            grid.forEachLaunch([&](std::int64_t first, std::int64_t end, std::int64_t groups) {
                values[0].i64 = first;
                values[1].i64 = end;
                launchGroups(compiled, groups, grid.groupSize, values);
            });
        });
    }

    void launchGroups(const CompiledKernel& compiled, std::int64_t groups, int size,
                      std::vector<kernel::Word> values)
    {
        if (groups > std::numeric_limits<int>::max())
            throw DeviceError(fmt::format("a kernel cannot run {} groups at once", groups),
                              "Use larger groups.");
        std::vector<void*> arguments;
        arguments.reserve(values.size());
        for (kernel::Word& value : values)
            arguments.push_back(&value);
        context_->call("launching a kernel", &Driver::launch,
                       static_cast<const CudaProgram&>(*compiled.program).function,
                       static_cast<unsigned>(groups), 1, 1, size, 1, 1, 0, stream_.get(), arguments.data(),
                       nullptr);
    }

    SharedContext context_;
    std::size_t scratchBudget_;
    std::shared_ptr<CUstream_st> stream_;
    std::vector<std::shared_ptr<CUevent_st>> events_; // before and after each piece of work; reused
    std::vector<double Timings::*> phases_;
    Buffer scratch_;
    std::unique_ptr<Routines> routines_;
};

struct Hardware {
    CUdevice handle = 0;
    int architecture = 0;
    std::size_t memory = 0;
    DeviceInfo info;
};

Hardware probe(const Driver& driver, const Compiler& compiler, int index)
{
    constexpr const char* doing = "describing the device";
    Hardware hardware;
    driver.check(driver.device(&hardware.handle, index), doing);
    char name[256] = {};
    int major = 0;
    int minor = 0;
    int driverVersion = 0;
    driver.check(driver.deviceName(name, sizeof name - 1, hardware.handle), doing);
    driver.check(
        driver.deviceAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, hardware.handle), doing);
    driver.check(
        driver.deviceAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, hardware.handle), doing);
    driver.check(driver.deviceMemory(&hardware.memory, hardware.handle), doing);
    driver.check(driver.version(&driverVersion), doing);
    int mode = CU_COMPUTEMODE_DEFAULT;
    driver.check(driver.deviceAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, hardware.handle), doing);
    hardware.architecture = 10 * major + minor;

    DeviceInfo& info = hardware.info;
    info = {.id = fmt::format("cuda:{}", index),
            .name = name,
            .gpu = true,
            .dialect = kernel::Dialect::Cuda,
            .memory = hardware.memory};
    if (hardware.architecture < compiler.oldestArchitecture())
        info.reason = fmt::format(
            "compute capability {}.{} is too old for this CUDA Toolkit. Use the card through OpenCL.", major,
            minor);
    else if (driverVersion / 1000 < compiler.version() / 1000)
        info.reason = fmt::format("the driver is older than CUDA {}. Update it.", compiler.version() / 1000);
    else if (mode == CU_COMPUTEMODE_PROHIBITED)
        info.reason = "its compute mode prohibits all work. Change that with nvidia-smi -c.";
    info.usable = info.reason.empty();
    return hardware;
}

// A card that has failed leaves the others usable.
Hardware probeOrExcuse(const Driver& driver, const Compiler& compiler, int index)
{
    try {
        return probe(driver, compiler, index);
    } catch (const DeviceError& error) {
        return {.handle = -1,
                .info = {.id = fmt::format("cuda:{}", index),
                         .name = "unknown",
                         .usable = false,
                         .reason = error.what(),
                         .gpu = true}};
    }
}

class CudaDevice : public Device, public Described, public Interoperable, public sparse::Accelerator {
public:
    CudaDevice(std::shared_ptr<const Driver> driver, std::shared_ptr<const Compiler> compiler,
               const Hardware& hardware)
        : Device(hardware.info), driver_(std::move(driver)), compiler_(std::move(compiler)),
          hardware_(hardware)
    {
    }

    std::vector<Fact> facts() const override
    {
        return factsOf(*driver_, hardware_.handle, compiler_->version());
    }

    int ordinal() const override { return std::stoi(info().id.substr(info().id.find(':') + 1)); }
    void waitForOthers() override
    {
        context()->call("waiting for another library", &Driver::synchronizeContext);
    }

    Buffer allocate(std::size_t bytes) override { return allocateIn(context(), bytes); }

    std::shared_ptr<void> allocateStaging(std::size_t bytes) override
    {
        void* memory = nullptr;
        context()->call("pinning host memory", &Driver::allocatePinned, &memory,
                        std::max<std::size_t>(bytes, 1), 0);
        return own(context(), memory, &Driver::freePinned);
    }

    std::unique_ptr<Queue> createQueue(int threads) override
    {
        return std::make_unique<CudaQueue>(shared_from_this(), context(),
                                           std::min<std::size_t>(hardware_.memory / 16, 1 << 30), threads);
    }

    std::unique_ptr<sparse::DeviceSolver> createRefactorer(const sparse::Matrix& a,
                                                           const sparse::Factors& factors) override
    {
        return cuda::createRefactorer(*this, context(), a, factors);
    }

    std::unique_ptr<sparse::DeviceSolver> createQrSolver(const sparse::Pattern& pattern) override
    {
        return cuda::createQrSolver(*this, context(), pattern);
    }

private:
    // Made on first use, since it costs time and memory that listing devices should not.
    SharedContext context()
    {
        const std::scoped_lock lock(contextMutex_);
        if (!context_)
            context_ = std::make_shared<Context>(driver_, hardware_.handle);
        return context_;
    }

    std::string target() const override
    {
        return fmt::format("sm_{} nvrtc {}", hardware_.architecture, compiler_->version());
    }

    std::string translate(const kernel::Kernel& kernel) override
    {
        return compiler_->compile(emitSource(kernel, kernel::Dialect::Cuda), hardware_.architecture);
    }

    std::string translateSource(const SourceKernel& source) override
    {
        return compiler_->compile(source.text, hardware_.architecture, Compiler::Author::User);
    }

    std::shared_ptr<Program> load(const kernel::Kernel&, const std::string& code) override
    {
        return loadFunction(code, kernel::entryPointName);
    }

    std::shared_ptr<Program> loadSource(const SourceKernel& source, const std::string& code) override
    {
        auto program = loadFunction(code, source.entryPoint);
        checkSignature(*context(), program->function, source);
        return program;
    }

    std::shared_ptr<CudaProgram> loadFunction(const std::string& code, const std::string& name)
    {
        auto program = std::make_shared<CudaProgram>();
        CUmodule module = nullptr;
        context()->call("loading a kernel", &Driver::loadModule, &module, code.c_str());
        program->module = own(context(), module, &Driver::unloadModule);
        const CUresult status =
            context()->tryCall(&Driver::function, &program->function, module, name.c_str());
        if (status == CUDA_ERROR_NOT_FOUND)
            throw DeviceError("the source has no kernel " + quote(name),
                              "Name a function that is declared extern \"C\" __global__.");
        driver_->check(status, "loading a kernel");
        return program;
    }

    std::shared_ptr<const Driver> driver_;
    std::shared_ptr<const Compiler> compiler_;
    Hardware hardware_;
    std::mutex contextMutex_;
    SharedContext context_;
};

std::vector<std::shared_ptr<Device>> findDevices()
{
    const auto driver = std::make_shared<const Driver>();
    int count = 0;
    driver->check(driver->deviceCount(&count), "counting devices");
    if (count == 0)
        throw DeviceError("the NVIDIA driver finds no GPU", "Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
    const auto compiler = std::make_shared<const Compiler>();
    std::vector<std::shared_ptr<Device>> devices(count);
    for (int index = 0; index < count; ++index)
        devices[index] =
            std::make_shared<CudaDevice>(driver, compiler, probeOrExcuse(*driver, *compiler, index));
    return devices;
}

} // namespace
} // namespace tessera::cuda

const tessera::Backend* tesseraBackend()
{
    static constexpr tessera::Backend backend{tessera::cuda::findDevices};
    return &backend;
}
