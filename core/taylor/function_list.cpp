#include "core/taylor/function_list.h"

#include "core/base/text.h"
#include "core/lang/lexer.h"
#include "core/lang/parser.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::taylor {
namespace {

using Syntax = lang::Expression::Kind;

bool lists(const std::vector<std::string>& names, const std::string& name)
{
    return std::ranges::count(names, name) > 0;
}

// Such as a, k2, x_0 or omega. A longer name is more likely a mistake, and is reported as unknown.
bool isLetter(const std::string& name)
{
    const std::string stem = name.substr(0, name.find_first_of("_0123456789"));
    return name != "e" && name != "pi" && (stem.size() == 1 || isGreekName(stem));
}

// The position of a line's own =, which is no comparison and stands in no brackets.
std::size_t definingSign(std::string_view line)
{
    const std::size_t at = line.find('=');
    if (at == std::string_view::npos || at == 0 || line.substr(at + 1).starts_with('=') ||
        std::string_view("<>!").find(line[at - 1]) != std::string_view::npos)
        return std::string_view::npos;
    const std::string_view head = line.substr(0, at);
    return std::ranges::count(head, '(') == std::ranges::count(head, ')') ? at : std::string_view::npos;
}

lang::Span trimmedSpan(const lang::Source& source, lang::Span span)
{
    const std::string_view kept = trim(source.slice(span));
    const auto begin = static_cast<std::uint32_t>(kept.empty() ? span.end : kept.data() - source.text.data());
    return {begin, static_cast<std::uint32_t>(begin + kept.size())};
}

// Empty lines in front keep each place where it is in the whole text.
lang::Expression expressionAt(const lang::Source& source, lang::Span span)
{
    lang::Block block;
    try {
        block = lang::parse({std::string(span.begin, '\n') + std::string(source.slice(span))});
    } catch (const lang::ScriptError& error) {
        throw lang::ScriptError(source, error.span(), error.cause(), error.remedy());
    }
    if (block.size() != 1 || block[0].kind != lang::Statement::Kind::Evaluate)
        throw lang::ScriptError(source, span, "this is not a formula", "Write one such as sin(x).");
    return std::move(block[0].value);
}

} // namespace

bool isGreekName(std::string_view name)
{
    constexpr std::string_view names[] = {"alpha", "beta",  "gamma", "delta", "epsilon", "zeta", "eta",
                                          "theta", "kappa", "mu",    "nu",    "xi",      "pi",   "rho",
                                          "sigma", "tau",   "phi",   "chi",   "psi",     "omega"};
    return std::ranges::count(names, name) > 0;
}

FunctionList::FunctionList(std::string text) : source_{std::move(text), "functions"}
{
    constexpr std::size_t mostBytes = 16 << 10;
    constexpr std::size_t mostParameters = 12;
    const std::string& all = source_.text;
    if (all.size() > mostBytes)
        throw LimitError("the functions are past the limit of 16 KiB", "Write a script on the Arrays page.");
    for (std::size_t begin = 0, end = 0; begin < all.size(); begin = end + 1) {
        end = std::min(all.find('\n', begin), all.size());
        const std::size_t code = std::min(all.find('#', begin), end);
        readLine(trimmedSpan(source_, {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(code)}));
    }
    if (functions_.empty())
        throw InputError("there is no function yet", "Type one, such as sin(x).");
    if (parameters_.size() > mostParameters)
        throw LimitError("there are more than " + counted(mostParameters, "slider"),
                         "Give some letters a value, as in a = 2.");
}

void FunctionList::readLine(lang::Span line)
{
    if (line.begin == line.end)
        return;
    Function function{.name = {}, .variables = {}, .span = line, .body = {}};
    if (const std::size_t sign = definingSign(source_.slice(line)); sign != std::string_view::npos) {
        const auto at = static_cast<std::uint32_t>(line.begin + sign);
        const lang::Expression head = expressionAt(source_, trimmedSpan(source_, {line.begin, at}));
        const auto isName = [](const lang::Expression& e) { return e.kind == Syntax::Name; };
        const bool isCall = head.kind == Syntax::Call && head.children.size() >= 2 &&
                            head.children.size() <= 3 && std::ranges::all_of(head.children, isName);
        if (!isCall && (!isName(head) || head.text == "x"))
            throw lang::ScriptError(source_, head.span, "this cannot be defined",
                                    "Write y = …, f(x) = … or f(x, y) = ….");
        function.name = isCall ? head.children[0].text : head.text;
        for (std::size_t k = 1; k < head.children.size(); ++k)
            function.variables.push_back(head.children[k].text);
        function.span = trimmedSpan(source_, {at + 1, line.end});
    }
    function.body = expressionAt(source_, function.span);

    const bool isValue =
        function.variables.empty() && !function.name.empty() && function.name != "y" && function.name != "z";
    const bool declared = !function.variables.empty();
    bool usesY = false;
    collectNames(function.body, declared ? function.variables : std::vector<std::string>{"x"}, usesY);
    if (!declared)
        function.variables = usesY ? std::vector<std::string>{"x", "y"} : std::vector<std::string>{"x"};
    if (!declared && !isValue)
        function.name.clear();

    const std::vector<lang::Token> tokens = lang::tokenize({std::string(source_.slice(function.span))});
    const bool usesX = std::ranges::any_of(tokens, [&](const lang::Token& token) {
        return source_.slice(function.span).substr(token.span.begin, token.span.end - token.span.begin) ==
               "x";
    });
    if (!function.name.empty())
        defined_.push_back(function.name);
    if (isValue && !usesX && !usesY) {
        definitions_.push_back({function.name + " = ", function.span});
        return;
    }
    if (functions_.size() == mostFunctions)
        throw lang::ScriptError(source_, line, "a plot holds at most " + counted(mostFunctions, "function"),
                                "Put a # in front of some.");
    const std::string own = fmt::format("function_{}", functions_.size());
    definitions_.push_back(
        {fmt::format("{} = {}lambda {}: ", own, function.name.empty() ? "" : function.name + " = ",
                     fmt::join(function.variables, ", ")),
         function.span});
    functions_.push_back(std::move(function));
}

void FunctionList::collectNames(const lang::Expression& e, std::vector<std::string> bound, bool& usesY)
{
    if (e.kind == Syntax::Name && !lists(bound, e.text) && !lists(defined_, e.text)) {
        if (e.text == "y")
            usesY = true;
        else if (isLetter(e.text) && !lists(parameters_, e.text))
            parameters_.push_back(e.text);
    }
    for (std::size_t k = 1; k < e.children.size(); ++k) {
        const lang::Expression& child = e.children[k];
        if (e.kind == Syntax::Lambda)
            bound.push_back(child.text);
        if (child.kind == Syntax::ForClause) {
            bound.push_back(child.children[0].text);
            for (const lang::Expression& name : child.children[0].children)
                bound.push_back(name.text);
        }
    }
    for (const lang::Expression& child : e.children)
        if (e.kind != Syntax::Call || &child != e.children.data() || child.kind != Syntax::Name)
            collectNames(child, bound, usesY);
}

bool FunctionList::hasTwoVariables() const
{
    return std::ranges::any_of(functions_, [](const Function& f) { return f.variables.size() == 2; });
}

std::string FunctionList::script(std::size_t index, bool inThePlane, const std::string& use) const
{
    std::string text;
    for (const Definition& definition : definitions_)
        text += definition.head + std::string(source_.slice(definition.span)) + "\n";
    const char* arguments = !inThePlane                               ? "at"
                            : functions_[index].variables.size() == 2 ? "at[0], at[1]"
                                                                      : "at[0]";

    // Adding to a real gives a constant or a comparison the type of any other function.
    return text + fmt::format("function = lambda at: function_{}({}) + 0.0\n", index, arguments) + use;
}

void FunctionList::blame(const lang::ScriptError& error, std::size_t index) const
{
    lang::Span place = functions_[index].span;
    std::uint32_t start = 0;
    for (const Definition& definition : definitions_) {
        start += definition.head.size();
        const std::uint32_t end = start + definition.span.end - definition.span.begin;
        if (error.span().begin >= start && error.span().end <= end)
            place = {error.span().begin - start + definition.span.begin,
                     error.span().end - start + definition.span.begin};
        start = end + 1;
    }
    throw lang::ScriptError(source_, place, error.cause(), error.remedy());
}

} // namespace tessera::taylor
