"""The terminal's taylor and moments, and its readers. They take and give NumPy arrays.

A file's format is found from its contents. For a text table, `table` may settle separator, decimal, header,
index_column, skip_lines and encoding.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike, NDArray

from ._array import Array
from ._calls import call_on

__all__ = ["expand", "moments", "read_array", "read_columns", "read_matrix", "read_mesh", "read_simplices"]

Path = str | PathLike[str]


def run_job(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """A job opens its own device, so no array need go to a GPU on the way."""
    return call_on("cpu", name, *arguments, **keywords)


def handed_over(x: Array) -> NDArray[Any]:
    """A job's result, which nothing else holds."""
    return x._handle.to_numpy(True)


def _plain(x: Any) -> Any:
    if isinstance(x, tuple):
        return {name: _plain(value) for name, value in x}
    if isinstance(x, Array):
        return handed_over(x) if x.shape else x.item()
    return x


def _pairs(values: Mapping[str, Any] | None) -> list[tuple[str, Any]] | None:
    return None if values is None else list(values.items())


def expand(
    simplices: ArrayLike | Path | None,
    order: int,
    formula: str = "mgf(u)",
    *,
    at: ArrayLike | None = None,
    param: Mapping[str, ArrayLike] | None = None,
    var: Mapping[str, ArrayLike] | None = None,
    gradient: str | None = None,
    derivatives: bool = False,
    sum: bool = False,
    group: ArrayLike | None = None,
    columns: str | Sequence[str] | None = None,
    shard: str | tuple[int, int] | None = None,
    dim: int = 0,
    precision: Any = "f64",
    device: str | None = None,
    threads: int | None = None,
    **table: Any,
) -> NDArray[Any]:
    """The Taylor coefficients of a formula in u, with a row for each simplex: what `tessera taylor` writes
    to .npy.

    simplices: a file, or an array of shape (batch, vertices, dimension). With `var` it may be None.
    param: numbers that the formula can name; each may be a vector with a number for each simplex.
    var: variables in place of u, each with a number, such a vector, or the name of a column.
    group: a column's name or such a vector. The rows are added for each of its values, in rising order.

    The other keywords are the command's flags.
    """
    return handed_over(
        run_job(
            "expand",
            simplices,
            order,
            formula,
            at=at,
            param=_pairs(param),
            var=_pairs(var),
            gradient=gradient,
            derivatives=derivatives,
            sum=sum,
            group=group,
            columns=columns if columns is None or isinstance(columns, str) else ",".join(columns),
            shard="{}/{}".format(*shard) if isinstance(shard, tuple) else shard,
            dim=dim,
            precision=precision,
            device=device,
            threads=threads,
            **table,
        )
    )


def moments(
    body: ArrayLike | Path,
    order: int = 2,
    *,
    as_: str = "auto",
    overlaps: str = "union",
    dim: int = 0,
    precision: Any = "f64",
    device: str | None = None,
    threads: int | None = None,
    **table: Any,
) -> dict[str, Any]:
    """A body's "measure", "centroid", "covariance" and the rest of what `tessera moments --json` prints.

    body: a file, or an array of simplices such as points[cells].
    as_: "solid" or "surface". By default a closed surface is a solid.
    overlaps: "add" counts shared space for each part.
    """
    found: dict[str, Any] = _plain(
        run_job(
            "moments",
            body,
            order,
            as_,
            overlaps,
            dim=dim,
            precision=precision,
            device=device,
            threads=threads,
            **table,
        )
    )
    return found


def read_array(path: Path, name: str | None = None, **table: Any) -> NDArray[Any]:
    """The array in a .npy, .npz, Matrix Market, PNG, JSON or text file. `name` picks one of several."""
    return handed_over(run_job("read_array", path, name, **table))


def read_simplices(path: Path, dim: int = 0, **table: Any) -> NDArray[Any]:
    """The simplices of a mesh, a table or an array, in the shape (batch, vertices, dimension)."""
    return handed_over(run_job("read_simplices", path, dim, **table))


def read_columns(path: Path, dim: int = 0, **table: Any) -> dict[str, Any]:
    """What a table or a mesh has beside its coordinates: for each name, a value for each row or simplex."""
    found: dict[str, Any] = _plain(run_job("read_columns", path, dim, **table))
    return found


def read_mesh(path: Path, dim: int = 0, **table: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """A mesh's points, and the numbers of the points of each simplex into which its cells are split."""
    points, cells = run_job("read_mesh", path, dim, **table)
    return handed_over(points), handed_over(cells)


def read_matrix(path: Path, triplets: bool | None = None, **table: Any) -> Any:
    """A sparse matrix, as SciPy's csr_array. `triplets` says whether three bare columns list its entries."""
    from .sparse import _scipy_matrix_of

    return _scipy_matrix_of(run_job("read_matrix", path, triplets, **table))
