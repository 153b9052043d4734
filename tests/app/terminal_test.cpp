// The terminal program, as a user runs it.

#include "tests/support/support.h"

#include "core/base/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include <csignal>

namespace terminal_test {

using namespace tessera;
using test::Outcome;
using Words = std::vector<std::string>;

class TerminalTest : public QObject {
    Q_OBJECT

    static Outcome tessera(const Words& arguments) { return test::runProgram(TESSERA_PROGRAM, arguments); }

    Outcome taylor(Words arguments) const
    {
        arguments.insert(arguments.begin(), {"taylor", triangles_});
        return tessera(arguments);
    }

    static QJsonDocument json(const std::string& text) { return QJsonDocument::fromJson(text.c_str()); }

    test::Folder folder_;
    std::string triangles_ =
        folder_.write("in.csv", "x0,y0,x1,y1,x2,y2,rho\n1,1,2,5,3,2,2\n0,0,1,0,0,1,-4\n");
    std::string many_ = folder_.writeNpy("many.npy", randomSimplices({4, 3}, 100'000));

private slots:
    void theDefaultIsMgfAsCsv()
    {
        const Outcome outcome = taylor({"--order", "2"});
        QCOMPARE(outcome.status, 0);
        QVERIFY2(
            outcome.out.starts_with("simplex,c_0_0,c_1_0,c_0_1,c_2_0,c_1_1,c_0_2\n0,1,2,2.6666666666666665,"),
            outcome.out.c_str());
        QCOMPARE(outcome.err, "");
    }

    void optionsReachTheJob()
    {
        const std::string file =
            folder_.write("f.txt", "def f(x):\n    return a * x^2\nf(u[0]) + b * rho * volume\n");
        const Words common{"--order=2", "--formula-file", file,   "--at",      "-1,0", "--param",
                           "a=3",       "--param",        "b=-1", "--threads", "1"};
        const auto with = [&](Words more) {
            more.insert(more.end(), common.begin(), common.end());
            const std::string out = taylor(more).out;
            return out.substr(out.find('\n') + 1);
        };
        QCOMPARE(with({}), "0,-4,-6,0,3,0,0\n1,5,-6,0,3,0,0\n");
        QCOMPARE(with({"--derivatives", "--shard", "1/2", "--precision", "f32"}), "1,5,-6,0,6,0,0\n");
        QCOMPARE(with({"--sum", "--repeat", "3", "--device", "reference"}), "sum,1,-12,0,6,0,0\n");
        QCOMPARE(with({"--param", "rho=0", "--shard", "0/2"}), "0,3,-6,0,3,0,0\n");
    }

    void warningsComeBeforeTheTimings()
    {
        const Outcome outcome = taylor(
            {"--order", "1", "--formula", "-log(rho + u[0])", "--timings", "-o", folder_.path("out.csv")});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out, "");
        VERIFY_CONTAINS(readFile(folder_.path("out.csv")), "\n1,nan,nan,nan\n");
        VERIFY_CONTAINS(outcome.err, "warning: 1 of 2 simplices failed");
        const QJsonObject timings = json(outcome.err.substr(outcome.err.find('\n') + 1)).object();
        QCOMPARE(timings.keys(), QStringList({"compile", "compute", "download", "read", "upload", "write"}));
        QVERIFY(timings["compute"].toDouble() > 0);
    }

    void failuresKeepTheOldFile_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto add = [](const QString& input, const QString& words, int status, const char* message) {
            QTest::newRow(message) << (QStringList{"taylor", input} + words.split(' ')) << status
                                   << QString(message);
        };
        const QString good = triangles_.c_str();
        add(good, "--order 2 --formula volum", 1, "Did you mean 'volume'?\nvolum\n^^^^^");
        add(good, "--order 2 --formula u[5]", 1, "index 5");
        add(good, "--order 2 --formula 1j*u[0]", 1, "formulas are real");
        add(good, "--order 7 --formula volume*norm(u)", 1, "--at");
        add(good, "--order 2 --device cuda:99", 1, "device cuda:99 is not available");
        add(good, "--order 99999999999999999999", 1, "past the limit");
        add(good, "--order 2 --formula-file absent.txt", 1, "absent.txt: cannot open");
        add("absent.csv", "--order 2", 1, "absent.csv: cannot open: no such file");
        add(folder_.write("empty.csv", "").c_str(), "--order 2", 1, "empty.csv: the file is empty");
        add(folder_.write("bad.csv", "1,2,3,4,5,6\n1,2\n").c_str(), "--order 2", 1, "bad.csv:2: ragged row");
        add(good, "--sum", 2, "--order is required");
        add(good, "--order -1", 2, "'-1' is not a whole number");
        add(good, "--order 2 --device gpu", 2, "unknown device");
        add(good, "--order 2 --at 1,x", 2, "'x' is not a finite number");
        add(good, "--order 2 --param a", 2, "name=value");
        add(good, "--order 2 --shard 2/2", 2, "not a shard");
        add(good, "--order 2 --threads 0", 2, "--threads");
        add(good, "--order 2 --threads 1025", 2, "past the limit of 1024");
        add(good, "--order 2 --formula 1 --formula-file f", 2, "excludes");
        add(good, "--order 2 --unheard-of", 2, "--unheard-of");
    }

    void failuresKeepTheOldFile()
    {
        QFETCH(QStringList, arguments);
        QFETCH(int, status);
        QFETCH(QString, message);
        const test::Folder folder;
        Words words;
        for (const QString& word : arguments)
            words.push_back(word.toStdString());
        words.insert(words.end(), {"-o", folder.write("old.csv", "old")});
        const Outcome outcome = tessera(words);
        VERIFY_CONTAINS(outcome.err, message.toStdString());
        QCOMPARE(outcome.status, status);
        QCOMPARE(outcome.out, "");
        QCOMPARE(readFile(folder.path("old.csv")), "old");
        QCOMPARE(folder.entries().size(), 1);
    }

    void anOutputNeverReplacesAnInput()
    {
        const test::Folder folder;
        const std::string table = folder.write("a.csv", "x0,x1\n1,2\n3,5\n");
        const std::string matrix =
            folder.write("L.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n");
        const std::string script = folder.write("script.json", "1 + 1");
        std::filesystem::create_symlink(table, folder.path("link.csv"));
        const std::vector<Words> calls{
            {"taylor", table, "--order=1", "-o", folder.path("./a.csv")},
            {"taylor", triangles_, "--order=1", "--formula-file", script, "--emit=llvm", "-o", script},
            {"moments", table, "-o", folder.path("link.csv")},
            {"eval", "2 * a", "--load", "a=" + table, "-o", table},
            {"eval", "2 * a", "--load", "a=" + table + ":part", "-o", table},
            {"eval", "-f", script, "-o", script},
            {"solve", matrix, "-o", matrix},
            {"solve", matrix, "--rhs", table, "-o", table},
            {"solve", matrix, "--values", table, "-o", table},
            {"solve", matrix, "--factors", folder.path()}};
        const std::string before = readFile(table) + readFile(matrix) + readFile(script);
        for (const Words& call : calls) {
            const Outcome outcome = tessera(call);
            VERIFY_CONTAINS(outcome.err, "this file is an input, and was not replaced");
            QCOMPARE(outcome.status, 1);
            QCOMPARE(readFile(table) + readFile(matrix) + readFile(script), before);
        }
    }

    void usage()
    {
        QCOMPARE(tessera({}).status, 2);
        QCOMPARE(tessera({"taylor", "--help"}).status, 0);
        VERIFY_CONTAINS(tessera({"tailor"}).err, "Did you mean 'taylor'?");
        QCOMPARE(taylor({"--order", "1", "-o", folder_.path("a.xls")}).status, 2);
    }

    void aFullDiskIsAnError()
    {
        const test::Folder folder;
        const Outcome outcome =
            test::runProgram("prlimit", {"--fsize=1000000", TESSERA_PROGRAM, "taylor", many_, "--order", "3",
                                         "-o", folder.write("old.npy", "old")});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "old.npy: cannot write");
        QCOMPARE(readFile(folder.path("old.npy")), "old");
    }

    void aSignalLeavesNoPartialFile()
    {
        for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
            const test::Folder folder;
            QProcess process;
            process.start(TESSERA_PROGRAM, {"taylor", many_.c_str(), "--order", "30", "--device", "cpu", "-o",
                                            folder.write("old.csv", "old").c_str()});
            QVERIFY(process.waitForStarted());
            const auto written = [&] {
                const std::string counters = readFile("/proc/" + std::to_string(process.processId()) + "/io");
                return std::stoll(counters.substr(counters.find("wchar:") + 6));
            };
            QTRY_VERIFY_WITH_TIMEOUT(written() > 5'000'000, 60'000);
            ::kill(static_cast<pid_t>(process.processId()), signal);
            QVERIFY(process.waitForFinished());
            QCOMPARE(process.exitStatus(), QProcess::CrashExit);
            QCOMPARE(readFile(folder.path("old.csv")), "old");
            if (signal !=
                SIGKILL) // which can leave a hidden file, where the file system has no nameless ones
                QCOMPARE(folder.entries().size(), 1);
        }
    }

    void aTerminalGetsAProgressBar()
    {
        const std::string command = std::string(TESSERA_PROGRAM) + " taylor " + many_ +
                                    " --order 10 --sum --repeat 20 -o " + folder_.path("bar.csv");
        VERIFY_CONTAINS(test::runProgram("script", {"-qec", command, "/dev/null"}).out, "\r[#");
    }

    void emittedSourceNeedsNoDevice()
    {
        const auto source = [&](const char* dialect) {
            return taylor({"--order", "20", "--formula", "log(mgf(u)) # */ hello", "--emit", dialect,
                           "--device", "cuda:99"})
                .out;
        };
        VERIFY_CONTAINS(source("cuda"), "__global__");
        QCOMPARE(source("cuda").find("hello"), std::string::npos);
        const Outcome opencl = test::runProgram(
            "clang-15", {"-fsyntax-only", "-cl-std=CL1.2", folder_.write("k.cl", source("opencl"))});
        QVERIFY2(opencl.status == 0, opencl.err.c_str());
        VERIFY_CONTAINS(test::runProgram("llc-15", {folder_.write("k.ll", source("llvm")), "-o", "-"}).out,
                        "tessera_kernel:");
    }

    void devicesAreListed()
    {
        QStringList usable;
        for (const auto& entry : json(tessera({"devices", "--json"}).out).array()) {
            const QJsonObject device = entry.toObject();
            QVERIFY(!device["name"].toString().isEmpty());
            QCOMPARE(device["reason"].toString().isEmpty(), device["usable"].toBool());
            if (device["usable"].toBool())
                usable.append(device["id"].toString());
        }
        QVERIFY(usable.contains("cpu") && usable.contains("opencl:0") && usable.contains("reference"));
        VERIFY_CONTAINS(tessera({"devices"}).out, "cuda");
    }

    void checkPasses()
    {
        const Outcome outcome = tessera({"check"});
        QVERIFY2(outcome.status == 0, outcome.out.c_str());
        VERIFY_CONTAINS(outcome.out, "ok    cpu ");
        VERIFY_CONTAINS(outcome.out, "ok    opencl:0");
    }

    void benchTimesEachDeviceBesideTheBaseline()
    {
        const QJsonObject report =
            json(tessera({"bench", "taylor", "--sizes", "10,200", "--json"}).out).object();
        QVERIFY(report.contains("version") && report.contains("hardware"));
        QStringList seen;
        for (const auto& entry : report["results"].toArray()) {
            const QJsonObject r = entry.toObject();
            QVERIFY(0 < r["min"].toDouble() && r["min"].toDouble() <= r["median"].toDouble() &&
                    r["median"].toDouble() <= r["max"].toDouble());
            seen.append(r["contestant"].toString() + " " + QString::number(r["size"].toInt()));
        }
        QVERIFY(seen.contains("baseline 10") && seen.contains("cpu 200") &&
                !seen.filter("(CPU) 200").isEmpty());

        QCOMPARE(tessera({"bench", "taylor-suite", "--sizes", "20", "--device", "cpu", "-o",
                          folder_.path("b.csv")})
                     .status,
                 0);
        const std::string csv = readFile(folder_.path("b.csv"));
        QVERIFY(csv.starts_with("name,size,contestant,median,min,max,compile,upload,download\n"));
        QCOMPARE(test::numbersOf(csv).size(), 18U);
    }
};

const tessera::test::Registered<TerminalTest> registered("terminal");

} // namespace terminal_test

#include "terminal_test.moc"
