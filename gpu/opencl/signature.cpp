#include "gpu/opencl/signature.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace tessera::opencl {
namespace {

// Nothing for a vector, a structure or a typedef.
std::optional<Type> typeNamed(std::string_view name)
{
    constexpr std::pair<std::string_view, Type> types[] = {
        {"bool", Type::Bool}, {"char", Type::Bool}, {"uchar", Type::Bool},
        {"int", Type::I32},   {"uint", Type::I32},  {"long", Type::I64},
        {"ulong", Type::I64}, {"float", Type::F32}, {"double", Type::F64}};
    for (const auto& [spelling, type] : types)
        if (trim(name.substr(0, name.find('*'))) == spelling)
            return type;
    return std::nullopt;
}

void checkParameter(cl_kernel kernel, cl_uint index, const SourceKernel& source)
{
    cl_kernel_arg_address_qualifier space = 0;
    const cl_int status =
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        return;
    check(status, "clGetKernelArgInfo");
    const std::string declared = queryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    const kernel::Parameter& given = source.parameters[index];
    const bool scalar = given.kind == kernel::Parameter::Kind::Scalar;
    const bool local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (local || scalar != (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) ||
        typeNamed(declared).value_or(given.type) != given.type)
        throw DeviceError(fmt::format("parameter {} of kernel {} is {}{}, but is given {} of {}", index + 1,
                                      quote(source.entryPoint), local ? "__local " : "", declared,
                                      scalar ? "a scalar" : "a buffer", nameOf(given.type)),
                          "Make the two agree.");
}

void checkGroupSize(cl_kernel kernel, cl_device_id device, const SourceKernel& source)
{
    std::size_t largest = 0;
    std::size_t required[3] = {};
    check(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest,
                                   nullptr),
          "clGetKernelWorkGroupInfo");
    check(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                   required, nullptr),
          "clGetKernelWorkGroupInfo");
    const std::size_t size = source.groupSize;
    if (size > largest || (required[0] != 0 && required[0] != size))
        throw DeviceError(fmt::format("kernel {} cannot run in groups of {}", quote(source.entryPoint), size),
                          required[0] != 0 ? fmt::format("Use {}.", required[0])
                                           : fmt::format("Use at most {}.", largest));
}

} // namespace

void checkSignature(cl_program program, cl_device_id device, const SourceKernel& source)
{
    cl_int status = CL_SUCCESS;
    const KernelHandle kernel(clCreateKernel(program, source.entryPoint.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME)
        throw DeviceError("the source has no kernel " + quote(source.entryPoint),
                          "Name a function that is declared __kernel.");
    check(status, "clCreateKernel");
    cl_uint count = 0;
    check(clGetKernelInfo(kernel.get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
          "clGetKernelInfo");
    if (count != source.parameters.size())
        throw DeviceError(fmt::format("kernel {} takes {}, but is given {}", quote(source.entryPoint),
                                      counted(count, "parameter"), source.parameters.size()),
                          "Make the two agree.");
    for (cl_uint index = 0; index < count; ++index)
        checkParameter(kernel.get(), index, source);
    checkGroupSize(kernel.get(), device, source);
}

} // namespace tessera::opencl
