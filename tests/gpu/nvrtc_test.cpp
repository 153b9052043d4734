// Runs last, and compiles with the real NVRTC every kernel that the other tests ran. No GPU is involved.

#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/kernel/source_emitter.h"
#include "core/taylor/formula.h"
#include "gpu/cuda/compiler.h"
#include "gpu/cuda/libraries.h"

#include <fmt/format.h>

namespace nvrtc_test {

using namespace tessera;

class NvrtcTest : public QObject {
    Q_OBJECT

    static constexpr qsizetype filesInABatch = 128;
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
        for (qsizetype first = 0; first < files.size(); first += filesInABatch)
            QTest::addRow("from kernel %lld of %lld", first, files.size()) << files.mid(first, filesInABatch);
    }

    void everyKernelCompiles()
    {
        QFETCH(QStringList, files);
        // Starting NVRTC takes longer than a short kernel does, so several share a source, under names of
        // their own. A long kernel repeats what short ones do, and takes seconds, so only one in 16 goes past
        // the front end.
        constexpr std::size_t together = 16;
        constexpr std::size_t longSource = 30'000;
        struct Unit {
            std::string source{};
            bool frontEndOnly = false;
        };
        std::vector<Unit> units;
        for (qsizetype first = 0; first < files.size(); first += together) {
            Unit whole;
            Unit checked{.frontEndOnly = true};
            const QStringList group = files.mid(first, together);
            for (qsizetype k = 0; k < group.size(); ++k) {
                const std::string source = readFile(group[k].toStdString());
                if (source.find(kernel::entryPointName) == std::string::npos) // it is handwritten
                    units.push_back({source});
                else
                    (source.size() > longSource && k != group.size() - 1 ? checked : whole).source +=
                        fmt::format("#define {0} kernel_{1}\n#line 1 \"{2}\"\n{3}#undef {0}\n",
                                    kernel::entryPointName, k, group[k].toStdString(), source);
            }
            units.insert(units.end(), {whole, checked});
        }
        std::erase_if(units, [](const Unit& unit) { return unit.source.empty(); });

        std::vector<std::string> errors(units.size());
        Workers().run(units.size(), [&](std::size_t task, int) {
            std::vector<const char*> options;
            if (units[task].frontEndOnly)
                options.push_back("--fdevice-syntax-only");
            errors[task] = test::errorOf([&] {
                compiler_.compile(units[task].source, task % 2 ? 90 : 75, cuda::Compiler::Author::Emitter,
                                  options);
            });
        });
        for (const std::string& error : errors)
            QVERIFY2(error == "no error", error.c_str());
    }
};

const tessera::test::Registered<NvrtcTest> registered("nvrtc");

} // namespace nvrtc_test

#include "nvrtc_test.moc"
