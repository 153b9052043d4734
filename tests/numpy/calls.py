"""The calls to compare. Each is an expression both in Python and in a script."""

import itertools

REAL_EDGES = (
    "[nan, -inf, -1.7e308, -1e200, -710.0, -20.5, -2.5, -1.0, -0.5, -1e-10, -0.0, 0.0, 5e-324, 1e-200, 1e-18,"
    " 0.3, 0.5, 0.9999999, 1.0, 1.5, 2.0, 100.0, 710.0, 1e17, 1e200, 1.7e308, inf]"
)
SINGLE_EDGES = (
    "[nan, -inf, -3e38, -89.0, -2.5, -1.0, -0.0, 0.0, 1e-44, 1e-20, 0.5, 1.0, 1.5, 89.0, 1e20, 3e38, inf]"
)
FINITE_PARTS = (
    "[-1.7e308, -1e200, -2.0, -1.0, -0.3, -0.0, 0.0, 1e-310, 1e-18, 1e-5, 0.5, 1.0, 3.0, 30.0, 710.0, 1e20]"
)
SINGLE_PARTS = "[-3e38, -2.0, -1.0, -0.0, 0.0, 1e-40, 1e-10, 0.5, 1.0, 89.0, 1e20]"

EDGES = [
    f"array({REAL_EDGES})",
    f"array({SINGLE_EDGES}, f32)",
    "array([-9223372036854775807, -7, -2, -1, 0, 1, 2, 3, 40, 9007199254740993])",
    "array([-2147483647, -3, -1, 0, 1, 2, 2147483647], i32)",
    "array([True, False])",
    "array([0j, 1 + 2j, -0.5 + 0.25j, -3 + 0j])",
    "zeros([2, 0])",
    "-2.5",
    "3",
]
COMPLEX_EDGES = [
    f"complex(array({FINITE_PARTS})[:, None], array({FINITE_PARTS}))",
    f"complex(array({SINGLE_PARTS}, f32)[:, None], array({SINGLE_PARTS}, f32))",
    "complex(array([inf, -inf, inf, -inf]), array([0.0, 0.0, 1.0, -2.0]))",
]

OF_ONE = """
    exp exp2 expm1 log log1p log2 log10 sqrt cbrt square erf sin cos tan sinh cosh tanh arcsin arccos arctan
    arcsinh arccosh arctanh abs sign floor ceil trunc round rint real imag conj angle isnan isinf isfinite
    negative invert degrees radians logical_not sigmoid
"""

# Other names of the above. X stands for each of CUBES.
SYNONYMS = """
    asin(X / 9); acos(X / 9); atan(X); asinh(X); acosh(abs(X) + 1); atanh(X / 9); atan2(X, 2); absolute(X)
    conjugate(X); pow(X, 3); remainder(X, 3); asarray(X); expit(X)
"""
# X stands for each of SPECIAL_EDGES. test_special.py has the tails.
SPECIAL = """
    erfc(X); erfcx(X); erfinv(X); ndtr(X); log_ndtr(X); gamma(X); gammaln(X); digamma(X)
    sinc(X); i0(X); i1(X)
    j0(X); j1(X); betaln(X, 2.5)
"""
SPECIAL_EDGES = [
    "array([nan, -3.0, -2.5, -1.0, -0.5, 0.0, 1e-18, 0.3, 1.0, 2.0, 5.5])",
    "array([nan, -2.5, -1.0, 0.0, 0.5, 1.0, 3.5], f32)",
    "array([-inf, inf])",
    "array([-2, 0, 1, 3])",
    "zeros([2, 0])",
]
OF_TWO = """
    add subtract multiply divide floor_divide mod power arctan2 hypot minimum maximum copysign logaddexp
    logaddexp2 less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor
    bitwise_and bitwise_or bitwise_xor left_shift right_shift isclose allclose
"""

CUBE = "reshape((arange(24) * 7) % 11 - 4, [2, 4, 3])"
CUBES = [
    CUBE,
    f"({CUBE} / 3)",
    f"({CUBE} > 1)",
    f"({CUBE} * (1 + 0.5j) - 1j)",
    f"astype({CUBE}, f32)",
    f"astype({CUBE}, i32)",
]
LINES = [
    "array([2, nan, -1, 2, nan])",
    "array([1, inf, 3, 0.5])",
    "array([-inf, 1, inf])",
    "array([4e100, -3e100, 1e100])",
    "array([4e-100, -3e-100, 1e-100])",
    "array([2.5])",
    "zeros([0])",
]
ARRAYS = [*CUBES, *LINES, "zeros([2, 0, 3])", "array([[1.5, -2, 4], [0, 7, 1]])", "array(2.5)"]

# X stands for each of ARRAYS.
ON_ANY_ARRAY = """
    sum(X); prod(X); min(X); max(X); any(X); all(X); argmin(X); argmax(X); mean(X); median(X); var(X); std(X)
    count_nonzero(X); logsumexp(X); norm(X); cumsum(X); cumprod(X); sort(X); argsort(X); diff(X); unique(X)
    unique(X, True, True, True); unique(X, return_counts=True); quantile(X, [0, 0.3, 0.5, 1])
    percentile(X, 40); histogram(X, 3); histogram(X, [-1, 0, 0.5, 4]); histogram(X, 4, [0, 2], density=True)
    histogram(X, 3, [-4.0, 5], weights=X); shape(X); ndim(X); size(X); ravel(X); ravel(X, "F"); transpose(X)
    copy(X); cross(X[..., :2], X[0, 0, 1:])
    squeeze(X); flip(X); roll(X, -5); roll(X, [1, 2]); tile(X, 2); tile(X, [2, 0]); repeat(X, 2); nonzero(X)
    argwhere(X); diag(X); diag(X, -1); diagonal(X); trace(X); tril(X); triu(X, 1); zeros_like(X)
    ones_like(X, bool); full_like(X, 2.7); full_like(X, 2, dtype=f32); take(X, [0, -1])
    take(X, [True, False]); reshape(X, [-1, 1]); take(X, [-7, 30], mode="wrap")
    take(X, [-7, 30], mode="clip"); stack([X, X], -1); concatenate([X, X]); concatenate([X, [1]], None)
    hstack([X, X]); vstack([X, X]); unstack(X); expand_dims(X, [0, -1]); broadcast_to(X, [2, 2, 4, 3])
    pad(X, 1); pad(X, [1, 2], constant_values=[3, 4]); pad(X, [5, 7], "edge"); pad(X, [5, 7], "reflect")
    pad(X, [5, 7], "symmetric"); pad(X, [5, 7], "wrap"); clip(X, 0, 2); clip(X, 2, 0); clip(X, max=0.5)
    clip(X, nan, 1); where(X, 1, 2.5); where(X); round(X, 1); round(X * 5, -1); outer(X, [1, 2]); dot(X, X)
    dot(X, 2); matmul(X, X); dot(X, transpose(X)); dot(X, ones([2, 3, 2])); cross(X, [1, 2, 3]); cov(X)
    corrcoef(X); cov(X, X * X); corrcoef(X, X * X); fftshift(X); ifftshift(X); softmax(X); log_softmax(X)
    searchsorted([-1, 0, 0, 2, nan], X); searchsorted([-1, 0, 0, 2, nan], X, "right"); astype(X, bool)
    interp(X, [-1, 0, 2], [5, -1, 2j]); interp(X, [0, 1, 1, 2], [1, 2, 5, 3], left=-1, right=9)
    interp(X, [1], [4]); sum(X, dtype=f32); cumsum(X, dtype=i32); max(X, initial=2); min(X, initial=0)
    mean(X, dtype=f64); linspace(X, 5, 3); linspace(0, X, 2, False, axis=-1); full([2, 2, 4, 3], X)
    meshgrid(X, [1, 2]); median_filter(X, 3); median_filter(X, 2, mode="wrap"); gaussian_filter(X, 0.8)
    isin(X, [2, nan, -1, inf]); isin([0, 2, nan], X, invert=True); union1d(X, [2, 0.5]); setxor1d(X, [nan, 2])
    intersect1d(X, [3, 1, 2, 1, nan], return_indices=True); setdiff1d(X, [1, 2]); einsum("...,...", X, X)
    sobel(X); lfilter([1, 2], [2, 0.5], X); lfilter([1, 2], 2, X); convolve(X, X); convolve(X, X, "same")
"""

# X stands for each of CUBES, and A for each axis.
ALONG_AN_AXIS = """
    sum(X, A); prod(X, A); min(X, A); max(X, A, keepdims=True); any(X, A); all(X, A); argmin(X, A); mean(X, A)
    argmax(X, A, keepdims=True); median(X, A); var(X, A, ddof=1); std(X, A, keepdims=True)
    count_nonzero(X, A); logsumexp(X, A); cumsum(X, A); cumprod(X, A); sort(X, A); argsort(X, A)
    diff(X, 2, A); size(X, A); diff(X, axis=A, prepend=0, append=X)
    quantile(X, [[0.2], [0.9]], A, keepdims=True); flip(X, A); roll(X, 5, A); repeat(X, 2, A)
    repeat(X, arange(size(X, A)), A); take(X, [[1], [0]], A); stack([X, X], A); unstack(X, axis=A)
    concatenate([X, X], A); expand_dims(X, A); moveaxis(X, A, 1); swapaxes(X, A, 1); norm(X, axis=A)
    norm(X, 1, A); norm(X, 3, A, True); norm(X, -inf, A); norm(X, 0, A); fft(X, axis=A)
    ifft(X, 5, A, "ortho"); rfft(X, 3, A, "forward"); irfft(X, axis=A); irfft(X, 5, A, "ortho")
    fftshift(X, A); ifftshift(X, A); lfilter([1, 2, 3], [2, 1], X, A); sobel(X, A)
    sobel(X, A, mode="constant", cval=2); softmax(X, axis=A); log_softmax(X, axis=A); diagonal(X, 1, A, 1)
    trace(X, -1, 1, A); cross(X, flip(X), axis=A)
"""

# X stands for each of CUBES.
ON_A_CUBE = """
    sum(X, (0, 2)); sum(X, ()); sum(X, (0, 0)); sum(X, 3); median(X, (2, 0)); var(X, (0, -1)); var(X, ddof=24)
    quantile(X, 0.4, method="lower"); quantile(X, 0.4, method="higher"); quantile(X, 0.5, method="nearest")
    percentile(X, 40, (0, 1), method="midpoint"); quantile(X, 1.5); norm(X, "fro", (0, 1))
    norm(X, "nuc", (2, 1)); norm(X, 1, (2, 0)); norm(X, -1, (0, 1)); norm(X, 2, (1, 2), True)
    norm(X, -2, (0, 1)); norm(X, inf, (0, 2)); norm(X, -inf, (1, 0)); norm(X, 0.5, 0); norm(X, 2); fft2(X)
    ifft2(X); fft2(X, (3, 5), (0, 2), "ortho"); transpose(X, (1, -1, 0)); moveaxis(X, (0, 1), (-1, 0))
    roll(X, (1, 2), (0, 2)); reshape(X, (4, -1), order="F"); sort(X, None); argsort(X, None)
    pad(X, [[0, 1], [2, 0], [1, 1]], constant_values=[[1, 2], [3, 4], [5, 6]]); diagonal(X, 9)
    diagonal(X, -1); tril(X, -1); matmul(X, swapaxes(X, 1, 2)); matmul([1, 2, 3, 4], X)
    gaussian_filter(X, [1, 0, 2], mode="nearest"); gaussian_filter(X, 1, mode="constant", cval=1, truncate=2)
    gaussian_filter(X, 2, mode="mirror"); gaussian_filter(X, 2, mode="wrap"); median_filter(X, [1, 3, 2])
    median_filter(X, 3, mode="constant", cval=1); median_filter(X, 3, mode="mirror"); rotate(X, 30)
    rotate(X, -90); affine_transform(X, [[1, 0.2, 0], [0, 0.9, 0.1], [0.3, 0, 1]], [0.2, -0.4, 0.1], cval=2)
    affine_transform(X, [0.5, 0.7, 1.2], 0.3, (3, 2, 2)); affine_transform(X, eye(4) + eye(4, k=3) / 4)
    convolve(X, X[:1, :3, :2], "same"); convolve(X[:1, :3, :2], X, "same")
    convolve(X[:1, :3, :2], X, "valid"); fftconvolve(X, X[:, :3, :2]); fftconvolve(X[:, :3, :2], X, "same")
    fftconvolve(X[:, :3, :2], X, "valid"); cov(X[0], rowvar=False, bias=True); cov(X[0], X[1], ddof=0)
    corrcoef(X[0], rowvar=False); diag(X[0], 1); softmax(X, axis=None); X[[1, 0], :, [2, 1]]; X[..., ::-2]
    X[X != 0]; X[1, None, [0, 0, 3]]; fftn(X); ifftn(X, (3, 5)); fftn(X, (3, -1), (2, 0), "forward"); rfftn(X)
    rfftn(X, (3, 6), (2, 1), "ortho"); irfftn(X); irfftn(X, (4, 5), (1, 0), "forward"); rfft2(X); irfft2(X)
    irfft2(X, (3, 5), norm="ortho"); einsum("ijk", X); einsum("kBa", X); einsum("ijk->", X)
    einsum("ijk->kj", X); einsum("iji->ij", X[:, :, :2]); einsum("...ii", X[:, 1:])
    einsum("iii->i", X[:, :2, :2]); einsum("bij,bkj->bik", X, X); einsum("ijk,ljm", X, X)
    einsum("i...k, ...k -> k...i", X, X[0]); einsum("ijk,ijk->j", X, X[:1, :, :1]); einsum(",ijk", 2, X)
    einsum("ijk,l,jm,mn,ak->nila", X, [1, 2], X[0], X[1, 1:], X[1])
    einsum("ijk,ij->ik", X[:, :0], X[:, :0, 0])
    tensordot(X, X, 0); tensordot(X, transpose(X), 1); tensordot(X, X[0]); tensordot(X, X, 3)
    tensordot(X, X, ([2, 0], [-1, 0])); tensordot(X, X[0], (1, 0)); setdiff1d(X, X[0]); intersect1d(X, X[1])
"""

SQUARES = "(reshape((arange(18) * 7) % 5, [2, 3, 3]) + diag([20, 40, 80]))"
MATRICES = [
    SQUARES,
    f"{SQUARES}[1, ::-1]",
    f"({SQUARES} + 1j * tril({SQUARES}, -1))",
    f"astype({SQUARES}, f32)",
    f"{SQUARES}[:, :2]",
    f"{SQUARES}[:, :, :2]",
    "array([[4.0]])",
    "zeros([0, 2, 2])",
    "array([1.0, 2])",
]

# X stands for each of MATRICES. The signs of orthogonal vectors are free.
ON_A_MATRIX = """
    det(X); inv(X); solve(X, [1, 2, 3]); solve(X, X + 1); cholesky(X); lu(X); svdvals(X); svd(X)[1]
    shape(svd(X)[0]); shape(svd(X)[2]); abs(svd(X, False)[0]); abs(svd(X, full_matrices=False)[2])
    abs(qr(X)[0]); abs(qr(X)[1]); eigvalsh(X); eigh(X)[0]; abs(eigh(X)[1])
    lstsq(X[-1], X[-1, :, 0] ** 2, None); lstsq(X, [[1, 2], [3, 4], [5, 7]], None); pinv(X); slogdet(X)
"""

AS_THEY_STAND = """
    lstsq([[1, 2], [2, 4], [3, 6]], [1, 0, 2], None); lstsq([[1, 0], [0, 0.001]], [1, 1], rcond=0.01)
    arange(5); arange(5, 0); arange(0, 1, 0.1); arange(1, -3, -0.7); arange(3, dtype=f32); arange(0, 5, 0)
    arange(nan); arange(2**62, 2**62 + 3); arange(2.0); arange(-1, 1, inf); arange(3, dtype=c128)
    linspace(0, 1, 0); linspace(2, 3, 1); linspace(2, 3, 1, False); linspace(0, 1, -1); linspace(1j, 2, 3)
    linspace(-10, 0, 4, dtype=i32); linspace(0.1, 0.1, 3); linspace(0, 1e-320, 5)
    linspace(0, 1, 7, dtype=f32); eye(2, 3, -1); eye(2, M=1, dtype=bool); eye(0); eye(-1); identity(2, i32)
    zeros(()); ones(2, c64); zeros(-1); full(2, fill_value=True); full([2], 1j); full(2, 2**40, i32)
    array([2**40], i32); array([nan], i64); array([1.9, -1.9], i32); array([1, 2.5, True]); array([])
    array([[], []]); array([1j], f64); astype(array([2**40]), i32)
    meshgrid([1, 2], [3, 4, 5], [6], indexing="ij"); meshgrid([1, 2], [3, 4, 5], [6, 7]); fftfreq(5, 0.1)
    fftfreq(4); fftfreq(0); reshape(zeros(0), [-1, 0]); squeeze(ones([1, 2, 1]), -1); squeeze(ones([1, 2]), 1)
    fft([]); round(array([25, 35, -25, 14]), -1); round(array([0.125, 2.675, 1e22]), 2)
    round(array([1250.0, -3.0]), -2); pad([1, 2], 1, constant_values=nan); pad([1, 2], -1)
    repeat([1, 2], [-1, 2]); repeat([1, 2], [0, 0]); take([], []); take([1, 2], 2); tile(5, [])
    isclose([nan, 1], [nan, 1.1], 0.2, equal_nan=True); angle(1j, deg=True)
    convolve([1, 2], [1, 2, 3, 4, 5], "same"); convolve([1, 2, 3, 4, 5], [1, 2, 3, 4], "same")
    convolve(2, [1, 2]); convolve([1, 2], [1, 2, 3, 4], "valid"); convolve([], [1])
    fftconvolve([1.0, 2], [1.0, 2, 3, 4, 5], "same"); fftconvolve([1.0, 2, 3], [1.0, 2, 3, 4], "same")
    fftconvolve([1.0, 2], [1.0, 2, 3], "valid"); fftconvolve([1j], [1, 2])
    interp([2, 1.5, 2.5], [1, 2, 3], [-inf, 0, inf]); interp(1.5, [1, 2], [inf, inf])
    interp(1.5, [1, 2], [-inf, inf]); interp([-5, 5], [-inf, 0, inf], [1, 2, 3])
    interp([inf, -inf], [0, 1], [1, 2]); interp([0, 1, 2], [0, 1, 2], [1, nan, 3]); histogram([1, 1], 2)
    histogram([0.1, 0.2, 0.3, 0.7], 6); histogram([1, 2], 0); histogram([1, 2], [2, 1])
    histogram([1, 2, 3], 2, weights=[1e20, 1, 1]); histogram([1, 2, 3], 2, weights=[1, 2, 3], density=True)
    histogram([1, 5], [-inf, 2, inf]); histogram([1, 2], 2, weights=[1])
    histogram(arange(5000) % 7, 2, weights=arange(5000)); lfilter([1], [0, 1], [1, 2]); irfft([1])
    irfft([1, 2j], 1); irfft([1j, 2, 3j]); cov([1]); corrcoef([1, 1], [1, 2]); norm([0, 2], -1)
    norm([1, inf], 3); norm([1, nan], inf); norm([], inf); norm([], 3); norm([0, 0], 3)
    logsumexp([-inf, -inf]); logsumexp([0, -40]); logsumexp([1000, 1000]); array([1], i32) + 2**40
    inv([[1, 2], [2, 4]]); det([[1, 2], [2, 4]]); cholesky([[1, 2], [2, 1]]); svd([[1, nan], [0, 1]])
    det(zeros([0, 0])); shape(rand(2, 3, 4)); shape(randn(2, 0, 4)); ndim(rand()); randint(3, 4, [2, 1, 3])
    randint(1); randint(0); int(-2.7); int(nan); int(1e30) % 1000; float(10**23); len(zeros([0, 2])); len(3)
    resize(arange(4), [8]); bincount([3, 0, 3, 1]); bincount([1, 1], minlength=4); bincount([5], minlength=2)
    bincount([2, 0, 2], [0.5, nan, 4]); bincount([0, 1, 1], [1e20, 1, 1]); bincount([1, 1], [2, 3])
    bincount(array([True, False, True])); bincount(array([2], i32), array([0.1], f32)); bincount([-1])
    bincount(zeros(0, i64)); bincount(zeros(0, i64), minlength=2); bincount([[1]]); bincount(array([0.5]))
    bincount([1], [1, 2]); bincount([1], minlength=-1); isin([1, 2], []); intersect1d([], [1])
    isin([2**53 + 1], [2**53]); setdiff1d([5, 1, 3], [1], assume_unique=True); union1d([], [])
    einsum("i,i", [1, 2], [1, 2, 3]); einsum("ii", ones([1, 2])); einsum("i->ii", [1]); einsum("i->j", [1])
    einsum("i,j", [1]); einsum("ij", [1]); einsum("i", [[1]]); einsum("...i->i", [[1]]); einsum("i.", [1])
    einsum("i1", [[1]]); einsum("......", [1]); einsum("i->i->i", [1]); einsum("", 3); einsum("i->...", [1])
    einsum("...,...", [1, 2], [1, 2, 3]); einsum("ii", ones([0, 0])); einsum("i,i,i", [1], [2, 3], [nan])
    einsum("ab,bc,cd->da", tril(ones([12, 9])), triu(ones([9, 20])) / 3, eye(20, 10), optimize=True)
    tensordot([1, 2], [1], 1); tensordot([1], [1]); tensordot([[1]], [[1]], ([0, 1], [0])); tensordot(2, 3, 0)
    pinv([[1, 2], [2, 4], [3, 6]]); pinv([[1, 0], [0, 0.001]], 0.01); pinv(zeros([2, 3])); pinv(zeros([0, 3]))
    pinv([[1, nan], [0, 1]]); slogdet([[1, 2], [2, 4]]); slogdet([[1j, 2], [0, 0]]); slogdet(zeros([0, 0]))
    slogdet(-1e200 * eye(11)); slogdet(1e-200 * eye(12)[::-1]); slogdet([[inf]])
    fftn(ones([2, 2]), (2, 2, 2)); fftn(ones([2, 2]), (2,), (0, 1)); rfftn([1, 2], axes=()); rfft2([1, 2])
    fftn(zeros([2, 0])); irfftn([[1], [2]], (2, 1)); map_coordinates(ones(3), [[1], [1]])
    map_coordinates(ones(3), [[1]], order=6); map_coordinates(ones(3), [[1]], mode="edge")
    map_coordinates(ones(3), zeros([1, 0])); map_coordinates(arange(3.0), [[nan, inf, 2, 1e300]], cval=7)
    map_coordinates(array([1, 2, nan]), [[0.5, 1.5]], order=1); map_coordinates(arange(5), [[1.6]], order=0)
    label([1, 0, nan, -2.5]); label(zeros([2, 2])); label(ones([2, 2]), ones([3]))
    label([1, 1, 1], [0, 1, 0])
    label(ones([2, 2]), [[1, 1, 0], [1, 1, 1], [0, 1, 0]])
"""

# Long axes, since SciPy's prefilter for two of the modes is not exact on short ones. The places go
# several times round each axis, and include whole numbers and halves.
GRID = "(reshape((arange(1640) * 37) % 101, [40, 41]) / 7)"
PLACES = "[arange(-130, 130) * 0.75, (arange(260) * 53) % 260 / 2.5 - 30]"
MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "grid-mirror", "wrap", "grid-wrap"]

# X stands for GRID, Y for PLACES, and M for each of MODES.
SAMPLING = """
    map_coordinates(X, Y, mode=M, cval=2); map_coordinates(X, Y, order=0, mode=M)
    map_coordinates(X, Y, order=1, mode=M, cval=-1); map_coordinates(X, Y, mode=M, prefilter=False)
    map_coordinates(X[0], Y[:1], order=2, mode=M); map_coordinates(X[0], Y[:1], order=4, mode=M)
    map_coordinates(X[0], Y[:1], order=5, mode=M); map_coordinates(X[:1], Y, order=1, mode=M)
    map_coordinates(X[0] * (1 + 2j), Y[:1], mode=M); map_coordinates(astype(X[0], f32), Y[:1], mode=M)
"""
SHORT_AXES = """
    map_coordinates(X, [[[0.3, 1]], [[2.5, 0]], [[1.2, 2]]])
    map_coordinates(X[0], [[4.5], [-3.2]], mode="grid-wrap")
"""

# X stands for each of SPECKLES.
SPECKLES = [f"(reshape(arange(720) ** 2 % 101, [6, 8, 15]) < {density})" for density in (25, 45, 70)]
LABELLING = """
    label(X); label(X, ones([3, 3, 3])); label(ravel(X)); label(reshape(X, [24, 30]))
    label(reshape(X, [30, 24]), ones([3, 3])); label(reshape(X, [24, 30]), eye(3)[::-1])
    label(reshape(X, [24, 30]), [[1, 0, 1], [1, 0, 1], [1, 0, 1]]); label(reshape(X, [720, 1]))
"""


def listed(text):
    return [call.strip() for line in text.strip().splitlines() for call in line.split(";")]


def all_calls():
    """Each call, and whether each number of its result must be accurate on its own."""
    for name, x in itertools.product(OF_ONE.split(), EDGES + COMPLEX_EDGES):
        yield f"{name}({x})", True
    for call, x in itertools.product(listed(SPECIAL), SPECIAL_EDGES):
        yield call.replace("X", x), False
    pairs = [(f"{x}[:, None]", x) for x in EDGES[:6]] + [(x, y) for x in EDGES[1:5] for y in EDGES[-2:]]
    for name, (x, y) in itertools.product(OF_TWO.split(), pairs):
        yield f"{name}({x}, {y})", "j" not in x
    for call, x in itertools.product(listed(ON_ANY_ARRAY), ARRAYS):
        yield call.replace("X", x), False
    for call, x, axis in itertools.product(listed(ALONG_AN_AXIS), CUBES, ("0", "1", "-1")):
        yield call.replace("X", x).replace("A", axis), False
    for call, x in itertools.product(listed(ON_A_CUBE) + listed(SYNONYMS), CUBES):
        yield call.replace("X", x), False
    for call, x in itertools.product(listed(ON_A_MATRIX), MATRICES):
        yield call.replace("X", x), False
    for call, mode in itertools.product(listed(SAMPLING), MODES):
        yield call.replace("M", f'"{mode}"').replace("X", GRID).replace("Y", PLACES), False
    for call, x in itertools.product(listed(SHORT_AXES), CUBES):
        yield call.replace("X", x), False
    for call, x in itertools.product(listed(LABELLING), SPECKLES):
        yield call.replace("X", x), False
    for call in listed(AS_THEY_STAND):
        yield call, False
