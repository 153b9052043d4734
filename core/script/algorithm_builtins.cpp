// The built-in functions that reduce, scan, sort, search and count.

#include "core/array/arrays.h"
#include "core/array/ops/plain_integers.h"
#include "core/script/builtins.h"

#include <numeric>

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;
using Reducer = Array (*)(const Array&, const Over&);

// Those of a signature that starts (x, axis, keepdims).
Over reducedAxesIn(const Values& a)
{
    return {a[1].optional(&Value::integers), a[2].flag()};
}

// A `dtype=` is that in which the work is done, and that of the result.
Array inType(const Array& x, const Value& type)
{
    return type.isNone() ? x : astype(x, type.dtype());
}

// The sum or product of a whole list of plain integers is one too, so it does not wrap around.
Array totalOf(const Values& a, bool product)
{
    const Value::List* list = a[0].list();
    const bool flat = list && list->depth == 1 && !list->items.empty();
    if (flat && a[1].isNone() && !a[2].flag() && a[3].isNone())
        if (const std::vector<Array> items = a[0].arrays(); arePlainIntegers(items))
            return product ? std::accumulate(items.begin(), items.end(), Array(1), std::multiplies())
                           : std::accumulate(items.begin(), items.end(), Array(0));
    const Array x = inType(a[0].array(), a[3]);
    return inType(product ? prod(x, reducedAxesIn(a)) : sum(x, reducedAxesIn(a)), a[3]);
}

Array extremeOf(const Values& a, bool greatest)
{
    const Array x = a[0].array();
    const std::string name = greatest ? "max" : "min";
    if (x.rank() == 0 && !a[1].isNone())
        throw InputError("the second argument of " + name + " is an axis",
                         "To compare two values, use " + name + "imum.");
    const Over over = reducedAxesIn(a);
    if (a[3].isNone())
        return greatest ? max(x, over) : min(x, over);
    const Array initial = fitted(a[3].array(), asarray(x).dtype());
    if (reducedCount(x, over) == 0)
        return full(sum(x, over).shape(), initial);
    return greatest ? maximum(max(x, over), initial) : minimum(min(x, over), initial);
}

// What is put before and after an axis may be one number.
Array differences(const Values& a)
{
    const Array x = a[0].array();
    Shape layer = x.shape();
    layer[axisOf(a[2].integer(), x.rank())] = 1;
    std::vector<Array> parts;
    for (const Value& part : {a[3], a[0], a[4]})
        if (!part.isNone())
            parts.push_back(part.array().rank() == 0 ? full(layer, part.array()) : part.array());
    return diff(a[1].integer() == 0 ? x : concatenate(parts, a[2].integer()), a[1].integer(), a[2].integer());
}

// The row-major position at which each of the values first occurs in x.
Array firstPlacesOf(const Array& values, const Array& x)
{
    return elementsAt(argsort(ravel(x)), searchsorted(sort(ravel(x)), values));
}

Value distinctValues(const Values& a)
{
    const Array x = a[0].array();
    std::vector<Array> results{unique(x)};
    if (a[1].flag())
        results.push_back(firstPlacesOf(results[0], x));
    if (a[2].flag())
        results.push_back(searchsorted(results[0], x));
    if (a[3].flag())
        results.push_back(diff(pad(searchsorted(sort(ravel(x)), results[0], Side::Right), {{1, 0}})));
    return results.size() == 1 ? Value(results[0]) : Value(results);
}

void addReductions(Table& table)
{
    const std::pair<std::string, Reducer> plain[] = {
        {"any", any},
        {"all", all},
        {"argmin", argmin},
        {"argmax", argmax},
        {"median", median},
        {"logsumexp", logsumexp},
        {"count_nonzero", [](const Array& x, const Over& over) { return sum(x != 0, over); }}};
    for (const auto& [name, function] : plain)
        table.emplace_back(name + "(x, axis=None, keepdims=False)",
                           [f = function](const Values& a) { return f(a[0].array(), reducedAxesIn(a)); });
    table.emplace_back("sum(x, axis=None, keepdims=False, dtype=None)",
                       [](const Values& a) { return totalOf(a, false); });
    table.emplace_back("prod(x, axis=None, keepdims=False, dtype=None)",
                       [](const Values& a) { return totalOf(a, true); });
    table.emplace_back("mean(x, axis=None, keepdims=False, dtype=None)", [](const Values& a) {
        return inType(mean(inType(a[0].array(), a[3]), reducedAxesIn(a)), a[3]);
    });
    table.emplace_back("min(x, axis=None, keepdims=False, initial=None)",
                       [](const Values& a) { return extremeOf(a, false); });
    table.emplace_back("max(x, axis=None, keepdims=False, initial=None)",
                       [](const Values& a) { return extremeOf(a, true); });
    table.emplace_back("reduce(f, x, initial=None, axis=None, associative=False)", [](const Values& a) {
        const auto f = [&given = a[0].function()](const Array& x, const Array& y) {
            return given.call({{x, y}, {}}).array();
        };
        return reduce(f, a[1].array(), a[2].optional(&Value::array),
                      {a[3].optional(&Value::integer), a[4].flag()});
    });
}

Value intersectionIn(const Values& a)
{
    const Array values = intersect1d(a[0].array(), a[1].array());
    if (!a[3].flag())
        return values;
    return Arrays{values, firstPlacesOf(values, a[0].array()), firstPlacesOf(values, a[1].array())};
}

// As in NumPy, values that are said to be unique keep their order.
Array differenceOfSetsIn(const Values& a)
{
    const Array values = ravel(a[0].array());
    return a[2].flag() ? values[~isin(values, a[1].array())] : setdiff1d(values, a[1].array());
}

void addSetsAndCounts(Table& table)
{
    table.emplace_back("isin(element, test_elements, assume_unique=False, invert=False)",
                       [](const Values& a) {
                           const Array found = isin(a[0].array(), a[1].array());
                           return a[3].flag() ? ~found : found;
                       });
    table.emplace_back("union1d(ar1, ar2)",
                       [](const Values& a) { return union1d(a[0].array(), a[1].array()); });
    table.emplace_back("intersect1d(ar1, ar2, assume_unique=False, return_indices=False)", intersectionIn);
    table.emplace_back("setdiff1d(ar1, ar2, assume_unique=False)", differenceOfSetsIn);
    table.emplace_back("setxor1d(ar1, ar2, assume_unique=False)",
                       [](const Values& a) { return setxor1d(a[0].array(), a[1].array()); });
    table.emplace_back("bincount(x, weights=None, minlength=0)", [](const Values& a) {
        return bincount(a[0].array(), a[1].optional(&Value::array), a[2].integer());
    });
    table.emplace_back("topk(x|input, k, axis|dim=-1, largest=True, sorted=True)", [](const Values& a) {
        const auto [values, indices] = topk(a[0].array(), a[1].integer(), a[2].integer(), a[3].flag());
        return Arrays{values, indices};
    });
}

} // namespace

std::vector<Builtin> algorithmBuiltins()
{
    Table table;
    addReductions(table);
    addSetsAndCounts(table);
    const std::pair<std::string, decltype(&cumsum)> scans[] = {{"cumsum", cumsum}, {"cumprod", cumprod}};
    for (const auto& [name, function] : scans)
        table.emplace_back(name + "(x, axis=None, dtype=None)", [f = function](const Values& a) {
            return inType(f(inType(a[0].array(), a[2]), a[1].optional(&Value::integer)), a[2]);
        });
    table.emplace_back("diff(x, n=1, axis=-1, prepend=None, append=None)", differences);
    const std::pair<std::string, decltype(&sort)> sorts[] = {{"sort", sort}, {"argsort", argsort}};
    for (const auto& [name, function] : sorts) // every kind is stable
        table.emplace_back(
            name + "(x, axis=-1, kind=\"stable\", stable=True)", [f = function](const Values& a) {
                return a[1].isNone() ? f(ravel(a[0].array()), 0) : f(a[0].array(), a[1].integer());
            });
    table.emplace_back("unique(x, return_index=False, return_inverse=False, return_counts=False)",
                       distinctValues);
    table.emplace_back("searchsorted(sorted|a, values|v, side=\"left\")", [](const Values& a) {
        return searchsorted(a[0].array(), a[1].array(), static_cast<Side>(a[2].choice({"left", "right"})));
    });
    return table;
}

} // namespace tessera::array
