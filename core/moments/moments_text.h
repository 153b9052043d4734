#pragma once

#include "core/moments/moments.h"

/// A body's moments, written out. Every number reads back to the same bits.
namespace tessera::taylor {

/// A number, a vector or one row of a matrix.
struct Property {
    std::string name; // such as "measure", "centroid" or "inertia_y"
    std::vector<double> values;
};

/// All but the tables of moments.
std::vector<Property> propertiesOf(const Moments& moments);

/// x, y and z, or in more dimensions x0, x1...
std::string axisName(int axis, int dimension);

std::string momentsAsText(const mesh::Body& body, const Moments& moments);
std::string momentsAsJson(const mesh::Body& body, const Moments& moments);

/// A row for each monomial: moment,raw,central,cumulant.
std::string momentsAsCsv(const Moments& moments);

/// A row for each of propertiesOf().
std::string propertiesAsCsv(const Moments& moments);

} // namespace tessera::taylor
