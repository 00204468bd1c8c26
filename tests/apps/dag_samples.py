"""A workflow with most of what DAGMan allows, and a machine to export it for."""

from pathlib import Path

PLAIN = "executable = /bin/true\narguments = $(word)\nqueue\n"
OWN = "executable = /bin/true\nrequirements = Own == 1 || Own == 2\nqueue\n"
WORKFLOW = {
    "flow.dag": r"""# Kept as a comment
CONFIG settings
SUBMIT-DESCRIPTION shared {
  executable = /bin/true
  requirements = Own == $(least)
}
JOB plain plain.sub
JOB own own.sub DIR inner
Job inline @=end
  executable = /bin/true
  requirements = regexp("^\d$", string(Own))
@end DIR inner
JOB named shared
JOB before plain.sub
JOB after own.sub DIR inner
JOB both own.sub DIR inner
JOB forced forced.sub
JOB chosen chosen.sub
JOB unchosen chosen.sub
JOB made made.sub
JOB skipped missing.sub NOOP
SPLICE one part.dag DIR inner
SPLICE two part.dag DIR inner
FINAL last plain.sub
VARS ALL_NODES word="for-$(JOB)"
VARS named least="1"
VARS before requirements="Own == 1"
VARS both requirements="Own == 33"
VARS after APPEND requirements="($(requirements)) && Own < 2"
VARS chosen picky="yes"
SCRIPT PRE made /bin/cp inner/own.sub made.sub
RETRY own 3
PRIORITY inline 7
PARENT plain \
  CHILD one
""",
    "settings": "DAGMAN_SUPPRESS_NOTIFICATION = true\n",
    "inner/deeper/more.inc": 'JOB included leaf.sub\nVARS included +Note="\\"a \\\\\\\\ b\\""',
    "plain.sub": PLAIN,
    "forced.sub": OWN.replace("requirements", "+Requirements"),
    "chosen.sub": "if defined picky\nrequirements = Own == 1\nendif\n" + PLAIN,
    "inner/own.sub": OWN,
    "inner/part.dag": "JOB a own.sub\nSPLICE deep leaf.dag DIR deeper\n",
    # DAGMan 25.7 loses track of the splices of a file that also has an INCLUDE.
    "inner/deeper/leaf.dag": 'INCLUDE more.inc\nJOB b leaf.sub\nVARS b word="$(JOB)"\n',
    "inner/deeper/leaf.sub": PLAIN,
}
HOSTS = {"a": "exec1", "b": "exec10", "c": "exec1.other.org"}
MACHINE = "node,host\n" + "".join(f"{node},{host}\n" for node, host in HOSTS.items())


def make_files(files, folder="."):
    for name, text in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def export(kinplace, source, output, *flags, **options):
    """Plans `source` on MACHINE, and exports it."""
    Path("m.csv").write_text(MACHINE)
    call = ["--machine", "m.csv", *flags]
    kinplace("plan", source, *call, "-o", "plan.csv")
    return kinplace("export", source, "plan.csv", *call, "--to=dagman", "-o", output, **options)
