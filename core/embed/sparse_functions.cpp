// Sparse matrices from and to their rows, and the terminal's solve.

#include "core/array/ops/elementwise.h"
#include "core/embed/functions.h"
#include "core/sparse/solver.h"

namespace tessera::embed {
namespace {

std::vector<int> indicesIn(const Value& x)
{
    return array::fitted(x.array(), DType::I32).toVector<std::int32_t>();
}

// The settings are data, indices, indptr and shape.
Value matrixOfRows(const Values& a)
{
    const Shape shape = a[3].integers();
    if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
        throw InputError("a matrix cannot have the shape " + describe(shape));
    sparse::requireRoom(shape[0], shape[1], a[0].array().size());
    const sparse::Pattern pattern{static_cast<int>(shape[0]), static_cast<int>(shape[1]), indicesIn(a[2]),
                                  indicesIn(a[1])};
    pattern.validate();
    return Value(sparse::Operator::create({pattern, a[0].array().toHost()}));
}

sparse::Matrix sparseIn(const Value& x)
{
    return x.matrix() ? x.matrix()->matrix() : sparse::Matrix::fromDense(x.array().toHost());
}

Value rowsOfMatrix(const Values& a)
{
    const sparse::Matrix matrix = sparseIn(a[0]);
    return Value({Array(matrix.values()), Array(HostArray::of(matrix.pattern().indices)),
                  Array(HostArray::of(matrix.pattern().starts)),
                  Value(array::Arrays{matrix.rows(), matrix.columns()})},
                 true);
}

// Factors a, and gives the functions solve(b), refactor(a) and factors(). The settings are a, method and
// device.
Value solverOf(const Values& a)
{
    struct State {
        sparse::Solver solver;
        std::mutex mutex{};
    };
    const sparse::Options options{static_cast<sparse::Method>(a[1].choice({"auto", "lu", "qr"})),
                                  deviceIn(a[2]), settings().threads};
    const auto state =
        std::make_shared<State>(sparse::Solver(devices(), options, Engine::current()->progress()));
    state->solver.factor(sparseIn(a[0]));

    const auto method = [&](const char* signature, Value (*run)(sparse::Solver&, const Values&)) {
        const Builtin bound(signature, [state, run](const Values& given) {
            const std::scoped_lock lock(state->mutex);
            return run(state->solver, given);
        });
        return Value(Value::Function{bound.name(),
                                     [bound](const Arguments& arguments) { return bound.call(arguments); }});
    };
    const auto solve = [](sparse::Solver& solver, const Values& given) -> Value {
        const sparse::Solution solution = solver.solve(given[0].array().toHost());
        tell({}, solution.warnings);
        return Array(solution.x);
    };
    const auto refactor = [](sparse::Solver& solver, const Values& given) {
        solver.refactor(sparseIn(given[0]));
        return Value();
    };
    const auto factors = [](sparse::Solver& solver, const Values&) {
        const sparse::Factors found = solver.factors();
        return Value({Value(sparse::Operator::create(found.l)), Value(sparse::Operator::create(found.u)),
                      Array(HostArray::of(found.p.newToOld())), Array(HostArray::of(found.q.newToOld()))},
                     true);
    };
    return Value(
        {method("solve(b)", solve), method("refactor(a)", refactor), method("factors(*none)", factors)},
        true);
}

} // namespace

std::vector<Builtin> sparseFunctions()
{
    return {{"csr_matrix(data, indices, indptr, shape)", matrixOfRows},
            {"csr_parts(a)", rowsOfMatrix},
            {"sparse_solver(a, method=\"auto\", device=None)", solverOf}};
}

} // namespace tessera::embed
