"""Exported scripts on a real Slurm of two nodes, which each have a host name of their own."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from namespace import private_network, require

CONFIGURATION = """ClusterName=test
SlurmctldHost=head(10.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MailProg=/bin/true
StateSaveLocation={folder}/head
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/head.pid
SlurmdPidFile={folder}/%n.pid
GresTypes=gpu
NodeName=DEFAULT CPUs=4 RealMemory=4096
NodeName=n1 NodeHostname=host1 NodeAddr=10.0.0.1 Port=7001 Gres=gpu:2
NodeName=n2 NodeHostname=host2 NodeAddr=10.0.0.1 Port=7002 Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
"""
# Slurm counts a GPU only if it has a device file.
GPUS = "NodeName=n1 Name=gpu File={folder}/gpu[0-1]\nNodeName=n2 Name=gpu File={folder}/gpu0\n"

REPORT = """import json, os, sys
json.dump({**os.environ, "words": sys.argv[1:]}, open(f"rank{os.environ['SLURM_PROCID']}", "w"))"""
HOSTILE = ["a b", "it's", '"', "$(touch spoiled)", "`touch spoiled`", "", "x\r\n#SBATCH -p no", "é"]


@contextmanager
def daemon(inside, host, command, folder, environment):
    named = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', host]
    with (folder / f"{host}.log").open("w") as log:
        options = {"env": environment, "stdout": log, "stderr": log, "cwd": folder}
        process = subprocess.Popen([*inside, *named, *command], **options)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def wait_for(condition, what):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


@pytest.fixture(scope="module")
def slurm(run, tmp_path_factory):
    """slurm(*command, ...) is run() on the cluster's login host."""
    require("slurmctld", "slurmd", "sbatch", "srun")
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    (folder / "gres.conf").write_text(GPUS.format(folder=folder))
    for name in ("head", "n1", "n2"):
        (folder / name).mkdir()
    for name, device in [("gpu0", "/dev/null"), ("gpu1", "/dev/zero")]:
        (folder / name).symlink_to(device)
    # Not the whole environment, which may be that of a job on a real cluster.
    own = {"PATH": os.environ["PATH"], "HOME": folder, "SLURM_CONF": folder / "slurm.conf"}
    own |= {name: value for name, value in os.environ.items() if name.startswith("OMPI_ALLOW_")}
    own["OMPI_MCA_btl_tcp_if_include"] = "lo"
    with private_network() as inside, ExitStack() as daemons:

        def on_cluster(*command, **options):
            variables = [f"{name}={value}" for name, value in own.items()]
            return run(*inside, "env", "-i", *variables, *command, **options)

        def drain():
            on_cluster("scancel", "--user=root")
            wait_for(lambda: not on_cluster("squeue", "--noheader").out, "the jobs to end")

        daemons.enter_context(daemon(inside, "head", ["slurmctld", "-D"], folder, own))
        wait_for(lambda: "Running as primary" in (folder / "head.log").read_text(), "slurmctld")
        for node, host in [("n1", "host1"), ("n2", "host2")]:
            daemons.enter_context(daemon(inside, host, ["slurmd", "-D", "-N", node], folder, own))
        wait_for(lambda: on_cluster("sinfo", "-hNp", "main", "-o%t").out == "idle\n" * 2, "slurmd")
        daemons.callback(drain)
        yield on_cluster


@pytest.fixture
def submit(slurm, kinplace, write):
    """Plans h.csv on `machine`, and runs the exported script from another folder. Gives the job
    as scontrol shows it, and what it printed."""

    def export_and_wait(machine, *flags, arguments=()):
        call = ["--machine", write("the machine", machine)]
        kinplace("plan", "h.csv", *call, "-o", "plan.csv")
        kinplace("export", "h.csv", "plan.csv", *call, "--to", "slurm", "-o", "job.sh", *flags)
        sbatch = ["sbatch", "--parsable", "--chdir=/", "-o", Path("job.out").resolve(), "job.sh"]
        number = slurm(*sbatch, *arguments).out.strip()
        wait_for(lambda: not slurm("squeue", "--noheader").out, "the job")
        job, printed = (
            slurm("scontrol", "-d", "show", "job", number).out,
            Path("job.out").read_text(),
        )
        assert "JobState=COMPLETED" in job, printed
        return job, printed

    write(
        "h.csv",
        "id,parent,weight,memory\nr,,0,\n" + "".join(f"e{n},r,{n},1MiB\n" for n in range(9)),
    )
    return export_and_wait


def settings_of(open_mpi):
    return [f"{name}={value}" for name, value in open_mpi.env.items()]


def reports():
    return [json.loads(path.read_text()) for path in sorted(Path().glob("rank*"))]


def test_every_rank_is_on_its_planned_node_with_what_was_asked_for(submit):
    machine = "node,host,gpus\na,n2,1\nb,n1,0\nc,n1,1\nd,n2,0\n"
    flags = ["--queue", "other", "--cores", 2, "--time", "25:07:00"]
    job, _ = submit(machine, *flags, "--", sys.executable, "-c", REPORT, *HOSTILE)
    assert [rank["SLURMD_NODENAME"] for rank in reports()] == ["n2", "n1", "n1", "n2"]
    assert all(rank["words"] == HOSTILE for rank in reports())
    assert all(rank["SLURM_STEP_GPUS"] == "0" for rank in reports())
    assert not any("SLURM_HOSTFILE" in rank for rank in reports())
    assert not Path("spoiled").exists()
    for asked in ["Partition=other", "TimeLimit=1-01:07:00", "CPUs/Task=2", "MinMemoryNode=51"]:
        assert asked in job


def test_unequal_hosts_are_taken_whole(submit):
    machine = "node,host,gpus\na,n2,1\nb,n1,2\nc,n2,0\nd,n2,0\n"
    submit(machine, "--", sys.executable, "-c", REPORT)
    seen = [(rank["SLURMD_NODENAME"], rank.get("SLURM_STEP_GPUS")) for rank in reports()]
    assert seen == [("n2", "0"), ("n1", "0,1"), ("n2", "0"), ("n2", "0")]


def test_hosts_with_and_without_gpus_make_one_mpi_job(submit, bin_dir):
    machine = "node,host,gpus\na,n2,0\nb,n1,2\nc,n1,0\n"
    both = 'echo "$SLURMD_NODENAME:$SLURM_STEP_GPUS" >seen$SLURM_PROCID; exec "$0" "$@"'
    command = ["sh", "-c", both, bin_dir / "kinplace-run", "reduce", "h.csv"]
    _, printed = submit(machine, "--", *command, arguments=["--json"])
    assert [Path(f"seen{rank}").read_text() for rank in range(3)] == ["n2:\n", *["n1:0,1\n"] * 2]
    assert json.loads(printed)["ranks"] == 3


@pytest.mark.parametrize("to", ["rankfile", "pbs"])
def test_mpirun_puts_the_ranks_on_their_planned_hosts(slurm, kinplace, write, open_mpi, to):
    call = [write("h.csv", "id,parent\na,\nb,\nc,\n"), write("p.csv", "id,node\na,x\nb,y\nc,z\n")]
    call += ["--machine", write("m.csv", "node,host\nx,n2\ny,n1\nz,n2\n"), "--to", to, "-o", "out"]
    show = ["sh", "-c", "echo $OMPI_COMM_WORLD_RANK $(hostname)"]
    kinplace("export", *call, *(["--", *show] if to == "pbs" else ["--unbound"]))
    unbound = [] if open_mpi.is_old else ["--prtemca", "hwloc_default_binding_policy", "none"]
    mpirun = ["mpirun", "-n", 3, *open_mpi.rankfile("out"), *unbound, *show]
    start = ["bash", "out"] if to == "pbs" else mpirun
    printed = slurm(
        *settings_of(open_mpi), "salloc", "--nodes=2", "--ntasks-per-node=2", *start
    ).out
    assert sorted(printed.splitlines()) == ["0 host2", "1 host1", "2 host2"]


def test_with_no_command_the_script_reduces_on_the_nodes_that_scontrol_shows(submit, slurm):
    _, printed = submit(slurm("scontrol", "show", "nodes").out, arguments=["-o", "y.csv", "--json"])
    assert json.loads(printed)["ranks"] == 2  # and no warning of a misplaced rank
    assert Path("y.csv").read_text().splitlines()[1:] == [f"r,{sum(range(9))}"]


def test_the_script_runs_the_jobs_of_a_hierarchy_where_they_are_pinned(submit, write):
    rows = [f"{name},,{node},hostname >{name}.txt\n" for name, node in [("a", "n1"), ("b", "n2")]]
    write("h.csv", "id,parent,pin,command\n" + "".join(rows))
    submit("n2\nn1\n")
    assert [Path(name).read_text() for name in ("a.txt", "b.txt")] == ["host1\n", "host2\n"]


@pytest.mark.parametrize("launcher", ["script", "srun", "mpirun"])
def test_a_job_may_call_mpirun_and_sbatch(slurm, submit, write, bin_dir, open_mpi, launcher):
    inner = shlex.join(["env", *settings_of(open_mpi), "mpirun", "-n", "2", "hostname"])
    trial = "sbatch --test-only -n 3 --wrap true"
    rows = [f"{node},,{node},timeout 60 {inner} >{node}.txt && {trial}\n" for node in ("n1", "n2")]
    write("h.csv", "id,parent,pin,command\n" + "".join(rows))
    call = [bin_dir / "kinplace-run", "jobs", "h.csv", "--machine", "n1,n2", "--any-hosts"]
    if launcher == "script":
        submit("n1\nn2\n")
    elif launcher == "srun":
        slurm("srun", "--mpi=pmix", "--nodes=2", *call)
    else:
        slurm(*settings_of(open_mpi), "salloc", "--nodes=2", "mpirun", *call)
    assert [Path(f"n{n}.txt").read_text() for n in (1, 2)] == ["host1\n" * 2, "host2\n" * 2]


def test_jobs_keep_to_the_end_of_the_allocation(slurm, bin_dir, write):
    write("h.csv", "id,parent,weight,command\na,,1,sleep 0.05\nb,a,1000000,true\n")
    call = ["srun", "--mpi=pmix", "--time=30", bin_dir / "kinplace-run", "jobs", "h.csv"]
    assert "tries them anyway); 1 job was skipped: 'b'" in slurm(*call, code=1).err


def test_srun_starts_the_runner_which_notices_swapped_hosts(slurm, bin_dir, write):
    write("h.csv", "id,parent\nr,\na,r\nb,r\n")
    srun = ["srun", "--mpi=pmix", "--nodes=2", bin_dir / "kinplace-run", "reduce", "h.csv"]
    outcome = slurm(*srun, "--machine", "n2,n1", "--json")
    assert (outcome.json["ranks"], outcome.json["total"]) == (2, [3])
    assert "rank 0 is on 'n1', not 'n2'" in outcome.err
