#include "core/taylor/formula.h"

#include "core/lang/evaluator.h"
#include "core/lang/lexer.h"
#include "core/taylor/builtins.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace tessera::taylor {
namespace {

using kernel::Op;
using lang::Operator;
using Subscripts = std::vector<lang::Subscript<Tensor>>;

const std::vector<std::string> simplexNames = {"u", "v", "volume", "centroid"};

bool isSimplexName(const std::string& name)
{
    return std::find(simplexNames.begin(), simplexNames.end(), name) != simplexNames.end();
}

class FormulaDomain : public lang::Domain<Tensor> {
public:
    FormulaDomain(Formula& formula, const SimplexSet& simplices,
                  const std::map<std::string, double>& parameters)
        : formula_(formula), graph_(formula.graph), builtins_(graph_, simplices.shape.dimension),
          simplices_(simplices), parameters_(parameters)
    {
    }

    /// Lets it see what the script has assigned.
    void serve(const lang::Evaluator<Tensor>& evaluator) { evaluator_ = &evaluator; }

    void warnOfUnusedParameters()
    {
        for (const auto& entry : parameters_)
            if (!used_.contains(entry.first))
                formula_.warnings.push_back("nothing uses the parameter " + quote(entry.first) + ".");
    }

    void locate(lang::Span span) override { graph_.locate(span); }

    Tensor number(const lang::Number& number) override
    {
        if (number.imaginary)
            throw InputError("formulas are real", "Write the real and imaginary parts as two formulas.");
        if (!std::isfinite(number.value))
            throw InputError("this number is too large", "The largest is about 1.8e308.");
        return Tensor({graph_.constant(number.value)});
    }

    Tensor string(const std::string&) override
    {
        throw InputError("a formula has no use for text", "Remove the quotes.");
    }

    Tensor list(const std::vector<Tensor>& items) override
    {
        Shape shape = items.empty() ? Shape() : items[0].shape();
        for (const Tensor& item : items)
            if (item.shape() != shape)
                throw InputError("this list is ragged: it has items of shapes " + describe(shape) + " and " +
                                     describe(item.shape()),
                                 "Give every item one shape.");
        shape.insert(shape.begin(), std::ssize(items));
        builtins_.charge(elementCount(shape));
        std::vector<Quantity> elements;
        for (const Tensor& item : items)
            elements.insert(elements.end(), item.elements().begin(), item.elements().end());
        return {shape, std::move(elements)};
    }

    Tensor unary(Operator op, const Tensor& x) override
    {
        if (op != Operator::Negate)
            refuseLogic();
        return builtins_.elementwise(Op::Neg, x);
    }

    Tensor binary(Operator op, const Tensor& x, const Tensor& y) override
    {
        switch (op) {
        case Operator::Add: return builtins_.elementwise(Op::Add, x, y);
        case Operator::Subtract: return builtins_.elementwise(Op::Sub, x, y);
        case Operator::Multiply: return builtins_.elementwise(Op::Mul, x, y);
        case Operator::Divide: return builtins_.elementwise(Op::Div, x, y);
        case Operator::Power: return builtins_.elementwise(Op::Pow, x, y);
        case Operator::MatrixMultiply: return builtins_.dot(x, y);
        case Operator::FloorDivide:
        case Operator::Modulo: return divideWhole(op, x, y);
        default: refuseLogic();
        }
    }

    Tensor index(const Tensor& x, const Subscripts& at) override { return gather(x, select(x, at)); }

    Tensor replace(const Tensor& x, const Subscripts& at, const Tensor& part) override
    {
        const Selection selection = select(x, at);
        const Tensor source = broadcast(part, selection.shape);
        std::vector<Quantity> elements = x.elements();
        builtins_.charge(elements.size());
        for (std::size_t k = 0; k < selection.positions.size(); ++k)
            elements[selection.positions[k]] = source[k];
        return {x.shape(), std::move(elements)};
    }

    std::int64_t length(const Tensor& x) override { return lengthOf(x); }
    std::int64_t integer(const Tensor& x) override { return builtins_.integer(x); }

    std::optional<Tensor> variable(const std::string& name) override
    {
        if (name == "volume" || name == "centroid")
            requireOwnSimplex(name);
        if (isSimplexName(name))
            return simplexVariable(name);
        const bool namesAConstant = name == "pi" || name == "e";
        if (const auto found = parameters_.find(name); found != parameters_.end()) {
            used_.insert(name);
            return Tensor({graph_.parameter(static_cast<int>(std::distance(parameters_.begin(), found)),
                                            found->second)});
        }
        if (simplices_.parameters.contains(name)) {
            if (namesAConstant)
                remember(
                    formula_.warnings,
                    fmt::format("{} in the formula is the input's column of that name, not the constant. For "
                                "the constant, write {}.",
                                quote(name), name == "e" ? "exp(1)" : "acos(-1)"));
            return Tensor({graph_.input(Node::Kind::Column, remember(formula_.columns, name))});
        }
        if (namesAConstant)
            return Tensor({name == "pi" ? graph_.pi() : graph_.apply(Op::Exp, graph_.constant(1))});
        return std::nullopt;
    }

    Tensor call(const std::string& function, const lang::Arguments<Tensor>& arguments) override
    {
        if (function == "mgf")
            requireOwnSimplex(function);
        return builtins_.call(function, arguments);
    }

    std::vector<std::string> variableNames() const override
    {
        std::vector<std::string> names = simplexNames;
        for (const auto& entry : parameters_)
            names.push_back(entry.first);
        for (const auto& entry : simplices_.parameters)
            names.push_back(entry.first);
        names.emplace_back("pi");
        return names;
    }

    const std::vector<std::string>& functionNames() const override { return Builtins::names(); }

private:
    [[noreturn]] static void refuseLogic()
    {
        throw InputError("comparisons and logic have no Taylor series",
                         "Use arithmetic and smooth functions.");
    }

    // The position of `text` in the list, to which it is added if new.
    static int remember(std::vector<std::string>& list, const std::string& text)
    {
        const auto position = std::find(list.begin(), list.end(), text) - list.begin();
        if (position == std::ssize(list))
            list.push_back(text);
        return static_cast<int>(position);
    }

    // A matrix that has been assigned to v looks like the simplex, but these names know only the input's.
    void requireOwnSimplex(const std::string& name) const
    {
        const Tensor* v = evaluator_->assigned("v");
        if (!v || v->rank() != 2)
            return;
        bool same = v->shape() == Shape{simplices_.shape.vertices, simplices_.shape.dimension};
        for (std::size_t k = 0; same && k < v->elements().size(); ++k) {
            const Node& node = graph_[(*v)[k].value];
            same = node.kind == Node::Kind::Coordinate && std::cmp_equal(node.index, k);
        }
        if (!same)
            throw InputError(
                name + " belongs to the input's simplex, but v has been assigned another here",
                "Give the new matrix another name. To move or stretch the simplex, change the argument: "
                "for s * v + t, write mgf(s * u) * exp(dot(u, t)).");
    }

    Tensor simplexVariable(const std::string& name)
    {
        if (simplices_.parameters.contains(name))
            remember(formula_.warnings, quote(name) +
                                            " in the formula is the built-in value, not the input's column "
                                            "of that name. Rename the column to use it.");
        const auto [vertices, dimension] = simplices_.shape;
        const Shape shape = name == "volume" ? Shape()
                            : name == "v"    ? Shape{vertices, dimension}
                                             : Shape{dimension};
        const Node::Kind kind = name == "volume" ? Node::Kind::Volume
                                : name == "v"    ? Node::Kind::Coordinate
                                : name == "u"    ? Node::Kind::Variable
                                                 : Node::Kind::Centroid;
        std::vector<Quantity> elements(elementCount(shape));
        builtins_.charge(elements.size());
        for (int k = 0; k < std::ssize(elements); ++k)
            elements[k] = {graph_.input(kind, k)};
        return {shape, std::move(elements)};
    }

    // Python's // and %, which serve to compute indices.
    Tensor divideWhole(Operator op, const Tensor& x, const Tensor& y)
    {
        const Shape shape = broadcastShape(x.shape(), y.shape());
        const Tensor left = broadcast(x, shape);
        const Tensor right = broadcast(y, shape);
        std::vector<Quantity> elements(elementCount(shape));
        builtins_.charge(elements.size());
        for (std::size_t k = 0; k < elements.size(); ++k) {
            const double a = builtins_.fixedNumber(left[k]);
            const double b = builtins_.fixedNumber(right[k]);
            if (b == 0)
                throw InputError("this divides by zero");
            double remainder = std::fmod(a, b);
            if (remainder != 0 && (remainder < 0) != (b < 0))
                remainder += b;
            elements[k] = {
                graph_.constant(op == Operator::Modulo ? remainder : std::round((a - remainder) / b))};
        }
        return {shape, std::move(elements)};
    }

    Selection select(const Tensor& x, const Subscripts& at)
    {
        if (at.size() > x.rank())
            throw InputError(x.rank() == 0 ? "a scalar takes no index"
                                           : fmt::format("an array of shape {} takes at most {}, not {}",
                                                         describe(x.shape()),
                                                         counted(x.rank(), "index", "indices"), at.size()),
                             "Give one index for each axis.");
        Selection selection;
        int lists = 0;
        for (std::size_t axis = 0; axis < x.rank(); ++axis) {
            const lang::Subscript<Tensor> subscript = axis < at.size() ? at[axis] : lang::Subscript<Tensor>{};
            const std::vector<std::size_t> offsets =
                offsetsOf(subscript, x.shape()[axis], strideOf(x.shape(), axis));
            selection.addAxis(offsets);
            if (subscript.index && subscript.index->rank() == 0)
                selection.shape.pop_back();
            else if (subscript.index && (++lists > 1 || subscript.index->rank() > 1 || x.rank() > 2))
                throw InputError("a formula takes one flat list as an index, on a vector or a matrix",
                                 "Index one axis at a time.");
        }
        builtins_.charge(selection.positions.size());
        return selection;
    }

    std::vector<std::size_t> offsetsOf(const lang::Subscript<Tensor>& subscript, std::int64_t length,
                                       std::size_t stride)
    {
        std::vector<std::size_t> offsets;
        if (subscript.index) {
            for (const Quantity& index : subscript.index->elements())
                offsets.push_back(lang::positionOf(builtins_.integer(index), length) * stride);
        } else {
            const lang::Range range = subscript.slice.within(length);
            for (std::int64_t k = 0; k < range.count; ++k)
                offsets.push_back(range[k] * stride);
        }
        return offsets;
    }

    Formula& formula_;
    Graph& graph_;
    Builtins builtins_;
    const SimplexSet& simplices_;
    const std::map<std::string, double>& parameters_;
    const lang::Evaluator<Tensor>* evaluator_ = nullptr;
    std::set<std::string> used_; // parameters
};

} // namespace

Formula readFormula(const lang::Source& source, const SimplexSet& simplices,
                    const std::map<std::string, double>& parameters)
{
    for (const auto& [name, value] : parameters) {
        if (!lang::isIdentifier(name) || isSimplexName(name))
            throw InputError(quote(name) + " cannot name a parameter",
                             "Use letters, digits and _, and not u, v, volume or centroid.");
        if (!std::isfinite(value))
            throw InputError("parameter " + quote(name) + " is not a finite number");
    }
    Formula formula;
    FormulaDomain domain(formula, simplices, parameters);
    lang::Evaluator<Tensor> evaluator(source, domain);
    domain.serve(evaluator);
    const auto [value, span] = evaluator.run();
    domain.warnOfUnusedParameters();
    if (value.elements().size() != 1)
        throw lang::ScriptError(source, span,
                                "the formula is not a scalar: it gives an array of shape " +
                                    describe(value.shape()),
                                "Take one entry, or reduce it with sum, dot or norm.");
    formula.result = value[0].value;
    return formula;
}

} // namespace tessera::taylor
