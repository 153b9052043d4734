#pragma once

#include "core/lang/syntax.h"

#include <map>

namespace tessera::taylor {

/// Functions of x, or of x and y, as one writes them on a board: one on each line, as `sin(x)`, `y = a * x`
/// or `f(t) = 1 / t`. A function that has a name serves the lines after it, and so does a line such as `k =
/// 2`.
class FunctionList {
public:
    static constexpr std::size_t mostFunctions = 6;

    struct Function {
        std::string name; // empty if it has none
        std::vector<std::string> variables;
        lang::Span span; // of its body
        lang::Expression body;
    };

    /// Throws lang::ScriptError.
    explicit FunctionList(std::string text);

    const lang::Source& source() const { return source_; }
    const std::vector<Function>& functions() const { return functions_; }

    /// The letters that nothing defines, in the order of their first use.
    const std::vector<std::string>& parameters() const { return parameters_; }

    bool hasTwoVariables() const;

    /// A script that ends with `use`. In that, `function` stands for one of the list, and takes a number, or
    /// with `inThePlane` a pair.
    std::string script(std::size_t index, bool inThePlane, const std::string& use) const;

    /// Throws an error of such a script anew, at its place in the list.
    [[noreturn]] void blame(const lang::ScriptError& error, std::size_t index) const;

private:
    struct Definition {
        std::string head; // what precedes the body in a script
        lang::Span span;
    };

    void readLine(lang::Span line);
    void collectNames(const lang::Expression& e, std::vector<std::string> bound, bool& usesY);

    lang::Source source_;
    std::vector<Function> functions_;
    std::vector<Definition> definitions_;
    std::vector<std::string> defined_;
    std::vector<std::string> parameters_;
};

/// Whether it is the name of a Greek letter, such as "omega".
bool isGreekName(std::string_view name);

} // namespace tessera::taylor
