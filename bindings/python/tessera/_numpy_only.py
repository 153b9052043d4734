"""Functions of NumPy's that users' code often has and a script has not, in terms of those that it has."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import linalg
from ._array import Array
from ._calls import call
from ._creation import asarray
from ._dtypes import result_type
from ._standard import _array


def shape(x: Array) -> tuple[int, ...]:
    return x.shape


def ndim(x: Array) -> int:
    return x.ndim


def size(x: Array, axis: int | None = None) -> int:
    return x.size if axis is None else x.shape[axis]


def iscomplexobj(x: Array) -> bool:
    return x.dtype.kind == "c"


def isrealobj(x: Array) -> bool:
    return x.dtype.kind != "c"


def reciprocal(x: Array) -> Array:
    return 1 / x if x.dtype.kind in "fc" else (x * (abs(x) == 1)).astype(x.dtype)


def float_power(x: Any, y: Any) -> Array:
    return _array("pow", asarray(x, result_type(x, np.float64)), y)


def fmax(x: Any, y: Any) -> Array:
    return _array("where", (asarray(x) >= y) | call("isnan", y), x, y)


def fmin(x: Any, y: Any) -> Array:
    return _array("where", (asarray(x) <= y) | call("isnan", y), x, y)


def heaviside(x: Any, at_zero: Any) -> Array:
    return _array("where", asarray(x) == 0, at_zero, (call("sign", x) + 1) / 2)


def nan_to_num(x: Array) -> Array:
    if x.dtype.kind == "c":
        return _array("complex", nan_to_num(x.real), nan_to_num(x.imag))
    if x.dtype.kind != "f":
        return x.copy()
    largest = float(np.finfo(x.dtype).max)
    return _array("where", call("isnan", x), 0, call("clip", x, -largest, largest))


def logit(p: Array) -> Array:
    return _array("where", abs(p - 0.5) < 0.2, 2 * call("atanh", 2 * p - 1), call("log", p / (1 - p)))


def xlogy(x: Any, y: Any) -> Array:
    return _array("where", (asarray(x) == 0) & (asarray(y) <= 0), 0, asarray(x) * call("log", y))


def _at_least(rank: int, *arrays: Any) -> Any:
    raised = [x if x.ndim >= rank else x[(None,) * (rank - x.ndim)] for x in map(asarray, arrays)]
    return raised[0] if len(raised) == 1 else tuple(raised)


atleast_1d = functools.partial(_at_least, 1)
atleast_2d = functools.partial(_at_least, 2)


def append(x: Any, values: Any, axis: int | None = None) -> Array:
    return _array("concatenate", (x, values), axis)


def column_stack(arrays: Sequence[Any]) -> Array:
    return _array("concatenate", [x.reshape(-1, 1) if x.ndim < 2 else x for x in map(asarray, arrays)], 1)


def split(x: Array, sections: Any, axis: int = 0) -> list[Array]:
    ends = (
        [len(part) for part in np.split(np.arange(x.shape[axis]), sections)]
        if np.ndim(sections) == 0
        else None
    )
    cuts = [None, *(sections if ends is None else itertools.accumulate(ends[:-1])), None]
    return [x[(slice(None),) * (axis % x.ndim) + (slice(*pair),)] for pair in itertools.pairwise(cuts)]


def allclose(a: Any, b: Any, **tolerances: Any) -> Any:
    close = _array("allclose", a, b, **tolerances)
    return close if close._handle.is_traced else bool(close)


def array_equal(a: Any, b: Any) -> bool:
    return np.shape(a) == np.shape(b) and bool(call("all", call("equal", a, b)))


def ptp(x: Array, axis: Any = None, keepdims: bool = False) -> Array:
    return _array("max", x, axis, keepdims) - _array("min", x, axis, keepdims)


def average(x: Any, axis: int | None = None, weights: Any = None) -> Array:
    if weights is None:
        return _array("mean", x, axis)
    x, weights = asarray(x), asarray(weights)
    if weights.shape != x.shape:
        if axis is None or weights.shape != (x.shape[axis],):
            raise TypeError("the weights need the array's shape, or else one axis to lie along")
        x, axis = call("moveaxis", x, axis, -1), -1
    return _array("sum", x * weights, axis) / _array("sum", weights, axis)


def inner(a: Any, b: Any) -> Array:
    return _array("tensordot", a, b, ([-1], [-1])) if np.ndim(a) and np.ndim(b) else _array("multiply", a, b)


def vdot(a: Any, b: Any) -> Array:
    return _array("dot", call("conj", call("ravel", a)), call("ravel", b))


def kron(a: Any, b: Any) -> Array:
    a, b = _at_least(max(np.ndim(a), np.ndim(b)), a, b)
    blocks = a[(slice(None), None) * a.ndim] * b[(None, slice(None)) * b.ndim]
    return _array("reshape", blocks, [math.prod(pair) for pair in zip(a.shape, b.shape, strict=True)])


def polyval(p: Any, x: Any) -> Array:
    total: Array = call("zeros_like", x)
    for coefficient in p:
        total = total * x + coefficient
    return total


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Array:
    y = call("moveaxis", y, axis, -1)
    widths = dx if x is None else call("diff", call("moveaxis", x, axis if np.ndim(x) > 1 else 0, -1))
    return _array("sum", (y[..., 1:] + y[..., :-1]) * widths / 2, -1)


def fmod(x: Any, y: Any) -> Array:
    return _array("sign", x) * (_array("abs", x) % _array("abs", y))


def nansum(x: Array, axis: Any = None, keepdims: bool = False) -> Array:
    return _array("sum", call("where", call("isnan", x), 0, x), axis, keepdims)


def beta(a: Any, b: Any) -> Array:
    def sign_of_gamma(x: Any) -> Array:
        return _array("where", (asarray(x) < 0) & (call("floor", x) % 2 == 1), -1, 1)

    return (
        _array("exp", call("betaln", a, b))
        * sign_of_gamma(a)
        * sign_of_gamma(b)
        * sign_of_gamma(call("add", a, b))
    )


def fliplr(x: Array) -> Array:
    return x[:, ::-1]


def flipud(x: Array) -> Array:
    return x[::-1]


def delete(x: Array, places: Any, axis: int | None = None) -> Array:
    return _array("take", x, np.delete(np.arange(size(x, axis)), places), axis)


def select(conditions: Sequence[Any], choices: Sequence[Any], default: Any = 0) -> Array:
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        default = call("where", condition, choice, default)
    return asarray(default)


def block(parts: Any) -> Array:
    def depth(x: Any) -> int:
        return 1 + depth(x[0]) if isinstance(x, list) else 0

    def rank(x: Any) -> int:
        return max(map(rank, x)) if isinstance(x, list) else np.ndim(x)

    def joined(x: Any, axes: int) -> Any:
        return (
            call("concatenate", [joined(item, axes) for item in x], -depth(x))
            if depth(x)
            else _at_least(axes, x)
        )

    return asarray(joined(parts, max(depth(parts), rank(parts))))


def vander(x: Array, N: int | None = None, increasing: bool = False) -> Array:
    powers = range(len(x) if N is None else N)
    return _array("stack", [x**k for k in (powers if increasing else reversed(powers))], 1)


def gradient(y: Array, spacing: Any = 1.0) -> Array:
    if y.ndim != 1 or np.ndim(spacing) != 0:
        raise TypeError("gradient can be traced only for a vector with one spacing")
    steps = _array("concatenate", [y[1:2] - y[:1], (y[2:] - y[:-2]) / 2, y[-1:] - y[-2:-1]])
    return _array("divide", steps, spacing)


def multi_dot(arrays: Sequence[Any]) -> Array:
    return asarray(functools.reduce(functools.partial(call, "dot"), arrays))


def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    return linalg.svd(a, full_matrices=full_matrices) if compute_uv else call("svdvals", a)


def pinv(a: Array, rcond: Any = None, rtol: Any = 1e-15) -> Array:
    return linalg.pinv(a, rtol=rtol if rcond is None else rcond)


__all__ = ["atleast_1d", "atleast_2d"]
__all__ += [name for name, f in list(globals().items()) if getattr(f, "__module__", None) == __name__]
