// Each family of functions on each device. NumPy and SciPy gave the values in array_functions.json.

#include "tests/support/arrays.h"

#include "core/array/arrays.h"
#include "core/base/files.h"

namespace array_functions_test {

using namespace tessera;
using namespace tessera::array;

class ArrayFunctionsTest : public QObject {
    Q_OBJECT

private slots:
    void valuesAreThoseOfNumPy_data() { test::addDeviceRows(); }
    void valuesAreThoseOfNumPy()
    {
        const std::string failures =
            test::failedCases(TESSERA_SOURCE_DIR "/tests/core/array_functions.json", test::currentDevice());
        QVERIFY2(failures.empty(), failures.c_str());
    }

    // Where tests/numpy/compare.py found a difference. The values are NumPy's and SciPy's or, where those
    // overflow or cancel, mpmath's.
    void edgeCasesAreThoseOfNumPy()
    {
        for (const char* device : {"cpu", "reference"}) {
            const std::string failures =
                test::failedCases(TESSERA_SOURCE_DIR "/tests/core/array_edges.json", device);
            QVERIFY2(failures.empty(), failures.c_str());
        }
    }

    // tests/numpy/compare.py takes the names from there.
    void theManualListsEveryFunction()
    {
        const std::string manual = readFile(TESSERA_SOURCE_DIR "/docs/arrays.md");
        const QStringList words = QString::fromStdString(manual)
                                      .section("| Family |", 1)
                                      .section("\n\n", 0, 0)
                                      .replace('`', ' ')
                                      .split(' ');
        for (const FunctionHelp& function : functionHelp())
            QVERIFY2(function.name == "slider" || words.contains(function.name.c_str()),
                     function.name.c_str());
    }

    // The known answers that come with Random123, the generator's first implementation.
    void philoxGivesItsPublishedWords_data() { test::addDeviceRows(); }
    void philoxGivesItsPublishedWords()
    {
        const Use use(test::currentEngine());
        const auto word = [](std::int64_t ofPi) { return asarray<std::int64_t>({0, 0xffffffff, ofPi}); };
        const auto words = philox({word(0x243f6a88), word(0x85a308d3), word(0x13198a2e), word(0x03707344)},
                                  {word(0xa4093822), word(0x299f31d0)});
        QCOMPARE(stack({words.begin(), words.end()}, 1).toVector<std::int64_t>(),
                 (std::vector<std::int64_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x408f276d,
                                            0x41c83b0e, 0xa20bc7c6, 0x6d5451fd, 0xd16cfe09, 0x94fdcceb,
                                            0x5001e420, 0x24126ea1}));
        QCOMPARE(array::rand({3}, 0).toVector<double>()[0] * 0x1p52, 1.0 * (0x6627e8d5e169c58d >> 12));
    }

    void aSeedGivesOneStream_data() { test::addDeviceRows(); }
    void aSeedGivesOneStream()
    {
        const std::string script =
            "[rand([50], seed=-7), randint(-2^40, 2^41, [50], seed=2^40), ravel(rand(5, 10))]";
        QCOMPARE(test::printed(script, test::currentDevice()), test::printed(script, "reference"));
    }

    // Each bound is five standard errors.
    void randomNumbersHaveTheirDistributions()
    {
        const HostArray errors =
            test::runScript("n = 1000000\nu = rand([n], seed=1)\nz = randn([n], seed=1)\n"
                            "k = randint(-3, 7, [n], seed=1)\n"
                            "counts = histogram(k, bins=arange(-3.5, 7))[0] / n\n"
                            "sqrt(n) * concatenate([[(mean(u) - 1/2) * sqrt(12), mean(z),"
                            " (var(z) - 1) / sqrt(2), (mean(z^4) - 3) / sqrt(96),"
                            " corrcoef(u, z)[0, 1], corrcoef(u[1:], u[:-1])[0, 1],"
                            " corrcoef(rand([n]), rand([n]))[0, 1]], (counts - 0.1) / 0.3])")
                .value;
        QCOMPARE(errors.size(), 17);
        for (const double error : errors.elements<double>())
            VERIFY_AT_MOST(std::fabs(error), 5);
    }

    void picturesGiveUpTheirFeatures()
    {
        QCOMPARE(test::printed("a = zeros([20, 24])\na[5:15, 6:18] = 1\nharris_corners(a)"),
                 "[[5,6],[5,17],[14,6],[14,17]]");
        QCOMPARE(test::printed("a = rand([30, 40, 3], seed=1)\nargmax(match_template(a, a[7:12, 21:30]))"),
                 std::to_string(7 * 32 + 21));
        QCOMPARE(test::printed("rotate([[1, 2], [3, 4]], 90, order=0)"), "[[2,4],[1,3]]");
        QCOMPARE(test::printed("round(gaussian_filter(picture(ones([4, 4, 3]) * [1, 2, 9]), 1)[2, 1], 9)"),
                 "[1.0,2.0,9.0]");
    }

    // Comparing abs(z) with a number skips the root, which must not show.
    void magnitudesCompareAsTheirValuesDo()
    {
        for (const DType type : {DType::C64, DType::C128}) {
            const Array onCircle = 3 * exp(std::complex(0.0, 1.0) * arange(2000));
            const Array odd = makeComplex(asarray<double>({INFINITY, NAN, NAN, 1e300, 1e-300}),
                                          asarray<double>({NAN, -INFINITY, 1e30, 1e300, 0}));
            const Array z = astype(concatenate({onCircle, odd}), type).evaluate();
            const Array size = abs(z).evaluate();
            QVERIFY(any(size == 3).item() && any(size < 3).item() && any((size > 3) & (size < 4)).item());
            QCOMPARE(stack({abs(z) < 3, abs(z) <= 3, abs(z) > 3, abs(z) >= 3}).toVector<bool>(),
                     stack({size<3, size <= 3, size> 3, size >= 3}).toVector<bool>());
        }
    }

    void productsDoNotOverflowOnTheWay_data() { test::addDeviceRows(); }
    void productsDoNotOverflowOnTheWay()
    {
        const Use use(test::currentEngine());
        for (const DType type : {DType::F32, DType::F64}) {
            const Array counting = astype(arange(20'000), type);
            QCOMPARE(prod(counting).item(), 0);
            QCOMPARE(prod(counting(Slice{.stop = 5000})).item(), 0);
            QCOMPARE(prod(reshape(counting, {50, 400})).item(), 0);
            QCOMPARE(prod(reshape(counting(Slice{.stop = 120}), {2, 60})).item(), 0);
            QCOMPARE(prod(counting + 1).item(), INFINITY);
            QCOMPARE(prod(where(counting == 4000, NAN, counting)).item(), NAN);
            QCOMPARE(max(cumprod(counting)).item(), 0);
            const Array alternating = astype(where(arange(18'002) % 2 == 0, -1024, 1.0 / 1024), type);
            QCOMPARE(prod(stack({alternating, -alternating}), 1).toVector<double>(),
                     (std::vector<double>{-1, -1}));
        }
        // Each half goes far out of range, as fast as its fractions can. A factor rounds by under 2^-22.
        for (const std::complex<double> z : {std::complex(1.18, 1.18), {0.6, 0.0}}) {
            const Array halves = astype(where(arange(20'480) < 10'240, z, 1.0 / z), DType::C64);
            VERIFY_AT_MOST(abs(prod(halves) - 1).item(), 20'480 * 0x1p-22);
        }
        // The ratios of neighbours, whose products over a stretch go twice as far as the numbers can.
        const Array wave = exp(690 * sin(arange(20'001) / 20.0)).evaluate();
        const Array ratios = wave(Slice{1}) / wave(Slice{{}, -1});
        VERIFY_AT_MOST(max(abs(cumprod(ratios) / wave(Slice{1}) - 1)).item(), 20'000 * 0x1p-52);
    }

    void determinantsDoNotOverflowOnTheWay()
    {
        VERIFY_AT_MOST(
            std::abs(test::runScript("det(diag([1e200, 1e200, -1e-200, 1e-200]))").value.at(0) + 1.0), 1e-15);
    }

    void theExampleNetworkLearns()
    {
        const std::string example = readFile(TESSERA_SOURCE_DIR "/resources/examples/classifier.tsr");
        const auto accuracy = [&](double steps) {
            return run({{example + "accuracy"}, {}, {{"steps", steps}}}, test::devices()).value.at(0).real();
        };
        VERIFY_AT_MOST(accuracy(0), 0.6);
        VERIFY_AT_MOST(0.97, accuracy(600));
    }
};

const tessera::test::Registered<ArrayFunctionsTest> registered("array_functions");

} // namespace array_functions_test

#include "array_functions_test.moc"
