#!/usr/bin/env python3
"""Times `kinplace-run reduce` beside a plain MPI program, and prints a Markdown table.

It needs numpy, GNU time, a build, and for a million entities 1.3 GB of temporary files.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

WIDTH = 32
ROOT = Path(__file__).resolve().parents[2]

# Runs in front of each rank, and appends the rank's number and peak KiB to the file $0.
MEASURE_RANK = 'exec env time -a -o "$0" -f "${OMPI_COMM_WORLD_RANK:-$PMI_RANK} %M" "$@"'


@dataclass
class Contender:
    name: str
    ranks: int
    command: Sequence[str | Path]
    seconds: list[float] = field(default_factory=list)
    whole_seconds: list[float] = field(default_factory=list)
    peak_mb: dict[int, float] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def run(self, folder: Path) -> None:
        peaks = folder / "peaks"
        peaks.write_text("")
        launcher = ["mpirun", "-n", str(self.ranks), "--bind-to", "core"]
        start = time.perf_counter()
        report = json.loads(output_of([*launcher, "sh", "-c", MEASURE_RANK, peaks, *self.command]))
        self.whole_seconds.append(time.perf_counter() - start)
        self.seconds.append(report["seconds"]["compute"] + report["seconds"]["exchange"])
        for line in peaks.read_text().splitlines():
            rank, kib = map(int, line.split())
            self.peak_mb[rank] = max(self.peak_mb.get(rank, 0), kib * 1024 / 1e6)


def output_of(command: Sequence[str | Path]) -> str:
    # These two would hold OpenBLAS below its best.
    held = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in held}
    environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return done.stdout


def write_tree(path: Path, entities: int, random: np.random.Generator) -> None:
    """A tree that grows as catalogues do: one entity in ten gets children, each new entity joins
    an earlier parent, and the early parents gather the largest families."""
    child = np.arange(1, entities)
    parent = (random.random(entities - 1) * np.ceil(child / 10)).astype(np.int64) * 10
    rows = "".join(f"{c},{p}\n" for c, p in zip(child.tolist(), parent.tolist(), strict=True))
    path.write_text("id,parent\n0,\n" + rows)


def count_parents(build: Path, hierarchy: Path, folder: Path) -> tuple[int, int]:
    """Returns the numbers of entities and of parents."""
    result = folder / "weights.npy"
    command: list[str | Path] = [build / "bin/kinplace-run", "reduce", hierarchy, "-o", result]
    report = json.loads(output_of(["mpirun", "-n", "1", *command, "--json"]))
    return report["entities"], len(np.load(result))


def compare(build: Path, hierarchy: Path, folder: Path, ranks: int, runs: int) -> Iterator[str]:
    """Runs all contenders in turn on the files in `folder`, and yields the table's lines."""
    values, times, ours_out, plain_out = (folder / n for n in ("x.npy", "w.npy", "y.npy", "y.raw"))
    reduce: list[str | Path] = [build / "bin/kinplace-run", "reduce", hierarchy, "--json"]
    reduce += ["--values", values, "--times", times, "--device", "cpu", "--threads", "1"]
    peer = build / "benchmarks/plain-reduce"
    ours = Contender("Kinplace", ranks, [*reduce, "-o", ours_out])
    contenders = [
        ours,
        Contender("Kinplace", 1, [*reduce, "-o", ours_out]),
        Contender("plain MPI", ranks, [peer, hierarchy, values, times, str(WIDTH), plain_out]),
    ]
    for _ in range(runs):
        for contender in contenders:
            contender.run(folder)
    if not np.allclose(np.load(ours_out).ravel(), np.fromfile(plain_out), rtol=1e-9, atol=1e-9):
        sys.exit("the two programs' results differ")

    data_mb = sum(path.stat().st_size for path in (values, times, ours_out)) / 1e6
    yield "| Program | Ranks | Whole, s | Compute + exchange, ms | Ratio | Share, MB | Peak MB |"
    yield "|---|---:|---:|---:|---:|---:|---|"
    for each in contenders:
        spread = f"{min(each.seconds) * 1e3:.0f} to {max(each.seconds) * 1e3:.0f}"
        peaks = ", ".join(f"{peak:.0f}" for _, peak in sorted(each.peak_mb.items()))
        yield (
            f"| {each.name} | {each.ranks} | {statistics.median(each.whole_seconds):.2f} "
            f"| {each.median * 1e3:.0f} ({spread}) "
            f"| {each.median / ours.median:.2f} | {data_mb / each.ranks:.0f} | {peaks} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hierarchy", nargs="?", type=Path, help="default: a generated tree")
    parser.add_argument("--entities", type=int, default=1_000_000, help="of the generated tree")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5, help="the table gives their median")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()

    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hierarchy = arguments.hierarchy or folder / "tree.csv"
        if not arguments.hierarchy:
            write_tree(hierarchy, arguments.entities, random)
        entities, parents = count_parents(arguments.build, hierarchy, folder)
        print(f"{entities:,} entities, {parents:,} parents, {WIDTH} values each")
        np.save(folder / "x.npy", random.uniform(-1, 1, (entities, WIDTH)))
        for title, stack in (("A matrix for each parent", (parents,)), ("One matrix", ())):
            np.save(folder / "w.npy", random.uniform(-1, 1, (*stack, WIDTH, WIDTH)))
            lines = compare(arguments.build, hierarchy, folder, arguments.ranks, arguments.runs)
            print(f"\n{title}:\n\n" + "\n".join(lines), flush=True)


if __name__ == "__main__":
    main()
