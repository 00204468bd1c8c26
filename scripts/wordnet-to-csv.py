#!/usr/bin/env python3
"""Write WordNet's nouns as a hierarchy CSV, with a row for each "is a" link.

    scripts/wordnet-to-csv.py > wordnet.csv

An id is a synset's first word and its offset in the database, as in dog.02084071.
"""

import argparse
import csv
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

HYPERNYMS = ("@", "@i")  # is a kind of, is an instance of


class Synset(NamedTuple):
    name: str
    parents: list[str]  # offsets


def parse_synset(line: str) -> tuple[str, Synset]:
    """The format is that of wndb(5): offset, file, type, words, pointers, then "| gloss"."""
    offset, _, _, word_count, *rest = line.partition("|")[0].split()
    pointer_count, *pointers = rest[2 * int(word_count, 16) :]
    starts = range(0, 4 * int(pointer_count), 4)
    parents = [pointers[at + 1] for at in starts if pointers[at] in HYPERNYMS]
    return offset, Synset(f"{rest[0]}.{offset}", parents)


def read_synsets(lines: Iterable[str]) -> dict[str, Synset]:
    synsets = {}
    for number, line in enumerate(lines, 1):
        if line.startswith(" ") or not line.strip():  # the licence is indented
            continue
        try:
            offset, synset = parse_synset(line)
        except (IndexError, ValueError):
            raise ValueError(f"line {number} is no synset; give WordNet's data.noun") from None
        synsets[offset] = synset
    return synsets


def hierarchy_rows(synsets: dict[str, Synset]) -> list[tuple[str, str]]:
    rows = [("id", "parent")]
    for name, parents in synsets.values():
        if missing := [offset for offset in parents if offset not in synsets]:
            raise ValueError(f"{name} has the parent {missing[0]}, which the file lacks")
        rows += [(name, synsets[offset].name) for offset in parents] or [(name, "")]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    default = Path("/usr/share/wordnet/data.noun")
    parser.add_argument("data", nargs="?", type=Path, default=default, help=f"default: {default}")
    path = parser.parse_args().data
    try:
        with path.open(encoding="utf-8") as file:
            rows = hierarchy_rows(read_synsets(file))
    except OSError as error:
        parser.error(f"cannot read {path}: {error.strerror}; on Debian, install wordnet-base")
    except ValueError as error:
        parser.error(f"{path}: {error}")
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
