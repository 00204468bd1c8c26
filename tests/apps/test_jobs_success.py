"""A job that `kinplace-run jobs` records as a success has done its work, with today's inputs."""

import datetime
import os
import platform
from pathlib import Path

import pytest
from job_runs import counts, inline_job, lines_of, noted, started, write_steps

CHAIN = {"fetch": ([], noted()), "fit": (["fetch"], noted()), "other": ([], noted())}


def test_a_job_that_looks_like_a_row_of_totals_runs(jobs, write):
    rows = "x,,3,touch x.done\ny,,4,touch y.done\nsum,,7,touch sum.done\n"
    assert counts(jobs(None, write("s.csv", "id,parent,weight,command\n" + rows))) == (3, 0, 0)
    assert Path("sum.done").exists()


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("clean,,touch ran\nplot,claen,touch ran\n", ["s.csv:3:", "claen"]),
        ("#draft,,touch ran\nfinal,,touch ran\n", ["s.csv:2:", "--literal"]),
    ],
)
def test_a_doubtful_row_runs_nothing(jobs, write, rows, words):
    error = jobs(None, write("s.csv", "id,parent,command\n" + rows), code=2).err
    assert all(word in error for word in words)
    assert not Path("ran").exists()


def test_a_second_column_of_dependencies_is_refused(jobs, write):
    write("s.csv", "id,parent,depends_on,command\nx,,,false\ny,,x,true\n")
    assert "depends_on" in jobs(None, "s.csv", code=2).err


def test_a_job_waits_for_every_parent_in_its_cell(jobs):
    steps = {"all": (["x;y"], noted()), "x": ([], noted()), "y": ([], noted())}
    assert counts(jobs(None, write_steps(steps))) == (3, 0, 0)
    assert started()[-1] == "all"


def test_commands_run_in_bash(jobs):
    steps = {"x": ([], "(sleep 0.3; echo 17 >n) &> log"), "y": (["x"], "cp n copy")}
    jobs(None, write_steps(steps))
    assert lines_of("copy") == ["17"]


def test_a_job_fails_if_its_work_outlasts_it(jobs):
    steps = {
        "x": ([], "sleep 30 &"),
        "y": (["x"], "true"),
        "z": ([], "timeout 9 sh -c 'sleep 0.2; touch z' &"),
    }
    outcome = jobs(None, write_steps(steps), code=1)
    assert counts(outcome) == (1, 1, 1)
    assert "still running" in outcome.err
    assert Path("z").exists()


def test_an_array_runs_again_with_another_command(jobs):
    for letter in "PQ":
        jobs(None, "--array", "1-2", "--journal", "j", "--", "touch", letter + "{}")
    assert sorted(path.name for path in Path().glob("[PQ]*")) == ["P1", "P2", "Q1", "Q2"]


def test_an_array_runs_again_in_another_folder_but_not_after_a_move(jobs):
    def resumed_in(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        call = ["--array", "1-2", "--journal", "../j", "--", "touch", "{}"]
        return jobs(None, *call, cwd=folder).json["resumed"]

    assert [resumed_in("project/one"), resumed_in("project/two")] == [0, 0]
    Path("project").rename("moved")
    assert resumed_in("moved/two") == 2
    assert Path("moved/two/2").exists()


@pytest.mark.parametrize(
    ("edit", "flags", "again"),
    [
        ({"fetch": ([], noted("true"))}, [], ["fetch", "fit"]),
        ({"login": ([], noted()), "fetch": (["login"], noted())}, [], ["login", "fetch", "fit"]),
        ({"fetch": ([], noted("true"))}, ["--keep-finished"], []),
    ],
    ids=["new command", "new ancestor", "kept"],
)
def test_what_an_edit_outdates_runs_again(jobs, edit, flags, again):
    jobs(None, write_steps(CHAIN), "--journal", "j")
    Path("events").unlink()
    for _ in range(2):
        jobs(None, write_steps(CHAIN | edit), "--journal", "j", *flags)
        assert started() == again


def test_nothing_below_a_new_ancestor_counts_until_that_succeeds(jobs):
    jobs(None, write_steps(CHAIN), "--journal", "j")
    Path("events").unlink()
    edited = CHAIN | {"login": ([], noted("test -e key")), "fetch": (["login"], noted())}
    assert jobs(None, write_steps(edited), "--journal", "j", code=1).json["skipped"] == 2
    Path("key").touch()
    jobs(None, "steps.csv", "--journal", "j")
    assert started() == ["login", "login", "fetch", "fit"]


def test_a_log_does_not_replace_the_journal_or_an_input(jobs):
    write_steps({"go": ([], "touch ran")})
    assert "go.log" in jobs(None, "steps.csv", "--logs", ".", "--journal", "go.log", code=2).err
    text = Path(write_steps({"go": ([], "touch ran")}, "go.log")).read_text()
    assert "go.log" in jobs(None, "go.log", "--format", "csv", "--logs", ".", code=2).err
    assert Path("go.log").read_text() == text
    assert not Path("ran").exists()


def test_array_values_pass_as_bytes(jobs, write):
    jobs(None, "--array", "@" + write("names", b"na\xefve.txt\n"), "--", "touch", "{}")
    assert Path(os.fsdecode(b"na\xefve.txt")).exists()


def test_the_words_of_an_array_value_have_numbers(jobs, write):
    jobs(None, "--array", "@" + write("cases", "8 fine\n2 rough\n"), "--", "touch", "{2}-{1}")
    assert Path("fine-8").exists() and Path("rough-2").exists()


def test_a_count_in_a_regular_expression_is_no_field(jobs, write):
    jobs(None, "--array", "@" + write("cases", "p q\n"), "--", "touch", "[0-9]{2}{1}")
    assert Path("[0-9]{2}p").exists()


def test_a_journal_opens_after_an_editor_saved_it(jobs):
    jobs(None, write_steps(CHAIN), "--journal", "j")
    Path("j").write_bytes(b"\xef\xbb\xbf" + Path("j").read_bytes().replace(b"\n", b"\r\n"))
    jobs(None, "steps.csv", "--journal", "j")
    assert len(started()) == len(CHAIN)


def test_a_submit_file_is_read_after_its_pre_script(jobs, write):
    for name in "old", "new":
        write(f"{name}.sub", f"executable = /bin/echo\narguments = {name}\noutput = out\nqueue\n")
    jobs(None, write("w.dag", "JOB x old.sub\nSCRIPT PRE x /bin/cp new.sub old.sub\n"))
    assert lines_of("out") == ["new"]


@pytest.mark.parametrize("lines", [["output = w.dag"], ["input = data", "output = ./data"]])
def test_a_job_s_output_replaces_neither_the_dag_nor_its_input(jobs, write, lines):
    write("data", "kept")
    write("w.dag", inline_job("x", "executable = /bin/cat", *lines))
    assert "would overwrite" in jobs(None, "w.dag", code=2).err
    assert lines_of("data") == ["kept"] and lines_of("w.dag")


def test_built_in_macros_are_filled_in(jobs, write):
    macros = "$(DAG_STATUS) $(FAILED_COUNT) $(DAG_PARENT_NAMES) $(OpSys) $(Arch) $(YEAR)"
    echo = inline_job("y", "executable = /bin/echo", f"arguments = {macros}", "output = out")
    years = {datetime.date.today().year}
    jobs(
        None, write("w.dag", inline_job("x", "executable = /bin/true") + echo + "PARENT x CHILD y")
    )
    *words, architecture, year = lines_of("out")[0].split()
    assert words == ["0", "0", "x", "LINUX"]
    assert architecture.lower() == platform.machine()
    assert int(year) in years | {datetime.date.today().year}


def test_other_spellings_of_commands_are_honoured_or_refused_by_name(jobs, write):
    Path("deep").mkdir()
    jobs(None, write("w.dag", inline_job("x", "executable = /bin/pwd", "iwd = deep", "output = o")))
    assert lines_of("deep/o") == [str(Path("deep").resolve())]
    write("w.dag", inline_job("x", "executable = /bin/true", "RequestGPUs = 1"))
    no_gpu = {"CUDA_VISIBLE_DEVICES": ""}
    assert "no node offers 'gpu'" in jobs(None, "w.dag", env=no_gpu, code=3).err
