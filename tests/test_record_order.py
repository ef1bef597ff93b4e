"""Records take effect at their time, not at their place in the file."""

import pytest
from support.perf_event import USUAL_FIELDS, USUAL_FLAGS, Event, Field, Flag
from support.recording import Recording
from support.scenes import MAP_SIZE, MAPS, PID, A, add_filler, add_process, app

BEFORE_AND_AFTER = {"app;[a]": 1, "renamed;[new]": 1}


def add_change(recording, **origin):
    recording.comm(PID, "renamed", **origin)
    recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/new", **origin)


def add_samples_around(recording, time):
    recording.sample(PID, [A], time=time - 1)
    recording.sample(PID, [A], time=time + 1)


def test_a_change_stored_after_the_samples_around_it(in_each_container):
    recording = app()
    add_samples_around(recording, 20)
    add_change(recording, time=20, cpu=1)
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


def test_a_change_stored_before_the_samples_around_it(in_each_container):
    recording = app()
    add_change(recording, time=20, cpu=1)
    add_filler(recording, megabytes=2, rounds=False)
    add_samples_around(recording, 20)
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


@pytest.mark.parametrize("megabytes", [0, 4])
def test_the_end_of_a_round_is_no_barrier(in_each_container, megabytes):
    recording = app()
    recording.finish_round()
    add_samples_around(recording, 20)
    add_filler(recording, megabytes, rounds=False)
    recording.finish_round()
    add_filler(recording, megabytes, rounds=False)
    add_change(recording, time=20, cpu=1)
    recording.finish_round()
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


def test_without_rounds_a_change_may_come_any_distance_late(in_each_container):
    recording = app()
    add_samples_around(recording, 20)
    add_filler(recording, megabytes=6, rounds=False)
    add_change(recording, time=20, cpu=1)
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


def test_samples_many_rounds_late_still_meet_their_moment(in_each_container):
    recording = app()
    add_change(recording, time=20, cpu=1)
    add_filler(recording, megabytes=4)
    add_samples_around(recording, 20)
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


def test_a_change_many_rounds_late_holds_from_then_on(in_each_container):
    recording = app()
    recording.sample(PID, [A], time=10)
    add_filler(recording, megabytes=4)
    add_change(recording, time=20, cpu=1)
    recording.sample(PID, [A])
    assert in_each_container(recording).folded() == BEFORE_AND_AFTER


def test_changes_of_equal_time_keep_their_order(in_each_container):
    recording = app()
    for number in range(40):
        recording.comm(PID, f"name{number}", time=20)
        recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, f"/opt/{number}", time=20)
    recording.sample(PID, [A], time=20)
    assert in_each_container(recording).folded() == {"name39;[39]": 1}


@pytest.mark.parametrize("container", ["file", "file-zstd", "stream"])
@pytest.mark.parametrize("megabytes", [0, 2])
@pytest.mark.parametrize(
    "event",
    [Event(fields=USUAL_FIELDS & ~Field.TIME), Event(flags=USUAL_FLAGS & ~Flag.SAMPLE_ID_ALL)],
    ids=["no-times", "times-in-samples-only"],
)
def test_without_times_the_files_order_holds(stored, container, event, megabytes):
    recording = app(event)
    recording.sample(PID, [A])
    add_filler(recording, megabytes)
    add_change(recording)
    recording.sample(PID, [A])
    assert stored(recording, container).folded() == BEFORE_AND_AFTER


def test_a_time_of_all_ones_is_not_the_end_of_time(in_each_container):
    recording = app()
    add_change(recording, time=2**64 - 1)
    recording.sample(PID, [A])
    assert in_each_container(recording).folded() == {"renamed;[new]": 1}


@pytest.mark.parametrize("container", ["file", "file-zstd", "stream"])
def test_overwrite_mode_stores_the_newest_first_and_the_start_last(stored, container):
    recording = Recording(Event(flags=USUAL_FLAGS | Flag.WRITE_BACKWARD))
    recording.sample(PID, [A])
    add_filler(recording, megabytes=2, rounds=False)
    add_change(recording)
    recording.sample(PID, [A])
    recording.records.reverse()
    recording.finish_round()
    add_process(recording, PID, "app")
    source = stored(recording, container)
    assert source.folded() == BEFORE_AND_AFTER
    report = source.info()
    assert (report["first_sample_ns"], report["last_sample_ns"]) == (10**9, recording.now)
