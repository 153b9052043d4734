#include "gpu/cuda/fourier.h"

#include "core/device/routine_types.h"

namespace tessera::cuda {

const Fourier::Plan* Fourier::planFor(Lines lines)
{
    for (const Plan& plan : plans_)
        if (plan.lines.type == lines.type && plan.lines.count == lines.count &&
            plan.lines.length == lines.length)
            return &plan;

    constexpr std::size_t capacity = 8;
    if (plans_.size() == capacity) {
        session_.context().call("running", &Driver::synchronize,
                                session_.stream()); // the oldest may be in use
        plans_.pop_back();
    }
    const Fft& library = *installed<Fft>();
    cufftHandle handle = 0;
    session_.call(library.create, &handle);
    Plan plan{lines, session_.own(handle, library.destroy)};
    session_.call(library.setAutoAllocation, handle, 0); // so that the plans share one work area

    const Context::Scope scope(session_.context());
    long long length = lines.length;
    const cufftResult status =
        library.makePlan(handle, 1, &length, nullptr, 1, length, nullptr, 1, length,
                         lines.type == DType::C64 ? CUFFT_C2C : CUFFT_Z2Z, lines.count, &plan.workBytes);
    if (status == CUFFT_INVALID_SIZE ||
        status == CUFFT_NOT_SUPPORTED) // as for a huge length with a large prime factor
        return nullptr;
    check(status);
    check(library.setStream(handle, session_.stream()));
    return &plans_.emplace_front(std::move(plan));
}

bool Fourier::transform(Lines lines, bool inverse, const Buffer& values)
{
    if (!isComplex(lines.type))
        throw std::logic_error("a transform is given real numbers");
    void* memory = memoryOf(values, lines);
    if (lines.length == 1)
        return true;
    const Plan* plan = planFor(lines);
    if (!plan)
        return false;
    const Fft& library = *installed<Fft>();
    const int direction = inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    session_.call(library.setWorkArea, *plan->handle, session_.temporary(plan->workBytes).memory.get());
    if (lines.type == DType::C64)
        session_.call(library.runC64, *plan->handle, static_cast<cufftComplex*>(memory),
                      static_cast<cufftComplex*>(memory), direction);
    else
        session_.call(library.runC128, *plan->handle, static_cast<cufftDoubleComplex*>(memory),
                      static_cast<cufftDoubleComplex*>(memory), direction);
    return true;
}

} // namespace tessera::cuda
