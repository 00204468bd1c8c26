"""Seeded hierarchies of any size, for a benchmark that needs no downloads."""

import random
from collections.abc import Iterator
from pathlib import Path

Row = tuple[int, int | str, int]  # id, parent, weight


def taxonomy(count: int, rng: random.Random) -> Iterator[Row]:
    """A tree grown by preferential attachment: most families are small, and a few are huge."""
    parents = [0]
    yield 0, "", 1
    for entity in range(1, count):
        earlier = rng.randrange(entity)
        parents.append(parents[earlier] if rng.random() < 0.8 else earlier)
        yield entity, parents[-1], 1


def octree(count: int, rng: random.Random) -> Iterator[Row]:
    """An adaptive mesh: random leaves are refined into eight cells of uneven cost."""
    leaves = [0]
    yield 0, "", 1
    for first in range(1, count, 8):
        at = rng.randrange(len(leaves))
        leaves[at], leaves[-1] = leaves[-1], leaves[at]
        parent = leaves.pop()
        for entity in range(first, min(first + 8, count)):
            leaves.append(entity)
            yield entity, parent, rng.randint(1, 20)


def ontology(count: int, rng: random.Random) -> Iterator[Row]:
    """Several parents: a tree of fan-out four, with further links that are mostly to near kin."""
    yield 0, "", 1
    for entity in range(1, count):
        parent = (entity - 1) // 4
        yield entity, parent, 1
        while rng.random() < 0.35:
            other = parent + rng.choice((-1, 1)) * int(rng.paretovariate(0.6))
            if 0 <= other < entity:
                yield entity, other, 1


def generate_inputs(folder: Path, count: int) -> list[Path]:
    paths = []
    for shape in (taxonomy, octree, ontology):
        paths.append(folder / f"{shape.__name__}_{count}.csv")
        with paths[-1].open("w", encoding="utf-8") as file:
            file.write("id,parent,weight\n")
            file.writelines(f"{a},{b},{c}\n" for a, b, c in shape(count, random.Random(1)))
    return paths
