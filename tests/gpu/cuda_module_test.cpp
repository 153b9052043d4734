// The cuda module against the stand-in driver. This is not a GPU run.

#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/bench/bandwidth.h"
#include "core/bench/run.h"
#include "core/device/monitor.h"
#include "tests/gpu/stand_in_fixture.h"

namespace cuda_module_test {

using namespace tessera;

class CudaModuleTest : public QObject {
    Q_OBJECT

    test::StandIn& driver_ = test::loadStandIn();

    static RowTable onCuda(DeviceRegistry& registry, const taylor::Expansion& expansion,
                           const SimplexSet& simplices, const Progress& progress = {})
    {
        RowTable table;
        taylor::run({expansion, "cuda"}, simplices, registry, table, progress);
        return table;
    }

private slots:
    void init() { driver_ = {}; }
    void cleanup() { test::verifyLeftClean(driver_); }

    void devicesAreChosenAndRefused()
    {
        DeviceRegistry registry("");
        QCOMPARE(registry.open("auto")->info().name, "Stand-in, not a GPU");
        VERIFY_CONTAINS(test::errorOf([&] { registry.open("cuda:1"); }), "compute capability 6.0 is too old");
        VERIFY_CONTAINS(test::errorOf([&] { registry.open("cuda:2"); }), "has 2 cuda devices");
        RowTable table;
        QCOMPARE(taylor::run({{.order = 7}}, test::triangle(), registry, table).device.id, "cpu");
    }

    void anUnfitCardSaysWhyAndLeavesTheOthers()
    {
        const auto refusalOf = [](const char* name) {
            return test::errorOf([&] { DeviceRegistry("").open(name); });
        };
        driver_.secondCardFails = true;
        QCOMPARE(refusalOf("cuda:0"), "no error");
        VERIFY_CONTAINS(refusalOf("cuda:1"), "CUDA failed while describing the device");
        driver_.prohibited = true;
        VERIFY_CONTAINS(refusalOf("cuda:0"), "its compute mode prohibits all work");
    }

    void factsComeFromTheDriverAndReadingsFromNvml()
    {
        DeviceRegistry registry("");
        std::vector<DeviceReport> cards = describeDevices(registry, "cuda");
        std::map<std::string, std::string> facts;
        for (const Fact& fact : cards[0].facts)
            facts[fact.key] = fact.text();
        for (const auto& [key, text] : {std::pair{"capability", "9.0"},
                                        {"memory", "256 MiB"},
                                        {"peak_bandwidth", "3200.0 GB/s"},
                                        {"ecc", "yes"},
                                        {"managed_memory", "not available"},
                                        {"peer_access", "cuda:1"},
                                        {"pci_address", "0000:3b:00.0"},
                                        {"driver_version", "999.1"}})
            QCOMPARE(facts[key], text);

        for (const std::string address : {"0000:17:00.0", "0000:65:00.0"})
            cards.push_back({cards[0].info, {{"pci_address", "", address}}});
        const std::vector<Reading> readings = Monitor(cards).read();
        QCOMPARE(readings[0].load, 42.0);
        QCOMPARE(summaryOf(readings[0])[1].second, "6 GiB of 16 GiB");
        QCOMPARE(readings[0].temperature, 61.0);
        QCOMPARE(readings[0].power, 123.25);
        QCOMPARE(readings[0].processes->size(), 51U);
        QCOMPARE(readings[1].load, 11.0);
        QVERIFY(!readings[1].temperature && !readings[1].power && !readings[1].processes);
        QVERIFY(!readings[2].load);
        VERIFY_CONTAINS(readings[2].note, "no card at 0000:65:00.0");

        VERIFY_CONTAINS(test::runProgram(TESSERA_PROGRAM, {"devices"}).out, "123 W of 300 W");
        const test::Outcome without =
            test::runProgram(TESSERA_PROGRAM, {"devices"}, {"TESSERA_STAND_IN_NO_NVML=1"});
        QCOMPARE(without.status, 0);
        VERIFY_CONTAINS(without.out, "NVML does not start: Driver Not Loaded");
    }

    void bandwidthUsesBothKindsOfMemoryAndChecksTheBytes()
    {
        DeviceRegistry registry("");
        const bench::Bandwidth measured = bench::measureBandwidth(*registry.open("cuda"));
        QVERIFY(measured.upload > 0 && measured.pinnedDownload > 0);
        QVERIFY(std::min(driver_.pinnedBytes, driver_.pageableBytes) >= 6 * measured.bytes);
        driver_.corrupt = true;
        VERIFY_CONTAINS(test::errorOf([&] { bench::measureBandwidth(*registry.open("cuda")); }),
                        "other bytes");
    }

    void chunksOverlapOnStreamsWithPinnedMemory()
    {
        DeviceRegistry registry("");
        const SimplexSet simplices = randomSimplices({1, 2}, 60'000);
        const taylor::Expansion expansion{{"v[0, 0] + v[0, 1] * u[0]^30"}, 30}; // 4 kB a row, so 15 launches
        QCOMPARE(
            test::difference(onCuda(registry, expansion, simplices), test::expand(expansion, simplices), 2),
            0.0);
        QCOMPARE(driver_.launches, 15);
        QVERIFY(driver_.mostBusyStreams >= 2);
        QCOMPARE(driver_.pinnedBytes,
                 simplices.size() * ((2 + 496) * sizeof(double) + sizeof(std::int32_t))); // and a status

        int reports = 0;
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 onCuda(registry, expansion, simplices,
                                        {[&] { return reports > 1; }, [&](double) { ++reports; }}));
    }

    void scratchIsBoundedBySplittingTheGrid()
    {
        DeviceRegistry registry("");
        const SimplexSet simplices =
            randomSimplices({2, 1}, 12'001); // its rows take under 16 MiB, and its scratch more
        const taylor::Expansion expansion{{"mgf(u) * mgf(2 * u)"}, 100};
        VERIFY_AT_MOST(
            test::difference(onCuda(registry, expansion, simplices), test::expand(expansion, simplices), 1),
            1e-13);
        QVERIFY(driver_.launches > 1);
    }

    void eachCallMayFail()
    {
        const taylor::Expansion expansion{{"log(mgf(u))"}, 1, {1, 2}};
        const RowTable expected = test::expand(expansion, test::triangle());
        DeviceRegistry registry("");
        int failures = 0;
        for (;; ++failures) {
            driver_.failAfter = failures;
            const std::string error = test::errorOf([&] { onCuda(registry, expansion, test::triangle()); });
            if (std::exchange(driver_.failAfter, -1) >= 0)
                break;
            VERIFY_CONTAINS(error, "out of memory");
            registry.open("cuda")->releaseSpare();
            QVERIFY(driver_.liveObjects <= 1); // the cached kernel
        }
        QVERIFY(failures > 30);
        VERIFY_AT_MOST(test::difference(onCuda(registry, expansion, test::triangle()), expected, 2), 1e-13);
    }

    void aDriverForCuda12PassesTheCheck()
    {
        const auto on = [](const char* version) {
            return test::runProgram(TESSERA_PROGRAM, {"check", "--device", "cuda", "--precision", "f32"},
                                    {"LD_LIBRARY_PATH=" TESSERA_BUILD_DIR "/tests/stand-ins/cuda12",
                                     std::string("TESSERA_STAND_IN_VERSION=") + version});
        };
        const test::Outcome check = on("12000");
        QVERIFY2(check.status == 0, check.out.c_str());
        VERIFY_CONTAINS(check.out, "matmul by cuBLAS");
        const test::Outcome older = on("11080");
        VERIFY_CONTAINS(older.out + older.err, "Install an NVIDIA driver for CUDA 12 or later");
    }

    void checkFailsIfTheHostDoesALibrarysWork()
    {
        const test::Outcome check =
            test::runProgram(TESSERA_PROGRAM, {"check", "--device", "cuda", "--precision", "f32"},
                             {"LD_LIBRARY_PATH=" TESSERA_BUILD_DIR "/tests/stand-ins/empty:" TESSERA_BUILD_DIR
                              "/tests/stand-ins"});
        QCOMPARE(check.status, 1);
        VERIFY_CONTAINS(check.out, "the host did svd, matmul, fft");
    }

    // The sanitizer is a mock, whose racecheck fails.
    void aReportHoldsTheCheckTheSanitizerAndTheTimes_data()
    {
        QTest::addColumn<std::string>("ending");
        const std::string summary = "echo '9 agree with the interpreter, and 0 do not.'\n";
        QTest::newRow("a race") << summary + "[ $2 = memcheck ]\n";
        QTest::newRow("a crash, with the status 0") << "[ $2 = racecheck ] || " + summary;
    }

    void aReportHoldsTheCheckTheSanitizerAndTheTimes()
    {
        QFETCH(std::string, ending);
        const test::Folder folder;
        const std::string mock = folder.write("compute-sanitizer", "#!/bin/sh\necho ran $2\n" + ending);
        std::filesystem::permissions(mock, std::filesystem::perms::owner_all);
        const std::string file = folder.path("report.json");
        const test::Outcome outcome = test::runProgram(
            TESSERA_PROGRAM,
            {"report", "--device", "cuda", "--precision", "f32", "--seconds", "20", "-o", file},
            {"PATH=" + folder.path() + ":" + std::getenv("PATH")});
        QCOMPARE(outcome.status, 1);
        const bench::Run run = bench::readRun(file);
        QCOMPARE(run.findings.size(), 4U);
        QVERIFY(run.findings[0].starts_with("Check: "));
        QCOMPARE(run.findings[1], "Sanitizer, memcheck on cuda:0: no faults");
        QCOMPARE(run.findings[2], "Sanitizer, racecheck on cuda:0: failed");
        QCOMPARE(run.results.at(1).contestant, "cuda:0");
        VERIFY_CONTAINS(readFile(file, 1 << 20), "ran racecheck");
    }

    void checkAndBenchNoticeWrongAnswers()
    {
        const test::Outcome sound = test::runProgram(TESSERA_PROGRAM, {"check", "--device", "cuda"});
        QVERIFY2(sound.status == 0, sound.out.c_str());
        for (const char* told : {"lu by cuSOLVER", "lu by cuBLAS", "qr by cuSOLVER", "fft by cuFFT",
                                 "4001 rows redone, 0 on the host"})
            VERIFY_CONTAINS(sound.out, told);
        const test::Outcome check =
            test::runProgram(TESSERA_PROGRAM, {"check", "--device", "cuda", "--precision", "f32"},
                             {"TESSERA_STAND_IN_CORRUPT=1"});
        QCOMPARE(check.status, 1);
        VERIFY_CONTAINS(check.out, "FAIL  cuda:0");
        const test::Outcome bench = test::runProgram(
            TESSERA_PROGRAM, {"bench", "--device", "cuda", "--sizes", "100"}, {"TESSERA_STAND_IN_CORRUPT=1"});
        QCOMPARE(bench.status, 1);
        VERIFY_CONTAINS(bench.err, "differs from the baseline");
    }
};

const tessera::test::Registered<CudaModuleTest> registered("cuda_module");

} // namespace cuda_module_test

#include "cuda_module_test.moc"
