import tempfile
from pathlib import Path

import pytest
from kinplace import mpi
from world import COMM, NEIGHBOUR_LINKS, OWNER, PARENT_LINKS, RANK, N, from_own


@pytest.fixture
def cells():
    return mpi.Distribution(
        COMM,
        [id_ for id_ in reversed(range(N)) if OWNER[id_] == RANK],
        parent_links=from_own(PARENT_LINKS),
        neighbour_links=from_own(NEIGHBOUR_LINKS),
    )


@pytest.fixture
def folder():
    """A folder that all ranks share."""
    with tempfile.TemporaryDirectory() as own:
        yield Path(COMM.bcast(own))
        COMM.Barrier()
