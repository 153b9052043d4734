#pragma once

#include "core/mesh/body.h"
#include "core/mesh/curved_map.h"

namespace tessera::mesh {

/// Turns a body's curved patches into weighted points that have the same moments up to an order: exactly
/// where the measure is a polynomial, and to rounding where it has a square root, as on a curve or a surface.
class BendQuadrature {
public:
    /// Places are given from `origin`, which has the body's dimension. The body must outlive this.
    BendQuadrature(const Body& body, int order, std::vector<double> origin);

    /// Appends a patch's points, and their weights in the unit of Body::contents. Throws InputError if a
    /// cell has a crease, across which its measure does not converge.
    void add(const Bends::Patch& patch, std::vector<double>& coordinates, std::vector<double>& contents);

private:
    struct Square { // a part of the parameters of a curve or a surface
        double u = 0;
        double v = 0;
        double width = 1;
    };

    void weighSigned(const CurvedMap& map, const Vector* direction);
    void weighByLength(const CurvedMap& map);
    void sampleSquare(const CurvedMap& map, const Square& square, int points, std::vector<MapSample>& into);
    double measureOf(const CurvedMap& map, const Square& square, int points);

    const Body& body_;
    int order_;
    std::vector<double> origin_;
    AxisRules rules_;
    std::vector<MapSample> samples_;
    std::vector<double> weights_; // of the samples
    std::vector<MapSample> trial_;
};

} // namespace tessera::mesh
