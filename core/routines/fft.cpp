#include "core/routines/fft.h"

#include "core/base/error.h"
#include "core/routines/batches.h"

#include <algorithm>
#include <fftw3.h>
#include <vector>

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

// A few columns at a time become lines that stay in the cache, so the matrix is never transposed as a whole.
template <class Real>
void Fourier::columnsAs(Workers& workers, std::int64_t count, Lines rows, bool inverse,
                        const std::complex<Real>* values, std::complex<Real>* results)
{
    using Library = Fftw<Real>;
    using Number = std::complex<Real>;
    constexpr std::int64_t width = 16;
    constexpr std::int64_t rowsAhead = 8;
    const std::int64_t height = rows.count;
    const std::int64_t bands = (rows.length - 1) / width + 1;
    std::vector<std::shared_ptr<void>> rooms(workers.count());
    for (std::shared_ptr<void>& room : rooms) {
        room = allocateHostMemory(width * height * sizeof(Number));
        std::fill_n(static_cast<Number*>(room.get()), width * height, Number());
    }
    const auto plan =
        planFor({rows.type, width, height, inverse, true}, static_cast<Number*>(rooms[0].get()));

    workers.run(count * bands, [&](std::size_t task, int worker) {
        const std::int64_t column = static_cast<std::int64_t>(task) % bands * width;
        const std::int64_t first = static_cast<std::int64_t>(task) / bands * height * rows.length + column;
        const std::int64_t columns = std::min(width, rows.length - column);
        auto* lines = static_cast<Number*>(rooms[worker].get());
        for (std::int64_t row = 0; row < height; ++row) {
            const std::int64_t later = first + std::min(row + rowsAhead, height - 1) * rows.length;
            for (std::int64_t k = 0; k < columns; k += 4)
                __builtin_prefetch(values + later + k);
            for (std::int64_t k = 0; k < columns; ++k)
                lines[k * height + row] = values[first + row * rows.length + k];
        }
        auto* data = reinterpret_cast<typename Library::Complex*>(lines);
        Library::execute(static_cast<typename Library::Plan>(plan.get()), data, data);
        for (std::int64_t row = 0; row < height; ++row)
            for (std::int64_t k = 0; k < columns; ++k)
                results[first + row * rows.length + k] = lines[k * height + row];
    });
}

void Fourier::transformColumns(Workers& workers, std::int64_t count, Lines rows, bool inverse,
                               const void* values, void* results)
{
    withRealType(partOf(rows.type), [&]<class Real>(Real) {
        columnsAs(workers, count, rows, inverse, static_cast<const std::complex<Real>*>(values),
                  static_cast<std::complex<Real>*>(results));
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
