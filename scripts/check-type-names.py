#!/usr/bin/env python3
"""Fails if two of the given C++ files define a type of the same name in the same namespace.

The libraries share kinplace::detail. No compiler sees such a pair, and the linker would silently
give one type the other's inline functions.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

OPENING = re.compile(r"namespace ?([\w:]*) \{$")
DECLARATION = re.compile(r"(?:struct|class) \w+;")
DEFINITION = re.compile(r"(?:struct|class|enum class|enum) (?:\[\[\w+]] )?(\w+) [^;]*\{")


def shared_types(path: Path) -> Iterator[str]:
    """The full names of its types that are outside unnamed namespaces."""
    namespaces: list[str] = []
    for before, line in pairwise(["", *path.read_text(encoding="utf-8").splitlines()]):
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace") or (line == "}" and DECLARATION.match(before)):
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, definition[1]])


def main() -> None:
    files_of: defaultdict[str, set[str]] = defaultdict(set)
    for file in sys.argv[1:]:
        for name in shared_types(Path(file)):
            files_of[name].add(file)
    clashes = [f"{name}: {sorted(files)}" for name, files in files_of.items() if len(files) > 1]
    if clashes:
        sys.exit("\n".join(["These types are defined twice; rename one of each:", *clashes]))


if __name__ == "__main__":
    main()
