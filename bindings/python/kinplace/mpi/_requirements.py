"""Says what to install if a part that kinplace.mpi needs is missing."""

from importlib.util import find_spec

if find_spec("kinplace._mpi") is None:
    raise ImportError(
        "this kinplace was built without MPI; install an MPI with its headers, and then in a "
        "checkout run: pip install '.[mpi]' -C cmake.define.KINPLACE_MPI=ON"
    )
if find_spec("mpi4py") is None:
    raise ImportError("kinplace.mpi needs mpi4py; run: pip install mpi4py")

from mpi4py import MPI

from .._mpi import mpi_library

if mpi_library().strip() != MPI.Get_library_version().strip("\0").strip():
    raise ImportError(
        f"kinplace was built with {mpi_library()[:40]!r}, and mpi4py with "
        f"{MPI.Get_library_version()[:40]!r}; build both with the same MPI"
    )
