#pragma once

#include "core/kernel/ir.h"

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>

namespace tessera::kernel {

/// A buffer parameter of the kernel being built.
struct BufferId {
    int parameter = -1;
};

/// Builds a kernel in program order. It folds constants and reuses equal values, and does no algebra
/// that could change a result. Misuse, such as mixing types, throws std::logic_error.
class Builder {
public:
    explicit Builder(Type scratchType = Type::F64);

    /// Sets Kernel::team, a power of two, before any loop is shared. Such a kernel is for a GPU.
    void formTeam(int threads) { kernel_.team = threads; }
    int team() const { return kernel_.team; }

    // Arguments are passed in the order of these calls; tables take none.
    BufferId input(std::string name, Type type, int rowWidth = 0);
    BufferId output(std::string name, Type type, int rowWidth = 0);
    Value scalar(std::string name, Type type);
    BufferId table(std::string name, Type type);

    /// Converts the values to the table's type.
    template <class T>
    void fillTable(BufferId table, std::span<const T> values);

    Value constant(Type type, double x);
    Value i32(std::int64_t n) { return constant(Type::I32, static_cast<double>(n)); }
    Value i64(std::int64_t n) { return constant(Type::I64, Cell{.integer = n}); }
    Value constant(Type type, Cell cell);
    Value item();

    struct Place {
        Value row;
        Value column;
    };

    /// Lays the items out in rows, whose width becomes the next argument, an i64. Where an index follows
    /// the column, a CPU reads and writes whole vectors.
    Place grid();

    Value load(BufferId buffer, Value index, std::int64_t offset = 0);
    void store(BufferId buffer, Value index, Value value);

    /// For a buffer of complex numbers, by the i64 index of the number. `part` is 0 or 1.
    Value loadPart(BufferId buffer, Value index, int part);
    void storeParts(BufferId buffer, Value index, Value real, Value imag);
    /// The column must be uniform.
    Value loadRow(BufferId buffer, Value column);

    /// Rows are stored outside any loop or switch, because work items do it together.
    void storeRow(BufferId buffer, std::vector<Value> values);
    void storeScratchRow(BufferId buffer, std::int64_t offset);

    /// Reserves scratch elements for each work item and returns the offset of the first.
    std::int64_t allocateScratch(std::int64_t count);

    /// The same for what is large and seldom used. Each access must have its `offset` within the area.
    std::int64_t allocateFarScratch(std::int64_t count);

    /// The index must be uniform. Scratch accesses stay where they are put, so a caller can plan registers.
    Value loadScratch(Value index, std::int64_t offset = 0);
    void storeScratch(Value index, std::int64_t offset, Value value);

    Value apply(Op op, Value a, Value b = {}, Value c = {});
    Value add(Value a, Value b) { return apply(Op::Add, a, b); }
    Value sub(Value a, Value b) { return apply(Op::Sub, a, b); }
    Value mul(Value a, Value b) { return apply(Op::Mul, a, b); }
    Value div(Value a, Value b) { return apply(Op::Div, a, b); }
    Value fma(Value a, Value b, Value c) { return apply(Op::Fma, a, b, c); }
    Value less(Value a, Value b) { return apply(Op::Less, a, b); }
    Value select(Value condition, Value a, Value b) { return apply(Op::Select, condition, a, b); }
    Value convert(Type type, Value x);
    Value reinterpret(Value x);

    struct Iteration {
        std::vector<Value> next{};
        Value keepGoing{}; // if given and false, this iteration is the item's last
    };
    using LoopBody = std::function<Iteration(Value index, const std::vector<Value>& state)>;

    /// Runs the body at most `count` (i32) times and returns the final state.
    std::vector<Value> loop(Value count, const std::vector<Value>& initial, const LoopBody& body);

    /// A loop without state.
    void repeat(Value count, const std::function<void(Value index)>& body);

    /// A loop whose rounds a team may divide. No round reads or writes what another writes, and none holds
    /// another such loop. Each value of the state takes in terms by its Folding, and starts neutral or, for a
    /// minimum or a maximum, at any value.
    std::vector<Value> share(Value count, const std::vector<Value>& initial,
                             const std::vector<Folding>& foldings, const LoopBody& body);
    void share(Value count, const std::function<void(Value index)>& body);

    /// The selector must be a uniform i32 below `cases`.
    void switchOn(Value selector, int cases, const std::function<void(int)>& body);

    /// Keeps a place for code that fill() supplies later. That code may use values made before this call.
    Value reserve();
    void fill(Value place, const std::function<void()>& body);

    // These make the kernel serial. Its arithmetic moves out of each loop that it does not depend on.
    /// It starts as 0, or within each() has no value until it is set.
    Value local(Type type, bool uniform = true);
    Value get(Value local);
    void set(Value local, Value value);
    void fold(Value local, Folding folding, Value value);
    /// The element `start + index * stride`.
    Value read(BufferId buffer, Value start, Value index, std::int64_t stride);
    void write(BufferId buffer, Value start, Value index, std::int64_t stride, Value value);

    /// Names a block() or a endless() while its body is being built.
    struct Label {
        std::size_t depth;
    };
    void block(const std::function<void(Label)>& body);
    void endless(const std::function<void(Label)>& body);
    void leave(Label label, Value condition);
    /// No index may read or write what another writes. One each() cannot lie within another.
    void each(Value count, const std::function<void(Value index)>& body);
    /// Likewise, and its body leaves no block outside it.
    void spread(BufferId watch, Value count, const std::function<void(Value index)>& body);
    Value poll(BufferId watch);

    const Instruction& operator[](Value value) const { return kernel_[value]; }
    Type typeOf(Value value) const { return kernel_[value].type; }
    std::optional<double> constantOf(Value value) const;
    std::optional<Cell> cellOf(Value value) const;
    std::size_t parameterCount() const { return kernel_.parameters.size(); }
    std::size_t size() const { return kernel_.instructions.size(); }

    /// The kernel, without the code that no store needs.
    Kernel finish() &&;

private:
    struct OpenRegion {
        int serial;
        Region values;
        bool repeats = false; // it is a loop of a serial kernel
    };
    struct Known {
        Value value;
        int region;
    };

    using Key = std::array<std::int64_t, 5>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };

    BufferId declare(Parameter parameter);
    const Parameter& parameterOf(BufferId buffer, bool written) const;
    bool allUniform(const std::vector<Value>& values) const;
    std::optional<Value> identity(Op op, Value a, Value b);

    bool isUniform(Value value) const { return kernel_[value].uniform; }
    void overIndices(Instruction instruction, const std::function<void(Value)>& body);
    std::size_t levelFor(const Instruction& instruction) const;
    void enclose(Op op, const std::function<void(Label)>& body);
    Value append(Instruction instruction);
    Value reuseOrAppend(Instruction instruction);
    Region collect(const std::function<void()>& body);

    Kernel kernel_;
    std::vector<OpenRegion> open_;
    std::vector<std::size_t> levels_; // of each value, among the regions that were open at its making
    std::size_t labels_ = 0;
    int regionCount_ = 0;
    int controlDepth_ = 0;
    bool sharing_ = false;
    std::unordered_map<Key, Known, KeyHash> known_;
};

} // namespace tessera::kernel
