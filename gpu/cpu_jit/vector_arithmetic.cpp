#include "gpu/cpu_jit/vector_arithmetic.h"

#include <llvm/IR/Module.h>

#include <bit>
#include <llvm/Analysis/VectorUtils.h>
#include <numbers>
#include <numeric>

namespace tessera::cpu_jit {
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

// SLEEF's pow overflows early, for results within a millionth of the largest number. This calls it, and takes
// the square of half the power wherever it gives infinity.
llvm::FunctionCallee powUpToLargest(llvm::Module& module, llvm::FunctionCallee plain)
{
    const std::string name = plain.getCallee()->getName().str() + "_to_largest";
    if (llvm::Function* known = module.getFunction(name))
        return known;
    auto* function =
        llvm::Function::Create(plain.getFunctionType(), llvm::Function::InternalLinkage, name, module);
    const auto block = [&] { return llvm::BasicBlock::Create(module.getContext(), "", function); };
    llvm::IRBuilder<> b(block());
    llvm::Value* x = function->getArg(0);
    llvm::Value* y = function->getArg(1);
    llvm::Value* power = b.CreateCall(plain, {x, y});
    llvm::Value* half = llvm::ConstantFP::get(y->getType(), 0.5);
    const auto size = [&](llvm::Value* z) { return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, z); };
    llvm::Value* overflows =
        b.CreateAnd(b.CreateFCmpOEQ(size(power), llvm::ConstantFP::getInfinity(x->getType())),
                    b.CreateFCmpOGT(size(y), half)); // half of a tiny one could be 0
    llvm::BasicBlock* done = block();
    llvm::BasicBlock* again = block();
    b.CreateCondBr(b.CreateOrReduce(overflows), again, done);
    b.SetInsertPoint(done);
    b.CreateRet(power);
    b.SetInsertPoint(again);
    llvm::Value* root = b.CreateCall(plain, {size(x), b.CreateFMul(y, half)});
    llvm::Value* square = b.CreateBinaryIntrinsic(llvm::Intrinsic::copysign, b.CreateFMul(root, root), power);
    b.CreateRet(b.CreateSelect(overflows, square, power));
    return function;
}

llvm::Value* callSleef(llvm::IRBuilder<>& b, const VectorUnit& unit, const kernel::Instruction& i,
                       std::span<llvm::Value* const> operands)
{
    const int full = unit.bytes / static_cast<int>(sizeOf(i.type));
    llvm::Type* type = llvm::FixedVectorType::get(operands[0]->getType()->getScalarType(), full);
    auto* signature = llvm::FunctionType::get(type, std::vector(operands.size(), type), false);
    llvm::Module& module = *b.GetInsertBlock()->getModule();
    llvm::FunctionCallee function = module.getOrInsertFunction(unit.functionName(i.op, i.type), signature);
    if (i.op == kernel::Op::Pow) {
        function = powUpToLargest(module, function);
        llvm::cast<llvm::Function>(function.getCallee())
            ->addFnAttrs(llvm::AttrBuilder(b.getContext(),
                                           b.GetInsertBlock()->getParent()->getAttributes().getFnAttrs()));
    }

    const bool single = !operands[0]->getType()->isVectorTy();
    const int lanes = single ? 1 : lanesOf(operands[0]);
    std::vector<llvm::Value*> results;
    for (int first = 0; first < lanes; first += full) {
        std::vector<llvm::Value*> arguments;
        for (llvm::Value* x : operands)
            arguments.push_back(single ? b.CreateVectorSplat(full, x) : slice(b, x, first, full));
        results.push_back(b.CreateCall(function, arguments));
    }
    if (single)
        return b.CreateExtractElement(results[0], std::uint64_t{0});
    return lanes > full ? llvm::concatenateVectors(b, results) : slice(b, results[0], 0, lanes);
}

// exp(x) = 2^k exp(r), with r = x - k ln 2 within 0.35, where the series to r^13 is exact to 0.04 units in
// the last place. In line, it keeps its constants and the kernel's values in registers, which a call loses.
class Exponential {
public:
    Exponential(llvm::IRBuilder<>& b, llvm::Type* type) : b_(b), type_(type) {}

    llvm::Value* exp(llvm::Value* x)
    {
        x = atMost(710, x);
        reduce(b_.CreateSelect(b_.CreateFCmpOGT(number(-750), x), number(-750), x));
        // 2^k in two factors, each of which is a normal number.
        llvm::Value* first = bitsOf(fma(k_, number(0.5), number(rounder + bias)));
        llvm::Value* y = b_.CreateFMul(b_.CreateFAdd(rest_, number(1)), powerOfTwo(first));
        return b_.CreateFMul(y, powerOfTwo(b_.CreateSub(bitsOf(whole_), first)));
    }

    // tanh |x| = e / (e + 2) with e = exp(2 |x|) - 1, which is right to 3 units in the last place.
    llvm::Value* tanh(llvm::Value* x)
    {
        llvm::Value* size = atMost(20, b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x));
        reduce(b_.CreateFAdd(size, size));
        llvm::Value* scale = powerOfTwo(bitsOf(b_.CreateFAdd(k_, number(rounder + bias))));
        llvm::Value* e = fma(scale, rest_, b_.CreateFSub(scale, number(1)));
        return b_.CreateBinaryIntrinsic(llvm::Intrinsic::copysign,
                                        b_.CreateFDiv(e, b_.CreateFAdd(e, number(2))), x);
    }

private:
    static constexpr double rounder = 0x1.8p52; // adding it leaves a whole number in the low bits
    static constexpr int bias = 1023;

    llvm::Value* number(double value) const { return llvm::ConstantFP::get(type_, value); }
    llvm::Value* atMost(double most, llvm::Value* x)
    {
        return b_.CreateSelect(b_.CreateFCmpOLT(number(most), x), number(most), x);
    }
    llvm::Value* bitsOf(llvm::Value* x)
    {
        return b_.CreateBitCast(x, type_->getWithNewType(b_.getInt64Ty()));
    }
    llvm::Value* powerOfTwo(llvm::Value* biased) { return b_.CreateBitCast(b_.CreateShl(biased, 52), type_); }
    llvm::Value* fma(llvm::Value* p, llvm::Value* q, llvm::Value* sum)
    {
        return b_.CreateIntrinsic(llvm::Intrinsic::fma, {type_}, {p, q, sum});
    }

    void reduce(llvm::Value* x)
    {
        constexpr double ln2Rest = 2.3190468138462996e-17; // what the nearest double leaves of ln 2
        whole_ = fma(x, number(std::numbers::log2e), number(rounder + 2 * bias));
        k_ = b_.CreateFSub(whole_, number(rounder + 2 * bias));
        llvm::Value* r = fma(k_, number(-ln2Rest), fma(k_, number(-std::numbers::ln2), x));

        // The terms from r^2 on, as a polynomial in r^2 whose coefficients are linear in r.
        llvm::Value* square = b_.CreateFMul(r, r);
        llvm::Value* series = nullptr;
        double factorial = 6227020800;
        for (int n = 13; n > 2; factorial /= n * (n - 1), n -= 2) {
            llvm::Value* pair = fma(r, number(1 / factorial), number(n / factorial));
            series = series ? fma(series, square, pair) : pair;
        }
        rest_ = fma(series, square, r);
    }

    llvm::IRBuilder<>& b_;
    llvm::Type* type_;
    llvm::Value* whole_ = nullptr; // has k + 2 bias in its low bits
    llvm::Value* k_ = nullptr;
    llvm::Value* rest_ = nullptr; // exp(r) - 1
};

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

// No vector unit divides integers, and few convert 64 bits. Adding 2^52 moves a whole number between the
// value of a double and its low bits, and the half keeps a quotient clear of the next whole number.
llvm::Value* quotient(llvm::IRBuilder<>& b, llvm::Value* x, llvm::Value* y)
{
    if (!x->getType()->isVectorTy())
        return divide(b, x, y);
    llvm::Type* real = x->getType()->getWithNewType(b.getDoubleTy());
    llvm::Value* offset = llvm::ConstantFP::get(real, 0x1p52);
    llvm::Value* offsetBits = b.CreateBitCast(offset, x->getType());
    const auto asReal = [&](llvm::Value* n) {
        return b.CreateFSub(b.CreateBitCast(b.CreateOr(n, offsetBits), real), offset);
    };
    llvm::Value* half = llvm::ConstantFP::get(real, 0.5);
    llvm::Value* lowered = b.CreateFSub(b.CreateFDiv(b.CreateFAdd(asReal(x), half), asReal(y)), half);
    llvm::Value* rounder = llvm::ConstantFP::get(real, 0x1.8p52);
    return b.CreateSub(b.CreateBitCast(b.CreateFAdd(lowered, rounder), x->getType()),
                       b.CreateBitCast(rounder, x->getType()));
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
    const bool inLine = i.type == Type::F64 && unit.fuses();
    switch (i.op) {
    case Op::Add: return real ? b.CreateFAdd(x[0], x[1]) : b.CreateAdd(x[0], x[1]);
    case Op::Sub: return real ? b.CreateFSub(x[0], x[1]) : b.CreateSub(x[0], x[1]);
    case Op::Mul: return real ? b.CreateFMul(x[0], x[1]) : b.CreateMul(x[0], x[1]);
    case Op::Div: return real ? b.CreateFDiv(x[0], x[1]) : divide(b, x[0], x[1]);
    case Op::Quotient: return quotient(b, x[0], x[1]);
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
    case Op::Exp: return inLine ? Exponential(b, x[0]->getType()).exp(x[0]) : callSleef(b, unit, i, x);
    case Op::Tanh: return inLine ? Exponential(b, x[0]->getType()).tanh(x[0]) : callSleef(b, unit, i, x);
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

} // namespace tessera::cpu_jit
