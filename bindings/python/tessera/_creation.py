"""New arrays and conversions, with the arguments that the array API standard gives them."""

from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._calls import call, call_on, is_sparse
from ._dtypes import as_dtype
from ._errors import InputError

__all__ = [
    "arange",
    "array",
    "asarray",
    "astype",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "linspace",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]

_CUDA = 2  # in DLPack
_LEGACY_STREAM = 1


def _holds_array(x: Any) -> bool:
    return isinstance(x, Array) or (isinstance(x, list | tuple) and any(map(_holds_array, x)))


def on_host(x: Any, dtype: Any = None) -> Any:
    """Another library's array as NumPy's, or as a copy of Tessera's if it lies on a GPU."""
    if hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] == _CUDA:
        return Array._of(_core.copy_from_cuda(x.__dlpack__(stream=_LEGACY_STREAM)))
    if hasattr(x, "mask") and isinstance(x, np.ma.MaskedArray) and np.ma.getmaskarray(x).any():
        raise InputError(
            "the masked elements of this array would count like the others. Use its filled() first."
        )
    return np.asarray(
        x if hasattr(x, "__array__") or not hasattr(x, "__dlpack__") else np.from_dlpack(x), dtype
    )


def asarray(obj: Any, /, dtype: Any = None, *, device: str | None = None, copy: bool | None = None) -> Array:
    """An array of Tessera's. Another library's is copied, so that a later change to it changes no result."""
    dtype = None if dtype is None else as_dtype(dtype)
    if isinstance(obj, Array):
        x = obj if device is None else obj.to_device(device)
        x = astype(x, dtype or x.dtype, copy=bool(copy) or x._handle.is_plain)
        if copy is False and x is not obj and not obj._handle.is_plain:
            raise InputError("another type or device needs a copy, but `copy` is False")
        return x
    if copy is False:
        raise InputError(
            "`copy` is False, but Tessera keeps a copy of other libraries' arrays. Pass the array to a "
            "function as it is."
        )
    if not _holds_array(obj) and not is_sparse(obj) and getattr(obj, "dtype", None) != np.dtype(object):
        obj = on_host(obj, dtype)
        if obj.dtype == object:
            raise InputError("these are not numbers that one array can hold")
    made: Array = call_on(device, "asarray", obj, dtype)
    return made if device is None else made.to_device(device)


def array(obj: Any, /, dtype: Any = None, *, device: str | None = None, copy: bool | None = True) -> Array:
    """asarray(), but a copy by default."""
    return asarray(obj, dtype, device=device, copy=copy)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """A copy of any array that has __dlpack__. One on a CUDA device stays there."""
    if not isinstance(x, Array) and x.__dlpack_device__()[0] != _CUDA:
        x, device = np.from_dlpack(x), device or "cpu"
    return asarray(x, device=device, copy=copy)


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: str | None = None) -> Array:
    """Converts as C does: a fraction is cut off, and an integer wraps around."""
    dtype = as_dtype(dtype)
    if not isinstance(x, Array) or x.dtype != dtype or x._handle.is_plain:
        x = call("astype", x, dtype)
    elif copy:
        x = x.copy()
    made: Array = x if device is None else x.to_device(device)
    return made


def _made(device: str | None, name: str, *arguments: Any, dtype: Any, **keywords: Any) -> Array:
    made: Array = call_on(
        device, name, *arguments, dtype=None if dtype is None else as_dtype(dtype), **keywords
    )
    return made


def _like(x: Any, value: Any, dtype: Any, device: str | None) -> Array:
    if isinstance(x, Array) and (dtype is not None or device is not None):
        return full(x.shape, value, x.dtype if dtype is None else dtype, device=device or x.device)
    return _made(device, "full_like", x, value, dtype=dtype)


def full(shape: Any, fill_value: Any, dtype: Any = None, *, device: str | None = None) -> Array:
    """An array that has one value throughout. It takes no memory until it must."""
    return _made(device, "full", shape, fill_value, dtype=dtype)


def zeros(shape: Any, dtype: Any = None, *, device: str | None = None) -> Array:
    """An array of zeros, by default in float64."""
    return _made(device, "zeros", shape, dtype=dtype)


def ones(shape: Any, dtype: Any = None, *, device: str | None = None) -> Array:
    """An array of ones, by default in float64."""
    return _made(device, "ones", shape, dtype=dtype)


def full_like(x: Any, /, fill_value: Any, dtype: Any = None, *, device: str | None = None) -> Array:
    """full() with the shape, type and device of x."""
    return _like(x, fill_value, dtype, device)


def zeros_like(x: Any, /, dtype: Any = None, *, device: str | None = None) -> Array:
    """zeros() with the shape, type and device of x."""
    return _like(x, 0, dtype, device)


def ones_like(x: Any, /, dtype: Any = None, *, device: str | None = None) -> Array:
    """ones() with the shape, type and device of x."""
    return _like(x, 1, dtype, device)


# Zeros cost nothing.
empty = zeros
empty_like = zeros_like


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: Any = None, *, device: str | None = None
) -> Array:
    """Ones on the diagonal that lies k above the main one."""
    return _made(device, "eye", n_rows, n_cols, k, dtype=dtype)


def arange(
    start: Any, /, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: str | None = None
) -> Array:
    """Numbers from start up to, and without, stop."""
    return _made(device, "arange", start, stop, step, dtype=dtype)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> Array:
    """Evenly spaced numbers."""
    return _made(device, "linspace", start, stop, num, endpoint, dtype=dtype, axis=axis)
