#include "core/base/files.h"
#include "core/io/array/arrays.h"
#include "core/io/matrix/matrices.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

namespace solve_test {

using namespace tessera;
using nlohmann::json;
using test::Outcome;

namespace {

Outcome solve(std::vector<std::string> arguments)
{
    arguments.insert(arguments.begin(), "solve");
    return test::runProgram(TESSERA_PROGRAM, arguments);
}

const std::string banner = "%%MatrixMarket matrix coordinate real general\n";

} // namespace

class SolveTest : public QObject {
    Q_OBJECT

    const test::Folder folder_;
    const std::string first_ = folder_.write("first.mtx", banner + "2 2 4\n1 1 4\n1 2 1\n2 1 2\n2 2 4.5\n");
    const std::string swapped_ = folder_.write("swapped.mtx", banner + "2 2 4\n1 1 0\n1 2 2\n2 1 4\n2 2 0\n");

private slots:
    void itPrintsXAndItsAccuracy()
    {
        const Outcome outcome = solve({swapped_});
        QCOMPARE(outcome.out, "0.25\n0.5\n");
        VERIFY_CONTAINS(outcome.err, "lu (KLU) on cpu, condition 2.0e+00, backward error 0.0e+00");
        QCOMPARE(solve({swapped_, "--rhs", folder_.write("b.csv", "2,4\n8,16\n"), "--method", "qr"}).out,
                 "2.0,4.0\n1.0,2.0\n");
    }

    void jsonHasASolutionForEachMatrix()
    {
        const std::string file = folder_.path("x.npy");
        const Outcome outcome =
            solve({first_, "--refactor", first_, swapped_, "--json", "-o", file, "--timings"});
        const json result = json::parse(outcome.out);
        QVERIFY(result["rows"] == 2 && result["cols"] == 2 && result["entries"] == 4);
        QVERIFY(result["method"] == "lu (KLU)" && result["device"] == "cpu");
        const json& solutions = result["solutions"];
        QCOMPARE(solutions.size(), 3);
        QVERIFY(solutions[1]["x"] == json({3.5 / 16, 2.0 / 16}) && solutions[1]["repivoted"] == false);
        QVERIFY(solutions[2]["x"] == json({0.25, 0.5}) && solutions[2]["repivoted"] == true);
        QVERIFY(solutions[2]["backward_error"] == 0);
        QCOMPARE(io::readArray(file).array.shape(), (Shape{3, 2}));
        VERIFY_CONTAINS(outcome.err, "swapped.mtx: the earlier pivots failed");
        QVERIFY(json::parse(outcome.err.substr(outcome.err.rfind('{')))["compute"] > 0);

        const std::string complex =
            folder_.write("i.mtx", "%%MatrixMarket matrix array complex general\n1 1\n0 2\n");
        QVERIFY(json::parse(solve({complex, "--json"}).out)["solutions"][0]["x"][0] == json({0, -0.5}));
    }

    void valuesAreSortedByRowAndThenColumn()
    {
        const std::string values = folder_.path("values.npy");
        io::writeArray(values, HostArray::of(std::vector<float>{1, 3, 0, 1, 0, 2, 4, 0}, {2, 4}));
        const std::string file = folder_.path("batch.npy");
        const json result = json::parse(solve({first_, "--values", values, "--json", "-o", file}).out);
        QCOMPARE(result["solutions"].size(), 2);
        QVERIFY(result["solutions"][0]["x"] == json({-2, 1}) && result["solutions"][1]["repivoted"] == true);
        const HostArray x = io::readArray(file).array;
        QCOMPARE(x.shape(), (Shape{2, 2}));
        QVERIFY(x.at(0) == -2.0 && x.at(2) == 0.25);
        VERIFY_CONTAINS(solve({first_, "--values", values, "--emit", "cuda"}).out, "__global__");
    }

    void aBadMemberIsNanAndNamed()
    {
        std::string rows = "2,0,0,4\n1,2,2,4\n0,1,1,0\n";
        const std::string values = folder_.write("mixed.csv", rows);
        const Outcome outcome = solve({first_, "--values", values});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.out, "0.5,0.25\nnan,nan\n1.0,1.0\n");
        VERIFY_CONTAINS(outcome.err, "mixed.csv, member 1 of the batch: the matrix is singular");

        const json solutions = json::parse(solve({first_, "--values", values, "--json"}).out)["solutions"];
        QVERIFY(solutions[1]["x"] == json({"nan", "nan"}) && !solutions[2].contains("error"));
        VERIFY_CONTAINS(solutions[1]["error"].get<std::string>(), "singular");

        for (int k = 0; k < 11; ++k)
            rows += "0,0,0,0\n";
        VERIFY_CONTAINS(
            solve({first_, "--values", folder_.write("many.csv", rows + "1,0,0,1\n1,1,1,nan\n")}).err,
            "13 members cannot be solved; the others among them are 12 to 13, 15");
    }

    void threeAxesSayWhatASquareRightHandSideIs()
    {
        const std::string values = folder_.write("two.csv", "1,0,0,1\n2,0,0,2\n");
        const std::string sides = folder_.path("sides.npy");
        for (const auto& [shape, x] : {std::pair{Shape{2, 2, 1}, "2.0\n4.0\n3.0\n4.0\n"},
                                       {{1, 2, 2}, "2.0,4.0\n6.0,8.0\n1.0,2.0\n3.0,4.0\n"}}) {
            io::writeArray(sides, HostArray::of(std::vector<double>{2, 4, 6, 8}, shape));
            QCOMPARE(solve({first_, "--values", values, "--rhs", sides}).out, x);
        }
    }

    void aRectangularSystemHasItsRank()
    {
        const std::string twins = folder_.write("twins.mtx", banner + "3 2 2\n1 1 1\n1 2 1\n");
        const Outcome outcome = solve({twins, "--json"});
        const json result = json::parse(outcome.out);
        QVERIFY(outcome.status == 0 && result["rank"] == 1 &&
                result["solutions"][0]["x"] == json({0.5, 0.5}));
        VERIFY_CONTAINS(outcome.err, "the rank is 1, not 2");
    }

    void factorsAreWrittenAsCusolverRfTakesThem()
    {
        const std::string cycle = folder_.write("cycle.mtx", banner + "3 3 4\n1 2 2\n2 3 3\n3 1 5\n3 3 1\n");
        QCOMPARE(solve({cycle, "--factors", folder_.path("lu")}).status, 0);
        const auto matrix = [&](const char* name) { return io::readMatrix(folder_.path(name)).matrix; };
        const auto permutation = [&](const char* name) {
            const HostArray places = io::readArray(folder_.path(name)).array;
            return sparse::Permutation::fromNewToOld(
                {places.elements<int>().begin(), places.elements<int>().end()});
        };
        QCOMPARE(sparse::checkFactors(matrix("cycle.mtx"), {matrix("lu/L.mtx"), matrix("lu/U.mtx"),
                                                            permutation("lu/p.npy"), permutation("lu/q.npy")})
                     .verdict,
                 sparse::FactorCheck::Verdict::Correct);
    }

    void errorsNameTheFileAndLoseNothing()
    {
        const std::string old = folder_.write("old.csv", "kept\n");
        const std::string singular =
            folder_.write("flat.mtx", banner + "2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 4\n");
        const std::string other = folder_.write("other.mtx", banner + "2 2 2\n1 1 1\n2 2 4\n");
        for (auto [arguments, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
                 {{singular}, "flat.mtx: the matrix is singular"},
                 {{first_, "--refactor", singular}, "flat.mtx: the matrix is singular"},
                 {{first_, "--refactor", other}, "other.mtx: this matrix has a different pattern"},
                 {{first_, "--rhs", folder_.write("long.csv", "1\n2\n3\n")},
                  "long.csv: the right-hand side has the wrong length"},
                 {{first_, "--values", folder_.write("v.csv", "1,0,0,1\n1,2,2,5\n"), "--rhs",
                   folder_.write("square.csv", "1,2\n3,4\n")},
                  "a square right-hand side is ambiguous"},
                 {{first_, "--device", "cuda:9"}, "cuda"}}) {
            arguments.insert(arguments.end(), {"-o", old});
            const Outcome outcome = solve(arguments);
            QCOMPARE(outcome.status, 1);
            VERIFY_CONTAINS(outcome.err, message);
            QCOMPARE(readFile(old), "kept\n");
        }
        QCOMPARE(solve({first_, "--method", "cg"}).status, 2);
        QCOMPARE(solve({first_, "-o", "x.png"}).status, 2);
        QCOMPARE(solve({first_, "--values", "v.npy", "--refactor", first_}).status, 2);
    }

    void benchRacesAgainstKlu()
    {
        const Outcome outcome = test::runProgram(
            TESSERA_PROGRAM, {"bench", "refactor", "--sizes", "5", "--device", "cpu", "--json"});
        const json results = json::parse(outcome.out)["results"];
        QVERIFY(results.front()["contestant"] == "baseline" && results.back()["contestant"] == "cpu");
        QVERIFY(results.back()["name"] == "refactor" && results.back()["size"] == 5);
    }
};

const tessera::test::Registered<SolveTest> registered("solve");

} // namespace solve_test

#include "solve_test.moc"
