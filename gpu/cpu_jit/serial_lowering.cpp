#include "gpu/cpu_jit/serial_lowering.h"

#include "gpu/cpu_jit/vector_arithmetic.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <set>

namespace tessera::cpu_jit {
namespace {

using kernel::Folding;
using kernel::Instruction;
using kernel::Op;
using kernel::Value;

class SerialLowering {
public:
    SerialLowering(const kernel::Kernel& kernel, const VectorUnit& unit, llvm::Function& function)
        : kernel_(kernel), unit_(unit), function_(function), b_(function.getContext()),
          values_(kernel.instructions.size()), within_(kernel.instructions.size())
    {
    }

    void run()
    {
        begin();
        lower(kernel_.body);
        end();
    }

private:
    // One loop of an Each, which takes `width` indices at a time.
    struct Sweep {
        int width = 1;
        Value index{};
        llvm::Value* first = nullptr;        // of those indices
        llvm::Instruction* before = nullptr; // where work goes that is done once for the loop
        std::map<std::int32_t, llvm::Value*> splats{};
        std::map<std::int32_t, llvm::AllocaInst*>
            cells{}; // for the locals that differ by lane, and the folds
    };

    void begin()
    {
        b_.SetInsertPoint(newBlock());
        for (const kernel::Parameter& p : kernel_.parameters) {
            llvm::Type* type = p.kind == kernel::Parameter::Kind::Scalar ? typeOf(p.type, 1) : b_.getPtrTy();
            parameters_.push_back(b_.CreateLoad(type, wordOf(function_.getArg(0), parameters_.size())));
        }
    }

    void end()
    {
        b_.CreateRetVoid();
        llvm::removeUnreachableBlocks(function_);
        llvm::DominatorTree dominators(function_);
        llvm::PromoteMemToReg(cells_, dominators);
    }

    llvm::Value* wordOf(llvm::Value* words, std::size_t k)
    {
        return b_.CreateConstGEP1_64(b_.getInt64Ty(), words, k);
    }

    llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(b_.getContext(), "", &function_); }

    void continueIn(llvm::BasicBlock* block)
    {
        b_.CreateBr(block);
        block->moveAfter(b_.GetInsertBlock());
        b_.SetInsertPoint(block);
    }

    static llvm::Type* widened(llvm::Type* type, int width)
    {
        return width == 1 ? type : llvm::FixedVectorType::get(type, width);
    }

    llvm::Type* typeOf(Type type, int width) { return widened(scalarType(b_.getContext(), type), width); }

    llvm::IRBuilder<> atEntry() { return {&function_.getEntryBlock(), function_.getEntryBlock().begin()}; }

    llvm::AllocaInst* newCell(llvm::Type* type)
    {
        llvm::IRBuilder<> entry = atEntry();
        llvm::AllocaInst* cell = cells_.emplace_back(entry.CreateAlloca(type));
        entry.CreateStore(llvm::Constant::getNullValue(type), cell);
        return cell;
    }

    llvm::Value* load(llvm::AllocaInst* cell) { return b_.CreateLoad(cell->getAllocatedType(), cell); }

    llvm::AllocaInst* cellOf(Value local)
    {
        const bool uniform = kernel_[local].uniform;
        llvm::AllocaInst*& cell = (uniform ? locals_ : sweep_.cells)[local.id];
        return cell ? cell : cell = newCell(typeOf(kernel_[local].type, uniform ? 1 : sweep_.width));
    }

    // As it was made: a scalar if it is uniform.
    llvm::Value* valueOf(Value value)
    {
        const Instruction& i = kernel_[value];
        if (i.op != Op::Constant)
            return values_[value.id];
        return isReal(i.type) ? llvm::ConstantFP::get(typeOf(i.type, 1), i.constant.real)
                              : llvm::ConstantInt::getSigned(typeOf(i.type, 1), i.constant.integer);
    }

    llvm::Value* inEachLane(Value value)
    {
        if (!kernel_[value].uniform || sweep_.width == 1)
            return valueOf(value);
        if (within_[value.id])
            return b_.CreateVectorSplat(sweep_.width, valueOf(value));
        llvm::Value*& splat = sweep_.splats[value.id];
        return splat
                   ? splat
                   : splat = llvm::IRBuilder<>(sweep_.before).CreateVectorSplat(sweep_.width, valueOf(value));
    }

    llvm::Value* shaped(Value value, bool uniform) { return uniform ? valueOf(value) : inEachLane(value); }

    void lower(const kernel::Region& region)
    {
        for (const Value value : region) {
            within_[value.id] = sweep_.before != nullptr;
            if (kernel_[value].op != Op::Index)
                values_[value.id] = lower(kernel_[value]);
        }
    }

    llvm::Value* lower(const Instruction& i)
    {
        switch (i.op) {
        case Op::Scalar: return parameters_[i.parameter];
        case Op::Local: return nullptr;
        case Op::Get: return load(cellOf(i.operands[0]));
        case Op::Set:
            return b_.CreateStore(shaped(i.operands[1], kernel_[i.operands[0]].uniform),
                                  cellOf(i.operands[0]));
        case Op::Fold: {
            llvm::AllocaInst* partial = sweep_.cells.at(i.operands[0].id);
            return b_.CreateStore(folded(i, load(partial), inEachLane(i.operands[1])), partial);
        }
        case Op::Load:
            return loaded(i,
                          b_.CreateGEP(elementOf(i), parameters_[i.parameter],
                                       b_.CreateAdd(valueOf(i.operands[0]), b_.getInt64(i.offset))),
                          1);
        case Op::Read: return read(i);
        case Op::Write: write(i); return nullptr;
        case Op::Block:
        case Op::Repeat: enclose(i); return nullptr;
        case Op::Leave: leave(i); return nullptr;
        case Op::Each: each(i); return nullptr;
        case Op::Spread: spread(i); return nullptr;
        case Op::Poll: return poll(parameters_[i.parameter]);
        case Op::Any: {
            llvm::Value* flags = valueOf(i.operands[0]);
            return flags->getType()->isVectorTy() ? b_.CreateOrReduce(flags) : flags;
        }
        default:
            if (!isArithmetic(i.op))
                throw std::logic_error("a serial kernel has an operation of a parallel one");
            std::vector<llvm::Value*> operands;
            operands.reserve(i.operands.size());
            for (const Value operand : i.operands)
                operands.push_back(shaped(operand, i.uniform));
            return lowerArithmetic(b_, unit_, i, kernel_[i.operands[0]].type, operands);
        }
    }

    // Whether a region only works out a few numbers, and leaves no block outside the `depth` around it.
    bool isLight(const kernel::Region& region, int depth, int& operations) const
    {
        constexpr int most = 20;
        return std::ranges::all_of(region, [&](Value value) {
            const Instruction& i = kernel_[value];
            if (i.op == Op::Block || i.op == Op::Leave)
                return i.op == Op::Block ? isLight(i.regions[0], depth + 1, operations) : i.offset < depth;
            const bool cheap = isArithmetic(i.op) && !isFunction(i.op) && i.op != Op::Div;
            return (cheap || i.op == Op::Get || i.op == Op::Set) && ++operations <= most;
        });
    }

    // Runs both arms of a light branch, and lets each Set choose, since data often defeats the branch
    // predictor. Gives whether the end is reached, and adds to `left` where each open block is left.
    llvm::Value* lowerWithoutBranches(const kernel::Region& region, llvm::Value* reached,
                                      std::vector<llvm::Value*>& left)
    {
        left.push_back(b_.getFalse());
        for (const Value value : region) {
            const Instruction& i = kernel_[value];
            if (i.op == Op::Block) {
                reached = lowerWithoutBranches(i.regions[0], reached, left);
            } else if (i.op == Op::Leave) {
                llvm::Value*& target = left.rbegin()[i.offset];
                target = b_.CreateOr(b_.CreateAnd(reached, valueOf(i.operands[0])), target);
                reached = b_.CreateAnd(reached, b_.CreateNot(valueOf(i.operands[0])));
            } else if (i.op == Op::Set) {
                llvm::AllocaInst* cell = cellOf(i.operands[0]);
                b_.CreateStore(b_.CreateSelect(reached, valueOf(i.operands[1]), load(cell)), cell);
            } else {
                values_[value.id] = lower(i);
            }
        }
        reached = b_.CreateOr(reached, left.back());
        left.pop_back();
        return reached;
    }

    void enclose(const Instruction& i)
    {
        if (int operations = 0; i.op == Op::Block && !sweep_.before && isLight(i.regions[0], 1, operations)) {
            std::vector<llvm::Value*> left;
            lowerWithoutBranches(i.regions[0], b_.getTrue(), left);
            return;
        }
        llvm::BasicBlock* after = exits_.emplace_back(newBlock());
        llvm::BasicBlock* top = newBlock();
        continueIn(top);
        lower(i.regions[0]);
        b_.CreateBr(i.op == Op::Repeat ? top : after);
        exits_.pop_back();
        after->moveAfter(b_.GetInsertBlock());
        b_.SetInsertPoint(after);
    }

    void leave(const Instruction& i)
    {
        // The outermost block is left on a condition only for a fault.
        const bool rare = i.offset + 1 == std::ssize(exits_);
        llvm::BasicBlock* next = newBlock();
        next->moveAfter(b_.GetInsertBlock());
        b_.CreateCondBr(valueOf(i.operands[0]), exits_.rbegin()[i.offset], next,
                        rare ? llvm::MDBuilder(b_.getContext()).createBranchWeights(1, 1 << 20) : nullptr);
        b_.SetInsertPoint(next);
    }

    llvm::Value* poll(llvm::Value* watch)
    {
        auto* signature = llvm::FunctionType::get(b_.getInt8Ty(), {b_.getPtrTy()}, false);
        llvm::CallInst* answer = b_.CreateCall(signature, b_.CreateLoad(b_.getPtrTy(), watch), {watch});
        answer->addFnAttr(llvm::Attribute::Cold);
        return b_.CreateIsNotNull(answer);
    }

    // The values from outside that a region uses.
    std::vector<Value> capturedBy(const kernel::Region& region) const
    {
        std::set<const Instruction*> seen;
        forEachWithin(region, [&](const Instruction& inner) { seen.insert(&inner); });
        std::vector<Value> captured;
        forEachWithin(region, [&](const Instruction& inner) {
            for (const Value operand : inner.operands)
                if (const Op op = kernel_[operand].op;
                    op != Op::Constant && op != Op::Local && seen.insert(&kernel_[operand]).second)
                    captured.push_back(operand);
        });
        return captured;
    }

    // The region becomes a function of its own, which the watch calls.
    void spread(const Instruction& i)
    {
        const std::vector<Value> captured = capturedBy(i.regions[0]);
        auto* part = llvm::Function::Create(function_.getFunctionType(), llvm::Function::InternalLinkage,
                                            "part", function_.getParent());
        part->setAttributes(function_.getAttributes());
        SerialLowering(kernel_, unit_, *part).runPart(i.regions[0], captured);

        llvm::Value* words = atEntry().CreateAlloca(b_.getInt64Ty(), b_.getInt64(captured.size() + 1));
        for (std::size_t k = 0; k < captured.size(); ++k)
            b_.CreateStore(valueOf(captured[k]), wordOf(words, k));
        llvm::Value* watch = parameters_[i.parameter];
        llvm::Type* pointer = b_.getPtrTy();
        auto* signature = llvm::FunctionType::get(
            b_.getVoidTy(), {pointer, pointer, pointer, b_.getInt64Ty(), pointer}, false);
        llvm::Value* service = b_.CreateLoad(
            pointer, b_.CreateConstGEP1_64(b_.getInt8Ty(), watch, offsetof(kernel::Watch, spread)));
        b_.CreateCall(signature, service, {watch, part, function_.getArg(0), valueOf(i.operands[0]), words});
    }

    void runPart(const kernel::Region& region, const std::vector<Value>& captured)
    {
        begin();
        for (std::size_t k = 0; k < captured.size(); ++k)
            values_[captured[k].id] =
                b_.CreateLoad(typeOf(kernel_[captured[k]].type, 1), wordOf(function_.getArg(3), k));
        values_[region.front().id] = function_.getArg(1);
        lower(region);
        end();
    }

    // Memory

    llvm::Type* elementOf(const Instruction& i)
    {
        return i.type == Type::Bool ? b_.getInt8Ty() : typeOf(i.type, 1);
    }

    llvm::Value* loaded(const Instruction& i, llvm::Value* address, int width)
    {
        llvm::Value* x =
            b_.CreateAlignedLoad(widened(elementOf(i), width), address, llvm::Align(sizeOf(i.type)));
        return i.type == Type::Bool ? b_.CreateIsNotNull(x) : x;
    }

    llvm::Value* addressOf(const Instruction& i, int lane)
    {
        const auto [start, index] = std::pair(i.operands[0], i.operands[1]);
        llvm::IRBuilder<> ahead(b_.GetInsertBlock());
        if (sweep_.before && !within_[start.id])
            ahead.SetInsertPoint(sweep_.before);
        llvm::Value* base = ahead.CreateGEP(elementOf(i), parameters_[i.parameter], valueOf(start));

        const bool follows = index == sweep_.index;
        llvm::Value* place = follows ? sweep_.first : valueOf(index);
        if (place->getType()->isVectorTy())
            place = b_.CreateExtractElement(place, lane);
        llvm::Value* address = b_.CreateGEP(elementOf(i), base, b_.CreateMul(place, b_.getInt64(i.offset)));
        return b_.CreateConstGEP1_64(elementOf(i), address, follows ? lane * i.offset : 0);
    }

    bool isContiguous(const Instruction& i) const
    {
        return i.operands[1] == sweep_.index && std::abs(i.offset) == 1;
    }

    // The processors' own gathers are no faster than one load for each lane, and far slower on some.
    llvm::Value* read(const Instruction& i)
    {
        const int width = i.uniform ? 1 : sweep_.width;
        if (width == 1 || (isContiguous(i) && i.offset > 0))
            return loaded(i, addressOf(i, 0), width);
        if (isContiguous(i))
            return b_.CreateVectorReverse(loaded(i, addressOf(i, width - 1), width));
        llvm::Value* all = llvm::PoisonValue::get(typeOf(i.type, width));
        for (int lane = 0; lane < width; ++lane)
            all = b_.CreateInsertElement(all, loaded(i, addressOf(i, lane), 1), lane);
        return all;
    }

    void write(const Instruction& i)
    {
        const int width = i.uniform ? 1 : sweep_.width;
        const llvm::Align alignment(sizeOf(i.type));
        llvm::Value* x =
            b_.CreateZExtOrBitCast(shaped(i.operands[2], i.uniform), widened(elementOf(i), width));
        if (width == 1 || (isContiguous(i) && i.offset > 0))
            b_.CreateAlignedStore(x, addressOf(i, 0), alignment);
        else
            for (int lane = 0; lane < width; ++lane)
                b_.CreateAlignedStore(b_.CreateExtractElement(x, lane), addressOf(i, lane), alignment);
    }

    // Each

    llvm::Value* folded(const Instruction& fold, llvm::Value* sofar, llvm::Value* x)
    {
        const auto kind = static_cast<Folding>(fold.offset);
        const bool real = isReal(fold.type);
        if (kind == Folding::Sum)
            return real ? b_.CreateFAdd(sofar, x) : b_.CreateAdd(sofar, x);
        if (kind == Folding::Product)
            return real ? b_.CreateFMul(sofar, x) : b_.CreateMul(sofar, x);
        const bool least = kind == Folding::Minimum;
        if (fold.type == Type::Bool)
            return least ? b_.CreateAnd(sofar, x) : b_.CreateOr(sofar, x);
        llvm::Value* low = least ? x : sofar;
        llvm::Value* high = least ? sofar : x;
        return b_.CreateSelect(real ? b_.CreateOr(b_.CreateFCmpOLT(low, high), b_.CreateFCmpUNO(x, x))
                                    : b_.CreateICmpSLT(low, high),
                               x, sofar);
    }

    // What the lanes of a fold start with. Taking in the local's own value again changes no extreme.
    llvm::Value* startOf(const Instruction& fold, int width)
    {
        const auto kind = static_cast<Folding>(fold.offset);
        llvm::Type* type = typeOf(fold.type, width);
        if (kind == Folding::Minimum || kind == Folding::Maximum)
            return b_.CreateVectorSplat(width, load(cellOf(fold.operands[0])));
        const int neutral = kind == Folding::Product;
        return isReal(fold.type) ? llvm::ConstantFP::get(type, neutral)
                                 : llvm::ConstantInt::get(type, neutral);
    }

    llvm::Value* acrossLanes(const Instruction& fold, llvm::Value* x, int width)
    {
        for (; width > 1; width /= 2) {
            std::vector<int> lanes(width);
            std::iota(lanes.begin(), lanes.end(), 0);
            const llvm::ArrayRef<int> all(lanes);
            x = folded(fold, b_.CreateShuffleVector(x, all.take_front(width / 2)),
                       b_.CreateShuffleVector(x, all.take_back(width / 2)));
        }
        return b_.CreateExtractElement(x, std::uint64_t{0});
    }

    void forEachWithin(const kernel::Region& region,
                       const std::function<void(const Instruction&)>& visit) const
    {
        for (const Value value : region) {
            visit(kernel_[value]);
            for (const kernel::Region& inner : kernel_[value].regions)
                forEachWithin(inner, visit);
        }
    }

    // Whole vectors go first, and the rest one at a time. A short body that waits for its own last result
    // begins with several vectors at once.
    void each(const Instruction& i)
    {
        constexpr std::size_t shortBody = 48;
        std::vector<const Instruction*> folds;
        std::size_t widest = 4;
        std::size_t length = 0;
        bool waits = false;
        bool scattered = false;
        forEachWithin(i.regions[0], [&](const Instruction& inner) {
            const bool accesses = inner.op == Op::Read || inner.op == Op::Write;
            if (inner.op == Op::Fold)
                folds.push_back(&inner);
            if (!inner.uniform && (accesses || isReal(inner.type)))
                widest = std::max(widest, sizeOf(inner.type));
            waits |= inner.op == Op::Fold || inner.op == Op::Repeat;
            scattered |= accesses && !inner.uniform &&
                         (std::abs(inner.offset) != 1 || inner.operands[1] != i.regions[0].front());
            ++length;
        });

        const int lanes = unit_.bytes / static_cast<int>(widest);
        std::vector<int> widths{lanes, 1};
        if (waits && !scattered && length <= shortBody)
            widths.insert(widths.begin(), 4 * lanes);
        if (widths.size() > 2 && folds.empty() &&
            length <= shortBody / 2) // it goes down columns, and so takes whole lines of the cache
            widths.insert(widths.begin(), 8 * lanes);

        llvm::Value* count = valueOf(i.operands[0]);
        llvm::Value* done = b_.getInt64(0);
        for (const int width : widths) {
            llvm::Value* end = b_.CreateAnd(count, b_.getInt64(-width));
            sweep(i.regions[0], folds, width, done, end);
            done = end;
        }
    }

    void sweep(const kernel::Region& body, const std::vector<const Instruction*>& folds, int width,
               llvm::Value* begin, llvm::Value* end)
    {
        llvm::Value* some = b_.CreateICmpSLT(begin, end);
        if (some == b_.getFalse())
            return;
        llvm::BasicBlock* head = newBlock();
        llvm::BasicBlock* top = newBlock();
        llvm::BasicBlock* after = newBlock();
        head->moveAfter(b_.GetInsertBlock());
        b_.CreateCondBr(some, head, after);

        b_.SetInsertPoint(head);
        sweep_ = {width, body.front()};
        for (const Instruction* fold : folds) {
            llvm::AllocaInst*& partial = sweep_.cells[fold->operands[0].id];
            partial = width == 1 ? cellOf(fold->operands[0]) : newCell(typeOf(fold->type, width));
            if (width > 1)
                b_.CreateStore(startOf(*fold, width), partial);
        }
        continueIn(top);
        sweep_.before = head->getTerminator();

        llvm::PHINode* first = b_.CreatePHI(b_.getInt64Ty(), 2);
        sweep_.first = values_[body.front().id] = first;
        if (width > 1)
            values_[body.front().id] = b_.CreateAdd(b_.CreateVectorSplat(width, first),
                                                    b_.CreateStepVector(typeOf(Type::I64, width)));
        lower(body);
        llvm::Value* next = b_.CreateAdd(first, b_.getInt64(width));
        first->addIncoming(begin, head);
        first->addIncoming(next, b_.GetInsertBlock());
        llvm::BasicBlock* ending = newBlock();
        ending->moveAfter(b_.GetInsertBlock());
        b_.CreateCondBr(b_.CreateICmpSLT(next, end), top, ending);

        b_.SetInsertPoint(ending);
        for (const Instruction* fold : folds)
            if (llvm::AllocaInst* total = cellOf(fold->operands[0]); width > 1)
                b_.CreateStore(folded(*fold, load(total),
                                      acrossLanes(*fold, load(sweep_.cells.at(fold->operands[0].id)), width)),
                               total);
        continueIn(after);
        sweep_ = {};
    }

    const kernel::Kernel& kernel_;
    const VectorUnit& unit_;
    llvm::Function& function_;
    llvm::IRBuilder<> b_;
    std::vector<llvm::Value*> parameters_;
    std::vector<llvm::Value*> values_;
    std::vector<bool> within_; // a sweep
    std::vector<llvm::AllocaInst*> cells_;
    std::map<std::int32_t, llvm::AllocaInst*> locals_; // the uniform ones
    std::vector<llvm::BasicBlock*> exits_;             // of the open blocks
    Sweep sweep_;
};

} // namespace

void lowerSerial(const kernel::Kernel& kernel, const VectorUnit& unit, llvm::Function& function)
{
    SerialLowering(kernel, unit, function).run();
}

} // namespace tessera::cpu_jit
