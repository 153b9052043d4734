#include "core/array/ops/warps.h"

#include "core/array/ops/elementwise.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace tessera::array {
namespace {

constexpr std::size_t mostAxes = 4;

// source = matrix * place + offset
struct Affine {
    explicit Affine(std::size_t axes) : matrix(axes, std::vector<double>(axes)), offset(axes)
    {
        for (std::size_t k = 0; k < axes; ++k)
            matrix[k][k] = 1;
    }

    void keepCentre(const Shape& shape)
    {
        const auto centre = [&](std::size_t axis) { return static_cast<double>(shape[axis] - 1) / 2; };
        for (std::size_t row = 0; row < offset.size(); ++row) {
            offset[row] = centre(row);
            for (std::size_t column = 0; column < offset.size(); ++column)
                offset[row] -= matrix[row][column] * centre(column);
        }
    }

    std::vector<std::vector<double>> matrix;
    std::vector<double> offset;
};

Affine identityFor(const Array& x, std::int64_t axes)
{
    if (axes < 1 || axes > x.rank() || std::cmp_greater(axes, mostAxes))
        throw InputError(fmt::format("a map of {} axes does not suit shape {}", axes, describe(x.shape())),
                         fmt::format("Map from 1 to {} of the array's first axes.", mostAxes));
    return Affine(axes);
}

std::vector<double> numbersOf(const Array& x)
{
    requireReal(x.dtype(), "an affine map");
    const HostArray known = x.toHost();
    std::vector<double> numbers(known.size());
    for (std::int64_t k = 0; k < known.size(); ++k)
        numbers[k] = known.at(k).real();
    return numbers;
}

class Sampler {
public:
    Sampler(Site& site, const Affine& map, const Sampling& sampling, DType real)
        : site_(site), axes_(site.axes()), sampling_(sampling)
    {
        for (std::size_t row = 0; row < map.offset.size(); ++row) {
            Element place = site.real(map.offset[row], real);
            for (std::size_t column = 0; column < map.offset.size(); ++column)
                place = place + site.real(map.matrix[row][column], real) * cast(axes_[column], real);
            const Element length = cast(site.length(site.operand(0).shape()[row]), real);
            // Far places and NaN come to lie just outside, where they fit an integer.
            places_.push_back(select(place > -2, minimum(place, length + 1), place.like(-2)));
        }
    }

    // Interpolates along each mapped axis in turn.
    Element sample(std::size_t axis, Element inside)
    {
        if (axis == places_.size())
            return sampling_.clamp ? site_.read(0, axes_)
                                   : select(inside, site_.read(0, axes_), site_.readHere(1));
        const Element whole =
            call(kernel::Op::Floor, sampling_.order == 0 ? places_[axis] + 0.5 : places_[axis]);
        const auto at = [&](int step) {
            const Element index = truncate(whole, DType::I64) + step;
            const Element last = site_.length(site_.operand(0).shape()[axis]) - 1;
            axes_[axis] = maximum(minimum(index, last), index.like(0));
            return sample(axis + 1, inside & (axes_[axis] == index));
        };
        const Element first = at(0);
        if (sampling_.order == 0)
            return first;
        const Element second = at(1);
        const Element t = cast(places_[axis] - whole, first.dtype());
        return select((t == 0) | (first == second), first, first * (1 - t) + second * t);
    }

private:
    Site& site_;
    Elements axes_;
    Sampling sampling_;
    Elements places_;
};

// The second operand lies outside.
struct Warp {
    static constexpr std::string_view name = "an affine map";
    Affine affine;
    Sampling sampling;
    DType real;

    auto attributes() const { return std::tie(affine.matrix, affine.offset, sampling.order, sampling.clamp); }

    Element gather(Site& site) const
    {
        return Sampler(site, affine, sampling, real).sample(0, site.fixed(1, DType::Bool));
    }
};

Array warped(const Array& x, const Affine& map, const Shape& shape, const Sampling& sampling)
{
    if (sampling.order != 0 && sampling.order != 1)
        throw InputError("the order of interpolation is 0 or 1");
    if (x.size() == 0 && elementCount(shape) > 0)
        throw InputError("an empty array has nothing to sample");
    const Array source = sampling.order == 0 ? x : astype(x, inexactType({x}));
    const DType real = engineOf(x)->real();
    const int axes = static_cast<int>(map.offset.size());
    const int corners = 1 << sampling.order * axes;
    return gathered(Warp{map, sampling, real}, {source.dtype(), shape},
                    {{source, 1.0 * corners, corners}, astype(sampling.fill, source.dtype())},
                    {argumentWeight * axes * (axes + 1) + 15 * corners, 20.0 * corners});
}

} // namespace

Array affineTransform(const Array& x, const Array& matrix, const Array& offset,
                      const std::optional<Shape>& shape, const Sampling& sampling)
{
    if (matrix.rank() != 2 || matrix.length(0) != matrix.length(1) ||
        (offset.size() != 1 && offset.size() != matrix.length(0)))
        throw InputError("a matrix of shape " + describe(matrix.shape()) + " and an offset of shape " +
                             describe(offset.shape()) + " make no affine map",
                         "Give a square matrix, and an offset for each of its rows.");
    Affine map = identityFor(x, matrix.length(0));
    const std::size_t axes = map.offset.size();
    const std::vector<double> entries = numbersOf(matrix);
    const std::vector<double> offsets = numbersOf(offset);
    Shape lengths = x.shape();
    if (shape && shape->size() != axes)
        throw InputError(fmt::format("the shape {} needs a length for each of the {} mapped axes",
                                     describe(*shape), axes));
    for (std::size_t row = 0; row < axes; ++row) {
        std::copy_n(&entries[row * axes], axes, map.matrix[row].begin());
        map.offset[row] = offsets[row % offsets.size()];
        lengths[row] = shape ? (*shape)[row] : lengths[row];
    }
    return warped(x, map, lengths, sampling);
}

Array translate(const Array& x, const Array& offsets, const Sampling& sampling)
{
    Affine map = identityFor(x, offsets.size());
    std::ranges::transform(numbersOf(offsets), map.offset.begin(), std::negate());
    return warped(x, map, x.shape(), sampling);
}

Array scale(const Array& x, const Array& factors, const Sampling& sampling)
{
    Affine map = identityFor(x, factors.rank() == 0 ? std::min(x.rank(), 2) : factors.size());
    const std::vector<double> numbers = numbersOf(factors);
    if (std::count(numbers.begin(), numbers.end(), 0.0) > 0)
        throw InputError("a factor cannot be 0");
    for (std::size_t k = 0; k < map.offset.size(); ++k)
        map.matrix[k][k] = 1 / numbers[k % numbers.size()];
    map.keepCentre(x.shape());
    return warped(x, map, x.shape(), sampling);
}

Array rotate(const Array& x, double degrees, const Sampling& sampling)
{
    const auto sine = [](double angle) {
        const double value = std::sin(std::fmod(angle, 360) * std::numbers::pi / 180);
        return std::fmod(angle, 90) == 0 ? std::round(value) : value;
    };
    Affine map = identityFor(x, 2);
    map.matrix = {{sine(degrees + 90), sine(degrees)}, {-sine(degrees), sine(degrees + 90)}};
    map.keepCentre(x.shape());
    return warped(x, map, x.shape(), sampling);
}

Array resize(const Array& x, const Shape& lengths, int order)
{
    Affine map = identityFor(x, std::ssize(lengths));
    Shape shape = x.shape();
    for (std::size_t k = 0; k < lengths.size(); ++k) {
        map.matrix[k][k] = static_cast<double>(shape[k]) / static_cast<double>(lengths[k]);
        map.offset[k] = (map.matrix[k][k] - 1) / 2;
        shape[k] = lengths[k];
    }
    return warped(x, map, shape, {.order = order, .clamp = true});
}

} // namespace tessera::array
