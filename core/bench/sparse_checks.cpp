#include "core/bench/sparse_checks.h"

#include "core/bench/compare.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"

namespace tessera::bench {

// The host mends what a device gets wrong, so a case also fails if the host had to.
void checkSparse(const std::vector<std::string>& ids, const CheckOptions& options, DeviceRegistry& devices,
                 const std::function<void(const Verdict&)>& deliver, const Progress& progress)
{
    if (options.precision == Type::F32)
        return;
    const sparse::Matrix a = sparse::resistorNetwork(120);
    const HostArray values = sparse::perturbedValues(a, 139, 0.01);
    const auto check = [&](const char* name, const std::function<HostArray(const std::string&)>& solveOn) {
        const HostArray expected = solveOn("reference");
        judge({name, {}, 0, 1e-9}, Type::F64, ids, devices, deliver,
              [&](const std::string& id) { return arrayError(solveOn(id), expected); });
    };
    const auto requireUnaided = [](const sparse::Accuracy& accuracy) {
        if (accuracy.repivoted)
            throw DeviceError("sound pivots failed");
    };

    for (const bool complex : {false, true})
        check(complex ? "complex sparse batches" : "sparse batches", [&](const std::string& id) {
            const HostArray turned = sparse::inDoublePrecision(values, complex);
            for (std::int64_t k = 0; complex && k < turned.size(); ++k)
                turned.elements<std::complex<double>>()[k] *= std::complex(0.6, k % 3 == 0 ? 0.8 : 0.79);
            sparse::BatchSolver solver(a, devices, {.device = id, .threads = options.threads}, progress);
            const sparse::BatchSolution solution = solver.solve(turned, sparse::ones(a.rows()));
            for (const sparse::Accuracy& accuracy : solution.members)
                requireUnaided(accuracy);
            return solution.x;
        });
    for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr})
        check(method == sparse::Method::Lu ? "sparse refactorisation" : "sparse QR",
              [&](const std::string& id) {
                  sparse::Solver solver(devices, {method, id}, progress);
                  solver.factor(a);
                  solver.refactor(a.withValues(sparse::memberOf(values, 0)));
                  const sparse::Solution solution = solver.solve(sparse::ones(a.rows()));
                  requireUnaided(solution.accuracy);
                  if (solution.deviceFailed)
                      throw DeviceError("the device's solver failed, and the host took over");
                  return solution.x;
              });
}

} // namespace tessera::bench
