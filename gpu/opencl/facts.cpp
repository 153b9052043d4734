#include "gpu/opencl/facts.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

namespace tessera::opencl {

std::vector<Fact> factsOf(cl_device_id device)
{
    using enum Fact::Unit;
    std::vector<Fact> facts;
    // A query that the driver refuses is not available, and the others stand.
    const auto add = [&](const char* key, const char* label, const auto& value, Fact::Unit unit = None) {
        facts.push_back({key, label, {}, unit});
        try {
            facts.back().value = value();
        } catch (const DeviceError&) {
            facts.back().value = std::monostate();
        }
    };
    const auto text = [device](cl_device_info name) {
        return [=] { return std::string(trim(queryText(clGetDeviceInfo, device, name))); };
    };
    const auto platform = [device](cl_platform_info name) {
        return [=] {
            cl_platform_id id = nullptr;
            check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &id, nullptr),
                  "a query");
            return std::string(trim(queryText(clGetPlatformInfo, id, name)));
        };
    };
    const auto count = [device](cl_device_info name, std::int64_t scale = 1) {
        return [=] { return scale * query<cl_uint>(device, name); };
    };
    const auto bytes = [device](cl_device_info name) {
        return [=] { return static_cast<std::int64_t>(query<cl_ulong>(device, name)); };
    };
    const auto flag = [device](cl_device_info name) {
        return [=] { return query<cl_bool>(device, name) != CL_FALSE; };
    };

    add("vendor", "Vendor", text(CL_DEVICE_VENDOR));
    add("compute_units", "Compute units", count(CL_DEVICE_MAX_COMPUTE_UNITS));
    add("clock", "Clock", count(CL_DEVICE_MAX_CLOCK_FREQUENCY, 1'000'000), Hertz);
    add("memory", "Memory", bytes(CL_DEVICE_GLOBAL_MEM_SIZE), Bytes);
    add("largest_buffer", "Largest buffer", bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE), Bytes);
    add("ecc", "ECC", flag(CL_DEVICE_ERROR_CORRECTION_SUPPORT));
    add("cache", "Cache", bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), Bytes);
    add("cache_line", "Cache line", count(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), Bytes);
    add("local_memory", "Local memory", bytes(CL_DEVICE_LOCAL_MEM_SIZE), Bytes);
    add("constant_memory", "Constant memory", bytes(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), Bytes);
    add("items_per_group", "Items per group",
        [&] { return static_cast<std::int64_t>(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)); });
    add("largest_group", "Largest group", [&] {
        std::vector<std::size_t> sizes(query<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
        check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof(std::size_t),
                              sizes.data(), nullptr),
              "a query");
        return fmt::format("{}", fmt::join(sizes, " × "));
    });
    add("f32_lanes", "Lanes of f32", count(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    add("f64_lanes", "Lanes of f64", count(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE));
    add("integrated", "Shares the host's memory", flag(CL_DEVICE_HOST_UNIFIED_MEMORY));
    add("pci_address", "PCI address", [&] {
        const auto place = query<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
        return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place.pci_domain, place.pci_bus, place.pci_device,
                           place.pci_function);
    });
    add("platform", "Platform", platform(CL_PLATFORM_NAME));
    add("capability", "Device version", text(CL_DEVICE_VERSION));
    add("language", "Language", text(CL_DEVICE_OPENCL_C_VERSION));
    add("driver_version", "Driver", text(CL_DRIVER_VERSION));
    add("runtime_version", "Runtime", platform(CL_PLATFORM_VERSION));
    return facts;
}

} // namespace tessera::opencl
