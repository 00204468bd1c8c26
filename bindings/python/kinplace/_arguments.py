"""Checks and conversions of plain arguments."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Path: TypeAlias = str | PathLike[str]
Labels: TypeAlias = str | Iterable[str]


class Reading(NamedTuple):
    """Options for reading a file, named as the command-line flags are."""

    format: str = ""
    id_column: str = ""
    parent_column: str = ""
    weight_columns: tuple[str, ...] = ()
    encoding: str = ""
    decimal: str = ""
    parent_separator: str = ""
    literal: bool = False
    sums_weights: bool = False


def whole(what: str, value: SupportsIndex | float, bits: int = 31) -> int:
    """Returns `value` as an int from 0 to 2**bits - 1. A whole float such as 8e9 is accepted."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, SupportsIndex) or not 0 <= operator.index(value) < 2**bits:
        raise InputError(f"{what} is {value!r}; give a whole number from 0 to 2**{bits} - 1")
    return operator.index(value)


def real(what: str, value: SupportsFloat) -> float:
    if not isinstance(value, SupportsFloat):
        raise InputError(f"{what} is {value!r}; give a number")
    return float(value)


def choice(what: str, value: str, choices: Sequence[str]) -> int:
    """Returns the index of `value` in `choices`, which is its value in the C++ enumeration."""
    if value not in choices:
        raise InputError(f"{what} is {value!r}; give one of {', '.join(map(repr, choices))}")
    return choices.index(value)


def labels(what: str, value: Labels) -> tuple[str, ...]:
    """Returns the labels as a tuple. A single string is one label."""
    found = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(label, str) and label for label in found):
        raise InputError(f"{what} is {value!r}; give one or more strings, none of them empty")
    return found


def array(what: str, values: Any) -> NDArray[Any]:
    """Converts `values` to an array of real numbers, or raises InputError."""
    if np.ma.is_masked(values):
        raise InputError(f"{what} has masked elements; pass its filled() or compressed()")
    if isinstance(values, Mapping):
        raise InputError(f"{what} is a mapping; give an array or a list")
    if isinstance(values, Iterable) and not hasattr(values, "__array__"):
        values = list(values)
    try:
        found = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{what} is no array: {error}") from None
    if found.dtype.kind not in "biuf" or found.dtype.itemsize > 8:
        raise InputError(f"{what} has the type {found.dtype}; give real numbers of at most 64 bits")
    return found


def integers(what: str, values: Any, least: int, count: int) -> NDArray[Any]:
    """Returns `values` as a vector of whole numbers in range(least, count), in their own type."""
    found = array(what, values)
    if found.ndim != 1:
        raise InputError(f"{what} has the shape {found.shape}; give a vector of whole numbers")
    wrong = np.flatnonzero((found < least) | (found >= count) | (found != np.floor(found)))
    if wrong.size:
        raise InputError(
            f"{what}[{wrong[0]}] is {found[wrong[0]]}; "
            f"give a whole number from {least} to {count - 1}"
        )
    return found


def indices(what: str, values: Any, least: int, count: int) -> NDArray[np.int32]:
    """Converts `values` to a vector of integers in range(least, count), or raises InputError."""
    return integers(what, values, least, count).astype(np.int32)
