"""Ctrl-C stops the planner, and leaves it usable."""

import signal
import subprocess
import sys

import kinplace
import numpy as np
import pytest


def tangle(count):
    members = np.random.default_rng(0).integers(count, size=8 * count)
    return kinplace.Hierarchy.from_hypergraph(count, np.arange(0, 8 * count + 1, 4), members)


def interrupt_planning(threads):
    """Presses Ctrl-C at three points of a search that would outlast the test."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGVTALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    small, large = tangle(40), tangle(200_000)
    before = kinplace.plan(small, 2)
    for seconds_of_work in (0.02, 0.1, 0.3):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds_of_work)
        with pytest.raises(KeyboardInterrupt):
            kinplace.plan(large, 512, effort="best", threads=threads)
    assert dict(kinplace.plan(small, 2)) == dict(before)


# A process of its own can be ended if the planner goes on.
@pytest.mark.parametrize("threads", [1, 0])
def test_ctrl_c_stops_the_search(threads):
    subprocess.run([sys.executable, __file__, str(threads)], check=True, timeout=120)


if __name__ == "__main__":
    interrupt_planning(int(sys.argv[1]))
