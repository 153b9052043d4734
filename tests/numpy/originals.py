"""What each name of a script is in NumPy or SciPy."""

import functools

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.special

IS_NUMPY_1 = np.__version__.startswith("1.")
SPECIAL = "erf erfc erfcx erfinv ndtr log_ndtr gamma gammaln digamma betaln expit logsumexp i0 i1 j0 j1"


def convolve(x, weights, mode="full"):
    if np.ndim(x) <= 1:
        return np.convolve(x, weights, mode)
    return scipy.signal.convolve(x, weights, mode, method="direct")


def solve(a, b):
    """Only a vector is a vector, as in NumPy 2."""
    return (
        np.linalg.solve(a, np.broadcast_to(b, a.shape[:-1])[..., None])[..., 0]
        if np.ndim(b) == 1
        else np.linalg.solve(a, b)
    )


def lu(a):
    if a.size == 0:
        return a, a, a
    return np.vectorize(scipy.linalg.lu, signature="(m,n)->(m,m),(m,k),(k,n)")(a)


def from_parts(real, imag):
    return np.stack(np.broadcast_arrays(real, imag), -1).view(np.result_type(real, 1j))[..., 0]


def on_reals(function, **defaults):
    """Integers become reals first, and the defaults are Tessera's."""

    def call(x, *arguments, **keywords):
        return function(x if x.dtype.kind in "fc" else x.astype(float), *arguments, **(defaults | keywords))

    return call


def map_coordinates(x, coordinates, order=3, **keywords):
    sample = scipy.ndimage.map_coordinates
    return (sample if order == 0 else on_reals(sample))(x, coordinates, order=order, **keywords)


ORIGINALS = {
    **{name: vars(np)[name] for name in np.__all__ if name in vars(np)},
    **{
        name: getattr(np.linalg, name)
        for name in [
            "norm",
            "det",
            "inv",
            "lstsq",
            "cholesky",
            "qr",
            "svd",
            "eigh",
            "eigvalsh",
            "pinv",
            "slogdet",
        ]
    },
    **{name: getattr(scipy.fft, name) for name in np.fft.__all__},
    **{name: getattr(np.random, name) for name in ("rand", "randn", "randint")},
    **{name: getattr(scipy.special, name) for name in SPECIAL.split()},
    "solve": solve,
    "lu": lu,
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
    "map_coordinates": map_coordinates,
    "label": scipy.ndimage.label,
    "argsort": functools.partial(np.argsort, kind="stable"),
    "i32": np.int32,
    "i64": np.int64,
    "f32": np.float32,
    "f64": np.float64,
    "c64": np.complex64,
    "c128": np.complex128,
    "complex": from_parts,
}

# Debian 12 has NumPy 1.24. It knows the rules of NumPy 2 for types, and has the newer names in other forms.
if IS_NUMPY_1:
    np._set_promotion_state("weak")
    ORIGINALS |= {
        **{
            "a" + name: getattr(np, "arc" + name)
            for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2"]
        },
        "abs": np.abs,
        "min": np.min,
        "max": np.max,
        "round": np.round,
        "bool": np.bool_,
        "pow": np.power,
        "clip": lambda x, min=None, max=None: np.clip(x, min, max),
        "astype": lambda x, dtype: x.astype(dtype),
        "unstack": lambda x, axis=0: tuple(np.moveaxis(x, axis, 0)),
        "svdvals": functools.partial(np.linalg.svd, compute_uv=False),
    }
else:
    ORIGINALS["svdvals"] = np.linalg.svdvals


def has_namesake(name):
    modules = np, np.linalg, np.random, scipy.fft, scipy.linalg, scipy.ndimage, scipy.signal, scipy.special
    return name in ORIGINALS or any(name in dir(module) for module in modules)
