"""Ids and column names stay text in a spreadsheet, and read back."""

import csv
from pathlib import Path

WRITTEN = {
    "=1+1": "'=1+1",
    "'=1+1": "''=1+1",
    "@SUM(1,2)": "'@SUM(1,2)",
    "+A1": "'+A1",
    "-2+3": "'-2+3",
    "-7": "-7",
    "'tis": "'tis",
    "a;=1": "a;=1",
}


def save(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def load(name):
    return list(csv.reader(Path(name).read_text().splitlines()))


def save_chain():
    return save("h.csv", [("id", "parent"), *zip(WRITTEN, ["", *WRITTEN], strict=False)])


def test_a_plan_marks_formulas_and_reads_back(kinplace):
    planned = kinplace("plan", save_chain(), "--nodes", 3, "-o", "p.csv", "--json").json
    assert [row[0] for row in load("p.csv")[1:]] == list(WRITTEN.values())
    assert '"a;=1"' in Path("p.csv").read_text()
    checked = kinplace("check", "h.csv", "p.csv", "--nodes", 3, "--json").json
    assert checked["traffic"] == planned["traffic"]


def test_a_result_marks_formulas_in_ids_and_column_names(reduce):
    marked = list(WRITTEN.values())
    save("x.csv", [("id", "=v"), *((name, -number) for number, name in enumerate(marked))])
    reduce(2, save_chain(), "--values", "x.csv", "-o", "y.csv")
    rows = [[name, str(-number - 1)] for number, name in enumerate(marked[:-1])]
    assert load("y.csv") == [["id", "'=v"], *rows]
