#pragma once

#include "core/device/device.h"
#include "core/kernel/rounds.h"
#include "core/series/routines.h"

#include <memory>

namespace tessera::series {

/// Thrown when a team's tables would be too long, so that each row must take one thread.
struct TooLongForATeam : std::exception {};

/// Arithmetic on parts that are too long to unroll. They live in blocks of scratch, and the kernel works
/// through a table of calls, switching on each to one of a few routines. The code therefore stays
/// small however long the series and the formula are. A team instead takes the steps by levels, in which none
/// depends on another, with a thread for each coefficient.
class Tape {
public:
    /// A part in scratch, or else in the table of numbers.
    struct Operand {
        int block = -1;
        int table = -1;
        int degree = 0;
        std::shared_ptr<const Support> support = std::make_shared<Support>();
    };

    /// Only the left operand may be in the table.
    struct Product {
        Operand left;
        Operand right;
        bool unit = false; // the left operand is the number 1
    };

    /// block = initial + the sum of the products, or else what `entrywise` makes of products[0].
    struct Step {
        int block = -1;
        int initial = -1; // in the table; zero if absent
        std::vector<Product> products{};
        std::optional<Routine::Kind> entrywise{};
        int level = 0; // for a team
    };

    Tape(Scalars& scalars, int variables) : scalars_(scalars), variables_(variables) {}

    /// A place for a part. Given an offset, it lies there and counts as a result; others share scratch.
    int newBlock(int degree, std::int64_t offset = -1);

    /// A new block that holds values computed outside the tape.
    int spill(int degree, std::vector<Scalar> values);

    void record(Step step);

    /// Makes the steps so far run at this point of the kernel.
    void flush();

    /// Brackets steps that the kernel repeats. Both flush, so call them outside and inside the loop.
    void beginLoop();
    void endLoop();

    /// Places the blocks and writes the code.
    void finish(const CodeBudget& budget);

private:
    struct Block {
        int degree;
        std::int64_t offset;
        bool needed = false;
        int born = -1; // in steps
        int dies = -1;
        int home = -1; // the earliest block whose place it takes over
    };
    struct Spill {
        int block;
        std::vector<Scalar> values;
    };
    struct Segment {
        std::vector<Spill> spills;
        int begin = 0;
        int end = 0;
        kernel::Value place;
    };

    int sizeOf(int block) const { return partSize(variables_, blocks_[block].degree); }
    int offsetOf(int block) const { return static_cast<int>(blocks_[blocks_[block].home].offset); }

    void markNeeded();
    void findLifetimes();
    void reuseInPlace();
    void place();
    void forEachCall(const Segment& segment, std::size_t limit,
                     const std::function<void(const Call&)>& visit) const;
    std::size_t chooseLimit(const CodeBudget& budget) const;
    void emitSpill(const Spill& spill);
    void emitCalls(const Segment& segment, std::size_t limit, kernel::BufferId table,
                   std::vector<std::int32_t>& rows);
    void writeSegments(const std::function<void(const Segment&)>& writeSteps);

    // In tape_rounds.cpp
    void sortByLevels();
    void addToRounds(const Step& step, kernel::Rounds& rounds);
    void addMeasure(const Step& step, kernel::Rounds& rounds);
    void writeForTeam();

    Scalars& scalars_;
    int variables_;
    std::vector<Block> blocks_;
    std::vector<Step> steps_;
    std::vector<Segment> segments_{1}; // the last is still open
    std::vector<std::pair<int, int>> loops_;
    std::vector<std::size_t> openLoops_;
    int zeros_ = -1; // where the table has a block's worth of them
};

} // namespace tessera::series
