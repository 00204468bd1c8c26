"""Which commands look for the better lower bound, and when they show a gap."""

import json
import re
from pathlib import Path

import pytest

SIDE = 8


@pytest.fixture
def halved_grid(write):
    """The arguments for a grid of 8 by 24, halved across its short side, which is optimal."""
    count = 3 * SIDE * SIDE
    edges = [(at - 1, at) for at in range(count) if at % SIDE]
    edges += [(at - SIDE, at) for at in range(SIDE, count)]
    nets = "".join(f"{one + 1} {other + 1}\n" for one, other in edges)
    halves = "0\n" * (count // 2) + "1\n" * (count // 2)
    files = write("grid.hgr", f"{len(edges)} {count}\n{nets}"), write("grid.part", halves)
    return [*files, "--nodes", 2]


def bound_of(outcome):
    return json.loads(outcome.out)["lower_bound"]


def test_a_loose_bound_is_only_in_the_json(kinplace, halved_grid):
    assert f"splits     {SIDE}\n" in kinplace("check", *halved_grid).out
    assert bound_of(kinplace("check", *halved_grid, "--json")) == 1


def test_best_effort_and_the_report_give_the_same_close_bound(kinplace, halved_grid):
    bound = bound_of(kinplace("check", *halved_grid, "--effort", "best", "--json"))
    assert SIDE * 3 / 4 <= bound <= SIDE
    summary = kinplace("check", *halved_grid, "--effort", "best").out
    assert ("(optimal)" if bound == SIDE else f"(lower bound {bound})") in summary
    planned = kinplace("plan", "grid.hgr", "--nodes", 2, "--effort", "best", "--json")
    assert bound_of(planned) == bound
    assert bound_of(kinplace("report", *halved_grid, "-o", "r.html", "--json")) == bound
    assert re.search('"gap":"(.*?)"', Path("r.html").read_text())[1] == str(SIDE - bound)
