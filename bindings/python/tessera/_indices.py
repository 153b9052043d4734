"""What stands between an array's square brackets."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import _array, _calls
from ._errors import InputError, SubscriptError


def subscripts(key: Any) -> tuple[Any, ...]:
    """As getitem and setitem take them. Nothing in them can change afterwards."""
    items: list[Any] = []
    for item in key if type(key) is tuple else (key,):
        if isinstance(item, slice):
            item = (
                ":",
                *(None if end is None else operator.index(end) for end in (item.start, item.stop, item.step)),
            )
        elif isinstance(item, np.integer):
            item = int(item)
        elif isinstance(item, list | tuple):
            item = _calls.call("asarray", item, None if item else np.intp)
        if isinstance(item, float) or (
            isinstance(item, _array.Array | np.ndarray) and item.dtype.kind in "fc"
        ):
            raise SubscriptError("an index must be an integer or a bool, not a real")
        items.append(item)
    return tuple(items)


def is_one_bool(key: Any) -> bool:
    """Such a mask adds an axis of length 1 or 0."""
    return isinstance(key, bool | np.bool_) or (
        isinstance(key, _array.Array | np.ndarray) and key.dtype.kind == "b" and not key.shape
    )


def is_basic(item: Any) -> bool:
    if isinstance(item, _array.Array):
        return item._handle.is_plain and item.dtype.kind == "i"  # a loop's index
    return item is None or item is ... or type(item) in (int, tuple)


def keeps_rows_whole(at: tuple[Any, ...]) -> bool:
    items = [item for item in at if item is not None]
    while items and (items[-1] is ... or (type(items[-1]) is tuple and items[-1][1:] == (None, None, None))):
        items.pop()
    if items and type(items[-1]) is tuple and items[-1][3] in (None, 1):
        items.pop()
    return not any(item is ... or type(item) is tuple for item in items)


def indexing(name: str, *arguments: Any) -> _array.Array:
    try:
        result: _array.Array = _calls.call(name, *arguments)
    except InputError as error:
        raise SubscriptError(*error.args) from None
    return result


def gives_a_view(at: tuple[Any, ...], rank: int) -> bool:
    """As in NumPy, where one element is a copy."""
    one_element = len(at) == rank and not any(
        item is None or item is ... or type(item) is tuple for item in at
    )
    return all(map(is_basic, at)) and not one_element
