"""The example fmm: the same bits under any placement, and the right flow."""

import cmath
import math
import re

import pytest

SMALL = ("--vortices", 3000, "--depth", 4, "--steps", 6)


@pytest.fixture(scope="module")
def fmm(mpirun, bin_dir):
    def run(ranks, *words):
        out = mpirun(ranks, bin_dir.parent / "examples" / "fmm", *words).out
        return {name: rest for name, *rest in map(str.split, out.splitlines())}

    return run


def test_the_checksum_is_the_same_on_any_ranks_with_and_without_rebalancing(fmm):
    runs = [fmm(ranks, *SMALL, *flags) for ranks in (1, 2, 3, 5) for flags in ([], ["--rebalance"])]
    (checksum,) = {run["checksum"][0] for run in runs}
    assert re.fullmatch("[0-9a-f]+", checksum)
    assert fmm(1, *SMALL, "--steps", 7)["checksum"] != [checksum]


def test_it_agrees_with_the_direct_sum_and_balances_near_and_far_work(fmm):
    figures = fmm(3, "--vortices", 10000, "--steps", 2, "--rebalance")
    assert 0 < float(figures["error"][0]) < 1e-8
    assert max(map(float, figures["imbalance"])) <= 0.03


def test_the_patches_orbit_each_other_as_two_point_vortices_do(fmm):
    steps, time_step, middle, radius = 40, 0.01, 0.425 + 0.4j, 0.175
    angle = steps * time_step / (2 * math.pi * (2 * radius) ** 2)
    x, y = map(float, fmm(2, *SMALL, "--steps", steps)["centre"])
    # The patches are not points, so allow a twentieth of the way that they have gone.
    assert abs(complex(x, y) - (middle + radius * cmath.exp(1j * angle))) < radius * angle / 20


def test_a_wrong_device_is_reported_once(mpirun, bin_dir):
    outcome = mpirun(2, bin_dir.parent / "examples" / "fmm", "--device", "tpu", code=2)
    assert outcome.err.count("--device cpu|cuda") == 1
