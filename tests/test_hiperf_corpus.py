"""Recordings from OpenHarmony devices, against figures from HiPerf and from another parser."""

import gzip
import json
from collections import Counter
from pathlib import PurePath

import pytest
from support.dialects import htrace
from support.environment import corpus
from support.inputs import Input

WITH_CALLER_CHECK = ["dwarf.compress.data", "dwarf.uncompress.data", "fp.uncompress.data"]
OTHERS = ["fp.compress.data", "perf.data", "perf.data.libreport", "report_test.data"]
each_recording = pytest.mark.parametrize("name", WITH_CALLER_CHECK + OTHERS)


def load(name):
    folder = corpus("hiperf")
    return Input(folder / name), json.loads((folder / "expected.json").read_text())[name]


@each_recording
def test_events_and_threads(name):
    source, expected = load(name)
    info = source.info()
    assert (info["format"], info["threads"]) == ("hiperf", expected["threads"]["count"])
    assert "record" in info["command"].split()
    assert source.totals() == [
        (event["name"] or "cycles", event["samples"], event["period_sum"])
        for event in expected["events"]
    ]


@each_recording
def test_leaves(name):
    source, expected = load(name)
    samples, periods = Counter(), Counter()
    for sample in source.pprof().samples:
        place = sample.locations[0]
        symbol = place.lines[0].function.name
        leaf = None if symbol.startswith("[") else (symbol, PurePath(place.path).name)
        samples[leaf] += sample.values[0]
        periods[leaf] += sample.values[1]
    assert samples.pop(None, 0) == expected["unresolved_leaf_samples"]["count"]
    ranked = sorted(samples, key=lambda leaf: (-samples[leaf], -periods[leaf], leaf))
    assert [(*leaf, samples[leaf], periods[leaf]) for leaf in ranked[:5]] == [
        (leaf["symbol"], leaf["file"], leaf["samples"], leaf["period_sum"])
        for leaf in expected["top_leaf_symbols"]
    ]


@pytest.mark.parametrize("name", WITH_CALLER_CHECK)
def test_share_of_caller(name):
    source, expected = load(name)
    check, weights = expected["caller_tree_check"], Counter()
    for sample in source.pprof().samples:
        path = (sample.labels["thread_comm"],)
        for place in reversed(sample.locations):
            symbol = place.lines[0].function.name
            # HiPerf keeps nameless frames apart by their address.
            path += (place.address if symbol.startswith("[") else symbol,)
            weights[path] += sample.values[1]
    assert check["percent_of_parent"] in {
        f"{100 * weight / weights[path[:-1]]:.2f}"
        for path, weight in weights.items()
        if path[-1] == check["symbol"]
    }


@pytest.mark.parametrize(
    "wrap",
    [
        gzip.compress,
        htrace,
        lambda data: htrace(b"", 0) + htrace(b"odd", 0) + htrace(data) + htrace(b"x", 1000),
        lambda data: gzip.compress(htrace(data)),
    ],
    ids=["gzip", "htrace", "htrace-among-others", "gzipped-htrace"],
)
def test_wrapping_changes_nothing(wrap, tmp_path):
    bare, _ = load("dwarf.compress.data")
    path = tmp_path / "wrapped"
    path.write_bytes(wrap(bare.path.read_bytes()))
    for wrapped in Input(path), Input(stdin=path.read_bytes()):
        assert wrapped.folded() == bare.folded()
        assert wrapped.info()["format"] == "hiperf"


def test_output_is_the_same_for_any_number_of_threads():
    source, _ = load("perf.data")
    assert source.output("pprof", "-j1") == source.output("pprof", "-j4")


def test_stacks_that_the_recorder_unwound_are_not_vouched_for():
    source, _ = load("dwarf.uncompress.data")
    assert "complete as far as can be told" in source.run("top").stderr
