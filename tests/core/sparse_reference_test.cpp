#include "core/base/files.h"
#include "core/io/matrix/matrices.h"
#include "core/sparse/batch.h"
#include "tests/support/support.h"

namespace sparse_reference_test {

using namespace tessera;

namespace {

const std::filesystem::path reference = TESSERA_SOURCE_DIR "/../shared/reference";

// The rows of a folder's expected.csv, by the names of its columns.
std::vector<QMap<QString, QString>> expectations(const char* folder)
{
    QStringList lines =
        QString::fromStdString(readFile(reference / folder / "expected.csv")).trimmed().split('\n');
    const QStringList names = lines.takeFirst().trimmed().split(',');
    std::vector<QMap<QString, QString>> rows;
    for (const QString& line : lines) {
        rows.emplace_back();
        for (int k = 0; const QString& cell : line.trimmed().split(','))
            rows.back()[names[k++]] = cell;
    }
    return rows;
}

sparse::Matrix load(const char* folder, const QString& file)
{
    return io::readMatrix(reference / folder / file.toStdString()).matrix;
}

} // namespace

class SparseReferenceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        if (!std::filesystem::exists(reference))
            QSKIP("../shared/reference is absent");
    }

    void publicMatrices()
    {
        const auto rows = expectations("matrices");
        QVERIFY(rows.size() > 20);
        for (const auto& row : rows) {
            qInfo() << row["file"];
            const sparse::Matrix a = load("matrices", row["file"]);
            QCOMPARE(a.entries(), row["entries"].toInt());
            const auto errorOf = [&](const HostArray& x) {
                double norm = 0;
                for (std::int64_t k = 0; k < x.size(); ++k)
                    norm = std::hypot(norm, std::abs(x.at(k)));
                const std::complex first(row["x_first_real"].toDouble(), row["x_first_imag"].toDouble());
                return (std::abs(norm - row["x_norm2"].toDouble()) + std::abs(x.at(0) - first)) / norm;
            };
            const HostArray b = sparse::ones(a.rows());
            sparse::BatchSolver batch(a, test::devices());
            for (const sparse::Method method : {sparse::Method::Auto, sparse::Method::Qr}) {
                sparse::Solver solver(test::devices(), {method});
                if (row["status"] == "singular") {
                    QVERIFY_THROWS_EXCEPTION(sparse::SingularError, solver.factor(a));
                    VERIFY_CONTAINS(batch.solve(a.values(), b).failures.at(0).cause, "singular");
                    continue;
                }
                solver.factor(a);
                const sparse::Solution solution = solver.solve(b);
                VERIFY_AT_MOST(errorOf(solution.x), 1e-7);
                VERIFY_AT_MOST(solution.accuracy.backwardError, 1e-12);
                VERIFY_AT_MOST(
                    std::abs(std::log(solution.condition.value_or(0) / row["condition"].toDouble())),
                    std::log(3));
            }
            if (row["status"] != "singular")
                VERIFY_AT_MOST(errorOf(batch.solve(a.values(), b).x), 1e-7);
            if (row["file"].endsWith("_02.mtx")) {
                const sparse::Matrix before = load("matrices", QString(row["file"]).replace("_02", "_01"));
                sparse::Solver solver(test::devices());
                solver.factor(before);
                solver.refactor(a);
                VERIFY_AT_MOST(errorOf(solver.solve(b).x), 1e-7);
                VERIFY_AT_MOST(errorOf(sparse::BatchSolver(before, test::devices()).solve(a.values(), b).x),
                               1e-7);
            }
        }
    }

    void pitfalls()
    {
        const auto rows = expectations("matrix-pitfalls");
        QVERIFY(rows.size() > 4);
        for (const auto& row : rows) {
            const auto solve = [&] {
                sparse::Solver solver(test::devices());
                if (!row["refactor_from"].isEmpty())
                    solver.factor(load("matrix-pitfalls", row["refactor_from"]));
                const sparse::Matrix a = load("matrix-pitfalls", row["file"]);
                solver.refactor(a);
                return solver.solve(sparse::ones(a.rows())).x;
            };
            const QStringList expected = row["expected"].split(' ');
            if (expected[0] == "error") {
                VERIFY_CONTAINS(test::errorOf(solve), expected[1].toStdString());
                continue;
            }
            const HostArray x = solve();
            QCOMPARE(x.size(), expected.size());
            for (int k = 0; k < x.size(); ++k)
                VERIFY_AT_MOST(std::abs(x.at(k) - expected[k].toDouble()), 1e-11);
        }
    }
};

const tessera::test::Registered<SparseReferenceTest> registered("sparse_reference");

} // namespace sparse_reference_test

#include "sparse_reference_test.moc"
