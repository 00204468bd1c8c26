"""Jobs of `kinplace-run jobs` get the cores, memory and GPUs that they ask for. The scheduling
itself is simulated in units/scheduler_test.cpp. A GPU is only a name here."""

import os
import resource
from pathlib import Path

import pytest
from job_runs import (
    SHOW_CPUS,
    counts,
    cpus_in,
    events,
    lines_of,
    noted,
    once_exists,
    started,
    write_steps,
)

CPUS = os.sched_getaffinity(0)
two_cores = pytest.mark.skipif(len(CPUS) < 2, reason="needs two cores")
TWO_GPUS = "node,host,gpus,memory\np,localhost,1,6GiB\nq,localhost,1,6GiB\n"


def meeting(jobs):
    """A command that ends only once all the jobs have started."""
    return "touch $KINPLACE_ID; " + " && ".join(map(once_exists, jobs))


def most_at_once():
    running = most = 0
    for kind, _, _ in events():
        running += 1 if kind == "start" else -1
        most = max(most, running)
    return most


def log_of(job):
    return lines_of(f"kinplace-logs/{job}.log")


def test_memory_counts_only_while_a_job_runs(jobs, kinplace, write):
    names = [f"m{number}" for number in range(7)]
    write_steps(dict.fromkeys(names, ([], noted("sleep 0.1"))), memory=dict.fromkeys(names, "5GiB"))
    call = ["steps.csv", "--machine", write("m.csv", TWO_GPUS)]
    kinplace("plan", *call, "-o", "plan.csv")
    kinplace("check", *call, "plan.csv")
    assert counts(jobs(2, *call, "--plan", "plan.csv", "--slots", 4)) == (7, 0, 0)
    assert most_at_once() <= 2


@pytest.mark.parametrize(
    ("ranks", "flags", "column"),
    [(2, ["--machine", "m.csv"], {"needs": "gpu"}), (None, ["--slots", 2], {"gpus": 1})],
    ids=["stated", "real"],
)
def test_each_job_sees_its_own_gpu_and_the_others_none(jobs, write, ranks, flags, column):
    write("m.csv", TWO_GPUS)
    show = 'echo "[$CUDA_VISIBLE_DEVICES]"'
    steps = dict.fromkeys("ab", ([], f"{show}; {meeting('ab')}")) | {"plain": (["a"], show)}
    write_steps(steps, **{name: dict.fromkeys("ab", cell) for name, cell in column.items()})
    jobs(ranks, "steps.csv", *flags, env={"CUDA_VISIBLE_DEVICES": "3,GPU-5e"})
    assert sorted(log_of("a") + log_of("b")) == ["[3]", "[GPU-5e]"]
    assert log_of("plain") == ["[]"]


def test_if_no_job_asks_for_a_gpu_all_see_their_rank_s(jobs):
    show = ["printenv", "CUDA_VISIBLE_DEVICES"]
    jobs(None, "--array", 1, "--", *show, env={"CUDA_VISIBLE_DEVICES": "0,1"})
    assert log_of(1) == ["0,1"]


@two_cores
@pytest.mark.parametrize(("ranks", "slots"), [(2, 1), (1, 2), (None, 2)])
def test_jobs_are_bound_to_cores_of_their_own(jobs, ranks, slots):
    """The job `wide` needs the cores of two ranks, or more than mpirun binds its one rank to."""
    show = f"{SHOW_CPUS}; echo $OMP_NUM_THREADS"
    steps = dict.fromkeys("ab", ([], f"{show}; {meeting('ab')}")) | {"wide": (["a"], show)}
    write_steps(steps, cpus={"a": 1, "b": 1, "wide": 2})
    jobs(ranks, "steps.csv", "--slots", slots, env={"OMP_NUM_THREADS": "1"})
    seen = {job: (cpus_in(log_of(job)[0]), int(log_of(job)[1])) for job in steps}
    assert [(len(cpus), threads) for cpus, threads in seen.values()] == [(1, 1), (1, 1), (2, 2)]
    assert seen["a"][0] != seen["b"][0]


@two_cores
def test_slots_beyond_the_cores_serve_only_jobs_that_name_no_count(jobs):
    on_two = {"preexec_fn": lambda: os.sched_setaffinity(0, sorted(CPUS)[:2])}
    write_steps(dict.fromkeys("abcde", ([], meeting("abcde"))))
    assert counts(jobs(None, "steps.csv", "--slots", 5, **on_two)) == (5, 0, 0)
    write_steps(dict.fromkeys("abcde", ([], noted("sleep 0.1"))), cpus=dict.fromkeys("abcde", 1))
    assert counts(jobs(None, "steps.csv", "--slots", 5, **on_two)) == (5, 0, 0)
    assert most_at_once() <= 2


@two_cores
def test_a_large_job_does_not_starve(jobs):
    steps = {"head": ([], noted())}
    steps |= {f"s{n}": ([], noted(f"sleep 0.{15 + 3 * (n % 5)}")) for n in range(12)}
    write_steps(steps | {"large": (["head"], noted())}, cpus={"large": 2})
    jobs(None, "steps.csv", "--slots", 2, env={"NSLOTS": "2"})
    # Small jobs may start for as long as `head` runs. If it starved, the large one would come last.
    assert started().index("large") < 10


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("cpus", 2, "needs 2 cores, but no host has more than 1 core"),
        ("memory", "900TiB", "needs 900 TiB of memory, but no host has more than"),
        ("gpus", 2, "needs 2 GPUs, but no host has more than 1 GPU"),
    ],
)
def test_a_job_that_fits_nowhere_is_refused_before_any_starts(jobs, column, cell, cause):
    write_steps({"a": ([], noted()), "b": (["a"], noted())}, **{column: {"b": cell}})
    granted = {"SLURM_CPUS_ON_NODE": "1", "CUDA_VISIBLE_DEVICES": "0"}
    assert f"the job 'b' {cause}" in jobs(None, "steps.csv", env=granted, code=3).err
    assert events() == []


def test_a_group_goes_to_the_host_that_its_largest_job_fits_on(jobs, write):
    write("m.csv", "node,memory,speed\nsmall,1GiB,50\nlarge,4GiB,1\n")
    steps = dict.fromkeys("abc", ([], noted()))
    write_steps(steps, together=dict.fromkeys("abc", "g"), memory=dict.fromkeys("ab", "3GiB"))
    jobs(2, "steps.csv", "--machine", "m.csv")
    assert dict(events("end")) == dict.fromkeys("abc", "large")


def test_a_job_s_own_timeout_replaces_the_flag(jobs):
    write_steps({"a": ([], "sleep 50"), "b": ([], "sleep 0.4")}, timeout={"a": 0.1, "b": 60})
    outcome = jobs(None, "steps.csv", "--timeout", 0.2, "--slots", 2, code=1)
    assert counts(outcome) == (1, 1, 0)
    assert "'a' on node 0 timed out" in outcome.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,command,cpus\na,true,0\n", "s.csv:2: 'a' has '0' under 'cpus'"),
        ("id,command,gpus\na,true,0.5\n", "s.csv:2: 'a' has '0.5' under 'gpus'"),
        ("id,command,timeout\na,true,1:00\n", "write a number of seconds"),
        ("id,command,timeout (min)\na,true,1\n", "in seconds, not 'min'"),
        ("id,parent,command,cpus\na,,true,\nb,,true,\nc,a,true,1\nc,b,true,2\n", "s.csv:5:"),
        ("id,command,waits_for\na,true,\nb,true,a\n", "give --parent-column"),
        ("touch a\ntouch b\n", "--commands"),
    ],
)
def test_a_doubtful_table_is_refused(jobs, write, text, message):
    assert message in jobs(None, write("s.csv", text), code=2).err


def test_a_table_needs_no_parents(jobs, kinplace, write):
    write("s.csv", "id;command;seed\n1;touch a;1\n2;touch b;1\n")
    assert counts(jobs(None, "s.csv")) == (2, 0, 0)
    assert Path("a").exists() and Path("b").exists()
    assert kinplace("plan", "s.csv", "--nodes", 2, "--json").json["entities"] == 2


def test_every_line_of_a_list_of_commands_runs(jobs, write):
    lines = ["\ufeff# twice", "echo x >>both", "", "echo x >>both", "echo $KINPLACE_ID | rev >id"]
    assert counts(jobs(None, "--commands", write("list", "\r\n".join(lines)))) == (3, 0, 0)
    assert (lines_of("both"), lines_of("id")) == (["x", "x"], ["5"])
    assert "list:1: " in jobs(None, "--commands", write("list", "rm -r \\\n old\n"), code=2).err


@pytest.mark.parametrize("flags", [[], ["--keep-finished"]])
def test_a_finished_command_stays_finished_when_its_line_moves(jobs, write, flags):
    for words, new in ("abb", "abb"), ("cabb", "c"), ("bbbc", "b"), ("bbbc", ""):
        write("list", "".join(f"echo {word} >>ran\n" for word in words))
        write("ran", "")
        jobs(None, "--commands", "list", "--journal", "j", *flags)
        assert "".join(lines_of("ran")) == new


def test_a_script_with_no_first_line_runs_in_bash(jobs, write):
    Path(write("script", "[[ -n $BASH_VERSION ]]\n")).chmod(0o755)
    assert counts(jobs(None, "--commands", write("list", "./script\n"))) == (1, 0, 0)


@pytest.mark.parametrize("line", ["cd sub", "export A=1", "DIR=/tmp/x", "conda activate lab"])
def test_a_script_is_not_taken_for_a_list_of_commands(jobs, write, line):
    write("list", f"cd . && A=1 touch ran\n{line}\n")
    assert "list:2: each line runs in a shell" in jobs(None, "--commands", "list", code=2).err
    assert not Path("ran").exists()


def test_more_slots_than_open_files_are_refused_before_any_job_starts(jobs):
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))}
    assert "ulimit -n" in jobs(None, "--slots", 200, "--array", 1, "--", "true", code=2, **few).err
