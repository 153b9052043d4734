#pragma once

#include "core/array/graph/recording.h"

namespace tessera::array {

/// The primitive behind taylor(). Its operands are the point and what else the function uses, all of them
/// real. The function's one result is real too.
struct SeriesOf {
    static constexpr std::string_view name = "taylor";
    static constexpr bool lazy = true;
    SharedRecording function;
    int order;
    bool derivatives;
    DType type;
    lang::Origin origin{};
    std::vector<bool>
        mapped{};        // if not empty, those operands and the result have a batch as their first axis
    bool summed = false; // over that batch, which then has length 1 in the result

    auto attributes() const { return std::tie(function, order, derivatives, mapped, summed); }
    Array operator()(const Arrays& operands) const;

    Array run(const Arrays& operands) const;
    Array batched(const Batch& batch) const;
    Array pullback(const Reverse& reverse, int k) const;
    Array plain(const Arrays& operands) const;

    bool isMapped(std::size_t k) const { return k < mapped.size() && mapped[k]; }

    /// Those of the batch, or 1.
    std::int64_t rowsOf(const Arrays& operands) const;
    int variables() const;
};

} // namespace tessera::array
