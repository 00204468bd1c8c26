import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from kinplace import mpi
from world import (
    COMM,
    NEIGHBOUR_LINKS,
    OWNER,
    PARENT,
    RANK,
    SIZE,
    STEPS,
    N,
    assert_same,
    exact,
    whole,
)

types = pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
shapes = pytest.mark.parametrize("shape", [(), (2, 3)])


def descendants(top):
    return [top, *(id_ for child in np.flatnonzero(top == PARENT) for id_ in descendants(child))]


def ids_of_rows(cells):
    return np.concatenate([cells.entities, cells.ghosts])


def test_the_manual_is_right(folder, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    snippets = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(folder)
    names = {}
    exec("".join(snippets), names)
    heat = np.arange(1000.0)
    for _ in range(10):
        heat = 0.25 * np.roll(heat, 1) + 0.5 * heat + 0.25 * np.roll(heat, -1)
    assert_same(names["fields"]["heat"], heat[names["cells"].entities])
    assert names["values"] == {"step": 10}


@types
@shapes
@pytest.mark.parametrize("op", ["sum", "min", "max"])
def test_reductions_are_exact(cells, dtype, shape, op):
    x = whole(dtype, shape)
    own = np.asfortranarray(x[cells.entities])
    assert cells.total(own, op) == exact(x.ravel(), op).item()
    expected = [exact(x[top == PARENT], op) for top in cells.parents]
    assert_same(cells.reduce_to_parents(own, op), np.array(expected))
    expected = [exact(x[descendants(top)], op) for top in cells.parents]
    assert_same(cells.reduce_subtrees(own, op), np.array(expected))


def test_dot_means_and_extremes(cells):
    x, y, own = whole(), whole(seed=3), cells.entities
    assert cells.dot(x[own], y[own]) == float(
        sum(Fraction(a) * Fraction(b) for a, b in np.c_[x, y])
    )
    assert cells.dot(own, own.astype(np.int32)) == sum(id_**2 for id_ in range(N))
    assert cells.total(x[own], "mean") == exact(x) / N
    assert cells.argmin(x[own]) == (x.min(), x.argmin())
    assert cells.argmax(own // 10) == mpi.Extremum(5, 50)


def test_broadcast(cells):
    x = whole(np.float32, (2,))
    expected = np.where(PARENT[:, None] < 0, np.float32(0), x[PARENT])
    assert_same(cells.broadcast_to_children(x[cells.parents]), expected[cells.entities])


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i2", "c16", "M8[s]", "f8,i1"])
def test_halos_write_any_type_in_place(cells, dtype):
    x = np.arange(3 * N).reshape(N, 3).astype(dtype)
    field, ids = cells.zeros(3, dtype=dtype), ids_of_rows(cells)
    field[: len(cells)] = x[cells.entities]
    assert_same(cells.with_ghosts(field), x[ids])
    mpi.Halo(cells, field[:, 1]).exchange()
    assert_same(field[:, 1], x[ids, 1])
    assert not any(field[len(cells) :, 0].tobytes())
    with mpi.Halo(cells, field).exchanging():
        assert_same(field[: len(cells)], x[cells.entities])
    assert_same(field, x[ids])
    assert_same(ids[cells.neighbours.values], cells.neighbour_links[:, 1])


@types
def test_the_reverse_halo_counts_the_ranks_that_see_each_entity(cells, dtype):
    field = np.ones((2, cells.row_count), dtype).T
    mpi.ReverseHalo(cells, field).exchange()
    seen = [len({OWNER[(id_ - step) % N] for step in STEPS}) for id_ in cells.entities]
    assert_same(field[: len(cells)], np.array([seen, seen], dtype).T)


@types
@shapes
def test_assembly_is_exact(cells, dtype, shape):
    terms, start = whole(dtype, shape), whole(dtype, shape, seed=4)
    targets = np.arange(N) % 9
    assembly = mpi.Assembly.to_entities(cells, targets[RANK::SIZE])
    field = start[cells.entities]
    assembly.add(terms[RANK::SIZE], field)
    expected = [exact(np.r_[start[[id_]], terms[targets == id_]]) for id_ in cells.entities]
    assert_same(field, np.array(expected))
    assembly = mpi.Assembly.to_rows(cells, cells.request_ghosts(targets[RANK::SIZE]))
    used = cells.entities < 9
    expected = np.array([exact(terms[targets == id_], "max") for id_ in range(9)])
    assert_same(assembly.reduce(terms[RANK::SIZE], "max")[used], expected[cells.entities[used]])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_sparse_products(cells, dtype):
    x = (np.arange(2 * N).reshape(N, 2) % 17).astype(dtype)
    entries = (np.arange(len(NEIGHBOUR_LINKS)) % 5).astype(dtype)
    dense = np.zeros((N, N), dtype)
    dense[tuple(NEIGHBOUR_LINKS.T)] = entries
    assembly = mpi.Assembly.to_links(cells, NEIGHBOUR_LINKS[RANK::SIZE])
    coefficients, own = assembly.reduce(entries[RANK::SIZE]), cells.entities
    matrix = mpi.SparseMatrix(cells, coefficients)
    assert_same(matrix @ x[own], (dense @ x)[own])
    matrix.set_coefficients(-coefficients)
    assert_same(matrix @ x[own, 0], -(dense @ x)[own, 0])
    stencil = mpi.SparseMatrix.stencil(cells, np.array([1, -2, 3], dtype))
    assert_same(stencil @ x[own], x[own] - 2 * x[(own + 1) % N] + 3 * x[(own + 7) % N])


@pytest.mark.parametrize("by", [None, "parent", "child", "table"])
def test_sweeps_multiply_by_matrices_and_scalars(cells, by):
    random = np.random.default_rng(5)
    table, x = random.integers(-2, 3, (N, 2, 2)), random.integers(9, size=(N, 2)).astype(float)
    scalars, children = random.integers(1, 4, N), cells.parent_links[:, 0]
    matrices, of_child = {
        None: (table[0], table[[0] * N]),
        "parent": (table[cells.families], table[PARENT]),
        "child": (table[cells.entities], table),
        "table": (table[:4], table[np.arange(N) % 4]),
    }[by]
    up, down = x.copy(), x.copy()
    for low, high in zip(range(1, N), range(N - 1, 0, -1), strict=True):
        up[PARENT[high]] += scalars[high] * (up[high] @ of_child[high])
        down[low] += scalars[low] * (down[PARENT[low]] @ of_child[low])
    sweep, by = mpi.Sweep(cells), children % 4 if by == "table" else by
    for run, expected in (sweep.up, up), (sweep.down, down):
        field = np.asfortranarray(x[cells.entities])
        run(field, matrices=matrices, by=by, scalars=scalars[children])
        assert_same(field, expected[cells.entities])


def test_sweeps_call_a_function_on_batches(cells):
    sweep, field, kept = mpi.Sweep(cells), np.zeros(len(cells)), []

    def add_id(rows, values):
        values += cells.entities[rows]
        kept.append((rows, values))

    sweep.up(field, on_ready=add_id)
    assert field.tolist() == [sum(descendants(id_)) for id_ in cells.entities]
    assert sorted(row for rows, _ in kept for row in rows) == list(range(len(cells)))
    assert all((field[rows] == values).all() for rows, values in kept)

    field[:] = 0
    sweep.down(field, op="max", on_ready=lambda rows, values: values + 1)
    assert field.tolist() == [sum(i in descendants(j) for j in range(N)) for i in cells.entities]


def test_ranks_may_be_empty():
    ids = np.arange(3 if RANK == 0 else 0)
    cells = mpi.Distribution(COMM, ids, parent_links={1: 0, 2: 0} if RANK == 0 else {})
    field = cells.zeros(2) + 1
    mpi.Halo(cells, field).exchange()
    mpi.Sweep(cells).up(field, matrices=np.ones((len(ids), 2, 2)), by="child")
    assert cells.total(field) == 14
    assert cells.reduce_to_parents(field).tolist() == ([[2, 2]] if RANK == 0 else [])
    assert len(cells.send_to_owners([], np.zeros((0, 3))).values) == 0
    assert cells.global_count == 3
