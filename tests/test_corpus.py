"""Recordings from many machines and versions of perf, against figures from other readers."""

import json
from collections import Counter
from pathlib import Path

import pytest
from support.command import info
from support.environment import corpus, tool
from support.inputs import Input
from support.oracles import perf_script
from support.recording import PIPE_HEADER_SIZE


@pytest.fixture(scope="module")
def expected():
    """{path: figures}"""
    folder = corpus("linux")
    return {
        folder / name: figures_of(figures)
        for name, figures in json.loads((folder / "expected.json").read_text()).items()
        if not name.endswith(".pb")
    }


def figures_of(report):
    events = [(event["name"], event["samples"], event["period"]) for event in report["events"]]
    return {"events": events, "lost": report["lost"], "pids": report["pids"]}


def test_from_a_path(expected):
    assert {path: figures_of(info(path)) for path in expected} == expected


def test_through_a_pipe(expected):
    piped = {
        path: figures
        for path, figures in expected.items()
        if path.read_bytes()[8] == PIPE_HEADER_SIZE
    }
    assert piped
    assert {path: figures_of(info("-", input=path.read_bytes())) for path in piped} == piped


def test_outputs_hold_every_sample(expected):
    for path, figures in expected.items():
        totals = [(samples, period) for _, samples, period in figures["events"] if samples]
        if not totals:
            continue
        columns = zip(*(sample.values for sample in Input(path).pprof().samples))
        assert list(map(sum, columns)) == [total for pair in totals for total in pair], path
        assert sum(Input(path).folded(weight="period").values()) == totals[0][1], path


@pytest.mark.parametrize("name", ["remmap-3.2", "forkexit-3.8", "busy.1-3.4", "armv7-3.4"])
def test_threads_and_objects_are_those_that_perf_finds(name):
    path = corpus("linux") / f"perf.data.{name}"
    samples = perf_script(tool("perf"), path)
    perfs = Counter((sample.comm, Path(sample.frames[0].path).name) for sample in samples)
    ours = Counter()
    for sample in Input(path).pprof().samples:
        leaf = Path(sample.locations[0].path or "[unknown]").name
        ours[sample.labels["thread_comm"], leaf] += sum(sample.values[::2])
    assert ours == perfs
