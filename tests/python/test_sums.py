import math
from pathlib import Path

import kinplace
import numpy as np
import pytest
from kinplace import Hierarchy, InputError


def wide_values(*shape):
    rng = np.random.default_rng(1)
    return rng.standard_normal(shape) * 10.0 ** rng.integers(-20, 20, shape)


@pytest.mark.parametrize(
    "layout",
    [
        lambda x: x,
        np.asfortranarray,
        lambda x: x[::-1, ::2, 1:],
        lambda x: x[:, :1, :1],
        lambda x: x.astype(">f8"),
        lambda x: np.broadcast_to(x[0], x.shape),
        lambda x: np.frombuffer(b"-" + x.tobytes(), offset=1).reshape(x.shape),
    ],
)
def test_sums_equal_fsum_in_any_layout(layout):
    values = layout(wide_values(301, 6, 5))
    assert kinplace.sum(values) == math.fsum(values.flat)
    for axis in (0, 1, -1):
        expected = np.apply_along_axis(math.fsum, axis, values)
        assert np.array_equal(kinplace.sum(values, axis), expected)


def test_a_long_sum_is_the_same_on_any_threads():
    values = wide_values(1_000_003)
    assert {kinplace.sum(values, threads=count) for count in (0, 1, 3)} == {math.fsum(values)}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], 0.0),
        (2.5, 2.5),
        ([-0.0], -0.0),
        (iter([1e308, 1e308, -1e308]), 1e308),
        ([math.inf, -math.inf], math.nan),
        (np.float32([1, 2**-24, 2**-80]), 1 + 2**-23),  # rounding twice would give 1
        (np.float16([2048, 1]), 2049.0),
        ([2**62, 2**62, -(2**62), 1], 2**62 + 1),
        (np.uint8([255, 255]), 510),
        ([True, True], 2),
    ],
)
def test_special_values_and_types(values, expected):
    assert repr(kinplace.sum(values)) == repr(expected)


def test_empty_arrays_keep_their_shape():
    assert kinplace.sum(np.ones((0, 3)), 0).tolist() == [0, 0, 0]
    assert kinplace.sum(np.ones((0, 3)), 1).shape == (0,)
    assert kinplace.reduce(Hierarchy(ids="ab"), np.ones((2, 3))).shape == (0, 3)


@pytest.mark.parametrize("values", [[2**62, 2**62], np.uint64([2**63])])
def test_integers_do_not_wrap(values):
    with pytest.raises(OverflowError):
        kinplace.sum(values)


@pytest.mark.parametrize(
    ("op", "oracle"),
    [("sum", math.fsum), ("min", min), ("max", max), ("mean", lambda x: math.fsum(x) / len(x))],
)
def test_reduce_combines_each_parents_children(op, oracle):
    links = [(at, up) for at in range(1, 90) for up in {at // 7, at // 30}]
    hierarchy = Hierarchy(links, ids=range(90), families=[(1, 2)])
    for values in (wide_values(90, 3), np.arange(270).reshape(90, 3)):
        expected = [
            [oracle(column) for column in values[[at for at, up in links if up == parent]].T]
            for parent in range(13)
        ]
        assert kinplace.reduce(hierarchy, values, op).tolist() == expected


@pytest.mark.parametrize("over", ["children", "subtree"])
@pytest.mark.parametrize(
    ("op", "oracle"),
    [
        ("sum", math.fsum),
        ("min", lambda x: min(x, default=math.inf)),
        ("max", lambda x: max(x, default=-math.inf)),
        ("mean", lambda x: math.fsum(x) / len(x) if x else math.nan),
    ],
)
def test_reduce_skips_what_is_missing_and_counts_each_descendant_once(op, oracle, over):
    random = np.random.default_rng(1)
    links = [(at, int(up)) for at in range(1, 90) for up in set(random.integers(0, at, 2))]
    hierarchy = Hierarchy(links, ids=range(90))
    members = [{at} if over == "subtree" else set() for at in range(90)]
    for at, up in reversed(links):
        members[up] |= members[at] if over == "subtree" else {at}
    ids = random.permutation(90)[:40].tolist()
    for cells in (wide_values(40, 3), np.arange(120).reshape(40, 3)):
        masked = np.ma.array(cells, mask=random.random((40, 3)) < 0.3)
        given = dict(zip(ids, masked.tolist(), strict=True))
        expected = [
            [
                oracle([x for at in some & given.keys() if (x := given[at][col]) is not None])
                for col in range(3)
            ]
            for some in members
        ]
        everyone = kinplace.reduce(hierarchy, masked, op, over=over, rows="all", ids=ids)
        np.testing.assert_array_equal(everyone, expected)
        parents = kinplace.reduce(hierarchy, given, op, over=over)
        np.testing.assert_array_equal(parents, everyone[list(hierarchy.parents)])


def test_subtrees_keep_the_type_and_do_not_wrap():
    diamond = Hierarchy([(1, 0), (2, 0), (3, 1), (3, 2)], ids=range(4))
    sums = kinplace.reduce(diamond, np.float32([1, 2**-24, 0, 2**-60]), over="subtree")
    assert sums.dtype == np.float32
    assert sums[0] == 1 + 2**-23
    assert kinplace.reduce(diamond, [0, 0, 1, 2**62], over="subtree")[0] == 2**62 + 1
    with pytest.raises(OverflowError):
        kinplace.reduce(diamond, [0, 2**62, 0, 2**62], over="subtree")


def test_reduce_has_the_bits_of_the_program(program, data):
    hierarchy = Hierarchy.read(data / "plant.csv")
    values = wide_values(len(hierarchy), 4)
    np.save("x.npy", values)
    program("kinplace-run", "reduce", data / "plant.csv", "--values", "x.npy", "-o", "y.npy")
    assert kinplace.reduce(hierarchy, values).tobytes() == np.load("y.npy").tobytes()


def test_neither_mpi_nor_cuda_is_loaded():
    libraries = Path("/proc/self/maps").read_text()
    assert "libtbb" in libraries
    assert not [name for name in ("libmpi", "libcuda", "libcublas") if name in libraries]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kinplace.sum([1j]), "complex128"),
        (lambda: kinplace.sum("12"), "real numbers"),
        (lambda: kinplace.sum(np.ma.array([1, 2], mask=[0, 1])), "masked"),
        (lambda: kinplace.sum([[1], [1, 2]]), "no array"),
        (lambda: kinplace.sum([1], axis=1), "axis is 1"),
        (lambda: kinplace.sum([1], threads=-1), "threads is -1"),
        (lambda: kinplace.reduce([("a", "b")], [1]), "there are 2 entities"),
        (lambda: kinplace.reduce([(0, 1)], {0: 5, 2: 6}), "names 2, which is no entity"),
        (lambda: kinplace.reduce([(0, 1)], [5, 6], ids=[0, "0"]), "0 has two rows"),
        (lambda: kinplace.reduce([(0, 1)], [5, 6], ids=[0]), "there are 1 ids"),
        (lambda: kinplace.reduce([(0, 1)], over="tree"), "over is 'tree'"),
        (lambda: kinplace.reduce([("a", "b")], op="product"), "op is 'product'"),
    ],
)
def test_bad_values_are_refused_with_their_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
