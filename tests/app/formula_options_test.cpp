// Named variables, vector results, groups and gradients in tessera taylor, and sparse matrices in tessera
// eval.

#include "tests/support/support.h"

#include "core/io/array/arrays.h"

namespace formula_options_test {

using namespace tessera;
using test::Outcome;
using Words = std::vector<std::string>;

class FormulaOptionsTest : public QObject {
    Q_OBJECT

    static Outcome taylor(Words arguments)
    {
        arguments.insert(arguments.begin(), "taylor");
        return test::runProgram(TESSERA_PROGRAM, arguments);
    }

    test::Folder folder_;
    // The areas are 1/2, 2 and 8.
    std::string triangles_ = folder_.write("in.csv", "x0,y0,x1,y1,x2,y2,rho,part,kind\n"
                                                     "0,0,1,0,0,1,2,7,wood\n"
                                                     "0,0,2,0,0,2,3,5,steel\n"
                                                     "0,0,4,0,0,4,5,7,steel\n");

private slots:
    void variablesNeedNoInput()
    {
        QCOMPARE(taylor({"--order=2", "--var", "x=3", "--var", "y=-1", "--formula", "x * x * y"}).out.c_str(),
                 "row,c_0_0,c_1_0,c_0_1,c_2_0,c_1_1,c_0_2\n0,-9,-6,9,-1,6,0\n");
    }

    void aVariableTakesItsValueFromAColumn()
    {
        const std::string table = folder_.write("points.csv", "t,k\n1,8\n2,8\n");
        QCOMPARE(taylor({table, "--order=2", "--var", "x=t", "--formula", "k / x"}).out.c_str(),
                 "row,c_0,c_1,c_2\n0,8,-8,8\n1,4,-2,1\n");
        VERIFY_CONTAINS(taylor({table, "--order=2", "--var", "x=tt", "--formula", "x"}).err,
                        "Did you mean 't'?");
        VERIFY_CONTAINS(taylor({"--order=2", "--var", "x=0", "--formula", "log(x)"}).err,
                        "another point with --var.");
    }

    void aVectorHasARowForEachComponent()
    {
        const Words words{triangles_, "--order=1", "--formula", "[volume, rho * u[1]]"};
        QVERIFY(taylor(words).out.starts_with(
            "simplex,component,c_0_0,c_1_0,c_0_1\n0,0,0.5,0,0\n0,1,0,0,2\n1,0,2,0,0\n"));
        Words saving = words;
        saving.insert(saving.end(), {"-o", folder_.path("out.npy")});
        QCOMPARE(taylor(saving).status, 0);
        QCOMPARE(io::readArray(folder_.path("out.npy")).array.shape(), (Shape{3, 2, 3}));
    }

    void groupsAreSummed()
    {
        const auto by = [&](const char* column) {
            return taylor({triangles_, "--order=0", "--formula", "rho * volume", "--group", column});
        };
        QCOMPARE(by("part").out.c_str(), "part,c_0_0\n5,6\n7,41\n");
        QCOMPARE(by("kind").out.c_str(), "kind,c_0_0\nsteel,46\nwood,1\n");
        VERIFY_CONTAINS(by("prat").err, "Did you mean 'part'?");
    }

    void gradientsAreTakenInParametersColumnsAndVertices()
    {
        const auto in = [&](const char* name) {
            return taylor({triangles_, "--order=0", "--formula", "a^2 * rho * volume", "--param", "a=3",
                           "--gradient", name, "--shard", "1/3"});
        };
        QCOMPARE(test::numbersOf(in("a").out).at(0), std::vector<double>{36});
        QCOMPARE(test::numbersOf(in("rho").out).at(0), std::vector<double>{18});
        // The area's slope in a vertex is half the opposite side, turned.
        std::vector<double> slopes;
        for (const std::vector<double>& row : test::numbersOf(in("v").out))
            slopes.push_back(row.back());
        QCOMPARE(slopes, (std::vector<double>{-27, -27, 27, 0, 0, 27}));
        VERIFY_CONTAINS(in("part").err, "does not use 'part'");
    }

    void scriptsMultiplyAndSolveWithASparseMatrix()
    {
        // The second differences of 100,000 points. As a dense matrix it would take 80 GB.
        constexpr int n = 100'000;
        std::string text = "%%MatrixMarket matrix coordinate real symmetric\n100000 100000 199999\n";
        for (int k = 1; k <= n; ++k)
            text += QString(k < n ? "%1 %1 3\n%2 %1 -1\n" : "%1 %1 3\n")
                        .arg(k)
                        .replace("%2", QString::number(k + 1))
                        .toStdString();
        const std::string load = "A=" + folder_.write("a.mtx", text);
        const auto eval = [&](const std::string& script) {
            return test::runProgram(TESSERA_PROGRAM,
                                    {"eval", "x = arange(100000.0) % 7\n" + script, "--load", load})
                .out;
        };
        QCOMPARE(eval("(A @ x)[:3]").c_str(), "[-1.0,1.0,2.0]\n");
        QCOMPARE(eval("max(abs(solve(A, A @ x) - x)) < 1e-12").c_str(), "true\n");
        QCOMPARE(eval("grad(lambda y: y @ (A @ y))(x)[:3]").c_str(), "[-2.0,2.0,4.0]\n");
        QCOMPARE(eval("round(solve_batch(A, stack([entries(A), 2 * entries(A)]), A @ x)[:, 4], 9)").c_str(),
                 "[4.0,2.0]\n");
    }

    void anotherEncodingIsNamed()
    {
        const std::string latin2 = folder_.write("l.csv", "name,x0,x1\n\xA3\xF3\x64\xBC,0,2\n");
        const Outcome assumed = taylor({latin2, "--order=0"});
        VERIFY_CONTAINS(assumed.err, "read as Windows-1252; --encoding names another");
        VERIFY_CONTAINS(taylor({latin2, "--order=0", "--encoding", "latin2"}).out, "Łódź,1");

        std::string wide;
        for (const char c : std::string("x0,x1\n0,2\n"))
            wide += {c, '\0'};
        const Words unmarked{folder_.write("w.csv", wide), "--order=0", "--formula", "volume"};
        VERIFY_CONTAINS(taylor(unmarked).err, "--encoding utf-16le");
        const auto as = [&](const char* encoding) {
            Words words = unmarked;
            words.insert(words.end(), {"--encoding", encoding});
            return taylor(words);
        };
        QCOMPARE(as("utf-16le").out.c_str(), "simplex,c_0\n0,2\n");
        VERIFY_CONTAINS(as("klingon").err, "unknown encoding 'klingon'");
    }
};

const tessera::test::Registered<FormulaOptionsTest> registered("formula_options");

} // namespace formula_options_test

#include "formula_options_test.moc"
