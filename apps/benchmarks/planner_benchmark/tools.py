"""Runs one tool on one case as a whole process, and scores its plan with `kinplace check`."""

import functools
import importlib.util
import json
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from inputs import Hierarchy, copy_uncompressed, has_several_weights, plain_name, read_hierarchy
from peer_files import write_graph, write_hypergraph
from runs import Case, Run

EFFORTS = {"kinplace": "default", "kinplace-fast": "fast", "kinplace-best": "best"}
PRESETS = {"mt-kahypar": "DEFAULT", "mt-kahypar-quality": "QUALITY"}
TOOLS = [*EFFORTS, "gpmetis", *PRESETS]

Command = list[str | int | float | Path]


class ToolFailed(Exception):
    pass


@dataclass(frozen=True)
class Settings:
    kinplace: Path
    imbalance: float
    threads: int
    timeout: float


def is_installed(tool: str) -> bool:
    if tool in PRESETS:
        return importlib.util.find_spec("mtkahypar") is not None
    return tool in EFFORTS or shutil.which(tool) is not None


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: Command) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode == 124:
        raise ToolFailed("timed out")
    if done.returncode != 0:
        last_words = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        raise ToolFailed(f"exit code {done.returncode}: {last_words}")
    return done.stdout


class Bench:
    """One input, with the files that the tools need for it in `folder`."""

    def __init__(self, path: Path, folder: Path, settings: Settings) -> None:
        self.name = plain_name(path).stem
        self._original = path
        self._folder = folder
        self._settings = settings

    def run(self, case: Case, tool: str, seed: int) -> Run:
        run = Run(case.input, case.nodes, case.objective, tool, seed)
        try:
            command, plan = self._command(case, tool, seed)
            plan.unlink(missing_ok=True)
            run.seconds, run.cpu_seconds, run.megabytes = self._measure(command)
            check: Command = [self._settings.kinplace, "check", self._input, plan, "--json"]
            score = json.loads(execute(check + self._flags(case)))
        except ToolFailed as error:
            run.failure = str(error)
            return run
        run.cost = score["splits" if case.objective == "siblings" else "traffic"]
        run.strays = score["strays"]
        run.balanced = score["balanced"]
        run.lower_bound = score["lower_bound"] or 0
        return run

    def _measure(self, command: Command) -> tuple[float, float, float]:
        """Returns the command's seconds, CPU seconds and peak megabytes."""
        # A direct child of this process would inherit its peak memory.
        peak = self._folder / "peak"
        watchers: Command = ["time", "-f", "%M", "-o", peak, "timeout", self._settings.timeout]
        start, cpu_start = time.perf_counter(), cpu_of_children()
        execute(watchers + command)
        seconds, cpu_seconds = time.perf_counter() - start, cpu_of_children() - cpu_start
        return seconds, cpu_seconds, int(peak.read_text()) * 1024 / 1e6

    def _flags(self, case: Case) -> Command:
        flags: Command = ["--nodes", case.nodes, "--objective", case.objective]
        return [*flags, "--imbalance", self._settings.imbalance]

    def _command(self, case: Case, tool: str, seed: int) -> tuple[Command, Path]:
        """The command, and the plan that it writes."""
        settings = self._settings
        command: Command
        if tool == "gpmetis":
            ufactor = max(1, round(1000 * settings.imbalance))
            command = ["gpmetis", f"-seed={seed}", f"-ufactor={ufactor}", self._graph, case.nodes]
            return command, Path(f"{self._graph}.part.{case.nodes}")
        if tool in PRESETS:
            plan = self._folder / "peer" / "plan.part"
            source = self._graph if self._input.suffix == ".graph" else self._hypergraph(case)
            command = [sys.executable, Path(__file__).with_name("run_mt_kahypar.py"), source, plan]
            command += [case.nodes, settings.imbalance, PRESETS[tool], seed, settings.threads]
            return command, plan
        plan = self._folder / "kinplace.plan"
        command = [settings.kinplace, "plan", self._input, "-o", plan, *self._flags(case)]
        command += ["--effort", EFFORTS[tool], "--seed", seed, "--threads", settings.threads]
        return command, plan

    @functools.cached_property
    def _input(self) -> Path:
        path = copy_uncompressed(self._original, self._folder)
        (self._folder / "peer").mkdir()
        try:
            execute([self._settings.kinplace, "plan", path, "--nodes", 1])
        except ToolFailed as error:
            raise ValueError(f"Kinplace cannot read {self._original}: {error}") from None
        return path

    @functools.cached_property
    def _hierarchy(self) -> Hierarchy:
        return read_hierarchy(self._input)

    @functools.cached_property
    def _graph(self) -> Path:
        path = self._folder / "peer" / "input.graph"
        if has_several_weights(self._input):
            return shutil.copyfile(self._input, path)
        write_graph(self._hierarchy, path)
        return path

    def _hypergraph(self, case: Case) -> Path:
        path = self._folder / "peer" / f"{case.objective}.hgr"
        if not path.exists():
            write_hypergraph(self._hierarchy, case.objective, path)
        return path
