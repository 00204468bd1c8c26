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
    given: dict[str, Id] = {}
    cells = {}
    for option, title in (("parent", reading.parent_column), ("id", reading.id_column)):
        if list(frame.columns).count(title) != 1:
            raise InputError(
                f"the frame needs one column {title!r}, and has {list(frame.columns)}; "
                f"name another with Hierarchy.from_frame(frame, {option}_column=...)"
            )
        cells[title] = [_cell(value, given) for value in frame[title].tolist()]
    hierarchy = _read_as_csv(frame.assign(**cells), reading)
    return hierarchy, Positions([given.get(name, name) for name in hierarchy.names()])


def _cell(value: Any, given: dict[str, Id]) -> str:
    """Returns the text of an id or a list of ids, and notes in `given` the id of each text."""
    if isinstance(value, list | tuple | np.ndarray):
        return str([_cell(id_, given) for id_ in value]) if len(value) else ""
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
