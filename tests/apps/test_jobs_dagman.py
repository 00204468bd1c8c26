"""`kinplace-run jobs` runs a DAGMan workflow as HTCondor's manual describes, or refuses it."""

from pathlib import Path

import pytest
from job_runs import counts, lines_of

SHOW = "#!/bin/sh\nprintf '<%s>' \"$@\"; echo\n"


@pytest.fixture
def script(write):
    def write_script(name, text):
        Path(write(name, text)).chmod(0o755)

    return write_script


def test_a_script_finds_its_folder_s_name_in_pwd(jobs, write):
    Path("case7").mkdir()
    write("case7/a.sub", "shell = echo ${PWD##*/} >name\nqueue\n")
    jobs(None, write("w.dag", "JOB A a.sub DIR case7\n"))
    assert lines_of("case7/name") == ["case7"]


def test_submit_descriptions_give_programs_arguments_and_files(jobs, write, script):
    Path("flow/sub/work").mkdir(parents=True)
    script("flow/show", SHOW)
    write(
        "flow/new.sub",
        """executable = show
arguments = "one 'two words' ""q"" 'it''s' $(word) $(JOB)"
output = $(JOB).out
request_memory = max({1024, MemoryUsage})
queue
""",
    )
    write("flow/sub/work/in", "from input\n")
    write(
        "flow/sub/env.sub",
        """executable = /bin/sh
arguments = "-c 'cat; echo $A $B $KINPLACE_ID; echo oops >&2'"
environment = "A=1 B='x y'"
initialdir = work
input = in
output = out
error = err
queue 1
""",
    )
    write(
        "flow/w.dag",
        """JOB A new.sub
VARS A word="a;b"
JOB B env.sub DIR sub
JOB C {
  executable = show
  arguments = old \\"style\\"
}
SUBMIT-DESCRIPTION shared {
  executable = show
  arguments = $(JOB)
}
JOB D shared
JOB E missing.sub NOOP
PARENT A CHILD B C
""",
    )
    outcome = jobs(2, "flow/w.dag")
    assert counts(outcome) == (5, 0, 0)
    assert "only HTCondor can work out request_memory" in outcome.err
    assert lines_of("flow/A.out") == ['<one><two words><"q"><it\'s><a;b><A>']
    assert lines_of("flow/sub/work/out") == ["from input", "1 x y B"]
    assert lines_of("flow/sub/work/err") == ["oops"]
    assert lines_of("kinplace-logs/C.log") == ['<old><"style">']
    assert lines_of("kinplace-logs/D.log") == ["<D>"]


def test_scripts_retries_priorities_and_done(jobs, write, script):
    script("note", '#!/bin/sh\nstatus=$1; shift; echo "$@" >>notes; exit $status\n')
    write("s.sub", "executable = note\narguments = $(status:0) $(JOB) $(RETRY)\nqueue\n")
    names = ["last", "rescued", "stopped", "retried", "final", "done"]
    write(
        "w.dag",
        "".join(
            f"JOB {name} s.sub\nPRIORITY {name} {-(at or 9)}\n" for at, name in enumerate(names)
        )
        + """
VARS rescued status="4"
SCRIPT PRE rescued note 0 pre $JOB
SCRIPT POST rescued note 0 post $RETURN
SCRIPT PRE stopped note 1 refusing
SCRIPT POST stopped note 0 unreached
VARS retried status="1"
RETRY retried 2
VARS final status="7"
RETRY final 5 UNLESS-EXIT 7
DONE done
""",
    )
    assert counts(jobs(None, "w.dag", code=1)) == (3, 3, 0)
    assert ", ".join(lines_of("notes")) == (
        "pre rescued, rescued 0, post 4, refusing, retried 0, retried 1, retried 2, final 0, last 0"
    )


def test_jobs_of_a_dag_run_together_and_where_their_gpu_is(jobs, write):
    description = "executable = /usr/bin/printenv\narguments = KINPLACE_NODE\n{}queue\n"
    write("cpu.sub", description.format(""))
    write("gpu.sub", description.format("request_gpus = 1\n"))
    write("w.dag", "JOB a cpu.sub\nJOB b cpu.sub\nJOB c gpu.sub\nJOB d cpu.sub\n")
    write("c.csv", "id,together\na,g\nb,g\nc,g\n")
    jobs(2, "w.dag", "--constraints", "c.csv", "--machine", write("m.csv", "node,gpus\nx,0\ny,1\n"))
    assert [lines_of(f"kinplace-logs/{job}.log") for job in "abc"] == [["y"]] * 3


@pytest.mark.parametrize(
    ("statements", "submit", "message"),
    [
        ("SERVICE f s.sub\nCONFIG c\nREJECT", "", "CONFIG, REJECT, SERVICE cannot"),
        ("FINAL f s.sub\nFINAL g s.sub", "", "at most one FINAL"),
        ("MAXJOBS c 0", "", "w.dag:2: MAXJOBS takes"),
        ("ABORT-DAG-ON a 1 RETURN", "", "w.dag:2: ABORT-DAG-ON takes"),
        ("SUBDAG EXTERNAL b other.dag", "", "there is no file 'other.dag'"),
        ("SCRIPT POST a /bin/true $JOBID", "", "w.dag:2: $JOBID is not supported"),
        ("RETRY a often", "", "w.dag:2: RETRY takes"),
        ("JOB b missing.sub", "", "missing.sub"),
        ("", "universe = docker\n", "s.sub: job 'a': the universe 'docker'"),
        ("", "requirements = Memory > 1\n", "the submit command requirements"),
        ("", "queue 5\n", "only one queue statement"),
        ("", "transfer_input_files = osdf:///a\n", "the transfer of 'osdf:///a'"),
        ("JOB b {\nshell = :\nqueue x in 1, 2\n}", "", "'queue x in 1, 2' is not supported"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(jobs, write, statements, submit, message):
    write("s.sub", f"executable = /usr/bin/touch\narguments = ran\n{submit}queue\n")
    assert message in jobs(None, write("w.dag", f"JOB a s.sub\n{statements}\n"), code=2).err
    assert not Path("ran").exists()
