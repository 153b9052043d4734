#pragma once

#include "core/array/graph/recording.h"
#include "core/array/graph/trace.h"

/// The walks over a recording that the transforms are made of. Each applies its primitives' rules in turn.
namespace tessera::array {

/// The function on each member of a batch. The inputs that are `mapped`, and all the results, have the batch
/// as their first axis.
Arrays batchedCall(const Recording& function, const Arrays& inputs, const std::vector<bool>& mapped,
                   std::int64_t size);

/// Calls a function, and can then take cotangents back through it, any number of times.
class Pullback {
public:
    /// The function must outlive this.
    Pullback(const Recording& function, const Arrays& inputs, const std::vector<bool>& wanted);

    Arrays results() const;

    /// From cotangents of the results to those of the inputs. Only the wanted ones have a meaning.
    Arrays operator()(const Cotangents& given) const;

private:
    const Recording& function_;
    std::vector<std::optional<Array>> values_;
    std::vector<bool> active_;    // for each value, whether it is inexact and depends on a wanted input
    std::vector<Arrays> results_; // of each step, with its history
};

/// The Jacobian of a function's one result in its input k, as a function of the same inputs and more
/// captures.
Recorded derivativeIn(const Recording& function, std::size_t k);

/// The function on arrays of series.
std::vector<TermArray> termsOf(const Recording& function, std::vector<TermArray> inputs, TermWriter& writer);

/// The values of an array as terms. Unless they are to be `constants`, most become parameters, so that a
/// kernel serves other values too.
TermArray termsOf(const Array& x, TermWriter& writer, bool constants);

/// A function of arrays of these types, on terms.
std::vector<TermArray> onTerms(const std::vector<ArrayType>& types, const ArrayFunction& function,
                               std::vector<TermArray> operands, TermWriter& writer);

/// Runs state = step(state) in a Loop node of a special `count`. `areSeries` tells which variables depend on
/// u.
std::vector<TermArray> loopOnTerms(int count, const std::vector<TermArray>& initial,
                                   const std::vector<bool>& areSeries,
                                   const std::function<std::vector<TermArray>(std::vector<TermArray>)>& step);

} // namespace tessera::array
