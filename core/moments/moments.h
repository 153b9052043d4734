#pragma once

#include "core/mesh/body.h"
#include "core/taylor/job.h"

namespace tessera::taylor {

struct MomentsJob {
    int order = 2;
    std::string device = "auto";
    int threads = 0;
    Type precision = Type::F64; // of each simplex's terms; the geometry and the sums are never below f64
    int repeat = 1;
};

/// Of a point X that is uniform in a body. Matrices go row by row.
struct Moments {
    int dimension = 0;
    int order = 0;
    double measure = 0;
    std::vector<double> centroid{};
    std::vector<double> covariance{};
    std::vector<double> inertia{}; // about the centroid, at unit density: measure * (trace(C) I - C)

    /// Unit rows that make a right-handed frame, from the longest axis to the shortest.
    std::vector<double> principalAxes{};
    std::vector<double> principalVariances{};
    std::vector<double> principalInertia{};
    std::vector<double> semiAxes{}; // of the full ellipsoid, ellipse or rod that has this covariance

    // One for each monomial, in the order of exponents().
    std::vector<double> raw{};     // E[X^a]
    std::vector<double> central{}; // E[(X - centroid)^a]
    std::vector<double> cumulants{};

    Report report{};
};

Moments momentsOf(const mesh::Body& body, const MomentsJob& job, DeviceRegistry& devices,
                  const Progress& progress = {});

/// m_0_0, m_1_0, m_0_1...
std::vector<std::string> momentNames(int variables, int order);

} // namespace tessera::taylor
