"""The installed wheel brings its command, its libraries and their licences."""

import json
import re
import signal
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

COMMAND = Path(sys.executable).with_name("kinplace")
# Every host that takes a manylinux wheel has these.
MANYLINUX = r"(ld-linux.*|libc|libdl|libexpat|libgcc_s|libm|libpthread|librt|libstdc\+\+|libz)\.so"
OURS = {path.locate().resolve() for path in files("kinplace")}


def test_no_binary_loads_a_library_beyond_the_wheel_and_the_manylinux_set():
    binaries = [path for path in OURS if path.is_file() and path.read_bytes()[:4] == b"\x7fELF"]
    roots = [path for path in binaries if path.parent.name != "kinplace.libs"]
    assert len(roots) == 2
    listing = subprocess.run(["ldd", *roots], check=True, text=True, capture_output=True).stdout
    loaded = {Path(path).resolve() for path in re.findall(r"=> (\S+)", listing)}
    assert loaded & OURS == set(binaries) - set(roots)
    assert [path for path in loaded - OURS if not re.match(MANYLINUX, path.name)] == []


def test_each_bundled_library_has_its_licence():
    libraries = [path.name for path in OURS if path.parent.name == "kinplace.libs"]
    licences = [path.name for path in OURS if path.parent.name == "bundled"]
    assert libraries
    for library in libraries:
        stem = re.match("lib[a-z]{2,4}", library).group()
        assert any(name.startswith(stem) for name in licences), library
    assert {"Apache-2.0", "libcli11-dev.txt", "nanobind.txt"} <= set(licences)


def test_the_command_is_the_program(data, program):
    arguments = ["plan", data / "weather.csv", "--nodes", "3", "-o"]
    run = subprocess.run([COMMAND, *arguments, "a.csv", "--json"], check=True, capture_output=True)
    assert json.loads(run.stdout)["splits"] == program("kinplace", *arguments, "b.csv")["splits"]
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    assert subprocess.run([COMMAND, "plan", "absent.csv", "--nodes", "2"]).returncode == 2


def test_the_command_ends_quietly_if_its_reader_has_gone(data):
    words = [COMMAND, "plan", "-", "--nodes", "2"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write((data / "weather.csv").read_bytes())
    assert process.returncode == -signal.SIGPIPE
