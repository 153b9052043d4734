#pragma once

#include "core/series/plan.h"

/// The inputs of some rows, laid out as a plan's kernel reads them.
namespace tessera::series {

std::size_t vertexRowBytes(const Plan& plan);
std::size_t parameterRowBytes(const Plan& plan);

void stageVertices(const Plan& plan, const Rows& rows, std::size_t first, std::size_t count, void* to);
void stageParameters(const Plan& plan, const Rows& rows, std::size_t first, std::size_t count, void* to);

/// Rows of a chunk on a processor: it stays in cache until it is written, and is short enough to cancel
/// between.
std::size_t rowsInACpuChunk(const DeviceInfo& device, const Plan& plan, int threads);

} // namespace tessera::series
