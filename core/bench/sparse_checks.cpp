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
    const auto check = [&](const char* name,
                           const std::function<HostArray(const DeviceInfo&, Verdict&)>& solveOn) {
        Verdict unused;
        const HostArray expected = solveOn(devices.open("reference")->info(), unused);
        judge({name, {}, 0, 1e-9}, Type::F64, ids, devices, deliver,
              [&](const DeviceInfo& device, Verdict& verdict) {
                  verdict.error = arrayError(solveOn(device, verdict), expected);
              });
    };
    const auto requireUnaided = [](const sparse::Accuracy& accuracy) {
        if (accuracy.repivoted)
            throw DeviceError("sound pivots failed");
    };

    for (const bool complex : {false, true})
        check(complex ? "complex sparse batches" : "sparse batches", [&](const DeviceInfo& device,
                                                                         Verdict& verdict) {
            const HostArray turned = sparse::inDoublePrecision(values, complex);
            for (std::int64_t k = 0; complex && k < turned.size(); ++k)
                turned.elements<std::complex<double>>()[k] *= std::complex(0.6, k % 3 == 0 ? 0.8 : 0.79);
            sparse::BatchSolver solver(a, devices, {.device = device.id, .threads = options.threads},
                                       progress);
            const sparse::BatchSolution solution = solver.solve(turned, sparse::ones(a.rows()));
            for (const sparse::Accuracy& accuracy : solution.members)
                requireUnaided(accuracy);
            verdict.ranBy = solution.method + " on " + solution.device;
            return solution.x;
        });
    for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr})
        check(method == sparse::Method::Lu ? "sparse refactorisation" : "sparse QR",
              [&](const DeviceInfo& device, Verdict& verdict) {
                  sparse::Solver solver(devices, {method, device.id}, progress);
                  solver.factor(a);
                  solver.refactor(a.withValues(sparse::memberOf(values, 0)));
                  const sparse::Solution solution = solver.solve(sparse::ones(a.rows()));
                  requireUnaided(solution.accuracy);
                  if (solution.deviceFailed)
                      throw DeviceError("the device's solver failed, and the host took over");
                  if (device.dialect == kernel::Dialect::Cuda && solution.device != device.id)
                      throw DeviceError("the host did it, since cuSOLVER or cuSPARSE is missing");
                  verdict.ranBy = solution.method + " on " + solution.device;
                  return solution.x;
              });
}

} // namespace tessera::bench
