"""NumPy's functions on Tessera's arrays. Each goes to its namesake here, or else to NumPy on the host."""

import functools
import inspect
import opcode
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

import tessera

from . import _numpy_only
from ._array import Array
from ._errors import InputError, SingularError, TracingError

_ALIASES = {
    "amax": "max",
    "amin": "min",
    "around": "round",
    "fabs": "abs",
    "deg2rad": "radians",
    "rad2deg": "degrees",
    "psi": "digamma",
    "asanyarray": "asarray",
    "ascontiguousarray": "asarray",
}
_FOLDS = {
    "reduce": {
        "add": "sum",
        "multiply": "prod",
        "maximum": "max",
        "minimum": "min",
        "logical_and": "all",
        "logical_or": "any",
        "logaddexp": "logsumexp",
    },
    "accumulate": {"add": "cumsum", "multiply": "cumprod"},
}
_ANOTHER_MEANING = {"resize"}


def _namesake(name: str, module: str = "numpy") -> Callable[..., Any] | None:
    places = {
        "numpy": [_numpy_only, tessera],
        "numpy.linalg": [_numpy_only, tessera.linalg],
        "numpy.fft": [tessera.fft],
    }
    name = _ALIASES.get(name, name)
    for place in places.get(module, []):
        if name in place.__all__ and name not in _ANOTHER_MEANING:
            function: Callable[..., Any] = getattr(place, name)
            return function
    return None


def _replaced(x: Any, change: Callable[[Array], Any]) -> Any:
    if type(x) in (list, tuple):
        return type(x)(_replaced(item, change) for item in x)
    if type(x) is dict:
        return {name: _replaced(item, change) for name, item in x.items()}
    return change(x) if isinstance(x, Array) else x


def _either(
    name: str,
    own: Callable[[], Any] | None,
    original: Callable[..., Any],
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:
    """Tessera's result or, if it has none and nothing is traced, NumPy's."""
    refusal: Exception = TracingError(
        f"{name} cannot be traced. Write it with other functions of NumPy's or Tessera's."
    )
    try:
        if own:
            return own()
    except SingularError:
        raise
    except (InputError, TypeError) as error:
        refusal = error
    try:
        arguments, keywords = _replaced([list(arguments), dict(keywords)], lambda x: x._known(name))
    except TracingError:
        raise refusal from None
    return original(*arguments, **keywords)


class _Probe:
    """Finds out how many references an array has in a ufunc, when one variable alone holds it for `+=`."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> int:
        return self.count(inputs, keywords)

    @staticmethod
    def count(inputs: Sequence[Any], keywords: Mapping[str, Any]) -> int:
        return sys.getrefcount(keywords["out"][0])


@functools.cache
def _references_of_one_variable() -> int:
    total: Any = np.zeros(1)
    total += _Probe()
    return int(total)


def _is_unseen_update(inputs: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    """Whether this is `a += x` for a NumPy array that nothing else can see, so that `a = a + x`
    does the same.
    """
    caller = sys._getframe(3)
    by_operator = opcode.opname[caller.f_code.co_code[caller.f_lasti]] == "BINARY_OP"
    return (
        by_operator
        and keywords["out"][0].base is None
        and _Probe.count(inputs, keywords) <= _references_of_one_variable()
    )


def _stored(result: Any, out: Any, may_stand_in: bool = False) -> Any:
    if isinstance(out, Array):
        out._take(tessera.broadcast_to(result, out.shape))
    elif may_stand_in and result._handle.is_traced:
        return _stored(result, tessera.asarray(out))
    else:
        np.copyto(out, np.asarray(result, result.dtype))
    return out


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    unseen = type(keywords.get("out", [None])[0]) is np.ndarray and _is_unseen_update(inputs, keywords)
    name = _FOLDS[method].get(ufunc.__name__, "") if method in _FOLDS else ufunc.__name__
    function = _namesake(name) if method in ("__call__", "outer", *_FOLDS) else None

    def own() -> Any:
        assert function
        options = {key: x for key, x in keywords.items() if key != "out" and x is not None}
        operands = list(inputs)
        if method in _FOLDS:
            options["axis"] = keywords.get("axis", 0)
        elif "dtype" in options:
            dtype = options.pop("dtype")
            operands = [tessera.astype(x, dtype) for x in operands]
        if method == "outer":
            operands[0] = tessera.reshape(operands[0], np.shape(operands[0]) + (1,) * np.ndim(operands[1]))
        result = function(*operands, **options)
        return _stored(result, keywords["out"][0], unseen) if "out" in keywords else result

    return _either(ufunc.__name__, own if function else None, getattr(ufunc, method), inputs, keywords)


@functools.cache
def _signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:
        return None


def _by_name(
    function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Names the optional arguments, whose order is not always NumPy's here, and drops those at
    their defaults.
    """
    signature = _signature_of(function)
    if signature is None or function is np.arange:
        return list(arguments), dict(keywords)
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for name, value in signature.bind(*arguments, **keywords).arguments.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional += value
        elif parameter.kind is parameter.VAR_KEYWORD:
            named |= value
        elif parameter.default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(value)
        elif value is not parameter.default and (value is not None or name not in ("out", "dtype")):
            named[name] = value
    return positional, named


def call_function(original: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    function = _namesake(original.__name__, original.__module__)

    def own() -> Any:
        assert function
        positional, named = _by_name(original, arguments, keywords)
        out = named.pop("out", None)
        result = function(*positional, **named)
        return result if out is None else _stored(result, out)

    return _either(
        f"{original.__module__}.{original.__name__}", own if function else None, original, arguments, keywords
    )
