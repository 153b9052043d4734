// tessera::Array from C++: what it launches, copies and stores.

#include "tests/support/arrays.h"

#include "core/array/arrays.h"

#include <random>
#include <thread>

namespace array_test {

using namespace tessera;
using namespace tessera::array;

namespace {

// Whole numbers stay exact, so that devices must agree to the bit, whatever is fused with what.
class RandomExpression {
public:
    RandomExpression(unsigned seed, bool stepByStep) : generator_(seed), stepByStep_(stepByStep) {}

    Array make()
    {
        const Shape shape{pick({1, 3, 19}), pick({2, 9, 37, 150})};
        std::vector<Array> made{randint(-9, 10, shape, 1),
                                astype(randint(-9, 10, {shape[1]}, 2), DType::F32)};
        made[1] = broadcastTo(made[1], shape);
        for (int step = 0; step < 7; ++step) {
            const Array other = made[generator_() % made.size()];
            made.push_back(next(made.back(), other));
            if (stepByStep_)
                made.back().evaluate();
        }
        return made.back();
    }

private:
    std::int64_t pick(const std::vector<std::int64_t>& choices)
    {
        return choices[generator_() % choices.size()];
    }

    Array next(Array x, const Array& y)
    {
        const std::int64_t axis = pick({0, 1});
        const std::int64_t k = pick({1, 2, 5});
        switch (generator_() % 10) {
        case 0: return (x * y + k) % 23;
        case 1: return where(x < y, floorDivide(x, k), abs(y));
        case 2: return roll(x, k, axis) - flip(y);
        case 3: return x - sum(y, {axis, true}) % 7;
        case 4: return maximum(x, argmax(y, {axis, true}));
        case 5:
            return pad(x, {{k, k}}, static_cast<Padding>(generator_() % 5))(Slice{2 * k}, Slice{{}, -2 * k});
        case 6: return x.set({Slice{{}, {}, -k}, Slice{1}}, y(Slice{{}, {}, k}, Slice{{}, -1}));
        case 7: return reshape(transpose(x), x.shape()) + y;
        case 8: return sliceAlong(concatenate({x, y}, axis), axis, {1, {}, 2});
        default: return astype(x, DType::I32) + (y > 0);
        }
    }

    std::mt19937 generator_;
    bool stepByStep_;
};

} // namespace

class ArrayTest : public QObject {
    Q_OBJECT

private slots:
    void itReadsLikeAScript()
    {
        const Array x = arange(1, 6);
        Array y = 3 * x + 5;
        const Array before = y;
        y.set({Slice{1, -1}}, 0);
        y += x[-1];
        QCOMPARE(before.toVector<double>(), (std::vector<double>{8, 11, 14, 17, 20}));
        QCOMPARE(y.toVector<std::int64_t>(), (std::vector<std::int64_t>{13, 5, 5, 5, 25}));
        QCOMPARE(test::printed(x[x > 3](NewAxis(), Ellipsis()).toHost()), "[[4,5]]");
        QCOMPARE(abs(Array(std::complex(3.0, 4.0))).item(), 5.0);
    }

    void aReductionStoresNoTemporary_data() { test::addDeviceRows(); }
    void aReductionStoresNoTemporary()
    {
        constexpr std::int64_t n = 300'000;
        const auto engine = test::currentEngine();
        const Use use(engine);
        const Array x = (arange(n) * 1.0).evaluate();
        const Array y = (x + where(arange(n) % 2 == 0, 1, -7)).evaluate();
        const Statistics before = engine->statistics();
        QCOMPARE(sqrt(mean(pow(x - y, 2))).item(), 5.0);
        const Statistics after = engine->statistics();
        // Over the elements, the partial sums, and theirs; and for the root, once the mean is seen to be in
        // range.
        QCOMPARE(after.launches - before.launches, 4);
        VERIFY_AT_MOST(after.peakBytes - before.peakBytes, n * sizeof(double) / 100.0);
    }

    void dataStaysOnTheDevice_data() { test::addDeviceRows(); }
    void dataStaysOnTheDevice()
    {
        const auto engine = test::currentEngine();
        const auto other = Engine::create(test::devices().open("reference"));
        const Use use(other);
        const Array origin = asarray<double>({3, 1, 2});
        Array x = origin.to(engine);
        for (int step = 0; step < 5; ++step)
            x = (roll(x, 1) + 1).evaluate();
        QCOMPARE(x.to(other).toVector<double>(), (std::vector<double>{6, 7, 8}));
        const int copies = engine->device().info().sharesHostMemory ? 0 : 1;
        QCOMPARE(engine->statistics().uploads, copies);
        QCOMPARE(engine->statistics().downloads, copies);
        QCOMPARE(other->statistics().launches, 0);
        VERIFY_CONTAINS(test::errorOf([&] { x + origin; }), "different engines");
    }

    void aPlainLoopNeedsNoEvaluate()
    {
        constexpr std::int64_t n = 1000;
        constexpr int steps = 20'000;
        const auto engine = Engine::create(test::devices().open("cpu"));
        const Use use(engine);
        Array a = arange(n);
        Array b = zeros({n}, DType::I64);
        for (int step = 0; step < steps; ++step) {
            b += a;
            a += 1;
        }
        QCOMPARE(b[7].integer(), 7 * steps + steps * (steps - 1) / 2);
        VERIFY_AT_MOST(engine->statistics().steps.size(), 8);
        VERIFY_AT_MOST(engine->statistics().peakBytes, 20 * n * sizeof(double));
    }

    void iterateIsOneKernelThatEndsEarly_data() { test::addDeviceRows(); }
    void iterateIsOneKernelThatEndsEarly()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        // Collatz's steps down to 1. Taking all 100,000 would keep the interpreter busy for minutes.
        const auto state = iterate(
            100'000, {arange(1, 2001), zeros({2000}, DType::I64)},
            [](const Array&, const std::vector<Array>& s) -> std::vector<Array> {
                return {where(s[0] == 1, 1, where((s[0] & 1) == 0, floorDivide(s[0], 2), 3 * s[0] + 1)),
                        s[1] + (s[0] != 1)};
            });
        QCOMPARE(state[1].toVector<double>()[26], 111.0);
        VERIFY_AT_MOST(engine->statistics().steps.size(),
                       3); // the first stretch, those between, and the last
    }

    void aSmallBatchIsOneKernel_data() { test::addDeviceRows(); }
    void aSmallBatchIsOneKernel()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        const Array k = reshape(arange(1.0, 101), {100, 1, 1});
        const Array a = (k * asarray<double>({0, 2, 0, 1, 0, 0, 0, 0, 4}, {3, 3})).evaluate();
        QCOMPARE(det(a).toVector<double>()[9], -8000.0);
        QCOMPARE(solve(a, asarray<double>({4, 3, 8})).toVector<double>()[3], 1.5);
        QCOMPARE(engine->statistics().launches, 3);
        QCOMPARE(engine->statistics().steps.size(), 3);
    }

    void whatIsCostlyAndReadOftenIsStored()
    {
        const auto engine = Engine::create(test::devices().open("cpu"));
        const Use use(engine);
        const Array column = reshape(exp(zeros({500})), {500, 1});
        QCOMPARE((column * arange(400)).toVector<double>().back(), 399.0);
        QCOMPARE(engine->statistics().launches, 2);
    }

    void threadsShareArraysAndAnEngine_data() { test::addDeviceRows(); }
    void threadsShareArraysAndAnEngine()
    {
        const auto engine = test::currentEngine();
        const Use use(engine);
        const Array shared = flip(arange(1000)) * 2;
        std::vector<std::int64_t> totals(4);
        {
            std::vector<std::jthread> threads;
            threads.reserve(totals.size());
            for (std::int64_t k = 0; k < std::ssize(totals); ++k)
                threads.emplace_back([&, k] {
                    for (int round = 0; round < 10; ++round)
                        totals[k] +=
                            sum(sort((round < 5 ? shared : shared.evaluate()) + k)[Slice{{}, 10}]).integer();
                });
        }
        QCOMPARE(totals, (std::vector<std::int64_t>{900, 1000, 1100, 1200}));
    }

    void aSumDoesNotDependOnThreads_data() { test::addDeviceRows(); }
    void aSumDoesNotDependOnThreads()
    {
        const auto total = [](const std::shared_ptr<Engine>& engine) {
            const Use use(engine);
            return test::printed(sum(1 / arange(1, 100'004)).toHost());
        };
        const auto engine = test::currentEngine({.threads = 2});
        const std::string yardstick =
            engine->device().info().gpu ? test::currentDevice() : "cpu"; // a GPU has its own order
        QCOMPARE(total(engine), total(Engine::create(test::devices().open(yardstick), {.threads = 1})));
        // The harmonic number, as log(n) + gamma + 1 / (2 n) - 1 / (12 n^2).
        const double n = 100'003;
        VERIFY_AT_MOST(std::fabs(std::stod(total(engine)) -
                                 (std::log(n) + 0.5772156649015329 + 0.5 / n - 1 / (12 * n * n))),
                       2e-14);
    }

    void randomExpressionsAgree_data() { test::addDeviceRows(); }
    void randomExpressionsAgree()
    {
        const auto engine = test::currentEngine();
        const auto interpreter = Engine::create(test::devices().open("reference"));
        const auto valueOn = [](const std::shared_ptr<Engine>& where, unsigned seed, bool stepByStep) {
            const Use use(where);
            return RandomExpression(seed, stepByStep).make().toVector<double>();
        };
        for (unsigned seed = 0; seed < 12; ++seed)
            QVERIFY2(valueOn(engine, seed, false) == valueOn(interpreter, seed, true),
                     std::to_string(seed).c_str());
    }
};

const tessera::test::Registered<ArrayTest> registered("array");

} // namespace array_test

#include "array_test.moc"
