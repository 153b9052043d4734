#include "core/series/condenser.h"

#include "core/kernel/number.h"

#include <algorithm>
#include <numeric>

namespace tessera::series {
namespace {

using kernel::Number;

constexpr int rowsInAPiece = 64;

// A work item adds one column of one piece, so neighbouring items read neighbouring numbers. Each piece gives
// two rows, which the next pass adds like any others.
kernel::Kernel additionKernel(Type real)
{
    using List = kernel::Numbers::List;
    kernel::Builder b;
    const kernel::Numbers n(b, Type::F64);
    const kernel::Builder::Place place = b.grid();
    const Number width = n.of(b.scalar("columns", Type::I64));
    const kernel::BufferId rows = b.input("rows", real);
    const kernel::BufferId status = b.input("status", Type::I32);
    const kernel::BufferId list = b.input("list", Type::I32);
    const Number starts = n.of(b.scalar("starts", Type::I64));   // their place in the list
    const Number sorted = n.of(b.scalar("sorted", Type::I32));   // 1 if the list begins with the rows' order
    const Number checked = n.of(b.scalar("checked", Type::I32)); // 1 if the rows have a status
    const kernel::BufferId sums = b.output("sums", Type::F64);

    const Number piece = n.of(place.row);
    const Number column = n.of(place.column);
    const Number start = n.of(b.load(list, starts + piece));
    const Number count = n.of(b.load(list, starts + piece, 1)) - start;
    const List total = n.fold(count, {n.real(0), n.real(0)}, [&](Number k, const List& sofar) {
        const Number row = select(0 < sorted, n.of(b.load(list, (start + k) * sorted)), start + k);
        const Number doubtful = 0 < n.of(b.load(status, row * checked)) * checked;
        const Number x =
            select(doubtful, n.real(0), n.of(b.load(rows, row.as(Type::I64) * width + column)).as(Type::F64));
        const Number after = sofar[0] + x;
        const Number added = after - sofar[0];
        return List{after, sofar[1] + ((sofar[0] - (after - added)) + (x - added))};
    });
    const Number at = piece * 2 * width + column;
    b.store(sums, at, total[0]);
    b.store(sums, at + width, select(abs(total[0]) < INFINITY, total[1], n.real(0)));
    return std::move(b).finish();
}

// Takes the listed rows whole, or the listed columns of every row.
kernel::Kernel gatherKernel(Type real)
{
    kernel::Builder b;
    const kernel::Numbers n(b, real);
    const kernel::Builder::Place place = b.grid();
    const Number width = n.of(b.scalar("columns", Type::I64));
    const kernel::BufferId rows = b.input("rows", real);
    const kernel::BufferId list = b.input("list", Type::I32);
    const Number listsRows = 0 < n.of(b.scalar("listsRows", Type::I32));
    const Number listed =
        n.of(b.load(list, select(listsRows, n.of(place.row), n.of(place.column)))).as(Type::I64);
    const Number from =
        select(listsRows, listed * width + n.of(place.column), n.of(place.row) * width + listed);
    b.store(b.output("picked", real), b.item(), b.load(rows, from));
    return std::move(b).finish();
}

} // namespace

bool Condenser::suits(const DeviceInfo& device, const Plan& plan, const Wanted& wanted, std::size_t rows)
{
    constexpr std::size_t repaysAKernel = 8 << 10; // numbers
    constexpr std::size_t mostSums = 2 << 20;
    if (wanted.whole || rows * plan.width < repaysAKernel)
        return false;
    if (wanted.groups > 0)
        return device.supportsF64 && 8 * wanted.groups <= rows && wanted.groups * plan.width <= mostSums;
    return !wanted.columns.empty() && std::ssize(wanted.columns) < plan.width;
}

Condenser::Condenser(Device& device, const Plan& plan, const Wanted& wanted, std::size_t most)
    : device_(device), wanted_(wanted), real_(plan.real), width_(plan.width)
{
    if (wanted.groups == 0) {
        const std::size_t bytes = most * wanted.columns.size() * sizeOf(real_);
        gather_ = device.compile(gatherKernel(real_));
        listOnDevice_ = device.lend(std::span(wanted.columns).size_bytes());
        results_[0] = device.lend(bytes);
        host_ = device.lendStaging(bytes);
        return;
    }
    addRows_ = device.compile(additionKernel(real_));
    addSums_ = device.compile(additionKernel(Type::F64));
    constexpr std::size_t mostPasses = 8;
    const std::size_t groups = std::min(wanted.groups, most);
    const std::size_t pieces = most / rowsInAPiece + groups;
    const std::size_t pairBytes = 2 * sizeof(double) * width_;
    listOnDevice_ = device.lend((most + mostPasses * (pieces + 1)) * sizeof(std::int32_t));
    for (Buffer& result : results_)
        result = device.lend(pieces * pairBytes);
    host_ = device.lendStaging(groups * pairBytes);
}

void Condenser::sortByGroup(std::size_t first, std::size_t count)
{
    list_.clear();
    groups_.clear();
    sizes_.clear();
    if (!wanted_.groupOf) {
        groups_.push_back(0);
        sizes_.push_back(static_cast<std::int32_t>(count));
        return;
    }
    std::vector<std::int32_t> places(wanted_.groups);
    for (std::size_t row = 0; row < count; ++row)
        ++places[wanted_.groupOf(first + row)];
    for (std::uint32_t group = 0; group < places.size(); ++group)
        if (places[group] > 0) {
            groups_.push_back(group);
            sizes_.push_back(places[group]);
        }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    list_.resize(count);
    for (std::size_t row = 0; row < count; ++row)
        list_[places[wanted_.groupOf(first + row)]++] = static_cast<std::int32_t>(row);
}

// Each pass cuts every group's rows into pieces, until each group is one piece.
void Condenser::enqueueSums(Queue& queue, const Buffer& rows, const Buffer& status)
{
    const std::int64_t sorted = !list_.empty();
    std::vector<std::pair<std::int64_t, std::int64_t>> passes; // where their starts lie, and their pieces
    while (passes.empty() || passes.back().second > std::ssize(groups_)) {
        const std::int64_t starts = std::ssize(list_);
        std::int32_t row = 0;
        for (std::int32_t& size : sizes_) {
            for (std::int32_t k = 0; k < size; k += rowsInAPiece)
                list_.push_back(row + k);
            row += std::exchange(size, 2 * ((size - 1) / rowsInAPiece + 1));
        }
        passes.emplace_back(starts, std::ssize(list_) - starts);
        list_.push_back(row);
    }
    queue.upload(listOnDevice_, list_.data(), std::span(list_).size_bytes());
    for (std::size_t k = 0; k < passes.size(); ++k) {
        const std::int64_t isFirst = k == 0;
        const Argument arguments[] = {width_,           width_,        isFirst ? rows : results_[(k - 1) % 2],
                                      status,           listOnDevice_, passes[k].first,
                                      sorted * isFirst, isFirst,       results_[k % 2]};
        queue.launch(isFirst ? addRows_ : addSums_, passes[k].second * width_, arguments);
    }
    queue.download(host_.get(), results_[(passes.size() - 1) % 2],
                   groups_.size() * 2 * sizeof(double) * width_);
}

void Condenser::gather(Queue& queue, const Buffer& rows, const Buffer& out, std::int64_t count,
                       bool listsRows)
{
    const std::int64_t columns = listsRows ? width_ : std::ssize(wanted_.columns);
    const Argument arguments[] = {
        columns, width_, rows, listsRows ? picked_ : listOnDevice_, std::int64_t{listsRows}, out};
    queue.launch(gather_, count * columns, arguments);
}

void Condenser::enqueue(Queue& queue, const Buffer& rows, const Buffer& status, std::size_t first,
                        std::size_t count)
{
    if (wanted_.groups > 0) {
        sortByGroup(first, count);
        return enqueueSums(queue, rows, status);
    }
    queue.upload(listOnDevice_, wanted_.columns.data(), std::span(wanted_.columns).size_bytes());
    gather(queue, rows, results_[0], static_cast<std::int64_t>(count), false);
    queue.download(host_.get(), results_[0], count * wanted_.columns.size() * sizeOf(real_));
}

Condensed Condenser::result(std::span<const std::int32_t> doubtful) const
{
    if (wanted_.groups == 0)
        return {.doubtful = doubtful, .columns = host_.get()};
    return {doubtful, groups_, static_cast<const double*>(host_.get())};
}

Timings Condenser::fetchRows(Queue& queue, const Buffer& rows, std::span<const std::int32_t> picked, void* to)
{
    const std::size_t bytes = picked.size() * width_ * sizeOf(real_);
    if (!gather_.program)
        gather_ = device_.compile(gatherKernel(real_));
    picked_ = device_.lend(picked.size_bytes());
    pickedRows_ = device_.lend(bytes);
    queue.upload(picked_, picked.data(), picked.size_bytes());
    gather(queue, rows, pickedRows_, std::ssize(picked), true);
    queue.download(to, pickedRows_, bytes);
    return queue.finish();
}

} // namespace tessera::series
