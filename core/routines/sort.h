#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

namespace tessera::host {

void sort(Workers& workers, Lines lines, void* values);
void argsort(Workers& workers, Lines lines, const void* values, std::int64_t* positions);

} // namespace tessera::host
