"""Errors and warnings."""

import warnings
from collections.abc import Callable
from inspect import currentframe
from typing import TypeVar

_Result = TypeVar("_Result")
_OWN_PACKAGES = (__package__, f"{__package__}._foreign")


class Error(Exception):
    """The base of Kinplace's errors."""


class InputError(Error, ValueError):
    """An argument or a file that cannot be used as given, an output path included."""


class OutputError(Error, OSError):
    """Writing failed part of the way. An older file of that name is untouched."""


class ConflictError(Error):
    """No plan was found that meets the hard constraints. `proved` says that none exists."""

    def __init__(self, message: str, proved: bool = False) -> None:
        super().__init__(message)
        self.proved = proved


class InputWarning(UserWarning):
    """Input that may not mean what was intended, such as a column that is ignored."""


class PlanWarning(UserWarning):
    """A plan misses its limits, or a checked one breaks a hard constraint."""


def warn(message: str, category: type[Warning] = InputWarning) -> None:
    """Warns at the line that called into the package."""
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__package__") in _OWN_PACKAGES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def with_warnings(read: Callable[[list[str]], _Result]) -> _Result:
    """Calls `read` and issues the warnings that it lists, even if it fails: they may say why."""
    messages: list[str] = []
    try:
        return read(messages)
    finally:
        for message in messages:
            warn(message)
