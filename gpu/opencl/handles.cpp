#include "gpu/opencl/handles.h"

#include "core/base/error.h"

#include <fmt/format.h>

namespace tessera::opencl {

void check(cl_int status, const char* call)
{
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_INVALID_BUFFER_SIZE)
        throw DeviceError(fmt::format("the OpenCL device is out of memory in {}", call),
                          "Make the job smaller, or use `device=cpu`.");
    if (status == CL_OUT_OF_RESOURCES) // also how drivers report a kernel that crashed or took too long
        throw DeviceError(fmt::format("the OpenCL device is out of resources, or was lost, in {}", call),
                          "Make the job smaller, start Tessera again, or use `device=cpu`.");
    if (status != CL_SUCCESS)
        throw DeviceError(fmt::format("OpenCL failed with error {} in {}", status, call),
                          "Try `device=cpu`.");
}

Buffer createBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes)
{
    cl_mem memory =
        create("clCreateBuffer", clCreateBuffer, context, flags, std::max<std::size_t>(bytes, 1), nullptr);
    return {
        std::shared_ptr<void>(memory, [](void* handle) { clReleaseMemObject(static_cast<cl_mem>(handle)); }),
        bytes};
}

} // namespace tessera::opencl
