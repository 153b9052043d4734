#include "core/array/transforms/jit.h"

#include "core/array/transforms/series_of.h"
#include "core/array/transforms/series_run.h"

namespace tessera::array {
namespace {

// Gives each series a plan to keep. A plan holds the values that all members share, so those that come from
// the arguments are read by the kernel instead, unless that would lengthen each row of a batch too much.
SharedRecording withKeptPlans(Recording function, std::size_t arguments)
{
    constexpr std::int64_t mostInARow = 32;
    std::vector<bool> changes(function.valueCount());
    std::fill_n(changes.begin(), arguments, true);
    std::vector<ArrayType> types = function.inputs;
    types.resize(changes.size());
    for (Recording::Step& step : function.steps) {
        const auto changing = [&](const Recording::Link& link) -> bool { return changes[link.value]; };
        std::fill_n(changes.begin() + step.first, step.operation.results.size(),
                    std::ranges::any_of(step.operands, changing));
        std::ranges::copy(step.operation.results, types.begin() + step.first);
        const auto* series = step.operation.primitive->as<SeriesOf>();
        if (!series)
            continue;
        SeriesOf lasting = *series;
        lasting.kept = std::make_shared<KeptPlan>();
        for (const Recording::Link& link : step.operands)
            lasting.changing.push_back(
                changing(link) && !series->function->needsStage() &&
                (!series->members.isBatch() || elementCount(types[link.value].shape) <= mostInARow));
        step.operation.primitive = primitiveOf(std::move(lasting));
    }
    return std::make_shared<const Recording>(std::move(function));
}

class LastingSeries {
public:
    LastingSeries() = default;
    LastingSeries(const LastingSeries&) = delete;
    LastingSeries& operator=(const LastingSeries&) = delete;
    ~LastingSeries() { seriesManner().lasting = before_; }

private:
    bool before_ = std::exchange(seriesManner().lasting, true);
};

} // namespace

Jit::Jit(const ArrayFunction& f, const std::vector<ArrayType>& types)
    : recorded_(traced(types, f)),
      replay_(engine_, [this](Arrays arguments) { return called(std::move(arguments)); })
{
    recorded_.function = withKeptPlans(*recorded_.function, types.size());
}

bool Jit::isFleeting() const
{
    return std::ranges::any_of(recorded_.captures, [](const Array& x) { return x.node().trace != nullptr; });
}

Arrays Jit::called(Arrays arguments) const
{
    Arrays results = (*recorded_.function)(recorded_.inputs(std::move(arguments)));
    evaluate(results);
    return results;
}

Arrays Jit::operator()(Arrays arguments)
{
    const Use use(engine_);
    const LastingSeries lasting;
    // The host would fold a number that it knows in the first call alone, which might then differ in a last
    // bit.
    for (Array& x : arguments)
        if (x.node().definition()->as<Scalar>()) {
            const Stored values{.host = x.toHost()};
            x = Array(std::make_shared<Node>(typeOf(x), std::make_shared<Definition>(Definition{values})));
            x.node().engine = engine_;
        }
    evaluate(arguments);
    const std::unique_lock alone(replaying_, std::try_to_lock);
    if (!alone)
        return called(std::move(arguments));
    Arrays results = replay_(std::move(arguments));
    replay_.release();
    return results;
}

} // namespace tessera::array
