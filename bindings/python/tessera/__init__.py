"""Taylor coefficients, gradients and sparse solves for whole batches, on the CPU or a GPU.

    import numpy as np, tessera as ts
    ts.taylor(lambda x: np.exp(np.sin(x)), 0.0, 5)

This is a namespace of the array API standard, with every function of a Tessera script.
"""

import importlib as _importlib
import math as _math
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from . import _core, _dtypes, _settings
from ._array import Array as Array
from ._calls import Function as Function
from ._dtypes import NamespaceInfo as _NamespaceInfo
from ._dtypes import can_cast as can_cast
from ._dtypes import finfo as finfo
from ._dtypes import iinfo as iinfo
from ._dtypes import isdtype as isdtype
from ._dtypes import result_type as result_type
from ._errors import *
from ._series import Series as Series
from ._settings import configure as configure
from ._settings import devices as devices
from ._show import show as show

# The later of these take the place of some functions of the table.
# isort: off
from ._table import *
from ._creation import *  # type: ignore[assignment, unused-ignore]
from ._shaping import *  # type: ignore[assignment, unused-ignore]
from ._standard import *  # type: ignore[assignment, unused-ignore]
from ._transforms import *  # type: ignore[assignment, unused-ignore]
from ._jobs import *
from . import linalg as linalg, sparse as sparse

# isort: on

fft: _Any = _importlib.import_module(".fft", __name__)  # type: ignore[no-redef, unused-ignore]

__version__ = _core.version()
__array_api_version__ = "2024.12"
__array_namespace_info__ = _NamespaceInfo

e, inf, nan, pi, newaxis = _math.e, _math.inf, _math.nan, _math.pi, None

bool, i32, i64, f32, f64, c64, c128 = _dtypes.NATIVE.values()
int32, int64, float32, float64, complex64, complex128 = i32, i64, f32, f64, c64, c128
int8, int16, uint8, uint16, uint32, uint64 = _dtypes.STORAGE

globals()["__all__"] = [name for name in globals() if not name.startswith("_")]

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> _Any:
        if name == "dask":  # which takes long to import
            return _importlib.import_module(".dask", __name__)
        raise AttributeError(f"module 'tessera' has no attribute {name!r}")


_settings.prepare_process()
