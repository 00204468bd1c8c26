"""Moving fields along with their entities."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _mpi
from ._fields import id_vector, layout, like, matrix, rows
from ._ranks import Ranks


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of different lengths: row i is `values[offsets[i] : offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    values: NDArray[Any]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> NDArray[Any]:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[row] for row in range(len(self)))


def arrived(offsets: NDArray[np.int64], data: NDArray[np.uint8], sent: NDArray[Any]) -> Ragged:
    """Gives the bytes that have arrived the type of the values that were sent."""
    return Ragged(offsets, np.ndarray((offsets[-1], *sent.shape[1:]), sent.dtype, data.data))


@dataclass(frozen=True)
class BalanceReport:
    """How even the loads are after a rebalance. It is the same on all ranks."""

    imbalance: tuple[float, ...]
    """For each cost, the fraction by which the slowest rank's load exceeds its share."""
    balanced: bool
    """Whether every cost is within its limit."""
    cause: str | None
    """Why a limit was missed."""


class Migration:
    """Maps fields from a Distribution's old rows to its new ones, after a move or a change."""

    moved: int
    """How many entities changed rank, summed over all ranks."""
    balance: BalanceReport
    """What a rebalance reached. After any other call it lists no cost."""

    def __init__(self, ranks: Ranks, native: _mpi.Migration) -> None:
        """For the package's own use."""
        self._ranks, self._native = ranks, native
        imbalance, balanced, cause = native.balance()
        self.moved = native.moved()
        self.balance = BalanceReport(tuple(imbalance), balanced, cause or None)

    @overload
    def migrate(self, field: ArrayLike) -> NDArray[Any]: ...
    @overload
    def migrate(self, field: Ragged) -> Ragged: ...
    def migrate(self, field: ArrayLike | Ragged) -> NDArray[Any] | Ragged:
        """Returns a field with a row for each new entity, and none for ghosts.

        Added entities get zeros, or an empty ragged row.
        """
        if isinstance(field, Ragged):
            with self._ranks.agreed("migrate") as same:
                offsets, values = id_vector("offsets", field.offsets), rows("values", field.values)
                same.append(f"ragged {layout(values)}")
            return arrived(*self._native.migrate_ragged(offsets, matrix(values)), values)
        with self._ranks.agreed("migrate") as same:
            values = rows("field", field)
            out = like(values, self._native.new_count())
            same.append(layout(values))
        self._native.migrate(matrix(values), matrix(out))
        return out
