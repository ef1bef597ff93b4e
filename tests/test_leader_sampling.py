"""Samples that carry running totals: each member weighs what it grew by since its last value."""

import random
from collections import Counter

import pytest
from support.perf_event import BIG, LITTLE, USUAL_FIELDS, USUAL_FLAGS, Event, Field, Flag, Read
from support.scenes import PID, A, B, C, app, drain_by_cpu

GROUP = Read.GROUP | Read.ID
NAMES = ("leader", "busy", "quiet")


def group(read_format=GROUP, flags=USUAL_FLAGS, **options):
    fields = USUAL_FIELDS | Field.READ | Field.RAW
    events = (Event(name, fields=fields, flags=flags, read_format=read_format) for name in NAMES)
    return app(*events, **options)


@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("extra", [0, Read.ENABLED, Read.LOST, sum(Read)])
def test_members_get_their_growth_and_no_sample_without_any(stored, order, extra):
    recording = group(GROUP | extra, order=order)
    recording.sample(PID, [A], counts=[10, 100, 0], period=999)
    recording.sample(PID, [B], counts=[30, 150, 4], period=999)
    recording.sample(PID, [C], counts=[60, 151, 4], period=999)
    source = stored(recording)
    assert source.totals() == [("leader", 3, 60), ("busy", 3, 151), ("quiet", 1, 4)]
    busy = source.folded("--event", "busy", weight="period")
    assert busy == {"app;[a]": 100, "app;[b]": 50, "app;[c]": 1}


def test_each_id_has_a_total_of_its_own(in_each_container):
    recording = group()
    recording.sample(PID, [A], counts=[100, 1, 1], cpu=0)
    recording.sample(PID, [B], counts=[10, 1, 1], cpu=1)
    recording.sample(PID, [C], counts=[101, 1, 1], cpu=0)
    stacks = in_each_container(recording).folded(weight="period")
    assert stacks == {"app;[a]": 100, "app;[b]": 10, "app;[c]": 1}


@pytest.mark.parametrize("inherit, second", [(0, 5), (Flag.INHERIT, 15)])
def test_with_inherit_each_thread_has_a_total_of_its_own(stored, inherit, second):
    recording = group(flags=USUAL_FLAGS | inherit)
    recording.fork(PID, PID, tid=8)
    recording.sample(PID, [A], counts=[10, 0, 0])
    recording.sample(PID, [B], counts=[15, 0, 0], tid=8)
    assert stored(recording).folded(weight="period") == {"app;[a]": 10, "app;[b]": second}


def test_samples_that_are_not_selected_still_advance_the_total(stored):
    recording = group()
    recording.fork(PID, PID, tid=8)
    recording.sample(PID, [A], counts=[10, 0, 0])
    recording.sample(PID, [B], counts=[15, 0, 0], tid=8)
    assert stored(recording).folded("--tid", 8, weight="period") == {"app;[b]": 5}


@pytest.mark.threads
@pytest.mark.parametrize("inherit", [0, Flag.INHERIT])
def test_totals_carry_across_megabytes(in_each_container, inherit):
    rng = random.Random(1)
    recording = group(flags=USUAL_FLAGS | inherit)
    recording.fork(PID, PID, tid=8)
    totals, expected = Counter(), Counter()
    for _ in range(1500):
        cpu, tid = rng.randrange(2), rng.choices([PID, 8], [50, 1])[0]
        stack, address = rng.choice([("app;[a]", A), ("app;[b]", B), ("app;[c]", C)])
        counter, growth = (cpu, tid if inherit else None), rng.randint(1, 1000)
        totals[counter] += growth
        expected[stack] += 2 * growth
        counts = [totals[counter], 2 * totals[counter], 0]
        recording.sample(PID, [address], tid=tid, cpu=cpu, counts=counts, raw=bytes(3000))
    drain_by_cpu(recording, 50)
    source = in_each_container(recording)
    assert source.folded("--event", "busy", "-j", 4, weight="period") == expected
