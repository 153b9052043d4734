#pragma once

#include "core/base/progress.h"
#include "core/base/rows.h"
#include "core/base/simplex_set.h"
#include "core/device/registry.h"
#include "core/taylor/expansion.h"

namespace tessera::taylor {

/// Part `index`, from 0, of `count` contiguous parts of nearly equal size.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
};

/// Everything that decides one run. Nothing is kept between jobs but compiled kernels.
struct Job {
    Expansion expansion{};
    std::string device = "auto";
    int threads = 0;  // 0 for all cores
    bool sum = false; // add the rows into one
    Shard shard{};
    int repeat = 1;                     // compute this often, and write once
    std::string group{};                // add the rows into one for each value of this column
    std::vector<std::string> columns{}; // the only coefficients that are written, if any are named
};

struct Report {
    DeviceInfo device; // on `auto`, the GPU if one did some of the work
    Timings timings{};
    CompiledKernel::Origin kernelOrigin = CompiledKernel::Origin::Compiler;
    std::size_t failed = 0; // simplices whose rows are NaN because the formula has no series for them
    std::vector<std::string> warnings{};
    std::size_t redone = 0; // simplices whose rows needed more precision
    std::vector<std::string> notes{};

    std::vector<std::size_t> redoneSimplices{}; // which those are, in rising order
    std::vector<std::int64_t> components{};     // the shape of the formula's value; empty for a scalar
    std::vector<std::string> groups{};          // the label of each sum, if rows are added
    std::vector<std::uint32_t> groupOf{};       // for each simplex of the shard, if they are added by group
    std::size_t redoneOnHost = 0;               // rows in doubt that no kernel could settle
    std::vector<std::string> deviceNotes{};     // why `auto` passed a card over; `notes` has them too
};

/// Computes a row of coefficients for each simplex, or for each component of a vector, and hands the rows to
/// the sink in order. Each is right to 1e-8 of its degree's scale, or 1e-3 in f32, or else its row is NaN. If
/// the formula fails for every simplex, it throws NotAnalyticError before the sink hears anything.
Report run(const Job& job, const SimplexSet& simplices, DeviceRegistry& devices, RowSink& sink,
           const Progress& progress = {});

} // namespace tessera::taylor
