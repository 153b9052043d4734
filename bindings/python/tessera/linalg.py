"""The linear algebra of the array API standard.

It works on the last two axes; any before them are a batch.
"""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np

from . import _table
from ._array import Array
from ._calls import call
from ._creation import asarray, eye
from ._errors import InputError
from ._shaping import matrix_transpose
from ._standard import _array, vecdot

__all__ = [
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

cross, det, eigvalsh, inv, lstsq, matmul, norm, outer, solve, svdvals, tensordot = operator.attrgetter(
    "cross", "det", "eigvalsh", "inv", "lstsq", "matmul", "norm", "outer", "solve", "svdvals", "tensordot"
)(_table)


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _adjoint(x: Any) -> Array:
    return _array("conj", matrix_transpose(x))


def _identities(x: Array, order: int) -> Array:
    return _array("broadcast_to", eye(order, dtype=x.dtype, device=x.device), (*x.shape[:-2], order, order))


def cholesky(x: Any, /, *, upper: bool = False) -> Array:
    """L in x = L L*, from the lower triangle; or U in x = U* U, from the upper."""
    return _adjoint(call("cholesky", _adjoint(x))) if upper else _array("cholesky", x)


def diagonal(x: Any, /, *, offset: int = 0) -> Array:
    """The elements whose column is `offset` past their row."""
    return _array("diagonal", x, offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Array:
    """The sum of diagonal()."""
    return _array("sum", diagonal(x, offset=offset), -1, dtype=dtype)


def eigh(x: Any, /) -> EighResult:
    """The rising eigenvalues of a Hermitian matrix, and its eigenvectors as columns."""
    return EighResult(*call("eigh", x))


def slogdet(x: Any, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its size."""
    return SlogdetResult(*call("slogdet", x))


def svd(x: Any, /, *, full_matrices: bool = True) -> SVDResult:
    """x = U diag(S) Vh, with S falling."""
    return SVDResult(*call("svd", x, full_matrices))


def qr(x: Any, /, *, mode: str = "reduced") -> QRResult:
    """x = Q R. With mode="complete", Q is square."""
    if mode not in ("reduced", "complete"):
        raise InputError(f'unknown mode {mode!r}. Use "reduced" or "complete".')
    x = asarray(x)
    if mode == "reduced" or x.ndim < 2 or x.shape[-2] <= x.shape[-1]:
        return QRResult(*call("qr", x))
    rows, columns = x.shape[-2:]
    q, r = call("qr", call("concatenate", [x, _identities(x, rows)[..., : rows - columns]], -1))
    return QRResult(q, r[..., :columns])


def _is_significant(values: Array, shape: tuple[int, ...], rtol: Any) -> Array:
    share = (
        max(shape[-2:]) * float(np.finfo(values.dtype).eps)
        if rtol is None
        else asarray(rtol, device=values.device)[..., None]
    )
    return values > values[..., :1] * share


def matrix_rank(x: Any, /, *, rtol: Any = None) -> Array:
    """How many singular values are above rtol times the largest."""
    return _array("count_nonzero", _is_significant(call("svdvals", x), np.shape(x), rtol), -1)


def pinv(x: Any, /, *, rtol: Any = None) -> Array:
    """The pseudoinverse. Singular values up to rtol times the largest count as 0."""
    if np.ndim(rtol) == 0:
        x = asarray(x)
        return _array(
            "pinv",
            x,
            max(x.shape[-2:]) * float(np.finfo(np.result_type(x.dtype, 1.0)).eps) if rtol is None else rtol,
        )
    u, s, vh = svd(x, full_matrices=False)
    return (
        _adjoint(vh) * _array("where", _is_significant(s, np.shape(x), rtol), 1 / s, 0)[..., None, :]
    ) @ _adjoint(u)


def matrix_power(x: Any, n: int, /) -> Array:
    """x times itself, n times in all. A negative n takes the inverse."""
    x, n = asarray(x), operator.index(n)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise InputError(f"an array of shape {x.shape} is not of square matrices")
    squares = [_array("inv", x) if n < 0 else x.copy()]
    while len(squares) < abs(n).bit_length():
        squares.append(squares[-1] @ squares[-1])
    factors = [square for bit, square in enumerate(squares) if abs(n) >> bit & 1]
    return functools.reduce(operator.matmul, factors) if factors else _identities(x, x.shape[-1])


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    """Of the order "fro", "nuc", 1, 2, inf or their negatives."""
    return _array("norm", x, ord, (-2, -1), keepdims)


def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: float = 2) -> Array:
    """Of the elements along these axes, or along all, as one vector."""
    shape = np.shape(x)
    axes = np.lib.array_utils.normalize_axis_tuple(range(len(shape)) if axis is None else axis, len(shape))
    others = [n for k, n in enumerate(shape) if k not in axes]
    moved = call("moveaxis", x, axes, tuple(range(len(others), len(shape)))) if axes else x
    lengths = _array(
        "norm", call("reshape", moved, (*others, int(np.prod([shape[k] for k in axes])))), ord, -1
    )
    return (
        _array("reshape", lengths, [1 if k in axes else n for k, n in enumerate(shape)])
        if keepdims
        else lengths
    )
