"""A file reads right, or is refused with its line, the readings and the flag that chooses."""

import csv
import io
import unicodedata
from pathlib import Path

import numpy as np
import pytest

TREE = "id,parent\nsite,\nhall,site\nshed,site\nrack,hall\n"
PAIR = "id,parent\ntop,\nx,top\ny,top\n"
TWO_NODES = "node,memory\nleft,32GiB\nright,32GiB\n"
NFD_LABEL = unicodedata.normalize("NFD", "señal")


def rows_of(name):
    with Path(name).open(newline="") as file:
        return list(csv.reader(file))[1:]


@pytest.fixture
def plan(kinplace, write):
    """plan(text, *flags) gives the node of each entity."""

    def nodes(text, *flags):
        size = [] if "--machine" in flags else ["--nodes", 2]
        kinplace("plan", write("h.csv", text), *size, *flags, "-o", "plan.csv")
        return {row[0]: row[1] for row in rows_of("plan.csv")}

    return nodes


@pytest.fixture
def sums(reduce, write):
    """sums(text, *flags) gives each parent's results over its subtree."""

    def results(text, *flags):
        reduce(None, write("h.csv", text), "--over", "subtree", *flags, "-o", "sums.csv")
        return {name: [float(cell) for cell in cells] for name, *cells in rows_of("sums.csv")}

    return results


@pytest.fixture
def refusal(reduce, write):
    """refusal(text, *flags) gives the error with which `reduce` refuses to sum."""

    def error(text, *flags):
        call = [write("h.csv", text), "--over", "subtree", *flags, "-o", "sums.csv"]
        outcome = reduce(None, *call, code=2)
        assert not Path("sums.csv").exists()
        return outcome.err

    return error


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,parent,weight\nEni,,4\nRepsol,,7\nTotal,,11\n", ["h.csv:4:", "totals", "--literal"]),
        ("id,parent,size,load\nv,,0,0\na,v,900,2\n", ["h.csv:1:", "size", "load", "--weight-col"]),
        ("id,parent,bytes\nv,,0\na,v,900\nb,v,20\n", ["h.csv:2:", "bytes", "--weight-column"]),
        ("name,key,parent_id\nlife,7,\nfungi,8,7\nyeast,9,8\n", ["h.csv:", "key", "--id-column"]),
        ("Term URI,Label,Broader\nu1,Tool,\nu2,Saw,u1\n", ["h.csv:1:", "Term URI", "Broader"]),
        ("id,parent\nair,\nbat,air|cave\n", ["h.csv:3:", "cave", "--parent-separator"]),
        ("id,parent\n200000,\n7,2e+05\n", ["h.csv:3:", "2e+05", "--literal"]),
        ("id,parent\nd'Or,\nbar,d\u2019Or\n", ["h.csv:3:", "d'Or", "--literal"]),
        ("id,parent,apart\nmain,,copy\ncopy,,main\n", ["h.csv:", "apart", "--literal"]),
        ("id,parent,anti_affinity\nx,,k\ny,,k\n", ["h.csv:2:", "'apart'"]),
        ("id,parent\nAsia,\nLaos,asia\n", ["h.csv:3:", "'Asia'", "--literal"]),
        ("id,parent\nAcme Ltd,\nshop,Acme Ltd.\n", ["h.csv:3:", "'Acme Ltd'", "--literal"]),
        ("id,parent\nQ1,\nmay,\uff311\n", ["h.csv:3:", "'Q1'", "--literal"]),
        ("id,parent\nКиїв,\n".encode("cp1251"), ["h.csv:2:", "--encoding"]),
    ],
)
def test_a_hierarchy_with_two_readings_is_refused(refusal, text, words):
    error = refusal(text)
    assert [word for word in words if word not in error] == []


def test_the_flag_that_a_refusal_names_settles_it(plan, sums):
    firms = "id,parent,weight\nEni,,4\nRepsol,,7\nTotal,,11\n"
    assert list(plan(firms, "--literal")) == ["Eni", "Repsol", "Total"]
    towns = "id,parent\nКиїв,\nПоділ,Київ\n".encode("cp1251")
    assert list(plan(towns, "--encoding", "cp1251")) == ["Київ", "Поділ"]
    files = "id,parent,size,load\nv,,0,0\na,v,900,2\n"
    assert sums(files, "--weight-column", "size") == {"v": [900]}
    assert sums("id,parent,bytes\nv,,0\na,v,900\n", "--weight-column", "none") == {"v": [2]}
    homes = "id,parent,weight\nair,,0\nbat,air|cave,3\n"
    assert sums(homes, "--parent-separator", "|") == {"air": [3], "cave": [3]}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("air,,0\nlake,,0\nduck,air|lake,4\nowl,air,3\npike,lake,8\n", {"air": 7, "lake": 12}),
        ("all,,0\nSA,all,1\nPE,SA,2\nMX,NA,30\nCU,NA,6\n", {"all": 3, "SA": 3, "NA": 36}),
        ("leg,desk,12\ntop,desk,50\n", {"desk": 62}),
        ("desk,,\nleg,desk,12\ntop,desk,50\n", {"desk": 62}),
        (f"señal,,1\nbip,{NFD_LABEL},2\n", {"señal": 3}),
    ],
    ids=["parents in a cell", "NA is a name", "no row", "no weight", "Unicode forms"],
)
def test_nothing_is_dropped_or_invented(sums, rows, expected):
    assert sums("id,parent,weight\n" + rows) == {name: [x] for name, x in expected.items()}


@pytest.mark.parametrize(
    ("none", "both"),
    [
        ("()", "('1', '2')"),
        ("set()", "(1, 2)"),
        ("[]", "['1' '2']"),
        ("[]", "[np.int64(1), np.int64(2)]"),
        ("character(0)", 'c(""1"", ""2"")'),
    ],
)
def test_lists_of_parents_are_read_as_programs_print_them(sums, none, both):
    assert sums(f'id,parent\n1,{none}\n2,{none}\n3,"{both}"\n') == {"1": [2], "2": [2]}


@pytest.mark.parametrize(
    "text", ["id,parent\n--,------\nr,NULL\na,r\n", "|id|parent|\n|---|:--|\n|r||\n|a|r|\n"]
)
def test_a_rule_below_the_header_is_no_entity(plan, text):
    assert list(plan(text)) == ["r", "a"]


def test_a_column_of_values_that_may_hold_parents_is_refused(refusal, sums, write):
    values = ["--values", write("x.csv", "id,kg,dependencies\ntop,0,0\nx,1,5\ny,2,7\n")]
    assert "dependencies" in refusal(PAIR, *values)
    assert sums(PAIR, *values, "--literal") == {"top": [3, 12]}


@pytest.mark.parametrize(("op", "expected"), [("mean", 31), ("min", 12), ("max", 50)])
def test_every_operation_skips_a_weight_that_is_not_given(sums, op, expected):
    desk = "id,parent,weight\nleg,desk,12\ntop,desk,50\nglue,desk,\n"
    assert sums(desk, "--op", op) == {"desk": [expected]}


def test_a_root_without_a_row_needs_no_warning(kinplace, write):
    done = kinplace("plan", write("h.csv", "id,parent\na,r\nb,r\n"), "--nodes", 1, "--json")
    assert (done.json["entities"], done.json["warnings"], done.err) == (3, [], "")


def test_json_lists_the_warnings(kinplace, write):
    done = kinplace(
        "plan", write("h.csv", "id,parent,weight\na,,9\nb,,1\n"), "--nodes", 2, "--json"
    )
    assert done.json["warnings"]
    assert [f"kinplace: warning: {text}" for text in done.json["warnings"]] == done.err.splitlines()


def test_memory_is_read_in_the_unit_of_its_header(plan, write):
    text = "id,parent,mem_mb\ntop,,0\nx,top,20000\ny,top,20000\n"
    nodes = plan(text, "--machine", write("m.csv", TWO_NODES), "--imbalance", "100%")
    assert nodes["x"] != nodes["y"]


def test_a_node_that_is_down_or_commented_out_gets_nothing(plan, kinplace, write):
    write("m.csv", "node,cores,state\nleft,8,up\nright,8,down\n")
    assert set(plan(PAIR, "--machine", "m.csv").values()) == {"left"}
    write("m.csv", TWO_NODES.replace("right", "#right"))
    assert set(plan(PAIR, "--machine", "m.csv").values()) == {"left"}


@pytest.mark.parametrize(("x", "y"), [("señal", NFD_LABEL), ('"raid,a"', '"raid,b"')])
def test_labels_match_in_any_form_and_commas_separate_them(plan, write, x, y):
    nodes = plan(PAIR, "--constraints", write("c.csv", f"id,apart\nx,{x}\ny,{y}\n"))
    assert nodes["x"] != nodes["y"]


def test_constraints_in_an_unread_column_are_refused(refusal, write):
    error = refusal(PAIR, "--constraints", write("c.csv", "id,pin,seperate\nx,,k\ny,,k\n"))
    assert "c.csv:" in error and "seperate" in error


@pytest.mark.parametrize(
    ("delimiter", "cell", "mark", "total"),
    [("\t", "2.500", "comma", 2547), (";", "2,500", "point", 2547), (";", "2,500", "comma", 49.5)],
)
def test_a_mark_before_three_digits_needs_the_flag(
    refusal, sums, write, delimiter, cell, mark, total
):
    text = f"id|kg\nsite|0\nhall|{cell}\nshed|40\nrack|7\n".replace("|", delimiter)
    error = refusal(TREE, "--values", write("x.txt", text))
    assert "x.txt:3:" in error and "--decimal" in error
    assert sums(TREE, "--values", "x.txt", "--decimal", mark)["site"] == [total]


def test_whole_numbers_are_never_rounded(refusal, write):
    write("x.csv", f"id,n\nsite,0\nhall,{2**53 + 1}\nshed,2\nrack,0\n")
    assert "x.csv:3:" in refusal(TREE, "--values", "x.csv")
    np.save("x.npy", np.array([[0], [2**53 + 1], [2], [0]]))
    assert "x.npy" in refusal(TREE, "--values", "x.npy")
    write("x.csv", f"id,n\nsite,0\nhall,{2**53 - 1}\nshed,2\nrack,0\n")
    assert "past 2^53" in refusal(TREE, "--values", "x.csv")


def test_a_matrix_meets_the_values_by_the_names_of_its_columns(sums, refusal, write):
    values = ["--values", write("x.csv", "id,oil,coal\ntop,0,0\nx,1,300\ny,3,500\n")]
    write("w.csv", "coal,oil\n0.5,20\n")
    assert sums(PAIR, *values, "--times", "w.csv") == {"top": [0.5 * 800 + 20 * 4]}
    Path("sums.csv").unlink()
    assert "w.csv:1:" in refusal(PAIR, *values, "--times", write("w.csv", "0,1\n20,0.5\n"))


def test_the_parents_in_a_file_of_values_are_not_summed(sums):
    assert sums("id,parent,kg\n5,5,0\n6,5,1\n7,6,8\n", "--values", "h.csv") == {"5": [9], "6": [9]}


def test_an_array_that_python_2_saved_is_read(sums, write):
    buffer = io.BytesIO()
    np.save(buffer, np.array([[1.0], [2.0], [4.0]]))
    write("x.npy", buffer.getvalue().replace(b"(3, 1), }  ", b"(3L, 1L), }"))
    assert b"3L" in Path("x.npy").read_bytes()
    assert sums(PAIR, "--values", "x.npy") == {"top": [7]}


@pytest.mark.parametrize("name", ["out.parquet", "out.xlsx", "out.csv.zst"])
def test_an_output_is_not_named_for_another_format(reduce, kinplace, write, name):
    reduce(None, write("h.csv", TREE), "-o", name, code=2)
    kinplace("plan", "h.csv", "--nodes", 2, "-o", name, code=2)
    assert not Path(name).exists()


@pytest.mark.parametrize(("imbalance", "limit"), [("5%", 105), ("500%", 600)])
def test_imbalance_may_be_a_percentage(kinplace, write, imbalance, limit):
    call = ["plan", write("h.csv", "id,parent,weight\na,,100\n"), "--nodes", 1, "--json"]
    assert kinplace(*call, "--imbalance", imbalance).json["limit"] == limit


def test_marked_ids_are_counted_and_the_mark_can_be_left_out(plan, kinplace):
    text = "id,parent\n@types,\n@types/node,@types\nreact,\n"
    assert list(plan(text, "--raw-ids")) == ["@types", "@types/node", "react"]
    assert list(plan(text)) == ["'@types", "'@types/node", "react"]
    call = ["plan", "h.csv", "--nodes", 2, "-o", "plan.csv"]
    assert "--raw-ids" in kinplace(*call).out
    assert kinplace(*call, "--json").json["marked_ids"] == 2


def test_dot_edges_with_one_key_are_one_edge(kinplace, write):
    write("g.dot", "graph { p -- q [key=k, weight=4]; p -- q [key=k, weight=7] }")
    assert kinplace("plan", "g.dot", "--nodes", 2, "--json").json["splits"] == 7


WORKFLOW = {
    "w.dag": "INCLUDE more.dag\nSPLICE s part.dag\nJOB a a.sub\n",
    "more.dag": "JOB b a.sub\n",
    "part.dag": "JOB c a.sub\n",
    "a.sub": "executable = /bin/true\nqueue\n",
}


@pytest.mark.parametrize("name", WORKFLOW)
def test_no_file_of_a_workflow_can_be_an_output(kinplace, jobs, reduce, write, name):
    for each, text in WORKFLOW.items():
        write(each, text)
    outcomes = [
        kinplace("plan", "w.dag", "--nodes", 2, "-o", name, code=2),
        kinplace("convert", "w.dag", "-o", name, code=2),
        reduce(None, "w.dag", "--trace", name, code=2),
        jobs(None, "w.dag", "--trace", name, code=2),
        jobs(None, "w.dag", "--journal", name, code=2),
    ]
    assert all(name in outcome.err for outcome in outcomes)
    assert Path(name).read_text() == WORKFLOW[name]
