#pragma once

#include "core/kernel/ir.h"

#include <fmt/format.h>

#include <array>

/// The words of CUDA C++ and OpenCL C: types, names and expressions. The emitter makes statements of them.
namespace tessera::kernel {

/// Everything in which the two dialects differ.
struct Spelling {
    std::string_view preamble;
    std::string_view enableF64;
    std::string_view entry; // {0} is the group size, and {1} the groups that should fit a multiprocessor
    std::string_view global;
    std::string_view shared;
    std::string_view local;       // in the type of a pointer to that
    std::string_view largeShared; // declares `slots`, of type {0} and length {1}
    std::string_view table;
    std::string_view ownTable; // within a function
    std::string_view noAlias;
    std::string_view i64;
    std::string_view u64;
    std::string_view lane;
    std::string_view group;
    std::string_view barrier;
    std::array<std::string_view, 4> reinterpretAs; // i32, i64, f32, f64
};

class SourceText {
public:
    SourceText(const Kernel& kernel, Dialect dialect);

    const Spelling& spelling() const { return spelling_; }

    void append(std::string_view text) { text_ += text; }

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments)
    {
        text_.append(4 * indent_, ' ');
        text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
    }

    void open(const std::string& head);
    void close();
    std::string take() { return std::move(text_); }

    std::string_view type(Type t) const;
    std::string name(Value value) const;
    std::string parameter(int index) const;

    /// Operand 0 and the offset.
    std::string index(const Instruction& i) const;

    /// The element that a Read or a Write means.
    std::string place(const Instruction& i) const;

    /// For an instruction that gives a value and touches no scratch.
    std::string expression(const Instruction& i) const;
    std::string folded(Folding folding, Type t, const std::string& sofar, const std::string& x) const;

    static std::string realLiteral(Type t, double x);

private:
    std::string wrapping(Type t, const std::string& a, std::string_view sign, const std::string& b) const;

    const Kernel& kernel_;
    const Spelling& spelling_;
    int indent_ = 0;
    std::string text_;
};

} // namespace tessera::kernel
