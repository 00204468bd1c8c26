"""Sweeps up and down a hierarchy."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _mpi
from .._arguments import choice, indices
from .._errors import InputError
from ._distribution import Distribution
from ._fields import Combination, doubles, in_place, layout, operation
from ._ranks import Ranks

Rows: TypeAlias = NDArray[np.int32]
Reals: TypeAlias = NDArray[np.float64]
OnReady: TypeAlias = Callable[[Rows, Reals], ArrayLike | None]
By: TypeAlias = Literal["parent", "child"] | ArrayLike


def _times(matrices: ArrayLike | None, by: By | None) -> tuple[int, Reals, Rows] | None:
    """Returns the number of a LinkMatrices::Choice, the matrices, and the choices from a table."""
    if matrices is None:
        if by is not None:
            raise InputError("`by` chooses among matrices; give `matrices` too")
        return None
    stack, no_choices = doubles("matrices", matrices), np.zeros(0, np.int32)
    if stack.ndim != (2 if by is None else 3):
        raise InputError(
            f"matrices has the shape {stack.shape}; give one matrix, or a stack of them and `by`"
        )
    if by is None:
        return 0, stack[np.newaxis], no_choices
    if isinstance(by, str):
        return 1 + choice("by", by, ("parent", "child")), stack, no_choices
    return 3, stack, indices("by", by, 0, len(stack))


def _factors(scalars: ArrayLike | None) -> Reals | None:
    found = None if scalars is None else doubles("scalars", scalars)
    if found is not None and found.ndim != 1:
        raise InputError(f"scalars has the shape {found.shape}; give a number for each parent link")
    return found


class _Batches:
    """Calls the user's function on a batch. If that fails, it keeps the error and returns None."""

    def __init__(self, function: OnReady, row_shape: tuple[int, ...]) -> None:
        self._function, self._row_shape = function, row_shape
        self.error: BaseException | None = None

    def __call__(self, rows: Rows, flat: Reals) -> Reals | None:
        Ranks.is_in_sweep = True
        try:
            values = flat.reshape(len(rows), *self._row_shape)
            if (result := self._function(rows, values)) is not None:
                values[...] = result
        except BaseException as error:
            self.error = error
            return None
        finally:
            Ranks.is_in_sweep = False
        return flat


class Sweep:
    """The order of work for sweeps over a Distribution. Keep it until the distribution changes."""

    def __init__(self, distribution: Distribution) -> None:
        self._ranks = distribution._ranks
        with self._ranks.agreed("Sweep"):
            pass
        self._native = _mpi.Sweep(distribution._native)

    def up(
        self,
        field: Reals,
        *,
        matrices: ArrayLike | None = None,
        by: By | None = None,
        scalars: ArrayLike | None = None,
        op: Combination = "sum",
        on_ready: OnReady | None = None,
    ) -> None:
        """Adds `scalar * (row @ matrix)` of each child's finished row to its parent's, in place.

        `matrices` is one matrix, or a stack: `by="parent"` has one for each of `families`,
        `by="child"` one for each of `entities`, or `by` lists each link's place in the stack. That
        list and `scalars` follow `parent_links`.

        `on_ready(rows, values)` gets batches of entities whose sums are complete, and changes
        `values` or returns new ones. It must treat each row alone, and must not communicate. If it
        raises on one rank, all do, and the field is unchanged.
        """
        self._run("up", field, matrices, by, scalars, op, on_ready)

    def down(
        self,
        field: Reals,
        *,
        matrices: ArrayLike | None = None,
        by: By | None = None,
        scalars: ArrayLike | None = None,
        op: Combination = "sum",
        on_ready: OnReady | None = None,
    ) -> None:
        """Adds each parent's finished row to its children's, in place, with the options of `up`."""
        self._run("down", field, matrices, by, scalars, op, on_ready)

    def _run(
        self,
        call: str,
        field: Reals,
        matrices: ArrayLike | None,
        by: By | None,
        scalars: ArrayLike | None,
        op: Combination,
        on_ready: OnReady | None,
    ) -> None:
        with self._ranks.agreed(call) as same:
            view = in_place("field", field, (np.dtype(np.float64),))
            options = operation(op, Combination), _times(matrices, by), _factors(scalars)
            batches = None if on_ready is None else _Batches(on_ready, field.shape[1:])
            same += layout(field), op
        try:
            self._native.run(call == "up", view, *options, batches)
        except RuntimeError:
            # The library has stopped all ranks, but has not carried the Python exception to them.
            with self._ranks.agreed("on_ready"):
                if batches is not None and batches.error is not None:
                    raise batches.error from batches.error.__cause__
            raise
