// pinv of linalg.h.

#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <string_view>

namespace tessera::array {
namespace {

// It has a derivative of its own, since the singular vectors have none where two singular values are equal.
struct Pseudoinverse {
    static constexpr std::string_view name = "pinv";
    static constexpr bool takesBatches = true;
    double rcond;

    auto attributes() const { return rcond; }

    // X = V diag(1 / s) U^H, over the singular values that count.
    Array run(const Arrays& x) const
    {
        const auto [u, s, vh] = svd(x[0], false);
        const Array largest = sliceAlong(s, -1, {.stop = 1});
        const Array inverses = where(s > rcond * largest, 1 / s, 0);
        return matmul(adjoint(vh) * expandDims(inverses, -2), adjoint(u));
    }

    // While the rank stays, dX = -X dA X + X X^H dA^H (I - A X) + (I - X A) dA^H X^H X.
    static Array pullback(const Reverse& reverse, int)
    {
        const Array& a = reverse.operands[0];
        const Array& x = reverse.results[0];
        const Array xh = adjoint(x);
        const Array gh = swapaxes(reverse.g(), -1, -2); // the adjoint of the cotangent's conjugate
        const Array within = matmul(xh, matmul(adjoint(gh), xh));
        const Array left = matmul(matmul(gh, x), xh);
        const Array right = matmul(xh, matmul(x, gh));
        const Array offColumns = left - matmul(a, matmul(x, left));
        const Array offRows = right - matmul(matmul(right, x), a);
        return conj(offColumns + offRows - within);
    }
};

} // namespace

Array pinv(const Array& a, double rcond)
{
    const Array matrices = asMatrices(a, "pinv", MatrixForm::Any);
    if (!(rcond >= 0))
        throw InputError(fmt::format("pinv cannot take a tolerance of {}", rcond), "Give 0 or more.");
    if (a.size() == 0)
        return swapaxes(matrices, -1, -2);
    const ArrayType result{matrices.dtype(), batchWith(a, {a.length(-1), a.length(-2)})};
    return routine(Pseudoinverse{rcond}, {result}, {matrices})[0];
}

} // namespace tessera::array
