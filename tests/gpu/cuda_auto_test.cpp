// `auto` beside the stand-in driver, whose cards are far slower than cpu. So most tests make it eager.

#include "tests/support/support.h"

#include "core/array/arrays.h"
#include "core/array/transforms/jit.h"
#include "core/bench/compare.h"
#include "core/device/offload.h"
#include "core/script/script.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "tests/gpu/stand_in_fixture.h"

#include <fmt/format.h>

#include <numeric>
#include <thread>

namespace cuda_auto_test {

using namespace tessera;

// On cpu, it is compiled.
constexpr const char* stencil = "u = rand([300], seed=1)\nfor i in range(400):\n"
                                "    u[1:-1] += 0.25 * (u[:-2] - 2 * u[1:-1] + u[2:])\nu";

// The first units are sleeps of a millisecond, so 60,000 seem to take a minute.
void sleepThrough(std::size_t& next, std::size_t end)
{
    if (next < 600)
        std::this_thread::sleep_for(std::chrono::milliseconds(std::min<std::size_t>(end - next, 100)));
    next = end;
}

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

    void theHostRedoesTheRowsThatACardDoubts()
    {
        const auto launchesFor = [&](double shift, bool sum) {
            EagerRegistry registry;
            driver_.launches = 0;
            RowTable rows;
            taylor::Job job{
                .expansion = {{fmt::format("x = dot(u, v[0]) + v[1, 0] + {}; sqrt(1 + x^2) - x", shift)}, 7},
                .threads = 1,
                .sum = sum};
            const SimplexSet triangles = randomSimplices({3, 2}, 4000);
            const taylor::Report report = taylor::run(job, triangles, registry, rows);
            job.device = "cpu";
            [&] {
                QCOMPARE(report.device.id, "cuda:0");
                QCOMPARE(report.redone > 3000, shift > 0);
                VERIFY_AT_MOST(test::difference(rows, test::run(job, triangles), 2), 1e-13);
            }();
            return driver_.launches;
        };
        QCOMPARE(launchesFor(1e4, false), launchesFor(0, false));
        QCOMPARE(launchesFor(1e4, true), launchesFor(0, true) + 2); // which fetch them, in each half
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
        QTest::newRow("a flow on numbers")
            << "vmap(lambda a: odeint(lambda y, t: a * cos(y), [a, 1], [0, 1, 2]))(arange(99.0) / 50)";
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

    void aFlowThatBlowsUpOnTheCardNamesItsMember()
    {
        EagerRegistry registry;
        const array::Outcome outcome = evaluate("y = vmap(lambda a: odeint(lambda y, t: y * y, a, [0, 1])[1])"
                                                "(2.0 * (arange(99) == 80))\nargwhere(isnan(y))",
                                                registry);
        QCOMPARE(outcome.device.id, "cuda:0");
        QCOMPARE(outcome.value.size(), 1);
        VERIFY_CONTAINS(outcome.warnings.at(0), "The first is member 80,");
        VERIFY_CONTAINS(outcome.warnings.at(0), "blows up or meets a singularity at t = 0.5.");
    }

    // From its third call on, jit repeats a kernel's launch without its graph.
    void everyCallOfAJitMoves_data()
    {
        QTest::addColumn<bool>("series");
        QTest::newRow("a kernel") << false;
        QTest::newRow("series") << true;
    }

    void everyCallOfAJitMoves()
    {
        using namespace array;
        QFETCH(bool, series);
        EagerRegistry registry;
        const Use use(Engine::create(registry.open("cpu"), {.threads = 1, .gpus = &registry}));
        const auto slope = [](const Array& a) {
            return array::taylor([&](const Array& u) { return sin(a + u); }, Array(0.0), 1)(1);
        };
        Jit jit([&](const Arrays& x) { return Arrays{series ? vmap(slope)(x[0]) : cos(x[0])}; },
                {{DType::F64, {500}}});
        for (int call = 0; call < 7; ++call) {
            std::vector<double> angles(500);
            std::iota(angles.begin(), angles.end(), call / 8.0);
            driver_.launches = 0;
            driver_.loseAfter = call < 5 ? -1 : 0;
            const std::vector<double> found = jit({asarray(angles)})[0].toVector<double>();
            QCOMPARE(driver_.launches > 0, call < 5);
            for (std::size_t k = 0; k < angles.size(); ++k)
                VERIFY_AT_MOST(std::fabs(found[k] - std::cos(angles[k])), 1e-15);
        }
        driver_.loseAfter = -1;
        QCOMPARE(Engine::current()->takeMessages().notes.size(), 1U);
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
        const auto prepare = [](const std::shared_ptr<Device>&, const Progress&) {
            return [](std::size_t& next, std::size_t end) { next = end; };
        };
        offload.run({60'000, demand, sleepThrough, prepare});
        QCOMPARE(offload.lastUsed() != nullptr, moves);
    }

    void manyRunsRepayTheirKernelTogether()
    {
        DeviceRegistry registry("");
        registry.open("cuda")->start();
        Offload offload(registry, [](const std::string& note) { QFAIL(note.c_str()); });
        Recurring recurring;
        std::atomic<bool> hostHasFinished = false;
        const auto onHost = [&](std::size_t& next, std::size_t end) {
            sleepThrough(next, end);
            hostHasFinished = hostHasFinished || (recurring.forgone > 1e6 && end == 600);
        };
        int prepared = 0;
        const auto prepare = [&](const std::shared_ptr<Device>&, const Progress& progress) {
            while (!hostHasFinished)
                std::this_thread::yield();
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            progress.check();
            ++prepared;
            return [](std::size_t& next, std::size_t end) { next = end; };
        };
        const Offload::Task task{600, {.operations = 1e9, .compiling = 1e5}, onHost, prepare, 1, &recurring};

        offload.run(task);
        QVERIFY(recurring.forgone > 0);
        QCOMPARE(prepared, 0);

        recurring.forgone = 2e6; // the compiler outlasts this run, and serves the next
        offload.run(task);
        QCOMPARE(prepared, 1);
        QVERIFY(!offload.lastUsed());

        offload.run(task);
        QVERIFY(offload.lastUsed());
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

    void aCardThatIsSlowerInEachShortRunIsLeft()
    {
        DeviceRegistry registry("");
        registry.open("cuda")->start();
        std::string told;
        Offload offload(registry, [&](const std::string& note) { told = note; });
        int slices = 0;
        const auto prepare = [&](const std::shared_ptr<Device>&, const Progress&) {
            return [&](std::size_t& next, std::size_t end) {
                ++slices;
                std::this_thread::sleep_for(std::chrono::milliseconds(5 * (end - next)));
                next = end;
            };
        };
        Recurring recurring{.compiled = true};
        for (int run = 0; run < 50 && told.empty(); ++run) // a card would take each in one slice
            offload.run({90, {.operations = 1e9}, sleepThrough, prepare, 1, &recurring});
        VERIFY_CONTAINS(told, "without cuda:0: it was slower than cpu");
        QVERIFY(slices >= 2);
    }
};

const tessera::test::Registered<CudaAutoTest> registered("cuda_auto");

} // namespace cuda_auto_test

#include "cuda_auto_test.moc"
