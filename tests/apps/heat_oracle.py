"""The heat example's problem solved by a cosine series, and a reader of its leaves."""

from pathlib import Path

import numpy as np

DIFFUSIVITY, ORBIT, REACH, PATCH = 0.0012, 0.3, 0.06, 16
WAVES = np.pi * np.arange(256)


def read_leaves(prefix):
    """For each rank, its patches by (level, column, row)."""
    ranks = []
    for path in sorted(Path().glob(f"{prefix}-*.csv")):
        table = np.loadtxt(path, delimiter=",", ndmin=2)
        ranks.append({tuple(map(int, row[:3])): row[3:].reshape(PATCH, PATCH) for row in table})
    return ranks


def series_at(time):
    """a[n, m] of the sum of a[n, m] cos(n pi y) cos(m pi x), by Duhamel's principle."""
    points, weights = np.polynomial.legendre.leggauss(400)
    profile = np.cos(np.outer(WAVES, REACH * points)) @ (weights * 35 / 32 * (1 - points**2) ** 3)
    profile[1:] *= 2
    then = time * (points + 1) / 2
    decayed = profile[:, None] * np.exp(-DIFFUSIVITY * np.outer(WAVES**2, time - then))
    x = decayed * np.cos(np.outer(WAVES, 0.5 + ORBIT * np.cos(2 * np.pi * then)))
    y = decayed * np.cos(np.outer(WAVES, 0.5 + ORBIT * np.sin(2 * np.pi * then)))
    return (y * weights * time / 2) @ x.T


def exact_means(series, level):
    """The mean temperature of every cell of a uniform mesh."""
    cells = PATCH << level
    means = np.cos(np.outer((np.arange(cells) + 0.5) / cells, WAVES))
    means *= np.sinc(WAVES / (2 * np.pi * cells))
    return means @ series @ means.T


def errors(leaves, time):
    """The root mean square and the greatest error of the leaves' cells."""
    series = series_at(time)
    exact = {level: exact_means(series, level) for level in {key[0] for key in leaves}}
    square, greatest = 0.0, 0.0
    for (level, x, y), patch in leaves.items():
        error = patch - exact[level][PATCH * y : PATCH * (y + 1), PATCH * x : PATCH * (x + 1)]
        square += np.mean(error**2) / 4**level
        greatest = max(greatest, np.abs(error).max())
    return np.array([np.sqrt(square), greatest])
