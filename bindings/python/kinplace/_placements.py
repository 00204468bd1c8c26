"""Turns a plan in any form into an array of nodes for the current hierarchy and machine."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Path, indices, whole
from ._errors import InputError, warn, with_warnings
from ._hierarchy import Hierarchy
from ._machine import Machine
from ._plan import Plan

Placement: TypeAlias = Plan | Mapping[Any, int | str] | ArrayLike | Path


def nodes_to_check(
    given: Placement, hierarchy: Hierarchy, machine: Machine, problem: _core.Problem
) -> NDArray[np.int32]:
    if isinstance(given, str | PathLike):
        return with_warnings(
            lambda warnings: problem.read_plan(given, hierarchy._reading, warnings)
        )
    if not isinstance(given, Mapping):
        hierarchy._require_order("plan", given)
        return indices("plan", given, 0, len(machine))
    node_of, strangers = _match(given, hierarchy, machine)
    if strangers:
        raise InputError(f"the plan names {strangers[0]!r}, which is no entity of the hierarchy")
    if (node_of < 0).any():
        first = int(np.argmax(node_of < 0))
        fault = "has no node" if node_of[first] == _core.new_entity else "is on an unknown node"
        raise InputError(
            f"{hierarchy.ids[first]!r} {fault}; the plan is for another hierarchy or machine"
        )
    return node_of


def old_nodes(
    given: Placement, hierarchy: Hierarchy, machine: Machine, problem: _core.Problem
) -> NDArray[np.int32]:
    if isinstance(given, str | PathLike):
        return with_warnings(
            lambda warnings: problem.read_old_plan(given, hierarchy._reading, warnings)
        )
    if isinstance(given, Mapping):
        node_of, _ = _match(given, hierarchy, machine)
    else:
        hierarchy._require_order("old", given)
        node_of = indices("old", given, _core.new_entity, 2**31)
        node_of[node_of >= len(machine)] = _core.lost_node
    if node_of.size and node_of.max() < 0:
        raise InputError(
            "the old plan has none of the entities on any of the nodes; "
            "name both as before, or plan afresh"
        )
    if lost := np.count_nonzero(node_of == _core.lost_node):
        warn(f"the old plan has {lost} of the entities on nodes that are gone, and they must move")
    return node_of


def _match(
    given: Mapping[Any, Any], hierarchy: Hierarchy, machine: Machine
) -> tuple[NDArray[np.int32], list[Any]]:
    """Returns each entity's node, new_entity or lost_node, and the ids that the hierarchy lacks."""
    number_of = {node.name: number for number, node in enumerate(machine.nodes)}

    def find(node: Any) -> int:
        if isinstance(node, str):
            # A host's only slot is "h", and the first of several is "h/0".
            renamed = node[:-2] if node.endswith("/0") else node + "/0"
            return number_of.get(node, number_of.get(renamed, _core.lost_node))
        number = whole("a node", node)
        return number if number < len(machine) else _core.lost_node

    if isinstance(given, Plan):
        today = np.array([find(node.name) for node in given.machine.nodes], np.int32)
        nodes = today[given.node_of]
        if given.hierarchy is hierarchy:
            return nodes, []
    else:
        nodes = np.array([find(node) for node in given.values()], np.int32)
    node_of = np.full(len(hierarchy), _core.new_entity, np.int32)
    strangers = []
    for id_, node in zip(given, nodes.tolist(), strict=True):
        if (position := hierarchy._positions.find(id_)) is None:
            strangers.append(id_)
        else:
            node_of[position] = node
    return node_of, strangers
