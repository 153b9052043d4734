#include "core/array/ops/sets.h"

#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/views.h"

namespace tessera::array {

Array isin(const Array& x, const Array& members)
{
    requireReal(commonType({x, members}), "a set");
    if (members.size() == 0)
        return zeros(x.shape(), DType::Bool);
    const Array sorted = sort(ravel(members));
    const Array place = minimum(searchsorted(sorted, x), members.size() - 1);
    return elementsAt(sorted, place) == x;
}

Array union1d(const Array& a, const Array& b)
{
    return unique(concatenate({ravel(a), ravel(b)}));
}

Array intersect1d(const Array& a, const Array& b)
{
    const Array values = unique(astype(a, commonType({asarray(a), asarray(b)})));
    return values[isin(values, b)];
}

Array setdiff1d(const Array& a, const Array& b)
{
    const Array values = unique(a);
    return values[~isin(values, b)];
}

Array setxor1d(const Array& a, const Array& b)
{
    return sort(concatenate({setdiff1d(a, b), setdiff1d(b, a)}));
}

} // namespace tessera::array
