#pragma once

// Simplices, meshes, arrays and sparse matrices, from and to files.

#include "core/io/array/arrays.h"
#include "core/io/matrix/matrices.h"
#include "core/io/mesh/meshes.h"
#include "core/io/row_file.h"
#include "core/io/simplices.h"
