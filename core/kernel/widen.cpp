#include "core/kernel/widen.h"

#include "core/kernel/pairs.h"

#include <stdexcept>

namespace tessera::kernel {
namespace {

// Builds the kernel anew. A value that is not f64 becomes a Pair without a low part.
class Widener {
public:
    explicit Widener(const Kernel& kernel)
        : kernel_(kernel), pairs_(b_), values_(kernel.instructions.size()),
          lowParts_(kernel.parameters.size())
    {
    }

    Kernel run() &&
    {
        for (const Parameter& p : kernel_.parameters)
            if (p.kind == Parameter::Kind::Table)
                b_.table(p.name, p.type);
            else if (p.kind == Parameter::Kind::Input)
                b_.input(p.name, p.type, p.rowWidth);
            else
                b_.output(p.name, p.type, p.rowWidth);
        for (const Table& table : kernel_.tables)
            lowParts_[table.parameter] = static_cast<std::int64_t>(table.bytes.size() / sizeof(double) / 2);
        b_.formTeam(kernel_.team);
        b_.allocateScratch(2 * kernel_.scratchSize); // the high parts keep their places
        translate(kernel_.body);
        Kernel result = std::move(b_).finish();
        std::copy(kernel_.tables.begin(), kernel_.tables.end(), result.tables.begin());
        return result;
    }

private:
    Pair pairOf(Value old)
    {
        const Instruction& i = kernel_[old];
        return i.op == Op::Constant ? Pair{b_.constant(i.type, i.constant)} : values_[old.id];
    }

    void translate(const Region& region)
    {
        for (const Value value : region) {
            const Instruction& i = kernel_[value];
            if (i.op == Op::Loop)
                loop(i);
            else if (i.op != Op::Index)
                values_[value.id] = translate(i);
        }
    }

    Pair translate(const Instruction& i)
    {
        std::vector<Pair> x;
        x.reserve(i.operands.size());
        for (const Value operand : i.operands)
            x.push_back(pairOf(operand));
        if (isArithmetic(i.op))
            return arithmetic(i, x);

        const BufferId buffer{i.parameter};
        const std::int64_t lowScratch = i.offset + kernel_.scratchSize;
        switch (i.op) {
        case Op::Variable: return x[0];
        case Op::LoadRow: return {b_.loadRow(buffer, x[0].high)};
        case Op::Load:
            return {b_.load(buffer, x[0].high, i.offset),
                    i.type == Type::F64 ? b_.load(buffer, x[0].high, i.offset + lowParts_[i.parameter])
                                        : Value{}};
        case Op::ScratchLoad:
            return {b_.loadScratch(x[0].high, i.offset), b_.loadScratch(x[0].high, lowScratch)};
        case Op::ScratchStore:
            b_.storeScratch(x[0].high, i.offset, x[1].high);
            b_.storeScratch(x[0].high, lowScratch, pairs_.lowOf(x[1]));
            break;
        case Op::StoreRow: {
            std::vector<Value> row(x.size());
            std::transform(x.begin(), x.end(), row.begin(), [](const Pair& entry) { return entry.high; });
            b_.storeRow(buffer, std::move(row));
            break;
        }
        case Op::StoreScratchRow: b_.storeScratchRow(buffer, i.offset); break;
        case Op::Scope: translate(i.regions[0]); break;
        case Op::Switch:
            b_.switchOn(x[0].high, static_cast<int>(i.regions.size()),
                        [&](int k) { translate(i.regions[k]); });
            break;
        default: throw std::logic_error("only a kernel that works by rows can be widened");
        }
        return {};
    }

    Pair arithmetic(const Instruction& i, std::vector<Pair> x)
    {
        x.resize(3);
        if (i.op == Op::Convert)
            return {b_.convert(i.type, x[0].high)};
        if (kernel_[i.operands.back()].type != Type::F64)
            return {b_.apply(i.op, x[0].high, x[1].high, x[2].high)};
        switch (i.op) {
        case Op::Add: return pairs_.add(x[0], x[1]);
        case Op::Sub: return pairs_.subtract(x[0], x[1]);
        case Op::Mul: return pairs_.multiply(x[0], x[1]);
        case Op::Div: return pairs_.divide(x[0], x[1]);
        case Op::Fma: return pairs_.multiplyAdd(x[0], x[1], x[2]);
        case Op::Neg: return pairs_.negate(x[0]);
        case Op::Abs: return pairs_.abs(x[0]);
        case Op::Sqrt: return pairs_.sqrt(x[0]);
        case Op::Floor: return pairs_.floor(x[0]);
        case Op::Select: return pairs_.select(x[0].high, x[1], x[2]);
        case Op::Less:
        case Op::LessEqual:
        case Op::Equal: return {pairs_.compare(i.op, x[0], x[1])};
        default: return applyToPairs(pairs_, i.op, x[0], x[1]);
        }
    }

    // The values of every second operand from `first` on, with two for each f64.
    std::vector<Value> flatten(const Instruction& loop, std::size_t first)
    {
        std::vector<Value> flat;
        for (std::size_t k = first; k < loop.operands.size(); k += 2) {
            const Pair x = pairOf(loop.operands[k]);
            flat.push_back(x.high);
            if (kernel_[loop.operands[k]].type == Type::F64)
                flat.push_back(pairs_.lowOf(x));
        }
        return flat;
    }

    void loop(const Instruction& i)
    {
        const Value count = pairOf(i.operands[0]).high;
        const auto body = [&](Value index, const std::vector<Value>& state) {
            values_[i.regions[0].front().id] = {index};
            auto next = state.begin();
            for (std::size_t k = 2; k < i.operands.size(); k += 2) {
                const Value high = *next++;
                values_[i.operands[k].id] = {high,
                                             kernel_[i.operands[k]].type == Type::F64 ? *next++ : Value{}};
            }
            translate(i.regions[0]);
            return Builder::Iteration{flatten(i, 3), pairOf(i.operands[1]).high};
        };
        if (isShared(i))
            b_.share(count, flatten(i, 2), {}, body); // which refuses a state, since pairs do not fold
        else
            b_.loop(count, flatten(i, 2), body);
    }

    const Kernel& kernel_;
    Builder b_;
    Pairs pairs_;
    std::vector<Pair> values_;
    std::vector<std::int64_t> lowParts_; // where they start in each table
};

} // namespace

Kernel widen(const Kernel& kernel)
{
    return Widener(kernel).run();
}

} // namespace tessera::kernel
