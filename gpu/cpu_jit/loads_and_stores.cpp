#include "gpu/cpu_jit/loads_and_stores.h"

#include "gpu/cpu_jit/vector_arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace tessera::cpu_jit {
namespace {

using kernel::Instruction;
using kernel::Op;
using kernel::Value;

class Access {
public:
    Access(Step& step, Value value)
        : step_(step), b_(step.b), value_(value), i_(step.kernel[value]),
          element_(i_.type == Type::Bool ? b_.getInt8Ty() : step.scalar(i_.type)),
          vector_(llvm::FixedVectorType::get(element_, step.lanes)), alignment_(sizeOf(i_.type))
    {
    }

    void run()
    {
        switch (i_.op) {
        case Op::Load: return load();
        case Op::Store: return store();
        case Op::LoadPart: return loadPart();
        case Op::StoreParts: return storeParts();
        case Op::LoadRow: return forEachWay([&](int way) { step_.set(value_, way, loadRow(way)); });
        case Op::StoreRow: return forEachWay([&](int way) { storeRow(way); });
        case Op::ScratchLoad: return loadScratch();
        case Op::ScratchStore: return storeScratch();
        default: return forEachWay([&](int way) { storeScratchRow(way); });
        }
    }

private:
    static constexpr int cacheLine = 64;
    static constexpr int readAhead = 8192; // bytes; the hardware alone falls a quarter short of the bandwidth

    using Vectors = std::vector<llvm::Value*>;
    using WayAccess = std::function<llvm::Value*(int way)>;

    void forEachWay(const std::function<void(int)>& body) const
    {
        for (int way = 0; way < step_.ways; ++way)
            body(way);
    }

    llvm::Value* first() { return step_.firstOf(i_.operands[0]); }

    bool loads() const { return i_.op == Op::Load || i_.op == Op::LoadPart; }
    bool isOfParts() const { return i_.op == Op::LoadPart || i_.op == Op::StoreParts; }

    llvm::Value* address(llvm::Value* index, std::int64_t offset = 0)
    {
        if (isOfParts())
            index = b_.CreateAdd(index, index);
        return b_.CreateConstGEP1_64(element_, b_.CreateGEP(element_, step_.parameters[i_.parameter], index),
                                     i_.offset + offset);
    }

    llvm::Value* addresses(int way) { return address(step_.vectorOf(i_.operands[0], way)); }
    llvm::Value* startOf(int way) { return address(step_.firstOfRising(i_.operands[0]), way * step_.lanes); }

    llvm::Value* lanesUpTo(llvm::Value* last, int way)
    {
        return b_.CreateICmpSLE(step_.laneNumbers(way), b_.CreateVectorSplat(step_.lanes, last));
    }

    // Takes whole vectors where the index allows it, a part of each at the end of a row, and else one
    // element at a time.
    Vectors byCourse(const WayAccess& whole, const WayAccess& part, const WayAccess& single)
    {
        const auto all = [&](const WayAccess& access) {
            Vectors results;
            forEachWay([&](int way) { results.push_back(access(way)); });
            return results;
        };
        const Step::Course course = step_.courseOf(i_.operands[0]);
        if (step_.masks[0] || course == Step::Course::Irregular || course == Step::Course::Uniform)
            return all(single);
        llvm::BasicBlock* usual = step_.newBlock("whole");
        llvm::BasicBlock* after = step_.newBlock("after");
        llvm::BasicBlock* rare = step_.newBlock("apart");
        b_.CreateCondBr(step_.isConsecutive(i_.operands[0]), usual, rare,
                        llvm::MDBuilder(b_.getContext()).createBranchWeights(1000, 1));
        b_.SetInsertPoint(usual);
        Vectors results = all(whole);
        b_.CreateBr(after);
        b_.SetInsertPoint(rare);
        const std::optional<Stretch::Line> line = step_.lineOf(i_.operands[0]);
        const bool inPart =
            course == Step::Course::Consecutive || (line && !line->mayFall && i_.op == Op::Load);
        const Vectors others = all(inPart ? part : single);
        b_.CreateBr(after);
        b_.SetInsertPoint(after);
        for (int way = 0; way < step_.ways && loads(); ++way) {
            llvm::PHINode* merged = b_.CreatePHI(vector_, 2);
            merged->addIncoming(results[way], usual);
            merged->addIncoming(others[way], rare);
            results[way] = merged;
        }
        return results;
    }

    llvm::Value* fromStored(llvm::Value* x) { return i_.type == Type::Bool ? b_.CreateIsNotNull(x) : x; }

    // Down a column, as for a transpose, a load for each lane is much faster than a gather.
    llvm::Value* gather(int way)
    {
        if (step_.masks[way] || step_.courseOf(i_.operands[0]) != Step::Course::Piecewise ||
            !step_.isAffine(i_.operands[0]))
            return b_.CreateMaskedGather(vector_, addresses(way), alignment_, step_.masks[way],
                                         llvm::Constant::getNullValue(vector_));
        llvm::Value* all = llvm::PoisonValue::get(vector_);
        for (int lane = 0; llvm::Value * index : step_.inLanes(i_.operands[0], way))
            all = b_.CreateInsertElement(all, b_.CreateLoad(element_, address(index)), lane++);
        return all;
    }

    void load()
    {
        if (i_.uniform)
            return step_.set(value_, 0, fromStored(b_.CreateLoad(element_, address(first()))));
        const Vectors results = byCourse(
            [&](int way) {
                if (way * step_.lanes * sizeOf(i_.type) % cacheLine == 0)
                    prefetch(startOf(way), readAhead, false);
                return b_.CreateAlignedLoad(vector_, startOf(way), alignment_);
            },
            [&](int way) {
                // An index that stays the same along its stretch loads no lane but the last.
                const std::optional<Stretch::Line> line = step_.lineOf(i_.operands[0]);
                llvm::Value* rises = line ? step_.rises(*line) : b_.getTrue();
                llvm::Value* toLast = b_.CreateSelect(rises, step_.later(), b_.getInt64(0));
                llvm::Value* last = b_.CreateLoad(element_, address(b_.CreateAdd(first(), toLast)));
                return b_.CreateMaskedLoad(vector_, address(first(), way * step_.lanes), alignment_,
                                           lanesUpTo(toLast, way), b_.CreateVectorSplat(step_.lanes, last));
            },
            [&](int way) { return gather(way); });
        forEachWay([&](int way) { step_.set(value_, way, fromStored(results[way])); });
    }

    void store()
    {
        Vectors stored;
        forEachWay([&](int way) {
            stored.push_back(b_.CreateZExtOrBitCast(step_.vectorOf(i_.operands[1], way), vector_));
        });
        byCourse([&](int way) { return b_.CreateAlignedStore(stored[way], startOf(way), alignment_); },
                 [&](int way) {
                     return b_.CreateMaskedStore(stored[way], startOf(way), alignment_,
                                                 lanesUpTo(step_.later(), way));
                 },
                 [&](int way) {
                     return b_.CreateMaskedScatter(stored[way], addresses(way), alignment_, step_.masks[way]);
                 });
    }

    // The parts of a way's complex numbers, as they lie in memory.
    llvm::Value* startOfParts(int way)
    {
        return address(step_.firstOfRising(i_.operands[0]), 2 * way * step_.lanes - i_.offset);
    }

    void loadPart()
    {
        if (i_.uniform)
            return load();
        const auto apart = [&](int way) { return gather(way); };
        const auto together = [&](int way) {
            llvm::Value* both = b_.CreateAlignedLoad(llvm::FixedVectorType::get(element_, 2 * step_.lanes),
                                                     startOfParts(way), alignment_);
            return b_.CreateShuffleVector(both, llvm::createStrideMask(i_.offset, 2, step_.lanes));
        };
        const Vectors results = byCourse(together, apart, apart);
        forEachWay([&](int way) { step_.set(value_, way, results[way]); });
    }

    void storeParts()
    {
        const auto part = [&](int k, int way) { return step_.vectorOf(i_.operands[1 + k], way); };
        const auto apart = [&](int way) {
            b_.CreateMaskedScatter(part(0, way), addresses(way), alignment_, step_.masks[way]);
            return b_.CreateMaskedScatter(part(1, way), b_.CreateConstGEP1_64(element_, addresses(way), 1),
                                          alignment_, step_.masks[way]);
        };
        const auto together = [&](int way) {
            llvm::Value* both = b_.CreateShuffleVector(part(0, way), part(1, way),
                                                       llvm::createInterleaveMask(step_.lanes, 2));
            return b_.CreateAlignedStore(both, startOfParts(way), alignment_);
        };
        byCourse(together, apart, apart);
    }

    int rowWidth() const { return step_.kernel.parameters[i_.parameter].rowWidth; }

    Vectors rows(int way)
    {
        Vectors starts(step_.lanes);
        for (int lane = 0; lane < step_.lanes; ++lane)
            starts[lane] = b_.CreateGEP(element_, step_.parameters[i_.parameter],
                                        b_.CreateMul(step_.itemOf(way, lane), b_.getInt64(rowWidth())));
        return starts;
    }

    llvm::Value* loadRow(int way)
    {
        llvm::Value* result = llvm::PoisonValue::get(vector_);
        for (int lane = 0; llvm::Value * start : rows(way))
            result = b_.CreateInsertElement(
                result, b_.CreateLoad(element_, b_.CreateGEP(element_, start, first())), lane++);
        return result;
    }

    // A slot holds a vector for each way.
    llvm::Value* slot(llvm::Value* index, std::int64_t offset)
    {
        llvm::Type* type = llvm::ArrayType::get(vector_, step_.ways);
        return b_.CreateConstGEP1_64(type, b_.CreateGEP(type, step_.scratch, index), offset);
    }

    llvm::Value* inSlot(llvm::Value* place, int way) { return b_.CreateConstGEP1_64(vector_, place, way); }

    // Volatile, so that a value read twice is not kept in a register, and then spilled, in between.
    llvm::Value* loadSlot(llvm::Value* place, int way)
    {
        return b_.CreateLoad(vector_, inSlot(place, way), true);
    }

    void loadScratch()
    {
        llvm::Value* place = slot(first(), i_.offset);
        forEachWay([&](int way) { step_.set(value_, way, loadSlot(place, way)); });
    }

    void storeScratch()
    {
        llvm::Value* place = slot(first(), i_.offset);
        forEachWay([&](int way) {
            llvm::Value* value = step_.vectorOf(i_.operands[1], way);
            llvm::Value* mask = step_.masks[way];
            b_.CreateStore(mask ? b_.CreateSelect(mask, value, loadSlot(place, way)) : value,
                           inSlot(place, way), true);
        });
    }

    // Asks for a line that will be needed soon, which another core may hold. It cannot fault.
    void prefetch(llvm::Value* base, std::int64_t bytes, bool forWriting = true)
    {
        b_.CreateIntrinsic(llvm::Intrinsic::prefetch, {b_.getPtrTy()},
                           {b_.CreateConstGEP1_64(b_.getInt8Ty(), base, bytes), b_.getInt32(forWriting),
                            b_.getInt32(3), b_.getInt32(1)});
    }

    void storeRow(int way)
    {
        Vectors columns;
        columns.reserve(i_.operands.size());
        for (const Value operand : i_.operands)
            columns.push_back(step_.vectorOf(operand, way));
        const Vectors starts = rows(way);
        const int bytes = step_.lanes * static_cast<int>(columns.size() * sizeOf(i_.type));
        for (int offset = 0; offset < bytes && bytes >= cacheLine; offset += cacheLine)
            prefetch(starts[0], 2 * bytes + offset);
        storeColumns(b_, starts, b_.getInt64(0), columns);
    }

    void storeScratchRow(int way)
    {
        const Vectors starts = rows(way);
        const int width = rowWidth();
        const auto copy = [&](llvm::Value* column, int count) {
            Vectors columns(count);
            for (int k = 0; k < count; ++k)
                columns[k] = loadSlot(slot(column, i_.offset + k), way);
            for (llvm::Value* start : starts)
                prefetch(b_.CreateGEP(element_, start, column), step_.lanes * width * sizeOf(i_.type));
            storeColumns(b_, starts, column, columns);
        };
        const int block = std::max(step_.lanes, static_cast<int>(cacheLine / sizeOf(i_.type)));
        const int whole = width - width % block;
        if (whole > 0)
            step_.countedLoop(b_.getInt64(0), b_.getInt64(whole), block,
                              [&](llvm::Value* column) { copy(column, block); });
        if (whole < width)
            copy(b_.getInt64(whole), width - whole);
    }

    Step& step_;
    llvm::IRBuilder<>& b_;
    Value value_;
    const Instruction& i_;
    llvm::Type* element_; // as it is stored
    llvm::Type* vector_;
    llvm::Align alignment_;
};

} // namespace

void lowerAccess(Step& step, Value value)
{
    Access(step, value).run();
}

} // namespace tessera::cpu_jit
