"""Bad input ends every rank of `kinplace-run reduce` with one clear error, and harms no file."""

import io
from pathlib import Path

import numpy as np
import pytest

HIERARCHY = "id,parent\np,\na,p\nb,p\nc,a\n"


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.fixture
def refusal(reduce, write):
    """refusal(*arguments) runs a job that must be refused, and returns its error."""

    def refuse(*arguments, ranks=3, output="y.csv", code=2, **options):
        write("y.csv", "an older result")
        before = {path: path.read_bytes() for path in Path().iterdir()}
        outcome = reduce(ranks, *arguments, "-o", output, code=code, timeout=60, **options)
        assert {path: path.read_bytes() for path in Path().iterdir()} == before
        assert outcome.out == ""
        (error,) = [line for line in outcome.err.splitlines() if "kinplace-run: error" in line]
        return error

    write("h.csv", HIERARCHY)
    return refuse


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,parent\na,b\nb,c\nc,a\n", ["bad.csv:", "a -> b -> c -> a"]),
        ("id,parent,weight\na,,1\nb,a,-2\n", ["bad.csv:3:", "-2"]),
        ("id,parent,weight\na,,heavy\n", ["bad.csv:2:", "heavy"]),
        ("id,parent,weight\np,,1\nq,,1\na,p,1\na,q,2\n", ["bad.csv:5:", "'a'"]),
    ],
    ids=["cycle", "negative", "no-number", "disagreeing-rows"],
)
def test_a_bad_hierarchy(refusal, write, text, words):
    error = refusal(write("bad.csv", text))
    assert all(word in error for word in words), error


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("x.csv", "id,v\np,1\na,two\n", "x.csv:3: 'v' of 'a' is 'two'"),
        ("x.csv", "id,v\np,1e400\n", "x.csv:2: '1e400' is too large"),
        ("x.csv", "id,v\np,1\nz,2\n", "x.csv:3: the hierarchy has no entity 'z'"),
        ("x.csv", "id,v\np,1\np,2\n", "x.csv:3: 'p' has values a second time"),
        ("x.csv", "id\np\n", "x.csv:1: there is no column beside id"),
        ("x.npy", npy(np.ones((3, 2))), "shape (3, 2), but the hierarchy has 4 entities"),
        ("x.npy", npy(np.ones((4, 2)))[:-1], "cut short"),
        ("x.npy", npy(np.ones(4, complex)), "'<c16'"),
        ("x.npy", "id,v\n", "x.npy: this is no .npy file"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value[-20:],
)
def test_bad_values(refusal, write, name, content, words):
    assert words in refusal("h.csv", "--values", write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "shape"),
    [
        ("w.npy", npy(np.ones((2, 5))), "(2, 5)"),
        ("w.npy", npy(np.ones((4, 2, 3))), "(4, 2, 3)"),
        ("w.csv", "1,2\n3,4\n5,6\n", "(3, 2)"),
    ],
    ids=["width", "parents", "csv"],
)
def test_a_w_of_the_wrong_shape_gives_both_shapes(refusal, write, name, content, shape):
    write("x.npy", npy(np.ones((4, 3))))
    error = refusal("h.csv", "--values", "x.npy", "--times", write(name, content))
    assert f"{name}: W has shape {shape} and the values have shape (4, 3)" in error


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("p,0\na,1\nb,2\nx,0\n", "'x'"),
        ("p,0\na,1\nb,2\n", "'c'"),
        ("p,0\na,1\nb,2\nc,3\n", "p.csv:5:"),
        ("p,0\na,1\nb,1\nc,0\n", "the plan is for 2 nodes, but there are 3 ranks"),
    ],
    ids=["unknown-entity", "missing-entity", "more-nodes", "fewer-nodes"],
)
def test_a_plan_for_another_hierarchy_or_rank_count(refusal, write, rows, words):
    assert words in refusal("h.csv", "--plan", write("p.csv", "id,node\n" + rows))


@pytest.mark.parametrize("flag", ["--values", "--times", "--plan"])
def test_a_missing_file(refusal, flag):
    assert "absent.csv" in refusal("h.csv", flag, "absent.csv")


@pytest.mark.parametrize("output", ["nowhere/y.csv", "h.csv", ".", "-", "y.npz"])
def test_an_output_that_cannot_or_must_not_be_written(refusal, output):
    assert output in refusal("h.csv", output=output)


def test_a_full_disk_is_a_failure_while_running(refusal):
    assert "No space left" in refusal("h.csv", output="/dev/full", code=1)


def test_cuda_with_no_gpu(refusal):
    error = refusal("h.csv", "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""})
    assert "--device cuda: " in error


def test_a_misspelt_flag_or_choice(refusal):
    assert "--valeus" in refusal("h.csv", "--valeus", "x.csv")
    assert "sum|min|max|mean" in refusal("h.csv", "--op", "average", ranks=None)


def test_a_mistake_in_the_arguments_of_one_rank_alone(mpirun, write, bin_dir):
    spoil = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && set -- "$@" --op average; exec "$@"'
    command = [bin_dir / "kinplace-run", "reduce", write("h.csv", HIERARCHY)]
    assert "different arguments" in mpirun(3, "sh", "-c", spoil, "sh", *command, code=2).err


def test_subtrees_need_one_matrix(refusal):
    np.save("w.npy", np.ones((2, 1, 1)))
    assert "a matrix for each parent" in refusal("h.csv", "--over", "subtree", "--times", "w.npy")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--over", "upward", "--op", "max"], "upward is a sum"),
        (["--over", "upward", "--times", "w.csv"], "it must be 2 x 2"),
        (["--op", "mean", "--times", "w.csv"], "products with W are incomplete"),
    ],
)
def test_a_roll_up_that_has_no_one_meaning(refusal, write, flags, words):
    write("x.csv", "id,u,v\na,1,\nb,2,3\n")
    write("w.csv", "1,1\n")
    assert words in refusal("h.csv", "--values", "x.csv", *flags, ranks=2)


@pytest.mark.parametrize(
    ("last", "words"), [("z,1", "the hierarchy has no entity 'z'"), ("7,1", "'7' has values a")]
)
def test_a_fault_in_the_last_rank_s_range_has_its_true_line(refusal, write, last, words):
    write("h.csv", "id,parent\n" + "".join(f"{i},r\n" for i in range(30_000)))
    write("x.csv", "id,v\n" + "".join(f"{i},0.125\n" for i in range(30_000)) + last)
    assert f"x.csv:30002: {words}" in refusal("h.csv", "--values", "x.csv")
