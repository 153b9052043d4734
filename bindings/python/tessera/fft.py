"""The Fourier transforms of the array API standard. The module is also the function fft, as in a script."""

import operator
import sys
from types import ModuleType
from typing import Any

from . import _table
from ._array import Array
from ._calls import call_on
from ._creation import arange, astype
from ._standard import _array

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

fft, fft2, fftn, ifft, ifft2, ifftn, fftshift, ifftshift = operator.attrgetter(
    "fft", "fft2", "fftn", "ifft", "ifft2", "ifftn", "fftshift", "ifftshift"
)(_table)
rfft, rfft2, rfftn, irfft, irfft2, irfftn = operator.attrgetter(
    "rfft", "rfft2", "rfftn", "irfft", "irfft2", "irfftn"
)(_table)

_OTHER_WAY = {None: "forward", "backward": "forward", "forward": "backward"}


def hfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The real spectrum of a Hermitian signal, from its first half."""
    return _array("irfft", _array("conj", x), n, axis, _OTHER_WAY.get(norm, norm))


def ihfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The inverse of hfft."""
    return _array("conj", _array("rfft", x, n, axis, _OTHER_WAY.get(norm, norm)))


def fftfreq(n: int, /, d: float = 1.0, *, dtype: Any = None, device: str | None = None) -> Array:
    """The frequency of each element of fft, for samples that lie d apart."""
    return astype(call_on(device, "fftfreq", n, d), dtype or float)


def rfftfreq(n: int, /, d: float = 1.0, *, dtype: Any = None, device: str | None = None) -> Array:
    """The same for rfft."""
    return astype(arange(n // 2 + 1, device=device) * (1 / (n * d)), dtype or float)


class _Callable(ModuleType):
    __call__ = staticmethod(fft)


sys.modules[__name__].__class__ = _Callable
