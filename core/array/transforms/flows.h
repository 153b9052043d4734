#pragma once

#include "core/array/transforms/members.h"
#include "core/series/extrapolation.h"

namespace tessera::array {

/// The primitive behind odeint(). Its operands are the start, as a vector of reals, the times, and what else
/// the function uses. The function takes one time in place of them all.
struct FlowOf {
    static constexpr std::string_view name = "odeint";
    SharedRecording function;
    series::Tolerance tolerance;
    lang::Origin origin;
    int differentiated = 0; // as in series::Flow
    Members members{};

    auto attributes() const { return std::tie(function, tolerance, differentiated, members); }
    bool hasSeries() const { return function->hasSeries(); }
    static bool needsStage() { return true; }
    Array operator()(const Arrays& operands) const;

    Array run(const Arrays& operands) const;
    Array batched(const Batch& batch) const;
    Cotangents pullbacks(const Reverse& reverse) const;
    Terms series(const SeriesCall& call) const;
};

using Failures = std::map<std::size_t, series::Hazard>;

/// Two ways to follow a flow of numbers. Both give the shape (members, times, components), with NaN for the
/// members that fail. One kernel suits a short function, and gives nothing for another. Arrays suit any.
std::optional<Array> flowInAKernel(const FlowOf& flow, const Arrays& operands, Failures& failed);
Array flowOnArrays(const FlowOf& flow, const Arrays& operands, Failures& failed);

} // namespace tessera::array
