#!/usr/bin/env python3
"""Times whole commands of `kinplace-run reduce`, less MPI's start, and prints Markdown tables.

ranks    values and a matrix on one rank and on two, for hierarchies or a generated tree
shares   each rank's peak memory and CPU time, against those of a single rank
samples  200 columns of counts for 20,000 entities of a tree, beside DuckDB and Polars
dag      subtree sums of the weights where entities have several parents, beside DuckDB

Hierarchies need the columns id,parent,weight. It needs numpy, GNU time and a build, and the last
two tables need duckdb and polars. Every rank has one thread, and the peers have their default.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from reduce_benchmark import ROOT, WIDTH, output_of, write_tree

Words = Sequence[str | Path]

# Runs in front of a process, and appends its CPU seconds and peak KiB to the file $0.
MEASURE = 'exec env time -a -o "$0" -f "%U %S %M" "$@"'

# A peer is a Python program, which gets the hierarchy, the values and the result as arguments.
PEER = """import sys, time, {module}
hierarchy, values, result = sys.argv[1:]
start = time.perf_counter()
{body}
print(time.perf_counter() - start)"""

DUCKDB = """duckdb.sql(f'''
CREATE TABLE links AS SELECT id, parent FROM '{{hierarchy}}' WHERE parent IS NOT NULL;
CREATE TABLE given AS SELECT {columns} FROM '{{values}}';
COPY (WITH RECURSIVE above(id, top) AS (
        SELECT id, id FROM given
        {union} SELECT above.id, parent FROM above JOIN links ON links.id = top)
      SELECT top AS id, SUM(COLUMNS(given.* EXCLUDE id)) FROM above JOIN given USING (id)
      WHERE top IN (SELECT parent FROM links) GROUP BY top) TO '{{result}}' ''')"""

POLARS = """links = polars.read_csv(hierarchy, columns=["id", "parent"]).drop_nulls()
levels = [polars.read_csv(values)]
while len(levels[-1]):
    up = levels[-1].join(links, on="id").drop("id").rename({"parent": "id"})
    levels.append(up.group_by("id").sum())
sums = polars.concat(levels).join(links, left_on="id", right_on="parent", how="semi")
sums.group_by("id").sum().write_csv(result)"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float  # of the process that has most
    megabytes: float
    output: str


@dataclass
class Bench:
    program: Path
    folder: Path
    runs: int

    def measure(self, launcher: Words, command: Words) -> Run:
        figures = self.folder / "figures"
        figures.write_text("")
        start = time.perf_counter()
        output = output_of([*launcher, "sh", "-c", MEASURE, figures, *command])
        seconds = time.perf_counter() - start
        user, system, kibibytes = np.loadtxt(figures, ndmin=2).T
        return Run(seconds, max(user + system), max(kibibytes) * 1024 / 1e6, output)

    def reduce(self, ranks: int, *words: str | Path, program: Path | None = None) -> Run:
        """Subtracts the times of the same launch with nothing to do."""
        launcher = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "-n", str(ranks)]
        program = program or self.program
        idle = self.measure(launcher, [program, "--version"])
        flags = ["--json", "--device", "cpu", "--threads", "1"]
        run = self.measure(launcher, [program, "reduce", *words, *flags])
        run.seconds -= idle.seconds
        run.cpu_seconds -= idle.cpu_seconds
        return run

    def peer(self, module: str, body: str, *files: Path) -> Run:
        """Leaves out the start of Python and the import."""
        script = PEER.format(module=module, body=body)
        run = self.measure([], [sys.executable, "-c", script, *files])
        run.seconds = float(run.output.split()[-1])
        return run

    def in_turns(self, *contenders: Callable[[], Run]) -> list[Run]:
        """Returns each contender's run of median time."""
        rounds = [[contender() for contender in contenders] for _ in range(self.runs)]
        by_time = [sorted(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]
        return [runs[self.runs // 2] for runs in by_time]

    def with_matrix(self, hierarchy: Path, width: int = WIDTH) -> Words:
        """Writes values and a matrix for the hierarchy, and returns the arguments that use them."""
        entities = json.loads(output_of([self.program, "reduce", hierarchy, "--json"]))["entities"]
        values, times = self.folder / "x.npy", self.folder / "w.npy"
        random = np.random.default_rng(0)
        np.save(values, random.uniform(-1, 1, (entities, width)))
        np.save(times, random.uniform(-1, 1, (width, width)))
        os.sync()  # or the system would write these files while the first runs are timed
        return [hierarchy, "--values", values, "--times", times, "-o", self.folder / "y.npy"]


def compare_ranks(bench: Bench, hierarchy: Path, arguments: Any) -> str:
    job = bench.with_matrix(hierarchy, arguments.width)
    contenders = [lambda: bench.reduce(1, *job), lambda: bench.reduce(2, *job)]
    if arguments.other:
        contenders.append(lambda: bench.reduce(1, *job, program=arguments.other))
    one, two, *other = bench.in_turns(*contenders)
    return (
        f"{one.seconds:.2f} | {two.seconds:.2f} | {one.seconds / two.seconds:.2f} "
        f"| {json.loads(two.output)['planning']}" + "".join(f" | {o.seconds:.2f}" for o in other)
    )


def compare_shares(bench: Bench, hierarchy: Path, arguments: Any) -> str:
    job = bench.with_matrix(hierarchy, arguments.width)
    one, many = bench.in_turns(lambda: bench.reduce(1, *job), lambda: bench.reduce(8, *job))
    return (
        f"{one.megabytes:,.0f} | {many.megabytes:,.0f} ({many.megabytes / one.megabytes:.2f}) "
        f"| {one.cpu_seconds:.2f} | {many.cpu_seconds:.2f} "
        f"({many.cpu_seconds / one.cpu_seconds:.2f}) | {json.loads(many.output)['planning']}"
    )


def rows_not_zero(path: Path) -> dict[str, list[float]]:
    with path.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        return {row[0]: list(map(float, row[1:])) for row in rows if set(row[1:]) != {"0"}}


def against_peers(bench: Bench, hierarchy: Path, values: Path, peers: dict[str, str]) -> str:
    ours = bench.folder / "kinplace.csv"
    job: Words = [hierarchy, "--values", values, "--over", "subtree", "-o", ours]

    def peer(module: str) -> Callable[[], Run]:
        result = bench.folder / f"{module}.csv"
        return lambda: bench.peer(module, peers[module], hierarchy, values, result)

    runs = bench.in_turns(
        lambda: bench.reduce(1, *job), lambda: bench.reduce(2, *job), *map(peer, peers)
    )
    expected = rows_not_zero(ours)
    for module in peers:
        if rows_not_zero(bench.folder / f"{module}.csv") != expected:
            sys.exit(f"the result of {module} differs")
    return " | ".join(f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB" for run in runs)


def compare_samples(bench: Bench, hierarchy: Path, _arguments: Any) -> str:
    with hierarchy.open(newline="") as file:
        ids = list(dict.fromkeys(row["id"] for row in csv.DictReader(file)))
    random = np.random.default_rng(0)
    values = bench.folder / "samples.csv"
    with values.open("w", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["id", *(f"sample{column}" for column in range(200))])
        for at in random.choice(len(ids), min(len(ids), 20_000), replace=False):
            rows.writerow([ids[at], *random.geometric(0.01, 200).tolist()])
    peers = {"duckdb": DUCKDB.format(columns="*", union="UNION ALL"), "polars": POLARS}
    return against_peers(bench, hierarchy, values, peers)


def compare_dag(bench: Bench, hierarchy: Path, _arguments: Any) -> str:
    query = DUCKDB.format(columns="DISTINCT id, weight", union="UNION")
    return against_peers(bench, hierarchy, hierarchy, {"duckdb": query})


TABLES = {
    "ranks": (compare_ranks, 4_000_000, "1 rank, s | 2 ranks, s | Speed-up | Planning"),
    "shares": (compare_shares, 8_000_000, "1 rank, MB | 8 ranks | CPU, s | 8 ranks | Planning"),
    "samples": (compare_samples, 1_000_000, "1 rank | 2 ranks | DuckDB | Polars"),
    "dag": (compare_dag, 0, "1 rank | 2 ranks | DuckDB"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("hierarchies", nargs="*", type=Path, help="default: a generated tree")
    parser.add_argument("--entities", type=int, help="of the generated tree")
    parser.add_argument("--width", type=int, default=WIDTH, help="of `ranks` and `shares`")
    parser.add_argument("--other", type=Path, help="another kinplace-run, to time on one rank")
    parser.add_argument("--runs", type=int, default=5, help="the table gives their median")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()

    compare, entities, titles = TABLES[arguments.table]
    if not entities and not arguments.hierarchies:
        parser.error("this table needs a hierarchy")
    titles += " | Other program, s" if arguments.other and arguments.table == "ranks" else ""
    print(f"| Hierarchy | {titles} |\n|---|" + "--:|" * (titles.count("|") + 1))
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(arguments.build / "bin/kinplace-run", Path(name), arguments.runs)
        tree = bench.folder / "generated.csv"
        if not arguments.hierarchies:
            write_tree(tree, arguments.entities or entities, np.random.default_rng(0))
        for hierarchy in arguments.hierarchies or [tree]:
            cells = compare(bench, hierarchy, arguments)
            print(f"| {hierarchy.name.partition('.')[0]} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
