// The cuda module's sparse solvers against their stand-ins, and those stand-ins. This is not a GPU run.

#define DISABLE_CUSOLVER_DEPRECATED

#include "tests/support/support.h"

#include "core/sparse/accelerator.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "core/sparse/solver.h"
#include "tests/support/small_system.h"
#include "tests/support/stand_in_machine.h"

#include <cusolverRf.h>
#include <cusolverSp.h>
#include <nlohmann/json.hpp>

#include <future>
#include <numeric>

using namespace tessera;
using namespace tessera::sparse;

namespace {

using Numbers = std::vector<double>;

Numbers numbersIn(const HostArray& array)
{
    return {array.elements<double>().begin(), array.elements<double>().end()};
}

double distance(const Numbers& a, const Numbers& b)
{
    double sum = a.size() == b.size() ? 0 : NAN;
    for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k)
        sum += std::fabs(a[k] - b[k]);
    return sum;
}

Matrix full(const Numbers& values)
{
    return {{2, 2, {0, 2, 4}, {0, 1, 0, 1}}, HostArray::of(values)};
}

Solution solveOn(DeviceRegistry& registry, const char* device, sparse::Method method, const Matrix& a)
{
    Solver solver(registry, {method, device});
    solver.factor(a);
    return solver.solve(ones(a.rows()));
}

Accelerator& acceleratorOf(DeviceRegistry& registry)
{
    return dynamic_cast<Accelerator&>(*registry.open("cuda"));
}

// NVIDIA's calls by hand, for [2 1 0; 3 2 1; 0 3 2] x = ones with P = [1, 2, 0]. A test spoils one thing.
struct ByHand {
    struct Csr {
        std::vector<int> starts;
        std::vector<int> indices;
        Numbers values;

        int entries() const { return static_cast<int>(indices.size()); }
    };

    ByHand()
    {
        CUcontext context = nullptr;
        cuInit(0);
        cuDeviceGet(&device, 0);
        cuDevicePrimaryCtxRetain(&context, device);
        cuCtxPushCurrent(context);
        cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
        cusolverRfCreate(&rf);
        cusolverRfSetResetValuesFastMode(rf, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON);
        cusolverSpCreate(&sp);
        cusparseCreateMatDescr(&descriptor);
        xf = copied(Numbers{1, 1, 1});
    }

    ~ByHand()
    {
        cuCtxSynchronize();
        cusparseDestroyMatDescr(descriptor);
        cusolverSpDestroy(sp);
        cusolverRfDestroy(rf);
        std::ranges::for_each(allocations, cuMemFree);
        cuStreamDestroy(stream);
        CUcontext context = nullptr;
        cuCtxPopCurrent(&context);
        cuDevicePrimaryCtxRelease(device);
    }

    template <class T>
    T* copied(const std::vector<T>& host)
    {
        cuMemAlloc(&allocations.emplace_back(), host.size() * sizeof(T));
        cuMemcpyHtoDAsync(allocations.back(), host.data(), host.size() * sizeof(T), stream);
        cuStreamSynchronize(stream);
        return reinterpret_cast<T*>(allocations.back());
    }

    int setUp(int* pAt = nullptr)
    {
        return cusolverRfSetupHost(3, a.entries(), a.starts.data(), a.indices.data(), a.values.data(),
                                   l.entries(), l.starts.data(), l.indices.data(), l.values.data(),
                                   u.entries(), u.starts.data(), u.indices.data(), u.values.data(),
                                   pAt ? pAt : p.data(), q.data(), rf);
    }

    int reset(int* pAt = nullptr)
    {
        return cusolverRfResetValues(3, a.entries(), copied(a.starts), copied(a.indices), copied(a.values),
                                     pAt ? pAt : copied(p), copied(q), rf);
    }

    int solve(int count = 1, int temporarySize = 3, int stride = 3)
    {
        return cusolverRfSolve(rf, copied(p), copied(q), count, copied(Numbers(temporarySize)), stride, xf,
                               3);
    }

    int qr(int* singularity)
    {
        return cusolverSpDcsrlsvqr(sp, 3, a.entries(), descriptor, copied(a.values), copied(a.starts),
                                   copied(a.indices), copied(Numbers{1, 1, 1}), 1e-12, 0, xf, singularity);
    }

    // A letter for each call: Setup, Analyse, reset Values, Factor, Wait, solve for X. Gives the status of
    // the last, or -1 if an earlier one fails.
    int perform(std::string_view calls)
    {
        int status = 0;
        for (const char letter : calls)
            status = status != 0     ? -1
                     : letter == 'S' ? setUp()
                     : letter == 'A' ? int{cusolverRfAnalyze(rf)}
                     : letter == 'V' ? reset()
                     : letter == 'F' ? int{cusolverRfRefactor(rf)}
                     : letter == 'W' ? int{cuCtxSynchronize()}
                                     : solve();
        return status;
    }

    Numbers x()
    {
        Numbers host(3);
        cuMemcpyDtoHAsync(host.data(), allocations.front(), 3 * sizeof(double), stream);
        cuStreamSynchronize(stream);
        return host;
    }

    Csr a{{0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {2, 1, 3, 2, 1, 3, 2}};
    Csr l{{0, 1, 2, 5}, {0, 1, 0, 1, 2}, {1, 1, 2.0 / 3, -1.0 / 9, 1}};
    Csr u{{0, 3, 5, 6}, {0, 1, 2, 1, 2, 2}, {3, 2, 1, 3, 2, -4.0 / 9}};
    std::vector<int> p{1, 2, 0};
    std::vector<int> q{0, 1, 2};
    CUdevice device = 0;
    CUstream stream = nullptr;
    cusolverRfHandle_t rf = nullptr;
    cusolverSpHandle_t sp = nullptr;
    cusparseMatDescr_t descriptor = nullptr;
    std::vector<CUdeviceptr> allocations;
    double* xf = nullptr;
};

} // namespace

class CudaSparseTest : public QObject {
    Q_OBJECT

    test::StandIn& driver_ = tesseraStandIn;
    const Numbers third_{0, 1, -1};

private slots:
    void init() { driver_ = {}; }

    void cleanup()
    {
        QCOMPARE(driver_.violations, 0);
        QCOMPARE(driver_.silentBreaches, 0);
        QCOMPARE(driver_.liveObjects, 0);
        QCOMPARE(driver_.currentContexts, 0);
    }

    void theThreeSystemsByLuAndQr()
    {
        DeviceRegistry registry("");
        for (const auto& [c, x] :
             {std::pair(0.0, Numbers{0.375, 0.25, 0.5}), {1.0, {0.5, 0, 0.5}}, {3.0, third_}})
            for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr}) {
                int& calls = method == sparse::Method::Lu ? driver_.refactorisations : driver_.qrSolves;
                calls = 0;
                const Solution solution = solveOn(registry, "cuda", method, smallSystem(c));
                VERIFY_AT_MOST(distance(numbersIn(solution.x), x), 1e-14);
                QCOMPARE(solution.device, "cuda:0");
                VERIFY_CONTAINS(solution.method,
                                method == sparse::Method::Lu ? "lu (cusolverRf" : "qr (cuSOLVER");
                QVERIFY(calls > 0 && !solution.accuracy.repivoted);
            }
    }

    void aPermutationTheWrongWayRoundMeetsAZeroPivot()
    {
        DeviceRegistry registry("");
        const Matrix a = smallSystem(3);
        const std::vector<int> scipyRows{2, 0, 1};
        Factors factors = factorWithPivots(a, Permutation::fromOldToNew(scipyRows), Permutation::identity(3));
        const auto right = acceleratorOf(registry).createRefactorer(a, factors);
        Numbers x{1, 1, 1};
        QVERIFY(right->load(a.values().elements<double>()) && right->solve(x));
        VERIFY_AT_MOST(distance(x, third_), 1e-14);
        const Timings copies = right->takeTransfers();
        QVERIFY(copies.upload > 0 && copies.download > 0 && right->takeTransfers().total() == 0);

        factors.p = Permutation::fromNewToOld(scipyRows);
        const auto wrong = acceleratorOf(registry).createRefactorer(a, factors);
        QVERIFY(!wrong->load(a.values().elements<double>()));
        QCOMPARE(driver_.zeroPivots, 1);
        QCOMPARE(std::exchange(driver_.silentBreaches, 0), 1); // an entry also falls outside L + U
    }

    // Without Solver, whose refinement and repivoting could hide a fault.
    void aNetworkWithBothPermutationsOnAnyThread()
    {
        DeviceRegistry registry("");
        const Matrix a = resistorNetwork(120);
        Solver host(registry, {sparse::Method::Lu, "cpu"});
        host.factor(a);
        const Factors factors = host.factors();
        QVERIFY(factors.p != factors.p.inverse() && factors.q != factors.q.inverse());
        QVERIFY(factors.p != factors.q);
        const std::shared_ptr<DeviceSolver> solvers[] = {acceleratorOf(registry).createRefactorer(a, factors),
                                                         acceleratorOf(registry).createQrSolver(a.pattern())};
        for (unsigned seed = 1; seed <= 3; ++seed) {
            const Numbers values = numbersIn(perturbedValues(a, 1, 0.01, seed));
            Numbers wanted(a.rows());
            std::iota(wanted.begin(), wanted.end(), 1);
            Numbers b(a.rows());
            for (int i = 0; i < a.rows(); ++i)
                for (int k = a.pattern().starts[i]; k < a.pattern().starts[i + 1]; ++k)
                    b[i] += values[k] * wanted[a.pattern().indices[k]];
            for (const auto& solver : solvers) {
                Numbers x = b;
                QVERIFY(std::async(std::launch::async, [&] { return solver->load(values); }).get());
                QVERIFY(std::async(std::launch::async, [&] { return solver->solve(x); }).get());
                VERIFY_AT_MOST(distance(x, wanted), 1e-6);
            }
        }
    }

    void stalePivotsAreChosenAfresh()
    {
        DeviceRegistry registry("");
        Solver solver(registry, {sparse::Method::Lu, "cuda"});
        solver.factor(full({4, 1, 1, 3}));
        solver.refactor(full({2, 1, 1, 2}));
        QVERIFY(!solver.solve(ones(2)).accuracy.repivoted);

        solver.refactor(full({0, 2, 4, 0}));
        const Solution solution = solver.solve(ones(2));
        QCOMPARE(driver_.zeroPivots, 1);
        QVERIFY(solution.accuracy.repivoted);
        QCOMPARE(solution.device, "cuda:0");
        QVERIFY(numbersIn(solution.x) == Numbers({0.25, 0.5}));

        solver.refactor(full({0, 1, 8, 0}));
        QVERIFY(!solver.solve(ones(2)).accuracy.repivoted);
    }

    void aSingularMatrixIsRefused()
    {
        DeviceRegistry registry("");
        const Matrix rounded = Matrix::fromDense(HostArray::of(Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9}, {3, 3}));
        for (const sparse::Method method : {sparse::Method::Lu, sparse::Method::Qr}) {
            for (const Matrix& a : {full({1, 2, 2, 4}), rounded})
                VERIFY_CONTAINS(test::errorOf([&] { solveOn(registry, "cuda", method, a); }), "singular");
            Solver solver(registry, {method, "cuda"});
            solver.factor(full({4, 1, 1, 3}));
            VERIFY_CONTAINS(test::errorOf([&] {
                                solver.refactor(full({1, 2, 2, 4}));
                                solver.solve(ones(2));
                            }),
                            "singular");
        }

        const auto qr = acceleratorOf(registry).createQrSolver(full({0, 0, 0, 0}).pattern());
        Numbers b{1, 1};
        QVERIFY(qr->load(Numbers{1, 0, 2, 0}) && !qr->solve(b));
        QVERIFY(qr->load(Numbers{1, 0, 0, 0x1p-200}) && qr->solve(b)); // only badly scaled
        QVERIFY(b == Numbers({1, 0x1p200}));
    }

    void aMatrixWithinRoundingOfASingularOneIsRefusedAsOnTheHost()
    {
        DeviceRegistry registry("");
        for (const char* device : {"cpu", "cuda"}) {
            Solver solver(registry, {sparse::Method::Lu, device});
            solver.factor(full({4, 1, 1, 3}));
            VERIFY_CONTAINS(test::errorOf([&] {
                                solver.refactor(full({1, 1, 1, 1 + 0x1p-52}));
                            }),
                            "singular");
        }
    }

    void qrStaysQrOnTheHost()
    {
        DeviceRegistry registry("");
        Solver solver(registry, {sparse::Method::Qr, "cuda"});
        solver.factor(full({0x1p-1023, 0, 0, 1})); // below cuSOLVER's tolerance
        const Solution failed = solver.solve(HostArray::of(Numbers{0x1p-1022, 3}));
        QVERIFY(failed.deviceFailed);
        QCOMPARE(failed.method, "qr (SPQR) on the host");
        QVERIFY(numbersIn(failed.x) == Numbers({2, 3}));

        const Matrix real = full({4, 1, 1, 3});
        solver.analyse(real);
        solver.factor(real);
        QCOMPARE(solver.solve(ones(2)).method, "qr (cuSOLVER)");
        solver.refactor(real.withValues(HostArray::of(std::vector<std::complex<double>>{{0, 2}, 0, 0, 4})));
        const Solution complex = solver.solve(ones(2));
        QCOMPARE(complex.method, "qr (SPQR) on the host");
        QVERIFY(!complex.accuracy.repivoted);
        VERIFY_AT_MOST(std::abs(complex.x.at(0) - std::complex(0.0, -0.5)), 1e-15);
    }

    void aBatchOutlivesTheFailureOfEachCall()
    {
        DeviceRegistry registry("");
        BatchSolver solver(full({4, 1, 1, 3}), registry, {.device = "cuda"});
        const HostArray values = HostArray::of(Numbers{2, 0, 0, 4, 8, 0, 0, 1}, {2, 4});
        int failures = 0;
        for (;; ++failures) {
            QVERIFY(numbersIn(solver.solve(values, ones(2)).x) == Numbers({0.5, 0.25, 0.125, 1}));
            driver_.failAfter = failures;
            const std::string error = test::errorOf([&] { solver.solve(values, ones(2)); });
            if (std::exchange(driver_.failAfter, -1) >= 0)
                break;
            VERIFY_CONTAINS(error, "out of memory");
        }
        QVERIFY(failures > 20);
    }

    void theHostStepsInForAnAbsentLibrary_data()
    {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<bool>("luOnDevice");
        QTest::newRow("cuSOLVER") << "empty" << false;
        QTest::newRow("cuSPARSE") << "no-cusparse" << true;
    }

    void theHostStepsInForAnAbsentLibrary()
    {
        QFETCH(QString, folder);
        QFETCH(bool, luOnDevice);
        const std::string standIns = TESSERA_BUILD_DIR "/tests/stand-ins";
        const std::string path = "LD_LIBRARY_PATH=" + standIns + "/" + folder.toStdString() + ":" + standIns;
        const test::Folder files;
        const std::string file = files.write("a.mtx", "%%MatrixMarket matrix array real general\n3 3\n"
                                                      "2\n3\n0\n1\n2\n3\n0\n1\n2\n");
        for (const std::string method : {"lu", "qr"}) {
            const test::Outcome outcome = test::runProgram(
                TESSERA_PROGRAM, {"solve", file, "--device", "cuda", "--method", method, "--json"}, {path});
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
            const auto report = nlohmann::json::parse(outcome.out);
            const bool onDevice = luOnDevice && method == "lu";
            QCOMPARE(report["device"].get<std::string>(), onDevice ? "cuda:0" : "cpu");
            VERIFY_CONTAINS(report["method"].get<std::string>(), onDevice         ? "cusolverRf"
                                                                 : method == "lu" ? "KLU"
                                                                                  : "SPQR");
            VERIFY_AT_MOST(distance(report["solutions"][0]["x"].get<Numbers>(), third_), 1e-14);
        }
    }

    void eachCallMayFailAndNothingLeaks()
    {
        DeviceRegistry registry("");
        const Matrix a = smallSystem(3);
        const Factors factors =
            factorWithPivots(a, Permutation::fromNewToOld({1, 2, 0}), Permutation::identity(3));
        Accelerator& device = acceleratorOf(registry);
        for (const bool byLu : {true, false}) {
            int failures = 0;
            for (;; ++failures) {
                driver_.failAfter = failures;
                const std::string error = test::errorOf([&] {
                    const auto solver =
                        byLu ? device.createRefactorer(a, factors) : device.createQrSolver(a.pattern());
                    Numbers b{1, 1, 1};
                    solver->load(a.values().elements<double>());
                    solver->solve(b);
                });
                if (std::exchange(driver_.failAfter, -1) >= 0)
                    break;
                VERIFY_CONTAINS(error, "out of memory");
                QCOMPARE(driver_.liveObjects, 0);
                QCOMPARE(driver_.violations, 0);
            }
            QVERIFY(failures > 30);
        }
    }

    void theStandInSolvesWhenItsRulesAreKept()
    {
        ByHand on;
        QCOMPARE(on.perform("SAVFWX"), 0);
        QVERIFY(on.x() == Numbers({1, 1, 1})); // not waited for
        QCOMPARE(on.perform("W"), 0);
        VERIFY_AT_MOST(distance(on.x(), third_), 1e-14);

        int singularity = 0;
        on.a = {{1, 3, 5, 6}, {1, 2, 2, 3, 3}, {2, 1, 2, 1, 2}};
        cusparseSetMatIndexBase(on.descriptor, CUSPARSE_INDEX_BASE_ONE);
        QCOMPARE(on.qr(&singularity) + on.perform("W"), 0);
        QVERIFY(singularity == -1 && on.x() == Numbers({0.375, 0.25, 0.5}));
        on.a.values[2] = 0;
        QCOMPARE(on.qr(&singularity), 0);
        QCOMPARE(singularity, 1);
    }

    void theStandInNeverPivotsButCanBoost()
    {
        for (const double boost : {0.0, 1e-8}) {
            ByHand on;
            cusolverRfSetNumericProperties(on.rf, 0, boost);
            on.a.values[2] = 0;
            QCOMPARE(on.perform("SAVF"), boost > 0 ? 0 : int{CUSOLVER_STATUS_ZERO_PIVOT});
            cusolverRfNumericBoostReport_t report{};
            cusolverRfGetNumericBoostReport(on.rf, &report);
            QCOMPARE(report == CUSOLVERRF_NUMERIC_BOOST_USED, boost > 0);
        }
    }

    void theStandInRefusesEachBreach()
    {
        int singularity = 0;
        struct Breach {
            const char* name;
            const char* before; // the calls that lead up to it
            std::function<int(ByHand&)> act;
        };
        const auto then = [](const char* calls, const std::function<void(ByHand&)>& spoil = {}) {
            return [=](ByHand& on) {
                if (spoil)
                    spoil(on);
                return on.perform(calls);
            };
        };
        const Breach breaches[] = {
            {"analysis before setup", "", then("A")},
            {"values before setup", "", then("V")},
            {"a second setup", "S", then("S")},
            {"a solve before refactoring", "SAV", then("X")},
            {"a solve without a wait", "SAVF", then("X")},
            {"a late setting", "S", [](ByHand& on) { return cusolverRfSetNumericProperties(on.rf, 0, 0); }},
            {"other algorithms", "",
             [](ByHand& on) {
                 return cusolverRfSetAlgs(on.rf, CUSOLVERRF_FACTORIZATION_ALG2,
                                          CUSOLVERRF_TRIANGULAR_SOLVE_ALG1);
             }},
            {"no fast mode", "",
             then("S",
                  [](ByHand& on) {
                      cusolverRfSetResetValuesFastMode(on.rf, CUSOLVERRF_RESET_VALUES_FAST_MODE_OFF);
                  })},
            {"unsorted A", "", then("S", [](ByHand& on) { std::swap(on.a.indices[0], on.a.indices[1]); })},
            {"unsorted L", "", then("S", [](ByHand& on) { std::swap(on.l.indices[2], on.l.indices[3]); })},
            {"a duplicate in U", "", then("S", [](ByHand& on) { on.u.indices[2] = 1; })},
            {"rows from 1", "",
             then("S",
                  [](ByHand& on) {
                      on.a.starts = {1, 3, 6, 8};
                  })},
            {"no diagonal in L", "",
             then("S",
                  [](ByHand& on) {
                      on.l = {{0, 0, 0, 2}, {0, 1}, {1, 1}};
                  })},
            {"the pivots in L", "", then("S", [](ByHand& on) { on.l.values[0] = 3; })},
            {"a diagonal that is to be assumed", "",
             then("S",
                  [](ByHand& on) {
                      cusolverRfSetMatrixFormat(on.rf, CUSOLVERRF_MATRIX_FORMAT_CSR,
                                                CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L);
                  })},
            {"Q from 1", "",
             then("S",
                  [](ByHand& on) {
                      on.q = {1, 2, 3};
                  })},
            {"P on the device at setup", "", [](ByHand& on) { return on.setUp(on.copied(on.p)); }},
            {"P on the host afterwards", "SA", [](ByHand& on) { return on.reset(on.p.data()); }},
            {"new pivots", "SA",
             then("V",
                  [](ByHand& on) {
                      on.p = {2, 0, 1};
                  })},
            {"another Q in the solve", "SAVFW",
             then("X",
                  [](ByHand& on) {
                      on.q = {1, 2, 0};
                  })},
            {"another pattern", "SA", then("V", [](ByHand& on) { on.a.indices[1] = 2; })},
            {"b on the host", "SAVFW", then("X", [](ByHand& on) { on.xf = on.a.values.data(); })},
            {"two right-hand sides", "SAVFW", [](ByHand& on) { return on.solve(2, 6); }},
            {"a short Temp", "SAVFW", [](ByHand& on) { return on.solve(1, 3, 4); }},
            {"ldt under n", "SAVFW", [](ByHand& on) { return on.solve(1, 3, 2); }},
            {"no context", "S",
             [](ByHand&
                    on) { return std::async(std::launch::async, [&] { return on.perform("A"); }).get(); }},
            {"singularity on the device", "", [](ByHand& on) { return on.qr(on.copied(on.p)); }},
            {"one triangle for QR", "", [&](ByHand& on) {
                 cusparseSetMatType(on.descriptor, CUSPARSE_MATRIX_TYPE_SYMMETRIC);
                 return on.qr(&singularity);
             }}};
        for (const Breach& breach : breaches) {
            ByHand on;
            QVERIFY2(on.perform(breach.before) == 0 && driver_.violations == 0, breach.name);
            QVERIFY2(breach.act(on) == CUSOLVER_STATUS_INVALID_VALUE, breach.name);
            QVERIFY2(std::exchange(driver_.violations, 0) == 1, breach.name);
        }
    }

    void theStandInAnswersSomeBreachesWrongly_data()
    {
        QTest::addColumn<QString>("calls");
        QTest::addColumn<bool>("withoutFill");
        QTest::newRow("no analysis") << "SVFWXW" << false;
        QTest::newRow("refactoring twice") << "SAVFFWXW" << false;
        QTest::newRow("fill outside the pattern") << "SAVFWXW" << true;
    }

    void theStandInAnswersSomeBreachesWrongly()
    {
        QFETCH(QString, calls);
        QFETCH(bool, withoutFill);
        ByHand on;
        if (withoutFill) { // [2 0 1; 1 2 0; 0 1 2] fills U at (1, 2)
            on.a = {{0, 2, 4, 6}, {0, 2, 0, 1, 1, 2}, {2, 1, 1, 2, 1, 2}};
            on.l = {{0, 1, 3, 5}, {0, 0, 1, 1, 2}, {1, 1, 1, 1, 1}};
            on.u = {{0, 2, 3, 4}, {0, 2, 1, 2}, {1, 1, 1, 1}};
            on.p = {0, 1, 2};
        }
        QCOMPARE(on.perform(calls.toStdString()), 0);
        QVERIFY(!(distance(on.x(), withoutFill ? Numbers(3, 1.0 / 3) : third_) < 0.01)); // it may be NaN
        QCOMPARE(std::exchange(driver_.silentBreaches, 0), 1);
    }
};

QTEST_GUILESS_MAIN(CudaSparseTest)
#include "cuda_sparse_test.moc"
