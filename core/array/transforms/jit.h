#pragma once

#include "core/array/graph/trace.h"
#include "core/array/runtime/replay.h"

namespace tessera::array {

/// A function that is traced once, for arguments of certain types, and whose series are planned once. What
/// else it uses keeps the value that it had then. Several threads may call it at once.
class Jit {
public:
    /// On the current engine.
    Jit(const ArrayFunction& f, const std::vector<ArrayType>& types);

    /// Whether it uses arrays that a loop around it is tracing, and so serves for this step alone.
    bool isFleeting() const;

    /// The results are evaluated.
    Arrays operator()(Arrays arguments);

private:
    Arrays called(Arrays arguments) const;

    std::shared_ptr<Engine> engine_ = Engine::current();
    Recorded recorded_;
    std::mutex replaying_;
    Replay replay_;
};

} // namespace tessera::array
