"""Warnings, notes and progress, as the library reports them."""

import inspect
import logging
import sys
import time
import warnings
from typing import Any

from ._errors import ResultWarning

shows_progress: bool | None = None  # None is on a terminal and in a notebook


def note(text: str) -> None:
    logging.getLogger("tessera").info("%s", text)


def warn(text: str) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, ResultWarning, stacklevel=level)


class Bar:
    """Appears once a call has taken a second, and leaves nothing behind."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 0.9
        self._bar: Any = None

    def show(self, fraction: float) -> None:
        if time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            hidden = (
                None if shows_progress is None and "ipykernel" not in sys.modules else shows_progress is False
            )
            self._bar = tqdm(
                desc="tessera", total=1.0, initial=fraction, leave=False, disable=hidden, bar_format="{desc}"
            )
        self._bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}" if fraction else "{desc}: {elapsed}"
        self._bar.n = fraction
        self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
