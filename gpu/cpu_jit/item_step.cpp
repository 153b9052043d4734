#include "gpu/cpu_jit/item_step.h"

#include "gpu/cpu_jit/vector_arithmetic.h"

#include <numeric>

namespace tessera::cpu_jit {

using kernel::Instruction;
using kernel::Op;
using kernel::Value;

Step::Step(const kernel::Kernel& source, const VectorUnit& vectorUnit, llvm::Function& target)
    : kernel(source), unit(vectorUnit), lanes(unit.lanes(kernel)), ways(unit.ways(kernel)), function(target),
      b(function.getContext()), scratch(function.getArg(3)), masks(ways),
      values_(kernel.instructions.size() * ways), splats_(kernel.instructions.size()),
      homes_(kernel.instructions.size())
{
    courses_.reserve(kernel.instructions.size());
    for (const Instruction& i : kernel.instructions)
        courses_.push_back(classify(i));
}

Step::Course Step::classify(const Instruction& i) const
{
    if (i.uniform)
        return Course::Uniform;
    if (i.op == Op::Item || i.op == Op::Column)
        return Course::Consecutive;
    const auto irregular = [&](Value v) { return courseOf(v) == Course::Irregular; };
    if (!isArithmetic(i.op) || (i.type != Type::I64 && i.type != Type::Bool) ||
        std::any_of(i.operands.begin(), i.operands.end(), irregular))
        return Course::Irregular;
    const auto is = [&](Course first, Course second) {
        return courseOf(i.operands[0]) == first && courseOf(i.operands[1]) == second;
    };
    switch (i.op) {
    case Op::Add:
        if (is(Course::Uniform, Course::Consecutive))
            return Course::Consecutive;
        [[fallthrough]];
    case Op::Sub: return is(Course::Consecutive, Course::Uniform) ? Course::Consecutive : Course::Piecewise;
    case Op::Mul:
        return kernel[i.operands[0]].uniform || kernel[i.operands[1]].uniform ? Course::Piecewise
                                                                              : Course::Irregular;
    case Op::Less:
    case Op::LessEqual:
    case Op::Select:
    case Op::Neg: return Course::Piecewise;
    case Op::And:
    case Op::Or:
    case Op::Not: return i.type == Type::Bool ? Course::Piecewise : Course::Irregular;
    default: return Course::Irregular;
    }
}

llvm::Type* Step::scalar(Type type)
{
    return scalarType(b.getContext(), type);
}

llvm::Type* Step::vector(Type type)
{
    return llvm::FixedVectorType::get(scalar(type), lanes);
}

llvm::BasicBlock* Step::newBlock(const char* name)
{
    return llvm::BasicBlock::Create(b.getContext(), name, &function);
}

llvm::BasicBlock* Step::continueInNewBlock()
{
    llvm::BasicBlock* block = newBlock("block");
    b.CreateBr(block);
    b.SetInsertPoint(block);
    return block;
}

void Step::countedLoop(llvm::Value* begin, llvm::Value* end, int step,
                       const std::function<void(llvm::Value*)>& body)
{
    llvm::BasicBlock* before = b.GetInsertBlock();
    llvm::BasicBlock* top = continueInNewBlock();
    llvm::PHINode* index = b.CreatePHI(b.getInt64Ty(), 2);
    body(index);
    llvm::Value* next = b.CreateAdd(index, b.getInt64(step));
    index->addIncoming(begin, before);
    index->addIncoming(next, b.GetInsertBlock());
    llvm::BasicBlock* after = newBlock("after");
    b.CreateCondBr(b.CreateICmpSLT(next, end), top, after);
    b.SetInsertPoint(after);
}

llvm::Constant* Step::laneNumbers(int way)
{
    std::vector<std::uint64_t> numbers(lanes);
    std::iota(numbers.begin(), numbers.end(), way * lanes);
    return llvm::ConstantDataVector::get(b.getContext(), numbers);
}

void Step::begin(llvm::Value* item, llvm::Value* column, llvm::Value* later)
{
    item_ = item;
    column_ = column;
    later_ = later;
    items_.clear();
    offsets_.clear();
    const auto least = [&](llvm::Value* x, llvm::Value* y) {
        return b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, x, y);
    };
    for (int lane = 0; lane < lanes * ways; ++lane)
        items_.push_back(b.CreateAdd(item, least(b.getInt64(lane), later)));
    for (int way = 0; way < ways; ++way)
        offsets_.push_back(least(laneNumbers(way), b.CreateVectorSplat(lanes, later)));
}

llvm::Value* Step::beginStretch(llvm::Value* item, llvm::Value* column, llvm::Value* end)
{
    const auto uniforms = [this](Value value) {
        return kernel[value].op == Op::Constant || homeOf(value) ? scalarOf(value) : nullptr;
    };
    return stretch_.emplace(b, kernel, unit, uniforms, item, column, end).end();
}

std::optional<Stretch::Line> Step::lineOf(Value value)
{
    return stretch_ && courseOf(value) == Course::Piecewise ? stretch_->lineOf(value) : std::nullopt;
}

llvm::Value* Step::rises(const Stretch::Line& line)
{
    return stretch_->ahead().CreateICmpEQ(line.slope, b.getInt64(1));
}

llvm::Value* Step::scalarOf(Value value)
{
    const Instruction& i = kernel[value];
    if (i.op != Op::Constant)
        return values_[value.id * ways];
    return isReal(i.type) ? llvm::ConstantFP::get(scalar(i.type), i.constant.real)
                          : llvm::ConstantInt::getSigned(scalar(i.type), i.constant.integer);
}

llvm::Value* Step::vectorOf(Value value, int way)
{
    if (courseOf(value) == Course::Irregular)
        return values_[value.id * ways + way];
    if (courseOf(value) != Course::Uniform) {
        Known known;
        return expand(value, offsets_[way], known);
    }
    if (!homeOf(value))
        return b.CreateVectorSplat(lanes, scalarOf(value));
    if (!splats_[value.id])
        splats_[value.id] =
            llvm::IRBuilder<>(homeOf(value)->getTerminator()).CreateVectorSplat(lanes, scalarOf(value));
    return splats_[value.id];
}

// A regular value at an offset from the step's first item, which is a scalar or a vector.
llvm::Value* Step::expand(Value value, llvm::Value* offset, Known& known)
{
    const Instruction& i = kernel[value];
    const bool wide = offset->getType()->isVectorTy();
    if (i.uniform)
        return wide ? vectorOf(value, 0) : scalarOf(value);
    if (const auto found = known.find(value.id); found != known.end())
        return found->second;
    if (wide && courseOf(value) == Course::Consecutive)
        return known[value.id] = b.CreateAdd(b.CreateVectorSplat(lanes, firstOf(value)), offset);
    if (const std::optional<Stretch::Line> line = lineOf(value)) {
        const auto spread = [&](llvm::Value* x) {
            return wide ? stretch_->ahead().CreateVectorSplat(lanes, x) : x;
        };
        if (!line->varies)
            return known[value.id] = spread(line->first);
        llvm::Value* along = b.CreateSub(column_, stretch_->column());
        along = b.CreateAdd(wide ? b.CreateVectorSplat(lanes, along) : along, offset);
        llvm::Value* change =
            b.CreateAnd(along, spread(stretch_->ahead().CreateSExt(rises(*line), b.getInt64Ty())));
        if (line->mayFall)
            change = b.CreateSelect(b.CreateIsNeg(line->slope), b.CreateNeg(along), change);
        return known[value.id] = b.CreateAdd(spread(line->first), change);
    }
    if (i.op == Op::Item || i.op == Op::Column)
        return known[value.id] = b.CreateAdd(i.op == Op::Item ? item_ : column_, offset);
    std::vector<llvm::Value*> operands;
    operands.reserve(i.operands.size());
    for (const Value operand : i.operands)
        operands.push_back(expand(operand, offset, known));
    return known[value.id] = lowerArithmetic(b, unit, i, kernel[i.operands[0]].type, operands);
}

llvm::Value* Step::firstOf(Value value)
{
    Known known;
    return expand(value, b.getInt64(0), known);
}

llvm::Value* Step::firstOfRising(Value index)
{
    const std::optional<Stretch::Line> line = lineOf(index);
    return line ? b.CreateAdd(stretch_->ahead().CreateSub(line->first, stretch_->column()), column_)
                : firstOf(index);
}

bool Step::isAffine(Value index) const
{
    if (courseOf(index) != Course::Piecewise)
        return courseOf(index) != Course::Irregular;
    const Instruction& i = kernel[index];
    return (i.op == Op::Add || i.op == Op::Sub || i.op == Op::Mul) && isAffine(i.operands[0]) &&
           isAffine(i.operands[1]);
}

std::vector<llvm::Value*> Step::inLanes(Value index, int way)
{
    Known known;
    llvm::Value* first = firstOf(index);
    llvm::Value* stride = b.CreateSub(expand(index, b.getInt64(1), known), first);
    llvm::Value* last = b.CreateAdd(first, b.CreateMul(stride, later_));
    std::vector<llvm::Value*> places{first};
    for (int lane = 1; lane < (way + 1) * lanes; ++lane)
        places.push_back(b.CreateAdd(places.back(), stride));
    for (int lane = 0; lane < std::ssize(places); ++lane)
        places[lane] = b.CreateSelect(b.CreateICmpSLT(b.getInt64(lane), later_), places[lane], last);
    return {places.end() - lanes, places.end()};
}

// A comparison of linear values that gives one answer in the first lane and the last gives it in all.
llvm::Value* Step::isConsecutive(Value index)
{
    if (courseOf(index) == Course::Consecutive)
        return isFull();
    if (const std::optional<Stretch::Line> line = lineOf(index))
        return b.CreateAnd(isFull(), rises(*line));
    Known first;
    Known last;
    llvm::Value* span = b.getInt64(lanes * ways - 1);
    llvm::Value* start = expand(index, b.getInt64(0), first);
    llvm::Value* result =
        b.CreateAnd(isFull(), b.CreateICmpEQ(b.CreateAdd(start, span), expand(index, span, last)));
    for (const auto& [id, answer] : first)
        if (const Op op = kernel[Value{id}].op; (op == Op::Less || op == Op::LessEqual) && !lineOf(Value{id}))
            result = b.CreateAnd(result, b.CreateICmpEQ(answer, last[id]));
    return result;
}

} // namespace tessera::cpu_jit
