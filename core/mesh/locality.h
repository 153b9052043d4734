#pragma once

#include "core/mesh/skin.h"

namespace tessera::mesh {

/// If a large skin is listed in no order, numbers its points and simplices anew, so that neighbours in space
/// are near in memory. Each later pass over it is then several times as fast.
void sortByPlace(Skin& skin, const Extent& extent, const Progress& progress);

} // namespace tessera::mesh
