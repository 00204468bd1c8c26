"""SciPy's sparse matrices and arrays."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from .._arguments import choice
from .._errors import InputError, warn

Values: TypeAlias = Literal["ignore", "weights"]
# A hypergraph's count of entities or None for a graph, offsets, members, and the edges' weights.
Csr: TypeAlias = tuple[int | None, NDArray[Any], NDArray[Any], NDArray[Any] | None]


def matrix_as_csr(matrix: Any, values: Values | None) -> Csr:
    if not hasattr(matrix, "tocsr") or len(matrix.shape) != 2:
        raise InputError(
            f"this {type(matrix).__name__} is no sparse matrix; "
            "give one of scipy.sparse, with rows and columns"
        )
    if values is not None:
        choice("values", values, get_args(Values))
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    is_square = rows.shape[0] == rows.shape[1]
    if values == "weights":
        if not is_square or (rows != rows.T).nnz:
            raise InputError(
                "only the values of a symmetric matrix, with no NaN, can weigh edges; "
                'pass A + A.T, or values="ignore"'
            )
        rows.eliminate_zeros()
        return None, *_without_diagonal(rows)
    if values is None and (rows.data != 1).any():
        warn('only the pattern of the matrix counts; say values="ignore" or values="weights"')
    rows.data = np.ones(rows.nnz, np.int8)
    if not is_square:
        columns = rows.tocsc()
        return rows.shape[0], columns.indptr, columns.indices, None
    offsets, neighbours, _ = _without_diagonal((rows + rows.T).tocsr())
    return None, offsets, neighbours, None


def _without_diagonal(rows: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    is_kept = rows.indices != np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    kept_before = np.concatenate([[0], np.cumsum(is_kept)])
    return kept_before[rows.indptr], rows.indices[is_kept], rows.data[is_kept]
