// Expressions of one outline share a kernel, and no others do.

#include "tests/support/arrays.h"

#include "core/array/arrays.h"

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
