"""Hierarchies from pairs, arrays, files and other packages' objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickles
from ._arguments import Path, Reading, array, indices, integers, labels, whole
from ._errors import InputError, with_warnings
from ._foreign import Foreign, constructor_for, has_csv_titles
from ._foreign.frames import read_frame
from ._foreign.graphs import Arrows, graph_parts
from ._foreign.matrices import Values, matrix_as_csr
from ._ids import Id, Positions, as_id
from ._links import Links, id_tuple, number_links

Weights: TypeAlias = Mapping[Any, float | Sequence[float]] | ArrayLike


class Hierarchy:
    """An immutable set of weighted entities and their families, free of cycles."""

    _reading = Reading()

    def __init__(
        self,
        links: Links = (),
        *,
        ids: Iterable[Id] | None = None,
        weights: Weights | None = None,
        family_weights: Weights | None = None,
        families: Iterable[Iterable[Id]] = (),
    ) -> None:
        """Makes one from (child, parent) pairs. A root's parent is None.

        `ids` lists all entities in order. Without it they come as they first appear: as children,
        as parents, in `families`, and then in `weights`. `weights` and `family_weights` (of a
        parent's children) map ids to numbers, 1 by default, or are arrays in the order of `ids`.
        Where each entity has a row of several `weights`, plans balance each of them.
        `families` are further families with no parent, such as the edges of a graph.
        """
        if ids is None and not all(
            isinstance(w, Mapping | None) for w in (weights, family_weights)
        ):
            raise InputError("an array of weights needs `ids` for its order; or give a dict")
        positions = Positions([] if ids is None else list(map(as_id, ids)))
        number = positions.add if ids is None else partial(positions.require, "a link or family")
        ends = number_links(links, number)
        groups = [[number(id_) for id_ in id_tuple("a family", family)] for family in families]
        if ids is None and isinstance(weights, Mapping):
            for id_ in weights:
                positions.add(id_)
        self._build(positions, ends, weights, family_weights, groups)

    @classmethod
    def from_parents(
        cls,
        parents: ArrayLike,
        *,
        weights: Weights | None = None,
        family_weights: Weights | None = None,
    ) -> Hierarchy:
        """Makes a forest of the ids 0 to n - 1. Entity i has the parent `parents[i]`, or -1."""
        given = array("parents", parents)
        parent_of = indices("parents", given, -1, given.size)
        children = np.flatnonzero(parent_of >= 0).astype(np.int32)
        ends = np.column_stack([children, parent_of[children]])
        hierarchy = cls.__new__(cls)
        hierarchy._build(Positions(list(range(given.size))), ends, weights, family_weights, [])
        return hierarchy

    @classmethod
    def from_graph(
        cls,
        offsets: ArrayLike,
        neighbours: ArrayLike,
        *,
        weights: Weights | None = None,
        family_weights: ArrayLike | None = None,
    ) -> Hierarchy:
        """Makes a graph of the ids 0 to n - 1 from CSR arrays, such as SciPy's indptr and indices.

        Entity i has the neighbours `neighbours[offsets[i]:offsets[i + 1]]`, and is not among them.
        Each edge is listed at both ends. `family_weights` has a number for each of `neighbours`.
        """
        return cls._from_csr(None, offsets, neighbours, weights, family_weights)

    @classmethod
    def from_hypergraph(
        cls,
        count: int,
        offsets: ArrayLike,
        members: ArrayLike,
        *,
        weights: Weights | None = None,
        family_weights: ArrayLike | None = None,
    ) -> Hierarchy:
        """Makes a hypergraph of the ids 0 to `count` - 1 from CSR arrays.

        Net i has the members `members[offsets[i]:offsets[i + 1]]`, and weighs `family_weights[i]`.
        """
        return cls._from_csr(whole("count", count), offsets, members, weights, family_weights)

    @classmethod
    def from_sparse(
        cls, matrix: Any, *, weights: Weights | None = None, values: Values | None = None
    ) -> Hierarchy:
        """Makes the rows of a SciPy sparse matrix the entities 0 to n - 1, as a .mtx file does.

        A square matrix gives the graph of A + A.T with no diagonal. Any other gives a family for
        each column. With `values="weights"`, the entries of a symmetric matrix weigh its edges.
        Otherwise only the pattern counts, with a warning unless `values` is "ignore".
        """
        count, offsets, members, edge_weights = matrix_as_csr(matrix, values)
        return cls._from_csr(count, offsets, members, weights, edge_weights)

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        arrows: Arrows | None = None,
        weight: str | Sequence[str] | None = "weight",
        edge_weight: str | None = "weight",
    ) -> Hierarchy:
        """Makes one of a NetworkX graph, whose nodes are the ids.

        An undirected edge is a family of two. Directed edges are links, and `arrows` says whether
        they point "to_children" or "to_parents". `weight` names one or several attributes of the
        nodes, and `edge_weight` one of undirected edges. Whatever lacks its attribute weighs 1.
        """
        parts = graph_parts(graph, arrows, weight, edge_weight)
        hierarchy = cls.__new__(cls)
        hierarchy._build(*parts)
        return hierarchy

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        id_column: str = "id",
        parent_column: str = "parent",
        weight_column: str | Sequence[str] = "",
        parent_separator: str = "",
        literal: bool = False,
    ) -> Hierarchy:
        """Reads a pandas data frame as the hierarchy CSV file with the same columns.

        Those may include weights and constraints. The ids may also be the index, if it has the name
        `id_column`. Messages number the rows as that file's lines, from 2. A cell with a list of
        parents takes a line for each.
        """
        columns = (id_column, parent_column, _weight_columns(weight_column))
        reading = Reading("csv", *columns, parent_separator=parent_separator, literal=literal)
        return cls._from_frame(frame, reading)

    @classmethod
    def _from_frame(cls, frame: Any, reading: Reading) -> Hierarchy:
        hierarchy = cls.__new__(cls)
        hierarchy._core, hierarchy._positions = read_frame(frame, reading)
        hierarchy._reading = Reading(literal=reading.literal)
        return hierarchy

    @classmethod
    def _from_csr(
        cls,
        hypergraph_count: int | None,
        offsets: ArrayLike,
        members: ArrayLike,
        weights: Weights | None,
        family_weights: ArrayLike | None,
    ) -> Hierarchy:
        starts = integers("offsets", offsets, 0, 2**53).astype(np.int64)
        is_graph = hypergraph_count is None
        count = max(starts.size - 1, 0) if hypergraph_count is None else hypergraph_count
        listed = indices("neighbours" if is_graph else "members", members, 0, count)
        costs = _decimals("family_weights", () if family_weights is None else family_weights)
        needed = listed.shape if is_graph else starts[1:].shape
        if family_weights is not None and costs.shape != needed:
            raise InputError(f"family_weights has the shape {costs.shape}, but needs {needed}")
        hierarchy = cls.__new__(cls)
        hierarchy._positions = Positions(list(range(count)))
        hierarchy._require_order("weights", weights)
        rows = _weight_rows(weights, hierarchy._positions)
        hierarchy._core = _core.Hierarchy.from_csr(
            hypergraph_count, starts, listed, rows.ravel(), rows.shape[1], costs
        )
        return hierarchy

    @classmethod
    def read(
        cls,
        path: Path,
        *,
        format: str = "",
        id_column: str = "",
        parent_column: str = "",
        weight_column: str | Sequence[str] = "",
        encoding: str = "",
        decimal: str = "",
        parent_separator: str = "",
        literal: bool = False,
        threads: int = 0,
    ) -> Hierarchy:
        """Reads any hierarchy file that the command-line programs read. Ids are strings.

        The keywords act as the flags do, and also apply to its constraint and plan files.
        `weight_column` may list several columns, each of which plans balance.
        """
        columns = (id_column, parent_column, _weight_columns(weight_column))
        reading = Reading(format, *columns, encoding, decimal, parent_separator, literal)
        return cls._read(path, reading, whole("threads", threads))

    @classmethod
    def _read(cls, path: Path, reading: Reading, threads: int = 0) -> Hierarchy:
        hierarchy = cls.__new__(cls)
        hierarchy._reading = reading
        hierarchy._core = with_warnings(
            lambda warnings: _core.Hierarchy.read(path, reading, threads, warnings)
        )
        return hierarchy

    def write(self, path: Path) -> None:
        """Writes the format that the extension implies. Raises InputError if data would be lost."""
        self._core.write(path)

    @cached_property
    def ids(self) -> Sequence[Id]:
        """The entities' ids, in the order that every array follows."""
        return tuple(self._positions.ids)

    @cached_property
    def parents(self) -> Sequence[Id]:
        """The ids of the entities that have children, in the order of `ids`."""
        return tuple(self.ids[position] for position in self._core.parents())

    @property
    def weights(self) -> NDArray[np.float64]:
        """A new array of the entities' weights, with a row for each entity if it has several."""
        count = self._core.weight_count()
        return self._core.weights().reshape((-1,) if count == 1 else (-1, count))

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        return f"<kinplace.Hierarchy of {len(self)} entities>"

    def __getstate__(self) -> dict[str, Any]:
        # The core has every id as text, and a hierarchy from a file has no others.
        ids = self._positions.ids if "_positions" in vars(self) else []
        return _pickles.state(
            entities=_pickles.seal(_core.store_entities(self._core)),
            constraints=_pickles.seal(_core.store_constraints(self._core)),
            ids=ids if any(isinstance(id_, int) for id_ in ids) else None,
            reading=self._reading._asdict(),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.require_known(state)
        entities = _core.restore_entities(_pickles.unseal(state["entities"]))
        self._core = _core.restore_constraints(entities, _pickles.unseal(state["constraints"]))
        self._reading = Reading(**state["reading"])
        if state["ids"] is not None:
            self._positions = Positions(state["ids"])

    @cached_property
    def _positions(self) -> Positions:
        return Positions(list(self._core.names()))

    def _require_order(self, what: str, rows: object) -> None:
        """Rejects a pandas index that lists the ids in another order, as rows go by position."""
        index: Any = getattr(rows, "index", None)
        if not hasattr(index, "__array__"):
            return
        if index.name is None and list(index) == list(range(len(index))):
            return
        names, ids = list(map(str, index)), list(map(str, self.ids))
        if names != ids and set(names) == set(ids):
            raise InputError(
                f"the index of {what} has the ids in another order than `ids`; "
                "pass its .loc[list(ids)], or to go by position its .to_numpy()"
            )

    def _build(
        self,
        positions: Positions,
        links: NDArray[np.int32],
        weights: Weights | None,
        family_weights: Weights | None,
        families: list[list[int]],
        parentless_weights: ArrayLike | None = None,
    ) -> None:
        self._positions = positions
        self._require_order("weights", weights)
        self._require_order("family_weights", family_weights)
        rows = _weight_rows(weights, positions)
        self._core = _core.Hierarchy.build(
            positions.ids,
            rows.T.ravel(),
            rows.shape[1],
            links.ravel(),
            _by_entity("family_weights", family_weights, positions),
            families,
            np.ones(len(families))
            if parentless_weights is None
            else _decimals("the edges' weights", parentless_weights),
        )


HierarchyLike: TypeAlias = Hierarchy | Links | Path | Foreign


def as_hierarchy(given: HierarchyLike, sums_weights: bool = False) -> Hierarchy:
    if isinstance(given, Hierarchy):
        return given
    if isinstance(given, str | PathLike):
        return Hierarchy._read(given, Reading(sums_weights=sums_weights))
    match "from_frame" if has_csv_titles(given) else constructor_for(given):
        case "from_sparse":
            return Hierarchy.from_sparse(given)
        case "from_networkx":
            return Hierarchy.from_networkx(given)
        case "from_frame":
            reading = Reading("csv", "id", "parent", sums_weights=sums_weights)
            return Hierarchy._from_frame(given, reading)
    return Hierarchy(cast(Links, given))


def _weight_columns(given: str | Sequence[str]) -> tuple[str, ...]:
    return () if given == "" else labels("weight_column", given)


def _by_entity(
    what: str, given: Weights | None, positions: Positions, *, has_rows: bool = False
) -> NDArray[np.float64]:
    """Returns a number for each entity, or if `has_rows` perhaps a row of numbers for each."""
    count = len(positions.ids)
    if given is None:
        return np.ones(count)
    values = _decimals(what, given.values() if isinstance(given, Mapping) else given)
    if isinstance(given, Mapping):
        listed, values = values, np.ones((count, *values.shape[1:]))
        values[[positions.require(what, id_) for id_ in given]] = listed
    if values.shape[:1] != (count,) or values.ndim > 1 + has_rows or 0 in values.shape[1:]:
        raise InputError(f"{what} has the shape {values.shape}, but there are {count} entities")
    return values


def _weight_rows(given: Weights | None, positions: Positions) -> NDArray[np.float64]:
    values = _by_entity("weights", given, positions, has_rows=True)
    return values if values.ndim == 2 else values[:, np.newaxis]


def _decimals(what: str, given: Any) -> NDArray[np.float64]:
    """Converts to float64. Narrower floats go through text, so that 0.1 stays 0.1."""
    values = array(what, given)
    if values.dtype.kind == "f" and values.dtype.itemsize < 8:
        values = values.astype(str)
    return values.astype(np.float64)
