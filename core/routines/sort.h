#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

namespace tessera::host {

void sort(Workers& workers, Lines lines, void* values);
void argsort(Workers& workers, Lines lines, const void* values, std::int64_t* positions);

/// Long lines of 64-bit elements sort faster on their way into another buffer.
bool suitsSpreading(Lines lines);
void sortBySpreading(Workers& workers, Lines lines, const void* values, void* sorted);

} // namespace tessera::host
