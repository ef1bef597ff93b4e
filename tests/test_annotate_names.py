"""Which functions annotate takes a name to mean."""

import pytest
from support.annotation import annotate
from support.inputs import Input
from support.pprof import Function, Line, Location, Sample
from support.pprof_builder import APP, encode, named, profile_of

FEED_INT, FEED_DOUBLE = "mill::feed(int)", "mill::feed(double)"
GRIND_INT = "mill::Stone<int>::grind(int) const"
GRIND_PAIR = "mill::Stone<std::pair<int, int> >::grind(std::pair<int, int>) const"
LESS = "mill::operator<(mill::Grain, mill::Grain)"
NAME = "mill::name[abi:cxx11]()"
LAMBDA = "mill::feed(int)::{lambda()#1}::operator()() const"
DROP = "<app::Tree<T> as core::ops::Drop>::drop"
FOLD = "app::fold::<u32>"
WALK = "example.com/app/tree.(*Node[...]).Walk"
NAMES = [FEED_INT, FEED_DOUBLE, GRIND_INT, GRIND_PAIR, LESS, NAME, LAMBDA, DROP, FOLD, WALK]
NAMES += ["name", "sift", "sift.isra.0", "sift.part.1", "sifter", f"{FEED_INT} [clone .cold]"]
PROFILE = Input(stdin=encode(named(*([name] for name in NAMES))))


@pytest.mark.parametrize(
    "given, expected",
    [
        ("mill::feed", {FEED_INT: 2, FEED_DOUBLE: 1}),
        ("feed", {FEED_INT: 2, FEED_DOUBLE: 1}),
        ("feed(double)", {FEED_DOUBLE: 1}),
        ("_ZN4mill4feedEd", {FEED_DOUBLE: 1}),
        ("mill::Stone::grind", {GRIND_INT: 1, GRIND_PAIR: 1}),
        ("Stone<int>::grind(int)", {GRIND_INT: 1}),
        ("Stone<std::pair<int,int>>::grind", {GRIND_PAIR: 1}),
        ("operator<", {LESS: 1}),
        ("operator()", {LAMBDA: 1}),
        ("mill::name", {NAME: 1}),
        ("name", {"name": 1}),
        ("drop", {DROP: 1}),
        ("app::fold", {FOLD: 1}),
        ("tree.(*Node).Walk", {WALK: 1}),
        ("Walk", {WALK: 1}),
        ("sift", {"sift": 3}),
        ("sift.part.1", {"sift.part.1": 1}),
    ],
)
def test_a_name_may_be_short(given, expected):
    assert {one["name"]: one["self"] for one in annotate(PROFILE, given)} == expected


@pytest.mark.parametrize("name", NAMES)
def test_every_name_that_top_prints_is_taken(name):
    assert len(annotate(PROFILE, name)) == 1


@pytest.mark.parametrize(
    "given, remedy",
    [
        ("sitf", "try 'sift'"),
        ("Sifter", "try 'sifter' or 'sift'"),
        ("feed(char)", f"try '{FEED_DOUBLE}' or '{FEED_INT}'"),
        ("Stone", f"try '{GRIND_INT}' or 'mill::Stone::grind'"),
        ("zzz", "perfmill top lists those that have"),
    ],
)
def test_close_names_are_suggested(given, remedy):
    expected = f"perfmill: {given}: no function of this name has samples; {remedy}"
    assert PROFILE.error("annotate", given).startswith(expected)


def test_namesakes_in_several_objects_stay_apart():
    library = APP._replace(start=0x600000, limit=0x700000, path="/lib/b.so", build_id="bb")
    lines = (Line(Function("init", "", "a.c", 0), 1),)
    samples = [
        Sample((Location(mapping, mapping.start, lines),), (count, count), {})
        for mapping, count in ((APP, 1), (library, 2))
    ]
    source = Input(stdin=encode(profile_of(samples)))
    for options, expected in ([], [library, APP]), (["--object", "b.so"], [library]):
        found = annotate(source, "init", *options)
        assert [one["object"] for one in found] == [mapping.path for mapping in expected]
    assert "in c.so" in source.error("annotate", "init", "--object", "c.so")


def test_inlining_may_be_very_deep():
    depth = 20_000
    source = Input(stdin=encode(named(["+".join(["f"] + ["g"] * depth)])))
    (function,) = annotate(source, "f")
    assert [line["depth"] for line in function["lines"]] == list(range(depth + 1))
    assert (function["self"], function["inlined"], function["total"]) == (0, 1, 1)
