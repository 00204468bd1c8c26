"""Plans and sums with the installed package, whose types mypy checks here too."""

import kinplace
import numpy as np

plan = kinplace.plan("families.csv", 2, constraints={"x": kinplace.Constraints(pin=1)})
node: int = plan["x1"]
assert (node, plan["y1"]) == (1, 0)
assert kinplace.check([("x1", "x"), ("x2", "x")], [0, 1, 1], 2).splits == 1
total: float = kinplace.sum(np.array([1e100, 1, -1e100]))
assert total == 1
