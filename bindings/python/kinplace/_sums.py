"""Exact sums, on the CPU."""

import math
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import array, choice, whole
from ._errors import InputError
from ._hierarchy import HierarchyLike, as_hierarchy

# The values are in the order of the C++ enumeration.
Op: TypeAlias = Literal["sum", "min", "max", "mean"]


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
    hierarchy: HierarchyLike, values: ArrayLike | None = None, op: Op = "sum", *, threads: int = 0
) -> NDArray[Any]:
    """Applies `op` over each parent's children, giving the same bits as `kinplace-run reduce`.

    `values` has a row for each of `hierarchy.ids`, by default its weight, and the result has one
    for each of `hierarchy.parents`. Types are as in kinplace.sum; a mean of integers is float64.
    """
    operation = choice("op", op, get_args(Op))
    hierarchy = as_hierarchy(hierarchy, sums_weights=values is None)
    hierarchy._require_order("values", values)
    rows = hierarchy.weights if values is None else _summable(values)
    if rows.shape[:1] != (len(hierarchy),):
        raise InputError(
            f"values has the shape {rows.shape}, but there are {len(hierarchy)} entities"
        )
    if op == "mean" and rows.dtype == np.int64:
        rows = rows.astype(np.float64)
    out = np.empty((len(hierarchy._core.parents()), *rows.shape[1:]), rows.dtype)
    threads = whole("threads", threads)
    _core.reduce_children(
        hierarchy._core, _matrix(rows), operation, _matrix(out), threads, values is None
    )
    if values is None and op == "sum" and (out >= 2**53).any() and (rows == rows.round()).all():
        raise OverflowError("the weights add up to 2**53 or more; pass them as int64 values")
    return out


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
