"""`kinplace export --to dagman`: what needs no HTCondor to check."""

import re
import shutil
from pathlib import Path

import pytest
from dag_samples import PLAIN, WORKFLOW, export, make_files


def test_paths_that_start_from_the_working_folder_stay_as_they_are(kinplace):
    make_files({"in/flow.dag": "JOB a in/plain.sub\n", "in/plain.sub": PLAIN})
    export(kinplace, "in/flow.dag", "tied.dag")
    assert Path("tied.dag").read_text().startswith("JOB a in/plain.sub\n")


@pytest.mark.parametrize("job", ["SUBDAG EXTERNAL odd other.dag", "JOB odd local.sub"])
def test_a_job_that_cannot_be_tied_is_named_and_may_have_no_constraint(kinplace, write, job):
    make_files({"flow.dag": f"JOB a plain.sub\n{job}\n", "plain.sub": PLAIN})
    write("local.sub", "universe = Local\n" + PLAIN)
    assert "not tied to a host: 'odd'" in export(kinplace, "flow.dag", "tied.dag").err
    assert re.findall(r"VARS (\w+)", Path("tied.dag").read_text()) == ["a"]
    pinned = ["--constraints", write("c.csv", "id,pin\nodd,a\n")]
    assert "cannot tie 'odd'" in export(kinplace, "flow.dag", "pinned.dag", *pinned, code=2).err


@pytest.mark.parametrize(
    "output", ["flow.dag", "inner/deeper/more.inc", "plain.sub", "inner/part.dag"]
)
def test_no_file_of_the_workflow_is_replaced(kinplace, output):
    make_files(WORKFLOW)
    assert "name another file" in export(kinplace, "flow.dag", output, code=2).err
    assert Path(output).read_text() == WORKFLOW[output]
    assert not list(Path().rglob("*.splices"))


def test_an_older_export_keeps_its_splices(kinplace, write):
    make_files(WORKFLOW)
    export(kinplace, "flow.dag", "tied.dag")
    older = {path: path.read_text() for path in Path("tied.dag.splices").iterdir()}
    shutil.copy("tied.dag", "older.dag")
    write("inner/own.sub", PLAIN)
    export(kinplace, "flow.dag", "tied.dag")
    assert Path("tied.dag").read_text() != Path("older.dag").read_text()
    assert older and all(path.read_text() == text for path, text in older.items())


def test_what_is_no_workflow_or_cannot_be_read_again_is_refused(kinplace, write):
    assert (
        "command column"
        in export(kinplace, write("h.csv", "id,parent\na,\n"), "tied.dag", code=2).err
    )
    call = ["-", "plan.csv", "--machine", "m.csv", "--to", "dagman", "-o", "tied.dag"]
    assert "save it as a file" in kinplace("export", *call, input="JOB a a.sub\n", code=2).err
    assert not Path("tied.dag").exists()


def test_a_job_that_requests_a_gpu_is_not_tied_to_a_host_without_one(kinplace, write):
    make_files({"flow.dag": "JOB a gpu.sub\n", "gpu.sub": "request_gpus = 1\n" + PLAIN})
    flags = ["--machine", write("m.csv", "node,gpus\nplain,0\ncard,1\n"), "--to=dagman"]
    call = ["export", "flow.dag", "p.csv", *flags, "-o", "tied.dag"]
    write("p.csv", "id,node\na,plain\n")
    assert "requests a GPU" in kinplace(*call, code=2).err
    write("p.csv", "id,node\na,card\n")
    kinplace(*call)
