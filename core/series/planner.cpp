#include "core/series/planner.h"

#include "core/series/expander.h"
#include "core/series/map_kernel.h"
#include "core/series/verdict.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tessera::series {
namespace {

// The columns by their degree in all variables but the first. A recurrence by degree needs only the last such
// layer, and at order 10 in three variables the largest has 30 monomials, where the last degree but one
// has 55.
std::vector<std::int32_t> byLaterVariables(int variables, int order)
{
    const std::vector<std::vector<int>> powers = exponents(variables, order);
    std::vector<std::int32_t> columns(powers.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(columns, {},
                             [&](int k) { return std::reduce(powers[k].begin() + 1, powers[k].end()); });
    return columns;
}

class Planner {
public:
    Planner(const Problem& problem, const PlannerSettings& settings, Layout layout, const Progress& progress)
        : problem_(problem), settings_(settings), givens_(problem), builder_(settings.arithmetic.real),
          expander_(problem, settings, builder_, layout.unrolled, progress),
          plain_(expander_.numbers().scalars()), parts_(expander_.algebra().parts())
    {
        builder_.formTeam(layout.team);
        if (const auto width = static_cast<int>(vertexRowWidth(problem.shape, plain_.real())); width > 0)
            vertices_ = builder_.input("vertices", plain_.real(), width);
        if (givens_.end > 0)
            columns_ = builder_.input("parameters", plain_.real(), givens_.end);
    }

    Planned run()
    {
        plan_.real = plain_.real();
        plan_.columns = givens_.end;
        plan_.width =
            seriesSize(problem_.variables, problem_.order) * static_cast<int>(problem_.results.size());
        const kernel::BufferId output = builder_.output("coefficients", plan_.real, plan_.width);
        if (settings_.arithmetic.wide)
            expander_.require(hasFusedMultiplyAdd(plain_));
        std::vector<Polynomial> results =
            expander_.expand([&](const Node& node) { return inputFor(node); }, vertices_);

        const int checked = problem_.order + settings_.nextDegrees;
        const std::size_t unrolled = builder_.size();
        std::vector<BoundedRow> rows;
        rows.reserve(results.size());
        for (Polynomial& parts : results) {
            parts.resize(checked + 1);
            rows.push_back(parts_.layOut(parts, checked));
        }
        parts_.finish();
        store(output, rows);
        builder_.storeRow(builder_.output("status", Type::I32, 1), {statusOf(rows)});
        plain_.finish();
        plan_.work = expander_.work() + unrolled + plan_.width;
        plan_.doubtsEveryRow = expander_.doubtsEveryRow();
        plan_.kernel = std::move(builder_).finish();
        if (settings_.budget.warp > 0 && problem_.variables > 2 && problem_.results.size() == 1)
            plan_.kernel.columnOrder = byLaterVariables(problem_.variables, problem_.order);
        return {std::move(plan_), expander_.wantsSpareDegrees()};
    }

private:
    Series inputFor(const Node& node)
    {
        const bool given = node.kind == Node::Kind::Given;
        const int column = given ? givens_.first.at(node.index) : node.index;
        const int degree = std::min(node.degree, problem_.order);
        if (degree == 0)
            return expander_.algebra().constant(inputOf(
                expander_.numbers(), node.kind == Node::Kind::Coordinate ? vertices_ : columns_, column));
        const int size = seriesSize(problem_.variables, degree);
        const std::int64_t offset = builder_.allocateScratch(size);
        builder_.share(builder_.i32(size), [&](kernel::Value k) {
            builder_.storeScratch(k, offset,
                                  builder_.loadRow(columns_, builder_.add(k, builder_.i32(column))));
        });
        return expander_.stored(offset, degree, plain_.real() == Type::F32);
    }

    void store(kernel::BufferId output, const std::vector<BoundedRow>& rows)
    {
        const int each = seriesSize(problem_.variables, problem_.order);
        const auto isInScratch = [](const BoundedRow& result) { return result.row.offset >= 0; };
        if (rows.size() == 1 && isInScratch(rows[0]))
            return builder_.storeScratchRow(output, rows[0].row.offset);
        if (std::ranges::none_of(rows, isInScratch)) {
            std::vector<kernel::Value> values;
            for (const BoundedRow& result : rows)
                for (int k = 0; k < each; ++k)
                    values.push_back(plain_.value(result.row.values[k]));
            return builder_.storeRow(output, std::move(values));
        }
        const std::int64_t joined = builder_.allocateScratch(plan_.width);
        for (std::int64_t place = joined; const BoundedRow& result : rows) {
            if (isInScratch(result))
                builder_.share(builder_.i32(each), [&](kernel::Value k) {
                    builder_.storeScratch(k, place, builder_.loadScratch(k, result.row.offset));
                });
            else
                for (int k = 0; k < each; ++k)
                    builder_.storeScratch(builder_.i32(0), place + k, plain_.value(result.row.values[k]));
            place += each;
        }
        builder_.storeScratchRow(output, joined);
    }

    // The most degrees in doubt of any result.
    kernel::Value statusOf(const std::vector<BoundedRow>& rows)
    {
        kernel::Value most;
        for (const BoundedRow& row : rows) {
            const kernel::Value own =
                doubtfulDegrees(plain_, row, problem_.variables, problem_.order, settings_.budget.warp > 0);
            most = most ? builder_.select(builder_.less(most, own), own, most) : own;
            expander_.requireShortCode();
        }
        return builder_.select(plain_.condition(expander_.defined()), most, builder_.i32(problem_.order + 1));
    }

    const Problem& problem_;
    const PlannerSettings& settings_;
    const GivenColumns givens_;
    kernel::Builder builder_;
    Expander expander_;
    Scalars& plain_;
    PartAlgebra& parts_;
    kernel::BufferId vertices_;
    kernel::BufferId columns_;
    Plan plan_;
};

} // namespace

void inBestLayout(const Problem& problem, const CodeBudget& budget, int abreast, bool mayUnroll,
                  const std::function<void(Layout)>& write)
{
    try {
        if (mayUnroll)
            return write({.unrolled = true});
    } catch (const TooLongToUnroll&) { // so it goes on the tape
    }
    // A level has about as many sums as a part has entries. With few, most of a team would stand idle.
    constexpr int fewestSums = 20;
    const int widest = partSize(problem.variables, problem.order);
    try {
        if (budget.warp > 0 && widest >= fewestSums) {
            const auto warps = static_cast<unsigned>(
                std::min<std::int64_t>(std::int64_t{widest} * abreast / usualWarp, mostWarpsInATeam));
            return write({.team = budget.warp * static_cast<int>(std::bit_floor(std::max(warps, 1U)))});
        }
    } catch (const TooLongForATeam&) { // so each row takes one thread
    } catch (const LimitError&) {      // likewise, since a team holds more parts at once
    }
    write({});
}

Planned planKernel(const Problem& problem, const PlannerSettings& settings, const Progress& progress)
{
    const bool isMap = isMapProblem(problem);
    Planned planned;
    inBestLayout(problem, settings.budget, static_cast<int>(problem.results.size()), !isMap,
                 [&](Layout layout) {
                     planned = isMap ? Planned{planMapKernel(problem, settings, layout, progress)}
                                     : Planner(problem, settings, layout, progress).run();
                 });
    return planned;
}

} // namespace tessera::series
