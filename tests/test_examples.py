"""The examples that a new user meets first."""

from support import command
from support.environment import BUILD, ROOT
from support.oracles import output_of

STORED = ROOT / "examples" / "stored"


def test_stored_recording_has_whole_stacks_with_names():
    stacks = command.folded(STORED / "puzzles.data", "--symbol-dir", STORED)
    assert all(stack.startswith("puzzles;_start;main;") for stack in stacks)
    assert "puzzles;_start;main;count_primes;is_prime" in stacks
    assert "puzzles;_start;main;longest_collatz;collatz_steps" in stacks


def test_library_example_ranks_as_the_command_does(dwarf_recording):
    _, _, *lines = output_of(BUILD / "example-top", dwarf_recording.path).splitlines()
    rows = dwarf_recording.top()["rows"][:10]
    expected = [[str(row["self"]), str(row["total"]), row["name"]] for row in rows]
    assert [line.split(maxsplit=2) for line in lines] == expected
