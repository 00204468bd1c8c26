"""In each case only the last rank is at fault, and all ranks must raise the same type."""

import importlib
import sys

import kinplace
import numpy as np
import pytest
from kinplace import InputError, mpi
from world import COMM, IS_LAST, SIZE, N

CALLS = {
    "total": lambda cells, x: cells.total(x),
    "dot": lambda cells, x: cells.dot(cells.zeros(), x),
    "argmin": lambda cells, x: cells.argmin(x),
    "parents": lambda cells, x: cells.reduce_to_parents(x),
    "subtrees": lambda cells, x: cells.reduce_subtrees(x),
    "with_ghosts": lambda cells, x: cells.with_ghosts(x),
    "halo": mpi.Halo,
    "reverse halo": mpi.ReverseHalo,
    "sweep": lambda cells, x: mpi.Sweep(cells).up(x),
    "assembly": lambda cells, x: mpi.Assembly.to_entities(cells, [0]).add([1.0], x),
    "product": lambda cells, x: mpi.SparseMatrix.stencil(cells, [1, 1, 1]) @ x,
    "gather": lambda cells, x: cells.gather(x),
    "migrate": lambda cells, x: cells.change().migrate(x),
    "rebalance": lambda cells, x: cells.rebalance(x),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_bad_field_is_refused_everywhere(cells, call):
    good = cells.zeros()
    for bad in None, 1.0, [[1], [1, 2]], good[:3], good.astype(object), cells.zeros(0):
        with pytest.raises(InputError):
            CALLS[call](cells, bad if IS_LAST else good)
    CALLS[call](cells, good)


@pytest.mark.parametrize("call", ["halo", "reverse halo", "sweep", "assembly"])
def test_a_field_that_is_written_is_never_copied(cells, call):
    good = cells.zeros()
    for bad in good.tolist(), np.broadcast_to(0.0, good.shape), good[::-1]:
        with pytest.raises(InputError, match="written"):
            CALLS[call](cells, bad if IS_LAST else good)


def test_bad_arguments_are_refused_everywhere(cells, folder):
    x, sweep = cells.zeros(), mpi.Sweep(cells)
    for call, good, bad in [
        (lambda ids: mpi.Distribution(COMM, ids), [], [0.5]),
        (lambda ids: mpi.Distribution(COMM, ids), [], [4, 4]),
        (lambda links: cells.change(parent_links=links), [], [1, 2, 3]),
        (cells.request_ghosts, [], [N]),
        (cells.migrate_to, [0] * len(cells), [SIZE] * len(cells)),
        (lambda op: cells.total(x, op), "sum", "product"),
        (lambda root: cells.gather(x, root), 0, -1),
        (lambda pins: cells.rebalance(x, pins=pins), {}, {cells.entities[0]: 2**32}),
        (lambda steps: cells.rebalance(x, steps=steps), 1, "many"),
        (lambda matrices: sweep.up(x, matrices=matrices), [[1]], np.eye(2)),
        (lambda scalars: sweep.up(x, scalars=scalars), cells.parent_links[:, 0], [1]),
        (lambda path: mpi.read_checkpoint(COMM, path), folder / "none", None),
        (lambda values: mpi.write_checkpoint(cells, folder / "a", {}, values), {}, {"a": print}),
        (lambda plan: mpi.Distribution.from_plan(COMM, plan), None, None),
    ]:
        with pytest.raises(InputError):
            call(bad if IS_LAST else good)
    assert cells.total(x + 1) == N


@pytest.mark.skipif(SIZE == 1, reason="one rank agrees with itself")
def test_ranks_must_agree(cells):
    with pytest.raises(InputError, match="float64.*int64"):
        mpi.Halo(cells, cells.zeros(dtype=np.int64 if IS_LAST else np.float64))
    with pytest.raises(InputError, match="total.*gather"):
        (cells.gather if IS_LAST else cells.total)(cells.zeros())


def test_overflow_and_outdated_patterns(cells):
    with pytest.raises(OverflowError):
        cells.total(np.full(len(cells), 2**62))
    halo = mpi.Halo(cells, cells.zeros())
    cells.change(added=[N] if IS_LAST else [])
    with pytest.raises(InputError, match="Halo"):
        halo.exchange()


class Diverged(ArithmeticError):
    pass


def test_an_error_in_the_function_of_a_sweep_reaches_all_ranks(cells):
    class Unpicklable(Exception):
        pass

    def raising(error):
        def on_ready(rows, values):
            raise error

        return on_ready

    sweep, field = mpi.Sweep(cells), cells.zeros() + 1
    for on_ready, expected, words in [
        (raising(Diverged("at 3")), Diverged, "at 3"),
        (raising(KeyboardInterrupt()), KeyboardInterrupt, None),
        (raising(Unpicklable("local")), kinplace.Error, "Unpicklable: local"),
        (lambda rows, values: np.zeros(N + 1), ValueError, "broadcast"),
        (lambda rows, values: cells.total(field), InputError, "must not communicate"),
    ]:
        with pytest.raises(expected, match=words):
            sweep.up(field, on_ready=on_ready if IS_LAST else lambda rows, values: None)
        assert (field == 1).all()
    sweep.up(field)
    assert cells.total(field, "max") == N


def test_a_missing_mpi4py_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    with pytest.raises(ImportError, match="pip install mpi4py"):
        importlib.reload(mpi._requirements)
