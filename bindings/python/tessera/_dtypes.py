"""The types of elements, which are NumPy's own objects."""

from typing import Any, TypeAlias

import numpy as np

from . import _core, _settings
from ._errors import InputError

DType: TypeAlias = np.dtype[Any]

# Those that kernels have, by a script's names and in the order of Handle.type.
NATIVE: dict[str, DType] = {
    name: np.dtype(code)
    for name, code in zip(["bool", "i32", "i64", "f32", "f64", "c64", "c128"], "?ilfdFD", strict=True)
}

# The others, each with the native one that holds it.
STORAGE: dict[DType, DType] = {
    **{np.dtype(name): NATIVE["i32"] for name in ("int8", "int16", "uint8", "uint16")},
    **{np.dtype(name): NATIVE["i64"] for name in ("uint32", "uint64")},
}


def as_dtype(given: Any) -> DType:
    dtype = NATIVE[given] if isinstance(given, str) and given in NATIVE else np.dtype(given)
    if dtype not in STORAGE and dtype not in NATIVE.values():
        raise InputError(
            f"there are no arrays of type {dtype}. Use bool, an integer, float32, float64 or a complex type."
        )
    return dtype


def _dtype_in(x: Any) -> Any:
    return x.dtype if hasattr(x, "shape") and not isinstance(x, type | np.dtype) else x


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The type in which these meet."""
    return np.result_type(*map(_dtype_in, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, /) -> bool:
    """Whether promotion may turn the one type into the other."""
    return np.can_cast(_dtype_in(from_), to)


def finfo(type: Any, /) -> Any:
    """The limits of a real or complex type."""
    return np.finfo(_dtype_in(type))


def iinfo(type: Any, /) -> Any:
    """The limits of an integer type."""
    return np.iinfo(_dtype_in(type))


def isdtype(dtype: Any, kind: Any) -> bool:
    """Whether a type is of a kind such as "real floating"."""
    return np.isdtype(dtype, kind)


class NamespaceInfo:
    """What the array API standard lets a library ask of this one."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        return _core.device_id("")

    def devices(self) -> list[str]:
        return [device.id for device in _settings.devices() if device.usable]

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        whole = NATIVE["i64"]
        return {
            "real floating": NATIVE["f64"],
            "complex floating": NATIVE["c128"],
            "integral": whole,
            "indexing": whole,
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, DType]:
        return {
            each.name: each for each in [*NATIVE.values(), *STORAGE] if kind is None or isdtype(each, kind)
        }
