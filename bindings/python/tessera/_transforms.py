"""Functions of functions. They nest in any order, and take any function that is written with NumPy or
Tessera.

Such a function is traced: it is called on arrays that stand for many values, and must do nothing but return
its result. Arguments and results may be tuples, lists and dicts of arrays.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ._calls import Function, call
from ._series import Series, as_series

__all__ = ["grad", "hessian", "iterate", "jacobian", "jit", "taylor", "value_and_grad", "vmap"]

State = TypeVar("State")


def _transformed(name: str, f: Callable[..., Any], *settings: Any) -> Function:
    if not callable(f):
        raise TypeError(f"{name} takes a function, not {type(f).__name__}")
    made: Function = call(name, f, *settings)
    return made


def jit(f: Callable[..., Any]) -> Function:
    """f, traced and planned once for each shape and type of its arrays.

    It is traced again for each new value of an int, a bool or a string among its arguments. Whatever else it
    uses, such as a global array or random numbers, keeps the value that it had when it was traced.
    """
    return _transformed("jit", f)


def vmap(f: Callable[..., Any], in_axes: int | Sequence[int | None] = 0, out_axes: int = 0) -> Function:
    """f on each member of a batch. None among in_axes marks an argument that the members share."""
    return _transformed("vmap", f, in_axes, out_axes)


def grad(f: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False) -> Function:
    """The derivative of a function that gives one real number, in the arguments that argnums names."""
    return _transformed("grad", f, argnums, has_aux)


def value_and_grad(
    f: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Function:
    """A function that gives both f's result and what grad(f) gives."""
    return _transformed("value_and_grad", f, argnums, has_aux)


def jacobian(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Function:
    """The derivative of each element of f(x) in each of x. Its shape is that of f(x) and then that of x."""
    return _transformed("jacobian", f, argnums)


def hessian(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Function:
    """The Jacobian of the Jacobian."""
    return _transformed("hessian", f, argnums)


def taylor(f: Callable[[Any], Any], x: Any, order: int, derivatives: bool = False) -> Series:
    """The series of f about x, a number or a vector. A branch is decided at x.

    Its shape is that of f(x) and then the coefficients, in the order of exponents(). With `derivatives`,
    each is multiplied by its factorials.
    """
    return as_series(call("taylor", f, x, order, derivatives), int(np.size(x)), int(order), bool(derivatives))


def iterate(count: int, state: State, body: Callable[[Any, State], State]) -> State:
    """Replaces the state by body(index, state), for each index below count, and gives the last.

    The state is an array, or a tuple or a dict of them. The body is traced once, where a Python loop would be
    traced for each step. One that works element by element becomes a loop inside one kernel.
    """
    last: State = call("iterate", count, state, body)
    return last
