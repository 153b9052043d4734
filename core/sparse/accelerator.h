#pragma once

#include "core/base/timings.h"
#include "core/sparse/factors.h"

namespace tessera::sparse {

/// A device's own solver for real, square matrices of one pattern. It checks nothing: Solver does that.
/// One thread uses it at a time, though not always the same one. Failures throw DeviceError.
class DeviceSolver {
public:
    virtual ~DeviceSolver() = default;

    /// Takes the entries' values, in the pattern's order. False if it meets a zero pivot.
    virtual bool load(std::span<const double> values) = 0;

    /// x replaces b. False if the matrix proves singular.
    virtual bool solve(std::span<double> b) = 0;

    /// The time of the copies to and from the device since the last call.
    virtual Timings takeTransfers() = 0;
};

/// A second base class of a Device that has sparse solvers. Each function gives null if its library is
/// absent.
class Accelerator {
public:
    virtual ~Accelerator();

    /// Refactors with the pivots and patterns of these factors of `a`, and never pivots.
    virtual std::unique_ptr<DeviceSolver> createRefactorer(const Matrix& a, const Factors& factors) = 0;

    virtual std::unique_ptr<DeviceSolver> createQrSolver(const Pattern& pattern) = 0;
};

} // namespace tessera::sparse
