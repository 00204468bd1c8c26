"""Exported workflows under HTCondor's own tools. Its DAGMan runs them, and submits in dry runs."""

import csv
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from dag_samples import HOSTS, WORKFLOW, export, make_files
from namespace import private_network, require

CONFIGURATION = """NETWORK_INTERFACE = 127.0.0.1
NO_DNS = true
DEFAULT_DOMAIN_NAME = test
LOG = .
LOCK = {folder}
DAGMAN_USE_STRICT = 0
DAGMAN_USE_DIRECT_SUBMIT = false
DAGMAN_CONDOR_SUBMIT_EXE = {folder}/submit
DAGMAN_MAX_SUBMIT_ATTEMPTS = 1
DAGMAN_USER_LOG_SCAN_INTERVAL = 1
"""

SLOT = """MyType = "Machine"
Disk = 1
RequestDisk = 1
Memory = 1
RequestMemory = 1
HasFileTransfer = true
FileSystemDomain = 1
"""


@pytest.fixture(scope="module")
def condor(run, bin_dir, tmp_path_factory):
    """condor(*command, ...) is run() for HTCondor's tools."""
    path = f"{os.environ['PATH']}:{bin_dir.parent}/htcondor/bin"
    require("condor_dag_checker", "condor_dagman", "condor_submit", "condor_status", path=path)
    folder = tmp_path_factory.mktemp("condor")
    (folder / "config").write_text(CONFIGURATION.format(folder=folder))
    source = Path(__file__).with_name("dry_submit.py").read_text()
    (folder / "submit").write_text(f"#!{sys.executable}\n{source}")
    (folder / "submit").chmod(0o755)
    own = {"PATH": path, "CONDOR_CONFIG": str(folder / "config")}
    # HTCondor takes no jobs from root.
    as_user = ["unshare", "--map-user=65534", "--map-group=65534"]
    with private_network(*as_user) as inside:
        yield lambda *command, env=None, **options: run(
            *inside, *command, env=own | (env or {}), **options
        )


def submitted(condor, dag):
    """Runs the DAG from its folder. Gives the ClassAd of each job, by its name."""
    dag = Path(dag).resolve()
    ads = dag.with_suffix(".ads")
    ads.mkdir()
    condor("condor_dag_checker", dag.name, cwd=dag.parent)
    condor("condor_submit_dag", "-no_submit", dag.name, cwd=dag.parent)
    version = condor("condor_version").out.splitlines()[0]
    call = ["condor_dagman", "-f", "-l", ".", "-Lockfile", "lock", "-CsdVersion", version]
    own = {"ADS": str(ads), "_CONDOR_DAGMAN_LOG": "dagman.out"}
    condor(*call, "-Dag", dag.name, cwd=dag.parent, env=own)
    return {
        path.name: dict(line.split("=", 1) for line in path.read_text().splitlines() if "=" in line)
        for path in ads.iterdir()
    }


def matches(condor, ad, slots):
    """Whether the job would run on each of `slots`, given as pairs of Machine and Own."""
    wanted = re.sub(r"\b(TARGET|MY)\.", "", ad["Requirements"])
    platform = re.findall(r'(Arch|OpSys) == ("\w+")', wanted)
    common = SLOT + "".join(f"{key} = {value}\n" for key, value in platform)
    Path("slots").write_text(
        "".join(
            f'{common}Name = "{number}"\nMachine = "{name}"\nOwn = {own}\n\n'
            for number, (name, own) in enumerate(slots)
        )
    )
    found = condor("condor_status", "-ads", "slots", "-constraint", wanted, "-af", "Name").out
    return [str(number) in found.split() for number in range(len(slots))]


def planned_nodes():
    with Path("plan.csv").open(newline="") as file:
        return {row["id"]: row["node"] for row in csv.DictReader(file)}


def test_dagman_submits_the_same_jobs_but_each_for_its_planned_host(kinplace, condor):
    folders = {"own": "own/flow.dag", "beside": "beside/tied.dag", "far away": "out/the tied.dag"}
    Path("out").mkdir()
    for folder, output in folders.items():
        make_files(WORKFLOW, folder)
        if folder != "own":
            assert "made.sub" in export(kinplace, f"{folder}/flow.dag", output).err
            assert "# Kept as a comment\n" in Path(output).read_text()
            assert "\nRETRY own 3\n" in Path(output).read_text()
    with ThreadPoolExecutor() as pool:
        original, *exports = pool.map(lambda dag: submitted(condor, dag), folders.values())
    assert len(original) == 18
    assert "((Own == 1 || Own == 2) && " in exports[0]["own"]["Requirements"]

    same = ["Cmd", "Args", "Arguments", "Iwd", "JobPrio", "Note", "DAGParentNodeNames"]
    names = ["exec1", "EXEC1.pool.org", "exec10.pool.org", "exec1.other.org", "exec2"]
    accepted = {"a": {names[0], names[1], names[3]}, "b": {names[2]}, "c": {names[3]}}
    slots = [(name, own) for name in names for own in (1, 2, 33)]
    for name, node in planned_nodes().items():
        if name == "skipped":
            continue
        before = zip(slots, matches(condor, original[name], slots), strict=True)
        expected = [was and slot[0] in accepted[node] for slot, was in before]
        assert any(expected)
        for folder, ads in zip(["beside", "far away"], exports, strict=True):
            assert matches(condor, ads[name], slots) == expected, name
            assert described(ads[name], same, folder) == described(original[name], same, "own")


def described(ad, keys, folder):
    return [ad.get(key, "").replace(str(Path(folder).resolve()), "") for key in keys]


def arguments_of(ad):
    """Undoes the quoting of a ClassAd string, and then that of HTCondor's arguments."""
    text = re.sub(r'\\"', '"', ad["Arguments"][1:-1])
    words = re.findall(r"(?:'(?:[^']|'')*'|[^' ])+", text)
    unquote = lambda match: match[1].replace("''", "'")  # noqa: E731
    return [re.sub(r"'((?:[^']|'')*)'", unquote, word) for word in words]


def test_a_hierarchy_of_commands_becomes_a_workflow(kinplace, condor, run):
    commands = {
        "a.txt": """echo "it's" '$(word) $ENV(HOME) "' $(echo 1) \\\\""",
        "parent": "echo two\necho 'lines \\n $$(Arch)'",
        "x y'\n$(é)": 'printf %s "$KINPLACE_ID"',
        "a%2Etxt": "echo $KINPLACE_NODE",
        "z" * 300: "echo long",
    }
    with Path("h.csv").open("w", newline="") as file:
        rows = [(name, "all", command, "") for name, command in commands.items()]
        rows[-1] = (*rows[-1][:3], "1.5GiB")
        csv.writer(file).writerows([("id", "parent", "command", "memory"), ("all",), *rows])
    Path("out").mkdir()
    export(kinplace, "h.csv", "out/tied.dag")
    statistics = condor("condor_dag_checker", "-json", "tied.dag", cwd="out").out
    assert re.search(r'"NumArcs": 5\b', statistics), statistics
    ads = submitted(condor, "out/tied.dag")
    names = ["a%2Etxt", "%70arent", "x%20y%27%0A%24%28%C3%A9%29", "a%252Etxt", "z" * 160 + "%%5"]
    for name, (entity, command) in zip(names, commands.items(), strict=True):
        ad, node = ads[name], planned_nodes()[entity]
        direct = run("bash", "-c", command, env={"KINPLACE_ID": entity, "KINPLACE_NODE": node})
        assert run(json.loads(ad["Cmd"]), *arguments_of(ad)).out == direct.out != ""
        assert "$$" not in ad["Arguments"]
        assert json.loads(ad["Iwd"]) == str(Path.cwd())
        assert matches(condor, ad, [(HOSTS[node], 1), ("exec2", 1)]) == [True, False]
    assert ads[names[-1]]["RequestMemory"] == "1536"
