"""`kinplace-run reduce` against exact arithmetic."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest
from exact_reduce import reduce_over_children


def write_hierarchy(entities, most_parents, seed=0):
    """Writes h.csv, whose ids are in no helpful order. Returns the ids, and by parent's id the
    children's positions."""
    random = np.random.default_rng(seed)
    order = random.permutation(entities).tolist()
    position = {entity: place for place, entity in enumerate(order)}
    lines, children = ["id,parent"], {}
    for entity in order:
        count = random.integers(1, most_parents + 1) if entity > 2 else 0
        parents = set(random.integers(0, entity // 4 + 1, count).tolist())
        lines += [f"e{entity},e{parent}" for parent in parents] or [f"e{entity},"]
        for parent in parents:
            children.setdefault(parent, []).append(position[entity])
    Path("h.csv").write_text("\n".join(lines) + "\n")
    return [f"e{e}" for e in order], {f"e{e}": children[e] for e in order if e in children}


def wide_values(shape, decades, seed=1):
    random = np.random.default_rng(seed)
    return random.uniform(-1, 1, shape) * 10.0 ** random.uniform(-decades / 2, decades / 2, shape)


def read_result(name):
    header, *rows = csv.reader(Path(name).read_text().splitlines())
    return header, [row[0] for row in rows], [list(map(float, row[1:])) for row in rows]


def bits(rows):
    """Tells -0 from +0, and equates NaN with NaN."""
    return [[float(value).hex() for value in row] for row in rows]


def assert_exact(outcome, families, values, op, times=None):
    result, total = reduce_over_children(list(families.values()), values, op, times)
    _, ids, rows = read_result("y.csv")
    assert ids == list(families)
    assert bits(rows) == bits(result)
    assert bits([outcome.json["total"]]) == bits([total])
    assert outcome.json["partials_sent"] == outcome.json["traffic"]


@pytest.mark.parametrize("most_parents", [1, 3])
@pytest.mark.parametrize("times_shape", [None, "one", "each"])
def test_results_are_exact_and_the_same_for_any_ranks_and_plan(reduce, most_parents, times_shape):
    ids, families = write_hierarchy(150, most_parents)
    values = wide_values((150, 9), 120)
    np.save("x.npy", values)
    job, times = ["h.csv", "--values", "x.npy", "--json"], None
    if times_shape:
        times = wide_values((len(families), 6, 9) if times_shape == "each" else (6, 9), 10)
        np.save("w.npy", times)
        job += ["--times", "w.npy"]
    first = reduce(1, *job, "-o", "y.csv")
    assert_exact(first, families, values, "sum", times)

    Path("p.csv").write_text("id,node\n" + "".join(f"{e},{i % 3}\n" for i, e in enumerate(ids)))
    others = [(2, "--threads", 2), (3, "--plan", "p.csv"), (7, "--objective", "traffic")]
    for ranks, *flags in others:
        report = reduce(ranks, *job, *flags, "-o", "z.csv").json
        assert Path("z.csv").read_bytes() == Path("y.csv").read_bytes()
        assert report["total"] == first.json["total"]
        assert report["partials_sent"] == report["traffic"] > 0


@pytest.mark.parametrize("op", ["sum", "min", "max", "mean"])
def test_every_operation_honours_zeros_infinities_and_nan(reduce, op):
    ids, families = write_hierarchy(80, 2)
    choices = [
        [0.0, -0.0, -0.0],
        [-0.0],
        [1.7e308, -1.7e308, 5e-324],
        [1.0] * 20 + [math.inf, -math.inf],
        [0.1] * 40 + [math.nan],
    ]
    random = np.random.default_rng(2)
    values = np.array([random.choice(column, 80) for column in choices]).T
    np.save("x.npy", values)
    Path("p.csv").write_text("id,node\n" + "".join(f"{e},{i % 3}\n" for i, e in enumerate(ids)))
    outcome = reduce(
        3, "h.csv", "--values", "x.npy", "--op", op, "--plan", "p.csv", "-o", "y.csv", "--json"
    )
    assert_exact(outcome, families, values, op)


@pytest.mark.parametrize("op", ["max", "mean"])
def test_operations_apply_to_the_products_of_each_parents_matrix(reduce, op):
    _, families = write_hierarchy(60, 3)
    values, times = wide_values((60, 4), 6), wide_values((len(families), 3, 4), 2)
    np.save("x.npy", values)
    np.save("w.npy", times)
    job = ["h.csv", "--values", "x.npy", "--times", "w.npy", "--op", op, "-o", "y.csv", "--json"]
    assert_exact(reduce(2, *job), families, values, op, times)


def test_vendor_gemm_is_within_rounding_of_the_exact_products(reduce):
    _, families = write_hierarchy(90, 2)
    values, times = wide_values((90, 32), 0), wide_values((len(families), 32, 32), 0)
    np.save("x.npy", values)
    np.save("w.npy", times)
    reduce(2, "h.csv", "--values", "x.npy", "--times", "w.npy", "--gemm", "vendor", "-o", "y.npy")
    for row, children, w in zip(np.load("y.npy"), families.values(), times, strict=True):
        x = values[children].astype(np.longdouble)
        bound = 33 * 2.0**-53 * (abs(x) @ abs(w.T)).sum(axis=0)
        assert np.all(abs(row - (x @ w.T).sum(axis=0)) <= bound)


def test_csv_values_in_any_order_keep_their_names_and_a_csv_matrix_applies(reduce, write):
    write("h.csv", 'id,parent\n"a,1",\nb,"a,1"\nc,"a,1"\nd,c\n')
    write("x.csv", 'mass,id,charge\n4,d,40\n0.1,b,20\n1,"a,1",10\n0.2,c,30\n')
    reduce(3, "h.csv", "--values", "x.csv", "-o", "y.csv")
    assert Path("y.csv").read_text() == 'id,mass,charge\n"a,1",0.30000000000000004,50\nc,4,40\n'

    write("w.csv", "0,-0.5\n0,1\n0,2\n")
    reduce(3, "h.csv", "--values", "x.csv", "--times", "w.csv", "-o", "y.csv")
    assert Path("y.csv").read_text() == 'id,v0,v1,v2\n"a,1",-25,50,100\nc,-20,40,80\n'


@pytest.mark.parametrize(
    "save_as",
    [
        np.asfortranarray,
        lambda array: array.astype(">f8"),
        lambda array: array.astype(np.float32),
        lambda array: array.astype(np.int16),
    ],
    ids=["fortran-order", "big-endian", "float32", "int16"],
)
def test_npy_files_are_read_as_numpy_saves_them(reduce, save_as):
    _, families = write_hierarchy(40, 2)
    values = np.round(wide_values((40, 3), 0) * 100)
    times = np.round(wide_values((len(families), 2, 3), 0) * 100)
    np.save("x.npy", save_as(values))
    np.save("w.npy", save_as(times))
    reduce(2, "h.csv", "--values", "x.npy", "--times", "w.npy", "-o", "y.npy")
    expected = [w @ values[c].sum(axis=0) for c, w in zip(families.values(), times, strict=True)]
    assert np.array_equal(np.load("y.npy"), expected)


def test_values_and_results_larger_than_a_chunk_stream_whole(reduce, write):
    count, width = 30_000, 12
    write("h.csv", "id,parent\n0,\n" + "".join(f"{i},{i - 1}\n" for i in range(1, count)))
    values = np.arange(count * width).reshape(count, width)
    header = "id," + ",".join(f"c{col}" for col in range(width))
    table = np.column_stack([np.arange(count), values])[::-1]
    np.savetxt("x.csv", table, fmt="%d", delimiter=",", header=header, comments="")
    reduce(3, "h.csv", "--values", "x.csv", "-o", "y.npy")
    assert np.array_equal(np.load("y.npy"), values[1:])


@pytest.mark.parametrize("most_parents", [1, 3])
@pytest.mark.parametrize("op", ["sum", "mean"])
def test_subtrees_are_exact_and_the_same_for_any_ranks_and_plan(reduce, op, most_parents):
    ids, families = write_hierarchy(150, most_parents)
    values, times = wide_values((150, 4), 120), wide_values((3, 4), 10)
    np.save("x.npy", values)
    np.save("w.npy", times)

    def subtree(row):
        return {row}.union(*map(subtree, families.get(ids[row], [])))

    subtrees = [subtree(ids.index(parent)) for parent in families]
    result, total = reduce_over_children(subtrees, values, op, times)
    Path("p.csv").write_text("id,node\n" + "".join(f"{e},{i % 3}\n" for i, e in enumerate(ids)))
    job = ["h.csv", "--values", "x.npy", "--times", "w.npy", "--over", "subtree", "--op", op]
    for ranks, *flags in [(1,), (3, "--plan", "p.csv")]:
        report = reduce(ranks, *job, *flags, "-o", "y.csv", "--json").json
        _, parents, rows = read_result("y.csv")
        assert parents == list(families)
        assert bits([*rows, report["total"]]) == bits([*result, total])
