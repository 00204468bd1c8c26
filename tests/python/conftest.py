"""These tests are of the installed package, so scripts/check-packages runs them, and not CTest.
KINPLACE_BIN names the folder of the programs that it is compared with."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    return ROOT / "data"


@pytest.fixture(scope="session")
def program():
    """program(name, *arguments) runs one of the programs, and returns its JSON."""
    folder = Path(os.environ.get("KINPLACE_BIN", ROOT / "build" / "bin")).resolve()

    def run(name, *arguments):
        words = [str(word) for word in (folder / name, *arguments, "--json")]
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    return run
