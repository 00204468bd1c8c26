"""Exact assembly of contributions, and the product of a sparse matrix with a field."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from .. import _mpi
from .._arguments import indices
from ._distribution import Distribution
from ._fields import (
    NUMBERS,
    Combination,
    Ids,
    Pairs,
    id_pairs,
    id_vector,
    in_place,
    layout,
    like,
    matrix,
    numbers,
    operation,
)


class Assembly:
    """Combines contributions into their targets on any rank. Each sum is rounded once."""

    def __init__(self, distribution: Distribution, native: _mpi.Assembly, count: int) -> None:
        """For the package's own use. Call to_rows, to_entities or to_links."""
        self._ranks, self._native, self._count = distribution._ranks, native, count

    @classmethod
    def to_rows(cls, distribution: Distribution, rows: ArrayLike) -> Assembly:
        """Contribution i goes to `rows[i]`, an entity's or a ghost's row, or -1 for nowhere."""
        with distribution._ranks.agreed("Assembly.to_rows"):
            targets = indices("rows", rows, -1, distribution.row_count)
        native = _mpi.Assembly.to_rows(distribution._native, targets)
        return cls(distribution, native, len(distribution))

    @classmethod
    def to_entities(cls, distribution: Distribution, ids: Ids) -> Assembly:
        """Contribution i goes to the entity `ids[i]`, on any rank."""
        with distribution._ranks.agreed("Assembly.to_entities"):
            targets = id_vector("ids", ids)
        native = _mpi.Assembly.to_entities(distribution._native, targets)
        return cls(distribution, native, len(distribution))

    @classmethod
    def to_links(cls, distribution: Distribution, links: Pairs) -> Assembly:
        """Contribution i goes to the neighbour link `links[i]`, on any rank.

        A result has a row for each of `neighbour_links`, as a SparseMatrix's coefficients do.
        """
        with distribution._ranks.agreed("Assembly.to_links"):
            targets = id_pairs("links", links)
        native = _mpi.Assembly.to_links(distribution._native, targets)
        return cls(distribution, native, len(distribution.neighbours.values))

    def reduce(self, contributions: ArrayLike, op: Combination = "sum") -> NDArray[Any]:
        """Returns, for each of this rank's targets, `op` over its contributions."""
        with self._ranks.agreed("Assembly.reduce") as same:
            terms, index = numbers("contributions", contributions), operation(op, Combination)
            out = like(terms, self._count)
            same += layout(terms), op
        self._native.combine(matrix(terms), matrix(out), index, False)
        return out

    def add(self, contributions: ArrayLike, field: NDArray[Any], op: Combination = "sum") -> None:
        """Combines the contributions with what is in `field`, in place."""
        with self._ranks.agreed("Assembly.add") as same:
            terms, index = numbers("contributions", contributions), operation(op, Combination)
            out = in_place("field", field, NUMBERS)
            same += layout(terms), op
        self._native.combine(matrix(terms), out, index, True)


class SparseMatrix:
    """A matrix with a row for each entity, and an entry for each of its neighbour links."""

    def __init__(self, distribution: Distribution, coefficients: ArrayLike) -> None:
        """Copies a coefficient for each of `neighbour_links`, as float32 or else as float64."""
        self._build(distribution, coefficients, False)

    @classmethod
    def stencil(cls, distribution: Distribution, weights: ArrayLike) -> SparseMatrix:
        """Gives link k of every entity `weights[k]`. An entity has that many links, or none."""
        made = cls.__new__(cls)
        made._build(distribution, weights, True)
        return made

    def _build(self, distribution: Distribution, coefficients: ArrayLike, is_stencil: bool) -> None:
        self._ranks, self._count = distribution._ranks, len(distribution)
        entries = self._entries("stencil" if is_stencil else "SparseMatrix", coefficients)
        self._native = _mpi.SparseMatrix.make(distribution._native, entries, is_stencil)

    def _entries(self, call: str, coefficients: ArrayLike) -> NDArray[Any]:
        with self._ranks.agreed(call) as same:
            entries = numbers("coefficients", coefficients)
            entries = entries if entries.dtype.kind == "f" else entries.astype(float)
            same.append(layout(entries))
        return matrix(entries)

    def set_coefficients(self, coefficients: ArrayLike) -> None:
        """Replaces the coefficients, or a stencil's weights, by as many of the same type."""
        self._native.set_coefficients(self._entries("set_coefficients", coefficients))

    def __matmul__(self, x: ArrayLike) -> NDArray[Any]:
        """Returns the entities' rows of the product. `x` has the same type, and needs no ghosts."""
        with self._ranks.agreed("SparseMatrix @") as same:
            field = numbers("x", x)
            out = like(field, self._count)
            same.append(layout(field))
        self._native.multiply(matrix(field), matrix(out))
        return out
