#include "core/mesh/figure.h"

namespace tessera::mesh {

Figure figureOf(const Mesh& mesh, const Extent& extent)
{
    // A subtraction is exact if its terms are within a factor of two. Nearer to zero, none is needed.
    const std::size_t d = mesh.shape.dimension;
    std::vector<double> origin(d);
    for (std::size_t j = 0; j < d; ++j)
        if (std::min(std::fabs(extent.low[j]), std::fabs(extent.high[j])) > extent.diagonal)
            origin[j] = extent.low[j];

    std::vector<double> weights(d, 1);
    for (std::size_t j = 0; j < d && d > 3; ++j)
        weights[j] = 3 / (static_cast<double>(d) + std::sqrt(static_cast<double>(j + 2)));

    Figure figure{static_cast<std::size_t>(mesh.shape.vertices), {}, mesh.cells};
    figure.points.reserve(mesh.pointCount());
    for (std::size_t first = 0; first < mesh.points.size(); first += d) {
        std::array<double, 3> p{};
        for (std::size_t j = 0; j < d; ++j)
            p[j % 3] += (mesh.points[first + j] - origin[j]) * extent.scale * weights[j];
        figure.points.push_back({p[0], p[1], p[2]});
    }
    return figure;
}

} // namespace tessera::mesh
