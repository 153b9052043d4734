"""Spreads a function of a batch over the chunks of a Dask array, on any of Dask's schedulers.

The function takes some rows of the array, and gives one array with a row for each. One that a transform has
made runs under jit, and its rows are then those of a single run on the same device, bit for bit. Workers take
this process's device; with "auto", those of one machine share out its CUDA cards.
"""

import errno
import functools
import itertools
import math
import os
import pickle
import socket
import uuid
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import cloudpickle
import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed
from numpy.typing import NDArray

from ._calls import Function, call, call_on
from ._errors import InputError
from ._settings import configure, devices
from ._transforms import jit

__all__ = ["map_rows", "sum_rows", "write_rows"]

_claims: list[socket.socket] = []


@functools.cache
def _claimed_card(process: int) -> str:
    """The card that the fewest of this user's workers have.

    The system frees a claim when its process ends.
    """
    cards = [device.id for device in devices() if device.usable and device.id.startswith("cuda")]
    if len(cards) < 2:
        return "auto"
    claim = socket.socket(socket.AF_UNIX)
    for turn in itertools.count():
        try:
            claim.bind(f"\0tessera-{os.getuid()}-worker-{turn}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            break
    _claims.append(claim)
    return cards[turn % len(cards)]


@functools.lru_cache(maxsize=8)
def _loaded(token: str, pickled: bytes) -> Callable[..., Any]:
    """So that a worker traces the function once for all its chunks."""
    f: Callable[..., Any] = pickle.loads(pickled)
    return jit(f) if isinstance(f, Function) else f


class _Task:
    def __init__(self, f: Callable[..., Any]) -> None:
        self.token, self.pickled = uuid.uuid4().hex, cloudpickle.dumps(f)
        self.origin, self.device = (socket.gethostname(), os.getpid()), configure().device

    def __dask_tokenize__(self) -> str:
        return self.token

    def __call__(self, rows: NDArray[Any]) -> NDArray[Any]:
        if self.origin != (socket.gethostname(), os.getpid()):
            configure(device=_claimed_card(os.getpid()) if self.device == "auto" else self.device)
        f = _loaded(self.token, self.pickled)
        result = call("call_on_part", f, rows) if isinstance(f, Function) else f(rows)
        if isinstance(result, tuple | list | dict) or np.shape(result)[:1] != (len(rows),):
            raise InputError(
                "the function must give one array, with a row for each that it is given. Use vmap."
            )
        return np.asarray(result)


def map_rows(f: Callable[..., Any], x: Any) -> Any:
    """f(x) as a Dask array with the chunks of x's first axis.

    f runs at once on one row, to find the shape.
    """
    x = da.asarray(x)
    if x.ndim == 0 or math.isnan(x.shape[0]):
        raise InputError("the array needs a first axis of known length. Call its compute_chunk_sizes().")
    x = x.rechunk((tuple(n for n in x.chunks[0] if n) or (0,), *x.shape[1:]))
    task = _Task(f)
    sample = task(x[:1].compute())
    given, made = tuple(range(x.ndim)), tuple(range(x.ndim, x.ndim + sample.ndim - 1))
    return da.blockwise(
        task,
        (0, *made),
        x,
        given,
        new_axes=dict(zip(made, sample.shape[1:], strict=True)),
        concatenate=True,
        meta=sample[:0],
        token="tessera",
    )


def _exact_sum(rows: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(call_on("cpu", "fixed_point_sum", rows))[None]


def _rounded(digits: NDArray[Any]) -> float:
    *finite, above, below, nans = digits.tolist()
    if above or below or nans:
        return math.nan if nans or (above and below) else math.inf if above else -math.inf
    total = sum(digit << 32 * k for k, digit in enumerate(finite))
    try:
        return float(Fraction(total, 2**1074))
    except OverflowError:
        return math.inf if total > 0 else -math.inf


def _all_rounded(sums: NDArray[Any], dtype: Any) -> NDArray[Any]:
    values = np.array([_rounded(digits) for digits in sums.reshape(-1, sums.shape[-1])]).reshape(
        sums.shape[:-1]
    )
    return (values.view(complex)[..., 0] if dtype.kind == "c" else values).astype(dtype)


def sum_rows(f: Callable[..., Any], x: Any) -> Any:
    """The sum of the rows of f(x), as a Dask array.

    It is exact until it is rounded once, whatever the chunks.
    """
    rows = map_rows(f, x)
    dtype = rows.dtype
    if dtype.kind not in "fc":
        return rows.sum(axis=0)
    if dtype.kind == "c":
        rows = da.stack([rows.real, rows.imag], axis=-1).rechunk({rows.ndim: -1})
    shape = _exact_sum(np.zeros((0, *rows.shape[1:]))).shape
    parts = rows.map_blocks(
        _exact_sum, chunks=shape, new_axis=rows.ndim, meta=np.zeros((0,) * len(shape), int)
    )
    total = delayed(_all_rounded)(parts.sum(axis=0), dtype)
    return da.from_delayed(total, shape[1 : -2 if dtype.kind == "c" else -1], dtype)


def _write(rows: NDArray[Any], path: Path, offset: int) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        rows.tofile(file)
        file.flush()
        os.fsync(file.fileno())


def write_rows(f: Callable[..., Any], x: Any, path: str | os.PathLike[str]) -> None:
    """Computes f(x) into a .npy file that all workers can reach, each its own chunks.

    It appears whole or not at all.
    """
    rows = map_rows(f, x)
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        start = np.lib.format.open_memmap(partial, "w+", rows.dtype, rows.shape).offset
        row_bytes = math.prod(rows.shape[1:]) * rows.dtype.itemsize
        offsets = itertools.accumulate((n * row_bytes for n in rows.chunks[0]), initial=start)
        compute(*(delayed(_write)(chunk, partial, next(offsets)) for chunk in rows.to_delayed().flat))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
