import sys

import pytest

# Made up, in the layout of WordNet's data.noun. The word count is hexadecimal.
SNIPPET = """\
  1 A licence, which is indented.
00000100 03 n 01 thing 0 002 ~ 00000200 n 0000 ~ 00000300 n 0000 | the root
00000200 03 n 0a tool 0 a 0 b 0 c 0 d 0 e 0 f 0 g 0 h 0 @ 0 001 @ 00000100 n 0000 | ten words
00000300 03 n 01 tool 1 002 + 00000900 v 0101 @ 00000100 n 0000 | a gloss with @ 00000200 n 0000
00000400 03 n 01 Saw,_the 0 002 @i 00000200 n 0000 @ 00000300 n 0000 | two parents
"""


@pytest.fixture
def convert(run, root):
    script = root / "scripts" / "wordnet-to-csv.py"
    return lambda *arguments, **options: run(sys.executable, script, *arguments, **options)


def test_writes_a_row_for_each_hypernym_that_kinplace_accepts(convert, write, kinplace):
    text = convert(write("data.noun", SNIPPET)).out
    assert text.splitlines() == [
        "id,parent",
        "thing.00000100,",
        "tool.00000200,thing.00000100",
        "tool.00000300,thing.00000100",
        '"Saw,_the.00000400",tool.00000200',
        '"Saw,_the.00000400",tool.00000300',
    ]
    planned = kinplace("plan", write("nouns.csv", text), "--nodes", 2, "--json")
    assert (planned.json["entities"], planned.err) == (4, "")


def test_says_what_is_wrong_with_its_input(convert, write):
    assert "wordnet-base" in convert("missing.noun", code=2).err
    assert "line 6" in convert(write("bad.noun", SNIPPET + "some prose\n"), code=2).err
    rootless = "".join(SNIPPET.splitlines(keepends=True)[2:])
    assert "00000100" in convert(write("cut.noun", rootless), code=2).err
