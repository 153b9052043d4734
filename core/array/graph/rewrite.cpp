#include "core/array/graph/rewrite.h"

#include "core/array/graph/copy.h"
#include "core/array/ops/operation.h"
#include "core/array/ops/reduce.h"
#include "core/array/transforms/series_of.h"

#include <cmath>

namespace tessera::array {
namespace {

// The complex z, if x is abs(z) and has not been worked out.
std::optional<Array> complexWithin(const Array& x)
{
    const auto definition = x.node().definition();
    const auto* made = definition->madeBy<Elementwise>();
    return made && made->rule == &absRule && isComplex(made->type)
               ? std::optional(definition->operands[0].array)
               : std::nullopt;
}

// The largest number whose rounded root is at most t or, if `strictly`, below t.
template <class Real>
double squareBound(Real t, bool strictly)
{
    const Real root = strictly ? std::nextafter(t, Real(0)) : t;
    Real square = root * root;
    while (std::sqrt(square) <= root)
        square = std::nextafter(square, Real(INFINITY));
    while (std::sqrt(square) > root)
        square = std::nextafter(square, Real(0));
    return square;
}

// Whether the squared size of z is above a number, or else at most that.
struct SquareTest {
    static constexpr std::string_view name = "a comparison of abs";
    bool above;

    auto attributes() const { return above; }

    Element map(Emitter&, std::span<const Element> e) const
    {
        const Element re = e[0].realPart();
        const Element im = e[0].imagPart();
        if (!above)
            return re * re + im * im <= e[1];
        // Infinity wins over NaN, and the bits that those two share are infinity's.
        const Element shared = reinterpret(reinterpret(re) & reinterpret(im));
        return (e[1] < re * re + im * im) | (magnitude(shared) == INFINITY);
    }

    Term term(const Terms& x) const
    {
        const Term square = x[0].realPart() * x[0].realPart() + x[0].imagPart() * x[0].imagPart();
        return above ? less(x[1], square) : lessEqual(square, x[1]);
    }
};

// abs(z) < t for a moderate t: the square gives the same answer in every case, and needs neither scaling nor
// a root.
std::optional<Array> comparedBySquare(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto* test = operation.primitive->as<Elementwise>();
    if (!test || (test->rule != &lessRule && test->rule != &lessEqualRule))
        return std::nullopt;
    for (const bool above : {false, true}) {
        const Array& size = operands[above].array;
        const std::optional<Array> z = complexWithin(size);
        const double t = knownNumber(operands[!above].array).value_or(0);
        if (!z || test->type != size.dtype() || !(t > 1e-9 && t < 1e15))
            continue;
        const double bound = withRealType(partOf(size.dtype()), [&]<class Real>(Real) {
            return squareBound(static_cast<Real>(t), above == (test->rule == &lessEqualRule));
        });
        return mapped(SquareTest{above}, operation.results[0], {*z, astype(bound, size.dtype())}, {8, 8});
    }
    return std::nullopt;
}

// abs(z)^2 is smooth at 0 and abs(z) is not, which matters to the derivatives of what is traced.
std::optional<Array> squareWithoutRoot(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto* power = operation.primitive->as<WholePower>();
    if (!power || power->n % 2 != 0 || !operands[0].array.node().varies)
        return std::nullopt;
    const std::optional<Array> z = complexWithin(operands[0].array);
    if (!z || power->type != operands[0].array.dtype())
        return std::nullopt;
    return pow(real(*z) * real(*z) + imag(*z) * imag(*z), power->n / 2);
}

// An array of integers that takes one of two single numbers.
struct Choice {
    Array condition;
    Array chosen;
    Array otherwise;
};

std::optional<Choice> choiceIn(const Array& x)
{
    if (x.rank() == 0 || isInexact(x.dtype()))
        return std::nullopt;
    if (x.dtype() == DType::Bool)
        return Choice{x, astype(true, DType::Bool), astype(false, DType::Bool)};
    const auto definition = x.node().definition();
    const Arrays parts = definition->arrays();
    if (definition->madeBy<Where>() && parts[1].rank() == 0 && parts[2].rank() == 0 &&
        parts[0].shape() == x.shape())
        return Choice{parts[0], parts[1], parts[2]};
    if (definition->madeBy<Copy>() && parts[0].dtype() == DType::Bool && parts[0].shape() == x.shape())
        return choiceIn(parts[0]);
    return std::nullopt;
}

Array either(const Choice& choice, DType type, const Array& chosen, const Array& otherwise)
{
    return mapped(Where{type}, {type, choice.condition.shape()}, {choice.condition, chosen, otherwise});
}

// Integer work on such a choice, as in i * (1 - mask), is done on its two numbers: most vector units cannot
// multiply an i64.
std::optional<Array> doneOnBothArms(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto* function = operation.primitive->as<Elementwise>();
    if (!function || function->type == DType::Bool || isInexact(function->type) || operands.size() != 2)
        return std::nullopt;
    for (const int k : {0, 1}) {
        const Array& number = operands[1 - k].array;
        const std::optional<Choice> choice = number.rank() == 0 ? choiceIn(operands[k].array) : std::nullopt;
        if (!choice)
            continue;
        const DType type = operation.results[0].dtype;
        if (function->rule == &multiplyRule && operands[k].array.dtype() == DType::Bool)
            return either(*choice, type, astype(number, type), astype(0, type));
        const auto with = [&](const Array& arm) {
            std::vector<Operand> changed = operands;
            changed[k].array = arm;
            return applied({operation.primitive, {{type}}, operation.effort}, std::move(changed))[0];
        };
        return either(*choice, type, with(choice->chosen), with(choice->otherwise));
    }
    return std::nullopt;
}

// Nor can they convert one to a real.
std::optional<Array> convertedOnBothArms(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto* copy = operation.primitive->as<Copy>();
    if (!copy || !isInexact(copy->type) || operands[0].array.dtype() == DType::Bool ||
        operands[0].array.shape() != operation.results[0].shape)
        return std::nullopt;
    const std::optional<Choice> choice = choiceIn(operands[0].array);
    if (!choice)
        return std::nullopt;
    return either(*choice, copy->type, astype(choice->chosen, copy->type),
                  astype(choice->otherwise, copy->type));
}

// A sum over a batch of series is taken a chunk at a time, so that the batch is never stored.
std::optional<Array> summedAsMade(const Operation& operation, const std::vector<Operand>& operands)
{
    const auto* reduce = operation.primitive->as<Reduce>();
    if (!reduce || reduce->reduction != Reduction::Sum || reduce->axes[0] != 0 ||
        operands[0].array.node().trace)
        return std::nullopt;
    const auto definition = operands[0].array.node().definition();
    const auto* rows = definition->madeBy<SeriesOf>();
    if (!rows || !rows->members.isBatch() || rows->summed)
        return std::nullopt;
    SeriesOf total = *rows;
    total.summed = true;
    return (*reduce)(total(definition->arrays()));
}

} // namespace

std::optional<Array> rewritten(const Operation& operation, const std::vector<Operand>& operands)
{
    for (const auto rule :
         {comparedBySquare, squareWithoutRoot, doneOnBothArms, convertedOnBothArms, summedAsMade})
        if (std::optional<Array> better = rule(operation, operands))
            return better;
    return std::nullopt;
}

} // namespace tessera::array
