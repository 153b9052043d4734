// A stand-in for the library that nvcc builds from gpu/thrust: the same source, built for the host, on the
// memory behind the device's addresses. Like Thrust, it waits for the stream and reports failure by throwing.

#include "tests/support/stand_in_machine.h"

#include "gpu/thrust/algorithms.h"

#include <stdexcept>

using namespace tessera;
using namespace tessera::test::stand_in;

namespace {

void* onHost(const void* address, std::size_t bytes)
{
    void* memory = nullptr;
    const CUresult status =
        call(Needs::Context, [&] { memory = behind(reinterpret_cast<CUdeviceptr>(address), bytes); });
    if (status != CUDA_SUCCESS)
        throw std::runtime_error(status == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "invalid argument");
    return memory;
}

void* valuesOf(const ThrustCall& given, const void* address)
{
    return onHost(address, given.count * given.length * sizeOf(given.type));
}

ThrustCall begin(const ThrustCall& given)
{
    if (cuStreamSynchronize(static_cast<CUstream>(given.stream)) != CUDA_SUCCESS)
        throw std::runtime_error("the stream failed");
    ThrustCall translated = given;
    translated.allocate = [&given](std::size_t bytes) { return onHost(given.allocate(bytes), bytes); };
    return translated;
}

void sort(const ThrustCall& given, void* values)
{
    thrustAlgorithms.sort(begin(given), valuesOf(given, values));
}

void argsort(const ThrustCall& given, const void* values, std::int64_t* positions)
{
    thrustAlgorithms.argsort(
        begin(given), valuesOf(given, values),
        static_cast<std::int64_t*>(onHost(positions, given.count * given.length * sizeof *positions)));
}

void scan(const ThrustCall& given, bool product, void* values)
{
    thrustAlgorithms.scan(begin(given), product, valuesOf(given, values));
}

} // namespace

const ThrustAlgorithms* tesseraThrust()
{
    static constexpr ThrustAlgorithms algorithms{sort, argsort, scan};
    return &algorithms;
}
