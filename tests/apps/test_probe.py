"""`kinplace-run probe`, and `reduce --roofline`. No test depends on what the rates are."""

import csv
import json
import os
import socket
from pathlib import Path

import numpy as np
import pytest
from sanitized import limits_address_space

CPUS = sorted(os.sched_getaffinity(0))
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
TREE = "id,parent\nr,\na,r\nb,r\nc,a\nd,a\ne,a\nf,b\n"


@pytest.fixture
def probe(mpirun, bin_dir):
    def run_probe(ranks, *words, before=(), **options):
        command = *before, bin_dir / "kinplace-run", "probe", "--seconds", 0.01, *words
        return mpirun(ranks, *command, env=NO_GPU, **options)

    return run_probe


def test_the_machine_file_has_the_reported_ranks_and_serves_plan_and_reduce(
    probe, kinplace, reduce, write
):
    report = probe(3, "-o", "m.csv", "--json", "--trace", "t.json").json
    assert (report["ranks"], report["device"]) == (3, "cpu")
    assert [rank["within_host"]["peer"] for rank in report["by_rank"]] == [1, 0, 1]
    assert "links" in {
        event["name"] for event in json.loads(Path("t.json").read_text())["traceEvents"]
    }

    host = socket.gethostname()
    host_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    rows = csv.DictReader(Path("m.csv").read_text().splitlines())
    for slot, (row, rank) in enumerate(zip(rows, report["by_rank"], strict=True)):
        assert min(rank[rate] for rate in ("copy", "triad", "peak", "gemm", "blas")) > 0
        assert (rank["host"], rank["gpu"], rank["between_hosts"]) == (host, None, None)
        assert 0 < rank["memory"] <= host_memory // 3
        assert (row["node"], row["host"], row["gpus"]) == (f"{host}/{slot}", host, "0")
        assert (float(row["speed"]), row["memory"]) == (rank["speed"], f"{rank['memory'] >> 20}MiB")

    write("h.csv", "id,parent\nr,\n" + "".join(f"e{e},r\n" for e in range(999)))
    assert kinplace("plan", "h.csv", "--machine", "m.csv", "-o", "p.csv").err == ""
    outcome = reduce(3, "h.csv", "--machine", "m.csv", "--plan", "p.csv", "--json")
    assert (outcome.json["total"], outcome.err) == ([1000], "")


def test_two_ranks_held_to_one_core_are_flagged(probe):
    outcome = probe(2, before=("taskset", "-c", CPUS[-1]))
    assert "flagged    shared_cores: ranks 0-1\n" in outcome.out
    assert "(and 1 more) has 50% of a core for each thread" in outcome.err
    first_row = next(line for line in outcome.out.splitlines() if "rank 0" in line).split()
    assert first_row[2:5] == [socket.gethostname(), str(CPUS[-1]), "1"]


@limits_address_space
def test_a_rank_alone_has_all_its_cores_but_no_more_memory_than_its_limit(probe):
    cpus = ",".join(map(str, CPUS[:2]))
    limited = "taskset", "-c", cpus, "prlimit", f"--as={2 << 30}"
    (rank,) = probe(None, "--json", before=limited).json["by_rank"]
    assert (rank["cpus"], rank["threads"], rank["speed"]) == (CPUS[:2], len(CPUS[:2]), 1)
    assert rank["memory"] <= 2 << 30
    assert rank["within_host"] is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("-o", "missing/m.csv"), "missing/m.csv"),
        (("-o", "m.csv", "--trace", "m.csv"), "would overwrite"),
        (("-o", "m.csv", "--device", "cuda"), "cannot follow GPUs"),
    ],
)
def test_a_bad_call_is_refused_once_and_keeps_an_older_file(probe, write, words, cause):
    write("m.csv", "older")
    assert probe(2, *words, code=2).err.count(cause) == 1
    assert Path("m.csv").read_text() == "older"


@pytest.mark.parametrize(
    ("ranks", "hierarchy", "matrices", "over", "numbers", "operations"),
    [
        # Seven rows of 5 values, and results for three parents.
        (2, TREE, None, "children", 7 * 5 + 3 * 5, 7 * 5),
        # Each rank reads the shared matrix.
        (2, TREE, (4, 5), "subtree", 7 * 5 + 2 * 20 + 3 * 4, 7 * (2 * 20 + 4)),
        # The root is in no product.
        (1, TREE, (3, 4, 5), "children", 6 * 5 + 3 * 20 + 3 * 4, 6 * (2 * 20 + 4)),
        # Seven links, and a pass over the entities for the total.
        (1, TREE + "f,a\n", None, "children", 14 * 5 + 3 * 5, 14 * 5),
    ],
)
def test_the_roofline_counts_the_work(
    reduce, write, ranks, hierarchy, matrices, over, numbers, operations
):
    np.save("x.npy", np.ones((7, 5)))
    np.save("w.npy", np.ones(matrices or 1))
    words = "--values", "x.npy", "--over", over, *(("--times", "w.npy") if matrices else ())
    report = reduce(ranks, write("h.csv", hierarchy), *words, "--roofline", "--json").json
    roofline = report["roofline"]
    assert (roofline["bytes"], roofline["operations"]) == (8 * numbers, operations)
    assert min(roofline["memory_ceiling"], roofline["arithmetic_ceiling"]) > 0
    if ranks == 1:
        seconds = roofline["bytes"] / roofline["memory_share"] / roofline["memory_ceiling"]
        assert seconds == pytest.approx(report["seconds"]["compute"], abs=1e-6)
        assert roofline["communication_share"] == 0


def test_the_roofline_comes_only_on_request_and_changes_no_result(reduce, write):
    write("h.csv", TREE)
    assert "roofline" not in reduce(None, "h.csv", "-o", "plain.csv").out
    lines = reduce(None, "h.csv", "-o", "judged.csv", "--roofline").out
    assert " is the limit" in lines
    assert "80 B and 7 FLOP on all ranks" in lines
    assert Path("judged.csv").read_text() == Path("plain.csv").read_text()
