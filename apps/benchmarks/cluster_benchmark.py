#!/usr/bin/env python3
"""Measure what constraints cost in time, and how much replanning moves.

    cluster_benchmark.py constraints HIERARCHY.csv --nodes 7 63
    cluster_benchmark.py replanning HIERARCHY.csv ... --nodes 16

A hierarchy is a plain `id,parent,weight` file. Each command prints a Markdown table.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OBJECTIVES = {"siblings": "splits", "traffic": "traffic"}
SPEEDS = (4, 2, 1)
GROUP_SIZE = 4
REPEATS = 3


def write_rows(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header + "\n")
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path


def read_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


@dataclass
class Bench:
    kinplace: Path
    scratch: Path

    def plan(self, *arguments: object) -> dict[str, Any]:
        """Returns the summary of a --strict plan, with the whole process's time as `wall`."""
        call = [str(word) for word in (self.kinplace, "plan", *arguments, "--strict", "--json")]
        start = time.perf_counter()
        summary: dict[str, Any] = json.loads(subprocess.check_output(call))
        return summary | {"wall": time.perf_counter() - start}

    def constraint_files(self, ids: list[str], nodes: int) -> dict[str, Path]:
        """Writes files that pin or group the same random 1% of the entities."""
        draw = random.Random(1)
        chosen = draw.sample(ids, len(ids) // 100)
        pins = [(entity, f"n{draw.randrange(nodes)}", "") for entity in chosen]
        groups = [(entity, "", f"g{at // GROUP_SIZE}") for at, entity in enumerate(chosen)]
        half = len(chosen) // 2
        kinds = {"pinned": pins, "grouped": groups, "both": pins[:half] + groups[half:]}
        return {
            kind: write_rows(self.scratch / f"{kind}.csv", "id,pin,together", rows)
            for kind, rows in kinds.items()
        }

    def time_constraints(self, hierarchy: Path, nodes: int) -> None:
        ids = list(dict.fromkeys(row[0] for row in read_rows(hierarchy)))
        speeds = ((f"n{node}", SPEEDS[node % len(SPEEDS)]) for node in range(nodes))
        machine = write_rows(self.scratch / "machine.csv", "node,speed", speeds)
        files = self.constraint_files(ids, nodes).values()
        for objective, cost in OBJECTIVES.items():
            free = (hierarchy, "--machine", machine, "--objective", objective)
            calls = [free, *((*free, "--constraints", file) for file in files)]
            rounds = [[self.plan(*call) for call in calls] for _ in range(REPEATS)]
            walls = [statistics.median(r[at]["wall"] for r in rounds) for at in range(len(calls))]
            cells = (
                f"{summary[cost]:,} ({wall / walls[0]:.1f})"
                for summary, wall in zip(rounds[0][1:], walls[1:], strict=True)
            )
            first = f"{rounds[0][0][cost]:,} ({walls[0]:.2f} s)"
            print_row(hierarchy.stem, f"{nodes:,}", objective, first, *cells)

    def count_moves(self, hierarchy: Path, nodes: int) -> None:
        rows = read_rows(hierarchy)
        draw = random.Random(2)
        before = {entity: float(weight) for entity, _, weight in rows}
        after = {e: weight * (2 if draw.random() < 0.1 else 1) for e, weight in before.items()}
        changed_rows = ((entity, parent, after[entity]) for entity, parent, _ in rows)
        changed = write_rows(self.scratch / "changed.csv", "id,parent,weight", changed_rows)
        old, new = self.scratch / "old.csv", self.scratch / "new.csv"
        for objective in OBJECTIVES:
            flags = ("--objective", objective, "--nodes")
            self.plan(hierarchy, *flags, nodes, "-o", old)
            grown = self.plan(hierarchy, *flags, nodes + 1, "--from", old)
            mended = self.plan(changed, *flags, nodes, "--from", old)
            fresh = self.plan(changed, *flags, nodes, "-o", new)
            pairs = zip(read_rows(old), read_rows(new), strict=True)
            fresh_moved = sum(after[was[0]] for was, now in pairs if was != now)
            total = sum(after.values())
            print_row(
                hierarchy.stem,
                nodes,
                objective,
                f"{grown['moved_weight'] / sum(before.values()) * (nodes + 1):.2f}",
                f"{mended['moved_weight'] / total:.1%} ({fresh_moved / total:.0%})",
                f"{mended['traffic']:,} ({fresh['traffic']:,})",
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=["constraints", "replanning"])
    parser.add_argument("hierarchies", type=Path, nargs="+")
    parser.add_argument("--nodes", type=int, nargs="+", required=True)
    parser.add_argument("--kinplace", type=Path, default=Path("build/bin/kinplace"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.kinplace.resolve(), Path(scratch))
        if args.command == "constraints":
            measure, columns = bench.time_constraints, ["Free", "Pinned", "Grouped", "Both"]
        else:
            measure, columns = bench.count_moves, ["One more node", "Moved", "Traffic"]
        print_header("Input", "Nodes", "Objective", *columns)
        for hierarchy in args.hierarchies:
            for nodes in args.nodes:
                measure(hierarchy, nodes)


if __name__ == "__main__":
    main()
