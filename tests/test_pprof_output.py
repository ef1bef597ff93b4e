"""What a pprof file holds, and that other programs read it as we do."""

import gzip
import os
import re
import subprocess
from collections import Counter

import pytest
from support import live
from support.environment import tool
from support.oracles import go_pprof, pprof_top
from support.perf_event import CPU_CLOCK, USUAL_FLAGS, Event, Feature, Flag
from support.scenes import PID, A, B, C, K, app

SECOND = 10**9
CLOCK_MONOTONIC = 1


def two_seconds(*events):
    recording = app(*events)
    recording.sample(PID, [A, B], time=5 * SECOND, period=10)
    recording.sample(PID, [A, B], time=7 * SECOND, period=20)
    return recording


@pytest.fixture(scope="module")
def profile_path(dwarf_recording, tmp_path_factory):
    path = tmp_path_factory.mktemp("pprof") / "profile.pb.gz"
    dwarf_recording.run("convert", "-o", path)
    return path


@pytest.mark.parametrize(
    "event, weight", [(CPU_CLOCK, ("cpu", "nanoseconds")), (Event("cycles"), ("cycles", "count"))]
)
def test_one_event(stored, event, weight):
    profile = stored(two_seconds(event)).pprof()
    assert profile.sample_types == [("samples", "count"), weight]
    assert [sample.values for sample in profile.samples] == [(2, 30)]
    assert (profile.period_type, profile.period) == (weight, event.period)


def test_each_event_with_samples_has_a_pair_of_types(stored):
    recording = two_seconds(CPU_CLOCK, Event("silent"), Event("faults"))
    recording.sample(PID, [C], event=2, period=7)
    source = stored(recording)
    profile = source.pprof()
    assert profile.sample_types == [
        ("cpu-clock_samples", "count"),
        ("cpu-clock", "nanoseconds"),
        ("faults_samples", "count"),
        ("faults", "count"),
    ]
    values = {sample.functions: sample.values for sample in profile.samples}
    assert values == {("[a]", "[b]"): (2, 30, 0, 0), ("[c]",): (0, 0, 1, 7)}
    assert source.pprof("--event", "faults").totals() == {"samples": 1, "faults": 7}


def test_comments(stored):
    recording = two_seconds()
    recording.features[Feature.PERF_VERSION] = recording.string("6.99")
    recording.set_command("perf", "record", "./app")
    comments = stored(recording).pprof().comments
    assert {"perf-version:6.99", "perf-command:perf record ./app"} <= set(comments)


def test_the_start_is_exact_with_a_stated_clock(in_each_container):
    recording = two_seconds(Event(flags=USUAL_FLAGS | Flag.USE_CLOCKID, clockid=CLOCK_MONOTONIC))
    recording.set_wall_clock(unix_ns=1_700_000_000 * SECOND + 1, clock_ns=4 * SECOND)
    profile = in_each_container(recording).pprof()
    assert (profile.time_nanos, profile.duration_nanos) == (1_700_000_001 * SECOND + 1, 2 * SECOND)


def test_otherwise_the_start_follows_from_the_files_time(stored):
    source = stored(two_seconds())
    os.utime(source.path, (1_700_000_000, 1_700_000_000))
    assert source.pprof().time_nanos == 1_699_999_998 * SECOND


def test_a_stream_has_a_duration_but_no_start(stored):
    profile = stored(two_seconds(), "stream").pprof()
    assert (profile.time_nanos, profile.duration_nanos) == (0, 2 * SECOND)


def test_a_mapping_for_each_binary_holds_its_addresses(stored):
    recording = app()
    recording.add_build_id("/opt/b", b"b" * 20)
    recording.sample(PID, [B, A], [K])
    profile = stored(recording).pprof()
    build_ids = sorted((mapping.path, mapping.build_id) for mapping in profile.mappings)
    assert build_ids == [("/opt/a", ""), ("/opt/b", "62" * 20), ("[kernel.kallsyms]", "")]
    for place in profile.locations:
        assert place.mapping.start <= place.address < place.mapping.limit


def test_the_main_program_comes_first_and_needs_no_binary(dwarf_recording, call_tree):
    main = dwarf_recording.pprof().mappings[0]
    assert (main.path, main.build_id) == (str(call_tree), live.build_id_of(call_tree))
    assert main.has_functions and main.has_filenames
    assert main.has_line_numbers and main.has_inline_frames


def test_nothing_is_stored_twice_or_unused(dwarf_recording):
    profile = dwarf_recording.pprof()
    stacks = [(sample.locations, sample.labels["thread_comm"]) for sample in profile.samples]
    assert len(stacks) == len(set(stacks))
    used_locations = {place for sample in profile.samples for place in sample.locations}
    assert Counter(profile.locations) == Counter(used_locations)
    used_functions = {line.function for place in profile.locations for line in place.lines}
    assert Counter(profile.functions) == Counter(used_functions)


def test_protoc_decodes_it(profile_path):
    message = gzip.decompress(profile_path.read_bytes())
    text = subprocess.check_output([tool("protoc"), "--decode_raw"], input=message)
    assert b'\n6: "thread_comm"\n' in text


def test_pprofs_top_agrees_with_ours(dwarf_recording, profile_path):
    rows = dwarf_recording.top("--weight", "samples")["rows"]
    # pprof adds up functions of one name, of which libc has a few.
    repeats = Counter(row["name"] for row in rows)
    ours = {row["name"]: (row["self"], row["total"]) for row in rows if repeats[row["name"]] == 1}
    theirs = pprof_top(tool("go"), profile_path)
    assert theirs.keys() == repeats.keys()
    assert {name: theirs[name] for name in ours} == ours


def test_pprofs_source_listing_agrees_with_our_lines(dwarf_recording, profile_path):
    listing = go_pprof(tool("go"), profile_path, "-list", "^stir$")
    ((self_cost, line),) = re.findall(r"(\d+) +\d+ +(\d+):\s+sink = sink \* 31", listing)
    rows = dwarf_recording.top("--by", "line", "--weight", "samples")["rows"]
    (row,) = (row for row in rows if (row["name"], row["line"]) == ("stir", int(line)))
    assert row["self"] == int(self_cost)
