import json
import re
import resource
from pathlib import Path

import pytest
from sanitized import limits_address_space

TUNING = [
    *("2 # of panel fact", "0 2 PFACTs", "1 # of stops", "4 NBMINs", "1 # of panels", "2 NDIVs"),
    *("1 # of recursive", "1 RFACTs", "1 # of broadcast", "6 BCASTs", "1 # of depth", "1 DEPTHs"),
    *("2 SWAP", "64 swapping", "0 L1", "0 U", "1 Equilibration", "8 memory alignment"),
]
LINES = [
    *("A title", "", "HPL.out output file", "6 device out", "2 # of sizes", "13\t40 99 Ns"),
    *("1 # of NBs", "6 NBs", "0 PMAP", "1 # of grids", "1 Ps", "1 Qs", "16.0 threshold", *TUNING),
]
RESULT = re.compile(r"^(W[RC]\w{6})([ \d]{12})([ \d]{6})([ \d]{6})([ \d]{6}) +\S+ +(\S+)$", re.M)
RESIDUAL = "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)="


@pytest.fixture
def linpack(mpirun, bin_dir):
    program = bin_dir / "kinplace-run"
    return lambda ranks, *words, **options: mpirun(ranks, program, "linpack", *words, **options)


@pytest.fixture
def hpl_file(write):
    """hpl_file({line number: text, or None to drop it}) writes an HPL.dat."""

    def write_file(changes, ending="\n"):
        lines = (changes.get(number, line) for number, line in enumerate(LINES, 1))
        return write("HPL.dat", ending.join(line for line in lines if line is not None))

    return write_file


def verdicts(text):
    return [line.split()[-1] for line in text.splitlines() if line.startswith(RESIDUAL)]


def test_n_is_enough(linpack):
    report = linpack(4, "--n", 1201, "--json", "--trace", "t.json").json
    (run,) = report["runs"]
    assert (run["n"], run["p"], run["q"], run["passed"]) == (1201, 2, 2, True)
    assert 0 < run["residual"] < 16
    assert run["gflops"] * run["seconds"] * 1e9 == pytest.approx(2 / 3 * 1201**3 + 1.5 * 1201**2)
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    phases = [event["name"] for event in events if event["ph"] == "X"]
    assert sorted(phases) == sorted(["generate", "factor", "solve", "check"] * 4)


def test_runs_a_files_problems_in_hpls_order_and_words(linpack, hpl_file):
    changes = {4: "8 file", 7: "2", 8: "6 50", 9: "1", 10: "2", 11: "3 1", 12: "1 2"}
    done = linpack(3, hpl_file(changes, "\r\n"))
    found = [(code[:2], *map(int, sizes)) for code, *sizes, _ in RESULT.findall(done.out)]
    grids = [(3, 1), (1, 2)]
    assert found == [("WC", n, nb, *grid) for grid in grids for n in (13, 40) for nb in (6, 50)]
    assert verdicts(done.out) == ["PASSED"] * 8
    assert " 8 tests completed and passed" in done.out
    saved = Path("HPL.out").read_text()
    assert done.out.startswith(saved) and "End of Tests." in saved
    assert done.err.count("ignoring the tuning lines 14 to 31 (PFACT") == 1


def test_a_failed_residual_exits_with_1(linpack, hpl_file):
    done = linpack(None, hpl_file({4: "7 stderr", 13: "1e-9"}), "--json", code=1)
    assert [run["passed"] for run in done.json["runs"]] == [False, False]
    assert verdicts(done.err) == ["FAILED"] * 2
    assert "not below the threshold in 2 of 2 runs" in done.err


def test_checks_the_residual_where_hpl_would_not(linpack, hpl_file):
    done = linpack(None, hpl_file({13: "-16.0"}))
    assert verdicts(done.out) == ["PASSED"] * 2
    assert "HPL.dat:13: this threshold turns HPL's check off" in done.err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({6: "13 Ns"}, "HPL.dat:6: 2 values of N were announced, but there is only 1"),
        ({6: "13 4e4"}, "HPL.dat:6: N must be a whole number from 1 to 2000000000, not '4e4'"),
        ({8: "0"}, "HPL.dat:8: NB must be a whole number from 1"),
        ({13: "nan"}, "HPL.dat:13: the threshold must be a number"),
        ({31: None}, "HPL.dat:31: the file ends where the memory alignment should be"),
        ({2: None}, "HPL.dat:6: 13 values of N were announced"),
        ({3: "HPL.dat", 4: "8"}, "HPL.dat:3: the output would overwrite this file"),
        ({3: "no/HPL.out", 4: "8"}, "no/HPL.out"),
        ({6: "13 2000000000"}, "HPL.dat:6: N = 2000000000 on the 1x1 grid needs"),
    ],
)
def test_refuses_a_file_before_any_work(linpack, hpl_file, changes, message):
    done = linpack(None, hpl_file(changes), code=2)
    assert message in done.err
    assert done.out == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "an HPL.dat is required, or else --n"),
        (["HPL.dat", "--n", 5], "excludes"),
        (["--n", 5, "--grid", "2x"], "--grid takes rows and columns"),
    ],
)
def test_refuses_a_bad_call(linpack, words, message):
    assert message in linpack(None, *words, code=2).err


def test_refuses_a_grid_larger_than_the_job_once(linpack, hpl_file):
    done = linpack(2, hpl_file({10: "2", 11: "1 2", 12: "2 3"}), code=2)
    message = "HPL.dat:11: the 2x3 grid needs 6 ranks, but the job has 2; run with -n 6, or use 1x2"
    assert done.err.count(message) == 1
    assert done.out == ""


@limits_address_space
def test_the_n_that_would_fit_does(linpack):
    def attempt(mebibytes, n, code):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

        env = {"OPENBLAS_NUM_THREADS": "1"}
        words = "--n", n, "--threads", 1, "--device", "cpu"
        return linpack(None, *words, code=code, env=env, preexec_fn=limit)

    free = re.search(r"ulimit -v of rank 0, where (\S+) GiB", attempt(1500, 100_000, 2).err)
    limit = 1500 - int(float(free[1]) * 1024) + 310
    n = int(re.search(r"N = (\d+) would fit", attempt(limit, 100_000, 2).err)[1])
    assert 1000 < n < 3000
    assert verdicts(attempt(limit, n, 0).out) == ["PASSED"]
