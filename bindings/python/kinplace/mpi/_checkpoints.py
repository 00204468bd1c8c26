"""Checkpoints, which hold a distribution, its fields and small values in one file."""

import ast
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from mpi4py import MPI
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import ArrayLike, NDArray

from .. import _mpi
from .._arguments import Path
from .._errors import InputError
from ._distribution import Distribution
from ._fields import matrix, rows
from ._ranks import Ranks


class Checkpoint(NamedTuple):
    """What read_checkpoint restores. The fields have no rows for ghosts."""

    distribution: Distribution
    fields: dict[str, NDArray[Any]]
    values: dict[str, Any]


def _file_name(path: Path) -> str:
    if not isinstance(path, str | os.PathLike) or b"\0" in os.fsencode(path):
        raise InputError(f"path is {path!r}; give a file name")
    return os.fsdecode(path)


def _describe(fields: Mapping[str, NDArray[Any]], values: Mapping[str, Any]) -> str:
    """Returns the text that is saved beside the fields: their types, and the values."""
    if not all(isinstance(name, str) and name.isprintable() for name in fields):
        raise InputError(f"the fields have the names {list(fields)}; give printable strings")
    types = {name: (repr(dtype_to_descr(f.dtype)), f.shape[1:]) for name, f in fields.items()}
    try:
        text = json.dumps({"fields": types, "values": dict(values)}, default=np.generic.item)
    except (TypeError, ValueError) as error:
        raise InputError(f"values cannot be saved as JSON: {error}") from None
    if len(text) >= 2**16:
        raise InputError(f"values take {len(text)} bytes, and must fit in 64 KiB; use a field")
    return text


def write_checkpoint(
    distribution: Distribution,
    path: Path,
    fields: Mapping[str, ArrayLike],
    values: Mapping[str, Any] | None = None,
) -> None:
    """Saves the entities, their links and fields, and rank 0's `values`, which JSON must take.

    An older file stays whole until the new one is complete.
    """
    with distribution._ranks.agreed("write_checkpoint") as same:
        name = _file_name(path)
        arrays = {key: rows(f"the field {key!r}", fields[key]) for key in sorted(fields)}
        same.append(_describe(arrays, {}))
        text = _describe(arrays, values or {})
    text = distribution._ranks.comm.bcast(text)
    views = [(key, matrix(field)) for key, field in arrays.items()]
    _mpi.write_checkpoint(distribution._native, name, views, text)


def read_checkpoint(comm: MPI.Intracomm, path: Path) -> Checkpoint:
    """Restores a checkpoint on any number of ranks, each with an even range of the entities."""
    ranks = Ranks(comm)
    with ranks.agreed("read_checkpoint"):
        name = _file_name(path)
    reader = _mpi.CheckpointReader.open(comm.py2f(), name)
    contents = json.loads(reader.text())
    distribution = Distribution._of(ranks, reader.distribution())
    fields = {}
    for key, (descr, row_shape) in contents["fields"].items():
        with ranks.agreed("read_checkpoint"):
            dtype = descr_to_dtype(ast.literal_eval(descr))
            fields[key] = rows(
                f"the field {key!r}", np.zeros((len(distribution), *row_shape), dtype)
            )
        reader.read(key, distribution._native, matrix(fields[key]))
    return Checkpoint(distribution, fields, contents["values"])
