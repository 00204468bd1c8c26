"""`kinplace export`: rankfiles, PBS scripts, wall times and refusals."""

import json
import re
import socket
from pathlib import Path

import pytest

HERE = socket.gethostname()
MACHINE = "node,host,speed,gpus,memory\na,h2,2,1,1GiB\nb,h2,2,2,\nc,h1,1,0,\nd,h2,2,0,\n"
NO_GPUS = MACHINE.replace("gpus", "tags")
HIERARCHY = "id,parent,weight\nw,,1200\nx,w,1200\ny,w,600\nz,x,1200\n"
PLAN = "id,node\nw,a\nx,b\ny,c\nz,d\n"


@pytest.fixture
def export(kinplace, write):
    """export(format, *flags, ...) writes the file `out`. Keywords replace the inputs' texts."""

    def export_files(to, *flags, machine=MACHINE, hierarchy=HIERARCHY, plan=PLAN, **options):
        files = [
            write("h.csv", hierarchy),
            write("p.csv", plan),
            "--machine",
            write("m.csv", machine),
        ]
        return kinplace("export", *files, "--to", to, "-o", "out", *flags, **options)

    return export_files


def written():
    return Path("out").read_text()


def on_this_host(*nodes):
    return "node,host\n" + "".join(f"{node},{HERE}\n" for node in nodes)


def test_a_rankfile_counts_the_cores_of_each_host(export):
    export("rankfile", "--cores", 2)
    slots = ["0=h2 slot=0-1", "1=h2 slot=2-3", "2=h1 slot=0-1", "3=h2 slot=4-5"]
    assert written().splitlines() == [f"rank {slot}" for slot in slots]
    export("rankfile")
    assert re.findall("slot=(.*)", written()) == ["0", "1", "S*", "2"]


def test_a_pbs_script_asks_for_the_hosts_in_the_order_of_the_ranks(export):
    hierarchy = "id,parent,memory\nw,,1GiB\nx,w,100MiB\ny,w,\nz,x,\n"
    export("pbs", "--queue", "gpu@server", "--cores", 3, "--time", "0:20:05", hierarchy=hierarchy)
    chunks = [
        f"1:host=h2:ncpus=6:mpiprocs=2:ngpus=3:mem={1024 + 100 + 256}mb",
        "1:host=h1:ncpus=3:mpiprocs=1:mem=256mb",
        "1:host=h2:ncpus=3:mpiprocs=1:mem=256mb",
    ]
    directives = ["-q gpu@server", "-l walltime=00:20:05", "-l select=" + "+".join(chunks)]
    assert written().splitlines()[1:4] == [f"#PBS {directive}" for directive in directives]


def test_pbs_gets_the_names_of_hosts_without_their_domain(export):
    export("pbs", machine=NO_GPUS.replace("h1", "h1.lab.example"))
    assert "+1:host=h1:ncpus=1:mpiprocs=1+" in written()
    assert "rank 2=h1.lab.example " in written()
    twins = NO_GPUS.replace("h1", "h.one").replace("h2", "h.two")
    assert "PBS knows both" in export("pbs", machine=twins, code=2).err


def test_a_script_asks_for_the_cores_and_gpus_of_its_jobs(export):
    rows = "id,cpus,gpus,command\nw,5,,true\nx,,2,true\ny,,,true\nz,,1,true\n"
    files = {"hierarchy": rows, "machine": "h1 2\nh2 2\n"}
    files["plan"] = "id,node\nw,h1/0\nx,h1/1\ny,h2/0\nz,h2/1\n"
    export("pbs", **files)
    assert "host=h1:ncpus=6:mpiprocs=2:ngpus=2+1:host=h2:ncpus=6:mpiprocs=2:ngpus=1\n" in written()
    assert "'w' needs 5 cores" in export("slurm", "--cores", 2, **files, code=3).err
    export("dagman", **files)
    assert re.findall("request_.*", written()) == [
        "request_cpus = 5",
        "request_gpus = 2",
        "request_gpus = 1",
    ]


def test_a_script_asks_for_what_the_jobs_of_a_subdag_need(kinplace, write):
    write("in.dag", "JOB a {\nshell = :\nrequest_gpus = 2\nrequest_cpus = 3\n}\n")
    call = [write("w.dag", "SUBDAG EXTERNAL s in.dag\n"), write("p.csv", "id,node\ns,h1\n")]
    kinplace("export", *call, "--machine", write("m", "h1\n"), "--to=pbs", "-o", "out")
    assert "host=h1:ncpus=3:mpiprocs=1:ngpus=2\n" in written()


def test_a_slurm_script_for_very_many_ranks_reaches_srun(export, run, write):
    """No argument or variable may exceed 128 KiB, and only one host has a GPU."""
    hosts = [f"compute{rank // 100:05}" for rank in range(15_000)]
    rows = "".join(f"r{rank},{host},{int(rank == 0)}\n" for rank, host in enumerate(hosts))
    plan = "id,node\n" + "".join(f"{job},r0\n" for job in "wxyz")
    export("slurm", machine="node,host,gpus\n" + rows, plan=plan)
    srun = '#!/bin/bash\nfor word; do [[ $word != --nodelist=* ]] || cat "${word#*=}"; done\n'
    Path(write("srun", srun)).chmod(0o755)
    assert run("bash", "out", env={"PATH": f"{Path.cwd()}:/usr/bin:/bin"}).out.split() == hosts


@pytest.mark.parametrize(
    "machine",
    [
        "h2 3 all.q@h2 UNDEFINED\nh1 1 all.q@h1 <NULL>\n",
        "h2 2 a.q@h2 0,0:0,1\nh1 1 a.q@h1 0,0\nh2 1 b.q@h2 1,0\n",
        "h2 3 h1 1 ",
        "# for bsub\nh2 3\nh1 1\n",
    ],
)
def test_the_host_lists_of_grid_engine_and_lsf_are_read(export, machine):
    export("rankfile", machine=machine, plan="id,node\nw,h2/0\nx,h2/1\ny,h2/2\nz,h1\n")
    assert re.findall(r"=(h\d)", written()) == ["h2", "h2", "h2", "h1"]


def test_jobs_ask_for_the_memory_of_the_largest_since_any_rank_may_take_it(export):
    rows = "id,parent,memory,command\nw,,1MiB,true\nx,w,2GiB,true\ny,w,3GiB,true\nz,x,,true\n"
    export("slurm", hierarchy=rows, machine="a\nb\n", plan="id,node\nw,a\nx,b\ny,b\nz,a\n")
    assert f"#SBATCH --mem={3 * 1024 + 256}M\n" in written()


def test_a_pbs_script_loads_modules_and_runs_the_plan_from_any_folder(export, run, monkeypatch):
    (home := Path("it's a\n$(folder)").resolve()).mkdir()
    monkeypatch.chdir(home)
    modules = ["gcc/12", "R; touch spoiled"]
    flags = [word for name in modules for word in ("--module", name)]
    export("pbs", *flags, "--objective=traffic", "--imbalance=0.5", machine=on_this_host(*"abcd"))
    module = {"BASH_FUNC_module%%": '() { echo "$#:$1:$2" >&2; }'}
    outcome = run("bash", home / "out", "--json", cwd="/", env=module)
    assert outcome.err.splitlines() == [f"2:load:{name}" for name in modules]
    result = json.loads(outcome.out)
    assert (result["ranks"], result["total"], result["limit"]) == (4, [4200], 1575)
    assert (result["objective"], result["splits"]) == ("traffic", 1)
    run("bash", "out", code=7, env={"BASH_FUNC_module%%": "() { return 7; }"})


@pytest.mark.parametrize(
    ("flags", "is_jobs", "seconds"),
    [([], False, 1200), (["--seconds-per-weight", 0.1], False, 120), ([], True, 3600)],
)
def test_the_wall_time_follows_speeds_and_the_order_of_jobs(export, flags, is_jobs, seconds):
    rows = HIERARCHY.replace("weight", "weight,command").replace("0\n", "0,true\n")
    outcome = export(
        "slurm", "--json", *flags, hierarchy=rows if is_jobs else HIERARCHY, machine=NO_GPUS
    )
    hours, minutes = map(int, re.search(r"#SBATCH --time=(\d+):(\d+):00\n", written()).groups())
    assert outcome.json["wall_seconds"] == 3600 * hours + 60 * minutes == 1.5 * seconds + 300
    assert f"kinplace-run {'jobs' if is_jobs else 'reduce'} h.csv" in written().replace("' ", " ")
    assert outcome.err == ""


def test_the_slowest_node_sets_the_wall_time(export):
    outcome = export("pbs", "--json", machine=MACHINE.replace("c,h1,1", "c,h1,0.25"))
    assert outcome.json["wall_seconds"] == 1.5 * 600 * 8 + 300


@pytest.mark.parametrize(("weight", "warning"), [(1, "no weights"), (1e300, "over a week")])
def test_a_doubtful_wall_time_gets_a_warning(export, weight, warning):
    hierarchy = re.sub(r"\d+", str(weight), HIERARCHY)
    assert warning in export("pbs", hierarchy=hierarchy).err
    assert warning not in export("pbs", "--time", "1:00:00", hierarchy=hierarchy).err


@pytest.mark.parametrize(
    ("to", "flags", "files", "named"),
    [
        ("slurm", [], {"machine": MACHINE.replace("h1", '"h\n#SBATCH -p x"')}, "node 'c'"),
        ("slurm", [], {}, "each host's nodes together"),
        ("pbs", [], {"machine": MACHINE.replace("h1", "h:ncpus=9")}, "'h:ncpus=9'"),
        ("rankfile", [], {"machine": MACHINE.replace("h1", "7")}, "host column"),
        ("rankfile", [], {"machine": MACHINE.replace("h1", "slot")}, "'slot' is a keyword"),
        (
            "slurm",
            ["--queue", "a --mail-user=b"],
            {"machine": NO_GPUS},
            "the queue 'a --mail-user=b'",
        ),
        ("pbs", ["--module=--force"], {}, "'--force'"),
        ("slurm", ["--time", "10:00"], {}, "H:MM:SS"),
        ("slurm", ["--time", "0:60:00"], {}, "H:MM:SS"),
        ("slurm", ["--time", "0:00:00"], {}, "above 0"),
        ("pbs", ["--", "--help"], {}, "start with the program"),
        ("pbs", ["--", "echo", ":"], {}, "':'"),
        ("rankfile", ["--queue", "q"], {}, "no place for a queue"),
        ("rankfile", ["--unbound", "--cores", 2], {}, "--unbound is for"),
        ("dagman", ["--", "true"], {}, "no place for a command"),
        ("slurm", ["--constraints", "-"], {"input": "id,pin\nw,a\n"}, "save it as a file"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_by_name(export, write, to, flags, files, named):
    write("out", "older")
    assert named in export(to, *flags, **files, code=2).err
    assert written() == "older"


def test_a_plan_that_breaks_a_constraint_is_not_exported(export, write):
    assert "'w'" in export("slurm", "--constraints", write("c.csv", "id,pin\nw,b\n"), code=3).err
    assert not Path("out").exists()
