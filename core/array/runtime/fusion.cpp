#include "core/array/runtime/fusion.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/view_primitives.h"
#include "core/array/ops/views.h"
#include "core/array/runtime/outline.h"

#include <unordered_map>
#include <unordered_set>

namespace tessera::array {
namespace {

constexpr int heaviestKernel = 700;
constexpr int mostWaiting = 4; // lazy routines in a chain
constexpr std::size_t mostOutputs = 12;
constexpr std::int64_t largestStored = 1 << 27; // elements of what need not be stored

bool isLazy(const Array& x)
{
    return x.node().definition()->fuses();
}

bool swapsLastAxes(const Array& x, const Definition& definition)
{
    const View* view = definition.madeBy<View>();
    if (!view || view->maps.empty() || x.rank() < 2 || x.length(-1) == 1)
        return false;
    const std::vector<AxisMap::Term>& terms = view->maps.back().terms;
    return terms.size() == 1 && terms[0].axis == x.rank() - 2 &&
           std::ranges::any_of(view->maps, [&](const AxisMap& map) {
               return !map.terms.empty() && map.terms[0].axis == x.rank() - 1;
           });
}

// Walks expressions as a kernel would read them, and finds what that takes.
class Survey {
public:
    explicit Survey(const std::vector<Array>& roots)
    {
        for (const Array& root : roots)
            cost += visit(root, static_cast<double>(root.size()), 1, outermost_, true);
    }

    double weight = 0;
    double cost = 0;
    bool usesAxes = false;
    bool transposes = false;
    std::vector<Array> worthStoring;

    // Arrays that the kernel works out whole on its way, and that something else holds too. Newest first.
    std::vector<Array> sharedWithOthers(const Shape& shape) const
    {
        std::vector<Array> shared;
        for (const auto& [node, seen] : seen_)
            if (node->shape == shape && outermost_.contains(node) &&
                seen.array->handle().use_count() > seen.links)
                shared.push_back(*seen.array);
        std::sort(shared.begin(), shared.end(),
                  [](const Array& a, const Array& b) { return a.node().serial > b.node().serial; });
        return shared;
    }

    void countReads() const
    {
        for (const auto& [node, seen] : seen_)
            node->reads += seen.reads;
    }

private:
    using Place = std::unordered_set<const Node*>; // what has been read at one position

    struct Seen {
        const Array* array = nullptr;
        std::shared_ptr<const Definition> definition;
        double reads = 0;
        long links = 0; // from other nodes of the survey
    };

    // Returns what one more element costs.
    double visit(const Array& x, double reads, double copies, Place& place, bool direct, bool linked = false)
    {
        std::shared_ptr<const Definition> definition = x.node().definition();
        if (!definition->fuses()) {
            const bool first = place.insert(&x.node()).second;
            weight += first ? argumentWeight * copies : 0;
            return first && !definition->as<Scalar>() ? 1 : 0;
        }
        Seen& seen = seen_[&x.node()];
        seen.links += linked;
        if (!place.insert(&x.node()).second)
            return 0;
        const bool first = !seen.array;
        if (first) {
            seen.array = &x;
            seen.definition = std::move(definition);
        }
        seen.reads += reads;
        const std::size_t found = worthStoring.size();
        const double own = visitOperands(x, *seen.definition, reads, copies, place, direct, first);
        if (!repaysStoring(x, seen.reads, own) &&
            (direct || !needsItsOwnItems(x, *seen.definition, seen.reads)))
            return own;
        worthStoring.resize(found);
        worthStoring.push_back(x);
        return 1;
    }

    double visitOperands(const Array& x, const Definition& definition, double reads, double copies,
                         Place& place, bool direct, bool linked)
    {
        const Operation& operation = *definition.as<Operation>();
        weight += operation.effort.weight * copies;
        double own = operation.effort.cost;
        const bool gather = definition.is(Primitive::Form::Gather);
        transposes |= swapsLastAxes(x, definition);
        usesAxes |= direct && gather && !operation.primitive->traits.flat;
        for (const Operand& operand : definition.operands) {
            const std::int64_t size = operand.array.size();
            usesAxes |= direct && !gather && size != 1 && size != x.size();
            Place elsewhere;
            own += operand.reads * visit(operand.array, reads * operand.reads, copies * operand.places,
                                         gather ? elsewhere : place, direct && !gather && size != 1, linked);
        }
        return own;
    }

    // True if working the array out again and again costs more than a launch and a pass over memory.
    static bool repaysStoring(const Array& x, double reads, double costOfOne)
    {
        constexpr double cheap = 12;
        constexpr double launch = 2e4;
        const auto size = static_cast<double>(x.size());
        if (x.handle().use_count() > 1) // else the one that holds it is asked in its place
            reads += x.node().reads;
        return costOfOne > cheap && reads >= 1.5 * size && (reads - size) * costOfOne > launch &&
               x.size() <= largestStored && !x.node().trace;
    }

    // A reduction has far fewer work items than elements, too few to spread a long loop over a device.
    static bool needsItsOwnItems(const Array& x, const Definition& definition, double reads)
    {
        constexpr double longLoop = 500;
        return definition.is(Primitive::Form::Map) && definition.as<Operation>()->effort.cost > longLoop &&
               2 * reads >= static_cast<double>(x.size()) && x.size() <= largestStored && !x.node().trace;
    }

    Place outermost_;
    std::unordered_map<Node*, Seen> seen_;
};

Survey surveyAfterStoring(const std::vector<Array>& roots)
{
    for (;;) {
        Survey survey(roots);
        std::erase_if(survey.worthStoring, [&](const Array& x) {
            return std::any_of(roots.begin(), roots.end(),
                               [&](const Array& r) { return r.handle() == x.handle(); });
        });
        if (survey.worthStoring.empty()) {
            survey.countReads();
            return survey;
        }
        evaluate(std::move(survey.worthStoring));
    }
}

// The arrays have one shape and one engine.
void evaluateTogether(const std::vector<Array>& arrays)
{
    Engine& engine = *arrays[0].node().engine;
    const Shape& shape = arrays[0].shape();
    std::vector<Buffer> buffers;
    buffers.reserve(arrays.size());
    for (const Array& x : arrays)
        buffers.push_back(engine.allocate(x.dtype(), shape));
    if (arrays[0].size() > 0) {
        const Survey survey = surveyAfterStoring(arrays);
        // Along a whole row of a transpose, each line of the cache would be gone before its next element is
        // wanted.
        constexpr std::int64_t bytesOfABand = 256;
        const auto band = static_cast<std::int64_t>(bytesOfABand / sizeOf(arrays[0].dtype()));
        const bool inBands = survey.transposes && shape.size() >= 2 && shape.back() >= 4 * band &&
                             engine.device().info().sharesHostMemory;
        const auto write = [&](Emitter& emitter) {
            const auto [at, items] =
                inBands ? emitter.layOutInBands(shape, band)
                        : std::pair(emitter.layOut(shape, survey.usesAxes), arrays[0].size());
            for (const Array& x : arrays) {
                const Element value = emitter.read(x, at);
                emitter.write(emitter.output(x.dtype()), *at.flat, value);
            }
            return items;
        };
        launchKernel(engine, arrays, buffers, std::tie(inBands, survey.usesAxes), survey.cost, write);
    }
    for (std::size_t k = 0; k < arrays.size(); ++k)
        arrays[k].node().store({buffers[k]});
}

// The weight of an array's expression, which its node then holds too.
int weigh(const Array& x)
{
    return x.node().weight = static_cast<int>(std::min(Survey({x}).weight, 1e9));
}

// A reshape moves nothing, so its operand is worked out in the shape that it has, where no place needs a
// division.
void storeIfReshaped(const Array& x)
{
    const auto definition = x.node().definition();
    if (!definition->madeBy<Reshape>())
        return;
    if (const Array& source = definition->operands[0].array; !isLazy(source) || Survey({source}).usesAxes)
        x.node().store({bufferOf(source)});
}

void runIfWaiting(const Array& x)
{
    const auto definition = x.node().definition();
    if (!definition->is(Primitive::Form::Routine))
        return;
    const Use use(x.node().engine);
    const Array result =
        reshape(definition->as<Operation>()->primitive->run(definition->arrays())[0], x.shape());
    const std::optional<HostArray> known = knownValues(result);
    x.node().store(known ? Stored{.host = known} : Stored{bufferOf(result)});
}

} // namespace

void evaluate(std::vector<Array> arrays)
{
    giveUpLoopsOn(arrays);
    std::erase_if(arrays, [](const Array& x) { return x.node().trace != nullptr; });
    const Untraced untraced;
    std::sort(arrays.begin(), arrays.end(),
              [](const Array& a, const Array& b) { return a.node().serial < b.node().serial; });
    arrays.erase(std::unique(arrays.begin(), arrays.end(),
                             [](const Array& a, const Array& b) { return a.handle() == b.handle(); }),
                 arrays.end());
    for (auto first = arrays.begin(); first != arrays.end(); ++first) {
        runIfWaiting(*first);
        storeIfReshaped(*first);
        if (!isLazy(*first))
            continue;
        std::vector<Array> group{*first};
        for (auto other = first + 1; other != arrays.end() && group.size() < mostOutputs; ++other) {
            if (other->shape() != first->shape() || other->node().engine != first->node().engine ||
                !isLazy(*other))
                continue;
            group.push_back(*other);
            if (Survey(group).weight > 2 * heaviestKernel)
                group.pop_back();
        }
        evaluateTogether(group);
    }
}

double prepareToRead(const std::vector<Array>& arrays)
{
    return surveyAfterStoring(arrays).cost;
}

void keepSmall(const Array& x)
{
    Node& node = x.node();
    if (const auto definition = node.definition(); !definition->fuses() && node.waiting > mostWaiting) {
        evaluate(definition->arrays());
        node.waiting = 1;
    }
    if (node.weight <= heaviestKernel || weigh(x) <= heaviestKernel)
        return;

    // What the caller's other variables hold is stored too. Each would else work the same steps out again.
    std::vector<Array> heavy;
    const auto definition = node.definition();
    for (const Operand& operand : definition->operands) {
        const Array& part = operand.array;
        if (isLazy(part) &&
            std::int64_t{operand.places} * part.node().weight * std::ssize(definition->operands) >
                heaviestKernel / 4) {
            std::vector<Array> shared = Survey({part}).sharedWithOthers(part.shape());
            shared.resize(std::min(shared.size(), mostOutputs / 2));
            heavy.insert(heavy.end(), shared.begin(), shared.end());
            heavy.push_back(part);
        }
    }
    evaluate(std::move(heavy));
    weigh(x);
}

} // namespace tessera::array
