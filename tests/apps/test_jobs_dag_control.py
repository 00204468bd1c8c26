"""The statements that steer a whole DAG: MAXJOBS, FINAL, ABORT-DAG-ON and PRE_SKIP."""

from pathlib import Path

import pytest
from job_runs import counts, inline_job, lines_of, once_exists


def noting(name, then=":", note=""):
    return inline_job(name, f"shell = echo $KINPLACE_ID {note} >>ran; {then}")


def final(then=":"):
    return noting("end", then, "$(DAG_STATUS) $(FAILED_COUNT)").replace("JOB", "FINAL")


@pytest.fixture
def ran(jobs, write):
    """ran(dag, *flags, ...) returns what the jobs of one run have noted."""

    def run_dag(dag, *flags, **options):
        write("ran", "")
        jobs(None, write("w.dag", dag), *flags, **options)
        return ", ".join(lines_of("ran"))

    return run_dag


def test_maxjobs_limits_a_category_and_the_outer_dag_decides(jobs, write):
    """The jobs of `+one` fail if they overlap, and those of `pair` unless they do."""
    write("alone.sub", "shell = mkdir lock && sleep 0.05 && rmdir lock\nqueue\n")
    meet = f"touch $(JOB); {once_exists('s+p')} && {once_exists('s+q')}"
    write("meet.sub", f"shell = {meet}\nqueue\n")
    part = "JOB x alone.sub\nCATEGORY x +one\nJOB p meet.sub\nJOB q meet.sub\n"
    write("part.dag", part + "CATEGORY p pair\nCATEGORY q pair\nMAXJOBS pair 1\nMAXJOBS +one 9\n")
    outer = "MAXJOBS s+pair 2\nMAXJOBS +one 1\nSPLICE s part.dag\nJOBSTATE_LOG log\n"
    outer += "".join(f"JOB {job} alone.sub\nCATEGORY {job} +one\n" for job in "ab")
    outcome = jobs(None, write("w.dag", outer), "--slots", 5)
    assert counts(outcome) == (5, 0, 0)
    assert "no file is written for JOBSTATE_LOG" in outcome.err


@pytest.mark.parametrize("flags", [[], ["--keep-finished", "--max-failures", 1]])
def test_a_final_job_runs_last_whenever_another_has_run(ran, flags):
    dag = final() + noting("a", "sleep 0.1; [ -e ok ]") + noting("b") + "PARENT a CHILD b\n"
    call = [dag, "--journal", "j", "--slots", 2, *flags]
    assert ran(*call, code=1) == "a, end 2 1"
    Path("ok").touch()
    assert ran(*call) == "a, b, end 0 0"
    assert ran(*call) == ""


def test_a_final_job_waits_for_the_run_that_has_time_for_the_others(ran):
    assert "end" not in ran(final() + noting("a", "sleep 100"), "--wall-time", 0.5, code=1)


@pytest.mark.parametrize(
    ("job", "last", "notes", "code"),
    [("false", "true", "s+a, s+end 2 1, z", 0), ("true", "false", "s+a, s+end 0 0", 1)],
)
def test_a_final_job_decides_the_outcome_of_its_subdag(ran, write, job, last, notes, code):
    write("in.dag", final(last) + noting("a", job))
    assert ran("SUBDAG EXTERNAL s in.dag\nPARENT s CHILD z\n" + noting("z"), code=code) == notes


@pytest.mark.parametrize(
    ("status", "rule", "notes", "code"),
    [
        (3, "3", "a, end 3 1", 1),
        (0, "0", "a, end 0 0", 0),
        (3, "3 RETURN 0", "a, end 0 0", 0),
        (0, "3", "a, b, other, end 0 0", 0),
    ],
)
def test_an_abort_starts_only_the_final_job_also_on_resuming(ran, status, rule, notes, code):
    dag = final() + noting("a", f"exit {status}") + noting("b") + noting("other")
    dag += f"PARENT a CHILD b\nRETRY a 2\nPRIORITY other -1\nABORT-DAG-ON a {rule}\n"
    assert ran(dag, "--journal", "j", code=code) == notes
    assert ran(dag, "--journal", "j", code=code) == ("" if "other" in notes else notes)


def test_an_abort_ends_only_its_own_subdag(ran, write):
    write("in.dag", noting("a", "exit 4") + noting("b") + "PARENT a CHILD b\nABORT-DAG-ON a 4\n")
    Path(write("post", '#!/bin/sh\necho post "$@" >>ran\n')).chmod(0o755)
    dag = "SUBDAG EXTERNAL s in.dag\nSCRIPT POST s post $RETURN $DAG_STATUS\nPARENT s CHILD z\n"
    assert ran(dag + noting("z")) == "s+a, post 4 0, z"


def test_pre_skip_lets_a_job_succeed_without_running(ran):
    dag = noting("a") + noting("b", "false") + "PARENT a CHILD b\nSCRIPT PRE a /bin/false\n"
    assert ran(dag + "PRE_SKIP ALL_NODES 1\n", code=1) == "b"


def test_failures_within_a_queue_count_on_its_last_attempt(ran):
    dag = inline_job("q", "shell = echo $(RETRY).$(Process) >>ran; false", "queue 3")
    assert ran(dag + "RETRY q 1\n", "--max-failures", 2, code=1) == "0.0, 0.1, 0.2, 1.0, 1.1"
