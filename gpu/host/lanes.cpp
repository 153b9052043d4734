#include "gpu/host/lanes.h"

#include <llvm/IR/Module.h>

#include <bit>
#include <numeric>

namespace tessera::host {
namespace {

using kernel::Op;

int lanesOf(const llvm::Value* vector)
{
    return static_cast<int>(llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements());
}

// `count` lanes from `first` on, wrapping around.
llvm::Value* slice(llvm::IRBuilder<>& b, llvm::Value* vector, int first, int count)
{
    std::vector<int> mask(count);
    for (int k = 0; k < count; ++k)
        mask[k] = (first + k) % lanesOf(vector);
    return b.CreateShuffleVector(vector, mask);
}

llvm::Value* callSleef(llvm::IRBuilder<>& b, const VectorUnit& unit, const kernel::Instruction& i,
                       std::span<llvm::Value* const> operands)
{
    const int full = unit.bytes / static_cast<int>(sizeOf(i.type));
    std::vector<llvm::Value*> arguments;
    for (llvm::Value* x : operands)
        arguments.push_back(i.uniform ? b.CreateVectorSplat(full, x) : slice(b, x, 0, full));
    llvm::Type* type = arguments[0]->getType();
    auto* signature = llvm::FunctionType::get(type, std::vector(arguments.size(), type), false);
    llvm::Module* module = b.GetInsertBlock()->getModule();
    llvm::Value* result =
        b.CreateCall(module->getOrInsertFunction(unit.functionName(i.op, i.type), signature), arguments);
    return i.uniform ? b.CreateExtractElement(result, std::uint64_t{0})
                     : slice(b, result, 0, lanesOf(operands[0]));
}

llvm::Value* convert(llvm::IRBuilder<>& b, llvm::Value* x, Type from, Type to)
{
    llvm::Type* target = x->getType()->getWithNewType(scalarType(b.getContext(), to));
    llvm::Value* zero = llvm::Constant::getNullValue(x->getType());
    if (to == Type::Bool)
        return isReal(from) ? b.CreateFCmpUNE(x, zero) : b.CreateICmpNE(x, zero);
    const auto cast = llvm::CastInst::getCastOpcode(x, from != Type::Bool, target, true);
    llvm::Value* result = b.CreateCast(cast, x, target);
    return isReal(from) && !isReal(to) ? b.CreateFreeze(result) : result;
}

// A divisor of 0 or -1 could trap.
llvm::Value* divide(llvm::IRBuilder<>& b, llvm::Value* x, llvm::Value* y)
{
    llvm::Value* one = llvm::ConstantInt::get(y->getType(), 1);
    return b.CreateSDiv(x, b.CreateSelect(b.CreateICmpULE(b.CreateAdd(y, one), one), one, y));
}

// Swaps bit `step` of the vector's number with that bit of the lane's number.
void exchange(llvm::IRBuilder<>& b, std::vector<llvm::Value*>& vectors, int step)
{
    const int lanes = lanesOf(vectors[0]);
    std::vector<int> low(lanes);
    std::vector<int> high(lanes);
    for (int lane = 0; lane < lanes; ++lane) {
        low[lane] = lane & step ? lanes + lane - step : lane;
        high[lane] = low[lane] + step;
    }
    for (std::size_t k = 0; k < vectors.size(); ++k)
        if (!(k & step)) {
            llvm::Value* first = vectors[k];
            vectors[k] = b.CreateShuffleVector(first, vectors[k + step], low);
            vectors[k + step] = b.CreateShuffleVector(first, vectors[k + step], high);
        }
}

} // namespace

llvm::Type* scalarType(llvm::LLVMContext& context, Type type)
{
    switch (type) {
    case Type::Bool: return llvm::Type::getInt1Ty(context);
    case Type::I32: return llvm::Type::getInt32Ty(context);
    case Type::I64: return llvm::Type::getInt64Ty(context);
    case Type::F32: return llvm::Type::getFloatTy(context);
    default: return llvm::Type::getDoubleTy(context);
    }
}

llvm::Value* lowerArithmetic(llvm::IRBuilder<>& b, const VectorUnit& unit, const kernel::Instruction& i,
                             Type from, std::span<llvm::Value* const> x)
{
    const bool real = isReal(from);
    switch (i.op) {
    case Op::Add: return real ? b.CreateFAdd(x[0], x[1]) : b.CreateAdd(x[0], x[1]);
    case Op::Sub: return real ? b.CreateFSub(x[0], x[1]) : b.CreateSub(x[0], x[1]);
    case Op::Mul: return real ? b.CreateFMul(x[0], x[1]) : b.CreateMul(x[0], x[1]);
    case Op::Div: return real ? b.CreateFDiv(x[0], x[1]) : divide(b, x[0], x[1]);
    case Op::Neg: return real ? b.CreateFNeg(x[0]) : b.CreateNeg(x[0]);
    case Op::Fma: return b.CreateIntrinsic(llvm::Intrinsic::fmuladd, {x[0]->getType()}, {x[0], x[1], x[2]});
    case Op::Less: return real ? b.CreateFCmpOLT(x[0], x[1]) : b.CreateICmpSLT(x[0], x[1]);
    case Op::LessEqual: return real ? b.CreateFCmpOLE(x[0], x[1]) : b.CreateICmpSLE(x[0], x[1]);
    case Op::Equal: return real ? b.CreateFCmpOEQ(x[0], x[1]) : b.CreateICmpEQ(x[0], x[1]);
    case Op::And: return b.CreateAnd(x[0], x[1]);
    case Op::Or: return b.CreateOr(x[0], x[1]);
    case Op::Xor: return b.CreateXor(x[0], x[1]);
    case Op::ShiftLeft: return b.CreateShl(x[0], x[1]);
    case Op::ShiftRight: return b.CreateLShr(x[0], x[1]);
    case Op::Reinterpret:
        return b.CreateBitCast(x[0], x[0]->getType()->getWithNewType(scalarType(b.getContext(), i.type)));
    case Op::Not: return b.CreateNot(x[0]);
    case Op::Select: return b.CreateSelect(x[0], x[1], x[2]);
    case Op::Convert: return convert(b, x[0], from, i.type);
    case Op::Abs: return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x[0]);
    case Op::Sqrt: return b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x[0]);
    case Op::Floor: return b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, x[0]);
    case Op::Ceil: return b.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, x[0]);
    case Op::Trunc: return b.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, x[0]);
    case Op::Rint: return b.CreateUnaryIntrinsic(llvm::Intrinsic::rint, x[0]);
    case Op::Fmod: return b.CreateFRem(x[0], x[1]); // SLEEF's gives NaN where the quotient overflows
    default: return callSleef(b, unit, i, x);
    }
}

void storeColumns(llvm::IRBuilder<>& b, std::span<llvm::Value* const> rows, llvm::Value* column,
                  std::span<llvm::Value* const> columns)
{
    llvm::Type* element = columns[0]->getType()->getScalarType();
    const llvm::Align alignment(element->getScalarSizeInBits() / 8);
    for (std::size_t done = 0; done < columns.size();) {
        // After the exchanges, vector k holds `width` columns of lane k, then of lane k + width, and so on.
        const int width = static_cast<int>(std::bit_floor(std::min(rows.size(), columns.size() - done)));
        std::vector<llvm::Value*> vectors(columns.begin() + done, columns.begin() + done + width);
        for (int step = 1; step < width; step *= 2)
            exchange(b, vectors, step);
        for (int lane = 0; lane < std::ssize(rows); ++lane) {
            llvm::Value* address =
                b.CreateConstGEP1_64(element, b.CreateGEP(element, rows[lane], column), done);
            b.CreateAlignedStore(slice(b, vectors[lane % width], lane - lane % width, width), address,
                                 alignment, true);
        }
        done += width;
    }
}

} // namespace tessera::host
