"""Exchanges between the rows of ghosts and those of their owners."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from .. import _mpi
from ._distribution import Distribution
from ._fields import NUMBERS, Combination, in_place, layout, operation
from ._ranks import Ranks


class _Exchange:
    _native: _mpi.Halo | _mpi.ReverseHalo
    _field: NDArray[Any]  # keeps the memory that the library writes

    def exchange(self) -> None:
        """Makes one exchange, which waits only for neighbouring ranks."""
        Ranks.require_ready()
        self._native.begin()
        self._native.wait()

    @contextmanager
    def exchanging(self) -> Iterator[None]:
        """Makes one exchange while the block runs, which must leave the ghosts' rows alone."""
        Ranks.require_ready()
        self._native.begin()
        try:
            yield
        finally:
            self._native.wait()


class Halo(_Exchange):
    """Fills the ghosts' rows of one array, of any plain type, from their owners."""

    def __init__(self, distribution: Distribution, field: NDArray[Any]) -> None:
        """Binds `field`, which has rows for the entities and then for the ghosts."""
        with distribution._ranks.agreed("Halo") as same:
            self._field = in_place("field", field)
            same.append(layout(field))
        self._native = _mpi.Halo.make(distribution._native, self._field)


class ReverseHalo(_Exchange):
    """Combines the ghosts' rows of one array into their owners' rows."""

    def __init__(
        self, distribution: Distribution, field: NDArray[Any], op: Combination = "sum"
    ) -> None:
        """Binds `field`, which has rows for the entities and then for the ghosts."""
        with distribution._ranks.agreed("ReverseHalo") as same:
            self._field, index = in_place("field", field, NUMBERS), operation(op, Combination)
            same += layout(field), op
        self._native = _mpi.ReverseHalo.make(distribution._native, self._field, index)
