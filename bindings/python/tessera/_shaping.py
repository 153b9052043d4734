"""The functions that give views, and those of the array API standard that arrange and pick elements."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._array import Array
from ._calls import call, call_on
from ._creation import asarray
from ._errors import InputError
from ._views import is_contiguous, view_of

__all__ = [
    "broadcast_arrays",
    "concat",
    "expand_dims",
    "flip",
    "imag",
    "matrix_transpose",
    "meshgrid",
    "moveaxis",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "squeeze",
    "swapaxes",
    "take_along_axis",
    "transpose",
    "unstack",
]


def _step(name: str, *arguments: Any) -> Callable[[Array], Array]:
    fixed = [tuple(x) if isinstance(x, list | np.ndarray) and np.ndim(x) else x for x in arguments]
    return lambda x: call(name, x, *fixed)


def _reshaped(x: Any, step: Callable[[Array], Array]) -> Array:
    return view_of(x, step, lambda whole, part: call("reshape", part, whole.shape), contiguous=True)


def reshape(x: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in another shape, of which one length may be -1."""
    step = _step("reshape", shape, order)
    if copy or order != "C" or not isinstance(x, Array):
        return step(x)
    if copy is False or is_contiguous(x) or x.ndim == 1:
        return _reshaped(x, step)
    made = step(x)
    only_ones_differ = [n for n in made.shape if n != 1] == [n for n in x.shape if n != 1]
    return _reshaped(x, step) if only_ones_differ else made


def ravel(x: Any, /, order: str = "C") -> Array:
    """The elements as a vector."""
    step = _step("ravel", order)
    return _reshaped(x, step) if isinstance(x, Array) and is_contiguous(x) and order == "C" else step(x)


def expand_dims(x: Any, /, axis: Any = 0) -> Array:
    """With new axes of length 1."""
    return _reshaped(x, _step("expand_dims", axis))


def squeeze(x: Any, /, axis: Any = None) -> Array:
    """Without these axes of length 1, or without any."""
    return _reshaped(x, _step("squeeze", axis))


def transpose(x: Any, /, axes: Sequence[int] | None = None) -> Array:
    """With the axes in this order, or else reversed."""
    return view_of(x, _step("transpose", axes), contiguous=isinstance(x, Array) and x.ndim < 2)


def permute_dims(x: Any, /, axes: Sequence[int]) -> Array:
    """With the axes in this order."""
    return transpose(x, axes)


def swapaxes(x: Any, /, axis1: int, axis2: int) -> Array:
    """With two axes in each other's place."""
    return view_of(x, _step("swapaxes", axis1, axis2))


def matrix_transpose(x: Any, /) -> Array:
    """With the last two axes in each other's place."""
    return swapaxes(x, -1, -2)


def moveaxis(x: Any, /, source: Any, destination: Any) -> Array:
    """With some axes moved, and the others in their order."""
    return view_of(x, _step("moveaxis", source, destination))


def flip(x: Any, /, axis: Any = None) -> Array:
    """Reversed along these axes, or along all."""
    return view_of(x, _step("flip", axis))


def real(x: Any, /) -> Array:
    """The real part."""
    if isinstance(x, Array) and x.dtype.kind != "c":
        return x
    return view_of(x, _step("real"), lambda whole, part: call("complex", part, call("imag", whole)))


def imag(x: Any, /) -> Array:
    """The imaginary part."""
    if isinstance(x, Array) and x.dtype.kind != "c":
        return _step("imag")(x)
    return view_of(x, _step("imag"), lambda whole, part: call("complex", call("real", whole), part))


def unstack(x: Any, /, axis: int = 0) -> tuple[Array, ...]:
    """The layers along an axis."""
    return tuple(moveaxis(x, axis, 0))


def concat(arrays: Sequence[Any], /, axis: int | None = 0) -> Array:
    """Joined along an axis that they have."""
    joined: Array = call("concatenate", arrays, axis)
    return joined


def broadcast_arrays(*arrays: Any) -> list[Array]:
    """Each in the shape that they share."""
    shape = np.broadcast_shapes(*map(np.shape, arrays))
    return [call("broadcast_to", x, shape) for x in arrays]


def meshgrid(*arrays: Any, indexing: str = "xy") -> list[Array]:
    """Each vector along an axis of its own, in the shape of them all."""
    return list(call("meshgrid", *arrays, indexing=indexing))


def take_along_axis(x: Any, indices: Any, /, axis: int = -1) -> Array:
    """In each line along the axis, the elements at that line's indices."""
    x, indices = asarray(x), asarray(indices)
    if indices.ndim != x.ndim:
        raise InputError(f"the indices have {indices.ndim} axes, but the array has {x.ndim}")
    places = [
        call("reshape", call_on(x.device, "arange", n), (n,) + (1,) * (x.ndim - 1 - k))
        for k, n in enumerate(x.shape)
    ]
    places[axis] = indices
    taken: Array = x[tuple(places)]
    return taken
