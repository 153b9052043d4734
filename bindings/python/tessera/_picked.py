"""x[mask] under vmap or jit, where the number of elements is not known.

It is worked out for all of x, and the mask is applied when it is assigned or summed.
"""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import _array, _calls
from ._errors import TracingError


def _refuse() -> NoReturn:
    raise TracingError(
        "under vmap or jit, x[mask] has no fixed length. It can be worked on element by element, summed, or "
        "assigned under the same mask. For anything else, use where(mask, a, b)."
    )


def is_open_mask(key: Any, shape: tuple[int, ...]) -> bool:
    return (
        isinstance(key, _array.Array)
        and key.dtype.kind == "b"
        and key.shape == shape
        and not key._handle.has_one_value
    )


def spread(x: Any, mask: _array.Array) -> Any:
    """What stands for all the elements, of a single number or of what this mask has picked."""
    if isinstance(x, Picked):
        return x.whole if x.mask._handle.is_same(mask._handle) else _refuse()
    return x if np.ndim(x) == 0 else _refuse()


class Picked(NDArrayOperatorsMixin):
    def __init__(self, whole: _array.Array, mask: _array.Array) -> None:
        self.whole, self.mask, self.dtype = whole.copy(), mask.copy(), whole.dtype

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None) -> Picked:
        if method != "__call__" or ufunc.signature or (out and out[0] is not self):
            _refuse()
        operands = [spread(x, self.mask) for x in inputs]
        if not out:
            return Picked(ufunc(*operands), self.mask)
        ufunc(*operands, out=self.whole)
        return self

    def sum(self) -> Any:
        return _calls.call("sum", _calls.call("where", self.mask, self.whole, 0))

    def mean(self) -> Any:
        return self.sum() / self.mask.sum()

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function not in (np.sum, np.mean) or len(arguments) > 1 or keywords:
            _refuse()
        return getattr(self, function.__name__)()

    def __array__(self, *unused: Any, **also_unused: Any) -> NoReturn:
        _refuse()

    __bool__ = __len__ = __iter__ = __getitem__ = __array__
