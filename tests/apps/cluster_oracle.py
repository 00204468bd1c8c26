"""Machines and constraints as plain Python, checked from their definitions."""

import csv
import io
import math
from collections import Counter
from fractions import Fraction
from pathlib import Path


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def csv_of(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def named_plan(path):
    return {row["id"]: row["node"] for row in rows_of(path)}


def plan_csv(node_of):
    return csv_of([{"id": name, "node": node} for name, node in node_of.items()])


def size(text):
    return int(text[:-3]) * 2**30 if str(text).endswith("GiB") else int(text)


def host_of(node):
    return node.get("host") or node["node"]


def limits_of(nodes, total):
    speeds = {node["node"]: Fraction(node.get("speed", 1)) for node in nodes}
    shares = {name: total * speed / sum(speeds.values()) for name, speed in speeds.items()}
    return {name: math.ceil(share) * 103 // 100 for name, share in shares.items()}


def sums_by_node(amounts, node_of):
    sums = Counter()
    for name, amount in amounts.items():
        sums[node_of[name]] += amount
    return sums


def broken(nodes, constraints, node_of):
    """The kinds of constraint that a plan breaks. Nodes and constraints are rows of their CSV."""
    named = {node["node"]: node for node in nodes}
    kinds, together, apart = set(), {}, Counter()
    for row in constraints:
        node = named[node_of[row["id"]]]
        tags = node.get("tags", "").split() + ["gpu"] * int(node.get("gpus", 0))
        if row.get("pin") and row["pin"] not in (node["node"], host_of(node)):
            kinds.add("pin")
        if not set(row.get("needs", "").split()) <= set(tags):
            kinds.add("needs")
        for label in row.get("together", "").split():
            if together.setdefault(label, node) is not node:
                kinds.add("together")
        apart.update((label, host_of(node)) for label in row.get("apart", "").split())
    if any(count > 1 for count in apart.values()):
        kinds.add("apart")
    used = sums_by_node({row["id"]: size(row.get("memory") or 0) for row in constraints}, node_of)
    if any(
        node.get("memory") and used[name] > size(node["memory"]) for name, node in named.items()
    ):
        kinds.add("memory")
    return kinds


CLUSTER = [
    {"node": "a0", "host": "a", "speed": 3, "memory": 40, "gpus": 1},
    {"node": "a1", "host": "a", "speed": 2, "memory": 20, "tags": "ssd"},
    {"node": "b", "speed": 2, "memory": 20, "tags": "ssd", "gpus": 2},
    {"node": "c", "speed": 1, "memory": 10},
]

# Each kind, for a sample with the entities e0 to e9 or more. They can all hold on CLUSTER.
CONSTRAINTS = [
    {"id": "e0", "pin": "c", "memory": 10},
    {"id": "e1", "pin": "a", "together": "pair"},
    {"id": "e2", "together": "pair", "memory": 30},
    {"id": "e3", "apart": "replica"},
    {"id": "e4", "apart": "replica"},
    {"id": "e5", "apart": "replica"},
    {"id": "e6", "needs": "gpu ssd", "memory": 15},
    {"id": "e7", "memory": 15},
]
