"""The states that hierarchies, machines and plans are pickled as.

Pickles are stored data. A state holds only built-in types and those three classes, so it loads with
any NumPy. To change one, raise VERSION, keep reading the old one, and add a sample to tests/stored.
"""

import zlib
from typing import Any

from ._errors import InputError

VERSION = 1


def state(**fields: Any) -> dict[str, Any]:
    return {"version": VERSION, **fields}


def require_known(stored: dict[str, Any]) -> None:
    if stored["version"] != VERSION:
        raise InputError(
            f"this pickle has version {stored['version']}, and this Kinplace reads version "
            f"{VERSION}; upgrade Kinplace"
        )


def seal(arrays: bytes) -> tuple[bytes, int]:
    """Adds a checksum. The planner trusts these arrays, and damaged ones could crash it."""
    return arrays, zlib.crc32(arrays)


def unseal(sealed: tuple[bytes, int]) -> bytes:
    arrays, checksum = sealed
    if zlib.crc32(arrays) != checksum:
        raise InputError("this pickle is damaged, as its checksum shows; make it again")
    return arrays
