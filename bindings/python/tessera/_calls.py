"""Calls into the table of functions, and Python's objects on their way there and back.

What the library has no form for, such as a dict or an array of uint8, crosses with a label. The library's
transforms keep each label in its place.
"""

from __future__ import annotations

import functools
import itertools
import os
import pickle
import sys
import types
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _array, _core, _narrow
from ._dtypes import NATIVE, STORAGE, as_dtype

TABLE = _core.table()

_NATIVE_TYPES = frozenset(NATIVE.values())
_AS_THEY_ARE = frozenset([type(None), bool, float, complex, str, type(...), _core.Handle])
_LONG_LIST = 64  # past which NumPy is quicker to make an array of plain numbers

_labels: dict[Hashable, int] = {}
_meanings: dict[int, Any] = {0: ("none",)}
_next_label = itertools.count(1)


def label_of(*meaning: Hashable) -> int:
    if meaning not in _labels:
        label = next(_next_label)
        _meanings[label] = meaning
        _labels.setdefault(meaning, label)
    return _labels[meaning]


def meaning_of(label: int) -> Any:
    return _meanings[label]


def lower(x: Any) -> Any:
    """The form in which _core takes an object."""
    kind = type(x)
    if kind is np.ndarray:
        return x if x.dtype in _NATIVE_TYPES and x.flags.aligned else _lower_other_array(x)
    if kind in _AS_THEY_ARE:
        return x
    if isinstance(x, _array.Array):
        return {x._label: x._handle} if x._label else x._handle
    if isinstance(x, int):
        return int(x) if -(2**63) <= x < 2**63 else float(x)
    if isinstance(x, list | tuple | dict) and not is_sparse(x):
        return _lower_items(x)
    if isinstance(x, Function):
        return x._handle
    if isinstance(x, str | os.PathLike):
        return os.fsdecode(x)
    if isinstance(x, np.dtype) or (isinstance(x, type) and issubclass(x, np.generic | int | float | complex)):
        return as_dtype(x).name
    if is_sparse(x):
        from .sparse import _matrix_of

        return lower(_matrix_of(x))
    if is_foreign_array(x):
        from ._creation import on_host

        return lower(on_host(x))
    return _kept_function(x) if isinstance(x, types.FunctionType | np.ufunc) else _function_of(x)


def is_sparse(x: Any) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(x))


def is_foreign_array(x: Any) -> bool:
    return (
        isinstance(x, range | memoryview) or hasattr(type(x), "__array__") or hasattr(type(x), "__dlpack__")
    )


def _lower_other_array(x: NDArray[Any]) -> Any:
    if x.dtype == object:  # as np.array() makes of traced arrays
        return lower(call("asarray", x.tolist()))
    dtype = as_dtype(np.float32 if x.dtype == np.float16 else x.dtype.newbyteorder("="))
    if dtype in STORAGE:
        return {label_of("dtype", dtype): x.astype(STORAGE[dtype])}
    return x.astype(dtype)


def _lower_items(x: list[Any] | tuple[Any, ...] | dict[Any, Any]) -> Any:
    if isinstance(x, dict):
        return {label_of("dict", tuple(x)): tuple(map(lower, x.values()))}
    if hasattr(x, "_make"):
        return {label_of("namedtuple", type(x)): tuple(map(lower, x))}
    if len(x) > _LONG_LIST and all(type(item) in (int, float) for item in x):
        return lower(np.array(x))
    items = tuple(map(lower, x)) if isinstance(x, tuple) else list(map(lower, x))
    # Without a label of its own, it might be taken for one array, and its items would lose theirs.
    return {label_of("items"): items} if any(type(item) is dict for item in items) else items


def _function_of(f: Any) -> _core.Handle:
    """Any other object crosses as a function too, which the library hands back untouched."""

    def entry(arguments: list[Any], keywords: dict[str, Any]) -> Any:
        try:
            return lower(f(*map(lift, arguments), **{name: lift(x) for name, x in keywords.items()}))
        except (TypeError, ValueError) as error:
            if any(sign in str(error) for sign in ("dtype('O')", "ufunc", "element with a sequence")):
                error.add_note(_array.NUMPY_REMEDY)
            raise

    return _core.function(getattr(f, "__name__", type(f).__name__), entry, f)


# So that jit knows a function again which it is given as an argument.
_kept_function = functools.lru_cache(maxsize=32)(_function_of)


def lift(x: Any) -> Any:
    """The object that stands for what _core has given."""
    kind = type(x)
    if kind is _core.Handle:
        return Function(x) if x.is_function else _array.Array._of(x)
    if kind is list or kind is tuple:
        return kind(map(lift, x))
    if kind is not dict:
        return x
    [(label, inner)] = x.items()
    if type(inner) is _core.Handle:
        return _array.Array._of(inner, label)
    sort, *details = _meanings[label]
    if sort == "dict":
        return dict(zip(details[0], map(lift, inner), strict=True))
    if sort == "namedtuple":
        return details[0]._make(map(lift, inner))
    return lift(inner)


def invoke(
    function: _core.Handle, arguments: Sequence[Any], keywords: Mapping[str, Any], device: str = ""
) -> Any:
    named = {name: lower(x) for name, x in keywords.items()} if keywords else {}
    return lift(_core.call(function, list(map(lower, arguments)), named, device))


def call_on(device: str | None, name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """Calls a function of the table. Without a device, it is that of the arguments or of the settings."""
    if _narrow.is_among(arguments) or (keywords and _narrow.is_among(keywords.values())):
        return _narrow.call(name, arguments, keywords, device or "")
    result = invoke(TABLE[name][0], arguments, keywords, device or "")
    if type(result) is Function:
        result._describe(name, arguments, keywords)
    return result


call: Callable[..., Any] = functools.partial(call_on, None)


class Function:
    """What jit, vmap, grad and their kin give. It pickles, with the function that it was made of."""

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle
        self._recipe: tuple[str, Sequence[Any], Mapping[str, Any]] | None = None

    def _describe(self, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        functools.update_wrapper(self, arguments[0] if arguments else keywords.get("f", self), updated=())
        self._recipe = (name, arguments, keywords)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return invoke(self._handle, arguments, keywords)

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        return self if instance is None else types.MethodType(self, instance)

    def __repr__(self) -> str:
        return (
            f"<tessera {self._recipe[0] if self._recipe else 'function'} of {getattr(self, '__name__', '?')}>"
        )

    def __reduce__(self) -> str | tuple[Any, ...]:
        import cloudpickle

        module, name = getattr(self, "__module__", None), getattr(self, "__qualname__", "")
        if module and module != "__main__" and getattr(sys.modules.get(module), name, None) is self:
            return name
        if self._recipe is None:
            raise pickle.PicklingError("only a function that a transform has made can be pickled")
        return _remade, (cloudpickle.dumps(self._recipe),)


def _remade(recipe: bytes) -> Any:
    name, arguments, keywords = pickle.loads(recipe)
    return call(name, *arguments, **keywords)
