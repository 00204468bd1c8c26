#!/usr/bin/env python3
"""Checks `kinplace-run probe` on two ranks, and prints Markdown tables.

stream: compares the probe's copy and triad rates with those of Debian's hpcc.
slowed: times `reduce` with probed speeds and with equal shares, while a process slows rank 1.

It needs numpy, hpcc, a build, two idle cores and 2 GB of temporary files.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from reduce_benchmark import ROOT, output_of, write_tree

MPIRUN = ["mpirun", "--allow-run-as-root", "-n", "2", "--bind-to", "core"]
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def report_of(*command: str | Path) -> tuple[Any, float]:
    """Returns what the command prints with --json, and the seconds that it takes."""
    start = time.perf_counter()
    report = json.loads(output_of([*command, "--json"]))
    return report, time.perf_counter() - start


@contextmanager
def running(*command: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def hpcc_stream(folder: Path, size: int) -> dict[str, float]:
    """Returns a rank's GB/s in StarSTREAM, which runs on all ranks at once, and stops hpcc."""
    text = re.sub(r"\d+( +Ns\n)", rf"{size}\1", HPCC_INPUT.read_text())
    (folder / "hpccinf.txt").write_text(re.sub(r"\d+( +Ps\n)", r"1\1", text))
    output = folder / "hpccoutf.txt"
    output.write_text("")
    with running(*MPIRUN, "hpcc", cwd=folder, stderr=subprocess.DEVNULL) as hpcc:
        while "End of StarSTREAM" not in output.read_text():
            if hpcc.poll() is not None:
                sys.exit("hpcc ended before its STREAM")
            time.sleep(0.2)
    found = re.findall(r"Average (Copy|Triad) GB/s (\S+)", output.read_text())
    return {name.lower(): float(rate) for name, rate in found}


def compare_stream(programs: Path, folder: Path, size: int, runs: int) -> None:
    """Alternates the probe and hpcc, since a shared host's bandwidth changes within seconds."""
    pairs: dict[str, list[tuple[float, float]]] = {"copy": [], "triad": []}
    for _ in range(runs):
        theirs = hpcc_stream(folder, size)
        report, _ = report_of(*MPIRUN, programs / "kinplace-run", "probe")
        for kernel, seen in pairs.items():
            ours = statistics.mean(rank[kernel] for rank in report["by_rank"]) / 1e9
            seen.append((ours, theirs[kernel]))
    print("| Kernel | Probe, GB/s | hpcc, GB/s | Ratio of medians | Each ratio |")
    print("|---|---:|---:|---:|---|")
    for kernel, seen in pairs.items():
        probed, peer = zip(*seen, strict=True)
        ratio = statistics.median(probed) / statistics.median(peer)
        each = ", ".join(f"{a / b:.2f}" for a, b in seen)
        print(f"| {kernel} | {spread_of(probed)} | {spread_of(peer)} | {ratio:.2f} | {each} |")


def spread_of(rates: Sequence[float]) -> str:
    return f"{statistics.median(rates):.1f} ({min(rates):.1f} to {max(rates):.1f})"


def plan_and_reduce(programs: Path, folder: Path, *machine: str | Path) -> tuple[Any, float, float]:
    """Returns the total, the seconds of compute and exchange, and those of both commands."""
    tree, plan = folder / "tree.csv", folder / "plan.csv"
    _, planning = report_of(programs / "kinplace", "plan", tree, *machine, "-o", plan)
    reduce: list[str | Path] = [programs / "kinplace-run", "reduce", tree, "--plan", plan, *machine]
    reduce += ["--values", folder / "x.npy", "--times", folder / "w.npy", "--device", "cpu"]
    report, reducing = report_of(*MPIRUN, *reduce)
    seconds = report["seconds"]
    return report["total"], seconds["compute"] + seconds["exchange"], planning + reducing


def compare_slowed(programs: Path, folder: Path, entities: int, runs: int) -> None:
    random = np.random.default_rng(0)
    write_tree(folder / "tree.csv", entities, random)
    np.save(folder / "x.npy", random.uniform(-1, 1, (entities, 1024)))
    np.save(folder / "w.npy", random.uniform(-1, 1, (4096, 1024)))
    machine = folder / "machine.csv"
    probe: list[str | Path] = [*MPIRUN, programs / "kinplace-run", "probe", "--device", "cpu"]
    idle, _ = report_of(*probe)
    print("With no competitor, the speeds are", *(rank["speed"] for rank in idle["by_rank"]))
    print("\nSeconds with equal shares / with the probe's speeds:\n")
    print("| Speed of rank 1 | Compute + exchange | plan + reduce | probe + plan + reduce |")
    print("|---:|---:|---:|---:|")
    with running(sys.executable, "-c", "while True: pass") as competitor:
        os.sched_setaffinity(competitor.pid, idle["by_rank"][1]["cpus"])
        for _ in range(runs):
            total, kernel, whole = plan_and_reduce(programs, folder, "--nodes", "2")
            report, probing = report_of(*probe, "-o", machine)
            ours = plan_and_reduce(programs, folder, "--machine", machine)
            if ours[0] != total:
                sys.exit("the two plans' totals differ")
            pairs = (kernel, ours[1]), (whole, ours[2]), (whole, probing + ours[2])
            cells = " | ".join(f"{a:.1f} / {b:.1f} = {a / b:.2f}" for a, b in pairs)
            print(f"| {report['by_rank'][1]['speed']} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["stream", "slowed"])
    parser.add_argument("--runs", type=int, help="default: 9 for stream, 3 for slowed")
    parser.add_argument("--hpcc-n", type=int, default=5700, help="each array has N^2 / 6 doubles")
    parser.add_argument("--entities", type=int, default=200_000, help="8 MFLOP and 8 kB each")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()
    programs = arguments.build.resolve() / "bin"
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part == "stream":
            compare_stream(programs, Path(folder), arguments.hpcc_n, arguments.runs or 9)
        else:
            compare_slowed(programs, Path(folder), arguments.entities, arguments.runs or 3)


if __name__ == "__main__":
    main()
