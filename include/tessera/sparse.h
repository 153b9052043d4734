#pragma once

// Sparse systems, one at a time or in batches.

#include "core/device/registry.h"
#include "core/sparse/batch.h"
