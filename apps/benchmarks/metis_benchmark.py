#!/usr/bin/env python3
"""Runs gpmetis, mpmetis and gmsh as they are, and with libkinplace_metis.so preloaded.

Cuts and loads are counted here from the files that the programs write. Times are those of the
whole commands, which take turns.
"""

import argparse
import ctypes
import ctypes.util
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

# The shapes that gmsh meshes, with their dimension and element size.
SHAPES = {
    "plate": (2, 0.016, "Rectangle(1) = {0, 0, 0, 3, 2}; Disk(2) = {1, 0.8, 0, 0.5, 0.3};"),
    "block": (3, 0.06, "Box(1) = {0, 0, 0, 3, 1, 1}; Cylinder(2) = {1, 0.5, 0, 0, 0, 1, 0.3};"),
}


@dataclass
class Graph:
    """Each edge is listed from both ends. `weights` has a column for each weight."""

    starts: Numbers
    ends: Numbers
    edge_weights: Numbers
    weights: Numbers

    def score(self, parts: Numbers, count: int) -> tuple[int, float, bool]:
        """Returns the cut, the imbalance, and whether no whole loads could be more even."""
        if len(parts) != len(self.weights) or set(parts) != set(range(count)):
            raise SystemExit("A partition leaves out vertices or parts.")
        cut = int(self.edge_weights[parts[self.starts] < parts[self.ends]].sum())
        heaviest = np.array([np.bincount(parts, column).max() for column in self.weights.T])
        shares = self.weights.sum(axis=0) / count
        return cut, float(max(heaviest / shares)), bool(all(heaviest <= np.ceil(shares)))


@dataclass
class Case:
    """Each function takes the number of parts, and `command` also a seed."""

    name: str
    program: str
    tolerance: Callable[[int], float]
    command: Callable[[int, int], list[str]]
    result: Callable[[int], tuple[Graph, Numbers]]


def rows_of(path: Path) -> list[list[int]]:
    lines = path.read_text().splitlines()
    return [list(map(int, line.split())) for line in lines if not line.startswith("%")]


def read_graph(path: Path) -> Graph:
    header, *rows = rows_of(path)
    vertices, _, flags, count = header + [0, 0, 0, 1][len(header) :]
    first = flags // 100
    after = first + count * (flags // 10 % 10)
    step = 1 + flags % 10
    rows = rows[:vertices]
    ends = [row[after::step] for row in rows]
    starts = np.repeat(np.arange(vertices), [len(row) for row in ends])
    edge_weights = [weight for row in rows for weight in row[after + 1 :: 2]] if step == 2 else 1
    return Graph(
        starts,
        np.array([end - 1 for row in ends for end in row]),
        np.broadcast_to(edge_weights, starts.shape),
        np.array([row[first:after] or [1] for row in rows]),
    )


def dual_graph(elements: list[list[int]], common: int) -> Graph:
    """Asks METIS, whose indices must have 32 bits, for the graph of the elements."""

    def array(*values: int) -> ctypes.Array[ctypes.c_int32]:
        return (ctypes.c_int32 * len(values))(*values)

    nodes = [node - 1 for element in elements for node in element]
    offsets, ends = ctypes.POINTER(ctypes.c_int32)(), ctypes.POINTER(ctypes.c_int32)()
    ctypes.CDLL(ctypes.util.find_library("metis")).METIS_MeshToDual(
        *(array(len(elements)), array(max(nodes) + 1)),
        *(array(0, *np.cumsum([len(element) for element in elements])), array(*nodes)),
        *(array(common), array(0), ctypes.byref(offsets), ctypes.byref(ends)),
    )
    degrees = np.diff(np.ctypeslib.as_array(offsets, [len(elements) + 1]))
    starts = np.repeat(np.arange(len(elements)), degrees)
    neighbours = np.ctypeslib.as_array(ends, starts.shape).astype(np.int64)
    return Graph(starts, neighbours, np.ones_like(starts), np.ones((len(elements), 1), np.int64))


def metis_case(path: Path, graph: Graph, tolerance: float, words: str) -> Case:
    suffix = "part" if words.startswith("gpmetis") else "epart"
    return Case(
        path.name,
        words,
        lambda _: tolerance,
        lambda count, seed: [*words.split(), f"-seed={seed}", str(path), str(count)],
        lambda count: (graph, np.loadtxt(f"{path}.{suffix}.{count}", np.int64)),
    )


def file_cases(path: Path) -> Iterator[Case]:
    if path.suffix == ".mesh":
        elements = rows_of(path)[1:]
        for common in (1, len(elements[0]) - 1):
            yield metis_case(path, dual_graph(elements, common), 1.03, f"mpmetis -ncommon={common}")
    else:
        graph = read_graph(path)
        yield metis_case(path, graph, 1.03, "gpmetis")
        tolerance = 1.001 if graph.weights.shape[1] == 1 else 1.01
        yield metis_case(path, graph, tolerance, "gpmetis -ptype=rb")


def simplices(path: Path, dimension: int) -> list[list[int]]:
    """Returns the rows of a file of gmsh's format 2 that are triangles or tetrahedra."""
    lines = path.read_text().split("$Elements\n")[1].split("$EndElements")[0].splitlines()
    rows = (list(map(int, line.split())) for line in lines[1:])
    return [row for row in rows if row[1] == {2: 2, 3: 4}[dimension]]


def shape_cases(shape: str, folder: Path) -> Iterator[Case]:
    dimension, size, solids = SHAPES[shape]
    kind = {2: "Surface", 3: "Volume"}[dimension]
    source, mesh, result = (folder / f"{shape}{end}" for end in (".geo", ".msh", "-parts.msh"))
    source.write_text(
        f'SetFactory("OpenCASCADE"); {solids} Mesh.MeshSizeMax = {size};\n'
        f"BooleanDifference{{{kind}{{1}}; Delete;}}{{{kind}{{2}}; Delete;}}\n"
    )
    gmsh = ["gmsh", "-v", "2", "-format", "msh2"]
    subprocess.run([*gmsh, f"-{dimension}", source, "-o", mesh], check=True)

    elements = [row[-dimension - 1 :] for row in simplices(mesh, dimension)]

    def read_result(_: int) -> tuple[Graph, Numbers]:
        """gmsh numbers the nodes anew, so the graph is made from its result."""
        rows = simplices(result, dimension)
        if len(rows) != len(elements):
            raise SystemExit("The partitioned mesh has other elements.")
        graph = dual_graph([row[-dimension - 1 :] for row in rows], dimension)
        return graph, np.array([row[6] - 1 for row in rows])

    yield Case(
        mesh.name,
        "gmsh -part",
        lambda count: 1.001 if count <= 8 else 1.03,  # it makes few parts by recursive bisection
        lambda count, _: [*gmsh, str(mesh), "-part", str(count), "-save", "-o", str(result)],
        read_result,
    )
    for_metis = mesh.with_suffix(".mesh")
    rows = [[len(elements)], *elements]
    for_metis.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    yield from file_cases(for_metis)


def compare(case: Case, count: int, library: Path, seeds: int) -> tuple[float, float]:
    """Prints a row of the table, and returns the ratios of the mean cuts and the median times."""
    runs: list[list[tuple[int, float, bool, float]]] = [[], []]
    for seed in range(1, seeds + 1):
        for side, preload in zip(runs, ("", str(library)), strict=True):
            env = {**os.environ, "LD_PRELOAD": preload}
            start = time.perf_counter()
            subprocess.run(case.command(count, seed), env=env, check=True, capture_output=True)
            seconds = time.perf_counter() - start
            graph, parts = case.result(count)
            side.append((*graph.score(parts, count), seconds))
    cuts = [statistics.mean(run[0] for run in side) for side in runs]
    times = [statistics.median(run[3] for run in side) for side in runs]
    balance = [
        f"{max(run[1] for run in side):.4f}"
        + (
            ""
            if all(run[1] <= case.tolerance(count) + 1e-9 or run[2] for run in side)
            else " missed"
        )
        for side in runs
    ]
    cut, slowdown = cuts[1] / cuts[0], times[1] / times[0]
    print(
        f"| {case.program} | {case.name} | {count} | {cuts[0]:.0f} | {cut:.3f} | {times[0]:.3f} "
        f"| {slowdown:.2f} | {balance[0]} | {balance[1]} |",
        flush=True,
    )
    return cut, slowdown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, help="METIS's graphs, and *.mesh")
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--parts", nargs="+", type=int, default=[8, 64])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--library", type=Path, default=Path("build/lib/libkinplace_metis.so"))
    options = parser.parse_args()
    library = options.library.resolve(strict=True)
    print("| Program | Input | Parts | METIS's cut | Ratio | METIS's seconds | Ratio ", end="")
    print("| METIS's imbalance | Ours |\n|---|---|--:|--:|--:|--:|--:|--:|--:|")
    ratios: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        cases = [file_cases(Path(shutil.copy(path, folder))) for path in options.inputs]
        cases += [shape_cases(shape, Path(folder)) for shape in options.shapes]
        for case in (case for some in cases for case in some):
            ratios.setdefault(case.program.split(" -ncommon")[0], []).extend(
                compare(case, count, library, options.seeds) for count in options.parts
            )
    for program, pairs in ratios.items():
        cut, slowdown = (statistics.geometric_mean(column) for column in zip(*pairs, strict=True))
        print(f"{program}: {cut:.3f} of the cut in {slowdown:.2f} times the time")


if __name__ == "__main__":
    main()
