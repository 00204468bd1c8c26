"""Places hierarchies on compute nodes so that siblings stay together, and sums exactly.

>>> import kinplace
>>> plan = kinplace.plan([("a", "x"), ("b", "x"), ("c", "y"), ("d", "y")], 2)
>>> plan["a"] == plan["b"], plan.score.splits
(True, 0)
"""

from . import _core
from ._constraints import Constraints
from ._errors import ConflictError, Error, InputError, InputWarning, OutputError, PlanWarning
from ._hierarchy import Hierarchy
from ._machine import Machine, Node
from ._plan import Balance, Plan, Score
from ._planning import check, plan
from ._sums import reduce, sum

__version__ = _core.version
__all__ = [
    "Balance",
    "ConflictError",
    "Constraints",
    "Error",
    "Hierarchy",
    "InputError",
    "InputWarning",
    "Machine",
    "Node",
    "OutputError",
    "Plan",
    "PlanWarning",
    "Score",
    "check",
    "plan",
    "reduce",
    "sum",
]

# Tracebacks and pickles then have the names that users know, which outlast a move between files.
for _type in (Error, ConflictError, InputError, OutputError, Hierarchy, Machine, Plan):
    _type.__module__ = __name__
