"""Opens data in the window."""

import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np

from ._calls import is_sparse
from ._errors import Error, InputError


def _written(data: Any, named: dict[str, Any]) -> Path:
    arrays = {name: np.asarray(x) for name, x in (named or {"x": data}).items() if not is_sparse(x)}
    if (
        (data is None) == (not named)
        or len(arrays) < len(named)
        or any(x.dtype.kind not in "biufc" for x in arrays.values())
    ):
        raise InputError("show takes one file, array or sparse matrix, or else dense arrays by their names")
    # The folder is left in place, since a workspace that is saved from the window names the file.
    folder = Path(tempfile.mkdtemp(prefix="tessera-"))
    if is_sparse(data):
        import scipy.sparse

        scipy.sparse.save_npz(folder / "matrix.npz", data.tocsr(), compressed=False)
    elif named:
        np.savez(folder / "data.npz", **arrays)  # type: ignore[arg-type]
    else:
        np.save(folder / "x.npy", arrays["x"])
    return next(folder.iterdir())


def show(data: Any = None, /, *, page: str | None = None, **named: Any) -> "subprocess.Popen[bytes]":
    """Opens a file, an array, a sparse matrix or several named arrays in the window, and returns at once.

    The contents choose the page, unless `page` names one: simplices go to "taylor", and a matrix to "sparse".
    """
    program = shutil.which("tessera-gui")
    if not program:
        raise Error(
            "the window is not installed. Install Tessera's package, and put tessera-gui on the PATH."
        )
    file = (
        Path(data).resolve(strict=True)
        if isinstance(data, str | os.PathLike) and not named
        else _written(data, named)
    )
    window = subprocess.Popen(
        [program, file, *(["--page", page] if page else [])], stdin=subprocess.DEVNULL, start_new_session=True
    )
    threading.Thread(target=window.wait, daemon=True).start()
    return window
