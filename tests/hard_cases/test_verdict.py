"""The rule itself: a lenient one would pass every case."""

from collections import Counter

import pytest

from .verdict import NO_NAME, Stack, Verdict, judge, judge_all, passes


def stack(text):
    frames = text.removeprefix("cut;").replace("?", NO_NAME).split(";")
    return Stack("hot", tuple(frames), text.startswith("cut;"))


@pytest.mark.parametrize(
    "shown, truth, verdict",
    [
        ("_start;?;main;a;b.cold", "main;a;b", Verdict.RIGHT),
        ("main;a;x;?", "main;a;...", Verdict.RIGHT),
        ("main;?;b", "main;a;b", Verdict.NAMELESS),
        ("cut;a;b", "main;a;b", Verdict.STOPPED),
        ("cut;main;a;b", "main;a;b", Verdict.STOPPED),
        ("a;b", "main;a;b", Verdict.INCOMPLETE),
        ("cut;main;b", "main;a;b", Verdict.INCOMPLETE),
        ("main;a;b", "main;a;a;b", Verdict.INCOMPLETE),
        ("main;b;a", "main;a;b", Verdict.WRONG),
        ("x;main;a;b", "main;a;b", Verdict.WRONG),
        ("main;a;decoy", "main;a;...", Verdict.WRONG),
    ],
)
def test_judge(shown, truth, verdict):
    assert judge(stack(shown), truth) == verdict


@pytest.mark.parametrize(
    "stray, count, passed", [("a", 1, True), ("a", 2, False), ("main;x", 1, False)]
)
def test_one_percent_may_fall_short_but_none_may_be_wrong(stray, count, passed):
    stacks = Counter({stack("main;a"): 100 - count, stack(stray): count})
    assert passes(judge_all(stacks, {"hot": ["main;a"]}), Verdict.RIGHT, 100) == passed
