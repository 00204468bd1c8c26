"""Hard constraints."""

from dataclasses import dataclass

from ._arguments import Labels, labels, whole
from ._errors import InputError


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What every plan must do for one entity. Labels and tags are a string, or several."""

    memory: int = 0
    """Bytes that it takes of its node's memory."""
    pin: str | int | None = None
    """The name of its node or else of its host, or its node's number."""
    together: Labels = ()
    """Entities that share a label are on one node."""
    apart: Labels = ()
    """Entities that share a label are on different hosts."""
    needs: Labels = ()
    """Tags that its node has. A node with a GPU has the tag "gpu"."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "memory", whole("memory", self.memory, bits=62))
        if self.pin == "":
            raise InputError("pin is empty; give a node, or None")
        if not isinstance(self.pin, str | None):
            object.__setattr__(self, "pin", whole("pin", self.pin))
        for kind in ("together", "apart", "needs"):
            object.__setattr__(self, kind, labels(kind, getattr(self, kind)))
