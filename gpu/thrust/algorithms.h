#pragma once

#include "core/base/type.h"

#include <functional>

namespace tessera {

/// Lines in the memory of the system that algorithms.cu was built for: a GPU, or the host with oneTBB.
struct ThrustCall {
    Type type;
    std::int64_t count;
    std::int64_t length;
    void* stream;                                     // on a GPU, whose context is current
    std::function<void*(std::size_t bytes)> allocate; // memory that lasts until the work is over
};

/// As LineRoutines. A failure throws a std::runtime_error, or whatever `allocate` throws.
struct ThrustAlgorithms {
    void (*sort)(const ThrustCall& call, void* values);
    void (*argsort)(const ThrustCall& call, const void* values, std::int64_t* positions);
    void (*scan)(const ThrustCall& call, bool product, void* values);
};

extern const ThrustAlgorithms thrustAlgorithms;

} // namespace tessera

/// The entry point of the library that nvcc builds.
extern "C" __attribute__((visibility("default"))) const tessera::ThrustAlgorithms* tesseraThrust();
