"""DOT and GraphML. What is expected of DOT is what Graphviz makes of it."""

import pytest
from hierarchy_files import contents, refusal


@pytest.mark.parametrize(
    ("body", "names", "links"),
    [
        ("z -> b -> a; m", "z b a m", "z>b b>a"),
        ("a -> {b c} -> d", "a b c d", "a>b a>c b>d c>d"),
        ("a, b -> c, d", "a b c d", "a>c a>d b>c b>d"),
        ("subgraph cluster_x {a -> {b}} -> c", "a b c", "a>b a>c b>c"),
        ("subgraph s {a} subgraph t {subgraph s {b}} x -> subgraph s {}", "a b x", "x>a"),
        ("subgraph s {} -> x -> {} -> subgraph s {a}", "x a", "a>x"),
        ("a:out:s -> b:n [color=red] [dir=back; x=1]", "a b", "a>b"),
        ('a [label=<<b>x</b><br/>"];>]; <a> -> "b" + "c"', "a bc", "a>bc"),
        ("é -> -1.5 -> 007 -> 7 -> .5", "é -1.5 007 7 .5", "é>-1.5 -1.5>007 007>7 7>.5"),
        ('/* x -> y */ a // -> z\n# 1 "cpp"\n-> "b\\\nc"', "a bc", "a>bc"),
        ('rankdir=LR; GRAPH [a=b] NODE [] "node" -> "a\\"b\\\\"', 'node a"b\\\\', 'node>a"b\\\\'),
        ("a -> a -> b; a -> b", "a b", "a>b"),
        ("{" * 50_000 + "a" + "}" * 50_000 + "-> b", "a b", "a>b"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_dot_statements(kinplace, write, body, names, links):
    seen = contents(kinplace, write("g.dot", f"digraph G {{ {body} }}"))
    assert (seen.names, seen.links) == (names.split(), set(links.split()))


def test_dot_defaults_reach_only_nodes_that_are_new_and_inside(kinplace, write):
    text = """digraph { old; node [weight=2]; old -> a
      subgraph s { node [weight=3]; b; a }  c
      subgraph s { d; e [weight="1e3"] }  f, g [weight=0]; g [weight=""] }"""
    expected = {"old": 1, "a": 2, "b": 3, "c": 2, "d": 3, "e": 1000, "f": 0, "g": 1}
    assert contents(kinplace, write("g.gv", text)).weights == expected


def test_dot_constraints_count_but_graphviz_pin_does_not(kinplace, write):
    text = """digraph { a [pin=true, pos="1,2", memory="2KiB", family_weight=4, together="x y"]
      b [pin=1, apart=z, needs=gpu]; a -> b }"""
    assert contents(kinplace, write("g.dot", text)).nodes == {
        "a": {"family_weight": "4", "memory": "2048", "together": "x y"},
        "b": {"pin": "1", "apart": "z", "needs": "gpu"},
    }


@pytest.mark.parametrize(("kind", "weights"), [("graph", [5, 3, 5]), ("strict graph", [3])])
def test_undirected_dot_edges_are_families(kinplace, write, kind, weights):
    text = kind + "{ edge [weight=5]; a -- b; b -- a [weight=3]; a -- b }"
    seen = contents(kinplace, write("g.dot", text))
    assert (seen.families, seen.links) == ([(["a", "b"], weight) for weight in weights], set())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a [weigth=2]", "'weigth' may be meant as the weight"),
        ("a [seperate=x]", "'seperate' may be meant as 'apart'"),
        ("a -> b [weight=3]", "a directed edge has a weight"),
    ],
)
def test_an_attribute_that_may_count_is_not_ignored(kinplace, write, body, message):
    assert message in refusal(kinplace, write("g.dot", f"digraph {{ {body} }}"))
    assert contents(kinplace, "g.dot", "--literal").weights["a"] == 1


def test_graphs_take_units_from_names_and_ids_in_any_form(kinplace, write):
    seen = contents(kinplace, write("g.dot", "digraph { \u00e9 [mem_mb=2]; e\u0301 -> b }"))
    assert (seen.values("memory"), seen.links) == ({"\u00e9": "2000000"}, {"\u00e9>b"})
    body = '<node id="root"/><node id="a"/><edge source="Root" target="a"/>'
    assert "may be a slip for 'root'" in refusal(kinplace, write("g.graphml", graphml(body)))


def test_only_convert_names_a_colour(kinplace, write):
    write("g.dot", "digraph { a [color=red, cost=7]; a -> b }")
    assert "color" not in kinplace("plan", "g.dot", "--nodes", 1, "--weight-column", "none").err
    seen = contents(kinplace, "g.dot", "--weight-column", "cost")
    assert "'color'" in seen.warnings and seen.weights == {"a": 7, "b": 1}
    assert "no node has the attribute 'time'" in refusal(kinplace, "g.dot", "--weight-column=time")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: the file ends where DOT needs 'digraph'"),
        ("digraph {}", ": the graph has no nodes"),
        ("digraph {\na -> b\nb -> a }", ":3: a cycle, shown from child to parent: 'a' is"),
        ("digraph {\na -- b }", ":2: a 'digraph' has only ->"),
        ("digraph {\na -> }", ":2: DOT needs a node here, not '}'"),
        ("digraph {\na -> b", ":2: the file ends where"),
        ('digraph {\n"a\n}', ":2: the quote that opens here"),
        ("digraph {\n/* a\n}", ":2: the comment that starts here"),
        ("digraph {\na [label=<<b>]\n}", ":2: the < that opens"),
        ("digraph {\n3D }", ":2: '3D' is neither a name nor a numeral"),
        ("digraph {\na [weight=-1] }", ":2: the weight '-1' of 'a'"),
        ("digraph {\na [memory=lots] }", ":2: the memory 'lots' of 'a'"),
        ("digraph {\nsubgraph cluster { together=x; a } }", ":2: a graph or cluster has the const"),
        ("digraph {\na -> b [apart=x] }", ":2: an edge has the constraint 'apart'"),
        ("digraph { a }\ndigraph { b }", ":2: the file goes on after its graph"),
    ],
)
def test_bad_dot_is_refused_by_line(kinplace, write, text, message):
    assert f"g.dot{message}" in refusal(kinplace, write("g.dot", text))


def test_a_statement_that_asks_for_billions_of_links_is_refused(kinplace, write):
    sides = (" ".join(f"{side}{at}" for at in range(33_000)) for side in "ab")
    write("g.dot", "digraph {{ {{ {} }} -> {{ {} }} }}".format(*sides))
    assert "joining each of 33000" in refusal(kinplace, "g.dot")


def graphml(body, keys="", default="directed"):
    return f"""<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:y">{keys}
      <graph edgedefault="{default}">{body}</graph></graphml>"""


def test_graphml_nesting_and_edges_are_links_in_the_order_of_the_nodes(kinplace, write):
    body = """<edge source="c" target="g::b"/>
      <node id="g"><data key="d"><y:node id="no"/><node id="nor"/></data><port name="p"/>
        <graph><node id="g::b"/><node id="a&amp;"/></graph></node>
      <node id="c"/><edge source="c" target="lost"/>"""
    seen = contents(kinplace, write("g.graphml", graphml(body)))
    assert seen.names == ["g", "g::b", "a&", "c", "lost"]
    assert seen.links == {"g>g::b", "g>a&", "c>g::b", "c>lost"}


def test_graphml_keys_give_weights_and_constraints(kinplace, write):
    keys = """<key id="k0" for="node" attr.name="Weight"><default>2</default></key>
      <key id="k1" for="edge" attr.name="weight"><default>7</default></key><key id="pin"/>"""
    body = """<node id="a"><data key="k0"> 0.5 </data><data key="pin"><![CDATA[n1]]></data></node>
      <node id="b"/><node id="c"/><edge source="a" target="b"/>
      <edge source="b" target="c"><data key="k1">3</data></edge>
      <edge source="c" target="a" directed="true"/>
      <hyperedge><endpoint node="a"/><endpoint node="b"/><endpoint node="c"/></hyperedge>"""
    seen = contents(kinplace, write("g.graphml", graphml(body, keys, "undirected")))
    assert (seen.weights, seen.values("pin")) == ({"a": 0.5, "b": 2, "c": 2}, {"a": "n1"})
    assert seen.links == {"c>a"}
    assert seen.families == [(["a", "b"], 7), (["b", "c"], 3), (["a", "b", "c"], 1)]


def test_graphml_takes_xml_attributes_and_nan_for_no_value(kinplace, write):
    body = """<node id="a" pin="n1" y:weight="3" together="A" yfiles.foldertype="group"/>
      <node id="b" together="B"><data key="weight">NaN</data></node>"""
    seen = contents(kinplace, write("g.graphml", graphml(body, '<key id="weight"/>')))
    assert (seen.values("weight"), seen.values("pin")) == ({"a": "3", "b": "NaN"}, {"a": "n1"})
    assert seen.values("together") == {"a": "A", "b": "B"} and "yfiles" not in seen.warnings


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_graphml_may_have_a_prefix_and_another_encoding(kinplace, write, encoding):
    text = f"""\n<?xml version="1.0" encoding="{encoding}"?>
      <g:graphml xmlns:g="urn:g"><g:graph><g:node id="é"/></g:graph></g:graphml>"""
    flags = ["--encoding", encoding] if encoding == "UTF-16" else []
    assert contents(kinplace, write("g.xml", text.encode(encoding)), *flags).names == ["é"]


def test_graphml_may_nest_deeply(kinplace, write):
    depth = 30_000
    body = "".join(f'<node id="{at}"><graph>' for at in range(depth)) + "</graph></node>" * depth
    outcome = kinplace("convert", write("g.graphml", graphml(body)), "-o", "g.csv", "--json")
    assert (outcome.json["entities"], outcome.json["links"]) == (depth, depth - 1)


def test_graphml_opens_no_other_file(kinplace, write):
    write("other.txt", "elsewhere")
    body = '<node id="a"><data key="pin">n&other;</data></node>'
    text = '<!DOCTYPE graphml [<!ENTITY other SYSTEM "other.txt">]>' + graphml(body)
    assert contents(kinplace, write("g.graphml", text)).values("pin") == {"a": "n"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<svg/>", ":1: the document is 'svg'"),
        (graphml("<node/>"), ":2: this <node> has no 'id'"),
        (graphml('<node id="a"/>\n<node id="a"/>'), ":3: a second node has the id 'a'"),
        (graphml('<node id="a">'), ":2: the XML is broken at column"),
        (graphml('<edge source="a" target="b" apart="x"/>'), ":2: an edge has the constraint"),
        (graphml("", default="both"), ":2: edgedefault is 'both'"),
        (graphml('<node id="a"/>')[:-4], ":2: the file ends before its XML does"),
        (graphml('<edge source="a" target="b"/>\n<edge source="b" target="a"/>'), ":3: a cycle"),
    ],
)
def test_bad_graphml_is_refused_by_line(kinplace, write, text, message):
    assert f"g.graphml{message}" in refusal(kinplace, write("g.graphml", text))
