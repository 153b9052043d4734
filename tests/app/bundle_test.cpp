#include "tests/support/support.h"

namespace bundle_test {

using namespace tessera;

class BundleTest : public QObject {
    Q_OBJECT

private slots:
    void theBundleStandsAlone()
    {
        const test::Folder folder;
        QCOMPARE(
            test::runProgram("tar", {"xf", TESSERA_BUILD_DIR "/tessera-bundle.tar.gz", "-C", folder.path()})
                .status,
            0);
        // The archive is what goes to a server.
        VERIFY_AT_MOST(QFile(TESSERA_BUILD_DIR "/tessera-bundle.tar.gz").size(), 64 << 20);
        for (const char* file : {"lib/tessera/lapack.so", "lib/tessera/opencl.so", "lib/tessera/thrust.so",
                                 "lib/libtessera_cuda_thrust.so"})
            QCOMPARE(QFile::exists(folder.path("tessera-bundle/").c_str() + QString(file)),
                     QFile::exists(TESSERA_BUILD_DIR "/" + QString(file)));

        // The loader names each library that it starts.
        const test::Outcome outcome =
            test::runProgram(folder.path("tessera-bundle/bin/tessera"), {"check"},
                             {"LD_DEBUG=files", "OCL_ICD_VENDORS=" + folder.path("no-drivers")});
        QCOMPARE(outcome.status, 0);
        VERIFY_CONTAINS(outcome.out, "ok    cpu ");
        const QStringList loaded = QString::fromStdString(outcome.err).split('\n').filter("calling init:");
        QCOMPARE(loaded.filter("/cpu.so").size(), 1);
        QCOMPARE(loaded.filter("/opencl.so").size(),
                 QFile::exists(TESSERA_BUILD_DIR "/lib/tessera/opencl.so") ? 1 : 0);
        QCOMPARE(loaded.filter("/cuda.so").size(),
                 QFile::exists(TESSERA_BUILD_DIR "/lib/tessera/cuda.so") ? 1 : 0);
        const QRegularExpression onAnyServer(
            R"(/(ld-linux.*|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cuda|nv.*|cublas.*|cufft|cusolver|cusparse|tbbbind.*|tbbmalloc|hwloc|udev))\.so)");
        for (const QString& line : loaded)
            QVERIFY2(line.contains(folder.path().c_str()) || line.contains(onAnyServer), qPrintable(line));

        const test::Outcome matlab =
            test::runProgram(folder.path("tessera-bundle/bin/tessera"),
                             {"solve", TESSERA_SOURCE_DIR "/tests/fuzz/seeds/matlab/dense.mat"});
        QCOMPARE(matlab.status, 1);
        VERIFY_CONTAINS(matlab.err, "has no matlab module");
    }
};

const tessera::test::Registered<BundleTest> registered("bundle");

} // namespace bundle_test

#include "bundle_test.moc"

#include <QFile>

#include <QRegularExpression>
