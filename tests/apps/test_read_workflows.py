"""HTCondor DAGMan and WfFormat."""

import json
from pathlib import Path

import pytest
from hierarchy_files import contents, refusal

DIAMOND = "JOB a s\nJOB b s\nJOB c s\nJOB d s\nPARENT a CHILD b c\nPARENT b c CHILD d\n"


def test_dag_commands_come_in_any_order_case_and_layout(kinplace, write):
    text = """# JOB no s
      parent A \\
        # between the lines
        b Child\tc sub
      Job A { \r
        arguments = PARENT x CHILD y
      } DIR "some folder" NOOP
      SUBMIT-DESCRIPTION shared @=end
        }
      @end
      NODE b shared
      job \\
        c c.sub DONE
      SUBDAG EXTERNAL sub absent.dag
      FINAL last s
      PROVISIONER first s
      SERVICE beside s
      VARS A name="it's"
      Abort-Dag-On A 2"""
    seen = contents(kinplace, write("w.dag", text))
    assert seen.names == ["A", "b", "c", "sub", "last", "first", "beside"]
    assert seen.links == {"A>c", "A>sub", "b>c", "b>sub"}
    assert "submit descriptions" in seen.warnings and "'vars'" in seen.warnings
    assert kinplace("plan", "w.dag", "--nodes", 1).err == ""


def test_a_splice_is_linked_by_its_ends_and_found_under_its_dir(kinplace, write):
    Path("top/in/deep").mkdir(parents=True)
    write("top/in/deep/d.dag", DIAMOND)
    write("top/in/more.dag", "JOB lone s\n")
    write("top/in/m.dag", "SPLICE D d.dag DIR deep\nINCLUDE more.dag\n")
    write(
        "top/w.dag", "PARENT x CHILD M\nPARENT M CHILD y\nJOB x s\nSPLICE M m.dag DIR in\nJOB y s"
    )
    seen = contents(kinplace, "top/w.dag")
    assert seen.names == ["x", "M+D+a", "M+D+b", "M+D+c", "M+D+d", "M+lone", "y"]
    inner = {f"M+D+{parent}>M+D+{child}" for parent, child in ["ab", "ac", "bd", "cd"]}
    assert seen.links == inner | {"x>M+D+a", "x>M+lone", "M+D+d>y", "M+lone>y"}


def test_connect_joins_pins_of_equal_number(kinplace, write):
    write("s.dag", "JOB a s\nJOB b s\nPIN_IN a 1\nPIN_IN b 2\nPIN_OUT a 2\nPIN_OUT b 1\n")
    write("w.dag", "SPLICE S s.dag\nSPLICE T s.dag\nCONNECT S T\n")
    assert contents(kinplace, "w.dag").links == {"S+a>T+b", "S+b>T+a"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "w.dag: the DAG has no jobs"),
        ("JOB a s\nPARNET a CHILD a", "w.dag:2: 'PARNET' is no DAGMan command"),
        ("PIN_IN a 1", "w.dag:1: the DAG links jobs but has none"),
        ("JOB a", "w.dag:1: this JOB line ends where"),
        ("JOB a my file", "w.dag:1: 'file' is not DIR"),
        ("JOB a s\nJOB a s", "w.dag:2: a second job or splice is named 'a'"),
        ("JOB a s\nPARENT a CHILD A", "w.dag:2: no job or splice is named 'A'"),
        ("JOB a s\nPARENT a", "w.dag:2: this line needs jobs on both sides"),
        ("JOB a s\nPARENT a CHILD a", "w.dag:2: 'a' is its own parent"),
        ("JOB a s\nFINAL f s\nPARENT a CHILD f", "w.dag:3: 'f' is a FINAL"),
        ("JOB a {\nx = 1\n", "w.dag:1: the description that starts here is never closed"),
        ("\nINCLUDE absent.dag", "w.dag:2: cannot read absent.dag"),
        ("SPLICE S back.dag", "back.dag:1: the file is spliced or included within itself: w.dag"),
        ("SPLICE S loop.dag", "loop.dag:7: a cycle, shown from child to parent: 'S+a'"),
        ("SPLICE S pin.dag\nSPLICE T pin.dag\nCONNECT S T", "w.dag:3: the PIN_OUT numbers of 'S'"),
    ],
)
def test_bad_dags_are_refused_by_file_and_line(kinplace, write, text, message):
    write("back.dag", "INCLUDE ./w.dag\n")
    write("loop.dag", DIAMOND + "PARENT d CHILD a\n")
    write("pin.dag", "JOB a s\nPIN_OUT a 1\n")
    assert message in refusal(kinplace, write("w.dag", text))


def workflow(**parts):
    return json.dumps({"name": "w", "workflow": parts}, indent=1)


def test_wfformat_1_5_joins_run_times_by_id(kinplace, write):
    tasks = [
        {"name": "same", "id": "a", "parents": [], "children": ["b"]},
        {"name": "same", "id": "b", "inputFiles": [{"id": "no", "parents": ["c"]}]},
        {"name": "same", "id": "c", "parents": ["a", "b"]},
    ]
    runs = [{"id": "b", "runtimeInSeconds": 0}, {"id": "a", "runtimeInSeconds": 1.25}]
    write("w.json", workflow(execution={"tasks": runs}, specification={"tasks": tasks}))
    seen = contents(kinplace, "w.json")
    assert seen.values("weight") == {"a": "1.25", "b": "0", "c": "NaN"}
    assert seen.links == {"a>b", "a>c", "b>c"}
    assert "2 of the tasks have no run time above 0" in seen.warnings


def test_wfformat_1_4_goes_by_name(kinplace, write):
    tasks = [
        {"name": "a", "id": "b", "runtimeInSeconds": 2, "memoryInBytes": 9},
        {"name": "b", "id": "ID2", "runtimeInSeconds": 3},
        {"name": "c", "id": "ID3", "runtimeInSeconds": 4, "parents": ["b"]},
    ]
    seen = contents(kinplace, write("w.json", workflow(tasks=tasks)))
    assert (seen.weights, seen.links) == ({"a": 2, "b": 3, "c": 4}, {"b>c"})
    assert seen.values("memory") == {} and "'memoryInBytes'" in seen.warnings


def test_tasks_with_no_run_times_weigh_alike(kinplace, write):
    seen = contents(kinplace, write("w.json", workflow(specification={"tasks": [{"id": "a"}]})))
    assert seen.weights == {"a": 1} and "no task has a run time" in seen.warnings


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ("", ": the JSON has no tasks"),
        ('{"name": "a",}', ":2: the JSON is broken"),
        ('{"name": "a"},\n{"name": "a"}', ":3: this task's name is 'a'"),
        ('{"name": "a", "parents": ["x"]}', ":2: the parent 'x' of 'a' is no task"),
        ('{"name": "a", "parents": ["a"]}', ":2: the parent 'a' of 'a' is that task itself"),
        ('{"name": "a", "parents": "b"}', ":2: WfFormat does not allow a single value"),
        ('{"name": "a", "runtimeInSeconds": -1\n}', ":2: the run time '-1'"),
        ('{"name": "a", "parents": ["b"], "children": ["b"]},\n{"name": "b"}', ":2: a cycle"),
        ('{"name": "a", "files": ' + "[" * 100_000, ":2: the JSON is broken"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_wfformat_is_refused_by_line(kinplace, write, tasks, message):
    write("w.json", '{"workflow": {"tasks": [\n' + tasks + "]}}")
    assert f"w.json{message}" in refusal(kinplace, "w.json")
