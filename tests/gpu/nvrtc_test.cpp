// Runs last, and compiles with the real NVRTC every kernel that the other tests ran. No GPU is involved.

#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/taylor/formula.h"
#include "gpu/cuda/compiler.h"
#include "gpu/cuda/libraries.h"

namespace nvrtc_test {

using namespace tessera;

class NvrtcTest : public QObject {
    Q_OBJECT

    cuda::Compiler compiler_;

private slots:
    // So that there is a kernel even when the other tests were left out.
    void initTestCase() { QCOMPARE(test::expand({{"volume"}}, test::triangle(), "reference").at(0, 0), 3.5); }

    void emittedSourceCompilesAlone()
    {
        const std::string source = test::devices().source(
            taylor::makePlan({{"log(mgf(u))"}, 2, {1, 2}}, test::triangle()).kernel, "cuda");
        QVERIFY(compiler_.compile(source, 90).starts_with("\177ELF"));
        VERIFY_CONTAINS(compiler_.compile(source, 9990),
                        ".entry tessera_kernel"); // PTX, for a GPU newer than the toolkit
        VERIFY_CONTAINS(test::errorOf([&] { compiler_.compile(source + "mistake", 90); }), "NVRTC refused");
        const auto checkOnly = [&] {
            compiler_.compile(source + "mistake", 90, cuda::Compiler::Author::Emitter,
                              {"--fdevice-syntax-only"});
        };
        VERIFY_CONTAINS(test::errorOf(checkOnly), "mistake");
    }

    void theRealLibrariesHaveEveryFunction()
    {
        QCOMPARE(test::errorOf([] { cuda::Blas(); }), "no error");
        QCOMPARE(test::errorOf([] { cuda::Fft(); }), "no error");
        QCOMPARE(test::errorOf([] { cuda::Solver(); }), "no error");
        QCOMPARE(cuda::installed<cuda::Thrust>() != nullptr,
                 QFile::exists(TESSERA_BUILD_DIR "/lib/libtessera_cuda_thrust.so"));
    }

    void everyKernelCompiles_data()
    {
        QTest::addColumn<QStringList>("files");
        // In batches, since a test function has a time limit.
        QStringList files;
        for (const QFileInfo& file : QDir(qEnvironmentVariable("TESSERA_DUMP_KERNELS"))
                                         .entryInfoList({"*.cu"}, QDir::Files, QDir::Size))
            files.append(file.filePath());
        QVERIFY(!files.isEmpty());
        for (qsizetype first = 0; first < files.size(); first += 16)
            QTest::addRow("from kernel %lld of %lld", first, files.size()) << files.mid(first, 16);
    }

    void everyKernelCompiles()
    {
        QFETCH(QStringList, files);
        std::vector<std::string> errors(files.size());
        Workers().run(errors.size(), [&](std::size_t task, int) {
            // A long kernel repeats what short ones do, and takes seconds. So only one in a batch goes past
            // the front end.
            constexpr std::size_t longSource = 30'000;
            const std::string source = readFile(files.at(static_cast<qsizetype>(task)).toStdString());
            std::vector<const char*> options;
            if (source.size() > longSource && task != errors.size() - 1)
                options.push_back("--fdevice-syntax-only");
            errors[task] = test::errorOf([&] {
                compiler_.compile(source, task % 2 ? 90 : 75, cuda::Compiler::Author::Emitter, options);
            });
        });
        for (std::size_t task = 0; task < errors.size(); ++task)
            QVERIFY2(errors[task] == "no error",
                     qPrintable(files[static_cast<qsizetype>(task)] + ": " + errors[task].c_str()));
    }
};

const tessera::test::Registered<NvrtcTest> registered("nvrtc");

} // namespace nvrtc_test

#include "nvrtc_test.moc"
