"""Files that version 1 wrote still open whole. Never change a sample: add a folder for a new
version. The journal is in test_jobs_resume.py, and the checkpoint in tests/runtime."""

import shutil

import pytest
from hierarchy_files import contents

ZOE = 'Zoë, "the" cell'
WEIGHTS = {"mesh": 0, "007": 1.5, "=1+1": 2, ZOE: 0.25, "7": 3}


@pytest.fixture(autouse=True)
def _samples(root, _work_in_an_empty_folder):
    shutil.copytree(root / "tests/stored/version1", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["cells.csv", "cells.dot", "cells.graphml"])
def test_hierarchy(kinplace, name):
    seen = contents(kinplace, name)
    assert (seen.weights, seen.warnings) == (WEIGHTS, "")
    assert seen.links == {"mesh>007", "mesh>=1+1", f"007>{ZOE}", "007>7", "=1+1>7"}
    assert seen.values("family_weight") == {"007": "4"}
    assert seen.values("memory") == {"007": str(2**30)}
    assert seen.values("pin") == {"007": "fast"}
    assert seen.values("needs") == {"=1+1": "gpu"}
    assert seen.values("together") == {"=1+1": "wall", ZOE: "wall"}
    assert seen.values("apart") == {ZOE: "copies", "7": "copies"}


@pytest.mark.parametrize(
    ("name", "families"),
    [
        ("cells.graph", {"12": 1, "13": 1, "24": 4, "25": 4, "35": 1}),
        ("cells.hgr", {"123": 1, "245": 4, "35": 1}),
    ],
)
def test_numbered_hierarchy(kinplace, name, families):
    seen = contents(kinplace, name)
    assert list(seen.weights.values()) == [100 * weight for weight in WEIGHTS.values()]
    assert {"".join(sorted(members)): weight for members, weight in seen.families} == families


@pytest.mark.parametrize("plan", ["plan.csv", "plan.part"])
def test_plan_and_machine(kinplace, plan):
    flags = ["cells.csv", "--machine", "nodes.csv", "--imbalance", 0.4, "--json"]
    # Entity 7 is alone on the slow node, whose share is a third of 6.75. That splits the family of
    # 007, which weighs 4, and leaves =1+1 with no child.
    figures = {"splits": 4, "strays": 1, "max_load": 3, "limit": 3.15, "balanced": True}
    checked = kinplace("check", *flags, plan)
    assert (checked.json, checked.err) == (checked.json | figures, "")
    assert kinplace("plan", *flags, "--from", plan).json["moved_weight"] == 0


def test_probed_machine(kinplace, write):
    write("two.csv", "id,parent,weight,memory\na,,1000,12051MiB\nb,,868,12051MiB\n")
    call = ["plan", "two.csv", "--machine", "probed.csv", "--imbalance", 0, "--json"]
    report = kinplace(*call, "--strict").json
    assert (report["nodes"], report["host_traffic"]) == (2, 0)
    write("two.csv", "id,parent,memory\na,,12052MiB\nb,,1MiB\n")
    assert "memory" in kinplace(*call, code=3).err


def test_a_hierarchy_with_rows_that_now_raise_doubts_is_migrated_whole(kinplace, write):
    write("old.csv", "id,parent,weight\n#spare,,2\nx,,3\nTotal,,5\n")
    assert "--literal" in kinplace("plan", "old.csv", "--nodes", 1, code=2).err
    kinplace("convert", "old.csv", "--literal", "-o", "new.csv")
    assert contents(kinplace, "new.csv").weights == {"#spare": 2, "x": 3, "Total": 5}
