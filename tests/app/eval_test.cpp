// tessera eval, and the array benchmarks, as a user runs them.

#include "tests/support/support.h"

#include "core/base/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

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
        const QJsonObject result = json(eval({"inv([[0.5]]) / [0, 1]", "--json", "--device", "opencl"}).out);
        QCOMPARE(result["shape"].toArray(), (QJsonArray{1, 2}));
        QCOMPARE(result["dtype"].toString(), "f64");
        QCOMPARE(result["value"][0].toArray(), (QJsonArray{"inf", 2}));
        QCOMPARE(result["device"].toString(), "opencl:0");
        QCOMPARE(result["method"].toString(), "Eigen on the host, kernels");
        QCOMPARE(json(eval({"[1.5]", "--json", "--precision", "f32"}).out)["dtype"].toString(), "f32");
    }

    void filesGoOutAndComeBack()
    {
        for (const char* name : {"a.csv", "a.npy", "a.png", "a.json"}) {
            QCOMPARE(eval({"[[0, 0.2], [1, 0.6]]", "-o", folder_.path(name)}).status, 0);
            QCOMPARE(eval({"--load", "a=" + folder_.path(name), "5 * a"}).out, "[[0.0,1.0],[5.0,3.0]]\n");
        }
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
        const std::vector<std::string> names{"sort", "exp",        "covariance",      "sum",
                                             "rmse", "mandelbrot", "mandelbrot-masks"};
        std::vector<std::string> arguments{"bench", "--json", "--device", "cpu", "--sizes", "1000"};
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

QTEST_GUILESS_MAIN(EvalTest)
#include "eval_test.moc"
