#pragma once

#include "core/array/transforms/members.h"

namespace tessera::array {

class KeptPlan;

/// The primitive behind taylor(). Its operands are the point and what else the function uses, all of them
/// real. The function's one result is real too.
struct SeriesOf {
    static constexpr std::string_view name = "taylor";
    static constexpr bool lazy = true;
    static constexpr int highestByJacobians = 3; // of the orders inside another taylor
    SharedRecording function;
    int order;
    bool derivatives;
    DType type;
    lang::Origin origin{};
    Members members{};
    bool summed = false;          // over that batch, which then has length 1 in the result
    std::vector<bool> changing{}; // these two are as in SeriesTask
    std::shared_ptr<KeptPlan> kept{};

    auto attributes() const
    {
        return std::tie(function, order, derivatives, members, summed, changing, kept);
    }
    Array operator()(const Arrays& operands) const;

    Array run(const Arrays& operands) const;
    Array batched(const Batch& batch) const;
    Array pullback(const Reverse& reverse, int k) const;
    Array plain(const Arrays& operands) const;
    std::optional<std::vector<Terms>> seriesIfAny(const SeriesCall& call) const;
    bool needsStage() const { return order > highestByJacobians || function->needsStage(); }

    int variables() const;
};

} // namespace tessera::array
