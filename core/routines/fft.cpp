#include "core/routines/fft.h"

#include "core/base/error.h"
#include "core/routines/batches.h"

#include <fftw3.h>

namespace tessera::host {
namespace {

// FFTW has one planner for the process. Only running a plan is safe without this lock.
std::mutex plannerMutex;

template <class Real>
struct Fftw;

template <>
struct Fftw<double> {
    using Complex = fftw_complex;
    using Plan = fftw_plan;
    static constexpr auto plan = fftw_plan_guru64_dft;
    static constexpr auto execute = fftw_execute_dft;
    static constexpr auto destroy = fftw_destroy_plan;
    static constexpr auto misalignment = fftw_alignment_of;
};

template <>
struct Fftw<float> {
    using Complex = fftwf_complex;
    using Plan = fftwf_plan;
    static constexpr auto plan = fftwf_plan_guru64_dft;
    static constexpr auto execute = fftwf_execute_dft;
    static constexpr auto destroy = fftwf_destroy_plan;
    static constexpr auto misalignment = fftwf_alignment_of;
};

// FFTW ends the process if it cannot allocate. A length with a large prime factor needs the most.
void requireWorkspace(std::int64_t length, std::size_t elementSize)
{
    if (length < (1 << 20))
        return;
    std::int64_t rest = length;
    for (const int factor : {2, 3, 5, 7, 11, 13})
        while (rest % factor == 0)
            rest /= factor;
    if ((length + 8 * rest) * elementSize > availableMemory())
        throw DeviceError("there is too little memory for a transform of length " + std::to_string(length),
                          "Use a shorter one, or a length with small prime factors.");
}

} // namespace

template <class Real>
std::shared_ptr<void> Fourier::planFor(const Request& request, std::complex<Real>* values)
{
    using Library = Fftw<Real>;
    for (const auto& [known, plan] : plans_)
        if (known == request)
            return plan;

    constexpr std::size_t capacity = 8;
    if (plans_.size() == capacity)
        plans_.pop_back();
    requireWorkspace(request.length, sizeof *values);
    const fftw_iodim64 line{request.length, 1, 1};
    const fftw_iodim64 batch{request.count, request.length, request.length};
    auto* data = reinterpret_cast<typename Library::Complex*>(values);
    std::unique_lock lock(plannerMutex);
    const auto plan =
        Library::plan(1, &line, 1, &batch, data, data, request.inverse ? FFTW_BACKWARD : FFTW_FORWARD,
                      FFTW_ESTIMATE | (request.aligned ? 0 : FFTW_UNALIGNED));
    lock.unlock();
    if (!plan)
        throw DeviceError("FFTW has no plan for a transform of length " + std::to_string(request.length));
    const auto destroy = [](typename Library::Plan ending) {
        const std::scoped_lock destroying(plannerMutex);
        Library::destroy(ending);
    };
    return plans_.emplace_front(request, std::shared_ptr<void>(plan, destroy)).second;
}

template <class Real>
void Fourier::transformAs(Workers& workers, Lines lines, bool inverse, std::complex<Real>* values)
{
    using Library = Fftw<Real>;
    // A plan runs only on memory that is aligned like that which it was made for.
    std::int64_t step = itemsPerTask(static_cast<double>(lines.length));
    step = std::min(lines.count, step + step * lines.length % 2);
    const bool aligned = Library::misalignment(reinterpret_cast<Real*>(values)) == 0;
    const auto planOf = [&](std::int64_t count) {
        return planFor({lines.type, count, lines.length, inverse, aligned}, values);
    };
    const auto whole = planOf(step);
    const auto rest = lines.count % step == 0 ? nullptr : planOf(lines.count % step);
    forEachStretch(workers, lines.count, step, [&](std::int64_t begin, std::int64_t end) {
        auto* data = reinterpret_cast<typename Library::Complex*>(values + begin * lines.length);
        Library::execute(static_cast<typename Library::Plan>((end - begin == step ? whole : rest).get()),
                         data, data);
    });
}

void Fourier::transform(Workers& workers, Lines lines, bool inverse, void* values)
{
    if (!isComplex(lines.type))
        throw std::logic_error("a transform is given real numbers");
    withRealType(partOf(lines.type), [&]<class Real>(Real) {
        transformAs(workers, lines, inverse, static_cast<std::complex<Real>*>(values));
    });
}

} // namespace tessera::host
