"""Hierarchies, machines and plans come back whole from pickles, today's and stored ones."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import kinplace
import pytest
from kinplace import Constraints, Hierarchy, InputError, Machine, Node

STORED = Path(__file__).resolve().parents[1] / "stored" / "version1"
FILES = {
    "gaps.csv": "id,parent,cpu,disk,family_weight\n"
    "a,x,0.1,1e-30,2.5\nb,a,,,\nc,a,7,3,\nd,x,1,1e30,\n",
    "labels.dot": 'digraph { a [label="The top", weight=3]; a -> {b c}; c [apart=p]; b [apart=p] }',
    "bytes.csv": "id,parent\n\udcff,x\n",
}


def copy_of(thing):
    return pickle.loads(pickle.dumps(thing))


def all_of(plan):
    """Returns everything that the public calls show of a plan."""
    hierarchy = plan.hierarchy
    plan.write("plan.csv")
    plan.write_report("plan.html")
    files = [Path(name).read_bytes() for name in ("plan.csv", "plan.html")]
    means = kinplace.reduce(hierarchy, op="mean", rows="all", over="subtree").tobytes()
    facts = (list(plan.items()), plan.score, plan.moved_weight, plan.machine.nodes)
    return files, means, facts, hierarchy.weights.tolist(), hierarchy.parents


@pytest.mark.filterwarnings("ignore::kinplace.PlanWarning")
@pytest.mark.parametrize(
    "make",
    [
        lambda: Hierarchy(),
        lambda: Hierarchy([(1, "x"), ("2", "x"), (2**70, 1)], families=[("2", 1)]),
        lambda: Hierarchy.from_graph([0, 1, 2], [1, 0], family_weights=[0.3, 0.3]),
        lambda: Hierarchy.read("gaps.csv", weight_column=["cpu", "disk"]),
        lambda: Hierarchy.read("labels.dot"),
        lambda: Hierarchy.read("bytes.csv", encoding="bytes"),
    ],
)
def test_a_copy_of_a_hierarchy_is_planned_and_reported_alike(make):
    for name, text in FILES.items():
        Path(name).write_text(text, errors="surrogateescape")
    assert all_of(kinplace.plan(copy_of(make()), 2)) == all_of(kinplace.plan(make(), 2))


def test_a_machine_keeps_its_nodes():
    nodes = (Node("a", speed=0.3, memory=2**40, gpus=2, host="h", tags=["x", "y"]), Node("b"))
    assert copy_of(Machine(nodes)).nodes == nodes
    assert len(pickle.dumps(Machine(10**6))) < 200
    assert len(copy_of(Machine(10**6))) == 10**6


@pytest.mark.parametrize("duplicate", [copy_of, copy.copy, copy.deepcopy])
def test_a_plan_keeps_its_options_and_constraints(data, duplicate):
    files = data / "weather.csv", data / "weather_nodes.csv"
    options = {"objective": "traffic", "imbalance": 0.5, "old": kinplace.plan(*files)}
    plan = kinplace.plan(*files, constraints=data / "weather_constraints.csv", **options)
    twin = duplicate(plan)
    assert all_of(twin) == all_of(plan)
    assert not twin.node_of.flags.writeable


def test_other_processes_plan_for_this_one():
    hierarchy = Hierarchy.from_parents([-1, *(at // 3 for at in range(99))])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        plan = pool.submit(kinplace.plan, hierarchy, Machine(3)).result()
    assert all_of(plan) == all_of(kinplace.plan(hierarchy, 3))


def test_the_stored_plan_of_version_1_opens_whole():
    plan = pickle.loads((STORED / "plan.pickle").read_bytes())
    cells, machine = Hierarchy.read(STORED / "cells.csv"), Machine.read(STORED / "nodes.csv")
    assert plan.machine.nodes == machine.nodes
    plan.hierarchy.write("stored.graphml")
    cells.write("read.graphml")
    assert Path("stored.graphml").read_text() == Path("read.graphml").read_text()
    rules = {"mesh": Constraints(pin=0)}
    score = kinplace.check(
        cells, plan, machine, constraints=rules, objective="traffic", imbalance=1
    )
    assert (plan.score.traffic, plan.score.loads) == (score.traffic, score.loads)
    plan.write("plan.csv")
    assert kinplace.check(cells, "plan.csv", machine, imbalance=1).traffic == score.traffic


def test_damage_and_later_versions_are_refused():
    hierarchy = Hierarchy([("child", "parent")])
    with pytest.raises(InputError, match="damaged"):
        pickle.loads(pickle.dumps(hierarchy).replace(b"childparent", b"childparenT"))
    for thing in (hierarchy, Machine(2), kinplace.plan(hierarchy, 1)):
        with pytest.raises(InputError, match="version 2.*upgrade"):
            thing.__setstate__(thing.__getstate__() | {"version": 2})
