#include "core/bench/self_check.h"

#include "core/bench/array_checks.h"
#include "core/bench/compare.h"
#include "core/bench/sparse_checks.h"
#include "core/mesh/examples.h"
#include "core/moments/moments.h"

#include <fmt/format.h>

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
    taylor::Job reduction{}; // its sum, group or columns
};

// Between them, the cases use every operation that Taylor kernels have, unrolled, on the tape and in teams.
std::vector<Case> cases()
{
    const char* functions =
        "x = dot(u, v[0]) + 0.3 * v[1, 0]\n"
        "[1, 2, 3] @ [tan(x) + tanh(x) + erf(x), asin(x) * cosh(x) + expm1(x) * sinh(u[0] + x),"
        " atan(x) * acos(x) + log1p(x) * cos(x) + (2 + x)^1.5 * abs(x - 1)]";
    const char* quotient = "volume * exp(sin(dot(u, v[0]))) / sqrt(1 + dot(u, u) + dot(u, v[1])^2)";
    const char* cancels = "x = dot(u, v[0]) + v[1, 0] + 1e4; sqrt(1 + x^2) - x";
    const char* someCancel = "x = dot(u, v[0]) + v[1, 0] + 1e4 * (rho > 16); sqrt(1 + x^2) - x";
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
        {"a long row in registers", {4, 3}, {{"volume * mgf(u)"}, 10}, 1e-12},
        {"long series",
         {4, 3},
         {{"sqrt(1 + dot(u, u)) * mgf(u) * mgf(2 * u)"}, 14, {0.1, -0.2, 0.1}},
         1e-9,
         7},
        {"double-double", {3, 2}, {{cancels}, 7}, 1e-9, 4001},
        {"long double-double", {4, 3}, {{cancels}, 10}, 1e-9, 601},
        {"a sum", {3, 2}, {{someCancel}, 3}, 1e-9, 5003, {.sum = true}},
        {"sums by group", {3, 2}, {{someCancel}, 3}, 1e-9, 5003, {.group = "rho"}},
        {"chosen columns", {3, 2}, {{someCancel}, 3}, 1e-9, 5003, {.columns = {"c_0_0", "c_3_0", "c_1_1"}}},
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

// The host mends the rows that a kernel gets wrong, so a case also fails if it had to mend many more than for
// the interpreter.
void checkCase(const Case& c, const std::vector<std::string>& ids, const CheckOptions& options,
               DeviceRegistry& devices, const std::function<void(const Verdict&)>& deliver,
               const Progress& progress)
{
    const SimplexSet simplices = inputOf(c);
    taylor::Job job = c.reduction;
    job.expansion = c.expansion;
    job.threads = options.threads;
    const auto runOn = [&](const std::string& id, RowTable& rows) {
        job.device = id;
        return taylor::run(job, simplices, devices, rows, progress);
    };
    RowTable expected;
    const std::size_t usuallyOnHost = runOn("reference", expected).redoneOnHost;
    judge({c.name, {}, 0, c.tolerance}, c.expansion.precision, ids, devices, deliver,
          [&](const DeviceInfo& device, Verdict& verdict) {
              RowTable actual;
              const taylor::Report report = runOn(device.id, actual);
              const int variables = job.columns.empty() ? c.shape.dimension : 1;
              for (std::size_t row = 0; row < expected.rows(); ++row)
                  verdict.error =
                      std::max(verdict.error, rowError(actual.row(row), expected.row(row), variables));
              if (report.redone > 0)
                  verdict.ranBy =
                      fmt::format("{} rows redone, {} on the host", report.redone, report.redoneOnHost);
              if (report.redoneOnHost > usuallyOnHost + c.count / 8)
                  verdict.failure =
                      fmt::format("the host had to work out {} of {} rows", report.redoneOnHost, c.count);
          });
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
              devices, deliver, [&](const DeviceInfo& device, Verdict& verdict) {
                  const taylor::Moments actual = on(device.id, precision);
                  verdict.error = std::max({rowError({{actual.measure}}, {{expected.measure}}, 3),
                                            rowError(actual.raw, expected.raw, 3),
                                            rowError(actual.central, expected.central, 3)});
              });
    }
}

} // namespace

void runSelfCheck(const CheckOptions& options, DeviceRegistry& devices,
                  const std::function<void(const Verdict&)>& deliver, const Progress& progress)
{
    const std::vector<std::string> ids = contestants(devices, options.device, options.cpuOnce);
    if (ids.empty())
        throw DeviceError("no device but the interpreter is usable", "'tessera devices' gives the reasons.");
    for (const Case& c : cases()) {
        if (options.precision && c.expansion.precision != *options.precision)
            continue;
        checkCase(c, ids, options, devices, deliver, progress);
    }
    checkBodyMoments(ids, options, devices, deliver, progress);
    checkArrays(ids, options, devices, deliver, progress);
    checkSparse(ids, options, devices, deliver, progress);
}

std::string detailsOf(const Verdict& verdict)
{
    if (!verdict.failure.empty())
        return verdict.failure;
    return fmt::format("error {:.1e}, tolerance {:.0e}{}{}", verdict.error, verdict.tolerance,
                       verdict.ranBy.empty() ? "" : "; ", verdict.ranBy);
}

void judge(const Verdict& blank, Type precision, const std::vector<std::string>& ids, DeviceRegistry& devices,
           const std::function<void(const Verdict&)>& deliver,
           const std::function<void(const DeviceInfo&, Verdict&)>& test)
{
    for (const std::string& id : ids) {
        const DeviceInfo device = devices.open(id)->info();
        if (!device.supportsF64 && precision == Type::F64)
            continue;
        Verdict verdict = blank;
        verdict.contestant = contestantName(device);
        try {
            test(device, verdict);
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            verdict.failure = error.what();
        }
        deliver(verdict);
    }
}

} // namespace tessera::bench
