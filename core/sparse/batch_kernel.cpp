#include "core/sparse/batch_kernel.h"

#include "core/kernel/builder.h"
#include "core/sparse/refinement.h"
#include "core/sparse/solver.h"

namespace tessera::sparse {
namespace {

using kernel::BufferId;
using kernel::Op;
using kernel::Value;
using Values = std::vector<Value>;

// One real, or the two parts of a complex number.
using Number = Values;

constexpr int mostSolves = 4;
constexpr double batchRowErrorLimit = 1e-12;

class BatchKernel {
public:
    BatchKernel(const BatchPlan& plan, BatchForm form)
        : plan_(plan), form_(form), parts_(form.complex ? 2 : 1), n_(plan.pattern.rows),
          width_(n_ * form.rightHandSides * parts_),
          values_(b_.input("values", Type::F64, plan.pattern.entries() * parts_)),
          given_(b_.input("b", Type::F64, form.ownRightHandSides ? width_ : 0)),
          solutions_(b_.output("x", Type::F64, width_)), report_(b_.output("report", Type::F64, 2)),
          slots_(b_.allocateScratch((plan.oneSlot + 1L) * parts_)),
          work_(b_.allocateScratch(std::int64_t{n_} * parts_)), x_(b_.allocateScratch(width_))
    {
    }

    kernel::Kernel build() &&
    {
        b_.repeat(b_.i32(std::int64_t{plan_.pattern.entries()} * parts_),
                  [&](Value k) { b_.storeScratch(k, slots_, b_.loadRow(values_, k)); });
        const Values worst = fold(b_.i32(0), b_.i32(form_.rightHandSides), {refactor(), real(0)},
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
        const BufferId rowSlots = table("row_slots", plan_.rows.slots);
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

    // A member that is done keeps its x while others go on, so no result depends on the neighbouring lanes.
    // Gives the backward error and the number of refinements.
    Values solveAndRefine(Value column)
    {
        const BufferId homes = table("homes", plan_.homes);
        b_.repeat(b_.i32(n_), [&](Value i) {
            put(work_, b_.load(homes, i), rightHandSide(i, column));
            put(x_, placeInColumn(i, column), constant(0));
        });
        return b_.loop(b_.i32(mostSolves), {real(INFINITY), real(-1)}, [&](Value, const Values& state) {
            const Value open = b_.less(real(1), state[0]);
            substitute();
            const Value error = checkRows(column, homes, correct(column, open));
            return kernel::Builder::Iteration{{error, b_.select(open, b_.add(state[1], real(1)), state[1])},
                                              b_.apply(Op::Any, b_.less(real(1), error))};
        });
    }

    void substitute()
    {
        const BufferId starts = table("step_starts", plan_.steps.starts);
        const BufferId slots = table("step_slots", plan_.steps.slots);
        const BufferId columns = table("step_columns", plan_.steps.columns);
        const BufferId targets = table("step_targets", plan_.targets);
        const BufferId factors = table("step_factors", plan_.factors);
        b_.repeat(b_.i32(std::ssize(plan_.targets)), [&](Value step) {
            const Value target = b_.load(targets, step);
            const Number rest = foldList(starts, step, get(work_, target), [&](Value k, const Number& sum) {
                return lessProduct(sum, get(slots_, b_.load(slots, k)), get(work_, b_.load(columns, k)));
            });
            put(work_, target, times(rest, get(slots_, b_.load(factors, step))));
        });
    }

    // Adds the solve's result to x, and gives the largest element.
    Value correct(Value column, Value open)
    {
        return fold(b_.i32(0), b_.i32(n_), {real(0)}, [&](Value j, const Values& largest) -> Values {
            const Number before = get(x_, placeInColumn(j, column));
            const Number change = get(work_, j);
            const Number after = eachPart(
                [&](int part) { return b_.select(open, b_.add(before[part], change[part]), before[part]); });
            put(x_, placeInColumn(j, column), after);
            return {most(largest[0], size(after))};
        })[0];
    }

    // Leaves the residual as the next right-hand side. Gives the backward error, or infinity if that or any
    // row's own error is too large. No comparison with NaN holds, so NaN fails too.
    Value checkRows(Value column, BufferId homes, Value largestX)
    {
        const BufferId starts = table("starts", plan_.pattern.starts);
        const BufferId columns = table("columns", plan_.pattern.indices);
        const Value floor = b_.mul(real(rowErrorFloor), largestX);
        const Values found = fold(
            b_.i32(0), b_.i32(n_), {real(0), real(0), real(0)}, [&](Value i, const Values& before) -> Values {
                Values row = rightHandSide(i, column);
                const Value sizeOfB = size(row);
                row.insert(row.end(), {sizeOfB, real(0)});
                row = foldList(starts, i, row, [&](Value k, const Values& sums) {
                    const Number entry = get(slots_, k);
                    const Number x = get(x_, placeInColumn(b_.load(columns, k), column));
                    Values next = lessProduct(sums, entry, x);
                    next.insert(next.end(), {b_.fma(size(entry), size(x), sums[parts_]),
                                             b_.add(size(entry), sums[parts_ + 1])});
                    return next;
                });
                put(work_, b_.load(homes, i), row);
                const Value norm = row[parts_ + 1];
                const Value allowed = b_.mul(real(batchRowErrorLimit), b_.fma(floor, norm, row[parts_]));
                return {b_.select(atMost(size(row), allowed), most(before[0], size(row)), real(INFINITY)),
                        most(before[1], norm), most(before[2], sizeOfB)};
            });
        // Sizes of complex numbers overstate the scale by up to 2, and the residual has its own rounding.
        const Value scale = b_.fma(found[1], largestX, found[2]);
        const Value error = b_.div(found[0], most(scale, real(std::numeric_limits<double>::min())));
        const Value passed =
            b_.apply(Op::And, atMost(error, real(backwardErrorLimit / 4)), b_.less(scale, real(INFINITY)));
        return b_.select(passed, error, real(INFINITY));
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
};

} // namespace

kernel::Kernel buildBatchKernel(const BatchPlan& plan, BatchForm form)
{
    return BatchKernel(plan, form).build();
}

} // namespace tessera::sparse
