#include "core/script/script_environment.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/plain_integers.h"
#include "core/base/text.h"
#include "core/lang/lexer.h"
#include "core/script/builtins.h"

#include <cmath>

namespace tessera::array {
namespace {

// An integer if it is whole.
Array numberFor(double x)
{
    return x == std::floor(x) && std::fabs(x) < 0x1p53 && !(x == 0 && std::signbit(x))
               ? Array(static_cast<std::int64_t>(x))
               : Array(x);
}

// As Python would read it.
Array numberWritten(const std::string& name, std::string_view text)
{
    const std::size_t signs = text.starts_with('+') || text.starts_with('-');
    if (text.size() > signs && text.find_first_not_of("0123456789", signs) == std::string_view::npos)
        return plainInteger(std::string(text.substr(text.starts_with('+'))));
    if (const std::optional<double> x = parseNumber(text))
        return *x;
    throw InputError("the parameter " + quote(name) + " is " + quote(text) + ", which is not a number");
}

Array inPrecision(const Array& x, Type precision)
{
    return precision == Type::F32 && partOf(x.dtype()) == Type::F64
               ? astype(x, isComplex(x.dtype()) ? DType::C64 : DType::F32)
               : x;
}

} // namespace

ScriptEnvironment::ScriptEnvironment(const Script& script) : script_(script)
{
    for (const auto& [name, value] : script.parameters)
        given_.emplace(name, numberFor(value));
    for (const auto& [name, text] : script.literals)
        given_.insert_or_assign(name, numberWritten(name, text));
    for (const auto& entry : given_)
        unused_.insert(entry.first);
    for (const auto& [name, values] : script.inputs)
        addInput(name, inPrecision(values, partOf(Engine::current()->real())));
    for (const auto& [name, matrix] : script.matrices)
        addInput(name, Value(sparse::Operator::create(matrix)));
}

void ScriptEnvironment::addInput(const std::string& name, Value value)
{
    if (!lang::isIdentifier(name) || !given_.emplace(name, std::move(value)).second)
        throw InputError(quote(name) + " cannot name an input",
                         "Use letters, digits and _, and no parameter's name.");
}

std::optional<Value> ScriptEnvironment::find(const std::string& name, const Scope&)
{
    if (const auto found = given_.find(name); found != given_.end()) {
        unused_.erase(name);
        return found->second;
    }
    if (name != "slider")
        return drawingFunction(name, drawing_);
    return Value(Value::Function{name, [this](const Arguments& arguments) {
                                     const Values a = builtins().at("slider").bind(arguments);
                                     return slide({a[0].text(), a[1].real(), a[2].real(), a[3].real()});
                                 }});
}

std::vector<std::string> ScriptEnvironment::names() const
{
    std::vector<std::string> all;
    all.reserve(given_.size());
    for (const auto& entry : given_)
        all.push_back(entry.first);
    return all;
}

Value ScriptEnvironment::slide(Slider slider)
{
    if (!(slider.low <= slider.high && std::isfinite(slider.high - slider.low) && slider.step >= 0 &&
          std::isfinite(slider.step)))
        throw InputError("a slider needs a finite, rising range, and a step from 0 up");
    const bool given = script_.parameters.contains(slider.name) || script_.literals.contains(slider.name);
    unused_.erase(slider.name);
    const double half = (slider.high - slider.low) / 2;
    slider.value = given             ? given_.at(slider.name).real()
                   : slider.step > 0 ? slider.low + slider.step * std::floor(half / slider.step)
                                     : slider.low / 2 + slider.high / 2;
    if (std::none_of(sliders_.begin(), sliders_.end(),
                     [&](const Slider& s) { return s.name == slider.name; }))
        sliders_.push_back(slider);
    const bool whole =
        slider.step > 0 && slider.step == std::floor(slider.step) && slider.low == std::floor(slider.low);
    if (whole && script_.literals.contains(slider.name))
        return given_.at(slider.name);
    return whole ? numberFor(slider.value) : Array(slider.value);
}

} // namespace tessera::array
