#include "core/kernel/source_emitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tessera::kernel {
namespace {

// Everything in which the two dialects differ.
struct Spelling {
    std::string_view preamble;
    std::string_view enableF64;
    std::string_view entry; // {} is the group size
    std::string_view global;
    std::string_view shared;
    std::string_view table;
    std::string_view noAlias;
    std::string_view i64;
    std::string_view u64;
    std::string_view lane;
    std::string_view group;
    std::string_view barrier;
    std::array<std::string_view, 4> reinterpretAs; // i32, i64, f32, f64
};

constexpr Spelling cuda{
    .preamble = "// CUDA C++. Compile with --fmad=false: every fused multiply-add is written out.\n",
    .enableF64 = "",
    .entry = "extern \"C\" __global__ void __launch_bounds__({})",
    .global = "",
    .shared = "__shared__",
    .table = "__device__ const",
    .noAlias = "__restrict__",
    .i64 = "long long",
    .u64 = "unsigned long long",
    .lane = "threadIdx.x",
    .group = "blockIdx.x",
    .barrier = "__syncthreads();",
    .reinterpretAs = {"__float_as_int", "__double_as_longlong", "__int_as_float", "__longlong_as_double"},
};

constexpr Spelling openCl{
    .preamble = "// OpenCL C.\n#pragma OPENCL FP_CONTRACT OFF\n",
    .enableF64 = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    .entry = "__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void",
    .global = "__global ",
    .shared = "__local",
    .table = "__constant",
    .noAlias = "restrict",
    .i64 = "long",
    .u64 = "ulong",
    .lane = "get_local_id(0)",
    .group = "get_group_id(0)",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE);",
    .reinterpretAs = {"as_int", "as_long", "as_float", "as_double"},
};

const Spelling& spellingOf(Dialect dialect)
{
    return dialect == Dialect::Cuda ? cuda : openCl;
}

std::string_view typeName(Type type, const Spelling& spelling)
{
    const std::string_view names[] = {"bool", "int", spelling.i64, "float", "double"};
    return names[static_cast<int>(type)];
}

std::string realLiteral(Type type, double x)
{
    const char* suffix = type == Type::F32 ? "f" : "";
    if (!std::isfinite(x))
        return fmt::format("({1}.0{0} / 0.0{0})", suffix, std::isnan(x) ? 0 : x > 0 ? 1 : -1);
    std::string text = type == Type::F32 ? fmt::format("{}", static_cast<float>(x)) : fmt::format("{}", x);
    if (text.find_first_of(".e") == std::string::npos)
        text += ".0";
    return text + suffix;
}

// A parameter's name is the caller's text, so only harmless characters of it reach the source.
std::string parameterName(const Kernel& kernel, int index)
{
    std::string name = kernel.parameters[index].name.substr(0, 32);
    std::erase_if(name, [](char c) { return !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')); });
    return fmt::format("p{}_{}", index, name);
}

class Emitter {
public:
    Emitter(const Kernel& kernel, Dialect dialect, Grouping grouping)
        : kernel_(kernel), spelling_(spellingOf(dialect)), groupSize_(grouping.size),
          stageRows_(grouping.stageRows)
    {
    }

    std::string run(const std::string& name)
    {
        text_ = spelling_.preamble;
        if (kernel_.uses(Type::F64))
            text_ += spelling_.enableF64;
        line("// Runs items first to end, one for each thread, in groups of {}.", groupSize_);
        line("// Scratch holds {} elements for each thread launched.", kernel_.scratchSize);
        signature(name);
        open("");
        prologue();
        emit(kernel_.body);
        close();
        return std::move(text_);
    }

private:
    // Columns staged at a time. A tile's rows are one longer, so that lanes use different banks.
    static constexpr int tileColumns = 32;

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments)
    {
        text_.append(4 * indent_, ' ');
        text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
    }

    void open(const std::string& head)
    {
        line("{}{{", head.empty() ? "" : head + " ");
        ++indent_;
    }

    void close()
    {
        --indent_;
        line("}}");
    }

    std::string_view type(Type t) const { return typeName(t, spelling_); }

    std::string name(Value value) const
    {
        const Instruction& i = kernel_[value];
        if (i.op != Op::Constant)
            return fmt::format("v{}", value.id);
        if (i.type == Type::Bool)
            return i.constant.integer ? "true" : "false";
        if (i.type == Type::I64)
            return fmt::format("({})0x{:x}", spelling_.i64, static_cast<std::uint64_t>(i.constant.integer));
        const std::string text =
            isReal(i.type) ? realLiteral(i.type, i.constant.real) : std::to_string(i.constant.integer);
        return text.front() == '-' ? "(" + text + ")" : text;
    }

    bool isStaged(const Parameter& p) const { return stageRows_ && p.rowWidth > 1; }

    void signature(const std::string& name)
    {
        line("{} {}(", fmt::format(fmt::runtime(spelling_.entry), groupSize_), name);
        text_ += fmt::format("    const {0} first,\n    const {0} end,\n    {1}{2}* {3} scratch",
                             spelling_.i64, spelling_.global,
                             type(kernel_.scratchSize ? kernel_.scratchType : Type::F32), spelling_.noAlias);
        for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
            const Parameter& p = kernel_.parameters[k];
            if (p.kind == Parameter::Kind::Scalar)
                text_ += fmt::format(",\n    const {} {}", type(p.type), parameterName(kernel_, k));
            else
                text_ += fmt::format(",\n    {}{}{}* {} {}", spelling_.global,
                                     p.kind == Parameter::Kind::Output ? "" : "const ",
                                     p.type == Type::Bool ? "unsigned char" : type(p.type), spelling_.noAlias,
                                     parameterName(kernel_, k));
        }
        text_ += ")\n";
    }

    void prologue()
    {
        for (const Type t : {Type::I32, Type::I64, Type::F32, Type::F64}) {
            const auto staged = [&](const Parameter& p) {
                return p.kind == Parameter::Kind::Output && p.type == t && isStaged(p);
            };
            if (std::any_of(kernel_.parameters.begin(), kernel_.parameters.end(), staged))
                line("{} {} tile_{}[{}];", spelling_.shared, type(t), nameOf(t),
                     groupSize_ * (tileColumns + 1));
        }
        line("const int lane = (int){};", spelling_.lane);
        line("const {0} group = ({0}){1};", spelling_.i64, spelling_.group);
        line("const {} base = first + group * {};", spelling_.i64, groupSize_);
        line("if (base >= end) return;");
        if (kernel_.serial)
            line("if (lane > 0) return;");
        line("const int rows = end - base < {0} ? (int)(end - base) : {0};", groupSize_);
        line("// Spare threads repeat the last item, so that all reach each barrier.");
        line("const {} item = base + (lane < rows ? lane : rows - 1);", spelling_.i64);
        if (kernel_.scratchSize)
            line("{}{}* const slots = scratch + group * {} + lane;", spelling_.global,
                 type(kernel_.scratchType), kernel_.scratchSize * groupSize_);
    }

    void emit(const Region& region)
    {
        for (const Value value : region)
            emit(value, kernel_[value]);
    }

    std::string index(const Instruction& i) const
    {
        return name(i.operands[0]) + (i.offset ? fmt::format(" + {}", i.offset) : "");
    }

    // The offset stands apart so that it becomes part of the address mode.
    std::string slot(const Instruction& i) const
    {
        return fmt::format("(slots + {} * {})[{}]", name(i.operands[0]), stride(), i.offset * groupSize_);
    }

    // From one of an item's slots to the next. It is an int, which costs a GPU less, unless that could
    // overflow.
    std::string stride() const
    {
        const bool wide = kernel_.scratchSize * groupSize_ > std::numeric_limits<int>::max();
        return wide ? fmt::format("({}){}", spelling_.i64, groupSize_) : std::to_string(groupSize_);
    }

    void emit(Value value, const Instruction& i)
    {
        switch (i.op) {
        case Op::Index: return;
        case Op::Store:
            return line("if (lane < rows) {}[{}] = {};", parameterName(kernel_, i.parameter), index(i),
                        name(i.operands[1]));
        case Op::StoreRow:
        case Op::StoreScratchRow:
            return isStaged(kernel_.parameters[i.parameter]) ? stageRow(i) : storeRow(i);
        case Op::StoreParts:
            for (const int part : {0, 1})
                line("if (lane < rows) {}[2 * {} + {}] = {};", parameterName(kernel_, i.parameter), index(i),
                     part, name(i.operands[1 + part]));
            return;
        case Op::ScratchStore: return line("{} = {};", slot(i), name(i.operands[1]));
        case Op::Variable: return line("{} {} = {};", type(i.type), name(value), name(i.operands[0]));
        case Op::Loop: return loop(value, i);
        case Op::Local: return line("{} {} = 0;", type(i.type), name(value));
        case Op::Set: return line("{} = {};", name(i.operands[0]), name(i.operands[1]));
        case Op::Fold: return line("{} = {};", name(i.operands[0]), folding(i));
        case Op::Write: return line("{} = {};", place(i), name(i.operands[2]));
        case Op::Leave:
            return line("if ({}) goto after{};", name(i.operands[0]), labels_.rbegin()[i.offset].id);
        case Op::Block:
        case Op::Repeat:
            labels_.push_back(value);
            open(i.op == Op::Repeat ? "for (;;)" : "");
            emit(i.regions[0]);
            close();
            labels_.pop_back();
            return line("after{}:;", value.id);
        case Op::Each:
        case Op::Spread:
            open(fmt::format("for ({0} {1} = 0; {1} < {2}; ++{1})", spelling_.i64, name(i.regions[0].front()),
                             name(i.operands[0])));
            emit(i.regions[0]);
            return close();
        case Op::Scope: return emit(i.regions[0]);
        case Op::Switch:
            open("switch (" + name(i.operands[0]) + ")");
            for (std::size_t k = 0; k < i.regions.size(); ++k) {
                open(fmt::format("case {}:", k));
                emit(i.regions[k]);
                line("break;");
                close();
            }
            return close();
        default: return line("const {} {} = {};", type(i.type), name(value), expression(i));
        }
    }

    // Signed overflow is undefined in C, and wraps around in the IR.
    std::string wrapping(const Instruction& i, const std::string& a, std::string_view sign,
                         const std::string& b) const
    {
        if (isReal(i.type))
            return fmt::format("{} {} {}", a, sign, b);
        return fmt::format("({0})(({1}){2} {3} ({1}){4})", type(i.type),
                           i.type == Type::I32 ? "unsigned" : spelling_.u64, a, sign, b);
    }

    std::string expression(const Instruction& i) const
    {
        std::vector<std::string> x;
        x.reserve(i.operands.size());
        for (const Value operand : i.operands)
            x.push_back(name(operand));
        switch (i.op) {
        case Op::Item: return "item";
        case Op::Row: return fmt::format("item < {0} ? 0 : item / {0}", x[0]);
        case Op::Column: return fmt::format("item - {} * {}", x[1], x[0]);
        case Op::Scalar: return parameterName(kernel_, i.parameter);
        case Op::Load: return fmt::format("{}[{}]", parameterName(kernel_, i.parameter), index(i));
        case Op::LoadRow:
            return fmt::format("{}[item * {} + {}]", parameterName(kernel_, i.parameter),
                               kernel_.parameters[i.parameter].rowWidth, x[0]);
        case Op::LoadPart: return fmt::format("{}[2 * {}]", parameterName(kernel_, i.parameter), index(i));
        case Op::Get: return x[0];
        case Op::Read: return place(i);
        case Op::Poll: return "false";
        case Op::ScratchLoad: return slot(i);
        case Op::Add: return wrapping(i, x[0], "+", x[1]);
        case Op::Sub: return wrapping(i, x[0], "-", x[1]);
        case Op::Mul: return wrapping(i, x[0], "*", x[1]);
        case Op::Quotient:
        case Op::Div: return x[0] + " / " + x[1];
        case Op::Neg: return isReal(i.type) ? "-" + x[0] : wrapping(i, "0", "-", x[0]);
        case Op::Less: return x[0] + " < " + x[1];
        case Op::LessEqual: return x[0] + " <= " + x[1];
        case Op::Equal: return x[0] + " == " + x[1];
        case Op::And: return x[0] + " & " + x[1];
        case Op::Or: return x[0] + " | " + x[1];
        case Op::Xor: return x[0] + " ^ " + x[1];
        case Op::Not: return (i.type == Type::Bool ? "!" : "~") + x[0];
        case Op::ShiftLeft: return wrapping(i, x[0], "<<", x[1]);
        case Op::ShiftRight: return wrapping(i, x[0], ">>", x[1]);
        case Op::Any: return x[0];
        case Op::Reinterpret:
            return fmt::format("{}({})", spelling_.reinterpretAs.at(static_cast<int>(i.type) - 1), x[0]);
        case Op::Select: return x[0] + " ? " + x[1] + " : " + x[2];
        case Op::Convert: return fmt::format("({}){}", type(i.type), x[0]);
        default:
            return fmt::format("{}({})", i.op == Op::Fma ? "fma" : functionName(i.op), fmt::join(x, ", "));
        }
    }

    std::string place(const Instruction& i) const
    {
        return fmt::format("{}[{} + {} * {}]", parameterName(kernel_, i.parameter), name(i.operands[0]),
                           name(i.operands[1]), i.offset);
    }

    std::string folding(const Instruction& i) const
    {
        const std::string sofar = name(i.operands[0]);
        const std::string x = name(i.operands[1]);
        const auto kind = static_cast<Folding>(i.offset);
        if (kind == Folding::Sum || kind == Folding::Product)
            return wrapping(i, sofar, kind == Folding::Sum ? "+" : "*", x);
        return fmt::format("{0} {2} {1} || {0} != {0} ? {0} : {1}", x, sofar,
                           kind == Folding::Minimum ? '<' : '>');
    }

    void loop(Value value, const Instruction& i)
    {
        open(fmt::format("for (int {0} = 0; {0} < {1}; ++{0})", name(i.regions[0].front()),
                         name(i.operands[0])));
        emit(i.regions[0]);
        const bool conditional = name(i.operands[1]) != "true";
        if (conditional)
            line("const bool going{} = {};", value.id, name(i.operands[1]));
        for (std::size_t k = 2; k < i.operands.size(); k += 2)
            line("const {} next_{} = {};", type(kernel_[i.operands[k]].type), name(i.operands[k]),
                 name(i.operands[k + 1]));
        for (std::size_t k = 2; k < i.operands.size(); k += 2)
            line("{0} = next_{0};", name(i.operands[k]));
        if (conditional)
            line("if (!going{}) break;", value.id);
        close();
    }

    void storeRow(const Instruction& i)
    {
        const int width = kernel_.parameters[i.parameter].rowWidth;
        const std::string row = fmt::format("{}[item * {} + ", parameterName(kernel_, i.parameter), width);
        open("if (lane < rows)");
        for (std::size_t k = 0; k < i.operands.size(); ++k)
            line("{}{}] = {};", row, k, name(i.operands[k]));
        if (i.op == Op::StoreScratchRow)
            line("for (int k = 0; k < {}; ++k) {}k] = slots[({} + k) * {}];", width, row, i.offset, stride());
        close();
    }

    // Rows pass through shared memory, so that neighbouring threads write neighbouring addresses.
    void stageRow(const Instruction& i)
    {
        const int width = kernel_.parameters[i.parameter].rowWidth;
        const std::string tile = fmt::format("tile_{}[lane * {} + ", nameOf(i.type), tileColumns + 1);
        if (i.op == Op::StoreRow) {
            for (int column = 0; column < width; column += tileColumns) {
                const int columns = std::min(tileColumns, width - column);
                for (int k = 0; k < columns; ++k)
                    line("{}{}] = {};", tile, k, name(i.operands[column + k]));
                flushTile(i, std::to_string(column), columns, "");
            }
        } else {
            open(fmt::format("for (int column = 0; column < {}; column += {})", width, tileColumns));
            line("for (int k = 0; k < {} && column + k < {}; ++k)", tileColumns, width);
            line("    {}k] = slots[({} + column + k) * {}];", tile, i.offset, stride());
            flushTile(i, "column", tileColumns,
                      fmt::format("if (column + k % {} < {}) ", tileColumns, width));
            close();
        }
    }

    void flushTile(const Instruction& i, const std::string& column, int columns, const std::string& guard)
    {
        line("{}", spelling_.barrier);
        line("for (int k = lane; k < rows * {}; k += {})", columns, groupSize_);
        line("    {0}{1}[(base + k / {2}) * {3} + {4} + k % {2}] = tile_{5}[k / {2} * {6} + k % {2}];", guard,
             parameterName(kernel_, i.parameter), columns, kernel_.parameters[i.parameter].rowWidth, column,
             nameOf(i.type), tileColumns + 1);
        line("{}", spelling_.barrier);
    }

    const Kernel& kernel_;
    const Spelling& spelling_;
    int groupSize_;
    bool stageRows_;
    int indent_ = 0;
    std::vector<Value> labels_; // the open blocks
    std::string text_;
};

std::string element(Type type, const std::byte* bytes)
{
    switch (type) {
    case Type::F64: return realLiteral(type, *reinterpret_cast<const double*>(bytes));
    case Type::F32: return realLiteral(type, *reinterpret_cast<const float*>(bytes));
    case Type::I64: return std::to_string(*reinterpret_cast<const std::int64_t*>(bytes));
    default: return std::to_string(*reinterpret_cast<const std::int32_t*>(bytes));
    }
}

} // namespace

std::string entryPoint(std::size_t position)
{
    return position == 0 ? entryPointName : fmt::format("{}_{}", entryPointName, position + 1);
}

std::string emitSource(const Kernel& kernel, Dialect dialect, Grouping grouping, std::size_t position)
{
    return Emitter(kernel, dialect, grouping).run(entryPoint(position));
}

std::string emitTables(const Kernel& kernel, Dialect dialect)
{
    std::string text;
    for (const Table& table : kernel.tables) {
        if (table.bytes.empty())
            continue;
        const Type type = kernel.parameters[table.parameter].type;
        text += fmt::format("\n// The argument to pass as {2}.\n{0} {1} contents_{2}[] = {{",
                            spellingOf(dialect).table, typeName(type, spellingOf(dialect)),
                            parameterName(kernel, table.parameter));
        for (std::size_t k = 0; k < table.bytes.size() / sizeOf(type); ++k)
            text += (k % 4 ? " " : "\n    ") + element(type, &table.bytes[k * sizeOf(type)]) + ",";
        text += "\n};\n";
    }
    return text;
}

} // namespace tessera::kernel
