"""Folded stacks as an input."""

import gzip

import pytest

from support.command import folded, info, perfmill, top

MARKED = b"""app;[truncated];f;g_[i];h_[i];read_[k] 3
app;main;JS:f a.js:1_[j];[libc.so.6] -2
app;main_[s];run_[s];f 4
lonely 5
"""


def rewritten(text, *options):
    return perfmill("convert", "-", "-f", "folded", "--marks", *options, input=text).stdout


def test_marks_survive():
    assert rewritten(MARKED) == MARKED


def test_marks_are_not_part_of_names():
    assert folded("-", input=MARKED)["app;[truncated];f;g;h;read"] == 3
    found = info("-", input=MARKED)
    assert (found["format"], found["stacks"]["truncated"]) == ("folded", 3)
    assert found["stacks"]["stitched"] == 4


def test_the_first_of_several_fields_is_the_thread():
    assert folded("-", "--comm", "b", input=b"a;f 1\nb;f 2\nb 4\n") == {"b;f": 2}


@pytest.mark.parametrize("weight", ["period", "samples"])
def test_a_line_counts_as_its_weight(weight):
    assert top("-", "--weight", weight, input=b"a;f 2.0\na;f 3\n")["total"] == 5


@pytest.mark.parametrize(
    "saved",
    [
        MARKED.replace(b"\n", b"\r\n"),
        MARKED.replace(b"\n", b" \n\n"),
        b"\xef\xbb\xbf# a comment\n" + MARKED.rstrip(),
        gzip.compress(MARKED, mtime=0),
    ],
    ids=["crlf", "blanks", "bom and comment", "gzip"],
)
def test_text_as_users_save_it(saved):
    assert rewritten(saved) == MARKED


def test_other_lines_are_skipped_with_a_warning():
    done = perfmill("convert", "-", "-q", "-f", "folded", input=b"a;f 1\n" * 8 + b"a;g 0.5\na;h")
    assert done.stdout == b"a;f 8\n"
    assert "skipped 2 lines" in done.stderr and '"a;g 0.5"' in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        b"Chapter 1\nIt was the year 1984\nand so on.\n",
        b"int a;\nint b; // 2\nreturn;\n",
        b"name;age\nAda;36\n",
        b"ffffffff81000000 T _text\n",
        b"server 12 error: no such file\nadd more\n",
        b"a;b\0 1\n",
        b"\n\n",
        b"a;f 1\ra;g 2\r",
        b"p{color:red;margin:0}" * 4000,
        b"MemTotal:       24681184 kB\nActive:           812345 kB\n",
        b"2.5: Note: this is a log\n",
        b"             app 25496 \n",
    ],
    ids=range(12),
)
def test_other_files_are_not_taken_for_text_profiles(text):
    assert "is not a perf recording" in perfmill("top", "-", input=text, status=1).stderr


def test_many_pieces_and_a_long_line(tmp_path):
    lines = [f"t{number % 7};main;f{number}_[k] {number + 1}\n" for number in range(50000)]
    text = "".join(sorted([*lines, "deep" + ";f" * 400000 + " 1\n"])).encode()
    (tmp_path / "many").write_bytes(text)
    assert rewritten(text, "-j", 3) == text
    assert perfmill("convert", tmp_path / "many", "-f", "folded", "--marks").stdout == text


def test_an_endless_line_is_refused():
    text = gzip.compress(b"a;f 1\n" + b"f;" * 2**24, 1)
    assert "over 16 MiB" in perfmill("top", "-", input=text, status=1).stderr


def test_stacks_join_the_event_of_another_input(tmp_path):
    (tmp_path / "a").write_text("app;f 3\n")
    (tmp_path / "b").write_text("app 8 5.000000: 4 cpu-clock:\n\t10 f (/app)\n")
    for order in "ab", "ba":
        found = top(*(tmp_path / name for name in order))
        assert (found["event"], found["total"]) == ("cpu-clock", 7)
