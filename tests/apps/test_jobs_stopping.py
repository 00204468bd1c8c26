"""Runs of `kinplace-run jobs` that stop before all jobs have run."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from job_runs import counts, lines_of, noted, started, status_of, wait_for, write_steps


def test_no_job_starts_after_too_many_failures(jobs):
    call = ["--journal", "j", "--max-failures", 2, "--array", "1-6", "--", "sh", "-c"]
    call.append(noted("[ {} = 2 ] || [ -e mended ]"))
    outcome = jobs(None, *call, code=1)
    assert (counts(outcome), started()) == ((1, 2, 3), ["1", "2", "3"])
    assert "stopped at --max-failures" in outcome.err
    Path("mended").touch()
    assert counts(jobs(None, *call)) == (6, 0, 0)


def slurm_ends_in(seconds, write, is_old):
    """The environment of a Slurm job. Old versions tell the end only through squeue."""
    end = int(time.time()) + seconds
    if not is_old:
        return {"SLURM_JOB_END_TIME": str(end)}
    Path(write("squeue", f"#!/bin/sh\necho 8 1; echo 7 {end}\n")).chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    return {"SLURM_JOB_ID": "7", "SLURM_JOBID": "7", "PATH": path, "OMPI_MCA_ras": "^slurm"}


@pytest.mark.parametrize("source", ["flag", "slurm", "old slurm"])
def test_a_job_that_cannot_finish_in_time_does_not_start(jobs, write, source):
    """The first job shows that the weight of `long` stands for over an hour."""
    steps = {"first": ([], noted("sleep 0.05")), "long": (["first"], noted())}
    steps |= {"below": (["long"], noted()), "short": (["first"], noted())}
    write_steps(steps, weight={"first": 1, "long": 100_000, "below": 1, "short": 1})
    flags = ["--wall-time", 600] if source == "flag" else []
    env = {} if flags else slurm_ends_in(600, write, source == "old slurm")
    # No launcher: mpirun may put its own folder, with the real squeue, first on the PATH.
    outcome = jobs(None, "steps.csv", *flags, env=env, code=1)
    assert (counts(outcome), started()) == ((2, 0, 2), ["first", "short"])
    assert "the wall time was too short" in outcome.err
    assert counts(jobs(None, "steps.csv", "--wall-time", 0, env=env)) == (4, 0, 0)


def test_the_wall_time_ends_a_running_job_without_failing_it(jobs):
    write_steps({"a": ([], "echo $$ >pid; [ -e quick ] || sleep 100")})
    outcome = jobs(None, "steps.csv", "--wall-time", 1.5, "--journal", "j", "--retries", 3, code=1)
    assert counts(outcome) == (0, 0, 1)
    assert not any(map(status_of, lines_of("pid")))
    Path("quick").touch()
    assert counts(jobs(None, "steps.csv", "--journal", "j")) == (1, 0, 0)


def test_a_run_ends_with_its_terminal(bin_dir):
    command = [bin_dir / "kinplace-run", "jobs", "--array", "1", "--", "sh", "-c"]
    with subprocess.Popen(
        [*command, "echo $$ >pid; exec sleep 20"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as run:
        wait_for(lambda: lines_of("pid"))
        run.send_signal(signal.SIGHUP)
    assert run.returncode == -signal.SIGHUP
    wait_for(lambda: not status_of(lines_of("pid")[0]))
