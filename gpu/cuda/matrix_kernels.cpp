#include "gpu/cuda/matrix_kernels.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

using kernel::Parameter;

// A real matrix is read as a complex one whose imaginary parts are 0.
constexpr const char* prelude = R"(
struct Number { Real re, im; };
static __device__ Number get(const Real* p, long long at)
{
    return {p[parts * at], parts == 2 ? p[parts * at + 1] : Real(0)};
}
static __device__ void put(Real* p, long long at, Number z)
{
    p[parts * at] = z.re;
    if (parts == 2)
        p[parts * at + 1] = z.im;
}
static __device__ Number conjugate(Number z) { return {z.re, -z.im}; }
static __device__ Number operator+(Number a, Number b) { return {a.re + b.re, a.im + b.im}; }
static __device__ Number operator-(Number a, Number b) { return {a.re - b.re, a.im - b.im}; }
static __device__ Number operator*(Number a, Number b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
)";

struct Operand {
    const char* name;
    const void* address;
    std::optional<Type> type{}; // unless it is Real
};

SourceKernel sourceOf(DType type, const char* body, const std::vector<Operand>& operands)
{
    const Type real = partOf(type);
    SourceKernel source{kernel::Dialect::Cuda, "", "each", {}};
    source.text =
        fmt::format("typedef {} Real;\nconstexpr int parts = {};{}extern \"C\" __global__ void "
                    "each(long long items, long long count, long long m, long long n, long long option",
                    real == Type::F32 ? "float" : "double", isComplex(type) ? 2 : 1, prelude);
    for (const char* name : {"items", "count", "m", "n", "option"})
        source.parameters.push_back({name, Parameter::Kind::Scalar, Type::I64});
    for (const auto& [name, address, own] : operands) {
        source.text += fmt::format(", {}* {}", !own ? "Real" : own == Type::I32 ? "int" : "double", name);
        source.parameters.push_back({name, Parameter::Kind::Output, own.value_or(real)});
    }
    source.text +=
        fmt::format(")\n{{\n    const long long item = (long long)blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "    if (item >= items)\n        return;{}\n}}\n",
                    body);
    return source;
}

// Runs `body`, a literal, for each `item`. It sees `count` matrices of m by n, and the `option`.
void forEach(Session& session, Matrices a, std::int64_t items, const char* body,
             const std::vector<Operand>& operands, std::int64_t option = 0)
{
    std::vector<Argument> arguments{items, a.count, a.rows, a.columns, option};
    for (const Operand& operand : operands)
        arguments.emplace_back(Buffer::borrow(operand.address, 0));
    session.queue().launch(session.kernel({body, a.type}, [&] { return sourceOf(a.type, body, operands); }),
                           items, arguments);
}

} // namespace

void flagNonFinite(Session& session, Matrices a, const void* values, int* flags)
{
    forEach(session, a, a.count * a.rows * a.columns, R"(
    const Number z = get(values, item);
    if (z.re - z.re != 0 || z.im - z.im != 0)
        flags[item / (m * n)] = 1;)",
            {{"values", values}, {"flags", flags, Type::I32}});
}

void flagNaNOnDiagonal(Session& session, Matrices a, const void* values, int* flags)
{
    forEach(session, a, a.count * a.columns, R"(
    const Number z = get(values, item * n + item % n);
    if (z.re != z.re)
        flags[item / n] = 1;)",
            {{"values", values}, {"flags", flags, Type::I32}});
}

// An item takes a share of one matrix, and the norms of the shares are then a shorter matrix.
const double* normsOf(Session& session, Matrices a, Entries entries, const void* values)
{
    constexpr std::int64_t share = 256;
    const std::int64_t shares = (a.rows * a.columns + share - 1) / share;
    static_assert(static_cast<int>(Entries::All) == 0 && static_cast<int>(Entries::Upper) == 1);
    auto* norms = session.temporaryOf<double>(a.count * shares);
    forEach(session, a, a.count * shares, R"(
    const long long shares = items / count;
    double norm = 0;
    for (long long at = item % shares; at < m * n; at += shares) {
        const Number z = get(values, item / shares * m * n + at);
        const double modulus = hypot((double)z.re, (double)z.im);
        const long long below = option == 0 ? 0 : at % m - at / m;
        if (option < 2 ? below <= 0 : below >= 0)
            norm = hypot(norm, option < 2 ? modulus : below == 0 ? (double)z.re : sqrt(2.0) * modulus);
    }
    norms[item] = norm;)",
            {{"values", values}, {"norms", norms, Type::F64}}, static_cast<int>(entries));
    return shares == 1 ? norms : normsOf(session, {DType::F64, a.count, shares, 1}, Entries::All, norms);
}

void flagByNorms(Session& session, Matrices a, const double* before, const double* after, int* flags)
{
    forEach(session, a, a.count, R"(
    const double tolerance = sizeof(Real) == 4 ? 1e-3 : 1e-8, range = sizeof(Real) == 4 ? 1e15 : 1e144;
    const double norm = before[item];
    if (!(fabs(after[item] - norm) <= tolerance * norm) || norm > range || (norm > 0 && norm * range < 1))
        flags[item] = 1;)",
            {{"before", before, Type::F64}, {"after", after, Type::F64}, {"flags", flags, Type::I32}});
}

// Column j of Q is H_0 ... H_j e_j, with H_i = 1 - tau_i v_i v_i^H, where v_i is 1 in row i and stored below
// it.
void formQ(Session& session, Matrices a, const void* reflectors, const void* tau, void* q)
{
    forEach(session, a, a.count * std::min(a.rows, a.columns), R"(
    const long long k = m < n ? m : n, matrix = item / k, j = item % k, column = item * m;
    for (long long row = 0; row < m; ++row)
        put(q, column + row, {Real(row == j), Real(0)});
    for (long long i = j; i >= 0; --i) {
        const long long v = (matrix * n + i) * m;
        Number w = get(q, column + i);
        for (long long row = i + 1; row < m; ++row)
            w = w + conjugate(get(reflectors, v + row)) * get(q, column + row);
        w = get(tau, matrix * k + i) * w;
        put(q, column + i, get(q, column + i) - w);
        for (long long row = i + 1; row < m; ++row)
            put(q, column + row, get(q, column + row) - get(reflectors, v + row) * w);
    })",
            {{"reflectors", reflectors}, {"tau", tau}, {"q", q}});
}

void reshapeSingularVectors(Session& session, Matrices a, const void* squareU, const void* v, void* u,
                            void* vAdjoint)
{
    forEach(session, a, a.count * a.rows * a.columns, R"(
    const long long matrix = item / (m * n), i = item % m, j = item / m % n;
    put(u, item, get(squareU, (matrix * m + j) * m + i));
    if (i < n)
        put(vAdjoint, (matrix * n + j) * n + i, conjugate(get(v, (matrix * n + i) * n + j)));)",
            {{"squareU", squareU}, {"v", v}, {"u", u}, {"vAdjoint", vAdjoint}});
}

} // namespace tessera::cuda
