// Every routine on every device, against mathematics or plain code.

#include "tests/support/support.h"

#include "core/device/routines.h"
#include "tests/support/rig.h"

#include <algorithm>
#include <future>
#include <numbers>
#include <numeric>
#include <random>

namespace routines_test {

using namespace tessera;
using namespace tessera::test::plain;
using test::Rig;

namespace {

using Integers = std::vector<std::int64_t>;

constexpr DType inexactTypes[] = {DType::F32, DType::F64, DType::C64, DType::C128};
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

double epsilonOf(DType type)
{
    return partOf(type) == Type::F32 ? 0x1p-23 : 0x1p-52;
}

template <class T>
bool comesBefore(T a, T b)
{
    return a < b || (!std::isnan(a) && std::isnan(b));
}

// A mixture of any bits, repeats, neighbours and the type's extremes.
template <class T>
std::vector<T> awkwardValues(std::int64_t count)
{
    using Limits = std::numeric_limits<T>;
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T special[] = {T(0),
                         -T(0),
                         T(1),
                         T(-1),
                         Limits::max(),
                         Limits::lowest(),
                         Limits::min(),
                         Limits::denorm_min(),
                         Limits::infinity(),
                         -Limits::infinity(),
                         Limits::quiet_NaN(),
                         -Limits::quiet_NaN()};
    std::mt19937_64 engine(count);
    std::vector<T> values(count);
    for (T& value : values)
        switch (engine() % 3) {
        case 0: value = special[engine() % std::size(special)]; break;
        case 1: value = std::bit_cast<T>(static_cast<Bits>(engine())); break;
        default: value = std::bit_cast<T>(static_cast<Bits>(std::bit_cast<Bits>(T(3)) + engine() % 50));
        }
    return values;
}

template <class T>
void checkOrder(Rig& rig, const std::vector<T>& values, std::int64_t length)
{
    const Lines lines{dtypeOf<T>(), std::ssize(values) / length, length};
    Integers expected(values.size());
    for (std::int64_t first = 0; first < std::ssize(values); first += length) {
        const auto line = expected.begin() + first;
        std::iota(line, line + length, 0);
        std::stable_sort(line, line + length,
                         [&](auto i, auto j) { return comesBefore(values[first + i], values[first + j]); });
    }
    const Buffer buffer = rig.put(values);
    const Buffer positions = rig.put(Integers(values.size(), -1));
    rig.lines().argsort(lines, buffer, positions);
    QVERIFY2(rig.get<std::int64_t>(positions) == expected, qPrintable(QString::number(length)));
    QVERIFY(test::bytesOf(rig.get<T>(buffer)) == test::bytesOf(values));

    rig.lines().sort(lines, buffer);
    const std::vector<T> sorted = rig.get<T>(buffer);
    for (std::size_t k = 0; k < values.size(); ++k) {
        const T wanted = values[k / length * length + expected[k]];
        QVERIFY2(!comesBefore(sorted[k], wanted) && !comesBefore(wanted, sorted[k]),
                 qPrintable(QString::number(length)));
    }
    const auto isMinusZero = [](T value) { return value == 0 && std::signbit(value); };
    QCOMPARE(std::ranges::count_if(sorted, isMinusZero), std::ranges::count_if(values, isMinusZero));
}

// Whole numbers and powers of two are exact in any order of operations.
template <class T>
void checkScans(Rig& rig, std::int64_t count, std::int64_t length)
{
    std::mt19937_64 engine(length);
    for (const Scan scan : {Scan::Sum, Scan::Product}) {
        std::vector<T> values(count * length);
        for (std::size_t k = 0; k < values.size(); ++k)
            if constexpr (std::is_integral_v<T>)
                values[k] = engine() | 1;
            else
                values[k] = scan == Scan::Sum ? T(engine() % 9) - 4
                                              : (k % 2 ? T(2) : T(0.5)) * (engine() % 2 ? 1 : -1);
        const Buffer buffer = rig.put(values);
        rig.lines().scan(scan,
                         {std::is_integral_v<T> ? DType::I64
                          : sizeof(T) == 4      ? DType::F32
                                                : DType::F64,
                          count, length},
                         buffer);
        for (std::size_t k = 0; k < values.size(); ++k)
            if (k % length != 0)
                values[k] = scan == Scan::Sum ? values[k - 1] + values[k] : values[k - 1] * values[k];
        QVERIFY2(rig.get<T>(buffer) == values, qPrintable(QString::number(length)));
    }
}

// As counts and lengths.
constexpr std::pair<int, int> lineShapes[] = {{1, 1},  {5, 1},    {1, 2},    {700, 3},   {9, 32},
                                              {9, 33}, {3, 1025}, {2, 4100}, {1, 70'001}};

void addLineRows()
{
    test::addDeviceRows();
    if (!std::getenv("TESSERA_TEST_DEVICES") && test::devices().hostThrust())
        QTest::newRow("thrust") << true;
}

} // namespace

class RoutinesTest : public QObject {
    Q_OBJECT

private slots:
    void sortsAreRightAndStable_data() { addLineRows(); }
    void sortsAreRightAndStable()
    {
        Rig rig;
        for (const auto& [count, length] : lineShapes) {
            checkOrder(rig, awkwardValues<std::int32_t>(count * length), length);
            checkOrder(rig, awkwardValues<std::int64_t>(count * length), length);
            checkOrder(rig, awkwardValues<float>(count * length), length);
            checkOrder(rig, awkwardValues<double>(count * length), length);
        }
    }

    // Small enough for a simulator.
    void aSampleOfLinesIsRight_data() { addLineRows(); }
    void aSampleOfLinesIsRight()
    {
        DeviceRegistry registry; // Oclgrind takes no calls once the process is exiting
        Rig rig(test::currentDevice(), 0, registry);
        checkOrder(rig, awkwardValues<double>(70), 7);
        checkOrder(rig, awkwardValues<float>(2 * 513), 513);
        checkScans<double>(rig, 70, 3);
        checkScans<float>(rig, 2, 4100);
    }

    void aFewTinyValuesAmongEqualOnesAreSorted_data() { addLineRows(); }
    void aFewTinyValuesAmongEqualOnesAreSorted()
    {
        Rig rig;
        std::vector<double> values(5000, 3e-20);
        checkOrder(rig, values, 5000);
        values[1234] = 2e-20;
        values[4321] = 1e-20;
        checkOrder(rig, values, 5000);
    }

    void scansAreInclusive_data() { addLineRows(); }
    void scansAreInclusive()
    {
        Rig rig;
        for (const auto& [count, length] : lineShapes) {
            checkScans<std::uint64_t>(rig, count, length);
            checkScans<float>(rig, count, length);
            checkScans<double>(rig, count, length);
        }
    }

    void aScanKeepsInfinityToItsLine_data() { addLineRows(); }
    void aScanKeepsInfinityToItsLine()
    {
        Rig rig;
        for (const int length : {3, 5000}) {
            std::vector<double> values(2 * length, 1);
            values[1] = INFINITY;
            values[2] = -INFINITY;
            const Buffer buffer = rig.put(values);
            rig.lines().scan(Scan::Sum, {DType::F64, 2, length}, buffer);
            values = rig.get<double>(buffer);
            QCOMPARE(values[0], 1);
            QCOMPARE(values[1], INFINITY);
            QVERIFY(std::isnan(values[length - 1]));
            QCOMPARE(values.back(), length);
        }
    }

    void transformsMatchTheDefinition_data() { test::addDeviceRows(); }
    void transformsMatchTheDefinition()
    {
        Rig rig;
        for (const DType type : {DType::C64, DType::C128})
            for (const auto& [count, n] : {std::pair{1, 1}, {3, 2}, {12'000, 3}, {2, 60}, {3, 97}, {1, 128}})
                for (const bool inverse : {false, true}) {
                    const Matrices shape{type, 1, n, count};
                    const Batch x = randomBatch(shape);
                    const Buffer buffer = rig.put(type, x);
                    rig->fft({type, count, n}, inverse, buffer);
                    const Matrix waves = tabulate(n, n, [&, length = n](auto i, auto j) {
                        return std::polar(1.0,
                                          (inverse ? 2 : -2) * std::numbers::pi * (i * j % length) / length);
                    });
                    VERIFY_AT_MOST(distance(rig.get(shape, buffer)[0], waves * x[0]), 16 * epsilonOf(type));
                }
    }

    // The entries have few bits, so every sum is exact.
    void productsAreExact_data() { test::addDeviceRows(); }
    void productsAreExact()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const Product& product : {Product{{type, 1, 1, 1}, 1},
                                           {{type, 1, 1, 1}, 40},
                                           {{type, 2, 30, 1}, 20},
                                           {{type, 2, 1, 30}, 20},
                                           {{type, 300, 2, 3}, 4},
                                           {{type, 3, 19, 13}, 7, true, false},
                                           {{type, 3, 19, 13}, 7, false, true},
                                           {{type, 2, 5, 4}, 3, true, true},
                                           {{type, 1, 600, 7}, 3},
                                           {{type, 2, 7, 600}, 3}}) {
                const Matrices& shape = product.result;
                const Batch a =
                    randomBatch({type, product.oneA ? 1 : shape.count, shape.rows, product.inner}, 1);
                const Batch b =
                    randomBatch({type, product.oneB ? 1 : shape.count, product.inner, shape.columns}, 2);
                const Buffer result = rig.room(shape);
                rig->multiply(product, rig.put(type, a), rig.put(type, b), result);
                const Batch c = rig.get(shape, result);
                for (std::size_t k = 0; k < c.size(); ++k)
                    QCOMPARE(distance(c[k], a[k % a.size()] * b[k % b.size()]), 0.0);
            }
    }

    void luMultipliesBack_data() { test::addDeviceRows(); }
    void luMultipliesBack()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const int n : {1, 3, 20})
                for (Batch a :
                     {awkwardBatch(type, n, n), randomBatch({type, 1, n, n}), randomBatch({type, 3, n, n})}) {
                    const Matrices shape{type, std::ssize(a), n, n};
                    const Buffer values = rig.put(type, a);
                    const Buffer pivots = rig.room({DType::I32, shape.count, n, 1});
                    rig->lu(shape, values, pivots);
                    const Batch factors = rig.get(shape, values);
                    const auto swaps = rig.get<std::int32_t>(pivots);
                    for (std::size_t k = 0; k < a.size(); ++k) {
                        Matrix l = lower(factors[k]);
                        for (int i = 0; i < n; ++i) {
                            const int other = swaps[k * n + i] - 1;
                            QVERIFY(other >= i && other < n);
                            for (int j = 0; j < n; ++j)
                                std::swap(a[k](i, j), a[k](other, j));
                            l(i, i) = 1;
                        }
                        VERIFY_AT_MOST(largest(l), 1.5); // LAPACK's complex pivots allow sqrt(2)
                        VERIFY_AT_MOST(distance(l * upper(factors[k]), a[k]), 4 * n * epsilonOf(type));
                    }
                }
    }

    void solutionsLeaveSmallResiduals_data() { test::addDeviceRows(); }
    void solutionsLeaveSmallResiduals()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const Matrices& shape : {Matrices{type, 1, 1, 1},
                                          {type, 40, 3, 5},
                                          {type, 1, 70, 1},
                                          {type, 2, 70, 3},
                                          {type, 1, 5, 300}}) {
                const Matrices square{type, shape.count, shape.rows, shape.rows};
                const Batch a = randomBatch(square, 1);
                const Batch b = randomBatch(shape, 2);
                const Buffer factors = rig.put(type, a);
                const Buffer swaps = rig.room({DType::I32, shape.count, shape.rows, 1});
                const Buffer values = rig.put(type, b);
                rig->lu(square, factors, swaps);
                rig->solveLu(shape, factors, swaps, values);
                const Batch x = rig.get(shape, values);
                for (std::size_t k = 0; k < a.size(); ++k)
                    VERIFY_AT_MOST(distance(a[k] * x[k], b[k]) * largest(b[k]) / largest(x[k]),
                                   4 * shape.rows * epsilonOf(type));
            }
    }

    void qrMultipliesBack_data() { test::addDeviceRows(); }
    void qrMultipliesBack()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const auto& [m, n] :
                 {std::pair{1, 1}, {1, 4}, {4, 1}, {3, 3}, {20, 7}, {7, 20}, {33, 4}, {4, 33}}) {
                const Batch a = awkwardBatch(type, m, n);
                const Matrices shape{type, std::ssize(a), m, n};
                const Matrices thin{type, shape.count, m, std::min(m, n)};
                const Buffer values = rig.put(type, a);
                const Buffer basis = rig.room(thin);
                rig->qr(shape, values, basis);
                const Batch q = rig.get(thin, basis);
                const Batch r = rig.get(shape, values);
                for (std::size_t k = 0; k < a.size(); ++k) {
                    VERIFY_AT_MOST(distance(q[k] * upper(r[k]), a[k]), 8 * m * epsilonOf(type));
                    VERIFY_AT_MOST(distance(adjoint(q[k]) * q[k], identity(thin.columns)),
                                   8 * m * epsilonOf(type));
                }
            }
    }

    void choleskyFindsTheFactorOrSaysNo_data() { test::addDeviceRows(); }
    void choleskyFindsTheFactorOrSaysNo()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const int n : {1, 3, 40}) {
                Matrix l = lower(randomBatch({type, 1, n, n})[0]);
                for (int i = 0; i < n; ++i)
                    l(i, i) = 8;
                Batch a(5, lower(l * adjoint(l), notANumber));
                a[1](n - 1, n - 1) = -1;
                a[2](n - 1, 0) = notANumber;
                a[3] = 0 * identity(n);
                for (const int count : {1, 5}) {
                    const Matrices shape{type, count, n, n};
                    const Buffer values = rig.put(type, Batch(a.begin(), a.begin() + count));
                    const Buffer flags = rig.room({DType::I32, count, 1, 1});
                    rig->cholesky(shape, values, flags);
                    const auto failed = rig.get<std::int32_t>(flags);
                    for (int k = 0; k < count; ++k)
                        QCOMPARE(failed[k] != 0, k % 4 != 0);
                    VERIFY_AT_MOST(distance(lower(rig.get(shape, values).back()), l), 8 * epsilonOf(type));
                }
            }
    }

    void svdMultipliesBack_data() { test::addDeviceRows(); }
    void svdMultipliesBack()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const auto& [m, n] : {std::pair{1, 1}, {4, 1}, {3, 3}, {7, 4}, {35, 18}}) {
                const Batch a = awkwardBatch(type, m, n);
                const Matrices shape{type, std::ssize(a), m, n};
                const Matrices square{type, shape.count, n, n};
                const Matrices spectra{dtypeOf(partOf(type)), shape.count, n, 1};
                const Routines::SingularVectors vectors{rig.room(shape), rig.room(square)};
                const Buffer singular = rig.room(spectra);
                const Buffer alone = rig.room(spectra);
                rig->svd(shape, rig.put(type, a), singular, vectors);
                rig->svd(shape, rig.put(type, a), alone, std::nullopt);
                const Batch u = rig.get(shape, vectors.u);
                const Batch vAdjoint = rig.get(square, vectors.vAdjoint);
                const Batch s = rig.get(spectra, singular);
                const double bound = 16 * m * epsilonOf(type);
                for (std::size_t k = 0; k < a.size(); ++k) {
                    QVERIFY(std::ranges::is_sorted(s[k].entries, std::greater(),
                                                   [](Complex z) { return z.real(); }));
                    QVERIFY(s[k].entries.back().real() >= 0);
                    VERIFY_AT_MOST(distance(u[k] * diagonal(s[k]) * vAdjoint[k], a[k]), bound);
                    VERIFY_AT_MOST(distance(adjoint(u[k]) * u[k], identity(n)), bound);
                    VERIFY_AT_MOST(distance(adjoint(vAdjoint[k]) * vAdjoint[k], identity(n)), bound);
                    VERIFY_AT_MOST(distance(rig.get(spectra, alone)[k], s[k]), bound);
                }
            }
    }

    // A path through k rows and columns, with a 1 at each turn, has the singular values 2 cos(j pi / (2k +
    // 1)).
    void repeatedSingularValuesAreFound()
    {
        Rig rig("reference");
        for (int n = 60; n <= 72; ++n)
            for (const int k : {0, 2, 3, 4}) {
                if (k > 0 && n % k != 0)
                    continue;
                const Matrix a = tabulate(
                    n, n, [&](auto i, auto j) { return k == 0 || i == j || (j == i + 1 && j % k != 0); });
                const Matrix expected = tabulate(n, 1, [&](auto i, auto) {
                    const std::int64_t j = i * k / n + 1;
                    return k == 0 ? double(i == 0) * n : 2 * std::cos(j * std::numbers::pi / (2 * k + 1));
                });
                const Matrices shape{DType::F64, 1, n, n};
                const Matrices spectrum{DType::F64, 1, n, 1};
                const Routines::SingularVectors vectors{rig.room(shape), rig.room(shape)};
                const Buffer singular = rig.room(spectrum);
                rig->svd(shape, rig.put(shape.type, {a}), singular, vectors);
                VERIFY_AT_MOST(distance(rig.get(spectrum, singular)[0], expected), 1e-14);
                const Matrix u = rig.get(shape, vectors.u)[0];
                VERIFY_AT_MOST(distance(adjoint(u) * u, identity(n)), 1e-13);
            }
    }

    void eighMultipliesBack_data() { test::addDeviceRows(); }
    void eighMultipliesBack()
    {
        Rig rig;
        for (const DType type : inexactTypes)
            for (const int n : {1, 3, 33}) {
                Batch a;
                Batch halves;
                for (const Matrix& b : awkwardBatch(type, n, n)) {
                    a.push_back(tabulate(n, n, [&](auto i, auto j) { return b(i, j) + std::conj(b(j, i)); }));
                    halves.push_back(lower(a.back(), 7));
                }
                const Matrices shape{type, std::ssize(a), n, n};
                const Matrices spectra{dtypeOf(partOf(type)), shape.count, n, 1};
                const Buffer values = rig.put(type, halves);
                const Buffer eigenvalues = rig.room(spectra);
                const Buffer alone = rig.room(spectra);
                rig->eigh(shape, values, eigenvalues, true);
                rig->eigh(shape, rig.put(type, halves), alone, false);
                const Batch v = rig.get(shape, values);
                const Batch w = rig.get(spectra, eigenvalues);
                const double bound = 16 * n * epsilonOf(type);
                for (std::size_t k = 0; k < a.size(); ++k) {
                    QVERIFY(std::ranges::is_sorted(w[k].entries, {}, [](Complex z) { return z.real(); }));
                    VERIFY_AT_MOST(distance(v[k] * diagonal(w[k]) * adjoint(v[k]), a[k]), bound);
                    VERIFY_AT_MOST(distance(adjoint(v[k]) * v[k], identity(n)), bound);
                    VERIFY_AT_MOST(distance(rig.get(spectra, alone)[k], w[k]), bound);
                }
            }
    }

    void theHostFactorsEntriesWhoseSquaresAreOutOfRange()
    {
        Rig rig("reference");
        const Matrices shape{DType::C128, 1, 6, 6};
        for (const double scale : {0x1p900, 0x1p-900}) {
            const Matrix a = scale * randomBatch(shape)[0];
            const Buffer r = rig.put(shape.type, {a});
            const Buffer q = rig.room(shape);
            rig->qr(shape, r, q);
            VERIFY_AT_MOST(distance(rig.get(shape, q)[0] * upper(rig.get(shape, r)[0]), a), 1e-14);

            const Buffer factors = rig.put(shape.type, {a});
            const Buffer swaps = rig.room({DType::I32, 1, 6, 1});
            const Buffer x = rig.put(shape.type, {a});
            rig->lu(shape, factors, swaps);
            rig->solveLu(shape, factors, swaps, x);
            VERIFY_AT_MOST(distance(rig.get(shape, x)[0], identity(6)), 1e-13);
        }
    }

    void theHostKeepsATinyPivotBesideAHugeOne()
    {
        Rig rig("reference");
        for (const DType type : {DType::F64, DType::C128}) {
            const Matrices shape{type, 1, 3, 3};
            const Buffer values = rig.put(type, {{3, 3, {0x1p900, 0, 0, 0, 0x1p-900, 0x1p-901, 0, 0, 1}}});
            rig->lu(shape, values, rig.room({DType::I32, 1, 3, 1}));
            QVERIFY(rig.get(shape, values)[0].entries ==
                    std::vector<Complex>({0x1p900, 0, 0, 0, 0x1p-900, 0.5, 0, 0, 1}));
        }
    }

    void resultsDoNotDependOnTheThreadCount()
    {
        constexpr int n = 700;
        std::vector<double> start(n * n);
        std::ranges::generate(start, [engine = std::mt19937()]() mutable { return engine() / 3e9; });
        const auto resultWith = [&](int threads) {
            Rig rig("cpu", threads);
            const Matrices shape{DType::F64, 1, n, n};
            const Buffer c = rig.room(shape);
            const Buffer factors = rig.put(start);
            const Buffer swaps = rig.room({DType::I32, 1, n, 1});
            rig->multiply({shape, n}, rig.put(start), rig.put(start), c);
            rig->lu(shape, factors, swaps);
            rig->solveLu(shape, factors, swaps, c);
            rig->fft({DType::C128, n, n / 2}, false, c);
            rig->scan(Scan::Sum, {DType::F64, 1, n * n}, c);
            return rig.get<double>(c);
        };
        QVERIFY(resultWith(1) == resultWith(0));
    }

    void threadsUseQueuesOfTheirOwn_data() { test::addDeviceRows(); }
    void threadsUseQueuesOfTheirOwn()
    {
        const auto work = [name = test::currentDevice()](int first) {
            Rig rig(name);
            bool right = true;
            for (int n = first; n < first + 12; ++n) {
                Integers values(40 * n);
                std::iota(values.rbegin(), values.rend(), 0);
                const Buffer falling = rig.put(values);
                rig->sort({DType::I64, 1, std::ssize(values)}, falling);
                const Buffer ones = rig.put(std::vector<Complex>(n, 1));
                rig->fft({DType::C128, 1, n}, false, ones);
                std::ranges::reverse(values);
                right = right && rig.get<std::int64_t>(falling) == values &&
                        std::abs(rig.get<double>(ones)[0] - n) < 1e-12;
            }
            return right;
        };
        std::vector<std::future<bool>> results;
        for (const int first : {20, 30, 40, 50})
            results.push_back(std::async(std::launch::async, work, first));
        for (auto& result : results)
            QVERIFY(result.get());
    }

    void methodsAndTimesAreReported_data() { test::addDeviceRows(); }
    void methodsAndTimesAreReported()
    {
        Rig rig;
        const bool bare = std::getenv("TESSERA_TEST_NO_LIBRARIES") != nullptr;
        const bool cuda = test::currentDevice().starts_with("cuda") && !bare;
        const bool opencl = test::currentDevice().starts_with("opencl");
        const Buffer values = rig.put(std::vector<double>(1 << 16, 1));
        rig.queue().finish();

        const Method sorting = rig->sort({DType::F64, 1, 1 << 16}, values);
        QCOMPARE(sorting.library, bare ? "Tessera" : cuda ? "Thrust" : opencl ? "Boost.Compute" : "Highway");
        QVERIFY(!sorting.handedToHost);
        Timings spent = rig.queue().finish();
        QVERIFY(spent.compute > 0);
        QCOMPARE(spent.upload + spent.download, 0.0);

        const Method transforming = rig->fft({DType::C128, 512, 64}, false, values);
        QCOMPARE(transforming.library, cuda ? "cuFFT" : "FFTW");
        QCOMPARE(transforming.handedToHost, opencl || bare);
        spent = rig.queue().finish();
        QVERIFY(spent.compute > 0);
        QCOMPARE(spent.upload > 0 && spent.download > 0, opencl || bare);
        QCOMPARE(rig.queue().finish().total(), 0.0);
    }

    void aBufferThatIsTooSmallIsRefused_data() { test::addDeviceRows(); }
    void aBufferThatIsTooSmallIsRefused()
    {
        Rig rig;
        const Buffer four = rig.put(std::vector<double>(4));
        const Buffer three = rig.put(std::vector<double>(3));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, rig->sort({DType::F64, 1, 5}, four));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, rig->argsort({DType::F64, 1, 4}, four, three));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, rig->qr({DType::F64, 1, 2, 2}, four, three));
    }
};

const tessera::test::Registered<RoutinesTest> registered("routines");

} // namespace routines_test

#include "routines_test.moc"
