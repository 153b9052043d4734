// z[m] = f(z[m]) is z = where(m, f(z), z) if f is element-wise. That needs no count of the elements, so it
// fuses, and a loop of such steps stays in one kernel.
#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"
#include "core/script/evaluator.h"
#include "core/script/loops/operand.h"

#include <algorithm>
#include <ranges>

namespace tessera::array {

struct Evaluator::Mask {
    std::string_view text;
    Shape shape; // of the target
};

// The expression for every element, or a single number. Nothing if it is of no such form.
std::optional<Array> Evaluator::withoutMask(const Expression& e, const Mask& mask, Scope& scope)
{
    using Kind = Expression::Kind;
    if (e.kind == Kind::Index && e.children.size() == 2 && source_->slice(e.children[1].span) == mask.text) {
        const Value whole = evaluate(e.children[0], scope);
        const bool suits = whole.as<Array>() && !whole.isListLike() && whole.shape() == mask.shape;
        return suits ? std::optional(whole.array()) : std::nullopt;
    }

    const auto isElementwise = [](lang::Operator op) {
        return op != lang::Operator::MatrixMultiply && op != lang::Operator::Not &&
               op != lang::Operator::Is && op != lang::Operator::IsNot;
    };
    const bool operates = (e.kind == Kind::Chain || e.kind == Kind::Unary ||
                           (e.kind == Kind::Comparison && e.operators.size() == 1)) &&
                          std::ranges::all_of(e.operators, isElementwise);
    const bool calls = e.kind == Kind::Call && e.children[0].kind == Kind::Name &&
                       !scope.find(e.children[0].text) && loops::isElementwise(e.children[0].text) &&
                       (e.children[0].text != "where" || e.children.size() == 4) &&
                       std::ranges::count(e.children, Kind::Keyword, &Expression::kind) == 0;
    if (!operates && !calls) {
        const Value other = evaluate(e, scope);
        return other.as<Array>() && other.array().rank() == 0 ? std::optional(other.array()) : std::nullopt;
    }

    Arguments operands;
    for (const Expression& operand : std::span(e.children).subspan(calls)) {
        const std::optional<Array> own = withoutMask(operand, mask, scope);
        if (!own)
            return std::nullopt;
        operands.positional.emplace_back(*own);
    }
    // The sign of an integer exponent outside the mask would decide the type.
    const bool raises = calls ? e.children[0].text.starts_with("pow")
                              : std::ranges::count(e.operators, lang::Operator::Power) > 0;
    const auto holdsIntegers = [](const Value& x) {
        return x.array().rank() > 0 && !isInexact(x.array().dtype());
    };
    if (raises && std::ranges::any_of(operands.positional | std::views::drop(1), holdsIntegers))
        return std::nullopt;
    return at(e.span, [&] {
        if (calls)
            return builtins().at(e.children[0].text).call(operands).array();
        Value result =
            e.kind == Kind::Unary ? unary(e.operators[0], operands.positional[0]) : operands.positional[0];
        for (std::size_t k = 1; k < operands.positional.size(); ++k)
            result = binary(e.operators[k - 1], result, operands.positional[k]);
        return result.array();
    });
}

// The value of an update holds its target, so both kinds of statement are alike here.
bool Evaluator::assignThroughMask(const Statement& statement, Scope& scope)
{
    const bool updates = statement.kind == Statement::Kind::Update;
    const Expression& target =
        updates || statement.target.children.size() > 1 ? statement.target : statement.target.children[0];
    if (target.kind != Expression::Kind::Index || target.children.size() != 2 ||
        target.children[0].kind != Expression::Kind::Name ||
        target.children[1].kind == Expression::Kind::Slice)
        return false;
    const std::string_view text = source_->slice(target.children[1].span);
    if (!updates && source_->slice(statement.value.span).find(text) == std::string_view::npos)
        return false;

    // If this comes to nothing, the statement is worked out again, with the same random numbers.
    const std::int64_t draws = engine_->unseededDraws();
    const Value flags = evaluate(target.children[1], scope);
    const Value whole = flags.as<Array>() && flags.array().dtype() == DType::Bool
                            ? evaluate(target.children[0], scope)
                            : Value();
    const Shape shape = whole.shape().value_or(Shape());
    Shape spread = flags.shape().value_or(Shape());
    std::optional<Array> value;
    if (whole.as<Array>() && !whole.isListLike() && !spread.empty() &&
        std::mismatch(spread.begin(), spread.end(), shape.begin(), shape.end()).first == spread.end()) {
        spread.resize(shape.size(), 1);
        value = withoutMask(statement.value, {text, shape}, scope);
    }
    if (!value) {
        engine_->unseededDraws() = draws;
        return false;
    }

    const Array result = at(target.span, [&] {
        const Array chosen = reshape(flags.array(), spread);
        const DType type = whole.array().dtype();
        Array part = isInexact(type) || value->dtype() == type
                         ? *value
                         : where(chosen, *value, astype(0, value->dtype()));
        if (updates)
            part = updated(whole, part).array();
        return where(chosen, fitted(part, type), whole.array());
    });
    assign(target.children[0], result, scope);
    return true;
}

} // namespace tessera::array
