#include "gpu/cuda/facts.h"

#include "core/device/nvml.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

// An attribute that the driver refuses is not available, and the others stand.
class Attributes {
public:
    using Value = decltype(Fact::value);

    Attributes(const Driver& driver, CUdevice device) : driver_(driver), device_(device) {}

    std::optional<std::int64_t> find(CUdevice_attribute attribute) const
    {
        int value = 0;
        if (driver_.deviceAttribute(&value, attribute, device_) != CUDA_SUCCESS)
            return std::nullopt;
        return value;
    }

    Value count(CUdevice_attribute attribute, std::int64_t scale = 1) const
    {
        const auto value = find(attribute);
        return value ? Value(*value * scale) : Value();
    }

    Value flag(CUdevice_attribute attribute) const
    {
        const auto value = find(attribute);
        return value ? Value(*value != 0) : Value();
    }

    template <class... Attribute>
    Value text(const char* format, Attribute... attributes) const
    {
        return (find(attributes) && ...) ? Value(fmt::format(fmt::runtime(format), *find(attributes)...))
                                         : Value();
    }

    Value memory() const
    {
        std::size_t bytes = 0;
        return driver_.deviceMemory(&bytes, device_) == CUDA_SUCCESS ? Value(static_cast<std::int64_t>(bytes))
                                                                     : Value();
    }

    // The bus moves its width twice in each cycle.
    Value peakBandwidth() const
    {
        const auto kilohertz = find(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
        const auto bits = find(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
        return kilohertz && bits ? Value(2 * 1000 * *kilohertz * *bits / 8) : Value();
    }

    Value computeMode() const
    {
        switch (find(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE).value_or(-1)) {
        case CU_COMPUTEMODE_DEFAULT: return std::string("shared");
        case CU_COMPUTEMODE_PROHIBITED: return std::string("prohibited");
        case CU_COMPUTEMODE_EXCLUSIVE_PROCESS: return std::string("one process");
        default: return {};
        }
    }

    Value peers() const
    {
        int count = 0;
        if (driver_.deviceCount(&count) != CUDA_SUCCESS)
            return {};
        std::vector<std::string> ids;
        for (int index = 0; index < count; ++index) {
            CUdevice other = 0;
            int reachable = 0;
            if (driver_.device(&other, index) != CUDA_SUCCESS ||
                (other != device_ && driver_.canAccessPeer(&reachable, device_, other) != CUDA_SUCCESS))
                return {};
            if (reachable)
                ids.push_back(fmt::format("cuda:{}", index));
        }
        return ids.empty() ? "none" : fmt::format("{}", fmt::join(ids, ", "));
    }

    static Value version(int number)
    {
        return number > 0 ? Value(fmt::format("{}.{}", number / 1000, number % 1000 / 10)) : Value();
    }

private:
    const Driver& driver_;
    CUdevice device_;
};

} // namespace

std::vector<Fact> factsOf(const Driver& driver, CUdevice device, int runtime)
{
    using enum Fact::Unit;
    using Value = Attributes::Value;
    const Attributes a(driver, device);
    const std::string release = Nvml::driverRelease();
    int newest = 0;
    driver.version(&newest);
    return {
        {"capability", "Compute capability",
         a.text("{}.{}", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)},
        {"multiprocessors", "Multiprocessors", a.count(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
        {"clock", "Clock", a.count(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000), Hertz},
        {"f32_to_f64", "Speed of f32 to f64",
         a.text("{}:1", CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)},
        {"memory", "Memory", a.memory(), Bytes},
        {"memory_clock", "Memory clock", a.count(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000), Hertz},
        {"memory_bus_bits", "Memory bus, bits", a.count(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)},
        {"peak_bandwidth", "Bandwidth in theory", a.peakBandwidth(), BytesPerSecond},
        {"ecc", "ECC", a.flag(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)},
        {"l2_cache", "L2 cache", a.count(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE), Bytes},
        {"constant_memory", "Constant memory", a.count(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY), Bytes},
        {"shared_memory_per_block", "Shared memory per block",
         a.count(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK), Bytes},
        {"shared_memory_per_multiprocessor", "Shared memory per SM",
         a.count(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), Bytes},
        {"registers_per_block", "Registers per block", a.count(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)},
        {"warp_size", "Warp size", a.count(CU_DEVICE_ATTRIBUTE_WARP_SIZE)},
        {"threads_per_block", "Threads per block", a.count(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)},
        {"threads_per_multiprocessor", "Threads per SM",
         a.count(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)},
        {"largest_block", "Largest block",
         a.text("{} × {} × {}", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        {"largest_grid", "Largest grid",
         a.text("{} × {} × {}", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        {"copy_engines", "Copy engines", a.count(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT)},
        {"concurrent_kernels", "Concurrent kernels", a.flag(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS)},
        {"kernel_time_limit", "Time limit on kernels", a.flag(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)},
        {"integrated", "Shares the host's memory", a.flag(CU_DEVICE_ATTRIBUTE_INTEGRATED)},
        {"unified_addressing", "Unified addressing", a.flag(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING)},
        {"managed_memory", "Managed memory", a.flag(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)},
        {"compute_mode", "Compute mode", a.computeMode()},
        {"peer_access", "Peer access to", a.peers()},
        {"pci_address", "PCI address",
         a.text("{:04x}:{:02x}:{:02x}.0", CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)},
        {"driver_version", "Driver", release.empty() ? Value() : Value(release)},
        {"driver_cuda_version", "Driver's CUDA", Attributes::version(newest)},
        {"runtime_version", "Runtime (NVRTC)", Attributes::version(runtime)}};
}

} // namespace tessera::cuda
