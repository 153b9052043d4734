#include "core/array/builtins.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::array {
namespace {

Value valueOf(const std::string& text)
{
    if (text == "None")
        return {};
    if (text == "True" || text == "False")
        return Array(text == "True");
    if (text.starts_with('"'))
        return Value(text.substr(1, text.size() - 2));
    const double x = *parseNumber(text);
    return text.find('.') == std::string::npos ? Array(static_cast<std::int64_t>(x)) : Array(x);
}

std::vector<std::string> piecesOf(std::string_view text, std::string_view separators)
{
    std::vector<std::string> pieces;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        pieces.emplace_back(trim(text.substr(start, end - start)));
    }
    return pieces;
}

} // namespace

Builtin::Builtin(const std::string& signature, std::function<Value(const Values&)> run)
    : name_(signature.substr(0, signature.find('('))), run_(std::move(run))
{
    std::vector<std::string> shown;
    for (const std::string& item : piecesOf(signature.substr(name_.size() + 1), ",)")) {
        const bool gathers = item.starts_with('*');
        const std::size_t equals = std::min(item.find('='), item.size());
        parameters_.push_back({piecesOf(item.substr(gathers, equals - gathers), "|"),
                               item.substr(std::min(equals + 1, item.size())), gathers});
        shown.push_back(item.substr(0, std::min(item.find('|'), equals)) + item.substr(equals));
    }
    signature_ = fmt::format("{}({})", name_, fmt::join(shown, ", "));
}

Values Builtin::bind(const lang::Arguments<Value>& arguments) const
{
    const auto refuse = [&](const std::string& cause) {
        throw InputError(cause, "Write " + signature_ + ".");
    };
    std::vector<std::optional<Value>> slots(parameters_.size());
    auto next = arguments.positional.begin();
    const auto end = arguments.positional.end();
    for (std::size_t k = 0; k < slots.size() && next != end; ++k)
        slots[k] = parameters_[k].gathers ? Value(Values(std::exchange(next, end), end)) : *next++;
    if (next != end)
        refuse(fmt::format("{} takes at most {}, not {}", name_, counted(slots.size(), "argument"),
                           arguments.positional.size()));
    for (const auto& argument : arguments.named) {
        const auto found = std::find_if(parameters_.begin(), parameters_.end(), [&](const Parameter& p) {
            return std::ranges::count(p.names, argument.first) > 0;
        });
        if (found == parameters_.end() || slots[found - parameters_.begin()])
            refuse("argument " + quote(argument.first) + " is unknown or given twice");
        slots[found - parameters_.begin()] =
            found->gathers ? Value(Values{argument.second}) : argument.second;
    }
    Values values;
    values.reserve(slots.size());
    for (std::size_t k = 0; k < slots.size(); ++k) {
        const Parameter& p = parameters_[k];
        if (!slots[k] && !p.gathers && p.fallback.empty())
            refuse("argument " + quote(p.names[0]) + " is missing");
        values.push_back(slots[k] ? *slots[k] : p.gathers ? Value(Values()) : valueOf(p.fallback));
    }
    return values;
}

} // namespace tessera::array
