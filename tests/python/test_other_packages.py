"""What users hold in pandas and NetworkX is taken as they mean it, or refused."""

import importlib

import kinplace
import networkx as nx
import pandas as pd
import pytest
from kinplace import Hierarchy, InputError

LINKS = [("a", "x"), ("b", "x"), ("c", "y")]
BIG = 2**60 + 1


def test_the_edges_of_a_graph_are_links():
    assert Hierarchy(nx.DiGraph(LINKS).edges).parents == ("x", "y")


def test_large_ids_keep_their_digits_beside_a_column_of_floats():
    frame = pd.DataFrame({"id": [1, BIG, BIG + 1], "parent": [None, 1, 1]})
    assert Hierarchy(frame).ids == (1, BIG, BIG + 1)


def test_large_ids_that_a_gap_has_turned_into_floats_are_refused():
    ids, parents = [BIG, BIG + 1], [None, BIG]
    with pytest.raises(InputError, match="Int64"):
        Hierarchy(pd.DataFrame({"id": ids, "parent": parents}))
    whole = pd.DataFrame({"id": ids, "parent": pd.array(parents, "Int64")})
    assert Hierarchy(whole).parents == (BIG,)


@pytest.mark.parametrize(
    "use",
    [
        lambda h, rows: Hierarchy(LINKS, ids=h.ids, weights=rows).weights.tolist(),
        lambda h, rows: kinplace.reduce(h, rows).tolist(),
        lambda h, rows: kinplace.check(h, rows, 2),
        lambda h, rows: dict(kinplace.plan(h, 2, old=rows)),
    ],
)
def test_rows_that_are_labelled_in_another_order_are_refused(use):
    hierarchy = Hierarchy(LINKS)
    rows = pd.Series({"c": 1, "y": 1, "a": 0, "b": 0, "x": 0})
    with pytest.raises(InputError, match="another order"):
        use(hierarchy, rows)
    assert use(hierarchy, rows.loc[list(hierarchy.ids)]) == use(hierarchy, [0, 0, 1, 0, 1])


def test_a_frame_s_own_row_numbers_are_no_ids():
    frame = pd.DataFrame({"id": [2, 0, 1], "weight": [5, 6, 7]})
    assert Hierarchy(ids=frame.id, weights=frame.weight).weights.tolist() == [5, 6, 7]


def test_the_module_for_mpi_says_how_to_get_it():
    with pytest.raises(ImportError, match="built without MPI.*KINPLACE_MPI=ON"):
        importlib.import_module("kinplace.mpi")
