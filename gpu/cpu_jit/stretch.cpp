#include "gpu/cpu_jit/stretch.h"

#include "gpu/cpu_jit/vector_arithmetic.h"

namespace tessera::cpu_jit {

using kernel::Op;

Stretch::Stretch(llvm::IRBuilder<>& b, const kernel::Kernel& kernel, const VectorUnit& unit,
                 Uniforms uniforms, llvm::Value* item, llvm::Value* column, llvm::Value* end)
    : kernel_(kernel), unit_(unit), uniforms_(std::move(uniforms)), item_(item), column_(column),
      later_(llvm::cast<llvm::Instruction>(
          b.CreateFreeze(b.CreateSub(b.CreateSub(end, column), b.getInt64(1))))),
      end_(b.CreateAdd(b.CreateAdd(column, later_), b.getInt64(1))), ahead_(later_)
{
}

std::optional<Stretch::Line> Stretch::lineOf(kernel::Value value)
{
    if (const auto found = lines_.find(value.id); found != lines_.end())
        return found->second;
    if (!kernel_[value].uniform)
        return lines_[value.id] = derive(kernel_[value]);
    llvm::Value* known = uniforms_(value);
    return known ? std::optional(Line{known, ahead_.getInt64(0)}) : std::nullopt;
}

std::optional<Stretch::Line> Stretch::derive(const kernel::Instruction& i)
{
    llvm::IRBuilder<>& b = ahead_;
    if (i.op == Op::Item || i.op == Op::Column)
        return Line{i.op == Op::Item ? item_ : column_, b.getInt64(1), true};
    constexpr Op taken[] = {Op::Add,  Op::Sub,       Op::Mul, Op::Neg, Op::Select,
                            Op::Less, Op::LessEqual, Op::And, Op::Or,  Op::Not};
    if (std::ranges::count(taken, i.op) == 0 || (i.type != Type::I64 && i.type != Type::Bool))
        return std::nullopt;
    std::vector<Line> x;
    std::vector<llvm::Value*> firsts;
    for (const kernel::Value operand : i.operands) {
        const std::optional<Line> line = lineOf(operand);
        if (!line)
            return std::nullopt;
        x.push_back(*line);
        firsts.push_back(line->first);
    }

    const auto varying = std::ranges::count(x, true, &Line::varies);
    Line line{nullptr, b.getInt64(0), varying > 0, std::ranges::any_of(x, &Line::mayFall)};
    if (i.op == Op::Select && varying > 0) {
        line.slope = b.CreateSelect(x[0].first, x[1].slope, x[2].slope);
    } else if (varying == 1 && i.op == Op::Add) {
        line.slope = x[x[1].varies].slope;
    } else if (varying == 1 && (i.op == Op::Sub || i.op == Op::Neg)) {
        line.slope = x.back().varies ? b.CreateNeg(x.back().slope) : x[0].slope;
        line.mayFall |= x.back().varies;
    } else if (varying == 1 && (i.op == Op::Less || i.op == Op::LessEqual)) {
        endBeforeChange(i.op, x[0], x[1]);
        line.varies = line.mayFall = false;
    } else if (varying > 0) {
        return std::nullopt;
    }
    line.first = lowerArithmetic(b, unit_, i, kernel_[i.operands[0]].type, firsts);
    return line;
}

// The answer changes where the varying side x passes from bound - 1 to bound or back, and where it wraps
// around. Without signs, a distance to a bound that lies behind x is longer than that to the wrap.
void Stretch::endBeforeChange(Op comparison, const Line& left, const Line& right)
{
    llvm::IRBuilder<>& b = ahead_;
    const Line& x = left.varies ? left : right;
    const bool includesIt = (comparison == Op::LessEqual) == left.varies;
    llvm::Value* bound = b.CreateAdd(left.varies ? right.first : left.first, b.getInt64(includesIt));
    const auto least = [&](llvm::Value* p, llvm::Value* q) {
        return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, p, q);
    };
    const auto ifSlopeIs = [&](std::int64_t slope, llvm::Value* steps, llvm::Value* otherwise) {
        return b.CreateSelect(b.CreateICmpEQ(x.slope, b.getInt64(slope)), steps, otherwise);
    };
    llvm::Value* upwards =
        least(b.CreateNot(b.CreateSub(x.first, bound)), b.CreateSub(b.getInt64(INT64_MAX), x.first));
    llvm::Value* steps = ifSlopeIs(1, upwards, b.getInt64(UINT64_MAX));
    if (x.mayFall)
        steps = ifSlopeIs(-1, least(b.CreateSub(x.first, bound), b.CreateSub(x.first, b.getInt64(INT64_MIN))),
                          steps);
    later_->setOperand(0, least(later_->getOperand(0), steps));
}

} // namespace tessera::cpu_jit
