"""The README and the pages under docs/, taken apart."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str

    @property
    def file_name(self):
        """The name that a complete C++ program gives in its first line, or None for a snippet."""
        named = re.match(r"// (\w+\.cpp)\n", self.text)
        return named and named[1]

    def commands(self):
        """Pairs of a shell command and the lines that are shown as its output."""
        found = []
        for line in self.text.replace("\\\n", " ").splitlines():
            if self.language == "sh" or line.startswith("$ "):
                found.append((line.removeprefix("$ "), []))
            else:
                found[-1][1].append(line)
        return found


def blocks(*languages, pages=PAGES):
    for page in pages:
        text = page.read_text()
        for match in FENCE.finditer(text):
            if match[1] in languages:
                yield Block(page, text.count("\n", 0, match.start()) + 2, match[1], match[2])


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
