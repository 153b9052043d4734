#pragma once

#include "tests/core/body_shapes.h"

#include <bit>

/// Slow and plain ways to a union: counted cubes, inclusion and exclusion, and slices.
namespace tessera::test::shapes {

using Tetrahedron = std::array<Vector, 4>;

inline bool holds(const Box& box, const Vector& p)
{
    return box.low.x < p.x && p.x < box.high.x && box.low.y < p.y && p.y < box.high.y && box.low.z < p.z &&
           p.z < box.high.z;
}

// The unit cubes between 0 and 12 whose middles belong to a body.
inline std::vector<Box> cubesWhere(const std::function<bool(const Vector&)>& belongs)
{
    std::vector<Box> cubes;
    for (int x = 0; x < 12; ++x)
        for (int y = 0; y < 12; ++y)
            for (int z = 0; z < 12; ++z)
                if (const Vector low{double(x), double(y), double(z)}; belongs(low + Vector{0.5, 0.5, 0.5}))
                    cubes.push_back({low, low + Vector{1, 1, 1}});
    return cubes;
}

inline std::vector<Box> cubesOfUnion(const std::vector<Box>& boxes)
{
    return cubesWhere([&](const Vector& p) {
        return std::ranges::any_of(boxes, [&](const Box& box) { return holds(box, p); });
    });
}

// The part of some tetrahedra that is behind a plane, by the table of cases.
inline std::vector<Tetrahedron> clipped(const std::vector<Tetrahedron>& body, const Vector& origin,
                                        const Vector& normal)
{
    const auto height = [&](const Vector& p) { return dot(p - origin, normal); };
    std::vector<Tetrahedron> kept;
    const auto addPrism = [&](const std::array<Vector, 6>& p) {
        kept.insert(kept.end(),
                    {{p[0], p[1], p[2], p[3]}, {p[1], p[2], p[3], p[4]}, {p[2], p[3], p[4], p[5]}});
    };
    for (Tetrahedron t : body) {
        const auto behind =
            std::partition(t.begin(), t.end(), [&](const Vector& p) { return height(p) < 0; }) - t.begin();
        const auto on = [&](int i, int j) {
            return t[i] + (t[j] - t[i]) * (height(t[i]) / (height(t[i]) - height(t[j])));
        };
        if (behind == 4)
            kept.push_back(t);
        else if (behind == 3)
            addPrism({t[0], t[1], t[2], on(0, 3), on(1, 3), on(2, 3)});
        else if (behind == 2)
            addPrism({t[0], on(0, 2), on(0, 3), t[1], on(1, 2), on(1, 3)});
        else if (behind == 1)
            kept.push_back({t[0], on(0, 1), on(0, 2), on(0, 3)});
    }
    return kept;
}

// The integrals of 1, x, y, z, xx, xy, xz, yy, yz and zz over a union, by inclusion and exclusion.
inline std::vector<double> integralsOfUnion(const std::vector<Tetrahedron>& parts)
{
    std::vector<double> integrals(10);
    for (unsigned subset = 1; subset < 1U << parts.size(); ++subset) {
        const int first = std::countr_zero(subset);
        std::vector<Tetrahedron> common{parts[first]};
        for (std::size_t k = first + 1; k < parts.size(); ++k)
            for (int face = 0; face < 4 && (subset >> k & 1) != 0; ++face) {
                const auto at = [&](int i) { return parts[k][(face + i) % 4]; };
                const Vector normal = cross(at(1) - at(0), at(2) - at(0));
                common = clipped(common, at(0), normal * -dot(normal, at(3) - at(0)));
            }
        for (const auto& [a, b, c, d] : common) {
            const double volume =
                std::fabs(dot(b - a, cross(c - a, d - a))) / (std::popcount(subset) % 2 == 1 ? 6 : -6);
            const Vector sum = a + b + c + d;
            integrals[0] += volume;
            for (int i = 0, next = 4; i < 3; ++i) {
                integrals[1 + i] += volume * sum[i] / 4;
                for (int j = i; j < 3; ++j)
                    integrals[next++] +=
                        volume * (sum[i] * sum[j] + a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + d[i] * d[j]) /
                        20;
            }
        }
    }
    return integrals;
}

// The area that a path winds round, from slices between all corners and crossings.
inline double areaWithin(const std::vector<Vector>& path)
{
    const auto step = [&](std::size_t k) { return path[(k + 1) % path.size()] - path[k]; };
    std::vector<double> places;
    for (std::size_t i = 0; i < path.size(); ++i) {
        places.push_back(path[i].x);
        for (std::size_t j = 0; j < i; ++j)
            if (const double t = cross(path[j] - path[i], step(j)).z / cross(step(i), step(j)).z;
                t > 0 && t < 1)
                places.push_back(path[i].x + t * step(i).x);
    }
    std::ranges::sort(places);
    double area = 0;
    for (std::size_t slice = 1; slice < places.size(); ++slice) {
        const double x = (places[slice - 1] + places[slice]) / 2;
        std::vector<std::pair<double, int>> edges;
        for (std::size_t k = 0; k < path.size(); ++k)
            if (const double t = (x - path[k].x) / step(k).x; t > 0 && t < 1)
                edges.emplace_back(path[k].y + t * step(k).y, step(k).x > 0 ? 1 : -1);
        std::ranges::sort(edges);
        int winding = 0;
        for (std::size_t k = 1; k < edges.size(); ++k) {
            winding += edges[k - 1].second;
            area += winding != 0 ? (edges[k].first - edges[k - 1].first) * (places[slice] - places[slice - 1])
                                 : 0;
        }
    }
    return area;
}

} // namespace tessera::test::shapes
