#include "core/script/builtins.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/base/text.h"
#include "core/script/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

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

const std::map<std::string, Value>& constants()
{
    static const std::map<std::string, Value> all = [] {
        std::map<std::string, Value> table{{"pi", Array(std::numbers::pi)},
                                           {"e", Array(std::numbers::e)},
                                           {"inf", Array(INFINITY)},
                                           {"nan", Array(NAN)},
                                           {"True", Array(true)},
                                           {"False", Array(false)},
                                           {"None", {}},
                                           {"newaxis", {}}};
        for (const std::string& name : Value::typeNames())
            table.emplace(name, Value(name));
        return table;
    }();
    return all;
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

std::size_t Builtin::positionOf(std::string_view name) const
{
    const auto answers = [&](const Parameter& p) { return std::ranges::count(p.names, name) > 0; };
    return std::ranges::find_if(parameters_, answers) - parameters_.begin();
}

std::vector<std::vector<std::string>> Builtin::parameterNames() const
{
    std::vector<std::vector<std::string>> names(parameters_.size());
    std::ranges::transform(parameters_, names.begin(), &Parameter::names);
    return names;
}

Values Builtin::bind(const Arguments& arguments) const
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
    for (const auto& [name, value] : arguments.named) {
        const std::size_t k = positionOf(name);
        if (k == slots.size() || slots[k])
            refuse("argument " + quote(name) + " is unknown or given twice");
        slots[k] = parameters_[k].gathers ? Value(Values{value}) : value;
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

const std::map<std::string, Builtin>& builtins()
{
    static const std::map<std::string, Builtin> all = [] {
        std::map<std::string, Builtin> table;
        for (const auto family : {elementBuiltins, shapeBuiltins, algorithmBuiltins, familyBuiltins,
                                  imageBuiltins, sequenceBuiltins, transformBuiltins, drawingBuiltins})
            for (const Builtin& builtin : family())
                table.emplace(builtin.name(), builtin);
        // A script's environment has the one that works.
        table.emplace("slider", Builtin("slider(name, low, high, step=0)", [](const Values&) -> Value {
                          throw InputError("a formula has no slider()", "Name a parameter.");
                      }));
        return table;
    }();
    return all;
}

std::optional<Value> builtinNamed(const std::string& name)
{
    // A series has them to more digits than a double does.
    if (isRecordingRoundings() && (name == "pi" || name == "e"))
        return name == "pi" ? acos(-1.0) : exp(1.0);
    if (const auto found = constants().find(name); found != constants().end())
        return found->second;
    if (const auto found = builtins().find(name); found != builtins().end())
        return Value(Value::Function{
            name, [&f = found->second](const Arguments& arguments) { return f.call(arguments); }});
    return name == "..." ? std::optional(Value(Ellipsis())) : std::nullopt;
}

const std::vector<FunctionHelp>& functionHelp()
{
    static const std::vector<FunctionHelp> help = [] {
        std::vector<FunctionHelp> list;
        for (const auto& [name, builtin] : builtins())
            list.push_back({name, builtin.signature()});
        return list;
    }();
    return help;
}

const std::vector<std::string>& constantNames()
{
    static const std::vector<std::string> names = [] {
        std::vector<std::string> list;
        for (const auto& entry : constants())
            list.push_back(entry.first);
        return list;
    }();
    return names;
}

} // namespace tessera::array
