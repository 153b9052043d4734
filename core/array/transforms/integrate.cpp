// The integrate() of maps.h.

#include "core/array/graph/node.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/simplices.h"
#include "core/array/ops/statistics.h"
#include "core/array/transforms/maps.h"

namespace tessera::array {

// The derivatives of the mgf at 0 are the means of the monomials.
Array integrate(const UnaryFunction& f, const Array& v, int order)
{
    const Use use(engineOf(v));
    if (v.rank() != 2)
        throw InputError("integrate needs a matrix of vertices, not shape " + describe(v.shape()),
                         "Put one vertex in each row, and use vmap for a batch.");
    const Array volume = simplexVolume(v);
    const Array centroid = mean(v, 0);
    const Array coefficients = taylor(f, centroid, order);
    // Odd moments may all be zero, and then the even ones beside them give their scale.
    const Array moments = taylor([offsets = v - centroid](const Array& u) { return mgf(u, offsets); },
                                 zeros(centroid.shape(), centroid.dtype()), order + order % 2, true);
    return volume * sum(coefficients * sliceAlong(moments, 0, {.stop = coefficients.length(-1)}), -1);
}

} // namespace tessera::array
