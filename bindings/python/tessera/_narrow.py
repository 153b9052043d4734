"""The small and unsigned integers, which kernels do not have.

Each lies in a wider signed integer, and is wrapped into its own range after each operation. A uint64 lies in
the bits of an int64, which serves for all but comparisons, division and conversion.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _array, _calls
from ._dtypes import NATIVE, STORAGE, DType, as_dtype

_UINT64 = np.dtype(np.uint64)
_TOP_BIT = -(2**63)
_NAMES = {dtype.name for dtype in STORAGE}

# Parameters that have no say in a result's type, and those in which a plain number stands for an element.
_POSITIONS = {"condition", "index", "indices", "indptr", "repeats", "ids", "count", "shape", "axis", "n", "k"}
_ELEMENTS = {"a", "b", "x", "y", "min", "max", "part", "fill_value", "values", "initial", "prepend", "append"}

_COUNTING = {
    "argmin",
    "argmax",
    "argsort",
    "argwhere",
    "nonzero",
    "searchsorted",
    "count_nonzero",
    "bincount",
}
_COUNTING |= {"histogram", "label", "one_hot", "shape", "lstsq"}
_TOTALS = {"sum", "prod", "cumsum", "cumprod", "trace", "segment_sum"}
_VALUES_THEN_COUNTS = {"unique", "topk", "intersect1d"}
_COMPARING = {"less", "less_equal", "greater", "greater_equal", "equal", "not_equal"}
_ORDERING = {
    "min",
    "max",
    "minimum",
    "maximum",
    "clip",
    "sort",
    "argsort",
    "argmin",
    "argmax",
    "searchsorted",
}
_ORDERING |= {"union1d", "setdiff1d", "setxor1d"} | _VALUES_THEN_COUNTS | _COMPARING


def is_among(values: Iterable[Any]) -> bool:
    """Whether any is such a type, or an array of one."""
    for x in values:
        if isinstance(x, _array.Array | np.ndarray | np.generic):
            found = x.dtype.kind in "iu" and x.dtype.name in _NAMES
        elif isinstance(x, list | tuple):
            found = is_among(x)
        elif isinstance(x, np.dtype) or (isinstance(x, type) and issubclass(x, np.integer)):
            found = np.dtype(x) in STORAGE
        else:
            found = type(x) is str and x in _NAMES
        if found:
            return True
    return False


def _native(name: str, *arguments: Any) -> _array.Array:
    result: _array.Array = _calls.invoke(_calls.TABLE[name][0], arguments, {})
    return result


def _bits(x: _array.Array) -> _array.Array:
    return _array.Array._of(x._handle)


def _wrapped(x: _array.Array, dtype: DType) -> _array.Array:
    """Native integers as the given type, modulo its range."""
    x = _native("astype", x, STORAGE.get(dtype, dtype))
    if dtype not in STORAGE:
        return x
    if dtype != _UINT64:
        lowest, mask = int(np.iinfo(dtype).min), 2 ** (8 * dtype.itemsize) - 1
        x = ((x - lowest) & mask) + lowest if lowest else x & mask
    return _array.Array._of(x._handle, _calls.label_of("dtype", dtype))


def _halved(x: _array.Array) -> _array.Array:
    return (x >> 1) & ~_TOP_BIT


def converted(x: _array.Array, dtype: DType) -> _array.Array:
    bits = _bits(x)
    if x.dtype == dtype:
        return x
    if x.dtype == _UINT64 and dtype.kind in "fc":
        rounded_alike = _halved(bits) | (bits & 1)
        return _native(
            "where", bits < 0, _native("astype", rounded_alike, dtype) * 2, _native("astype", bits, dtype)
        )
    if dtype not in STORAGE:
        return _native("astype", bits, dtype)
    whole = _native("astype", bits, NATIVE["i64"])
    if dtype == _UINT64 and x.dtype.kind == "f":
        whole = _native(
            "where", bits >= 2.0**63, _native("astype", bits - 2.0**63, NATIVE["i64"]) + _TOP_BIT, whole
        )
    return _wrapped(whole, dtype)


def _quotient(a: _array.Array, b: _array.Array) -> _array.Array:
    """Halving makes a signed division enough, and leaves the quotient short by one at most."""
    near = _native("where", b < 0, 0, (_halved(a) // b) << 1)
    return near + ((a - near * b + _TOP_BIT >= b + _TOP_BIT) & (b != 0))


_UNSIGNED: dict[str, Callable[..., _array.Array]] = {
    "floor_divide": _quotient,
    **dict.fromkeys(["mod", "remainder"], lambda a, b: (a - _quotient(a, b) * b) * (b != 0)),
    **dict.fromkeys(["abs", "absolute"], lambda x: x),
    "sign": lambda x: _native("astype", x != 0, NATIVE["i64"]),
    "right_shift": lambda a, b: _native("where", b == 0, a, (_halved(a) >> (b - 1)) * (b > 0)),
}


def _mapped(change: Callable[[Any], Any], x: Any, foreign: bool = False) -> Any:
    if type(x) in (list, tuple):
        return type(x)(_mapped(change, item, foreign) for item in x)
    return change(x) if isinstance(x, np.ndarray | np.generic if foreign else _array.Array) else x


class _Call:
    """A call's arguments, each with the name of its parameter."""

    def __init__(self, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], device: str) -> None:
        self.name, self.keywords = name, list(keywords)
        _, signature, parameters, _ = _calls.TABLE[name]
        gathering = min(signature.partition("*")[0].count(","), len(parameters) - 1)
        self.roles = [parameters[min(k, gathering)][0] for k in range(len(arguments))]
        self.roles += [next((names[0] for names in parameters if key in names), key) for key in keywords]
        given = [*arguments, *keywords.values()]
        devices = [device] if device else []
        _mapped(lambda x: devices.append(x.device), given)
        self.device = devices[0] if devices else ""
        self.values = [self.adopted(role, x) for role, x in zip(self.roles, given, strict=True)]

    def adopted(self, role: str, x: Any) -> Any:
        """With arrays of Tessera's in place of NumPy's, and of lists of numbers."""
        if role in _ELEMENTS and isinstance(x, list | tuple):
            return _calls.call_on(self.device, "stack" if is_among(x) else "asarray", x)
        return _mapped(
            lambda array: _calls.invoke(_calls.TABLE["copy"][0], [array], {}, self.device), x, foreign=True
        )

    def given(self) -> Iterable[tuple[str, Any]]:
        return zip(self.roles, self.values, strict=True)

    def asked_type(self) -> DType | None:
        return next((as_dtype(x) for role, x in self.given() if role == "dtype" and x is not None), None)

    def common_type(self) -> DType:
        found: list[Any] = [False]
        for role, x in self.given():
            if role in _ELEMENTS and type(x) in (int, float, complex):
                found.append(x)
            elif role not in _POSITIONS:
                _mapped(lambda array: found.append(array.dtype), x)
        common = np.result_type(*found)
        if self.name in _TOTALS and common in STORAGE:
            return _UINT64 if common.kind == "u" else NATIVE["i64"]
        return common

    def natives(self, dtype: DType, shift: int = 0) -> list[Any]:
        """The arguments without any narrow type. Integer operands are of this one, plus the shift."""

        def operand(x: _array.Array) -> _array.Array:
            if dtype not in STORAGE and x.dtype not in STORAGE:
                return x
            bits = _bits(converted(x, dtype))
            return bits + shift if shift else bits

        def native(role: str, x: Any) -> Any:
            if role == "dtype" and x is not None:
                return STORAGE.get(dtype, dtype)
            if role in _ELEMENTS and type(x) in (int, bool) and dtype in STORAGE:
                limits = np.iinfo(dtype)
                x = self.adopted(
                    role, np.array(min(max(x, limits.min), limits.max) if self.name == "clip" else x, dtype)
                )
            return _mapped(_bits if role in _POSITIONS else operand, x)

        return [native(role, x) for role, x in self.given()]

    def run(self, values: list[Any]) -> Any:
        count = len(values) - len(self.keywords)
        keywords = dict(zip(self.keywords, values[count:], strict=True))
        return _calls.invoke(_calls.TABLE[self.name][0], values[:count], keywords, self.device)


def call(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], device: str) -> Any:
    """A function of the table, some of whose arguments are narrow."""
    if name in ("iterate", "call_on_part", "copy"):  # which keep the labels
        return _calls.invoke(_calls.TABLE[name][0], arguments, keywords, device)
    given = _Call(name, arguments, keywords, device)
    dtype = given.asked_type() or given.common_type()
    if name in _COMPARING and dtype in STORAGE:
        limits = np.iinfo(dtype)
        if any(type(x) is int and not limits.min <= x <= limits.max for x in given.values):
            return given.run([_mapped(lambda array: _bits(array) * 0, x) for x in given.values])
    if dtype == _UINT64 and name in _UNSIGNED:
        return _wrapped(_UNSIGNED[name](*given.natives(dtype)), dtype)

    shift = _TOP_BIT if dtype == _UINT64 and name in _ORDERING else 0
    result = given.run(given.natives(dtype, shift))
    if dtype not in STORAGE:
        return result
    kinds: list[str] = []
    _mapped(lambda x: kinds.append(x.dtype.kind), result)
    if dtype == _UINT64 and {"f", "c"} & set(kinds):
        return given.run(given.natives(NATIVE["f64"]))
    if name in _COUNTING or (name == "where" and type(result) is tuple):
        return result

    def narrowed(x: _array.Array) -> _array.Array:
        return _wrapped(x + shift if shift else x, dtype) if x.dtype.kind == "i" else x

    if name in _VALUES_THEN_COUNTS and type(result) is tuple:
        return (narrowed(result[0]), *result[1:])
    return _mapped(narrowed, result)
