"""A seed that its parser never sees, or refuses, would leave the fuzzer with nothing to do."""

import shutil

import pytest
from fuzz import seeds
from support.command import folded


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    seeds.main(folder)
    return folder


@pytest.mark.parametrize(
    "parser, file, frame",
    [
        ("kallsyms", "kallsyms", ";b;a"),
        ("perf-map", "perf-7.map", ";g;JS:*f a.js:1;"),
        ("jitdump", "jit-7.dump", ";f;"),
        ("binary", "puzzles", "count_primes"),
        ("cfi", "puzzles", ";[puzzles];[puzzles]"),
    ],
)
def test_the_recording_leads_to_each_seed(work, parser, file, frame):
    folder = work / parser
    for seed in (folder / "seeds").iterdir():
        shutil.copy(seed, folder / file)
        stacks = folded("--symbol-dir", ".", "--kallsyms", "kallsyms", cwd=folder)
        assert any(frame in stack for stack in stacks), (seed, stacks)


@pytest.mark.parametrize(
    "parser", ["recording", "dialects", "protobuf", "text", "compressed", "database"]
)
def test_each_input_has_samples(work, parser):
    assert all(folded(seed) for seed in (work / parser / "seeds").iterdir())
