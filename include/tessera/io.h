#pragma once

// Simplices, meshes, arrays and sparse matrices, from and to files.

#include "core/io/arrays.h"
#include "core/io/matrices.h"
#include "core/io/meshes.h"
#include "core/io/row_file.h"
#include "core/io/simplices.h"
