"""Listings of du, and how the format of any input is found."""

import gzip
import lzma
import os
import subprocess
from pathlib import Path

import pytest
from hierarchy_files import contents, refusal


@pytest.fixture
def sizes():
    """Makes two trees, and gives the size of everything in them."""
    Path("one/a folder/empty").mkdir(parents=True)
    Path("two").mkdir()
    files = ["one/a folder/tab\there", "one/ edges ", "one/total", "two/é"]
    for at, name in enumerate(files, 1):
        Path(name).write_bytes(b"x" * 1000 * at)
    return {name: 1000 * at for at, name in enumerate(files, 1)}


@pytest.mark.parametrize("flags", ["-ab", "-abc", "-ab0", "-abc0", "-ab --time"])
def test_du_of_real_folders(kinplace, write, sizes, flags):
    command = ["du", *flags.split(), "one", "two"]
    listing = subprocess.check_output(command, env={**os.environ, "LC_ALL": "C"})
    seen = contents(kinplace, write("listing", listing))
    folders = ["one", "two", "one/a folder", "one/a folder/empty"]
    assert sorted(seen.names) == sorted([*sizes, *folders])
    assert {name: seen.weights[name] for name in sizes} == sizes
    # Newer versions of du give a folder no apparent size.
    assert all(seen.weights[name] in (0, Path(name).stat().st_size) for name in folders)
    assert seen.links == {f"{Path(name).parent}>{name}" for name in seen.names if "/" in name}


@pytest.mark.parametrize(
    ("text", "weights", "links"),
    [
        ("4\t/a/b\n9\t/a\n10\t/\n", {"/a/b": 4, "/a": 5, "/": 1}, {"/a>/a/b", "/>/a"}),
        ("9\ttotal\r\n9\ts/\r\n4\ts/x/y\r\n", {"s/": 5, "s/x/y": 4}, {"s/>s/x/y"}),
        ("4\td/a  \n5\td   \n", {"d/a": 4, "d": 1}, {"d>d/a"}),
        ("4\ta\n90\ttotal\n", {"a": 4, "total": 90}, set()),
        ("4\ttotal/a\n6\ttotal\n6\ttotal\n", {"total/a": 4, "total": 2}, {"total>total/a"}),
        ("1\t..\n2\t../..\n", {"..": 1, "../..": 2}, set()),
        ("512\t./a\n1,5K\t.\n", {"./a": 512, ".": 1024}, {".>./a"}),
        ("4.1k\t./a\n1.0M\t.\n", {"./a": 4100, ".": 995_900}, {".>./a"}),
        (" 12K   ./a b\n  0B   .\n", {"./a b": 12288, ".": 0}, {".>./a b"}),
        ("4\t./a\nb\0" + "5\t.\0", {"./a\nb": 4, ".": 1}, {".>./a\nb"}),
    ],
)
def test_du_variants(kinplace, write, text, weights, links):
    seen = contents(kinplace, write("l.du", text))
    assert (seen.weights, seen.links) == (weights, links)


def test_du_refuses_a_folder_smaller_than_rounding_explains(kinplace, write):
    assert contents(kinplace, write("l.du", "1\td/a\n1\td/b\n1\td\n")).warnings == ""
    assert "l.du:2: 'd' is smaller" in refusal(kinplace, write("l.du", "9\td/a\n4\td\n"))
    assert contents(kinplace, "l.du", "--literal").weights == {"d/a": 9, "d": 4}


def test_du_refuses_a_total_in_another_language(kinplace, write):
    assert "l.du:3: 'Summe' may be" in refusal(kinplace, write("l.du", "1\td/a\n5\td\n5\tSumme\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", ": the listing is empty"),
        ("4\t./a\ndu: cannot read\n", ":2: 'du: cannot read' is not a size and a path"),
        ("4\ta\n5\ta\n", ":2: 'a' has another size on line 1"),
    ],
)
def test_bad_listings_are_refused_by_line(kinplace, write, text, message):
    assert f"l.du{message}" in refusal(kinplace, write("l.du", text))


SAMPLES = {
    "csv": "id,parent\np,\np/c,p\n",
    "dot": '// a comment\nstrict digraph "g" { p -> "p/c" }',
    "graphml": '<graphml><graph><node id="p"/><node id="p/c"/><edge source="p" target="p/c"/>'
    "</graph></graphml>",
    "wfformat": '{"workflow": {"tasks": [{"name": "p", "children": ["p/c"]}, {"name": "p/c"}]}}',
    "dagman": "# a comment\nJOB p s\nJOB p/c s\nPARENT p CHILD p/c\n",
    "du": "1\tp/c\n2\tp\n",
}
PACKINGS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_first_bytes_of_a_pipe_tell_its_format(kinplace, name, packing):
    reading, writing = os.pipe()
    os.write(writing, PACKINGS[packing](SAMPLES[name]))
    os.close(writing)
    with os.fdopen(reading) as pipe:
        flags = ["--encoding", "utf-16"] if packing == "windows" else []
        assert contents(kinplace, "-", *flags, stdin=pipe).links == {"p>p/c"}


@pytest.mark.parametrize("name", ["h.json", "h.dag", "h.dot", "h.graphml", "h.du", "h"])
def test_csv_stays_csv_under_any_name(kinplace, write, name):
    assert contents(kinplace, write(name, "Parent\tID\n\tjob\njob\tnode\n")).links == {"job>node"}


def test_a_forced_format_beats_the_name(kinplace, write):
    write("h.csv", SAMPLES["dot"])
    assert contents(kinplace, "h.csv", "--format", "DOT").links == {"p>p/c"}
    assert "'xls' is no format; the formats are csv" in refusal(kinplace, "h.csv", "--format=xls")
    assert "a DOT file has none" in refusal(kinplace, "h.csv", "--format=dot", "--id-column=x")


def test_what_is_ambiguous_is_not_guessed(kinplace):
    graph = "2 1\n2\n1\n"
    assert "standard input: the file starts like both METIS" in refusal(kinplace, "-", input=graph)
    assert contents(kinplace, "-", "--format=metis", input=graph).families == [(["1", "2"], 1)]
    assert "header" in refusal(kinplace, "-", input="1\t0\n2\t1\n3\t1\n")
    files_alone = "4\ta\n8\tb\n"  # as from du -ak *
    assert "give --format du" in refusal(kinplace, "-", input=files_alone)
    assert contents(kinplace, "-", "--format=du", input=files_alone).weights == {"a": 4, "b": 8}
