from pathlib import Path

import kinplace
import numpy as np
import pytest
from kinplace import Balance, Hierarchy, InputError, PlanWarning

# The path 0 - 1 - 2 - 3.
OFFSETS, NEIGHBOURS = [0, 1, 3, 5, 6], [1, 0, 2, 1, 3, 2]
ROWS = [[1, 0.5], [1, 0.25], [1, 0.25], [1, 0.5]]


def test_every_source_takes_several_weights():
    Path("h.csv").write_text("id,parent,cpu,io\n0,,1,.5\n1,0,1,.25\n2,0,1,.25\n3,0,1,.5\n")
    for hierarchy in (
        Hierarchy(ids=range(4), weights=ROWS),
        Hierarchy(weights=dict(enumerate(ROWS))),
        Hierarchy.from_parents([-1, 0, 0, 0], weights=np.asfortranarray(ROWS, np.float32)),
        Hierarchy.from_graph(OFFSETS, NEIGHBOURS, weights=np.asfortranarray(ROWS)),
        Hierarchy.from_hypergraph(4, [0], [], weights=ROWS),
        Hierarchy.read("h.csv", weight_column=["cpu", "io"]),
    ):
        assert hierarchy.weights.tolist() == ROWS
        with pytest.warns(PlanWarning, match="over the limit of 0.77"):
            score = kinplace.check(hierarchy, [0, 1, 1, 0], 2)
        assert score.loads[1] == Balance(score.loads[1].name, 1, 0.77, 0.5)
        assert (score.balanced, score.max_load, score.min_load) == (False, 2, 2)
    assert [load.name for load in score.loads] == ["cpu", "io"]
    assert kinplace.reduce(hierarchy).tolist() == [[3, 1]]


def test_a_row_with_only_some_weights_is_not_reduced():
    Path("h.csv").write_text("id,parent,cpu,io\na,,1,1\nb,a,1,\n")
    with pytest.raises(InputError, match="'b' has only some"):
        kinplace.reduce(Hierarchy.read("h.csv", weight_column=["cpu", "io"]))


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64, np.float64])
def test_csr_arrays_cost_what_their_definitions_say(dtype):
    rng = np.random.default_rng(0)
    upper = np.triu(rng.integers(0, 4, (12, 12)), 1)
    matrix, nodes = upper + upper.T, np.arange(12) % 3
    rows, columns = np.nonzero(matrix)
    offsets, columns = np.searchsorted(rows, range(13)).astype(dtype), columns.astype(dtype)
    graph = Hierarchy.from_graph(offsets, columns, family_weights=matrix[matrix > 0])
    assert graph.ids == tuple(range(12))
    assert kinplace.check(graph, nodes, 3).splits == upper[nodes[:, None] != nodes].sum()
    nets = Hierarchy.from_hypergraph(12, offsets, columns, family_weights=range(12))
    splits = sum(at * (len(set(nodes[row > 0])) - 1) for at, row in enumerate(matrix))
    assert kinplace.check(nets, nodes, 3).splits == splits


@pytest.mark.parametrize(
    ("offsets", "neighbours", "options", "cause"),
    [
        ([], [], {}, "offsets is empty"),
        ([0, 1.5, 2], [1, 0], {}, r"offsets\[1\] is 1.5"),
        ([0, 1, 3], [1, 0], {}, "offsets runs from 0 to 3"),
        ([0, 1, 2], [2**32 + 1, 0], {}, r"neighbours\[0\] is 4294967297"),
        ([0, 1, 1], [1], {}, "1 does not list 0"),
        ([0, 1, 2], [1, 0], {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ([0, 1, 2], [1, 0], {"weights": np.ones((2, 33))}, "from 1 to 32 weights"),
        ([0, 1, 2], [1, 0], {"weights": np.ones((2, 0))}, "weights has the shape"),
        ([0, 1, 2], [1, 0], {"family_weights": []}, "family_weights has the shape"),
    ],
)
def test_bad_arrays_are_refused(offsets, neighbours, options, cause):
    with pytest.raises(InputError, match=cause):
        Hierarchy.from_graph(offsets, neighbours, **options)


def test_missed_least_loads_and_disconnected_nodes_give_warnings():
    path = Hierarchy.from_graph(OFFSETS, NEIGHBOURS)
    assert kinplace.check(path, [0, 1, 1, 0], 2).disconnected_nodes is None
    with pytest.warns(PlanWarning, match="node 0 is not connected"):
        assert kinplace.check(path, [0, 1, 1, 0], 2, connected=True).disconnected_nodes == 1
    with pytest.warns(PlanWarning, match="under the least load of 2"):
        assert kinplace.check(path, [0, 0, 0, 1], 2, imbalance=0.5, min_load=1).min_load == 1
    score = kinplace.plan(path, 2, min_load=1, connected=True).score
    assert (score.splits, score.min_load, score.disconnected_nodes) == (1, 2, 0)
