#include "core/kernel/builder.h"

#include "core/kernel/arithmetic.h"
#include "core/kernel/simplify.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace tessera::kernel {
namespace {

void require(bool condition, const char* rule)
{
    if (!condition)
        throw std::logic_error(std::string("kernel builder: ") + rule);
}

bool isIndex(Type type)
{
    return type == Type::I32 || type == Type::I64;
}

int arityOf(Op op)
{
    if (op == Op::Fma || op == Op::Select)
        return 3;
    return op == Op::Neg || op == Op::Not || op == Op::Any || (isFunction(op) && op < Op::Pow) ? 1 : 2;
}

bool accepts(Op op, Type type)
{
    if (op == Op::Any)
        return type == Type::Bool;
    if (op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not)
        return !isReal(type);
    if (op == Op::Quotient)
        return type == Type::I64;
    if (op == Op::ShiftLeft || op == Op::ShiftRight)
        return isIndex(type);
    if (op == Op::Fma || isFunction(op))
        return isReal(type);
    return op == Op::Select || type != Type::Bool;
}

} // namespace

Builder::Builder(Type scratchType) : open_{{0, {}}}
{
    require(isReal(scratchType), "scratch holds reals");
    kernel_.scratchType = scratchType;
}

BufferId Builder::declare(Parameter parameter)
{
    const bool plainBuffer = parameter.rowWidth == 0 && (parameter.kind == Parameter::Kind::Input ||
                                                         parameter.kind == Parameter::Kind::Output);
    require(parameter.type != Type::Bool || plainBuffer, "scalars, tables and rows hold numbers");
    kernel_.parameters.push_back(std::move(parameter));
    return {static_cast<int>(kernel_.parameters.size()) - 1};
}

BufferId Builder::input(std::string name, Type type, int rowWidth)
{
    return declare({std::move(name), Parameter::Kind::Input, type, rowWidth});
}

BufferId Builder::output(std::string name, Type type, int rowWidth)
{
    return declare({std::move(name), Parameter::Kind::Output, type, rowWidth});
}

Value Builder::scalar(std::string name, Type type)
{
    const BufferId id = declare({std::move(name), Parameter::Kind::Scalar, type});
    return append({.op = Op::Scalar, .type = type, .parameter = id.parameter, .uniform = true});
}

BufferId Builder::table(std::string name, Type type)
{
    const BufferId id = declare({std::move(name), Parameter::Kind::Table, type});
    kernel_.tables.push_back({id.parameter, {}});
    return id;
}

template <class T>
void Builder::fillTable(BufferId table, std::span<const T> values)
{
    const auto found = std::find_if(kernel_.tables.begin(), kernel_.tables.end(),
                                    [&](const Table& t) { return t.parameter == table.parameter; });
    require(found != kernel_.tables.end(), "only a table has contents");
    const auto fillAs = [&]<class Element>(Element) {
        found->bytes.resize(values.size() * sizeof(Element));
        std::copy(values.begin(), values.end(), reinterpret_cast<Element*>(found->bytes.data()));
    };
    const Type type = kernel_.parameters[table.parameter].type;
    if (isReal(type))
        withRealType(type, fillAs);
    else if (type == Type::I32)
        fillAs(std::int32_t{});
    else
        fillAs(std::int64_t{});
}

template void Builder::fillTable(BufferId, std::span<const double>);
template void Builder::fillTable(BufferId, std::span<const std::int32_t>);

const Parameter& Builder::parameterOf(BufferId buffer, bool written) const
{
    const Parameter& parameter = kernel_.parameters.at(buffer.parameter);
    require((parameter.kind == Parameter::Kind::Output) == written, "inputs are read and outputs written");
    return parameter;
}

bool Builder::allUniform(const std::vector<Value>& values) const
{
    return std::all_of(values.begin(), values.end(), [&](Value v) { return kernel_[v].uniform; });
}

// The open region that an instruction goes into.
std::size_t Builder::levelFor(const Instruction& instruction) const
{
    // A scalar serves outside the loop that first asks for it.
    if (instruction.op == Op::Constant || instruction.op == Op::Scalar || instruction.op == Op::Local)
        return 0;
    const std::size_t innermost = open_.size() - 1;
    if (!kernel_.serial || !(isArithmetic(instruction.op) || instruction.op == Op::Load))
        return innermost;
    std::size_t level = 0;
    for (const Value operand : instruction.operands)
        level = std::max(level, levels_[operand.id]);
    while (level < innermost && !open_[level + 1].repeats)
        ++level;
    return level;
}

Value Builder::append(Instruction instruction)
{
    const Value value{static_cast<std::int32_t>(size())};
    levels_.push_back(levelFor(instruction));
    if (instruction.op != Op::Constant)
        open_[levels_.back()].values.push_back(value);
    kernel_.instructions.push_back(std::move(instruction));
    return value;
}

std::size_t Builder::KeyHash::operator()(const Key& key) const
{
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), sizeof key});
}

Value Builder::reuseOrAppend(Instruction instruction)
{
    Key key{std::int64_t{instruction.parameter} << 16 | static_cast<int>(instruction.op) << 8 |
                static_cast<int>(instruction.type),
            instruction.op == Op::Constant ? std::bit_cast<std::int64_t>(instruction.constant)
                                           : instruction.offset};
    std::transform(instruction.operands.begin(), instruction.operands.end(), key.begin() + 2,
                   [](Value operand) { return operand.id; });
    Known& known = known_[key];
    const auto holds = [&](const OpenRegion& region) { return region.serial == known.region; };
    if (!known.value || (instruction.op != Op::Constant && std::none_of(open_.begin(), open_.end(), holds))) {
        known.value = append(std::move(instruction));
        known.region = open_[levels_.back()].serial;
    }
    return known.value;
}

Value Builder::constant(Type type, Cell cell)
{
    return reuseOrAppend({.op = Op::Constant, .type = type, .constant = cell, .uniform = true});
}

Value Builder::constant(Type type, double x)
{
    return constant(type, kernel::cellOf(type, x));
}

std::optional<double> Builder::constantOf(Value value) const
{
    const Instruction& i = kernel_[value];
    if (i.op != Op::Constant)
        return std::nullopt;
    return isReal(i.type) ? i.constant.real : static_cast<double>(i.constant.integer);
}

std::optional<Cell> Builder::cellOf(Value value) const
{
    return kernel_[value].op == Op::Constant ? std::optional(kernel_[value].constant) : std::nullopt;
}

Builder::Place Builder::grid()
{
    require(kernel_.widthParameter < 0 && controlDepth_ == 0, "a kernel has one grid, made outside loops");
    const Value width = scalar("width", Type::I64);
    kernel_.widthParameter = kernel_[width].parameter;
    const Value row = append({.op = Op::Row, .type = Type::I64, .operands = {width}, .uniform = true});
    return {row, append({.op = Op::Column, .type = Type::I64, .operands = {width, row}})};
}

Value Builder::item()
{
    return reuseOrAppend({.op = Op::Item, .type = Type::I64});
}

Value Builder::load(BufferId buffer, Value index, std::int64_t offset)
{
    require(isIndex(typeOf(index)), "an index is an integer");
    return reuseOrAppend({Op::Load,
                          parameterOf(buffer, false).type,
                          {index},
                          buffer.parameter,
                          offset,
                          {},
                          kernel_[index].uniform});
}

void Builder::store(BufferId buffer, Value index, Value value)
{
    require(isIndex(typeOf(index)) && parameterOf(buffer, true).type == typeOf(value), "store mixes types");
    append({Op::Store, typeOf(value), {index, value}, buffer.parameter});
}

Value Builder::loadPart(BufferId buffer, Value index, int part)
{
    require(typeOf(index) == Type::I64, "a complex number's index is an i64");
    return reuseOrAppend({Op::LoadPart,
                          parameterOf(buffer, false).type,
                          {index},
                          buffer.parameter,
                          part,
                          {},
                          isUniform(index)});
}

void Builder::storeParts(BufferId buffer, Value index, Value real, Value imag)
{
    const Type type = parameterOf(buffer, true).type;
    require(typeOf(index) == Type::I64 && typeOf(real) == type && typeOf(imag) == type, "store mixes types");
    append({Op::StoreParts, type, {index, real, imag}, buffer.parameter});
}

Value Builder::loadRow(BufferId buffer, Value column)
{
    const Parameter& parameter = parameterOf(buffer, false);
    require(parameter.rowWidth > 0 && kernel_[column].uniform && typeOf(column) == Type::I32,
            "a row is read at a uniform i32 column");
    return reuseOrAppend({Op::LoadRow, parameter.type, {column}, buffer.parameter});
}

void Builder::storeRow(BufferId buffer, std::vector<Value> values)
{
    const Parameter& parameter = parameterOf(buffer, true);
    require(controlDepth_ == 0, "rows are stored outside loops");
    require(
        !values.empty() && std::cmp_equal(values.size(), parameter.rowWidth) &&
            std::all_of(values.begin(), values.end(), [&](Value v) { return typeOf(v) == parameter.type; }),
        "a row has its buffer's width and type");
    append({Op::StoreRow, parameter.type, std::move(values), buffer.parameter});
}

void Builder::storeScratchRow(BufferId buffer, std::int64_t offset)
{
    const Parameter& parameter = parameterOf(buffer, true);
    require(controlDepth_ == 0, "rows are stored outside loops");
    require(parameter.type == kernel_.scratchType && offset + parameter.rowWidth <= kernel_.scratchSize,
            "a row lies within scratch");
    append({Op::StoreScratchRow, parameter.type, {}, buffer.parameter, offset});
}

std::int64_t Builder::allocateScratch(std::int64_t count)
{
    return std::exchange(kernel_.scratchSize, kernel_.scratchSize + count);
}

std::int64_t Builder::allocateFarScratch(std::int64_t count)
{
    return kernel_.team == 1 ? allocateScratch(count) : -(kernel_.farScratchSize += count);
}

Value Builder::loadScratch(Value index, std::int64_t offset)
{
    require(kernel_[index].uniform && typeOf(index) == Type::I32, "scratch is read at a uniform i32 index");
    return append({Op::ScratchLoad, kernel_.scratchType, {index}, -1, offset});
}

void Builder::storeScratch(Value index, std::int64_t offset, Value value)
{
    require(kernel_[index].uniform && typeOf(index) == Type::I32,
            "scratch is written at a uniform i32 index");
    require(typeOf(value) == kernel_.scratchType, "scratch holds one type");
    append({Op::ScratchStore, kernel_.scratchType, {index, value}, -1, offset});
}

// The operand that the operation gives back, if one of them is a constant that makes it so.
std::optional<Value> Builder::identity(Op op, Value a, Value b)
{
    const Type type = typeOf(a);
    for (const auto& [fixed, other] : {std::pair{b, a}, {a, b}}) {
        const std::optional<double> x = constantOf(fixed);
        if (x == 1.0 &&
            (op == Op::Mul || (op == Op::Div && fixed == b) || (op == Op::And && type == Type::Bool)))
            return other;
        if (x != 0.0 || isReal(type))
            continue;
        if (op == Op::Add || op == Op::Or || (op == Op::Sub && fixed == b))
            return other;
        if (op == Op::Mul || op == Op::And)
            return fixed;
    }
    return std::nullopt;
}

Value Builder::apply(Op op, Value a, Value b, Value c)
{
    std::vector<Value> operands{a, b, c};
    std::erase(operands, Value{});
    require(isArithmetic(op) && op != Op::Convert && op != Op::Reinterpret &&
                std::cmp_equal(operands.size(), arityOf(op)),
            "wrong number of operands");
    const Type type = typeOf(operands.back());
    require(accepts(op, type) && typeOf(a) == (op == Op::Select ? Type::Bool : type) &&
                (!b || typeOf(b) == type),
            "operands have the wrong types");
    const Type result = op == Op::Less || op == Op::LessEqual || op == Op::Equal ? Type::Bool : type;

    if (op == Op::Select && (constantOf(a) || b == c))
        return constantOf(a) == 0.0 ? c : b;
    if (std::all_of(operands.begin(), operands.end(), [&](Value v) { return constantOf(v).has_value(); })) {
        const auto cell = [&](Value v) { return v ? kernel_[v].constant : Cell{}; };
        return constant(result, kernel::apply(op, result, type, cell(a), cell(b), cell(c)));
    }
    if (const std::optional<Value> same = operands.size() == 2 ? identity(op, a, b) : std::nullopt)
        return *same;
    if ((op == Op::Add || op == Op::Mul || op == Op::Fma) && a.id > b.id)
        std::swap(operands[0], operands[1]);
    const bool uniform = op == Op::Any || allUniform(operands);
    return reuseOrAppend({.op = op, .type = result, .operands = std::move(operands), .uniform = uniform});
}

Value Builder::convert(Type type, Value x)
{
    if (typeOf(x) == type)
        return x;
    if (constantOf(x))
        return constant(type, kernel::apply(Op::Convert, type, typeOf(x), kernel_[x].constant));
    if (typeOf(x) == Type::Bool) {
        const Value one = constant(type, 1);
        return select(x, one, constant(type, 0));
    }

    return reuseOrAppend({.op = Op::Convert, .type = type, .operands = {x}, .uniform = kernel_[x].uniform});
}

Value Builder::reinterpret(Value x)
{
    constexpr Type others[] = {Type::Bool, Type::F32, Type::F64, Type::I32, Type::I64};
    require(typeOf(x) != Type::Bool, "a bool has no other reading");
    const Type type = others[static_cast<int>(typeOf(x))];
    if (constantOf(x))
        return constant(type, kernel::apply(Op::Reinterpret, type, typeOf(x), kernel_[x].constant));
    return reuseOrAppend(
        {.op = Op::Reinterpret, .type = type, .operands = {x}, .uniform = kernel_[x].uniform});
}

Region Builder::collect(const std::function<void()>& body)
{
    open_.push_back({++regionCount_, {}});
    ++controlDepth_;
    body();
    --controlDepth_;
    Region region = std::move(open_.back().values);
    open_.pop_back();
    return region;
}

std::vector<Value> Builder::loop(Value count, const std::vector<Value>& initial, const LoopBody& body)
{
    require(typeOf(count) == Type::I32, "a loop's count is an i32");
    std::vector<Value> state;
    state.reserve(initial.size());
    for (const Value start : initial)
        state.push_back(append({Op::Variable, typeOf(start), {start}}));

    Iteration iteration;
    Instruction result{Op::Loop};
    result.regions.push_back(collect(
        [&] { iteration = body(append({.op = Op::Index, .type = Type::I32, .uniform = true}), state); }));
    result.operands = {count, iteration.keepGoing ? iteration.keepGoing : constant(Type::Bool, 1)};
    require(typeOf(result.operands[1]) == Type::Bool && iteration.next.size() == state.size(),
            "an iteration gives a condition and each next value");
    result.uniform = allUniform(result.operands);
    for (std::size_t k = 0; k < state.size(); ++k) {
        require(typeOf(iteration.next[k]) == typeOf(state[k]), "a loop's state keeps its types");
        result.operands.insert(result.operands.end(), {state[k], iteration.next[k]});
    }
    append(std::move(result));
    return state;
}

void Builder::repeat(Value count, const std::function<void(Value)>& body)
{
    loop(count, {}, [&](Value index, const std::vector<Value>&) {
        body(index);
        return Iteration{};
    });
}

std::vector<Value> Builder::share(Value count, const std::vector<Value>& initial,
                                  const std::vector<Folding>& foldings, const LoopBody& body)
{
    require(!std::exchange(sharing_, true), "a shared loop holds no other");
    require(foldings.size() == initial.size(), "each value of a shared loop has a folding");
    std::vector<Value> state = loop(count, initial, body);
    sharing_ = false;
    if (kernel_.team > 1) {
        kernel_.instructions.back().offset = 1;
        for (std::size_t k = 0; k < state.size(); ++k)
            kernel_.instructions[state[k].id].offset = static_cast<std::int64_t>(foldings[k]);
    }
    return state;
}

void Builder::share(Value count, const std::function<void(Value)>& body)
{
    share(count, {}, {}, [&](Value index, const std::vector<Value>&) {
        body(index);
        return Iteration{};
    });
}

void Builder::switchOn(Value selector, int cases, const std::function<void(int)>& body)
{
    require(kernel_[selector].uniform && typeOf(selector) == Type::I32 && cases > 0,
            "a selector is a uniform i32");
    Instruction result{Op::Switch, Type::Bool, {selector}};
    for (int k = 0; k < cases; ++k)
        result.regions.push_back(collect([&] { body(k); }));
    append(std::move(result));
}

Value Builder::reserve()
{
    return append({.op = Op::Scope, .regions = {Region{}}});
}

void Builder::fill(Value place, const std::function<void()>& body)
{
    // What is open now may come after the place, so none of it can be reused there.
    std::vector<OpenRegion> later = std::exchange(open_, {});
    Region region = collect(body);
    open_ = std::move(later);
    kernel_.instructions[place.id].regions.at(0) = std::move(region);
}

Value Builder::local(Type type, bool uniform)
{
    kernel_.serial = true;
    return append({.op = Op::Local, .type = type, .uniform = uniform});
}

Value Builder::get(Value local)
{
    require(kernel_[local].op == Op::Local, "only a local is got");
    return append({.op = Op::Get, .type = typeOf(local), .operands = {local}, .uniform = isUniform(local)});
}

void Builder::set(Value local, Value value)
{
    require(typeOf(local) == typeOf(value) && (isUniform(value) || !isUniform(local)),
            "a local keeps its kind");
    append({Op::Set, typeOf(value), {local, value}});
}

void Builder::fold(Value local, Folding folding, Value value)
{
    require(typeOf(local) == typeOf(value) && isUniform(local), "a fold is into a uniform local of its type");
    append({Op::Fold, typeOf(value), {local, value}, -1, static_cast<std::int64_t>(folding)});
}

Value Builder::read(BufferId buffer, Value start, Value index, std::int64_t stride)
{
    require(isUniform(start) && typeOf(start) == Type::I64 && typeOf(index) == Type::I64,
            "a place is of i64");
    const Type type = kernel_.parameters.at(buffer.parameter).type;
    return append({Op::Read,
                   type,
                   {start, stride == 0 ? i64(0) : index},
                   buffer.parameter,
                   stride,
                   {},
                   stride == 0 || isUniform(index)});
}

void Builder::write(BufferId buffer, Value start, Value index, std::int64_t stride, Value value)
{
    require(isUniform(start) && parameterOf(buffer, true).type == typeOf(value), "write mixes types");
    append({Op::Write, typeOf(value), {start, index, value}, buffer.parameter, stride, {}, isUniform(index)});
}

void Builder::enclose(Op op, const std::function<void(Label)>& body)
{
    kernel_.serial = true;
    Region region = collect([&] {
        open_.back().repeats = op == Op::Repeat;
        body({++labels_});
        --labels_;
    });
    append({.op = op, .regions = {std::move(region)}});
}

void Builder::block(const std::function<void(Label)>& body)
{
    enclose(Op::Block, body);
}

void Builder::endless(const std::function<void(Label)>& body)
{
    enclose(Op::Repeat, body);
}

void Builder::leave(Label label, Value condition)
{
    require(label.depth <= labels_ && isUniform(condition), "an open block is left on a uniform condition");
    if (constantOf(condition) != 0.0)
        append({Op::Leave, Type::Bool, {condition}, -1, static_cast<std::int64_t>(labels_ - label.depth)});
}

void Builder::overIndices(Instruction instruction, const std::function<void(Value)>& body)
{
    const Value count = instruction.operands[0];
    require(isUniform(count) && typeOf(count) == Type::I64, "a count is a uniform i64");
    instruction.regions.push_back(collect([&] {
        open_.back().repeats = true;
        body(append({.op = Op::Index, .type = Type::I64, .uniform = instruction.op == Op::Spread}));
    }));
    append(std::move(instruction));
}

void Builder::each(Value count, const std::function<void(Value)>& body)
{
    overIndices({.op = Op::Each, .operands = {count}}, body);
}

void Builder::spread(BufferId watch, Value count, const std::function<void(Value)>& body)
{
    overIndices({.op = Op::Spread, .operands = {count}, .parameter = watch.parameter}, body);
}

Value Builder::poll(BufferId watch)
{
    return append({.op = Op::Poll, .parameter = watch.parameter, .uniform = true});
}

Kernel Builder::finish() &&
{
    kernel_.body = std::move(open_.front().values);
    removeDeadCode(kernel_);
    return std::move(kernel_);
}

} // namespace tessera::kernel
