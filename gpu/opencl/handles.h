#pragma once

#include "core/device/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>

namespace tessera::opencl {

/// Throws DeviceError unless the call succeeded.
void check(cl_int status, const char* call);

template <auto Release>
struct Releaser {
    template <class T>
    void operator()(T* handle) const
    {
        Release(handle);
    }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using Context = Owned<cl_context, clReleaseContext>;
using CommandQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using ProgramHandle = Owned<cl_program, clReleaseProgram>;
using KernelHandle = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;

/// Calls one of the functions that return a handle and report their status through their last argument.
template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments)
{
    cl_int status = CL_SUCCESS;
    const auto handle = function(arguments..., &status);
    check(status, call);
    return handle;
}

/// Calls one of the functions that give text, once for its size and once for the text.
template <class Function, class... Arguments>
std::string queryText(Function function, Arguments... arguments)
{
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "a query");
    std::string text(size, '\0');
    check(function(arguments..., size, text.data(), nullptr), "a query");
    return text.substr(0, text.find('\0'));
}

template <class T>
T query(cl_device_id device, cl_device_info name)
{
    T value{};
    check(clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "clGetDeviceInfo");
    return value;
}

/// OpenCL keeps a context alive for as long as any of its objects.
Buffer createBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes);

inline cl_mem handleOf(const Buffer& buffer)
{
    return static_cast<cl_mem>(buffer.memory.get());
}

} // namespace tessera::opencl
