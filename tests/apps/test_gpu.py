"""Runs the programs on the emulated card."""

import json
import random
from pathlib import Path

import pytest
from launcher import MPIEXEC

COUNT = 400


@pytest.fixture
def emulate(run, root, bin_dir, mpi_environment):
    """emulate(ranks, *command) is mpirun() on the emulated card, with counts in counts.json."""
    if not (bin_dir.parent / "tests/emulator/libcuda.so.1").exists():
        pytest.skip("this build has no CUDA")
    script = [root / "scripts/gpu-emulate", "--build", bin_dir.parent, "--counts", "counts.json"]

    def run_ranks(ranks, *command, **options):
        return run(*script, MPIEXEC, "-n", ranks, *command, env=mpi_environment, **options)

    return run_ranks


def counts():
    lines = map(json.loads, Path("counts.json").read_text().splitlines())
    return sorted(lines, key=lambda line: line["rank"])


@pytest.fixture
def roll_up(write, bin_dir):
    """The words that reduce a random tree's values, which span thirty decades."""
    dice = random.Random(1)

    def row():
        return ",".join(repr(dice.uniform(-1, 1) * 10.0 ** -dice.randrange(30)) for _ in range(3))

    links = "".join(f"e{e},e{int(dice.random() ** 3 * e)}\n" for e in range(1, COUNT))
    write("h.csv", "id,parent\ne0,\n" + links)
    write("x.csv", "id,a,b,c\n" + "".join(f"e{e},{row()}\n" for e in range(COUNT)))
    write("w.csv", "".join(row() + "\n" for _ in range(3)))
    return [bin_dir / "kinplace-run", "reduce", "h.csv", "--values", "x.csv", "--json"]


@pytest.mark.parametrize(
    ("flags", "device"),
    [
        ("--over children", "cuda"),
        ("--over children --times w.csv --op max", "cuda"),
        ("--over subtree --times w.csv", "cuda"),
        ("--over subtree", "cpu"),
        ("--over upward", "cuda"),
        ("--over upward --times w.csv --rows all", "cuda"),
    ],
)
def test_three_ranks_write_the_cpus_bytes_and_say_where_they_worked(
    emulate, mpirun, roll_up, flags, device
):
    mpirun(None, *roll_up, *flags.split(), "--device", "cpu", "-o", "cpu.csv")
    report = emulate(3, *roll_up, *flags.split(), "--device", "cuda", "-o", "gpu.csv").json
    assert Path("gpu.csv").read_bytes() == Path("cpu.csv").read_bytes()
    assert report["device"] == device
    assert "open" in report["seconds"]
    assert [line["rank"] for line in counts()] == [0, 1, 2]


def test_auto_does_not_even_load_cuda_for_short_work(emulate, roll_up, bin_dir):
    for command in roll_up, [bin_dir / "kinplace-run", "linpack", "--n", 50, "--json"]:
        report = emulate(2, *command).json
        assert (report["device"], "open" in report["seconds"], counts()) == ("cpu", False, [])


def test_linpack_uploads_its_matrix_once_and_takes_few_launches(emulate, bin_dir):
    def count(n):
        command = [bin_dir / "kinplace-run", "linpack", "--n", n, "--nb", 128, "--device", "cuda"]
        report = emulate(1, *command, "--json").json
        assert report["device"] == "cuda" and report["runs"][0]["passed"]
        return counts()[0]

    n = 512
    self_check, whole = count(1), count(n)
    assert 1 < (whole["bytes_to_card"] - self_check["bytes_to_card"]) / (8 * n * n) < 1.2
    assert n / 16 <= whole["launches"] - self_check["launches"] < n / 6


@pytest.mark.parametrize(
    ("words", "sizes"),
    [("poisson --rebalance --side", (6, 10)), ("fmm --vortices 300 --depth 3 --steps", (2, 3))],
)
def test_the_examples_work_on_the_card_and_print_the_cpus_figures(
    emulate, mpirun, bin_dir, words, sizes
):
    name, *flags = words.split()
    example = [bin_dir.parent / "examples" / name, *flags]
    launches = []
    for size in sizes:
        assert (
            emulate(3, *example, size, "--device", "cuda").out == mpirun(None, *example, size).out
        )
        launches.append([line["launches"] for line in counts()])
    assert [fewer < more for fewer, more in zip(*launches, strict=True)] == [True] * 3


def test_the_script_explains_a_wrong_call(run, root):
    script = root / "scripts/gpu-emulate"
    for words in [], ["--architecture", "new", "true"], ["--unknown", "1", "true"]:
        assert "--counts FILE" in run(script, *words, code=2).err
    assert "has no emulator" in run(script, "--build", ".", "true", code=2).err
