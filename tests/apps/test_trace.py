"""--trace, and the summary's figures for each rank."""

import itertools
import json
import os
import sys
import threading
import time
from pathlib import Path

from job_runs import events, noted, write_steps


def rows_of(name):
    """The spans of a Trace Event file, by rank and row. Those of a row must not overlap."""
    trace = json.loads(Path(name).read_text())["traceEvents"]
    names = {(e["pid"], e.get("tid")): e["args"]["name"] for e in trace if e["ph"] == "M"}
    rows = {}
    for span in sorted((e for e in trace if e["ph"] == "X"), key=lambda e: e["ts"]):
        rank = int(names[span["pid"], None].split()[1])
        rows.setdefault((rank, names[span["pid"], span["tid"]]), []).append(span)
    for spans in rows.values():
        assert all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in itertools.pairwise(spans))
    return rows


def test_a_reduction_has_each_rank_s_phases(reduce, root):
    outcome = reduce(2, root / "data/plant.csv", "--trace", "t.json", "--json")
    phases = {key: [span["name"] for span in spans] for key, spans in rows_of("t.json").items()}
    assert phases[0, "phases"][:3] == ["read", "plan", "score"]
    assert phases[1, "phases"] == phases[0, "phases"]
    assert [0 < share <= 1 for share in outcome.json["busy"]] == [True, True]
    assert [2**20 < peak < 2**30 for peak in outcome.json["peak_memory"]] == [True, True]


def test_a_rank_that_waits_for_rank_0_is_not_busy(reduce):
    def write_late():
        with Path("h.csv").open("w") as pipe:
            time.sleep(1)
            pipe.write("id,parent\na,\nb,a\n")

    os.mkfifo("h.csv")
    threading.Thread(target=write_late, daemon=True).start()
    first, second = reduce(2, "h.csv", "--json").json["busy"]
    assert second < first / 2


def test_jobs_have_their_spans_shares_and_memory(jobs):
    odd = 'q"\\\x1bé'
    steps = {
        "large": ([], noted(f"{sys.executable} -c 'b\"x\" * (200 << 20)' && sleep 0.3")),
        odd: (["large"], "exit 5"),
    }
    write_steps(steps, pin={"large": 1, odd: 0})
    report = jobs(2, "steps.csv", "--trace", "t.json", code=1).json
    rows = rows_of("t.json")
    (large,), (failed,) = rows[1, "jobs"], rows[0, "jobs"]
    assert events("end") == [("large", "1")]
    assert (large["name"], large["args"]["note"]) == ("large", "succeeded")
    assert (failed["name"], failed["args"]["note"]) == ('q"\\\\x1bé', "exited with 5")
    assert 3e5 <= large["dur"] <= failed["ts"] - large["ts"]
    assert report["busy"][0] < report["busy"][1] <= 1
    assert report["peak_memory"][0] < 200 << 20 < report["peak_memory"][1]


def test_people_get_a_line_for_each_rank(reduce, root):
    lines = reduce(2, root / "data/plant.csv").out.splitlines()
    assert [line.split()[1] for line in lines if "% busy, peak memory" in line] == ["0", "1"]
