#pragma once

#include "core/io/mesh/splitting.h"

#include <string_view>

namespace tessera::io::meshfile {

/// A cell's shape, and for one of second order, the nodes after its corners.
struct CellKind {
    Cell cell;

    /// A word for each further node: the corners that it would lie amid if the cell were straight. "01 12 02"
    /// is a triangle's edges. The text must outlive the reading.
    std::string_view middles{};

    bool operator==(const CellKind&) const = default;
    std::size_t middleCount() const;
};

/// The orders of nodes that VTK uses, and most formats share.
namespace middles {
constexpr std::string_view line3 = "01";
constexpr std::string_view triangle6 = "01 12 02";
constexpr std::string_view quadrangle8 = "01 12 23 03";
constexpr std::string_view quadrangle9 = "01 12 23 03 0123";
constexpr std::string_view tetrahedron10 = "01 12 02 03 13 23";
} // namespace middles

/// A bit for each corner in each word of `middles`.
std::vector<unsigned> cornerSetsOf(std::string_view middles);

/// The interpolation of one kind of cell, as finite elements define it.
class Curving {
public:
    Curving(CellKind kind, std::size_t nodes);

    std::size_t corners() const { return corners_; }

    /// How far the nodes lie from where a straight cell has them, or 0 if that is only rounding.
    double bulgeOf(Corners nodes, const mesh::Mesh& mesh) const;

    /// A list with this kind's map, and no cells yet.
    mesh::CurvedCells emptyList() const;

private:
    using Weights = std::vector<double>; // of the nodes

    Weights weightsAt(const std::array<double, 8>& shares) const;
    std::array<double, 8> sharesAt(const Point& parameters) const;
    std::array<double, 8> sharesAmid(unsigned set) const;
    double bubble(unsigned set, const std::array<double, 8>& shares) const;
    std::vector<unsigned> quadrangles() const;

    Cell cell_;
    std::size_t nodes_;
    std::size_t corners_;
    std::vector<unsigned> sets_; // of each node after the corners
};

/// How far rounding to f64 may have moved a point with these coordinates, generously.
double roundingAt(const Point& point);

/// The distance between a quadrangle's diagonals, or 0 if that is only rounding.
double warpOf(const Point& a, const Point& b, const Point& c, const Point& d);

} // namespace tessera::io::meshfile
