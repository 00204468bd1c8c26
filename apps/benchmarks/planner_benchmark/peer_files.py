"""Writes a hierarchy in the form that suits each peer best."""

import math
from pathlib import Path

from inputs import Hierarchy

MOST_TOTAL_WEIGHT = 2**30  # both peers add weights in 32 bits


def whole_weights(weights: list[float]) -> list[int]:
    """Scaled by a power of ten until they are whole, and down again if their sum needs it."""
    distinct = set(weights)
    places = next((p for p in range(9) if all(round(w, p) == w for w in distinct)), 9)
    scale = min(10.0**places, MOST_TOTAL_WEIGHT / (math.fsum(weights) or 1))
    return [round(weight * scale) for weight in weights]


def write_lines(path: Path, lines: list[list[int]]) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(" ".join(map(str, line)) + "\n" for line in lines)


def write_hypergraph(hierarchy: Hierarchy, objective: str, path: Path) -> None:
    """A net for each family, so that connectivity - 1 is exactly the objective's first figure."""
    nets = []
    family_weights = whole_weights([family.weight for family in hierarchy.families])
    for family, weight in zip(hierarchy.families, family_weights, strict=True):
        pins = family.children
        if objective == "traffic" and family.parent is not None:
            pins = [family.parent, *pins]
        if len(pins) > 1 and weight > 0:
            nets.append([weight, *(pin + 1 for pin in pins)])
    weights = [[weight] for weight in whole_weights(hierarchy.weights)]
    write_lines(path, [[len(nets), len(weights), 11], *nets, *weights])


def write_graph(hierarchy: Hierarchy, path: Path) -> None:
    """An edge from each parent to each child. A family with no parent uses its first member."""
    neighbours: list[dict[int, int]] = [{} for _ in hierarchy.weights]
    family_weights = whole_weights([family.weight for family in hierarchy.families])
    for family, weight in zip(hierarchy.families, family_weights, strict=True):
        hub = family.children[0] if family.parent is None else family.parent
        for child in family.children:
            if child != hub and weight > 0:
                total = neighbours[hub].get(child, 0) + weight
                neighbours[hub][child] = neighbours[child][hub] = total

    # Weights of 1 are left out, which spares the peer's reader their time.
    weights = whole_weights(hierarchy.weights)
    weighs_vertices = any(weight != 1 for weight in weights)
    weighs_edges = any(weight != 1 for edges in neighbours for weight in edges.values())
    lines = [[len(weights), sum(map(len, neighbours)) // 2, 10 * weighs_vertices + weighs_edges]]
    for weight, edges in zip(weights, neighbours, strict=True):
        lines.append([weight] if weighs_vertices else [])
        for other, edge_weight in edges.items():
            lines[-1] += [other + 1, edge_weight] if weighs_edges else [other + 1]
    write_lines(path, lines)
