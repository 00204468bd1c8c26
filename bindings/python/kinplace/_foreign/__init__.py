"""Converts the objects of SciPy, NetworkX and pandas, without importing any of them."""

import re
from typing import Any, Literal, Protocol, TypeAlias


class SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


class Graph(Protocol):
    def is_multigraph(self) -> bool: ...


class Frame(Protocol):
    def itertuples(self) -> Any: ...


Foreign: TypeAlias = SparseMatrix | Graph | Frame

# The titles that a hierarchy CSV file may give its weights.
_WEIGHT_TITLE = re.compile("weights?|cost|load|work|workload|runtime|duration|size")


def constructor_for(given: Any) -> Literal["from_sparse", "from_networkx", "from_frame"] | None:
    """Names the method of Hierarchy that takes `given`, unless that is a plain list of links."""
    if hasattr(given, "tocsr"):
        return "from_sparse"
    if hasattr(given, "is_multigraph"):
        return "from_networkx"
    if hasattr(given, "itertuples") and not _lists_links(given):
        return "from_frame"
    return None


def has_csv_titles(given: Any) -> bool:
    """Tells whether `given` is a frame with the two columns that a hierarchy CSV file needs."""
    return hasattr(given, "itertuples") and {"id", "parent"} <= set(given.columns)


def _lists_links(frame: Any) -> bool:
    """Tells whether a frame has two columns, whose titles allow them to be child and parent."""
    titles = [str(title).lower() for title in frame.columns]
    if len(titles) != 2 or (frame.index.name == "id" and "id" not in titles):
        return False
    first, second = titles
    is_reversed = first.startswith("parent") or second.startswith("child") or second == "id"
    return not (is_reversed or _WEIGHT_TITLE.fullmatch(second))
