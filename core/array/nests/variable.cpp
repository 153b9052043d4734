#include "core/array/nests/variable.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/views.h"

#include <algorithm>

namespace tessera::nest {
namespace {

// The number in another type, which must hold it exactly.
Element heldAs(Nest& nest, Element x, DType type)
{
    const Element held = cast(x, type);
    if (x.dtype() != type)
        nest.guard((cast(x.imag ? held : held.realPart(), x.dtype()) == x) | isNan(x));
    return held;
}

} // namespace

Form formOf(const Strip& x)
{
    if (x.mask)
        throw Unsuited();
    Form form{x.dtype, x.weak, x.widened ? std::optional(x.widened->narrowest) : std::nullopt, x.picture, {}};
    for (const Count& length : x.shape)
        form.lengths.push_back(length.bounds);
    return form;
}

Form joined(const Form& x, const Form& y)
{
    const auto yields = [](const Form& own, const Form& other) {
        return own.dtype == other.dtype || (own.weak && plainnessOf(own.dtype) <= plainnessOf(other.dtype));
    };
    const bool takesY = yields(x, y) && !(y.weak && yields(y, x));
    if (x.lengths.size() != y.lengths.size() || (!takesY && !yields(y, x)))
        throw Unsuited{true};

    Form both{takesY ? y.dtype : x.dtype, x.weak && y.weak, {}, x.picture || y.picture, {}};
    for (const Form* own : {&x, &y})
        if (own->narrowest || own->dtype != both.dtype || own->weak != both.weak)
            both.narrowest = std::min(both.narrowest.value_or(Plainness::Complex),
                                      own->narrowest.value_or(plainnessOf(own->dtype)));
    for (std::size_t axis = 0; axis < x.lengths.size(); ++axis)
        both.lengths.push_back({std::min(x.lengths[axis].low, y.lengths[axis].low),
                                std::max(x.lengths[axis].high, y.lengths[axis].high)});
    return both;
}

Variable::Variable(Nest& nest, Form form)
    : nest_(&nest), form_(std::move(form)), written_(nest.local(DType::I64))
{
    constexpr double largest = 1 << 27;
    for (const Bounds& length : form_.lengths) {
        if (!(length.high <= largest))
            throw Unsuited();
        shape_.push_back(length.low == length.high ? nest.count(static_cast<std::int64_t>(length.low))
                                                   : Count{nest.local(DType::I64), length});
    }
    const double capacity = Strip{.shape = shape_}.capacity();
    if (capacity > largest)
        throw Unsuited();
    if (shape_.empty())
        number_ = nest.local(form_.dtype);
    else
        storage_ = nest.lasting(form_.dtype, static_cast<std::int64_t>(capacity));
}

Strip Variable::read() const
{
    Lengths shape = shape_;
    for (Count& length : shape)
        if (!length.fixed())
            length.value = nest_->get(length.value);
    Strip x = storage_ ? stripAt(*nest_, {storage_, nest_->count(0).value, stepsFor(shape_)}, shape)
                       : numberOf(nest_->get(number_), form_.weak);
    if (form_.narrowest)
        x.widened = {*form_.narrowest, nest_->get(written_) - 1};
    x.picture = form_.picture;
    return x;
}

void Variable::write(const Strip& value)
{
    nest_->set(written_, storage_ ? nest_->count(1).value : value.plainness() + 1);
    if (!storage_)
        return nest_->set(number_, heldAs(*nest_, value.number(), form_.dtype));

    store(*nest_, stripAt(*nest_, {storage_, nest_->count(0).value, stepsFor(shape_)}, value.shape), value);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
        if (!shape_[axis].fixed())
            nest_->set(shape_[axis].value, value.shape[axis].value);
}

void Variable::keep()
{
    const Element zero = nest_->count(0).value;
    const Strip last = read();
    keptFacts_ = nest_->lasting(DType::I64, 1 + last.rank());
    nest_->write(*keptFacts_, zero, zero, 0, nest_->get(written_));
    for (int axis = 0; axis < last.rank(); ++axis)
        nest_->write(*keptFacts_, zero + (1 + axis), zero, 0, last.shape[axis].value);
    if (!storage_) {
        keptNumber_ = nest_->lasting(form_.dtype, 1);
        nest_->write(*keptNumber_, zero, zero, 0, last.number());
    }
}

std::optional<Array> Variable::kept() const
{
    const std::vector facts = nest_->contents(*keptFacts_, {keptFacts_->capacity}).toVector<std::int64_t>();
    if (facts[0] == 0)
        return std::nullopt;
    if (!storage_) {
        const auto plainness = static_cast<Plainness>(facts[0] - 1);
        const bool weak = plainness != Plainness::None;
        const DType type = weak ? typeOf(plainness) : form_.dtype;
        const Array held = nest_->contents(*keptNumber_, {}).toHost();
        const Array number = astype(isComplex(type) ? held : real(held), type);
        return array::scalarOf(type, *number.node().definition()->as<array::Scalar>(), weak);
    }

    Shape room;
    std::vector<array::Subscript> used;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        room.push_back(static_cast<std::int64_t>(shape_[axis].bounds.high));
        used.emplace_back(array::Slice{.stop = facts[1 + axis]});
    }
    const Array whole = nest_->contents(*storage_, room);
    whole.node().fromPicture = form_.picture;
    return std::equal(room.begin(), room.end(), facts.begin() + 1) ? whole : whole.index(used);
}

} // namespace tessera::nest
