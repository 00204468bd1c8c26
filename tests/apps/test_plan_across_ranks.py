"""`kinplace-run plan`. Its figures are checked against their definitions."""

import random
from pathlib import Path

import pytest
from plan_oracle import Sample, random_sample, read_plan

IN_PARTS = {"KINPLACE_SPLIT_BYTES": "0"}


@pytest.fixture(scope="module")
def plan(mpirun, bin_dir):
    program = bin_dir / "kinplace-run"
    return lambda ranks, *words, env=IN_PARTS, **options: mpirun(
        ranks, program, "plan", *words, env=env, **options
    )


@pytest.fixture(scope="module")
def large():
    """A tree with a few further parents, too large for rank 0 to plan alone."""
    rng = random.Random(1)
    names = [f"e{number}" for number in range(140_000)]
    sample = Sample({name: rng.randrange(1, 4) for name in names})
    for at in range(1, len(names)):
        parents = {at // 5, max(at // 5 - rng.randrange(40), 0) if at % 50 == 0 else at // 5}
        sample.parents[names[at]] = [names[parent] for parent in parents]
    return sample


def test_a_small_hierarchy_gets_the_serial_plan_and_a_node_for_each_rank(plan, kinplace, write):
    write("h.csv", random_sample(random.Random(2), 300).csv())
    kinplace("plan", "h.csv", "--nodes", 3, "-o", "serial.csv")
    assert plan(3, "h.csv", "-o", "p.csv", "--json").json["nodes"] == 3
    assert Path("p.csv").read_bytes() == Path("serial.csv").read_bytes()


def test_a_large_plan_has_its_figures_keeps_pins_and_can_be_replanned(plan, write, large):
    write("h.csv", large.csv())
    write("pins.csv", "id,pin,together\ne9,6,\ne139999,0,far\ne70000,,far\n")
    flags = ("h.csv", "--constraints", "pins.csv", "--effort", "fast", "--json")
    summary = plan(3, *flags, "--nodes", 7, "-o", "p.csv").json
    node_of = read_plan(Path("p.csv"))
    assert list(node_of) == list(large.weights)
    figures = large.figures(node_of, 7)
    assert figures["balanced"]
    assert {key: summary[key] for key in figures} == figures
    assert (node_of["e9"], node_of["e139999"], node_of["e70000"]) == (6, 0, 0)

    summary = plan(
        2, *flags, "--nodes", 8, "--from", "p.csv", "--max-moved", 0.2, "-o", "p.csv"
    ).json
    after = read_plan(Path("p.csv"))
    moved = sum(weight for name, weight in large.weights.items() if after[name] != node_of[name])
    assert summary["moved_weight"] == moved <= 0.2 * sum(large.weights.values())
    assert large.figures(after, 8)["balanced"]


def test_jobs_need_their_memory_only_one_at_a_time(plan, write):
    write(
        "jobs.csv", "id,parent,memory,command\n" + "".join(f"j{n},,8GiB,true\n" for n in range(5))
    )
    write("nodes.csv", "name,memory\na,16GiB\nb,16GiB\n")
    assert plan(2, "jobs.csv", "--machine", "nodes.csv", "--json", env={}).json["balanced"]


def test_a_fault_is_reported_once_and_leaves_no_plan(plan, write):
    write("h.csv", "id,parent,weight\na,,1\nb,a,1\nc,a,9\n")
    outcome = plan(3, "h.csv", "--nodes", 2, "--strict", "-o", "p.csv", code=3)
    assert outcome.err.count("'c' weighs 9") == 1
    assert "h.csv" in plan(2, "h.csv", "-o", "h.csv", code=2).err
    assert not Path("p.csv").exists()
