"""What the Spark job takes from perfmill: the table, counts by build id, and merges of merges."""

import json
import os
from collections import Counter

import pytest

from support.command import folded, perfmill
from support.fleet import LIBC, NEW, NOON, OLD, from_host
from support.inputs import Input
from support.perf_event import Event, Feature, Pmu


def table(*arguments):
    lines = perfmill("convert", "-f", "jsonl", *arguments).stdout.split(b"\n")[:-1]
    return [json.loads(line) for line in lines]


@pytest.fixture
def fleet(tmp_path):
    folder = tmp_path / "fleet"
    folder.mkdir()
    from_host("a", OLD, [58, 59, 60]).write(folder / "a")
    from_host("b", NEW, [1]).write(folder / "b", "directory")
    from_host("c", OLD, [2, 3]).write(folder / "c", "pipe")
    return folder


@pytest.mark.threads
def test_table_adds_up_by_host_build_and_minute(fleet):
    rows = table(fleet, "-j", 3)
    assert rows == table(fleet, "-j", 1)
    in_libc = [row for row in rows if row["leaf_build_id"] == LIBC.hex()]
    assert sorted(
        (row["host"], row["build_id"], row["time"], row["period"]) for row in in_libc
    ) == [
        ("a", OLD.hex(), "2023-11-15T12:00:00Z", 20),
        ("a", OLD.hex(), "2023-11-15T12:01:00Z", 10),
        ("b", NEW.hex(), "2023-11-15T12:00:00Z", 10),
        ("c", OLD.hex(), "2023-11-15T12:00:00Z", 20),
    ]
    assert next(row for row in in_libc if row["host"] == "b") == {
        "host": "b",
        "build_id": NEW.hex(),
        "time": "2023-11-15T12:00:00Z",
        "recording": str(fleet / "b"),
        "program": "/nowhere/app",
        "comm": "app",
        "event": "cycles",
        "unit": "count",
        "stack": ["[app]", "[libc.so]"],
        "leaf_object": "/nowhere/libc.so",
        "leaf_build_id": LIBC.hex(),
        "samples": 1,
        "period": 10,
    }


def test_table_has_the_folded_stacks(dwarf_recording):
    stacks = Counter()
    for row in table(dwarf_recording.path):
        stacks[";".join([row["comm"], *row["stack"]])] += row["samples"]
    assert stacks == folded(dwarf_recording.path)


def test_table_dates_a_recording_without_clock_data_by_its_file(tmp_path):
    recording = from_host("a", OLD, [0, 120])
    del recording.features[Feature.CLOCK_DATA]
    path = recording.write(tmp_path / "a")
    os.utime(path, ns=(NOON, NOON))
    assert {row["time"] for row in table(path)} == {"2023-11-15T11:58:00Z", "2023-11-15T12:00:00Z"}


def test_table_has_nulls_for_what_an_input_lacks(tmp_path):
    (tmp_path / "stacks").write_text('a;"b\\ 3\n')
    (row,) = table(tmp_path / "stacks")
    assert (row["host"], row["build_id"], row["time"]) == (None, None, None)
    assert (row["stack"][-1], row["period"]) == ('"b\\', 3)


def test_table_keeps_odd_text(tmp_path):
    path = from_host(b'"\n\xff', OLD, [1]).write(tmp_path / os.fsdecode(b"a\n\xfe"))
    assert {(row["host"], row["recording"][-3:]) for row in table(path)} == {
        ('"\n\ufffd', "a\n\ufffd")
    }


@pytest.mark.threads
def test_counts_of_each_build_are_those_of_its_binary(fleet, tmp_path):
    perfmill("fdo", fleet, "--by-build-id", "-o", tmp_path / "counts", "-j", 3)
    assert {path.name: path.read_bytes() for path in (tmp_path / "counts").iterdir()} == {
        f"{build.hex()}.counts": perfmill("fdo", "-f", "counts", "--match", name, *inputs).stdout
        for build, name, inputs in (
            (OLD, "app", [fleet / "a", fleet / "c"]),
            (NEW, "app", [fleet / "b"]),
            (LIBC, "libc", [fleet]),
        )
    }
    new = (tmp_path / "counts" / f"{NEW.hex()}.counts").read_text()
    assert new == "1\n40-80:1\n1\n101:1\n2\n10->40:1\n80->90:1\n"


def test_counts_say_what_they_leave_out(tmp_path):
    recording = from_host("a", b"", [1]).write(tmp_path / "a")
    perfmill("convert", recording, "-o", tmp_path / "a.pb.gz")
    done = perfmill("fdo", "a", "a.pb.gz", "--by-build-id", "-o", "counts", cwd=tmp_path)
    assert "/nowhere/app: some of its samples are not counted" in done.stderr
    assert "only recordings are counted" in done.stderr
    assert "1 of 2 samples counted" in done.stderr
    assert os.listdir(tmp_path / "counts") == [f"{LIBC.hex()}.counts"]


def test_counts_appear_whole_and_replace_nothing(fleet, tmp_path):
    assert "is in the way" in Input(fleet).error("fdo", "--by-build-id", "-o", fleet)
    (fleet / "bad").write_bytes(b"\0\1\2")
    assert "bad: " in Input(fleet).error("fdo", "--by-build-id", "-o", tmp_path / "counts")
    assert os.listdir(tmp_path) == ["fleet"]
    perfmill("fdo", fleet, "--by-build-id", "-o", tmp_path / "counts", "--keep-going")
    assert len(os.listdir(tmp_path / "counts")) == 3


@pytest.mark.parametrize("options", ["", "-o -", "-o x -f llvm", "-o x --match a"])
def test_misuse_of_by_build_id(options, tmp_path):
    done = perfmill("fdo", "--by-build-id", *options.split(), status=2, cwd=tmp_path)
    assert done.stderr.startswith("perfmill: --by-build-id: ")


def clock(name, config):
    return Event(name=name, pmu=Pmu.SOFTWARE, config=config)


@pytest.mark.parametrize(
    "events, options",
    [
        ([Event(name="cycles"), Event(name="instructions")], []),
        ([clock("cpu-clock", 0)], ["--event-names"]),
        ([clock("cpu-clock", 0)] * 2, ["--event-names"]),
        ([clock("cpu-clock", 0), clock("task-clock", 1), Event()], ["--event-names"]),
    ],
)
def test_parts_merge_as_their_recordings_do(tmp_path, events, options):
    for folder in ("recordings", "parts"):
        (tmp_path / folder).mkdir()
    for number, event in enumerate(events):
        path = from_host("a", OLD, [number], event).write(tmp_path / f"recordings/{number}")
        perfmill("convert", path, *options, "-o", tmp_path / f"parts/{number}.pb.gz")
    direct, merged = (Input(tmp_path / folder).pprof() for folder in ("recordings", "parts"))
    assert merged.sample_types == direct.sample_types
    assert merged.totals() == direct.totals()
