#include "core/mesh/bend_quadrature.h"

#include <fmt/format.h>

namespace tessera::mesh {

BendQuadrature::BendQuadrature(const Body& body, int order, std::vector<double> origin)
    : body_(body), order_(order), origin_(std::move(origin))
{
}

// The element is a polynomial along `direction`. Without one, the cell may have either orientation.
void BendQuadrature::weighSigned(const CurvedMap& map, const Vector* direction)
{
    const AxisRule& rule = rules_(map.pointsForOrder(order_), map.degree());
    map.sample(rule, rule, samples_);
    Vector total;
    for (const MapSample& sample : samples_)
        total = total + sample.element;
    const double size = length(total);
    const Vector along = direction ? *direction : total * (size > 0 ? 1 / size : 0);
    for (const MapSample& sample : samples_)
        weights_.push_back(dot(sample.element, along));
}

void BendQuadrature::sampleSquare(const CurvedMap& map, const Square& square, int points,
                                  std::vector<MapSample>& into)
{
    const int degree = map.degree();
    if (square.width == 1)
        return map.sample(rules_(points, degree), rules_(points, degree), into);
    map.sample(AxisRule(points, degree, square.u, square.u + square.width),
               AxisRule(points, degree, square.v, square.v + square.width), into);
}

double BendQuadrature::measureOf(const CurvedMap& map, const Square& square, int points)
{
    trial_.clear();
    sampleSquare(map, square, points, trial_);
    double measure = 0;
    for (const MapSample& sample : trial_)
        measure += length(sample.element);
    return measure;
}

// Finds how many points the measure alone needs, halving the parameters where 16 are too few. The powers of x
// are polynomials, and need as many more as they would by themselves.
void BendQuadrature::weighByLength(const CurvedMap& map)
{
    constexpr int mostPoints = 16;
    constexpr int mostSquares = 2000;
    const double rough = measureOf(map, {}, 4);
    double reach = 0;
    for (const MapSample& sample : trial_)
        reach = std::max(reach, length(sample.place));
    const double tolerance = 2e-14 * rough + 1e-15 * std::pow(reach, map.dimension());
    std::vector<Square> pending{Square{}};
    for (int tried = 0; !pending.empty(); ++tried) {
        if (tried == mostSquares)
            throw InputError(fmt::format("the cell with its first corner at ({}, {}, {}) has a crease",
                                         map.origin().x, map.origin().y, map.origin().z),
                             "Let the mesher untangle it.");
        const Square square = pending.back();
        pending.pop_back();
        int points = 4;
        for (double coarse = measureOf(map, square, points); points <= mostPoints; points *= 2) {
            const double fine = measureOf(map, square, 2 * points);
            if (std::fabs(fine - coarse) <= tolerance)
                break;
            coarse = fine;
        }
        if (points <= mostPoints) {
            sampleSquare(map, square, points + (map.degree() * order_ + 1) / 2, samples_);
            continue;
        }
        const double half = square.width / 2;
        for (int v = 0; v < map.dimension(); ++v)
            for (int u = 0; u < 2; ++u)
                pending.push_back({square.u + u * half, square.v + v * half, half});
    }
    for (const MapSample& sample : samples_)
        weights_.push_back(length(sample.element));
}

void BendQuadrature::add(const Bends::Patch& patch, std::vector<double>& coordinates,
                         std::vector<double>& contents)
{
    const Mesh& source = body_.bends.source;
    const CurvedMap map(source, source.curved[patch.kind], patch.cell, body_.scale);
    samples_.clear();
    weights_.clear();
    if (patch.side >= 0) {
        weighByLength(map.face(patch.side));
    } else if (body_.kind == Kind::Solid) {
        const Vector direction{patch.inward ? -1.0 : 1.0};
        weighSigned(map.coneTo(pointOf(body_.pieces, patch.apex)), &direction);
    } else if (body_.kind == Kind::Volume || body_.kind == Kind::Planar) {
        weighSigned(map, nullptr);
    } else {
        weighByLength(map);
    }

    constexpr double factorials[] = {1, 1, 2, 6};
    const double factorial = factorials[body_.pieces.shape.vertices - 1];
    const double unscale = 1 / body_.scale;
    for (std::size_t k = 0; k < samples_.size(); ++k) {
        for (int axis = 0; axis < source.shape.dimension; ++axis)
            coordinates.push_back((map.origin()[axis] - origin_[axis]) + samples_[k].place[axis] * unscale);
        contents.push_back(weights_[k] * factorial);
    }
}

} // namespace tessera::mesh
