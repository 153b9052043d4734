#pragma once

#include "core/base/type.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// A kernel is the body of one work item, in typed SSA form with nested regions.
namespace tessera::kernel {

/// The result of an instruction, named by its position in Kernel::instructions.
struct Value {
    std::int32_t id = -1;

    explicit operator bool() const { return id >= 0; }
    bool operator==(const Value&) const = default;
};

enum class Op : std::uint8_t {
    Constant, // belongs to no region
    Item,     // the work item's number
    Row,      // the item's number divided by operand 0, the grid's width
    Column,   // the remainder of that; operands: the width and the Row
    Scalar,   // a run-time scalar parameter

    Load,            // parameter[operand 0 + offset]
    LoadRow,         // column (operand 0 + offset) of the item's row
    Store,           // parameter[operand 0] = operand 1
    LoadPart,        // parameter[2 * operand 0 + offset], a part of a complex number
    StoreParts,      // both parts there = operands 1 and 2
    StoreRow,        // the item's row = the operands
    StoreScratchRow, // the item's row = scratch from offset on
    ScratchLoad,     // scratch[operand 0 + offset]
    ScratchStore,    // scratch[operand 0 + offset] = operand 1

    Variable, // carried by the Loop that follows; starts as operand 0, and afterwards holds its last value
    Index,    // counts a Loop from 0; first in its region
    Loop,     // operands: count, keep going, then each Variable and its next value. See isShared()
    Switch,   // runs the region that operand 0 picks
    Scope,    // runs its one region

    // A serial kernel is a whole program for one work item. It has these in place of the loops above.
    Local,  // a number that can change; unless it is uniform, each index of an Each has its own
    Get,    // of the Local in operand 0
    Set,    // that Local = operand 1
    Fold,   // in an Each: a uniform Local takes in operand 1 by the Folding in offset, in any order
    Read,   // parameter[operand 0 + operand 1 * offset], where operand 0 is uniform; the kernel may change it
    Write,  // the same place = operand 2
    Block,  // runs its region once
    Repeat, // runs its region again and again
    Leave, // if the uniform operand 0 holds, ends the Block or Repeat that has `offset` others within it here
    Each,  // runs its region for each i64 Index below operand 0, in any order, or for several at once
    Spread, // the same with a uniform Index, on the threads of the Watch in its parameter; it shares no Local
    Poll,   // whether the Watch in its parameter says to stop; false on a device that is not the host

    Add,
    Sub,
    Mul,
    Div,      // integers round towards 0, and give an unspecified value for a divisor of 0 or -1
    Quotient, // of an i64 from 0 up by one from 1 up, both below 2^48
    Neg,
    Fma,
    Less,
    LessEqual,
    Equal,
    And, // these four work bit by bit
    Or,
    Xor,
    Not,
    ShiftLeft,  // by less than the type's width
    ShiftRight, // fills with zeros
    Any,        // true if the operand is, and perhaps if it is for another item; uniform where that matters
    Select,
    Convert,
    Reinterpret, // the same bits, as the other type of that size

    // Real functions, named as in C
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Rint,
    Exp,
    Expm1,
    Log,
    Log1p,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    Asin,
    Acos,
    Atan,
    Erf,
    Log2,
    Log10,
    Cbrt,
    Asinh,
    Acosh,
    Atanh,
    Lgamma,
    Tgamma,
    Pow, // these take two operands
    Atan2,
    Fmod,
};

/// True for operations that compute a value from their operands alone.
constexpr bool isArithmetic(Op op)
{
    return op >= Op::Add;
}

constexpr bool isFunction(Op op)
{
    return op >= Op::Abs;
}

constexpr bool isStore(Op op)
{
    return op == Op::Store || op == Op::StoreParts || op == Op::StoreRow || op == Op::StoreScratchRow ||
           op == Op::ScratchStore || op == Op::Set || op == Op::Fold || op == Op::Write;
}

/// The C name of a real function.
std::string_view functionName(Op op);

/// NaN wins a minimum or a maximum. Bools have only those two.
enum class Folding : std::uint8_t { Sum, Product, Minimum, Maximum };

union Word;

/// The host's services to a serial kernel. The functions do not throw.
struct Watch {
    /// The same as a kernel's entry point, but it runs only the index `begin`.
    using Part = void (*)(const Word* words, std::int64_t begin, std::int64_t end, void* captured);

    bool (*stop)(Watch* self);
    /// Calls the part for each index below `count`.
    void (*spread)(Watch* self, Part part, const Word* words, std::int64_t count, void* captured);
};

enum class Dialect { Cuda, OpenCl };

/// A number of any type: reals use `real`, and the others `integer`.
union Cell {
    std::int64_t integer;
    double real;
};

/// Instructions in the order that they run.
using Region = std::vector<Value>;

struct Instruction {
    Op op = Op::Constant;
    Type type = Type::Bool;
    std::vector<Value> operands{};
    int parameter = -1;
    std::int64_t offset = 0;
    Cell constant{};
    bool uniform = false; // equal for all work items in a row of the grid
    std::vector<Region> regions{};
};

/// Whether the threads of a team divide this Loop's rounds between them. Each thread then carries its own
/// Variables, which are joined at the end by the Folding in their offsets.
inline bool isShared(const Instruction& i)
{
    return i.op == Op::Loop && i.offset != 0;
}

struct Parameter {
    enum class Kind : std::uint8_t {
        Input,
        Output,
        Scalar,
        Table, // an input that the kernel brings along; its contents are no part of the compiled code
    };

    std::string name;
    Kind kind = Kind::Input;
    Type type = Type::F64;
    int rowWidth = 0; // elements that each work item owns, or 0 if the buffer is not read or written by rows
};

struct Table {
    int parameter = -1;
    std::vector<std::byte> bytes;
};

struct Kernel {
    std::vector<Parameter> parameters;
    std::vector<Table> tables;
    std::vector<Instruction> instructions;
    Region body;
    int widthParameter = -1; // if the items form a grid; else they are one row
    bool serial = false;
    Type scratchType = Type::F64;
    std::int64_t scratchSize = 0; // elements for each work item

    /// The threads of a GPU that run one item together. They share its scratch and its shared loops, and each
    /// does all the rest. One thread alone gives the same result, but for the order of a Folding.
    int team = 1;
    std::int64_t farScratchSize = 0; // at negative offsets, which a team keeps out of shared memory

    /// An order of its long row's columns in which few values are needed at once, if one is known.
    std::vector<std::int32_t> columnOrder;

    const Instruction& operator[](Value value) const { return instructions[value.id]; }

    bool uses(Type type) const;

    /// Bytes that are equal for two kernels exactly when they compile to the same code.
    std::string serialize() const;
};

/// One argument as compiled code receives it.
union Word {
    void* buffer;
    std::int32_t i32;
    std::int64_t i64;
    float f32;
    double f64;
};

} // namespace tessera::kernel
