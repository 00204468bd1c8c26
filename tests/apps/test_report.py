"""The figures that `kinplace report` embeds in its page, against an independent count."""

import json
import random
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from cluster_oracle import CLUSTER, CONSTRAINTS, csv_of, limits_of, plan_csv, sums_by_node
from plan_oracle import random_sample

FIGURES = re.compile('<script id="figures" type="application/json">(.*?)</script>', re.DOTALL)


@pytest.fixture
def report(kinplace, write):
    """report(hierarchy, node_of, *flags) writes the page, and returns its figures."""

    def figures_of(hierarchy, node_of, *flags, code=0):
        files = write("h.csv", hierarchy), write("p.csv", plan_csv(node_of))
        kinplace("report", *files, *flags, "-o", "r.html", code=code)
        assert Path("r.html").stat().st_size < 5_000_000
        return json.loads(FIGURES.search(Path("r.html").read_text(encoding="utf-8"))[1])

    return figures_of


def cells_of(icicle):
    """Each cell as a dict, with the cell that it stands under."""
    keys = "kind", "depth", "node", "weight", "label", "spread"
    path = []
    for values in zip(*(icicle[key] for key in keys), strict=True):
        cell = dict(zip(keys, values, strict=True))
        assert cell["depth"] <= len(path)
        del path[cell["depth"] :]
        path.append(cell | {"under": path[-1] if path else None})
        yield path[-1]


@pytest.fixture
def scattered(report, write):
    """A sample with several parents, a plan that deals it out at random, and their figures."""
    rng = random.Random(2)
    sample = random_sample(rng, 300)
    rank_of = {name: rng.randrange(4) for name in sample.weights}
    flags = "--machine", write("m.csv", csv_of(CLUSTER))
    flags += "--constraints", write("c.csv", csv_of(CONSTRAINTS))
    node_of = {name: CLUSTER[rank]["node"] for name, rank in rank_of.items()}
    return sample, rank_of, report(sample.csv(), node_of, *flags, code=3)


def test_a_bad_plan_gets_its_page_with_the_verdict_and_loads(scattered):
    sample, rank_of, figures = scattered
    verdict, expected = figures["verdict"], sample.figures(rank_of, 4)
    assert all(Fraction(verdict[key]) == expected[key] for key in ("splits", "strays", "traffic"))
    assert verdict["broken_constraint"] and verdict["imbalance_cause"]
    assert verdict["lower_bound"] is None

    loads = sums_by_node(sample.weights, rank_of)
    memory = sums_by_node({row["id"]: row.get("memory", 0) for row in CONSTRAINTS}, rank_of)
    limits = limits_of(CLUSTER, loads.total())
    for rank, (shown, node) in enumerate(zip(figures["nodes"], CLUSTER, strict=True)):
        assert (shown["name"], shown["speed"]) == (node["node"], node["speed"])
        assert (shown["load"], shown["limit"]) == ([str(loads[rank])], [str(limits[node["node"]])])
        assert (shown["memory"], shown["memory_limit"]) == (memory[rank], node["memory"])


def test_traffic_and_the_worst_families_are_those_of_the_plan(scattered):
    sample, rank_of, figures = scattered
    holders, pairs, splits = {}, Counter(), {}
    for child, parents in sample.parents.items():
        for parent in parents:
            holders.setdefault(parent, set()).add(rank_of[child])
    for parent, ranks in holders.items():
        weight = Fraction(sample.family_weights.get(parent, 1))
        splits[parent] = weight * (len(ranks) - 1)
        for rank in ranks - {rank_of[parent]}:
            pairs[tuple(sorted((rank, rank_of[parent])))] += weight
    assert {(a, b): Fraction(value) for a, b, value in figures["traffic"]["groups"]} == pairs

    shown = {family["parent"]: Fraction(family["splits"]) for family in figures["families"]}
    assert shown.items() <= splits.items()
    assert list(shown.values()) == sorted(splits.values(), reverse=True)[:50]
    labels = figures["icicle"]["label"]
    assert [labels[family["cell"]] for family in figures["families"]] == list(shown)


def test_the_icicle_has_every_entity_once_under_one_of_its_parents(scattered):
    sample, rank_of, figures = scattered
    _, *cells = cells_of(figures["icicle"])
    assert sorted(cell["label"] for cell in cells) == sorted(sample.weights)
    for cell in cells:
        name = cell["label"]
        assert (cell["node"], cell["weight"]) == (rank_of[name], sample.weights[name])
        parents = sample.parents.get(name)
        assert cell["under"]["label"] in parents if parents else cell["depth"] == 1


def test_a_long_chain_is_folded_in_order(report):
    names = [f"c{at}" for at in range(26_000)]
    rows = map(",".join, zip(names, ["", *names], strict=False))
    node_of = {name: at // 13_000 for at, name in enumerate(names)}
    figures = report("\n".join(["id,parent", *rows]), node_of, "--nodes", 2)
    assert figures["icicle"]["label"][1:] == [26_000, *names]
    assert max(figures["icicle"]["depth"]) == 2
    assert (figures["verdict"]["gap"], figures["verdict"]["optimal"]) == ("0", True)


def test_long_names_on_many_nodes_are_summed_up_to_fit(report, write):
    rng = random.Random(3)
    names = [f"{at}{'<' * 100}" for at in range(20_000)]
    weights = {name: rng.randrange(100) for name in names}
    parents = ["", *(names[rng.randrange(1 + at // 9)] for at in range(len(names) - 1))]
    rows = (f"{name},{parent},{weights[name]}" for name, parent in zip(names, parents, strict=True))
    nodes = write("m.csv", csv_of([{"node": f"n{name}", "speed": 1} for name in names[:8000]]))
    rank_of = {name: at % 8000 for at, name in enumerate(names)}
    figures = report("\n".join(["id,parent,weight", *rows]), rank_of, "--machine", nodes)

    cells = list(cells_of(figures["icicle"]))
    named = sum(cell["kind"] == "e" for cell in cells)
    assert 1000 < named < len(names)
    assert named + sum(cell["label"] for cell in cells if cell["kind"] == "r") == len(names)
    assert sum(cell["weight"] for cell in cells) == sum(weights.values())
    loads = sums_by_node(weights, rank_of)
    assert max(int(node["load"][0]) for node in figures["nodes"]) == max(loads.values())
    traffic = sum(int(value) for _, _, value in figures["traffic"]["groups"])
    assert traffic == int(figures["verdict"]["traffic"])


@pytest.mark.parametrize(
    ("columns", "a", "b", "other", "expected"),
    [
        ("weight", "6", "6", "1", {"kind": "weight", "amount": "12", "room": "7"}),
        ("memory", "6", "6", "", {"kind": "memory", "amount": 12, "room": 10}),
        ("pin", "x", "y", "", {"kind": "pins", "marks": [["a", "x"], ["b", "y"]]}),
        ("apart", "g", "g", "", {"kind": "apart", "marks": [["a", "g"], ["b", "g"]]}),
        ("needs", "ssd", "gpu", "", {"kind": "tags", "marks": [["a", "ssd"], ["b", "gpu"]]}),
        ("pin,together", "x,", ",g", "y,g", {"kind": "pins", "has_companions": True}),
        ("needs,memory", ",1", "gpu,8", ",", {"kind": "memory", "room": 8, "is_restricted": True}),
        ("pin", "x", "", "y", None),
    ],
)
def test_a_split_has_its_reason(report, write, columns, a, b, other, expected):
    nodes = write("m.csv", "node,memory,tags,gpus\nx,10,ssd,0\ny,8,,1\n")
    hierarchy = f"id,parent,{columns}\np,\na,p,{a}\nb,p,{b}\nother,,{other}\n"
    node_of = {"p": "x", "a": "x", "b": "y", "other": "y"}
    (family,) = report(hierarchy, node_of, "--machine", nodes)["families"]
    assert family["reason"].items() >= expected.items() if expected else family["reason"] is None


def test_families_that_share_children_can_be_too_heavy_together(report):
    hierarchy = "id,parent,weight\np,,0\nq,,0\na,p,2\nb,p,1\nb,q,1\nc,q,3\n"
    node_of = {"p": 0, "q": 1, "a": 0, "b": 1, "c": 1}
    (family,) = report(hierarchy, node_of, "--nodes", 2)["families"]
    assert family["reason"].items() >= {"kind": "component", "amount": "6", "room": "3"}.items()


YED = """<graphml xmlns:y="y"><key id="d" yfiles.type="nodegraphics"/><graph>
<node id="0"><data key="d"><y:GroupNode><y:NodeLabel>all<y:LabelModel/></y:NodeLabel></y:GroupNode>
<y:GroupNode><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode></data></node>
<node id="1"><data key="label">align
 sample: a</data></node><node id="2"/></graph></graphml>"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.dot", r'digraph { node [label="\N"] 0 [label=all] 1 [label="align\nsample: a"] 2 }'),
        ("g.dot", "digraph { node [label=all] 0 1 2 [label=2] 1 [label=<align<br/>sample: a>] }"),
        ("g.graphml", YED),
        ("g.obo", "[Term]\nid: 0\nname: all\n[Term]\nid: 2\n[Term]\nname: align sample: a\nid: 1"),
    ],
)
def test_labels_are_shown_before_the_ids(kinplace, write, name, text):
    plan = write("p.part", "0\n0\n0\n")
    kinplace("report", write(name, text), plan, "--nodes", 1, "-o", "r.html")
    icicle = json.loads(FIGURES.search(Path("r.html").read_text(encoding="utf-8"))[1])["icicle"]
    shown = {cell["label"] for cell in cells_of(icicle) if cell["kind"] == "e"}
    assert shown == {"all (0)", "align sample: a (1)", "2"}


def test_the_moves_are_those_between_the_two_plans(report, write):
    rng = random.Random(4)
    sample = random_sample(rng, 400)
    new = {name: rng.randrange(4) for name in sample.weights}
    old = {name: rng.randrange(5) for name in list(sample.weights)[7:]}
    moved = {name: (old[name], new[name]) for name in old if old[name] != new[name]}
    flags = "--nodes", 4, "--from", write("old.csv", plan_csv(old))
    moves = report(sample.csv(), new, *flags)["moves"]

    def ends(row):
        return 4 if row["from"] < 0 else row["from"], row["to"]

    weights = sums_by_node({name: sample.weights[name] for name in moved}, moved)
    assert (moves["entities"], moves["added"]) == (len(moved), 7)
    assert Fraction(moves["weight"]) == weights.total()
    assert {ends(row): row["entities"] for row in moves["routes"]} == Counter(moved.values())
    assert {ends(row): Fraction(row["weight"]) for row in moves["routes"]} == dict(weights)
    assert all(moved[row["name"]] == ends(row) for row in moves["heaviest"])
    heaviest = sorted((sample.weights[name] for name in moved), reverse=True)[:200]
    assert [Fraction(row["weight"]) for row in moves["heaviest"]] == heaviest


def test_the_page_never_replaces_the_old_plan(kinplace, write):
    files = write("h.csv", "id,parent\na,\n"), write("p.csv", "id,node\na,0\n")
    old = write("old", "id,node\na,0\n")
    said = kinplace("report", *files, "--nodes", 1, "--from", old, "-o", old, code=2).err
    assert "would overwrite the input" in said
    assert Path(old).read_text() == "id,node\na,0\n"
