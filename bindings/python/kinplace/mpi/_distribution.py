"""The collective calls of a distribution."""

from __future__ import annotations

from typing import Any, NamedTuple, overload

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, NDArray

from .. import _core, _mpi
from .._arguments import indices, real, whole
from .._errors import InputError
from .._hierarchy import HierarchyLike, as_hierarchy
from .._machine import Machine
from .._placements import Placement, nodes_to_check
from .._plan import Plan
from ._fields import (
    Ids,
    Op,
    Pairs,
    doubles,
    id_pairs,
    id_vector,
    layout,
    like,
    matrix,
    numbers,
    operation,
    rows,
)
from ._migration import Migration, Ragged, arrived
from ._ranks import Ranks
from ._share import Share


class Extremum(NamedTuple):
    """The least or greatest value, and the lowest id that has it, or None if there is none."""

    value: float
    entity: int | None


def _placed(
    plan: Placement | None, hierarchy: HierarchyLike | None, rank_count: int
) -> tuple[_core.Hierarchy, _core.Machine, NDArray[np.int32]]:
    if isinstance(plan, Plan) and hierarchy is None:
        return plan._problem.hierarchy(), plan.machine._core, plan.node_of
    if plan is None or hierarchy is None:
        raise InputError("on rank 0, give a kinplace.Plan, or any other plan and its hierarchy")
    hierarchy, machine = as_hierarchy(hierarchy), Machine(rank_count)
    problem = _core.Problem(hierarchy._core, machine._core, 0, 0, 0, False, 0, 0, 0)
    return hierarchy._core, machine._core, nodes_to_check(plan, hierarchy, machine, problem)


class Distribution(Share):
    """One rank's entities, and its patterns of communication with the other ranks.

    A field is an array with a row, of any shape, for each of `entities`. Rows for `ghosts` may
    follow. Sums are exact and rounded once, so no result depends on the ranks.
    """

    def __init__(
        self,
        comm: MPI.Intracomm,
        ids: Ids,
        *,
        parent_links: Pairs = (),
        neighbour_links: Pairs = (),
    ) -> None:
        """Takes this rank's own 64-bit ids, and (from, to) links from them to ids on any rank."""
        self._ranks = Ranks(comm)
        with self._ranks.agreed("Distribution"):
            own = id_vector("ids", ids)
            parents = id_pairs("parent_links", parent_links)
            neighbours = id_pairs("neighbour_links", neighbour_links)
        self._native = _mpi.Distribution.from_links(comm.py2f(), own, parents, neighbours)

    @classmethod
    def from_plan(
        cls, comm: MPI.Intracomm, plan: Placement | None, hierarchy: HierarchyLike | None = None
    ) -> Distribution:
        """Distributes rank 0's Plan, whose nodes are the ranks. The other ranks may pass None.

        With a `hierarchy`, the plan may have any form that kinplace.check takes. An entity's id is
        its position in `hierarchy.ids`, and a graph's edges become neighbour links.
        """
        ranks = Ranks(comm)
        with ranks.agreed("from_plan"):
            placed = _placed(plan, hierarchy, ranks.size) if ranks.rank == 0 else None
        make = _mpi.Distribution.from_plan
        return cls._of(ranks, make(comm.py2f(), *placed) if placed else make(comm.py2f()))

    @classmethod
    def _of(cls, ranks: Ranks, native: _mpi.Distribution) -> Distribution:
        made = cls.__new__(cls)
        made._ranks, made._native = ranks, native
        return made

    def total(self, values: ArrayLike, op: Op = "sum") -> float:
        """Returns `op` over all elements of all entities' rows. For integers it is an int."""
        with self._ranks.agreed("total") as same:
            field, index = numbers("values", values), operation(op)
            same += layout(field), op
        return self._native.total(matrix(field), index)

    def dot(self, x: ArrayLike, y: ArrayLike) -> float:
        """Returns the exact dot product of two fields of one type, rounded once."""
        with self._ranks.agreed("dot") as same:
            first, second = numbers("x", x), numbers("y", y)
            if layout(first) != layout(second):
                raise InputError(f"x has {layout(first)}, but y has {layout(second)}")
            same.append(layout(first))
        return self._native.dot(matrix(first), matrix(second))

    def argmin(self, values: ArrayLike) -> Extremum:
        """Returns the least value of a field of one column, with its entity."""
        return self._extremum("argmin", values)

    def argmax(self, values: ArrayLike) -> Extremum:
        """Returns the greatest value of a field of one column, with its entity."""
        return self._extremum("argmax", values)

    def _extremum(self, call: str, values: ArrayLike) -> Extremum:
        with self._ranks.agreed(call) as same:
            field = numbers("values", values)
            same.append(layout(field))
        return Extremum(*self._native.extremum(matrix(field), call == "argmax"))

    def reduce_to_parents(self, values: ArrayLike, op: Op = "sum") -> NDArray[Any]:
        """Returns, for each of `parents`, `op` over its children's rows."""
        return self._reduce("reduce_to_parents", values, op)

    def reduce_subtrees(self, values: ArrayLike, op: Op = "sum") -> NDArray[Any]:
        """Returns, for each of `parents`, `op` over itself and each of its descendants once."""
        return self._reduce("reduce_subtrees", values, op)

    def _reduce(self, call: str, values: ArrayLike, op: Op) -> NDArray[Any]:
        with self._ranks.agreed(call) as same:
            field, index = numbers("values", values), operation(op)
            out = like(field, len(self.parents))
            same += layout(field), op
        self._native.reduce(matrix(field), matrix(out), index, call == "reduce_subtrees")
        return out

    def broadcast_to_children(self, values: ArrayLike) -> NDArray[Any]:
        """Takes a row for each of `parents`, and returns that of each entity's lowest parent.

        Roots get zeros.
        """
        with self._ranks.agreed("broadcast_to_children") as same:
            field = rows("values", values)
            out = like(field, len(self))
            same.append(layout(field))
        self._native.broadcast(matrix(field), matrix(out))
        return out

    @overload
    def with_ghosts(self, field: ArrayLike) -> NDArray[Any]: ...
    @overload
    def with_ghosts(self, field: Ragged) -> Ragged: ...
    def with_ghosts(self, field: ArrayLike | Ragged) -> NDArray[Any] | Ragged:
        """Returns the entities' rows and then the ghosts'. To do so in every step, keep a Halo."""
        with self._ranks.agreed("with_ghosts"):
            pass
        return Migration(self._ranks, _mpi.plan_ghost_copies(self._native)).migrate(field)

    def owner_of(self, ids: Ids) -> NDArray[np.int32]:
        """Returns the rank that owns each id, or -1. Each rank passes any ids."""
        with self._ranks.agreed("owner_of"):
            wanted = id_vector("ids", ids)
        return self._native.owner_of(wanted)

    def request_ghosts(self, ids: Ids) -> NDArray[np.int32]:
        """Makes ghosts of the ids that other ranks own, and returns the row of each id.

        This replaces the last request and may renumber all ghosts, so make halos after it.
        """
        with self._ranks.agreed("request_ghosts"):
            wanted = id_vector("ids", ids)
        self._forget()
        return self._native.request_ghosts(wanted)

    def send_to_owners(self, ids: Ids, records: ArrayLike) -> Ragged:
        """Sends `records[i]` to the owner of `ids[i]`, and returns what each own entity gets.

        An entity's records are sorted by their bytes.
        """
        with self._ranks.agreed("send_to_owners") as same:
            targets, sent = id_vector("ids", ids), rows("records", records)
            same.append(layout(sent))
        return arrived(*_mpi.send_to_owners(self._native, targets, matrix(sent)), sent)

    def gather(self, field: ArrayLike, root: int = 0) -> NDArray[Any] | None:
        """Returns the rows of all entities by ascending id on `root`, and None on other ranks."""
        with self._ranks.agreed("gather") as same:
            own, root = rows("field", field), self._root(root)
            out = like(own, self.global_count if self._ranks.rank == root else 0)
            same += layout(own), f"root={root}"
        _mpi.gather(self._native, matrix(own), matrix(out), root)
        return out if self._ranks.rank == root else None

    def scatter(self, field: ArrayLike | None, root: int = 0) -> NDArray[Any]:
        """Returns this rank's rows of the root's field, which has all entities by ascending id."""
        with self._ranks.agreed("scatter") as same:
            root = self._root(root)
            given = rows("field", field) if self._ranks.rank == root else np.zeros(0)
            same.append(f"root={root}")
        row_shape, dtype = self._ranks.comm.bcast((given.shape[1:], given.dtype), root)
        with self._ranks.agreed("scatter"):
            out = np.zeros((len(self), *row_shape), dtype)
        sent = given if self._ranks.rank == root else like(out, 0)
        _mpi.scatter(self._native, matrix(sent), matrix(out), root)
        return out

    def _root(self, root: int) -> int:
        if root not in range(self._ranks.size):
            raise InputError(f"root is {root!r}; give a rank from 0 to {self._ranks.size - 1}")
        return int(root)

    def change(
        self,
        *,
        removed: Ids = (),
        added: Ids = (),
        parent_links: Pairs = (),
        neighbour_links: Pairs = (),
        cleared_parents: Ids = (),
        cleared_neighbours: Ids = (),
    ) -> Migration:
        """Removes and adds own entities. The added ones come last.

        New links replace all old ones of their kind from the same entity, and the `cleared`
        entities lose all of theirs. Neighbour links to a removed entity are dropped.
        """
        with self._ranks.agreed("change"):
            changes = (
                id_vector("removed", removed),
                id_vector("added", added),
                id_pairs("parent_links", parent_links),
                id_pairs("neighbour_links", neighbour_links),
                id_vector("cleared_parents", cleared_parents),
                id_vector("cleared_neighbours", cleared_neighbours),
            )
        self._forget()
        return Migration(self._ranks, _mpi.change(self._native, *changes))

    def migrate_to(self, ranks: ArrayLike) -> Migration:
        """Moves each entity, with its links, to the rank in its row."""
        with self._ranks.agreed("migrate_to"):
            targets = indices("ranks", ranks, 0, self._ranks.size)
        self._forget()
        return Migration(self._ranks, _mpi.migrate_to(self._native, targets))

    def rebalance(
        self,
        costs: ArrayLike,
        *,
        imbalance: float = 0.03,
        steps: float = 100,
        move_cost: float | None = None,
        always: bool = False,
        speed: float = 1,
        memory: Ids = (),
        memory_cap: int | None = None,
        pins: Pairs = (),
        together: Pairs = (),
        apart: Pairs = (),
    ) -> Migration:
        """Balances each column of `costs`, if that pays within `steps` steps or `always`.

        The hard constraints are on this rank's entities, and hold for one call: `memory` has each
        one's bytes, and `memory_cap` is the rank's. `pins` maps ids to ranks, and `together` and
        `apart` map ids to groups, which are any integers. Raises ConflictError if they clash.
        """
        with self._ranks.agreed("rebalance"):
            field = doubles("costs", costs)
            price = None if move_cost is None else real("move_cost", move_cost)
            goal = (
                real("imbalance", imbalance),
                real("steps", steps),
                price,
                bool(always),
                real("speed", speed),
            )
            cap = None if memory_cap is None else whole("memory_cap", memory_cap, bits=62)
            pinned = id_pairs("pins", pins)
            indices("the ranks of pins", pinned[:, 1], 0, self._ranks.size)
            groups = id_pairs("together", together), id_pairs("apart", apart)
            rules = id_vector("memory", memory), cap, pinned, *groups
        self._forget()
        return Migration(self._ranks, _mpi.rebalance(self._native, matrix(field), goal, rules))
