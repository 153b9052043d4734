#pragma once

// Conversions from and to Eigen's sparse matrices. Only this header needs another library's.

#include "core/sparse/eigen.h"
