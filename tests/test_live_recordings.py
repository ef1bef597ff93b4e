"""Recordings by the real perf, in each of its modes, against what perf reads from them."""

import itertools
import os
import signal
import subprocess
import time
from collections import Counter

import pytest
from support import live
from support.environment import recorder, tool, tracing_recorder
from support.inputs import Input
from support.live import DWARF, FRAME_POINTERS
from support.oracles import output_of, perf_script

MODES = {
    "fp": FRAME_POINTERS,
    "dwarf": DWARF,
    "zstd": (*DWARF, "-z"),
    "directory": (*DWARF, "--threads"),
    "directory-zstd": (*FRAME_POINTERS, "--threads", "-z"),
    "overwrite": (*FRAME_POINTERS, "--overwrite", "--tail-synthesize"),
    "buildid-mmap": (*DWARF, "--buildid-mmap"),
    "data-maps": (*FRAME_POINTERS, "-d", "--sample-cpu", "--sample-identifier"),
}
EVENTS = {
    "varying-periods": ("-e", "page-faults", "-F", "999"),
    "fixed-period": ("-e", "page-faults", "-c", "7"),
    "several": ("-e", "cpu-clock/freq=999/,page-faults/period=50/,task-clock/period=700000/"),
    "leader": ("-e", "{cpu-clock,page-faults,context-switches}:S", "-F", "999"),
}
DEEPEST = "main;recurse;recurse;recurse;recurse;spin;stir_often"


@pytest.fixture(scope="module")
def page_faults(tmp_path_factory):
    binary = tmp_path_factory.mktemp("program") / "page_faults"
    return live.build("page_faults.c", binary)


def assert_totals_are_perfs(source, saved):
    samples, periods = Counter(), Counter()
    for sample in perf_script(recorder(), saved, stacks=False):
        samples[sample.event] += 1
        periods[sample.event] += sample.period
    assert samples
    found = {name: (count, period) for name, count, period in source.totals() if count}
    assert found == {event: (samples[event], periods[event]) for event in samples}


def assert_main_thread_is_right(source):
    spinning = [stack for stack in source.folded() if ";spin;" in stack]
    assert spinning
    assert [stack for stack in spinning if "main;recurse;recurse;recurse;" not in stack] == []


@pytest.mark.parametrize("mode", MODES)
def test_recording_modes(tmp_path, call_tree, mode):
    source = live.record(tmp_path / "perf.data", MODES[mode], call_tree, 60)
    assert_totals_are_perfs(source, source.path)
    assert_main_thread_is_right(source)


@pytest.mark.parametrize("compression", [(), ("-z",)], ids=["plain", "zstd"])
def test_straight_from_perf_through_a_pipe(tmp_path, call_tree, compression):
    source = live.record_stream((*FRAME_POINTERS, *compression), call_tree, 60)
    (tmp_path / "perf.data").write_bytes(source.stdin)
    assert_totals_are_perfs(source, tmp_path / "perf.data")
    assert_main_thread_is_right(source)


@pytest.mark.parametrize("events", EVENTS)
def test_totals_of_events(tmp_path, page_faults, events):
    source = live.record(tmp_path / "perf.data", EVENTS[events], page_faults, 60)
    assert_totals_are_perfs(source, source.path)


def test_tracepoints(tmp_path, page_faults):
    tracing_recorder()
    events = ("-e", "syscalls:sys_enter_read,syscalls:sys_exit_munmap", "-g")
    source = live.record(tmp_path / "perf.data", events, page_faults, 20)
    assert_totals_are_perfs(source, source.path)


def test_a_killed_recorder(tmp_path, call_tree):
    path = tmp_path / "perf.data"
    command = live.record_command(path, DWARF, [call_tree, 60_000])
    with subprocess.Popen(command, start_new_session=True) as perf:
        while perf.poll() is None and not (path.exists() and path.stat().st_size > 2**20):
            time.sleep(0.01)
        os.killpg(perf.pid, signal.SIGKILL)
    assert Input(path).info()["warnings"]
    assert_main_thread_is_right(Input(path))


def test_frame_pointer_stacks_have_perfs_addresses(tmp_path, call_tree):
    source = live.record(tmp_path / "perf.data", FRAME_POINTERS, call_tree, 100)
    own = str(call_tree)
    # Only frames in the program count: libc has no frame pointers, so junk may follow it.
    perfs, ours = Counter(), Counter()
    for sample in perf_script(recorder(), source.path):
        offsets = [
            frame.address - (depth > 0)
            for depth, frame in enumerate(sample.frames)
            if frame.path == own
        ]
        perfs[(sample.comm, len(sample.frames), *offsets)] += 1
    for (comm, *frames), count in source.places().items():
        offsets = [frame[1] for frame in frames if frame[0] == own]
        ours[(comm, len(frames), *offsets)] += count
    assert ours == perfs


def test_dwarf_stacks_have_perfs_addresses(dwarf_recording):
    samples = perf_script(recorder(), dwarf_recording.path)
    perfs = Counter(
        (sample.comm, *((frame.path, frame.address) for frame in sample.frames))
        for sample in samples
        if any(frame.symbol in ("main", "sorter") for frame in sample.frames)
    )
    assert perfs.total() > 0.9 * len(samples)
    assert (perfs - Counter(dwarf_recording.places())).total() <= 0.01 * perfs.total()


def test_dwarf_stacks_reach_the_root_in_both_threads(dwarf_recording):
    stacks = dwarf_recording.folded()
    assert any(stack.startswith("call_tree;_start;") and DEEPEST in stack for stack in stacks)
    assert any(";sorter;sort_letters;" in stack and ";compare;" in stack for stack in stacks)
    report = dwarf_recording.info()
    assert report["stacks"]["complete"] >= 0.98 * report["events"][0]["samples"]


def test_info_describes_the_machine_and_the_command(dwarf_recording, call_tree):
    report, machine = dwarf_recording.info(), os.uname()
    times = [sample.time for sample in perf_script(recorder(), dwarf_recording.path, stacks=False)]
    expected = {
        "hostname": machine.nodename,
        "kernel_release": machine.release,
        "arch": machine.machine,
        "first_sample_ns": min(times),
        "last_sample_ns": max(times),
        "pids": 1,
        "threads": 2,
        "warnings": [],
    }
    assert {key: report[key] for key in expected} == expected
    assert report["command"].endswith(f"-- {call_tree} 150")
    assert f"version {report['perf_version']}" in output_of(tool("perf"), "--version")


@pytest.mark.parametrize("call_graph", ["fp", "dwarf,2048"])
def test_kernel_frames_are_named_as_by_perf_and_joined(tmp_path, page_faults, call_graph):
    recorder(system_wide=True)  # whoever may do that may sample the kernel
    options = ("-e", "cpu-clock", "-F", "2000", "--call-graph", call_graph)
    source = live.record(tmp_path / "perf.data", options, page_faults, 60)

    def reading(functions):
        return "vfs_read" in functions

    samples = perf_script(recorder(), source.path)
    perfs = sum(reading([frame.symbol for frame in sample.frames]) for sample in samples)
    ours = [sample for sample in source.pprof().samples if reading(sample.functions)]
    assert sum(sample.values[0] for sample in ours) == perfs > 0

    commonest = max(ours, key=lambda sample: sample.values[0])
    paths = [path for path, _ in itertools.groupby(place.path for place in commonest.locations)]
    assert paths[0] == "[kernel.kallsyms]" and "libc" in paths[1]
    if call_graph != "fp":
        assert {"fill_fresh_pages", "main", "_start"} <= set(commonest.functions)
