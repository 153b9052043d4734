#pragma once

#include "gpu/cpu_jit/stretch.h"
#include "gpu/cpu_jit/vector_unit.h"

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <vector>

namespace tessera::cpu_jit {

/// The kernel's values in one step of the loop over items, which runs `ways` vectors of `lanes` items.
///
/// A uniform value is an LLVM scalar, and any other a vector for each way. Lanes past the row's last item
/// repeat it, so they read and write what it does and need no mask. Only a loop that lanes leave at
/// different times has one.
class Step {
public:
    Step(const kernel::Kernel& source, const VectorUnit& vectorUnit, llvm::Function& target);

    const kernel::Kernel& kernel;
    const VectorUnit& unit;
    const int lanes;
    const int ways;
    llvm::Function& function;
    llvm::IRBuilder<> b;
    llvm::Value* scratch;
    std::vector<llvm::Value*> parameters;
    std::vector<llvm::Value*> masks; // for each way; null while all lanes are active

    llvm::Type* scalar(Type type);
    llvm::Type* vector(Type type);
    llvm::BasicBlock* newBlock(const char* name);
    llvm::BasicBlock* continueInNewBlock();

    /// for (i = begin; i < end; i += step) body(i), where begin < end.
    void countedLoop(llvm::Value* begin, llvm::Value* end, int step,
                     const std::function<void(llvm::Value*)>& body);

    /// Starts a stretch of a grid's row, and gives the column after its last.
    llvm::Value* beginStretch(llvm::Value* item, llvm::Value* column, llvm::Value* end);
    /// A regular value as a line in the present stretch, if it is one.
    std::optional<Stretch::Line> lineOf(kernel::Value value);
    /// Whether such a line rises.
    llvm::Value* rises(const Stretch::Line& line);

    /// Starts a step at an item and its column, with `later` more items to come in the row.
    void begin(llvm::Value* item, llvm::Value* column, llvm::Value* later);

    /// Whether no lane repeats another's item.
    llvm::Value* isFull() { return b.CreateICmpSGE(later_, b.getInt64(lanes * ways - 1)); }
    llvm::Value* later() const { return later_; }
    llvm::Value* itemOf(int way, int lane) const { return items_[way * lanes + lane]; }

    /// The way's lanes, as numbers from the step's first.
    llvm::Constant* laneNumbers(int way);

    /// The block in which a value is worked out if that is not where the kernel has it, or else null.
    void setHome(kernel::Value value, llvm::BasicBlock* home) { homes_[value.id] = home; }
    llvm::BasicBlock* homeOf(kernel::Value value) const { return homes_[value.id]; }

    void set(kernel::Value value, int way, llvm::Value* result) { values_[value.id * ways + way] = result; }
    llvm::Value* scalarOf(kernel::Value value);
    llvm::Value* vectorOf(kernel::Value value, int way);

    /// How an index varies from lane to lane. All but the last kind are worked out only where they are used.
    enum class Course : std::uint8_t {
        Uniform,
        Consecutive,
        Piecewise, // linear in the lane, between the places where a comparison changes its answer
        Irregular,
    };
    Course courseOf(kernel::Value value) const { return courses_[value.id]; }

    /// A regular value in the step's first lane.
    llvm::Value* firstOf(kernel::Value value);

    /// The same for an index that is known to rise by one from lane to lane, which takes less work.
    llvm::Value* firstOfRising(kernel::Value index);
    /// Whether an index is a uniform number plus a uniform multiple of the lane's.
    bool isAffine(kernel::Value index) const;
    /// Such an index in each lane of a way, as scalars.
    std::vector<llvm::Value*> inLanes(kernel::Value index, int way);
    /// Whether a regular index rises by one from each lane of a full step to the next.
    llvm::Value* isConsecutive(kernel::Value index);

private:
    using Known = std::map<std::int32_t, llvm::Value*>;

    Course classify(const kernel::Instruction& i) const;
    llvm::Value* expand(kernel::Value value, llvm::Value* offset, Known& known);

    std::vector<llvm::Value*> values_;
    std::vector<llvm::Value*> splats_; // of values with a home
    std::vector<llvm::BasicBlock*> homes_;
    std::vector<Course> courses_;
    std::optional<Stretch> stretch_;
    llvm::Value* item_ = nullptr;
    llvm::Value* column_ = nullptr;
    llvm::Value* later_ = nullptr;
    std::vector<llvm::Value*> items_;   // each lane's
    std::vector<llvm::Value*> offsets_; // of each way's items from the first
};

} // namespace tessera::cpu_jit
