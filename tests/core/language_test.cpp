#include "tests/support/support.h"

#include "core/base/limits.h"

#include <numbers>

namespace language_test {

using namespace tessera;

class LanguageTest : public QObject {
    Q_OBJECT

    static RowTable evaluate(const QString& text)
    {
        return test::expand({.formula = {text.toStdString()}, .parameters = {{"alpha", 2}}}, test::triangle(),
                            "reference");
    }

private slots:
    void values_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<double>("expected");
        const std::pair<const char*, double> cases[] = {
            {"1 + 2 * 3 - 4 / 8", 6.5},
            {"8 / 4 / 2 - 3 - 2", -4},
            {"-2^2", -4},
            {"2^-1", 0.5},
            {"2^3**2", 512},
            {"-7 // 2 + 10 * (-7 % 3)", 16},
            {"1_000 + .5 + 2. + 1e-1 + 2E+1", 1022.6},
            {"cos(pi) + log(e)", 0},
            {"x = 2; x += 3; x *= 2; x", 10},
            {"a, b = 1, 2\na, b = b, a\n10 * a + b", 21},
            {"\xEF\xBB\xBF  x = (1 +\r\n 2) # note\r\n\r\n  x * \\\n 2\r\n", 6},
            {"def f(x, k=3):\n    y = x * k\n    return y + 1\nf(2) + f(k=1, x=10)", 18},
            {"def f(x): return x + y\ny = 5\nf(1)", 6},
            {"x = 1\ndef f(y):\n\tx = 7\n\treturn y\nf(0) + x", 1},
            {"def outer(a):\n  def inner(b): return a * b\n  return inner(3)\nouter(4)", 12},
            {"s = 0\nfor i in range(10, 0, -3):\n    for j in range(2): s = s + i\ns", 44},
            {"s = 0\nfor p in v: s += p[1]\ns", 8},
            {"s = 0\nfor i in range(alpha): s += v[i + 1, 0]\ns", 5},
            {"v[-1][0] + v[1, -1]", 8},
            {"[1, 10, 100] @ v[::-1, 0]", 123},
            {"sum(v[1:]) + sum(v[5:]) + len(v[:-1])", 14},
            {"sum(v[[0, 2], 1])", 3},
            {"sum(v, axis=0)[1] + prod(v, 1)[1] + mean(v, axis=-1)[2]", 20.5},
            {"sum(v * [1, 10])", 86},
            {"a = zeros([2, 2])\nb = a\na[0] = 1\na[1][1] = 5\nsum(a) + sum(b)", 7},
            {"det(v[1:] - v[0])", -7},
            {"det([[0, 2, 1], [1, 1, 0], [3, 0, 4]] * v[0, 0])", -11},
            {"det(eye(8)[::-1] * v[1, 0])", 256},
            {"(transpose(v) @ v)[0, 1]", 17},
            {"cross([1, 2, 3], [4, 5, 6])[1] + cross(v[1], v[2])", -5},
            {"norm([3, 4]) + norm(v - v[0], axis=1)[0]", 5},
            {"sum(arange(1, 5) * ones(4))", 10},
            {"3 * centroid[1]", 8},
            {"4 * arctan(1)", std::numbers::pi},
            {"exp = 3\nexp", 3},
            {"a = [2^40, 0]\ndot(a, a) + (a * a)[0] + cross(a, a[::-1])", 3 * 0x1p80},
            {"a = (2^40, 0)\ndot(a, a)", 0x1p80},
            {"n, m = 3, 1\nsum(v, axis=(0, m)) + len(zeros((n, m))) + v[m, m] + sum([i for i in range(n)])",
             25},
            {"sum([k for k in range(2, 3)]^70)", 0x1p70},
            {"def sign_of(x):\n    if x < 0:\n        return -1\n    elif x == 0: return 0\n    else:\n      "
             "  return 1\n"
             "100 * sign_of(v[0, 0]) + 10 * sign_of(0) + sign_of(-volume)",
             99},
            {"n = 27\nsteps = 0\nwhile n != 1:\n    n = 3 * n + 1 if n % 2 else n // 2\n    steps += "
             "1\nsteps",
             111},
            {"s = 0\nfor i in range(10):\n    if i == 6: break\n    if i % 2: continue\n    s += i\ns", 6},
            {"(0 or 3) + (2 and 5) + (not 0) + (1 < alpha < 3) + (0 and 1 / 0)", 10},
            {"def twice(f): return lambda x: f(f(x))\ntwice(lambda x: x * alpha)(3) + twice(sqrt)(16)", 14},
            {"sum([i * j for i in range(4) if i != 2 for j in range(i)])", 9},
            {"sum([i * a * b for i, (a, b) in enumerate(zip([1, 2], [3, 4]), 1)])", 19},
            {"a = b = 0xFF\n(a << 2) + (b >> 4)", 1035},
            {"def f():\n    \"\"\"Two\n    lines.\"\"\"\n    pass\n    return 1\nf()", 1},
            {"v.T[1, 1] + v.shape[0] + v.sum(axis=0)[1] + v.reshape(2, 3)[1, 0] + v.ndim", 23},
            {"sort(v[:, 1])[1] + max(v) + solve(2 * eye(2), v[1])[1]", 9.5},
            {"grad = 2\ndef taylor(x): return x\ntaylor(grad)", 2},
        };
        for (const auto& [text, expected] : cases)
            QTest::newRow(text) << QString(text) << expected;
        QTest::newRow("a long sum") << QString("1") + QString(" + 1").repeated(20'000) << 20'001.0;
    }

    void values()
    {
        QFETCH(QString, text);
        QFETCH(double, expected);
        VERIFY_AT_MOST(std::fabs(evaluate(text).at(0, 0) - expected), 1e-14 * std::fabs(expected));
    }

    void mistakes_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const std::pair<const char*, const char*> cases[] = {
            {"2 * volum", "formula:1:5: unknown name 'volum'. Did you mean 'volume'?"},
            {"x = 1\n\nx + alhpa", "formula:3:5: unknown name 'alhpa'. Did you mean 'alpha'?"},
            {"sqr(2)", "unknown function 'sqr'. Did you mean 'sqrt'?"},
            {"def wave(x): return x\nWave(1)", "Did you mean 'wave'?"},
            {"zzzzzz", "give it as a parameter"},
            {"1 + u[2]", "formula:1:5: index 2 is out of range for an axis of length 2"},
            {"v[0, 0, 0]", "takes at most 2 indices"},
            {"u[0.5]", "whole number"},
            {"v[u[0]]", "depends on the variable"},
            {"volume[0]", "takes at most 0 indices"},
            {"u[::0]", "step cannot be 0"},
            {"u[:0]", "it gives an array of shape (0,)"},
            {"sum(u + [1, 2, 3])", "shapes (2,) and (3,)"},
            {"dot(v, v)", "shapes (3, 2) and (3, 2)"},
            {"sum([1, [2, 3]])", "shapes () and (2,) do not match"},
            {"mgf([1, 2, 3])", "vector of length 2"},
            {"det(v)", "square"},
            {"sum(v, axis=2)", "axis 2 is out of range"},
            {"exp(1, 2)", "exp takes at most 1 argument, not 2"},
            {"exp(1, axis=0)", "'axis'"},
            {"exp", "is a function"},
            {"u(0)", "is a value"},
            {"np.exp(1)", "bare name"},
            {"2u", "write the *"},
            {"1 +", "formula:1:4: expected a value, found the end of the line"},
            {"exp(1", "formula:1:4: this bracket is never closed"},
            {"(1]", "closes nothing"},
            {"2 × 3", "formula:1:3: unexpected character '×'"},
            {"1j", "real"},
            {"'text'", "text"},
            {"1e999", "not finite"},
            {"if u < 1: x = 1\nx", "shape (2,)"},
            {"break\n1", "outside a loop"},
            {"while True: x = 1\nx", "past the limit of 1000000 steps"},
            {"import numpy", "'import' is not part of the language"},
            {"# nothing", "empty"},
            {"x = 1", "gives no result"},
            {"return 1", "outside a def"},
            {"1 = 2\n1", "cannot assign"},
            {"a, b, c = u\na", "cannot unpack 2 values into 3 names"},
            {"for i in range(2):\n1", "indented block"},
            {"for i in range(2):\n    x = 1\n  x", "indentation"},
            {"def f(x): return x\nf()", "argument 'x' is missing"},
            {"def f(x): return x\nf(1, 2)", "takes 1 argument, not 2"},
            {"def f(x): x\nf(1)", "returns nothing"},
            {"def f(x): return f(x)\nf(1)", "recursion is past the limit"},
            {"for i in range(10^12): x = 1\nx", "past the limit of 1000000 steps"},
            {"x = u[0]\nfor i in range(10^5):\n for j in range(10^5): x = sin(x)\nx", "past the limit"},
            {"sum(u[0] + zeros([10^6, 10^6]))", "past the limit"},
            {"x = zeros(60000)\nfor i in range(10^5): x[0] = 1\nx[0]", "past the limit"},
            {"x = u[0]\nfor i in range(60000): x = sin(cos(sin(cos(x)))) if i >= 0 else 0\nx",
             "past the limit of 200000 operations"},
            {"det(eye(11) * u[0])", "limit of 10 rows"},
        };
        for (const auto& [text, message] : cases)
            QTest::newRow(text) << QString(text) << QString(message);
        for (const char* opening : {"-", "2^", "+"})
            QTest::addRow("many %s", opening)
                << QString(opening).repeated(100'000) + "1" << QString("nesting is past the limit");
        QTest::newRow("brackets") << QString(100'000, '(') + "1" + QString(100'000, ')')
                                  << QString("nesting is past the limit");
        QTest::newRow("indices") << "v" + QString("[:]").repeated(100'000)
                                 << QString("nesting is past the limit");
        QTest::newRow("both") << "def f(x): return " + QString(90, '-') + "f(x)\nf(1)"
                              << QString("past the limit");
        QTest::newRow("length") << QString(limits::scriptBytes + 1, ' ') << QString("past the limit");
    }

    void mistakes()
    {
        QFETCH(QString, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(test::errorOf([&] { evaluate(text); }), message.toStdString());
    }

    void anErrorPointsAtThePlace()
    {
        std::string excerpt;
        try {
            evaluate("x = 1 # é\ny = x + volum * 2\ny");
        } catch (const lang::ScriptError& error) {
            excerpt = error.excerpt();
        }
        QCOMPARE(excerpt, "y = x + volum * 2\n        ^^^^^");
    }
};

const tessera::test::Registered<LanguageTest> registered("language");

} // namespace language_test

#include "language_test.moc"
