"""What `reduce` must give, worked out in exact fractions with nothing of Kinplace's."""

import math
from fractions import Fraction


def rounded(exact):
    """Python rounds a quotient of integers correctly, to nearest-even."""
    try:
        return exact.numerator / exact.denominator
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def exact_sum(values):
    special = [value for value in values if not math.isfinite(value)]
    if special:
        return sum(special)
    if values and all(value == 0 and math.copysign(1, value) < 0 for value in values):
        return -0.0
    return rounded(sum(map(Fraction, values), Fraction()))


def combine(op, values):
    if not values:
        return {"sum": 0.0, "mean": math.nan, "min": math.inf, "max": -math.inf}[op]
    if op in ("sum", "mean"):
        return exact_sum(values) / (len(values) if op == "mean" else 1)
    if any(map(math.isnan, values)):
        return math.nan
    return {"min": min, "max": max}[op](values, key=lambda value: (value, math.copysign(1, value)))


def fused_chain(x, w):
    """One rounding for each step, over ascending k."""
    chain = 0.0
    for a, b in zip(x, w, strict=True):
        chain = rounded(Fraction(a) * Fraction(b) + Fraction(chain))
    return chain


def reduce_over_children(families, values, op, times=None):
    """`families` lists each parent's children, as rows of `values`. Returns result and total."""

    def product(row, matrix):
        return [fused_chain(row, w) for w in matrix.tolist()]

    rows = values.tolist()
    if times is not None and times.ndim == 3:
        groups = [[product(rows[c], w) for c in f] for f, w in zip(families, times, strict=True)]
        rows = [row for group in groups for row in group]
    else:
        rows = rows if times is None else [product(row, times) for row in rows]
        groups = [[rows[child] for child in family] for family in families]

    def by_column(group):
        return [combine(op, column) for column in zip(*group, strict=True)]

    return [by_column(group) for group in groups], by_column(rows)
