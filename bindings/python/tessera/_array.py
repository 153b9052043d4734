"""The array type."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, ClassVar, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from . import _calls, _core, _indices, _picked, _views
from ._dtypes import NATIVE, STORAGE, DType
from ._errors import InputError, TracingError

NUMPY_REMEDY = (
    "np.array, np.asarray and np.zeros cannot hold traced numbers. Write np.stack([...]) or "
    "np.zeros_like(x), "
    "or add like=x."
)

_TYPES = list(NATIVE.values())
_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12")
_MOST_OBJECTS = 10_000

Operator = Callable[["Array", Any], "Array"]


@functools.cache
def _namespace() -> ModuleType:
    import tessera

    return tessera


@functools.cache
def _form_of(native: int, label: int) -> tuple[type[Array], DType, int]:
    """The class, type and label of an array. A derivative loses the label of a narrow integer."""
    sort, *details = _calls.meaning_of(label)
    if sort == "series":
        return _namespace().Series, _TYPES[native], label
    if sort == "dtype" and STORAGE[details[0]] == _TYPES[native]:
        return Array, details[0], label
    return Array, _TYPES[native], 0


def _operator(name: str, reflected: bool = False) -> Operator:
    def operate(self: Array, other: Any) -> Array:
        if not isinstance(
            other, Array | int | float | complex | np.ndarray | np.generic | list | tuple
        ) and not _calls.is_sparse(other):
            return NotImplemented  # type: ignore[no-any-return]
        result: Array = _calls.call(name, other, self) if reflected else _calls.call(name, self, other)
        return _loosened(result) if self._loose or getattr(other, "_loose", False) else result

    return operate


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The operator, its reflection, and the one that works in place."""
    operate = _operator(name)

    def update(self: Array, other: Any) -> Array:
        result = operate(self, other)
        if result is NotImplemented or not self.shape:  # which stands for one of NumPy's scalars
            return result
        self._take(result)
        return self

    return operate, _operator(name, reflected=True), update


def _numpy_method(name: str) -> Callable[..., Any]:
    function = getattr(np, name)

    def method(self: Array, *arguments: Any, **keywords: Any) -> Any:
        result = function(self, *arguments, **keywords)
        return _loosened(result) if self._loose and isinstance(result, Array) else result

    method.__name__, method.__doc__ = name, f"np.{name} of this array."
    return method


def _loosened(x: Array) -> Array:
    """NumPy takes each element of an array of objects for a real, and would give wrong real and
    imaginary parts.
    """
    if not x.shape:
        if x.dtype.kind == "c":
            raise TracingError(
                f"complex numbers cannot be followed through an array of objects. {NUMPY_REMEDY}"
            )
        x._loose = True
    return x


class Array:
    """An array on a device, or one that a transform is tracing. Make one with asarray().

    It is worked out when its values are needed, in as few kernels as may be. It has NumPy's operators,
    indices and methods, and NumPy's functions take it. np.asarray(x) shares its memory and is read-only,
    and np.array(x) is a copy.
    """

    __slots__ = ("__weakref__", "_label", "_loose", "_own", "_root", "_step", "_version", "dtype")

    dtype: DType
    _own: _core.Handle
    _label: int
    _loose: bool  # it may lie in one of NumPy's arrays of objects
    _root: Array | None  # of a view
    _step: _views.Step | None
    _version: int  # counts a root's changes; of a view, those that it has followed

    @staticmethod
    def _of(handle: _core.Handle, label: int = 0) -> Array:
        kind, dtype, label = _form_of(handle.type, label)
        x = object.__new__(kind)
        x._own, x._label, x.dtype = handle, label, dtype
        x._loose, x._root, x._step, x._version = False, None, None, 0
        return x

    def __init__(self) -> None:
        raise TypeError("make an array with tessera.asarray()")

    @property
    def _handle(self) -> _core.Handle:
        if self._root is not None and self._version != self._root._version:
            self._own, self._version = _views.current(self._root, self._step)._own, self._root._version
        return self._own

    def _become(self, values: Array) -> None:
        root = self if self._root is None else self._root
        root._own = (values if root is self else _views.root_with(root, self._step, values))._handle
        root._version += 1

    def _take(self, result: Array) -> None:
        """Stores the result of an operator in place."""
        if result.shape != self.shape or not np.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TracingError(
                f"an array of shape {self.shape} and type {self.dtype} cannot hold a result of shape "
                f"{result.shape} and type {result.dtype}. Write x = x + y."
            )
        self._become(result if result.dtype == self.dtype else result.astype(self.dtype))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._own.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> str:
        return self._own.device

    @property
    def T(self) -> Array:
        return self.transpose()

    @property
    def mT(self) -> Array:
        return self._method("matrix_transpose")

    @property
    def real(self) -> Array:
        return self._method("real")

    @property
    def imag(self) -> Array:
        return self._method("imag")

    def _method(self, name: str, *arguments: Any, **keywords: Any) -> Array:
        result: Array = getattr(_namespace(), name)(self, *arguments, **keywords)
        return result

    def reshape(self, *shape: Any, **keywords: Any) -> Array:
        return self._method("reshape", shape[0] if len(shape) == 1 else shape, **keywords)

    def transpose(self, *axes: Any) -> Array:
        return self._method("transpose", axes[0] if len(axes) == 1 else axes or None)

    def astype(self, dtype: Any, *, copy: bool = True) -> Array:
        return self._method("astype", dtype, copy=copy)

    def copy(self, order: str = "C") -> Array:
        return Array._of(self._handle, self._label)

    def to_device(self, device: str, /, *, stream: None = None) -> Array:
        """A copy on another device."""
        return (
            self
            if _core.device_id(device) == self.device
            else _calls.call_on(device, "to_device", self, device)
        )

    def evaluate(self) -> Array:
        """Works the array out now, and leaves it on its device."""
        self._handle.evaluate()
        return self

    def item(self) -> Any:
        return self._known("a Python number").item()

    def tolist(self) -> Any:
        return (
            [row.tolist() if row.shape else row for row in self]
            if self._handle.is_traced and self.shape
            else self._known("a list").tolist()
        )

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, axis: int = -1) -> None:
        self._become(self._method("sort", axis=axis))

    @property
    def flat(self) -> Array:
        """The elements as a vector, through which they can be written."""
        return _views.view_of(self, lambda whole: _calls.call("ravel", whole))

    def flatten(self, order: str = "C") -> Array:
        return self._method("ravel", order).copy()

    all = _numpy_method("all")
    any = _numpy_method("any")
    argmax = _numpy_method("argmax")
    argmin = _numpy_method("argmin")
    argsort = _numpy_method("argsort")
    clip = _numpy_method("clip")
    conj = _numpy_method("conj")
    conjugate = _numpy_method("conjugate")
    cumprod = _numpy_method("cumprod")
    cumsum = _numpy_method("cumsum")
    diagonal = _numpy_method("diagonal")
    dot = _numpy_method("dot")
    max = _numpy_method("max")
    mean = _numpy_method("mean")
    min = _numpy_method("min")
    nonzero = _numpy_method("nonzero")
    prod = _numpy_method("prod")
    ravel = _numpy_method("ravel")
    repeat = _numpy_method("repeat")
    round = _numpy_method("round")
    searchsorted = _numpy_method("searchsorted")
    squeeze = _numpy_method("squeeze")
    std = _numpy_method("std")
    sum = _numpy_method("sum")
    swapaxes = _numpy_method("swapaxes")
    take = _numpy_method("take")
    trace = _numpy_method("trace")
    var = _numpy_method("var")

    def __getitem__(self, key: Any) -> Array:
        if _picked.is_open_mask(key, self.shape):
            return cast(Array, _picked.Picked(self, key))
        if _indices.is_one_bool(key):
            return self[None][np.reshape(key, 1)]
        at = _indices.subscripts(key)

        def part_of(whole: Array) -> Array:
            return _indices.indexing("getitem", whole, *at)

        if not _indices.gives_a_view(at, self.ndim):
            return part_of(self)
        return _views.view_of(
            self,
            part_of,
            lambda whole, part: _indices.indexing("setitem", whole, part, *at),
            _indices.keeps_rows_whole(at),
        )

    def __setitem__(self, key: Any, values: Any) -> None:
        if _picked.is_open_mask(key, self.shape):
            part = _namespace().astype(_picked.spread(values, key), self.dtype)
            return self._become(_calls.call("where", key, part, self))
        if _indices.is_one_bool(key):
            row = self[None].copy()
            row[np.reshape(key, 1)] = values
            return self._become(row[0])
        if self.dtype in STORAGE or getattr(values, "dtype", None) in STORAGE:
            values = _namespace().asarray(values, dtype=self.dtype, device=self.device)
        self._become(_indices.indexing("setitem", self, values, *_indices.subscripts(key)))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single number has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def _refuse(self, wanted: str) -> NoReturn:
        raise TracingError(
            f"this array is being traced, so it cannot become {wanted}. Use NumPy's functions in place "
            "of those "
            f"of math, and keep sizes and counts fixed. {NUMPY_REMEDY}"
        ) from None

    def _known(self, wanted: str) -> NDArray[Any]:
        handle = self._handle
        try:
            values = handle.to_numpy(False)
        except InputError:
            if not handle.is_traced:
                raise
            self._refuse(wanted)
        if self._label and values.dtype != self.dtype:
            values = values.astype(self.dtype)
            values.flags.writeable = False
        return values

    def __bool__(self) -> bool:
        truth = self != 0 if self._handle.is_traced and self.dtype.kind != "b" else self
        try:
            return bool(truth._known("a bool"))
        except TracingError:
            raise TracingError(
                "`if`, `while`, `and`, `or`, min() and max() need one value, but under vmap or jit this "
                "stands for "
                "many. Choose with where(condition, a, b), or with np.minimum and np.maximum."
            ) from None

    def __float__(self) -> float:
        return float(self._known("a float").item())

    def __int__(self) -> int:
        return int(self._known("an int").item())

    def __complex__(self) -> complex:
        return complex(self._known("a complex").item())

    def __index__(self) -> int:
        return operator.index(self._known("a size or a list's index"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        try:
            values = self._known("a NumPy array")
        except TracingError:
            if (dtype is not None and dtype != np.dtype(object)) or self.size > _MOST_OBJECTS:
                raise
            values = np.empty(self.shape, object)
            for place in np.ndindex(self.shape):
                values[place] = _loosened(self[place] if place else self)
            values.flags.writeable = False
        return values if dtype is None and not copy else np.array(values, dtype=dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        from ._numpy import call_ufunc

        if any(isinstance(x, _picked.Picked) for x in inputs):
            return NotImplemented
        return call_ufunc(ufunc, method, inputs, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        from ._numpy import call_function

        if not all(issubclass(kind, Array | np.ndarray) for kind in types):
            return NotImplemented
        return call_function(function, arguments, keywords)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _VERSIONS:
            raise InputError(f"version {api_version} of the array API is not one of {_VERSIONS[1:]}")
        return _namespace()

    def __dlpack_device__(self) -> tuple[int, int]:
        family, _, number = self.device.partition(":")
        return (2, int(number)) if family == "cuda" else (1, 0)

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # A consumer from before DLPack 1.0 cannot be told to only read, so it gets a copy.
        if copy is None and (max_version or (0, 0)) < (1, 0):
            copy = True
        if (dl_device or self.__dlpack_device__())[0] == 1:
            if copy is False and self.device not in ("cpu", "reference"):
                raise BufferError(f"an array on {self.device} reaches the host only as a copy")
            return self._known("a DLPack tensor").__dlpack__(max_version=max_version, copy=copy)
        if self.dtype in STORAGE or tuple(dl_device or self.__dlpack_device__()) != self.__dlpack_device__():
            raise BufferError(
                f"an array of {self.dtype} on {self.device} cannot be shared there. Use astype or to_device."
            )
        shared = self._handle.share_on_cuda()
        if copy:
            shared = _core.copy_from_cuda(shared).share_on_cuda()
        return shared.__dlpack__(max_version=max_version)

    def __reduce__(self) -> tuple[Any, ...]:
        return _namespace().asarray, (np.array(self._known("bytes")),)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Array:
        return self.copy()

    def __repr__(self) -> str:
        name = type(self).__name__
        if self._handle.is_traced:
            return f"{name}(traced, shape={self.shape}, dtype={self.dtype})"
        values = np.array2string(np.asarray(self), separator=", ", prefix=name + "(")
        return f"{name}({values}, dtype={self.dtype})"

    def __format__(self, spec: str) -> str:
        return repr(self) if self._handle.is_traced else format(np.asarray(self), spec)

    def __str__(self) -> str:
        return format(self)

    def _unary(self, name: str) -> Array:
        return _loosened(self._method(name)) if self._loose else self._method(name)

    def __neg__(self) -> Array:
        return self._unary("negative")

    def __pos__(self) -> Array:
        return self._unary("positive")

    def __abs__(self) -> Array:
        return self._unary("abs")

    def __invert__(self) -> Array:
        return self._unary("invert")

    def __round__(self, digits: int = 0) -> Array:
        return self._method("round", digits)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    __hash__: ClassVar[None] = None  # type: ignore[assignment]
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __lt__ = _operator("less")
    __le__ = _operator("less_equal")
    __gt__ = _operator("greater")
    __ge__ = _operator("greater_equal")
    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")


# NumPy applies a function to an array of objects by calling each element's method of that name.
for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    setattr(Array, _name, _numpy_method(_name))
    setattr(Array, "arc" + _name, _numpy_method("arc" + _name))
for _name in (
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sqrt",
    "cbrt",
    "hypot",
    "arctan2",
    "fabs",
):
    setattr(Array, _name, _numpy_method(_name))
