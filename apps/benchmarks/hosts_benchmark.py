#!/usr/bin/env python3
"""Measures a plan's gain over round-robin placement on a slow network, as a Markdown table.

It times `kinplace-run reduce` on the three hosts of scripts/on-hosts, and models larger jobs from
the latency and bandwidth that it measures there. It needs numpy and a build.
"""

import argparse
import csv
import json
import math
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from reduce_benchmark import ROOT, WIDTH, output_of, write_tree

HOSTS = 3
PARTIAL_BYTES = 2 * (WIDTH + 1) * 8  # two rows of doubles, each with the partial result's index
TOTAL_BYTES = WIDTH * 560  # a long accumulator for each column

Indices = NDArray[np.int64]


@dataclass
class Network:
    latency: float
    bandwidth: float


@dataclass
class Links:
    ids: list[str]
    children: Indices
    parents: Indices

    def partials(self, node_of: Indices) -> tuple[Indices, Indices]:
        """Returns the sender and the receiver of each partial result that crosses ranks."""
        nodes = int(node_of.max()) + 1
        parents, senders = np.divmod(
            np.unique(self.parents * nodes + node_of[self.children]), nodes
        )
        receivers = node_of[parents]
        return senders[senders != receivers], receivers[senders != receivers]


def modelled_seconds(senders: Indices, receivers: Indices, ranks: int, network: Network) -> float:
    """Models the time with a duplex link from each rank to a non-blocking switch. The busiest link
    direction sets the exchange time. Three binary-tree reductions follow, one with the total."""
    messages = np.divmod(np.unique(senders * ranks + receivers), ranks)
    busiest = max(
        np.max(
            np.bincount(of_messages, minlength=ranks) * network.latency
            + np.bincount(of_partials, minlength=ranks) * PARTIAL_BYTES / network.bandwidth
        )
        for of_messages, of_partials in zip(messages, (senders, receivers), strict=True)
    )
    level = 3 * network.latency + TOTAL_BYTES / network.bandwidth
    return float(busiest) + math.ceil(math.log2(ranks)) * level


@dataclass
class Bench:
    programs: Path
    rate: str
    runs: int
    folder: Path

    def on_hosts(self, *words: str | Path) -> Any:
        launcher: list[str | Path] = [ROOT / "scripts/on-hosts", "--rate", self.rate, "mpirun"]
        flags = ["--json", "--device", "cpu", "--threads", "1"]
        program = self.programs / "kinplace-run"
        return json.loads(output_of([*launcher, "-n", str(HOSTS), program, *words, *flags]))

    def measure_network(self) -> Network:
        ranks = self.on_hosts("probe", "--seconds", "0.5")["by_rank"]
        links = [rank["between_hosts"] for rank in ranks]
        return Network(*(statistics.median(x[k] for x in links) for k in ("latency", "bandwidth")))

    def read_links(self, hierarchy: Path) -> Links:
        plain = self.folder / "links.csv"
        output_of([self.programs / "kinplace", "convert", hierarchy, "-o", plain])
        with plain.open(newline="") as file:
            rows = [(row["id"], row["parent"]) for row in csv.DictReader(file)]
        ids = list(dict.fromkeys(child for child, _ in rows))
        index = {name: at for at, name in enumerate(ids)}
        pairs = np.array([(index[child], index[parent]) for child, parent in rows if parent])
        return Links(ids, pairs[:, 0], pairs[:, 1])

    def plan(self, hierarchy: Path, ranks: int) -> Indices:
        flags = ["--nodes", str(ranks), "--objective", "traffic"]
        plan = self.folder / "plan.csv"
        output_of([self.programs / "kinplace", "plan", hierarchy, *flags, "-o", plan])
        with plan.open(newline="") as file:
            return np.array([int(row["node"]) for row in csv.DictReader(file)])

    def measure(self, hierarchy: Path, links: Links, node_of: Indices) -> tuple[str, bytes]:
        """Returns the table's cells of measured times, and the result file's bytes."""
        plan, values, result = (self.folder / name for name in ("plan.csv", "x.npy", "y.npy"))
        with plan.open("w", newline="") as file:
            csv.writer(file).writerows([("id", "node"), *zip(links.ids, node_of, strict=True)])
        words = "reduce", hierarchy, "--plan", plan, "--values", values, "-o", result
        reports = [self.on_hosts(*words) for _ in range(self.runs)]
        if {report["partials_sent"] for report in reports} != {len(links.partials(node_of)[0])}:
            raise SystemExit("the model counts other partials than were sent")
        cells = (
            f"{statistics.median(report['seconds'][phase] for report in reports) * 1e3:.1f}"
            for phase in ("exchange", "compute")
        )
        return " | ".join(cells), result.read_bytes()

    def rows(self, hierarchy: Path, network: Network, modelled: list[int]) -> Iterator[str]:
        links = self.read_links(hierarchy)
        count = len(links.ids)
        np.save(self.folder / "x.npy", np.random.default_rng(0).uniform(-1, 1, (count, WIDTH)))
        results = set()
        for ranks in (HOSTS, *modelled):
            dealt = np.arange(count) % ranks
            for name, node_of in (("plan", self.plan(hierarchy, ranks)), ("round-robin", dealt)):
                measured = "not run | not run"
                if ranks == HOSTS:
                    measured, result = self.measure(hierarchy, links, node_of)
                    results.add(result)
                senders, receivers = links.partials(node_of)
                seconds = modelled_seconds(senders, receivers, ranks, network)
                yield (
                    f"| {hierarchy.name.partition('.')[0]} | {ranks:,} | {name} | {len(senders):,} "
                    f"| {seconds * 1e3:.1f} | {measured} |"
                )
        if len(results) != 1:
            raise SystemExit("the placements' results differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hierarchies", nargs="*", type=Path, help="default: a generated tree")
    parser.add_argument("--entities", type=int, default=1_000_000, help="of the generated tree")
    parser.add_argument("--rate", default="1gbit", help="of each host's link")
    parser.add_argument("--model", type=int, nargs="*", default=[1024, 16384], metavar="RANKS")
    parser.add_argument("--runs", type=int, default=3, help="the table gives their median")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        bench = Bench(arguments.build / "bin", arguments.rate, arguments.runs, Path(name))
        tree = bench.folder / "generated.csv"
        if not arguments.hierarchies:
            write_tree(tree, arguments.entities, np.random.default_rng(0))
        network = bench.measure_network()
        print(f"Measured: {network.latency * 1e6:.1f} us, {network.bandwidth / 1e6:.1f} MB/s\n")
        times = "Exchange in the model, ms | Exchange measured, ms | Compute measured, ms"
        print(f"| Hierarchy | Ranks | Placement | Partials | {times} |")
        print("|---|---:|---|---:|---:|---:|---:|")
        for hierarchy in arguments.hierarchies or [tree]:
            for row in bench.rows(hierarchy, network, arguments.model):
                print(row, flush=True)


if __name__ == "__main__":
    main()
