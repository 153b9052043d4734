// Emitted kernels under Oclgrind, which simulates a GPU's work groups and reports races and bad accesses.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/sparse/examples.h"
#include "include/tessera/io.h"

namespace oclgrind_test {

using namespace tessera;

class OclgrindTest : public QObject {
    Q_OBJECT

private slots:
    void kernelsAreClean_data()
    {
        QTest::addColumn<QString>("formula");
        QTest::addColumn<int>("dimension");
        QTest::addColumn<int>("order");
        QTest::newRow("unrolled, in two tiles") << "volume * mgf(u)" << 2 << 7;
        QTest::newRow("unrolled, in an order of its own") << "mgf(u)" << 3 << 8;
        QTest::newRow("in a team") << "log(mgf(u))" << 3 << 9;
        QTest::newRow("on the tape") << "log(mgf(u)) / mgf(2 * u)" << 2 << 14;
        QTest::newRow("a loop whose count differs") << "mgf(u + [4, -3])" << 2 << 2;
        QTest::newRow("a matrix in scratch") << "volume" << 8 << 0;
    }

    void kernelsAreClean()
    {
        QFETCH(QString, formula);
        QFETCH(int, dimension);
        QFETCH(int, order);
        const test::Folder folder;
        const SimplexSet simplices = randomSimplices({dimension + 1, dimension}, 67); // a group and a bit
        const test::Outcome outcome = test::runProgram(
            "oclgrind", {"--data-races", "--uniform-writes", "--check-api", TESSERA_PROGRAM, "taylor",
                         folder.writeNpy("in.npy", simplices), "--order", std::to_string(order), "--formula",
                         formula.toStdString(), "--device", "opencl"});
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
        const RowTable expected = test::expand({{formula.toStdString()}, order}, simplices, "reference");
        const auto rows = test::numbersOf(outcome.out);
        QCOMPARE(rows.size(), expected.rows());
        for (std::size_t row = 0; row < rows.size(); ++row)
            VERIFY_AT_MOST(bench::rowError(rows[row], expected.row(row), dimension), 1e-11);
    }

    void arrayKernelsAreClean()
    {
        const std::string script =
            "a = randint(0, 9, [13, 131], seed=1)\n"
            "a[1:-1, ::2] = (roll(a, 1, 0) + pad(a, 1, mode='wrap')[2:, :-2])[1:-1, ::2]\n"
            "for i in range(9):\n    a = a // 2 + (a > 3)\n"
            "concatenate([sum(a, 1), a[0, a[0] > 0], real(dilate(a) * 1j^2)[0], "
            "round(9 * inv([eye(2), a[:2, :2] + 9 * eye(2)]))[1, 0]])";
        const test::Outcome outcome =
            test::runProgram("oclgrind", {"--data-races", "--uniform-writes", "--check-api", TESSERA_PROGRAM,
                                          "eval", script, "--device", "opencl"});
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out,
                 test::runProgram(TESSERA_PROGRAM, {"eval", script, "--device", "reference"}).out);
    }

    void teamsAreClean_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("reductions")
            << "a = randint(0, 99, [3, 1301], seed=1); sum(a, 1) + max(a, 1) + all(a > 0, 1)";
        QTest::newRow("a flow")
            << "def f(s, t): return [s[1], -sin(s[0]) * exp(s[2] * s[1]), s[0] * s[2]]\n"
               "round(1e6 * taylor(lambda s: odeint(f, s, [0, 0.01], rtol=1e-4)[-1], [1, 0.5, 0.2], 7))";
        QTest::newRow("a map") << "round(1e6 * taylor_invert(0.1 * randn([3, 56], seed=1) + eye(3, 56, 1)))";
    }

    void teamsAreClean()
    {
        QFETCH(QString, script);
        const std::string text = script.toStdString() + " + 0"; // never -0
        const test::Outcome outcome =
            test::runProgram("oclgrind", {"--data-races", "--uniform-writes", TESSERA_PROGRAM, "eval", text,
                                          "--device", "opencl"});
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.out, test::runProgram(TESSERA_PROGRAM, {"eval", text, "--device", "cpu"}).out);
    }

    void aSparseBatchIsClean()
    {
        const test::Folder folder;
        const std::string matrix = folder.path("a.mtx");
        const sparse::Matrix a = sparse::resistorNetwork(60);
        io::writeMatrix(matrix, a);
        io::writeArray(folder.path("values.npy"), sparse::perturbedValues(a, 3, 0.01));
        const test::Outcome outcome = test::runProgram(
            "oclgrind", {"--data-races", "--uniform-writes", TESSERA_PROGRAM, "solve", matrix, "--values",
                         folder.path("values.npy"), "--device", "opencl", "--json"});
        QCOMPARE(outcome.err, ""); // which would also tell of members that the host had to mend
        VERIFY_CONTAINS(outcome.out, "batch kernel");
    }

    void sortsAndScansAreClean()
    {
        const test::Outcome outcome = test::runProgram("oclgrind",
                                                       {"--data-races", "--check-api",
                                                        std::string(TESSERA_BUILD_DIR) + "/tests/core_tests",
                                                        "routines", "aSampleOfLinesIsRight"},
                                                       {"TESSERA_TEST_DEVICES=opencl"});
        QCOMPARE(outcome.err, "");
        VERIFY_CONTAINS(outcome.out, "3 passed, 0 failed");
    }

    void theSimulatorIsWhatRuns()
    {
        VERIFY_CONTAINS(test::runProgram("oclgrind", {TESSERA_PROGRAM, "devices"}).out,
                        "opencl:0   Oclgrind");
    }
};

const tessera::test::Registered<OclgrindTest> registered("oclgrind");

} // namespace oclgrind_test

#include "oclgrind_test.moc"
