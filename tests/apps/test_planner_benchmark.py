import csv
import importlib.util
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from plan_oracle import random_sample

HEADER = (
    "input,nodes,objective,tool,seed,cost,strays,lower_bound,"
    "seconds,cpu_seconds,megabytes,balanced,failure"
)

pytestmark = pytest.mark.skipif(not shutil.which("time"), reason="needs GNU time")
needs_gpmetis = pytest.mark.skipif(not shutil.which("gpmetis"), reason="needs gpmetis")
needs_mt_kahypar = pytest.mark.skipif(
    not importlib.util.find_spec("mtkahypar"), reason="needs mtkahypar"
)


@pytest.fixture
def compare(run, root, bin_dir):
    command = sys.executable, root / "apps" / "benchmarks" / "planner_benchmark", "-o", "out"
    return lambda *arguments, **options: run(
        *command, "--kinplace", bin_dir / "kinplace", *arguments, **options
    )


def runs():
    return list(csv.DictReader(Path("out/runs.csv").read_text().splitlines()))


def test_records_what_kinplace_reports(compare, kinplace, write):
    write("h.csv", random_sample(random.Random(1), 300).csv())
    compare("h.csv", "--generate", 200, "--nodes", 4, "--seeds", 2, "--tools", "kinplace")
    assert len(runs()) == 4 * 2 * 2 and all(run["balanced"] == "True" for run in runs())
    for run in runs()[:4]:
        flags = "--nodes", 4, "--seed", run["seed"], "--objective", run["objective"], "--json"
        report = kinplace("plan", "h.csv", *flags).json
        assert float(run["cost"]) == report[run["objective"].replace("siblings", "splits")]
    assert Path("out/quality-time.svg").exists() == bool(importlib.util.find_spec("matplotlib"))


@pytest.mark.parametrize(
    "peer",
    [
        pytest.param("gpmetis", marks=needs_gpmetis),
        pytest.param("mt-kahypar", marks=needs_mt_kahypar),
    ],
)
def test_peers_get_the_same_problem_in_the_same_entity_order(compare, write, peer):
    # Two stars with their entities interleaved: one plan alone has no traffic.
    links = [(at, 1 + (at % 4 < 2)) for at in range(3, 43)]
    write("a.csv", "id,parent\n" + "".join(f"{a},{b}\n" for a, b in links))
    write("b.hgr", "40 42\n" + "".join(f"{a} {b}\n" for a, b in links))
    hubs = [" ".join(str(a) for a, b in links if b == hub) for hub in (1, 2)]
    write("c.graph", "\n".join(["42 40", *hubs, *(str(b) for _, b in links)]))
    compare(".", "--nodes", 2, "--objectives", "traffic", "--seeds", 1, "--tools", peer)
    assert [(run["cost"], run["balanced"]) for run in runs()] == [("0", "True")] * 3


def test_ratios_leave_out_runs_over_the_limits_and_costs_of_zero(compare, write):
    recorded = [
        "a,2,traffic,kinplace,1,1,0,0,1,2,10,True,",
        "a,2,traffic,gpmetis,1,4,0,0,2,2,10,True,",
        "a,2,traffic,gpmetis,2,0,0,0,2,2,10,False,",
        "b,2,traffic,kinplace,1,8,0,0,1,2,40,True,",
        "b,2,traffic,gpmetis,1,8,0,0,8,8,10,True,",
        "c,2,traffic,kinplace,1,99,0,0,1,2,10,True,",
        "c,2,traffic,gpmetis,1,0,0,0,0,0,0,False,timed out",
        "d,2,traffic,kinplace,1,0,0,0,1,2,10,True,",
        "d,2,traffic,gpmetis,1,7,0,0,9,9,10,True,",
    ]
    Path("out").mkdir()
    write("out/runs.csv", "\n".join([HEADER, *recorded]))
    flags = "--nodes", 2, "--objectives", "traffic", "--seeds", 1, "--tools", "kinplace"
    table = compare(write("a.csv", "id,parent\nx,\n"), "--resume", *flags).out
    assert len(runs()) == len(recorded)
    assert "| gpmetis | 2 of 4 | 0.500 | 1.000 | 0.250 | 0.500 | 2.000 | 1 : 0 |" in table
    assert re.findall(r"(\w+)†", table) == ["4", "none"]
    assert Path("out/table.md").read_text(encoding="utf-8") == table


def test_refuses_what_it_cannot_run(compare, write):
    assert "none.csv" in compare("none.csv", code=2).err
    assert "its own ancestor" in compare(write("h.csv", "id,parent\na,b\nb,a\n"), code=2).err
