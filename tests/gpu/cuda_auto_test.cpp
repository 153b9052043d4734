// `auto` beside the stand-in driver, whose cards are far slower than cpu. So most tests make it eager.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/device/offload.h"
#include "core/script/script.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "tests/gpu/stand_in_fixture.h"

#include <thread>

namespace cuda_auto_test {

using namespace tessera;

// On cpu, it is compiled.
constexpr const char* stencil = "u = rand([300], seed=1)\nfor i in range(400):\n"
                                "    u[1:-1] += 0.25 * (u[:-2] - 2 * u[1:-1] + u[2:])\nu";

struct EagerRegistry : DeviceRegistry {
    EagerRegistry() : DeviceRegistry("") { setEager(true); }
};

class CudaAutoTest : public QObject {
    Q_OBJECT

    test::StandIn& driver_ = test::loadStandIn();
    const SimplexSet triangles_ = randomSimplices({3, 2}, 1000);

    // Fails the test unless the rows are those of cpu.
    taylor::Report expand(DeviceRegistry& registry, bool sum = false)
    {
        RowTable rows;
        taylor::Job job{.expansion = {{"volume * mgf(u)"}, 4}, .threads = 1, .sum = sum};
        const taylor::Report report = taylor::run(job, triangles_, registry, rows);
        job.device = "cpu";
        [&] { VERIFY_AT_MOST(test::difference(rows, test::run(job, triangles_), 2), 1e-13); }();
        return report;
    }

    static array::Outcome evaluate(const std::string& script, DeviceRegistry& registry)
    {
        const array::Outcome outcome = array::run({.source = {script}, .threads = 1}, registry);
        const HostArray expected = array::run({.source = {script}, .device = "cpu"}, registry).value;
        [&] { VERIFY_AT_MOST(bench::arrayError(outcome.value, expected), 1e-12); }();
        return outcome;
    }

private slots:
    void init() { driver_ = {}; }
    void cleanup() { test::verifyLeftClean(driver_); }

    void aShortJobNeverStartsACard()
    {
        DeviceRegistry registry("");
        RowTable sum;
        const taylor::Job job{.expansion = {{"volume * mgf(u)"}, 20}, .sum = true};
        QCOMPARE(taylor::run(job, randomSimplices({4, 3}, 20'000), registry, sum).device.id, "cpu");
        QVERIFY(!registry.hasStartedGpu());
    }

    void aJobStartsOnCpuAndMoves()
    {
        EagerRegistry registry;
        QCOMPARE(expand(registry).device.id, "cuda:0");
        QCOMPARE(driver_.downloadedBytes, 999 * (15 * sizeof(double) + sizeof(std::int32_t)));
    }

    void aBusyCardLeavesTheJobToTheNext()
    {
        driver_.firstCardBusy = driver_.twoCards = true;
        EagerRegistry registry;
        const taylor::Report report = expand(registry);
        QCOMPARE(report.device.id, "cuda:1");
        QCOMPARE(report.notes.size(), 1U);
        VERIFY_CONTAINS(report.notes[0],
                        "without cuda:0: CUDA failed while opening the device: the device is busy");
        QCOMPARE(registry.open("auto")->info().id, "cuda:1");
    }

    void aFullCardLeavesItToCpu()
    {
        driver_.freeBytes = 1000;
        EagerRegistry registry;
        const taylor::Report report = expand(registry);
        QCOMPARE(report.device.id, "cpu");
        VERIFY_CONTAINS(report.notes.at(0), "out of memory");
    }

    void noFailureLosesOrRepeatsARow()
    {
        EagerRegistry registry;
        for (const bool sum : {false, true})
            for (int calls = 0; !QTest::currentTestFailed(); ++calls) {
                driver_.failAfter = calls;
                const taylor::Report report = expand(registry, sum);
                if (std::exchange(driver_.failAfter, -1) >= 0) {
                    QVERIFY(calls > 40 && report.notes.empty());
                    break;
                }
            }
    }

    void aScriptGoesOnWhereverItIs_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("a kernel") << "sin(arange(5000) / 7)";
        QTest::newRow("a routine")
            << "a = reshape(arange(900.0), [30, 30]) + 999 * eye(30); cholesky(transpose(a) @ a)";
        QTest::newRow("a product of a transpose and a slice")
            << "a = rand([3, 40, 50], seed=1); b = rand([60, 70], seed=2); sum(a) + sum(b)\n"
               "swapaxes(a, 1, 2)[:, 3:] @ b[5:45, 1:-2]";
        QTest::newRow("a stencil") << stencil;
        QTest::newRow("a loop")
            << "w = rand([12, 12], seed=1) / 9\nx = w\nfor i in range(60):\n    x = tanh(w @ x + i / 99)\nx";
        QTest::newRow("series") << "vmap(lambda a: taylor(lambda x: exp(a * x), 0, 3))(arange(99.0))";
        QTest::newRow("a flow")
            << "vmap(lambda a: taylor(lambda x: odeint(lambda y, t: -y, x, [0, 1])[-1], a, 2))(arange(5.0))";
    }

    void aScriptGoesOnWhereverItIs()
    {
        QFETCH(QString, script);
        EagerRegistry registry;
        QCOMPARE(evaluate(script.toStdString(), registry).device.id, "cuda:0");
        for (int calls = 0; !QTest::currentTestFailed(); calls += 1 + calls / 4) {
            driver_.failAfter = calls;
            evaluate(script.toStdString(), registry);
            if (std::exchange(driver_.failAfter, -1) >= 0)
                break;
        }
    }

    void aLoopIsCompiledUnlessACardTakesIt_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<bool>("eager");
        QTest::addColumn<bool>("compiled");
        QTest::newRow("a stencil that pays") << stencil << true << false;
        QTest::newRow("a short stencil") << stencil << false << true;
        QTest::newRow("moving slices")
            << "u = ones([900])\nfor i in range(1, 900):\n    u[i] = mean(u[:i]) + 1\nu" << true << true;
    }

    void aLoopIsCompiledUnlessACardTakesIt()
    {
        QFETCH(QString, script);
        QFETCH(bool, eager);
        QFETCH(bool, compiled);
        DeviceRegistry registry("");
        registry.setEager(eager);
        const std::vector<array::Step> steps = evaluate(script.toStdString(), registry).steps;
        QCOMPARE(
            std::ranges::any_of(steps, [](const array::Step& s) { return s.kernel && s.kernel->serial; }),
            compiled);
        QCOMPARE(std::ranges::count(steps, "steps of a loop", &array::Step::name), compiled ? 0 : 1);
        QCOMPARE(registry.hasStartedGpu(), eager);
    }

    void aSparseBatchMovesOrGoesOn()
    {
        const sparse::Matrix a = sparse::resistorNetwork(50);
        const HostArray values = sparse::perturbedValues(a, 40, 0.01);
        EagerRegistry registry;
        const auto solve = [&] {
            return sparse::BatchSolver(a, registry).solve(values, sparse::ones(a.rows()));
        };
        const sparse::BatchSolution moved = solve();
        QCOMPARE(moved.device, "cuda:0");
        driver_.loseAfter = 0;
        const sparse::BatchSolution stayed = solve();
        QCOMPARE(stayed.device, "cpu");
        QCOMPARE(stayed.notes.size(), 1U);
        VERIFY_AT_MOST(bench::arrayError(moved.x, stayed.x), 1e-10);
    }

    // The host's units are sleeps of a millisecond, and it would take a minute over them all.
    void aCardIsTakenOnlyIfItPays_data()
    {
        QTest::addColumn<Demand>("demand");
        QTest::addColumn<int>("clock");
        QTest::addColumn<bool>("moves");
        QTest::newRow("much arithmetic") << Demand{.operations = 1e11} << 1'700'000 << true;
        QTest::newRow("too many bytes") << Demand{.operations = 1e11, .bytes = 1e15} << 1'700'000 << false;
        QTest::newRow("too long to compile")
            << Demand{.operations = 1e11, .compiling = 1e5} << 1'700'000 << false;
        QTest::newRow("a slow card") << Demand{.operations = 1e11} << 1 << false;
    }

    void aCardIsTakenOnlyIfItPays()
    {
        QFETCH(Demand, demand);
        QFETCH(int, clock);
        QFETCH(bool, moves);
        driver_.clock = clock;
        DeviceRegistry registry("");
        registry.gpu(9); // so that no time goes into loading
        Offload offload(registry, [](const std::string& note) { QFAIL(note.c_str()); });
        const auto onHost = [](std::size_t& next, std::size_t end) {
            if (next < 600)
                std::this_thread::sleep_for(
                    std::chrono::milliseconds(std::min<std::size_t>(end - next, 100)));
            next = end;
        };
        const auto prepare = [](const std::shared_ptr<Device>&, const Progress&) {
            return [](std::size_t& next, std::size_t end) { next = end; };
        };
        offload.run({60'000, demand, onHost, prepare});
        QCOMPARE(offload.lastUsed() != nullptr, moves);
    }

    void aCardThatProvesSlowerIsLeft()
    {
        DeviceRegistry registry("");
        std::string told;
        Offload offload(registry, [&](const std::string& note) { told = note; });
        const auto taking = [&](int milliseconds) {
            return [&told, milliseconds](std::size_t& next, std::size_t end) {
                if (told.empty())
                    std::this_thread::sleep_for((end - next) * std::chrono::milliseconds(milliseconds));
                next = end;
            };
        };
        offload.run(
            {60'000, {.operations = 1e11}, taking(1), [&](const std::shared_ptr<Device>&, const Progress&) {
                 return taking(5);
             }});
        VERIFY_CONTAINS(told, "without cuda:0: it was slower than cpu");
    }
};

const tessera::test::Registered<CudaAutoTest> registered("cuda_auto");

} // namespace cuda_auto_test

#include "cuda_auto_test.moc"
