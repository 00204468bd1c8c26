"""Hard constraints."""

from dataclasses import dataclass

from ._arguments import Labels, labels, whole
from ._errors import InputError


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """The hard constraints on one entity. Labels and tags are one string or several."""

    memory: int = 0
    """The bytes of its node's memory that the entity uses."""
    pin: str | int | None = None
    """The node that the entity must be on, by name or number, or else the name of a host."""
    together: Labels = ()
    """Entities that share a label are on one node."""
    apart: Labels = ()
    """Entities that share a label are on different hosts."""
    needs: Labels = ()
    """The tags that the entity's node must have. A node with a GPU has the tag "gpu"."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "memory", whole("memory", self.memory, bits=62))
        if self.pin == "":
            raise InputError("pin is empty; give a node, or None")
        if not isinstance(self.pin, str | None):
            object.__setattr__(self, "pin", whole("pin", self.pin))
        for kind in ("together", "apart", "needs"):
            object.__setattr__(self, kind, labels(kind, getattr(self, kind)))
