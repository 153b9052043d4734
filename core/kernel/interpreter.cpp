#include "core/kernel/interpreter.h"

#include "core/kernel/arithmetic.h"

#include <limits>

namespace tessera::kernel {
namespace {

class Interpreter {
public:
    Interpreter(const Kernel& kernel, std::span<const Word> arguments)
        : kernel_(kernel), arguments_(arguments)
    {
        for (const Instruction& i : kernel.instructions)
            cells_.push_back(i.constant);
    }

    void runItem(std::int64_t item)
    {
        item_ = item;
        scratch_.assign(kernel_.farScratchSize + kernel_.scratchSize,
                        {.real = std::numeric_limits<double>::quiet_NaN()});
        run(kernel_.body);
    }

private:
    Cell& slot(std::int64_t offset) { return scratch_.at(kernel_.farScratchSize + offset); }

    void run(const Region& region)
    {
        for (auto value = region.begin(); value != region.end() && leaving_ == 0; ++value)
            step(kernel_[*value], cells_[value->id]);
    }

    void step(const Instruction& i, Cell& result)
    {
        const auto operand = [&](std::size_t k) {
            return k < i.operands.size() ? cells_[i.operands[k].id] : Cell{};
        };
        const auto buffer = [&] { return arguments_[i.parameter].buffer; };
        const auto width = [&] { return kernel_.parameters[i.parameter].rowWidth; };
        switch (i.op) {
        case Op::Constant:
        case Op::Index: break;
        case Op::Item: result.integer = item_; break;
        case Op::Row: result.integer = item_ / operand(0).integer; break;
        case Op::Column: result.integer = item_ % operand(0).integer; break;
        case Op::Scalar: result = readCell(i.type, &arguments_[i.parameter], 0); break;
        case Op::Load: result = readCell(i.type, buffer(), operand(0).integer + i.offset); break;
        case Op::LoadRow: result = readCell(i.type, buffer(), item_ * width() + operand(0).integer); break;
        case Op::Store: writeCell(i.type, buffer(), operand(0).integer, operand(1)); break;
        case Op::LoadPart: result = readCell(i.type, buffer(), 2 * operand(0).integer + i.offset); break;
        case Op::StoreParts:
            for (const int part : {0, 1})
                writeCell(i.type, buffer(), 2 * operand(0).integer + part, operand(1 + part));
            break;
        case Op::StoreRow:
        case Op::StoreScratchRow:
            for (int k = 0; k < width(); ++k)
                writeCell(i.type, buffer(), item_ * width() + k,
                          i.op == Op::StoreRow ? operand(k) : slot(i.offset + k));
            break;
        case Op::ScratchLoad: result = slot(operand(0).integer + i.offset); break;
        case Op::ScratchStore: slot(operand(0).integer + i.offset) = operand(1); break;
        case Op::Variable: result = operand(0); break;
        case Op::Loop: loop(i); break;
        case Op::Switch: run(i.regions.at(operand(0).integer)); break;
        case Op::Scope: run(i.regions[0]); break;
        case Op::Local: result = {}; break;
        case Op::Get: result = operand(0); break;
        case Op::Set: cells_[i.operands[0].id] = operand(1); break;
        case Op::Fold:
            cells_[i.operands[0].id] = folded(static_cast<Folding>(i.offset), i.type, operand(0), operand(1));
            break;
        case Op::Read:
            result = readCell(i.type, buffer(), operand(0).integer + operand(1).integer * i.offset);
            break;
        case Op::Write:
            writeCell(i.type, buffer(), operand(0).integer + operand(1).integer * i.offset, operand(2));
            break;
        case Op::Block:
        case Op::Repeat:
            do
                run(i.regions[0]);
            while (i.op == Op::Repeat && leaving_ == 0);
            leaving_ -= leaving_ > 0;
            break;
        case Op::Leave: leaving_ = operand(0).integer != 0 ? i.offset + 1 : 0; break;
        case Op::Each:
        case Op::Spread:
            // Backwards, so that a kernel which relies on the order shows.
            for (std::int64_t index = operand(0).integer; index-- > 0 && leaving_ == 0;) {
                cells_[i.regions[0].front().id].integer = index;
                run(i.regions[0]);
            }
            break;
        case Op::Poll:
            result.integer = static_cast<Watch*>(buffer())->stop(static_cast<Watch*>(buffer()));
            break;
        default:
            result = apply(i.op, i.type, kernel_[i.operands[0]].type, operand(0), operand(1), operand(2));
        }
    }

    void loop(const Instruction& i)
    {
        const Region& body = i.regions[0];
        const std::int64_t count = cells_[i.operands[0].id].integer;
        std::vector<Cell> next(i.operands.size() / 2);
        bool keepGoing = true;
        for (std::int64_t index = 0; index < count && keepGoing; ++index) {
            cells_[body.front().id].integer = index;
            run(body);
            keepGoing = cells_[i.operands[1].id].integer != 0;
            for (std::size_t k = 1; k < next.size(); ++k)
                next[k] = cells_[i.operands[2 * k + 1].id];
            for (std::size_t k = 1; k < next.size(); ++k)
                cells_[i.operands[2 * k].id] = next[k];
        }
    }

    const Kernel& kernel_;
    std::span<const Word> arguments_;
    std::vector<Cell> cells_;
    std::vector<Cell> scratch_;
    std::int64_t item_ = 0;
    std::int64_t leaving_ = 0; // blocks that a Leave has still to end
};

} // namespace

void interpret(const Kernel& kernel, std::span<const Word> arguments, std::int64_t begin, std::int64_t end)
{
    Interpreter interpreter(kernel, arguments);
    for (std::int64_t item = begin; item < end; ++item)
        interpreter.runItem(item);
}

} // namespace tessera::kernel
