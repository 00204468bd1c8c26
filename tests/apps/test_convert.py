"""`kinplace convert` loses nothing, or says what it loses."""

import csv
import gzip
import lzma
import random
import re
from pathlib import Path

import pytest
from hierarchy_files import contents

HOSTILE = [
    *['say "hi"', "it's", "a\\b", "ends\\", 'q\\"q', "two\\\\", "line\nbreak", "cr\r\nlf", "t\tb"],
    *["<&>", "]]>", "&amp;", "=1+1", "'=1+1", "@x", "-", "node", "digraph", "a -> b", "}", "/* c"],
    *[" padded ", "a,b;c", "007", "7", "7.0", "NA", "é😀", "#hash", "# 1", "id", "\\N"],
]
COLUMNS = ["id", "parent", "weight", "family_weight", "memory", "pin", "together", "apart", "needs"]


def save(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return name


@pytest.mark.parametrize("extension", ["csv", "dot", "graphml", "gv.gz", "csv.xz"])
def test_hostile_names_weights_and_constraints_come_back(kinplace, extension):
    pairs = list(zip(HOSTILE, HOSTILE[1:], strict=False))
    first = [HOSTILE[0], "", "1e-7", "2.5", "4096", "rack 1", "x =y", "<z>", "gpu"]
    rest = [[child, parent, at / 3] for at, (parent, child) in enumerate(pairs)]
    save("in.csv", [COLUMNS, first, *rest, [HOSTILE[-1], HOSTILE[0]]])
    assert kinplace("convert", "in.csv", "-o", f"out.{extension}").err == ""
    seen = contents(kinplace, f"out.{extension}")
    assert seen.names == HOSTILE and seen.warnings == ""
    assert seen.links == {f"{up}>{down}" for up, down in [*pairs, (HOSTILE[0], HOSTILE[-1])]}
    assert list(seen.weights.values()) == [1e-7, *(row[2] for row in rest)]
    assert [seen.nodes[HOSTILE[0]][column] for column in COLUMNS[3:]] == first[3:]


def test_no_cell_of_written_csv_is_a_formula(kinplace, write):
    kinplace("convert", write("g.dot", 'digraph { "=1+1" -> "@x" -> "-2+3" }'), "-o", "out.csv")
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert [row[:2] for row in rows[1:]] == [["'=1+1", ""], ["'@x", "'=1+1"], ["'-2+3", "'@x"]]


GRAPH = "4 2 11\n5 2 7\n6 1 7 3 1\n0 2 1\n1\n"
HYPERGRAPH = "2 4 1\n5 1 2 3\n1 4\n"


@pytest.mark.parametrize(
    ("name", "text", "by_way_of"),
    [
        *[("g.graph", GRAPH, extension) for extension in ["dot", "graphml", "hgr"]],
        ("g.graph", "3 1\n3\n\n1\n", "graph"),
        ("h.hgr", HYPERGRAPH, "graphml"),
    ],
)
def test_numbered_graphs_come_back_byte_for_byte(kinplace, write, name, text, by_way_of):
    kinplace("convert", write(name, text), "-o", f"between.{by_way_of}")
    kinplace("convert", f"between.{by_way_of}", "-o", f"back-{name}")
    assert Path(f"back-{name}").read_text() == text


MIXED = """<graphml><graph><edge source="1" target="2"/>
  <edge source="2" target="3" directed="false"/></graph></graphml>"""


@pytest.mark.parametrize(
    ("name", "text", "to", "lost"),
    [
        ("g.graph", GRAPH, "csv", "families with no parent, as of '1' (and 1 more)"),
        ("h.hgr", HYPERGRAPH, "dot", "families of over two with no parent"),
        ("h.hgr", HYPERGRAPH, "metis", "that are not pairs"),
        ("g.graphml", MIXED, "dot", "families with no parent beside those with one"),
        ("g.dot", "graph { a -- b }", "metis", "names, as of 'a'"),
        ("g.dot", "graph { 2 -- 1 }", "hmetis", "names, as of '2'"),
        ("g.dot", "digraph { 1 -> 2 }", "metis", "families with a parent"),
        ("g.dot", "digraph { 1 -> 2 }", "hmetis", "which member of a family is its parent"),
        ("g.dot", "graph { 1 [weight=0.5] }", "metis", "the unit of the weights"),
        ("g.dot", "graph { 1 -- 2 [weight=0.5] }", "hmetis", "the unit of the family weights"),
        ("g.dot", "graph { 1 -- 2 [weight=0] }", "metis", "families of weight 0"),
        ("g.dot", "graph { 1 [pin=0] }", "metis", "'pin' constraints"),
        ("g.dot", "graph { 1 [memory=9] }", "hmetis", "'memory' constraints"),
        ("g.dot", "graph { 1 [apart=NA] }", "csv", "'apart' labels that would not read back"),
        ("h.csv", "id,parent,pin\na,,yes\n", "dot", "'pin' labels that would not read back"),
        ("h.csv", "id,parent\n<\\,\n", "dot", "names that it cannot spell"),
        ("h.csv", "id,parent\nbell\a,\nentity_1,\n", "graphml", "names that it cannot spell"),
        ("g.dot", "digraph { a; \ufeffb }", "csv", "names that it cannot spell"),
        ("l.du", b"1\t./\xff\0", "csv", "names that it cannot spell"),
    ],
)
def test_a_loss_is_refused_or_with_lossy_named(kinplace, write, name, text, to, lost):
    call = ["convert", write(name, text), "-o", write("out", "older"), "--to", to, "--json"]
    refused = kinplace(*call, code=2).err
    assert lost in refused and "--lossy" in refused and Path("out").read_text() == "older"
    allowed = kinplace(*call, "--lossy")
    assert re.search(f"warning: .*{re.escape(lost)}", allowed.err)
    assert len(contents(kinplace, "out", "--format", to).names) == allowed.json["entities"]


def test_lossy_files_keep_the_cost_of_a_plan(kinplace, write):
    draw = random.Random(1)
    links = {(child, draw.randrange(child)) for child in range(1, 40) for _ in range(2)}
    nodes = [draw.randrange(3) for _ in range(40)]
    save("h.csv", [("id", "parent"), (0, ""), *sorted(links)])
    write("p.part", "".join(f"{node}\n" for node in nodes))

    def traffic(name):
        return kinplace("check", name, "p.part", "--nodes", 3, "--json").json["traffic"]

    for name in ["h.hgr", "h.graph"]:
        kinplace("convert", "h.csv", "-o", name, "--lossy")
    assert traffic("h.hgr") == traffic("h.csv")
    assert traffic("h.graph") == sum(nodes[child] != nodes[parent] for child, parent in links)


@pytest.mark.parametrize(
    ("to", "text"),
    [
        ("metis", "3 1 11\n300000000 2 400000000\n1 1 400000000\n0\n"),
        ("hmetis", "1 3 11\n400000000 1 2\n300000000\n1\n0\n"),
    ],
)
def test_weights_are_divided_to_fit_32_bits(kinplace, write, to, text):
    write("g.dot", 'graph { 1 [weight="3e9"]; 2; 3 [weight=0]; 1 -- 2 [weight="4e9"] }')
    call = ["convert", "g.dot", "-o", "out", "--to", to]
    assert "weights whose sum overflows 32 bits" in kinplace(*call, code=2).err
    assert "divided by 10 " in kinplace(*call, "--lossy").err
    assert Path("out").read_text() == text


def test_columns_that_are_not_kept_are_named(kinplace, write):
    write("h.csv", "id,parent,command,owner\na,,true,me\n")
    warnings = kinplace("convert", "h.csv", "-o", "h.dot").err
    assert "'command'" in warnings and "'owner'" in warnings


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("xz", lzma)])
def test_output_is_compressed_by_its_name(kinplace, write, ending, module):
    draw = random.Random(2)
    text = "id,parent\n" + "".join(f"n{draw.getrandbits(128):x},\n" for _ in range(9000))
    kinplace("convert", write("h.csv", text), "-o", f"out.csv.{ending}")
    assert module.decompress(Path(f"out.csv.{ending}").read_bytes()).decode() == text
    kinplace("plan", "h.csv", "--nodes", 1, "-o", f"p.csv.{ending}")
    plan = module.decompress(Path(f"p.csv.{ending}").read_bytes()).decode()
    assert plan == text.replace("parent", "node").replace(",\n", ",0\n")


def test_a_pipeline_gets_only_the_file(kinplace):
    outcome = kinplace("convert", "-", "--to", "csv", "-o", "/dev/stdout", input="digraph{a->b}")
    assert outcome.out == "id,parent\na,\nb,a\n" and "2 entities" in outcome.err


@pytest.mark.parametrize(
    ("output", "message"),
    [("out.txt", "tells no format"), ("out.dag", "only read"), ("h.csv", "overwrite the input")],
)
def test_unusable_outputs_are_refused(kinplace, write, output, message):
    write("h.csv", "id,parent\na,\n")
    assert message in kinplace("convert", "h.csv", "-o", output, code=2).err
    assert [path.name for path in Path().iterdir()] == ["h.csv"]
