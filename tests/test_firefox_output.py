"""Firefox Profiler's processed format."""

import json
import zlib
from collections import Counter, namedtuple

import pytest
from support.perf_event import USUAL_FIELDS, Event, Field, Pmu
from support.scenes import PID, UNMAPPED, A, B, K, add_process, app

Frame = namedtuple("Frame", "name file line inline_depth category path")
CLOCK = Event("cpu-clock", pmu=Pmu.SOFTWARE)


def firefox(source, *args):
    text = source.output("firefox", *args)
    assert text.startswith(b'{"meta"')  # by which Perfetto knows the format
    profile = json.loads(text.decode())
    for thread in profile["threads"]:
        for table in (member for member in thread.values() if isinstance(member, dict)):
            lengths = {len(column) for column in table.values() if isinstance(column, list)}
            assert lengths == {table["length"]}
        assert thread["samples"]["time"] == sorted(thread["samples"]["time"])
    return profile


def frame_of(profile, thread, index):
    frames, functions, strings = thread["frameTable"], thread["funcTable"], thread["stringArray"]
    function = frames["func"][index]
    file, resource = functions["fileName"][function], functions["resource"][function]
    return Frame(
        strings[functions["name"][function]],
        None if file is None else strings[file],
        frames["line"][index],
        frames["inlineDepth"][index],
        profile["meta"]["categories"][frames["category"][index]]["name"],
        profile["libs"][thread["resourceTable"]["lib"][resource]]["path"] if resource >= 0 else "",
    )


def stacks_of(profile, thread):
    """Each sample's frames, root first."""
    stacks = []
    for prefix, frame in zip(thread["stackTable"]["prefix"], thread["stackTable"]["frame"]):
        callers = () if prefix is None else stacks[prefix]
        stacks.append((*callers, frame_of(profile, thread, frame)))
    assert len(set(stacks)) == len(stacks)
    return [stacks[stack] for stack in thread["samples"]["stack"]]


def test_each_thread_has_its_own_timeline(in_each_container):
    recording = app(Event(fields=USUAL_FIELDS | Field.CPU))
    add_process(recording, 9, "other")
    recording.comm(PID, "worker", tid=8, time=0)
    recording.sample(PID, [B], time=1_000_000, cpu=1)
    recording.sample(PID, [A, B], tid=8, time=1_250_001)
    recording.sample(9, [A], time=2_000_000)
    recording.comm(PID, "a new name", time=3_000_000)
    recording.sample(PID, [A], time=4_000_000)
    profile = firefox(in_each_container(recording))
    keys = "pid", "tid", "name", "processName", "isMainThread"
    assert [[thread[key] for key in keys] for thread in profile["threads"]] == [
        ["7", 7, "a new name", "a new name", True],
        ["7", 8, "worker", "a new name", False],
        ["9", 9, "other", "other", True],
    ]
    assert [
        (time, [frame.name for frame in stack])
        for thread in profile["threads"]
        for time, stack in zip(thread["samples"]["time"], stacks_of(profile, thread))
    ] == [(0, ["[b]"]), (3, ["[a]"]), (0.250001, ["[b]", "[a]"]), (1, ["[a]"])]


@pytest.mark.parametrize(
    "event, weight, kind, weights",
    [
        (CLOCK, "period", "tracing-ms", [1.5, 0.00002]),
        (CLOCK, "samples", "samples", [1, 1]),
        (Event(), "period", "samples", [1_500_000, 20]),
    ],
)
def test_weights(stored, event, weight, kind, weights):
    recording = app(event)
    recording.sample(PID, [B], period=1_500_000)
    recording.sample(PID, [A], period=20)
    samples = firefox(stored(recording), "--weight", weight)["threads"][0]["samples"]
    assert (samples["weightType"], samples["weight"]) == (kind, weights)


def test_events_are_not_mixed(stored):
    recording = app(Event("first"), Event("second"))
    recording.sample(PID, [A], tid=8, event=1)
    recording.sample(PID, [A], event=0)
    for options, tid in ((), PID), (("--event", "second"), 8):
        assert [thread["tid"] for thread in firefox(stored(recording), *options)["threads"]] == [
            tid
        ]


def test_categories_and_libraries(stored):
    recording = app()
    recording.sample(PID, [A, UNMAPPED], [K])
    profile = firefox(stored(recording))
    (stack,) = stacks_of(profile, profile["threads"][0])
    expected = [("Other", ""), ("User", "/opt/a"), ("Kernel", "[kernel.kallsyms]")]
    assert [(frame.category, frame.path) for frame in stack] == expected


def test_generated_code_keeps_any_name(with_names):
    names = ['"quoted" \\', "\x1b\x7f\x9b", "磨\U0001f600"]
    profile = firefox(with_names(names))
    (stack,) = stacks_of(profile, profile["threads"][0])
    assert [(frame.name, frame.category) for frame in stack] == [(x, "Generated") for x in names]


def test_samples_without_times_are_set_apart(stored):
    recording = app(Event(fields=USUAL_FIELDS & ~Field.TIME))
    for address in A, A, B:
        recording.sample(PID, [address])
    samples = firefox(stored(recording))["threads"][0]["samples"]
    assert (samples["time"], samples["weight"]) == ([0, 1], [2, 1])


def test_no_samples(stored):
    (thread,) = firefox(stored(app()))["threads"]
    assert thread["samples"]["length"] == 0


def test_gzip_is_one_member(stored, tmp_path):
    recording = app()
    for number in range(20_000):
        recording.sample(PID, [A], period=number**3)
    source = stored(recording)
    for name in "out.json", "out.json.gz":
        source.run("convert", "-o", tmp_path / name)
    member = zlib.decompressobj(wbits=31)
    text = member.decompress((tmp_path / "out.json.gz").read_bytes())
    assert member.eof and not member.unused_data
    assert text == (tmp_path / "out.json").read_bytes()


def test_functions_files_lines_and_inlining_are_those_of_pprof(dwarf_recording):
    expected, found = Counter(), Counter()
    for sample in dwarf_recording.pprof().samples:
        stack = tuple(
            (line.function.name, line.function.file or None, line.line or None, depth)
            for location in reversed(sample.locations)
            for depth, line in enumerate(reversed(location.lines))
        )
        expected[stack] += sample.values[0]
    profile = firefox(dwarf_recording, "--weight", "samples")
    for thread in profile["threads"]:
        for stack, weight in zip(stacks_of(profile, thread), thread["samples"]["weight"]):
            found[tuple(frame[:4] for frame in stack)] += weight
    assert found and found == expected
