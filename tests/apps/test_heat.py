"""The heat example: the same bits under any placement, and the right answer."""

import contextlib
import math
import os
import signal
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from heat_oracle import PATCH, errors, read_leaves
from launcher import MPIEXEC

# So steep that only the rule of one level between neighbours grades it.
MESH = ("--coarsest", 1, "--finest", 5)


def reports_in(text):
    """Each line's figures by name, by epoch."""
    lines = [dict(zip(w[::2], w[1::2], strict=True)) for w in map(str.split, text.splitlines())]
    return {int(line["epoch"]): line for line in lines}


def results(reports):
    return {epoch: (r["leaves"], r["energy"], r["checksum"]) for epoch, r in reports.items()}


def all_leaves(prefix):
    return {key: patch for rank in read_leaves(prefix) for key, patch in rank.items()}


@pytest.fixture(scope="module")
def program(heat_program):
    return heat_program


@pytest.fixture(scope="module")
def heat(mpirun, program):
    return lambda ranks, *words: reports_in(mpirun(ranks, program, *words).out)


@pytest.fixture(scope="module")
def on_one_rank(heat):
    return heat(1, *MESH, "--epochs", 30)


@pytest.mark.parametrize("ranks", [2, 3, 5])
def test_results_do_not_depend_on_ranks_or_rebalancing(heat, on_one_rank, ranks):
    rebalanced = heat(ranks, *MESH, "--epochs", 30)
    kept = heat(ranks, *MESH, "--epochs", 30, "--keep-placement")
    assert list(on_one_rank) == [0, 10, 20, 30]
    assert results(rebalanced) == results(kept) == results(on_one_rank)
    assert int(rebalanced[30]["fullest"]) < int(kept[30]["fullest"])


def test_the_reported_energy_and_checksum_are_those_of_the_leaves(heat):
    report = heat(3, *MESH, "--epochs", 12, "--leaves", "end")[12]
    leaves = all_leaves("end")
    heats = np.concatenate([p.ravel() / (PATCH << level) ** 2 for (level, *_), p in leaves.items()])
    checksum = sum(
        zlib.crc32(patch.tobytes(), 4**level + (y << level) + x)
        for (level, x, y), patch in leaves.items()
    )
    assert int(report["leaves"]) == len(leaves)
    assert int(report["checksum"], 16) == checksum
    assert float(report["energy"]) == math.fsum(heats)


def test_no_heat_is_lost(on_one_rank):
    for epoch, report in on_one_rank.items():
        assert float(report["energy"]) == pytest.approx(epoch / 100, rel=1e-13, abs=0)


def test_leaves_tile_the_plate_in_grades_and_follow_the_source(heat):
    heat(2, *MESH, "--epochs", 25, "--leaves", "end")
    levels = np.zeros((32, 32), int)
    for level, x, y in (key for rank in read_leaves("end") for key in rank):
        size = 32 >> level
        covered = levels[size * y : size * (y + 1), size * x : size * (x + 1)]
        assert not covered.any()
        covered[:] = level
    assert levels.all()
    assert all(np.abs(np.diff(levels, axis=axis)).max() == 1 for axis in (0, 1))
    # The source has gone from (0.8, 0.5) to (0.5, 0.8).
    assert levels[25, 16] == 5
    assert levels[15, 25] < 4


@pytest.mark.parametrize(
    "meshes", [[(3, 3), (4, 4), (5, 5)], [(2, 4), (3, 5), (4, 6)]], ids=["uniform", "adaptive"]
)
def test_the_error_falls_with_the_square_of_the_cell_width(heat, meshes):
    found = []
    for coarsest, finest in meshes:
        heat(2, "--coarsest", coarsest, "--finest", finest, "--epochs", 30, "--leaves", "end")
        leaves = all_leaves("end")
        assert {level for level, *_ in leaves} == set(range(coarsest, finest + 1))
        found.append(errors(leaves, 0.3))
    orders = -np.diff(np.log2(found), axis=0)
    assert np.all(orders > 1.8), found
    assert np.all(orders[-1] < 2.3), found


def kill_while_running(program, environment, ranks, *words):
    """Sends SIGKILL to every rank after the report of epoch 10, and returns the last epoch seen."""
    noting_pid = ["sh", "-c", 'echo $$ >> pids; exec "$@"', "sh"]
    command = [MPIEXEC, "-n", ranks, *noting_pid, program]
    with subprocess.Popen(
        [str(word) for word in [*command, *words, "--epochs", 10_000]],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as job:
        out = job.stdout.readline() + job.stdout.readline()
        for pid in Path("pids").read_text().split():
            with contextlib.suppress(ProcessLookupError):  # mpirun was faster
                os.kill(int(pid), signal.SIGKILL)
        out += job.stdout.read()
    assert job.returncode != 0
    return max(int(line.split()[1]) for line in out.splitlines() if line.startswith("epoch"))


def test_a_killed_run_resumes_on_other_ranks_to_the_same_results(heat, program, mpi_environment):
    last_seen = kill_while_running(program, mpi_environment, 3, *MESH, "--checkpoint", "saved")
    end = last_seen + 20
    resumed = heat(2, *MESH, "--checkpoint", "saved", "--epochs", end)
    unbroken = heat(1, *MESH, "--epochs", end)
    assert 10 <= min(resumed) < max(resumed) == end
    assert results(resumed).items() <= results(unbroken).items()


def test_a_checkpoint_of_another_mesh_is_refused_and_kept(heat, mpirun, program):
    heat(1, "--finest", 3, "--epochs", 1, "--checkpoint", "saved")
    before = Path("saved").read_bytes()
    outcome = mpirun(2, program, "--finest", 4, "--checkpoint", "saved", code=2)
    assert outcome.err.count("resume with --coarsest 3 --finest 3") == 1
    assert Path("saved").read_bytes() == before


def test_pictures_show_the_placement(heat):
    for ranks, prefix in [(1, "alone"), (1, "again"), (2, "shared")]:
        heat(ranks, "--finest", 4, "--epochs", 1, "--pictures", prefix)
    alone, again, shared = (Path(f"{p}-1.png").read_bytes() for p in ("alone", "again", "shared"))
    assert alone.startswith(b"\x89PNG")
    assert alone == again != shared


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--finest", "6x"], 2, "--finest takes a whole number from 0 to 14, not 6x"),
        (["--finest", "2"], 2, "--coarsest must not be above --finest"),
        (["--epochs"], 2, "--epochs needs a value"),
        (["--epochs", "1", "--pictures", "nowhere/a"], 1, "cannot write nowhere/a-1.png"),
    ],
)
def test_a_bad_call_is_explained(mpirun, program, words, code, message):
    assert message in mpirun(None, program, *words, code=code).err
