"""The examples that a new user meets first."""

import json

from support import command
from support.environment import BUILD, ROOT
from support.oracles import output_of

STORED = ROOT / "examples" / "stored"
EXAMPLES = BUILD / "examples"


def test_stored_recording_has_whole_stacks_with_names():
    stacks = command.folded(STORED / "puzzles.data", "--symbol-dir", STORED)
    assert all(stack.startswith("puzzles;_start;main;") for stack in stacks)
    assert "puzzles;_start;main;count_primes;is_prime" in stacks
    assert "puzzles;_start;main;longest_collatz;collatz_steps" in stacks


def test_library_example_ranks_as_the_command_does(dwarf_recording):
    _, _, *lines = output_of(EXAMPLES / "example-top", dwarf_recording.path).splitlines()
    rows = dwarf_recording.top()["rows"][:10]
    expected = [[str(row["self"]), str(row["total"]), row["name"]] for row in rows]
    assert [line.split(maxsplit=2) for line in lines] == expected


def test_tree_example_starts_with_the_total_and_indents_callees(dwarf_recording):
    lines = output_of(EXAMPLES / "example-tree", dwarf_recording.path).splitlines()
    top = dwarf_recording.top()
    assert lines[0].split() == [str(top["total"]), top["event"]]
    (main,) = (row for row in top["rows"] if row["name"] == "main")
    assert f"{main['total']:14}      main" in lines


def test_slice_example_cuts_as_the_command_does(tmp_path):
    output_of(
        EXAMPLES / "example-slice", STORED / "puzzles.data", "25%,75%", tmp_path / "half.data"
    )
    done = command.perfmill("slice", STORED / "puzzles.data", "--time", "25%,75%", "-o", "-")
    assert (tmp_path / "half.data").read_bytes() == done.stdout


def test_sql_example_answers_as_the_command_does(dwarf_recording):
    query = "SELECT function, self FROM functions"
    lines = output_of(EXAMPLES / "example-sql", dwarf_recording.path, query).splitlines()
    rows = json.loads(dwarf_recording.run("sql", query, "--json").stdout)
    assert lines == [f"{row['function']}\t{row['self']}" for row in rows] != []


def test_diff_example_puts_the_largest_change_first(tmp_path):
    (tmp_path / "old").write_text("main;parse 100\nmain;print 50\n")
    (tmp_path / "new").write_text("main;parse 90\nmain;print 80\n")
    lines = output_of(EXAMPLES / "example-diff", tmp_path / "old", tmp_path / "new").splitlines()
    assert [line.split()[::2] for line in lines[:2]] == [["+30", "print"], ["-10", "parse"]]
