// tessera eval, and the array benchmarks, as a user runs them.

#include "tests/support/support.h"

#include "core/base/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace eval_test {

using namespace tessera;
using test::Outcome;

class EvalTest : public QObject {
    Q_OBJECT

    static Outcome eval(std::vector<std::string> arguments)
    {
        arguments.insert(arguments.begin(), "eval");
        return test::runProgram(TESSERA_PROGRAM, arguments);
    }

    static QJsonObject json(const std::string& text)
    {
        return QJsonDocument::fromJson(text.c_str()).object();
    }

    test::Folder folder_;

private slots:
    void itPrintsTheLastExpression()
    {
        QCOMPARE(eval({"broadcast_to(42.0, [2, 2])"}).out, "[[42.0,42.0],[42.0,42.0]]\n");
        QCOMPARE(eval({"--param", "a=3", "-a^2 + slider('b', 0, 1)", "--threads", "1"}).out, "-8.5\n");
        QCOMPARE(eval({"-ones(2)"}).out, "[-1.0,-1.0]\n");
        QCOMPARE(eval({"-f", folder_.write("a.tsr", "x = 2\r\nx * b\r\n"), "--param", "b=4"}).out, "8\n");
    }

    void jsonSaysWhatRanWhere()
    {
        const QJsonObject result =
            json(eval({"cholesky([[4]]) / [0, 1]", "--json", "--device", "opencl"}).out);
        QCOMPARE(result["shape"].toArray(), (QJsonArray{1, 2}));
        QCOMPARE(result["dtype"].toString(), "f64");
        QCOMPARE(result["value"][0].toArray(), (QJsonArray{"inf", 2}));
        QCOMPARE(result["device"].toString(), "opencl:0");
        QCOMPARE(result["method"].toString(), "OpenBLAS on the host, kernels");
        QCOMPARE(json(eval({"[1.5]", "--json", "--precision", "f32"}).out)["dtype"].toString(), "f32");
    }

    void filesGoOutAndComeBack()
    {
        for (const char* name : {"a.csv", "a.npy", "a.png", "a.json"}) {
            QCOMPARE(eval({"[[0, 0.2], [1, 0.6]]", "-o", folder_.path(name)}).status, 0);
            QCOMPARE(eval({"--load", "a=" + folder_.path(name), "5 * a"}).out, "[[0.0,1.0],[5.0,3.0]]\n");
        }
    }

    void aParameterIsWhatItsTextSays()
    {
        const std::string script = "a = full([t], t)\na[0] += 0.5\na";
        QCOMPARE(eval({script, "--param", "t=2.0"}).out, "[2.5,2.0]\n");
        VERIFY_CONTAINS(eval({script, "--param", "t=2"}).err, "integers");
        QCOMPARE(eval({"[a % 10, b]", "--param", "a=9007199254740993, b = -4"}).out, "[3,-4]\n");
        const Outcome misspelt = eval({"slider('steps', 0, 4) + a", "--param", "stpes=1,a=1"});
        QCOMPARE(misspelt.out, "3.0\n");
        QCOMPARE(misspelt.err, "warning: nothing uses --param 'stpes'. Did you mean 'steps'?\n");
    }

    void resultsOfUnlikeShapesArePrinted()
    {
        const std::string script = "histogram([1, 2, 2, 3], bins=2)";
        QCOMPARE(eval({script}).out, "[[1,3],[1.0,2.0,3.0]]\n");
        QCOMPARE(eval({"[[1, [2]], [[[3], 4], []], 5]"}).out, "[[1,[2]],[[[3],4],[]],5]\n");
        const QJsonObject result = json(eval({script, "--json", "-o", folder_.path("h.json")}).out);
        QCOMPARE(result["value"].toArray(), (QJsonArray{QJsonArray{1, 3}, QJsonArray{1, 2, 3}}));
        QCOMPARE(result["parts"][1]["dtype"].toString(), "f64");
        QCOMPARE(json(readFile(folder_.path("h.json")))["value"], result["value"]);
        VERIFY_CONTAINS(eval({script, "-o", folder_.path("h.npy")}).err, "2 arrays of unlike shapes");
    }

    void endlessEmptyListsAreNotPrinted()
    {
        for (const char* script : {"zeros([10**11, 0])", "[1, zeros([10**6, 10**6, 0, 2])]"}) {
            const Outcome outcome = eval({script, "--json"});
            QCOMPARE(outcome.out, "");
            VERIFY_CONTAINS(outcome.err, "empty lists");
        }
    }

    void aPictureKeepsItsColoursAndItsBrightness()
    {
        const std::string file = folder_.path("p.png");
        const auto levels = [&](const std::string& made, const std::string& read = "p") {
            eval({made, "-o", file});
            return eval({"astype(round(255 * " + read + "), i32)", "--load", "p=" + file}).out;
        };
        QCOMPARE(levels("[[0, 0.24, 1.2]]"), "[[0,51,255]]\n");
        QCOMPARE(levels("[[0, 1, 5]]"), "[[0,51,255]]\n");
        QCOMPARE(levels("[[-0.3, 0, 1.2]]"), "[[0,51,255]]\n");
        QCOMPARE(levels("[[[0, 0.24, 1.2, 1]]]"), "[[[0,51,255,255]]]\n");
        QCOMPARE(levels("ones([2, 2, 3]) * [1, 0, 0.2]", "gaussian_filter(p, 1)[0, 0]"), "[255,0,51]\n");
        // Three grey slices make a volume, whose mean a filter that wraps around keeps.
        QCOMPARE(levels("[[1]]", "gaussian_filter(stack([p, 0 * p, 0 * p], -1), 9, mode='wrap')"),
                 "[[[85,85,85]]]\n");
    }

    void failuresLoseNothing()
    {
        const std::string old = folder_.write("old.csv", "kept");
        const Outcome outcome = eval({"arange(3)[3]", "-o", old});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "script:1:1: index 3 is out of range");
        QCOMPARE(readFile(old), "kept");
        QCOMPARE(eval({"x", "--load", "x=" + folder_.path("absent.npy")}).status, 1);
        for (const std::vector<std::string>& wrong : {std::vector<std::string>{},
                                                      {"1", "-f", old},
                                                      {"1", "--load", "x"},
                                                      {"1", "-o", "a.txt"},
                                                      {"1", "-x"}})
            QCOMPARE(eval(wrong).status, 2);
    }

    void anInterruptStopsAnEndlessScript()
    {
        const Outcome outcome =
            test::runProgram("timeout", {"--foreground", "-s", "INT", "2", TESSERA_PROGRAM, "eval",
                                         "x = ones([9])\nfor i in range(10^15):\n    x += 1\nx"});
        QCOMPARE(outcome.out, "");
        QCOMPARE(outcome.err, "interrupted\n");
    }

    void emittedKernelsCompileAsOneFile()
    {
        for (const auto& [dialect, file] : {std::pair{"opencl", "k.cl"}, {"llvm", "k.ll"}}) {
            QCOMPARE(eval({"sum(exp(sort(rand(999))))", "--emit", dialect, "-o", folder_.path(file)}).status,
                     0);
            VERIFY_CONTAINS(readFile(folder_.path(file)), "tessera_kernel_3(");
            const Outcome compiled =
                test::runProgram("clang-15", {"-c", folder_.path(file), "-o", folder_.path("k.o")});
            QVERIFY2(compiled.status == 0, compiled.err.c_str());
        }
    }

    void timingsEndStandardError()
    {
        const Outcome outcome = eval({"sum(rand(1000))", "--timings", "--repeat", "3"});
        QCOMPARE(outcome.out, eval({"sum(rand(1000))"}).out);
        QCOMPARE(json(outcome.err).size(), 6);
        QVERIFY(json(outcome.err)["compute"].toDouble() > 0);
    }

    void benchHasTheArrayWorkloads()
    {
        const std::vector<std::string> names{"sort",    "exp",        "covariance",       "sum",
                                             "rmse",    "mandelbrot", "mandelbrot-masks", "maps",
                                             "compose", "invert",     "evaluate"};
        std::vector<std::string> arguments{"bench", "--json", "--device", "cpu", "--sizes", "25"};
        arguments.insert(arguments.begin() + 1, names.begin(), names.end());
        const QJsonArray results =
            json(test::runProgram(TESSERA_PROGRAM, arguments).out)["results"].toArray();
        QCOMPARE(results.size(), 2 * names.size());
        for (qsizetype k = 0; k < results.size(); ++k) {
            QCOMPARE(results[k]["name"].toString().toStdString(), names[k / 2]);
            QCOMPARE(results[k]["contestant"].toString(), k % 2 ? "cpu" : "baseline");
            QVERIFY(results[k]["median"].toDouble() > 0);
        }
    }
};

const tessera::test::Registered<EvalTest> registered("eval");

} // namespace eval_test

#include "eval_test.moc"
