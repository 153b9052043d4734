#include "core/script/value.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

constexpr std::pair<const char*, DType> namedTypes[] = {
    {"bool", DType::Bool},      {"i32", DType::I32},     {"i64", DType::I64},     {"f32", DType::F32},
    {"f64", DType::F64},        {"c64", DType::C64},     {"c128", DType::C128},   {"int32", DType::I32},
    {"int64", DType::I64},      {"float32", DType::F32}, {"float64", DType::F64}, {"complex64", DType::C64},
    {"complex128", DType::C128}};

} // namespace

void Value::List::append(Value item)
{
    // Lists share their items, so x = [x, x] doubles the count at no cost until the list is used.
    constexpr std::int64_t mostLeaves = 100'000'000;
    const List* inner = item.list();
    const Array* x = item.as<Array>();
    depth = std::max(depth, inner ? inner->depth + 1 : 1);
    leaves += inner ? std::max<std::int64_t>(inner->leaves, 1) : 1;
    widest = std::max(widest, inner ? inner->widest : x ? x->dtype() : DType::Bool);
    holdsFunction |= item.holdsFunction();
    if (depth > limits::nesting)
        throw LimitError(fmt::format("lists are nested past the limit of {} levels", limits::nesting),
                         "Join arrays with concatenate.");
    if (leaves > mostLeaves)
        throw LimitError(
            fmt::format("a list and those within it are past the limit of {} items in all", mostLeaves),
            "Make a large array with full, tile or broadcast_to.");

    std::optional<Shape> own = item.shape();
    if (own &&
        (items.empty() || (shape && std::equal(own->begin(), own->end(), shape->begin() + 1, shape->end()))))
        own->insert(own->begin(), std::ssize(items) + 1);
    else
        own.reset();
    shape = std::move(own);
    stacked.reset();
    items.push_back(std::move(item));
}

Value::Value(std::vector<Value> items, bool tuple)
{
    const auto made = std::make_shared<List>(List{.items = {}, .tuple = tuple, .shape = Shape{0}});
    made->items.reserve(items.size());
    for (Value& item : items)
        made->append(std::move(item));
    contents_ = made;
}

Value::Value(std::shared_ptr<const sparse::Operator> matrix)
    : contents_(matrix->dense()), sparse_(std::move(matrix))
{
}

void Value::append(Value item)
{
    if (!list() && !(listLike_ && array().rank() > 0))
        throw InputError("only a list can be appended to", "Join arrays with concatenate.");
    if (!list())
        *this = Value(Value(arrays()).list()->items);
    auto& own = std::get<SharedList>(contents_);
    if (own.use_count() > 1)
        own = std::make_shared<List>(*own);
    own->append(std::move(item));
}

Value Value::labelled(std::int64_t label) const
{
    Value copy = *this;
    copy.label_ = label;
    return copy;
}

Value Value::listLikeIf(bool listLike) const
{
    Value copy = *this;
    copy.listLike_ = listLike;
    return copy;
}

std::optional<Shape> Value::shape() const
{
    if (const auto* x = as<Array>())
        return x->shape();
    return list() ? list()->shape : std::nullopt;
}

void Value::refuse(std::string_view wanted) const
{
    const std::string found = isNone()            ? "None"
                              : as<std::string>() ? "the text " + quote(*as<std::string>())
                              : as<Function>()    ? "the function " + quote(as<Function>()->name)
                              : as<Ellipsis>()    ? "..."
                                                  : "an array";
    throw InputError(fmt::format("expected {}, found {}", wanted, found));
}

Array Value::array() const
{
    if (const auto* x = as<Array>())
        return *x;
    if (!list())
        refuse("a number or an array");
    if (list()->stacked)
        return *list()->stacked;
    Array whole = stacked();
    if (!whole.node().trace) // which the list may outlive
        list()->stacked = whole;
    return whole;
}

Array Value::stacked() const
{
    constexpr std::int64_t mostLazyLeaves = 64;
    const List& own = *list();
    if (own.items.empty())
        return zeros({0});
    if (own.shape && own.leaves > mostLazyLeaves) // so that a refusal comes before the work on each item
        requireHostMemory(own.widest, *own.shape);
    if (!isInexact(own.widest))
        return stack(arrays());

    // Among reals, a row of plain integers is real too, and so may hold any that a real can.
    const auto isHuge = [](const Value& x) { return x.as<Array>() && x.as<Array>()->node().huge; };
    std::vector<Array> rows;
    rows.reserve(own.items.size());
    for (const Value& item : own.items) {
        if (item.list() && std::any_of(item.list()->items.begin(), item.list()->items.end(), isHuge)) {
            std::vector<Array> numbers = item.arrays();
            for (Array& x : numbers)
                x = x * 1.0;
            rows.push_back(stack(numbers));
        } else {
            rows.push_back(item.array());
        }
    }
    return stack(rows);
}

std::vector<Array> Value::arrays() const
{
    if (!list())
        return unstack(array());
    std::vector<Array> result;
    result.reserve(list()->items.size());
    for (const Value& item : list()->items)
        result.push_back(item.array());
    return result;
}

const std::string& Value::text() const
{
    if (!as<std::string>())
        refuse("text in quotes");
    return *as<std::string>();
}

const Value::Function& Value::function() const
{
    if (!as<Function>())
        refuse("a function");
    return *as<Function>();
}

DType Value::dtype() const
{
    const std::string& name = as<Function>() ? function().name : text();
    const DType real = Engine::current()->real();
    if (name == "int" || name == "float" || name == "complex")
        return name == "int"        ? DType::I64
               : name == "float"    ? real
               : real == DType::F32 ? DType::C64
                                    : DType::C128;
    for (const auto& [known, type] : namedTypes)
        if (name == known)
            return type;
    throw InputError("unknown type " + quote(name), "Use bool, i32, i64, f32, f64, c64 or c128.");
}

std::vector<std::string> Value::typeNames()
{
    std::vector<std::string> names;
    for (const auto& entry : namedTypes)
        names.emplace_back(entry.first);
    return names;
}

std::vector<Array> Value::numbers() const
{
    constexpr std::int64_t most = 1024;
    if (list())
        return arrays();
    const Array x = array();
    if (x.rank() > 1 || x.size() > most)
        throw InputError("expected a number or a short list of them, found an array of shape " +
                         describe(x.shape()));
    return x.rank() == 0 ? std::vector{x} : unstack(Array(x.toHost()));
}

std::vector<std::int64_t> Value::integers() const
{
    std::vector<std::int64_t> result;
    for (const Array& x : numbers())
        result.push_back(x.integer());
    return result;
}

std::vector<double> Value::reals() const
{
    std::vector<double> result;
    for (const Array& x : numbers())
        result.push_back(x.item());
    return result;
}

int Value::choice(const std::vector<std::string>& choices) const
{
    const auto found = std::find(choices.begin(), choices.end(), text());
    if (found == choices.end())
        throw InputError("unknown choice " + quote(text()),
                         fmt::format("Use \"{}\".", fmt::join(choices, "\", \"")));
    return static_cast<int>(found - choices.begin());
}

} // namespace tessera::array
