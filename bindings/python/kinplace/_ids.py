"""Entities' ids, and their positions in a hierarchy."""

import math
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ._errors import InputError

Id: TypeAlias = str | int


def as_id(value: object) -> Id:
    """Returns a plain str or int. Whole floats count, as pandas makes them in columns with gaps."""
    if type(value) is str or type(value) is int:
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float) and 2**53 <= abs(value) < math.inf:
        raise InputError(
            f"the id {value!r} is a float, and may have lost its last digits; "
            "keep ids as ints or text, in pandas with the type Int64"
        )
    if isinstance(value, int | np.integer) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise InputError(f"{value!r} is no id; give a str or an int")


def is_missing(value: object) -> bool:
    """Tells whether `value` is None, an empty string, NaN or pandas.NA."""
    if isinstance(value, str):
        return not value
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ == "NAType"


class Positions:
    """Maps ids to positions. Ids match as text, as in files: 7 is "7", but not "007"."""

    def __init__(self, ids: list[Id]) -> None:
        self.ids = ids

    @cached_property
    def _position(self) -> dict[str, int]:
        return dict(zip(map(str, self.ids), range(len(self.ids)), strict=True))

    def find(self, id_: object) -> int | None:
        return self._position.get(str(as_id(id_)))

    def require(self, what: str, id_: object) -> int:
        position = self.find(id_)
        if position is None:
            raise InputError(f"{what} names {as_id(id_)!r}, which is no entity of the hierarchy")
        return position

    def add(self, id_: object) -> int:
        plain = as_id(id_)
        position = self._position.setdefault(str(plain), len(self.ids))
        if position == len(self.ids):
            self.ids.append(plain)
        return position
