"""Unchanged programs, with the library that stands in for METIS preloaded."""

import os
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from sanitized import IS_SANITIZED

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer must be loaded first")
needs_programs = pytest.mark.skipif(not shutil.which("gpmetis"), reason="not installed: metis")
LIBRARIES = ["libkinplace_metis.so", "libkinplace_metis64.so"]
SIDE = 60
CALLS = ["PartGraphKway", "PartGraphRecursive", "PartMeshDual", "PartMeshNodal"]


@pytest.fixture
def preload(bin_dir):
    return lambda name=LIBRARIES[0]: {"LD_PRELOAD": str(bin_dir.parent / "lib" / name)}


@pytest.fixture
def edges(write):
    """Writes a grid of triangles as grid.mesh, and its nodal graph as grid.graph."""
    chance, triangles = random.Random(1), []
    for corner in (row * SIDE + at + 1 for row in range(SIDE - 1) for at in range(SIDE - 1)):
        ring = [corner, corner + 1, corner + SIDE + 1, corner + SIDE] * 2
        turn = chance.randrange(2)
        triangles += [ring[turn : turn + 3], ring[turn + 2 : turn + 5]]
    neighbours = {node: set() for node in range(1, SIDE * SIDE + 1)}
    for triangle in triangles:
        for node in triangle:
            neighbours[node] |= set(triangle) - {node}
    pairs = [(one, other) for one in neighbours for other in neighbours[one] if one < other]
    for name, rows in {
        "grid.mesh": [[len(triangles)], *triangles],
        "grid.graph": [[len(neighbours), len(pairs)], *neighbours.values()],
    }.items():
        write(name, "".join(" ".join(map(str, row)) + "\n" for row in rows))
    return pairs


@needs_programs
@pytest.mark.parametrize(
    ("command", "result", "tolerance"),
    [
        ("gpmetis grid.graph", "grid.graph.part.12", 1.03),
        ("gpmetis -ptype=rb grid.graph", "grid.graph.part.12", 1.001),
        ("mpmetis -gtype=nodal grid.mesh", "grid.mesh.npart.12", 1.03),
    ],
)
def test_programs_of_metis_get_better_cuts(run, preload, edges, command, result, tolerance):
    def cut(env):
        printed = run(*command.split(), 12, env=env).out
        parts = [None, *map(int, Path(result).read_text().split())]
        counted = sum(parts[one] != parts[other] for one, other in edges)
        assert int(re.search(r"Edgecut: (\d+)", printed)[1]) == counted
        return counted, Counter(parts[1:])

    (ours, sizes), (theirs, _) = cut(preload()), cut({})
    assert ours < theirs
    assert sorted(sizes) == list(range(12))
    assert max(sizes.values()) <= tolerance * SIDE * SIDE / 12


@needs_programs
@pytest.mark.usefixtures("edges")
@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("gpmetis -minconn grid.graph 12", "grid.graph.part.12"),
        ("mpmetis -ctype=rm grid.mesh 12", "grid.mesh.epart.12"),
        ("ndmetis grid.graph", "grid.graph.iperm"),
    ],
)
def test_what_is_left_to_metis_does_not_change(run, preload, command, result):
    run(*command.split())
    theirs = Path(result).rename("theirs").read_text()
    run(*command.split(), env=preload())
    assert Path(result).read_text() == theirs


@pytest.mark.usefixtures("edges")
@pytest.mark.parametrize("library", LIBRARIES)
def test_our_own_planner_still_reaches_metis(kinplace, preload, library):
    kinplace("plan", "grid.graph", "--nodes", 12, "-o", "plain.csv")
    kinplace("plan", "grid.graph", "--nodes", 12, "-o", "preloaded.csv", env=preload(library))
    assert Path("preloaded.csv").read_text() == Path("plain.csv").read_text()


@pytest.mark.parametrize("library", LIBRARIES)
def test_only_names_of_metis_are_exported(run, preload, library):
    symbols = run("nm", "-D", "--defined-only", preload(library)["LD_PRELOAD"]).out
    names = {line.split()[-1].lower().rstrip("_") for line in symbols.splitlines()}
    assert names == {f"metis_{call.lower()}" for call in [*CALLS, "SetDefaultOptions"]}


COUNT_THREADS = """
import ctypes, os, sys
def array(*values): return (ctypes.c_int32 * len(values))(*values)
n = 20000
if sys.argv[1] == "bound": os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
ring = array(*[(vertex + step) % n for vertex in range(n) for step in (-1, 1)])
status = ctypes.CDLL(None).METIS_PartGraphKway(
    array(n), array(1), array(*range(0, 2 * n + 1, 2)), ring, None, None, None, array(8),
    None, None, None, array(0), array(*[0] * n))
print(status, len(os.listdir("/proc/self/task")))
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
@pytest.mark.parametrize(
    ("affinity", "variable", "is_alone"),
    [("free", "2", False), ("free", "1,4", True), ("bound", "2", True)],
)
def test_threads_stay_within_the_callers_cores(run, preload, affinity, variable, is_alone):
    """Where there are workers, their count says little: oneTBB may keep a spare one asleep."""
    env = preload() | {"OMP_NUM_THREADS": variable}
    status, threads = run(sys.executable, "-c", COUNT_THREADS, affinity, env=env).out.split()
    assert (status, threads == "1") == ("1", is_alone)


@needs_programs
def test_a_library_with_only_the_orderings_is_not_taken_for_metis(run, write, preload):
    """A solver becomes such a library if it links ours and then a static METIS."""
    write("solver.c", "int METIS_NodeND(void) { return 1; }")
    ours = Path(preload()["LD_PRELOAD"])
    flags = f"-Wl,--no-as-needed,-rpath,{ours.parent}"
    run("cc", "-shared", "-fPIC", "solver.c", flags, ours, "-o", "solver.so")
    env = {"LD_PRELOAD": str(Path("solver.so").resolve())}
    assert run(sys.executable, "-c", COUNT_THREADS, "bound", env=env).out == "1 1\n"
