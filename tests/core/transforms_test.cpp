// vmap, grad and taylor against each other, against loops and against closed forms.

#include "tests/support/arrays.h"
#include "tests/support/registry.h"

#include "core/array/arrays.h"
#include "core/array/graph/trace.h"
#include "core/script/evaluator.h"

#include <fmt/format.h>

#include <cstring>

namespace transforms_test {

using namespace tessera;
using namespace tessera::array;

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long script takes several literals
// Functions of a 3 by 4 matrix with entries from 0.2 to 0.8. Between them they reach every primitive.
constexpr const char* withSeries[] = {
    "x + 2 * x - x / (1 + x) + (-x)",
    "x^3 + x^-1 + x^0.5 + x^2.5 + 2^x + x^x + x^7",
    "(3 * x) % 0.7 + (5 * x) // 1 + 2 % x",
    "exp(x) + expm1(x) + log(x) + log1p(x) + log2(x) + log10(x) + sqrt(x) + cbrt(x - 1) + erf(x)",
    "sin(x) + cos(x) + tan(x) + sinh(x) + cosh(x) + tanh(x) + tanh(-x * x)",
    "asin(x) + 2 * acos(x) + atan(x) + asinh(-x) + acosh(1 + x) + atanh(x)",
    "x * (floor(5 * x) + ceil(5 * x) + trunc(-5 * x) + round(5 * x) + sign(x - 0.5) + int(9 * x))",
    "abs(x - 0.5) * x + copysign(x, x - 0.5) + hypot(x, x[0])",
    "atan2(x - 0.5, x[0] - 0.5) + logaddexp(x, x[1]) + sigmoid(x - 0.5)",
    "maximum(x, x[::-1] * 0.9) * minimum(x, 0.5) + clip(x, 0.3, 0.6)",
    "where((x > 0.5) & ~(x >= 0.7) | (x == 3), sqrt(x - 0.5), x * x)",
    "x * (1 - (x < 0.5)) * (any(x > 0.7, 0) + all(x > 0.3, 0))",
    "real(exp(1j * x) * conj(x + 2j) / (1j + x)) + imag((x + 1j)^3) + abs(x + 1j)^2",
    "x.T.reshape(2, 6)[::-1, 1::2] * x[0, :3]",
    "diagonal(x) * flip(x, 1)[1, 1:] + trace(x) + sum(tril(x) * triu(x, -1))",
    "roll(x, 1, 1) * x + roll(x, -5)",
    "pad(x, 1, constant_values=x[0, 0])^2 + pad(x, 1, 'reflect') * pad(x, 1, 'wrap')",
    "tile(x, [1, 2]) * repeat(x, 2, 1)",
    "concatenate([x, x * x, ones([1, 4])]) * stack([x[0, k % 4]^k for k in range(28)]).reshape(7, 4)",
    "x[[0, 2, 2]] * x[:, [3, 3, 0, 1]] + x[argmax(x[:, 0])] + take(x, argsort(x[0]), 1)",
    "def f(y):\n    y[1:, ::2] = y[:2, 1::2]^2\n    y[[0, 0], [1, 3]] *= y[2, 2]\n    return y\nf(x)",
    "segment_sum(x * x, [1, 0, 1], 3) + segment_sum(x, int(2 * x[:, 0]), 3)",
    "sum(x * x, 0) + prod(x, 0) + prod(x) + min(x, 0) * max(x)",
    "mean(x, 0) * var(x, 0) + std(x) + norm(x, axis=0) + norm(x[0], 3) + median(x, 0)",
    "logsumexp(x, 0) + softmax(x)[0] * log_softmax(x)[1]",
    "cumsum(x * x, 0) + cumprod(x, 1) + sort(x, 1) * x + sort(x, 0)",
    "imag(cumprod(x + 1j * x[::-1], 1) + prod(x + 1j, 0)) + grad(lambda y: prod(cumprod(y[0])))(x)",
    "interp(x[0], [0, 0.4, 0.6, 1], x[1]) + interp(x[0], cumsum(x[2]) - 0.5, x[1]^2)",
    "(x @ x.T)[0] + dot(x[0], x[1]) + (tile(x, 3) @ tile(x, 3).T)[1]",
    "solve(x[:, :3] + eye(3)[::-1], x) + inv(x[:, 1:] + 2 * eye(3)) @ x",
    "det(x[:, :3]) + det(x.T @ x + eye(4)) * det(x[:2, :2])",
    "cholesky(x @ x.T + eye(3))",
    "abs(fft(x) + 1) + real(ifft(x * x, axis=0)) + irfft(rfft(x)^2)",
    "convolve(x[0], x[1, :3]) + convolve(x, x[:2, :2], 'valid').ravel()",
    "conv2d(x, x[:2, :2], stride=2, padding=1) + max_pool(x, 2, 1)[0, 0] + avg_pool(x, 2)[0, 1]",
    "gaussian_filter(x * x, 0.5) + lfilter(x[0, :2], [1, x[1, 0], 0.1], x)",
    "reduce(lambda a, b: a * b + sin(a), x, axis=1)",
    "def f(y):\n    for i in range(12):\n        t = sin(y)\n        y = y + t * roll(y, 1, 1) / (i + 9)\n"
    "    return y + t\nf(x)",
    "def f(a, b):\n    for i in range(10):\n        for j in range(9):\n            a, b = b, a + sin(b) / "
    "50\n"
    "    return a * b\nf(x[0], x[1])",
    "simplex_volume(x[:, :2]) + simplex_volume(x) + mgf(x[0, 2:], x[:, :2])",
    "taylor(lambda t: exp(t[0] * x[0, 0]) / (x[1, 1] + t[1]), x[2, :2], 2)",
    "erfc(x) + erfcx(3 * x) + erfinv(x) + log_ndtr(x - 0.5) + sinc(x) + i1(x) + j0(x)",
    "gamma(x) + gammaln(x) + digamma(-x) + betaln(x, x[0])",
    "abs(mgf(x[0, 2:] + 1j * x[1, 2:], x[:, :2])) + imag(log(x[0, 0] + 1j * x[2, 1]))",
    "taylor_eval(x, x[:2, 1:]) + taylor_compose(x[:, 1:], x[1:, :3])[:2] + taylor_invert(x[0, 1:])",
    "root(lambda y: y^3 + y - x[0, :2], x[1, :2])",
    "grad(lambda y: sum(sin(y) * y[0]))(x) + vmap(lambda row: row * norm(row))(x)",
};

constexpr const char* withoutSeries[] = {
    "eigh(x @ x.T)[0] + eigh(x @ x.T)[1][0]^2 + eigvalsh(x @ x.T) + svdvals(x)",
    "svd(x, False)[0] @ svd(x, False)[2] + (svd(x.T, False)[0] @ svd(x.T, False)[2]).T * svd(x)[1][0]",
    "qr(x.T)[0]^2 + qr(x.T)[1][0]^2",
    "lu(x[:, :3])[1] + lu(x[:, :3])[2]^2",
    "lstsq(x.T, x[0]^2)[0] + lstsq(x, x[:, 0]^2)[0][1:] + lstsq(x.T, x[1]^3)[1]",
    "abs(solve(x[:, :3] + 1j * x[:, 1:] + eye(3), x[0, 1:])) + imag(det(x[:, :3] + 1j * x[:, 1:]))",
    "def f(z):\n    h = z @ conj(z.T) + eye(3)\n    return imag(cholesky(h)) + eigvalsh(h) + "
    "abs(qr(z.T)[1])\n"
    "f(x + 1j * x[::-1]^2)",
    "det(tile(x, [3, 3])[:, :9] + eye(9))",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

std::string definitionOf(const std::string& text)
{
    const std::size_t last = text.rfind('\n') + 1;
    return fmt::format("{}def g(x): return {}\n", text.substr(0, last), text.substr(last));
}

// A script that gives two results to compare, for a function g, a point x, a direction d and weights w.
double disagreement(const char* function, const char* results, const std::string& device = "reference")
{
    const std::string script = definitionOf(function) +
                               "x = 0.2 + 0.6 * rand([3, 4], seed=3)\nd = randn([3, 4], seed=4)\n"
                               "w = randn(shape(g(x)), seed=5)\ndef h(x): return sum(w * g(x))\n" +
                               fmt::format("a, b = {}\nmax(abs(a - b)) / max(abs(b))", results);
    return test::runScript(script, device).value.at(0).real();
}

std::vector<double> numbersOf(const std::string& script, const std::string& device = "cpu")
{
    const HostArray values = test::runScript(script, device).value;
    std::vector<double> numbers(values.size());
    for (std::int64_t k = 0; k < values.size(); ++k)
        numbers[k] = values.at(k).real();
    return numbers;
}

class GivenX : public Environment {
public:
    explicit GivenX(Array x) : x_(std::move(x)) {}

    std::optional<Value> find(const std::string& name, const Scope&) override
    {
        return name == "x" ? std::optional<Value>(x_) : std::nullopt;
    }
    std::vector<std::string> names() const override { return {"x"}; }

private:
    Array x_;
};

class TransformsTest : public QObject {
    Q_OBJECT

    static void addFunctions(bool all)
    {
        QTest::addColumn<QByteArray>("function");
        for (const char* text : withSeries)
            QTest::newRow(text) << QByteArray(text);
        for (const char* text : all ? std::span(withoutSeries) : std::span<const char* const>())
            QTest::newRow(text) << QByteArray(text);
    }

private slots:
    void vmapIsALoop_data() { addFunctions(true); }
    void vmapIsALoop()
    {
        QFETCH(QByteArray, function);
        VERIFY_AT_MOST(
            disagreement(function, "vmap(g)([x, x[::-1], 1 - x]), array([g(x), g(x[::-1]), g(1 - x)])"),
            1e-13);
        VERIFY_AT_MOST(disagreement(function, "vmap(vmap(g))([[x, 1 - x]])[0, 1], g(1 - x)"), 1e-13);
        VERIFY_AT_MOST(disagreement(function, "vmap(grad(h))([1 - x, x])[1], grad(h)(x)"), 1e-12);
        VERIFY_AT_MOST(
            disagreement(function, "grad(lambda y: sum(vmap(h)(y)))(array([1 - x, x]))[1], grad(h)(x)"),
            1e-12);
    }

    void gradIsTheSeries_data() { addFunctions(false); }
    void gradIsTheSeries()
    {
        QFETCH(QByteArray, function);
        VERIFY_AT_MOST(disagreement(function,
                                    "taylor(lambda t: h(x + t * d), 0, 2, derivatives=True), array([h(x), "
                                    "sum(grad(h)(x) * d), sum(grad(lambda y: sum(grad(h)(y) * d))(x) * d)])"),
                       1e-10);
    }

    // Richardson's difference quotient has an error of about 1e-12 here.
    void gradIsTheSlope_data() { addFunctions(true); }
    void gradIsTheSlope()
    {
        QFETCH(QByteArray, function);
        VERIFY_AT_MOST(disagreement(function,
                                    "sum(grad(h)(x) * d), (8 * (h(x + 1e-5 * d) - h(x - 1e-5 * d)) - "
                                    "(h(x + 2e-5 * d) - h(x - 2e-5 * d))) / 12e-5"),
                       1e-8);
    }

    void fusingChangesNoBit_data() { addFunctions(true); }
    void fusingChangesNoBit()
    {
        QFETCH(QByteArray, function);
        const Use use(Engine::create(test::devices().open("reference")));
        const Array x = (0.2 + 0.6 * rand({3, 4}, 7)).evaluate();
        const Recorded recorded = traced({typeOf(x)}, [&](const Arrays& given) {
            Arrays result;
            GivenX environment(given[0]);
            Evaluator({definitionOf(function.toStdString()) + "g(x)"}, environment)
                .run([&](const Value& value) { result = {value.array()}; });
            return result;
        });
        const HostArray fused = (*recorded.function)(recorded.inputs({x}))[0].toHost();
        const auto alone = [](const Recording::Step& step, const Arrays& operands) {
            const Arrays results = performed(step, operands);
            evaluate(results);
            return results;
        };
        const HostArray apart = recorded.function->walk<Array>(recorded.inputs({x}), alone)[0].toHost();
        QCOMPARE(fused.bytes(), apart.bytes());
        QCOMPARE(std::memcmp(fused.memory().get(), apart.memory().get(), fused.bytes()), 0);
    }

    void closedForms_data() { test::addDeviceRows(); }
    void closedForms()
    {
        const std::pair<const char*, std::vector<double>> cases[] = {
            // The triangle (0, 0), (3, 0), (0, 3) has area 9/2 and centroid (1, 1).
            {"def c(v): return taylor(lambda u: simplex_volume(v) * mgf(u, v), zeros([2]), 1)\n"
             "v = array([[0., 0], [3, 0], [0, 3]])\nconcatenate([vmap(c)([v, 2 * v]).ravel(), "
             "sum(vmap(c)([v, v]), 0)])",
             {4.5, 4.5, 4.5, 18, 36, 36, 9, 9, 9}},
            {"grad(lambda v: taylor(lambda u: simplex_volume(v) * mgf(u, v), [0, 0], 1)[0])([[0, 0], [3, 0], "
             "[0, 3]])",
             {-1.5, -1.5, 1.5, 0, 0, 1.5}},
            // (1 + x / n)^n, a step at a time.
            {"def f(x):\n    y = 1.0\n    for i in range(1024): y = y + y * x / 1024\n    return "
             "y\ntaylor(f, 0, 2)",
             {1, 1, 1023.0 / 2048}},
            {"taylor(lambda x: log((0.75 + 0.25 * exp(x))^1000000), 0, 4)[4]", {-976.5625}},
            {"vmap(lambda a: taylor(lambda x: [sqrt(x), x * x] if x > 0 else [-x, 0], a, 1))([4, -1])",
             {2, 0.25, 16, 8, 1, -1, 0, 0}},
            {"taylor(lambda x: sin(x) / x, 0, 2)", {1, 0, -1.0 / 6}},
            {"imag(taylor(lambda x: exp(2j * x), 0, 3))", {0, 2, 0, -4.0 / 3}},
            {"hessian(lambda z: abs(z[0] + 1j * z[1])^2 + abs(z[0])^2 + logsumexp(z))([0, 0])",
             {4.25, -0.25, -0.25, 2.25}},
            {"jacobian(lambda t: [t, t * t, t^3])(2)", {1, 4, 12}},
            {"grad(prod)([2, 0, 3])", {0, 6, 0}},
        };
        for (const auto& [script, expected] : cases) {
            const std::vector<double> found = numbersOf(script, test::currentDevice());
            QVERIFY2(found.size() == expected.size(), script);
            for (std::size_t k = 0; k < found.size(); ++k)
                QVERIFY2(std::fabs(found[k] - expected[k]) <= 1e-12 * std::max(1.0, std::fabs(expected[k])),
                         script);
        }
    }

    void eachMemberTakesItsOwnBranches_data()
    {
        QTest::addColumn<QByteArray>("function");
        for (const char* text :
             {"def f(n):\n    steps = 0\n    while n != 1:\n        n = n // 2 if n % 2 == 0 else 3 * n + 1\n"
              "        steps += 1\n    return steps",
              "def f(n):\n    if n < 3: return -n\n    elif n < 7 and not n == 5:\n        n = 2 * n\n    "
              "return n + 1",
              "def f(n):\n    s = 0\n    for i in range(9):\n        if i == n: break\n        if (i + n) % "
              "2: continue\n"
              "        s += i\n    return s",
              "def f(n):\n    for i in range(2, 9):\n        if n % i == 0: return i\n    return -1",
              "def f(n):\n    x = 1.0\n    while True:\n        x = x * 2\n        if x > n: break\n    "
              "return x"})
            QTest::newRow(text) << QByteArray(text);
    }
    void eachMemberTakesItsOwnBranches()
    {
        QFETCH(QByteArray, function);
        const std::string head = function.toStdString() + "\nns = [1, 2, 5, 6, 7, 27, 11]\n";
        QCOMPARE(numbersOf(head + "vmap(f)(ns)", "reference"),
                 numbersOf(head + "[f(n) for n in ns]", "reference"));
    }

    void argumentsKeepTheirForm()
    {
        const std::pair<const char*, const char*> cases[] = {
            {"a, b = grad(lambda p: sum(p[0]) * p[1])([ones(2), 3])\n[a[0], b]", "[3.0,2.0]"},
            {"grad(lambda a, b: a * b * b, argnums=(1, 0))(2, 3)", "[12.0,9.0]"},
            {"grad(lambda a, k=1: (a * k, 7), has_aux=True)(2, k=5)", "[5.0,7.0]"},
            {"value, slope = vmap(value_and_grad(lambda x: x * x))([1, 2, 3])\nvalue + slope",
             "[3.0,8.0,15.0]"},
            {"vmap(lambda a, b: a * b, in_axes=(1, None), out_axes=1)([[1, 2]], 3)", "[[3,6]]"},
            {"hessian(lambda a, b: a * b * b, argnums=(0, 1))(2, 3)", "[[0.0,6.0],[6.0,4.0]]"},
            {"shape(vmap(lambda v: taylor(exp, v, 2))(zeros([0])))", "[0,3]"},
            {"def f(x):\n    while x < 100: x = x * x\n    return x\ngrad(f)(2)", "1024.0"},
        };
        for (const auto& [script, expected] : cases)
            QCOMPARE(test::printed(script, "reference").c_str(), expected);
    }

    void whatHasNoRuleIsNamedWithItsLine()
    {
        const std::pair<const char*, const char*> cases[] = {
            {"def f(x):\n    return eigvalsh(x * eye(2))\ntaylor(f, 1, 2)",
             "script:2:12: taylor has no rule for eigh"},
            {"def f(x):\n    return sum(rotate(x, 30))\ngrad(f)(eye(3))",
             "script:2:16: grad has no rule for an affine map"},
            {"grad(lambda a: sum(rotate(eye(3), a)))(30)", "depends on the variable"},
            {"vmap(lambda x: x[x > 0])(eye(2))", "differs between the members"},
            {"def f(a):\n    return solve(a, ones(2))\nvmap(f)([eye(2), ones([2, 2])])",
             "script:2:12: matrix 1 of the batch"},
            {"vmap(lambda i: arange(3)[i])([1, 3])", "out of range"},
            {"taylor(log, 0, 2)", "is not analytic"},
            {"grad(sin)([1, 2])", "one real number"},
            {"vmap(add)([1, 2], [1, 2, 3])", "batches of 2 and of 3"},
            {"segment_sum(ones(2), [0, 2], 2)", "from 0 to 1"},
        };
        for (const auto& [script, message] : cases)
            VERIFY_CONTAINS(test::errorOf([text = script] { test::runScript(text, "reference"); }), message);
    }

    void aMemberWithoutASeriesIsNanAndNamed()
    {
        const Outcome outcome = test::runScript("vmap(lambda x: taylor(log, x, 1))([1, -1, 2])");
        QCOMPARE(test::printed(outcome.value).c_str(), "[[0.0,1.0],[nan,nan],[0.6931471805599453,0.5]]");
        VERIFY_CONTAINS(outcome.warnings.at(0), "member 1");
    }

    void aLongLoopOfSeriesMakesNoMoreCode()
    {
        const auto length = [](int steps) {
            const std::string text = fmt::format(
                "def f(x):\n    for i in range({}): x = x - sin(x) / 4096\n    return x\ntaylor(f, 0.5, 3)",
                steps);
            return test::runScript(text).steps.at(0).kernel->instructions.size();
        };
        QVERIFY(length(10'000) <= length(10) + 2);
    }

    // The exponents multiply to 208 / 5. Keeping all 203 steps would take 1.6 MB for each.
    void aLongLoopKeepsFewStepsForItsGradient()
    {
        const auto engine = Engine::create(test::devices().open("cpu"));
        const std::string script =
            "def f(x):\n    for i in range(5, 208): x = roll(x, 1)^(1 + 1 / i)\n    return sum(x)\n"
            "max(abs(grad(f)(ones([200000])) / (208 / 5) - 1))";
        VERIFY_AT_MOST(run({{script}}, engine).value.at(0).real(), 1e-13);
        VERIFY_AT_MOST(engine->statistics().peakBytes, 50 * 1.6e6);
    }

    void equalNodesAreOneAndProductsWait()
    {
        const auto engine = Engine::create(test::devices().open("cpu"));
        const Use use(engine);
        const Array x = rand({20, 20}, 1);
        const Array product = matmul(exp(x), sort(x));
        QVERIFY(product.handle() == matmul(exp(x), sort(x)).handle());
        QVERIFY(engine->statistics().steps.empty());
        QCOMPARE(grad([](const Array& y) { return sum(y * y); })(x).toVector<double>(),
                 (2 * x).toVector<double>());
    }
};

const tessera::test::Registered<TransformsTest> registered("transforms");

} // namespace transforms_test

#include "transforms_test.moc"
