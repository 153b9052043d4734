#pragma once

#include "core/base/progress.h"
#include "core/device/device.h"
#include "core/series/hazard.h"

namespace tessera::series {

/// Where series are computed.
struct Workplace {
    std::shared_ptr<Device> device;
    int threads;
    const Progress& progress;

    /// The kernels serve many batches, so rows in doubt get theirs however few they are. No row's bits then
    /// depend on the others.
    bool lasting = false;
};

/// Some rows on their way through a Stage.
struct StageRows {
    /// Room for a series in every row. It is null if nothing needs it.
    struct Output {
        double* first = nullptr;
        std::size_t stride = 0;

        double* operator[](std::size_t row) const { return first + row * stride; }
    };

    std::size_t count;
    const double* inputs; // row by row: the coefficients of each input, or its one number if it is free of u
    std::size_t width;    // of such a row
    std::vector<Output> outputs;
    std::map<std::size_t, Hazard>& failed; // by row. Those that are in it already need no result
    Timings& timings;
};

/// Work on series that no kernel of a formula holds, such as a flow. It runs between two such kernels, and
/// to the later one its results are Given nodes, which count as exact.
struct Stage {
    using Work = std::function<void(const StageRows&)>;

    std::vector<NodeId> inputs{};
    int variables = 1; // in which the inputs are expanded
    int order = 0;
    int firstOutput = 0; // the index of a Given node
    int outputs = 0;
    std::size_t work = 0; // a guess at the operations for each row

    /// Called once, and may compile.
    std::function<Work(const Workplace&)> prepare{};
};

/// The device itself, or else `cpu`.
std::shared_ptr<Device> deviceWithF64(std::shared_ptr<Device> device);

/// How many of a batch's rows go through the stages together, if each holds so many numbers.
std::size_t rowsInABlock(const DeviceInfo& device, int threads, std::size_t numbers, std::size_t rows);

} // namespace tessera::series
