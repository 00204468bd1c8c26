"""Run Kinplace beside gpmetis and Mt-KaHyPar, and compare plans, time and memory.

    python3 apps/benchmarks/planner_benchmark my-hierarchies/ --nodes 8 64 -o results/
    python3 apps/benchmarks/planner_benchmark --generate 100000 -o results/

Writes runs.csv, table.md and quality-time.svg. Needs GNU time. It uses gpmetis (Debian's
metis), Mt-KaHyPar (PyPI's mtkahypar) and matplotlib where they are installed.
"""

import argparse
import importlib.util
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from generate import generate_inputs
from inputs import find_inputs
from plot import write_plot
from runs import Case, Run, RunLog, summarise
from table import render_table
from tools import TOOLS, Bench, Settings, is_installed

DEFAULT_TOOLS = ["kinplace", "gpmetis", "mt-kahypar"]
OBJECTIVES = ["siblings", "traffic"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("inputs", nargs="*", type=Path, help="CSV, METIS or hMETIS files, or folders of them")
    add("--generate", type=int, metavar="N", help="add three generated inputs of N entities")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--nodes", nargs="+", type=int, default=[8, 64], metavar="K", help="default: 8 64")
    add("--objectives", nargs="+", choices=OBJECTIVES, default=OBJECTIVES)
    add("--tools", nargs="+", choices=TOOLS, help="ratios are taken for the first against the rest")
    add("--imbalance", type=float, default=0.03, help="default: 0.03")
    add("--seeds", type=int, default=3, metavar="N", help="default: 3")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for one run; default: 600")
    add("--kinplace", type=Path, default=Path("build/bin/kinplace"), metavar="PROGRAM")
    add("--resume", action="store_true", help="keep the runs in FOLDER, and add the missing ones")
    arguments = parser.parse_args()
    if not arguments.inputs and not arguments.generate:
        parser.error("give inputs, or --generate N")
    if min(arguments.nodes) < 2 or arguments.seeds < 1 or arguments.threads < 1:
        parser.error("--nodes takes 2 or more; --seeds and --threads take 1 or more")
    return arguments


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def choose_tools(wanted: list[str] | None) -> list[str]:
    missing = [tool for tool in wanted or DEFAULT_TOOLS if not is_installed(tool)]
    if missing and wanted:
        raise ValueError(f"{', '.join(missing)} is not installed; see --help")
    for tool in missing:
        note(f"leaving out {tool}, which is not installed")
    return [tool for tool in wanted or DEFAULT_TOOLS if tool not in missing]


def describe(run: Run) -> str:
    outcome = run.failure or f"cost {run.cost:g}, {run.seconds:.2f} s, {run.megabytes:.0f} MB"
    over = "" if run.balanced or run.failure else ", over the limit"
    return f"{run.input} on {run.nodes}, {run.objective}, {run.tool} #{run.seed}: {outcome}{over}"


def run_input(path: Path, tools: list[str], arguments: argparse.Namespace, log: RunLog) -> None:
    settings = Settings(
        arguments.kinplace.resolve(), arguments.imbalance, arguments.threads, arguments.timeout
    )
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(path, Path(folder), settings)
        # Tools take turns, so that a change in the machine's speed touches them all alike.
        for nodes, objective, seed, tool in itertools.product(
            arguments.nodes, arguments.objectives, range(1, arguments.seeds + 1), tools
        ):
            case = Case(bench.name, nodes, objective)
            if not log.has(case, tool, seed):
                log.add(bench.run(case, tool, seed))
                note(describe(log.runs[-1]))


def write_reports(log: RunLog, first_tool: str, arguments: argparse.Namespace) -> None:
    results = summarise(log.runs)
    tools = list(dict.fromkeys([first_tool, *(run.tool for run in log.runs)]))
    method = (
        f"Imbalance {arguments.imbalance:g}, {arguments.seeds} seeds, {arguments.threads} threads."
    )
    table = render_table(results, tools, method)
    (arguments.output / "table.md").write_text(table, encoding="utf-8")
    print(table, end="")
    if importlib.util.find_spec("matplotlib"):
        write_plot(results, tools, arguments.output / "quality-time.svg")
    else:
        note("leaving out the plot, as matplotlib is not installed")


def benchmark(arguments: argparse.Namespace) -> None:
    if not arguments.kinplace.is_file():
        raise ValueError(f"there is no {arguments.kinplace}; build it, or name it with --kinplace")
    if not shutil.which("time"):
        raise ValueError("peak memory is measured with GNU time; install it (Debian: time)")
    tools = choose_tools(arguments.tools)
    paths = find_inputs(arguments.inputs)
    arguments.output.mkdir(parents=True, exist_ok=True)
    log = RunLog(arguments.output / "runs.csv", arguments.resume)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.generate:
            paths += generate_inputs(Path(folder), arguments.generate)
        for path in paths:
            run_input(path, tools, arguments, log)
    write_reports(log, tools[0], arguments)


if __name__ == "__main__":
    try:
        benchmark(parse_arguments())
    except (OSError, ValueError) as error:
        note(f"planner_benchmark: error: {error}")
        sys.exit(2)
