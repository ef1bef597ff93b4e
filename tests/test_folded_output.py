"""Folded stacks: `comm;root;...;leaf WEIGHT`."""

import gzip

import pytest
from support.perf_event import Event
from support.scenes import PID, A, B, C, app

FOLDED_NAMES = {
    "plain": "plain",
    "f(int, char*)": "f",
    "S::get() const": "S::get",
    "S::operator()(int) const": "S::operator",
    "f(int)::{lambda()#1}::operator()() const": "f(int)::{lambda()#1}::operator",
    "(anonymous namespace)::f(int)": "(anonymous namespace)::f",
    "n::(anonymous namespace)::f()": "n::(anonymous namespace)::f",
    "f<(E)0>::g(int)": "f<(E)0>::g",
    "call<void (*)(int)>(void (*)(int))": "call<void (*)(int)>",
    "S::operator<(S const&)": "S::operator<",
    "S::operator->()": "S::operator->",
    "pkg.(*T).Method": "pkg.(*T).Method",
    "<[u8; 4] as Debug>::fmt": "<[u8: 4] as Debug>::fmt",
    "JS:*work /app/main.js:10:2": "JS:*work /app/main.js:10:2",
}


def test_names_lose_their_arguments_and_semicolons(with_names):
    source = with_names(*([str(index), name] for index, name in enumerate(FOLDED_NAMES)))
    expected = {f"app;{index};{name}": 1 for index, name in enumerate(FOLDED_NAMES.values())}
    assert source.folded() == expected


def test_stacks_that_become_equal_are_added(with_names):
    source = with_names(["main", "f(int)"], ["main", "f(long)"])
    assert source.output("folded") == b"app;main;f 2\n"


def test_lines_are_sorted_bytewise(with_names):
    # Bytes on either side of the space and the semicolon: order by frames would differ.
    names = ["a", "a b", "a!", "a1", "a:", "a<", "ab", "B", "é"]
    stacks = [[name] for name in names] + [[name, "leaf"] for name in names]
    lines = with_names(*stacks).output("folded").splitlines()
    assert lines == sorted(f"app;{';'.join(stack)} 1".encode() for stack in stacks)


def test_generated_code_is_marked_on_request(with_names):
    assert with_names(["main", "work"]).folded("--marks") == {"app;main_[j];work_[j]": 1}


@pytest.mark.parametrize("options, weight", [((), 30), (("--weight", "samples"), 2)])
def test_weights(stored, options, weight):
    recording = app()
    recording.sample(PID, [A, B], period=10)
    recording.sample(PID, [A + 8, B], period=20)
    assert stored(recording).output("folded", *options) == b"app;[b];[a] %d\n" % weight


def test_the_first_event_with_samples_is_taken_and_the_others_are_named(stored):
    recording = app(Event("silent"), Event("first"), Event("second"))
    recording.sample(PID, [C], event=2)
    recording.sample(PID, [A], event=1)
    done = stored(recording).run("convert", "-f", "folded")
    assert done.stdout == b"app;[a] 1\n"
    assert "second" in done.stderr


def test_a_name_that_ends_in_gz_is_compressed(with_names, tmp_path):
    with_names(["main"]).run("convert", "-f", "folded", "-o", tmp_path / "out.gz")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == b"app;main 1\n"
