#include "gpu/host/lowering.h"

#include "core/kernel/source_emitter.h"
#include "gpu/host/lanes.h"

#include <llvm/IR/Module.h>

#include <functional>

namespace tessera::host {
namespace {

using kernel::Instruction;
using kernel::Op;
using kernel::Value;

// A uniform value is an LLVM scalar, and any other a vector. Lanes past the last item repeat it, so
// they read and write what it does and need no mask. Only a loop that lanes leave at different times has one.
class Lowering {
public:
    Lowering(const kernel::Kernel& kernel, const VectorUnit& unit, llvm::Module& module)
        : kernel_(kernel), unit_(unit), lanes_(unit.lanes(kernel)), b_(module.getContext()),
          values_(kernel.instructions.size())
    {
        llvm::Type* pointer = b_.getPtrTy();
        auto* signature = llvm::FunctionType::get(
            b_.getVoidTy(), {pointer, b_.getInt64Ty(), b_.getInt64Ty(), pointer}, false);
        function_ = llvm::Function::Create(signature, llvm::Function::ExternalLinkage, kernel::entryPointName,
                                           module);
        function_->addFnAttr(llvm::Attribute::NoUnwind);
        function_->addFnAttr("min-legal-vector-width", std::to_string(8 * unit.bytes));
        function_->addFnAttr("prefer-vector-width", std::to_string(8 * unit.bytes));
        for (int k = 0; const char* name : {"words", "begin", "end", "scratch"})
            function_->getArg(k++)->setName(name);
    }

    void run()
    {
        b_.SetInsertPoint(newBlock("entry"));
        for (std::size_t k = 0; k < kernel_.parameters.size(); ++k) {
            const kernel::Parameter& p = kernel_.parameters[k];
            llvm::Type* type = p.kind == kernel::Parameter::Kind::Scalar ? scalar(p.type) : b_.getPtrTy();
            parameters_.push_back(
                b_.CreateLoad(type, b_.CreateConstGEP1_64(b_.getInt64Ty(), function_->getArg(0), k)));
        }
        llvm::Value* end = function_->getArg(2);
        llvm::Value* last = b_.CreateSub(end, b_.getInt64(1));
        countedLoop(function_->getArg(1), end, lanes_, [&](llvm::Value* first) {
            for (int lane = 0; lane < lanes_; ++lane)
                items_.push_back(b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin,
                                                          b_.CreateAdd(first, b_.getInt64(lane)), last));
            lower(kernel_.body);
        });
        b_.CreateRetVoid();
    }

private:
    // Instruction selection takes more than linear time in the length of a basic block.
    static constexpr int longestBlock = 1500;
    static constexpr int cacheLine = 64;

    llvm::Type* scalar(Type type) { return scalarType(b_.getContext(), type); }
    llvm::Type* vector(Type type) { return llvm::FixedVectorType::get(scalar(type), lanes_); }
    llvm::BasicBlock* newBlock(const char* name)
    {
        return llvm::BasicBlock::Create(b_.getContext(), name, function_);
    }

    llvm::Value* valueOf(Value value)
    {
        const Instruction& i = kernel_[value];
        if (i.op != Op::Constant)
            return values_[value.id];
        return isReal(i.type) ? llvm::ConstantFP::get(scalar(i.type), i.constant.real)
                              : llvm::ConstantInt::getSigned(scalar(i.type), i.constant.integer);
    }

    llvm::Value* spread(llvm::Value* x)
    {
        return x->getType()->isVectorTy() ? x : b_.CreateVectorSplat(lanes_, x);
    }
    llvm::Value* vectorOf(Value value) { return spread(valueOf(value)); }

    llvm::Value* fromLanes(Type type, const std::function<llvm::Value*(int lane)>& element)
    {
        llvm::Value* result = llvm::PoisonValue::get(vector(type));
        for (int lane = 0; lane < lanes_; ++lane)
            result = b_.CreateInsertElement(result, element(lane), lane);
        return result;
    }

    // for (i = begin; i < end; i += step) body(i), where begin < end.
    void countedLoop(llvm::Value* begin, llvm::Value* end, int step,
                     const std::function<void(llvm::Value*)>& body)
    {
        llvm::BasicBlock* before = b_.GetInsertBlock();
        llvm::BasicBlock* top = continueInNewBlock();
        llvm::PHINode* index = b_.CreatePHI(b_.getInt64Ty(), 2);
        body(index);
        llvm::Value* next = b_.CreateAdd(index, b_.getInt64(step));
        index->addIncoming(begin, before);
        index->addIncoming(next, b_.GetInsertBlock());
        llvm::BasicBlock* after = newBlock("after");
        b_.CreateCondBr(b_.CreateICmpSLT(next, end), top, after);
        b_.SetInsertPoint(after);
    }

    llvm::BasicBlock* continueInNewBlock()
    {
        llvm::BasicBlock* block = newBlock("block");
        b_.CreateBr(block);
        b_.SetInsertPoint(block);
        return block;
    }

    void lower(const kernel::Region& region)
    {
        for (int length = 0; const Value value : region) {
            if (++length % longestBlock == 0)
                continueInNewBlock();
            if (kernel_[value].op != Op::Index)
                values_[value.id] = lower(kernel_[value]);
        }
    }

    llvm::Value* lower(const Instruction& i)
    {
        switch (i.op) {
        case Op::Item: return fromLanes(Type::I64, [&](int lane) { return items_[lane]; });
        case Op::Scalar: return parameters_[i.parameter];
        case Op::Load: return load(i);
        case Op::LoadRow: return loadRow(i);
        case Op::ScratchLoad: return loadSlot(slot(valueOf(i.operands[0]), i.offset));
        case Op::Variable: return vectorOf(i.operands[0]);
        case Op::Store:
            b_.CreateMaskedScatter(vectorOf(i.operands[1]), spread(address(i)), llvm::Align(sizeOf(i.type)),
                                   mask_);
            return nullptr;
        case Op::StoreRow: storeRow(i); return nullptr;
        case Op::StoreScratchRow: storeScratchRow(i); return nullptr;
        case Op::ScratchStore: storeScratch(i); return nullptr;
        case Op::Loop: loop(i); return nullptr;
        case Op::Switch: switchOn(i); return nullptr;
        case Op::Scope: lower(i.regions[0]); return nullptr;
        default: {
            std::vector<llvm::Value*> operands;
            operands.reserve(i.operands.size());
            for (const Value operand : i.operands)
                operands.push_back(i.uniform ? valueOf(operand) : vectorOf(operand));
            return lowerArithmetic(b_, unit_, i, kernel_[i.operands[0]].type, operands);
        }
        }
    }

    llvm::Value* address(const Instruction& i)
    {
        llvm::Value* element = b_.CreateGEP(scalar(i.type), parameters_[i.parameter], valueOf(i.operands[0]));
        return b_.CreateConstGEP1_64(scalar(i.type), element, i.offset);
    }

    llvm::Value* load(const Instruction& i)
    {
        if (i.uniform)
            return b_.CreateLoad(scalar(i.type), address(i));
        return b_.CreateMaskedGather(vector(i.type), address(i), llvm::Align(sizeOf(i.type)), mask_,
                                     llvm::Constant::getNullValue(vector(i.type)));
    }

    std::vector<llvm::Value*> rows(const Instruction& i)
    {
        llvm::Value* width = b_.getInt64(kernel_.parameters[i.parameter].rowWidth);
        std::vector<llvm::Value*> starts;
        starts.reserve(items_.size());
        for (llvm::Value* item : items_)
            starts.push_back(
                b_.CreateGEP(scalar(i.type), parameters_[i.parameter], b_.CreateMul(item, width)));
        return starts;
    }

    llvm::Value* loadRow(const Instruction& i)
    {
        const std::vector<llvm::Value*> starts = rows(i);
        return fromLanes(i.type, [&](int lane) {
            return b_.CreateLoad(scalar(i.type),
                                 b_.CreateGEP(scalar(i.type), starts[lane], valueOf(i.operands[0])));
        });
    }

    llvm::Value* slot(llvm::Value* index, std::int64_t offset)
    {
        llvm::Type* type = vector(kernel_.scratchType);
        return b_.CreateConstGEP1_64(type, b_.CreateGEP(type, function_->getArg(3), index), offset);
    }

    // Volatile, so that a value read twice is not kept in a register, and then spilled, in between.
    llvm::Value* loadSlot(llvm::Value* place)
    {
        return b_.CreateLoad(vector(kernel_.scratchType), place, true);
    }

    void storeScratch(const Instruction& i)
    {
        llvm::Value* place = slot(valueOf(i.operands[0]), i.offset);
        llvm::Value* value = vectorOf(i.operands[1]);
        b_.CreateStore(mask_ ? b_.CreateSelect(mask_, value, loadSlot(place)) : value, place, true);
    }

    // Asks for a line that will be written soon, which another core may hold. It cannot fault.
    void prefetch(llvm::Value* base, std::int64_t bytes)
    {
        b_.CreateIntrinsic(llvm::Intrinsic::prefetch, {b_.getPtrTy()},
                           {b_.CreateConstGEP1_64(b_.getInt8Ty(), base, bytes), b_.getInt32(1),
                            b_.getInt32(3), b_.getInt32(1)});
    }

    void storeRow(const Instruction& i)
    {
        std::vector<llvm::Value*> columns;
        columns.reserve(i.operands.size());
        for (const Value operand : i.operands)
            columns.push_back(vectorOf(operand));
        const std::vector<llvm::Value*> starts = rows(i);
        const int bytes = lanes_ * static_cast<int>(columns.size() * sizeOf(i.type));
        for (int offset = 0; offset < bytes && bytes >= cacheLine; offset += cacheLine)
            prefetch(starts[0], 2 * bytes + offset);
        storeColumns(b_, starts, b_.getInt64(0), columns);
    }

    void storeScratchRow(const Instruction& i)
    {
        const std::vector<llvm::Value*> starts = rows(i);
        const int width = kernel_.parameters[i.parameter].rowWidth;
        const auto copy = [&](llvm::Value* column, int count) {
            std::vector<llvm::Value*> columns(count);
            for (int k = 0; k < count; ++k)
                columns[k] = loadSlot(slot(column, i.offset + k));
            for (llvm::Value* start : starts)
                prefetch(b_.CreateGEP(scalar(i.type), start, column), lanes_ * width * sizeOf(i.type));
            storeColumns(b_, starts, column, columns);
        };
        const int step = std::max(lanes_, static_cast<int>(cacheLine / sizeOf(i.type)));
        const int whole = width - width % step;
        if (whole > 0)
            countedLoop(b_.getInt64(0), b_.getInt64(whole), step,
                        [&](llvm::Value* column) { copy(column, step); });
        if (whole < width)
            copy(b_.getInt64(whole), width - whole);
    }

    void loop(const Instruction& i)
    {
        const auto shaped = [&](llvm::Value* x) { return i.uniform ? x : spread(x); };
        llvm::Value* outerMask = mask_;
        llvm::Value* count = shaped(valueOf(i.operands[0]));
        llvm::BasicBlock* before = b_.GetInsertBlock();
        llvm::BasicBlock* top = continueInNewBlock();
        const auto carry = [&](llvm::Value* initial) {
            llvm::PHINode* phi = b_.CreatePHI(initial->getType(), 2);
            phi->addIncoming(initial, before);
            return phi;
        };
        llvm::PHINode* index = carry(b_.getInt32(0));
        llvm::PHINode* going = carry(!i.uniform && mask_ ? mask_ : shaped(b_.getTrue()));
        std::vector<llvm::PHINode*> state;
        for (std::size_t k = 2; k < i.operands.size(); k += 2)
            values_[i.operands[k].id] = state.emplace_back(carry(valueOf(i.operands[k])));
        values_[i.regions[0].front().id] = index;

        const bool conditional = !i.uniform || valueOf(i.operands[1]) != b_.getTrue();
        llvm::Value* active = b_.CreateICmpSLT(shaped(index), count);
        if (conditional)
            active = b_.CreateAnd(active, going);
        llvm::BasicBlock* body = newBlock("body");
        llvm::BasicBlock* after = newBlock("after");
        b_.CreateCondBr(i.uniform ? active : b_.CreateOrReduce(active), body, after);

        b_.SetInsertPoint(body);
        if (!i.uniform)
            mask_ = active;
        lower(i.regions[0]);
        for (std::size_t k = 0; k < state.size(); ++k) {
            llvm::Value* next = vectorOf(i.operands[2 * k + 3]);
            state[k]->addIncoming(i.uniform ? next : b_.CreateSelect(active, next, state[k]),
                                  b_.GetInsertBlock());
        }
        going->addIncoming(conditional ? b_.CreateAnd(active, shaped(valueOf(i.operands[1]))) : b_.getTrue(),
                           b_.GetInsertBlock());
        index->addIncoming(b_.CreateAdd(index, b_.getInt32(1)), b_.GetInsertBlock());
        b_.CreateBr(top);
        mask_ = outerMask;
        b_.SetInsertPoint(after);
    }

    void switchOn(const Instruction& i)
    {
        llvm::BasicBlock* never = newBlock("never");
        llvm::BasicBlock* after = newBlock("after");
        llvm::SwitchInst* branch = b_.CreateSwitch(valueOf(i.operands[0]), never, i.regions.size());
        for (std::size_t k = 0; k < i.regions.size(); ++k) {
            b_.SetInsertPoint(newBlock("case"));
            branch->addCase(b_.getInt32(k), b_.GetInsertBlock());
            lower(i.regions[k]);
            b_.CreateBr(after);
        }
        b_.SetInsertPoint(never);
        b_.CreateUnreachable();
        b_.SetInsertPoint(after);
    }

    const kernel::Kernel& kernel_;
    const VectorUnit& unit_;
    int lanes_;
    llvm::IRBuilder<> b_;
    llvm::Function* function_ = nullptr;
    std::vector<llvm::Value*> values_;
    std::vector<llvm::Value*> parameters_;
    std::vector<llvm::Value*> items_; // each lane's work item
    llvm::Value* mask_ = nullptr;     // null while all lanes are active
};

} // namespace

void lower(const kernel::Kernel& kernel, const VectorUnit& unit, llvm::Module& module)
{
    Lowering(kernel, unit, module).run();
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

} // namespace tessera::host
