#pragma once

#include "core/array/graph/array.h"
#include "core/device/host_routines.h"
#include "core/device/routines.h"

/// Arrays as the library routines of a device take them.
namespace tessera::array {

/// Along the last axis of an array that is not empty.
Lines linesOf(const Array& x);

/// The rows that lie along an axis, in each of the blocks that the axes before it make.
Lines rowsAlong(const Array& x, int axis);

/// The operations that sorting or transforming those lines takes, roughly.
double workOnLines(const Array& x);

/// The result of a routine that works in place, on a copy of each such line.
Array alongLines(const Array& x, const char* name,
                 const std::function<Method(Routines&, Lines, const Buffer&)>& routine);

/// Whether the host can work on an array's values where they lie, and at once.
bool isOnHost(const Array& x);

/// Runs such work, of about so many operations.
void onHost(Engine& engine, const char* name, double work, const std::function<void(HostRoutines&)>& routine);

/// A new array, which such work fills from the elements of its operands.
using HostWork = std::function<void(HostRoutines& host, std::span<const void* const> operands, void* result)>;
Array madeOnHost(const char* name, double work, const Arrays& operands, DType type, const Shape& shape,
                 const HostWork& fill);

} // namespace tessera::array
