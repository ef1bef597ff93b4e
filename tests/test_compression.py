"""Recordings made with -z: all payloads are one zstd stream that never ends."""

import random

import pytest
from support.inputs import Input
from support.perf_event import BIG, LITTLE, USUAL_FIELDS, Event, Field, Kind
from support.recording import LAYOUTS, Zstd
from support.records import Record
from support.scenes import PID, A, B, app

BULKY = Event(fields=USUAL_FIELDS | Field.RAW)

pytestmark = pytest.mark.parametrize("kind", [Kind.COMPRESSED, Kind.COMPRESSED2])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("cuts", [{"flush_every": 3}, {"flush_every": 101}, {"payload_limit": 5}])
def test_payloads_may_end_anywhere(tmp_path, kind, layout, order, cuts):
    recording = app(order=order)
    for index in range(50):
        recording.sample(PID, [A, B], cpu=index % 2, period=index + 1)
    path = recording.write(tmp_path / "perf.data", layout, Zstd(kind, **cuts))
    assert Input(path).totals() == [("cycles", 50, 1275)]


def test_plain_records_between_the_halves_of_a_compressed_one(kind):
    recording = app()
    recording.sample(PID, [A, B])
    sample = recording.records.pop().data
    recording.records.append(Record(sample[:20], cpu=0))
    recording.finish_round()
    recording.records.append(Record(sample[20:], cpu=0))
    assert Input(stdin=recording.as_pipe(Zstd(kind))).folded() == {"app;[b];[a]": 1}


def test_the_largest_records_span_many_payloads(tmp_path, kind):
    noise = random.Random(1)
    recording = app(BULKY)
    for _ in range(40):
        recording.sample(PID, [A, B], raw=noise.randbytes(65_400))
    path = recording.write(tmp_path / "perf.data", "file", Zstd(kind))
    assert Input(path).folded() == {"app;[b];[a]": 40}


def test_one_payload_may_hold_megabytes(tmp_path, kind):
    recording = app(BULKY)
    for _ in range(200):
        recording.sample(PID, [A, B], raw=bytes(30_000))
    path = recording.write(tmp_path / "perf.data", "file", Zstd(kind, flush_every=2**23))
    assert Input(path).folded() == {"app;[b];[a]": 200}
