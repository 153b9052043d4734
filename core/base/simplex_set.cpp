#include "core/base/simplex_set.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <random>

namespace tessera {

std::string SimplexShape::describe(bool plural) const
{
    constexpr const char* names[][2] = {{"point", "points"},
                                        {"segment", "segments"},
                                        {"triangle", "triangles"},
                                        {"tetrahedron", "tetrahedra"}};
    if (vertices >= 1 && vertices <= 4)
        return fmt::format("{} in {}-D", names[vertices - 1][plural], dimension);
    return fmt::format("{}-{} in {}-D", vertices - 1, plural ? "simplices" : "simplex", dimension);
}

void SimplexShape::validate() const
{
    if (vertices < 1 || dimension < 1)
        throw InputError("a simplex needs at least one vertex and one dimension",
                         "Give the coordinates as (simplices, vertices, dimension).");
    if (dimension > limits::dimension)
        throw LimitError(fmt::format("dimension {} is past the limit of {}", dimension, limits::dimension),
                         "Check that the axes are (simplices, vertices, dimension).");
    if (vertices > dimension + 1)
        throw InputError(fmt::format("a simplex in {} has at most {} vertices, not {}",
                                     counted(dimension, "dimension"), dimension + 1, vertices),
                         "Check that the axes are (simplices, vertices, dimension).");
}

std::string SimplexSet::label(std::size_t index) const
{
    return labels.empty() ? std::to_string(index + (excerpt ? excerpt->first : 0)) : labels[index];
}

void SimplexSet::validate() const
{
    shape.validate();
    if (coordinates.size() % shape.coordinates() != 0)
        throw InputError(
            fmt::format("{} coordinates do not make whole {}", coordinates.size(), shape.describe()));
    if (!labels.empty() && labels.size() != size())
        throw InputError(fmt::format("{} labels for {} simplices", labels.size(), size()));
    for (const auto& [name, values] : parameters)
        if (values.size() != size())
            throw InputError(fmt::format("parameter {} has {} values for {} simplices", quote(name),
                                         values.size(), size()));
}

SimplexSet randomSimplices(SimplexShape shape, std::size_t count, unsigned seed)
{
    SimplexSet set;
    set.shape = shape;
    set.coordinates.resize(count * shape.coordinates());
    std::minstd_rand generator(seed);
    for (double& x : set.coordinates)
        x = 2.0 * static_cast<double>(generator()) / std::minstd_rand::modulus - 1;
    return set;
}

} // namespace tessera
