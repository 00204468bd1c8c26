"""The flags and JSON keys that users' scripts rely on. Add to these lists, but never take away."""

import re

import pytest

INPUT = (
    "--constraints --weights --format --id-column --parent-column --weight-column --json"
    " --encoding --decimal --parent-separator --literal"
)
SCORE = f"{INPUT} --machine --objective --imbalance --min-load --connected --strict --threads"
SEARCH = f"{SCORE} --nodes --effort --seed"
MEASURE = "--device --threads --json --trace"
FLAGS = {
    "kinplace plan": f"{SEARCH} -o --output --from --max-moved --raw-ids",
    "kinplace check": f"{SCORE} --nodes --effort",
    "kinplace report": f"{SCORE} --nodes --effort -o --output --from",
    "kinplace export": f"{SCORE} -o --output --to --cores --unbound --queue --module --time"
    " --seconds-per-weight",
    "kinplace convert": f"{INPUT} -o --output --to --lossy --raw-ids",
    "kinplace-run plan": f"{SEARCH} -o --output --from --max-moved --raw-ids --trace",
    "kinplace-run reduce": f"{SEARCH} --plan --trace -o --output --values --times --op --over"
    " --device --gemm --roofline --raw-ids --rows",
    "kinplace-run jobs": f"{SEARCH} --plan --trace --array --journal --logs --retries --timeout"
    " --dry-run --keep-finished --any-hosts --commands --slots --max-failures --wall-time",
    "kinplace-run probe": f"{MEASURE} -o --output --seconds",
    "kinplace-run linpack": f"{MEASURE} --n --nb --grid",
}

FIGURES = "entities nodes objective splits strays traffic lower_bound max_load limit balanced"
# For each call, the keys of its whole object under "", and those of the objects within it.
KEYS = {
    "kinplace plan h.csv --machine hosts --from p.csv -o p.csv": {
        "": f"{FIGURES} host_splits host_traffic moved_weight min_load",
        "loads": "name max_load limit min_load",
        "seconds": "read plan score write",
    },
    "kinplace check h.csv p.csv --machine hosts": {"": FIGURES, "seconds": "read score"},
    "kinplace report h.csv p.csv --machine hosts -o r.html": {"": FIGURES},
    "kinplace export h.csv p.csv --machine hosts --to slurm -o s": {"": f"{FIGURES} wall_seconds"},
    "kinplace convert h.csv -o h.dot": {"": "entities families links seconds"},
    "kinplace-run plan h.csv --machine hosts --from p.csv -o p.csv": {
        "": f"{FIGURES} host_splits host_traffic moved_weight min_load ranks busy peak_memory",
        "seconds": "read plan score write",
    },
    "kinplace-run reduce h.csv --roofline -o r.csv": {
        "": f"{FIGURES} ranks device total partials_sent busy peak_memory planning values_missing",
        "seconds": "read plan score distribute load compute exchange write roofline",
        "roofline": "limit bytes operations rank lag memory_ceiling memory_share"
        " arithmetic_ceiling arithmetic_share communication_share",
    },
    "kinplace-run jobs h.csv": {
        "": "succeeded failed skipped resumed busy peak_memory",
        "seconds": "read plan score run",
    },
    "kinplace-run probe --seconds 0.1": {
        "": "ranks device findings seconds",
        "by_rank": "host cpus threads memory copy triad peak gemm blas blas_share blas_name"
        " time_share gpu between_hosts speed",
        "by_rank.within_host": "peer latency bandwidth",
    },
    "kinplace-run linpack --n 20": {
        "": "ranks device busy peak_memory",
        "runs": "n nb p q seconds gflops residual passed",
        "seconds": "generate factor solve check",
    },
}


@pytest.fixture
def call(mpirun, bin_dir):
    def call_program(line, ranks=None):
        program, *words = line.split()
        return mpirun(ranks, bin_dir / program, *words)

    return call_program


@pytest.mark.parametrize("command", FLAGS)
def test_help_has_every_flag_and_an_example(call, command):
    text = call(f"{command} --help").out
    listed = ",".join(re.findall(r"^  (-\S+)", text, re.MULTILINE)).split(",")
    assert set(listed) == {"-h", "--help", *FLAGS[command].split()}
    assert command in text.partition("Example")[2]


@pytest.mark.parametrize("line", KEYS)
def test_json_keeps_its_keys(call, write, line):
    write("h.csv", "id,parent,command\nx,,true\ny,x,true\n")
    write("p.csv", "id,node\nx,a/0\ny,a/1\n")
    write("hosts", "a slots=2\n")
    report = call(f"{line} --json", 2 if line.startswith("kinplace-run") else None).json
    assert report["format_version"] == 1
    assert isinstance(report["warnings"], list)
    for path, keys in KEYS[line].items():
        part = report
        for key in filter(None, path.split(".")):
            part = part[key][0] if isinstance(part[key], list) else part[key]
        assert set(keys.split()) <= part.keys()


@pytest.mark.parametrize(
    ("program", "features"),
    [
        ("kinplace", ["compiler", "planner"]),
        ("kinplace-run", ["compiler", "planner", "kernels", "cuda", "mpi", "this cpu"]),
    ],
)
def test_version_names_the_features_of_the_build(call, root, program, features):
    version = re.search(r"VERSION (\d+\.\d+\.\d+)", (root / "CMakeLists.txt").read_text())[1]
    first, *others = call(f"{program} --version").out.splitlines()
    assert first == f"{program} {version}"
    assert [re.fullmatch(r"(.+?)  +\w[^@]*", line)[1] for line in others] == features
