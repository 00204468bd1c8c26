"""A program that is told to end does so, and leaves the older output as it was."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest


def traps_sigterm(pid):
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status["SigCgt"], 16) >> (signal.SIGTERM - 1) & 1


def test_sigterm_ends_the_planner_while_metis_traps_it(bin_dir, write):
    draw = random.Random(0).randrange
    links = "".join(f"{i},{draw(i)}\n{i},{draw(i)}\n" for i in range(1, 5000))
    write("h.csv", "id,parent\n0,\n" + links)
    write("p.csv", "an older plan")
    command = [bin_dir / "kinplace", "plan", "h.csv", "--nodes", "64", "--effort", "best"]
    with subprocess.Popen([*command, "-o", "p.csv"]) as planner:
        while planner.poll() is None and not traps_sigterm(planner.pid):
            time.sleep(0)
        planner.terminate()
        assert planner.wait(timeout=60) == 143
    assert Path("p.csv").read_text() == "an older plan"


def test_a_planner_that_is_killed_in_mid_write_leaves_nothing(bin_dir, write):
    try:
        os.close(os.open(".", os.O_WRONLY | os.O_TMPFILE))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    write("h.csv", "id,parent\n" + "".join(f"{i:0100},\n" for i in range(200_000)))
    Path("out").mkdir()
    command = [bin_dir / "kinplace", "plan", "h.csv", "--nodes", "2", "-o", "out/p.csv"]
    with subprocess.Popen(command) as planner:
        counters = Path(f"/proc/{planner.pid}/io")
        with contextlib.suppress(OSError):  # those of a process that has ended may be closed
            while planner.poll() is None and "wchar: 0\n" in counters.read_text():
                time.sleep(0)
        planner.kill()
    # It may have been too quick for the kill.
    assert {path.name: len(path.read_bytes()) for path in Path("out").iterdir()} in (
        {},
        {"p.csv": len("id,node\n") + 200_000 * 103},
    )
