"""Unusual but valid jobs for `kinplace-run reduce`, and what it reports."""

import sys
from pathlib import Path

import numpy as np
import pytest

FAMILY = "id,parent,weight\np,,1\na,p,2\nb,p,3\n"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.mark.parametrize(
    ("hierarchy", "result", "total"),
    [
        (FAMILY, "p,5\n", 6),
        ("id,parent\na,\nb,\nc,\n", "", 3),
        ("id,parent\np,\na,p\na,p\nb,p\n", "p,2\n", 3),
        ("id,parent,weight\np,,0\na,p,0.25\nb,p,0\nc,p,1.5\n", "p,1.75\n", 1.75),
        ("id,parent,weight\np,,1\na,p,4000000000\nb,p,4000000001\n", "p,8000000001\n", 8000000002),
        ("id,parent\nc,p\nc,q\np,\nq,\n", "p,1\nq,1\n", 3),
    ],
    ids=["idle-ranks", "no-links", "repeated-link", "decimals", "past-2^32", "two-parents"],
)
def test_weights_are_the_default_values(reduce, write, hierarchy, result, total):
    report = reduce(4, write("h.csv", hierarchy), "-o", "y.csv", "--json").json
    assert Path("y.csv").read_text() == "id,weight\n" + result
    assert report["total"] == [total]


@pytest.mark.parametrize("shape", ["chain", "family"])
def test_a_million_deep_or_wide(reduce, write, shape):
    count = 1_000_000
    rows = "".join(f"{i},{i - 1 if shape == 'chain' else 0}\n" for i in range(1, count + 1))
    report = reduce(3, write("h.csv", "id,parent\n0,\n" + rows), "-o", "y.npy", "--json").json
    assert np.array_equal(np.load("y.npy"), np.ones((count, 1)) if shape == "chain" else [[count]])
    assert report["total"] == [count + 1]
    assert report["balanced"]


def test_it_runs_alone_as_one_rank_and_reports_every_key(reduce, write):
    report = reduce(None, write("h.csv", FAMILY), "--over", "children", "--json", env=NO_GPU).json
    seconds = report.pop("seconds")
    assert len(report.pop("busy")) == len(report.pop("peak_memory")) == 1
    assert list(seconds) == ["read", "plan", "score", "distribute", "load", "compute", "exchange"]
    assert report == {
        "format_version": 1,
        "entities": 3,
        "nodes": 1,
        "objective": "siblings",
        "splits": 0,
        "strays": 0,
        "traffic": 0,
        "lower_bound": 0,
        "max_load": 6,
        "limit": 6,
        "min_load": 6,
        "loads": [{"name": "weight", "max_load": 6, "limit": 6, "min_load": 6}],
        "balanced": True,
        "planning": "file_order",
        "values_missing": 0,
        "ranks": 1,
        "device": "cpu",
        "total": [6],
        "partials_sent": 0,
        "warnings": [],
    }


def test_the_summary_is_printed_once_and_says_what_auto_chose(reduce, write):
    lines = reduce(3, write("h.csv", FAMILY), env=NO_GPU).out.splitlines()
    labels = [line[:10].strip() for line in lines]
    assert len(set(labels)) == len(labels)
    assert {"splits", "load", "planning", "device", "sent", "total", "time"} <= set(labels)
    assert "cpu" in (device := lines[labels.index("device")])
    assert "chosen by auto" in device


def test_a_result_on_standard_output_is_alone_there(reduce, write):
    assert reduce(2, write("h.csv", FAMILY), "-o", "/dev/stdout").out == "id,weight\np,5\n"


def test_an_oversize_entity_is_a_warning_or_under_strict_an_error(reduce, write):
    write("h.csv", "id,parent,weight\np,,1\nwhale,p,100\nb,p,1\n")
    outcome = reduce(2, "h.csv", "--json")
    assert not outcome.json["balanced"]
    assert "whale" in outcome.err
    assert "whale" in reduce(2, "h.csv", "--strict", "-o", "y.csv", code=3).err
    assert not Path("y.csv").exists()


def test_a_plan_from_the_planner_gives_the_planners_figures(reduce, kinplace, root):
    example = root / "data" / "plant.csv"
    planned = kinplace("plan", example, "--nodes", 3, "-o", "p.csv", "--json").json
    del planned["seconds"]
    assert planned.items() <= reduce(3, example, "--plan", "p.csv", "--json").json.items()


def test_the_benchmark_runs_and_finds_both_programs_in_agreement(
    run, root, bin_dir, mpi_environment
):
    script = root / "apps" / "benchmarks" / "reduce_benchmark.py"
    flags = ["--entities", 500, "--ranks", 1, "--runs", 1, "--build", bin_dir.parent]
    assert run(sys.executable, script, *flags, env=mpi_environment).out.count("| plain MPI |") == 2


def test_values_and_w_as_a_spreadsheet_saves_them(reduce, write):
    rows = ["Run 3", ";Name;mass;Remarks", "0;p;1.000;", "1;a;2,5;checked", "2;b;3;", ";Total;1;"]
    write("x.csv", "\r\n".join(rows).encode("utf-8-sig"))
    write("w.csv", "sep=;\n0,5\n")
    reduce(2, write("h.csv", FAMILY), "--values", "x.csv", "--times", "w.csv", "-o", "y.csv")
    assert Path("y.csv").read_text() == "id,v0\np,2.75\n"
