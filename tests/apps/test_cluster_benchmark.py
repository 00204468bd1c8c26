import sys

import pytest


@pytest.fixture
def table(run, root, bin_dir, write):
    """The rows that a command prints for 40 families of 10, whose roots weigh nothing."""
    rows = [f"r{f},,0" for f in range(40)] + [f"e{e},r{e // 10},1" for e in range(400)]
    write("h.csv", "\n".join(["id,parent,weight", *rows, ""]))

    def rows_of(command):
        script = root / "apps" / "benchmarks" / "cluster_benchmark.py"
        flags = "--nodes", 3, "--kinplace", bin_dir / "kinplace"
        lines = run(sys.executable, script, command, "h.csv", *flags).out.splitlines()
        return [line.strip("| ").split(" | ") for line in lines[2:]]

    return rows_of


def test_times_each_kind_of_constraint_under_both_objectives(table):
    rows = table("constraints")
    assert [row[:3] for row in rows] == [["h", "3", "siblings"], ["h", "3", "traffic"]]
    assert all(len(row) == 7 for row in rows)


def test_counts_moves_in_shares_of_the_new_node(table):
    # Three nodes keep at most 103 each, so at least 91 of the 400 move.
    assert [0.91 <= float(row[3]) <= 1.5 for row in table("replanning")] == [True, True]
