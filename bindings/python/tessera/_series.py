"""The result of taylor(), which a notebook shows as a polynomial."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._array import Array
from ._calls import call, label_of, meaning_of

_MOST_ROWS = 8
_MOST_TERMS = 21


def _number(x: Any) -> str:
    if isinstance(x, complex):
        return f"({_number(x.real)} {'-' if x.imag < 0 else '+'} {_number(abs(x.imag))}i)"
    if not math.isfinite(x):
        return rf"\mathrm{{{x}}}"
    digits, _, power = f"{x:.6g}".partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def _term(coefficient: Any, powers: Sequence[int]) -> str:
    names = ["h"] if len(powers) == 1 else [f"h_{{{k}}}" for k in range(len(powers))]
    monomial = " ".join(
        name + (f"^{{{n}}}" if n > 1 else "") for name, n in zip(names, powers, strict=True) if n
    )
    negative = not isinstance(coefficient, complex) and coefficient < 0
    factor = _number(-coefficient if negative else coefficient)
    return ("- " if negative else "+ ") + (
        monomial if monomial and factor == "1" else rf"{factor}\,{monomial}".removesuffix("\\,")
    )


class Series(Array):
    """An array whose last axis holds Taylor coefficients.

    A notebook shows it as a polynomial in the offset h.
    """

    __slots__ = ()

    def _repr_latex_(self) -> str | None:
        _, variables, order, derivatives = meaning_of(self._label)
        powers = np.asarray(call("exponents", variables, order)).tolist()
        if self._handle.is_traced or self.shape[-1:] != (len(powers),) or not self.size:
            return None
        rows = np.asarray(self).reshape(-1, len(powers))
        lines = []
        for row in rows[:_MOST_ROWS].tolist():
            terms = [
                _term(c / math.prod(map(math.factorial, own)) if derivatives else c, own)
                for c, own in zip(row, powers, strict=True)
                if c != 0
            ]
            rest = r"\cdots" if len(terms) > _MOST_TERMS else f"O(h^{{{order + 1}}})"
            lines.append(" ".join([*terms[:_MOST_TERMS], "+", rest]).removeprefix("+ "))
        if self.ndim == 1:
            return f"${lines[0]}$"
        return (
            r"$\begin{array}{l}"
            + r" \\ ".join(lines + [r"\vdots"] * (len(rows) > _MOST_ROWS))
            + r"\end{array}$"
        )


def as_series(x: Array, variables: int, order: int, derivatives: bool) -> Series:
    series = Array._of(x._handle, label_of("series", variables, order, derivatives))
    assert isinstance(series, Series)
    return series
