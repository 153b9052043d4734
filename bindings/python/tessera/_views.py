"""Parts of an array that follow it, and through which it can be written, as NumPy's views are.

The library's arrays never change. So a view knows the steps that made it from its root: it takes them again
when the root has changed, and undoes them to write.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from . import _array, _calls


class Step(NamedTuple):
    earlier: Step | None
    forward: Callable[[_array.Array], _array.Array]
    backward: Callable[[_array.Array, _array.Array], _array.Array]  # from the old whole and the new part
    contiguous: bool  # whether NumPy's view would lie in one piece, in row-major order


def view_of(
    source: Any,
    forward: Callable[[_array.Array], _array.Array],
    backward: Callable[[_array.Array, _array.Array], _array.Array] | None = None,
    contiguous: bool = False,
) -> _array.Array:
    """Without `backward`, the step must only rearrange all the elements."""
    made = forward(source)
    if isinstance(source, _array.Array) and source.ndim > 0:
        made._root = source if source._root is None else source._root
        made._version = made._root._version
        made._step = Step(
            source._step, forward, backward or _undoing(forward), contiguous and is_contiguous(source)
        )
    return made


def is_contiguous(x: _array.Array) -> bool:
    return x._step is None or x._step.contiguous


def _undoing(
    forward: Callable[[_array.Array], _array.Array],
) -> Callable[[_array.Array, _array.Array], _array.Array]:
    def backward(whole: _array.Array, part: _array.Array) -> _array.Array:
        call = _calls.call
        places = forward(call("reshape", _calls.call_on(whole.device, "arange", whole.size), whole.shape))
        restored: _array.Array = call(
            "reshape", call("setitem", call("ravel", whole), part, places), whole.shape
        )
        return restored

    return backward


def _stages(root: _array.Array, last: Step | None) -> list[tuple[_array.Array, Step]]:
    """Each step, with the array that it starts from."""
    steps = []
    while last:
        steps.append(last)
        last = last.earlier
    stages = [(root, steps.pop())]
    while steps:
        whole, step = stages[-1]
        stages.append((step.forward(whole), steps.pop()))
    return stages


def current(root: _array.Array, last: Step | None) -> _array.Array:
    whole, step = _stages(root, last)[-1]
    return step.forward(whole)


def root_with(root: _array.Array, last: Step | None, part: _array.Array) -> _array.Array:
    for whole, step in reversed(_stages(root, last)):
        part = step.backward(whole, part)
    return part
