"""What each name of a script is in NumPy or SciPy, and where docs/arrays.md says that the two differ."""

import functools
import re

import numpy as np
import scipy.ndimage
import scipy.signal
import scipy.special


def convolve(x, weights, mode="full"):
    if np.ndim(x) <= 1:
        return np.convolve(x, weights, mode)
    return scipy.signal.convolve(x, weights, mode, method="direct")


def from_parts(real, imag):
    return np.stack(np.broadcast_arrays(real, imag), -1).view(np.result_type(real, 1j))[..., 0]


def on_reals(function, **defaults):
    def call(x, *arguments, **keywords):
        return function(x if x.dtype.kind in "fc" else x.astype(float), *arguments, **(defaults | keywords))

    return call


ORIGINALS = {
    **{name: getattr(np, name) for name in np.__all__},
    **{name: getattr(np.fft, name) for name in np.fft.__all__},
    **{name: getattr(scipy.special, name) for name in ("erf", "logsumexp")},
    "norm": np.linalg.norm,
    "softmax": on_reals(scipy.special.softmax, axis=-1),
    "log_softmax": on_reals(scipy.special.log_softmax, axis=-1),
    "sigmoid": scipy.special.expit,
    "convolve": convolve,
    "fftconvolve": scipy.signal.fftconvolve,
    "lfilter": scipy.signal.lfilter,
    "gaussian_filter": on_reals(scipy.ndimage.gaussian_filter),
    "sobel": on_reals(scipy.ndimage.sobel),
    "median_filter": scipy.ndimage.median_filter,
    "affine_transform": on_reals(scipy.ndimage.affine_transform, order=1, mode="grid-constant"),
    "rotate": on_reals(scipy.ndimage.rotate, order=1, mode="grid-constant", reshape=False),
    "argsort": functools.partial(np.argsort, kind="stable"),
    "i32": np.int32,
    "i64": np.int64,
    "f32": np.float32,
    "f64": np.float64,
    "c64": np.complex64,
    "c128": np.complex128,
    "complex": from_parts,
}

# A pattern for the call, and one for how it differs.
DELIBERATE = [
    # Tessera has a value where the original raises.
    (r"^(sign|negative|subtract|round|quantile|percentile|convolve)\(.*(True|> 1)", "^accepted"),
    (r"^(degrees|radians|power|lfilter|logsumexp|quantile|percentile)\(|\+ 2\*\*40", "^accepted"),
    # Complex numbers have no order, and do not become reals unasked.
    ("", "^refused.*(needs real numbers|a complex number does not fit)"),
    (r"array\(2\.5\)", "^(refused.*(axis|axes|nothing to join|cov takes)|accepted|type)"),
    (r"^cross\(", "^refused.*length 3"),
    # The original overflows, underflows or cancels on the way, or gives nan beside an infinity.
    (r"^(expm1|log1p|sign|square)\(complex", "^value"),
    (r"^(sigmoid\(array\(\[nan|corrcoef\(.*e-?100|quantile\(.*inf)", "^value"),
    (r"^(cos|tan)\(complex\(array\(\[inf", "^value"),
    (r"^(interp|median_filter)\(array\(\[2, nan", "^value"),
    # Types of results.
    (r"^(quantile|dot|cov|corrcoef|linspace)\(", "^type"),
    (r"^histogram\(.*(> 1|i32).*weights", "^(value|type)"),
]


def deliberate_difference(call, found):
    return any(re.search(where, call) and re.search(how, found) for where, how in DELIBERATE)
