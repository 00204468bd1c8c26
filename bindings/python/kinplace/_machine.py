"""The nodes that a plan places entities on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import Any, TypeAlias

from . import _core, _pickles
from ._arguments import Labels, Path, Reading, labels, real, whole
from ._errors import InputError, with_warnings


@dataclass(frozen=True)
class Node:
    """One unit of placement, which one MPI rank runs."""

    name: str
    _: KW_ONLY
    speed: float = 1
    """The node's relative speed. Its share of the load is proportional to this."""
    memory: int | None = None
    """The bytes of memory for this node alone, or None for no limit."""
    gpus: int = 0
    host: str | None = None
    """The host that the node is on. By default the node is a host of its own."""
    tags: Labels = ()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"a node's name is {self.name!r}; give a str")
        object.__setattr__(self, "speed", real("speed", self.speed))
        if self.memory is not None:
            object.__setattr__(self, "memory", whole("memory", self.memory, bits=62))
        object.__setattr__(self, "gpus", whole("gpus", self.gpus))
        object.__setattr__(self, "tags", labels("tags", self.tags))


class Machine:
    """An immutable list of nodes. A count gives equal nodes named "0", "1" and so on."""

    _is_uniform = False

    def __init__(self, nodes: int | Iterable[Node | str]) -> None:
        if isinstance(nodes, str):
            raise InputError(f"{nodes!r} is no list of nodes; Machine.read takes a file's name")
        if not isinstance(nodes, Iterable):
            self._core = _core.Machine.uniform(whole("the count of nodes", nodes))
            self._is_uniform = True
            return
        given = [node if isinstance(node, Node) else Node(node) for node in nodes]
        self._core = _core.Machine.build(
            [(n.name, n.speed, n.memory, n.gpus, n.host or "", tuple(n.tags)) for n in given]
        )

    @classmethod
    def read(
        cls, path: Path, *, encoding: str = "", decimal: str = "", literal: bool = False
    ) -> Machine:
        """Reads a CSV file, a hostfile, Slurm's node list or a host list, as `--machine` does."""
        reading = Reading(encoding=encoding, decimal=decimal, literal=literal)
        machine = cls.__new__(cls)
        machine._core = with_warnings(lambda warnings: _core.Machine.read(path, reading, warnings))
        return machine

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """The machine's nodes. Node i is run by MPI rank i."""
        rows = map(self._core.node, range(len(self)))
        return tuple(
            Node(name, speed=speed, memory=memory, gpus=gpus, host=host or None, tags=tags)
            for name, speed, memory, gpus, host, tags in rows
        )

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        return f"<kinplace.Machine of {len(self)} nodes>"

    def __getstate__(self) -> dict[str, Any]:
        if self._is_uniform:
            return _pickles.state(count=len(self))
        return _pickles.state(nodes=[asdict(node) for node in self.nodes])

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.require_known(state)
        nodes = state["count"] if "count" in state else [Node(**node) for node in state["nodes"]]
        Machine.__init__(self, nodes)


MachineLike: TypeAlias = Machine | int | Iterable[Node | str] | Path


def as_machine(machine: MachineLike) -> Machine:
    if isinstance(machine, Machine):
        return machine
    return Machine.read(machine) if isinstance(machine, str | PathLike) else Machine(machine)
