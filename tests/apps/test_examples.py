"""The example programs, and the example in data/."""

import csv
import math

import numpy as np
import pytest


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_tutorial_prints_exact_sums(mpirun, bin_dir, ranks):
    mass = [1 / (entity + 1) for entity in range(100)]
    sums = {f"family {p}": math.fsum(mass[max(10 * p, 1) : 10 * p + 10]) for p in range(10)}
    sums["total"] = math.fsum(mass)
    lines = mpirun(ranks, bin_dir.parent / "examples" / "tutorial").out.splitlines()
    assert sorted(lines) == [f"{name}: {value:.17g}" for name, value in sums.items()]


def test_the_demo_bills_each_parent_for_its_children(reduce, root, tmp_path):
    hierarchy, values, times = (root / "data" / f"plant{n}.csv" for n in ("", "_use", "_rates"))
    outcome = reduce(4, hierarchy, "--values", values, "--times", times, "-o", "bill.csv")
    assert "warning" not in outcome.err

    use = {name: np.array(row, float) for name, *row in rows_of(values)}
    rates = np.loadtxt(times, delimiter=",")
    expected = {}
    for child, parent, _ in rows_of(hierarchy):
        if parent:
            expected[parent] = expected.get(parent, 0) + rates @ use[child]
    bill = {name: np.array(row, float) for name, *row in rows_of(tmp_path / "bill.csv")}
    assert bill.keys() == expected.keys()
    assert all(np.allclose(bill[name], expected[name], rtol=1e-14, atol=0) for name in bill)
