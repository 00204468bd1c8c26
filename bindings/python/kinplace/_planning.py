"""Making and checking plans."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, Literal, TypeAlias, get_args

from . import _core
from ._arguments import Path, choice, real, whole
from ._constraints import Constraints
from ._errors import InputError, PlanWarning, warn, with_warnings
from ._hierarchy import Hierarchy, HierarchyLike, as_hierarchy
from ._machine import Machine, MachineLike, as_machine
from ._placements import Placement, nodes_to_check, old_nodes
from ._plan import Plan, Score, score_of

# The values are in the order of the C++ enumerations.
Objective: TypeAlias = Literal["siblings", "traffic"]
Effort: TypeAlias = Literal["fast", "default", "best"]
AllConstraints: TypeAlias = Mapping[Any, Constraints] | Path


def plan(
    hierarchy: HierarchyLike,
    machine: MachineLike,
    *,
    constraints: AllConstraints | None = None,
    objective: Objective = "siblings",
    imbalance: float = 0.03,
    min_load: float = 0,
    connected: bool = False,
    effort: Effort = "default",
    seed: int = 0,
    threads: int = 0,
    old: Placement | None = None,
    max_moved: float = 1,
) -> Plan:
    """Places every entity, as `kinplace plan` does. The same arguments give the same plan.

    `hierarchy` may also be links, a file, a sparse matrix, a NetworkX graph or a data frame, and
    `machine` a count, nodes or a file. `constraints` add to the hierarchy's own. With an `old` plan
    few entities move, and never more than the fraction `max_moved` of the weight. 0 `threads` use
    every core.

    Raises ConflictError if the hard constraints cannot be met, and gives a PlanWarning if the
    limits, `min_load` or `connected` are missed.
    """
    if old is None and max_moved != 1:
        raise InputError("max_moved needs an old plan; give `old` too")
    goal = _goal(objective, imbalance, min_load, connected)
    search = choice("effort", effort, get_args(Effort)), whole("seed", seed, bits=64)
    hierarchy, machine = as_hierarchy(hierarchy), as_machine(machine)
    bound = _constrained(hierarchy, machine, constraints)
    problem = _core.Problem(bound, machine._core, *goal, *search, whole("threads", threads))

    if old is None:
        node_of, moved_weight = problem.plan(), None
    else:
        before = old_nodes(old, hierarchy, machine, problem)
        node_of = problem.replan(before, real("max_moved", max_moved))
        moved_weight = problem.moved_weight(before, node_of)
    node_of.flags.writeable = False
    score = _warned(problem.score(node_of))
    return Plan(hierarchy, machine, node_of, score, moved_weight, problem)


def check(
    hierarchy: HierarchyLike,
    plan: Placement,
    machine: MachineLike,
    *,
    constraints: AllConstraints | None = None,
    objective: Objective = "siblings",
    imbalance: float = 0.03,
    min_load: float = 0,
    connected: bool = False,
    effort: Effort = "default",
    threads: int = 0,
) -> Score:
    """Scores any plan, as `kinplace check` does.

    `plan` may be a Plan, a mapping from ids to nodes' numbers or names, an array of numbers in the
    order of `hierarchy.ids`, or a file. A missed limit or broken constraint gives a PlanWarning.
    The effort "best" gives a better lower bound where families overlap.
    """
    goal = _goal(objective, imbalance, min_load, connected)
    hierarchy, machine = as_hierarchy(hierarchy), as_machine(machine)
    bound = _constrained(hierarchy, machine, constraints)
    search = choice("effort", effort, get_args(Effort)), 0
    problem = _core.Problem(bound, machine._core, *goal, *search, whole("threads", threads))
    return _warned(problem.score(nodes_to_check(plan, hierarchy, machine, problem)))


def _goal(
    objective: Objective, imbalance: float, min_load: float, connected: bool
) -> tuple[int, float, float, bool]:
    index = choice("objective", objective, get_args(Objective))
    return index, real("imbalance", imbalance), real("min_load", min_load), bool(connected)


def _constrained(
    hierarchy: Hierarchy, machine: Machine, constraints: AllConstraints | None
) -> _core.Hierarchy:
    if constraints is None:
        return hierarchy._core
    if isinstance(constraints, str | PathLike):
        return with_warnings(
            lambda found: hierarchy._core.read_constraints(constraints, hierarchy._reading, found)
        )
    rows = []
    for id_, rule in constraints.items():
        if not isinstance(rule, Constraints):
            raise InputError(f"the constraints of {id_!r} are {rule!r}; give kinplace.Constraints")
        pin = rule.pin
        if isinstance(pin, int):
            if pin >= len(machine):
                raise InputError(f"{id_!r} is pinned to node {pin} of {len(machine)}, from 0")
            pin = machine.nodes[pin].name
        entity = hierarchy._positions.require("a constraint", id_)
        marks = tuple(rule.together), tuple(rule.apart), tuple(rule.needs)
        rows.append((entity, rule.memory, pin or "", *marks))
    return hierarchy._core.constrained(rows)


def _warned(fields: dict[str, Any]) -> Score:
    score = score_of(fields)
    if not score.balanced:
        warn(f"the plan misses its limits: {score.imbalance_cause}", PlanWarning)
    if score.disconnection:
        warn(score.disconnection, PlanWarning)
    if score.broken_constraint:
        warn(f"the plan breaks a hard constraint: {score.broken_constraint}", PlanWarning)
    return score
