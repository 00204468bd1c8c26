"""Converts links given as pairs, mappings, arrays or data frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._foreign import constructor_for
from ._ids import Id, is_missing

Links: TypeAlias = Iterable[Sequence[Id | None]] | Mapping[Any, Id | None] | NDArray[Any]


def number_links(links: Any, number: Callable[[Any], int]) -> NDArray[np.int32]:
    """Returns (child, parent) rows of positions. It numbers all children before any parent."""
    children, parents = _columns(links)
    child_numbers = np.fromiter(map(number, children), np.int32, len(children))
    try:
        distinct = dict.fromkeys(parents)
    except TypeError as error:
        raise InputError(f"a parent is no id ({error}); give a pair for each parent") from None
    if -1 in distinct and -1 not in children:
        raise InputError(
            "the parent -1 may be an entity or mean none; "
            "give None as the parent of a root, or add the link (-1, None)"
        )
    number_of = {up: -1 if is_missing(up) else number(up) for up in distinct}
    parent_numbers = np.fromiter(map(number_of.__getitem__, parents), np.int32, len(parents))
    rows: NDArray[np.int32] = np.column_stack([child_numbers, parent_numbers])[parent_numbers >= 0]
    return rows


def id_tuple(what: str, given: Any) -> tuple[Any, ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{what} is {given!r}; give a tuple or a list of ids")
    return tuple(given)


def _columns(links: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(links, str | PathLike) or not isinstance(links, Iterable):
        raise InputError(f"{links!r} is no list of links; Hierarchy.read takes a file's name")
    if constructor := constructor_for(links):
        raise InputError(
            f"this {type(links).__name__} is no list of (child, parent) links; "
            f"use Hierarchy.{constructor}"
        )
    if isinstance(links, Mapping) and not isinstance(links, Set):  # NetworkX's edges are both
        return list(links), list(links.values())
    if hasattr(links, "__array__"):
        # Convert to objects first, or pandas would turn an int column beside floats into floats.
        table = np.asarray(links.astype(object) if hasattr(links, "astype") else links, object)
        if table.size and table.shape[1:] != (2,):
            raise InputError(
                f"links have the shape {table.shape}; give rows of child and parent, "
                "or use Hierarchy.from_parents"
            )
        children, parents = table.reshape(-1, 2).T.tolist()
        return children, parents
    pairs = [link if type(link) in (tuple, list) else id_tuple("a link", link) for link in links]
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f"a link is {pair!r}; give a child and its parent")
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
