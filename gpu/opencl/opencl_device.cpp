// The opencl back end, for any OpenCL 1.2 driver.

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/backend.h"
#include "core/device/grid.h"
#include "core/kernel/source_emitter.h"
#include "gpu/opencl/facts.h"
#include "gpu/opencl/handles.h"
#include "gpu/opencl/pocl_cache.h"
#include "gpu/opencl/routines.h"
#include "gpu/opencl/signature.h"

#include <fmt/format.h>

#include <bit>

namespace tessera::opencl {

namespace {

struct OpenClProgram : Program {
    KernelHandle kernel;
    kernel::Footprint footprint; // of a kernel in IR
    std::mutex mutex;            // a kernel holds its arguments until it is enqueued
};

class OpenClQueue : public Queue {
public:
    OpenClQueue(std::shared_ptr<Device> owner, cl_context context, cl_device_id device,
                std::size_t scratchBudget, int threads)
        : context_(context), scratchBudget_(scratchBudget),
          queue_(create("clCreateCommandQueue", clCreateCommandQueue, context, device,
                        CL_QUEUE_PROFILING_ENABLE)),
          routines_(createRoutines(std::move(owner), *this, queue_.get(), threads))
    {
    }

    ~OpenClQueue() override { clFinish(queue_.get()); }

    Routines& routines() override { return *routines_; }

    /// Runs the program on no items.
    void launchEmpty(const OpenClProgram& program, std::span<const kernel::Parameter> parameters)
    {
        scratch_ = createBuffer(context_, CL_MEM_READ_WRITE, 0);
        bind(program, parameters,
             std::vector<kernel::Word>(parameters.size(), {.buffer = scratch_.memory.get()}));
        launchRange(program, 0, 0, 1);
        finish();
    }

private:
    void drain() override
    {
        const auto events = std::exchange(events_, {}); // so that a failure is reported once
        check(clFinish(queue_.get()), "clFinish");
        for (const auto& [event, phase, itsLabel] : events) {
            cl_int status = CL_COMPLETE;
            check(clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                 nullptr),
                  "clGetEventInfo");
            check(status, "a queued command");
            Timings spent;
            spent.*phase = 1e-9 * static_cast<double>(timeOf(event, CL_PROFILING_COMMAND_END) -
                                                      timeOf(event, CL_PROFILING_COMMAND_START));
            charge(spent, itsLabel);
        }
    }

    static cl_long timeOf(const Event& event, cl_profiling_info moment)
    {
        cl_long nanoseconds = 0;
        check(clGetEventProfilingInfo(event.get(), moment, sizeof nanoseconds, &nanoseconds, nullptr),
              "clGetEventProfilingInfo");
        return nanoseconds;
    }

    template <class Function, class... Arguments>
    void enqueue(double Timings::*phase, const char* call, Function function, Arguments... arguments)
    {
        cl_event event = nullptr;
        check(function(queue_.get(), arguments..., 0, nullptr, &event), call);
        events_.emplace_back(event, phase, label());
        if (const cl_int status = clFlush(queue_.get()); status != CL_SUCCESS) {
            clFinish(queue_.get()); // the caller will free what the command uses
            check(status, "clFlush");
        }
    }

    void copyIn(const Buffer& to, const void* from, std::size_t bytes) override
    {
        enqueue(&Timings::upload, "clEnqueueWriteBuffer", clEnqueueWriteBuffer, handleOf(to), CL_FALSE, 0,
                bytes, from);
    }

    void copyOut(void* to, const Buffer& from, std::size_t bytes, std::size_t offset) override
    {
        enqueue(&Timings::download, "clEnqueueReadBuffer", clEnqueueReadBuffer, handleOf(from), CL_FALSE,
                offset, bytes, to);
    }

    void run(const CompiledKernel& compiled, std::int64_t firstItem, std::int64_t endItem,
             std::span<const kernel::Word> words) override
    {
        auto& program = static_cast<OpenClProgram&>(*compiled.program);
        const std::scoped_lock lock(program.mutex);
        if (const int size = compiled.handwrittenGroup; size > 0) {
            setParameters(program, 0, compiled.parameters, words);
            return launchGroups(program, (endItem + size - 1) / size, size);
        }

        const Grid grid(program.footprint, firstItem, endItem, scratchBudget_);
        if (!scratch_.memory || scratch_.bytes < grid.scratchBytes)
            scratch_ = createBuffer(context_, CL_MEM_READ_WRITE, grid.scratchBytes);
        bind(program, compiled.parameters, words);
        grid.forEachLaunch([&](cl_long first, cl_long end, std::size_t groups) {
            launchRange(program, first, end, groups);
        });
    }

    static void set(const OpenClProgram& program, std::size_t index, std::size_t size, const void* value)
    {
        check(clSetKernelArg(program.kernel.get(), static_cast<cl_uint>(index), size, value),
              "clSetKernelArg");
    }

    void bind(const OpenClProgram& program, std::span<const kernel::Parameter> parameters,
              std::span<const kernel::Word> words) const
    {
        const kernel::Word scratch{.buffer = scratch_.memory.get()};
        set(program, 2, sizeof(cl_mem), &scratch);
        setParameters(program, 3, parameters, words);
    }

    static void setParameters(const OpenClProgram& program, std::size_t first,
                              std::span<const kernel::Parameter> parameters,
                              std::span<const kernel::Word> words)
    {
        for (std::size_t k = 0; k < words.size(); ++k) {
            const kernel::Parameter& p = parameters[k];
            set(program, first + k,
                p.kind == kernel::Parameter::Kind::Scalar ? sizeOf(p.type) : sizeof(cl_mem), &words[k]);
        }
    }

    void launchRange(const OpenClProgram& program, cl_long first, cl_long end, std::size_t groups)
    {
        set(program, 0, sizeof first, &first);
        set(program, 1, sizeof end, &end);
        launchGroups(program, groups, program.footprint.threads);
    }

    void launchGroups(const OpenClProgram& program, std::size_t groups, std::size_t local)
    {
        const std::size_t global = groups * local;
        enqueue(&Timings::compute, "clEnqueueNDRangeKernel", clEnqueueNDRangeKernel, program.kernel.get(), 1,
                nullptr, &global, &local);
    }

    cl_context context_;
    std::size_t scratchBudget_;
    CommandQueue queue_;
    Buffer scratch_;
    std::vector<std::tuple<Event, double Timings::*, std::size_t>> events_;
    std::unique_ptr<Routines> routines_;
};

std::string whyUnusable(cl_device_id device)
{
    if (!query<cl_bool>(device, CL_DEVICE_AVAILABLE) || !query<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver reports it as busy, or has no compiler. Install the vendor's full driver.";
    // The loader would jump through a null pointer for a function that such a driver lacks.
    if (const std::string version = queryText(clGetDeviceInfo, device, CL_DEVICE_VERSION);
        version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
        return "its driver is older than OpenCL 1.2. Install a newer one.";
    if (queryText(clGetDeviceInfo, device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
        queryText(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
        return "it has no 64-bit integers. Use another device.";
    return {};
}

// OpenCL tells neither a unit's lanes, nor its rate in f64, nor whether there is a display. These guesses
// suit a desktop's card.
void describeGpu(cl_device_id device, DeviceInfo& info)
{
    const auto units = static_cast<int>(query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    const double rate =
        64e6 * units * std::max<cl_uint>(query<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 500);
    info.capacity = {units, rate, rate / 16, true};
    const auto largest = std::bit_floor(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    info.budget = gpuBudget(static_cast<int>(std::min<std::size_t>(largest / mostWarpsInATeam, 16)));
}

DeviceInfo describe(cl_device_id device, std::size_t index)
{
    DeviceInfo info{fmt::format("opencl:{}", index),
                    std::string(trim(queryText(clGetDeviceInfo, device, CL_DEVICE_NAME)))};
    info.gpu = (query<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    info.supportsF64 =
        queryText(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
    info.dialect = kernel::Dialect::OpenCl;
    info.memory = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info.reason = whyUnusable(device);
    info.usable = info.reason.empty();
    if (!info.gpu)
        info.budget = {.unrolled = 1200, .block = 100, .blocks = 1200}; // PoCL's compile time grows steeply
    else
        describeGpu(device, info);
    return info;
}

class OpenClDevice : public Device, public Described {
public:
    OpenClDevice(cl_device_id device, std::size_t index) : Device(describe(device, index)), device_(device)
    {
        // A CPU runs a group's items one after another, so a small group keeps their scratch in cache.
        // It gains nothing from staging, and in a kernel with barriers PoCL 3.1 can make all the items
        // of a group leave a loop together.
        if (!info().gpu)
            grouping_ = {.size = 8, .stageRows = false};
        const auto largest = std::bit_floor(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
        grouping_.size = static_cast<int>(std::min<std::size_t>(grouping_.size, largest));
        constexpr std::size_t driversOwn = 1024;
        grouping_.sharedBytes =
            std::max<cl_ulong>(query<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), driversOwn) - driversOwn;
        scratchBudget_ =
            info().gpu
                ? std::min<cl_ulong>(query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 4, 1 << 30)
                : 32 << 20;
        // By default these may be 2.5 and 3 units off in f32, so that floor(6 / 3) could be 1.
        if (query<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
            CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
            options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    }

    std::vector<Fact> facts() const override { return factsOf(device_); }

    Buffer allocate(std::size_t bytes) override { return createBuffer(context(), CL_MEM_READ_WRITE, bytes); }

    // Drivers pin the host memory that they allocate for a buffer.
    std::shared_ptr<void> allocateStaging(std::size_t bytes) override
    {
        if (!info().gpu || bytes == 0)
            return Device::allocateStaging(bytes);
        const Buffer pinned = createBuffer(context(), CL_MEM_ALLOC_HOST_PTR, bytes);
        const std::shared_ptr queue =
            CommandQueue(create("clCreateCommandQueue", clCreateCommandQueue, context(), device_, 0));
        void* address = create("clEnqueueMapBuffer", clEnqueueMapBuffer, queue.get(), handleOf(pinned),
                               CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
        return {address, [pinned, queue](void* mapped) {
                    clEnqueueUnmapMemObject(queue.get(), handleOf(pinned), mapped, 0, nullptr, nullptr);
                    clFinish(queue.get());
                }};
    }

    std::unique_ptr<Queue> createQueue(int threads) override
    {
        return std::make_unique<OpenClQueue>(shared_from_this(), context(), device_, scratchBudget_, threads);
    }

private:
    cl_context context()
    {
        const std::scoped_lock lock(contextMutex_);
        if (!context_) {
            cl_context_properties properties[] = {
                CL_CONTEXT_PLATFORM, query<cl_context_properties>(device_, CL_DEVICE_PLATFORM), 0};
            context_.reset(
                create("clCreateContext", clCreateContext, properties, 1, &device_, nullptr, nullptr));
        }
        return context_.get();
    }

    std::string target() const override
    {
        return info().name + queryText(clGetDeviceInfo, device_, CL_DEVICE_VERSION) +
               queryText(clGetDeviceInfo, device_, CL_DRIVER_VERSION);
    }

    void buildProgram(cl_program program, const char* options, const char* remedy) const
    {
        const cl_int status =
            clBuildProgram(program, 1, &device_, (options_ + options).c_str(), nullptr, nullptr);
        if (status == CL_BUILD_PROGRAM_FAILURE)
            throw DeviceError("the OpenCL compiler refused the kernel: " +
                                  queryText(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG),
                              remedy);
        check(status, "clBuildProgram");
    }

    ProgramHandle buildText(const std::string& source, const char* options, const char* remedy)
    {
        const char* text = source.c_str();
        ProgramHandle program(
            create("clCreateProgramWithSource", clCreateProgramWithSource, context(), 1, &text, nullptr));
        buildProgram(program.get(), options, remedy);
        return program;
    }

    static std::string binaryOf(const ProgramHandle& program)
    {
        std::size_t size = 0;
        check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
              "clGetProgramInfo");
        std::string code(size, '\0');
        char* destination = code.data();
        check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr),
              "clGetProgramInfo");
        return code;
    }

    std::shared_ptr<OpenClProgram> loadBinary(const std::string& code, const char* entryPoint)
    {
        const std::size_t size = code.size();
        const auto* bytes = reinterpret_cast<const unsigned char*>(code.data());
        const ProgramHandle program(create("clCreateProgramWithBinary", clCreateProgramWithBinary, context(),
                                           1, &device_, &size, &bytes, nullptr));
        buildProgram(program.get(), "", "Try `device=cpu`.");
        auto loaded = std::make_shared<OpenClProgram>();
        loaded->kernel.reset(create("clCreateKernel", clCreateKernel, program.get(), entryPoint));
        return loaded;
    }

    std::string translateSource(const SourceKernel& source) override
    {
        const ProgramHandle program = buildText(source.text, " -cl-kernel-arg-info", "Correct its source.");
        checkSignature(program.get(), device_, source);
        return binaryOf(program);
    }

    std::shared_ptr<Program> loadSource(const SourceKernel& source, const std::string& code) override
    {
        return loadBinary(code, source.entryPoint.c_str());
    }

    std::string translate(const kernel::Kernel& kernel) override
    {
        return binaryOf(
            buildText(emitSource(kernel, kernel::Dialect::OpenCl, grouping_), "", "Try `device=cpu`."));
    }

    std::shared_ptr<Program> load(const kernel::Kernel& kernel, const std::string& code) override
    {
        auto loaded = loadBinary(code, kernel::entryPointName);
        loaded->footprint = kernel::footprintOf(kernel, grouping_);
        // Drivers finish compiling at the first launch, which should not count as computing.
        OpenClQueue(shared_from_this(), context(), device_, scratchBudget_, 1)
            .launchEmpty(*loaded, kernel.parameters);
        return loaded;
    }

    cl_device_id device_;
    kernel::Grouping grouping_;
    std::size_t scratchBudget_;
    std::string options_ = "-w";
    std::mutex contextMutex_;
    Context context_;
};

// Calls one of the functions that list handles. A platform that fails has none.
template <class Handle, class Function, class... Arguments>
std::vector<Handle> listOf(Function function, Arguments... arguments)
{
    cl_uint count = 0;
    if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0)
        return {};
    std::vector<Handle> handles(count);
    return function(arguments..., count, handles.data(), nullptr) == CL_SUCCESS ? handles
                                                                                : std::vector<Handle>();
}

std::vector<std::shared_ptr<Device>> findDevices()
{
    keepPoclCacheApart();
    // GPUs come first, so that "opencl" means one where there is one.
    std::vector<std::shared_ptr<Device>> devices;
    std::exception_ptr failure; // of one driver, which leaves the others usable
    for (const bool cpus : {false, true})
        for (cl_platform_id platform : listOf<cl_platform_id>(clGetPlatformIDs))
            for (cl_device_id device : listOf<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
                try {
                    if (describe(device, 0).gpu != cpus)
                        devices.push_back(std::make_shared<OpenClDevice>(device, devices.size()));
                } catch (const DeviceError&) {
                    failure = std::current_exception();
                }
            }
    if (devices.empty() && failure)
        std::rethrow_exception(failure);
    if (devices.empty())
        throw DeviceError("no OpenCL driver offers a device",
                          "Install your GPU's driver, or pocl-opencl-icd for the CPU.");
    return devices;
}

} // namespace
} // namespace tessera::opencl

const tessera::Backend* tesseraBackend()
{
    static constexpr tessera::Backend backend{tessera::opencl::findDevices};
    return &backend;
}
