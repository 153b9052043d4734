#pragma once

#include "core/array/runtime/emitter.h"

#include <unordered_map>

namespace tessera::array {

/// All that a kernel's code depends on: the operations, types and shapes of the expressions that it reads,
/// but not their buffers, numbers or givens. Equal outlines share a kernel, so a launch need not write or
/// hash any IR.
class Outline {
public:
    /// Writes the kernel, and gives the number of its work items.
    using Write = std::function<std::int64_t(Emitter& emitter)>;

    /// For a kernel that reads only these arrays, which must outlive the outline.
    Outline(std::string key, const Arrays& reads, Givens own = {});

    /// Runs the engine's kernel of this outline, which is written first if there is none.
    void launch(Engine& engine, const std::vector<Buffer>& outputs, double cost, const Write& write) const;

private:
    struct Part {
        const Array* array;
        std::shared_ptr<const Definition> definition;
        std::size_t firstGiven;
    };
    struct Ready;

    std::size_t add(const Array& x);
    std::string keyWithGivens() const;
    std::shared_ptr<const Ready> prepare(Engine& engine, const Write& write) const;

    std::string key_;
    std::vector<Part> parts_; // each node once, operands first
    Givens givens_;           // the launch's own, and then each part's
    std::unordered_map<const Node*, std::size_t> places_;
    bool lasting_ = true; // the key will never stand for anything else
};

/// Runs the kernel of a lambda that is an Outline::Write, in which an item takes about `cost` operations.
/// Beside the types and shapes of what it reads, it may depend only on `attributes`, as appendKey() takes
/// them, and on `givens` through Emitter::given().
template <class Attributes, class Lambda>
void launchKernel(Engine& engine, const Arrays& reads, const std::vector<Buffer>& outputs,
                  const Attributes& attributes, double cost, const Lambda& write, const Givens& givens = {})
{
    std::string key;
    appendKey(key, &typeid(Lambda));
    appendKey(key, attributes);
    Outline(std::move(key), reads, givens).launch(engine, outputs, cost, std::cref(write));
}

} // namespace tessera::array
