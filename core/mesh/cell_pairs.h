#pragma once

#include "core/mesh/figure.h"

namespace tessera::mesh {

/// The line, plane or higher flat that one simplex of a mesh spans. Lengths are scaled.
class CellFrame {
public:
    CellFrame(const Mesh& mesh, double scale);

    /// Takes up a simplex. False if it spans less than it should.
    bool take(std::size_t cell);

    /// Gives a point's weights on the simplex's vertices, and returns its distance from the flat.
    double locate(const double* point, std::span<double> weights);

    /// The simplex's least height, roughly.
    double thickness() const { return thickness_; }

private:
    const Mesh& mesh_;
    double scale_;
    std::size_t dimension_;
    std::size_t edges_;
    const double* origin_ = nullptr;
    std::vector<double> axes_;  // [edge][coordinate], orthonormal
    std::vector<double> steps_; // [edge][axis], the edges along those
    std::vector<double> rest_;
    double thickness_ = 0;
};

/// Simplices inside one cell, each as the weights of its vertices on the cell's.
struct CellParts {
    std::vector<double> weights{}; // [part][vertex][vertex of the cell]
    std::vector<double> shares{};  // of the cell's measure

    /// A cell of `n` vertices as its own single part.
    static CellParts whole(std::size_t n);
};

/// Compares two simplices of a mesh, in any dimension.
class CellPair {
public:
    /// A simplex has been split more often than is allowed.
    struct Exhausted {};

    CellPair(const Mesh& mesh, const Extent& extent, std::size_t mostSplits);

    /// Whether they share more than their boundaries, and more than rounding explains. Throws Exhausted.
    bool overlaps(std::size_t first, std::size_t second);

    /// Moves whatever of `parts`, which are in `cell`, lies in `other` to `taken`. Throws Exhausted.
    void subtract(std::size_t other, std::size_t cell, CellParts& parts, CellParts& taken);

private:
    bool apartAlongAnAxis(std::size_t first, std::size_t second) const;
    bool reachesInto(std::size_t cell, std::size_t other);
    bool partedByAMixOfFacets();
    void divide(std::vector<double> part, double share, CellParts* outside, CellParts& inside);

    const Mesh& mesh_;
    std::size_t n_;
    double scale_;
    double margin_; // how far rounding may have moved a point
    std::size_t splitsLeft_;
    CellFrame frame_;
    std::vector<double>
        depths_; // [vertex of the cell][facet of the other], as weights on the other's vertices
    std::vector<double> tableau_;
    double onFacet_ = 0; // a depth that counts as none
};

} // namespace tessera::mesh
