#pragma once

#include "core/mesh/cuts.h"

namespace tessera::mesh {

class BoxTree;

/// Closed shells of triangles in space. Whoever passes a triangle from its front adds its weight to the
/// winding number of its shell, and a point is inside a shell where that number is not zero.
struct Boundary {
    Mesh mesh{{3, 3}};
    std::vector<int> weights{};
    std::vector<std::uint32_t> shellOf{};
    std::uint32_t shells = 0;
    std::vector<std::uint32_t> neighbours{}; // as neighboursOf() gives them, or empty if they are not known
};

/// Triangles that cross in more places than can be cut in reasonable time.
class TooTangled : public LimitError {
public:
    using LimitError::LimitError;
};

/// A boundary, cut where it crosses itself into faces, along each of which no winding number changes.
class Arrangement {
public:
    /// One piece of a triangle that is cut, or else some whole triangles that hang together.
    struct Face {
        std::uint32_t triangle = 0; // the one that is cut, or the largest
        std::uint32_t corners = 0;  // of a piece
        std::size_t firstCorner = 0;
        double content = 0; // of its cone from the apex of its cluster
        double area = 0;    // scaled, and doubled
    };

    /// Without `cut`, each shell is one face, and is taken not to cross itself. With it, throws TooTangled.
    Arrangement(const Boundary& boundary, const Extent& extent, bool cut, const Progress& progress);

    const Boundary& boundary() const { return boundary_; }
    const Extent& extent() const { return extent_; }
    const std::vector<Face>& faces() const { return faces_; }
    bool isCut() const { return cut_; }

    /// The face that holds a triangle, or the first of its pieces, which follow each other.
    std::uint32_t faceOf(std::uint32_t triangle) const { return faceOf_[triangle]; }
    std::span<const Spot> cornersOf(const Face& face) const
    {
        return std::span(corners_).subspan(face.firstCorner, face.corners);
    }

    /// The other shells that one crosses, in rising order. Those that touch it may be among them.
    Indices contactsOf(std::uint32_t shell) const { return contacts_[shell]; }
    const Box& boxOf(std::uint32_t shell) const { return boxes_[shell]; }

    /// The middle of the cluster of shells that are in contact with this one, directly or not.
    const Vector& apexOf(std::uint32_t shell) const { return apexes_[shell]; }

    /// Travels from outside to the front and then the back of each face, and tells of each winding number
    /// that changes on the way. The time is in proportion to the faces, however deep the shells are nested.
    void walk(const std::function<void(std::uint32_t shell, int before, int after)>& change,
              const std::function<void(std::uint32_t face, bool behind)>& arrive) const;

private:
    // A winding number that changes, or an arrival at the front of a face.
    struct Step {
        std::uint32_t index; // of the shell or the face
        int change;          // 0 for an arrival
    };
    using Cuts = std::vector<std::pair<std::uint32_t, TriangleCut>>;
    class Builder;

    const Boundary& boundary_;
    const Extent& extent_;
    bool cut_;
    std::vector<Face> faces_;
    std::vector<std::uint32_t> faceOf_;
    std::vector<Spot> corners_;
    std::vector<std::vector<std::uint32_t>> contacts_;
    std::vector<Box> boxes_;
    std::vector<Vector> apexes_;
    std::vector<Step> steps_;
};

/// Of the cone from an apex to a triangle, in scaled lengths.
struct ConeSize {
    ConeSize(const Vector& apex, const std::array<Vector, 3>& corners, double scale)
        : normal(cross((corners[1] - corners[0]) * scale, (corners[2] - corners[0]) * scale)),
          content(dot((corners[0] - apex) * scale, normal))
    {
    }

    Vector normal;  // as long as twice the triangle's area
    double content; // six times the volume, and negative if the triangle faces the apex
};

} // namespace tessera::mesh
