"""The info command."""

import pytest
from support.command import info
from support.perf_event import CPU_CLOCK, Event
from support.scenes import PID, A, B, app


@pytest.fixture
def source(stored):
    recording = app(CPU_CLOCK, Event("faults"))
    recording.fork(PID, PID, tid=8)
    recording.fork(PID, 9)
    recording.fork(PID, 10)  # has no samples, so it does not count
    recording.sample(PID, [A, B], time=3 * 10**9, period=10)
    recording.sample(PID, [A, B], time=2 * 10**9, period=20, tid=8)
    recording.sample(9, [A], time=5 * 10**9, period=1, event=1)
    return stored(recording)


def test_json_has_the_documented_keys(source):
    report = source.info()
    assert report.keys() >= {
        *("format", "layout", "hostname", "kernel_release", "arch", "cpu", "perf_version"),
        *("command", "start_unix_ns", "first_sample_ns", "last_sample_ns", "duration_ns"),
        *("events", "lost", "throttled", "pids", "threads", "stacks", "stops", "objects"),
        *("unverified", "suspect", "warnings", "advice"),
    }
    assert report["events"][0].keys() >= {"name", "unit", "samples", "period", "call_graph"}
    assert report["objects"][0].keys() >= {"path", "build_id", "file", "samples", "status"}


def test_times_and_tasks_are_those_of_the_samples(source):
    report = source.info()
    times = [report[key] for key in ("first_sample_ns", "last_sample_ns", "duration_ns")]
    assert times == [2 * 10**9, 5 * 10**9, 3 * 10**9]
    assert (report["pids"], report["threads"]) == (2, 3)


def test_objects_count_their_innermost_frames_over_all_events(source):
    samples = {path: entry["samples"] for path, entry in source.objects().items()}
    assert samples == {"/opt/a": 3, "/opt/b": 0}


def test_the_text_names_the_machine_the_events_and_what_is_missing(source):
    text = source.run("info").stdout.decode()
    for expected in ("nowhere.invalid", "cpu-clock", "faults", "/opt/a", "missing"):
        assert expected in text


def test_the_report_is_about_the_event_that_is_shown(stored):
    recording = app(Event("deep", max_stack=2), Event("shallow"))
    recording.sample(PID, [A, A], event=0)
    for _ in range(3):
        recording.sample(PID, [A], event=1)
    source = stored(recording)
    assert "1 sample, 0 lost, 0.0% of stacks complete" in source.run("top").stderr
    assert "4 samples, 0 lost, 75.0% of" in source.run("convert", "-o", "-").stderr


def test_several_inputs_are_described_together(source, tmp_path):
    (tmp_path / "broken.data").write_bytes(b"\0junk")
    for inputs in ([tmp_path], [source.path, tmp_path / "broken.data"]):
        report = info(*inputs, "--keep-going")
        assert (report["inputs"], report["skipped"], report["threads"]) == (1, 1, 3)
