#include "gpu/cuda/signature.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

constexpr const char* doing = "describing a kernel";

std::vector<std::size_t> parameterSizes(const Context& context, CUfunction function)
{
    for (std::vector<std::size_t> sizes;;) {
        std::size_t offset = 0;
        std::size_t size = 0;
        const CUresult status =
            context.tryCall(&Driver::parameterInfo, function, sizes.size(), &offset, &size);
        if (status == CUDA_ERROR_INVALID_VALUE) // past the last one
            return sizes;
        context.driver().check(status, doing);
        sizes.push_back(size);
    }
}

} // namespace

void checkSignature(const Context& context, CUfunction function, const SourceKernel& source)
{
    const std::string name = quote(source.entryPoint);
    int largest = 0;
    context.call(doing, &Driver::functionAttribute, &largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                 function);
    if (source.groupSize > largest)
        throw DeviceError(fmt::format("kernel {} cannot run in groups of {}", name, source.groupSize),
                          fmt::format("Use at most {}.", largest));
    if (!context.driver().parameterInfo)
        return;

    const std::vector<std::size_t> sizes = parameterSizes(context, function);
    if (sizes.size() != source.parameters.size())
        throw DeviceError(fmt::format("kernel {} takes {}, but is given {}", name,
                                      counted(sizes.size(), "parameter"), source.parameters.size()),
                          "Make the two agree.");
    for (std::size_t k = 0; k < sizes.size(); ++k) {
        const kernel::Parameter& given = source.parameters[k];
        const bool scalar = given.kind == kernel::Parameter::Kind::Scalar;
        if (sizes[k] != (scalar ? sizeOf(given.type) : sizeof(CUdeviceptr)))
            throw DeviceError(fmt::format("parameter {} of kernel {} has {} bytes, but is given {} of {}",
                                          k + 1, name, sizes[k], scalar ? "a scalar" : "a buffer",
                                          nameOf(given.type)),
                              "Make the two agree.");
    }
}

} // namespace tessera::cuda
