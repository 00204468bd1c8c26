"""Three hosts that talk over TCP give the bytes of one."""

import sys
from pathlib import Path

import numpy as np
import pytest
from job_runs import lines_of, write_steps

HOSTS = ["ash", "birch", "cedar"]


@pytest.fixture
def spread(on_hosts):
    """spread(ranks, *command) also asserts that every host's link carried over `least` bytes."""
    count = "for host in ash birch cedar; do on $host grep eth0: /proc/net/dev; done >links"

    def run_spread(ranks, *command, least=0):
        outcome = on_hosts("sh", "-c", f'"$@" && {count}', "sh", "mpirun", "-n", ranks, *command)
        assert [int(line.split()[1]) > least for line in lines_of("links")] == [True] * 3
        return outcome

    return run_spread


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [(3, ["--times", "w.npy"]), (5, ["--over", "subtree", "--op", "mean"])],
    ids=["a-rank-on-each", "two-ranks-on-some"],
)
def test_reduce(spread, reduce, bin_dir, write, ranks, flags):
    random = np.random.default_rng(0)
    count, parents = 6000, 1000
    write("h.csv", "id,parent\n0,\n" + "".join(f"{i},{(i - 1) // 6}\n" for i in range(1, count)))
    write("p.csv", "id,node\n" + "".join(f"{i},{i % ranks}\n" for i in range(count)))
    np.save("x.npy", random.normal(size=(count, 16)) * 10.0 ** random.integers(-20, 20, (count, 1)))
    np.save("w.npy", random.normal(size=(parents, 16, 16)))
    call = ["h.csv", "--values", "x.npy", *flags, "--json", "-o"]
    alone = reduce(1, *call, "alone.csv").json
    command = [bin_dir / "kinplace-run", "reduce", "--plan", "p.csv", *call, "spread.csv"]
    report = spread(ranks, *command, least=100_000).json
    assert Path("spread.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert len(lines_of("spread.csv")) == 1 + parents
    assert report["total"] == alone["total"]
    assert report["partials_sent"] > parents


@pytest.mark.parametrize("hidden_from", [[], ["birch"]], ids=["shared", "hidden-from-one"])
def test_files_in_a_folder_that_hosts_may_not_share(on_hosts, reduce, bin_dir, write, hidden_from):
    Path("data").mkdir()
    write("data/h.csv", "id,parent\n0,\n" + "".join(f"{i},{i // 3}\n" for i in range(1, 3000)))
    write("data/x.csv", "id,x\n" + "".join(f"{i * 7 % 3000},{i / 8}\n" for i in range(3000)))
    call = ["reduce", "data/h.csv", "--values", "data/x.csv", "-o"]
    reduce(1, *call[1:], "alone.csv")
    hide = "".join(f"on {host} mount -t tmpfs none data && " for host in hidden_from)
    # Like real hosts, the ranks then cannot see each other's open files in /proc.
    apart = ["env", "KINPLACE_SPLIT_BYTES=0", "unshare", "--pid", "--fork", "--mount-proc"]
    command = ["mpirun", "-n", 3, *apart, bin_dir / "kinplace-run", *call, "data/y.csv"]
    on_hosts("sh", "-c", hide + '"$@"', "sh", *command)
    assert Path("data/y.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert sorted(path.name for path in Path("data").iterdir()) == ["h.csv", "x.csv", "y.csv"]


def test_jobs(spread, jobs, bin_dir, write):
    steps = {"seed": ([], "echo 1 >seed")}
    steps |= {f"p{i}": (["seed"], f"seq $(cat seed) {i} >p{i}; hostname") for i in range(1, 10)}
    steps["all"] = ([f"p{i}" for i in range(1, 10)], "cat p? >all")
    jobs(1, write_steps(steps), "--logs", "first")
    alone = Path("all").read_bytes()
    for job in steps:
        Path(job).unlink()

    pins = {f"p{i}": HOSTS[i % 3] for i in range(1, 10)}
    machine = write("m.csv", "node\n" + "\n".join(HOSTS) + "\n")
    command = [bin_dir / "kinplace-run", "jobs", write_steps(steps, pin=pins), "--journal", "j"]
    assert "planned host" not in spread(3, *command, "--machine", machine).err
    assert Path("all").read_bytes() == alone
    assert {job: Path(f"kinplace-logs/{job}.log").read_text().strip() for job in pins} == pins
    journal = [line.split("\t") for line in lines_of("j")[2:]]
    assert {fields[0]: fields[3] for fields in journal}.items() >= pins.items()


def test_the_heat_example_resumes_to_the_same_bytes(spread, mpirun, heat_program):
    def leaves(prefix):
        return sorted(line for path in Path().glob(f"{prefix}-*.csv") for line in lines_of(path))

    heat = [heat_program, "--coarsest", 1, "--finest", 4]
    mpirun(1, *heat, "--epochs", 8, "--leaves", "alone")
    spread(3, *heat, "--epochs", 4, "--checkpoint", "saved", least=100_000)
    resumed = spread(4, *heat, "--epochs", 8, "--checkpoint", "saved", "--leaves", "spread")
    assert resumed.out.split()[:2] == ["epoch", "4"]
    assert leaves("spread") == leaves("alone") != []


def test_the_benchmark_counts_the_partials_of_both_placements(on_hosts, run, root, bin_dir, write):
    # Twelve families of a root and four children, in which round-robin uses up to five ranks.
    rows = [f"{i},{i - i % 5 if i % 5 else ''}" for i in range(60)]
    write("h.csv", "\n".join(["id,parent", *rows, ""]))
    script = root / "apps" / "benchmarks" / "hosts_benchmark.py"
    flags = "--model", 6, "--runs", 1, "--rate", "10gbit", "--build", bin_dir.parent
    table = run(sys.executable, script, "h.csv", *flags).out.splitlines()[4:]
    assert [line.split(" | ")[1:4] for line in table] == [
        ["3", "plan", "0"],
        ["3", "round-robin", "24"],
        ["6", "plan", "0"],
        ["6", "round-robin", "48"],
    ]
