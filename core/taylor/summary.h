#pragma once

#include "core/base/rows.h"

namespace tessera::taylor {

/// For each total degree, the largest finite magnitude in any row; 0 if there is none.
std::vector<double> largestByDegree(const RowTable& coefficients, int variables, int order,
                                    const Progress& progress = {});

} // namespace tessera::taylor
