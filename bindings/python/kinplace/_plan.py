"""Plans and their scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Path
from ._errors import InputError
from ._hierarchy import Hierarchy
from ._ids import Id
from ._machine import Machine


@dataclass(frozen=True)
class Score:
    """How good a plan is. A figure is an int where it is whole."""

    splits: float
    """Sum over families of weight * (nodes that hold its children - 1)."""
    strays: float
    """Sum of the weights of families whose parent's node holds none of its children."""
    traffic: float
    """splits + strays."""
    lower_bound: float | None
    """Splits (under "traffic": traffic) that no plan can beat. None if limits are missed."""
    optimal: bool
    """Whether the plan meets its lower bound."""
    max_load: float
    """Weight on the node that is fullest for its share."""
    limit: float
    """That node's limit."""
    balanced: bool
    """Whether every node is within its limit."""
    empty_nodes: int
    host_splits: float | None
    """Splits with hosts in the place of nodes. None unless nodes share a host."""
    host_traffic: float | None
    imbalance_cause: str | None
    """Why the plan is not balanced."""
    broken_constraint: str | None
    """A hard constraint that a checked plan breaks."""


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Mapping[Id, int]):
    """What kinplace.plan returns: a mapping from each id to the number of its node."""

    hierarchy: Hierarchy
    machine: Machine
    node_of: NDArray[np.int32]
    """The same numbers in the order of `hierarchy.ids`. Read-only."""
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

    def by_node(self) -> dict[str, list[Id]]:
        """Each node's name, with the ids on it."""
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
