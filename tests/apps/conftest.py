"""Fixtures that run the built programs. KINPLACE_BIN names the folder that holds them."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from launcher import MPIEXEC
from namespace import require

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def root():
    """The top of the source tree."""
    return ROOT


@pytest.fixture(scope="session")
def bin_dir():
    return Path(os.environ.get("KINPLACE_BIN", ROOT / "build" / "bin")).resolve()


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    """write(name, text_or_bytes) makes a file in the test's folder and returns its name."""

    def write_file(name, content):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write_file


@pytest.fixture(scope="session")
def run():
    """run(*command, code=0, env={...}) runs a command, asserts its exit code and returns an
    Outcome. `env` adds to the environment; other keywords go to subprocess.run."""

    def run_command(*command, code=0, env=None, timeout=120, **options):
        done = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **(env or {})},
            timeout=timeout,
            text=True,
            errors="replace",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        assert done.returncode == code, f"{command}\n{done.stdout}\n{done.stderr}"
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run_command


@pytest.fixture(scope="session")
def kinplace(run, bin_dir):
    """kinplace(*arguments, ...) is run() for the planner."""
    return lambda *arguments, **options: run(bin_dir / "kinplace", *arguments, **options)


@pytest.fixture(scope="session", autouse=True)
def _forget_the_user_s_mpi_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OMPI_MCA_", "PRTE_MCA_"))]:
            patch.delenv(name)
        patch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
        patch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
        yield


@pytest.fixture(scope="session")
def mpi_environment():
    """Lets a test choose more ranks than there are cores. Tests of exported files do without it,
    since those must start under Open MPI's defaults."""
    return {
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_pml": "ob1",  # What one host uses anyway, but without a search for networks.
    }


@pytest.fixture(scope="session")
def mpirun(run, mpi_environment):
    """mpirun(ranks, *command, ...) is run() on that many ranks; None starts the command alone."""

    def run_ranks(ranks, *command, env=None, **options):
        launcher = [MPIEXEC, "-n", ranks] if ranks else []
        return run(*launcher, *command, env=mpi_environment | (env or {}), **options)

    return run_ranks


@dataclass
class OpenMpi:
    """`env` makes one installation of Open MPI the one that `mpirun` and the programs use."""

    env: dict
    is_old: bool

    def rankfile(self, file):
        return ["--rankfile", file] if self.is_old else ["--map-by", f"rankfile:file={file}"]


@pytest.fixture(scope="session", params=["built with", "version 5"])
def open_mpi(request, run):
    """The Open MPI of the build, and then version 5, whose library can replace that of 4."""
    home = ROOT / "build/openmpi5"
    if request.param == "built with":
        env = {"PATH": f"{Path(shutil.which(MPIEXEC)).parent}:{os.environ['PATH']}"}
    elif home.exists():
        env = {"PATH": f"{home}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{home}/lib"}
    else:
        pytest.skip("not installed: Open MPI 5; .ci/run installs it")
    return OpenMpi(env, bool(re.search(r"\) [1-4]\.", run("mpirun", "--version", env=env).out)))


@pytest.fixture(scope="session")
def reduce(mpirun, bin_dir):
    """reduce(ranks, *arguments, ...) is mpirun() for `kinplace-run reduce`."""
    program = bin_dir / "kinplace-run"
    return lambda ranks, *words, **options: mpirun(ranks, program, "reduce", *words, **options)


@pytest.fixture(scope="session")
def jobs(mpirun, bin_dir):
    """jobs(ranks, *arguments, ...) is mpirun() for `kinplace-run jobs --json`."""
    command = (bin_dir / "kinplace-run", "jobs", "--json")
    return lambda ranks, *words, **options: mpirun(ranks, *command, *words, **options)


@pytest.fixture(scope="session")
def on_hosts(run, root, mpi_environment):
    """on_hosts(*command, ...) is run() on the first of three hosts, each a network namespace."""
    require("unshare", "nsenter")
    require("ip", "tc", path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    script = root / "scripts" / "on-hosts"
    if (trial := subprocess.run([script, "true"], capture_output=True, text=True)).returncode == 77:
        pytest.skip(f"cannot make namespaces: {trial.stderr.strip()}")
    return lambda *command, **options: run(script, *command, env=mpi_environment, **options)


@pytest.fixture(scope="session")
def heat_program(bin_dir):
    return bin_dir.parent / "examples" / "heat"
