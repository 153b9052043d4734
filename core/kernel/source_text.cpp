#include "core/kernel/source_text.h"

#include <cmath>

namespace tessera::kernel {
namespace {

constexpr Spelling cuda{
    .preamble = "// CUDA C++. Compile with --fmad=false: every fused multiply-add is written out.\n",
    .enableF64 = "",
    .entry = "extern \"C\" __global__ void __launch_bounds__({0}, {1})",
    .global = "",
    .shared = "__shared__",
    .local = "",
    .largeShared = "extern __shared__ {0} shared_{0}[]; // {1} elements\n    {0}* const slots = shared_{0};",
    .table = "__device__ const",
    .ownTable = "static const",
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
    .entry = "__kernel __attribute__((reqd_work_group_size({0}, 1, 1))) void",
    .global = "__global ",
    .shared = "__local",
    .local = "__local ",
    .largeShared = "__local {0} slots[{1}];",
    .table = "__constant",
    .ownTable = "__constant",
    .noAlias = "restrict",
    .i64 = "long",
    .u64 = "ulong",
    .lane = "get_local_id(0)",
    .group = "get_group_id(0)",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .reinterpretAs = {"as_int", "as_long", "as_float", "as_double"},
};

} // namespace

SourceText::SourceText(const Kernel& kernel, Dialect dialect)
    : kernel_(kernel), spelling_(dialect == Dialect::Cuda ? cuda : openCl)
{
}

void SourceText::open(const std::string& head)
{
    line("{}{{", head.empty() ? "" : head + " ");
    ++indent_;
}

void SourceText::close()
{
    --indent_;
    line("}}");
}

std::string_view SourceText::type(Type t) const
{
    const std::string_view names[] = {"bool", "int", spelling_.i64, "float", "double"};
    return names[static_cast<int>(t)];
}

std::string SourceText::realLiteral(Type t, double x)
{
    const char* suffix = t == Type::F32 ? "f" : "";
    if (!std::isfinite(x))
        return fmt::format("({1}.0{0} / 0.0{0})", suffix, std::isnan(x) ? 0 : x > 0 ? 1 : -1);
    std::string text = t == Type::F32 ? fmt::format("{}", static_cast<float>(x)) : fmt::format("{}", x);
    if (text.find_first_of(".e") == std::string::npos)
        text += ".0";
    return text + suffix;
}

// A parameter's name is the caller's text, so only harmless characters of it reach the source.
std::string SourceText::parameter(int index) const
{
    std::string letters = kernel_.parameters[index].name.substr(0, 32);
    std::erase_if(letters, [](char c) { return !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')); });
    return fmt::format("p{}_{}", index, letters);
}

std::string SourceText::name(Value value) const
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

std::string SourceText::index(const Instruction& i) const
{
    return name(i.operands[0]) + (i.offset ? fmt::format(" + {}", i.offset) : "");
}

// Signed overflow is undefined in C, and wraps around in the IR.
std::string SourceText::wrapping(Type t, const std::string& a, std::string_view sign,
                                 const std::string& b) const
{
    if (isReal(t))
        return fmt::format("{} {} {}", a, sign, b);
    return fmt::format("({0})(({1}){2} {3} ({1}){4})", type(t), t == Type::I32 ? "unsigned" : spelling_.u64,
                       a, sign, b);
}

std::string SourceText::expression(const Instruction& i) const
{
    std::vector<std::string> x;
    x.reserve(i.operands.size());
    for (const Value operand : i.operands)
        x.push_back(name(operand));
    switch (i.op) {
    case Op::Item: return "item";
    case Op::Row: return fmt::format("item < {0} ? 0 : item / {0}", x[0]);
    case Op::Column: return fmt::format("item - {} * {}", x[1], x[0]);
    case Op::Scalar: return parameter(i.parameter);
    case Op::Load: return fmt::format("{}[{}]", parameter(i.parameter), index(i));
    case Op::LoadRow:
        return fmt::format("{}[item * {} + {}]", parameter(i.parameter),
                           kernel_.parameters[i.parameter].rowWidth, x[0]);
    case Op::LoadPart: return fmt::format("{}[2 * {}]", parameter(i.parameter), index(i));
    case Op::Get: return x[0];
    case Op::Read: return place(i);
    case Op::Poll: return "false";
    case Op::Add: return wrapping(i.type, x[0], "+", x[1]);
    case Op::Sub: return wrapping(i.type, x[0], "-", x[1]);
    case Op::Mul: return wrapping(i.type, x[0], "*", x[1]);
    case Op::Quotient:
    case Op::Div: return x[0] + " / " + x[1];
    case Op::Neg: return isReal(i.type) ? "-" + x[0] : wrapping(i.type, "0", "-", x[0]);
    case Op::Less: return x[0] + " < " + x[1];
    case Op::LessEqual: return x[0] + " <= " + x[1];
    case Op::Equal: return x[0] + " == " + x[1];
    case Op::And: return x[0] + " & " + x[1];
    case Op::Or: return x[0] + " | " + x[1];
    case Op::Xor: return x[0] + " ^ " + x[1];
    case Op::Not: return (i.type == Type::Bool ? "!" : "~") + x[0];
    case Op::ShiftLeft: return wrapping(i.type, x[0], "<<", x[1]);
    case Op::ShiftRight: return wrapping(i.type, x[0], ">>", x[1]);
    case Op::Any: return x[0];
    case Op::Reinterpret:
        return fmt::format("{}({})", spelling_.reinterpretAs.at(static_cast<int>(i.type) - 1), x[0]);
    case Op::Select: return x[0] + " ? " + x[1] + " : " + x[2];
    case Op::Convert: return fmt::format("({}){}", type(i.type), x[0]);
    default: return fmt::format("{}({})", i.op == Op::Fma ? "fma" : functionName(i.op), fmt::join(x, ", "));
    }
}

std::string SourceText::place(const Instruction& i) const
{
    return fmt::format("{}[{} + {} * {}]", parameter(i.parameter), name(i.operands[0]), name(i.operands[1]),
                       i.offset);
}

std::string SourceText::folded(Folding folding, Type t, const std::string& sofar, const std::string& x) const
{
    if (folding == Folding::Sum || folding == Folding::Product)
        return wrapping(t, sofar, folding == Folding::Sum ? "+" : "*", x);
    return fmt::format("{0} {2} {1} || {0} != {0} ? {0} : {1}", x, sofar,
                       folding == Folding::Minimum ? '<' : '>');
}

} // namespace tessera::kernel
