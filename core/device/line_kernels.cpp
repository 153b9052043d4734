#include "core/device/line_kernels.h"

#include "core/device/routine_types.h"
#include "core/kernel/builder.h"

#include <bit>

namespace tessera {
namespace {

using kernel::BufferId;
using kernel::Builder;
using kernel::Op;
using kernel::Value;

const char* const ownName = "Tessera";

// An integer of the same order as the value with these bits, in which NaN is last and 0 equals -0. A sort
// handles only bits, so it needs no f64 and flushes no subnormal number to zero.
Value orderOfBits(Builder& b, DType type, Value bits)
{
    if (!isInexact(type))
        return bits;
    const bool single = type == DType::F32;
    const auto integer = [&](std::int64_t n) {
        return b.constant(b.typeOf(bits), kernel::Cell{.integer = n});
    };
    const Value highest = integer(single ? INT32_MAX : INT64_MAX);
    const Value infinity = integer(single ? 0x7F800000 : 0x7FF0000000000000);
    const Value size = b.apply(Op::And, bits, highest);
    return b.select(b.less(infinity, size), highest,
                    b.select(b.less(bits, integer(0)), b.apply(Op::Neg, size), size));
}

// Merges sorted runs in pairs. Each element bisects the other run for the number of those that precede it.
kernel::Kernel mergeKernel(DType type, bool withPositions)
{
    Builder b;
    const Type bits = sizeOf(type) == 4 ? Type::I32 : Type::I64;
    const Value place = b.grid().column;
    const Value length = b.scalar("length", Type::I64);
    const Value pass = b.scalar("pass", Type::I64);
    const BufferId from = b.input("from", bits);
    const BufferId to = b.output("to", bits);

    const Value run = b.apply(Op::ShiftLeft, b.i64(1), pass);
    const Value line = b.sub(b.item(), place);
    const Value within = b.apply(Op::And, place, b.sub(run, b.i64(1)));
    const Value side = b.apply(Op::And, place, run);
    const Value ownRun = b.sub(place, within);
    const Value otherRun = b.apply(Op::Xor, ownRun, run);
    const Value rest = b.sub(length, otherRun);
    const Value rivals = b.select(b.less(rest, run), rest, run);
    const Value value = b.load(from, b.item());
    const Value key = orderOfBits(b, type, value);

    const auto bisect = [&](Value, const std::vector<Value>& state) {
        const Value found = state[0];
        const Value step = state[1];
        const Value tried = b.add(found, step);
        const Value exists = b.apply(Op::LessEqual, tried, rivals);
        const Value at = b.select(exists, b.add(otherRun, b.sub(tried, b.i64(1))), place);
        const Value rival = orderOfBits(b, type, b.load(from, b.add(line, at)));
        const Value winsTie = b.apply(Op::And, b.less(b.i64(0), side), b.apply(Op::Equal, rival, key));
        const Value precedes = b.apply(Op::And, exists, b.apply(Op::Or, b.less(rival, key), winsTie));
        return Builder::Iteration{
            {b.select(precedes, tried, found), b.apply(Op::ShiftRight, step, b.i64(1))}};
    };
    const Value before = b.loop(b.convert(Type::I32, b.add(pass, b.i64(1))), {b.i64(0), run}, bisect)[0];
    const Value target = b.add(b.sub(b.item(), side), before);
    b.store(to, target, value);

    if (withPositions) { // the first pass has none to read
        const BufferId earlier = b.input("earlier", Type::I64);
        const BufferId positions = b.output("positions", Type::I64);
        const auto read = [&](Value, const auto&) { return Builder::Iteration{{b.load(earlier, b.item())}}; };
        b.store(positions, target,
                b.loop(b.select(b.less(b.i64(0), pass), b.i32(1), b.i32(0)), {place}, read)[0]);
    }
    return std::move(b).finish();
}

int passesToMerge(Lines lines)
{
    return std::max(1, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(lines.length - 1))));
}

// Scans each block of a line on its own, and notes its total.
kernel::Kernel blockScanKernel(DType type, bool product)
{
    Builder b;
    const auto [line, block] = b.grid();
    const Value length = b.scalar("length", Type::I64);
    const Value size = b.scalar("size", Type::I64);
    const BufferId from = b.input("from", partOf(type));
    const BufferId to = b.output("to", partOf(type));
    const BufferId totals = b.output("totals", partOf(type));

    const Value start = b.mul(block, size);
    const Value first = b.add(b.mul(line, length), start);
    const Value rest = b.sub(length, start);
    const auto takeIn = [&](Value index, const std::vector<Value>& state) {
        const Value at = b.add(first, b.convert(Type::I64, index));
        const Value total = b.apply(product ? Op::Mul : Op::Add, state[0], b.load(from, at));
        b.store(to, at, total);
        return Builder::Iteration{{total}};
    };
    const Value count = b.convert(Type::I32, b.select(b.less(rest, size), rest, size));
    b.store(totals, b.item(), b.loop(count, {b.constant(partOf(type), product ? 1 : -0.0)}, takeIn)[0]);
    return std::move(b).finish();
}

// Brings into each block the scanned total of those before it.
kernel::Kernel carryKernel(DType type, bool product)
{
    Builder b;
    const auto [line, place] = b.grid();
    const Value blocks = b.scalar("blocks", Type::I64);
    const Value size = b.scalar("size", Type::I64);
    const BufferId from = b.input("from", partOf(type));
    const BufferId totals = b.input("totals", partOf(type));
    const BufferId to = b.output("to", partOf(type));

    const Value isFirst = b.less(place, size);
    const Value previous = b.select(isFirst, b.i64(0), b.sub(b.apply(Op::Quotient, place, size), b.i64(1)));
    const Value carried = b.load(totals, b.add(b.mul(line, blocks), previous));
    const Value own = b.load(from, b.item());
    b.store(to, b.item(), b.select(isFirst, own, b.apply(product ? Op::Mul : Op::Add, carried, own)));
    return std::move(b).finish();
}

} // namespace

void LineKernels::launch(Write write, DType type, bool option, std::int64_t items,
                         const std::vector<Argument>& arguments)
{
    CompiledKernel& compiled = kernels_[{reinterpret_cast<std::uintptr_t>(write), type, option}];
    if (!compiled.program)
        compiled = device_.compile(write(type, option));
    queue_.launch(compiled, items, arguments);
}

// A pass too many copies the lines, which brings them back to their own buffer.
Method LineKernels::sort(Lines lines, const Buffer& values)
{
    values.requireRoom(bytesOf(lines));
    const Buffer buffers[] = {values, temporary_(bytesOf(lines))};
    const int passes = passesToMerge(lines);
    for (std::int64_t pass = 0; pass < passes + passes % 2; ++pass)
        launch(mergeKernel, lines.type, false, lines.count * lines.length,
               {lines.length, lines.length, pass, buffers[pass % 2], buffers[1 - pass % 2]});
    return {ownName};
}

Method LineKernels::argsort(Lines lines, const Buffer& values, const Buffer& positions)
{
    values.requireRoom(bytesOf(lines));
    positions.requireRoom(bytesOf(positionsOf(lines)));
    const Buffer copies[] = {temporary_(bytesOf(lines)), temporary_(bytesOf(lines))};
    const Buffer orders[] = {positions, temporary_(bytesOf(positionsOf(lines)))};
    const int passes = passesToMerge(lines);
    for (std::int64_t pass = 0; pass < passes; ++pass) {
        const std::int64_t next = (passes - 1 - pass) % 2;
        launch(mergeKernel, lines.type, true, lines.count * lines.length,
               {lines.length, lines.length, pass, pass == 0 ? values : copies[1 - next], copies[next],
                orders[1 - next], orders[next]});
    }
    return {ownName};
}

Method LineKernels::scan(Scan scan, Lines lines, const Buffer& values)
{
    constexpr std::int64_t elementsOfABlock = 256;
    values.requireRoom(bytesOf(lines));
    const bool product = scan == Scan::Product;
    const std::int64_t size = scansWhole(lines) ? lines.length : elementsOfABlock;
    const Lines ofTotals{lines.type, lines.count, (lines.length - 1) / size + 1};
    const Buffer partial = temporary_(bytesOf(lines));
    const Buffer totals = temporary_(bytesOf(ofTotals));
    launch(blockScanKernel, lines.type, product, lines.count * ofTotals.length,
           {ofTotals.length, lines.length, size, values, partial, totals});
    if (ofTotals.length > 1)
        this->scan(scan, ofTotals, totals);
    launch(carryKernel, lines.type, product, lines.count * lines.length,
           {lines.length, ofTotals.length, size, partial, totals, values});
    return {ownName};
}

} // namespace tessera
