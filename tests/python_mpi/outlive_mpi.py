"""Keeps an object of every kind until the interpreter exits, with or without MPI.Finalize."""

import sys

import kinplace
import numpy as np
from kinplace import mpi
from mpi4py import MPI

comm = MPI.COMM_WORLD
cells = mpi.Distribution(comm, [comm.rank], neighbour_links=[(comm.rank, 0)])
move = cells.rebalance([1])
field = cells.zeros() + 1
halo, back = mpi.Halo(cells, field), mpi.ReverseHalo(cells, field)
assembly, matrix = mpi.Assembly.to_entities(cells, [0]), mpi.SparseMatrix(cells, [2])
sweep = mpi.Sweep(cells)
calls = [
    halo.exchange,
    back.exchange,
    lambda: cells.total(field),
    lambda: move.migrate(np.ones(1)),
    lambda: assembly.reduce([1.0]),
    lambda: matrix @ field,
    lambda: sweep.up(field),
    lambda: mpi.Distribution(comm, []),
]
for call in calls:
    call()

if "finalize" in sys.argv:
    MPI.Finalize()
    for call in calls:
        try:
            call()
        except kinplace.InputError as error:
            assert "MPI is not running" in str(error)
        else:
            sys.exit("a call after MPI.Finalize was not refused")
