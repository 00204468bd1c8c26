"""`kinplace-run jobs` runs hierarchies and arrays. The jobs themselves note what happened."""

import random
import shlex
import sys
from pathlib import Path

import pytest
from job_runs import counts, events, lines_of, noted, once_exists, started, status_of, write_steps


def test_each_job_runs_once_after_all_its_parents(jobs):
    draw = random.Random(1)
    parents = {f"j{i}": [f"j{p}" for p in draw.sample(range(i), min(i, i % 4))] for i in range(120)}
    steps = {job: (above, noted()) for job, above in parents.items()}
    assert counts(jobs(3, write_steps(steps))) == (120, 0, 0)
    place = {event[:2]: at for at, event in enumerate(events())}
    assert sorted(started()) == sorted(parents)
    for job, above in parents.items():
        assert all(place["end", parent] < place["start", job] for parent in above)
    for node in "012":
        kinds = [kind for kind, _, where in events() if where == node]
        assert kinds and kinds == ["start", "end"] * (len(kinds) // 2)


def test_the_longest_path_goes_first(jobs):
    links = {"heavy": [], "light": [], "head": [], "tail": ["head"]}
    weights = {"heavy": 5, "light": 2, "head": 1, "tail": 9}
    jobs(None, write_steps({job: (above, noted()) for job, above in links.items()}, weight=weights))
    assert started() == ["head", "tail", "heavy", "light"]


def test_jobs_start_on_their_planned_nodes(jobs, write):
    meet = "touch $KINPLACE_ID; " + " && ".join(once_exists(job) for job in "abc")
    steps = write_steps({job: ([], noted(meet)) for job in "abc"})
    jobs(3, steps, "--plan", write("plan.csv", "id,node\na,2\nb,0\nc,1\n"))
    assert dict(events("end")) == {"a": "2", "b": "0", "c": "1"}


def test_an_idle_rank_takes_over_only_what_no_constraint_ties_down(jobs, write):
    """All but one job are planned for a node that is busy until the free ones have ended."""
    write("m.csv", "node,memory,tags\nbusy,8GiB,ssd\nidle,1GiB,\n")
    tied = ["pinned", "pair1", "pair2", "tagged", "large", "rival"]
    steps = {job: ([], noted()) for job in [*tied, "other", "free1"]}
    steps |= {"block": ([], noted(once_exists("go"))), "free2": (["free1"], noted("touch go"))}
    write_steps(
        steps,
        weight={"block": 100},
        pin={"pinned": "busy", "block": "busy"},
        together={"pair1": "p", "pair2": "p"},
        needs={"tagged": "ssd"},
        memory={"large": "4GiB"},
        apart={"rival": "r", "other": "r"},
    )
    plan = {job: "idle" if job == "other" else "busy" for job in steps}
    write("plan.csv", "id,node\n" + "".join(f"{job},{node}\n" for job, node in plan.items()))
    jobs(2, "steps.csv", "--machine", "m.csv", "--plan", "plan.csv", "--any-hosts")
    assert dict(events("end")) == plan | {"free1": "idle", "free2": "idle"}


@pytest.mark.parametrize(
    ("machine", "columns", "nodes"),
    [
        ("node,speed\nx,1\ny,1\nz,1\n", {}, "xyz"),
        ("node,speed\nx,1\ny,1\nz,10\n", {}, "zzz"),
        ("node,host\nx,1\ny,2\nz,1\n", {"pin": dict.fromkeys("abc", "1")}, "xzz"),
    ],
    ids=["equal", "slow", "pinned-to-a-host"],
)
def test_which_nodes_take_over(jobs, write, machine, columns, nodes):
    write_steps({job: ([], "true") for job in "abc"}, **columns)
    write("plan.csv", "id,node\na,z\nb,z\nc,z\n")
    call = ("steps.csv", "--machine", write("m.csv", machine), "--plan", "plan.csv", "--dry-run")
    rows = [line.split("\t") for line in jobs(3, *call).err.splitlines() if "\t" in line]
    assert "".join(sorted(row[1] for row in rows)) == nodes


def test_a_failure_skips_its_descendants_only(jobs):
    steps = {
        "bad": ([], "echo out; echo err >&2; exit 3"),
        "good": ([], noted()),
        "child": (["bad", "good"], noted()),
        "grandchild": (["child"], noted()),
        "barrier": (["good"], ""),
        "cousin": (["barrier"], noted()),
        "crash": ([], "kill -SEGV $$"),
    }
    outcome = jobs(2, write_steps(steps), code=1)
    assert counts(outcome) == (3, 2, 2)
    assert started() == ["good", "cousin"]
    assert (
        "2 jobs failed: 'bad', 'crash'; 2 jobs were skipped: 'child', 'grandchild'" in outcome.err
    )
    assert "exited with 3; its log is kinplace-logs/bad.log" in outcome.err
    assert "ended by signal 11" in outcome.err
    assert lines_of("kinplace-logs/bad.log") == ["out", "err"]


def test_retries_share_a_log_and_stop_at_the_first_success(jobs):
    third_time = "echo try; echo >>$KINPLACE_ID; [ $(wc -l <$KINPLACE_ID) = 3 ]"
    steps = {"flaky": ([], third_time), "broken": ([], "echo try; false")}
    assert counts(jobs(None, write_steps(steps), "--retries", 3, "--logs", "a/b", code=1)) == (
        1,
        1,
        0,
    )
    assert (len(lines_of("a/b/flaky.log")), len(lines_of("a/b/broken.log"))) == (3, 4)


def test_a_timeout_and_a_normal_end_leave_no_process(jobs):
    steps = {
        "slow": ([], "setsid sleep 100 & echo $! $$ >>pids; exec sleep 100"),
        "leaver": ([], "setsid sleep 100 & echo $! >>pids"),
    }
    outcome = jobs(None, write_steps(steps), "--timeout", 1, code=1)
    assert counts(outcome) == (1, 1, 0)
    assert "'slow' on node 0 timed out" in outcome.err
    assert [status_of(pid) for pid in Path("pids").read_text().split()] == [[], [], []]


def test_a_job_inherits_no_signal_mask_descriptor_input_or_rank(jobs, write, bin_dir):
    write("h.csv", "id,parent\na,\nb,a\n")
    steps = {
        "signals": ([], "exec grep -E '^Sig(Blk|Ign)' /proc/self/status"),
        "files": ([], "exec ls /proc/self/fd"),
        "input": ([], "cat"),
        "mpi": ([], f"{shlex.quote(str(bin_dir / 'kinplace-run'))} reduce h.csv --json"),
    }
    jobs(2, write_steps(steps), input="for rank 0\n")
    masks = [int(line.split()[1], 16) for line in lines_of("kinplace-logs/signals.log")]
    assert [mask % 2**31 for mask in masks] == [0, 0]  # the C library has the next two
    assert lines_of("kinplace-logs/files.log") == ["0", "1", "2", "3"]
    assert lines_of("kinplace-logs/input.log") == []
    assert '"ranks": 1' in lines_of("kinplace-logs/mpi.log")[0]


def test_plain_lines_do_what_the_shell_would(jobs, run, write):
    """Some of them start with no shell."""
    Path(write("no-hashbang", "echo ran $1\n")).chmod(0o755)
    lines = ["expr  1 + 2 ", "./no-hashbang a=b", "A=1 printenv A", "echo -e x", "exit 0", " "]
    lines += ["expr ~", "ls no-hash*", "expr 1 # 2", "expr 1\nexpr 2", "printenv PWD"]
    steps = {str(at): ([], line) for at, line in enumerate([*lines, "no-such-program"])}
    outcome = jobs(None, write_steps(steps), code=1)
    assert counts(outcome) == (len(lines), 1, 0)
    assert "exited with 127" in outcome.err
    for at, line in enumerate(lines):
        assert lines_of(f"kinplace-logs/{at}.log") == run("bash", "-c", line).out.splitlines()


def test_an_array_takes_ranges_steps_and_padding(jobs):
    outcome = jobs(2, "--array", "1-3,10-20:5,007-008", "--", "touch", "out-{}-{}")
    assert counts(outcome) == (8, 0, 0)
    values = ["1", "2", "3", "10", "15", "20", "007", "008"]
    assert {path.name for path in Path().glob("out-*")} == {f"out-{v}-{v}" for v in values}


def test_values_stay_single_arguments_and_logs_stay_in_their_folder(jobs, write):
    values = ["two words", "$(touch bad); `touch bad`", "'\"*", "../up", "{}", "--json", "é" * 300]
    write("values", "".join(f"{value}\n" for value in values))
    script = 'printf "%s|" "$KINPLACE_ID" "$@" >>seen; echo >>seen'
    jobs(None, "--array", "@values", "--", "sh", "-c", script, "sh", "{}", "", "--", "-x={}")
    assert lines_of("seen") == [f"{value}|{value}||--|-x={value}|" for value in values]
    assert {path.name for path in Path().iterdir()} == {"values", "seen", "kinplace-logs"}
    assert len(list(Path("kinplace-logs").iterdir())) == len(values)


def test_a_missing_program_fails_its_job_by_name(jobs):
    outcome = jobs(None, "--array", "1", "--", "no-such-program", code=1)
    for text in outcome.err, Path("kinplace-logs/1.log").read_text():
        assert "could not run 'no-such-program': No such file" in text


def test_jobs_do_not_run_on_hosts_that_break_their_constraints(jobs, write):
    write_steps({job: ([], "touch ran") for job in "ab"}, apart={"a": "g", "b": "g"})
    assert "'a' and 'b' are to be apart, but both" in jobs(2, "steps.csv", code=3).err
    elsewhere = ["--machine", write("m.csv", "node,host\nx,here-not\ny,nor-here\n")]
    assert "not on the planned host" in jobs(2, "steps.csv", *elsewhere, code=3).err
    assert not Path("ran").exists()
    assert counts(jobs(2, "steps.csv", "--any-hosts")) == (2, 0, 0)


def test_a_dry_run_lists_shell_lines_and_touches_nothing(mpirun, bin_dir, run):
    words = ["--dry-run", "--journal", "j", "--array", "1-2", "--", "touch", "it's {}"]
    rows = [
        line.split("\t")
        for line in mpirun(2, bin_dir / "kinplace-run", "jobs", *words).out.splitlines()
    ]
    assert list(Path().iterdir()) == []
    assert [sorted(column) for column in zip(*rows, strict=True)][:2] == [["1", "2"], ["0", "1"]]
    run("sh", "-c", "; ".join(row[2] for row in rows))
    assert {path.name for path in Path().iterdir()} == {"it's 1", "it's 2"}


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ([], "", "give either INPUT, or --array"),
        (["h.csv", "--", "true"], "", "give either INPUT, or --array"),
        (["--array", "1-3"], "", "the array has no command"),
        (["--array", "5-1", "--", "true"], "", "'5-1' in the array is no number"),
        (["--array", "1-3,2", "--", "true"], "", "has '2' twice"),
        (["--array", "1-99999999999", "--", "true"], "", "run it in parts"),
        (["h.csv"], "id,parent\na,\n", "command"),
        (
            ["h.csv"],
            "id,parent,command\na,,x\nb,,x\nc,a,x\nc,b,y\n",
            "h.csv:5: 'c' has the command",
        ),
        (["h.csv", "--logs", "h.csv/logs"], "id,parent,command\na,,x\n", "cannot write logs in"),
        (["h.csv", "--journal", "h.csv"], "id,parent,command\na,,x\n", "would overwrite"),
        (["h.csv", "--journal", "j", "--trace", "j"], "", "the output j would overwrite"),
    ],
)
def test_a_bad_call_runs_nothing(jobs, write, words, text, message):
    write("h.csv", text)
    assert message in jobs(None, *words, code=2).err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"h.csv": text}


def test_a_plan_that_breaks_a_constraint_runs_nothing(jobs, write):
    write_steps({job: ([], noted()) for job in "ab"}, together={"a": "g", "b": "g"})
    jobs(2, "steps.csv", "--plan", write("plan.csv", "id,node\na,0\nb,1\n"), code=3)
    assert events() == []


def test_the_benchmark_s_heft_fills_gaps_and_its_replay_runs(root, bin_dir, run, mpi_environment):
    sys.path.append(str(root / "apps/benchmarks"))
    from jobs_benchmark import heft_length

    # d fits beside a, though it is placed last.
    parents = {"a": [], "b": ["a"], "c": ["a"], "d": []}
    assert heft_length(parents, {"a": 3, "b": 4, "c": 4, "d": 3}, 2) == 7
    assert heft_length(parents, {"a": 3, "b": 4, "c": 4, "d": 3.5}, 2) == 10.5

    words = ["replay", root / "data/plant.csv", "--ranks", 2, "--seconds", 0.1, "--seeds", 0]
    script = root / "apps/benchmarks/jobs_benchmark.py"
    table = run(sys.executable, script, "--build", bin_dir.parent, *words, env=mpi_environment).out
    assert "| plant |" in table
