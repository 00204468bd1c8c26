"""The parts of a DAGMan job that are more than one command: queues, SUBDAGs and transfers."""

import os
from pathlib import Path

import pytest
from job_runs import counts, inline_job, lines_of, once_exists


def noting(name, then=":", *lines):
    """A job that adds its id to the file `ran`, which is in the test's own folder."""
    return inline_job(name, f"shell = echo $KINPLACE_ID >>{Path.cwd()}/ran; {then}", *lines)


def test_the_processes_of_a_queue_run_side_by_side_with_their_own_gpus(jobs, write):
    meet = f"touch p$(Process); {once_exists('p0')} && {once_exists('p1')}"
    write(
        "q.sub",
        f"shell = echo $(Cluster).$(Process) $CUDA_VISIBLE_DEVICES; {meet}\n"
        "output = out.$(Process)\nrequest_gpus = 1\nqueue $(count)\n",
    )
    after = inline_job("after", "shell = cat out.? >all")
    write("w.dag", f'JOB q q.sub\nVARS q count="2"\n{after}PARENT q CHILD after\n')
    assert counts(jobs(2, "w.dag", env={"CUDA_VISIBLE_DEVICES": "4,5"})) == (2, 0, 0)
    numbers, gpus = zip(*map(str.split, lines_of("all")), strict=True)
    assert (numbers, set(gpus)) == (("1.0", "1.1"), {"4", "5"})


def test_a_queue_is_judged_and_retried_as_a_whole(jobs, write):
    Path(write("post", "#!/bin/sh\necho post $1 >>ran; exit $1\n")).chmod(0o755)
    job = noting("q", "[ $(RETRY)$(Process) != 00 ] || exit 7", "queue 2")
    jobs(None, write("w.dag", job + "RETRY q 1\nSCRIPT POST q post $RETURN\n"))
    assert lines_of("ran") == ["q+0", "q+1", "post 7", "q+0", "q+1", "post 0"]


def test_a_subdag_may_be_written_by_its_parent_and_runs_in_its_folder(jobs, write):
    Path("deep").mkdir()
    write("draft", noting("x", "touch here") + noting("y") + "PARENT y CHILD x\n")
    outer = noting("make", "cp draft deep/in.dag") + noting("last")
    outer += "SUBDAG EXTERNAL s in.dag DIR deep\nPARENT make CHILD s\nPARENT s CHILD last\n"
    assert counts(jobs(2, write("w.dag", outer))) == (3, 0, 0)
    assert lines_of("ran") == ["make", "s+y", "s+x", "last"]
    assert Path("deep/here").exists()


def test_a_subdag_resumes_where_it_failed_and_follows_edits(jobs, write):
    def ran_with(first, inner_first, code=0):
        write("in.dag", noting("x", inner_first) + noting("y", "[ -e ok ]") + "PARENT x CHILD y\n")
        links = "SUBDAG EXTERNAL s in.dag\nRETRY s 1\nPARENT a CHILD s\nPARENT s CHILD z\n"
        write("w.dag", noting("a", first) + noting("z") + links)
        write("ran", "")
        assert "no job of this run" not in jobs(None, "w.dag", "--journal", "j", code=code).err
        return " ".join(lines_of("ran"))

    assert ran_with(":", ":", code=1) == "a s+x s+y s+y"
    Path("ok").touch()
    assert ran_with(":", ":") == "s+y z"
    assert ran_with(":", ":") == ""
    assert ran_with(":", "true") == "s+x s+y z"
    assert ran_with("true", "true") == "a s+x s+y z"


@pytest.mark.parametrize(
    ("inner", "code", "message"),
    [
        ("SUBDAG EXTERNAL again in.dag\n", 2, "within itself"),
        (inline_job("x", "shell = :", "request_memory = 900 TB"), 3, "'s+x' needs 900 TiB"),
    ],
)
def test_a_fault_in_a_subdag_shows_before_anything_runs(jobs, write, inner, code, message):
    write("in.dag", inner)
    write("w.dag", noting("a") + "SUBDAG EXTERNAL s in.dag\nPARENT a CHILD s\n")
    assert message in jobs(None, "w.dag", code=code).err
    assert lines_of("ran") == []


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_request_counts_as_it_is_after_the_pre_script(jobs, write):
    for name, cpus in ("old", 1), ("new", 2):
        write(name, f"shell = nproc\noutput = out\nrequest_cpus = {cpus}\nqueue\n")
    jobs(None, write("w.dag", "JOB x old\nSCRIPT PRE x /bin/cp new old\n"), "--slots", 2)
    assert lines_of("out") == ["2"]


def test_a_job_below_a_done_one_runs_again_after_an_edit_above(jobs, write):
    links = "DONE b\nPARENT a CHILD b\nPARENT b CHILD c\n"
    for command in "sleep 0.1", "sleep 0.2", "sleep 0.2":
        first = inline_job("a", f"shell = {command}; echo a >>ran")
        write("w.dag", first + noting("b") + noting("c") + links)
        jobs(None, "w.dag", "--journal", "j", "--slots", 2)
    assert lines_of("ran") == ["a", "c", "a", "c"]


@pytest.fixture
def transfer(jobs, write, tmp_path_factory):
    """transfer(*lines, ...) runs one job, and returns the files that it has added to its folder."""
    scratch = tmp_path_factory.mktemp("scratch")

    def run_job(*lines, **options):
        write("w.dag", inline_job("x", *lines))
        before = set(Path().rglob("*"))
        jobs(None, "w.dag", "--logs", scratch / "logs", env={"TMPDIR": str(scratch)}, **options)
        assert list(scratch.glob("kinplace-job*")) == []
        added = [path for path in set(Path().rglob("*")) - before if path.is_file()]
        return {str(path): path.read_text().strip() for path in added}

    return run_job


def test_listed_outputs_come_back_under_their_last_or_their_new_names(transfer):
    files = transfer(
        "shell = mkdir d; echo 1 >d/one; echo 2 >two; echo 3 >'a;b'; echo 4 >unlisted",
        "transfer_output_files = d/one, two, a;b",
        r'transfer_output_remaps = "two = new/place/2 ; a\;b=c"',
    )
    assert files == {"one": "1", "new/place/2": "2", "c": "3"}


def test_inputs_arrive_and_new_or_changed_files_come_back(transfer, write):
    for folder in "whole", "contents", "far":
        Path(folder).mkdir()
        write(f"{folder}/{folder[0]}", "old")
    files = transfer(
        "shell = echo whole/* * >list; printf new >f; mkdir d; touch d/deep",
        "transfer_input_files = whole, contents/, far/f",
    )
    assert files == {"list": "whole/w c f whole", "f": "new"}
    assert lines_of("far/f") == ["old"]


def test_a_transferred_program_needs_no_permission_to_run(transfer, write):
    write("run.sh", '#!/bin/sh\n[ "$PWD" = "$_CONDOR_SCRATCH_DIR" ] && echo *\n')
    assert transfer("executable = run.sh", "output = out") == {"out": "run.sh"}
    assert not os.access("run.sh", os.X_OK)


@pytest.mark.parametrize("way", ["input", "output"])
def test_a_missing_file_fails_the_job(transfer, way):
    lines = ["shell = :", "should_transfer_files = YES", f"transfer_{way}_files = absent"]
    assert transfer(*lines, code=1) == {}


def test_a_missing_output_does_not_cost_the_others(transfer):
    lines = ["shell = echo 1 >made", "should_transfer_files = YES"]
    assert transfer(*lines, "transfer_output_files = absent, made", code=1) == {"made": "1"}
