#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tessera {

struct SimplexShape {
    int vertices = 0;
    int dimension = 0;

    std::size_t coordinates() const { return static_cast<std::size_t>(vertices) * dimension; }
    bool operator==(const SimplexShape&) const = default;

    /// Such as "triangles in 2-D".
    std::string describe(bool plural = true) const;

    /// Throws unless this is a k-simplex in d >= k dimensions, within the limits.
    void validate() const;
};

/// Where some neighbouring simplices lie among all those of a file.
struct Excerpt {
    std::size_t first = 0;
    std::size_t total = 0;

    /// Reads the coordinates of any one simplex of the file.
    std::function<void(std::size_t simplex, double* coordinates)> read;
};

/// A batch of simplices of one shape.
struct SimplexSet {
    SimplexShape shape;
    std::vector<double> coordinates;                       // [simplex][vertex][axis]
    std::map<std::string, std::vector<double>> parameters; // a value for each simplex
    std::vector<std::string> labels;                       // empty, or one for each simplex

    /// Whether they come from cells with warped outer faces. They then have that body's volume, but not its
    /// shape.
    bool fromWarpedCells = false;

    /// Columns of text, each with an entry for each simplex, by which rows can be grouped.
    std::map<std::string, std::vector<std::string>> texts{};

    std::optional<Excerpt> excerpt{}; // if these are one shard of a file, whose others were not read

    std::size_t size() const { return coordinates.empty() ? 0 : coordinates.size() / shape.coordinates(); }

    /// The simplex's own label, or else its index in the file.
    std::string label(std::size_t index) const;

    /// Throws unless the shape is valid and the arrays agree in length.
    void validate() const;
};

/// Vertices spread evenly over [-1, 1]: x <- 48271 x mod (2^31 - 1), starting from the seed.
SimplexSet randomSimplices(SimplexShape shape, std::size_t count, unsigned seed = 12345);

} // namespace tessera
