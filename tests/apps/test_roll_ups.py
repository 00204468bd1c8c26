"""`kinplace-run reduce` on values as they come: for some entities, with gaps, and on any links."""

import os
import pty
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from exact_reduce import combine, exact_sum, fused_chain
from launcher import MPIEXEC
from test_reduce_results import bits, read_result, wide_values, write_hierarchy

ROOMS = "id,parent\nhouse,\nupstairs,house\nattic,upstairs\nbedroom,upstairs\ncellar,house\n"


def write_values(ids, width, share, gaps=0.0):
    """Writes x.csv with rows for a share of the ids. Returns them by position, gaps as None."""
    chance = random.Random(3)
    rows = {
        at: [None if chance.random() < gaps else cell for cell in row]
        for at, row in enumerate(wide_values((len(ids), width), 40).tolist())
        if chance.random() < share
    }
    lines = [
        ",".join([ids[at], *(chance.choice(["", "NA"]) if x is None else repr(x) for x in row)])
        for at, row in rows.items()
    ]
    chance.shuffle(lines)
    Path("x.csv").write_text("\n".join(["id," + ",".join(f"c{c}" for c in range(width)), *lines]))
    return rows


def by_column(op, rows, width):
    return [combine(op, [row[c] for row in rows if row[c] is not None]) for c in range(width)]


def test_subtrees_of_some_values_have_the_same_bytes_on_any_ranks(reduce):
    ids, families = write_hierarchy(3000, 2)
    rows = write_values(ids, 40, 0.15, gaps=0.3)  # enough bytes for every rank to read a range

    def subtree(at):
        return {at}.union(*map(subtree, families.get(ids[at], [])))

    job = ["h.csv", "--values", "x.csv", "--over", "subtree", "--op", "mean", "--rows", "all"]
    first = reduce(1, *job, "-o", "y.csv", "--json").json
    _, listed, result = read_result("y.csv")
    assert listed == ids
    expected = [
        by_column("mean", [rows[e] for e in subtree(at) & rows.keys()], 2) for at in range(3000)
    ]
    assert bits(row[:2] for row in result) == bits(expected)
    present = sum(cell is not None for row in rows.values() for cell in row)
    assert first["values_missing"] == 3000 * 40 - present
    for ranks in (2, 3, 7, 32):
        report = reduce(
            ranks, *job, "-o", "z.csv", "--json", env={"KINPLACE_SPLIT_BYTES": "0"}
        ).json
        assert Path("z.csv").read_bytes() == Path("y.csv").read_bytes()
        assert all(report[key] == first[key] for key in ("total", "values_missing"))


def test_a_row_for_every_entity_and_a_column_with_no_values(reduce, write):
    write("x.csv", "id,mice,rats,notes\nattic,3,,\ncellar,4,,\n")
    job = [write("h.csv", ROOMS), "--values", "x.csv", "--over", "subtree", "--rows", "all"]
    assert reduce(2, *job, "-o", "y.csv", "--json").json["values_missing"] == 8
    assert Path("y.csv").read_text() == (
        "id,mice,rats\nhouse,7,0\nupstairs,3,0\nattic,3,0\nbedroom,0,0\ncellar,4,0\n"
    )


@pytest.mark.parametrize("over", ["subtree", "upward"])
def test_a_parent_keeps_its_own_value_where_no_descendant_has_one(reduce, write, over):
    write("x.csv", "id,a,b,c,d\nupstairs,1,2,3,4\ncellar,10,0,0,0\n")
    reduce(2, write("h.csv", ROOMS), "--values", "x.csv", "--over", over, "-o", "y.csv")
    assert Path("y.csv").read_text() == "id,a,b,c,d\nhouse,11,2,3,4\nupstairs,1,2,3,4\n"


def test_a_file_with_a_row_for_each_link_may_repeat_values_in_another_rank_s_range(reduce, write):
    rows = "".join(f"{i},{parent},{i}\n" for parent in "pq" for i in range(20_000))
    reduce(2, write("h.csv", "id,parent,mice\n" + rows), "--values", "h.csv", "-o", "y.npy")
    assert np.load("y.npy").tolist() == [[sum(range(20_000))]] * 2


@pytest.mark.parametrize(
    ("op", "is_stack", "share"),
    [("mean", True, 0.8), ("sum", True, 0.2), ("min", False, 0.8), ("sum", False, 0.2)],
)
def test_products_leave_out_the_missing_rows(reduce, op, is_stack, share):
    ids, families = write_hierarchy(120, 2)
    rows = write_values(ids, 4, share, gaps=0.2 if op == "sum" else 0)
    times = wide_values((len(families), 3, 4) if is_stack else (3, 4), 4)
    np.save("w.npy", times)
    reduce(3, "h.csv", "--values", "x.csv", "--times", "w.npy", "--op", op, "-o", "y.npy")
    expected = []
    for at, children in enumerate(families.values()):
        given = [[x or 0 for x in rows[child]] for child in children if child in rows]
        matrix = (times[at] if is_stack else times).tolist()
        expected.append(by_column(op, [[fused_chain(x, w) for w in matrix] for x in given], 3))
    assert bits(np.load("y.npy")) == bits(expected)


@pytest.mark.parametrize(("over", "last"), [("children", "b,2,\n"), ("upward", "")])
def test_a_missing_value_is_never_multiplied_by_infinity(reduce, write, over, last):
    write("h.csv", "id,parent\ntop,\na,top\nb,top\n")
    write("x.csv", "id,u,v\na,1,1\n" + last)
    np.save("w.npy", np.array([[1, np.inf], [1, 1]]))
    job = ["h.csv", "--values", "x.csv", "--times", "w.npy", "--over", over]
    assert "W holds inf or nan" in reduce(None, *job, code=2).err


def test_a_bill_of_materials_multiplies_by_the_quantity_on_each_link(reduce, write):
    parts = "cart,,1,0\naxle,cart,2,10\nnut,cart,6,0.25\nnut,axle,4,0.25\nwheel,axle,2,30\n"
    write("h.csv", "id,parent,quantity,cost\n" + parts)
    for ranks, flags, column in [(None, [], "weight"), (3, ["--values", "h.csv"], "cost")]:
        reduce(ranks, "h.csv", *flags, "--over", "upward", "-o", "y.csv")
        assert Path("y.csv").read_text() == f"id,{column}\ncart,143.5\naxle,71\n"


@pytest.mark.parametrize("share", [0.2, 1])
def test_upward_rounds_each_term_and_then_each_sum_once(reduce, share):
    ids, families = write_hierarchy(120, 3)
    links = [line.split(",") for line in Path("h.csv").read_text().split()[1:]]
    quantity = {tuple(link): 0.1 * (at % 17) - 0.3 for at, link in enumerate(links)}
    lines = [f"{child},{parent},{each!r}\n" for (child, parent), each in quantity.items()]
    Path("h.csv").write_text("id,parent,quantity\n" + "".join(lines))
    rows, matrix = write_values(ids, 4, share, gaps=0.1), wide_values((4, 4), 2)
    np.save("w.npy", matrix)

    def result(at):
        terms = [[x or 0.0 for x in rows.get(at, [0.0] * 4)]]
        for child in families.get(ids[at], []):
            below = result(child)
            terms.append(
                [quantity[ids[child], ids[at]] * fused_chain(below, w) for w in matrix.tolist()]
            )
        return [exact_sum(column) for column in zip(*terms, strict=True)]

    job = ["--values", "x.csv", "--times", "w.npy", "--over", "upward", "--rows", "all"]
    reduce(3, "h.csv", *job, "-o", "y.npy", env={"KINPLACE_SPLIT_BYTES": "0"})
    assert bits(np.load("y.npy")) == bits(map(result, range(120)))


def test_planning_is_the_cheapest_that_holds_the_limits_and_that_the_work_repays(reduce, write):
    def planning(*flags):
        report = reduce(2, "h.csv", *flags, "--json").json
        assert report["balanced"]
        return report["planning"], report["max_load"]

    write("h.csv", "id,parent\n0,\n" + "".join(f"{i},{i % 100 // 2}\n" for i in range(50, 249)))
    assert planning()[0] == "file_order"
    assert planning("--objective", "siblings")[0] == "default"
    assert planning("--constraints", write("c.csv", "id,pin\n0,1\n"))[0] == "fast"
    unequal = planning("--machine", write("m.csv", "node,speed\nslow,1\nquick,2\n"))
    assert unequal in [("file_order", 83), ("file_order", 166)]
    np.save("x.npy", np.ones((249, 64)))
    np.save("w.npy", np.ones((50, 64, 64)))
    assert planning("--values", "x.npy", "--times", "w.npy")[0] == "fast"
    write("h.csv", "id,parent,weight\np,,1\nwhale,p,4\na,p,1\nb,p,1\nc,p,1\n")
    assert planning() == ("fast", 4)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_run_shows_its_phases_only_on_a_terminal(bin_dir, mpi_environment, is_terminal):
    def supply_late():
        with Path("late.csv").open("w") as pipe:  # opens once the ranks have started
            time.sleep(0.8)
            pipe.write(ROOMS)

    os.mkfifo("late.csv")
    threading.Thread(target=supply_late, daemon=True).start()
    ours, theirs = pty.openpty() if is_terminal else os.pipe()
    command = [MPIEXEC, "-n", "2", bin_dir / "kinplace-run", "reduce", "late.csv"]
    environment = os.environ | mpi_environment
    subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment, check=True, timeout=60
    )
    os.write(theirs, b"\n")
    assert (b"read: " in os.read(ours, 1 << 16)) == is_terminal
    os.close(ours)
    os.close(theirs)


def test_the_benchmark_times_one_rank_and_two(run, root, bin_dir, mpi_environment):
    script = root / "apps" / "benchmarks" / "rollup_benchmark.py"
    flags = ["ranks", "--entities", 500, "--runs", 1, "--build", bin_dir.parent]
    assert "| generated | " in run(sys.executable, script, *flags, env=mpi_environment).out
