#pragma once

#include "core/array/graph/primitive.h"

namespace tessera::array {

/// The same values, perhaps in another type or broadcast to a larger shape.
struct Copy {
    static constexpr std::string_view name = "astype";
    DType type;
    bool fromReals = false; // to integers

    auto attributes() const { return std::tie(type, fromReals); }
    Element map(Emitter&, std::span<const Element> e) const { return cast(e[0], type); }
    static Array pullback(const Reverse& reverse, int) { return reverse.g(); }

    Term term(const Terms& x) const
    {
        if (type == DType::Bool)
            return select(equal(x[0], x[0].like(0)), x[0].like(0), x[0].like(1));
        return fromReals ? function(kernel::Op::Trunc, x[0]) : x[0];
    }
};

} // namespace tessera::array
