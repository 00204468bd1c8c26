"""The example programs, and the example in data/."""

import csv

import numpy as np


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


def test_family_mass_adds_up_every_entity_once(mpirun, root, bin_dir):
    hierarchy = root / "data" / "plant.csv"
    entities = len({row[0] for row in rows_of(hierarchy)})
    outcome = mpirun(3, bin_dir.parent / "examples" / "family-mass", hierarchy)
    assert outcome.out == f"total mass {entities / 10:g}\n"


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
