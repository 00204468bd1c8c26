"""The data frames of pandas. They go through the CSV reader, so that both mean the same."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .. import _core
from .._arguments import Reading
from .._errors import InputError, warn
from .._ids import Id, Positions, as_id, is_missing


def read_frame(frame: Any, reading: Reading) -> tuple[_core.Hierarchy, Positions]:
    if not hasattr(frame, "itertuples"):
        raise InputError(f"this {type(frame).__name__} is no data frame of pandas")
    if frame.index.name == reading.id_column and reading.id_column not in frame.columns:
        frame = frame.reset_index()
    for option, title in (("parent", reading.parent_column), ("id", reading.id_column)):
        if list(frame.columns).count(title) != 1:
            raise InputError(
                f"the frame needs one column {title!r}, and has {list(frame.columns)}; "
                f"name another with Hierarchy.from_frame(frame, {option}_column=...)"
            )
    given: dict[str, Id] = {}
    parents = [_parent_cells(value, given) for value in frame[reading.parent_column].tolist()]
    ids = [_cell(value, given) for value in frame[reading.id_column].tolist()]
    # Each link gets a row of its own, as the text of a list cannot hold every id.
    rows = [row for row, cells in enumerate(parents) for _ in cells]
    columns = {
        reading.parent_column: [cell for cells in parents for cell in cells],
        reading.id_column: [ids[row] for row in rows],
    }
    hierarchy = _read_as_csv(frame.iloc[rows].assign(**columns), reading)
    return hierarchy, Positions([given.get(name, name) for name in hierarchy.names()])


def _parent_cells(value: Any, given: dict[str, Id]) -> list[str]:
    """Returns a cell for each parent in an id or a list of ids, or an empty cell for a root."""
    listed = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return [cell for id_ in listed if (cell := _cell(id_, given))] or [""]


def _cell(value: Any, given: dict[str, Id]) -> str:
    """Returns the text of an id, and notes in `given` the id of that text."""
    if is_missing(value):
        return ""
    id_ = as_id(value)
    given[str(id_)] = id_
    return str(id_)


def _read_as_csv(frame: Any, reading: Reading) -> _core.Hierarchy:
    with TemporaryDirectory() as folder:
        path = Path(folder, "frame")
        frame.to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC)
        warnings: list[str] = []
        try:
            return _core.Hierarchy.read(path, reading, 0, warnings)
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
        finally:
            for warning in warnings:
                warn(warning.replace(str(path), path.name))
