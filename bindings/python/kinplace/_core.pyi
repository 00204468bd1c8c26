from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Reading

_Path: TypeAlias = str | PathLike[str]
_Indices: TypeAlias = NDArray[np.int32]
_Labels: TypeAlias = Sequence[str]
_NodeRow: TypeAlias = tuple[str, float, int | None, int, str, _Labels]

version: str
new_entity: int
lost_node: int

class Hierarchy:
    @staticmethod
    def build(
        ids: list[str | int],
        weights: NDArray[np.float64],
        weight_count: int,
        links: _Indices,
        family_weights: NDArray[np.float64],
        families: Sequence[Sequence[int]],
        /,
    ) -> Hierarchy: ...
    @staticmethod
    def from_csr(
        count: int | None,
        offsets: NDArray[np.int64],
        members: _Indices,
        weights: NDArray[np.float64],
        weight_count: int,
        family_weights: NDArray[np.float64],
        /,
    ) -> Hierarchy: ...
    @staticmethod
    def read(path: _Path, reading: Reading, threads: int, warnings: list[str], /) -> Hierarchy: ...
    def constrained(
        self, rows: Sequence[tuple[int, int, str, _Labels, _Labels, _Labels]], /
    ) -> Hierarchy: ...
    def read_constraints(
        self, path: _Path, reading: Reading, warnings: list[str], /
    ) -> Hierarchy: ...
    def write(self, path: _Path, /) -> None: ...
    def __len__(self) -> int: ...
    def names(self) -> list[str]: ...
    def weight_count(self) -> int: ...
    def weights(self) -> NDArray[np.float64]: ...
    def parents(self) -> list[int]: ...

class Machine:
    @staticmethod
    def uniform(nodes: int, /) -> Machine: ...
    @staticmethod
    def build(rows: Sequence[_NodeRow], /) -> Machine: ...
    @staticmethod
    def read(path: _Path, reading: Reading, warnings: list[str], /) -> Machine: ...
    def __len__(self) -> int: ...
    def node(self, position: int, /) -> _NodeRow: ...

class Problem:
    def __init__(
        self,
        hierarchy: Hierarchy,
        machine: Machine,
        objective: int,
        imbalance: float,
        min_load: float,
        connected: bool,
        effort: int,
        seed: int,
        threads: int,
        /,
    ) -> None: ...
    def hierarchy(self) -> Hierarchy: ...
    def plan(self) -> _Indices: ...
    def replan(self, old: _Indices, max_moved: float, /) -> _Indices: ...
    def moved_weight(self, old: _Indices, now: _Indices, /) -> float: ...
    def score(self, node_of: _Indices, /) -> dict[str, Any]: ...
    def read_plan(self, path: _Path, reading: Reading, warnings: list[str], /) -> _Indices: ...
    def read_old_plan(self, path: _Path, reading: Reading, warnings: list[str], /) -> _Indices: ...
    def write_plan(self, path: _Path, node_of: _Indices, raw_ids: bool, /) -> None: ...
    def write_report(self, path: _Path, node_of: _Indices, title: str, /) -> None: ...

def sum_columns(values: NDArray[Any], out: NDArray[Any], threads: int, /) -> None: ...
def weighted_entities(hierarchy: Hierarchy, /) -> NDArray[np.int32]: ...
def reduce_rows(
    hierarchy: Hierarchy,
    entities: NDArray[np.int32],
    values: NDArray[Any],
    op: int,
    over_subtrees: bool,
    tops: NDArray[np.int32],
    out: NDArray[Any],
    threads: int,
    /,
) -> None: ...
