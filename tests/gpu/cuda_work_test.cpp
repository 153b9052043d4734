// The shape of the work that a GPU gets, by counting launches, blocks, waits and bytes in the stand-in
// driver. This is not a GPU run, and says nothing of speed.

#include "tests/support/support.h"

#include "core/bench/compare.h"
#include "core/device/pace.h"
#include "core/mesh/examples.h"
#include "core/moments/moments.h"
#include "core/script/script.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "include/tessera/array.h"
#include "tests/gpu/stand_in_fixture.h"

namespace cuda_work_test {

using namespace tessera;

class CudaWorkTest : public QObject {
    Q_OBJECT

    test::StandIn& driver_ = test::loadStandIn();

    static RowTable onCuda(taylor::Job job, const SimplexSet& simplices, DeviceRegistry& registry)
    {
        RowTable table;
        job.device = "cuda";
        taylor::run(job, simplices, registry, table);
        return table;
    }

    static void verifyAsOnCpu(const std::string& script, DeviceRegistry& registry)
    {
        const HostArray expected = array::run({.source = {script}, .device = "cpu"}, registry).value;
        VERIFY_AT_MOST(
            bench::arrayError(array::run({.source = {script}, .device = "cuda"}, registry).value, expected),
            1e-12);
    }

private slots:
    void init() { driver_ = {}; }
    void cleanup() { test::verifyLeftClean(driver_); }

    void rowsAreReducedOnTheCard_data()
    {
        QTest::addColumn<taylor::Job>("job");
        QTest::addColumn<int>("bytesOfARow"); // that come back, with its status
        const taylor::Expansion some{{"x = dot(u, v[0]) + 1e4 * (v[1, 0] > 0.999); sqrt(1 + x^2) - x"},
                                     8}; // need mending
        QTest::newRow("sum") << taylor::Job{.expansion = some, .sum = true} << 4;
        QTest::newRow("f32") << taylor::Job{.expansion = {.formula = {"mgf(u)"},
                                                          .order = 8,
                                                          .precision = Type::F32},
                                            .sum = true}
                             << 4;
        QTest::newRow("groups") << taylor::Job{.expansion = some, .group = "part"} << 4;
        QTest::newRow("columns") << taylor::Job{.expansion = some, .columns = {"c_0_0", "c_8_0"}} << 20;
    }

    // 50,000 rows take two launches.
    void rowsAreReducedOnTheCard()
    {
        QFETCH(taylor::Job, job);
        QFETCH(int, bytesOfARow);
        SimplexSet simplices = randomSimplices({3, 2}, 50'000);
        for (std::size_t k = 0; k < simplices.size(); ++k)
            simplices.parameters["part"].push_back(static_cast<double>(k < 100 ? 9 : k * k % 7));
        DeviceRegistry registry("");
        const RowTable actual = onCuda(job, simplices, registry);
        const bool single = job.expansion.precision == Type::F32;
        VERIFY_AT_MOST(driver_.downloadedBytes,
                       simplices.size() * bytesOfARow + (single ? 600'000 : 60'000)); // of 18 MB
        job.device = "cpu";
        VERIFY_AT_MOST(test::difference(actual, test::run(job, simplices), job.columns.empty() ? 2 : 1),
                       single ? 1e-6 : 1e-14);
    }

    void aFailedRowSpoilsOnlyItsOwnGroup()
    {
        SimplexSet simplices = randomSimplices({1, 2}, 4000);
        for (std::size_t k = 0; k < simplices.size(); ++k) {
            simplices.parameters["part"].push_back(static_cast<double>(k % 2));
            simplices.parameters["a"].push_back(k == 77 ? -1 : 1);
        }
        DeviceRegistry registry("");
        const RowTable sums =
            onCuda({.expansion = {{"log(a + u[0])"}, 2}, .group = "part"}, simplices, registry);
        QCOMPARE(sums.row(0), (std::vector<double>{0, 2000, 0, -1000, 0, 0}));
        QVERIFY(std::isnan(sums.at(1, 1)));
    }

    void momentsAreAddedOnTheCard()
    {
        const mesh::Body body = mesh::makeBody(mesh::hollowRing(40));
        DeviceRegistry registry("");
        const taylor::Moments moments = taylor::momentsOf(body, {4, "cuda"}, registry);
        VERIFY_AT_MOST(driver_.downloadedBytes, 8 * body.contents.size());
        VERIFY_AT_MOST(bench::rowError(moments.raw, taylor::momentsOf(body, {4, "cpu"}, registry).raw, 3),
                       1e-12);
    }

    void aLongSeriesTakesABlockAndSharedMemory()
    {
        const SimplexSet simplices = randomSimplices({4, 3}, 9);
        const taylor::Expansion expansion{{"exp(sin(dot(u, v[0]))) * mgf(u)"}, 16};
        DeviceRegistry registry("");
        VERIFY_AT_MOST(
            test::difference(onCuda({expansion}, simplices, registry), test::expand(expansion, simplices), 3),
            1e-11);
        QCOMPARE(driver_.mostBlocks, 9U);
        QVERIFY(driver_.mostSharedBytes >= 969 * sizeof(double));
    }

    void eachSparseMatrixTakesABlock()
    {
        const sparse::Matrix a = sparse::resistorNetwork(500);
        const HostArray values = sparse::perturbedValues(a, 512, 0.01);
        DeviceRegistry registry("");
        const auto solveOn = [&](const char* device) {
            return sparse::BatchSolver(a, registry, {.device = device}).solve(values, sparse::ones(a.rows()));
        };
        const sparse::BatchSolution solution = solveOn("cuda");
        QCOMPARE(driver_.launches, 1);
        QCOMPARE(driver_.mostBlocks, 512U);
        QVERIFY(driver_.mostThreads > 1 && solution.warnings.empty());
        VERIFY_AT_MOST(bench::arrayError(solution.x, solveOn("cpu").x), 1e-10);
    }

    void aReductionTakesBlocksInAFixedOrder()
    {
        DeviceRegistry registry("");
        const std::string script = "x = randn([3, 9001], seed=1)\nsum(x, 1) + max(x, 1) + prod(1 + x / 99, "
                                   "1) + abs(sum(x * 1j + 1, 1)) + any(x > 3.9, 1)";
        verifyAsOnCpu(script, registry);
        const array::Outcome sum =
            array::run({.source = {"sum(rand([9001], seed=1))"}, .device = "cuda"}, registry);
        QVERIFY(sum.steps.at(0).kernel->team > 1);
    }

    void launchesAreNotWaitedFor()
    {
        DeviceRegistry registry("");
        const auto engine = array::Engine::create(registry.open("cuda"));
        const array::Use use(engine);
        Array x = array::ones({20, 20});
        for (int k = 0; k < 100; ++k)
            x = array::matmul(x, (x / 20 - x / 20 + 0.05).evaluate()).evaluate();
        QVERIFY(driver_.launches >= 100);
        QCOMPARE(driver_.waits, 0);
        VERIFY_AT_MOST(driver_.allocations, 6);
        VERIFY_AT_MOST(std::fabs(sum(x).item() - 400), 1e-10);
        QVERIFY(engine->statistics().steps.at(0).compute > 0);
        VERIFY_AT_MOST(engine->statistics().kernelsWritten, 6);
    }

    void aLoopIsReplayedAsGraphs()
    {
        DeviceRegistry registry("");
        verifyAsOnCpu("x = rand([300], seed=1)\nfor i in range(3000):\n    x = 0.5 * (roll(x, 1) + x) - 0.01 "
                      "* mean(x * x)\nx",
                      registry);
        QVERIFY(driver_.graphLaunches > 50);
        VERIFY_AT_MOST(driver_.launches, 600); // of at least 6,000
        VERIFY_AT_MOST(driver_.waits, 40);
    }

    void aSecondJobAllocatesNoLargeBuffer()
    {
        const SimplexSet simplices = randomSimplices({3, 2}, 2000);
        DeviceRegistry registry("");
        onCuda({{{"mgf(u)"}, 4}}, simplices, registry);
        QVERIFY(std::exchange(driver_.allocations, 0) >= 6);
        onCuda({{{"mgf(u)"}, 4}}, simplices, registry);
        QCOMPARE(driver_.allocations, 0);
    }

    // At 1 kHz the card does 264,000 multiply-adds of f64 in a second.
    void aWatchdogGetsShortLaunches()
    {
        driver_.watchdog = true;
        driver_.clock = 1;
        DeviceRegistry registry("");
        const std::shared_ptr<Device> card = registry.open("cuda");
        QCOMPARE(card->info().capacity.f64Rate, 264'000.0);
        const SimplexSet simplices = randomSimplices({3, 2}, 3000);
        const taylor::Expansion expansion{{"mgf(u)"}, 7}; // over 150 multiply-adds a row
        VERIFY_AT_MOST(
            test::difference(onCuda({expansion}, simplices, registry), test::expand(expansion, simplices), 2),
            1e-13);
        QVERIFY(driver_.launches > 3000 * 150 / 264'000 * 10);
        verifyAsOnCpu("a = randn([2, 90, 90], seed=1)\na @ a", registry);
        VERIFY_CONTAINS(test::errorOf([&] { itemsInALaunch(card->info(), {}, 1e9); }), "drives a display");
    }
};

const tessera::test::Registered<CudaWorkTest> registered("cuda_work");

} // namespace cuda_work_test

#include "cuda_work_test.moc"
