"""Every function of a script, from the library's one table. The build writes their type stubs."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _calls, _core

_IN_SCRIPTS = {name: signature for name, (_, signature, _, in_scripts) in _calls.TABLE.items() if in_scripts}
_DRAWING = _core.drawing_names()


def _bound(name: str, model: Callable[..., Any]) -> Callable[..., Any]:
    call_on = _calls.call_on

    def compute(*arguments: Any, **keywords: Any) -> Any:
        return call_on(None, name, *arguments, **keywords)

    def draw(*arguments: Any, **keywords: Any) -> Any:
        return getattr(importlib.import_module("matplotlib.pyplot"), name)(*arguments, **keywords)

    function = draw if name in _DRAWING else compute
    if name in _DRAWING:
        meaning = f"Calls matplotlib.pyplot.{name}, as the window draws for a script."
    elif (name in vars(np) or name in vars(np.linalg)) and name != "resize":
        meaning = f"As NumPy's {name}, on a device and under every transform."
    else:
        meaning = f"The function {name} of a script, which the manual's page on arrays lists."
    function.__name__ = function.__qualname__ = name
    function.__module__ = "tessera"
    function.__doc__ = f"{_IN_SCRIPTS[name]}\n\n{meaning}"
    vars(function)["__wrapped__"] = model
    return function


def _functions() -> dict[str, Callable[..., Any]]:
    models: dict[str, Any] = {}  # from which help() and inspect take the signatures
    exec("\n".join(f"def {signature}: ..." for signature in _IN_SCRIPTS.values()), models)
    return {name: _bound(name, models[name]) for name in _IN_SCRIPTS}


__all__ = sorted(_IN_SCRIPTS)
globals().update(_functions())
