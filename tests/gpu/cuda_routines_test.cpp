// How the cuda module treats NVIDIA's libraries, against their stand-ins. This is not a GPU run.

#include "tests/support/support.h"

#include "core/device/routines.h"
#include "tests/gpu/stand_in_fixture.h"

#include <numeric>

namespace cuda_routines_test {

using namespace tessera;

namespace {

// Three buffers with room for `size` doubles each. The first starts with the given values.
struct Operands {
    Operands(DeviceRegistry& registry, std::vector<double> values, std::size_t size = 0)
        : start(std::move(values)), device(registry.open("cuda"))
    {
        for (Buffer* buffer : {&a, &b, &c})
            *buffer = device->allocate(std::max(size, start.size()) * sizeof(double));
        queue = device->createQueue(1);
        queue->upload(a, start.data(),
                      start.size() * sizeof(double)); // not waited for: a routine must come after it
    }

    Routines* operator->() const { return &queue->routines(); }

    std::vector<double> read(const Buffer& buffer, std::size_t count) const
    {
        std::vector<double> values(count);
        queue->download(values.data(), buffer, count * sizeof(double));
        queue->finish();
        return values;
    }

    std::vector<double> start;
    std::shared_ptr<Device> device;
    Buffer a;
    Buffer b;
    Buffer c;
    std::unique_ptr<Queue> queue;
};

// Every routine on `count` times the matrix [2 1; 1 2]. Returns the libraries that ran.
std::string runAll(DeviceRegistry& registry, std::int64_t count)
{
    std::vector<double> values;
    for (std::int64_t k = 0; k < count; ++k)
        values.insert(values.end(), {2, 1, 1, 2});
    const Operands on(registry, values);
    const Buffer spare = on.device->allocate(on.a.bytes);
    const Matrices shape{DType::F64, count, 2, 2};
    std::string libraries;
    const auto note = [&](const Method& method) {
        libraries += method.library + (method.handedToHost ? " on the host, " : ", ");
        on.queue->upload(on.a, on.start.data(), on.a.bytes);
    };
    note(on->multiply({shape, 2}, on.a, on.c, on.b));
    note(on->qr(shape, on.a, on.b));
    note(on->cholesky(shape, on.a, on.b));
    note(on->svd(shape, on.a, on.b, Routines::SingularVectors{on.c, spare}));
    note(on->eigh(shape, on.a, on.b, true));
    note(on->lu(shape, on.a, on.b));
    note(on->solveLu(shape, on.a, on.b, on.c));
    note(on->fft({DType::C128, count, 2}, false, on.a));
    note(on->sort({DType::F64, count, 4}, on.a));
    note(on->argsort({DType::F64, count, 4}, on.a, on.b));
    note(on->scan(Scan::Sum, {DType::F64, count, 4}, on.a));
    on.queue->wait();
    return libraries;
}

} // namespace

class CudaRoutinesTest : public QObject {
    Q_OBJECT

    test::StandIn& driver_ = test::loadStandIn();

private slots:
    void init() { driver_ = {}; }
    void cleanup() { test::verifyLeftClean(driver_); }

    void dataStaysOnTheDevice()
    {
        DeviceRegistry registry("");
        QCOMPARE(runAll(registry, 1), "cuBLAS, cuSOLVER, cuSOLVER, cuSOLVER, cuSOLVER, cuSOLVER, cuSOLVER, "
                                      "cuFFT, Thrust, Thrust, Thrust, ");
        QCOMPARE(
            runAll(registry, 2),
            "cuBLAS, cuBLAS, cuSOLVER, cuSOLVER, cuSOLVER, cuBLAS, cuBLAS, cuFFT, Thrust, Thrust, Thrust, ");
    }

    void theHostTakesSizesThatCusolverRefuses()
    {
        DeviceRegistry registry("");
        driver_.refuseSizes = true;
        QCOMPARE(
            runAll(registry, 1),
            "cuBLAS, OpenBLAS on the host, OpenBLAS on the host, OpenBLAS on the host, OpenBLAS on the host, "
            "OpenBLAS on the host, cuSOLVER, cuFFT, Thrust, Thrust, Thrust, ");
    }

    void eachCallMayFail()
    {
        DeviceRegistry registry("");
        for (const int count : {1, 2}) {
            runAll(registry, count);
            registry.open("cuda")->releaseSpare();
            const int kernels = driver_.liveObjects;
            int failures = 0;
            for (int calls = 0;; ++calls) {
                driver_.failAfter = calls;
                const std::string error = test::errorOf([&] { runAll(registry, count); });
                if (std::exchange(driver_.failAfter, -1) >= 0)
                    break;
                failures += error != "no error"; // a pool tries again, once it has freed what it holds
                QVERIFY2(error == "no error" || error.find("out of memory") != std::string::npos ||
                             error.starts_with("Thrust failed"),
                         error.c_str());
                registry.open("cuda")->releaseSpare();
                QCOMPARE(driver_.liveObjects, kernels);
                QCOMPARE(driver_.violations, 0);
            }
            QVERIFY(failures > 100);
        }
    }

    void aLargeBatchIsCutToFitTheGrid()
    {
        DeviceRegistry registry("");
        constexpr std::int64_t count = 70'000;
        const Matrices shape{DType::F64, count, 1, 1};
        std::vector<double> whole(count);
        std::iota(whole.begin(), whole.end(), 1);
        std::vector<double> squares(count);
        std::ranges::transform(whole, squares.begin(), [](double x) { return x * x; });

        const Operands on(registry, whole);
        on.queue->upload(on.c, whole.data(), on.c.bytes);
        on->multiply({shape, 1}, on.a, on.c, on.b);
        QVERIFY(on.read(on.b, count) == squares);
        on->cholesky(shape, on.b, on.c);
        QVERIFY(on.read(on.b, count) == whole);
        on->eigh(shape, on.b, on.c, false);
        QVERIFY(on.read(on.c, count) == whole);
        on->svd(shape, on.c, on.b, std::nullopt);
        QVERIFY(on.read(on.b, count) == whole);
        on->qr(shape, on.b, on.c);
        QVERIFY(on.read(on.c, count) == std::vector<double>(count, 1));
        on->lu(shape, on.a, on.c);
        on->solveLu(shape, on.a, on.c, on.b);
        for (const double x : on.read(on.b, count))
            QCOMPARE(x, 1.0);

        const Operands wide(registry, {2}, count);
        wide.queue->upload(wide.b, whole.data(), wide.b.bytes);
        wide->lu({DType::F64, 1, 1, 1}, wide.a, wide.c);
        wide->solveLu({DType::F64, 1, 1, count}, wide.a, wide.c, wide.b);
        QCOMPARE(wide.read(wide.b, count).back(), count / 2.0);
    }

    void theHostFactorsWhatTheLibrariesWouldSpoil()
    {
        DeviceRegistry registry("");
        const Operands singular(registry, {1, 2, 2, 4});
        QVERIFY(singular->lu({DType::F64, 1, 2, 2}, singular.a, singular.b).handedToHost);
        QVERIFY(singular.read(singular.a, 4) == std::vector<double>({2, 0.5, 4, 0}));
        const Operands spoilt(registry, {1, 2, NAN, 4});
        QVERIFY(spoilt->lu({DType::F64, 1, 2, 2}, spoilt.a, spoilt.b).handedToHost);
        QVERIFY(std::isnan(spoilt.read(spoilt.a, 4)[3]));
        const Operands subnormal(registry, {1, 0, 0, 0x1p-1030});
        QVERIFY(subnormal->lu({DType::F64, 1, 2, 2}, subnormal.a, subnormal.b).handedToHost);
        QVERIFY(subnormal.read(subnormal.a, 4) == subnormal.start);
    }

    void theHostTakesOverWhenALibraryGivesUp()
    {
        DeviceRegistry registry("");
        driver_.diverge = true;
        driver_.refusePlans = true;
        for (const int count : {1, 2}) {
            const Operands on(registry, {2, 1, 1, 2, 2, 1, 1, 2});
            QVERIFY(on->svd({DType::F64, count, 2, 2}, on.a, on.b, std::nullopt).handedToHost);
            QCOMPARE(on.read(on.b, 1)[0], 3.0);
            QVERIFY(on->eigh({DType::F64, count, 2, 2}, on.a, on.b, false).handedToHost);
            QCOMPARE(on.read(on.b, 1)[0], 1.0);
            QVERIFY(on->fft({DType::C128, count, 2}, false, on.a).handedToHost);
            QVERIFY(on.read(on.a, 4) == std::vector<double>({3, 3, 1, -1}));
        }
    }

    void aWrongResultIsNoticedThoughTheLibraryReportsSuccess()
    {
        DeviceRegistry registry("");
        driver_.mislead = true;
        for (const int count : {1, 2}) {
            const Matrices shape{DType::F64, count, 2, 2};
            const Operands on(registry, {2, 1, 1, 2, 2, 1, 1, 2});
            QVERIFY(on->svd(shape, on.a, on.b, std::nullopt).handedToHost);
            QCOMPARE(on.read(on.b, 1)[0], 3.0);
            QVERIFY(on->eigh(shape, on.a, on.b, false).handedToHost);
            QCOMPARE(on.read(on.b, 1)[0], 1.0);
            QVERIFY(on->qr(shape, on.a, on.b).handedToHost);
            QCOMPARE(std::abs(on.read(on.b, 1)[0]), 2 / std::sqrt(5.0));
        }
    }

    // Complex, not symmetric, and large enough for a norm to take two passes.
    void onlyMatricesOutOfRangeGoToTheHost()
    {
        DeviceRegistry registry("");
        const Matrices shape{DType::C128, 2, 20, 20};
        for (const int exponent : {-600, -400, 0, 400, 600}) {
            std::vector<double> values(2UL * 2 * 20 * 20);
            for (std::size_t k = 0; k < values.size(); ++k)
                values[k] = std::ldexp(std::sin(k * k), k < values.size() / 2 ? 0 : exponent);
            const auto isHandedOver = [&](const auto& routine) {
                return routine(Operands(registry, values)).handedToHost;
            };
            const bool outOfRange = std::abs(exponent) == 600;
            QCOMPARE(isHandedOver([&](const Operands& on) { return on->qr(shape, on.a, on.b); }), outOfRange);
            QCOMPARE(
                isHandedOver([&](const Operands& on) { return on->svd(shape, on.a, on.b, std::nullopt); }),
                outOfRange);
            QCOMPARE(isHandedOver([&](const Operands& on) { return on->eigh(shape, on.a, on.b, true); }),
                     outOfRange);
        }
    }

    void aTallMatrixHasSingularValues()
    {
        DeviceRegistry registry("");
        const Operands on(registry, std::vector<double>(250UL * 250, 2));
        QVERIFY(on->svd({DType::F64, 1, std::ssize(on.start), 1}, on.a, on.b, std::nullopt).handedToHost);
        QCOMPARE(on.read(on.b, 1)[0], 500.0);
    }

    void thrustIsUsedOnlyWhereItHasCode()
    {
        for (const auto& [architecture, older, library] : {std::tuple{75, false, "Thrust"},
                                                           {86, false, "Thrust"},
                                                           {120, false, "Thrust"},
                                                           {90, true, "Tessera"}}) {
            driver_.architecture = architecture;
            driver_.olderDriver = false;
            DeviceRegistry registry("");
            const Operands on(registry, {2, 1});
            driver_.olderDriver = older;
            QCOMPARE(on->sort({DType::F64, 1, 2}, on.a).library, library);
            QVERIFY(on.read(on.a, 2) == std::vector<double>({1, 2}));
        }
    }

    void aLoopOfRoutinesHoldsNoMoreThanOneTurn()
    {
        DeviceRegistry registry("");
        const Operands on(registry, std::vector<double>(64, 1));
        int live = 0;
        for (int turn = 0; turn < 40; ++turn) {
            on->fft({DType::C128, 1, 2 + turn % 20}, false, on.a);
            on->argsort({DType::F64, 2, 32}, on.a, on.b);
            on.queue->wait();
            live = turn == 10 ? driver_.liveObjects : live;
        }
        QCOMPARE(driver_.liveObjects, live);
    }

    void aGroupTooLargeForItsKernelIsRefused()
    {
        const SourceKernel source{
            kernel::Dialect::Cuda, "extern \"C\" __global__ void idle() {}", "idle", {}, 1024};
        VERIFY_CONTAINS(test::errorOf([&] { DeviceRegistry("").open("cuda")->compile(source); }),
                        "Use at most 512");
    }
};

const tessera::test::Registered<CudaRoutinesTest> registered("cuda_routines");

} // namespace cuda_routines_test

#include "cuda_routines_test.moc"
