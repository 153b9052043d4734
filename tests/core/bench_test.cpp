// Benchmarks and their files, and what is known of the devices.

#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/bench/analysis.h"
#include "core/bench/array_benchmarks.h"
#include "core/bench/report.h"
#include "core/device/routines.h"
#include "tests/support/saved_run.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <unistd.h>

namespace bench_test {

using namespace tessera;

class BenchTest : public QObject {
    Q_OBJECT

    test::Folder folder_;

    static bench::Curve curve(const std::vector<std::pair<std::size_t, double>>& times)
    {
        bench::Curve made;
        for (const auto& [size, median] : times)
            made.results.push_back({"", size, "", median});
        return made;
    }

    std::string errorIn(const std::string& text) const
    {
        return test::errorOf([&] { bench::readRun(folder_.write("bad.json", text)); });
    }

    static std::string changed(const char* from, const std::string& to)
    {
        std::string text = test::madeUpRun;
        return text.replace(text.find(from), std::strlen(from), to);
    }

    void put(const std::string& name, const std::string& text) const
    {
        std::filesystem::create_directories(std::filesystem::path(folder_.path(name)).parent_path());
        folder_.write(name, text);
    }

private slots:
    void overtakingIsFoundOnlyBetweenMeasuredSizes()
    {
        const bench::Curve rival = curve({{10, 1}, {100, 1}, {1000, 1}, {10'000, 1}});
        // 400 / size meets 1 at 400. An early lead that is lost again does not count.
        const bench::Overtaking late = bench::overtaking(curve({{10, 0.5}, {100, 4}, {1000, 0.4}}), rival);
        QCOMPARE(late.crossing, 400.0);
        QCOMPARE(late.text(), "near 400 (between 100 and 1,000)");
        QCOMPARE(bench::overtaking(curve({{100, 0.5}, {1000, 0.9}}), rival).text(), "already at 100");
        QCOMPARE(bench::overtaking(curve({{1000, 3}, {10'000, 1}, {100'000, 0.1}}), rival).text(),
                 "not by 10,000");
        QCOMPARE(bench::overtaking(curve({{7, 0.1}, {10, 0}}), rival).text(), "not measured");
    }

    void aFileOfTheFirstFormatOpens()
    {
        const std::string path = folder_.write("run.json", test::madeUpRun);
        QVERIFY(bench::looksLikeRunFile(path));
        QVERIFY(!bench::looksLikeRunFile(folder_.write("simplices.json", "[[[0, 0], [1, 0], [0, 1]]]")));
        const bench::Run run = bench::readRun(path);
        QCOMPARE(run.cores, 64);
        QVERIFY(run.devices[1].info.gpu && !run.devices[2].info.usable && !run.hostThrust.has_value());

        const std::vector<bench::Curve> curves = bench::curvesOf(run.results, "sum");
        QCOMPARE(curves.size(), 4U);
        QCOMPARE(curves[3].label(), "cuda:0 with transfers");
        QCOMPARE(bench::speedUp(*curves[2].at(100'000), curves), 16.0);
        QCOMPARE(bench::speedUp(*curves[3].at(100'000), curves), 2.0);
        QCOMPARE(bench::overtaking(curves[2], curves[1]).crossing, 10'000.0);
        QCOMPARE(bench::overtaking(curves[3], curves[1]).text(), "not by 100,000");
    }

    void everyContestantRacesAndTheRunReadsBack()
    {
        for (const Type precision : {Type::F64, Type::F32}) {
            const bench::Options options{{37}, "auto", 0, precision};
            bench::Run run = bench::beginRun(options, test::devices());
            for (const char* name : {"exp", "rmse", "mandelbrot"})
                bench::runBenchmark(name, options, test::devices(),
                                    [&](const bench::Result& result) { run.results.push_back(result); });
            QCOMPARE(std::ranges::count(run.results, bench::hostThrustName, &bench::Result::contestant),
                     test::devices().hostThrust() ? 3 : 0);
            const bench::Run read = bench::readRun(folder_.write("own.json", bench::runAsJson(run)));
            QCOMPARE(bench::resultsAsCsv(read.results), bench::resultsAsCsv(run.results));
            QCOMPARE(read.precision, nameOf(precision));
            QCOMPARE(read.hostThrust, run.hostThrust);
        }
    }

    void aLargeBaselineIsRightAndAsksOftenWhetherToStop()
    {
        int questions = 0;
        int beforeTheFirstResult = 0;
        const auto deliver = [&](const bench::Result& result) {
            if (result.contestant == "baseline")
                beforeTheFirstResult = questions;
        };
        bench::runBenchmark("sort", {{2'000'000}, "cpu"}, test::devices(), deliver,
                            {[&] { return ++questions < 0; }, {}});
        QVERIFY(beforeTheFirstResult >= 4 * 7); // four sorts, each in at least four parts
        questions = 0;
        beforeTheFirstResult = 0;
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 bench::runBenchmark("sort", {{2'000'000}, "cpu"}, test::devices(), deliver,
                                                     {[&] { return ++questions > 5; }, {}}));
        QCOMPARE(beforeTheFirstResult, 0);
    }

    void thrustsSortCanBeCancelled()
    {
        if (!test::devices().hostThrust())
            QSKIP("Thrust was not built.");
        // After the baseline, Thrust's result is blanked and filled, and the next questions come mid-sort.
        for (const int answered : {2, 3}) {
            int questions = 0;
            std::string last;
            const Progress progress{[&] { return !last.empty() && ++questions > answered; }, {}};
            const auto deliver = [&](const bench::Result& result) { last = result.contestant; };
            QVERIFY_THROWS_EXCEPTION(
                Cancelled, bench::runBenchmark("sort", {{2'000'000}}, test::devices(), deliver, progress));
            QCOMPARE(last, "baseline");
        }
    }

    void damagedFilesAreRefused()
    {
        const std::string intact = test::madeUpRun;
        for (std::size_t length = 0; length < intact.size() - 1; length += 7)
            VERIFY_CONTAINS(errorIn(intact.substr(0, length)), "ends too early");
        VERIFY_CONTAINS(errorIn(changed("\"threads\":", "threads:")), "bad.json:7: this is not valid JSON");
        VERIFY_CONTAINS(errorIn("[1, 2]"), "not a saved run");
        VERIFY_CONTAINS(errorIn(R"({"hardware": {}, "results": []})"), "no results");
        VERIFY_CONTAINS(errorIn(R"({"hardware": {"devices": 3}, "results": [7]})"), "result 1: 'size'");
        for (const char* size : {"0", "-1", "1.5", "1e30", "\"9\"", "null"})
            VERIFY_CONTAINS(errorIn(changed("100000", size)), "result 4: 'size'");
        for (const char* time : {"-1", "1e200", "\"nan\"", "[]"})
            VERIFY_CONTAINS(errorIn(changed("0.15625", time)), "result 6: 'upload'");
        VERIFY_CONTAINS(errorIn(changed("0.15625", "1e999")), "too large");
        VERIFY_CONTAINS(errorIn(changed("0.125", "9")), "result 5: 'median' must lie between");
        VERIFY_CONTAINS(errorIn(changed("baseline", std::string(999, 'x'))), "result 1: 'contestant'");
        VERIFY_CONTAINS(errorIn(std::string(1'000'000, '[')), "at most 5000 results");
        const QString result = R"({"name": "n%1", "size": 1, "contestant": "cpu", "median": 1, "min": 1, )"
                               R"("max": 1, "compile": 0, "upload": 0, "download": 0},)";
        std::string results = R"("results": [)";
        for (int k = 0; k < 64; ++k)
            results += result.arg(k).toStdString();
        VERIFY_CONTAINS(errorIn(changed(R"("results": [)", results)), "64 each of");
        VERIFY_CONTAINS(errorIn(std::string(5'000'000, ' ')), "past the limit");
    }

    void theProcessorIsReadFromTheSystemsFiles()
    {
        const std::string cpus = "sys/devices/system/cpu/";
        for (int thread = 0; thread < 4; ++thread)
            put(cpus + "cpu" + std::to_string(thread) + "/topology/thread_siblings_list",
                thread % 2 ? "1,3\n" : "0,2\n");
        put(cpus + "cpu0/cache/index0/level", "1\n");
        put(cpus + "cpu0/cache/index0/type", "Data\n");
        put(cpus + "cpu0/cache/index0/size", "48K\n");
        put("proc/cpuinfo", "processor\t: 0\ncpu MHz\t\t: 2245.781\n");
        put("proc/meminfo", "MemTotal:  8388608 kB\nMemFree:  1 kB\nMemAvailable:  6815744 kB\n");
        std::map<std::string, std::string> facts;
        for (const Fact& fact : processorFacts(folder_.path()))
            facts[fact.key] = fact.text();
        QCOMPARE(facts["cores"], "2");
        QCOMPARE(facts["hardware_threads"], "4");
        QCOMPARE(facts["l1d_cache"], "48 KiB");
        QCOMPARE(facts["clock"], "2245 MHz");
        QCOMPARE(facts["cache_line"], "not available");

        Monitor monitor({{{"cpu", ""}}, {{.id = "opencl:0", .name = "", .gpu = true}}}, folder_.path());
        put("proc/stat", "cpu  100 0 100 700 100 0 0 0 0 0\n");
        QVERIFY(!monitor.read()[0].load);
        put("proc/stat", "cpu  140 0 110 840 110 0 0 0 40 0\n"); // a guest's time is within the user's
        const std::vector<Reading> readings = monitor.read();
        QCOMPARE(readings[0].load, 25.0);
        QCOMPARE(summaryOf(readings[0])[1].second, "1.5 GiB of 8 GiB");
        QCOMPARE(summaryOf(readings[0])[2].second, "not available");
        QVERIFY(!readings[1].load && !readings[1].memoryUsed); // a GPU never borrows the CPU's
        QVERIFY(!Monitor({{{"cpu", ""}}}, folder_.path("nowhere")).read()[0].memoryUsed);
    }

    void theTerminalGivesFactsAndBandwidth()
    {
        const auto ask = [](const char* device) {
            const test::Outcome outcome =
                test::runProgram(TESSERA_PROGRAM, {"devices", "--json", "--bandwidth", "--device", device});
            return QJsonDocument::fromJson(outcome.out.c_str())[0];
        };
        const QJsonValue cpu = ask("cpu");
        QCOMPARE(cpu["facts"]["memory"].toInteger(), ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
        QCOMPARE(cpu["facts"]["hardware_threads"].toInteger(), ::sysconf(_SC_NPROCESSORS_ONLN));
        QVERIFY(cpu["now"]["load"].isDouble() && cpu["now"]["power"].isNull());
        QVERIFY(cpu["bandwidth"]["on_device"].toDouble() > 0 && cpu["bandwidth"]["upload"].isNull());
        const QJsonValue opencl = ask("opencl");
        QCOMPARE(opencl["facts"]["largest_buffer"].toInteger(),
                 static_cast<qint64>(test::devices().open("opencl")->info().memory));
        QVERIFY(opencl["bandwidth"]["download"].toDouble() > 0);

        const std::string text = test::runProgram(TESSERA_PROGRAM, {"devices"}).out;
        for (const DeviceReport& device : describeDevices(test::devices()))
            for (const Fact& fact : device.facts)
                VERIFY_CONTAINS(text, "    " + fact.label);
    }
};

const tessera::test::Registered<BenchTest> registered("bench");

} // namespace bench_test

#include "bench_test.moc"
