"""The record of every run, and what the runs of one tool on one case come to."""

import csv
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple


class Case(NamedTuple):
    input: str
    nodes: int
    objective: str


@dataclass
class Run:
    input: str
    nodes: int
    objective: str
    tool: str
    seed: int
    cost: float = 0  # splits, or under the objective `traffic`, traffic
    strays: float = 0
    lower_bound: float = 0
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0
    balanced: bool = False
    failure: str = ""

    @property
    def case(self) -> Case:
        return Case(self.input, self.nodes, self.objective)


def parse_run(row: list[str]) -> Run:
    name, nodes, objective, tool, seed, *figures, balanced, failure = row
    run = Run(name, int(nodes), objective, tool, int(seed), failure=failure)
    run.cost, run.strays, run.lower_bound = map(float, figures[:3])
    run.seconds, run.cpu_seconds, run.megabytes = map(float, figures[3:])
    run.balanced = balanced == "True"
    return run


class RunLog:
    """A CSV file that is written after every run, so that an interrupted benchmark can go on."""

    def __init__(self, path: Path, resume: bool) -> None:
        self._path = path
        self.runs: list[Run] = []
        if resume and path.exists():
            with path.open(encoding="utf-8", newline="") as file:
                self.runs = [parse_run(row) for row in list(csv.reader(file))[1:]]

    def has(self, case: Case, tool: str, seed: int) -> bool:
        return any((run.case, run.tool, run.seed) == (case, tool, seed) for run in self.runs)

    def add(self, run: Run) -> None:
        self.runs.append(run)
        with self._path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, [field.name for field in fields(Run)])
            writer.writeheader()
            writer.writerows(map(asdict, self.runs))


@dataclass
class Result:
    cost: float | None  # the mean over the runs within the limits, if there are any
    lower_bound: float
    seconds: float
    cpu_seconds: float
    megabytes: float
    missed: int  # runs that failed or are over the limits


Results = dict[Case, dict[str, Result]]


def summarise(runs: list[Run]) -> Results:
    groups: dict[tuple[Case, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.case, run.tool), []).append(run)
    results: Results = {}
    for (case, tool), group in groups.items():
        costs = [run.cost for run in group if run.balanced]
        finished = [run for run in group if not run.failure]
        results.setdefault(case, {})[tool] = Result(
            cost=fmean(costs) if costs else None,
            lower_bound=max(run.lower_bound for run in group),
            seconds=median([run.seconds for run in finished] or [0]),
            cpu_seconds=median([run.cpu_seconds for run in finished] or [0]),
            megabytes=max(run.megabytes for run in group),
            missed=len(group) - len(costs),
        )
    return results


class Ratios(NamedTuple):
    cost: float
    seconds: float
    cpu_seconds: float
    megabytes: float


def ratios(results: Results, tool: str, other: str) -> list[Ratios]:
    """Returns `tool` over `other` for each case that both solved at a cost above zero."""
    found = []
    for by_tool in results.values():
        a, b = by_tool.get(tool), by_tool.get(other)
        if a and b and a.cost and b.cost:
            times = a.seconds / b.seconds, a.cpu_seconds / b.cpu_seconds
            found.append(Ratios(a.cost / b.cost, *times, a.megabytes / b.megabytes))
    return found
