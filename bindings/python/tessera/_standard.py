"""The numerical functions that the array API standard has beside a script's, or with further arguments."""

from typing import Any, NamedTuple

import numpy as np

from ._array import Array
from ._calls import call
from ._creation import asarray, astype, full
from ._dtypes import result_type
from ._errors import InputError

__all__ = [
    "argsort",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_right_shift",
    "clip",
    "cumulative_prod",
    "cumulative_sum",
    "nextafter",
    "positive",
    "reciprocal",
    "searchsorted",
    "signbit",
    "sort",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
    "vecdot",
]


def _array(name: str, *arguments: Any, **keywords: Any) -> Array:
    result: Array = call(name, *arguments, **keywords)
    return result


def bitwise_invert(x: Any, /) -> Array:
    """~x"""
    return _array("invert", x)


def bitwise_left_shift(x1: Any, x2: Any, /) -> Array:
    """x1 << x2"""
    return _array("left_shift", x1, x2)


def bitwise_right_shift(x1: Any, x2: Any, /) -> Array:
    """x1 >> x2"""
    return _array("right_shift", x1, x2)


def positive(x: Any, /) -> Array:
    """+x"""
    return x.copy() if isinstance(x, Array) else asarray(x)


def reciprocal(x: Any, /) -> Array:
    """1 / x, which is real for an integer too."""
    return _array("divide", 1, x)


def signbit(x: Any, /) -> Array:
    """Whether the sign is minus, as it is of -0.0."""
    return _array("copysign", 1.0, x) < 0


def nextafter(x1: Any, x2: Any, /) -> Array:
    """The neighbour of x1 on the side of x2."""
    dtype = result_type(x1, x2, 1.0)
    x, goal = astype(x1, dtype), astype(x2, dtype)
    limits = np.finfo(dtype)
    half, tiny = float(limits.epsneg), float(limits.smallest_normal)
    # A step of just over half a unit in the last place rounds to the neighbour (Rump, Zimmermann, Boldo and
    # Melquiond, 2009). Small numbers are scaled so that the step does not underflow.
    side = _array("where", goal > x, 1.0, -1.0).astype(dtype)
    scale = _array("where", abs(x) < 1, 1 / half**2, 1.0).astype(dtype)
    scaled = x * scale
    stepped = (scaled + side * (abs(scaled) * (half * (1 + 2 * half)))) / scale
    moved = _array("where", abs(x) < 2 * tiny, x + side * float(limits.smallest_subnormal), stepped)
    moved = _array("where", _array("isinf", x), -side * float(limits.max), moved)
    moved = _array("where", moved == 0, _array("copysign", moved, x), moved)
    return _array(
        "where", x == goal, goal, _array("where", _array("isnan", x) | _array("isnan", goal), x + goal, moved)
    )


def clip(x: Any, /, min: Any = None, max: Any = None, *, a_min: Any = None, a_max: Any = None) -> Array:
    """x, but no less than min and no more than max."""
    return _array("clip", x, a_min if min is None else min, a_max if max is None else max)


def _cumulative(name: str, first: int, x: Any, axis: int | None, dtype: Any, include_initial: bool) -> Array:
    if axis is None and np.ndim(x) > 1:
        raise InputError("an array of several axes needs `axis` to be given")
    totals = _array(name, x, axis, dtype)
    if not include_initial:
        return totals
    shape = list(totals.shape)
    shape[axis or 0] = 1
    return _array("concatenate", [full(shape, first, totals.dtype, device=totals.device), totals], axis or 0)


def cumulative_sum(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
) -> Array:
    """Running sums, which may start with 0."""
    return _cumulative("cumsum", 0, x, axis, dtype, include_initial)


def cumulative_prod(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
) -> Array:
    """Running products, which may start with 1."""
    return _cumulative("cumprod", 1, x, axis, dtype, include_initial)


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """Each line in order. NaN is the greatest."""
    rising = _array("sort", x, axis)
    return _array("flip", rising, axis) if descending else rising


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The indices that would sort each line. Equal elements keep their order."""
    if not descending:
        return _array("argsort", x, axis)
    backwards = _array("flip", _array("argsort", _array("flip", x, axis), axis), axis)
    return backwards.shape[axis or 0] - 1 - backwards


def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> Array:
    """Where each of x2 would go in x1, which is sorted or which `sorter` sorts."""
    return _array("searchsorted", x1 if sorter is None else _array("take", x1, sorter), x2, side)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis of each."""
    a, b = _array("moveaxis", x1, axis, -1), _array("moveaxis", x2, axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise InputError(f"vectors of {a.shape[-1]} and of {b.shape[-1]} elements have no dot product")
    products = _array("conj", a) * b if a.dtype.kind == "c" else a * b
    return astype(_array("sum", products, -1), products.dtype, copy=False)


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: Any, /) -> UniqueAllResult:
    """The distinct values in rising order, their first places, each element's place among them, and their
    counts.

    Each NaN is a value of its own.
    """
    flat = _array("ravel", x)
    if flat.dtype.kind == "c":
        order = _array("argsort", flat.imag)
        order = order[_array("argsort", flat.real[order])]
    else:
        order = _array("argsort", flat)
    ranked = flat[order]
    is_first = full(flat.shape, True, device=flat.device)
    is_first[1:] = ranked[1:] != ranked[:-1]
    [starts] = call("nonzero", is_first)
    inverse = full(flat.shape, 0, device=flat.device)
    inverse[order] = _array("cumsum", is_first) - 1
    counts = _array("diff", starts, append=flat.size)
    return UniqueAllResult(ranked[starts], order[starts], _array("reshape", inverse, np.shape(x)), counts)


def unique_counts(x: Any, /) -> UniqueCountsResult:
    """The values and counts of unique_all()."""
    found = unique_all(x)
    return UniqueCountsResult(found.values, found.counts)


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    """The values and inverse indices of unique_all()."""
    found = unique_all(x)
    return UniqueInverseResult(found.values, found.inverse_indices)


def unique_values(x: Any, /) -> Array:
    """The values of unique_all()."""
    return unique_all(x).values
