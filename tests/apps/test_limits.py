"""The limits of docs/formats.md. What is past one is refused in little memory."""

import gzip
import lzma
import resource
import shutil
from pathlib import Path

import pytest
from sanitized import IS_SANITIZED

MIB = 1 << 20


@pytest.fixture
def refusal(run, bin_dir):
    """refusal(*arguments) is the error of a `kinplace plan` that stays under 100 MB."""
    if not shutil.which("time"):
        pytest.skip("GNU time is not installed")

    def spare_the_machine():
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB, 2048 * MIB))

    def refuse(*arguments, **options):
        nodes = [] if "--machine" in arguments else ["--nodes", 2]
        command = ["time", "-qf", "%M", "-o", "peak", bin_dir / "kinplace", "plan"]
        done = run(*command, *arguments, *nodes, code=2, preexec_fn=spare_the_machine, **options)
        # A sanitizer keeps what was freed.
        assert IS_SANITIZED or int(Path("peak").read_text()) * 1024 < 100e6
        assert len(done.err) < 1000
        return done.err

    return refuse


def words(prefix, count):
    return " ".join(f"{prefix}{at}" for at in range(count))


def job_lines(prefix, count):
    return "".join(f"JOB {prefix}{at} s\n" for at in range(count))


ONE_ENTITY = {
    "h.csv": "id,parent\n@,\n",
    "h.dot": "digraph { @ }",
    "h.graphml": '<graphml><node id="@"/></graphml>',
    "h.json": '{"workflow": {"tasks": [{"name": "@"}]}}',
    "h.dag": "JOB @ s\n",
    "h.du": "1\t@\n",
}


@pytest.mark.parametrize("name", ONE_ENTITY)
def test_ids_and_lines(kinplace, refusal, write, name):
    def with_id(size):
        return write(name, ONE_ENTITY[name].replace("@", "x" * size))

    assert kinplace("plan", with_id(65_536), "--nodes", 1, "--json").json["entities"] == 1
    assert "longer than 64 KiB" in refusal(with_id(65_537))
    assert "longer than 16 MiB" in refusal(with_id(40 * MIB))


NESTED = {
    "h.dot": lambda depth: "digraph " + "{" * depth + "a" + "}" * depth,
    "h.graphml": lambda depth: (
        '<graphml><node id="a"/>' + "<x>" * (depth - 1) + "</x>" * (depth - 1) + "</graphml>"
    ),
    "h.json": lambda depth: (
        '{"workflow": {"tasks": [{"name": "a"}]}, "x": '
        + "[" * (depth - 1)
        + "]" * (depth - 1)
        + "}"
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting(kinplace, refusal, write, name):
    kinplace("plan", write(name, NESTED[name](200_000)), "--nodes", 1)
    for depth in (200_001, 2_000_000):
        assert f"{name}:1: the file is nested over 200000" in refusal(
            write(name, NESTED[name](depth))
        )


def dtd(declarations, body):
    return f"<!DOCTYPE graphml [{''.join(declarations)}]><graphml>{body}</graphml>"


def entity_chain(length, copies):
    chain = (f'<!ENTITY e{at + 1} "{f"&e{at};" * copies}">' for at in range(length))
    return dtd(['<!ENTITY e0 "0000000000">', *chain], f'<node id="a" weight="&e{length};"/>')


def default_attribute():
    nodes = "".join(f'<node id="n{at}"/>' for at in range(20_000))
    return dtd([f'<!ATTLIST node weight CDATA "{"0" * 500_000}">'], nodes)


def many_small_crossings(kind, arrow):
    sides = f"subgraph a {{ {words('a', 1000)} }} subgraph b {{ {words('b', 1000)} }}\n"
    return f"{kind} {{ {sides}" + f"subgraph a {{}} {arrow} subgraph b {{}}\n" * 2000 + "}"


SMALL_BUT_HUGE = [
    ("h.graph", lambda: "2000000000 2000000000\n2\n1\n", "ends after 2 of the 2000000000"),
    ("h.graph", lambda: "9000000000 1\n", "from 1 to 2147483646"),
    ("h.hgr", lambda: "2000000000 2\n1 2\n", "ends after 1 of the 2000000000"),
    ("h.hgr", lambda: "1 2000000000\n1 2\n", "over 1048576 of them are on no net"),
    ("h.csv", lambda: "id,parent\na" + "," * (15 * MIB), "h.csv:2: this row has over 1048576"),
    ("h.csv", lambda: "id,parent" + ",a" * (7 * MIB), "h.csv:1: this row has over 1048576"),
    ("h.dot", lambda: many_small_crossings("digraph", "->"), "h.dot:52: joining each of 1000"),
    ("h.dot", lambda: many_small_crossings("graph", "--"), "h.dot:52: joining each of 1000"),
    (
        "h.dot",
        lambda: (
            f"digraph {{ subgraph a {{ {words('a', 30_000)} }}" + " subgraph a {} -> b" * 30_000
        ),
        "the subgraphs stand for over 8000000 nodes",
    ),
    (
        "h.dot",
        lambda: f'digraph {{ node [together="{words("g", 50_000)}"] {words("a", 50_000)} }}',
        "with its defaults written out",
    ),
    ("h.graphml", lambda: entity_chain(10, 10), "its DTD expands the XML"),
    ("h.graphml", lambda: entity_chain(100_000, 1), "declares over 1000 entities"),
    ("h.graphml", lambda: f'<graphml xmlns:y="{"x" * 1025}"/>', "longer than 1 KiB"),
    ("h.graphml", lambda: f'<graphml><key id="{"x" * 1025}"/></graphml>', "longer than 1 KiB"),
    ("h.graphml", default_attribute, "its DTD expands the XML"),
    (
        "h.dag",
        lambda: job_lines("a", 2) + f"PARENT {'a0 ' * 30_000} CHILD {'a1 ' * 30_000}\n",
        "h.dag:3: joining each of 30000",
    ),
]


@pytest.mark.parametrize(("name", "make", "message"), SMALL_BUT_HUGE)
def test_small_files_that_stand_for_billions(refusal, write, name, make, message):
    assert message in refusal(write(name, make()))


def test_a_thousand_parents_of_a_thousand_children_are_read(kinplace, write):
    write("h.dot", f"digraph {{ {{ {words('a', 1000)} }} -> {{ {words('b', 1000)} }} }}")
    kinplace("convert", "h.dot", "-o", "h.csv")
    assert Path("h.csv").read_text().count("\n") == 1 + 1000 + 1000 * 1000


def dag_chain(write, depth, lines):
    write(f"{depth}.dag", "JOB a s\n")
    for level in range(depth):
        write(f"{level}.dag", lines.replace("@", f"{level + 1}.dag"))
    return "0.dag"


def test_splices_and_includes(kinplace, refusal, write):
    kinplace("plan", dag_chain(write, 256, "INCLUDE @\n"), "--nodes", 1)
    assert "256.dag:1: splices and includes are nested over 256" in refusal(
        dag_chain(write, 257, "INCLUDE @\n")
    )
    twice = "SPLICE a @\nsplice b @ DIR .\n"
    assert (
        kinplace("plan", dag_chain(write, 8, twice), "--nodes", 1, "--json").json["entities"] == 256
    )
    assert "over 262144 times" in refusal(dag_chain(write, 40, twice))
    elsewhere = f'SPLICE a "{Path.cwd()}/@" DIR x\nSPLICE b "{Path.cwd()}/@" DIR y\n'
    assert "over 262144 times" in refusal(dag_chain(write, 40, elsewhere))

    write("wide.dag", job_lines("a", 30_000))
    often = "".join(f"SPLICE s{at} wide.dag\n" for at in range(30_000))
    for text in (often, f"SPLICE {'s' * 60_000} wide.dag\n"):
        assert "with its splices and includes in place" in refusal(write("h.dag", text))
    write("h.dag", "JOB b s\nSPLICE s wide.dag\n" + "PARENT s CHILD b\n" * 30_000)
    assert "the splices stand for over 8000000 jobs" in refusal("h.dag")


@pytest.mark.parametrize("compress", [gzip.compress, lambda data: lzma.compress(data, preset=1)])
@pytest.mark.parametrize(
    ("name", "start", "piece"),
    [
        ("h.csv", b"id,parent\n", b"a,b\n"),
        ("h.graph", b"2000000000 0\n", b"\n"),
        ("-", b"1\t/a\n", b"1\tb\n"),
    ],
)
def test_a_compressed_bomb(refusal, write, compress, name, start, piece):
    bomb = write("bomb" + name, compress(start) + compress(piece * MIB) * 2000)
    with Path(bomb).open("rb") as stream:
        message = refusal(name if name == "-" else bomb, stdin=stream)
    assert "it decompresses to over 64 MiB plus 250 times its size" in message


def test_a_file_that_only_compresses_well_is_read(kinplace, write):
    rows = "id,parent\n" + "".join(f"{at:02000},\n" for at in range(5000))
    write("h.csv.gz", gzip.compress(rows.encode()))
    assert len(rows) > 250 * Path("h.csv.gz").stat().st_size
    assert kinplace("plan", "h.csv.gz", "--nodes", 1, "--json").json["entities"] == 5000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a[1-1000000]\nb[1-1000000]\n", "m:2: that makes more than 1048576 nodes"),
        ("a[1-1000000] slots=0\n" * 1000, "m:2: that makes more than 1048576 nodes"),
        ("node,speed\na[1-1000000],1\nb[1-1000000],1\n", "m:3: that makes more than 1048576"),
        (f"node,tags\na[1-1000000],{words('t', 1000)}\n", "m:2: with its ranges written out"),
        (f"node,speed\n{'n' * 65_537},1\n", "longer than 64 KiB"),
        (f"NodeName={'n' * 65_537} CPUTot=1 RealMemory=1\n", "longer than 64 KiB"),
        ("a" + "[000000000000000001]" * 15 + "\n", "more than 253 letters"),
    ],
    ids=lambda text: text[:20],
)
def test_machines(refusal, write, text, message):
    assert message in refusal(write("h.csv", "id,parent\na,\n"), "--machine", write("m", text))


def test_a_host_list_with_slots(refusal, write):
    hierarchy = write("h.csv", "id,parent\na,\n")
    hosts = "a-long-name-for-a-host[1-1000000]:2"
    assert "more than 1048576 nodes" in refusal(hierarchy, "--machine", hosts)


def test_jobs(jobs, write):
    def error_of(*arguments):
        return jobs(None, *arguments, code=2).err

    assert "over 10000000 values" in error_of("--array", "1-9000000,1-9000000", "--", "true")
    write("s", "executable = x\na = 1\n" + "a = $(a)$(a)\n" * 100)
    assert "or make over 2 MiB" in error_of(write("h.dag", "JOB a s\n"))
    write("h.dag", job_lines("a", 30_000) + 'VARS ALL_NODES x="1"\n' * 30_000)
    assert "with ALL_NODES written out" in error_of("h.dag")


@pytest.mark.parametrize(
    ("flag", "shape", "message"),
    [
        ("--values", (5 * 10**9, 8), "are too few for shape"),
        ("--times", (0, 10**12, 1), "is empty"),
    ],
)
def test_npy_headers(reduce, write, flag, shape, message):
    header = repr({"descr": "<f8", "fortran_order": False, "shape": shape}).ljust(118).encode()
    write("x.npy", b"\x93NUMPY\1\0\x76\0" + header)
    assert message in reduce(None, write("h.csv", "id,parent\na,\n"), flag, "x.npy", code=2).err
