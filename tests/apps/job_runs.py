"""What the tests of `kinplace-run jobs` share."""

import csv
import time
from pathlib import Path


def write_steps(steps, name="steps.csv", **columns):
    """`steps` maps an id to its parents and command. A column maps some ids to their cells."""
    with Path(name).open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "parent", "command", *columns])
        for job, (parents, command) in steps.items():
            cells = [column.get(job, "") for column in columns.values()]
            rows.writerows([job, parent, command, *cells] for parent in parents or [""])
    return name


def noted(command=":"):
    """`command` between two lines in the file `events`. The second needs it to succeed."""
    note = 'echo "{} $KINPLACE_ID $KINPLACE_NODE" >>events'.format
    return f"{note('start')}; {{ {command}; }} && {note('end')}"


def lines_of(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def events(kind=None):
    """(kind, id, node) in the order of time; or for one kind, (id, node)."""
    rows = [tuple(line.split()) for line in lines_of("events")]
    return [row[1:] for row in rows if row[0] == kind] if kind else rows


def started():
    return [job for job, _ in events("start")]


def once_exists(name):
    """A command that waits for a file, and fails if none comes."""
    return f"timeout 30 sh -c 'until [ -e {name} ]; do sleep 0.01; done'"


def counts(outcome):
    return tuple(outcome.json[key] for key in ("succeeded", "failed", "skipped"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def status_of(pid):
    """The fields of /proc/PID/stat from the state on, or nothing for a process that has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
    return fields if fields and fields[0] != "Z" else []


def children_of(pid):
    pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    return [child for child in pids if status_of(child)[1:2] == [str(pid)]]


SHOW_CPUS = "grep Cpus_allowed_list /proc/self/status"


def cpus_in(line):
    """The set of CPUs in what SHOW_CPUS prints."""
    ranges = [[int(end) for end in part.split("-")] for part in line.split()[1].split(",")]
    return {cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)}


def inline_job(name, *lines):
    return "\n".join([f"JOB {name} {{", *lines, "}\n"])
