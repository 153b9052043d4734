#include "core/bench/array_checks.h"

#include "core/bench/compare.h"
#include "core/script/script.h"

#include <fmt/format.h>

namespace tessera::bench {
namespace {

struct ArrayCase {
    const char* name;
    double tolerance;
    const char* script;
    Type precision = Type::F64;
};

// Between them, the cases use every primitive and transform, and every library routine alone and in a batch.
constexpr ArrayCase arrayCases[] = {
    {"element-wise functions", 1e-13,
     "x = rand([203], seed=1)\n"
     "log2(x) + log10(x) + cbrt(x) + asinh(x) + acosh(1 + x) + atanh(x / 2) + atan2(x, 1 - x) + (9 * x) % 2"
     " + ceil(5 * x) + trunc(-7 * x) + round(3 * x) + abs(exp(1j * x) / (x + 2j))"},
    {"integers and random bits", 0,
     "n = randint(-1000, 1000, [7, 29], seed=2)\n"
     "n // 7 + n % -5 + (n & 85) + (~n | 3) + astype(astype(n, i32)^3, f32) * (n > 0)"},
    {"views and stencils", 1e-14,
     "a = rand([37, 41], seed=3)\n"
     "a[1:-1, ::2] = (roll(a, 1, 0) + pad(a, 1, mode='reflect')[2:, :-2])[1:-1, ::2]\n"
     "a + transpose(resize(a, [41, 37]))"},
    {"reductions", 1e-14,
     "a = randn([3, 5003], seed=4)\n"
     "sum(a, 1) + var(a, 1) + argmin(a, 1) + reduce(hypot, a, 0, axis=1, associative=True)"},
    {"a fused loop", 0,
     "c = linspace(-2, 1, 61) + 1j * linspace(-1, 1, 43)[:, None]\nz = c\nn = zeros([43, 61])\n"
     "for i in range(50):\n    n += abs(z) < 2\n    z = where(abs(z) < 2, z * z + c, z)\nn"},
    {"sorting and scans", 0,
     "a = randint(0, 50, [3, 1001], seed=5)\nb = where(a == 7, nan, a)\n"
     "concatenate([ravel(sort(b) + argsort(b) + cumsum(a, 1)), b[b > 40], sort(randn([5000], seed=5) > 0)])"},
    {"Fourier transforms", 1e-13, "a = randn([12, 35], seed=6)\nfft2(a) + ifft(a)"},
    {"products and solves", 1e-11,
     "a = randn([2, 20, 20], seed=7)\ns = randn([2, 3, 3], seed=7)\n"
     "solve(a, a @ a + 1) + inv(a) * log(abs(det(a)))[:, None, None] + sum(inv(s)) * det(s)[1]"},
    {"factorisations", 1e-11,
     "a = randn([2, 14, 10], seed=8) + 1j * randn([14, 10], seed=9)\ng = conj(swapaxes(a, 1, 2)) @ a\n"
     "q, r = qr(a)\nu, s, vh = svd(a, full_matrices=False)\nw, v = eigh(g)\n"
     "(q @ r + (u * s[:, None]) @ vh) @ (cholesky(g) + abs(v) * w[:, None])"},
    {"single matrices", 1e-10,
     "a = randn([70, 70], seed=16) + 20 * eye(70)\ng = transpose(a) @ a\nq, r = qr(a)\nw, v = eigh(g)\n"
     "u, s, vh = svd(a)\np, low, up = lu(a)\n"
     "solve(a, q @ r) + cholesky(g) + (v * w) @ transpose(v) / 20 + (u * s) @ vh + p @ low @ up + "
     "slogdet(a)[1]"},
    {"batches past order 32", 1e-10,
     "a = randn([6, 40, 40], seed=17) + 15 * eye(40)\ng = swapaxes(a, 1, 2) @ a\nq, r = qr(a)\nw, v = "
     "eigh(g)\n"
     "solve(a, q @ r) + cholesky(g) + (v * w[:, None]) @ swapaxes(v, 1, 2) / 15 + svdvals(a)[:, None]"},
    {"least squares", 1e-10,
     "a = randn([30, 12], seed=18)\nb = randn([30], seed=19)\npinv(a) @ b + lstsq(a, b)[0]"},
    {"gathers and scatters", 1e-13,
     "x = rand([3001], seed=20)\nk = randint(0, 40, [3001], seed=21)\ny = x * 1\ny[argsort(x)[:500]] = 2\n"
     "concatenate([segment_sum(x, k, 40), y[k], histogram(x, 9)[0], searchsorted(sort(x), x[:7]), unique(k),"
     " cumprod(1 + x / 999), [logsumexp(x), median(x), prod(1 + x / 999), "
     "max(x)]])"},
    {"regions", 0, "label(rand([23, 31], seed=22) > 0.6)[0]"},
    {"a replayed loop", 1e-12,
     "def step(x):\n    for i in range(400):\n        x = x + 0.1 * (roll(x, 1) - x) - 0.01 * mean(x * x)\n  "
     "  return x\n"
     "vmap(step)(rand([2, 301], seed=23))"},
    {"vmap and grad", 1e-12,
     "w = randn([12, 12], seed=24)\ndef loss(x):\n    for i in range(5):\n        x = tanh(w @ x)\n"
     "    return sum(sort(x)[:4] * cumsum(x)[-4:])\nvmap(grad(loss))(randn([19, 12], seed=25))"},
    {"taylor in a script", 1e-10,
     "def row(v): return taylor(lambda u: simplex_volume(v) * mgf(u, v), zeros(2), 6)\n"
     "def far(a): return radius(taylor(lambda x: 1 / (a - x), 0, 30))\n"
     "concatenate([ravel(vmap(row)(rand([19, 3, 2], seed=26))), vmap(far)(2 + rand([5], seed=27))])"},
    {"long maps of flows", 1e-9,
     "def pull(s, t): return concatenate([s[2:], -s[:2] * sum(s[:2]**2)**-1.5])\n"
     "vmap(lambda p: taylor(lambda s: odeint(pull, s, [0, 0.3])[-1], [p, 0, 0, 1], 3))(1 + rand([2], "
     "seed=28) / 9)"},
    {"filters", 1e-12,
     "a = rand([23, 31], seed=10)\nlfilter([1, 2], [3, 1, 0.5], median_filter(gaussian_filter(a, 1), 3))"},
    {"special functions", 1e-13,
     "x = 60 * rand([203], seed=12) - 30\n"
     "erfinv(x / 31) + erfcx(abs(x)) + gamma(1 + x / 40) + digamma(31 + x) + betaln(2, 31 + x) + sinc(x) + "
     "j1(x) + log(i0(x))"},
    {"maps composed and inverted", 1e-11,
     "c = 0.1 * randn([19, 3, 35], seed=13) + eye(3, 35, 1)\n"
     "taylor_eval(taylor_compose(taylor_invert(c), c * c), randn([5, 3], seed=14))"},
    {"maps of flows and roots", 1e-9,
     "def swing(p): return odeint(lambda y, t: [y[1], -sin(y[0])], [root(lambda x: x + sin(x) - p[0], 0), "
     "p[1]], [0, 1, 3])\n"
     "vmap(lambda p: taylor(swing, p, 3))(rand([19, 2], seed=15))"},
    {"arrays in f32", 1e-4,
     "a = randn([30, 30], seed=11)\nreal(fft(sort(exp(a / 4)) @ softmax(a))) + svdvals(a) + mean(a)",
     Type::F32},
};

// CUDA has a library for every routine, so one that the host has done for it was not tested.
void accountForRoutines(const std::vector<array::Step>& steps, const DeviceInfo& device, Verdict& verdict)
{
    std::vector<std::string> all;
    std::vector<std::string> handed;
    for (const array::Step& step : steps) {
        if (!step.method.empty())
            all.push_back(
                fmt::format("{} by {}{}", step.name, step.method, step.handedToHost ? " on the host" : ""));
        if (step.handedToHost)
            handed.push_back(step.name);
    }
    verdict.ranBy = fmt::to_string(fmt::join(all, ", "));
    if (!handed.empty() && device.dialect == kernel::Dialect::Cuda)
        verdict.failure = fmt::format("the host did {}: a CUDA library is missing, or its answer was refused",
                                      fmt::join(handed, ", "));
}

} // namespace

void checkArrays(const std::vector<std::string>& ids, const CheckOptions& options, DeviceRegistry& devices,
                 const std::function<void(const Verdict&)>& deliver, const Progress& progress)
{
    for (const ArrayCase& c : arrayCases) {
        if (options.precision && c.precision != *options.precision)
            continue;
        const auto outcomeOn = [&](const std::string& id) {
            const array::Script script{
                .source = {c.script}, .device = id, .threads = options.threads, .precision = c.precision};
            return array::run(script, devices, progress);
        };
        const HostArray expected = outcomeOn("reference").value;
        judge({c.name, {}, 0, c.tolerance}, c.precision, ids, devices, deliver,
              [&](const DeviceInfo& device, Verdict& verdict) {
                  const array::Outcome outcome = outcomeOn(device.id);
                  verdict.error = arrayError(outcome.value, expected);
                  accountForRoutines(outcome.steps, device, verdict);
              });
    }
}

} // namespace tessera::bench
