import os
from pathlib import Path

import kinplace
import numpy as np
import pytest
from kinplace import Hierarchy, InputError, InputWarning

LINKS = [(1, 0), (2, 0), (3, 1), (0, None)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Hierarchy(LINKS, weights={3: 2.5}),
        lambda: Hierarchy(iter(LINKS), weights={"3": 2.5}),
        lambda: Hierarchy(dict(LINKS), weights={np.int64(3): 2.5}),
        lambda: Hierarchy(np.array(LINKS, float), weights={3: 2.5}),  # a root's parent is NaN
        lambda: Hierarchy(np.array(LINKS[:3], np.uint8), ids=range(4), weights=[1, 1, 1, 2.5]),
        lambda: Hierarchy.from_parents(np.array([-1, 0, 0, 1]), weights=[1, 1, 1, 2.5]),
    ],
)
def test_every_form_of_links_gives_the_same_hierarchy(make):
    hierarchy = make()
    assert dict(zip(hierarchy.ids, hierarchy.weights, strict=True)) == {0: 1, 1: 1, 2: 1, 3: 2.5}
    assert dict(zip(hierarchy.parents, kinplace.reduce(hierarchy), strict=True)) == {0: 2, 1: 2.5}
    assert {type(id_) for id_ in hierarchy.ids} == {int}


def test_entities_come_in_the_order_of_a_file():
    hierarchy = Hierarchy([("b", "top"), ("a", "b")], families=[("a", "c")], weights={"d": 2})
    assert hierarchy.ids == ("b", "a", "top", "c", "d")


def test_a_float32_weight_keeps_its_decimal():
    assert Hierarchy.from_parents([-1], weights=np.float32([0.1])).weights == [0.1]


def test_a_written_hierarchy_reads_back():
    Hierarchy([("007", "é,\n"), (7, "é,\n")], weights={7: 0.25}).write(Path("h.csv"))
    again = Hierarchy.read("h.csv")
    assert again.ids == ("007", "7", "é,\n")
    assert again.weights.tolist() == [1, 0.25, 1]


def test_a_file_name_may_be_any_bytes():
    name = os.fsdecode(b"\xff.csv")
    with pytest.raises(InputError, match=r"\.csv"):
        Hierarchy.read(name)
    Path(name).write_text("id,parent\na,\n")
    assert Hierarchy.read(name).ids == ("a",)


def test_columns_can_be_named_and_a_warning_points_at_the_call():
    Path("h.csv").write_text("kid,boss,size,weigth\na,,3,1\nb,a,4,1\n")
    with pytest.warns(InputWarning, match="weigth") as caught:
        read = Hierarchy.read("h.csv", id_column="kid", parent_column="boss", weight_column="size")
    assert (read.ids, read.weights.tolist()) == (("a", "b"), [3, 4])
    assert caught[0].filename == __file__


def test_minus_one_in_pairs_is_refused():
    with pytest.raises(InputError, match="None as the parent"):
        Hierarchy([(0, -1), (1, 0)])


def test_keywords_settle_a_file_and_missing_weights_are_left_out(tmp_path):
    path = tmp_path / "h.csv"
    path.write_bytes("id;parent;weight\né;p+q;1,200\nb;p;\n".encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        Hierarchy.read(path)
    read = Hierarchy.read(path, encoding="cp1252", decimal="point", parent_separator="+")
    assert (read.ids, read.weights.tolist()) == (("é", "b", "p", "q"), [1200, 0, 0, 0])
    assert kinplace.reduce(read, op="min").tolist() == [1200, 1200]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Hierarchy([("a", "b"), ("b", "a")]), "its own ancestor"),
        (lambda: Hierarchy(["ab"]), "a link is 'ab'"),
        (lambda: Hierarchy([(1, 2, 3)]), "a child and its parent"),
        (lambda: Hierarchy([(1.5, 2)]), "1.5 is no id"),
        (lambda: Hierarchy({"a": ["b", "c"]}), "a pair for each parent"),
        (lambda: Hierarchy("h.csv"), "Hierarchy.read"),
        (lambda: Hierarchy(np.array([-1, 0])), "from_parents"),
        (lambda: Hierarchy(LINKS, ids=[1, 2, 3]), "names 0"),
        (lambda: Hierarchy(ids=[7, "7"]), "both named"),
        (lambda: Hierarchy(LINKS, weights=[1, 2, 3, 4]), "needs `ids`"),
        (lambda: Hierarchy(LINKS, weights={2: -1}), "weight of '2' is -1"),
        (lambda: Hierarchy(LINKS, weights={2: "1"}), "real numbers"),
        (lambda: Hierarchy(LINKS, family_weights={9: 1}), "names 9"),
        (lambda: Hierarchy.from_parents([-1, 0], weights=[1]), "there are 2 entities"),
        (lambda: Hierarchy.from_parents([-1, 2**32]), r"parents\[1\] is 4294967296"),
        (lambda: Hierarchy.from_parents([-1, 0.5]), r"parents\[1\] is 0.5"),
        (lambda: Hierarchy.read("absent.csv"), "absent.csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
