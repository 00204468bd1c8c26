"""Several weights, least loads and connected nodes, as the programs read and report them."""

import random
from collections import Counter
from pathlib import Path

import pytest

BOTH = ("--weight-column", "cpu", "--weight-column", "io")
TABLE = "id,parent,cpu,io\na,,1,0.5\nb,a,1,0.25\nc,a,1,0.25\nd,a,1,0.5\n"
DOT = 'digraph { node [cpu=1, io=0.5]; a; b [io=0.25]; c [io="0.25"]; d; a -> {b c d} }'
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="node" attr.name="cpu"><default>1</default></key>
<key id="i" for="node" attr.name="io"><default>0.5</default></key>
<graph edgedefault="directed"><node id="a"/><node id="b"><data key="i">0.25</data></node>
<node id="c"><data key="i">0.25</data></node><node id="d"/></graph></graphml>"""
PATH = "4 3 010 3\n1 0 7 2\n1 0 7 1 3\n1 5 7 2 4\n1 5 7 3\n"


def parts(*nodes):
    Path("p.part").write_text("".join(f"{node}\n" for node in nodes))
    return "p.part"


@pytest.mark.parametrize(
    ("name", "text"), [("h.csv", TABLE), ("h.dot", DOT), ("h.graphml", GRAPHML)]
)
def test_each_named_column_is_a_weight_in_its_own_unit(kinplace, write, name, text):
    check = ("check", write(name, text), "p.part", "--nodes", 2, *BOTH, "--json")
    parts(0, 0, 1, 1)
    assert kinplace(*check, "--strict").json["loads"] == [
        {"name": "cpu", "max_load": 2, "limit": 2, "min_load": 2},
        {"name": "io", "max_load": 0.75, "limit": 0.77, "min_load": 0.75},
    ]
    parts(0, 1, 1, 0)
    report = kinplace(*check).json
    assert (report["balanced"], report["lower_bound"], report["max_load"]) == (False, None, 2)
    assert "for 'io', node 0 is over the limit of 0.77, with a load of 1" in report["warnings"][0]
    kinplace(*check, "--strict", code=3)


@pytest.mark.parametrize("seed", range(8))
def test_loads_equal_their_definitions(kinplace, write, seed):
    rng = random.Random(seed)
    rows = [[rng.randrange(5, 10) for _ in range(3)] for _ in range(30)]
    nodes = [at % 3 for at in range(30)]
    write("g.graph", "30 0 010 3\n" + "".join("{} {} {}\n".format(*row) for row in rows))
    flags = ("--nodes", 3, "--imbalance", "10%", "--min-load", "90%", "--json")
    report = kinplace("check", "g.graph", parts(*nodes), *flags).json
    holds = True
    for which, found in enumerate(report["loads"]):
        loads = Counter()
        for row, node in zip(rows, nodes, strict=True):
            loads[node] += row[which]
        limit, least = -(-loads.total() // 3) * 11 // 10, loads.total() // 3 * 9 // 10
        assert (found["max_load"], found["limit"]) == (max(loads.values()), limit)
        assert found["min_load"] == min(loads.values())
        holds &= least <= found["min_load"] and found["max_load"] <= limit
    assert (len(report["loads"]), report["balanced"]) == (3, holds)


def test_the_column_none_counts_the_entities(kinplace, write):
    write("h.csv", "id,parent,cpu\nb,a,3\nc,a,3\nd,a,\n")
    flags = ("--nodes", 1, "--weight-column", "cpu", "--weight-column", "none", "--json")
    assert [load["max_load"] for load in kinplace("plan", "h.csv", *flags).json["loads"]] == [6, 4]


@pytest.mark.parametrize(
    ("name", "text", "columns", "cause"),
    [
        ("h.csv", TABLE, ["cpu", "ram"], "no column 'ram'"),
        ("h.csv", TABLE, ["cpu", "cpu"], "'cpu' is named twice"),
        ("h.csv", TABLE, [f"w{at}" for at in range(33)], "from 1 to 32 weights"),
        ("h.csv", TABLE + "d,b,1,9\n", ["cpu", "io"], "h.csv:6: 'd' has 'io' 9 here"),
        ("h.csv", TABLE + "e,a,1,-1\n", ["cpu", "io"], "h.csv:6: the weight '-1' of 'e'"),
        ("h.csv", "id,parent,cpu,io\na,,1,\n", ["cpu", "io"], "the column 'io' is empty"),
        ("h.dot", DOT, ["cpu", "ram"], "no node has the attribute 'ram'"),
        ("g.graph", PATH, ["", "io"], "a weight column is named"),
    ],
)
def test_bad_weights_are_refused(kinplace, write, name, text, columns, cause):
    flags = [word for column in columns for word in ("--weight-column", column)]
    assert cause in kinplace("plan", write(name, text), "--nodes", 2, *flags, code=2).err


def test_convert_keeps_every_weight_or_refuses(kinplace, write):
    kinplace("convert", write("g.graph", PATH), "-o", "again.graph")
    assert Path("again.graph").read_text() == PATH.replace("010", "10")
    kinplace("convert", write("h.csv", TABLE), *BOTH, "-o", "again.csv")
    assert Path("again.csv").read_text() == TABLE.replace("cpu,io", "weight,weight_2")
    for output in ("o.hgr", "o.dot", "o.graphml"):
        assert "weights after the first" in kinplace("convert", "g.graph", "-o", output, code=2).err


def test_reduce_takes_each_weight_as_a_column(reduce, write):
    report = reduce(2, write("h.csv", TABLE), *BOTH, "-o", "y.csv", "--json").json
    assert (report["total"], Path("y.csv").read_text()) == ([4, 1.5], "id,cpu,io\na,3,1\n")
    write("h.csv", TABLE + "e,a,1,\n")
    assert "'e' has only some of its weights" in reduce(2, "h.csv", *BOTH, code=2).err


def test_an_exported_script_passes_the_flags_on(kinplace, write):
    files = (write("h.csv", TABLE), parts(0, 0, 1, 1), "--machine", "n[1-2]")
    kinplace(
        "export", *files, *BOTH, "--min-load", "90%", "--connected", "--to", "slurm", "-o", "s"
    )
    script = " ".join(Path("s").read_text().replace("\\\n", " ").split())
    assert " ".join(BOTH) in script and "--min-load 0.9 --connected" in script


def test_a_missed_least_load_is_reported(kinplace, write):
    write("g.graph", "9 0\n" + "\n" * 9)
    check = ("check", "g.graph", parts(0, 0, 0, 0, 1, 1, 1, 1, 2), "--nodes", 3, "--imbalance", 0.5)
    report = kinplace(*check, "--json").json
    assert (report["min_load"], report["balanced"], report["warnings"]) == (1, True, [])
    kinplace(*check, "--min-load", 0.66, "--strict")
    missed = kinplace(*check, "--min-load", 0.67)
    assert "node 2 is under the least load of 2, with a load of 1" in missed.err
    assert "UNDER" in missed.out
    assert "lower --min-load" in kinplace(*check, "--min-load", 0.67, "--strict", code=3).err


def test_a_disconnected_node_is_reported(kinplace, write):
    write("g.graph", "6 4\n2\n1 3\n2 4\n3\n6\n5\n")
    check = ("check", "g.graph", "p.part", "--nodes", 2, "--json")
    parts(0, 0, 1, 1, 0, 1)
    assert kinplace(*check, "--connected", "--strict").json["disconnected_nodes"] == 0
    parts(0, 1, 1, 0, 0, 1)
    assert "disconnected_nodes" not in kinplace(*check, "--strict").json
    report = kinplace(*check, "--connected").json
    assert report["disconnected_nodes"] == 1
    assert report["warnings"] == ["node 0 is not connected: every path from '1' to '4' leaves it"]
    kinplace(*check, "--connected", "--strict", code=3)


def test_the_summary_points_to_the_objective_traffic_where_strays_abound(kinplace, write):
    rows = [f"p{at},\n" for at in range(10)] + [f"c{at},p{at}\n" for at in range(10)]
    check = ("check", write("h.csv", "id,parent\n" + "".join(rows)), "p.part", "--nodes", 2)
    parts(*[0] * 10, *[1] * 10)
    assert "--objective traffic" in kinplace(*check).out
    assert "--objective traffic" not in kinplace(*check, "--objective", "traffic").out
    parts(*[0, 1] * 10)
    assert "--objective traffic" not in kinplace(*check).out
