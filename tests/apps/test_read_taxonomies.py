"""OBO ontologies and NCBI's nodes.dmp."""

import pytest
from hierarchy_files import contents, refusal

ONTOLOGY = r"""format-version: 1.4
! is_a: X:0

[Term]
id: X:3 ! defined before its parents
is_a: X:1 {source="a ! b"} ! top
is_a: X:20
def: "a text that goes on \
is_a: X:4" []
relationship: part_of X:4 ! whole

[Typedef]
id: part_of
is_a: overlaps

[Term]
name: top
id: X:1

[Term]
id:X:2
alt_id: X:20
is_a : X:1!top

[Term]
id: X:4
is_obsolete: true

[Instance]
id: i
instance_of: X:1

[Term]
id: X\:5\Wb
is_a: X:2

[Term]
id: X:3
is_a: X:1
"""
IS_A = {"X:1>X:3", "X:2>X:3", "X:1>X:2", "X:2>X:5 b"}


def dump(*taxa):
    return "".join(f"{taxon}\t|\t{parent}\t|\tno rank\t|\t\t|\n" for taxon, parent in taxa)


@pytest.mark.parametrize("name", ["x.obo", "unnamed"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_terms_are_linked_by_is_a(kinplace, write, name, line_end):
    seen = contents(kinplace, write(name, ONTOLOGY.replace("\n", line_end)))
    assert (seen.names, seen.links) == (["X:3", "X:1", "X:2", "X:4", "X:5 b"], IS_A)
    assert "only is_a is a link, and not the relationships 'part_of'" in seen.warnings


def test_other_relationships_are_links_on_request(kinplace, write):
    write("x.obo", ONTOLOGY)
    both = contents(kinplace, "x.obo", "--parent-column", "is_a,part_of")
    assert both.links == IS_A | {"X:4>X:3"}
    assert "only is_a" not in both.warnings
    assert contents(kinplace, "x.obo", "--parent-column", "part_of").links == {"X:4>X:3"}
    assert "the relationship 'partof'" in refusal(kinplace, "x.obo", "--parent-column", "partof")


@pytest.mark.parametrize("name", ["nodes.dmp", "unnamed"])
def test_taxa_are_linked_to_their_parents(kinplace, write, name):
    seen = contents(kinplace, write(name, dump((1, 1), (9, 70), (70, 1), (8, 70), (9, 70))))
    assert (seen.names, seen.links) == (["1", "9", "70", "8"], {"1>70", "70>9", "70>8"})
    assert seen.warnings == ""


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("x.obo", "[Term]\nid: 2\nis_a: 7\n[Term]\nid: 3\nis_a: 7\n", 3),
        ("x.dmp", dump((2, 7), (3, 7)), 1),
    ],
)
def test_an_undefined_parent_is_added_with_a_warning(kinplace, write, name, text, line):
    seen = contents(kinplace, write(name, text))
    assert (seen.names, seen.links) == (["2", "3", "7"], {"7>2", "7>3"})
    assert f"{name}:{line}: adding the parent '7'" in seen.warnings


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.obo", "format-version: 1.2\n[Typedef]\nid: r\n", ": the ontology has no [Term]"),
        ("x.obo", "[Term]\nname: a\n", ":1: this term has no id"),
        ("x.obo", "[Term]\nid: a\n\nid: b\n", ":4: the term 'a' has a second id"),
        ("x.obo", "id: a\n[Term]\nid: b\n", ":1: 'id' comes before any stanza"),
        ("x.obo", "[Term]\nid: a\nis_a: b c\n", ":3: 'is_a' needs exactly one id"),
        ("x.obo", "[Term]\nid: a\nis_a b\n", ":3: 'is_a b' is neither"),
        ("x.obo", "[Term]\nid: a\nis_a X:1\n", ":3: 'is_a X:1' is neither"),
        ("x.obo", "[Term]\nid: a\n[Ter", ":3: '[ter' is no stanza"),
        ("x.obo", "[Term]\nid: a\nis_a: b\n[Term]\nid: b\nis_a: a\n", ":3: 'a' is its own"),
        ("x.dmp", "\n", ":1: the file is empty"),
        ("x.dmp", dump((1, 1), (2, 1), (3, 1), (3, 2)), ":4: '3' has another parent on line 3"),
        ("x.dmp", dump((1, 1), (2, 3), (3, 2)), ":2: '2' is its own ancestor"),
        ("x.dmp", dump((1, 1)) + "2\t|\t1", ":2: '2 | 1' is not 'taxon | parent | rank |'"),
        ("names.dmp", "1\t|\troot\t|\t\t|\tscientific name\t|\n", ":1: '1 | root"),
        ("merged.dmp", "12\t|\t74\t|\n", ":1: '12 | 74 |' is not"),
    ],
)
def test_bad_files_are_refused_by_line_and_cause(kinplace, write, name, text, message):
    assert name + message in refusal(kinplace, write(name, text))
