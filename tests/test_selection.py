"""The options that choose samples and frames, and adding several inputs together."""

import pytest
from support.command import folded
from support.perf_event import USUAL_FIELDS, Event, Field
from support.scenes import PID, A, B, C, add_process, app

SECOND = 10**9


@pytest.fixture
def five_samples():
    """Sample n has the period 2**n, so that a total tells which were kept."""
    recording = app()
    recording.comm(PID, "worker", tid=8, time=0)
    add_process(recording, 20, "other")
    recording.sample(PID, [A, C], time=100 * SECOND, cpu=0, period=1)
    recording.sample(PID, [B, C], time=101 * SECOND, cpu=1, period=2, tid=8)
    recording.sample(20, [A, B], time=102 * SECOND + 1, cpu=2, period=4)
    recording.comm(PID, "renamed", time=103 * SECOND - 1)
    recording.sample(PID, [A], time=103 * SECOND, cpu=3, period=8)
    recording.sample(20, [C], time=104 * SECOND, cpu=0, period=16)
    return recording


def total_of(kept):
    return sum(2**number for number in kept)


@pytest.mark.parametrize(
    "options, kept",
    [
        ("--pid 7", [0, 1, 3]),
        ("--pid 3,8-20", [2, 4]),
        ("--tid 8", [1]),
        ("--tid 7,20", [0, 2, 3, 4]),
        ("--cpu 0", [0, 4]),
        ("--cpu 1-2,3", [1, 2, 3]),
        ("--comm app", [0]),
        ("--comm renamed,worker,oth", [1, 3]),
        ("--time 101,103", [1, 2, 3]),
        ("--time 101.000000001,102.000000001", [2]),
        ("--time ,102.000000000", [0, 1]),
        ("--time ,102.000000", [0, 1, 2]),  # as perf script prints it, cut to microseconds
        ("--time 102.5,", [3, 4]),
        ("--time +1,+3", [1, 2, 3]),
        ("--time 25%,75%", [1, 2, 3]),
        ("--time 0%,100%", [0, 1, 2, 3, 4]),
        ("--time +0.5,50%", [1]),
        ("--focus opt/b", [1, 2]),
        (r"--focus ^\[[bc]\]$", [0, 1, 2, 4]),
        ("--ignore opt/c", [2, 3]),
        ("--focus opt/a --ignore opt/b", [0, 3]),
        ("--pid 7 --cpu 0-1 --time +0.5,", [1]),
    ],
)
def test_every_command_keeps_the_same_samples(stored, five_samples, options, kept):
    source, options = stored(five_samples), options.split()
    assert source.totals(*options) == [("cycles", len(kept), total_of(kept))]
    assert source.top(*options)["total"] == total_of(kept)
    assert sum(source.folded(*options, weight="period").values()) == total_of(kept)
    assert source.pprof(*options).totals()["cycles"] == total_of(kept)


@pytest.mark.parametrize("time", ["101,103", "+1,+3", "25%,75%"])
def test_times_in_every_container(in_each_container, five_samples, time):
    assert in_each_container(five_samples).top("--time", time)["total"] == total_of([1, 2, 3])


def test_hidden_frames_leave_their_samples(stored, five_samples):
    stacks = stored(five_samples).folded("--pid", PID, "--hide", "opt/[ab]")
    assert stacks == {"app;[c]": 1, "worker;[c]": 1, "renamed;[hidden]": 1}


def test_focus_sees_frames_that_are_then_hidden(stored, five_samples):
    stacks = stored(five_samples).folded("--focus", "opt/b", "--hide", "opt/b")
    assert stacks == {"worker;[c]": 1, "other;[a]": 1}


def test_patterns_match_inlined_functions_and_files(dwarf_recording):
    stacks = dwarf_recording.folded()
    sorting = {stack: count for stack, count in stacks.items() if ";sort_letters" in stack}
    assert dwarf_recording.folded("--focus", "^sort_letters$") == sorting != {}
    assert not any(";main" in stack for stack in dwarf_recording.folded("--hide", r"call_tree\.c$"))


def test_hiding_an_inlined_function_keeps_its_host(dwarf_recording):
    stacks = dwarf_recording.folded("--hide", "^stir_often$")
    assert any(stack.endswith(";spin;stir") for stack in stacks)
    assert not any("stir_often" in stack for stack in stacks)


@pytest.mark.parametrize(
    "wanted, found",
    [
        ("cycles", "cycles:u"),
        ("cycles:u", "cycles:u"),
        ("instructions", "cpu_core/instructions/"),
        ("faults", "faults"),
        ("sched:sched_switch", "sched:sched_switch"),
    ],
)
def test_an_event_is_found_with_or_without_its_modifiers(stored, wanted, found):
    names = ["cycles-ct", "cycles:u", "cpu_core/instructions/", "faults:k", "faults"]
    names += ["sched:sched_wakeup", "sched:sched_switch"]
    recording = app(*map(Event, names))
    for event in range(len(names)):
        recording.sample(PID, [A], event=event, period=2**event)
    report = stored(recording).top("--event", wanted)
    assert (report["event"], report["total"]) == (found, 2 ** names.index(found))


def test_an_absent_event_is_an_error_that_names_the_others(stored, five_samples):
    line = stored(five_samples).error("top", "--event", "absent")
    assert "absent" in line and "cycles" in line


def test_selecting_by_a_field_that_was_not_recorded_is_an_error(stored):
    recording = app(Event(fields=USUAL_FIELDS & ~Field.CPU))
    recording.sample(PID, [A])
    assert "--sample-cpu" in stored(recording).error("top", "--cpu", 0)


def test_several_inputs_are_added_event_by_event(stored):
    first, second = app(Event("cycles"), Event("faults")), app(Event("faults"), Event("misses"))
    first.sample(PID, [A], event=0, period=1)
    first.sample(PID, [A], event=1, period=2)
    second.sample(PID, [A], event=0, period=4)
    second.sample(PID, [B], event=1, period=8)
    first, second = stored(first), stored(second, "stream")
    totals = second.pprof(first.path).totals()
    assert [totals[event] for event in ("cycles", "faults", "misses")] == [1, 6, 8]
    assert second.folded(first.path, "--event", "faults", weight="period") == {"app;[a]": 6}


def test_inputs_share_no_processes(stored):
    first, second = app(), app()
    first.exec(PID, "next")
    first.mmap(PID, A, 0x1000, "/opt/next")
    for recording in (first, second):
        recording.sample(PID, [A])
    assert folded(stored(first).path, stored(second).path) == {"next;[next]": 1, "app;[a]": 1}
