#include "gpu/cpu_jit/kernel_lowering.h"

#include "gpu/cpu_jit/loads_and_stores.h"
#include "gpu/cpu_jit/serial_lowering.h"
#include "gpu/cpu_jit/staged_calls.h"
#include "gpu/cpu_jit/vector_arithmetic.h"

#include <llvm/IR/Module.h>

namespace tessera::cpu_jit {
namespace {

using kernel::Instruction;
using kernel::Op;
using kernel::Value;

llvm::Function& declareEntryPoint(const std::string& name, const VectorUnit& unit, llvm::Module& module)
{
    llvm::IRBuilder<> b(module.getContext());
    auto* signature = llvm::FunctionType::get(
        b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty(), b.getPtrTy()}, false);
    auto* function = llvm::Function::Create(signature, llvm::Function::ExternalLinkage, name, module);
    function->addFnAttr(llvm::Attribute::NoUnwind);
    function->addFnAttr("min-legal-vector-width", std::to_string(8 * unit.bytes));
    function->addFnAttr("prefer-vector-width", std::to_string(8 * unit.bytes));
    // Else spilled vectors straddle cache lines in some runs, by the chance of where the stack lies.
    function->addFnAttr(llvm::Attribute::getWithStackAlignment(module.getContext(), llvm::Align(64)));
    for (int k = 0; const char* argument : {"words", "begin", "end", "scratch"})
        function->getArg(k++)->setName(argument);
    return *function;
}

// The loops over items, and the kernel's own control flow.
class Lowering {
public:
    Lowering(const kernel::Kernel& kernel, const std::string& name, const VectorUnit& unit,
             llvm::Module& module)
        : kernel_(kernel), step_(kernel, unit, declareEntryPoint(name, unit, module)), b_(step_.b)
    {
    }

    void run()
    {
        launchHead_ = step_.newBlock("entry");
        b_.SetInsertPoint(launchHead_);
        for (std::size_t k = 0; k < kernel_.parameters.size(); ++k) {
            const kernel::Parameter& p = kernel_.parameters[k];
            llvm::Type* type =
                p.kind == kernel::Parameter::Kind::Scalar ? step_.scalar(p.type) : b_.getPtrTy();
            step_.parameters.push_back(
                b_.CreateLoad(type, b_.CreateConstGEP1_64(b_.getInt64Ty(), step_.function.getArg(0), k)));
        }
        llvm::Value* begin = step_.function.getArg(1);
        llvm::Value* end = step_.function.getArg(2);
        if (const int turns = step_.unit.turns(kernel_); turns > 1)
            runInStages(begin, end, turns);
        else if (kernel_.widthParameter < 0)
            runRow(b_.getInt64(0), begin, end);
        else
            runGrid(step_.parameters[kernel_.widthParameter], begin, end);
        b_.CreateRetVoid();
    }

private:
    // Instruction selection takes more than linear time in the length of a basic block.
    static constexpr int longestBlock = 1500;

    void runGrid(llvm::Value* width, llvm::Value* begin, llvm::Value* end)
    {
        llvm::Value* one = b_.getInt64(1);
        llvm::Value* firstRow = b_.CreateUDiv(begin, width);
        llvm::Value* endRow = b_.CreateAdd(b_.CreateUDiv(b_.CreateSub(end, one), width), one);
        step_.countedLoop(firstRow, endRow, 1, [&](llvm::Value* row) {
            row_ = row;
            rowHead_ = b_.GetInsertBlock();
            llvm::Value* start = b_.CreateMul(row, width);
            llvm::Value* from =
                b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, b_.CreateSub(begin, start), b_.getInt64(0));
            runStretches(start, from,
                         b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, b_.CreateSub(end, start), width));
        });
    }

    void runStretches(llvm::Value* start, llvm::Value* from, llvm::Value* to)
    {
        llvm::BasicBlock* before = b_.GetInsertBlock();
        llvm::BasicBlock* top = step_.continueInNewBlock();
        llvm::PHINode* column = b_.CreatePHI(b_.getInt64Ty(), 2);
        llvm::Value* next = step_.beginStretch(b_.CreateAdd(start, column), column, to);
        runRow(start, column, next);
        column->addIncoming(from, before);
        column->addIncoming(next, b_.GetInsertBlock());
        llvm::BasicBlock* after = step_.newBlock("after");
        b_.CreateCondBr(b_.CreateICmpSLT(next, to), top, after);
        b_.SetInsertPoint(after);
    }

    void runRow(llvm::Value* start, llvm::Value* from, llvm::Value* to)
    {
        llvm::Value* last = b_.CreateSub(to, b_.getInt64(1));
        step_.countedLoop(from, to, step_.lanes * step_.ways, [&](llvm::Value* column) {
            step_.begin(b_.CreateAdd(start, column), column, b_.CreateSub(last, column));
            lower(kernel_.body);
        });
    }

    // Each turn has scratch of its own, and a place for each value that passes from stage to stage.
    void runInStages(llvm::Value* begin, llvm::Value* end, int turns)
    {
        const std::vector<Stage> stages = stagesOf(kernel_);
        const auto typeOf = [&](Value value) { return step_.vector(kernel_[value].type); };
        const auto isStored = [&](Value value) { return step_.courseOf(value) == Step::Course::Irregular; };
        std::map<std::int32_t, llvm::Value*> places;
        for (const Stage& stage : stages)
            for (const Value value : stage.kept)
                places[value.id] = b_.CreateAlloca(typeOf(value), b_.getInt32(turns));
        llvm::Value* lanes = b_.getInt64(step_.lanes);
        llvm::Value* last = b_.CreateSub(end, b_.getInt64(1));
        step_.countedLoop(begin, end, step_.lanes * turns, [&](llvm::Value* first) {
            llvm::Value* needed =
                b_.CreateAdd(b_.CreateUDiv(b_.CreateSub(last, first), lanes), b_.getInt64(1));
            llvm::Value* count = b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, needed, b_.getInt64(turns));
            for (const Stage& stage : stages) {
                if (stage.isCallLoop) {
                    turnsInACall_ = count;
                    lower(stage.values);
                    turnsInACall_ = nullptr;
                    continue;
                }
                inTurns(count, [&](llvm::Value* turn) {
                    const auto placeOf = [&](Value v) { return b_.CreateGEP(typeOf(v), places[v.id], turn); };
                    llvm::Value* item = b_.CreateAdd(first, b_.CreateMul(turn, lanes));
                    step_.begin(item, item, b_.CreateSub(last, item));
                    for (const Value value : stage.taken)
                        if (isStored(value))
                            step_.set(value, 0, b_.CreateLoad(typeOf(value), placeOf(value)));
                    lower(stage.values);
                    for (const Value value : stage.kept)
                        if (isStored(value))
                            b_.CreateStore(step_.vectorOf(value, 0), placeOf(value));
                });
            }
        });
    }

    void inTurns(llvm::Value* count, const std::function<void(llvm::Value* turn)>& body)
    {
        llvm::Type* whole = llvm::ArrayType::get(step_.vector(kernel_.scratchType), kernel_.scratchSize);
        step_.countedLoop(b_.getInt64(0), count, 1, [&](llvm::Value* turn) {
            step_.scratch = b_.CreateGEP(whole, step_.function.getArg(3), turn);
            body(turn);
        });
    }

    // In a grid, what does not change along a row, or at all, is worked out before it.
    llvm::BasicBlock* homeFor(const Instruction& i) const
    {
        const bool movable = i.op == Op::Scalar || i.op == Op::Row ||
                             ((i.op == Op::Load || i.op == Op::LoadPart) && depth_ == 0) ||
                             (isArithmetic(i.op) && i.op != Op::Any);
        if (!rowHead_ || !i.uniform || !movable)
            return nullptr;
        llvm::BasicBlock* home = i.op == Op::Row ? rowHead_ : launchHead_;
        for (const Value operand : i.operands) {
            if (kernel_[operand].op != Op::Constant && !step_.homeOf(operand))
                return nullptr;
            if (step_.homeOf(operand) == rowHead_)
                home = rowHead_;
        }
        return home;
    }

    // A run of arithmetic goes two ways at a time. More would spill most registers, and the processor
    // overlaps the pairs by itself.
    void lower(const kernel::Region& region)
    {
        std::vector<Value> run;
        const auto endRun = [&] {
            constexpr int together = 2;
            for (int first = 0; first < step_.ways; first += together)
                for (const Value value : run)
                    for (int way = first; way < std::min(first + together, step_.ways); ++way)
                        arithmetic(value, way);
            run.clear();
        };
        for (int length = 0; const Value value : region) {
            const Instruction& i = kernel_[value];
            if (++length % longestBlock == 0) {
                endRun();
                step_.continueInNewBlock();
            }
            if (llvm::BasicBlock* home = homeFor(i)) {
                const llvm::IRBuilderBase::InsertPointGuard guard(b_);
                b_.SetInsertPoint(home->getTerminator());
                step_.setHome(value, home);
                lower(value);
            } else if (!isArithmetic(i.op) || i.uniform) {
                if (!isArithmetic(i.op) || i.op == Op::Any)
                    endRun();
                lower(value);
            } else if (step_.courseOf(value) == Step::Course::Irregular) {
                run.push_back(value);
            }
        }
        endRun();
    }

    void lower(Value value)
    {
        const Instruction& i = kernel_[value];
        switch (i.op) {
        case Op::Index:
        case Op::Item:
        case Op::Column: return;
        case Op::Row: return step_.set(value, 0, row_);
        case Op::Scalar: return step_.set(value, 0, step_.parameters[i.parameter]);
        case Op::Variable:
            for (int way = 0; way < step_.ways; ++way)
                step_.set(value, way, step_.vectorOf(i.operands[0], way));
            return;
        case Op::Any:
            return step_.set(value, 0, any([&](int way) { return step_.vectorOf(i.operands[0], way); }));
        case Op::Loop: return loop(i);
        case Op::Switch: return switchOn(i);
        case Op::Scope: return lowerInner(i.regions[0]);
        default: return isArithmetic(i.op) ? arithmetic(value, 0) : lowerAccess(step_, value);
        }
    }

    void lowerInner(const kernel::Region& region)
    {
        ++depth_;
        lower(region);
        --depth_;
    }

    llvm::Value* shaped(Value value, int way, bool uniform)
    {
        return uniform ? step_.scalarOf(value) : step_.vectorOf(value, way);
    }

    void arithmetic(Value value, int way)
    {
        const Instruction& i = kernel_[value];
        std::vector<llvm::Value*> operands;
        operands.reserve(i.operands.size());
        for (const Value operand : i.operands)
            operands.push_back(shaped(operand, way, i.uniform));
        step_.set(value, way, lowerArithmetic(b_, step_.unit, i, kernel_[i.operands[0]].type, operands));
    }

    // As lanes of their full width, or each vector of flags would first be packed.
    llvm::Value* any(const std::function<llvm::Value*(int way)>& flags)
    {
        llvm::Type* wide =
            llvm::FixedVectorType::get(b_.getIntNTy(8 * step_.unit.bytes / step_.lanes), step_.lanes);
        llvm::Value* merged = llvm::Constant::getNullValue(wide);
        for (int way = 0; way < step_.ways; ++way)
            merged = b_.CreateOr(b_.CreateSExt(flags(way), wide), merged);
        return b_.CreateOrReduce(b_.CreateIsNeg(merged));
    }

    void loop(const Instruction& i)
    {
        const auto spread = [&](llvm::Value* x) {
            return i.uniform ? x : b_.CreateVectorSplat(step_.lanes, x);
        };
        const std::vector<llvm::Value*> outerMasks = step_.masks;
        const int paces = i.uniform ? 1 : step_.ways; // sets of lanes that decide for themselves
        std::vector<llvm::Value*> counts(paces);
        for (int way = 0; way < paces; ++way)
            counts[way] = shaped(i.operands[0], way, i.uniform);

        llvm::BasicBlock* before = b_.GetInsertBlock();
        llvm::BasicBlock* top = step_.continueInNewBlock();
        const auto carry = [&](llvm::Value* initial) {
            llvm::PHINode* phi = b_.CreatePHI(initial->getType(), 2);
            phi->addIncoming(initial, before);
            return phi;
        };
        llvm::PHINode* index = carry(b_.getInt32(0));
        step_.set(i.regions[0].front(), 0, index);
        std::vector<llvm::PHINode*> going(paces);
        for (int way = 0; way < paces; ++way)
            going[way] = carry(!i.uniform && outerMasks[way] ? outerMasks[way] : spread(b_.getTrue()));
        for (std::size_t k = 2; k < i.operands.size(); k += 2)
            for (int way = 0; way < step_.ways; ++way)
                step_.set(i.operands[k], way, carry(step_.vectorOf(i.operands[k], way)));

        const bool conditional = !i.uniform || step_.scalarOf(i.operands[1]) != b_.getTrue();
        std::vector<llvm::Value*> active(paces);
        for (int way = 0; way < paces; ++way) {
            active[way] = b_.CreateICmpSLT(spread(index), counts[way]);
            if (conditional)
                active[way] = b_.CreateAnd(active[way], going[way]);
        }
        llvm::BasicBlock* body = step_.newBlock("body");
        llvm::BasicBlock* after = step_.newBlock("after");
        b_.CreateCondBr(i.uniform ? active[0] : any([&](int way) { return active[way]; }), body, after);

        b_.SetInsertPoint(body);
        if (!i.uniform)
            step_.masks = active;
        lowerInner(i.regions[0]);
        advanceState(i, active);
        for (int way = 0; way < paces; ++way)
            going[way]->addIncoming(
                conditional ? b_.CreateAnd(active[way], shaped(i.operands[1], way, i.uniform)) : b_.getTrue(),
                b_.GetInsertBlock());
        index->addIncoming(b_.CreateAdd(index, b_.getInt32(1)), b_.GetInsertBlock());
        b_.CreateBr(top);
        step_.masks = outerMasks;
        b_.SetInsertPoint(after);
    }

    void advanceState(const Instruction& loop, const std::vector<llvm::Value*>& active)
    {
        for (std::size_t k = 2; k < loop.operands.size(); k += 2)
            for (int way = 0; way < step_.ways; ++way) {
                auto* state = llvm::cast<llvm::PHINode>(step_.vectorOf(loop.operands[k], way));
                llvm::Value* next = step_.vectorOf(loop.operands[k + 1], way);
                state->addIncoming(loop.uniform ? next : b_.CreateSelect(active[way], next, state),
                                   b_.GetInsertBlock());
            }
    }

    void switchOn(const Instruction& i)
    {
        llvm::Value* turns = std::exchange(turnsInACall_, nullptr);
        llvm::BasicBlock* never = step_.newBlock("never");
        llvm::BasicBlock* after = step_.newBlock("after");
        llvm::SwitchInst* branch = b_.CreateSwitch(step_.scalarOf(i.operands[0]), never, i.regions.size());
        for (std::size_t k = 0; k < i.regions.size(); ++k) {
            b_.SetInsertPoint(step_.newBlock("case"));
            branch->addCase(b_.getInt32(k), b_.GetInsertBlock());
            if (turns)
                inTurns(turns, [&](llvm::Value*) { lowerInner(i.regions[k]); });
            else
                lowerInner(i.regions[k]);
            b_.CreateBr(after);
        }
        b_.SetInsertPoint(never);
        b_.CreateUnreachable();
        b_.SetInsertPoint(after);
    }

    const kernel::Kernel& kernel_;
    Step step_;
    llvm::IRBuilder<>& b_;
    llvm::BasicBlock* launchHead_ = nullptr;
    llvm::BasicBlock* rowHead_ = nullptr;
    llvm::Value* row_ = nullptr;
    llvm::Value* turnsInACall_ = nullptr;
    int depth_ = 0;
};

} // namespace

void lower(const kernel::Kernel& kernel, const std::string& name, const VectorUnit& unit,
           llvm::Module& module)
{
    if (kernel.serial)
        lowerSerial(kernel, unit, declareEntryPoint(name, unit, module));
    else
        Lowering(kernel, name, unit, module).run();
}

void defineTables(const kernel::Kernel& kernel, llvm::Module& module)
{
    for (const kernel::Table& table : kernel.tables) {
        const Type type = kernel.parameters[table.parameter].type;
        llvm::Constant* contents = llvm::ConstantDataArray::getRaw(
            {reinterpret_cast<const char*>(table.bytes.data()), table.bytes.size()},
            table.bytes.size() / sizeOf(type), scalarType(module.getContext(), type));
        module.getOrInsertGlobal("contents_p" + std::to_string(table.parameter), contents->getType());
        module.getGlobalList().back().setInitializer(contents);
        module.getGlobalList().back().setConstant(true);
    }
}

} // namespace tessera::cpu_jit
