"""Makes one rank's error the error of all.

Every collective call converts its arguments, and allocates its results, within `Ranks.agreed`. One
small reduction then tells all ranks whether any has failed, before they enter the library.
"""

import pickle
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import numpy as np
from mpi4py import MPI

from .._errors import Error, InputError


def _free(comm: MPI.Intracomm) -> None:
    if not MPI.Is_finalized():
        comm.Free()


class Ranks:
    """A private copy of a communicator, on which ranks tell each other of errors."""

    is_in_sweep = False
    """Whether this process is running a sweep's function, where no other rank would answer."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        self.require_ready()
        if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL or comm.Is_inter():
            raise InputError(f"comm is {comm!r}; give an intracommunicator such as MPI.COMM_WORLD")
        self.comm = comm.Dup()
        self.rank, self.size = comm.rank, comm.size
        weakref.finalize(self, _free, self.comm)

    @classmethod
    def require_ready(cls) -> None:
        if not MPI.Is_initialized() or MPI.Is_finalized():
            raise InputError("MPI is not running; make this call between MPI.Init and MPI.Finalize")
        if cls.is_in_sweep:
            raise InputError("on_ready must not communicate; make this call after the sweep")

    @contextmanager
    def agreed(self, call: str) -> Iterator[list[object]]:
        """Runs a block that does not communicate, and raises on all ranks if it fails on any.

        The block appends what must be equal on all ranks to the list, which is compared as text.
        """
        self.require_ready()
        same: list[object] = []
        failure = None
        try:
            yield same
        except BaseException as error:
            failure = error
        text = f"{call}({', '.join(map(str, same))})"
        mark = zlib.crc32(text.encode(errors="replace"))
        bounds = np.array([self.size if failure is None else self.rank, mark, -mark], np.int64)
        self.comm.Allreduce(MPI.IN_PLACE, bounds, MPI.MIN)
        first_failed, least, negated_most = bounds.tolist()
        if first_failed < self.size:
            self._raise_from(first_failed, failure)
        if least != -negated_most:
            texts = self.comm.allgather(text)
            odd = next(rank for rank, other in enumerate(texts) if other != texts[0])
            raise InputError(
                f"ranks disagree: rank 0 calls {texts[0]}, and rank {odd} {texts[odd]}"
            )

    def _raise_from(self, origin: int, error: BaseException | None) -> NoReturn:
        """Raises the error of the rank `origin`, or an Error if pickle cannot carry it to all."""
        summary, pickled, copy = "", b"", None
        if self.rank == origin:
            summary = type(error).__name__
            with suppress(Exception):
                summary += f": {error}"
                pickled = pickle.dumps(error)
        summary, pickled = self.comm.bcast((summary, pickled), origin)
        with suppress(Exception):
            copy = pickle.loads(pickled)
        is_copied = isinstance(copy, BaseException) and type(copy).__name__ == summary.split(":")[0]
        if not self.comm.allreduce(is_copied, MPI.LAND) or copy is None:
            raise Error(f"{summary} (on rank {origin})") from error
        if self.rank == origin and error is not None:
            raise error
        raise copy from Error(f"raised on rank {origin}")
