// Array scripts: their loops, settings, errors and cancelling.

#include "tests/support/arrays.h"

#include <fmt/format.h>

namespace array_script_test {

using namespace tessera;
using namespace tessera::array;
using test::printed;
using test::runScript;

class ArrayScriptTest : public QObject {
    Q_OBJECT

    static std::int64_t launchesOf(const Outcome& outcome)
    {
        std::int64_t total = 0;
        for (const Step& step : outcome.steps)
            total += step.runs;
        return total;
    }

private slots:
    void powersReachTheLargestNumber()
    {
        const HostArray found =
            runScript("y = 1024 - arange(4) * 1e-9\n(2 + 0 * y)**y / 2.0**1000", "cpu").value;
        QVERIFY(std::isinf(found.at(0).real()));
        for (int k = 1; k < 4; ++k)
            VERIFY_AT_MOST(std::fabs(found.at(k).real() / std::exp2(1024 - k * 1e-9 - 1000) - 1), 1e-15);
    }

    void mandelbrotLoopsAreOneKernel_data() { test::addDeviceRows(); }
    void mandelbrotLoopsAreOneKernel()
    {
        // Along the real axis, the orbit of 1 is 1, 2, 5, 26, 677, 458330, and -2 to 0 never leave.
        const Outcome counts =
            runScript("x = linspace(-2, 1, 4)\ny = reshape(linspace(0, 1, 200), [200, 1])\n"
                      "a = 0\nb = 0\nn = zeros([200, 4])\n"
                      "for i in range(40):\n"
                      "    near = a^2 + b^2 <= 4\n    n = n + near\n"
                      "    a, b = where(near, a^2 - b^2 + x, a), where(near, 2 * a * b + y, b)\n"
                      "n[0]",
                      test::currentDevice());
        QCOMPARE(printed(counts.value), "[40.0,40.0,40.0,3.0]");
        QCOMPARE(launchesOf(counts), 1);
        const Outcome masks =
            runScript("c = linspace(-2, 1, 4) + 0j\nz = c\nleft = zeros(shape(c))\n"
                      "for i in range(1, 40):\n"
                      "    z = z * z + c\n    gone = abs(z) > 1000\n    left = maximum(left, gone * i)\n"
                      "    c = c * (1 - gone)\n    z = z * (1 - gone)\n"
                      "left",
                      test::currentDevice());
        QCOMPARE(printed(masks.value), "[0.0,0.0,0.0,5.0]");
        QCOMPARE(launchesOf(masks), 1);
    }

    // An index that decides a branch keeps a loop from being recorded, so the second of each pair takes plain
    // steps.
    void aReplayedLoopGivesThePlainOnesBits_data() { test::addDeviceRows(); }
    void aReplayedLoopGivesThePlainOnesBits()
    {
        const std::string start =
            "k = rand([9, 9], seed=1)\na = k\nb = k\nn = 0\nt = 0.5\nfor i in range(3, 60, 2):\n";
        for (const char* step :
             {"a, b = b, roll(a, 1) + k", "a = roll(a, 1, 0) * t + i; t = t * 0.9; n += 1",
              "a = tanh(a.T @ k) - b @ a.T / 9; b = k", "a = a / sum(a, 0) + roll(k, 2); b = a",
              "a = sort(a + k[::-1], 0)", "a[1:, :4] += b[:-1, 5:] / norm(tile(a, 2)); t = max(a)"}) {
            const auto result = [&](const char* more) {
                return printed(start + "    " + step + "\n" + more + "a + 2 * b + n + t",
                               test::currentDevice());
            };
            QCOMPARE(result("").c_str(), result("    if i < 0: break\n").c_str());
        }
    }

    // The cpu back end settles such comparisons once for a run of columns.
    void comparisonsOfPositionsHoldAtEveryEdge()
    {
        for (const char* x :
             {"i", "-i", "37 - i", "i + (2^63 - 20)", "(19 - 2^63) - i", "where(i < 9, 70 - i, i - 30)"}) {
            const std::string script =
                std::string("i = arange(70)\ng = sort(rand([3, 70], seed=2), 0)\nx = ") + x +
                "\n[where(test, roll(g, 5, 1), pad(g[:, 3:-4], [[0, 0], [2, 5]], "
                "'reflect')) for c in [0, 20, -33, 2^63 - 1, -2^63] "
                "for test in [x < c, x <= c, x > c, x >= c]]";
            QCOMPARE(printed(script, "cpu").c_str(), printed(script, "reference").c_str());
        }
    }

    void aLongLoopCompilesAHandfulOfKernels_data() { test::addDeviceRows(); }
    void aLongLoopCompilesAHandfulOfKernels()
    {
        // A sine is an eigenvector of the heat equation's step.
        const Outcome heat = runScript("x = linspace(0, pi, 101)\nu = sin(x)\n"
                                       "for i in range(20000):\n"
                                       "    u[1:-1] += 0.25 * (u[:-2] - 2 * u[1:-1] + u[2:])\n"
                                       "u[50]",
                                       test::currentDevice());
        VERIFY_AT_MOST(std::abs(heat.value.at(0) - std::pow(std::cos(M_PI / 200), 40'000)), 1e-13);
        VERIFY_AT_MOST(heat.steps.size(), 3);
        const Outcome fused =
            runScript("x = arange(3)\nfor i in range(20000):\n    x = x + i\nx", test::currentDevice());
        QCOMPARE(printed(fused.value), "[199990000,199990001,199990002]");
        QCOMPARE(launchesOf(fused), 1);
    }

    void resultsAreThoseOfPython_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* script, const char* expected) {
            QTest::newRow(qPrintable(QString(script).simplified())) << script << expected;
        };
        row("[2^-1, 7 // 2, True + True]", "[0.5,3.0,2.0]");
        row("[2.0^1000] % (3 * 2.0^-100) * 2.0^100", "[1.0]");
        row("f = 1\nfor i in range(1, 3000):\n    f = f * 2\nf // 2^2990", "512");
        row("(2**62 * 4 + 1) % 10", "7");
        row("(10^30 + 1) - 1000000000000000000000000000000", "1");
        row("f = 1\nfor i in range(1, 101):\n    f *= i\n[f % 1000003, f // 10^150]", "[371073,93326215]");
        row("x = 1\nfor i in range(3000):\n    x = (x * 6364136223846793005 + 1) & (2^64 - 1)\nx // 2",
            "1273904367850794660");
        row("m = -2^63\n[-m - 1, abs(m) - 1, m // -1 - 1, ~(2^63) + 1]",
            "[9223372036854775807,9223372036854775807,9223372036854775807,-9223372036854775808]");
        row("[10^23 * 1.0, 6.022 * 10^23, 10^400 / 10^399, 2^-70, sqrt(10^40), 10^30]",
            "[1e+23,6.0219999999999996e+23,10.0,8.470329472543003e-22,1e+20,1e+30]");
        row("[2^64 + 1 > 2^64, 2^64 + 1 == 2^64, maximum(2^64, 3) == 2^64]", "[true,false,true]");
        row("[int(1e30) % 10^6, int(sum(arange(4))) * 2^70 // 2^71]", "[838656,3]");
        row("x = [0, 0, 0]\nfor i in range(3):\n    x[i] = i / 2\nx", "[0.0,0.5,1.0]");
        row("x = [0, 0]\nx[:] = [1, 2]\nx[0] = sum([0.25, 0.25])\nx", "[0.5,2.0]");
        row("m = [[0, 0], [0, 0]]\nm[0, 0] = 1\nm[0][1] = 0.5\nm[1] += 0.25\nm", "[[1.0,0.5],[0.25,0.25]]");
        row("x = [1, 2, 3][1:]\nfor i in range(9):\n    x += i\nx[0] = 0.5\nx", "[0.5,39.0]");
        row("x = [1, 2]\nx /= 2\nx[0] = 1j\nx", "[0.0+1.0j,1.0+0.0j]");
        row("f = [1, 1]\nfor i in range(70):\n    f[0] = f[0] * 2\nf[0] // 2^69", "2");
        row("x = arange(3)\nx[0] = 2.9\nx[1] += 1.0\nx[2:] = [-1.5]\nx", "[2,2,-1]");
        row("[[2^62, 1][:1][0] * 4 // 2^60, shape(zeros([2^20]))[0]^4 // 2^79]", "[16,2]");
        row("[round(10^30 + 25, -1) % 100, round(2^62 + 51, -1) % 100, round(-35, -1)]", "[20,60,-40]");
        row("[sum([2^62, 2^62, 2^62]) // 2^62, prod([10^10, 10^10, 7]) // 10^20]", "[3,7]");
        row("[2^53 + 1 > 2.0^53, 10^23 == 1e23, 2^70 == 2.0^70, -2^53 - 1 < -2.0^53]",
            "[true,false,true,true]");
        row("x = -[1, 2] * 3\nx[0] = 0.5\nx", "[0.5,-6.0]");
        row("s = sum(arange(3))\ns += 0.5\ns", "3.5");
        row("x = arange(5)\nx[randint(5)] += 10\nx % 10", "[0,1,2,3,4]");
        row("t = 2.0\nx = arange(4)\n[x[t], x[[t, 0]][0], len(zeros([t])), sum(x[arange(t)])]", "[2,2,2,1]");
        row("s = 0\nfor i in range(3000000):\n    s += i\ns", "4499998500000");
        row("x = 1\nfor i in range(9999):\n    x = x * 48271 % 2147483647\nx * 48271 % 2147483647",
            "399268537");
        row("a = [1, 2]\nb = a\nb[0] = 5\n[a, b]", "[[1,2],[5,2]]");
        row("x = zeros([2])\nfor i in range(0):\n    x += 1\nx", "[0.0,0.0]");
        row("x = zeros([4])\nfor i in range(4):\n    x[i] = i\nx", "[0.0,1.0,2.0,3.0]");
        row("x = [1]\nfor i in range(4):\n    x = concatenate([x, [i]])\nx", "[1,0,1,2,3]");
        row("k = 0\nx = zeros([1])\nfor i in range(9):\n    x += k\n    k = 2\nx", "[16.0]");
        row("def f(x):\n    for i in range(5):\n        return x + i\nf(2)", "2");
        row("n = 0\nx = 0\nfor i in range(9):\n    y = rand([1])\n    n += y != x\n    x = y\nn", "[9]");
        row("w = [zeros([1]), zeros([2])]\nw[1] = w[1] + 1\nw[1]", "[1.0,1.0]");
        row("sum(ones([100000, 100000])[::1000, ::500])", "20000.0");
    }
    void resultsAreThoseOfPython()
    {
        QFETCH(QString, script);
        QFETCH(QString, expected);
        QCOMPARE(printed(script.toStdString()), expected.toStdString());
    }

    void slidersAndSizesDoNotRecompile()
    {
        const auto engine = Engine::create(test::devices().open("cpu"));
        Script script{{"slider('a', 1, 4) * arange(slider('n', 2, 9, step=1)) + b"}, {}, {{"b", 0.5}}};
        const Outcome first = run(script, engine);
        QCOMPARE(printed(first.value), "[0.5,3.0,5.5,8.0,10.5]");
        QCOMPARE(first.sliders.size(), 2);
        QCOMPARE(first.sliders[0].value, 2.5);
        script.parameters = {{"a", 1}, {"n", 2}, {"b", 3}};
        const Outcome second = run(script, engine);
        QCOMPARE(printed(second.value), "[3.0,4.0]");
        QCOMPARE(second.steps.size(), 1);
    }

    void parametersAreReadAsTheyAreWritten()
    {
        Script script{
            .source = {"a = full([t], t)\na[0] = 0.5\na + (n + 1) % 10 + slider('k', 0, 9, step=1)"},
            .parameters = {{"spare", 1}}};
        script.literals = {{"t", "2.0"}, {"n", "+18446744073709551616"}, {"k", "1e0"}, {"a", "3"}};
        const Outcome outcome = run(script, test::devices());
        QCOMPARE(printed(outcome.value), "[8.5,10.0]");
        QCOMPARE(outcome.unusedParameters, (std::vector<std::string>{"a", "spare"}));
        script.source = {"slider('k', 0, 9, step=1)"};
        QCOMPARE(printed(run(script, test::devices()).value), "1.0");
    }

    void onlyAPictureHasColours()
    {
        const HostArray stripes = runScript("ones([4, 4, 3]) * [1, 2, 9]").value;
        const auto blurred = [&](const std::string& text, const HostArray& x) {
            return run({.source = {text}, .inputs = {{"x", x}}}, test::devices()).value;
        };
        for (const char* made :
             {"x", "flip(x[1:], 0) * 1.0", "stack(unstack(x, 2), -1)", "sort(x, 0)", "x @ eye(3)",
              "median_filter(x, [7, 7, 1])", "real(ifft(fft(x, axis=0), axis=0))"}) {
            const std::string text = fmt::format("round(gaussian_filter({}, 1), 3)", made);
            const HostArray picture = blurred(text, stripes.asPicture());
            QVERIFY2(picture.isColourPicture() && picture.at(2) == 9.0, made);
            const HostArray volume = blurred(text, stripes);
            QVERIFY2(!volume.isColourPicture() && volume.at(2) == 6.423, made); // as SciPy has it
        }
        QVERIFY(blurred("picture(x)", stripes).isColourPicture());
        QVERIFY(!blurred("ones([4, 4, 3]) * mean(x)", stripes.asPicture()).isColourPicture());
    }

    void singlePrecisionUsesNoF64()
    {
        const Outcome outcome =
            run({.source = {"mean(sin(linspace(0, 1, 300) * x[0]) + arange(300) / 2 + randn(300))"},
                 .inputs = {{"x", HostArray::of<float>({2})}},
                 .precision = Type::F32},
                test::devices());
        QCOMPARE(outcome.value.dtype(), DType::F32);
        QCOMPARE(outcome.steps.size(), 2);
        for (const Step& step : outcome.steps)
            QVERIFY(!step.kernel->uses(Type::F64));
    }

    void mistakesAreNamed_data() { test::addDeviceRows(); }
    void mistakesAreNamed()
    {
        const std::pair<const char*, const char*> cases[] = {
            {"x = 1\nones([2, 3]) + ones([2])", "script:2:1: shapes (2, 3) and (2,) do not match"},
            {"ones([2, 3]) @ ones([2, 3])", "(2, 3) and (2, 3)"},
            {"sum([[1, 2], [3]])", "(2,) and (1,)"},
            {"10^30", "the integer 1000000000000000000000000000000 does not fit into i64"},
            {"arange(3) * 2^64", "does not fit into i64"},
            {"[2^62, 1] * 4", "too large for a list of integers"},
            {"x = [1, 2]\nfor i in range(50):\n    x *= 3\nx", "too large for a list of integers"},
            {"[2^63, 1]", "does not fit into i64"},
            {"10^400 * 1.0", "an integer of 401 digits is too large for a real"},
            {"9^9^9", "past the limit of 1048576 bits"},
            {"int(nan)", "nan cannot become an integer"},
            {"x = arange(2)\nx += 0.5\nx", "script:2:1: an array of i64 integers cannot hold"},
            {"x = arange(2)\nfor i in range(9):\n    x /= 2\nx", "an array of i64 integers cannot hold"},
            {"x = arange(2)\nx[:] += 0.5\nx", "an array of i64 integers cannot hold"},
            {"x = arange(2)\nx[1] += 0.5\nx", "an array of i64 integers cannot hold"},
            {"x = arange(2) > 0\nx[:] += 1\nx", "an array of bools cannot hold"},
            {"x = arange(2)\nx[0] = nan\nx", "nan does not fit into an array of i64 integers"},
            {"x = arange(2)\nx[:] = 1 / x\nx", "inf does not fit"},
            {"x = arange(2)\nx[x > 0] = 2.0^63\nx", "does not fit"},
            {"x = zeros([2], i32)\nx[0] = 2^40\nx", "1099511627776 does not fit into an array of i32"},
            {"x = zeros([2], i32)\nx += 2^31\nx", "2147483648 does not fit"},
            {"x = zeros([2], i32)\nfor i in range(40):\n    x[x >= 0] = 2^i\nx", "2147483648 does not fit"},
            {"x = 1\nfor i in range(40):\n    x = [x, x]\nx", "past the limit of 100000000 items"},
            {"x = ones([10^3, 10^3])\nfor i in range(20):\n    x = [x, x]\nx", "too large for memory"},
            {"x = zeros([4])\nx[1:] = [1, 2]\nx", "(2,) and (3,)"},
            {"arange(5)[arange(3) * 3]", "index 6 is out of range for an axis of length 5"},
            {"x = arange(5)\nx[x - 6] = 0\nx", "index -6 is out of range"},
            {"x = arange(5)\nfor i in range(9):\n    y = x[i]\ny", "script:3:9: index 5 is out of range"},
            {"arange(5)[[0.5]]", "must hold integers"},
            {"arange(5)[ones([4]) > 0]", "a mask of shape (4,)"},
            {"inv([[1, 2], [2, 4]])", "the matrix is singular"},
            {"solve(reshape(arange(1, 10), [3, 3]), [1, 0, 0])", "singular"},
            {"inv([eye(3), reshape(arange(1, 10), [3, 3]) / 10])", "matrix 1 of the batch is singular"},
            {"cholesky([[1, 2], [2, 1]])", "not positive definite"},
            {"svdvals([[1, nan]])", "finite"},
            {"ones([1000000, 1000000])", "shape (1000000, 1000000) and type f64 is too large for"},
            {"zeros([10^10, 10^10])", "too large for any memory"},
            {"arange(1e300)", "too large"},
            {"x = ones([1])\nfor i in range(32):\n    x = expand_dims(x, 0)\nx",
             "33 axes are past the limit of 32"},
            {"unstack(zeros([1000001]))", "parts are past the limit of 1000000"},
            {"lfilter([1], ones([66]), ones([9]))", "limited to order 64"},
            {"sort([1j])", "real numbers"},
            {"sum(1, axes=0)", "Write sum(x, axis=None, keepdims=False, dtype=None)"},
            {"pad([1], 1, mode='odd')", "unknown choice 'odd'"},
            {"def f(a, b):\n    return cumsum(a)\nreduce(f, [1, 2], 0)", "not element-wise"},
            {"'text'", "found the text"},
            {"x = 1\nfor i in range(999):\n    x = [x]\n1", "nested past the limit"}};
        for (const auto& c : cases)
            VERIFY_CONTAINS(test::errorOf([&] { runScript(c.first, test::currentDevice()); }), c.second);
    }

    void badScalingIsNotSingularity()
    {
        QCOMPARE(printed("solve([[2^-300, 2^-300], [2^300, -2^300]], [2^-299, 0])"), "[1.0,1.0]");
    }

    void endlessScriptsCanBeCancelled_data() { test::addDeviceRows(); }
    void endlessScriptsCanBeCancelled()
    {
        for (const char* body :
             {"x = x + 1", "x = roll(x, 1)", "x[0] = i", "while x[0] < 1:\n        x[1] += 1"}) {
            int chances = 0;
            const Script script{
                .source = {fmt::format("x = zeros([2])\nfor i in range(10^15):\n    {}\nx", body)},
                .device = test::currentDevice()};
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     run(script, test::devices(), {[&] { return ++chances > 40; }, {}}));
        }
    }

    void aHugeKernelCanBeCancelled()
    {
        int chances = 0;
        const Script script{.source = {"x = rand([1000000])\nfor i in range(30000):\n    x = sin(x + i)\nx"},
                            .device = "cpu"};
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 run(script, test::devices(), {[&] { return ++chances > 30; }, {}}));
    }
};

const tessera::test::Registered<ArrayScriptTest> registered("array_script");

} // namespace array_script_test

#include "array_script_test.moc"
