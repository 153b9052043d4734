#include "core/kernel/source_emitter.h"

#include "core/kernel/row_plan.h"
#include "core/kernel/source_text.h"

#include <algorithm>
#include <limits>
#include <set>

namespace tessera::kernel {
namespace {

// Columns staged at a time. A tile's rows are one longer, so that lanes use different banks.
constexpr int tileColumns = 32;

// Slots take what three groups, with their tiles, leave of a multiprocessor's shared memory.
std::optional<RowPlan> rowPlanFor(const Kernel& kernel, Grouping grouping)
{
    constexpr std::size_t tileBytes = (tileColumns + 1) * sizeof(double);
    const std::size_t ofAThread = grouping.sharedBytes / 3 / grouping.size;
    return grouping.stageRows ? planRow(kernel, tileColumns, std::max(ofAThread, tileBytes) - tileBytes)
                              : std::nullopt;
}

// The types of the values that a team joins, each of which needs an array in shared memory.
std::set<Type> foldedTypes(const Kernel& kernel)
{
    std::set<Type> types;
    for (const Instruction& i : kernel.instructions)
        for (std::size_t k = 2; isShared(i) && k < i.operands.size(); k += 2)
            types.insert(kernel[i.operands[k]].type);
    return types;
}

Footprint footprintWith(const std::optional<RowPlan>& row, const Kernel& kernel, Grouping grouping)
{
    const bool isTeam = kernel.team > 1;
    Footprint own{.threads = isTeam ? kernel.team : grouping.size, .items = isTeam ? 1 : grouping.size};
    const std::size_t size = sizeOf(kernel.scratchType);
    const std::size_t folds = foldedTypes(kernel).size() * own.threads * sizeof(double);
    if (isTeam && kernel.scratchSize * size + folds <= grouping.sharedBytes)
        own.sharedBytes = kernel.scratchSize * size;
    own.scratchBytes = (kernel.farScratchSize + kernel.scratchSize) * size * own.items - own.sharedBytes;
    if (row)
        own.sharedBytes = sizeOf(kernel[row->store].type) * row->slots * own.threads;
    return own;
}

class Emitter : SourceText {
public:
    Emitter(const Kernel& kernel, Dialect dialect, Grouping grouping)
        : SourceText(kernel, dialect), kernel_(kernel), row_(rowPlanFor(kernel, grouping)),
          footprint_(footprintWith(row_, kernel, grouping)), groupSize_(footprint_.threads),
          isTeam_(kernel.team > 1), stageRows_(grouping.stageRows && !isTeam_)
    {
    }

    std::string run(const std::string& entry)
    {
        append(spelling().preamble);
        if (kernel_.uses(Type::F64))
            append(spelling().enableF64);
        line("// Runs items first to end, one for each {}, in groups of {} threads.",
             isTeam_ ? "group" : "thread", groupSize_);
        line(
            "// Each group takes {} bytes of scratch, and {} of shared memory that CUDA sizes at the launch.",
            footprint_.scratchBytes, footprint_.sharedBytes);
        signature(entry);
        open("");
        line("const int lane = (int){};", spelling().lane);
        line("const {0} group = ({0}){1};", spelling().i64, spelling().group);
        isTeam_ ? beginTeam() : beginItem();
        row_ ? streamRow(*row_) : emit(kernel_.body);
        close();
        return take();
    }

private:
    bool isStaged(const Parameter& p) const { return stageRows_ && p.rowWidth > 1; }

    void signature(const std::string& entry)
    {
        // The threads of a team wait for each other often, and other teams fill those gaps.
        const int resident = isTeam_ ? std::clamp(512 / groupSize_, 2, 16) : 1;
        line("{} {}(", fmt::format(fmt::runtime(spelling().entry), groupSize_, resident), entry);
        append(fmt::format("    const {0} first,\n    const {0} end,\n    {1}{2}* {3} scratch",
                           spelling().i64, spelling().global,
                           type(footprint_.scratchBytes ? kernel_.scratchType : Type::F32),
                           isTeam_ ? "" : spelling().noAlias));
        for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
            const Parameter& p = kernel_.parameters[k];
            if (p.kind == Parameter::Kind::Scalar)
                append(fmt::format(",\n    const {} {}", type(p.type), parameter(k)));
            else
                append(fmt::format(",\n    {}{}{}* {} {}", spelling().global,
                                   p.kind == Parameter::Kind::Output ? "" : "const ",
                                   p.type == Type::Bool ? "unsigned char" : type(p.type), spelling().noAlias,
                                   parameter(k)));
        }
        append(")\n");
    }

    void beginItem()
    {
        for (const Type t : {Type::I32, Type::I64, Type::F32, Type::F64}) {
            const auto staged = [&](const Parameter& p) {
                return p.kind == Parameter::Kind::Output && p.type == t && isStaged(p);
            };
            if (std::any_of(kernel_.parameters.begin(), kernel_.parameters.end(), staged))
                line("{} {} tile_{}[{}];", spelling().shared, type(t), nameOf(t),
                     groupSize_ * (tileColumns + 1));
        }
        line("const {} base = first + group * {};", spelling().i64, groupSize_);
        line("if (base >= end) return;");
        if (kernel_.serial)
            line("if (lane > 0) return;");
        line("const int rows = end - base < {0} ? (int)(end - base) : {0};", groupSize_);
        line("// Spare threads repeat the last item, so that all reach each barrier.");
        line("const {} item = base + (lane < rows ? lane : rows - 1);", spelling().i64);
        if (kernel_.scratchSize)
            line("{}{}* const slots = scratch + group * {} + lane;", spelling().global,
                 type(kernel_.scratchType), kernel_.scratchSize * groupSize_);
    }

    void beginTeam()
    {
        const std::string_view real = type(kernel_.scratchType);
        for (const Type t : foldedTypes(kernel_))
            line("{} {} fold_{}[{}];", spelling().shared, type(t), nameOf(t), groupSize_);
        if (footprint_.sharedBytes > 0)
            line("{}", fmt::format(fmt::runtime(spelling().largeShared), real, kernel_.scratchSize));
        line("const {} item = first + group;", spelling().i64);
        line("if (item >= end) return;");
        if (footprint_.scratchBytes > 0)
            line("{}{}* const far = scratch + group * {} + {};", spelling().global, real,
                 footprint_.scratchBytes / sizeOf(kernel_.scratchType), kernel_.farScratchSize);
    }

    void emit(const Region& region)
    {
        for (const Value value : region)
            emit(value, kernel_[value]);
    }

    // The offset stands apart so that it becomes part of the address mode.
    std::string slot(const std::string& at, std::int64_t offset) const
    {
        if (isTeam_)
            return fmt::format("({} + {})[{}]", offset < 0 || footprint_.sharedBytes == 0 ? "far" : "slots",
                               at, offset);
        // From one of an item's slots to the next is an int, which costs a GPU less, unless that could
        // overflow.
        const bool wide = kernel_.scratchSize * groupSize_ > std::numeric_limits<int>::max();
        return fmt::format("(slots + {} * {}{})[{}]", at, wide ? fmt::format("({})", spelling().i64) : "",
                           groupSize_, offset * groupSize_);
    }

    // Which threads store a value that is not part of a shared loop.
    std::string_view owner() const
    {
        return !isTeam_ ? "if (lane < rows) " : sharing_ ? "" : "if (lane == 0) ";
    }

    void emit(Value value, const Instruction& i)
    {
        switch (i.op) {
        case Op::Index: return;
        case Op::Store:
            return line("{}{}[{}] = {};", owner(), parameter(i.parameter), index(i), name(i.operands[1]));
        case Op::StoreRow:
        case Op::StoreScratchRow:
            return isStaged(kernel_.parameters[i.parameter]) ? stageRow(i) : storeRow(i);
        case Op::StoreParts:
            for (const int part : {0, 1})
                line("{}{}[2 * {} + {}] = {};", owner(), parameter(i.parameter), index(i), part,
                     name(i.operands[1 + part]));
            return;
        case Op::ScratchLoad:
            beforeReading();
            return line("const {} {} = {};", type(i.type), name(value), slot(name(i.operands[0]), i.offset));
        case Op::ScratchStore:
            beforeWriting();
            return line("{}{} = {};", isTeam_ ? owner() : "", slot(name(i.operands[0]), i.offset),
                        name(i.operands[1]));
        case Op::Variable: return line("{} {} = {};", type(i.type), name(value), name(i.operands[0]));
        case Op::Loop: return isShared(i) ? sharedLoop(i) : loop(value, i);
        case Op::Local: return line("{} {} = 0;", type(i.type), name(value));
        case Op::Set: return line("{} = {};", name(i.operands[0]), name(i.operands[1]));
        case Op::Fold:
            return line(
                "{} = {};", name(i.operands[0]),
                folded(static_cast<Folding>(i.offset), i.type, name(i.operands[0]), name(i.operands[1])));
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
            open(fmt::format("for ({0} {1} = 0; {1} < {2}; ++{1})", spelling().i64,
                             name(i.regions[0].front()), name(i.operands[0])));
            emit(i.regions[0]);
            return close();
        case Op::Scope: return emit(i.regions[0]);
        case Op::Switch: return branch(i);
        default: return line("const {} {} = {};", type(i.type), name(value), expression(i));
        }
    }

    void branch(const Instruction& i)
    {
        const bool writes = beforeControl(i);
        open("switch (" + name(i.operands[0]) + ")");
        for (std::size_t k = 0; k < i.regions.size(); ++k) {
            open(fmt::format("case {}:", k));
            emit(i.regions[k]);
            if (writes)
                settle();
            line("break;");
            close();
        }
        close();
    }

    void advance(const Instruction& loop)
    {
        for (std::size_t k = 2; k < loop.operands.size(); k += 2)
            line("const {} next_{} = {};", type(kernel_[loop.operands[k]].type), name(loop.operands[k]),
                 name(loop.operands[k + 1]));
        for (std::size_t k = 2; k < loop.operands.size(); k += 2)
            line("{0} = next_{0};", name(loop.operands[k]));
    }

    void loop(Value value, const Instruction& i)
    {
        const bool writes = beforeControl(i);
        open(fmt::format("for (int {0} = 0; {0} < {1}; ++{0})", name(i.regions[0].front()),
                         name(i.operands[0])));
        emit(i.regions[0]);
        if (writes)
            settle();
        const bool conditional = name(i.operands[1]) != "true";
        if (conditional)
            line("const bool going{} = {};", value.id, name(i.operands[1]));
        advance(i);
        if (conditional)
            line("if (!going{}) break;", value.id);
        close();
    }

    void sharedLoop(const Instruction& i)
    {
        settle();
        open(fmt::format("for (int {0} = lane; {0} < {1}; {0} += {2})", name(i.regions[0].front()),
                         name(i.operands[0]), groupSize_));
        sharing_ = true;
        emit(i.regions[0]);
        sharing_ = false;
        advance(i);
        close();
        unsettled_ = {.read = true, .written = true};
        for (std::size_t k = 2; k < i.operands.size(); k += 2)
            join(i.operands[k]);
    }

    // By halves, so the order is fixed.
    void join(Value variable)
    {
        const Instruction& i = kernel_[variable];
        const std::string all = fmt::format("fold_{}", nameOf(i.type));
        line("{}[lane] = {};", all, name(variable));
        barrier();
        open(fmt::format("for (int apart = {}; apart > 0; apart /= 2)", groupSize_ / 2));
        line("if (lane < apart) {}[lane] = {};", all,
             folded(static_cast<Folding>(i.offset), i.type, all + "[lane]", all + "[lane + apart]"));
        barrier();
        close();
        line("{} = {}[0];", name(variable), all);
        barrier();
    }

    // A team's barriers. Outside shared loops, all its threads read scratch and the first alone writes it.

    void barrier()
    {
        line("{}", spelling().barrier);
        unsettled_ = {};
    }

    void settle()
    {
        if (unsettled_.read || unsettled_.written)
            barrier();
    }

    void beforeReading()
    {
        if (!isTeam_ || sharing_)
            return;
        if (unsettled_.written)
            barrier();
        unsettled_.read = true;
    }

    void beforeWriting()
    {
        if (!isTeam_ || sharing_)
            return;
        if (unsettled_.read)
            barrier();
        unsettled_.written = true;
    }

    bool writesScratch(const Instruction& i) const
    {
        const auto within = [&](const Region& region) {
            return std::ranges::any_of(region, [&](Value value) { return writesScratch(kernel_[value]); });
        };
        return i.op == Op::ScratchStore || isShared(i) || std::ranges::any_of(i.regions, within);
    }

    // Gives whether each region of a loop or a switch must end settled, as it then begins.
    bool beforeControl(const Instruction& i)
    {
        const bool writes = isTeam_ && !sharing_ && writesScratch(i);
        writes ? settle() : beforeReading();
        return writes;
    }

    void storeRow(const Instruction& i)
    {
        const int width = kernel_.parameters[i.parameter].rowWidth;
        const std::string row = fmt::format("{}[item * {} + ", parameter(i.parameter), width);
        for (std::size_t k = 0; k < i.operands.size(); ++k)
            line("{}{}{}] = {};", owner(), row, k, name(i.operands[k]));
        if (i.op != Op::StoreScratchRow)
            return;
        beforeReading();
        if (isTeam_)
            line("for (int k = lane; k < {}; k += {}) {}k] = {};", width, groupSize_, row,
                 slot("k", i.offset));
        else
            line("{}for (int k = 0; k < {}; ++k) {}k] = {};", owner(), width, row, slot("k", i.offset));
    }

    // Rows pass through shared memory, so that neighbouring threads write neighbouring addresses.
    void stageRow(const Instruction& i)
    {
        const int width = kernel_.parameters[i.parameter].rowWidth;
        for (int column = 0; column < std::ssize(i.operands); ++column)
            stageColumn(i, column, i.operands[column]);
        if (i.op != Op::StoreScratchRow)
            return;
        open(fmt::format("for (int column = 0; column < {}; column += {})", width, tileColumns));
        line("for (int k = 0; k < {} && column + k < {}; ++k)", tileColumns, width);
        line("    tile_{}[lane * {} + k] = {};", nameOf(i.type), tileColumns + 1,
             slot("(column + k)", i.offset));
        flushTile(i, "column", tileColumns);
        close();
    }

    void stageColumn(const Instruction& i, int column, Value value)
    {
        const int place = column % tileColumns;
        line("tile_{}[lane * {} + {}] = {};", nameOf(i.type), tileColumns + 1, place, name(value));
        if (place + 1 == tileColumns || column + 1 == std::ssize(i.operands))
            flushTile(i, std::to_string(column - place), place + 1);
    }

    // The slots are volatile, or the compiler would keep their values in registers after all.
    void streamRow(const RowPlan& plan)
    {
        using enum RowPlan::Step::Kind;
        const Instruction& row = kernel_[plan.store];
        if (!plan.order.empty())
            line("{} int order[] = {{{}}};", spelling().ownTable, fmt::join(plan.order, ", "));
        if (plan.slots > 0) {
            line("{}",
                 fmt::format(fmt::runtime(spelling().largeShared), type(row.type), plan.slots * groupSize_));
            line("volatile {}{}* const saved = slots + lane;", spelling().local, type(row.type));
        }
        for (const auto [kind, value, where] : plan.steps) {
            if (kind == Stage)
                stageColumn(row, where, value);
            else if (kind == Save)
                line("saved[{}] = {};", where * groupSize_, name(value));
            else if (kind == Restore)
                line("{} = saved[{}];", name(value), where * groupSize_);
            else if (isStore(kernel_[value].op))
                emit(value, kernel_[value]);
            else
                line("{} {} = {};", type(kernel_[value].type), name(value), expression(kernel_[value]));
        }
    }

    void flushTile(const Instruction& i, const std::string& column, int columns)
    {
        const int width = kernel_.parameters[i.parameter].rowWidth;
        barrier();
        // With a whole tile's width each thread keeps its column, and its addresses differ by constants.
        const int across = 2 * columns > tileColumns && groupSize_ >= tileColumns ? tileColumns : columns;
        const bool even = groupSize_ % across == 0;
        const std::string place = fmt::format("{} % {}", even ? "lane" : "k", across);
        const std::string row = even ? fmt::format("(lane / {} + k * {})", across, groupSize_ / across)
                                     : fmt::format("(k / {})", across);
        const bool reordered = row_ && !row_->order.empty() && &i == &kernel_[row_->store];
        const std::string target =
            fmt::format(fmt::runtime(reordered ? "order[{} + {}]" : "{} + {}"), column, place);
        line("#pragma unroll 8");
        open(even ? fmt::format("for (int k = 0; k < {}; ++k)", across)
                  : fmt::format("for (int k = lane; k < {}; k += {})", groupSize_ * across, groupSize_));
        line("if ({0} < rows && {1} < {2} && {3} + {1} < {4})", row, place, columns, column, width);
        line("    ({0} + base * {1} + {2})[{3} * {1}] = tile_{5}[{3} * {6} + {4}];", parameter(i.parameter),
             width, target, row, place, nameOf(i.type), tileColumns + 1);
        close();
        barrier();
    }

    const Kernel& kernel_;
    std::optional<RowPlan> row_;
    Footprint footprint_;
    int groupSize_;
    bool isTeam_;
    bool stageRows_;
    bool sharing_ = false; // within a shared loop
    struct {
        bool read = false;
        bool written = false;
    } unsettled_;               // a team's use of scratch since its last barrier
    std::vector<Value> labels_; // the open blocks
};

std::string element(Type type, const std::byte* bytes)
{
    switch (type) {
    case Type::F64: return SourceText::realLiteral(type, *reinterpret_cast<const double*>(bytes));
    case Type::F32: return SourceText::realLiteral(type, *reinterpret_cast<const float*>(bytes));
    case Type::I64: return std::to_string(*reinterpret_cast<const std::int64_t*>(bytes));
    default: return std::to_string(*reinterpret_cast<const std::int32_t*>(bytes));
    }
}

} // namespace

Footprint footprintOf(const Kernel& kernel, Grouping grouping)
{
    return footprintWith(rowPlanFor(kernel, grouping), kernel, grouping);
}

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
    const SourceText words(kernel, dialect);
    std::string text;
    for (const Table& table : kernel.tables) {
        if (table.bytes.empty())
            continue;
        const Type type = kernel.parameters[table.parameter].type;
        text += fmt::format("\n// The argument to pass as {2}.\n{0} {1} contents_{2}[] = {{",
                            words.spelling().table, words.type(type), words.parameter(table.parameter));
        for (std::size_t k = 0; k < table.bytes.size() / sizeOf(type); ++k)
            text += (k % 4 ? " " : "\n    ") + element(type, &table.bytes[k * sizeOf(type)]) + ",";
        text += "\n};\n";
    }
    return text;
}

} // namespace tessera::kernel
