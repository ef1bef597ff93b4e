"""perf script text from other projects gives what their collapsers make of it."""

import re
from collections import Counter

import pytest

from support.command import folded, perfmill
from support.environment import corpus

FLAMEGRAPH = """cycles-instructions-01 dd-stacks-01 funcab-cmd-01 iperf-stacks-pidtid-01
    java-faults-01 java-stacks-02 js-stacks-01 mirageos-stacks-01 rust-Yamakaky-dcpu""".split()
# Each collapser's flag as our options, and the marks that it lacks.
FLAGS = {
    "all": (["--marks"], ""),
    "kernel": (["--marks"], "j"),
    "jit": (["--marks"], "k"),
    "pid": (["--root", "pid"], ""),
    "tid": (["--root", "tid"], ""),
    "addrs": (["--addresses"], ""),
}


def stacks_of(text, without_marks=""):
    stacks = Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[re.sub(rf"_\[[ {without_marks}]\]", "", stack)] += int(weight)
    return stacks


def collapse(path, *options):
    return perfmill("convert", "-q", "-f", "folded", path, *options)


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("name", FLAMEGRAPH)
def test_each_flag(name, flag):
    result = f"perf-{name}-collapsed-{flag}.txt"
    inferno = corpus("script") / "inferno" / result
    expected = inferno if inferno.exists() else corpus("script") / "flamegraph" / result
    options, without_marks = FLAGS[flag]
    done = collapse(corpus("script") / "flamegraph" / f"perf-{name}.txt", *options)
    # Like inferno, and unlike FlameGraph, perfmill keeps quotes.
    text = re.sub("[\"']", "", done.stdout.decode()) if "js" in name else done.stdout.decode()
    assert stacks_of(text, without_marks) == stacks_of(expected.read_text())
    assert "skipped" not in done.stderr


@pytest.mark.parametrize(
    "name, flag, options",
    [
        ("cpp-stacks-std-function", "", []),
        ("go-stacks", "", []),
        ("no-events", "", []),
        ("single-line-stacks", "", []),
        ("versioned-vmlinux", "-kernel", ["--marks"]),
    ],
)
def test_inferno_byte_for_byte(name, flag, options):
    folder = corpus("script") / "inferno"
    expected = (folder / f"{name}-collapsed{flag}.txt").read_bytes()
    assert collapse(folder / f"{name}.txt", *options).stdout == expected


def test_single_lines_can_be_taken_by_event():
    folder = corpus("script") / "inferno"
    stacks = [
        folded(folder / "single-line-stacks.txt", "--event", event, weight="period")
        for event in ("cycles:u", "cycles")
    ]
    assert [len(each) for each in stacks] == [1, 1]
    expected = (folder / "single-line-stacks-collapsed.txt").read_text()
    assert stacks[0] | stacks[1] == stacks_of(expected)


@pytest.mark.parametrize("name", ["empty-line", "weird-stack-line"])
def test_a_broken_sample_is_skipped_with_a_warning(name):
    done = collapse(corpus("script") / "inferno" / f"{name}.txt")
    assert done.stdout == b"inline-counter;main 250000\n"
    assert done.stderr.count("\n") == 1 and "skipped 1 line" in done.stderr
