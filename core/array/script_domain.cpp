#include "core/array/script_domain.h"

#include "core/array/builtins.h"
#include "core/array/elementwise.h"
#include "core/array/linalg.h"
#include "core/array/loops.h"
#include "core/array/node.h"
#include "core/array/plain_integers.h"
#include "core/array/reductions.h"
#include "core/base/text.h"
#include "core/lang/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace tessera::array {
namespace {

using lang::Operator;
using State = lang::Loop<Value>::State;

const std::map<std::string, Builtin>& builtins()
{
    static const std::map<std::string, Builtin> all = [] {
        std::map<std::string, Builtin> table;
        for (const auto& family : {elementBuiltins(),
                                   shapeBuiltins(),
                                   algorithmBuiltins(),
                                   familyBuiltins(),
                                   {{"slider(name, low, high, step=0)", nullptr}}})
            for (const Builtin& builtin : family)
                table.emplace(builtin.name(), builtin);
        return table;
    }();
    return all;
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

Array operated(Operator op, const Array& a, const Array& b)
{
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::FloorDivide: return floorDivide(a, b);
    case Operator::Modulo: return a % b;
    case Operator::MatrixMultiply: return matmul(a, b);
    case Operator::Power: return pow(a, b);
    case Operator::Less: return a < b;
    case Operator::LessEqual: return a <= b;
    case Operator::Greater: return a > b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    case Operator::And: return a & b;
    default: return a | b;
    }
}

// A bound on the size of integers that takes no work on the device, and so is infinite for most arrays.
double boundOn(const Array& x)
{
    if (x.node().weak)
        return x.node().bound;
    const std::optional<HostArray> known = knownValues(x);
    double bound = known ? 0 : INFINITY;
    for (std::int64_t k = 0; known && k < known->size(); ++k)
        bound = std::max(bound, std::abs(known->at(k)));
    return bound;
}

// An array's integers wrap around, but those of a list are plain ones and must not.
void requireNoWrapping(Operator op, const Array& a, const Array& b)
{
    constexpr Operator growing[] = {Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Power};
    if (std::ranges::count(growing, op) == 0 ||
        operated(op == Operator::Subtract ? Operator::Add : op, boundOn(a), boundOn(b)).item() < 0x1p62)
        return;
    if (any(abs(operated(op, a * 1.0, b * 1.0)) >= 0x1p63).item() != 0)
        throw InputError("a result is too large for a list of integers, which are i64",
                         "Make them real with float(), or work on one item at a time.");
}

std::vector<Subscript> subscriptsOf(const std::vector<lang::Subscript<Value>>& at)
{
    std::vector<Subscript> result;
    result.reserve(at.size());
    for (const auto& [index, slice] : at)
        result.push_back(!index                  ? Subscript(slice)
                         : index->isNone()       ? Subscript(NewAxis())
                         : index->as<Ellipsis>() ? Subscript(Ellipsis())
                                                 : Subscript(index->array()));
    return result;
}

// For a list and one number between the brackets.
std::optional<std::int64_t> itemPicked(const Value& x, const std::vector<lang::Subscript<Value>>& at)
{
    const Array* single = at.size() == 1 && at[0].index ? at[0].index->as<Array>() : nullptr;
    if (!x.list() || !single || single->rank() > 0 || single->dtype() == DType::Bool)
        return std::nullopt;
    return lang::positionOf(single->integer(), std::ssize(x.list()->items));
}

// Whether an assignment takes the place of a list's item, or else fills it as a part of one array.
bool takesPlaceOf(const Value& item, const Value& part)
{
    const std::optional<Shape> room = item.shape();
    const std::optional<Shape> given = part.shape();
    if (!room || !given || given->size() > room->size())
        return true;
    if (room->empty()) // a long list of numbers that lie on the device would need a launch for each
        return part.array().node().definition()->as<Scalar>() != nullptr;
    const auto spreads = [](std::int64_t own, std::int64_t length) { return own == 1 || own == length; };
    return given == room || !std::equal(given->rbegin(), given->rend(), room->rbegin(), spreads);
}

// Those of a short list too.
void collectArrays(const Value& value, std::vector<Array>& arrays)
{
    constexpr std::size_t longest = 100;
    if (const auto* x = value.as<Array>())
        arrays.push_back(*x);
    else if (value.list() && value.list()->depth <= 2 && value.list()->items.size() <= longest)
        for (const Value& item : value.list()->items)
            collectArrays(item, arrays);
}

// Empty if a variable holds something else.
std::optional<LoopState> arraysIn(const State& state)
{
    LoopState arrays;
    for (const std::optional<Value>& value : state) {
        if (value && !value->as<Array>())
            return std::nullopt;
        arrays.push_back(value ? std::optional(value->array()) : std::nullopt);
    }
    return arrays;
}

// Each is like a list if its model is.
State valuesOf(const LoopState& arrays, const State& models)
{
    State state(arrays.size());
    for (std::size_t k = 0; k < arrays.size(); ++k)
        if (arrays[k])
            state[k] = Value(*arrays[k]).listLikeIf(models[k] && models[k]->isListLike());
    return state;
}

} // namespace

ScriptDomain::ScriptDomain(const Script& script) : script_(script)
{
    for (const auto& [name, value] : script.parameters)
        given_.emplace(name, numberFor(value));
    for (const auto& [name, text] : script.literals)
        given_.insert_or_assign(name, numberWritten(name, text));
    for (const auto& entry : given_)
        unused_.insert(entry.first);
    for (const auto& [name, values] : script.inputs)
        if (!lang::isIdentifier(name) ||
            !given_.emplace(name, Array(inPrecision(values, partOf(engine_->real())))).second)
            throw InputError(quote(name) + " cannot name an input",
                             "Use letters, digits and _, and no parameter's name.");
}

void ScriptDomain::locate(lang::Span)
{
    engine_->progress().check();
}

Value ScriptDomain::number(const lang::Number& number)
{
    // One node each, so that a kernel can tell that two uses of 1 - mask are the same.
    static const Array digits[] = {0, 1, 2};
    if (number.integer && *number.integer >= 0 && *number.integer < std::ssize(digits))
        return digits[*number.integer];
    if (!number.digits.empty())
        return plainInteger(number.digits);
    return number.imaginary ? Array(std::complex(0.0, number.value))
           : number.integer ? Array(*number.integer)
                            : Array(number.value);
}

Value ScriptDomain::unary(Operator op, const Value& x)
{
    return Value(op == Operator::Negate ? -x.array() : ~x.array()).listLikeIf(x.isListLike());
}

Value ScriptDomain::binary(Operator op, const Value& x, const Value& y)
{
    const Array result = operated(op, x.array(), y.array());
    const auto isPlain = [](const Value& v) { return v.isListLike() || v.array().node().weak; };
    const bool listLike = result.rank() > 0 && isPlain(x) && isPlain(y);
    if (listLike && result.dtype() == DType::I64)
        requireNoWrapping(op, x.array(), y.array());
    return Value(result).listLikeIf(listLike);
}

Value ScriptDomain::index(const Value& x, const std::vector<lang::Subscript<Value>>& at)
{
    if (const std::optional<std::int64_t> item = itemPicked(x, at))
        return x.list()->items[*item];
    const Array picked = x.array().index(subscriptsOf(at));
    const bool plain = x.isListLike() && picked.rank() == 0 && picked.dtype() == DType::I64;
    return plain ? Value(Array(picked.integer())) : Value(picked).listLikeIf(x.isListLike());
}

Value ScriptDomain::replace(const Value& x, const std::vector<lang::Subscript<Value>>& at, const Value& part)
{
    if (const std::optional<std::int64_t> item = itemPicked(x, at);
        item && (x.isRagged() || takesPlaceOf(x.list()->items[*item], part))) {
        std::vector<Value> items = x.list()->items;
        items[*item] = part;
        return Value(std::move(items));
    }
    Array whole = x.array();
    if (x.isListLike())
        whole = astype(whole, commonType({whole, part.array()}));
    return Value(whole.set(subscriptsOf(at), part.array())).listLikeIf(x.isListLike());
}

Value ScriptDomain::updated(const Value& holder, const Value& result)
{
    if (holder.isListLike())
        return result.listLikeIf(result.array().rank() > 0);
    const DType type = holder.array().dtype();
    const Array x = result.array();
    if (holder.array().rank() == 0 || isInexact(type) || x.dtype() == type)
        return result;
    // NumPy lets one element take any real, and cuts it. Here it takes one that loses nothing.
    const bool loses = x.rank() > 0 || isComplex(x.dtype()) ? isInexact(x.dtype()) || type == DType::Bool
                                                            : (astype(x, type) != x).item() != 0;
    if (loses)
        throw InputError(fmt::format("an array of {} cannot hold the {} result of this update",
                                     type == DType::Bool ? "bools" : fmt::format("{} integers", nameOf(type)),
                                     nameOf(x.dtype())),
                         "Make the array real first, as in astype(x, f64), or write x = x + y.");
    return fitted(x, type);
}

std::int64_t ScriptDomain::length(const Value& x)
{
    if (!x.list() && x.array().rank() == 0)
        throw InputError("a single number has no items", "Use range(n) to count, or a list.");
    return x.list() ? std::ssize(x.list()->items) : x.array().length(0);
}

std::optional<Value> ScriptDomain::variable(const std::string& name)
{
    unused_.erase(name);
    for (const auto* names : {&std::as_const(given_), &constants()})
        if (const auto found = names->find(name); found != names->end())
            return found->second;
    return name == "..." ? std::optional(Value(Ellipsis())) : std::nullopt;
}

Value ScriptDomain::call(const std::string& function, const lang::Arguments<Value>& arguments)
{
    const Builtin& builtin = builtins().at(function);
    if (function != "slider")
        return builtin.call(arguments);
    const Values a = builtin.bind(arguments);
    return slide({a[0].text(), a[1].real(), a[2].real(), a[3].real()});
}

Value ScriptDomain::slide(Slider slider)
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

std::vector<std::string> ScriptDomain::variableNames() const
{
    std::vector<std::string> names = constantNames();
    for (const auto& entry : given_)
        names.push_back(entry.first);
    return names;
}

const std::vector<std::string>& ScriptDomain::functionNames() const
{
    static const std::vector<std::string> names = [] {
        std::vector<std::string> list;
        for (const auto& entry : builtins())
            list.push_back(entry.first);
        return list;
    }();
    return names;
}

bool ScriptDomain::run(const lang::Loop<Value>& loop, State& state)
{
    const auto fuse = [&](const lang::Range& steps) {
        std::optional<LoopState> arrays = arraysIn(state);
        if (!arrays)
            return Fusing::NotYet;
        State traced = state;
        const Fusing verdict = fuseLoop(steps, *arrays, [&](const Array& index, const LoopState& before) {
            traced = loop.body(index, valuesOf(before, state));
            const std::optional<LoopState> after = arraysIn(traced);
            if (!after)
                throw InputError("a fused loop's variables are arrays");
            return *after;
        });
        if (verdict == Fusing::Done)
            state = valuesOf(*arrays, traced);
        return verdict;
    };
    driveLoop(loop.steps, fuse, [&](std::int64_t index, bool settling) {
        state = loop.body(Array(index), state);
        std::vector<Array> carried;
        for (std::size_t k = 0; k < state.size() && settling; ++k)
            if (loop.carried[k] && state[k])
                collectArrays(*state[k], carried);
        settle(std::move(carried));
    });
    return true;
}

std::optional<Value> ScriptDomain::function(const std::string& name,
                                            const std::function<Value(const lang::Arguments<Value>&)>& call)
{
    return Value(Value::Function{name, call});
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
