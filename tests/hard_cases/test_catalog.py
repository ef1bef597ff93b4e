"""perfmill passes every case."""

import re
from pathlib import PurePath

import pytest

from .catalog import KINDS
from .verdict import Verdict, judge, judge_all, passes

CASES = {f"{kind}: {case.name}": case for kind, cases in KINDS.items() for case in cases}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case, workshop):
    scene = case.prepare(workshop)
    stacks = scene.stacks()
    judged = judge_all(stacks, case.truth)
    samples = sum(group.total() for group in judged.values())

    found = "\n".join(f"{verdict.value}: {group}" for verdict, group in judged.items() if group)
    assert samples >= 100
    assert passes(judged, case.attainable, samples), found
    for thread, (essential, *_) in case.truth.items():
        verdicts = {judge(stack, essential) for stack in stacks if stack.thread == thread}
        assert verdicts & {Verdict.RIGHT, case.attainable}, found

    if case.stop:
        stops = scene.info("--comm", ",".join(case.truth))["stops"]
        assert {stop["reason"] for stop in stops} == {case.stop}
        assert sum(stop["samples"] for stop in stops) == judged[Verdict.STOPPED].total()
    if case.status:
        name, status = case.status
        objects = scene.info()["objects"]
        (entry,) = (one for one in objects if PurePath(one["path"]).name.startswith(name))
        assert re.fullmatch(status, entry["status"])
