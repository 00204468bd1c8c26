"""How `kinplace plan` and `check` fail: the exit code, the message, and no file harmed."""

import gzip
import lzma
import os
import resource
from pathlib import Path

import pytest

GOOD = "id,parent,weight\nr,,1\na,r,1\n"
LONG = "id,parent\n" + "".join(f"entity{at},\n" for at in range(5000))


@pytest.fixture
def refused(kinplace, write):
    """refused(*arguments, code=2) returns the one line of the error. Beside it stands an older
    plan.csv, and no file may change."""

    def run_and_compare(*arguments, code=2, **options):
        write("plan.csv", "older")
        before = {path: path.read_bytes() for path in Path().iterdir()}
        done = kinplace(*arguments, code=code, **options)
        assert {path: path.read_bytes() for path in Path().iterdir()} == before
        assert not done.out
        assert done.err.startswith("kinplace: error: ") and done.err.count("\n") == 1
        return done.err

    return run_and_compare


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,c,1\nc,b,1", "h.csv:4: 'b' is its own ancestor: b -> c -> b"),
        ("b,r,-2", "h.csv:4: the weight '-2' of 'b' is negative"),
        ("b,r,two", "h.csv:4: the weight 'two' of 'b' is not a number"),
        ("a,,5", "h.csv:4: 'a' has weight 5 here but 1 on line 3"),
    ],
)
def test_bad_hierarchy(refused, write, rows, message):
    write("h.csv", GOOD + rows)
    assert message in refused("plan", "h.csv", "--nodes", 2, "-o", "plan.csv", "--json")
    assert message in refused("check", "h.csv", "plan.csv", "--nodes", 2)


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_broken_compression(refused, write, compress):
    whole = compress(LONG.encode())
    assert "cut short" in refused("plan", write("h.csv", whole[:-5]), "--nodes", 2)
    damaged = whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:]
    assert "damaged" in refused("plan", write("h.csv", damaged), "--nodes", 2)


def test_unreadable_input(refused):
    assert "cannot read none.csv" in refused("plan", "none.csv", "--nodes", 2, "-o", "plan.csv")
    assert "cannot read ." in refused("plan", ".", "--nodes", 2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("r,0\nz,1", "p.csv:3: the hierarchy has no entity 'z'"),
        ("r,0", "'a' has no node"),
        ("r,0\na,2", "p.csv:3: 'a' is on node 2, but the nodes are 0 to 1"),
    ],
)
def test_plan_for_another_hierarchy_or_node_count(refused, write, rows, message):
    files = write("h.csv", GOOD), write("p.csv", "id,node\n" + rows)
    assert message in refused("check", *files, "--nodes", 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("", "a command is required"),
        ("pln h.csv", "unknown command 'pln'"),
        ("plan h.csv", "--nodes is required"),
        ("plan h.csv --node 2", "unknown argument '--node'"),
        ("check h.csv --nodes 2", "PLAN is required"),
        ("plan h.csv --nodes 0", "--nodes takes a count of 1 or more, not '0'"),
        ("plan h.csv --nodes 2.5", "not '2.5'"),
        ("plan h.csv --nodes 2000000000", "not 2000000000"),
        ("plan h.csv --nodes 2 --imbalance 5", "5%"),
        ("plan h.csv --nodes 2 --imbalance 1.03", "may mean"),
        ("plan h.csv --nodes 2 --imbalance nan", "not 'nan'"),
        ("plan h.csv --nodes 2 --seed -1", "not '-1'"),
        ("plan h.csv --nodes 2 --objective cut", "siblings|traffic"),
        ("plan h.csv --nodes 2 --effort high", "fast|default|best"),
    ],
)
def test_bad_call(refused, write, call, message):
    write("h.csv", GOOD)
    assert message in refused(*call.split())


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("none/plan.csv", "its folder does not exist"),
        (".", "it is a folder"),
        ("plan.csv/plan.csv", "cannot write plan.csv/plan.csv"),
        ("./h.csv", "would overwrite the input"),
        ("/dev/stdout", "cannot share standard output"),
    ],
)
def test_unusable_output_is_refused_before_reading(refused, write, output, message):
    write("h.csv", "not a hierarchy")
    assert message in refused("plan", "h.csv", "--nodes", 2, "--json", "-o", output)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_read_only_output(refused, write):
    Path(write("kept.csv", "kept")).chmod(0o444)
    assert "denied" in refused("plan", write("h.csv", GOOD), "--nodes", 2, "-o", "kept.csv")


def test_a_write_that_fails_half_way_leaves_the_older_file(refused, write):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    call = "plan", write("h.csv", LONG), "--nodes", 2, "-o", "plan.csv"
    assert "writing plan.csv failed" in refused(*call, code=1, preexec_fn=limit_file_size)


def test_a_summary_that_cannot_be_written_is_a_failure(refused, write):
    with Path("/dev/full").open("w") as full:
        error = refused("plan", write("h.csv", GOOD), "--nodes", 2, code=1, stdout=full)
    assert "standard output" in error


def test_strict_makes_missed_limits_exit_3(refused, kinplace, write):
    write("h.csv", GOOD + "big,r,50\n")
    error = refused("plan", "h.csv", "--nodes", 2, "--strict", "-o", "plan.csv", code=3)
    assert "'big' weighs 50" in error

    call = "check", write("h.csv", GOOD), write("p.part", "0\n0\n"), "--nodes", 2, "--json"
    assert kinplace(*call, "--strict", code=3).json["balanced"] is False
    assert kinplace(*call, "--strict", "--imbalance", "100%").json["balanced"] is True
