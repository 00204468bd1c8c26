#!/usr/bin/env python3
"""Times `kinplace-run jobs` beside a HEFT schedule, GNU parallel and xargs, as Markdown tables."""

import argparse
import bisect
import csv
import graphlib
import json
import lzma
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Parents = dict[str, list[str]]
Weights = dict[str, float]


def read_workflow(path: Path) -> tuple[Parents, Weights]:
    parents: Parents = {}
    weights: Weights = {}
    with lzma.open(path, "rt") if path.suffix == ".xz" else path.open() as file:
        for row in csv.DictReader(file):
            parents.setdefault(row["id"], []).extend(filter(None, [row["parent"]]))
            weights[row["id"]] = float(row["weight"] or weights.get(row["id"], 1))
    return parents, weights


def first_gap(busy: list[tuple[float, float]], ready: float, length: float) -> float:
    """Returns the earliest start from `ready` on that fits between a node's busy intervals."""
    for start, end in busy:
        if ready + length <= start:
            break
        ready = max(ready, end)
    return ready


def heft_length(parents: Parents, weights: Weights, nodes: int) -> float:
    """Returns the makespan of HEFT (Topcuoglu, Hariri and Wu, 2002) on equal nodes with no
    transfers: in order of falling upward rank, each job takes the gap where it ends soonest."""
    order = list(graphlib.TopologicalSorter(parents).static_order())
    upward = dict(weights)
    for job in reversed(order):
        for parent in parents[job]:
            upward[parent] = max(upward[parent], weights[parent] + upward[job])
    schedules: list[list[tuple[float, float]]] = [[] for _ in range(nodes)]
    ends: Weights = {}
    for job in sorted(order, key=lambda job: -upward[job]):
        ready = max((ends[parent] for parent in parents[job]), default=0)
        start, node = min(
            (first_gap(busy, ready, weights[job]), node) for node, busy in enumerate(schedules)
        )
        ends[job] = start + weights[job]
        bisect.insort(schedules[node], (start, ends[job]))
    return max(ends.values())


def timed(line: str, folder: Path) -> tuple[float, str]:
    """Runs a shell line, and returns its seconds and its output."""
    environment = os.environ | {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    }
    start = time.perf_counter()
    done = subprocess.run(
        line, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(f"failed: {line}\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def jobs_line(build: Path, ranks: int | None) -> str:
    program = shlex.quote(str(build.resolve() / "bin/kinplace-run"))
    launcher = f"mpirun --oversubscribe -n {ranks} " if ranks else ""
    return f"{launcher}{program} jobs --json"


def write_sleeps(path: Path, parents: Parents, given: Weights, seconds: Weights) -> None:
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "parent", "weight", "command"])
        for job, its_parents in parents.items():
            for parent in its_parents or [""]:
                rows.writerow([job, parent, f"{given[job]:.3f}", f"sleep {seconds[job]:.6f}"])


def replay(arguments: argparse.Namespace, folder: Path) -> Iterator[str]:
    yield "| Workflow | Jobs | Weights | Whole process / HEFT | `run` phase / HEFT |"
    yield "|---|---:|---|---:|---:|"
    for path in arguments.workflows:
        parents, weights = read_workflow(path)
        scale = arguments.seconds / heft_length(parents, weights, arguments.ranks)
        seconds = {job: weight * scale for job, weight in weights.items()}
        for seed in range(arguments.seeds + 1):
            draw = random.Random(seed).uniform
            given = {job: w * 3 ** draw(-1, 1) for job, w in weights.items()} if seed else weights
            write_sleeps(folder / "sleeps.csv", parents, given, seconds)
            whole, out = timed(f"{jobs_line(arguments.build, arguments.ranks)} sleeps.csv", folder)
            report = json.loads(out)
            yield (
                f"| {path.name.split('.')[0]} | {report['succeeded']:,} "
                f"| {f'wrong, seed {seed}' if seed else 'right'} | {whole / arguments.seconds:.3f} "
                f"| {report['seconds']['run'] / arguments.seconds:.3f} |"
            )


def trivial(arguments: argparse.Namespace, folder: Path) -> Iterator[str]:
    count, ranks = arguments.jobs, arguments.ranks
    ours, array = jobs_line(arguments.build, ranks), f"--array 1-{count} -- /bin/true {{}}"
    alone = jobs_line(arguments.build, None)
    lines = {
        f"`xargs -P{ranks}`": f"seq {count} | xargs -n1 -P{ranks} /bin/true",
        "Kinplace": f"{ours} {array}",
        "Kinplace with `--journal`": f"{ours} --journal journal {array}",
        f"Kinplace with `--slots {ranks}` and no mpirun": f"{alone} --slots {ranks} {array}",
        "GNU parallel": f"seq {count} | parallel -j{ranks} /bin/true",
    }
    if not arguments.parallel:
        del lines["GNU parallel"]
    times: dict[str, list[float]] = {name: [] for name in lines}
    for _ in range(arguments.runs):
        for name, line in lines.items():
            times[name].append(timed(line, Path(tempfile.mkdtemp(dir=folder)))[0])
    yield "| Program | Seconds | Ratio |"
    yield "|---|---:|---:|"
    base = statistics.median(next(iter(times.values())))
    for name, each in times.items():
        median, spread = statistics.median(each), f"{min(each):.2f} to {max(each):.2f}"
        yield f"| {name} | {median:.2f} ({spread}) | {median / base:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("replay", help="run workflows as scaled sleeps")
    command.add_argument("workflows", nargs="+", type=Path, help="CSV with id,parent,weight")
    command.add_argument("--ranks", type=int, default=8)
    command.add_argument("--seconds", type=float, default=20, help="the HEFT schedule's length")
    command.add_argument("--seeds", type=int, default=2, help="runs with weights wrong by up to 3x")
    command.set_defaults(table=replay)

    command = commands.add_parser("trivial", help="run /bin/true many times")
    command.add_argument("--jobs", type=int, default=5000)
    command.add_argument("--ranks", type=int, default=2)
    command.add_argument("--runs", type=int, default=5, help="the table gives their median")
    command.add_argument("--parallel", action="store_true", help="time GNU parallel too")
    command.set_defaults(table=trivial)

    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for line in arguments.table(arguments, Path(folder)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
