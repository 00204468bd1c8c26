"""What `kinplace plan` and `check` report for input that they accept."""

import gzip
import json
import lzma
import random
from fractions import Fraction
from pathlib import Path

import pytest
from plan_oracle import Sample, random_sample, read_plan

PLAN = Path("plan.csv")
TWO_FAMILIES = "id,parent\np,\nq,\na,p\nb,p\nc,q\nd,q\n"
KEYS = {
    *("format_version", "entities", "nodes", "objective", "splits", "strays", "traffic"),
    *("lower_bound", "max_load", "limit", "min_load", "loads", "balanced", "seconds", "warnings"),
}


def exact(outcome):
    return json.loads(outcome.out, parse_float=Fraction)


@pytest.fixture
def plan(kinplace, write):
    """plan(sample, nodes, *flags) plans, holds `plan` and `check` to the oracle, and returns the
    report, the plan and the warnings."""

    def plan_and_check(sample, nodes, *flags):
        common = ["--nodes", nodes, "--json", *flags]
        planned = kinplace("plan", write("h.csv", sample.csv()), "-o", PLAN, *common)
        report, node_of = exact(planned), read_plan(PLAN)
        assert list(node_of) == list(sample.weights)
        assert set(node_of.values()) <= set(range(nodes))
        assert report == report | sample.figures(node_of, nodes)
        checked = exact(kinplace("check", "h.csv", PLAN, *common))
        assert checked | {"seconds": None} == report | {"seconds": None}
        return report, node_of, planned.err

    return plan_and_check


def test_json_has_exactly_the_documented_keys(kinplace, write):
    write("h.csv", TWO_FAMILIES)
    planned = kinplace("plan", "h.csv", "--nodes", 2, "-o", PLAN, "--json").json
    checked = kinplace("check", "h.csv", PLAN, "--nodes", 2, "--json").json
    assert planned.keys() == checked.keys() == KEYS
    assert [planned[key] for key in ("format_version", "entities", "nodes")] == [1, 6, 2]
    assert planned["objective"] == "siblings"
    assert list(planned["seconds"]) == ["read", "plan", "score", "write"]
    assert list(checked["seconds"]) == ["read", "score"]


@pytest.mark.parametrize("objective", ["siblings", "traffic"])
@pytest.mark.parametrize("seed", range(6))
def test_figures_equal_their_definitions(plan, seed, objective):
    sample = random_sample(random.Random(seed), 200, Fraction(1, 10 ** (seed % 3)))
    report, node_of, warnings = plan(sample, 2 + seed, "--objective", objective)
    assert report["balanced"] and warnings == ""
    assert len(set(node_of.values())) == 2 + seed
    assert report["lower_bound"] <= report["splits" if objective == "siblings" else "traffic"]


def test_summary_says_optimal_only_at_the_bound(kinplace, write):
    summary = kinplace("plan", write("h.csv", TWO_FAMILIES), "--nodes", 2).out
    assert "splits     0 (optimal)" in summary and "not saved" in summary
    write("poor.part", "0\n1\n0\n1\n0\n1\n")
    summary = kinplace("check", "h.csv", "poor.part", "--nodes", 2).out
    assert "splits     2 (lower bound 0)" in summary and "optimal" not in summary


def test_plan_does_not_depend_on_threads_or_compression(kinplace, write):
    text = random_sample(random.Random(1), 3000).csv().encode()
    inputs = {
        "h.csv": text,
        "h.csv.xz": lzma.compress(text),
        "h.csv.gz": gzip.compress(text[:999]) + gzip.compress(text[999:]),
    }
    plans = set()
    for threads, (name, content) in enumerate(inputs.items(), 1):
        kinplace("plan", write(name, content), "--nodes", 5, "--threads", threads, "-o", PLAN)
        plans.add(PLAN.read_text())
    assert len(plans) == 1


def test_works_in_a_pipeline(kinplace):
    done = kinplace("plan", "/dev/stdin", "--nodes", 1, "-o", "/dev/stdout", input="id,parent\na,")
    assert done.out == "id,node\na,0\n"
    assert "1 entity" in done.err


def test_one_node(plan):
    report, _, _ = plan(random_sample(random.Random(1), 30), 1)
    assert (report["traffic"], report["lower_bound"], report["balanced"]) == (0, 0, True)


def test_more_nodes_than_entities(plan):
    report, node_of, warnings = plan(Sample(dict.fromkeys("abc", 1), {"b": "a", "c": "a"}), 50)
    assert report["balanced"] and len(set(node_of.values())) == 3 and warnings == ""


def test_no_links(plan):
    report, _, _ = plan(Sample(dict.fromkeys("abcdef", 1)), 3)
    assert (report["traffic"], report["max_load"]) == (0, 2)


def test_repeated_links_count_once(plan):
    report, _, _ = plan(Sample({"p": 1, "a": 1}, {"a": "ppp"}), 2)
    assert (report["entities"], report["traffic"]) == (2, 1)


def test_all_weights_zero(plan):
    report, node_of, _ = plan(Sample(dict.fromkeys("abcd", 0), dict.fromkeys("bcd", "a")), 2)
    assert report["balanced"] and set(node_of.values()) == {0, 1}


def test_weights_that_sum_past_32_and_53_bits(plan):
    sample = random_sample(random.Random(2), 120)
    sample.weights = {name: weight * 10**14 + 1 for name, weight in sample.weights.items()}
    report, _, _ = plan(sample, 3)
    assert report["balanced"] and report["max_load"] > 2**53


def test_an_oversize_entity_gets_a_node_to_itself_and_a_warning(plan):
    small = dict.fromkeys("abcdefghijkl", 1)
    report, node_of, warnings = plan(Sample({"big": 100} | small, dict.fromkeys(small, ["big"])), 4)
    assert (report["balanced"], report["lower_bound"]) == (False, None)
    assert list(node_of.values()).count(node_of["big"]) == 1
    assert "warning" in warnings and "'big' weighs 100" in warnings


def test_heavy_entities_that_need_more_nodes_are_named_as_the_cause(plan):
    report, _, warnings = plan(Sample(dict.fromkeys("abcde", 10)), 4)
    assert not report["balanced"] and "need more than 4 nodes" in warnings


def test_the_heavier_family_stays_whole(plan):
    # b is in both families, and each node takes two of the four entities that weigh anything.
    weights = {"p": 0, "q": 0, "a": 1, "b": 1, "c": 1, "d": 1}
    for heavy, partner in (("p", "a"), ("q", "c")):
        sample = Sample(weights, {"a": "p", "b": "pq", "c": "q"}, {heavy: "2.5"})
        report, node_of, _ = plan(sample, 2)
        assert report["splits"] == 1 and node_of["b"] == node_of[partner]


@pytest.mark.parametrize("shape", ["chain", "family"])
def test_a_million_entities_in_one(kinplace, write, shape):
    rows = (f"{at},{at - 1 if shape == 'chain' else 0}\n" for at in range(1, 10**6))
    write("h.csv", "id,parent\n0,\n" + "".join(rows))
    report = kinplace("plan", "h.csv", "--nodes", 8, "--objective", "traffic", "--json").json
    assert (report["entities"], report["traffic"], report["balanced"]) == (10**6, 7, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("triangles.graph", "6 7\n3 5 2\n4 6 1\n1 5\n2 6\n1 3\n2 4\n"),
        ("triangles.hgr", "3 6 1\n5 1 3 5\n5 2 4 6\n1 1 2\n"),
    ],
)
def test_metis_and_hmetis_in_and_partition_files_out(kinplace, write, name, text):
    report = kinplace("plan", write(name, text), "--nodes", 2, "-o", "out.part.2", "--json").json
    assert (report["splits"], report["strays"]) == (1, 0)
    assert Path("out.part.2").read_text() in ("0\n1\n" * 3, "1\n0\n" * 3)
    assert kinplace("check", name, "out.part.2", "--nodes", 2, "--json").json["splits"] == 1
    kinplace("plan", name, "--nodes", 2, "-o", PLAN)
    assert list(read_plan(PLAN)) == list("123456")


def test_check_warns_of_a_plan_that_looks_made_for_fewer_nodes(kinplace, write):
    write("h.csv", TWO_FAMILIES)
    done = kinplace("check", "h.csv", write("p.part", "0\n1\n" * 3), "--nodes", 3, "--json")
    assert not done.json["balanced"]
    assert "1 of the 3 nodes empty" in done.err and "over the limit of 2" in done.err


def test_imbalance_sets_the_limit_exactly(kinplace, write):
    write("h.csv", "id,parent,weight\na,,100\n")
    for imbalance, limit in (("0", 100), ("0.15", 115), ("0.13", 113), ("200%", 300)):
        done = kinplace("plan", "h.csv", "--nodes", 1, "--imbalance", imbalance, "--json")
        assert done.json["limit"] == limit
