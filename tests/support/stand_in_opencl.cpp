// Preloaded, this makes the installed OpenCL driver pass for another. It is no GPU, whatever it claims.
// $TESSERA_STAND_IN_OPENCL is one of:
//   f32       a GPU without f64, whose division is exact only on request
//   fpga      an accelerator
//   old       a GPU with OpenCL 1.1
//   embedded  a GPU without 64-bit integers
//   twin      each platform also lists, first, a device that answers no query
//   lost      no queue comes to its end

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(realFunction(#function))

namespace {

void* realFunction(const char* name)
{
    return ::dlsym(::dlopen("libOpenCL.so.1", RTLD_LAZY), name);
}

bool plays(std::string_view role)
{
    const char* chosen = std::getenv("TESSERA_STAND_IN_OPENCL");
    return chosen && role == chosen;
}

} // namespace

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count)
{
    const cl_uint extra = plays("twin");
    if (extra && devices)
        *devices++ = nullptr;
    const cl_int status = REAL(clGetDeviceIDs)(platform, type, devices ? room - extra : 0, devices, count);
    if (count)
        *count += extra;
    return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size)
{
    const auto answer = [&](const auto& given) {
        if (value && room < sizeof given)
            return CL_INVALID_VALUE;
        if (value)
            std::memcpy(value, &given, sizeof given);
        if (size)
            *size = sizeof given;
        return CL_SUCCESS;
    };
    if (!device)
        return CL_INVALID_DEVICE;
    if (plays("f32") || plays("old") || plays("embedded")) {
        if (name == CL_DEVICE_TYPE)
            return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
        if (name == CL_DEVICE_EXTENSIONS)
            return answer("cl_khr_byte_addressable_store");
        if (name == CL_DEVICE_SINGLE_FP_CONFIG)
            return answer(cl_device_fp_config{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT});
    }
    if (plays("fpga") && name == CL_DEVICE_TYPE)
        return answer(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR});
    if (plays("old") && name == CL_DEVICE_VERSION)
        return answer("OpenCL 1.1 stand-in");
    if (plays("embedded") && name == CL_DEVICE_PROFILE)
        return answer("EMBEDDED_PROFILE");
    return REAL(clGetDeviceInfo)(device, name, room, value, size);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const std::size_t* lengths, cl_int* status)
{
    if (plays("f32") && std::strstr(texts[0], "double")) {
        *status = CL_INVALID_VALUE;
        return nullptr;
    }
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

// Tessera's own programs are those built with -w.
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*done)(cl_program, void*), void* data)
{
    const std::string_view text = options ? options : "";
    if (plays("f32") && text.starts_with("-w") &&
        text.find("-cl-fp32-correctly-rounded-divide-sqrt") == std::string_view::npos)
        return CL_INVALID_BUILD_OPTIONS;
    return REAL(clBuildProgram)(program, count, devices, options, done, data);
}

cl_int clFinish(cl_command_queue queue)
{
    const cl_int status = REAL(clFinish)(queue);
    return plays("lost") ? CL_OUT_OF_RESOURCES : status;
}
