// Inside a kernel nothing is infinite and NaN cannot be asked for, so each test here is one that NaN fails.

#include "core/array/transforms/root_search.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/loop_primitive.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/reductions.h"
#include "core/array/transforms/transforms.h"
#include "core/array/transforms/walks.h"

namespace tessera::array {
namespace {

struct Search {
    Array going;
    Array x;
    Array step;     // Newton's from x, to be subtracted
    Array jacobian; // at x
    Array damping;
    Array fresh; // the next point is taken whatever it gives
    Array found;
    Array scale; // of x, for a root at zero

    Arrays list() const { return {going, x, step, jacobian, damping, fresh, found, scale}; }
    static Search of(const Arrays& x) { return {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]}; }
    static constexpr std::ptrdiff_t size = 8;
};

struct Thresholds {
    explicit Thresholds(DType type)
        : converged(type == DType::F32 ? 1e-6 : 1e-13), stalled(type == DType::F32 ? 1e-3 : 1e-8),
          largest(type == DType::F32 ? 3e38 : 1.7e308)
    {
    }

    double converged; // a step of this share of x is the last
    double stalled;   // and so is one of this share, if rounding keeps it from doing any good
    double largest;
};

Search searchFrom(const Array& start)
{
    const DType type = start.dtype();
    const Array size = sum(abs(start));
    const Array yes = asarray(true);
    return {yes, start,          zeros(start.shape(), type), astype(eye(start.size()), type), astype(1, type),
            yes, asarray(false), where(size > 0, size, 1)};
}

Array isNegligible(const Search& at)
{
    const Thresholds limit(at.x.dtype());
    return all(abs(at.step) <= limit.stalled * abs(at.x) + limit.converged * at.scale);
}

Array stepFor(const Array& jacobian, const Array& value)
{
    return ravel(solveUnchecked(jacobian, expandDims(value, 1)));
}

// `inputs` are those of f.
Search advanced(const Recording& f, const Search& now, Arrays inputs)
{
    const Thresholds limit(now.x.dtype());
    const Array trial = inputs[0] = now.x - now.damping * now.step;
    const Arrays own = valueAndJacobian(f, inputs);
    const Array exact = all(own[0] == 0);
    const Array step = where(exact, 0, stepFor(own[1], own[0]));
    const Array finite = (sum(abs(step)) < limit.largest) & (sum(abs(own[1])) < limit.largest);
    // The old Jacobian weighs the equations, so that their units do not matter.
    const Array nearer = sum(abs(stepFor(now.jacobian, own[0]))) < sum(abs(now.step));
    const Array taken = now.going & (exact | (finite & (now.fresh | nearer)));
    const Array close = taken & all(abs(step) <= limit.converged * abs(trial));
    // Steps are short beside a pole too, so a start that seems to be a root is tried from a little way off.
    const Array suspect = close & now.fresh & ~exact;
    const Array stalled = now.going & ~taken & ~now.fresh & isNegligible(now);
    const Array lost = ~taken & (now.fresh | (now.damping < 1e-9));
    const Array found = (close & ~suspect) | stalled;

    Search next = now;
    next.going = now.going & ~found & ~lost;
    next.x = where(taken, trial, now.x);
    next.step = where(taken, where(suspect, trial * (8 * limit.stalled), step), now.step);
    next.jacobian = where(taken, own[1], now.jacobian);
    next.damping = where(taken, minimum(now.damping * 4, 1), now.damping / 2);
    next.fresh = where(taken, suspect, now.fresh);
    next.found = now.found | found;
    return next;
}

// A multiple root at zero is never reached, but the steps run out beside it.
Arrays endOf(const Search& last)
{
    const Array found = last.found | (last.going & isNegligible(last));
    return {where(found, last.x - last.step, last.x), astype(found, last.x.dtype()), last.jacobian};
}

} // namespace

Arrays valueAndJacobian(const Recording& f, const Arrays& inputs)
{
    const UnaryFunction ofPoint = [&](const Array& x) {
        Arrays own = inputs;
        own[0] = x;
        return f(std::move(own))[0];
    };
    return {ofPoint(inputs[0]), jacobian(ofPoint)(inputs[0])};
}

Arrays searchOnArrays(const Recording& f, const Arrays& operands)
{
    const LoopOrder untilDone{{0, 1, series::Node::mostSearchSteps}, false, true};
    return endOf(Search::of(scan(untilDone, searchFrom(operands[0]).list(), {},
                                 [&](const Array&, const Arrays& state, const Arrays&) {
                                     return advanced(f, Search::of(state), operands).list();
                                 })));
}

std::vector<TermArray> searchOnTerms(const Recording& f, const std::vector<TermArray>& operands,
                                     TermWriter& writer)
{
    std::vector<ArrayType> types;
    const auto first = [&](const Arrays& x) {
        const Arrays state = searchFrom(x[0]).list();
        types = typesOf(state);
        return state;
    };
    const std::vector<TermArray> initial = onTerms({f.inputs[0]}, first, {operands[0]}, writer);
    std::vector<ArrayType> withInputs = types;
    withInputs.insert(withInputs.end(), f.inputs.begin(), f.inputs.end());
    const auto next = [&](const Arrays& x) {
        return advanced(f, Search::of(x), {x.begin() + Search::size, x.end()}).list();
    };
    const auto last = loopOnTerms(series::Node::searching, initial, std::vector(initial.size(), false),
                                  [&](std::vector<TermArray> state) {
                                      state.insert(state.end(), operands.begin(), operands.end());
                                      return onTerms(withInputs, next, std::move(state), writer);
                                  });
    return onTerms(
        types, [](const Arrays& x) { return endOf(Search::of(x)); }, last, writer);
}

} // namespace tessera::array
