// The meshes in ../shared/reference, through `tessera moments`.

#include "tests/support/support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

namespace body_reference_test {

using namespace tessera;

class BodyReferenceTest : public QObject {
    Q_OBJECT

private slots:
    void everyMesh_data()
    {
        QTest::addColumn<QString>("folder");
        QTest::newRow("meshes") << "meshes";
        QTest::newRow("mesh-pitfalls") << "mesh-pitfalls";
    }

    void everyMesh()
    {
        QFETCH(QString, folder);
        const QString base = TESSERA_SOURCE_DIR "/../shared/reference/" + folder + "/";
        QFile table(base + "expected.csv");
        if (!table.open(QIODevice::ReadOnly))
            QSKIP("../shared/reference is absent");
        const QStringList lines = QString(table.readAll()).split('\n', Qt::SkipEmptyParts).mid(1);
        QVERIFY(!lines.isEmpty());
        for (const QString& line : lines) {
            const QStringList cells = line.split(',');
            const auto expected = [&](int column) { return cells[column].toDouble(); };
            const test::Outcome outcome =
                test::runProgram(TESSERA_PROGRAM, {"moments", (base + cells[0]).toStdString(), "--json"});
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
            const QJsonObject result = QJsonDocument::fromJson(outcome.out.c_str()).object();
            QCOMPARE(cells[0] + ' ' + result["kind"].toString(), cells[0] + ' ' + cells[1]);
            QCOMPARE(result["simplices"].toDouble(), expected(2));

            const double trace = expected(7) + expected(8) + expected(9);
            const auto check = [&](const QJsonValue& actual, int column, double tolerance) {
                QVERIFY2(std::fabs(actual.toDouble() - expected(column)) <= tolerance,
                         qPrintable(QString("%1, column %2").arg(cells[0]).arg(column)));
            };
            check(result["measure"], 3, 1e-9 * expected(3));
            const int columns[3][3] = {{7, 10, 11}, {10, 8, 12}, {11, 12, 9}};
            for (int i = 0; i < 3; ++i) {
                check(result["centroid"][i], 4 + i,
                      1e-9 * std::sqrt(trace) + 4e-16 * std::fabs(expected(4 + i)));
                for (int j = 0; j < 3; ++j)
                    check(result["covariance"][i][j], columns[i][j], 1e-8 * trace);
            }
        }
    }
};

const tessera::test::Registered<BodyReferenceTest> registered("body_reference");

} // namespace body_reference_test

#include "body_reference_test.moc"
