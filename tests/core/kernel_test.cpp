// Kernel IR on every device, against plain C++.

#include "tests/support/support.h"

#include "core/kernel/builder.h"
#include "core/kernel/source_emitter.h"

#include <numeric>

namespace kernel_test {

using namespace tessera;
using namespace tessera::kernel;

namespace {

// Runs a kernel whose parameters are an input, an output and then the scalars. Checks that it stays in its
// output.
template <class In, class Out = In>
std::vector<Out> launch(Builder& builder, const std::vector<In>& input, std::size_t items, std::size_t width,
                        const std::vector<Argument>& scalars = {})
{
    constexpr std::size_t margin = 64;
    constexpr Out untouched = 77;
    const auto device = test::devices().open(test::currentDevice());
    const CompiledKernel compiled = device->compile(std::move(builder).finish());
    std::vector<Out> output(items * width + margin, untouched);
    const Buffer in = device->allocate(input.size() * sizeof(In));
    const Buffer out = device->allocate(output.size() * sizeof(Out));
    std::vector<Argument> arguments{in, out};
    arguments.insert(arguments.end(), scalars.begin(), scalars.end());

    const auto queue = device->createQueue(0);
    queue->upload(in, input.data(), in.bytes);
    queue->upload(out, output.data(), out.bytes);
    queue->launch(compiled, static_cast<std::int64_t>(items), arguments);
    queue->download(output.data(), out, out.bytes);
    queue->finish();
    if (std::count(output.end() - margin, output.end(), untouched) != margin)
        throw std::runtime_error("the kernel wrote past its last row");
    output.resize(items * width);
    return output;
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0)
{
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

template <class Real>
void checkRows(Type type, int width, bool throughScratch)
{
    constexpr std::size_t items = 131;
    Builder b(type);
    const BufferId in = b.input("in", type, width);
    const BufferId out = b.output("out", type, width);
    if (throughScratch) {
        const std::int64_t offset = b.allocateScratch(3) + 3;
        b.allocateScratch(width);
        b.repeat(b.i32(width), [&](Value k) { b.storeScratch(k, offset, b.loadRow(in, k)); });
        b.storeScratchRow(out, offset);
    } else {
        std::vector<Value> row(width);
        for (int k = 0; k < width; ++k)
            row[k] = b.loadRow(in, b.i32(k));
        b.storeRow(out, row);
    }
    const auto input = counting<Real>(items * width);
    QCOMPARE(launch(b, input, items, width), input);
}

template <class Real>
void checkFunctions(Type type, double tolerance)
{
    using Function = double (*)(double);
    const std::pair<Op, Function> functions[] = {
        {Op::Abs, std::fabs},    {Op::Sqrt, std::sqrt}, {Op::Floor, std::floor}, {Op::Exp, std::exp},
        {Op::Expm1, std::expm1}, {Op::Log, std::log},   {Op::Log1p, std::log1p}, {Op::Sin, std::sin},
        {Op::Cos, std::cos},     {Op::Tan, std::tan},   {Op::Sinh, std::sinh},   {Op::Cosh, std::cosh},
        {Op::Tanh, std::tanh},   {Op::Asin, std::asin}, {Op::Acos, std::acos},   {Op::Atan, std::atan},
        {Op::Erf, std::erf}};
    const std::vector<Real> input{0.3F, -0.7F, 1e-9F, 0.999F, 2.5F, -20, 60};
    const int width = std::size(functions) + 2;
    Builder b(type);
    const Value x = b.loadRow(b.input("in", type, 1), b.i32(0));
    const BufferId out = b.output("out", type, width);
    const Value uniform = b.scalar("s", type);
    std::vector<Value> row;
    for (const auto& entry : functions)
        row.push_back(b.apply(entry.first, x));
    row.push_back(b.apply(Op::Pow, x, uniform));
    row.push_back(b.apply(Op::Exp, uniform));
    b.storeRow(out, row);

    const std::vector<Real> output = launch(b, input, input.size(), width, {3.0});
    for (std::size_t item = 0; item < input.size(); ++item) {
        std::vector<double> expected;
        for (const auto& entry : functions)
            expected.push_back(entry.second(input[item]));
        expected.insert(expected.end(), {std::pow(double(input[item]), 3), std::exp(3.0)});
        for (int k = 0; k < width; ++k) {
            const double actual = output[item * width + k];
            QCOMPARE(std::isnan(actual), std::isnan(expected[k]));
            if (!std::isnan(actual))
                VERIFY_AT_MOST(std::fabs(actual - expected[k]), tolerance * std::fabs(expected[k]));
        }
    }
}

} // namespace

class KernelTest : public QObject {
    Q_OBJECT

private slots:
    void rowsOfAnyWidth_data() { test::addDeviceRows(); }
    void rowsOfAnyWidth()
    {
        checkRows<double>(Type::F64, 1, false);
        checkRows<double>(Type::F64, 39, false);
        checkRows<float>(Type::F32, 15, false);
        checkRows<double>(Type::F64, 1, true);
        checkRows<double>(Type::F64, 71, true);
        checkRows<float>(Type::F32, 47, true);
    }

    void realFunctions_data() { test::addDeviceRows(); }
    void realFunctions()
    {
        // OpenCL allows 16 units in the last place.
        checkFunctions<double>(Type::F64, 16 * std::numeric_limits<double>::epsilon());
        checkFunctions<float>(Type::F32, 16 * std::numeric_limits<float>::epsilon());
    }

    void loopsEndWhenEachItemIsDone_data() { test::addDeviceRows(); }
    void loopsEndWhenEachItemIsDone()
    {
        // The steps of Collatz's sequence, at most 100, counted both in a variable and in scratch.
        Builder b;
        const auto real = [&](double x) { return b.constant(Type::F64, x); };
        const Value start = b.loadRow(b.input("in", Type::F64, 1), b.i32(0));
        const BufferId out = b.output("out", Type::F64, 3);
        const std::int64_t slot = b.allocateScratch(1);
        b.storeScratch(b.i32(0), slot, real(0));
        const auto last =
            b.loop(b.i32(100), {start, b.i32(0)}, [&](Value index, const std::vector<Value>& x) {
                const Value half = b.mul(x[0], real(0.5));
                const Value next = b.select(b.apply(Op::Equal, b.apply(Op::Floor, half), half), half,
                                            b.fma(x[0], real(3), real(1)));
                b.repeat(b.i32(2), [&](Value) {
                    b.storeScratch(b.i32(0), slot, b.add(b.loadScratch(b.i32(0), slot), real(0.5)));
                });
                return Builder::Iteration{{next, b.add(index, b.i32(1))},
                                          b.apply(Op::Not, b.apply(Op::LessEqual, next, real(1)))};
            });
        b.storeRow(out, {last[0], b.convert(Type::F64, last[1]), b.loadScratch(b.i32(0), slot)});

        const auto input = counting<double>(70, 2);
        std::vector<double> expected;
        for (const double first : input) {
            auto n = static_cast<long>(first);
            int steps = 0;
            for (; n != 1 && steps < 100; ++steps)
                n = n % 2 ? 3 * n + 1 : n / 2;
            expected.insert(expected.end(), {double(n), double(steps), double(steps)});
        }
        QCOMPARE(launch(b, input, input.size(), 3), expected);
    }

    void countsDifferAndStateUpdatesAtOnce_data() { test::addDeviceRows(); }
    void countsDifferAndStateUpdatesAtOnce()
    {
        // Fibonacci numbers wrap around in i32. Item k takes k - 1 steps, and stores only within the loop.
        Builder b;
        const BufferId in = b.input("in", Type::I32);
        const BufferId out = b.output("out", Type::I32);
        const Value item = b.item();
        b.loop(b.load(in, item), {b.i32(1), b.i32(0)}, [&](Value, const std::vector<Value>& x) {
            b.store(out, item, x[0]);
            return Builder::Iteration{{b.add(x[0], x[1]), x[0]}};
        });
        std::vector<std::int32_t> expected{77, 77};
        for (std::uint32_t current = 1, previous = 0; expected.size() < 61;
             current += std::exchange(previous, current))
            expected.push_back(static_cast<std::int32_t>(current));
        QCOMPARE(launch(b, counting<std::int32_t>(61, -1), 61, 1), expected);
    }

    void tablesSwitchesAndLateCode_data() { test::addDeviceRows(); }
    void tablesSwitchesAndLateCode()
    {
        Builder b;
        const BufferId in = b.input("in", Type::F32);
        const BufferId table = b.table("steps", Type::I32);
        const BufferId out = b.output("out", Type::F64, 2);
        const Value shift = b.scalar("shift", Type::I64);
        const Value x = b.convert(Type::F64, b.load(in, b.sub(shift, b.item())));
        const std::int64_t slot = b.allocateScratch(1);
        b.storeScratch(b.i32(0), slot, x);
        const Value place = b.reserve();
        b.storeRow(out,
                   {b.loadScratch(b.i32(0), slot), b.div(b.mul(x, x), b.constant(Type::F64, -INFINITY))});
        b.fill(place, [&] {
            b.repeat(b.i32(3), [&](Value k) {
                b.switchOn(b.load(table, k, 1), 2, [&](int which) {
                    const Value y = b.loadScratch(b.i32(0), slot);
                    b.storeScratch(b.i32(0), slot, which == 0 ? b.add(y, b.mul(x, x)) : b.apply(Op::Neg, y));
                });
            });
        });
        b.fillTable<std::int32_t>(table, std::vector{9, 0, 1, 0});
        const std::vector<double> expected{-3, 0, -2, 0, -1, 0}; // -(x + x^2) + x^2, in reverse
        QCOMPARE((launch<float, double>(b, {1, 2, 3}, 3, 2, {std::int64_t{2}})), expected);
    }

    void theBuilderSimplifies()
    {
        Builder b;
        const Value x = b.loadRow(b.input("in", Type::F64, 1), b.i32(0));
        const Value two = b.add(b.constant(Type::F64, 1), b.constant(Type::F64, 1));
        QCOMPARE(b.constantOf(two), 2.0);
        QCOMPARE(b.mul(x, two), b.mul(two, x));
        QVERIFY(!b.constantOf(b.mul(x, b.constant(Type::F64, 0)))); // x may be infinite
        b.loop(b.i32(5), {x}, [&](Value, const std::vector<Value>& y) {
            return Builder::Iteration{{b.apply(Op::Sin, y[0])}};
        });
        b.storeRow(b.output("out", Type::F64, 1), {b.mul(x, two)});
        QCOMPARE(std::move(b).finish().body.size(), 3U); // the load, the product and the store
    }

    void theBuilderRefusesMisuse()
    {
        Builder b;
        const BufferId in = b.input("in", Type::F64, 1);
        const Value x = b.loadRow(in, b.i32(0));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, b.add(x, b.i32(1)));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, b.storeRow(in, {x}));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, b.loadScratch(b.convert(Type::I32, x)));
    }

    void namesDoNotBecomeCode()
    {
        Builder b;
        b.storeRow(b.output("x) { evil(); } //", Type::F64, 1), {b.constant(Type::F64, 1)});
        QCOMPARE(emitSource(std::move(b).finish(), Dialect::Cuda).find("evil("), std::string::npos);
    }
};

const tessera::test::Registered<KernelTest> registered("kernel");

} // namespace kernel_test

#include "kernel_test.moc"
