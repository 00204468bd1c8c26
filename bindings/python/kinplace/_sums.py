"""Exact sums, on the CPU."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import array, choice, whole
from ._errors import InputError
from ._hierarchy import Hierarchy, HierarchyLike, as_hierarchy
from ._ids import Id

# The values are in the order of the C++ enumeration.
Op: TypeAlias = Literal["sum", "min", "max", "mean"]
Over: TypeAlias = Literal["children", "subtree"]
Rows: TypeAlias = Literal["parents", "all"]


@overload
def sum(values: ArrayLike | Iterable[float], axis: None = None, *, threads: int = 0) -> float: ...
@overload
def sum(values: ArrayLike, axis: int, *, threads: int = 0) -> NDArray[Any]: ...
def sum(
    values: ArrayLike | Iterable[float], axis: int | None = None, *, threads: int = 0
) -> float | NDArray[Any]:
    """Returns the exact sum, rounded once: of all values as a Python number, or along `axis`.

    float32 is rounded to float32. Integers give int64, or raise OverflowError.
    """
    found = _summable(values)
    if axis is None:
        in_memory_order = found.transpose(np.argsort(found.strides)[::-1])
        rows = in_memory_order.reshape(-1)
    elif -found.ndim <= axis < found.ndim:
        rows = np.moveaxis(found, axis, 0)
    else:
        raise InputError(f"axis is {axis}, but values has the shape {found.shape}")
    out = np.empty(rows.shape[1:], found.dtype)
    _core.sum_columns(_matrix(rows), out.reshape(1, out.size), whole("threads", threads))
    if axis is None:
        total: float = out.item()
        return total
    return out


def reduce(
    hierarchy: HierarchyLike,
    values: ArrayLike | Mapping[Any, Any] | None = None,
    op: Op = "sum",
    *,
    over: Over = "children",
    rows: Rows = "parents",
    ids: Iterable[Id] | None = None,
    threads: int = 0,
) -> NDArray[Any]:
    """Applies `op` over each parent's children or subtree, with the bits of `kinplace-run reduce`.

    `values` has a row for each of `ids`, which by default are all of `hierarchy.ids`. It may also
    map some ids to their rows, and by default it is the weights. An entity with no row, a masked
    element and None are no values, which `op` skips. A subtree has each descendant once.

    The result has a row for each of `hierarchy.parents`, or with rows="all" for each entity. Types
    are as in kinplace.sum. Integers give float64 for a mean, and for extremes with gaps.
    """
    choice("op", op, get_args(Op))
    over_subtrees = bool(choice("over", over, get_args(Over)))
    hierarchy = as_hierarchy(hierarchy, sums_weights=values is None)
    lists_all = choice("rows", rows, get_args(Rows))
    tops = np.array(range(len(hierarchy)) if lists_all else hierarchy._core.parents(), np.int32)
    entities, cells, gaps = _given_rows(hierarchy, values, ids)

    def combine(how: Op, terms: NDArray[Any]) -> NDArray[Any]:
        out = np.empty((len(tops), *terms.shape[1:]), terms.dtype)
        arguments = (get_args(Op).index(how), over_subtrees, tops, _matrix(out))
        _core.reduce_rows(
            hierarchy._core, entities, _matrix(terms), *arguments, whole("threads", threads)
        )
        return out

    # No integer is the extreme of no values, which is infinite.
    may_be_empty = gaps.any() or len(entities) < len(hierarchy) or (lists_all and not over_subtrees)
    if cells.dtype == np.int64 and (op == "mean" or (op != "sum" and may_be_empty)):
        cells = cells.astype(np.float64)
    out = _skipping_gaps(combine, op, cells, gaps) if gaps.any() else combine(op, cells)
    if values is None and op == "sum" and (out >= 2**53).any() and (cells == cells.round()).all():
        raise OverflowError("the weights add up to 2**53 or more; pass them as int64 values")
    return out


def _given_rows(
    hierarchy: Hierarchy, values: Any, ids: Iterable[Id] | None
) -> tuple[NDArray[np.int32], NDArray[Any], NDArray[np.bool_]]:
    """Returns the entities that have a row, their rows, and a mask of the cells with no value."""
    if ids is not None and (values is None or isinstance(values, Mapping)):
        raise InputError("ids name the rows of an array of values; pass one, or leave them out")
    if values is None:
        entities = _core.weighted_entities(hierarchy._core)
        return entities, hierarchy.weights[entities], np.zeros((), bool)
    if isinstance(values, Mapping):
        ids, values = values.keys(), list(values.values())
    if ids is None:
        hierarchy._require_order("values", values)
        entities = np.arange(len(hierarchy), dtype=np.int32)
    else:
        entities = np.array([hierarchy._positions.require("values", id_) for id_ in ids], np.int32)
        if (repeats := np.flatnonzero(np.bincount(entities) > 1)).size:
            raise InputError(f"{hierarchy.ids[repeats[0]]!r} has two rows of values; keep one")
    cells, gaps = _cells_and_gaps(values)
    if cells.shape[:1] != entities.shape:
        things = "entities; name their rows with ids=" if ids is None else "ids"
        raise InputError(
            f"values has the shape {cells.shape}, but there are {len(entities)} {things}"
        )
    return entities, cells, gaps


def _cells_and_gaps(values: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    if isinstance(values, np.ma.MaskedArray):
        return _summable(values.filled(0)), np.asarray(values.mask)
    if isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object):
        cells = np.array(values, object)
        gaps = np.vectorize(lambda cell: cell is None or cell is np.ma.masked, [bool])(cells)
        if gaps.any() or any(map(np.ma.is_masked, values)):
            gaps |= np.ma.getmaskarray(np.ma.array(values, object))
            return _summable(np.where(gaps, 0, cells).tolist()), gaps
    return _summable(values), np.zeros((), bool)


def _skipping_gaps(
    combine: Callable[[Op, NDArray[Any]], NDArray[Any]],
    op: Op,
    cells: NDArray[Any],
    gaps: NDArray[np.bool_],
) -> NDArray[Any]:
    """Fills the gaps with the number that changes no result, which for a sum is -0."""
    filled = cells.copy()
    filled[gaps] = {"min": math.inf, "max": -math.inf}.get(op, -0.0)
    if op in ("min", "max") or cells.dtype == np.int64:
        return combine(op, filled)
    sums, counts = combine("sum", filled), combine("sum", (~gaps).astype(np.int64))
    sums[counts == 0] = math.nan if op == "mean" else 0
    return (sums / np.maximum(counts, 1)).astype(sums.dtype) if op == "mean" else sums


def _summable(values: Any) -> NDArray[Any]:
    """Returns an array in a type that the kernels sum, copying only if they cannot read it."""
    found = array("values", values)
    if found.dtype.kind == "u" and found.size and int(found.max()) >= 2**63:
        raise OverflowError(f"{found.max()} does not fit in int64")
    wide = np.float64 if found.dtype.itemsize == 8 else np.float32
    found = found.astype(wide if found.dtype.kind == "f" else np.int64, copy=False)
    fits = all(stride >= 0 and stride % found.itemsize == 0 for stride in found.strides)
    return found if fits and found.flags.aligned else found.copy()


def _matrix(rows: NDArray[Any]) -> NDArray[Any]:
    return rows.reshape(len(rows), math.prod(rows.shape[1:]))
