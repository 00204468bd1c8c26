"""A fault ends the job soon, with one message, and leaves the folder `out` as it was."""

import contextlib
import gzip
import lzma
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from job_runs import lines_of, status_of, wait_for
from launcher import MPIEXEC
from namespace import require
from sanitized import limits_address_space

# Only a hang takes this long.
TIMEOUT = 30
OLDER = ["y.csv", "y.csv.xz", "saved", "plate-1.png", "end-0.csv", "end-1.csv"]
ENTITIES = 4000
HEAT = ["--coarsest", 3, "--finest", 3]
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def the_error(outcome):
    (line,) = [x for x in outcome.err.splitlines() if ": error: " in x or x.startswith("heat: ")]
    return line


@pytest.fixture(autouse=True)
def older(write):
    """Makes inputs, and gives the older files, which must be all that `out` holds in the end."""
    write("h.csv", "id,parent\n0,\n" + "".join(f"{i},{i // 2}\n" for i in range(1, ENTITIES)))
    np.save("x.npy", np.random.default_rng(0).random((ENTITIES, 8)))
    Path("out").mkdir()
    files = {name: b"older" for name in OLDER if name != "saved"}
    for name, content in files.items():
        write(f"out/{name}", content)
    yield files
    assert contents() == files


@pytest.fixture
def program(bin_dir):
    return bin_dir / "kinplace-run"


@pytest.fixture
def checkpoint(mpirun, heat_program, older):
    """The flags with which the heat example resumes from an older checkpoint."""
    flags = [*HEAT, "--checkpoint", "out/saved"]
    mpirun(1, heat_program, *flags, "--epochs", 1)
    older["saved"] = Path("out/saved").read_bytes()
    return flags


# A killed rank


@pytest.fixture
def start(mpi_environment):
    """start(*command) gives mpirun's process and the ids of its two ranks, and does not wait."""
    processes = []
    env = os.environ | mpi_environment

    def start_ranks(*command):
        noting = ["sh", "-c", f'echo $$ >pid{RANK}; exec "$@"', "sh"]
        words = [MPIEXEC, "-n", 2, *noting, *command]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(list(map(str, words)), env=env, text=True, **pipes))
        wait_for(lambda: lines_of("pid0") and lines_of("pid1"))
        return processes[-1], [int(lines_of(f"pid{rank}")[0]) for rank in (0, 1)]

    yield start_ranks
    for process in processes:
        process.terminate()
        process.communicate()


def is_writing(pid):
    """Whether the process holds a new file in `out` that is not empty."""
    with contextlib.suppress(OSError):
        links = [(link, link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir()]
        return any(
            to.parent.name == "out" and to.name not in OLDER and link.stat().st_size > 0
            for link, to in links
        )
    return False


def unwrapped(text):
    return " ".join(text.split())


def kill_rank(job, pids, rank):
    os.kill(pids[rank], signal.SIGKILL)
    _, messages = job.communicate(timeout=TIMEOUT)
    assert job.returncode != 0
    assert unwrapped(messages).count("exited on signal 9") == 1
    assert f"rank {rank} " in messages
    assert not any(map(status_of, pids))


@pytest.mark.parametrize("rank", [0, 1])
def test_a_rank_is_killed_while_the_result_is_written(start, program, rank):
    if rank == 0:
        try:
            os.close(os.open(".", os.O_WRONLY | os.O_TMPFILE))
        except OSError:
            pytest.skip("this file system has no unnamed files")
    np.save("x.npy", np.random.default_rng(0).random((ENTITIES, 512)))  # seconds of work for xz
    job, pids = start(program, "reduce", "h.csv", "--values", "x.npy", "-o", "out/y.csv.xz")
    wait_for(lambda: is_writing(pids[0]))
    kill_rank(job, pids, rank)


def test_a_rank_is_killed_while_a_checkpoint_is_written(start, heat_program, checkpoint, older):
    job, pids = start(heat_program, *checkpoint, "--epochs", 1_000_000)

    def stop_in_mid_write():
        os.kill(pids[1], signal.SIGSTOP)
        wait_for(lambda: status_of(pids[1])[0] == "T")
        if is_writing(pids[1]):  # then rank 0 cannot commit
            return True
        os.kill(pids[1], signal.SIGCONT)
        return False

    wait_for(stop_in_mid_write)
    older["saved"] = Path("out/saved").read_bytes()
    assert len(contents()) == len(older) + 1
    kill_rank(job, pids, 1)


def test_a_rank_on_another_host_is_killed(on_hosts, program):
    job = '[ $(hostname) = birch ] && kill -9 $(cut -d" " -f4 /proc/$PPID/stat); sleep 100'
    command = ["mpirun", "-n", 3, program, "jobs", "--array", "1-3", "--", "sh", "-c", job]
    messages = on_hosts(*command, code=137, timeout=TIMEOUT).err
    assert unwrapped(messages).count("on node birch exited on signal 9") == 1


# A full disk


@pytest.fixture
def on_full_disk(run, mpi_environment):
    """on_full_disk(*command) runs it with one page free in `out`, and returns its error."""
    require("unshare")
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    trial = subprocess.run([*unshare, "mount", "-t", "tmpfs", "none", "out"], capture_output=True)
    if trial.returncode:
        pytest.skip(f"cannot mount in a namespace: {trial.stderr.decode().strip()}")
    script = """set -e
        cp -a out before && mount -t tmpfs -o size=1m none out && cp -a before/. out
        used=$(df -B1 --output=used out | tail -1)
        mount --options-mode ignore -o remount,size=$((used + 1)) out
        trap 'cp -a out after' EXIT
        "$@" """

    def run_there(*command):
        words = [*unshare, "sh", "-c", script, "sh", *command]
        outcome = run(*words, code=1, env=mpi_environment, timeout=TIMEOUT)
        assert contents("after") == contents()
        assert "No space left on device" in the_error(outcome)
        return the_error(outcome)

    return run_there


@pytest.fixture
def two_ranks():
    return [MPIEXEC, "-n", 2]


@pytest.mark.parametrize("output", ["out/y.csv", "out/new.npy"])
def test_a_result_fills_the_disk(on_full_disk, two_ranks, program, output):
    call = ["reduce", "h.csv", "--values", "x.npy", "-o", output]
    assert output in on_full_disk(*two_ranks, program, *call)


def test_a_plan_fills_the_disk(on_full_disk, bin_dir):
    call = ["plan", "h.csv", "--nodes", 2, "-o", "out/y.csv"]
    assert "out/y.csv" in on_full_disk(bin_dir / "kinplace", *call)


def test_a_checkpoint_fills_the_disk(on_full_disk, two_ranks, heat_program, checkpoint):
    assert "out/saved" in on_full_disk(*two_ranks, heat_program, *checkpoint, "--epochs", 2)


@pytest.mark.parametrize(("flag", "prefix"), [("--pictures", "out/plate"), ("--leaves", "out/end")])
def test_the_heat_example_fills_the_disk(on_full_disk, two_ranks, heat_program, flag, prefix):
    call = ["--finest", 5, "--epochs", 1, flag, prefix]
    assert prefix in on_full_disk(*two_ranks, heat_program, *call)


# A truncated input


@pytest.mark.parametrize(("name", "pack"), [("c.csv.gz", gzip), ("c.csv.xz", lzma)])
def test_a_compressed_hierarchy_lacks_its_last_byte(reduce, write, name, pack):
    write(name, pack.compress(Path("h.csv").read_bytes())[:-1])
    assert name in the_error(reduce(2, name, "-o", "out/y.csv", code=2, timeout=TIMEOUT))


def test_a_plan_lacks_its_last_line(reduce, write):
    write("cut.csv", "id,node\n" + "".join(f"{i},{i % 2}\n" for i in range(ENTITIES - 1)))
    error = the_error(reduce(2, "h.csv", "--plan", "cut.csv", "-o", "out/y.csv", code=2))
    assert "cut.csv" in error
    assert f"'{ENTITIES - 1}'" in error


def test_a_checkpoint_is_cut_short(mpirun, heat_program, checkpoint, older, write):
    older["saved"] = older["saved"][:-100]
    write("out/saved", older["saved"])
    outcome = mpirun(2, heat_program, *checkpoint, code=2, timeout=TIMEOUT)
    assert "cannot restart from out/saved" in the_error(outcome)


# A file that only some hosts see


@pytest.fixture
def on_odd_cedar(on_hosts):
    """on_odd_cedar(line, *command) runs a shell line on cedar alone, and then three ranks."""

    def run_after(line, *command, code=2):
        words = ["sh", "-c", 'on cedar "$0" && mpirun -n 3 "$@"', line, *command]
        return the_error(on_hosts(*words, code=code, timeout=TIMEOUT))

    return run_after


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda path: path.unlink(), "in/x.npy: cannot open it on host 'cedar'"),
        (lambda path: os.truncate(path, 1000), "cut short (on rank 2)"),
        (lambda path: np.save(path, -np.load(path)), "host 'cedar' has another file of this name"),
    ],
    ids=["absent", "half-copied", "stale"],
)
def test_one_host_has_its_own_values(on_odd_cedar, program, write, change, words):
    for folder in ("in", "local"):
        Path(folder).mkdir()
        write(f"{folder}/x.npy", Path("x.npy").read_bytes())
    change(Path("local/x.npy"))
    call = ["reduce", "h.csv", "--values", "in/x.npy", "-o", "out/y.csv"]
    assert words in on_odd_cedar("mount --bind local in", program, *call)


def test_one_host_lacks_the_checkpoint_s_folder(on_odd_cedar, heat_program):
    call = [*HEAT, "--epochs", 1, "--checkpoint", "out/saved"]
    error = on_odd_cedar("mount -t tmpfs none out", heat_program, *call, code=1)
    assert "not every rank sees its folder" in error


def test_jobs_do_not_run_in_the_home_of_a_host_that_lacks_their_folder(
    on_odd_cedar, program, tmp_path, monkeypatch
):
    Path("disk/work").mkdir(parents=True)
    Path("home").mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(tmp_path / "home"))
        patch.chdir("disk/work")
        call = ["jobs", "--array", "1-3", "--", "touch", "{}"]
        error = on_odd_cedar("mount -t tmpfs none ..", program, *call)
    assert f"host 'cedar' lacks the working folder {tmp_path}/disk/work" in error
    assert contents("disk/work") == {}
    # Drivers that MPI loads may write hidden folders such as .cache there.
    assert list(Path("home").glob("[!.]*")) == []


# Memory runs out


ONE_BLAS_THREAD = ["env", "OPENBLAS_NUM_THREADS=1"]


def within(mebibytes, rank=RANK):
    """The words that start a command with that address space, on one rank or on all."""
    script = f'[ "{RANK}" != "{rank}" ] || ulimit -v {mebibytes << 10} && exec "$@"'
    return [*ONE_BLAS_THREAD, "sh", "-c", script, "sh"]


@limits_address_space
def test_one_host_has_too_little_memory_for_its_rows(on_hosts, program, write):
    np.lib.format.open_memmap("x.npy", "w+", np.float64, (ENTITIES, 1 << 17))  # 4 GB of holes
    nodes = [0, 2] + [1] * (ENTITIES - 2)
    write("p.csv", "id,node\n" + "".join(f"{i},{node}\n" for i, node in enumerate(nodes)))
    call = ["reduce", "h.csv", "--plan", "p.csv", "--values", "x.npy", "-o", "out/y.csv"]
    outcome = on_hosts("mpirun", "-n", 3, *within(2048, 1), program, *call, code=1, timeout=TIMEOUT)
    Path("x.npy").unlink()
    assert "out of memory on rank 1, on host 'birch'" in the_error(outcome)


@limits_address_space
def test_a_roll_up_that_would_outgrow_memory_is_refused(mpirun, program, write):
    write("chain.csv", "id,parent\n" + "".join(f"{i + 1},{i}\n" for i in range(50_000)))
    columns = range(10_000)
    write("wide.csv", f"id,{','.join(f'c{c}' for c in columns)}\n50000{',1' * len(columns)}\n")
    call = ["reduce", "chain.csv", "--values", "wide.csv", "--over", "subtree", "-o", "out/y.csv"]
    outcome = mpirun(2, *within(1024), program, *call, code=2, timeout=TIMEOUT)
    assert "the roll-up needs" in the_error(outcome)


@limits_address_space
def test_a_rank_has_too_little_memory_to_start(mpirun, program):
    call = ["reduce", "h.csv", "-o", "out/y.csv"]
    outcome = mpirun(2, *within(200, 1), program, *call, code=1, timeout=TIMEOUT)
    assert "out of memory before MPI could start" in the_error(outcome)


@limits_address_space
def test_openblas_finds_no_memory_for_its_buffer(start, program, write):
    require("prlimit")
    np.save("w.npy", np.ones((2000, 8)))
    os.mkfifo("late.csv")
    call = ["late.csv", "--values", "x.npy", "--times", "w.npy", "--gemm", "vendor", "--threads", 1]
    job, pids = start(*ONE_BLAS_THREAD, program, "reduce", *call, "-o", "out/y.csv")
    with Path("late.csv").open("wb") as pipe:  # opens once the ranks have started
        used = int(status_of(pids[1])[20])
        subprocess.run(["prlimit", f"--pid={pids[1]}", f"--as={used + (100 << 20)}"], check=True)
        pipe.write(Path("h.csv").read_bytes())
    assert job.communicate(timeout=TIMEOUT)[1].count("error: out of memory on rank 1") == 1
    assert job.returncode == 1


@limits_address_space
def test_the_planner_runs_out_of_memory(run, bin_dir, write):
    write("big.csv", "id,parent\n" + "".join(f"{i:0200},\n" for i in range(300_000)))
    call = ["plan", "big.csv", "--nodes", 2, "-o", "out/y.csv"]
    outcome = run(*within(60), bin_dir / "kinplace", *call, code=1, timeout=TIMEOUT)
    assert outcome.err.startswith("kinplace: error: out of memory; ")
    assert outcome.err.count("\n") == 1
