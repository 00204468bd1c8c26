"""A random tree and graph on the ids 0 to N - 1, which every rank knows whole as an oracle."""

import math

import numpy as np
from mpi4py import MPI

COMM = MPI.COMM_WORLD
RANK, SIZE = COMM.rank, COMM.size
IS_LAST = RANK == SIZE - 1
N = 60

_random = np.random.default_rng(1)
OWNER = _random.integers(SIZE, size=N)
PARENT = np.array([-1, *(_random.integers(child) for child in range(1, N))])
PARENT_LINKS = np.column_stack([np.arange(1, N), PARENT[1:]])
STEPS = (0, 1, 7)
NEIGHBOUR_LINKS = np.array([(id_, (id_ + step) % N) for id_ in range(N) for step in STEPS])


def from_own(links):
    return links[OWNER[links[:, 0]] == RANK]


def whole(dtype=np.float64, shape=(), seed=2):
    """Values for all entities, whose sums would be rounded if they were added one by one."""
    random = np.random.default_rng(seed)
    values = random.integers(-(2**20), 2**20, (N, *shape))
    if dtype == np.int64:
        return values * 2**35 + 1
    scales = 8 if dtype == np.float32 else 60  # a double holds sums of these floats exactly
    return (values * 2.0 ** random.integers(scales, size=values.shape)).astype(dtype)


def exact(rows, op="sum"):
    """The sum, minimum or maximum over the first axis, rounded once."""
    if op == "sum" and rows.dtype.kind == "f":
        return np.apply_along_axis(math.fsum, 0, rows).astype(rows.dtype)
    return getattr(rows, op)(axis=0)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)
