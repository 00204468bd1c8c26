"""Exported files, and jobs that are MPI programs, under Open MPI 4 and 5 with default settings."""

import json
import os
import shlex
import socket
import tempfile
from pathlib import Path

import pytest
from job_runs import SHOW_CPUS, cpus_in, lines_of, once_exists, write_steps

CPUS = os.sched_getaffinity(0)
# Open MPI 5 takes the letters "pe" in the path of a rankfile for its option PE.
MISREAD_NAME = "openpbs"
pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="needs two cores")


@pytest.fixture
def export(kinplace, write):
    """export(format, *flags) writes the file `out`, for two ranks on this host."""
    write("h.csv", "id,parent,weight\ntop,,1\nleft,top,2\nright,top,4\n")
    write("p.csv", "id,node\ntop,x\nleft,x\nright,y\n")
    write("m.csv", "node,host\nx,{0}\ny,{0}\n".format(socket.gethostname()))
    call = ["export", "h.csv", "p.csv", "--machine", "m.csv", "-o", "out", "--to"]
    return lambda *words: kinplace(*call, *words)


@pytest.mark.parametrize("flags", [[], ["--unbound"]])
def test_a_rankfile_starts_two_ranks_on_a_host(export, open_mpi, run, flags):
    advice = export("rankfile", *flags).out.partition("give mpirun")[2].split()
    advice = [] if open_mpi.is_old else advice
    file = Path("out").rename(MISREAD_NAME)
    start = ["mpirun", "-n", 2, *open_mpi.rankfile(file), *advice, "sh", "-c", SHOW_CPUS]
    first, second = map(cpus_in, run(*start, env=open_mpi.env).out.splitlines())
    assert first == second == CPUS if flags else first.isdisjoint(second)


def test_a_pbs_script_saves_its_result_with_no_arguments(export, open_mpi, run):
    export("pbs")
    run("bash", "out", env=open_mpi.env | {"PBS_JOBID": "12.head"})
    assert lines_of("result.12.head.csv")[1:] == ["top,6"]
    arguments = {"KINPLACE_ARGUMENTS": "--json -o 'my sums.csv' --trace $(>run)*.json"}
    assert run("bash", "out", env=open_mpi.env | arguments).json["ranks"] == 2
    assert lines_of("my sums.csv")[1:] == ["top,6"]
    assert len(list(Path().glob("result*"))) == 1
    assert Path("$(>run)*.json").exists() and not Path("run").exists()


def test_a_pbs_script_starts_whatever_its_temporary_folder_is_called(export, open_mpi, run):
    export("pbs", "--", "sh", "-c", SHOW_CPUS)
    with tempfile.TemporaryDirectory(prefix=MISREAD_NAME) as folder:
        shown = run("bash", "out", env=open_mpi.env | {"TMPDIR": folder}).out
    assert list(map(cpus_in, shown.splitlines())) == [CPUS, CPUS]


def test_the_ranks_of_a_pbs_script_know_their_cores(export, open_mpi, run):
    export("pbs", "--cores", 3, "--", "sh", "-c", "echo $NCPUS $OMP_NUM_THREADS")
    assert run("bash", "out", env=open_mpi.env | {"NCPUS": "6"}).out == "3 3\n" * 2


def test_threads_follow_what_the_scheduler_granted(run, bin_dir):
    for name in "NCPUS", "SLURM_CPUS_ON_NODE":
        probe = run(bin_dir / "kinplace-run", "probe", "--seconds", 0.01, "--json", env={name: "1"})
        assert probe.json["by_rank"][0]["threads"] == 1


def test_a_job_s_own_mpirun_stays_on_the_job_s_cores(open_mpi, run, bin_dir, write):
    program = shlex.quote(str(bin_dir / "kinplace-run"))
    write("h.csv", "id,parent\na,\nb,a\n")
    show = f"{SHOW_CPUS}; mpirun -n 2 sh -c {shlex.quote(SHOW_CPUS)}"
    meet = f"touch $KINPLACE_ID; {once_exists('a')} && {once_exists('b')}"
    steps = dict.fromkeys("ab", ([], f"{meet}; {show}"))
    steps["wide"] = (["a", "b"], f"mpirun {program} reduce h.csv --json >report")
    write_steps(steps, cpus={"a": 1, "b": 1, "wide": 2})
    outer = ["mpirun", "-n", 1, "--map-by", "slot:PE=2", bin_dir / "kinplace-run", "jobs"]
    run(*outer, "steps.csv", "--slots", 2, env=open_mpi.env)
    first, second = (lines_of(f"kinplace-logs/{job}.log") for job in "ab")
    assert (first, second) == ([first[0]] * 3, [second[0]] * 3)
    assert cpus_in(first[0]).isdisjoint(cpus_in(second[0]))
    assert json.loads(Path("report").read_text())["ranks"] == 2


def test_no_launcher_s_variables_reach_a_job(jobs):
    hidden = "SLURM_HOSTFILE SLURM_NTASKS SLURM_JOB_NODELIST SLURM_CPU_BIND SRUN_DEBUG PALS_RANKID"
    hidden += " PALS_NODEID I_MPI_PIN_INFO I_MPI_HYDRA_BOOTSTRAP HYDI_CONTROL_FD FLUX_TASK_RANK"
    hidden += " FLUX_JOB_SIZE PBS_NODEFILE LSB_MCPU_HOSTS"
    kept = "SLURM_JOB_ID SLURM_ARRAY_TASK_ID SLURM_SUBMIT_DIR I_MPI_ROOT UCX_WARN_UNUSED_ENV_VARS"
    jobs(1, "--array", 1, "--", "env", env=dict.fromkeys(f"{hidden} {kept}".split(), "1"))
    seen = {line.partition("=")[0] for line in lines_of("kinplace-logs/1.log")}
    assert seen.isdisjoint([*hidden.split(), "OMPI_COMM_WORLD_RANK", "PMIX_RANK"])
    assert seen.issuperset(kept.split())
