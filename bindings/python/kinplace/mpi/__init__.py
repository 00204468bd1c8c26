"""Simulations under MPI, with NumPy arrays as fields and the same bits on any number of ranks.

    cells = kinplace.mpi.Distribution(MPI.COMM_WORLD, my_ids, parent_links=my_links)
    family_mass = cells.reduce_to_parents(mass)
    mass = cells.rebalance(measured_cost).migrate(mass)

Calls are collective unless they say otherwise, and an error on any rank is raised on all.
"""

from . import _requirements  # noqa: F401
from ._assembly import Assembly, SparseMatrix
from ._checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from ._distribution import Distribution, Extremum
from ._halos import Halo, ReverseHalo
from ._migration import BalanceReport, Migration, Ragged
from ._sweeps import Sweep

__all__ = [
    "Assembly",
    "BalanceReport",
    "Checkpoint",
    "Distribution",
    "Extremum",
    "Halo",
    "Migration",
    "Ragged",
    "ReverseHalo",
    "SparseMatrix",
    "Sweep",
    "read_checkpoint",
    "write_checkpoint",
]
