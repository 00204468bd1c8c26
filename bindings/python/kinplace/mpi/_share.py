"""What one rank knows of a distribution without asking the others."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _mpi
from ._fields import Ids, id_vector
from ._migration import Ragged
from ._ranks import Ranks

_Element = TypeVar("_Element", bound=np.generic)


def _frozen(values: NDArray[_Element]) -> NDArray[_Element]:
    values.flags.writeable = False
    return values


class Share:
    """The local half of a Distribution. Its arrays are read-only, and are replaced by a change."""

    _ranks: Ranks
    _native: _mpi.Distribution

    def _forget(self) -> None:
        for name, member in vars(Share).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    def __len__(self) -> int:
        return len(self.entities)

    def __repr__(self) -> str:
        return f"<kinplace.mpi.Distribution with {len(self)} of {self.global_count} entities>"

    @cached_property
    def entities(self) -> NDArray[np.int64]:
        """This rank's ids. Row i of a field belongs to `entities[i]`."""
        return _frozen(self._native.entities())

    @cached_property
    def ghosts(self) -> NDArray[np.int64]:
        """The neighbours and requested ids that other ranks own. Their rows follow the others."""
        return _frozen(self._native.ghosts())

    @cached_property
    def neighbours(self) -> Ragged:
        """The rows of each entity's neighbours, in the order of its links."""
        native = self._native
        return Ragged(_frozen(native.neighbour_offsets()), _frozen(native.neighbour_rows()))

    @cached_property
    def parents(self) -> NDArray[np.int64]:
        """This rank's ids that have children, ascending. A reduction has a row for each."""
        return _frozen(self._native.parents())

    @cached_property
    def parent_rows(self) -> NDArray[np.int32]:
        """The row of each of `parents` in a field."""
        return _frozen(self._native.parent_rows())

    @cached_property
    def families(self) -> NDArray[np.int64]:
        """The parents of this rank's entities, whichever rank owns them, ascending."""
        return _frozen(self._native.families())

    @cached_property
    def parent_links(self) -> NDArray[np.int64]:
        """A row (child, parent) for each link from this rank's entities, in their order."""
        return _frozen(self._native.parent_links().reshape(-1, 2))

    @cached_property
    def neighbour_links(self) -> NDArray[np.int64]:
        """A row (entity, neighbour) of ids for each of `neighbours.values`."""
        return _frozen(self._native.neighbour_links().reshape(-1, 2))

    @property
    def row_count(self) -> int:
        """The number of this rank's entities and ghosts."""
        return self._native.row_count()

    @property
    def global_count(self) -> int:
        """The number of entities on all ranks."""
        return self._native.global_count()

    def row_of(self, ids: Ids) -> NDArray[np.int32]:
        """Returns the row of each id among this rank's entities and ghosts, or -1. It is local."""
        return self._native.row_of(id_vector("ids", ids))

    def zeros(self, *row_shape: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """Returns a field of zeros with rows for the entities and the ghosts. It is local."""
        return np.zeros((self.row_count, *row_shape), dtype)
