#!/usr/bin/env python3
"""Runs `kinplace-run linpack` beside the HPL of Debian's hpcc and beside DGEMM, all with the
system's OpenBLAS and a core for each rank, and prints a Markdown table.

It needs numpy, hpcc and a build. hpcc runs all its other tests before HPL, which takes a while.
"""

import argparse
import ctypes
import json
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from reduce_benchmark import ROOT, output_of

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
DGEMM_N = 3072


def own_dgemm_rate() -> float:
    """Returns this process's GFLOP/s with the system's OpenBLAS, since numpy may have its own."""
    a, b, c = np.random.default_rng().uniform(-1, 1, (3, DGEMM_N, DGEMM_N))
    dgemm = ctypes.CDLL("libopenblas.so.0").cblas_dgemm
    by_columns, as_it_is, one = 102, 111, ctypes.c_double(1)
    left, right, out = ((ctypes.c_void_p(x.ctypes.data), DGEMM_N) for x in (a, b, c))
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        dgemm(by_columns, as_it_is, as_it_is, *[DGEMM_N] * 3, one, *left, *right, one, *out)
        seconds.append(time.perf_counter() - start)
    return 2 * DGEMM_N**3 / statistics.median(seconds) / 1e9


def hpl_rates(mpirun: list[str], ours: Any, blocks: list[int]) -> dict[int, float]:
    """Returns HPL's rate on our grid for each block size, the better of look-ahead on and off."""
    lines = HPCC_INPUT.read_text().splitlines()
    settings = {6: ours["n"], 7: len(blocks), 8: " ".join(map(str, blocks))}
    for number, text in (settings | {11: ours["p"], 12: ours["q"], 24: 2, 25: "0 1"}).items():
        lines[number - 1] = str(text)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hpccinf.txt").write_text("\n".join(lines) + "\n")
        output_of([*mpirun, "--wdir", folder, "hpcc"])
        text = Path(folder, "hpccoutf.txt").read_text()
    found = re.findall(r"^WR\S+ +\d+ +(\d+) .* (\S+)$", text, re.MULTILINE)
    return {nb: max(float(rate) for own, rate in found if int(own) == nb) for nb in blocks}


def print_table(reports: list[Any], dgemm: list[float], hpl: dict[int, float]) -> None:
    run = reports[0]["runs"][0]
    ours = [report["runs"][0]["gflops"] for report in reports]
    rows = {f"Kinplace, NB = {run['nb']}": ours, f"DGEMM, n = {DGEMM_N} on each rank": dgemm}
    rows |= {f"HPL, NB = {nb}": [rate] for nb, rate in hpl.items()}
    print(f"N = {run['n']} on a {run['p']}x{run['q']} grid:\n")
    print("| Program | Best GFLOP/s | Least | Kinplace's ratio |\n|---|--:|--:|--:|")
    for name, rates in rows.items():
        least = f"{min(rates):.1f}" if len(rates) > 1 else ""
        print(f"| {name} | {max(rates):.1f} | {least} | {max(ours) / max(rates):.2f} |")
    share = 8 * run["n"] ** 2 / reports[0]["ranks"] / 1e6
    peak = max(max(report["peak_memory"]) for report in reports) / 1e6
    print(f"\nPeak memory of a rank: {peak:.0f} MB, for {share:.0f} MB of the matrix.")
    print(f"1.15 times that plus 100 MB is {1.15 * share + 100:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=8000)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--blocks", type=int, nargs="+", default=[128, 192, 256, 384], help="HPL's")
    parser.add_argument("--runs", type=int, default=3, help="of Kinplace and of DGEMM")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--dgemm", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.dgemm:
        sys.stdout.write(f"{own_dgemm_rate()}\n")  # one write, so ranks' lines do not mix
        return

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    mpirun = ["mpirun", "-n", str(arguments.ranks), "--bind-to", "core"]
    linpack = [arguments.build / "bin/kinplace-run", "linpack", "--n", str(arguments.n), "--json"]
    reports, dgemm = [], []
    for _ in range(arguments.runs):
        reports.append(json.loads(output_of([*mpirun, *linpack, "--device=cpu", "--threads=1"])))
        rates = output_of([*mpirun, sys.executable, __file__, "--dgemm"])
        dgemm.append(sum(map(float, rates.split())))
    print_table(reports, dgemm, hpl_rates(mpirun, reports[0]["runs"][0], arguments.blocks))


if __name__ == "__main__":
    main()
