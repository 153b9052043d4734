"""What Tessera raises. Each is also the built-in exception that NumPy would raise."""

import numpy as _np


class Error(Exception):
    """The base of them all. A message gives the cause, and then the remedy."""


class InputError(Error, ValueError):
    """An argument that makes no sense."""


class SubscriptError(InputError, IndexError):
    """An index that does not suit its array."""


class TracingError(InputError, TypeError):
    """Python or NumPy has asked for the value of an array that stands for many."""


class SingularError(InputError, _np.linalg.LinAlgError):
    """A matrix that is singular, or within rounding of one that is."""


class NotAnalyticError(InputError):
    """A function that has no series at the point, for any member of the batch."""


class LimitError(Error, ValueError):
    """A request past one of Tessera's limits, or past the memory."""


class DeviceError(Error, RuntimeError):
    """A device that is absent, out of memory or failing."""


class FileError(Error, OSError):
    """A file that cannot be opened or read."""


class ParseError(Error, ValueError):
    """A file whose contents are wrong."""


class ResultWarning(RuntimeWarning):
    """Something about a result that its user should know, such as that members of a batch failed."""
