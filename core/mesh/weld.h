#pragma once

#include "core/base/progress.h"
#include "core/mesh/measures.h"

namespace tessera::mesh {

/// The same simplices, with only the points that they use. A point within the welding distance of one
/// that was kept before it becomes the first such point.
Mesh weld(const Mesh& mesh, const Extent& extent, const Progress& progress = {});

} // namespace tessera::mesh
