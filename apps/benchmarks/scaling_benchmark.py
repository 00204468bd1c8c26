"""Measures what ten times the input costs, for hierarchies of extreme shapes.

    python3 apps/benchmarks/scaling_benchmark.py [--entities 100000] [--formats csv dot graphml dag]

It times whole processes of `kinplace plan`, on each shape with that many entities and with ten
times as many. It fails if the larger takes over 15 times the time or 11 times the memory.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

MOST_TIME, MOST_MEMORY = 15, 11

Links = Iterator[tuple[int, int]]  # parent, child


def wide(count: int) -> Links:
    """Makes one entity the parent of all others."""
    return ((0, child) for child in range(1, count))


def deep(count: int) -> Links:
    """Links all entities in one chain."""
    return ((child - 1, child) for child in range(1, count))


def comb(count: int) -> Links:
    """Makes a chain with a leaf at every step."""
    return (((child - 1) // 2 * 2, child) for child in range(1, count))


def sink(count: int) -> Links:
    """Makes one entity the child of all others."""
    return ((parent, count - 1) for parent in range(count - 1))


def fork_join(count: int) -> Links:
    """Makes the first entity the parent, and the last the child, of all between."""
    for middle in range(1, count - 1):
        yield from ((0, middle), (middle, count - 1))


def shared_child(count: int) -> Links:
    """Every parent has a child of its own, and one that all share."""
    for parent in range(0, count - 2, 2):
        yield from ((parent, parent + 1), (parent, count - 1))


def four_parents(count: int) -> Links:
    """Every entity has four parents among the hundred before it."""
    rng = random.Random(1)
    for child in range(1, count):
        yield from ((rng.randrange(max(0, child - 100), child), child) for _ in range(4))


SHAPES = {
    shape.__name__: shape
    for shape in (wide, deep, comb, sink, fork_join, shared_child, four_parents)
}


def as_csv(count: int, links: Links) -> Iterable[str]:
    roots = set(range(count))
    yield "id,parent\n"
    for parent, child in links:
        roots.discard(child)
        yield f"e{child},e{parent}\n"
    yield from (f"e{root},\n" for root in sorted(roots))


def as_dot(_count: int, links: Links) -> Iterable[str]:
    yield "digraph {\n"
    yield from (f"e{parent} -> e{child}\n" for parent, child in links)
    yield "}\n"


def as_graphml(count: int, links: Links) -> Iterable[str]:
    yield "<graphml><graph>\n"
    yield from (f'<node id="e{entity}"/>\n' for entity in range(count))
    yield from (f'<edge source="e{parent}" target="e{child}"/>\n' for parent, child in links)
    yield "</graph></graphml>\n"


def as_dag(count: int, links: Links) -> Iterable[str]:
    yield from (f"JOB e{entity} job.sub\n" for entity in range(count))
    yield from (f"PARENT e{parent} CHILD e{child}\n" for parent, child in links)


FORMATS: dict[str, Callable[[int, Links], Iterable[str]]] = {
    "csv": as_csv,
    "dot": as_dot,
    "graphml": as_graphml,
    "dag": as_dag,
}


def measure(path: Path, objective: str, options: argparse.Namespace) -> tuple[float, float]:
    """Returns the least seconds and peak megabytes over the runs. A timeout counts as infinite."""
    peak = path.with_name("peak")
    command = ["time", "-qf", "%M", "-o", peak, "timeout", options.timeout, options.kinplace]
    command += ["plan", path, "--nodes", options.nodes, "--objective", objective]
    runs = []
    for _ in range(options.repeats):
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        runs.append((time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6))
        if done.returncode == 124:
            return float("inf"), runs[-1][1]
        if done.returncode != 0:
            sys.exit(done.stderr)
    return min(seconds for seconds, _ in runs), min(megabytes for _, megabytes in runs)


def compare(shape: str, extension: str, folder: Path, options: argparse.Namespace) -> bool:
    """Prints a row for each objective, and returns whether all meet the goal."""
    paths = []
    for count in (options.entities, 10 * options.entities):
        paths.append(folder / f"{count}.{extension}")
        with paths[-1].open("w", encoding="utf-8") as file:
            file.writelines(FORMATS[extension](count, SHAPES[shape](count)))
    verdicts = []
    for objective in options.objectives:
        (seconds, megabytes), (longer, larger) = (measure(p, objective, options) for p in paths)
        verdicts.append(longer / seconds <= MOST_TIME and larger / megabytes <= MOST_MEMORY)
        print(
            f"{shape:13} {extension:8} {objective:9} {seconds:7.3f} {longer:7.3f} "
            f"{longer / seconds:6.1f} {megabytes:6.0f} {larger:6.0f} {larger / megabytes:6.1f}"
            + ("" if verdicts[-1] else "  missed"),
            flush=True,
        )
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kinplace", default=Path(__file__).parents[2] / "build/bin/kinplace")
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--nodes", type=int, default=64)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=["csv"])
    parser.add_argument("--objectives", nargs="+", default=["siblings", "traffic"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one run")
    options = parser.parse_args()
    print(f"{'shape':13} format   objective seconds    x 10  ratio     MB   x 10  ratio")
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [
            compare(shape, extension, Path(folder), options)
            for shape in options.shapes
            for extension in options.formats
        ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
