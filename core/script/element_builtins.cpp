// The built-in functions that work element by element.

#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/neural.h"
#include "core/array/ops/plain_integers.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/special.h"
#include "core/script/builtins.h"

#include <numbers>

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;
using Unary = Array (*)(const Array&);
using Binary = Array (*)(const Array&, const Array&);

// A single number becomes a plain integer, as in Python.
Array wholePart(const Array& x)
{
    if (x.rank() > 0 || (x.node().trace && (!x.node().weak || x.node().varies || !x.node().decidable)))
        return astype(x, DType::I64);
    if (isInexact(x.dtype()))
        return plainIntegerOf(x.item());
    return x.node().weak ? x + 0 : Array(x.integer());
}

Array inDegrees(const Array& x)
{
    return x * (180 / std::numbers::pi);
}

Array powerOfTwo(const Array& x)
{
    using std::numbers::ln2;
    return isComplex(x.dtype()) ? exp(makeComplex(real(x) * ln2, imag(x) * ln2)) : pow(2.0, x);
}

Array logaddexp2(const Array& x, const Array& y)
{
    const Array a = x * 1.0;
    const Array b = y * 1.0;
    const Array larger = where(a < b, b, a);
    const Array gap = where(isinf(a) & (a == b), 0, where(a < b, a, b) - larger);
    return larger + log1p(pow(2.0, gap)) * std::numbers::log2e;
}

Array closeness(const Values& a)
{
    const Array x = a[0].array();
    const Array y = a[1].array();
    const Array close = isclose(x, y, a[2].array(), a[3].array());
    return a[4].flag() ? close | (isnan(x) & isnan(y)) : close;
}

void addFunctionsOfOne(Table& table)
{
    // clang-format off
    const std::pair<std::string, Unary> functions[] = {
        {"exp", exp}, {"expm1", expm1}, {"log", log}, {"log1p", log1p}, {"log2", log2}, {"log10", log10},
        {"sqrt", sqrt}, {"cbrt", cbrt}, {"sin", sin}, {"cos", cos}, {"tan", tan}, {"sinh", sinh},
        {"cosh", cosh}, {"tanh", tanh}, {"asin", asin}, {"acos", acos}, {"atan", atan}, {"asinh", asinh},
        {"acosh", acosh}, {"atanh", atanh}, {"arcsin", asin}, {"arccos", acos}, {"arctan", atan},
        {"arcsinh", asinh}, {"arccosh", acosh}, {"arctanh", atanh}, {"erf", erf}, {"abs", abs},
        {"absolute", abs}, {"sign", sign}, {"floor", floor}, {"ceil", ceil}, {"trunc", trunc}, {"real", real},
        {"imag", imag}, {"conj", conj}, {"conjugate", conj}, {"isnan", isnan}, {"isinf", isinf},
        {"isfinite", isfinite}, {"negative", operator-}, {"invert", operator~}, {"int", wholePart},
        {"erfc", erfc}, {"erfcx", erfcx}, {"erfinv", erfinv}, {"ndtr", ndtr}, {"log_ndtr", logNdtr},
        {"gamma", gamma}, {"gammaln", gammaln}, {"digamma", digamma}, {"expit", sigmoid}, {"sinc", sinc},
        {"i0", i0}, {"i1", i1}, {"j0", j0}, {"j1", j1}, {"degrees", inDegrees},
        {"radians", [](const Array& x) { return x * (std::numbers::pi / 180); }},
        {"rint", [](const Array& x) { return round(isInexact(x.dtype()) ? x : x * 1.0); }},
        {"square", [](const Array& x) { return x * x; }},
        {"exp2", powerOfTwo},
        {"logical_not", [](const Array& x) { return x == 0; }},
        {"float", [](const Array& x) { return x * 1.0; }}};
    // clang-format on
    for (const auto& [name, function] : functions)
        table.emplace_back(name + "(x)", [f = function](const Values& a) { return f(a[0].array()); });
}

void addFunctionsOfTwo(Table& table)
{
    // clang-format off
    const std::pair<std::string, Binary> functions[] = {
        {"add", operator+}, {"subtract", operator-}, {"multiply", operator*}, {"divide", operator/},
        {"floor_divide", floorDivide}, {"mod", operator%}, {"remainder", operator%}, {"power", pow},
        {"pow", pow}, {"less", operator<}, {"less_equal", operator<=}, {"greater", operator>},
        {"greater_equal", operator>=}, {"equal", operator==}, {"not_equal", operator!=},
        {"left_shift", operator<<}, {"right_shift", operator>>},
        {"bitwise_and", operator&}, {"bitwise_or", operator|}, {"atan2", atan2}, {"arctan2", atan2},
        {"hypot", hypot}, {"minimum", minimum}, {"maximum", maximum}, {"copysign", copysign},
        {"logaddexp", logaddexp}, {"logaddexp2", logaddexp2}, {"betaln", betaln},
        {"logical_and", [](const Array& x, const Array& y) { return (x != 0) & (y != 0); }},
        {"logical_or", [](const Array& x, const Array& y) { return (x != 0) | (y != 0); }},
        {"logical_xor", [](const Array& x, const Array& y) { return (x != 0) != (y != 0); }},
        {"bitwise_xor", [](const Array& x, const Array& y) { return (x | y) & ~(x & y); }}};
    // clang-format on
    for (const auto& [name, function] : functions)
        table.emplace_back(name + "(a, b)",
                           [f = function](const Values& a) { return f(a[0].array(), a[1].array()); });
}

} // namespace

std::vector<Builtin> elementBuiltins()
{
    Table table;
    addFunctionsOfOne(table);
    addFunctionsOfTwo(table);
    table.emplace_back("angle(x, deg=False)", [](const Values& a) {
        return a[1].flag() ? inDegrees(angle(a[0].array())) : angle(a[0].array());
    });
    table.emplace_back("complex(real, imag=0)",
                       [](const Values& a) { return makeComplex(a[0].array(), a[1].array()); });
    table.emplace_back("round(x, decimals=0)",
                       [](const Values& a) { return round(a[0].array(), a[1].integer()); });
    table.emplace_back("astype(x, dtype)",
                       [](const Values& a) { return astype(a[0].array(), a[1].dtype()); });
    table.emplace_back("clip(x, min|a_min|low=None, max|a_max|high=None)", [](const Values& a) {
        const Array raised = a[1].isNone() ? a[0].array() : maximum(a[0].array(), a[1].array());
        return a[2].isNone() ? raised : minimum(raised, a[2].array());
    });
    table.emplace_back("where(condition, x=None, y=None)", [](const Values& a) {
        return a[1].isNone() && a[2].isNone() ? Value(nonzero(a[0].array()))
                                              : where(a[0].array(), a[1].array(), a[2].array());
    });
    table.emplace_back("isclose(a, b, rtol=0.00001, atol=0.00000001, equal_nan=False)", closeness);
    table.emplace_back("allclose(a, b, rtol=0.00001, atol=0.00000001, equal_nan=False)",
                       [](const Values& a) { return all(closeness(a)); });
    return table;
}

} // namespace tessera::array
