"""The example poisson, checked by a solver that shares no code with it."""

import math
import re

import numpy as np
import pytest


@pytest.fixture
def poisson(mpirun, bin_dir):
    def run(ranks, *arguments, **options):
        return mpirun(ranks, bin_dir.parent / "examples" / "poisson", *arguments, **options)

    return run


def figures(outcome):
    return dict(line.split() for line in outcome.out.splitlines())


def read_vtk(path):
    """Returns the points, the triangles and the solution in a legacy VTK file."""
    words = path.read_text().split()

    def section(keyword, skipped, width, kind):
        start = words.index(keyword)
        count = int(words[start + 1])
        return np.array(words[start + skipped :][: count * width], kind).reshape(count, width)

    points, cells = section("POINTS", 3, 3, float), section("POLYGONS", 3, 4, int)
    assert (cells[:, 0] == 3).all()
    return points[:, :2], cells[:, 1:], section("POINT_DATA", 7, 1, float)[:, 0]


def test_the_output_is_the_same_on_any_ranks_with_and_without_rebalancing(poisson, tmp_path):
    runs = [(1, []), (2, []), (3, []), (5, [])] + [(ranks, ["--rebalance"]) for ranks in (2, 3, 5)]
    outputs = set()
    for ranks, flags in runs:
        out = poisson(ranks, "--side", "24", "--vtk", "u.vtk", *flags).out
        outputs.add((out, (tmp_path / "u.vtk").read_text()))
    ((out, _),) = outputs
    assert re.search(r"^checksum [0-9a-f]+$", out, re.MULTILINE)


def test_the_error_falls_with_the_square_of_the_mesh_size(poisson):
    errors = [float(figures(poisson(2, "--side", str(side)))["error"]) for side in (32, 128)]
    assert math.log(errors[0] / errors[1], 4) == pytest.approx(2, abs=0.15)


def test_the_file_holds_the_finite_element_solution_on_its_mesh(poisson, tmp_path):
    poisson(3, "--side", "12", "--rebalance", "--vtk", "u.vtk")
    points, triangles, u = read_vtk(tmp_path / "u.vtk")
    stiffness, area = np.zeros((len(u), len(u))), np.zeros(len(u))
    for corners in triangles:
        basis = np.column_stack([np.ones(3), points[corners]])
        size, gradients = np.linalg.det(basis) / 2, np.linalg.inv(basis)[1:]
        assert size > 0
        stiffness[np.ix_(corners, corners)] += size * gradients.T @ gradients
        area[corners] += size / 3
    assert area.sum() == pytest.approx(1)
    x, y = points.T
    load = area * 5 * np.pi**2 * np.sin(np.pi * x) * np.sin(2 * np.pi * y)
    inner = np.flatnonzero((points % 1 != 0).all(axis=1))
    expected = np.zeros(len(u))
    expected[inner] = np.linalg.solve(stiffness[np.ix_(inner, inner)], load[inner])
    assert np.allclose(u, expected, rtol=0, atol=1e-9)


def test_bad_arguments_and_paths_are_reported_once(poisson):
    assert poisson(2, "--side", "12x", code=2).err.count("usage: poisson") == 1
    assert "cannot write no/u.vtk" in poisson(2, "--side", "2", "--vtk", "no/u.vtk", code=2).err
