#include "core/sparse/operator.h"

#include "core/array/arrays.h"
#include "core/array/graph/node.h"
#include "core/device/registry.h"
#include "core/sparse/batch.h"

#include <fmt/format.h>

namespace tessera::sparse {
namespace {

using array::Arrays;

DType typeOnEngine(const Matrix& a)
{
    const DType real = array::Engine::current()->real();
    return !a.isComplex() ? real : real == DType::F32 ? DType::C64 : DType::C128;
}

Options optionsOf(const array::Engine& engine)
{
    return {.device = engine.device().info().id, .threads = engine.threads(), .estimateCondition = false};
}

struct Densified {
    static constexpr std::string_view name = "a sparse matrix";
    static constexpr bool lazy = true;
    Matrix a;

    auto attributes() const { return std::tuple(&a.pattern(), a.values().memory().get()); }

    Array run(const Arrays&) const { return astype(Array(a.toDense()), typeOnEngine(a)); }
};

} // namespace

struct Operator::Factored {
    explicit Factored(const array::Engine& engine) : solver(devices, optionsOf(engine), engine.progress()) {}

    DeviceRegistry devices;
    Solver solver;
};

// A X or A^-1 X, for a matrix X.
struct Operator::Application {
    std::shared_ptr<const Operator> a;
    bool inverse;

    std::string_view name() const { return inverse ? "solve" : "matmul"; }
    auto attributes() const { return std::tie(a, inverse); }
    Array plain(const Arrays& x) const
    {
        return inverse ? array::solve(a->dense(), x[0]) : matmul(a->dense(), x[0]);
    }
    Array pullback(const array::Reverse& reverse, int) const
    {
        return a->transposed()->applied(reverse.g(), inverse);
    }

    // The members' columns stand side by side.
    Array batched(const array::Batch& batch) const
    {
        const Array& x = batch.operands[0];
        const Array all =
            a->applied(reshape(swapaxes(x, 0, 1), {x.length(1), batch.size * x.length(2)}), inverse);
        return swapaxes(reshape(all, {all.length(0), batch.size, x.length(2)}), 0, 1);
    }

    Array run(const Arrays& operands) const
    {
        const Array& x = operands[0];
        if (!inverse) {
            const Array places = expandDims(astype(a->columns_, DType::I64), 1) * x.length(1) +
                                 array::positions({x.length(1)});
            return sumsBetween(expandDims(a->values_, 1) * elementsAt(x.evaluate(), places), a->starts_);
        }
        if (!a->factored_) {
            auto factored = std::make_unique<Factored>(*array::Engine::current());
            factored->solver.factor(a->matrix_);
            a->factored_ = std::move(factored);
        }
        return astype(Array(a->factored_->solver.solve(x.toHost()).x), x.dtype());
    }
};

Operator::Operator(Matrix matrix)
    : matrix_(std::move(matrix)), values_(astype(Array(matrix_.values()), typeOnEngine(matrix_))),
      columns_(array::asarray(matrix_.pattern().indices)),
      starts_(astype(array::asarray(matrix_.pattern().starts), DType::I64))
{
}

Operator::~Operator() = default;

std::shared_ptr<const Operator> Operator::create(Matrix matrix)
{
    return std::shared_ptr<const Operator>(new Operator(std::move(matrix)));
}

std::shared_ptr<const Operator> Operator::transposed() const
{
    if (!transposed_) {
        Transposed turned = transpose(matrix_.pattern());
        const HostArray values(matrix_.values().dtype(), {matrix_.entries()});
        withDType(values.dtype(), [&]<class T>(T) {
            std::ranges::transform(turned.sources, values.elements<T>().begin(),
                                   [&](int source) { return matrix_.values().elements<T>()[source]; });
        });
        transposed_ = create(Matrix(std::move(turned.pattern), values));
    }
    return transposed_;
}

Array Operator::dense() const
{
    return array::routine(Densified{matrix_}, {{values_.dtype(), {matrix_.rows(), matrix_.columns()}}},
                          {})[0];
}

Array Operator::applied(const Array& x, bool inverse) const
{
    if (x.rank() == 0 || x.rank() > 2 || x.length(0) != matrix_.columns() || (inverse && !matrix_.isSquare()))
        throw InputError(fmt::format("shapes ({}, {}) and {} do not match for {}", matrix_.rows(),
                                     matrix_.columns(), describe(x.shape()),
                                     inverse ? "solve" : "a matrix product"),
                         "The first needs as many columns as the second has rows.");
    const DType type = array::commonType({values_, x});
    const Array columns = astype(x.rank() == 1 ? expandDims(x, 1) : x, type);
    const Shape shape{matrix_.rows(), columns.length(1)};
    const bool empty = x.size() == 0 || (matrix_.entries() == 0 && !inverse);
    const Array y =
        empty ? array::zeros(shape, type)
              : array::routine(Application{shared_from_this(), inverse}, {{type, shape}}, {columns})[0];
    return x.rank() == 1 ? ravel(y) : y;
}

Array Operator::multiply(const Array& x) const
{
    return applied(x, false);
}

Array Operator::solve(const Array& b) const
{
    return applied(b, true);
}

Array solveBatch(const Matrix& a, const Array& values, const Array& b)
{
    const std::shared_ptr<array::Engine> engine = array::engineOf({values, b});
    const array::Use use(engine);
    DeviceRegistry devices;
    Options options = optionsOf(*engine);
    if (engine->offload())
        options.device = "auto";
    const BatchSolution solution =
        BatchSolver(a, devices, options, engine->progress()).solve(values.toHost(), b.toHost());
    for (const std::string& note : solution.notes)
        engine->note(note);
    if (!solution.failures.empty())
        engine->warn(fmt::format("{} of {} systems failed, and gave nan. The first is member {}: {}.",
                                 solution.failures.size(), solution.members.size(),
                                 solution.failures[0].member, solution.failures[0].cause));
    return solution.x;
}

} // namespace tessera::sparse
