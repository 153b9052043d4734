// Runs the fuzz targets without libFuzzer: on their seeds, and on what fuzzing has found.

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include "core/base/files.h"

#include <QDir>

namespace parsers_test {

using namespace tessera;
using namespace std::string_literals;

namespace {

QDir seedsOf(std::string_view target = {})
{
    return QString::fromStdString(TESSERA_SOURCE_DIR "/tests/fuzz/seeds/" + std::string(target));
}

void addSeedRows()
{
    QTest::addColumn<std::string>("target");
    QTest::addColumn<std::string>("bytes");
    for (const fuzz::Target& target : fuzz::targets()) {
        if (target.name == "matlab" && !QFile::exists(TESSERA_BUILD_DIR "/lib/tessera/matlab.so"))
            continue;
        for (const QFileInfo& seed : seedsOf(target.name).entryInfoList(QDir::Files))
            QTest::newRow(qPrintable(seedsOf().relativeFilePath(seed.filePath())))
                << std::string(target.name) << readFile(seed.filePath().toStdString());
    }
}

} // namespace

class ParsersTest : public QObject {
    Q_OBJECT

    // A finding becomes the one refusal, after "FINDING".
    fuzz::Verdict feed(const std::string& target, std::string_view bytes) const
    {
        try {
            return fuzz::feed(*fuzz::findTarget(target), bytes, scratch_.path());
        } catch (const std::exception& error) {
            return {false, "FINDING: "s + error.what()};
        }
    }

    test::Folder scratch_;

private slots:
    void everyTargetHasSeeds()
    {
        QStringList names;
        for (const fuzz::Target& target : fuzz::targets())
            names.append(std::string(target.name).c_str());
        names.sort();
        QCOMPARE(seedsOf().entryList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name), names);
    }

    // A seed that is refused early would start the fuzzer far from most of its parser.
    void seedsAreAccepted_data() { addSeedRows(); }
    void seedsAreAccepted()
    {
        QFETCH(std::string, target);
        QFETCH(std::string, bytes);
        const fuzz::Verdict verdict = feed(target, bytes);
        QVERIFY2(verdict.accepted, verdict.refusals.c_str());
    }

    void damagedSeedsGetTypedErrors_data() { addSeedRows(); }
    void damagedSeedsGetTypedErrors()
    {
        QFETCH(std::string, target);
        QFETCH(std::string, bytes);
        for (std::size_t at = 0; at < bytes.size(); ++at)
            for (const std::string& rest : {""s, bytes.substr(at + 1), '\x1B' + bytes.substr(at + 1)}) {
                const std::string refusals = feed(target, bytes.substr(0, at) + rest).refusals;
                QVERIFY2(!refusals.starts_with("FINDING"),
                         ("at byte " + std::to_string(at) + ", " + refusals).c_str());
            }
    }

    void findings_data()
    {
        QTest::addColumn<std::string>("target");
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<std::string>("refusal");
        QTest::newRow("no line where the column pointers start")
            << "harwell_boeing"s
            << "\n1 1 1\nRUA 2 2 3\n(3I3)"s
            << "3 column pointers, and they end after 0"s;
        QTest::newRow("a plane after a solid cell")
            << "medit"s
            << "MeshVersionFormatted 2\nTetrahedra 1\n1 2 3 4 0\nDimension 2\nVertices 4\n0 0 0 1 0 0 0 1 0 1 1 0\nEnd"s
            << "a.mesh:4: the vertices have 2 coordinates, but there is a solid cell"s;
        QTest::newRow("plane vertices after a solid cell")
            << "ply"s
            << "ply\nformat ascii 1.0\nelement tetra 1\nproperty list uchar int vertex_indices\nelement "
               "vertex 4\n"
               "property float x\nproperty float y\nend_header\n4 0 1 2 3\n0 0\n1 0\n0 1\n1 1\n"s
            << "a.ply:5: the vertices have 2 coordinates, but there is a solid cell"s;
        QTest::newRow("more values than points")
            << "vtk"s
            << "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 2 float\n0 0 0 1 0 0\nLINES 1 "
               "3\n2 0 1\n"
               "POINT_DATA 3\nSCALARS a float\n1 2 3\n"s
            << ""s;
        std::string definition = "def f(";
        for (int k = 0; k < 130'000; ++k)
            definition += "a" + std::to_string(k) + ",";
        QTest::newRow("as many parameters as fit") << "script"s << definition + "a7): return 1"
                                                   << "'a7' appears twice"s;
    }
    void findings()
    {
        QFETCH(std::string, target);
        QFETCH(std::string, bytes);
        QFETCH(std::string, refusal);
        const fuzz::Verdict verdict = feed(target, bytes);
        VERIFY_CONTAINS(verdict.refusals, refusal);
        QVERIFY2(!refusal.empty() || verdict.accepted, verdict.refusals.c_str());
    }
};

const tessera::test::Registered<ParsersTest> registered("parsers");

} // namespace parsers_test

#include "parsers_test.moc"
