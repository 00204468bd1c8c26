"""Plans and their scores."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _pickles
from ._arguments import Path
from ._errors import InputError
from ._hierarchy import Hierarchy
from ._ids import Id
from ._machine import Machine


@dataclass(frozen=True)
class Balance:
    """How a plan spreads one of the entities' weights. The figures are as in Score."""

    name: str
    max_load: float
    limit: float
    min_load: float


@dataclass(frozen=True)
class Score:
    """The costs and the balance of a plan. Whole numbers are given as ints."""

    splits: float
    """Sum over families of weight * (nodes that hold its children - 1)."""
    strays: float
    """Sum of the weights of families whose parent's node holds none of its children."""
    traffic: float
    """The sum of splits and strays."""
    lower_bound: float | None
    """A cost that no plan within the limits can beat, or None if this plan misses them."""
    optimal: bool
    """Whether the plan meets its lower bound."""
    max_load: float
    """The load of the node that is fullest relative to its share, in the first weight."""
    limit: float
    """The load limit of the node that has `max_load`."""
    balanced: bool
    """Whether every node is within its limit and has its least load, for every weight."""
    empty_nodes: int
    host_splits: float | None
    """The splits between hosts. It is None unless nodes share a host."""
    host_traffic: float | None
    imbalance_cause: str | None
    """Why the plan is not balanced."""
    broken_constraint: str | None
    """A hard constraint that a checked plan breaks."""
    min_load: float
    """The load of the lightest node, in the first weight."""
    loads: tuple[Balance, ...]
    """The balance of each weight."""
    disconnected_nodes: int | None
    """How many nodes are not connected. It is None unless `connected` is asked for."""
    disconnection: str | None
    """A sentence that names such a node."""
    bound_is_loose: bool
    """Whether the gap to `lower_bound` is known to say little about the plan."""


def score_of(fields: dict[str, Any]) -> Score:
    """Makes a Score of its fields, among which each of `loads` is a sequence of its own fields."""
    loads = tuple(Balance(*row) for row in fields["loads"])
    return replace(Score(**fields), loads=loads)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Mapping[Id, int]):
    """The result of kinplace.plan: a mapping from each id to the number of its node."""

    hierarchy: Hierarchy
    machine: Machine
    node_of: NDArray[np.int32]
    """A read-only array of each entity's node, in the order of `hierarchy.ids`."""
    score: Score
    moved_weight: float | None
    """The weight that is on another node than in the old plan, if there was one."""
    _problem: _core.Problem

    def __getitem__(self, id_: Id) -> int:
        try:
            position = self.hierarchy._positions.find(id_)
        except InputError:
            position = None
        if position is None:
            raise KeyError(id_)
        return int(self.node_of[position])

    def __iter__(self) -> Iterator[Id]:
        return iter(self.hierarchy.ids)

    def __len__(self) -> int:
        return len(self.hierarchy)

    def __repr__(self) -> str:
        return (
            f"<kinplace.Plan of {len(self)} entities on {len(self.machine)} nodes: "
            f"{self.score.splits} splits, {self.score.strays} strays>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return _pickles.state(
            hierarchy=self.hierarchy,
            machine=self.machine,
            node_of=_pickles.seal(self.node_of.astype("<i4").tobytes()),
            score=vars(self.score) | {"loads": [astuple(load) for load in self.score.loads]},
            moved_weight=self.moved_weight,
            constraints=_pickles.seal(_core.store_constraints(self._problem.hierarchy())),
            options=self._problem.options(),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.require_known(state)
        hierarchy, machine = state["hierarchy"], state["machine"]
        bound = _core.restore_constraints(hierarchy._core, _pickles.unseal(state["constraints"]))
        vars(self).update(
            hierarchy=hierarchy,
            machine=machine,
            node_of=np.frombuffer(_pickles.unseal(state["node_of"]), "<i4"),
            score=score_of(state["score"]),
            moved_weight=state["moved_weight"],
            _problem=_core.Problem(bound, machine._core, *state["options"]),
        )

    def by_node(self) -> dict[str, list[Id]]:
        """Returns a dict from each node's name to the ids on that node."""
        held: list[list[Id]] = [[] for _ in self.machine.nodes]
        for id_, node in zip(self.hierarchy.ids, self.node_of.tolist(), strict=True):
            held[node].append(id_)
        return {node.name: ids for node, ids in zip(self.machine.nodes, held, strict=True)}

    def write(self, path: Path, *, raw_ids: bool = False) -> None:
        """Writes the file that `kinplace-run --plan` takes, whole or not at all."""
        self._problem.write_plan(path, self.node_of, raw_ids)

    def write_report(self, path: Path, title: str = "") -> None:
        """Writes the HTML page of `kinplace report`."""
        self._problem.write_report(path, self.node_of, title)
