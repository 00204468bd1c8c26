"""What users hold in pandas, NetworkX and SciPy is taken as they mean it, or refused."""

import importlib
import random

import kinplace
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from kinplace import Hierarchy, InputError, InputWarning
from scipy import sparse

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


def score_of(hierarchy, node_of):
    return kinplace.check(hierarchy, node_of, 3, imbalance=9)


def random_matrix(shape, seed):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 9, shape) * (rng.random(shape) < 0.2), rng.integers(3, size=shape[0])


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_a_sparse_matrix_costs_what_its_dense_form_says(layout, kind):
    make = getattr(sparse, f"{layout}_{kind}")
    square, node_of = random_matrix((30, 30), 1)
    is_cut = node_of[:, None] != node_of
    pattern = Hierarchy.from_sparse(make(square), values="ignore")
    assert score_of(pattern, node_of).splits == ((square + square.T != 0) & is_cut).sum() / 2
    weighted = Hierarchy.from_sparse(make(square + square.T), values="weights")
    assert score_of(weighted, node_of).splits == square[is_cut].sum()
    wide, node_of = random_matrix((30, 40), 2)
    volume = sum(max(len(set(node_of[column != 0])) - 1, 0) for column in wide.T)
    assert score_of(make(wide != 0), node_of).splits == volume


@pytest.mark.parametrize("shape", [(30, 30), (30, 12)])
def test_a_sparse_matrix_is_read_as_its_file_is_and_left_alone(shape):
    dense, node_of = random_matrix(shape, 3)
    matrix = sparse.csr_array(dense)
    matrix.data[::3] = 0  # a stored zero is an entry
    before = matrix.data.copy()
    scipy.io.mmwrite("a.mtx", matrix)
    with pytest.warns(InputWarning):
        expected = score_of("a.mtx", node_of)
    with pytest.warns(InputWarning, match="only the pattern") as caught:
        assert score_of(matrix, node_of).splits == expected.splits
    assert caught[0].filename == __file__
    assert matrix.data.tolist() == before.tolist()


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_a_graph_costs_what_networkx_says(kind):
    rng, graph = random.Random(1), kind()
    names = [*range(10), *"abcdefghij"]
    graph.add_nodes_from((name, {"weight": rng.randrange(9), "cost": 2}) for name in names)
    for _ in range(60):
        graph.add_edge(rng.choice(names), rng.choice(names), weight=rng.randrange(9) / 4)
    graph.add_edge(0, "lone")
    plan = kinplace.plan(graph, 2)
    side = [name for name in graph if plan[name] == 0]
    assert list(plan) == list(graph)
    assert plan.score.splits == nx.cut_size(graph, side, weight="weight") > 0
    plain = Hierarchy.from_networkx(graph, weight=["weight", "cost"], edge_weight=None)
    assert score_of(plain, plan.node_of).splits == nx.cut_size(graph, side)
    rows = [[node.get("weight", 1), node.get("cost", 1)] for node in graph.nodes.values()]
    assert plain.weights.tolist() == rows


def test_arrows_point_as_the_caller_says():
    graph = nx.DiGraph(LINKS)
    graph.nodes["x"]["family_weight"] = 5
    assert Hierarchy.from_networkx(graph, arrows="to_children").parents == ("a", "b", "c")
    upward = Hierarchy.from_networkx(graph, arrows="to_parents")
    assert score_of(upward, {"a": 0, "b": 1, "c": 2, "x": 0, "y": 2}).splits == 5


def test_constraints_on_a_graph_s_nodes_get_a_warning():
    graph = nx.path_graph(4)
    graph.nodes[0]["pin"] = 1
    with pytest.warns(InputWarning, match="'pin' is ignored"):
        kinplace.plan(graph, 2)


@pytest.mark.parametrize("name", ["weather.csv", "plant.csv"])
def test_a_frame_is_planned_as_its_file_is(data, name):
    of_frame, of_file = kinplace.plan(pd.read_csv(data / name), 3), kinplace.plan(data / name, 3)
    assert (dict(of_frame), of_frame.score) == (dict(of_file), of_file.score)


def test_a_frame_of_only_ids_and_parents_is_read_as_its_file_is_too():
    frame = pd.DataFrame({"id": list("abcd"), "parent": ["-", "a", "a|b", ["a", "c"]]})
    hierarchy = kinplace.plan(frame, 1).hierarchy
    assert (hierarchy.ids, hierarchy.parents) == (tuple("abcd"), tuple("abc"))


def test_a_frame_keeps_its_ids_and_brings_weights_and_constraints():
    frame = pd.DataFrame(
        {
            "parent": [None, 1, 1, [1, BIG]],
            "id": [1, BIG, 3, 4],
            "weight": np.array([None, 0.1, 2, 2], np.float32),
            "pin": [None, None, "b", "a"],
        }
    )
    for given in (frame, frame.set_index("id")):
        plan = kinplace.plan(given, ["a", "b"])
        assert (plan.hierarchy.ids, plan.hierarchy.parents) == ((1, BIG, 3, 4), (1, BIG))
        assert plan.hierarchy.weights.tolist() == [0, 0.1, 2, 2]
        assert (plan[3], plan[4]) == (1, 0)


@pytest.mark.parametrize("options", [{}, {"literal": True}, {"parent_separator": "|"}])
def test_a_list_of_parents_may_hold_any_ids(options):
    tops = ["C:\\data", "5' 3\"", "a\tb", "Doe, J"]
    frame = pd.DataFrame({"id": [*tops, "z"], "parent": [[], None, [None], (), [*tops, np.nan]]})
    hierarchy = Hierarchy.from_frame(frame.assign(weight=2), **options)
    assert (hierarchy.ids, hierarchy.parents) == ((*tops, "z"), tuple(tops))
    assert hierarchy.weights.tolist() == [2] * 5


def test_the_titles_of_two_columns_say_which_is_the_parent():
    frame = pd.DataFrame(LINKS, columns=["id", "parent"])
    for given in (frame, frame[["parent", "id"]], frame.assign(weight=2).set_index("id")):
        assert kinplace.plan(given, 1).hierarchy.parents == ("x", "y")
    renamed = frame.set_axis([0, 1], axis=1)
    assert Hierarchy(renamed).parents == ("x", "y")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Hierarchy(sparse.eye(2)), "use Hierarchy.from_sparse"),
        (lambda: Hierarchy.from_sparse(np.eye(2)), "no sparse matrix"),
        (lambda: Hierarchy.from_sparse(sparse.eye(3, k=1), values="weights"), "symmetric"),
        (lambda: Hierarchy.from_sparse(sparse.eye(3), values="all"), "give one of"),
        (lambda: Hierarchy(nx.grid_2d_graph(2, 2)), "use Hierarchy.from_networkx"),
        (lambda: kinplace.plan(nx.grid_2d_graph(2, 2), 2), "convert_node_labels_to_integers"),
        (lambda: kinplace.plan(nx.DiGraph(LINKS), 2), "to_children"),
        (lambda: kinplace.plan(nx.Graph([(7, "7")]), 2), "both named"),
        (lambda: kinplace.plan(nx.Graph([(1, 2, {"weight": -1})]), 2), "0 or more"),
        (lambda: kinplace.plan(nx.Graph([(1, 2, {"weight": "heavy"})]), 2), "real numbers"),
        (lambda: Hierarchy.from_networkx(nx.path_graph(2), weight="cots"), "no node .* 'cots'"),
        (lambda: Hierarchy.from_networkx(nx.path_graph(2), arrows="to_parents"), "undirected"),
        (
            lambda: Hierarchy.from_networkx(
                nx.DiGraph([(1, 2, {"weight": 2})]), arrows="to_parents"
            ),
            "family_weight",
        ),
        (lambda: Hierarchy(pd.DataFrame(LINKS, columns=["parent", "id"])), "from_frame"),
        (lambda: Hierarchy(pd.DataFrame(LINKS, columns=["folder", "child_id"])), "from_frame"),
        (lambda: kinplace.plan(pd.DataFrame({"id": [1], "cost": [2]}), 1), "column 'parent'"),
        (lambda: Hierarchy.from_frame(pd.DataFrame({"id": [(0, 1)], "parent": [2]})), "no id"),
        (lambda: kinplace.plan(pd.DataFrame({"id": [1], "weight": [2]}), 1), "column 'parent'"),
        (
            lambda: kinplace.plan(pd.DataFrame({"id": [1], "parent": [2], "weight": [-1]}), 1),
            "^frame:2",
        ),
    ],
)
def test_what_cannot_be_read_in_one_way_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_module_for_mpi_says_how_to_get_it():
    with pytest.raises(ImportError, match="built without MPI.*KINPLACE_MPI=ON"):
        importlib.import_module("kinplace.mpi")
