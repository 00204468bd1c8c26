"""One model, saved in many dialects, gives the results that its own data imply."""

import csv
import random
import unicodedata
from pathlib import Path

import pytest
from dialects import Dialect

WORDS = ["pump", "Zürich", "façade", "west wing", "o'clock", "x-ray", "naïve", "unit"]
NODES = ["north", "südwest", "east"]


class Model:
    """A hierarchy with several parents, two columns of values and constraints of each kind."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.ids = [f"{pick.choice(WORDS)} {number}" for number in range(30)]
        self.parents = {
            name: pick.sample(self.ids[: number // 2], min(number // 2, pick.choice([1, 1, 2])))
            for number, name in enumerate(self.ids)
        }
        self.weights = {name: pick.randint(1, 40) / 4 for name in self.ids}
        self.values = {
            name: [pick.randint(-999, 999) / 4, pick.randint(0, 9999)] for name in self.ids
        }
        self.pinned, self.needy, *rest = pick.sample(self.ids, 7)
        self.apart, self.together = rest[:3], rest[3:]

    def descendants(self, name):
        children = [child for child in self.ids if name in self.parents[child]]
        return {name}.union(*map(self.descendants, children))

    def save(self, dialect):
        """Writes every file, and returns the arguments that name the hierarchy and its machine."""
        separator = self.random.choice([None, "|", ";", ", "])
        links = [
            (name, parent, self.weights[name])
            for name, parents in self.parents.items()
            for parent in ([separator.join(parents)] if separator else parents or [""])
        ]
        rules = [
            (self.pinned, NODES[1], "", "", ""),
            (self.needy, "", "", "", "größe"),
            *((name, "", "réplica", "", "") for name in self.apart),
            *((name, "", "", "café", "") for name in self.together),
        ]
        nodes = [(name, "größe" * (name == NODES[2]), 1.25) for name in NODES]
        return [
            dialect.save("h", ["id", "parent", "weight"], links),
            *("--machine", dialect.save("m", ["node", "tags", "speed"], nodes)),
            *(
                "--constraints",
                dialect.save("c", ["id", "pin", "apart", "together", "needs"], rules),
            ),
        ]


def read(name):
    with Path(name).open(newline="") as file:
        rows = csv.reader(unicodedata.normalize("NFC", line) for line in file)
        return {row[0]: row[1:] for row in list(rows)[1:]}


@pytest.mark.parametrize("seed", range(100))
def test_plans_do_not_depend_on_the_dialect(kinplace, seed):
    model = Model(seed % 10)
    kinplace("plan", *model.save(Dialect(random.Random(0))), "-o", "first.csv")
    nodes = {name: row[0] for name, row in read("first.csv").items()}
    assert list(nodes) == model.ids
    assert (nodes[model.pinned], nodes[model.needy]) == (NODES[1], NODES[2])
    assert [len({nodes[name] for name in group}) for group in (model.apart, model.together)] == [
        3,
        1,
    ]

    model.random.seed(seed)
    dialect = Dialect(model.random, model.random.choice(["utf-8", "utf-8", "utf-16", "cp1252"]))
    files = model.save(dialect)
    if dialect.encoding != "utf-8":
        assert "--encoding" in kinplace("plan", *files, code=2).err
        files += ["--encoding", dialect.encoding]
    planned = kinplace("plan", *files, "-o", "second.csv", "--json").json
    assert read("second.csv") == read("first.csv")

    rows = model.random.sample(list(nodes.items()), len(nodes))
    saved = dialect.save("p", ["id", "node"], rows)
    checked = kinplace("check", files[0], saved, *files[1:], "--json").json
    loads = [sum(model.weights[name] for name in nodes if nodes[name] == node) for node in NODES]
    assert (checked["splits"], checked["max_load"]) == (planned["splits"], max(loads))


@pytest.mark.parametrize("seed", range(25))
def test_sums_do_not_depend_on_the_dialect(reduce, seed):
    model = Model(seed)
    dialect = Dialect(model.random)
    rows = model.random.sample([(name, *row) for name, row in model.values.items()], len(model.ids))
    values = dialect.save("x", ["id", "heat", "visits"], rows)
    reduce(None, model.save(dialect)[0], "--values", values, "--over", "subtree", "-o", "y.csv")
    header = Path("y.csv").read_text().lower().splitlines()[0].split(",")[1:]
    expected = {
        name: [sum(model.values[each][column != "heat"] for each in below) for column in header]
        for name in model.ids
        if len(below := model.descendants(name)) > 1
    }
    assert sorted(header) == ["heat", "visits"]
    assert {name: list(map(float, row)) for name, row in read("y.csv").items()} == expected
