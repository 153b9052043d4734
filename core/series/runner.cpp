#include "core/series/runner.h"

namespace tessera::series {
namespace {

class KernelRunner final : public Runner {
public:
    KernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows, const Workplace& place,
                 std::size_t most, void* whole)
        : prepared_(std::move(prepared)),
          pipeline_(*place.device, prepared_->plan, prepared_->kernel, rows, most, place.threads, whole),
          reruns_(*prepared_, rows, place)
    {
    }

    Timings run(std::size_t first, std::size_t count, const Consumer& consume) override
    {
        Timings mending;
        Timings spent = pipeline_.run(
            first, count, [&](const Chunk& chunk) { consume(chunk, reruns_.mend(chunk, mending)); });
        return spent += mending;
    }

private:
    std::shared_ptr<const Prepared> prepared_;
    Pipeline pipeline_;
    Reruns reruns_;
};

} // namespace

std::unique_ptr<Runner> kernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                     const Workplace& place, std::size_t most, void* whole)
{
    return std::make_unique<KernelRunner>(std::move(prepared), rows, place, most, whole);
}

} // namespace tessera::series
