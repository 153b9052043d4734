#pragma once

// All of tessera::Array and its functions.

#include "core/array/graph/array.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/image.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/loops.h"
#include "core/array/ops/neural.h"
#include "core/array/ops/random.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/ops/signal.h"
#include "core/array/ops/simplices.h"
#include "core/array/ops/statistics.h"
#include "core/array/ops/views.h"
#include "core/array/ops/warps.h"
#include "core/array/runtime/own_kernels.h"
#include "core/array/transforms/transforms.h"
