"""NetworkX's graphs."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from .._arguments import choice, labels
from .._errors import InputError, warn
from .._ids import Positions, as_id

Arrows: TypeAlias = Literal["to_children", "to_parents"]
CONSTRAINTS = ("memory", "pin", "together", "apart", "needs")


class Parts(NamedTuple):
    """The arguments of Hierarchy._build."""

    positions: Positions
    links: NDArray[np.int32]
    weights: list[list[float]] | None
    family_weights: list[float] | None
    families: list[list[int]]
    parentless_weights: list[float] | None


def graph_parts(
    graph: Any, arrows: Arrows | None, weight: str | Sequence[str] | None, edge_weight: str | None
) -> Parts:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"this {type(graph).__name__} is no graph of NetworkX")
    positions = _positions(graph)
    nodes = [attributes for _, attributes in graph.nodes(data=True)]
    edges = [attributes for *_, attributes in graph.edges(data=True)]
    if found := [name for name in CONSTRAINTS if any(name in node for node in nodes)]:
        warn(f"the nodes' attribute {found[0]!r} is ignored; pass constraints= when you plan")
    names = () if weight is None else labels("weight", weight)
    columns = [_attribute("node", nodes, name) for name in names]
    weights = [list(row) for row in zip(*columns, strict=True)] or None
    position = {node: at for at, node in enumerate(graph)}
    ends = [[position[start], position[end]] for start, end in graph.edges()]

    if graph.is_directed():
        links = _links(ends, arrows)
        if edge_weight is not None and any(edge_weight in edge for edge in edges):
            raise InputError(
                f"a link cannot have the weight {edge_weight!r}; give its parent the attribute "
                "'family_weight', pass graph.to_undirected(), or say edge_weight=None"
            )
        family_weights = [node.get("family_weight", 1) for node in nodes]
        return Parts(positions, links, weights, family_weights, [], None)
    if arrows is not None:
        raise InputError("the graph is undirected; leave out `arrows`")
    edge_weights = None if edge_weight is None else _attribute("edge", edges, edge_weight)
    return Parts(positions, np.empty((0, 2), np.int32), weights, None, ends, edge_weights)


def _positions(graph: Any) -> Positions:
    try:
        return Positions([as_id(node) for node in graph])
    except InputError as error:
        raise InputError(f"{error}, as networkx.convert_node_labels_to_integers does") from None


def _attribute(kind: str, holders: list[dict[str, Any]], name: str) -> list[float]:
    """Returns each holder's attribute, or 1. A name that the user chose must be found."""
    if name != "weight" and holders and not any(name in holder for holder in holders):
        raise InputError(f"no {kind} of the graph has the attribute {name!r}")
    return [holder.get(name, 1) for holder in holders]


def _links(ends: list[list[int]], arrows: Arrows | None) -> NDArray[np.int32]:
    if arrows is None:
        raise InputError(
            "the graph's arrows may point to children or to parents; use Hierarchy.from_networkx "
            'with arrows="to_children" or "to_parents", or pass graph.to_undirected()'
        )
    choice("arrows", arrows, get_args(Arrows))
    pairs = np.array(ends, np.int32).reshape(-1, 2)
    return pairs if arrows == "to_parents" else pairs[:, ::-1]
