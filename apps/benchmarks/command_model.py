#!/usr/bin/env python3
"""Models a whole `kinplace-run reduce` on many ranks, and checks the model on those that can run.

Every rank has the same number of entities, with 32 values each and one matrix, and the command
plans at --effort fast. The model's time is the sum of four parts:

work      the seconds of all phases on two ranks, which each have a core
planning  what the plan costs more for that many nodes than for two, counted as if it were serial
messages  the busiest rank's messages, each one latency: a + b log2(ranks) + c ranks
bytes     what the busiest rank sends and its share of the files, over its link's bandwidth

Messages and bytes are counted by Open MPI's monitoring on 2 to 16 ranks, and are then checked on
32. The check of the time lets the ranks share this host's cores. It needs numpy and a build.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from hosts_benchmark import HOSTS, Network
from hosts_benchmark import Bench as HostsBench
from numpy.typing import NDArray
from reduce_benchmark import ROOT, WIDTH, output_of, write_tree

FITTED = (2, 4, 8, 16)
CHECKED = 32
SEARCH = ["--effort", "fast", "--objective", "traffic"]


@dataclass
class Traffic:
    messages: float
    sent_bytes: float

    def seconds(self, network: Network) -> float:
        return self.messages * network.latency + self.sent_bytes / network.bandwidth


@dataclass
class Job:
    program: Path
    folder: Path
    entities_per_rank: int
    runs: int

    def prepare(self, ranks: int) -> list[str | Path]:
        tree, values, times = (self.folder / name for name in ("tree.csv", "x.npy", "w.npy"))
        random = np.random.default_rng(0)
        write_tree(tree, ranks * self.entities_per_rank, random)
        np.save(values, random.uniform(-1, 1, (ranks * self.entities_per_rank, WIDTH)))
        np.save(times, random.uniform(-1, 1, (WIDTH, WIDTH)))
        files: list[str | Path] = [tree, "--values", values, "--times", times]
        return ["reduce", *files, *SEARCH, "-o", self.folder / "y.npy"]

    def file_bytes(self, ranks: int) -> float:
        names = ("tree.csv", "x.npy", "y.npy")
        return sum((self.folder / name).stat().st_size for name in names) / ranks

    def run(self, ranks: int, *words: str | Path, pml: str = "ob1") -> Any:
        settings = {
            "pml": pml,
            "mpi_yield_when_idle": "1",
            "pml_monitoring_enable": "0" if pml == "ob1" else "1",
            "pml_monitoring_enable_output": "3",
            "pml_monitoring_filename": str(self.folder / "sent"),
        }
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)]
        launcher += [word for setting in settings.items() for word in ("--mca", *setting)]
        return json.loads(output_of([*launcher, self.program, *words, "--json", "--threads", "1"]))

    def phases(self, ranks: int, *words: str | Path) -> dict[str, float]:
        """Returns the phases' seconds in the run of median time."""
        runs: list[dict[str, float]] = [
            self.run(ranks, *words)["seconds"] for _ in range(self.runs)
        ]
        return sorted(runs, key=lambda seconds: sum(seconds.values()))[self.runs // 2]

    def traffic(self, ranks: int, *words: str | Path) -> Traffic:
        """Counts what the busiest rank sends, inside collective calls too."""
        self.run(ranks, *words, pml="ob1,monitoring")
        sums = np.zeros((ranks, 2))
        for rank in range(ranks):
            for line in (self.folder / f"sent.{rank}.prof").read_text().splitlines():
                if line.startswith(("E\t", "I\t")):
                    size, count = (int(cell.split()[0]) for cell in line.split("\t")[3:5])
                    sums[rank] += count, size
        return Traffic(*sums.max(axis=0))


class TrafficModel:
    """Trees of messages give terms in log2(ranks), and exchanges between all ranks linear ones."""

    def __init__(self, counted: dict[int, Traffic]) -> None:
        ranks = np.array(FITTED, float)
        self.messages = self.fit(self.message_terms(ranks), [counted[r].messages for r in FITTED])
        self.sent_bytes = self.fit(self.byte_terms(ranks), [counted[r].sent_bytes for r in FITTED])

    @staticmethod
    def message_terms(ranks: Any) -> NDArray[np.float64]:
        return np.array([ranks * 0 + 1, np.log2(ranks), ranks]).T

    @staticmethod
    def byte_terms(ranks: Any) -> NDArray[np.float64]:
        return np.array([1 - 1 / ranks, ranks]).T

    @staticmethod
    def fit(terms: NDArray[np.float64], counts: list[float]) -> NDArray[np.float64]:
        """Fits by least squares, without the terms whose factors would be negative."""
        factors = np.linalg.lstsq(terms, np.array(counts), rcond=None)[0]
        if (factors < 0).any():
            return TrafficModel.fit(terms * (factors > 0), counts)
        return np.asarray(factors)

    def __call__(self, ranks: int) -> Traffic:
        return Traffic(
            float(self.message_terms(ranks) @ self.messages),
            float(self.byte_terms(ranks) @ self.sent_bytes),
        )


def link_of(probed: Any, kind: str) -> Network:
    link = probed["by_rank"][0][kind]
    return Network(link["latency"], link["bandwidth"])


def table_rows(job: Job, hosts: HostsBench, modelled: list[int], large: Network) -> Iterator[str]:
    counted, phases = {}, {}
    for ranks in (*FITTED, CHECKED):
        words = job.prepare(ranks)
        counted[ranks], phases[ranks] = job.traffic(ranks, *words), job.phases(ranks, *words)
    traffic, files = TrafficModel(counted), job.file_bytes(CHECKED)
    plan: list[str | Path] = ["plan", job.folder / "tree.csv", *SEARCH, "--nodes"]
    planning = {nodes: job.phases(2, *plan, str(nodes))["plan"] for nodes in (2, *modelled)}
    within = link_of(job.run(2, "probe", "--seconds", "0.2"), "within_host")
    work = sum(phases[2].values()) - traffic(2).seconds(within)
    cores = len(os.sched_getaffinity(0))

    def row(name: str, ranks: int, seconds: float, measured: str = "") -> str:
        sent, real = traffic(ranks), counted.get(ranks)
        messages = f"{sent.messages:,.0f}" + (f" ({real.messages:,.0f})" if real else "")
        megabytes = f"{sent.sent_bytes / 1e6:.1f}" + (
            f" ({real.sent_bytes / 1e6:.1f})" if real else ""
        )
        return f"| {name} | {ranks:,} | {messages} | {megabytes} | {seconds:.2f} | {measured} |"

    for ranks, times in phases.items():
        alone = work + traffic(ranks).seconds(within)
        yield row("one host", ranks, alone * max(ranks / cores, 1), f"{sum(times.values()):.2f}")
    between = hosts.measure_network()
    measured = sum(hosts.on_hosts(*job.prepare(HOSTS))["seconds"].values())
    model = work * max(HOSTS / cores, 1) + traffic(HOSTS).seconds(between)
    yield row(f"{HOSTS} hosts, {hosts.rate}", HOSTS, model, f"{measured:.2f}")
    for ranks in modelled:
        for name, link in ((hosts.rate, between), ("fast network", large)):
            serial = max(planning[ranks] - planning[2], 0)
            seconds = work + serial + traffic(ranks).seconds(link) + files / link.bandwidth
            yield row(f"model, {name}", ranks, seconds)
    yield f"\nWork: {phases[2]}\nPlanning: {planning}\nLinks: {within}, {between}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--entities", type=int, default=100_000, help="on each rank")
    parser.add_argument("--rate", default="1gbit", help="of the test hosts' links")
    parser.add_argument("--latency", type=float, default=2e-6, help="of the fast network")
    parser.add_argument("--bandwidth", type=float, default=1e9, help="of each of its ranks")
    parser.add_argument("--model", type=int, nargs="*", default=[1024, 16384], metavar="RANKS")
    parser.add_argument("--runs", type=int, default=3, help="the table gives their median")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()

    print("| Where | Ranks | Messages (counted) | MB (counted) | Model, s | Measured, s |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        programs = arguments.build / "bin"
        job = Job(programs / "kinplace-run", Path(name), arguments.entities, arguments.runs)
        hosts = HostsBench(programs, arguments.rate, arguments.runs, Path(name))
        large = Network(arguments.latency, arguments.bandwidth)
        for line in table_rows(job, hosts, arguments.model, large):
            print(line, flush=True)


if __name__ == "__main__":
    main()
