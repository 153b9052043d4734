#include "core/mesh/locality.h"

#include "core/mesh/incidence.h"
#include "core/mesh/space.h"

namespace tessera::mesh {
namespace {

// Whether most simplices lie far from the one before them.
bool scattered(const Mesh& mesh, const Extent& extent)
{
    constexpr std::size_t samples = 101;
    const std::size_t n = mesh.shape.vertices;
    std::size_t leaps = 0;
    for (std::size_t k = 0; k < samples; ++k) {
        const std::uint32_t* v = &mesh.cells[k * (mesh.size() - 1) / samples * n];
        leaps += length((pointOf(mesh, v[0]) - pointOf(mesh, v[n])) * (1 / extent.diagonal)) > 1.0 / 16;
    }
    return leaps > samples / 2;
}

} // namespace

void sortByPlace(Skin& skin, const Extent& extent, const Progress& progress)
{
    constexpr std::size_t mostInCache = 50'000; // simplices
    constexpr std::uint32_t side = 32;          // blocks along each axis
    const Mesh& mesh = skin.mesh;
    const std::size_t d = mesh.shape.dimension;
    const std::size_t n = mesh.shape.vertices;
    if (mesh.size() <= mostInCache || !scattered(mesh, extent))
        return;

    std::vector<std::uint32_t> blockOfPoint(mesh.pointCount());
    for (std::size_t point = 0; point < blockOfPoint.size(); ++point)
        for (std::size_t j = 0; j < std::min<std::size_t>(d, 3); ++j) {
            const double fraction = (mesh.points[point * d + j] - extent.low[j]) / extent.diagonal;
            blockOfPoint[point] =
                blockOfPoint[point] * side + static_cast<std::uint32_t>(fraction * (side - 1));
        }
    std::vector<std::uint32_t> blockOfSimplex(mesh.size());
    for (std::size_t k = 0; k < blockOfSimplex.size(); ++k)
        blockOfSimplex[k] = blockOfPoint[mesh.cells[k * n]];

    Skin sorted{{mesh.shape}, {}, skin.bent};
    sorted.mesh.points.reserve(mesh.points.size());
    sorted.mesh.cells.reserve(mesh.cells.size());
    sorted.copies.reserve(mesh.size());
    std::vector<std::uint32_t> names(mesh.pointCount());
    std::uint32_t named = 0;
    const auto movePoints = [&](Indices points) {
        for (const std::uint32_t point : points) {
            names[point] = named++;
            for (std::size_t j = 0; j < d; ++j)
                sorted.mesh.points.push_back(mesh.points[point * d + j]);
        }
    };
    const auto moveSimplices = [&](Indices simplices) {
        for (const std::uint32_t k : simplices) {
            sorted.copies.push_back(skin.copies[k]);
            for (std::size_t i = 0; i < n; ++i)
                sorted.mesh.cells.push_back(mesh.cells[k * n + i]);
        }
    };
    constexpr std::size_t blocks = std::size_t{side} * side * side;
    forEachGroup(blockOfPoint, blocks, movePoints, progress);
    forEachGroup(blockOfSimplex, blocks, moveSimplices, progress);
    for (std::uint32_t& point : sorted.mesh.cells)
        point = names[point];
    skin = std::move(sorted);
}

} // namespace tessera::mesh
