#pragma once

#include "core/kernel/ir.h"

#include <string>

namespace tessera::cpu_jit {

/// The SIMD instructions that code is generated for.
struct VectorUnit {
    int bytes = 16;
    std::string sleefFamily; // "finz" or "cinz": the functions whose lanes do not affect each other
    std::string sleefSuffix;

    /// Picks the widest unit in a list of LLVM features such as "+avx2,+fma".
    static VectorUnit of(const std::string& triple, const std::string& features);

    /// Whether it has a multiply-add that rounds once.
    bool fuses() const { return sleefFamily == "finz"; }

    /// Work items that run together: a vector of the kernel's widest reals.
    int lanes(const kernel::Kernel& kernel) const;

    /// Vectors that run together, so that one's instructions fill the time that another waits for results.
    int ways(const kernel::Kernel& kernel) const;

    /// Vectors that take turns in each Stage. A kernel with more than one has one way.
    int turns(const kernel::Kernel& kernel) const;

    /// SLEEF's name for a function of one full vector.
    std::string functionName(kernel::Op op, Type type) const;
};

} // namespace tessera::cpu_jit
