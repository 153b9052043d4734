#include "core/script/operators.h"

#include "core/array/arrays.h"
#include "core/array/graph/trace.h"
#include "core/base/text.h"
#include "core/script/builtins.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

using lang::Operator;

Array operated(Operator op, const Array& a, const Array& b)
{
    switch (op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::Divide: return a / b;
    case Operator::FloorDivide: return floorDivide(a, b);
    case Operator::Modulo: return a % b;

    case Operator::Power: return pow(a, b);
    case Operator::Less: return a < b;
    case Operator::LessEqual: return a <= b;
    case Operator::Greater: return a > b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::Equal: return a == b;
    case Operator::NotEqual: return a != b;
    case Operator::ShiftLeft: return a << b;
    case Operator::ShiftRight: return a >> b;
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

    if (std::ranges::count(growing, op) == 0 || !a.node().decidable || !b.node().decidable ||
        operated(op == Operator::Subtract ? Operator::Add : op, boundOn(a), boundOn(b)).item() < 0x1p62)
        return;
    if (any(abs(operated(op, a * 1.0, b * 1.0)) >= 0x1p63).item() != 0)
        throw InputError("a result is too large for a list of integers, which are i64",
                         "Make them real with float(), or work on one item at a time.");
}

std::vector<Subscript> subscriptsOf(const ValueSubscripts& at)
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
std::optional<std::int64_t> itemPicked(const Value& x, const ValueSubscripts& at)
{
    const Array* single = at.size() == 1 && at[0].index ? at[0].index->as<Array>() : nullptr;
    if (!x.list() || !single || single->rank() > 0 || single->dtype() == DType::Bool ||
        !single->node().decidable)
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
        return part.array().node().definition()->as<Scalar>() || isTransforming();
    const auto spreads = [](std::int64_t own, std::int64_t length) { return own == 1 || own == length; };
    return given == room || !std::equal(given->rbegin(), given->rend(), room->rbegin(), spreads);
}

// Text and None compare with each other, and are unlike any number.
std::optional<bool> areSameWords(const Value& x, const Value& y)
{
    if (x.isNone() || y.isNone())
        return x.isNone() && y.isNone();
    if (x.as<std::string>() || y.as<std::string>())
        return x.as<std::string>() && y.as<std::string>() && x.text() == y.text();
    return std::nullopt;
}

// reshape(2, 3) and reshape([2, 3]) are the same as methods.
Value methodOf(const Value& x, const Builtin& function)
{
    const auto call = [x, &function](Arguments arguments) {
        if (arguments.positional.size() > 1 &&
            (function.name() == "reshape" || function.name() == "transpose"))
            arguments.positional = {Value(arguments.positional)};
        arguments.positional.insert(arguments.positional.begin(), x);
        return function.call(arguments);
    };
    return Value(Value::Function{function.name(), call});
}

} // namespace

Value unary(Operator op, const Value& x)
{
    if (op == Operator::Not)
        return ~truthOf(x);
    return Value(op == Operator::Negate ? -x.array() : ~x.array()).listLikeIf(x.isListLike());
}

Value binary(Operator op, const Value& x, const Value& y)
{
    const bool negated = op == Operator::NotEqual || op == Operator::IsNot;
    if (const std::optional<bool> same = areSameWords(x, y);
        same && (negated || op == Operator::Equal || op == Operator::Is))
        return Array(*same != negated);
    if (op == Operator::Is || op == Operator::IsNot)
        throw InputError("'is' compares only with None", "Use == for numbers.");
    const Array result =
        op == Operator::MatrixMultiply ? productOf(x, y, matmul) : operated(op, x.array(), y.array());
    const auto isPlain = [](const Value& v) { return v.isListLike() || v.array().node().weak; };
    const bool listLike = result.rank() > 0 && isPlain(x) && isPlain(y);
    if (listLike && result.dtype() == DType::I64)
        requireNoWrapping(op, x.array(), y.array());
    return Value(result).listLikeIf(listLike);
}

Value indexed(const Value& x, const ValueSubscripts& at)
{
    if (const std::optional<std::int64_t> item = itemPicked(x, at))
        return x.list()->items[*item];
    if (x.isRagged() && at.size() == 1 && !at[0].index) {
        const lang::Range range = at[0].slice.within(lengthOf(x));
        std::vector<Value> items;
        items.reserve(range.count);
        for (std::int64_t k = 0; k < range.count; ++k)
            items.push_back(x.list()->items[range[k]]);
        return Value(std::move(items), x.list()->tuple);
    }
    const Array picked = x.array().index(subscriptsOf(at));
    const bool plain =
        x.isListLike() && picked.rank() == 0 && picked.dtype() == DType::I64 && picked.node().decidable;
    return plain ? Value(Array(picked.integer())) : Value(picked).listLikeIf(x.isListLike());
}

Value replaced(Value x, const ValueSubscripts& at, const Value& part)
{
    if (const std::optional<std::int64_t> item = itemPicked(x, at);
        item && (x.isRagged() || takesPlaceOf(x.list()->items[*item], part))) {
        std::vector<Value> items = x.list()->items;
        items[*item] = part;
        return Value(std::move(items), x.list()->tuple);
    }
    const bool listLike = x.isListLike();
    Array whole = std::exchange(x, {}).array();
    if (listLike)
        whole = astype(whole, commonType({whole, part.array()}));
    return Value(whole.set(subscriptsOf(at), part.array())).listLikeIf(listLike);
}

Value updated(const Value& holder, const Value& result)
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

std::int64_t lengthOf(const Value& x)
{
    if (!x.list() && x.array().rank() == 0)
        throw InputError("a single number has no items", "Use range(n) to count, or a list.");
    return x.list() ? std::ssize(x.list()->items) : x.array().length(0);
}

Value itemOf(const Value& x, std::int64_t k)
{
    return indexed(x, {{Array(k)}});
}

Value attributeOf(const Value& x, const std::string& name)
{
    const auto call = [&](const char* function) { return builtins().at(function).call({{x}, {}}); };
    if (name == "T")
        return call("transpose");
    if (name == "shape" || name == "ndim" || name == "size" || name == "real" || name == "imag")
        return call(name.c_str());
    if (name == "dtype")
        return Value(std::string(nameOf(asarray(x.array()).dtype())));
    if (name == "sort" || name == "append") // which in Python change their array or list, and give nothing
        throw InputError(quote(name) + " cannot be used as a method here",
                         name == "sort" ? "Write x = sort(x)."
                                        : "Write x.append(item) on a line of its own.");
    if (const auto found = builtins().find(name); found != builtins().end())
        return methodOf(x, found->second);
    throw InputError(
        "unknown attribute " + quote(name),
        suggest(name, {"T", "shape", "ndim", "size", "dtype"}, "Any built-in function is a method too."));
}

Array truthOf(const Value& x)
{
    if (x.list() || x.isNone() || x.as<std::string>())
        return x.list() ? !x.list()->items.empty() : !x.isNone() && !x.text().empty();
    const Array number = x.array();
    if (number.size() != 1)
        throw InputError("an array of shape " + describe(number.shape()) + " is neither true nor false",
                         "Use any() or all(), or choose element by element with where(), & and |.");
    const Array single = reshape(number, {});
    return single.dtype() == DType::Bool ? single : single != 0;
}

Value either(const Array& condition, const Value& x, const Value& y)
{
    if (x.list() && y.list() && x.list()->items.size() == y.list()->items.size()) {
        if (x.list() == y.list())
            return x;
        std::vector<Value> items;
        items.reserve(x.list()->items.size());
        for (std::size_t k = 0; k < x.list()->items.size(); ++k)
            items.push_back(either(condition, x.list()->items[k], y.list()->items[k]));
        return Value(std::move(items), x.list()->tuple);
    }
    const auto* f = x.as<Value::Function>();
    const auto* g = y.as<Value::Function>();
    if (areSameWords(x, y).value_or(false) || (f && g && f->identity == g->identity))
        return x;
    if (!x.shape() || x.shape() != y.shape())
        throw InputError(
            "the members of a batch take different branches here, which give values of different forms",
            "Make both give arrays of one shape.");
    const Array first = x.array();
    const Array second = y.array();
    return first.handle() == second.handle() ? x : Value(where(condition, first, second));
}

Array productOf(const Value& x, const Value& y, Array (*dense)(const Array&, const Array&))
{
    const auto suits = [](const Value& other) {
        return other.array().rank() == 1 || other.array().rank() == 2;
    };
    if (x.matrix() && suits(y))
        return x.matrix()->multiply(y.array());
    if (y.matrix() && suits(x))
        return transpose(y.matrix()->transposed()->multiply(transpose(x.array())));
    return dense(x.array(), y.array());
}

} // namespace tessera::array
