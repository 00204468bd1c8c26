"""`plan`, `check` and `reduce` on unequal nodes, under constraints, and from an old plan."""

import random
from pathlib import Path

import pytest
from cluster_oracle import (
    CLUSTER,
    CONSTRAINTS,
    broken,
    csv_of,
    host_of,
    limits_of,
    named_plan,
    plan_csv,
    rows_of,
    sums_by_node,
)
from plan_oracle import random_sample

ON_CLUSTER = "--machine", "m.csv", "--constraints", "c.csv"
CONFLICT = "id,pin,together\ne1,b,pair\ne2,c,pair\n"


@pytest.fixture
def sample(write):
    made = random_sample(random.Random(1), 200)
    write("h.csv", made.csv())
    write("m.csv", csv_of(CLUSTER))
    write("c.csv", csv_of(CONSTRAINTS))
    return made


def assert_within_limits(weights, nodes, node_of):
    loads = sums_by_node(weights, node_of)
    assert all(loads[name] <= most for name, most in limits_of(nodes, loads.total()).items())


def test_the_forecast_is_one_command(kinplace, root):
    files = [root / "data" / f"weather{name}.csv" for name in ("", "_nodes", "_constraints")]
    steps, nodes, constraints = map(rows_of, files)
    call = files[0], "--machine", files[1], "--constraints", files[2]
    assert kinplace("plan", *call, "--strict", "-o", "plan.csv").err == ""
    node_of = named_plan("plan.csv")
    assert len(node_of) == 15
    assert node_of["archive"] == "small"
    assert node_of["radar"] == node_of["alerts"]
    assert not broken(nodes, constraints, node_of)
    assert_within_limits({row["id"]: int(row["weight"]) for row in steps}, nodes, node_of)


def test_a_plan_meets_every_kind_of_constraint_and_counts_host_splits(kinplace, sample):
    planned = kinplace("plan", "h.csv", *ON_CLUSTER, "-o", "plan.csv", "--json").json
    node_of = named_plan("plan.csv")
    assert not broken(CLUSTER, CONSTRAINTS, node_of)
    assert_within_limits(sample.weights, CLUSTER, node_of)

    hosts = {node["node"]: host_of(node) for node in CLUSTER}
    by_host = sample.figures({name: hosts[node] for name, node in node_of.items()}, 3)
    checked = kinplace("check", "h.csv", "plan.csv", *ON_CLUSTER, "--json").json
    for figures in planned, checked:
        assert figures["splits"] == float(sample.figures(node_of, 4)["splits"])
        assert figures["host_splits"] == float(by_host["splits"])
        assert figures["host_traffic"] == float(by_host["traffic"])
    assert "between hosts" in kinplace("check", "h.csv", "plan.csv", *ON_CLUSTER).out


@pytest.mark.parametrize(
    ("kind", "entity", "node"),
    [
        ("pin", "e0", "a0"),
        ("together", "e1", "a1"),
        ("apart", "e4", "a1"),
        ("needs", "e6", "c"),
        ("memory", "e7", "b"),
    ],
)
def test_a_given_plan_that_breaks_a_constraint_exits_with_3(
    kinplace, sample, write, kind, entity, node
):
    node_of = dict.fromkeys(sample.weights, "a0") | {"e0": "c", "e4": "b", "e5": "c", "e6": "b"}
    node_of["e7"] = "a1"
    kinplace("check", "h.csv", write("p.csv", plan_csv(node_of)), *ON_CLUSTER)
    node_of[entity] = node
    assert kind in broken(CLUSTER, CONSTRAINTS, node_of)
    write("p.csv", plan_csv(node_of))
    outcome = kinplace("check", "h.csv", "p.csv", *ON_CLUSTER, "--json", code=3)
    assert "breaks a hard constraint" in outcome.err
    assert outcome.json["entities"] == 200


def test_a_conflict_names_its_entities_and_writes_nothing(kinplace, reduce, sample, write):
    write("c.csv", CONFLICT)
    call = "h.csv", *ON_CLUSTER, "-o", write("out.csv", "older")
    for outcome in kinplace("plan", *call, code=3), reduce(4, *call, code=3):
        (error,) = [line for line in outcome.err.splitlines() if ": error: " in line]
        assert "'e1'" in error and "'e2'" in error
        assert outcome.out == ""
    assert Path("out.csv").read_text() == "older"


def test_a_machine_may_be_a_host_list_or_a_pipe(kinplace, sample):
    listed = kinplace("plan", "h.csv", "--machine", "n[08-10]", "-o", "plan.csv", "--json")
    assert set(named_plan("plan.csv").values()) == {"n08", "n09", "n10"}
    assert "host_splits" not in listed.json
    kinplace("plan", "h.csv", "--machine", "-", "-o", "plan.csv", input="a slots=2\nb\n")
    assert set(named_plan("plan.csv").values()) == {"a/0", "a/1", "b"}


def test_replanning_in_place_reports_and_caps_what_moves(kinplace, sample):
    kinplace("plan", "h.csv", "--machine", "n[1-4]", "-o", "plan.csv")
    total = sum(sample.weights.values())
    for cap in 0.05, 1:
        before = named_plan("plan.csv")
        call = "--machine", "n[0-4]", "--from", "plan.csv", "--max-moved", cap, "-o", "plan.csv"
        figures = kinplace("plan", "h.csv", *call, "--json").json
        after = named_plan("plan.csv")
        moved = sum(
            weight for name, weight in sample.weights.items() if before[name] != after[name]
        )
        assert 0 < figures["moved_weight"] == moved <= min(cap, 0.3) * total
        assert figures["balanced"] == (cap == 1)

    fewer = "plan", "h.csv", "--machine", "n[1-4]", "--from", "plan.csv"
    assert "% of the total" in kinplace(*fewer).out
    kinplace(*fewer, "--max-moved", 0.01, code=3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("plan h.csv --nodes 4 --machine m.csv", "excludes"),
        ("plan h.csv --machine n.csv", "no such file"),
        ("plan h.csv --nodes 4 --max-moved 0.1", "requires --from"),
        ("plan h.csv --nodes 4 --from p.csv --max-moved 10", "from 0 to 1"),
        ("plan - --machine -", "only one input"),
        ("plan h.csv --machine m.csv -o m.csv", "would overwrite"),
        ("plan h.csv --nodes 4 --constraints c.csv -o ./c.csv", "would overwrite"),
        ("report h.csv p.csv --nodes 4 -o p.csv", "would overwrite"),
        ("report h.csv p.csv --nodes 4", "--output is required"),
    ],
)
def test_a_bad_call_changes_no_file(kinplace, sample, write, call, message):
    write("p.csv", plan_csv(dict.fromkeys(sample.weights, 0)))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in kinplace(*call.split(), code=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_output_does_not_replace_the_file_behind_standard_input(kinplace, sample):
    with Path("h.csv").open() as file:
        outcome = kinplace("plan", "-", "--nodes", 2, "-o", "h.csv", stdin=file, code=2)
    assert "would overwrite" in outcome.err


def test_reduce_runs_the_plan_of_its_machine(kinplace, reduce, sample, write):
    planned = kinplace("plan", "h.csv", *ON_CLUSTER, "-o", "plan.csv", "--json").json
    del planned["seconds"], planned["warnings"]
    piped = reduce(4, "-", *ON_CLUSTER, "--effort", "default", "--json", input=sample.csv())
    given = reduce(4, "h.csv", *ON_CLUSTER, "--plan", "plan.csv", "--json")
    for figures in piped.json, given.json:
        assert figures.items() >= planned.items()
        assert figures["total"] == [sum(sample.weights.values())]

    assert "machine file" in reduce(4, "h.csv", "--plan", "plan.csv", code=2).err
    assert "run with -n 4" in reduce(2, "h.csv", *ON_CLUSTER, code=2).err
    write("plan.csv", plan_csv(named_plan("plan.csv") | {"e0": "b"}))
    assert "'e0'" in reduce(4, "h.csv", *ON_CLUSTER, "--plan", "plan.csv", code=3).err


def test_reduce_takes_a_plan_whose_pins_leave_the_last_node_empty(reduce, write):
    write("h.csv", "id,parent,pin\np,,0\na,p,0\n")
    outcome = reduce(2, "h.csv", "--plan", write("p.part", "0\n0\n"), "--json")
    assert outcome.json["partials_sent"] == 0
