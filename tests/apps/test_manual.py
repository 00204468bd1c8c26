"""The manual's commands run, its snippets compile, and its links lead somewhere. manual/ has what
they take for granted. tests/python runs the Python examples."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from manual_pages import PAGES, ROOT, anchors, blocks, prose
from sanitized import IS_SANITIZED

GIVEN = Path(__file__).with_name("manual")
# What builds, installs or measures. .ci/run does the first two, and benchmarks take hours.
NOT_RUN = re.compile(
    r"(\w+=\S+ )*(sudo|pip|cmake|export|mpicxx|spack) |.*(scripts/(?!wordnet)|benchmarks/)"
)
HEADERS = ["partition", "kernels", "runtime", "bindings/c"]
INCLUDES = [f"-I{ROOT / folder}/include" for folder in HEADERS]
TUTORIAL = ROOT / "docs/getting-started.md"
WORDNET = Path("/usr/share/wordnet/data.noun")


def commands_of(page):
    return [pair for block in blocks("sh", "console", pages=[page]) for pair in block.commands()]


def compared_parts(page, lines):
    """The tutorial explains its figures, so its lines must match whole. On other pages, which show
    times and sizes, only the first word of each line must."""
    lines = [line for line in lines if line.strip() and line != "..."]
    return lines if page == TUTORIAL else [line.split()[0] for line in lines]


def install(run, bin_dir):
    """Installs the build into the test's folder, and returns the folder of its pkg-config files."""
    if IS_SANITIZED or not shutil.which("pkg-config"):
        pytest.skip("the rest needs pkg-config, and a build that can be installed")
    run("cmake", "--install", bin_dir.parent, "--prefix", Path("installed").resolve())
    return str(next(Path.cwd().glob("installed/**/pkgconfig")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run(page, run, bin_dir, mpi_environment):
    shutil.copytree(GIVEN / "files", ".", dirs_exist_ok=True)
    for name, target in {"data": ROOT / "data", "scripts": ROOT / "scripts"}.items():
        Path(name).symlink_to(target)
    Path("build").symlink_to(bin_dir.parent)
    for block in blocks("cpp", pages=[page]):
        if block.file_name:
            Path(block.file_name).write_text(block.text)
    folders = [bin_dir, Path.cwd(), Path(sys.executable).parent, os.environ["PATH"]]
    env = mpi_environment | {"PATH": ":".join(map(str, folders))}
    earlier = [f"source '{GIVEN}/cluster.sh'"]
    for command, shown in commands_of(page):
        if "wordnet" in command and not WORDNET.exists():
            pytest.skip("the rest needs Debian's wordnet-base")
        if command.startswith("gpmetis") and not shutil.which("gpmetis"):
            pytest.skip("the rest needs Debian's metis")
        if command.startswith("LD_PRELOAD") and IS_SANITIZED:
            pytest.skip("the rest preloads a library, but a sanitizer must be loaded first")
        if command.startswith("g++"):
            env["PKG_CONFIG_PATH"] = install(run, bin_dir)
        if re.fullmatch(r'\w+=".*"', command):
            earlier.append(command)
        elif not NOT_RUN.match(command):
            fails = any(": error: " in line for line in shown)
            script = "\n".join([*earlier, command])
            outcome = run("bash", "-c", script, env=env, code=2 if fails else 0)
            printed = iter(
                compared_parts(page, (outcome.err if fails else outcome.out).splitlines())
            )
            expected = compared_parts(page, shown[:1] if fails else shown)
            assert all(part in printed for part in expected), f"{command}\n{outcome.out}"


def test_commands_that_are_not_run_name_real_scripts_and_flags():
    commands = [text for page in PAGES for text, _ in commands_of(page) if NOT_RUN.match(text)]
    own_parts = [command.partition(" mpirun ")[0] for command in commands]
    calls = [re.search(r"\b((?:scripts|apps)/\S+)([^#]*)", command) for command in own_parts]
    assert any(calls)
    for name, arguments in (call.groups() for call in calls if call):
        path = ROOT / name
        source = (path / "__main__.py" if path.is_dir() else path).read_text()
        for flag in re.findall(r"(?<= )--[a-z-]+", arguments):
            assert flag in source, f"{name} has no {flag}"


def joined(language, head):
    """The snippets as functions of one file, with the manual's own line numbers."""
    snippets = [block for block in blocks(language) if not block.file_name]
    assert snippets
    return "".join(
        f'{head.format(number)}\n#line {block.line} "{block.page}"\n{block.text}}}\n'
        for number, block in enumerate(snippets)
    )


def test_cpp_snippets_compile(run, write):
    source = write("snippets.cpp", joined("cpp", "void snippet{}() {{"))
    given = ["-include", GIVEN / "given.hpp"]
    run("mpicxx", "-std=c++20", "-fsyntax-only", "-DOMPI_SKIP_MPICXX", *INCLUDES, *given, source)


def test_c_snippets_compile(run, write):
    source = write("snippets.c", joined("c", "void snippet{}(void) {{"))
    given = ["-include", GIVEN / "given.h"]
    run("mpicc", "-std=c99", "-fsyntax-only", "-Werror", *INCLUDES, *given, source)


def test_fortran_snippets_compile(run, write, bin_dir):
    module = next((bin_dir.parent / "bindings").rglob("kinplace.mod"), None)
    if module is None:
        pytest.skip("the Fortran module was not built")
    (snippet,) = blocks("fortran")
    given = (GIVEN / "given.f90").read_text()
    source = write("snippet.f90", f"{given}program snippet\nuse given\n{snippet.text}end program\n")
    run("mpifort", "-fsyntax-only", "-fimplicit-none", f"-I{module.parent}", source)


def test_sample_files_open(kinplace, write):
    samples = [b for b in blocks("csv", "dot") if b.text.startswith(("id,parent", "digraph"))]
    machines = [block for block in blocks("csv") if block.text.startswith("node,")]
    assert samples and machines
    for block in samples:
        source = write(f"sample.{block.language}", block.text)
        kinplace("convert", source, "-o", "copy.graphml")
    for block in machines:
        outcome = kinplace("plan", ROOT / "data/plant.csv", "--machine", write("m.csv", block.text))
        assert outcome.err == ""


@pytest.mark.parametrize("page", [*PAGES, ROOT / "data/README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
