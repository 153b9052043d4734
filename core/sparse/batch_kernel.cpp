#include "core/sparse/batch_kernel.h"

#include "core/sparse/batch_levels.h"
#include "core/sparse/regularity.h"
#include "core/sparse/residual.h"
#include "core/sparse/solver.h"

#include <algorithm>
#include <bit>

namespace tessera::sparse {
namespace {

using kernel::BufferId;
using kernel::Op;
using kernel::Value;
using Values = std::vector<Value>;
using enum kernel::Folding;

// One real, or the two parts of a complex number.
using Number = Values;

constexpr int mostChecks = 6;
constexpr double batchRowErrorLimit = 1e-12;
constexpr double batchChangeLimit = 1e-9; // of the correction that x would get next, relative to x

// The residual of a singular matrix can lie in its range, and then asks for no correction. So each row's
// residual is nudged by a share of the error of the factors, taken to be at least a thousand roundings. Such
// a matrix magnifies that far past the limit above. So does one whose condition is above about 1e10, however
// it is scaled, and the host then judges it.
constexpr double nudge = 1e-6;
constexpr double leastErrorOfFactors = 1e-13;

// x may be 0 in just the rows that make a matrix singular. So each row is also nudged by this share of what
// it would hold if all of x were as large as its largest.
constexpr double leastNudge = 1e-21;

class BatchKernel {
public:
    BatchKernel(const BatchPlan& plan, BatchForm form, int team)
        : plan_(plan), form_(form), parts_(form.complex ? 2 : 1), n_(plan.pattern.rows),
          width_(n_ * form.rightHandSides * parts_),
          values_(b_.input("values", Type::F64, plan.pattern.entries() * parts_)),
          given_(b_.input("b", Type::F64, form.ownRightHandSides ? width_ : 0)),
          solutions_(b_.output("x", Type::F64, width_)), report_(b_.output("report", Type::F64, 2))
    {
        // Shared memory is kept for the vectors, unless all is so small that several teams still fit.
        constexpr std::int64_t mostNear = 6000;
        const std::int64_t numbers = (plan.oneSlot + 1L) * parts_;
        const std::int64_t vector = std::int64_t{n_} * parts_;
        b_.formTeam(team);
        slots_ = numbers + vector + width_ <= mostNear ? b_.allocateScratch(numbers)
                                                       : b_.allocateFarScratch(numbers);
        work_ = b_.allocateScratch(vector);
        x_ = vector + width_ <= mostNear ? b_.allocateScratch(width_) : b_.allocateFarScratch(width_);
        if (team > 1)
            levels_.emplace(plan).rounds.tabulate(b_);
    }

    kernel::Kernel build() &&
    {
        b_.share(b_.i32(std::int64_t{plan_.pattern.entries()} * parts_),
                 [&](Value k) { b_.storeScratch(k, slots_, b_.loadRow(values_, k)); });
        const Values worst = fold(b_.i32(0), b_.i32(form_.rightHandSides),
                                  {levels_ ? refactorByLevels() : refactor(), real(0)},
                                  [&](Value column, const Values& before) -> Values {
                                      const Values now = solveAndRefine(column);
                                      return {most(before[0], now[0]), most(before[1], now[1])};
                                  });
        b_.storeScratchRow(solutions_, x_);
        b_.storeRow(report_, worst);
        return std::move(b_).finish();
    }

private:
    template <class T>
    BufferId table(const char* name, const std::vector<T>& contents)
    {
        const BufferId id = b_.table(name, partOf(dtypeOf<T>()));
        b_.fillTable<T>(id, contents.empty() ? std::vector<T>(1) : contents);
        return id;
    }

    using Fold = std::function<Values(Value index, const Values& state)>;

    Values fold(Value first, Value end, const Values& initial, const Fold& body)
    {
        return b_.loop(b_.sub(end, first), initial, [&](Value k, const Values& state) {
            return kernel::Builder::Iteration{body(b_.add(first, k), state)};
        });
    }

    // Over the rows, in any order. Each value of the state is the largest of some numbers, or else their sum.
    Values foldRows(const std::vector<kernel::Folding>& foldings, const Fold& body)
    {
        return b_.share(
            b_.i32(n_), Values(foldings.size(), real(0)), foldings,
            [&](Value i, const Values& state) { return kernel::Builder::Iteration{body(i, state)}; });
    }

    Values foldList(BufferId starts, Value list, const Values& initial, const Fold& body)
    {
        return fold(b_.load(starts, list), b_.load(starts, list, 1), initial, body);
    }

    void forEachInList(BufferId starts, Value list, const std::function<void(Value)>& body)
    {
        foldList(starts, list, {}, [&](Value k, const Values&) { return body(k), Values(); });
    }

    Value real(double x) { return b_.constant(Type::F64, x); }
    Value most(Value x, Value y) { return b_.select(b_.less(y, x), x, y); }
    Value negated(Value x) { return b_.apply(Op::Neg, x); }
    Value atMost(Value x, Value y) { return b_.apply(Op::LessEqual, x, y); }

    Number eachPart(const std::function<Value(int part)>& make) const
    {
        return form_.complex ? Number{make(0), make(1)} : Number{make(0)};
    }

    Number constant(double x)
    {
        return eachPart([&](int part) { return real(part == 0 ? x : 0); });
    }

    Value placeOf(Value index) { return form_.complex ? b_.add(index, index) : index; }

    Number get(std::int64_t area, Value index)
    {
        return eachPart([&](int part) { return b_.loadScratch(placeOf(index), area + part); });
    }

    void put(std::int64_t area, Value index, const Number& x)
    {
        for (int part = 0; part < parts_; ++part)
            b_.storeScratch(placeOf(index), area + part, x[part]);
    }

    Number take(Value index)
    {
        Number x = get(work_, index);
        put(work_, index, constant(0));
        return x;
    }

    std::int64_t area(int slot) const { return slots_ + std::int64_t{slot} * parts_; }

    Number times(const Number& x, const Number& y)
    {
        if (!form_.complex)
            return {b_.mul(x[0], y[0])};
        return {b_.fma(x[0], y[0], negated(b_.mul(x[1], y[1]))), b_.fma(x[0], y[1], b_.mul(x[1], y[0]))};
    }

    // sum - x y
    Number lessProduct(const Number& sum, const Number& x, const Number& y)
    {
        const Value minus = negated(x[0]);
        if (!form_.complex)
            return {b_.fma(minus, y[0], sum[0])};
        return {b_.fma(minus, y[0], b_.fma(x[1], y[1], sum[0])),
                b_.fma(minus, y[1], b_.fma(negated(x[1]), y[0], sum[1]))};
    }

    // The sum of the parts' sizes, which is within a factor of 1.42 of the modulus.
    Value size(const Number& x)
    {
        const Value first = b_.apply(Op::Abs, x[0]);
        return form_.complex ? b_.add(first, b_.apply(Op::Abs, x[1])) : first;
    }

    Number reciprocal(const Number& x)
    {
        const Value scale = b_.div(real(1), form_.complex ? size(x) : x[0]);
        if (!form_.complex)
            return {scale};
        const Value re = b_.mul(x[0], scale);
        const Value im = b_.mul(x[1], scale);
        const Value factor = b_.div(scale, b_.fma(re, re, b_.mul(im, im)));
        return {b_.mul(re, factor), negated(b_.mul(im, factor))};
    }

    // Row by row: row i of A, less multiples of the rows of U above it, is row i of U. Gives 0, or infinity
    // if a pivot is too small to trust.
    Value refactor()
    {
        const BufferId rowStarts = table("row_starts", plan_.rows.starts);
        const BufferId rowSlots = table("row_slots", plan_.rows.places);
        const BufferId rowColumns = table("row_columns", plan_.rows.columns);
        const BufferId lowerStarts = table("lower_starts", plan_.fill.lower.starts);
        const BufferId lowerColumns = table("lower_columns", plan_.fill.lower.indices);
        const BufferId upperStarts = table("upper_starts", plan_.fill.upper.starts);
        const BufferId upperColumns = table("upper_columns", plan_.fill.upper.indices);
        const BufferId floors = table("pivot_floors", plan_.pivotFloors);

        put(area(plan_.oneSlot), b_.i32(0), constant(1));
        b_.repeat(b_.i32(n_), [&](Value j) { put(work_, j, constant(0)); });
        return fold(b_.i32(0), b_.i32(n_), {real(0)}, [&](Value i, const Values& verdict) -> Values {
            const Value norm = foldList(rowStarts, i, {real(0)}, [&](Value k, const Values& sum) -> Values {
                const Number entry = get(slots_, b_.load(rowSlots, k));
                put(work_, b_.load(rowColumns, k), entry);
                return {b_.add(sum[0], size(entry))};
            })[0];
            forEachInList(lowerStarts, i, [&](Value k) {
                const Value above = b_.load(lowerColumns, k);
                const Number multiplier = times(take(above), get(area(plan_.pivotSlot), above));
                put(area(plan_.lowerSlot), k, multiplier);
                forEachInList(upperStarts, above, [&](Value m) {
                    const Value j = b_.load(upperColumns, m);
                    put(work_, j, lessProduct(get(work_, j), get(area(plan_.upperSlot), m), multiplier));
                });
            });
            const Number pivot = take(i);
            put(area(plan_.pivotSlot), i, reciprocal(pivot));
            forEachInList(upperStarts, i,
                          [&](Value k) { put(area(plan_.upperSlot), k, take(b_.load(upperColumns, k))); });
            const Value sound = b_.less(b_.mul(b_.load(floors, i), norm), size(pivot));
            return {b_.select(sound, verdict[0], real(INFINITY))};
        })[0];
    }

    // Runs rounds whose results and right factors lie in that area.
    void runLevels(int first, int end, std::int64_t area)
    {
        levels_->rounds.run(first, end, [&](const kernel::Rounds::Sum& sum) {
            using List = kernel::Numbers::List;
            const auto listOf = [&](const Number& x) {
                return x.size() == 1 ? List{{&b_, x[0]}} : List{{&b_, x[0]}, {&b_, x[1]}};
            };
            const List rest = sum.fold(sum.split, sum.count, listOf(get(area, sum.out)),
                                       [&](Value left, Value right, const List& sofar) {
                                           return listOf(lessProduct({sofar.begin(), sofar.end()},
                                                                     get(slots_, left), get(area, right)));
                                       });
            const Value isPivot = sum.extra < 0;
            Number result = times({rest.begin(), rest.end()},
                                  get(slots_, b_.select(isPivot, b_.i32(plan_.oneSlot), sum.extra)));
            if (area == slots_)
                result = fold(b_.i32(0), b_.convert(Type::I32, isPivot), result,
                              [&](Value, const Number& x) { return reciprocal(x); });
            put(area, sum.out, result);
        });
    }

    // As refactor(), for a team.
    Value refactorByLevels()
    {
        const BufferId sources = table("sources", levels_->sources);
        const BufferId rowStarts = table("row_starts", plan_.rows.starts);
        const BufferId rowSlots = table("row_slots", plan_.rows.places);
        const BufferId floors = table("pivot_floors", plan_.pivotFloors);

        put(area(plan_.oneSlot), b_.i32(0), constant(1));
        b_.share(b_.i32(std::ssize(levels_->sources)), [&](Value k) {
            const Value source = b_.load(sources, k);
            const Value isFill = b_.less(source, b_.i32(0));
            const Number entry = get(slots_, b_.select(isFill, b_.i32(0), source));
            put(area(plan_.lowerSlot), k,
                eachPart([&](int part) { return b_.select(isFill, real(0), entry[part]); }));
        });
        runLevels(0, levels_->firstOfSolve, slots_);
        return foldRows({Maximum}, [&](Value i, const Values& verdict) -> Values {
            const Value norm = foldList(rowStarts, i, {real(0)}, [&](Value k, const Values& sum) -> Values {
                return {b_.add(sum[0], size(get(slots_, b_.load(rowSlots, k))))};
            })[0];
            const Number pivot = reciprocal(get(area(plan_.pivotSlot), i));
            return {b_.select(b_.less(b_.mul(b_.load(floors, i), norm), size(pivot)), verdict[0],
                              real(INFINITY))};
        })[0];
    }

    // The place of a row's element in b and x.
    Value placeInColumn(Value row, Value column)
    {
        return form_.rightHandSides == 1 ? row : b_.add(b_.mul(row, b_.i32(form_.rightHandSides)), column);
    }

    Number rightHandSide(Value row, Value column)
    {
        const Value first = placeOf(placeInColumn(row, column));
        return eachPart([&](int part) {
            const Value place = b_.add(first, b_.i32(part));
            return form_.ownRightHandSides ? b_.loadRow(given_, place) : b_.load(given_, place);
        });
    }

    // The solve's result corrects x, and the solve of x's residual then says how wrong x still is. A member
    // that is done keeps its x while others go on, so no result depends on the neighbouring lanes. Gives the
    // backward error, or infinity if x has not passed, and the number of refinements.
    Values solveAndRefine(Value column)
    {
        const BufferId homes = table("homes", plan_.homes);
        const StepTables steps =
            levels_ ? StepTables{}
                    : StepTables{table("step_starts", plan_.steps.starts),
                                 table("step_slots", plan_.steps.places),
                                 table("step_columns", plan_.steps.columns),
                                 table("step_targets", plan_.targets), table("step_factors", plan_.factors)};
        b_.share(b_.i32(n_), [&](Value i) {
            put(work_, b_.load(homes, i), rightHandSide(i, column));
            put(x_, placeInColumn(i, column), constant(0));
        });
        substitute(steps);
        // The backward error, the refinements, the error of the factors, and the size of the last correction.
        const Values start{real(INFINITY), real(-1), real(leastErrorOfFactors), real(INFINITY)};
        return b_.loop(b_.i32(mostChecks), start, [&](Value, const Values& state) {
            const Value open = b_.less(real(1), state[0]);
            const Value rounding = state[2];
            const Value largestX = correct(column, open);
            const RowCheck rows = checkRows(column, homes, largestX, rounding);
            const auto errorAfter = [&](Value change, Value before) {
                const Value small = atMost(change, b_.mul(real(batchChangeLimit), largestX));
                const Value passed = b_.apply(Op::And, open, b_.apply(Op::And, rows.passed, small));
                return b_.select(passed, rows.error, before);
            };
            // If the last correction was small already, the next need not be found.
            const Value early = errorAfter(state[3], state[0]);
            const Value solves = b_.select(b_.apply(Op::Any, b_.less(real(1), early)), b_.i32(1), b_.i32(0));
            const Value change =
                fold(b_.i32(0), solves, {real(INFINITY)}, [&](Value, const Values&) -> Values {
                    substitute(steps);
                    return {largestOfWork()};
                })[0];
            const Value error = errorAfter(change, early);
            // Factors are as wrong as the backward errors that they leave. The nudge changes sides, so that
            // refinement cannot absorb it.
            const Value worst = most(b_.apply(Op::Abs, rounding), rows.error);
            const Value nextRounding = b_.select(b_.less(rounding, real(0)), worst, negated(worst));
            return kernel::Builder::Iteration{
                {error, b_.select(open, b_.add(state[1], real(1)), state[1]), nextRounding, change},
                b_.apply(Op::Any, b_.less(real(1), error))};
        });
    }

    struct StepTables {
        BufferId starts, slots, columns, targets, factors;
    };

    // Solves for the right-hand side in the work area.
    void substitute(const StepTables& steps)
    {
        if (levels_)
            return runLevels(levels_->firstOfSolve, levels_->end, work_);
        b_.repeat(b_.i32(std::ssize(plan_.targets)), [&](Value step) {
            const Value target = b_.load(steps.targets, step);
            const Number rest =
                foldList(steps.starts, step, get(work_, target), [&](Value k, const Number& sum) {
                    return lessProduct(sum, get(slots_, b_.load(steps.slots, k)),
                                       get(work_, b_.load(steps.columns, k)));
                });
            put(work_, target, times(rest, get(slots_, b_.load(steps.factors, step))));
        });
    }

    // NaN if an element is not finite.
    Value largestOfWork()
    {
        const Values found = foldRows({Maximum, Sum}, [&](Value j, const Values& before) -> Values {
            const Value next = size(get(work_, j));
            return {most(before[0], next), b_.fma(next, real(0), before[1])};
        });
        return b_.add(found[0], found[1]);
    }

    // Adds the solve's result to x, and gives the largest element.
    Value correct(Value column, Value open)
    {
        return foldRows({Maximum}, [&](Value j, const Values& largest) -> Values {
            const Number before = get(x_, placeInColumn(j, column));
            const Number change = get(work_, j);
            const Number after = eachPart(
                [&](int part) { return b_.select(open, b_.add(before[part], change[part]), before[part]); });
            put(x_, placeInColumn(j, column), after);
            return {most(largest[0], size(after))};
        })[0];
    }

    // The leading 26 bits, whose products are exact whether or not the device fuses multiply-adds.
    Value leadingHalf(Value x)
    {
        return b_.reinterpret(b_.apply(Op::And, b_.reinterpret(x), b_.i64(-(std::int64_t{1} << 27))));
    }

    // Adds a x to high + low, to within 2^-77 of the product. That is far below the nudge.
    void addExactly(Value& high, Value& low, Value a, Value x)
    {
        const Value leadOfA = leadingHalf(a);
        const Value leadOfX = leadingHalf(x);
        const Value term = b_.mul(leadOfA, leadOfX);
        const Value sum = b_.add(high, term);
        const Value taken = b_.sub(sum, high);
        const Value lost = b_.add(b_.sub(high, b_.sub(sum, taken)), b_.sub(term, taken));
        low = b_.add(low, b_.fma(leadOfA, b_.sub(x, leadOfX), b_.fma(b_.sub(a, leadOfA), x, lost)));
        high = sum;
    }

    struct Row {
        Number residual;
        Value scale; // |A| |x| + |b|
        Value norm;
    };

    Row residualOfRow(Value i, Value column, const Number& given, BufferId starts, BufferId columns)
    {
        // The scale, the norm, and then a high and a low number for each part of A x - b.
        Values sums{size(given), real(0)};
        for (const Value part : given)
            sums.insert(sums.end(), {negated(part), real(0)});
        sums = foldList(starts, i, sums, [&](Value k, Values next) {
            const Number entry = get(slots_, k);
            const Number x = get(x_, placeInColumn(b_.load(columns, k), column));
            next[0] = b_.fma(size(entry), size(x), next[0]);
            next[1] = b_.add(size(entry), next[1]);
            addExactly(next[2], next[3], entry[0], x[0]);
            if (form_.complex) {
                addExactly(next[2], next[3], negated(entry[1]), x[1]);
                addExactly(next[4], next[5], entry[0], x[1]);
                addExactly(next[4], next[5], entry[1], x[0]);
            }
            return next;
        });
        return {eachPart([&](int part) { return negated(b_.add(sums[2 + 2 * part], sums[3 + 2 * part])); }),
                sums[0], sums[1]};
    }

    struct RowCheck {
        Value error;  // the backward error
        Value passed; // that and each row's own error are small. No comparison with NaN holds, so NaN fails
    };

    // Leaves the nudged residual as the next right-hand side. `rounding` is the relative error of the
    // factors, with the nudge's sign.
    RowCheck checkRows(Value column, BufferId homes, Value largestX, Value rounding)
    {
        const BufferId starts = table("starts", plan_.pattern.starts);
        const BufferId columns = table("columns", plan_.pattern.indices);
        const BufferId directions = table("directions", arbitraryVector(n_));
        const Value floor = b_.mul(real(rowErrorFloor), largestX);
        const Value least =
            b_.mul(b_.select(b_.less(rounding, real(0)), real(-leastNudge), real(leastNudge)), largestX);
        // A residual that underflows is rounded too.
        const Value underflow = b_.select(b_.less(real(0), largestX), real(0x1p-1000), real(0));
        const Values found = foldRows(std::vector(4, Maximum), [&](Value i, const Values& before) -> Values {
            const Number given = rightHandSide(i, column);
            Row row = residualOfRow(i, column, given, starts, columns);
            const Value error = size(row.residual);
            const Value scale = b_.fma(floor, row.norm, row.scale);
            const Value push =
                b_.fma(real(nudge), b_.fma(rounding, scale, error), b_.fma(least, row.norm, underflow));
            row.residual[0] = b_.fma(b_.load(directions, i), push, row.residual[0]);
            put(work_, b_.load(homes, i), row.residual);
            const Value sound = atMost(error, b_.mul(real(batchRowErrorLimit), scale));
            return {most(before[0], error), most(before[1], row.norm), most(before[2], size(given)),
                    b_.select(sound, before[3], real(INFINITY))};
        });
        // Sizes of complex numbers overstate the scale by up to 2.
        const Value scale = b_.fma(found[1], largestX, found[2]);
        const Value error = b_.div(found[0], most(scale, real(std::numeric_limits<double>::min())));
        const Value allFinite = b_.less(b_.add(scale, found[3]), real(INFINITY));
        return {error, b_.apply(Op::And, atMost(error, real(backwardErrorLimit / 4)), allFinite)};
    }

    const BatchPlan& plan_;
    BatchForm form_;
    int parts_;
    int n_;
    int width_; // reals in a member's b, and in its x
    kernel::Builder b_;
    BufferId values_;
    BufferId given_;
    BufferId solutions_;
    BufferId report_;
    std::int64_t slots_;
    std::int64_t work_;
    std::int64_t x_;
    std::optional<BatchLevels> levels_; // of a team
};

} // namespace

kernel::Kernel buildBatchKernel(const BatchPlan& plan, BatchForm form, int warp)
{
    constexpr unsigned rowsForAWarp = 250;
    const auto warps = static_cast<int>(std::bit_floor(std::clamp(plan.pattern.rows / rowsForAWarp, 1U, 8U)));
    const bool takesTeams = warp > 0 && plan.multiplyAdds <= kernel::Rounds::mostTerms;
    return BatchKernel(plan, form, takesTeams ? warp * warps : 1).build();
}

} // namespace tessera::sparse
