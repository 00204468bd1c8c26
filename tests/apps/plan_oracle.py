"""Hierarchies as plain Python, and the figures of a plan from their definitions, in fractions."""

import csv
import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass
class Sample:
    """Weights are whole numbers of `unit`; family weights are text."""

    weights: dict
    parents: dict = field(default_factory=dict)
    family_weights: dict = field(default_factory=dict)
    unit: Fraction = Fraction(1)

    def csv(self):
        rows = ["id,parent,weight,family_weight"]
        for name, count in self.weights.items():
            weight = count if self.unit == 1 else float(count * self.unit)
            for parent in self.parents.get(name) or [""]:
                rows.append(f"{name},{parent},{weight},{self.family_weights.get(name, '')}")
        return "\n".join(rows) + "\n"

    def figures(self, node_of, nodes, imbalance="0.03"):
        holders = {}
        for child, parents in self.parents.items():
            for parent in parents:
                holders.setdefault(parent, set()).add(node_of[child])
        splits = strays = 0
        for parent, used in holders.items():
            weight = Fraction(self.family_weights.get(parent, 1))
            splits += weight * (len(used) - 1)
            strays += weight * (node_of[parent] not in used)
        loads = Counter()
        for name, weight in self.weights.items():
            loads[node_of[name]] += weight
        share = math.ceil(Fraction(loads.total(), nodes))
        limit = math.floor((1 + Fraction(imbalance)) * share)
        return {
            "splits": splits,
            "strays": strays,
            "traffic": splits + strays,
            "max_load": max(loads.values()) * self.unit,
            "limit": limit * self.unit,
            "balanced": max(loads.values()) <= limit,
        }


def random_sample(rng, count, unit=Fraction(1)):
    names = [f"e{number}" for number in range(count)]
    sample = Sample({name: rng.randrange(10) for name in names}, unit=unit)
    sample.weights["e0"] = 1  # so that no coarser unit would do
    for at in range(1, count):
        sample.parents[names[at]] = rng.choices(names[:at], k=rng.choice([0, 1, 1, 1, 2, 3]))
    sample.family_weights = {name: rng.choice(["0", "0.1", "7"]) for name in names[::3]}
    return sample


def read_plan(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["id"]: int(row["node"]) for row in csv.DictReader(file)}
