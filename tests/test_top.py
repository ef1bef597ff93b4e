"""The top command."""

from collections import Counter

import pytest
from support.live import PROGRAMS
from support.perf_event import CPU_CLOCK, Event
from support.scenes import PID, A, B, C, app


@pytest.fixture
def source(stored):
    recording = app(CPU_CLOCK)
    recording.fork(PID, PID, tid=8)
    recording.sample(PID, [A, B, A, C], period=500)
    recording.sample(PID, [B, B, C], period=100)
    recording.sample(PID, [B, C], period=200, tid=8)
    return stored(recording)


def costs(report, *keys):
    return [tuple(row[key] for key in (*keys, "self", "total")) for row in report["rows"]]


def test_rows_are_ranked_by_self_and_recursion_counts_once(source):
    report = source.top()
    assert (report["event"], report["unit"], report["total"]) == ("cpu-clock", "nanoseconds", 800)
    assert costs(report, "name", "object") == [
        ("[a]", "/opt/a", 500, 500),
        ("[b]", "/opt/b", 300, 800),
        ("[c]", "/opt/c", 0, 800),
    ]


def test_by_samples(source):
    report = source.top("--weight", "samples")
    assert report["total"] == 3
    assert costs(report, "name") == [("[b]", 2, 3), ("[a]", 1, 1), ("[c]", 0, 3)]


def test_equal_self_is_ranked_by_total(with_names):
    source = with_names(["m", "z", "a"], ["m", "z"], ["m"])
    assert costs(source.top(), "name") == [("m", 1, 3), ("z", 1, 2), ("a", 1, 1)]


def test_by_object(source):
    rows = costs(source.top("--by", "object"), "object")
    assert rows == [("/opt/a", 500, 500), ("/opt/b", 300, 800), ("/opt/c", 0, 800)]


def test_by_thread_keeps_threads_of_one_name_apart(source):
    rows = costs(source.top("--by", "thread"), "name", "pid", "tid")
    assert rows == [("app", PID, PID, 600, 600), ("app", PID, 8, 200, 200)]


@pytest.mark.parametrize(
    "by, row_key, line_key",
    [
        ("function", lambda row: row["name"], lambda line: line.function.name),
        ("file", lambda row: row["name"], lambda line: line.function.file),
        (
            "line",
            lambda row: (row["name"], row["file"], row["line"]),
            lambda line: (line.function.name, line.function.file, line.line),
        ),
    ],
    ids=["function", "file", "line"],
)
def test_source_rows_add_up_the_profile(dwarf_recording, by, row_key, line_key):
    own_source = str(PROGRAMS / "call_tree.c")
    self_costs, totals = Counter(), Counter()
    for sample in dwarf_recording.pprof().samples:
        lines = [line for place in sample.locations for line in place.lines]
        self_costs[line_key(lines[0])] += sample.values[1]
        for key in {line_key(line) for line in lines if line.function.file == own_source}:
            totals[key] += sample.values[1]
    assert totals

    report = dwarf_recording.top("--by", by)
    rows = {row_key(row): (row["self"], row["total"]) for row in report["rows"]}
    assert {key: rows[key] for key in totals} == {
        key: (self_costs[key], total) for key, total in totals.items()
    }
    assert sum(row["self"] for row in report["rows"]) == report["total"]


def test_the_number_of_rows(with_names):
    source = with_names(*([f"function_{number}"] for number in range(200)))

    def printed(*options):
        return source.run("top", *options).stdout.count(b"function_")

    assert 0 < printed() < 200
    assert [printed("-n", 3), printed("-n", 0)] == [3, 200]
    assert [printed("--json"), printed("--json", "-n", 3)] == [200, 3]


def test_the_table_shows_shares(source):
    (row,) = (line for line in source.run("top").stdout.decode().split("\n") if "[b]" in line)
    assert "37.5" in row and "100.0" in row


def test_events_are_never_added_together(stored):
    recording = app(Event("first"), Event("second"))
    recording.sample(PID, [A], event=0, period=2)
    recording.sample(PID, [A], event=1, period=3)
    source = stored(recording)
    assert source.top()["total"] == 2
    assert "second" in source.run("top").stderr
