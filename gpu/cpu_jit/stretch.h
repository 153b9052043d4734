#pragma once

#include "gpu/cpu_jit/vector_unit.h"

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <optional>

namespace tessera::cpu_jit {

/// A run of columns in which some comparisons of the column keep their answers, as those of a slice, a roll
/// or a padding do. They are then worked out once, before it, and an index that they choose is linear in it.
class Stretch {
public:
    /// A value is `first` in the first column, and changes by `slope`, which is -1, 0 or 1, with each further
    /// one.
    struct Line {
        llvm::Value* first;
        llvm::Value* slope;
        bool varies = false; // the slope may be other than 0
        bool mayFall = false;
    };

    /// Gives a uniform value if that is known before the stretch, and else null.
    using Uniforms = std::function<llvm::Value*(kernel::Value)>;

    /// Begins one at the builder's place, which at most goes on to the column `end`.
    Stretch(llvm::IRBuilder<>& b, const kernel::Kernel& kernel, const VectorUnit& unit, Uniforms uniforms,
            llvm::Value* item, llvm::Value* column, llvm::Value* end);

    llvm::Value* column() const { return column_; }
    /// The column after its last. It comes nearer with each comparison that lineOf() takes up, even later on.
    llvm::Value* end() const { return end_; }

    /// Nothing if the value is no such line.
    std::optional<Line> lineOf(kernel::Value value);

    /// For work that is done once, before the stretch.
    llvm::IRBuilder<>& ahead() { return ahead_; }

private:
    std::optional<Line> derive(const kernel::Instruction& i);
    void endBeforeChange(kernel::Op comparison, const Line& left, const Line& right);

    const kernel::Kernel& kernel_;
    const VectorUnit& unit_;
    Uniforms uniforms_;
    llvm::Value* item_;
    llvm::Value* column_;
    llvm::Instruction* later_; // how many columns follow the first
    llvm::Value* end_;
    llvm::IRBuilder<> ahead_;
    std::map<std::int32_t, std::optional<Line>> lines_;
};

} // namespace tessera::cpu_jit
