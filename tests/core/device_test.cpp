#include "tests/support/support.h"

#include "core/base/files.h"
#include "core/device/disk_cache.h"

#include <QDir>

namespace device_test {

using namespace tessera;
using Origin = CompiledKernel::Origin;

class DeviceTest : public QObject {
    Q_OBJECT

    static Origin originOf(DeviceRegistry& registry, const std::string& device, double a = 2,
                           std::vector<double> at = {})
    {
        RowTable table;
        const taylor::Job job{{.formula = {"a * volume * exp(u[0])"},
                               .order = 1,
                               .at = std::move(at),
                               .parameters = {{"a", a}}},
                              device};
        const taylor::Report report = taylor::run(job, test::triangle(), registry, table);
        const double expected = 3.5 * a * std::exp(job.expansion.at.empty() ? 0 : job.expansion.at[0]);
        if (std::fabs(table.at(0, 1) / expected - 1) > 1e-14)
            throw std::runtime_error("a cached kernel gave a wrong number");
        return report.kernelOrigin;
    }

    static Origin originInNewProcess(const std::string& cache, const std::string& device)
    {
        DeviceRegistry registry(cache);
        return originOf(registry, device);
    }

private slots:
    void parametersAndPointsDoNotRecompile()
    {
        DeviceRegistry registry("");
        QCOMPARE(originOf(registry, "cpu", 2, {1, 2}), Origin::Compiler);
        QCOMPARE(originOf(registry, "cpu", 1, {0, 2}), Origin::Memory);
        QCOMPARE(originOf(registry, "cpu", -0.25, {-3, 0}), Origin::Memory);
    }

    void aDamagedEntryIsRebuilt_data()
    {
        QTest::addColumn<bool>("unused");
        QTest::newRow("cpu") << true;
        QTest::newRow("opencl") << true;
    }

    void aDamagedEntryIsRebuilt()
    {
        const std::string device = test::currentDevice();
        const test::Folder cache;
        QCOMPARE(originInNewProcess(cache.path(), device), Origin::Compiler);
        QCOMPARE(originInNewProcess(cache.path(), device), Origin::Disk);
        QCOMPARE(cache.entries().size(), 1);

        const std::string name = cache.entries()[0].toStdString();
        const std::string good = readFile(cache.path(name));
        std::string flipped = good;
        flipped[good.size() / 2] ^= 1;
        for (const std::string& damaged :
             {flipped, good.substr(0, good.size() / 2), std::string(), good + "x"}) {
            cache.write(name, damaged);
            QCOMPARE(originInNewProcess(cache.path(), device), Origin::Compiler);
            QCOMPARE(originInNewProcess(cache.path(), device), Origin::Disk);
        }
    }

    void anEntryUnderTheWrongKeyIsIgnored()
    {
        const test::Folder folder;
        const DiskCache cache(folder.path());
        cache.store("a", "code");
        folder.write("b.kernel", readFile(folder.path("a.kernel")));
        QCOMPARE(cache.find("a"), "code");
        QVERIFY(!cache.find("b"));
    }

    void aCacheThatCannotBeWrittenCostsOnlyTime()
    {
        const test::Folder folder;
        const std::string impossible = folder.write("file", "") + "/cache";
        QCOMPARE(originInNewProcess(impossible, "cpu"), Origin::Compiler);
        QCOMPARE(originInNewProcess(impossible, "cpu"), Origin::Compiler);
    }

    void theOldestEntriesMakeRoom()
    {
        const test::Folder folder;
        folder.write("other.txt", std::string(5000, 'x'));
        const DiskCache cache(folder.path(), 2500);
        for (const char* key : {"a", "b", "c"}) {
            cache.store(key, std::string(1000, 'x'));
            QTest::qSleep(20);
        }
        QCOMPARE(folder.entries(), QStringList({"b.kernel", "c.kernel", "other.txt"}));
    }

    void absentAndBrokenModulesAreListedWithTheReason()
    {
        const test::Folder modules;
        modules.write("opencl.so", "not a library");
        DeviceRegistry registry("", modules.path());
        const std::vector<DeviceInfo> list = registry.list();
        QCOMPARE(list.size(), 4U);
        QVERIFY(!list[0].usable && !list[1].usable && !list[2].usable && list[3].usable);
        VERIFY_CONTAINS(list[1].reason, "no cuda module");
        VERIFY_CONTAINS(list[2].reason, "opencl.so");
        VERIFY_CONTAINS(test::errorOf([&] { registry.open("cuda"); }),
                        "device cuda is not available: this copy");
        QCOMPARE(originOf(registry, "reference"), Origin::Compiler);
    }

    void aNamedDeviceIsNeverReplaced()
    {
        VERIFY_CONTAINS(test::errorOf([] { test::devices().open("opencl:99"); }),
                        "device opencl:99 is not available");
        for (const char* name : {"gpu", "cpu:0", "cuda:", "cuda:x", "opencl:-1", ""})
            VERIFY_CONTAINS(test::errorOf([&] { test::devices().open(name); }), "unknown device");
    }

    void processesKeepApartInPoclsCache()
    {
        const test::Folder folder;
        const auto listDevices = [&](const std::string& holder) {
            return test::runProgram("flock", {folder.path(holder), TESSERA_PROGRAM, "devices"},
                                    {"POCL_CACHE_DIR=" + folder.path()})
                .out;
        };
        if (listDevices("other").find("opencl:0") == std::string::npos)
            QSKIP("there is no OpenCL device");
        const auto folders = [&] {
            return QDir(folder.path().c_str()).entryList(QDir::Dirs | QDir::NoDotAndDotDot);
        };
        QCOMPARE(folders(), QStringList{"tessera-process-0"});
        listDevices("tessera-process-0/lock");
        QCOMPARE(folders(), QStringList({"tessera-process-0", "tessera-process-1"}));
    }

    void autoTakesOnlyAGpuInPlaceOfTheCpu()
    {
        const DeviceInfo chosen = test::devices().open("auto")->info();
        QVERIFY(chosen.gpu || chosen.id == "cpu");
    }
};

const tessera::test::Registered<DeviceTest> registered("device");

} // namespace device_test

#include "device_test.moc"
