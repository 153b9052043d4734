#pragma once

// Arrays, their functions and engines, array scripts, and kernels of your own.

#include "core/array/arrays.h"
#include "core/script/script.h"
