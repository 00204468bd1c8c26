"""Converts what users pass to the arrays that the extension module takes. Nothing communicates."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import array, choice
from .._errors import InputError

# The values are in the order of the C++ enumeration.
Op: TypeAlias = Literal["sum", "min", "max", "mean"]
Combination: TypeAlias = Literal["sum", "min", "max"]
Ids: TypeAlias = ArrayLike | Iterable[int]
Pairs: TypeAlias = ArrayLike | Iterable[tuple[int, int]] | Mapping[int, int]

NUMBERS = np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64)


def operation(op: str, choices: object = Op) -> int:
    return choice("op", op, get_args(choices))


def _integers(what: str, values: Any) -> NDArray[np.int64]:
    found = array(what, values)
    if found.size and (found.dtype.kind not in "iu" or int(found.max()) >= 2**63):
        raise InputError(f"{what} has the type {found.dtype}; give integers that fit in int64")
    return np.require(found, np.int64, ["C", "A"])


def id_vector(what: str, values: Ids) -> NDArray[np.int64]:
    found = _integers(what, values)
    if found.ndim != 1:
        raise InputError(f"{what} has the shape {found.shape}; give a vector of integers")
    return found


def id_pairs(what: str, values: Pairs) -> NDArray[np.int64]:
    found = _integers(what, values.items() if isinstance(values, Mapping) else values)
    if found.size and found.shape[1:] != (2,):
        raise InputError(f"{what} has the shape {found.shape}; give pairs, or an n x 2 array")
    return found.reshape(-1, 2)


def _require_rows(what: str, field: NDArray[Any]) -> None:
    if field.ndim == 0 or 0 in field.shape[1:] or field.itemsize == 0:
        raise InputError(f"{what} has the shape {field.shape}; give rows of one or more values")
    if field.dtype.hasobject:
        raise InputError(f"{what} holds Python objects; give numbers, or records of them")


def rows(what: str, values: Any) -> NDArray[Any]:
    """Returns a field to be copied, of any plain type, in contiguous memory."""
    if np.ma.is_masked(values):
        raise InputError(f"{what} has masked elements; pass its filled()")
    try:
        field = np.require(values, requirements=["C", "A", "E"])
    except ValueError as error:
        raise InputError(f"{what} is no array: {error}") from None
    _require_rows(what, field)
    return field


def numbers(what: str, values: ArrayLike) -> NDArray[Any]:
    """Returns a field for arithmetic. Narrower types become float32 or int64."""
    if type(values) is np.ndarray and values.dtype in NUMBERS:
        return rows(what, values)
    field = array(what, values)
    if field.dtype.kind == "f":
        return rows(what, field.astype(f"f{max(field.itemsize, 4)}", copy=False))
    is_too_wide = not np.can_cast(field.dtype, np.int64)
    return rows(what, _integers(what, field) if is_too_wide else field.astype(np.int64, copy=False))


def doubles(what: str, values: ArrayLike) -> NDArray[np.float64]:
    return rows(what, array(what, values).astype(np.float64, copy=False))


@lru_cache  # NumPy takes longer to print a type than the ranks take to make a total
def _describe(dtype: np.dtype[Any], row_shape: tuple[int, ...]) -> str:
    return f"{dtype} rows of shape {row_shape}"


def layout(field: NDArray[Any]) -> str:
    """Describes a field's rows, for the ranks to compare."""
    return _describe(field.dtype, field.shape[1:])


def like(field: NDArray[Any], count: int) -> NDArray[Any]:
    """Returns `count` rows of zeros with the field's layout."""
    return np.zeros((count, *field.shape[1:]), field.dtype)


def matrix(field: NDArray[Any]) -> NDArray[Any]:
    """Views a contiguous field in two dimensions, and as bytes unless it holds NUMBERS."""
    flat = field.reshape(len(field), math.prod(field.shape[1:]))
    return flat if flat.dtype in NUMBERS else flat.view(np.uint8)


def in_place(what: str, field: object, types: tuple[np.dtype[Any], ...] = ()) -> NDArray[Any]:
    """Returns the matrix() of a field that is to be written, and is never a copy."""
    if not isinstance(field, np.ndarray) or not field.flags.writeable or np.ma.is_masked(field):
        raise InputError(f"{what} is written in place; give a writeable NumPy array")
    _require_rows(what, field)
    if types and field.dtype not in types:
        raise InputError(f"{what} has the type {field.dtype}; give {' or '.join(map(str, types))}")
    plain = np.asarray(field)
    if plain.size and plain.flags.aligned and min(plain.strides) >= 0:
        is_strided_matrix = plain.ndim <= 2 and plain.dtype in NUMBERS
        if is_strided_matrix or plain[:1].flags.c_contiguous:
            return matrix(plain)
    elif not plain.size:
        return matrix(like(plain, 0))
    raise InputError(f"{what} cannot be written with its strides {field.strides}; give a copy")
