"""Finds the inputs and reads them, in Kinplace's entity order, for conversion to the peers' files.

Kinplace has accepted a file before it is read here, so nothing is checked twice.
"""

import csv
import gzip
import lzma
import shutil
from dataclasses import dataclass
from pathlib import Path

FORMATS = (".csv", ".graph", ".hgr")
COMPRESSIONS = (".gz", ".xz")


@dataclass(slots=True)
class Family:
    parent: int | None
    children: list[int]
    weight: float = 1


@dataclass
class Hierarchy:
    weights: list[float]
    families: list[Family]


def plain_name(path: Path) -> Path:
    return Path(path.stem if path.suffix in COMPRESSIONS else path.name)


def find_inputs(paths: list[Path]) -> list[Path]:
    found = []
    for path in paths:
        candidates = sorted(path.iterdir()) if path.is_dir() else [path]
        usable = [p for p in candidates if p.is_file() and plain_name(p).suffix in FORMATS]
        if not usable:
            raise ValueError(f"{path} is no file that ends in {', '.join(FORMATS)}, and holds none")
        found += usable
    names = [plain_name(path).stem for path in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two inputs are named {twice[0]}; leave one out")
    return found


def copy_uncompressed(path: Path, folder: Path) -> Path:
    """No tool's time should include decompression."""
    target = folder / plain_name(path)
    if path.suffix not in COMPRESSIONS:
        return shutil.copyfile(path, target)
    with gzip.open(path) if path.suffix == ".gz" else lzma.open(path) as source:
        target.write_bytes(source.read())
    return target


def read_csv(path: Path) -> Hierarchy:
    weights: dict[str, float] = {}
    family_weights: dict[str, float] = {}
    children: dict[str, list[str]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, skipinitialspace=True)
        if not {"id", "parent"} <= set(rows.fieldnames or ()):
            raise ValueError(f"{path.name}: the benchmark needs commas and a lower-case header")
        no_weight = 0 if "weight" in (rows.fieldnames or ()) else 1
        for row in rows:
            name = row["id"].strip()
            weights[name] = float(row.get("weight") or weights.get(name, no_weight))
            if row.get("family_weight"):
                family_weights[name] = float(row["family_weight"])
            if (parent := (row["parent"] or "").strip()) not in ("", name):
                children.setdefault(parent, []).append(name)
    weights.pop("", None)  # rows of empty cells
    for parent in children:
        weights.setdefault(parent, no_weight)
    index = {name: at for at, name in enumerate(weights)}
    families = [
        Family(index[name], sorted({index[c] for c in members}), family_weights.get(name, 1))
        for name, members in children.items()
    ]
    return Hierarchy(list(weights.values()), families)


def read_words(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig") as file:
        return [line.split() for line in file if not line.lstrip().startswith("%")]


def layout(header: list[str]) -> tuple[bool, bool, bool]:
    """Whether there are vertex sizes, vertex weights, and edge or net weights."""
    code = int(header[2]) if len(header) > 2 else 0
    return code >= 100, code // 10 % 10 == 1, code % 10 == 1


def has_several_weights(path: Path) -> bool:
    """Whether it is a METIS graph whose header gives an ncon above 1."""
    header = read_words(path)[0] if path.suffix == ".graph" else []
    return len(header) > 3 and int(header[3]) > 1


def read_hmetis(path: Path) -> Hierarchy:
    header, *lines = filter(None, read_words(path))
    nets, vertices = int(header[0]), int(header[1])
    _, has_vertex_weights, has_net_weights = layout(header)
    families = []
    for words in lines[:nets]:
        weight = float(words.pop(0)) if has_net_weights else 1
        families.append(Family(None, sorted({int(word) - 1 for word in words}), weight))
    weights = [float(words[0]) for words in lines[nets:]]
    return Hierarchy(weights if has_vertex_weights else [1] * vertices, families)


def read_metis(path: Path) -> Hierarchy:
    header, *lines = read_words(path)
    has_sizes, has_vertex_weights, has_edge_weights = layout(header)
    hierarchy = Hierarchy([], [])
    for vertex, line in enumerate(lines[: int(header[0])]):
        words = iter(line[has_sizes:])
        hierarchy.weights.append(float(next(words)) if has_vertex_weights else 1)
        for word in words:
            weight = float(next(words)) if has_edge_weights else 1
            if vertex < int(word) - 1:
                hierarchy.families.append(Family(None, [vertex, int(word) - 1], weight))
    return hierarchy


def read_hierarchy(path: Path) -> Hierarchy:
    return {".csv": read_csv, ".graph": read_metis, ".hgr": read_hmetis}[path.suffix](path)
