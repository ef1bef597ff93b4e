"""What the kernel dropped is counted, and counted once."""

import pytest
from support.perf_event import BIG, LITTLE, Event, Kind, Misc
from support.scenes import PID, A, app


def one_sample(**options):
    recording = app(Event(), Event("instructions", config=1), **options)
    recording.sample(PID, [A])
    return recording


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_drops_by_the_buffer_and_by_the_pmu_add_up(in_each_container, order):
    recording = one_sample(order=order)
    recording.lost(40)
    recording.lost(5, cpu=1)
    recording.lost_samples(PID, 300)
    source = in_each_container(recording)
    assert source.info()["lost"] == 345
    assert source.totals() == [("cycles", 1, 1), ("instructions", 0, 0)]


@pytest.mark.parametrize("as_they_came, lost", [(0, 49), (45, 49), (60, 60)])
def test_totals_at_the_end_restate_the_drops(in_each_container, as_they_came, lost):
    recording = one_sample()
    recording.lost(as_they_came)
    recording.lost_total(40, event=0)
    recording.lost_total(9, event=1)
    assert in_each_container(recording).info()["lost"] == lost


def test_what_a_bpf_filter_dropped_is_not_lost(stored):
    recording = one_sample()
    recording.lost_samples(PID, 300, Misc.LOST_BY_BPF)
    assert stored(recording).info()["lost"] == 0


def test_throttling_is_counted_apart(stored):
    recording = one_sample()
    for _ in range(3):
        recording.throttle()
        recording.throttle(Kind.UNTHROTTLE)
    report = stored(recording).info()
    assert (report["throttled"], report["lost"]) == (3, 0)


def test_every_run_reports_a_loss(stored):
    recording = one_sample()
    recording.lost(345)
    report = stored(recording).run("top").stderr
    assert "345" in report and "lost" in report
