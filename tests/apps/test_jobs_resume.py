"""Journals, and runs of `kinplace-run jobs` that are ended from outside."""

import collections
import contextlib
import csv
import os
import random
import shutil
import signal
import socket
import subprocess
import time
import zlib
from pathlib import Path

import pytest
from job_runs import (
    children_of,
    counts,
    events,
    lines_of,
    noted,
    once_exists,
    started,
    status_of,
    wait_for,
    write_steps,
)
from launcher import MPIEXEC
from namespace import require

HEADER = "# kinplace journal 1\nid\tstate\tnode\thost\tseconds\tweight\tcommand\n"
HERE = socket.gethostname()


def entry(job, node=0, host=HERE, seconds=1):
    return f"{job}\tsucceeded\t{node}\t{host}\t{seconds}\t{seconds}\t00000000\n"


@pytest.fixture
def launch(bin_dir, mpi_environment):
    """launch(ranks, *arguments) starts `kinplace-run jobs`, and does not wait for it."""
    processes = []
    # What Open MPI leaves when it is killed stays in the test's folder.
    litter = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"], str(Path.cwd()))

    def start(ranks, *words):
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
        process = subprocess.Popen(
            [*launcher, bin_dir / "kinplace-run", "jobs", *words],
            env=os.environ | mpi_environment | litter,
            stdin=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def kill(pids):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def test_a_resume_runs_only_what_failed_or_was_skipped(jobs):
    steps = {"a": ([], noted()), "b": (["a"], noted("[ -e mended ]")), "c": (["b"], noted())}
    call = (2, write_steps(steps), "--journal", "j")
    assert counts(jobs(*call, code=1)) == (1, 1, 1)
    Path("mended").touch()
    for resumed in (1, 3):
        outcome = jobs(*call)
        assert (counts(outcome), outcome.json["resumed"]) == ((3, 0, 0), resumed)
        assert "journal" not in outcome.err
        assert started() == ["a", "b", "b", "c"]


def test_after_twenty_kills_only_running_jobs_were_repeated(jobs, launch):
    draw = random.Random(7)
    parents = {f"j{i}": [f"j{draw.randrange(i)}" for _ in range(i % 3)] for i in range(400)}
    groups = {f"j{i}": f"g{i % 5}" for i in range(0, 400, 7)}
    steps = {job: (above, noted("[ -e hurry ] || sleep 0.03")) for job, above in parents.items()}
    call = (write_steps(steps, together=groups), "--journal", "j", "--effort", "fast")
    may_repeat = collections.Counter()
    for seed in range(20):
        before = len(started())
        launcher = launch(2, *call, "--seed", str(seed))
        goal = before + draw.randrange(6)
        wait_for(lambda: len(children_of(launcher.pid)) == 2 and len(started()) >= goal)  # noqa: B023
        time.sleep(draw.uniform(0, 0.03))
        ranks = children_of(launcher.pid)
        keepers = [keeper for rank in ranks for keeper in children_of(rank)]
        kill([ranks[:1], ranks[1:], [*ranks, launcher.pid], ranks + keepers][seed % 4])
        launcher.wait(timeout=60)
        wait_for(lambda: not any(map(status_of, ranks + keepers)))  # noqa: B023
        # Only the last job that a node started can have been running.
        may_repeat.update({node: job for job, node in events("start")[before:]}.values())

    Path("hurry").touch()
    assert counts(jobs(2, *call)) == (400, 0, 0)
    assert {job for job, _ in events("end")} == set(parents)
    repeats = collections.Counter(started()) - collections.Counter(list(parents))
    assert repeats and not repeats - may_repeat
    last_node = dict(events("end"))
    assert len({(group, last_node[job]) for job, group in groups.items()}) == 5


@pytest.mark.parametrize(
    "tail", ["c", "c\tsucceeded\t0\th\t1.0\t1.0\t0000", "\0" * 50, "c\tsucc\n"]
)
def test_a_torn_last_line_is_cut_off(jobs, write, tail):
    write("j", HEADER + entry("a") + "\n" + entry("b") + tail)
    jobs(
        None,
        write_steps({job: ([], noted()) for job in "abc"}),
        "--journal",
        "j",
        "--keep-finished",
    )
    assert started() == ["c"]
    assert [line.split("\t")[:2] for line in lines_of("j")[4:]] == [[j, "succeeded"] for j in "bc"]


def test_a_torn_header_is_an_empty_journal(jobs, write):
    jobs(None, write_steps({"a": ([], noted())}), "--journal", write("j", HEADER[:30]))
    assert started() == ["a"]
    assert Path("j").read_text().startswith(HEADER + "a\t")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEADER + entry("a") + "b\tsucc\n" + entry("c"),
            "j:4: this line of the journal is damaged",
        ),
        (HEADER.replace("1", "2") + entry("a"), "a journal of another version"),
    ],
)
def test_a_journal_that_cannot_be_trusted_is_refused_and_kept(jobs, write, text, message):
    steps = write_steps({job: ([], noted()) for job in "abc"})
    assert message in jobs(None, steps, "--journal", write("j", text), code=2).err
    assert (Path("j").read_text(), events()) == (text, [])


def test_a_journal_of_version_1_stays_readable(jobs, root):
    shutil.copy(root / "tests/stored/version1/steps.journal", "j")
    done = ["plain", "=tab\tand 100%", "flaky"]
    steps = {job: ([], "true") for job in [*done, "failed"]}
    outcome = jobs(None, write_steps(steps), "--journal", "j")
    assert (outcome.json["resumed"], outcome.err) == (3, "")
    assert [path.name for path in Path("kinplace-logs").iterdir()] == ["failed.log"]


def test_a_journal_is_written_as_documented(jobs, write):
    write("m.csv", "node,speed\nfast,4\n")
    jobs(None, write_steps({"=a\t%": ([], "sleep 0.05")}), "--journal", "j", "--machine", "m.csv")
    text = Path("j").read_text()
    job, state, node, host, seconds, weight, command = text.removeprefix(HEADER).split("\t")
    assert (job, state, node) == ("%3Da%09%25", "succeeded", "fast")
    assert HERE.startswith(host)
    assert float(seconds) >= 0.05
    assert float(weight) == pytest.approx(4 * float(seconds), abs=1e-5)
    assert command == f"""{zlib.crc32(b"cd . && /bin/sh -c 'sleep 0.05'"):08x}\n"""


def test_a_resume_warns_of_other_jobs(jobs):
    jobs(None, "--journal", "j", "--array", "1-3", "--", "true")
    message = jobs(None, "--journal", "j", "--array", "2-3", "--", "true").err
    assert "'1' is in the journal, but is no job of this run" in message


def test_constraints_hold_with_the_jobs_of_an_earlier_run(jobs, write):
    """The new plan puts each open job where its finished partner rules it out."""
    steps = {job: ([], noted()) for job in ("t1", "t2", "a1", "a2")}
    write_steps(steps, together={"t1": "t", "t2": "t"}, apart={"a1": "a", "a2": "a"})
    write("m.csv", "node\nx\ny\n")
    write("plan.csv", "id,node\nt1,x\nt2,x\na1,x\na2,y\n")
    call = (2, "steps.csv", "--machine", "m.csv", "--plan", "plan.csv", "--journal", "j")
    call += ("--keep-finished", "--any-hosts")

    write("j", HEADER + entry("t1", "y", host="gone"))
    assert "it ran on node 'y' of host 'gone'" in jobs(*call, code=3).err
    write("j", HEADER + entry("t1", "y") + entry("a1", "y"))
    jobs(*call)
    assert sorted(events("start")) == [("a2", "x"), ("t2", "y")]


def test_run_times_become_weights(kinplace, write):
    write("h.csv", "id,parent,weight\na,,1\nb,a,3\nc,a,2\n")
    write("j", HEADER + entry("a", seconds=7.5) + entry("b", seconds=0.5))
    outcome = kinplace("convert", "h.csv", "--weights", "j", "-o", "out.csv")
    weights = {row["id"]: float(row["weight"]) for row in csv.DictReader(lines_of("out.csv"))}
    assert weights == {"a": 7.5, "b": 0.5, "c": 4}
    assert "'c' has no run time" in outcome.err
    assert (
        kinplace("plan", "h.csv", "--weights", "j", "--nodes", 2, "--json").json["max_load"] == 7.5
    )


def test_a_resume_waits_until_the_killed_run_s_job_has_ended(jobs, launch):
    slow_to_end = (
        "trap 'sleep 0.7; echo gone >>order; exit 1' TERM; echo first >order; sleep 100 & wait"
    )
    steps = write_steps(
        {"a": ([], f"if [ -e order ]; then echo again >>order; else {slow_to_end}; fi")}
    )
    process = launch(None, steps, "--journal", "j")
    wait_for(lambda: lines_of("order"))
    process.kill()
    jobs(None, steps, "--journal", "j")
    assert lines_of("order") == ["first", "gone", "again"]


def test_a_second_run_is_refused_the_journal(jobs, launch):
    call = (write_steps({"a": ([], noted(once_exists("go")))}), "--journal", "j")
    first = launch(None, *call)
    wait_for(started)
    assert "another run is using the journal" in jobs(None, *call, code=2).err
    Path("go").touch()
    assert (first.wait(timeout=60), started()) == (0, ["a"])


def test_a_journal_that_cannot_grow_ends_the_run_and_still_resumes(jobs):
    rank = "$(cut -d' ' -f4 /proc/$PPID/stat)"
    shrink = f"prlimit --fsize=$(($(wc -c <j) + 5)) --pid {rank}; touch shrunk"
    steps = {"a": ([], noted()), "b": (["a"], f"[ -e shrunk ] || {{ {shrink}; }}")}
    call = (write_steps(steps, pin={"b": 0}), "--journal", "j")
    assert "writing the journal j failed" in jobs(2, *call, code=1).err
    assert counts(jobs(2, *call)) == (2, 0, 0)
    assert started() == ["a"]


def test_a_lost_keeper_ends_the_run_and_leaves_no_process(jobs):
    leave = "sleep 100 & a=$!; setsid sleep 100 & echo $a $! $$ >pids; kill -9 $PPID; wait"
    steps = write_steps({"a": ([], leave), "b": ([], "sleep 100")}, pin={"a": 1, "b": 0})
    assert "kinplace-keeper, has died (on rank 1)" in jobs(2, steps, code=1).err
    assert [status_of(pid) for pid in Path("pids").read_text().split()] == [[], [], []]


def test_a_job_ends_even_if_its_keeper_and_its_rank_are_both_killed(launch):
    process = launch(
        None, "--array", "1", "--", "sh", "-c", "sleep 100 & echo $PPID $! >pids; wait"
    )
    wait_for(lambda: lines_of("pids"))
    keeper, sleeper = map(int, lines_of("pids")[0].split())
    process.send_signal(signal.SIGSTOP)
    kill([keeper, process.pid])
    wait_for(lambda: not status_of(sleeper))


@pytest.fixture
def preload(run, write):
    """preload(source) is the environment that loads C code into a program."""
    require("cc")

    def environment(source):
        run("cc", "-shared", "-fPIC", write("mock.c", source), "-o", "mock.so")
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {"LD_PRELOAD": str(Path("mock.so").resolve()), "ASAN_OPTIONS": sanitizer}

    return environment


def test_a_journal_that_cannot_be_locked_says_so(jobs, preload):
    no_locks = preload("#include <errno.h>\nint flock() { errno = ENOLCK; return -1; }")
    outcome = jobs(None, "--journal", "j", "--array", "1", "--", "true", env=no_locks)
    assert "j: the journal cannot be locked (No locks available)" in outcome.err


def test_a_rank_never_forks_since_mpi_may_have_registered_its_memory(bin_dir, preload, mpirun):
    fatal_fork = preload("#include <stdlib.h>\nint fork() { abort(); }")
    settings = [f"{name}={value}" for name, value in fatal_fork.items()]
    mpirun(
        2, "env", *settings, bin_dir / "kinplace-run", "jobs", "--array", "1-4", "--", "touch", "{}"
    )
    assert len(list(Path().glob("[1-4]"))) == 4


@pytest.mark.parametrize(
    ("ranks", "number"), [(None, signal.SIGINT), (2, signal.SIGTERM), (2, signal.SIGKILL)]
)
def test_a_signal_leaves_no_orphans(launch, ranks, number):
    deaf = "trap '' TERM;" if number == signal.SIGTERM else ""
    script = f"{deaf} setsid sleep 100 & echo $! $$ >>pids; sleep 100"
    process = launch(ranks, "--array", "1-9", "--", "sh", "-c", script)
    wait_for(lambda: len(lines_of("pids")) == (ranks or 1))
    process.send_signal(number)
    assert process.wait(timeout=60) != 0
    wait_for(lambda: not any(map(status_of, Path("pids").read_text().split())))
    assert len(lines_of("pids")) == (ranks or 1)


def test_waiting_ranks_sleep(launch):
    process = launch(3, write_steps({"a": ([], noted(once_exists("go")))}))
    wait_for(started)
    ranks = children_of(process.pid)

    def processor_seconds():
        ticks = sum(int(field) for rank in ranks for field in status_of(rank)[11:13])
        return ticks / os.sysconf("SC_CLK_TCK")

    before = processor_seconds()
    time.sleep(1)
    assert len(ranks) == 3 and processor_seconds() - before < 0.15
    Path("go").touch()
    assert process.wait(timeout=60) == 0
