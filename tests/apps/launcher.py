"""The program that starts MPI jobs: the one that CMake found, or else mpirun."""

import os

MPIEXEC = os.environ.get("KINPLACE_MPIEXEC", "mpirun")
