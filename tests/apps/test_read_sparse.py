"""Matrix Market files, edge lists, METIS meshes and MPAS's graphs."""

import gzip
import itertools
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hierarchy_files import contents, refusal

BANNER = "%%MatrixMarket matrix coordinate "


def edges(seen):
    """Returns the families as sorted texts such as "a-b" or, with a weight, "a-b=2"."""
    return sorted(
        "-".join(sorted(ends)) + (f"={weight:g}" if weight != 1 else "")
        for ends, weight in seen.families
    )


def splits(kinplace, path, *flags):
    return kinplace("plan", path, "--nodes", 2, "--json", *flags).json["splits"]


@pytest.mark.parametrize(
    "text",
    [
        BANNER + "pattern symmetric\n% a comment\n\n4 4 4\n1 1\n2 1\n3 2\n4 4\n",
        BANNER + "real general\n4 4 5\n1 2 -1.5\n2 1 1e3\n2 3 0\n2 3 1.0D+00\n3 3 7\n",
        BANNER + "integer skew-symmetric\r\n4 4 2\r\n 3\t2 -4\r\n2 1 4",
        "\ufeff%%matrixmarket MATRIX Coordinate Complex Hermitian\n4 4 2\n2 1 0 1\n3 2 1 -1\n",
        "%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n1 2\n2 3\n",
    ],
)
def test_a_square_matrix_is_the_graph_of_its_pattern(kinplace, write, text):
    seen = contents(kinplace, write("a.mtx", text))
    assert seen.weights == dict.fromkeys("1234", 1)
    assert edges(seen) == ["1-2", "2-3"]
    assert ("ignoring the values" in seen.warnings) == ("pattern" not in text)


def test_a_rectangular_matrix_has_a_family_for_each_column(kinplace):
    text = BANNER + "pattern general\n3 5 6\n3 5\n1 1\n2 5\n1 5\n2 1\n2 1\n"
    seen = contents(kinplace, "-", input=text)
    assert (seen.names, edges(seen)) == (["1", "2", "3"], ["1-2", "1-2-3"])


@pytest.mark.parametrize(
    "text",
    [
        "# Nodes: 3\n# FromNodeId\tToNodeId\n10\t2\n2\t10\n2\t7\n7\t7\n",
        "% sym unweighted\n  10   2 \r\n\r\n7\t 2 # the last\r\n",
        "2,10\n7, 2\n10,2\n",
        "id_1,id_2\n10,2\n2,7\nid_1,id_2\n",
        "sep=;\nTarget;Source\n2;10\n;\n2;7\n",
        ',"from","to"\n0,"10","2"\n1,"2","7"\n',
        "10 2 {}\n2 7 {'colour': 'red'}\n",
    ],
)
def test_edge_lists_as_people_save_them(kinplace, write, text):
    seen = contents(kinplace, write("g.edges", text))
    assert (seen.names, edges(seen), seen.links) == (["2", "7", "10"], ["10-2", "2-7"], set())


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('"a z" b 2.5\nb c 1\nb "a z" 2.5\n', []),
        ("a z\tb\t2.5\nb\tc\t1\n", []),
        ("a z;b;2,5\nb;c;1\n", []),
        ("gene_a,gene_b,weight\na z,b,2.5\nb,c,1\n", []),
        ("Source,Target,Type,Id,Weight\na z,b,Directed,0,2.5\nb,c,Directed,1,1\n", []),
        ("\"a z\" b {'kind': 1, 'weight': 2.5}\nb c {}\n", []),
        ("one,other,bytes\na z,b,2.5\nb,c,1\n", ["--weight-column", "Bytes"]),
        ("a z,b,2.5,1700000000\nb,c,1,1700000001\n", ["--weight-column", "3"]),
    ],
)
def test_weights_of_listed_edges(kinplace, write, text, flags):
    seen = contents(kinplace, write("g.edgelist", text), *flags)
    assert (seen.names, edges(seen)) == (["a z", "b", "c"], ["a z-b=2.5", "b-c"])


@pytest.mark.parametrize(
    ("text", "message", "flag", "read"),
    [
        ("a b 2\nb a 3\n", ":2: the edge between 'a' and 'b'", "--literal", ["a-b=2", "a-b=3"]),
        ("1 2 1082040961\n", ":1: the third column may hold", "--weight-column=none", ["1-2"]),
        ("1 2 -1\n", ":1: the edge's weight is '-1'", "--weight-column=none", ["1-2"]),
        ("a b ?\nc d 1\n", ":1: the edge's weight is", "--weight-column=none", ["a-b", "c-d"]),
        ("1 2 3 4\n", ":1: a column after the two ends", "--weight-column=4", ["1-2=4"]),
        ("3 1\n1 2\n", ":1: this line may be an edge or the counts", "--literal", ["1-2", "1-3"]),
        (
            "x y\na b\nb c\n",
            ":1: this line may be an edge or a",
            "--literal",
            ["a-b", "b-c", "x-y"],
        ),
        ("1 7\n7.0 2\n", ":2: '7.0' and '7' may be one", "--literal", ["1-7", "2-7.0"]),
        ("a;b;1,200\n", ":1: '1,200' is", "--decimal=comma", ["a-b=1.2"]),
    ],
)
def test_an_edge_list_with_two_readings_needs_a_flag(kinplace, write, text, message, flag, read):
    assert "g.edges" + message in refusal(kinplace, write("g.edges", text))
    assert edges(contents(kinplace, "g.edges", flag)) == read


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mtx", "2 2 1\n1 2\n", ":1: the file starts with '2 2 1'; it needs a banner"),
        ("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n5\n", ":1: a dense array"),
        ("a.mtx", BANNER + "real symmetric\n2 3 0\n", ":2: only a square matrix"),
        ("a.mtx", BANNER + "pattern general\n2 2 1\n0 1\n", ":3: the row is '0'"),
        ("a.mtx", BANNER + "pattern general\n3 2 1\n1 3\n", ":3: the column is '3'"),
        ("a.mtx", BANNER + "pattern general\n2 2 2\n1 2\n", ":3: the file ends after 1 of the 2"),
        ("a.mtx", BANNER + "pattern general\n2 2 1\n1 2\n2 1\n", ":4: this entry is more"),
        ("a.mtx", BANNER + "pattern general\n2 2 1\n1 2 5\n", ":3: '5' is a word too many"),
        ("a.mtx", BANNER + "complex general\n2 2 1\n1 2 5\n", ":3: the line ends where the value"),
        ("a.mtx", BANNER + "real general\n2000000000 9 1\n1 1 1\n", ":2: over 1048576 of the"),
        ("g.edges", "# nothing\n", ":1: the file has no edges"),
        ("g.edges", "source,target\n", ":1: the file has a header but no edges"),
        ("g.edges", "1 2\n3\n", ":2: this line lacks a vertex"),
        ("g.edges", "a b\nNew York b\n", ":2: this line has 3 fields, but the first has 2"),
        ("g.edges", 'a b\n"a c\n', ":2: this line has a stray quote"),
        ("g.edges", "a b\n1 2\n2 a\n", ":3: the vertex 'a' is also in the first line"),
        ("g.edges", "% bip unweighted\n1 1\n", ":1: the two columns of this bipartite graph"),
        ("m.mesh", "3\n1 2 3\n", ":2: the file ends after 1 of the 3 elements"),
        ("m.mesh", "1\n1 2 3\n2 3 4\n", ":3: this line is more than"),
        ("m.mesh", "1\n1 2.5 3\n", ":2: a mesh node is '2.5'"),
        ("m.mesh", "MeshVersionFormatted 2\n", ":1: a METIS mesh's element count is"),
        ("m.mesh", "2 1\n1 2 3\n2 3 4\n", ":1: the header's second number may be an element"),
        pytest.param("m.mesh", "9000\n" + "1\n" * 9000, ": elements meet at mesh", id="fan"),
    ],
)
def test_bad_files_are_refused_by_line_and_cause(kinplace, write, name, text, message):
    assert name + message in refusal(kinplace, write(name, text))


def random_mesh(write):
    chance = random.Random(5)
    elements = [chance.sample(range(1, 150), chance.choice([2, 3, 4, 8])) for _ in range(90)]
    write("m.mesh", "90\n" + "".join(" ".join(map(str, nodes)) + "\n" for nodes in elements))
    return elements


def test_elements_that_share_a_mesh_node_are_joined(kinplace, write):
    pairs = itertools.combinations(enumerate(random_mesh(write), 1), 2)
    joined = ["-".join(sorted([str(i), str(j)])) for (i, a), (j, b) in pairs if set(a) & set(b)]
    assert edges(contents(kinplace, "m.mesh")) == sorted(joined)


def test_elements_may_have_weights_and_repeat_a_node(kinplace, write):
    seen = contents(kinplace, write("m.mesh", "% c\n3 1\n5 1 2 3 3\n6 3 3 4\n7 8 9\n"))
    assert (seen.weights, edges(seen)) == ({"1": 5, "2": 6, "3": 7}, ["1-2"])
    kinplace("convert", write("m.mesh", "2 2\n5 7 1 2 3\n6 8 2 3 4\n"), "-o", "dual.graph")
    assert Path("dual.graph").read_text().splitlines()[-2:] == ["5 7 2", "6 8 1"]
    bars = contents(kinplace, write("m.mesh", "2 1\n5 1 2\n6 2 3\n"), "--literal")
    assert (bars.weights, edges(bars)) == ({"1": 5, "2": 6}, ["1-2"])


@pytest.mark.skipif(not shutil.which("mpmetis"), reason="METIS's programs are not installed")
def test_the_plan_of_mpmetis_has_the_cut_that_it_reports(kinplace, write):
    random_mesh(write)
    said = subprocess.check_output(["mpmetis", "m.mesh", "3"], text=True)
    checked = kinplace(
        "check", "m.mesh", "m.mesh.epart.3", "--nodes=3", "--imbalance=50%", "--json"
    )
    assert checked.json["splits"] == int(re.search(r"Edgecut: (\d+)", said)[1])


def test_paths_rings_and_strips_are_cut_where_they_are_thinnest(kinplace, write):
    path = BANNER + "pattern symmetric\n6 6 5\n" + "".join(f"{i + 1} {i}\n" for i in range(1, 6))
    assert splits(kinplace, write("path.mtx", path)) == 1
    ring = "".join(f"{i}\t{(i + 1) % 6}\n" for i in range(6))
    assert splits(kinplace, write("ring.edges", ring)) == 2
    strip = "6\n" + "".join(f"{i} {i + 1} {i + 11} {i + 10}\n" for i in range(1, 7))
    assert splits(kinplace, write("strip.mesh", strip), "-o", "strip.mesh.epart.2") == 1
    assert "".join(Path("strip.mesh.epart.2").read_text().split()) in ("000111", "111000")


@pytest.mark.parametrize(
    "name", ["graph.info", "x1.2562.graph.info", "culled_graph.info.gz", "o.graph.info.200101"]
)
def test_the_graphs_of_mpas_are_known_by_name(kinplace, write, name):
    text = b"4 3\n3\n4\n1 4\n2 3\n"
    write(name, gzip.compress(text) if name.endswith(".gz") else text)
    assert splits(kinplace, name, "-o", "graph.info.part.2") == 1
    assert "".join(Path("graph.info.part.2").read_text().split()) in ("0101", "1010")


def test_snap_is_known_by_its_header_and_other_lists_need_the_format(kinplace, write):
    snap = write("web.txt", "# Directed graph\n# FromNodeId\tToNodeId\n0\t1\n")
    assert edges(contents(kinplace, snap)) == ["0-1"]
    assert "edges" in refusal(kinplace, "-", input="0 1\n1 2\n")
    assert edges(contents(kinplace, "-", "--format=edges", input="0 1\n1 2\n")) == ["0-1", "1-2"]
