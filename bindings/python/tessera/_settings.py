"""Devices and threads, for the whole process."""

import importlib.util
import os
from pathlib import Path
from typing import NamedTuple

from . import _core, _reports


class Settings(NamedTuple):
    device: str
    threads: int
    progress: bool | None


class DeviceInfo(NamedTuple):
    id: str
    name: str
    usable: bool
    gpu: bool
    reason: str


def configure(
    *, device: str | None = None, threads: int | None = None, progress: bool | None = None
) -> Settings:
    """Changes the settings that are given, and returns them all.

    device: "auto", "cpu", "cuda:N", "opencl:N" or "reference", for new arrays and for jobs.
    threads: the most that work on the CPU; 0 is one for each core.
    progress: whether long work shows a bar. At first it does on a terminal and in a notebook.
    """
    before = _core.settings()
    _core.configure(before[0] if device is None else device, before[1] if threads is None else threads)
    if progress is not None:
        _reports.shows_progress = progress
    return Settings(*_core.settings(), _reports.shows_progress)


def devices() -> list[DeviceInfo]:
    """Every device, and for each back end without one, the reason."""
    return [DeviceInfo(*device) for device in _core.devices()]


def prepare_process() -> None:
    """Points the cuda back end to NVIDIA's wheels, if any are installed, and makes fork() safe."""
    nvidia = importlib.util.find_spec("nvidia")
    roots = (nvidia and nvidia.submodule_search_locations) or []
    # CUDA 13's wheels share one folder, and CUDA 12's have one each.
    if folders := sorted(str(folder) for root in roots for folder in Path(root).glob("cu*/lib")):
        os.environ.setdefault("TESSERA_CUDA_LIBRARIES", ":".join(folders))
    os.register_at_fork(
        before=_core.before_fork,
        after_in_parent=lambda: _core.after_fork(False),
        after_in_child=lambda: _core.after_fork(True),
    )
