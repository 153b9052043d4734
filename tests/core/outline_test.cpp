// Expressions of one outline share a kernel, and no others do.

#include "tests/support/arrays.h"

#include "core/array/arrays.h"

#include <numeric>
#include <set>

namespace outline_test {

using namespace tessera;
using namespace tessera::array;

class OutlineTest : public QObject {
    Q_OBJECT

    using Numbers = std::vector<double>;

    static Numbers numbersOf(const Array& x) { return x.toVector<double>(); }

private slots:
    void newNumbersAndBuffersWriteNoKernel_data() { test::addDeviceRows(); }
    void newNumbersAndBuffersWriteNoKernel()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        std::int64_t written = 0;
        for (int round = 0; round < 4; ++round) {
            const double k = round + 3;
            const Array x = asarray(Numbers{k, 1, 2, 2 * k});
            QCOMPARE(numbersOf(where(round % 2 == 0, x * k + 0.5, -x)),
                     round % 2 == 0 ? (Numbers{k * k + 0.5, k + 0.5, 2 * k + 0.5, 2 * k * k + 0.5})
                                    : (Numbers{-k, -1, -2, -2 * k}));
            QCOMPARE(numbersOf(imag(x * Array(std::complex(k, -k)))),
                     (Numbers{-k * k, -k, -2 * k, -2 * k * k}));
            VERIFY_AT_MOST(std::fabs(det(reshape(x, {2, 2})).item() - (2 * k * k - 2)), 1e-12);
            QCOMPARE(taylorEval(x, asarray(Numbers{2})).item(), k + 2 + 8 + 16 * k);
            if (round == 1)
                written = engine->statistics().kernelsWritten;
        }
        QVERIFY(written > 0);
        QCOMPARE(engine->statistics().kernelsWritten, written);
    }

    void newOffsetsAndSeedsWriteNoKernel_data() { test::addDeviceRows(); }
    void newOffsetsAndSeedsWriteNoKernel()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        Numbers counting(5000);
        std::iota(counting.begin(), counting.end(), 0);
        const Array x = asarray(counting) + 0;
        const Array table = reshape(x, {50, 100});
        evaluate({x, table});
        std::int64_t written = 0;
        std::set<Numbers> draws;
        for (int k = 1; k <= 5; ++k) {
            QCOMPARE(numbersOf(x(Slice{k, k + 2}) * 1000 + x(Slice{9 * k, 9 * k + 2})),
                     (Numbers{1009.0 * k, 1009.0 * k + 1001}));
            QCOMPARE(numbersOf(table(k, Slice{2 * k, 2 * k + 2}) + 1),
                     (Numbers{102.0 * k + 1, 102.0 * k + 2}));
            QCOMPARE(numbersOf(roll(x, k))[7], 7.0 - k);
            QCOMPARE(numbersOf(randint(-k, 1 - k, {300}, k)), Numbers(300, -k));
            draws.insert({numbersOf(rand({300}, k)), numbersOf(rand({300}))});

            // The first is written by a kernel for the whole array, and the second in place.
            for (const int length : {400, 5000}) {
                Array changed = x(Slice{0, length}) * 1.5 - x(Slice{0, length}) * 0.5;
                changed.evaluate();
                changed.set({Slice{k, k + 2}}, x(Slice{7 * k, 7 * k + 2}) + 0.5);
                Numbers expected(counting.begin(), counting.begin() + length);
                expected[k] = 7 * k + 0.5;
                expected[k + 1] = 7 * k + 1.5;
                QCOMPARE(numbersOf(changed), expected);
            }
            if (k == 1)
                written = engine->statistics().kernelsWritten;
        }
        QCOMPARE(draws.size(), 10U);
        QCOMPARE(engine->statistics().kernelsWritten, written);
    }

    void operandsAttributesAndShapesCount()
    {
        const Array a = asarray(Numbers{1, 2, 3});
        const Array b = asarray(Numbers{10, 20, 30});
        QCOMPARE(numbersOf(a * a + b), (Numbers{11, 24, 39}));
        QCOMPARE(numbersOf(a * b + b), (Numbers{20, 60, 120}));
        QCOMPARE(numbersOf(a * b + a), (Numbers{11, 42, 93}));
        QCOMPARE(numbersOf(a * asarray(Numbers{10}) + a), (Numbers{11, 22, 33}));
        QCOMPARE(numbersOf(roll(a, 1)), (Numbers{3, 1, 2}));
        QCOMPARE(numbersOf(roll(a, 2)), (Numbers{2, 3, 1}));
        QCOMPARE(numbersOf(a(Slice{0, 2}) + 1), (Numbers{2, 3}));
        QCOMPARE(numbersOf(a(Slice{1, 3}) + 1), (Numbers{3, 4}));
    }

    // A kernel has room for 100 arguments, and later numbers become part of its code.
    void numbersInTheCodeAreNotReused()
    {
        const Array x = asarray(Numbers{0, 1});
        for (const double first : {1.0, 2.0}) {
            std::vector<Array> sums(4, x);
            for (int k = 0; k < 120; ++k)
                sums[k % 4] = sums[k % 4] + (first + k);
            evaluate(sums);
            QCOMPARE(numbersOf(sums[3])[0], 30 * first + 1830);
        }
    }

    void offsetsInTheCodeServeOnlyTheirOwnValues()
    {
        const auto engine = Engine::current();
        const Array x = reshape(arange(9 * 9 * 9 * 40.0), {9, 9, 9, 40});
        x.evaluate();
        std::vector<std::int64_t> written;
        for (const int first : {1, 2, 1, 2}) {
            std::vector<Array> sums(4, asarray(Numbers{0, 0}));
            for (int k = 0; k < 32; ++k)
                sums[k % 4] = sums[k % 4] + x(1, 1, 1, Slice{first + k, first + k + 2});
            evaluate(sums);
            QCOMPARE(numbersOf(sums[3])[0], 8.0 * (91 * 40 + first + 17));
            written.push_back(engine->statistics().kernelsWritten);
        }
        QVERIFY(written[1] > written[0]);
        QCOMPARE(written[3], written[1]);
    }

    // Each recording is gone before the next is made, which may then get its address.
    void functionsAreToldApart()
    {
        const Array x = asarray(Numbers{2, 3, 4});
        for (int round = 0; round < 8; ++round) {
            const auto join = [&](const Array& a, const Array& b) { return round % 2 == 0 ? a + b : a * b; };
            QCOMPARE(reduce(join, x).item(), round % 2 == 0 ? 9.0 : 24.0);
            const auto step = [&](const Array&, const std::vector<Array>& s) {
                return std::vector{join(s[0], s[0])};
            };
            QCOMPARE(numbersOf(iterate(3, {x}, step)[0])[0], round % 2 == 0 ? 16.0 : 256.0);
        }
    }
};

const tessera::test::Registered<OutlineTest> registered("outline");

} // namespace outline_test

#include "outline_test.moc"
