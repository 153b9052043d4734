"""Sparse systems, one at a time or in batches.

A matrix is any of SciPy's, or a dense array, and is not changed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._array import Array
from ._calls import call, is_sparse
from ._errors import InputError
from ._jobs import handed_over, run_job

__all__ = ["Factors", "Solver", "solve", "solve_batch"]


def _in_order(rows: Any, values: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Values as a CSR matrix holds them, with its indices and starts, once each row rises and has
    no repeats.
    """
    if rows.has_canonical_format:
        return values, rows.indices, rows.indptr
    places = (
        np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr)) * rows.shape[1] + rows.indices[: rows.nnz]
    )
    order = np.argsort(places, kind="stable")
    distinct, firsts = np.unique(places[order], return_index=True)
    starts = np.searchsorted(distinct, np.arange(rows.shape[0] + 1) * rows.shape[1])
    return np.add.reduceat(np.asarray(values)[..., order], firsts, axis=-1), distinct % rows.shape[1], starts


def _matrix_of(a: Any) -> Any:
    if not is_sparse(a):
        return a
    if a.ndim != 2:
        raise InputError(f"a sparse array of shape {a.shape} is no matrix")
    rows = a.tocsr()
    # The matrix keeps its values, so it is given a copy.
    values, indices, starts = _in_order(rows, rows.data[: rows.nnz].astype(np.result_type(rows.dtype, float)))
    return call("csr_matrix", values, indices[: starts[-1]], starts, rows.shape)


def _scipy_matrix_of(matrix: Array) -> Any:
    from scipy.sparse import csr_array

    *parts, shape = call("csr_parts", matrix)
    return csr_array(tuple(map(np.array, parts)), shape=shape)


class Factors(NamedTuple):
    """L @ U equals a[p][:, q]."""

    L: Any
    U: Any
    p: NDArray[Any]
    q: NDArray[Any]


class Solver:
    """Factors a matrix once, for many right-hand sides and for further matrices of its pattern.

    method: "lu" or "qr"; by default LU if the matrix is square.
    """

    def __init__(self, a: Any, *, method: str = "auto", device: str | None = None) -> None:
        self._solve, self._refactor, self._factors = run_job("sparse_solver", a, method, device)

    def solve(self, b: ArrayLike) -> NDArray[Any]:
        """x in a @ x = b, right to 8 digits, or else SingularError.

        For a rectangular matrix, least squares.
        """
        return np.array(self._solve(b))

    def refactor(self, a: Any) -> None:
        """Takes other values, with the same pivots if they still serve."""
        self._refactor(a)

    def factors(self) -> Factors:
        """The LU factors of a square matrix."""
        lower, upper, p, q = self._factors()
        return Factors(_scipy_matrix_of(lower), _scipy_matrix_of(upper), np.array(p), np.array(q))


def solve(a: Any, b: ArrayLike, *, method: str = "auto", device: str | None = None) -> Any:
    """Solver(a).solve(b).

    If b is an array of Tessera's and a is square, so is the result, under any transform.
    """
    if isinstance(b, Array) and a.shape[0] == a.shape[1] and method == "auto" and device is None:
        return call("solve", a, b)
    return Solver(a, method=method, device=device).solve(b)


def solve_batch(a: Any, values: ArrayLike, b: ArrayLike) -> NDArray[Any]:
    """Solves many matrices with the pattern of a. A member that is singular gives NaN, and a warning names
    it.

    values: a row for each member, in the order of a.tocsr().data.
    b: one vector for all, or a row for each member.
    """
    if is_sparse(a):
        rows = a.tocsr()
        if np.ndim(values) != 2 or np.shape(values)[1] != rows.nnz:
            raise InputError(
                f"the values have shape {np.shape(values)}, but the matrix has {rows.nnz} entries. Give "
                "a row of as many for each member."
            )
        values = _in_order(rows, values)[0]
    return handed_over(call("solve_batch", a, values, b))
