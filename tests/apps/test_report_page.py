"""The report as Chromium shows it, opened from a file."""

import os
import random
import shutil

import pytest
from browser import Browser
from cluster_oracle import csv_of, plan_csv

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

ROW = 40  # the height of the icicle's rows, where it has few
TREE = "id,parent,weight\nleft,,0\nright,,0\na,left,3\nb,left,3\nc,right,1\nd,right,1\n"
NODE_OF = {"left": 0, "right": 1, "a": 0, "b": 1, "c": 0, "d": 1}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(CHROMIUM, tmp_path_factory.mktemp("profile"))
    still = [{"name": "prefers-reduced-motion", "value": "reduce"}]
    started.call("Emulation.setEmulatedMedia", features=still)
    yield started
    started.close()


@pytest.fixture
def show(kinplace, browser):
    """show(*arguments) opens their report, which must run without trouble."""

    def open_report(*arguments, code=0):
        kinplace("report", *arguments, "-o", "r.html", code=code)
        browser.open("r.html")
        return browser

    yield open_report
    assert browser.troubles() == []


def tip_at(page, part, row):
    page.point("icicle", part, (row + 0.5) * ROW)
    return page.evaluate("[...document.getElementById('tip').children].map((x) => x.textContent)")


def colour_at(page, part, row):
    return page.evaluate(
        "{const canvas = document.getElementById('icicle'); [...canvas.getContext('2d')"
        f".getImageData({part} * canvas.width, {row * ROW + 3}, 1, 1).data]}}"
    )


def test_the_page_states_the_verdict_and_zooms(show, write):
    page = show(write("h.csv", TREE), write("p.csv", plan_csv(NODE_OF)), "--nodes", 2)
    assert "could save at most 1 split." in page.text("verdict-text")
    assert "Lower bound on splits: 1" in page.text("gap")
    assert page.text("load-table").count("4 of 4") == 2
    assert "weigh 6, and no node may take more than 4" in page.text("family-table")

    places = {"a": 0.2, "b": 0.6, "c": 0.8, "d": 0.95}
    colours = {}
    for name, part in places.items():
        assert tip_at(page, part, 2)[:2] == [name, f"node {NODE_OF[name]}"]
        colours[name] = colour_at(page, part, 2)
    assert colours["a"] == colours["c"] != colours["b"] == colours["d"]

    page.point("icicle", 0.9, 1.5 * ROW, click=True)
    assert page.text("trail") == "All 6 entities › right"
    assert [tip_at(page, part, 1)[0] for part in (0.2, 0.6)] == ["c", "d"]
    assert colour_at(page, 0.6, 1) == colours["d"]
    page.point("icicle", 0.5, 0.5 * ROW, click=True)
    assert page.text("trail") == "All 6 entities"

    page.point("search", 0.5, 10, click=True)
    page.call("Input.insertText", text="LEF")
    page.point("matches", 0.01, 10, click=True)
    assert page.text("trail") == "All 6 entities › left"


def test_the_verdict_claims_no_more_than_the_bound_proves(show, write):
    write("h.csv", "id,parent,weight\nr,,2\na,r,1\nb,r,1\n")
    page = show("h.csv", write("p.part", "0\n1\n1\n"), "--nodes", 2)
    assert page.text("verdict-title") == "This plan has the fewest splits possible"
    assert "may have fewer strays" in page.text("verdict-text")

    write("h.csv", "id,parent,weight,apart\nr,,0,\na,r,1,x\nb,r,1,x\nc,,1,\nd,,1,\n")
    page = show("h.csv", write("p.part", "0\n0\n1\n0\n1\n"), "--nodes", 2)
    assert "takes no account of constraints" in page.text("verdict-text")

    pen = "document.createElement('canvas').getContext('2d')"
    for joint in "/", "\\\\", "::":
        label = page.evaluate(f"fitted({pen}, 'a long folder{joint}another{joint}leaf', 70)")
        assert label.startswith("…") and label.endswith("leaf")


def test_hostile_names_stay_text(show, write):
    names = ["</script><script>alert(1)</script>", "<!--<script>", "\"'><img src=x>", "&lt;\\u0041"]
    names += ["bell\a", "\u202eevil"]
    shown = [*names[:4], "bell\\x07", "\\xe2\\x80\\xaeevil"]
    rows, node_of = [], {}
    for at, name in enumerate(names):
        other = names[at - 1]
        rows += [{"id": name}, {"id": f"a{at}", "parent": name, "apart": f"<b>{at}"}]
        rows += [{"id": f"b{at}", "parent": name, "apart": f"<b>{at}"}]
        node_of |= {name: name, f"a{at}": name, f"b{at}": other}
    rows[0]["pin"] = names[1]

    not_utf8 = os.fsdecode(b"<i>\xff.csv")
    files = write(not_utf8, csv_of(rows)), write("p.csv", plan_csv(node_of))
    nodes = write("m.csv", csv_of([{"node": name, "speed": 1} for name in names]))
    page = show(*files, "--machine", nodes, code=3)
    for section in "load-table", "link-table", "family-table", "legend":
        assert all(name in page.text(section) for name in shown)
    assert names[0] in page.text("verdict-text")
    assert "breaks a hard constraint" in page.text("verdict-title")
    assert page.text("title") == "p.csv for <i>\\xff.csv"
    assert tip_at(page, 0.01, 1)[0] == names[0]
    assert page.evaluate("document.querySelectorAll('script, img, b, i').length") == 2


def test_a_graph_on_many_nodes_gets_charts(show, write):
    ring = "600 600\n" + "".join(
        f"{(at - 1) % 600 + 1} {(at + 1) % 600 + 1}\n" for at in range(600)
    )
    nodes = "".join(f"{at // 3}\n" for at in range(600))
    page = show(write("ring.graph", ring), write("p.part", nodes), "--nodes", 300)
    assert "misses its limits" in page.text("verdict-title")
    assert "100 nodes are empty" in page.text("loads-note")
    assert "200 of 44,850 pairs" in page.text("traffic-note")
    assert "200 of 600 families are split" in page.text("families-note")
    page.point("load-charts", 0.3, 80)
    assert "over: 3 of 2" in page.text("tip")


def test_a_lone_entity_of_no_weight_is_shown(show, write):
    page = show(write("h.csv", "id,parent,weight\nonly,,0\n"), write("p.part", "0\n"), "--nodes", 1)
    assert "fewest splits possible" in page.text("verdict-title")
    assert "Nothing crosses" in page.text("traffic-note")
    assert tip_at(page, 0.5, 1)[0] == "only"


def test_labels_are_found_and_stay_text(show, write):
    write("g.dot", r'digraph { 0 [label="<img src=x>\nall"] 1 [label=align] 0 -> 1 }')
    page = show("g.dot", write("p.part", "0\n0\n"), "--nodes", 1)
    assert tip_at(page, 0.2, 1)[0] == "<img src=x> all (0)"
    page.point("search", 0.5, 10, click=True)
    page.call("Input.insertText", text="ALIGN")
    assert page.text("matches") == "align (1)"
    assert page.evaluate("document.querySelectorAll('img').length") == 0
    assert page.evaluate("document.getElementById('moves').offsetHeight") == 0


def test_nodes_that_are_nearly_out_of_memory_are_named(show, write):
    write("h.csv", "id,parent,memory\na,,899\nb,,900\nc,,1000\n")
    write("m.csv", "node,memory\nx,1000\ny,1000\nz,1000\n")
    page = show("h.csv", write("p.part", "0\n1\n2\n"), "--machine", "m.csv")
    warning = "2 nodes are nearly out of memory, with 90% or more in use: y, z."
    assert warning in page.text("verdict-text")
    assert page.text("load-table").count("nearly out") == 2
    assert "nearly out: 900 B of 1000 B" in page.text("load-table")


def test_the_page_shows_what_moved(show, write):
    old = {"left": 0, "right": 1, "a": 1, "b": 1, "c": 7}
    files = write("h.csv", TREE), write("p.csv", plan_csv(NODE_OF))
    page = show(*files, "--nodes", 2, "--from", write("old.csv", plan_csv(old)))
    assert "2 entities of weight 4 changed node, which is 50% of" in page.text("moves-note")
    assert "1 entity is not in the old plan" in page.text("moves-note")
    rows = "[...document.querySelectorAll('#moved-table tbody tr')]"
    assert page.evaluate(f"{rows}.map((row) => [...row.cells].map((x) => x.textContent))") == [
        ["a", "node 1", "node 0", "3"],
        ["c", "a removed node", "node 0", "1"],
    ]
    page = show(*files, "--nodes", 2, "--from", "p.csv")
    assert page.text("moves-note") == "No entity changed node."


def test_each_weight_has_its_loads_and_can_be_a_reason(show, write):
    write("h.csv", "id,parent,cpu,<i>io\nr,,0,0\na,r,1,4.5\nb,r,1,2.5\nc,,1,0.5\nd,,1,0.5\n")
    weights = "--weight-column", "cpu", "--weight-column", "<i>io"
    page = show("h.csv", write("p.part", "0\n0\n1\n0\n1\n"), "--nodes", 2, *weights)
    assert "misses its limits" in page.text("verdict-title")
    assert "Fullest node by cpu" in page.text("tiles")
    assert "Fullest node by <i>io" in page.text("tiles")
    loads = page.text("load-table")
    assert loads.count("2 of 2") == 2 and "over: 5 of 4.1" in loads and "3 of 4.1" in loads
    assert "weigh 7 in <i>io, and no node may take more than 4.1" in page.text("family-table")
    assert page.evaluate("document.querySelectorAll('i').length") == 0


def test_the_verdict_tells_of_a_node_in_pieces(show, write):
    path = write("g.edges", "1 2\n2 3\n3 4\n")
    page = show(path, write("p.part", "0\n1\n1\n0\n"), "--nodes", 2, "--connected")
    assert page.text("verdict-title") == "This plan is not connected"


def test_the_page_shows_no_gap_to_a_bound_that_was_cut_short(show, write):
    rng = random.Random(1)
    edges = "".join("{} {}\n".format(*rng.sample(range(1, 20_001), 2)) for _ in range(80_000))
    files = write("g.hgr", f"80000 20000\n{edges}"), write("g.part", "0\n1\n" * 10_000)
    page = show(*files, "--nodes", 2)
    assert "with --effort best" in page.text("verdict-text")
    assert page.text("gap") == ""
