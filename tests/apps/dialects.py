"""Writes a table in one of the many ways in which people and their programs save it."""

import csv
import gzip
import io
import lzma
import unicodedata
from dataclasses import dataclass
from pathlib import Path

OTHER_NAMES = {
    "id": ["id", "name", "entity"],
    "parent": ["parent", "parent_id", "Parent ID", "parents"],
    "weight": ["weight", "load", "cost"],
    "memory": ["memory", "mem"],
}


@dataclass
class Dialect:
    """Every choice leaves the table unambiguous, given that a decimal number has two places."""

    random: object
    encoding: str = "utf-8"

    def save(self, stem, header, rows):
        """Writes the table, and returns the file's name."""
        pick, chance = self.random.choice, lambda odds: self.random.random() < odds
        delimiter = pick(",,;\t|")
        mark = pick(".," if delimiter in ";\t" else ".")
        case = pick([str, str, str.upper, str.title])
        form = pick(["NFC", "NFD"]) if self.encoding != "cp1252" else "NFC"
        padding = pick(["", "", " "])

        def cell(value):
            if isinstance(value, float):
                return f"{value:.2f}".replace(".", mark)
            return unicodedata.normalize(form, str(value))

        names = [case(pick(OTHER_NAMES.get(name, [name]))) for name in header]
        table = [names, *([cell(value) for value in row] for row in rows)]
        if chance(0.4):
            notes = ["", "checked", "see the list, page two", 'a "big" one', "one; two"]
            table = [[*table[0], "Remark"], *([*row, pick(notes)] for row in table[1:])]
        order = list(range(len(table[0])))
        if chance(0.5):
            self.random.shuffle(order)
        table = [[row[column] for column in order] for row in table]
        if chance(0.2):
            table = [[*row, ""] for row in table]
        blank = pick([[], [""] * len(table[0])])
        for _ in range(pick([0, 0, 3])):
            table.insert(self.random.randint(1, len(table)), blank)
        if chance(0.25):
            table[:0] = [["Inventory of the works", *blank[1:]], blank]
        if chance(0.5):
            quoting = csv.QUOTE_ALL
        else:
            quoting = csv.QUOTE_MINIMAL
            table = [[text and text + padding for text in row] for row in table]

        text, ending = io.StringIO(), pick(["\n", "\r\n"])
        csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(
            table
        )
        content = text.getvalue().removesuffix(pick(["", ending]))
        data = (pick(["", "\ufeff"]) * (self.encoding == "utf-8") + content).encode(self.encoding)
        suffix, compress = pick(
            [("", bytes)] * 4 + [(".gz", gzip.compress), (".xz", lzma.compress)]
        )
        name = f"{stem}.{'tsv' if delimiter == chr(9) else 'csv'}{suffix}"
        Path(name).write_bytes(compress(data))
        return name
