"""Attrs, the names of events, and finding the event that a record belongs to."""

from unittest.mock import ANY

import pytest
from support.perf_event import BIG, CPU_CLOCK, LITTLE, USUAL_FIELDS, USUAL_FLAGS
from support.perf_event import Event, Field, Flag, Pmu
from support.scenes import MAP_SIZE, MAPS, PID, A, B, app

BASIC = Field.IP | Field.TID | Field.TIME | Field.PERIOD
INSTRUCTIONS = Event("instructions", config=1)


def names(source):
    return [name for name, _, _ in source.totals()]


@pytest.mark.parametrize("size", [0, 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 256])
@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("container", ["file", "stream"])
def test_attrs_of_any_size(stored, container, order, size):
    recording = app(Event("first"), Event("second"), order=order)
    recording.attr_size = size
    recording.sample(PID, [A, B], event=1, period=5)
    assert stored(recording, container).totals() == [("first", 0, 0), ("second", 1, 5)]


@pytest.mark.parametrize("container", ["file", "stream"])
@pytest.mark.parametrize("names_in", ["feature", "event_types"])
def test_stored_names_and_their_update(stored, container, names_in):
    recording = app(Event("first", config=3), Event("second", config=4))
    recording.names_in = names_in
    assert names(stored(recording, container)) == ["first", "second"]
    recording.rename_event(1, "updated")
    assert names(stored(recording, container)) == ["first", "updated"]


def test_without_names_they_follow_from_type_and_config(in_each_container):
    known = {
        "cycles": (Pmu.HARDWARE, 0),
        "instructions": (Pmu.HARDWARE, 8 << 32 | 1),  # on one PMU of a hybrid CPU
        "branch-misses": (Pmu.HARDWARE, 5),
        "cpu-clock": (Pmu.SOFTWARE, 0),
        "task-clock": (Pmu.SOFTWARE, 1),
        "page-faults": (Pmu.SOFTWARE, 2),
    }
    others = [(Pmu.RAW, 0x1A8), (Pmu.RAW, 0x1A9), (Pmu.TRACEPOINT, 0x1A8), (Pmu.HARDWARE, 99)]
    recording = app(*(Event("", *kind) for kind in [*known.values(), *others]))
    recording.names_in = None
    found = names(in_each_container(recording))
    assert found[: len(known)] == list(known)
    assert len(set(found) - {""}) == len(known) + len(others)


def test_events_of_one_name_stay_apart(stored):
    recording = app(Event("cycles"), Event("cycles"))
    recording.sample(PID, [A], event=0, period=2)
    recording.sample(PID, [A], event=1, period=3)
    assert stored(recording).totals() == [("cycles", 1, 2), ("cycles", 1, 3)]


def test_only_clocks_count_nanoseconds(stored):
    task_clock, faults = Event("task-clock", Pmu.SOFTWARE, 1), Event("faults", Pmu.SOFTWARE, 2)
    events = stored(app(CPU_CLOCK, task_clock, faults, Event(), INSTRUCTIONS)).info()["events"]
    assert [event["unit"] for event in events] == ["nanoseconds"] * 2 + ["count"] * 3


def test_a_single_event_owns_all_records_whatever_their_id(in_each_container):
    recording = app(Event(ids=(5,)))
    recording.sample(PID, [A])
    recording.events[0] = Event(ids=(6,))
    assert in_each_container(recording).folded() == {"app;[a]": 1}


def test_a_sample_with_an_unknown_id_counts_for_no_event(stored):
    recording = app(Event(), Event("instructions", ids=(5,)))
    recording.sample(PID, [A])
    recording.sample(PID, [A], event=1)
    recording.events[1] = Event("instructions", ids=(6,))
    source = stored(recording)
    assert source.totals() == [("cycles", 1, 1), ("instructions", 0, 0)]
    assert source.info()["warnings"]


@pytest.mark.parametrize(
    "first, second",
    [
        (Field.ID, Field.ID | Field.CALLCHAIN),
        (Field.ID | Field.ADDR | Field.CPU, Field.ID | Field.ADDR | Field.CPU | Field.RAW),
        (Field.ID | Field.STREAM_ID | Field.CPU, Field.ID | Field.STREAM_ID | Field.CPU),
        (Field.IDENTIFIER, Field.IDENTIFIER | Field.ADDR | Field.ID | Field.STREAM_ID | Field.CPU),
        (Field.IDENTIFIER | Field.ADDR | Field.ID | Field.CPU, Field.IDENTIFIER),
    ],
)
def test_each_record_is_read_as_its_own_event_says(in_each_container, first, second):
    recording = app(Event("first", fields=BASIC | first), Event("second", fields=BASIC | second))
    recording.sample(PID, [A], event=0, time=10, period=2)
    recording.sample(PID, [A], event=1, time=10, period=3, cpu=1)
    recording.sample(PID, [A], event=1, time=30, period=4)
    # Only a reader that finds the time in this trailer puts the map between the samples.
    recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/new", event=1, time=20, cpu=1)
    source = in_each_container(recording)
    assert source.folded("--event", "first", weight="period") == {"app;[a]": 2}
    assert source.folded("--event", "second", weight="period") == {"app;[a]": 3, "app;[new]": 4}


def test_without_a_period_field_the_attrs_period_counts(stored):
    recording = app(Event(fields=USUAL_FIELDS & ~Field.PERIOD, period=250))
    recording.sample(PID, [A])
    recording.sample(PID, [B])
    assert stored(recording).totals() == [("cycles", 2, 500)]


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_a_frequency_is_not_a_period(stored, order):
    flags = USUAL_FLAGS | Flag.FREQ
    clock = Event("cpu-clock", Pmu.SOFTWARE, 0, 4000, USUAL_FIELDS & ~Field.PERIOD, flags)
    recording = app(clock, order=order)
    recording.sample(PID, [A])
    assert stored(recording).totals() == [("cpu-clock", 1, 250_000)]


def test_periods_beyond_32_bits_add_up_exactly(stored):
    recording = app()
    for _ in range(3):
        recording.sample(PID, [A], period=2**60 + 1)
    assert stored(recording).folded(weight="period") == {"app;[a]": 3 * 2**60 + 3}


def test_an_unknown_sample_field_is_not_passed_over_in_silence(stored):
    recording = app(Event(fields=int(USUAL_FIELDS) | 1 << 40))
    recording.sample(PID, [A])
    assert stored(recording).run("top", "-q", status=ANY).stderr
