#include "core/mesh/curved_map.h"

#include <numbers>

namespace tessera::mesh {
namespace {

struct GaussPoint {
    double place; // in [0, 1]
    double weight;
};

// Newton's method on the Legendre polynomial, from the usual guess at its root.
GaussPoint gaussPoint(int index, int count)
{
    long double x = std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
    long double slope = 1;
    for (int step = 0; step < 6; ++step) {
        long double value = 1;
        long double before = 0;
        for (int k = 1; k <= count; ++k) {
            const long double next = ((2 * k - 1) * x * value - (k - 1) * before) / k;
            before = value;
            value = next;
        }
        slope = count * (x * value - before) / (x * x - 1);
        x -= value / slope;
    }
    return {static_cast<double>((1 - x) / 2), static_cast<double>(1 / ((1 - x * x) * slope * slope))};
}

AxisRule::Point lagrangeBasisAt(double t, int degree)
{
    AxisRule::Point point;
    for (int i = 0; i <= degree; ++i) {
        double value = 1;
        double slope = 0;
        for (int j = 0; j <= degree; ++j) {
            if (j == i)
                continue;
            const double factor = (degree * t - j) / (i - j);
            slope = slope * factor + value * degree / (i - j);
            value *= factor;
        }
        point.value[i] = value;
        point.slope[i] = slope;
    }
    return point;
}

// The sum of factors[k] * values[k * stride], for k up to the degree.
Vector blendOf(const std::array<double, 4>& factors, const Vector* values, int stride, int degree)
{
    Vector sum = values[0] * factors[0];
    for (int k = 1; k <= degree; ++k)
        sum = sum + values[k * stride] * factors[k];
    return sum;
}

} // namespace

AxisRule::AxisRule(int count, int mapDegree, double from, double to)
{
    for (int k = 0; k < count; ++k) {
        const GaussPoint gauss = gaussPoint(k, count);
        points.push_back(lagrangeBasisAt(from + (to - from) * gauss.place, mapDegree));
        points.back().weight = (to - from) * gauss.weight;
    }
}

const AxisRule& AxisRules::operator()(int count, int degree)
{
    return rules_.try_emplace({count, degree}, count, degree).first->second;
}

std::vector<bool> standInsOf(const Mesh& mesh)
{
    std::vector<bool> standsIn(mesh.size());
    for (const CurvedCells& cells : mesh.curved)
        for (const auto& [first, end] : cells.standIns)
            std::fill(standsIn.begin() + first, standsIn.begin() + end, true);
    return standsIn;
}

CurvedMap::CurvedMap(const Mesh& mesh, const CurvedCells& cells, std::size_t cell, double scale)
    : dimension_(cells.dimension), degree_(cells.degree),
      origin_(pointOf(mesh, cells.nodes[cell * cells.nodesPerCell])), scale_(scale)
{
    const std::size_t count = cells.nodesPerCell;
    const std::size_t gridPoints = cells.weights.size() / count;
    for (std::size_t node = 1; node < count; ++node) {
        const Vector place = local(pointOf(mesh, cells.nodes[cell * count + node]));
        for (std::size_t k = 0; k < gridPoints; ++k)
            if (const double weight = cells.weights[k * count + node]; weight != 0)
                grid_[k] = grid_[k] + place * weight;
    }
}

CurvedMap CurvedMap::face(int side) const
{
    const int n = degree_ + 1;
    const int strides[] = {1, n, n * n};
    const int axis = side / 2;
    const int start = side % 2 * degree_ * strides[axis];
    CurvedMap face = *this;
    face.dimension_ = 2;
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i)
            face.grid_[j * n + i] = grid_[start + i * strides[(axis + 1) % 3] + j * strides[(axis + 2) % 3]];
    return face;
}

CurvedMap CurvedMap::coneTo(const Vector& apex) const
{
    const int layer = (degree_ + 1) * (degree_ + 1);
    CurvedMap cone = *this;
    cone.dimension_ = 3;
    for (int k = 0; k <= degree_; ++k) {
        const double t = static_cast<double>(k) / degree_;
        for (int i = 0; i < layer; ++i)
            cone.grid_[k * layer + i] = local(apex) * (1 - t) + grid_[i] * t;
    }
    return cone;
}

double CurvedMap::distanceToLandmark(const Vector& point) const
{
    const Vector wanted = local(point);
    const int lastRow = degree_ * (degree_ + 1);
    Vector mean;
    double distance = INFINITY;
    for (const int corner : {0, degree_, lastRow, lastRow + degree_}) {
        mean = mean + grid_[corner] * 0.25;
        distance = std::min(distance, length(grid_[corner] - wanted));
    }
    return std::min(distance, length(mean - wanted));
}

// One axis at a time: w fixes a sheet of the grid, v a line of that sheet, and u a point of that line.
template <class Visit>
void CurvedMap::forEachSample(const std::array<std::span<const AxisRule::Point>, 3>& points,
                              Visit visit) const
{
    const AxisRule::Point one;
    const std::span absent(&one, 1);
    const int degreeV = dimension_ > 1 ? degree_ : 0;
    const int degreeW = dimension_ > 2 ? degree_ : 0;
    const int n = degree_ + 1;
    std::array<Vector, 16> sheet;
    std::array<Vector, 16> sheetByW;
    std::array<Vector, 4> line;
    std::array<Vector, 4> lineByV;
    std::array<Vector, 4> lineByW;
    for (const AxisRule::Point& w : dimension_ > 2 ? points[2] : absent) {
        for (int k = 0; k < n * (degreeV + 1); ++k) {
            sheet[k] = blendOf(w.value, &grid_[k], n * n, degreeW);
            sheetByW[k] = blendOf(w.slope, &grid_[k], n * n, degreeW);
        }
        for (const AxisRule::Point& v : dimension_ > 1 ? points[1] : absent) {
            for (int k = 0; k < n; ++k) {
                line[k] = blendOf(v.value, &sheet[k], n, degreeV);
                lineByV[k] = blendOf(v.slope, &sheet[k], n, degreeV);
                lineByW[k] = blendOf(v.value, &sheetByW[k], n, degreeV);
            }
            for (const AxisRule::Point& u : points[0]) {
                Vector element = blendOf(u.slope, line.data(), 1, degree_);
                if (dimension_ > 1)
                    element = cross(element, blendOf(u.value, lineByV.data(), 1, degree_));
                if (dimension_ > 2)
                    element = {dot(element, blendOf(u.value, lineByW.data(), 1, degree_))};
                visit(MapSample{blendOf(u.value, line.data(), 1, degree_),
                                element * (u.weight * v.weight * w.weight)});
            }
        }
    }
}

MapSample CurvedMap::at(const Vector& parameters) const
{
    const std::array basis{lagrangeBasisAt(parameters.x, degree_), lagrangeBasisAt(parameters.y, degree_),
                           lagrangeBasisAt(parameters.z, degree_)};
    MapSample found;
    forEachSample(
        {std::span(basis).subspan(0, 1), std::span(basis).subspan(1, 1), std::span(basis).subspan(2, 1)},
        [&](const MapSample& sample) { found = sample; });
    return found;
}

void CurvedMap::sample(const AxisRule& first, const AxisRule& second, std::vector<MapSample>& samples) const
{
    forEachSample({first.points, second.points, second.points},
                  [&](const MapSample& sample) { samples.push_back(sample); });
}

} // namespace tessera::mesh
