// A stand-in for cuFFT, which checks each call and has FFTW do the arithmetic.

#include "tests/support/stand_in_machine.h"

#include "core/routines/fft.h"

#include <cufft.h>

#include <cstring>
#include <optional>

using namespace tessera;
using namespace tessera::test::stand_in;

namespace {

struct Plan {
    std::optional<Lines> lines;
    bool allocates = true;
    char* workArea = nullptr;
    CUstream stream = nullptr;

    std::size_t workBytes() const { return 3 * lines->length; }
};

auto& plans = *new Objects<Plan>;
cufftHandle newest = 0;

const void* keyOf(cufftHandle handle)
{
    return reinterpret_cast<const void*>(static_cast<std::intptr_t>(handle));
}

cufftResult run(const std::function<void()>& body, Needs needs = Needs::Context)
{
    const CUresult result = call(needs, body);
    return result == CUDA_SUCCESS               ? CUFFT_SUCCESS
           : result == CUDA_ERROR_OUT_OF_MEMORY ? CUFFT_ALLOC_FAILED
                                                : CUFFT_INVALID_VALUE;
}

template <class T>
cufftResult execute(cufftHandle handle, DType type, T* in, T* out, int direction)
{
    return run([&] {
        const Plan plan = plans[keyOf(handle)];
        require(plan.lines && plan.lines->type == type, "no plan, or one for another type");
        require(in == out && (direction == CUFFT_FORWARD || direction == CUFFT_INVERSE),
                "a kind of transform that the stand-in lacks");
        enqueue(plan.stream, [=] {
            require(plans.all.contains(keyOf(handle)), "a plan is destroyed before its work is done");
            if (!plan.allocates)
                std::memset(behind(plan.workArea, plan.workBytes()), 0xFF, plan.workBytes());
            Workers workers(1);
            host::Fourier().transform(workers, *plan.lines, direction == CUFFT_INVERSE,
                                      behind(in, plan.lines->count * plan.lines->length));
        });
    });
}

} // namespace

cufftResult cufftCreate(cufftHandle* handle)
{
    return run([&] {
        *handle = ++newest;
        plans.add(keyOf(*handle), std::make_unique<Plan>());
    });
}

cufftResult cufftDestroy(cufftHandle handle)
{
    return run([&] { plans.destroy(keyOf(handle)); }, Needs::ContextAndCannotFail);
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream)
{
    return run([&] { plans[keyOf(handle)].stream = stream; });
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates)
{
    return run([&] {
        require(!plans[keyOf(handle)].lines, "a setting that comes after the plan is made");
        plans[keyOf(handle)].allocates = allocates != 0;
    });
}

cufftResult cufftSetWorkArea(cufftHandle handle, void* workArea)
{
    return run([&] { plans[keyOf(handle)].workArea = static_cast<char*>(workArea); });
}

cufftResult cufftMakePlanMany64(cufftHandle handle, int rank, long long* lengths, long long* inLayout,
                                long long, long long, long long* outLayout, long long, long long,
                                cufftType type, long long count, std::size_t* workBytes)
{
    if (tesseraStandIn.refusePlans)
        return CUFFT_INVALID_SIZE;
    return run([&] {
        Plan& plan = plans[keyOf(handle)];
        require(!plan.lines && *lengths > 0 && count > 0, "a second plan for one handle, or an empty one");
        require(rank == 1 && !inLayout && !outLayout && (type == CUFFT_C2C || type == CUFFT_Z2Z),
                "a kind of plan that the stand-in lacks");
        plan.lines = {type == CUFFT_C2C ? DType::C64 : DType::C128, count, *lengths};
        *workBytes = plan.workBytes();
    });
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* in, cufftComplex* out, int direction)
{
    return execute(handle, DType::C64, in, out, direction);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex* in, cufftDoubleComplex* out, int direction)
{
    return execute(handle, DType::C128, in, out, direction);
}
