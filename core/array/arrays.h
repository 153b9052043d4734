#pragma once

// All of tessera::Array and its functions.

#include "core/array/algorithms.h"
#include "core/array/array.h"
#include "core/array/assembly.h"
#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/image.h"
#include "core/array/indexing.h"
#include "core/array/linalg.h"
#include "core/array/loops.h"
#include "core/array/neural.h"
#include "core/array/own_kernels.h"
#include "core/array/random.h"
#include "core/array/reductions.h"
#include "core/array/signal.h"
#include "core/array/statistics.h"
#include "core/array/views.h"
#include "core/array/warps.h"
