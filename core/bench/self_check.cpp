#include "core/bench/self_check.h"

#include "core/bench/array_checks.h"
#include "core/bench/compare.h"
#include "core/bench/sparse_checks.h"
#include "core/mesh/examples.h"
#include "core/moments/moments.h"

#include <algorithm>
#include <cmath>

namespace tessera::bench {
namespace {

struct Case {
    const char* name;
    SimplexShape shape;
    taylor::Expansion expansion;
    double tolerance;
    std::size_t count = 203; // some whole groups of any size, and a part of one
};

// Between them, the cases use every operation that Taylor kernels have, unrolled and on the tape.
std::vector<Case> cases()
{
    const char* functions =
        "x = dot(u, v[0]) + 0.3 * v[1, 0]\n"
        "[1, 2, 3] @ [tan(x) + tanh(x) + erf(x), asin(x) * cosh(x) + expm1(x) * sinh(u[0] + x),"
        " atan(x) * acos(x) + log1p(x) * cos(x) + (2 + x)^1.5 * abs(x - 1)]";
    const char* quotient = "volume * exp(sin(dot(u, v[0]))) / sqrt(1 + dot(u, u) + dot(u, v[1])^2)";
    return {
        {"moments of triangles", {3, 2}, {{"volume * mgf(u)"}, 7}, 1e-12},
        {"moments in many chunks", {3, 2}, {{"rho * mgf(u)"}, 2}, 1e-12, 300'007},
        {"cumulants of tetrahedra", {4, 3}, {{"log(mgf(u))"}, 8}, 1e-10},
        {"mgf away from zero", {3, 2}, {{"mgf(a * u)"}, 4, {1.5, -2}, {{"a", 3}}}, 1e-12},
        {"every function", {2, 2}, {{functions}, 4}, 1e-11},
        {"derivatives in 6-D", {7, 6}, {.formula = {quotient}, .order = 4, .derivatives = true}, 1e-11},
        {"volumes in 12-D", {9, 12}, {{"volume + det(v[:8, :8])^2"}, 0}, 1e-12},
        {"order 100", {2, 1}, {{"mgf(u) * mgf(2 * u)"}, 100}, 1e-11},
        {"rows that fail", {3, 2}, {{"log(v[0, 0] + u[1])"}, 3}, 1e-12},
        {"moments in f32", {3, 2}, {.formula = {"mgf(u)"}, .order = 7, .precision = Type::F32}, 1e-4},
        {"quotients in f32",
         {4, 3},
         {.formula = {"exp(sin(dot(u, v[0]) + v[1, 0])) / mgf(u)"}, .order = 6, .precision = Type::F32},
         1e-3},
    };
}

SimplexSet inputOf(const Case& c)
{
    SimplexSet simplices = randomSimplices(c.shape, c.count);
    std::vector<double>& rho = simplices.parameters["rho"];
    for (std::size_t k = 0; k < c.count; ++k)
        rho.push_back(1 + static_cast<double>(k % 17));
    return simplices;
}

// Order 6 takes both sums: about the centroid, and about zero.
void checkBodyMoments(const std::vector<std::string>& ids, const CheckOptions& options,
                      DeviceRegistry& devices, const std::function<void(const Verdict&)>& deliver,
                      const Progress& progress)
{
    const mesh::Body body = mesh::makeBody(mesh::hollowRing(12));
    const auto on = [&](const std::string& id, Type precision) {
        return taylor::momentsOf(body, {6, id, options.threads, precision}, devices, progress);
    };
    const taylor::Moments expected = on("reference", Type::F64);
    for (const Type precision : {Type::F64, Type::F32}) {
        if (options.precision.value_or(precision) != precision)
            continue;
        const bool full = precision == Type::F64;
        judge({full ? "a body with a cavity" : "a body in f32", {}, 0, full ? 1e-12 : 1e-4}, precision, ids,
              devices, deliver, [&](const std::string& id) {
                  const taylor::Moments actual = on(id, precision);
                  return std::max({rowError({{actual.measure}}, {{expected.measure}}, 3),
                                   rowError(actual.raw, expected.raw, 3),
                                   rowError(actual.central, expected.central, 3)});
              });
    }
}

} // namespace

void runSelfCheck(const CheckOptions& options, DeviceRegistry& devices,
                  const std::function<void(const Verdict&)>& deliver, const Progress& progress)
{
    const std::vector<std::string> ids = contestants(devices, options.device);
    if (ids.empty())
        throw DeviceError("no device but the interpreter is usable", "'tessera devices' gives the reasons.");
    for (const Case& c : cases()) {
        if (options.precision && c.expansion.precision != *options.precision)
            continue;
        const SimplexSet simplices = inputOf(c);
        RowTable expected;
        taylor::run({c.expansion, "reference", options.threads}, simplices, devices, expected, progress);
        judge({c.name, {}, 0, c.tolerance}, c.expansion.precision, ids, devices, deliver,
              [&](const std::string& id) {
                  RowTable actual;
                  taylor::run({c.expansion, id, options.threads}, simplices, devices, actual, progress);
                  double error = 0;
                  for (std::size_t row = 0; row < c.count; ++row)
                      error =
                          std::max(error, rowError(actual.row(row), expected.row(row), c.shape.dimension));
                  return error;
              });
    }
    checkBodyMoments(ids, options, devices, deliver, progress);
    checkArrays(ids, options, devices, deliver, progress);
    checkSparse(ids, options, devices, deliver, progress);
}

void judge(const Verdict& blank, Type precision, const std::vector<std::string>& ids, DeviceRegistry& devices,
           const std::function<void(const Verdict&)>& deliver,
           const std::function<double(const std::string&)>& errorOn)
{
    for (const std::string& id : ids) {
        const DeviceInfo device = devices.open(id)->info();
        if (!device.supportsF64 && precision == Type::F64)
            continue;
        Verdict verdict = blank;
        verdict.contestant = contestantName(device);
        try {
            verdict.error = errorOn(id);
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            verdict.failure = error.what();
        }
        deliver(verdict);
    }
}

} // namespace tessera::bench
