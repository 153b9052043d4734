// Each command that writes, under each fault of the machine. The GPUs here are stand-ins.

#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/base/host.h"
#include "core/device/shared_library.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <random>

namespace faults_test {

using namespace tessera;
using test::Outcome;
namespace fs = std::filesystem;

/// The run has ended with an error that says `part`, and has changed no file.
#define VERIFY_CLEAN_FAILURE(run, part)                                                                      \
    do {                                                                                                     \
        const Outcome& ended = (run);                                                                        \
        VERIFY_CONTAINS(ended.err, part);                                                                    \
        VERIFY_CONTAINS(ended.err, "error: ");                                                               \
        QCOMPARE(ended.status, 1);                                                                           \
        QVERIFY(contentsOf(results()) == old_);                                                              \
    } while (false)

#ifdef __SANITIZE_THREAD__
constexpr const char* signalsWait =
    "ThreadSanitizer holds a signal back until the next call to the C library.";
#else
constexpr const char* signalsWait = nullptr;
#endif

class FaultsTest : public QObject {
    Q_OBJECT

    using Contents = std::map<std::string, std::string>;

    static Contents contentsOf(const std::string& folder)
    {
        Contents all;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
            all[entry.path().lexically_relative(folder)] = entry.is_regular_file() ? readFile(entry) : "";
        return all;
    }

    std::string results() const { return folder_.path("results"); }

    // In the folder of the inputs, where $T is the program.
    Outcome shell(const std::string& line) const
    {
        const char* sanitizer = std::getenv("ASAN_OPTIONS");
        return test::runProgram(
            "sh", {"-c", "cd \"$0\" && " + line, folder_.path()},
            {std::string("T=") + TESSERA_PROGRAM, std::string("FAULTS=") + TESSERA_FAULTS_LIBRARY,
             "TESSERA_CACHE_DIR=" + folder_.path("cache"), "TESSERA_DUMP_KERNELS=",
             fmt::format("ASAN_OPTIONS={}:verify_asan_link_order=0", sanitizer ? sanitizer : "")});
    }

    static std::string command(const char* device = "cpu")
    {
        QFETCH(QString, words);
        return fmt::format("\"$T\" {} --device {}", words.toStdString(), device);
    }

    static std::string saving(const char* device = "cpu") { return command(device) + " -o results/out.csv"; }
    static bool rowIs(std::string_view name) { return name == QTest::currentDataTag(); }

    // The names, sizes and contestants of a benchmark are the same in each run, but not its times.
    std::string saved() const
    {
        const std::string text = readFile(results() + "/out.csv");
        return rowIs("bench") ? text.substr(0, text.find("baseline")) : text;
    }

    void restore() const
    {
        fs::remove_all(results());
        fs::create_directories(results() + "/factors");
        for (const char* name : {"out.csv", "factors/L.mtx", "factors/U.mtx", "factors/p.npy",
                                 "factors/q.npy", "factors/p.csv", "factors/q.csv"})
            folder_.write(std::string("results/") + name, "old");
    }

    // Root heeds permissions once it lacks the capability to override them.
    static std::string heedingPermissions()
    {
        return ::geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " : "";
    }

    static void addCommands()
    {
        QTest::addColumn<QString>("words");
        QTest::newRow("taylor") << "taylor in.csv --order 1";
        QTest::newRow("eval") << "eval 'sort(9 - arange(40) / 4)'";
        QTest::newRow("moments") << "moments in.csv --order 2";
        QTest::newRow("solve") << "solve a.csv";
        QTest::newRow("factors") << "solve a.csv --factors results/factors";
        QTest::newRow("batch") << "solve a.csv --values values.json";
        QTest::newRow("bench") << "bench exp --sizes 10";
    }

    test::Folder folder_;
    Contents old_;

private slots:
    void initTestCase()
    {
        folder_.write("in.csv", "x0,y0,x1,y1,x2,y2\n1,1,2,5,3,2\n0,0,1,0,0,1\n");
        folder_.write("a.csv", "4,1\n1,3\n");
        folder_.write("values.json", "[[4, 1, 1, 3], [5, 2, 1, 7]]");
        QCOMPARE(::mkfifo(folder_.path("pipe").c_str(), 0600), 0);
    }

    void init()
    {
        restore();
        old_ = contentsOf(results());
    }

    void aFullDisk_data() { addCommands(); }
    void aFullDisk()
    {
        VERIFY_CLEAN_FAILURE(shell("prlimit --fsize=20 " + saving()), "cannot write: file too large");
        if (rowIs("factors")) {
            // Only the last of the six files fails, or the folder is new.
            fs::remove(results() + "/factors/q.csv");
            fs::create_symlink("/dev/full", results() + "/factors/q.csv");
            old_ = contentsOf(results());
            VERIFY_CLEAN_FAILURE(shell(saving()), "q.csv: cannot write: no space left");
            VERIFY_CLEAN_FAILURE(shell("prlimit --fsize=20 \"$T\" solve a.csv --factors results/new"),
                                 "L.mtx");
        } else {
            VERIFY_CLEAN_FAILURE(shell(command() + " > /dev/full"),
                                 "standard output: cannot write: no space left");
        }
    }

    void anOutputThatCannotBeWritten_data() { addCommands(); }
    void anOutputThatCannotBeWritten()
    {
        VERIFY_CLEAN_FAILURE(shell(command() + " -o nowhere/out.csv"), "nowhere/out.csv: cannot write");
        if (shell(heedingPermissions() + "true").status != 0)
            QSKIP("root cannot give up its privilege here");
        for (const char* locked : {"results", "results/out.csv"})
            VERIFY_CLEAN_FAILURE(shell(fmt::format("chmod a-w {0}; {1}{2}; s=$?; chmod u+w {0}; exit $s",
                                                   locked, heedingPermissions(), saving())),
                                 "out.csv: cannot write: permission denied");
    }

    void theOutputIsTriedBeforeTheWork()
    {
        VERIFY_CLEAN_FAILURE(
            shell("\"$T\" eval 'x = ones([9])\nfor i in range(10^15):\n    x += 1\nx' -o no/x.csv"),
            "no/x.csv: cannot write");
        QCOMPARE(shell("\"$T\" solve a.csv --factors results/new -o results/new/x.csv").status, 0);
        QCOMPARE(shell("ln -s pipe pipe.csv; \"$T\" eval 7 -o pipe.csv & cat pipe; wait").out, "7\n");
    }

    void aKillInMidWrite_data() { addCommands(); }
    void aKillInMidWrite()
    {
        QCOMPARE(shell(saving()).status, 0);
        const Contents whole = contentsOf(results());
        int kills = 0;
        for (;; ++kills) {
            restore();
            const Outcome outcome = shell(fmt::format(
                "LD_PRELOAD=\"$FAULTS\" TESSERA_STAND_IN_KILL_AT={} exec {}", kills + 1, saving()));
            if (outcome.status == 0)
                break;
            QCOMPARE(outcome.status, -1);
            // The factors come first, and are all new or all old.
            const Contents now = contentsOf(results());
            const Contents& factors = now.at("factors/L.mtx") == "old" ? old_ : whole;
            for (const auto& [name, text] : old_)
                QCOMPARE(now.at(name), name == "out.csv" ? text : factors.at(name));
        }
        QVERIFY(kills >= (rowIs("factors") ? 7 : 1));
    }

    void aClosedPipe_data() { addCommands(); }
    void aClosedPipe()
    {
        const Outcome outcome = shell("exec 3<>pipe 4>pipe 3<&-; " + command() + " >&4");
        VERIFY_CONTAINS(outcome.err, "error: standard output: cannot write: broken pipe");
        QCOMPARE(outcome.status, 1);

        // Notes that nobody reads cost nothing.
        QCOMPARE(shell(saving()).status, 0);
        const std::string expected = saved();
        for (const char* closed : {" 2>&4", " 2>&-"}) {
            restore();
            QCOMPARE(shell("exec 3<>pipe 4>pipe 3<&-; " + saving() + closed).status, 0);
            QCOMPARE(saved(), expected);
        }
    }

    void aFileDoesNotTakeThePlaceOfAClosedStream()
    {
        VERIFY_CLEAN_FAILURE(shell("\"$T\" bench exp --sizes 10 --device cpu -o results/out.csv >&-"),
                             "standard output: cannot write");
    }

    void aCacheInTroubleCostsOnlyTime_data() { addCommands(); }
    void aCacheInTroubleCostsOnlyTime()
    {
        QCOMPARE(shell("TESSERA_CACHE_DIR= " + saving()).status, 0);
        const std::string expected = saved();
        const std::string troubles[] = {
            "rm -rf cache; (LD_PRELOAD=\"$FAULTS\" TESSERA_STAND_IN_KILL_AT=1 " + saving() + "); ",
            "for f in cache/*.kernel; do truncate -c -s 200 \"$f\"; done; ",
            "for f in cache/*.kernel; do rm \"$f\" && mkdir \"$f\"; done; ",
            "rm -rf cache; mkdir -m 555 cache; " +
                (shell(heedingPermissions() + "true").status == 0 ? heedingPermissions() : "")};
        for (const std::string& trouble : troubles) {
            restore();
            const Outcome outcome = shell(trouble + saving());
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
            QCOMPARE(saved(), expected);
        }
        fs::remove_all(folder_.path("cache"));
    }

    void processesShareACacheAndAnOutput_data() { addCommands(); }
    void processesShareACacheAndAnOutput()
    {
        QCOMPARE(shell("rm -rf cache; mkdir cache; " + saving()).status, 0);
        const std::string expected = saved();
        const Contents kernels = contentsOf(folder_.path("cache"));
        QCOMPARE(kernels.empty(), rowIs("solve") || rowIs("factors"));
        QCOMPARE(shell("rm -f cache/*").status, 0);
        restore();
        std::future<Outcome> runs[3];
        for (auto& run : runs)
            run = std::async(std::launch::async, [this, line = saving()] { return shell(line); });
        for (auto& run : runs)
            QCOMPARE(run.get().status, 0);
        QCOMPARE(saved(), expected);
        QCOMPARE(contentsOf(results()).size(), old_.size());
        QVERIFY(contentsOf(folder_.path("cache")) == kernels);
    }

    void aCudaDeviceFailsOrIsLost_data() { addCommands(); }
    void aCudaDeviceFailsOrIsLost()
    {
        const std::string standIns = TESSERA_BUILD_DIR "/tests/stand-ins";
        if (!fs::exists(standIns + "/libcuda.so.1"))
            QSKIP("there is no CUDA Toolkit");
        const std::string line = fmt::format("LD_LIBRARY_PATH='{}' {}", standIns, saving("cuda"));
        QCOMPARE(shell(line).status, 0);
        const std::string expected = saved();
        for (const bool lost : {false, true}) {
            int failures = 0;
            for (const int calls : {0, 3, 6, 10, 15, 21, 28, 45}) {
                restore();
                const Outcome outcome = shell(
                    fmt::format("TESSERA_STAND_IN_{}_AFTER={} {}", lost ? "LOSE" : "FAIL", calls, line));
                QVERIFY2(outcome.err.find("stand-in CUDA driver") == std::string::npos, outcome.err.c_str());
                if (outcome.status == 0) {
                    QCOMPARE(saved(), expected);
                    continue;
                }
                ++failures;
                VERIFY_CLEAN_FAILURE(outcome, lost ? "nvidia-smi" : "out of memory");
                if (lost && calls == 0)
                    VERIFY_CONTAINS(outcome.err, "lost until Tessera is started again");
            }
            QVERIFY(failures >= 4);
        }
    }

    void aBackEndFailsToLoad_data() { addCommands(); }
    void aBackEndFailsToLoad()
    {
        const fs::path library = SharedLibrary::fileOf(reinterpret_cast<const void*>(&version));
        const test::Folder broken;
        fs::create_symlink(library, broken.path(library.filename()));
        fs::create_directory(broken.path("tessera"));
        fs::create_symlink(library.parent_path() / "tessera/lapack.so", broken.path("tessera/lapack.so"));
        const bool sparse = rowIs("solve") || rowIs("factors");
        const std::string module = sparse ? "tessera/suitesparse.so" : "tessera/cpu.so";
        const std::string good = readFile(library.parent_path() / module);
        std::string lacking = good;
        const std::size_t name =
            lacking.find(sparse ? "umfpack_dl_solve" : "processorName"); // which it imports
        QVERIFY(name != std::string::npos);
        lacking[name] = 'X';
        for (const std::string& damaged : {std::string("text"), good.substr(0, 20'000), lacking}) {
            broken.write(module, damaged);
            VERIFY_CLEAN_FAILURE(shell(fmt::format("LD_PRELOAD='{}' {}{}", broken.path(library.filename()),
                                                   saving(), sparse ? " --method qr" : "")),
                                 module);
        }
    }

    void openClDriversThatAreUnfit()
    {
        const auto playing = [&](const char* role, const std::string& words) {
            return shell(
                fmt::format("LD_PRELOAD=\"$FAULTS\" TESSERA_STAND_IN_OPENCL={} \"$T\" {}", role, words));
        };
        const std::string job = "eval 'arange(3) / 2' --precision f32 --device opencl";
        VERIFY_CLEAN_FAILURE(playing("old", job), "older than OpenCL 1.2");
        VERIFY_CLEAN_FAILURE(playing("embedded", job), "no 64-bit integers");
        VERIFY_CLEAN_FAILURE(playing("lost", job + " -o results/out.csv"), "or was lost");
        QCOMPARE(playing("twin", job).out, "[0.0,0.5,1.0]\n");
        VERIFY_CONTAINS(playing("fpga", "devices --device opencl --json").out, R"("kind": "CPU")");
        VERIFY_CONTAINS(playing("f32", "devices --device opencl --json").out, R"("kind": "GPU")");

        QCOMPARE(playing("f32", job).out, "[0.0,0.5,1.0]\n");
        VERIFY_CLEAN_FAILURE(playing("f32", "taylor in.csv --order 1 --device opencl"), "has no f64");
        VERIFY_CLEAN_FAILURE(playing("f32", "solve a.csv --values values.json --device opencl"),
                             "has no f64");
        // By the scan that Boost.Compute keeps for GPUs.
        QCOMPARE(playing("f32", "eval 'sum(cumsum(arange(9000)))' --precision f32 --device opencl").out,
                 fmt::format("{}\n", 8999LL * 9000 * 9001 / 6));
        // Large enough for auto to look for a GPU.
        const Outcome wide = playing("f32", "eval --json --precision f32 'x = astype(arange(8192), f64)\n"
                                            "for i in range(10^6):\n    x = floor(x / 2)\nsum(x + 1)'");
        VERIFY_CONTAINS(wide.out + wide.err, R"("value":8192.0,"device":"cpu")");
    }

    // These have so much fill that each library would take minutes, in one call.
    void anInterruptEndsALongFactorisation()
    {
        if (signalsWait)
            QSKIP(signalsWait);
        constexpr int order = 20'000;
        std::mt19937 random(1);
        std::string matrix =
            fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", order, 4 * order);
        for (int i = 0; i < order; ++i)
            for (int k = 0; k < 4; ++k) // one entry on the diagonal, and one in each other quarter
                matrix += fmt::format("{} {} {}\n", i + 1,
                                      1 + (i + (k ? k * order / 4 + random() % (order / 4) : 0)) % order,
                                      k ? 1 : 9);
        folder_.write("fill.mtx", matrix);
        folder_.write("fill.npy", test::npyBytes("<f8", false, fmt::format("(1, {})", 4 * order),
                                                 test::bytesOf(std::vector<double>(4UL * order, 1))));
        for (const char* way : {"--method lu", "--method qr", "--values fill.npy"}) {
            const Outcome outcome = shell(fmt::format(
                "timeout --foreground -s INT -k 20 0.7 \"$T\" solve fill.mtx {} -o results/out.csv", way));
            QCOMPARE(outcome.err, "interrupted\n");
            QCOMPARE(outcome.status, 124);
            QCOMPARE(readFile(results() + "/out.csv"), "old");
        }
    }

    // Eigen would take minutes over each, in one call.
    void anInterruptEndsALongDenseRoutine()
    {
        if (signalsWait)
            QSKIP(signalsWait);
        for (const char* routine : {"svd", "eigh"}) {
            const Outcome outcome =
                shell(fmt::format("timeout --foreground -s INT -k 20 2 \"$T\" eval 'sum({}(rand([4000, "
                                  "4000]))[1])' --device cpu -o results/out.csv",
                                  routine));
            QCOMPARE(outcome.err, "interrupted\n");
            QCOMPARE(outcome.status, 124);
            QVERIFY(contentsOf(results()) == old_);
        }
    }

    void anInputPastTheLimitIsNotRead()
    {
        fs::resize_file(folder_.write("huge.csv", "1,2\n"),
                        std::uintmax_t{4} << 40); // a hole, which takes no room
        for (const char* words : {"taylor {} --order 1", "moments {}", "solve {}", "solve a.csv --rhs {}",
                                  "eval x --load x={}", "eval -f {}", "bench refactor --matrix {}"})
            for (const std::string file : {"huge.csv", "/dev/zero"})
                VERIFY_CLEAN_FAILURE(
                    shell("\"$T\" " + fmt::format(fmt::runtime(words), file) + " -o results/out.csv"),
                    file + ": the file is ");
    }
};

const tessera::test::Registered<FaultsTest> registered("faults");

} // namespace faults_test

#include "faults_test.moc"
