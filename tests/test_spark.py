"""The fleet job on a real cluster, against perfmill on one machine.

PERFMILL_LONG_TESTS=1 adds the forms that take minutes.
"""

import json
import os
import subprocess
from collections import Counter

import pytest

from support import live, pprof, spark
from support.command import perfmill
from support.environment import tool
from support.fleet import NEW, OLD, from_host
from support.perf_event import Event, Kind
from support.spark import finish, remote, wait_for

pytestmark = pytest.mark.spark
long = pytest.mark.skipif(not os.environ.get("PERFMILL_LONG_TESTS"), reason="takes minutes")

ODD_NAME = "-o $(x) 'a' \"b\" *[1]{c,d}%41#?é\n.data"
# The first run with these arguments says who it is, and then waits to be cut off.
STALLING = """#!/bin/sh
case "$*" in {moment})
    if mkdir "{mark}" 2>/dev/null; then
        ln -s $$ "{mark}/pid"
        while [ -L "{mark}/pid" ]; do sleep 0.1; done
        exit 1
    fi
esac
exec "{real}" "$@"
"""
MOMENTS = {"converting": "*jsonl*", "merging": "*names\\ input-*"}


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "spark").mkdir()
    with spark.Cluster(tmp_path / "spark") as started:
        started.start()
        yield started


@pytest.fixture
def fleet(tmp_path):
    """Recordings of each kind, in fleet/. The live one's program is left only in store/."""
    folder = tmp_path / "fleet"
    (folder / "rack").mkdir(parents=True)
    program = live.build("call_tree.c", tmp_path / "call_tree")
    for number in range(2):
        recording = live.record(folder / f"{number}-live.data", live.DWARF, program, 150)
    perfmill("archive", recording.path, "-o", tmp_path / "store")
    program.unlink()
    named = ("--symbol-dir", tmp_path / "store", "--event-names")
    perfmill("convert", recording.path, *named, "-o", folder / "a.pb")
    from_host("a", OLD, [58, 59, 60]).write(folder / "rack" / "_file")
    from_host("b", NEW, [1, 2]).write(folder / "rack" / "directory", "directory")
    from_host("c", OLD, [3]).write(folder / "rack" / "@pipe", "pipe")
    from_host('"\n\\', NEW, [4], Event(name="faults"), "';\n\u2028--").write(folder / ODD_NAME)
    (folder / ".hidden").write_bytes(b"\0")
    return folder


def stacks_of(profile):
    stacks = Counter()
    decoded = pprof.decode(profile.read_bytes())
    for sample in decoded.samples:
        frames = tuple(
            (place.mapping and (place.mapping.build_id, place.file_offset), place.lines)
            for place in sample.locations
        )
        for kind, value in zip(decoded.sample_types, sample.values):
            stacks[kind, frames, *sorted(sample.labels.items())] += value
    return +stacks


def files_of(folder):
    """Without Hadoop's hidden checksums."""
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def rows_of(lines, prefix=""):
    rows = [json.loads(line) for line in lines.split(b"\n") if line]
    for row in rows:
        row["recording"] = row["recording"].removeprefix(prefix)
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


def read_parquet(folder):
    query = f"""COPY (SELECT * REPLACE (strftime(time::TIMESTAMP, '%Y-%m-%dT%H:%M:%SZ') AS time)
        FROM '{folder}/*.parquet') TO '/dev/stdout' (FORMAT json)"""
    return subprocess.check_output([tool("duckdb"), "-c", query], env={**os.environ, "TZ": "UTC"})


def assert_same(ours, expected):
    """pytest would take minutes to show all differences."""
    assert (list(ours - expected)[:1], list(expected - ours)[:1]) == ([], [])


def assert_as_on_one_machine(output, prefix, inputs, store):
    alone = output.with_name("alone")
    alone.mkdir()
    options = (inputs, "--keep-going", "--symbol-dir", store)
    perfmill("convert", *options, "-o", alone / "profile.pb.gz")
    perfmill("fdo", *options, "--by-build-id", "-o", alone / "counts")
    table = perfmill("convert", *options, "-f", "jsonl").stdout

    assert (output / "_SUCCESS").exists()
    assert_same(stacks_of(output / "profile.pb.gz"), stacks_of(alone / "profile.pb.gz"))
    assert files_of(output / "counts") == files_of(alone / "counts")
    assert_same(rows_of(read_parquet(output / "stacks.parquet"), prefix), rows_of(table))
    assert b'"main"' in table and len(files_of(alone / "counts")) >= 4
    assert not list(output.parent.glob(".perfmill-*"))


def submit_and_kill(cluster, moment, *arguments):
    """Returns the job, once it has lost an executor at that moment."""
    if moment == "writing":
        job = cluster.submit(*arguments)
        find = cluster.executor_writing
        cluster.kill_executor_of(wait_for(lambda: find(".parquet/_temporary/"), job))
        return job
    mark, stalling = cluster.folder / "stalled", cluster.folder / "perfmill"
    real = spark.BUNDLE / "perfmill"
    stalling.write_text(STALLING.format(moment=MOMENTS[moment], mark=mark, real=real))
    job = cluster.submit(*arguments, perfmill=stalling)
    try:
        wait_for((mark / "pid").is_symlink, job)
        assert cluster.listening_addresses() == {spark.LOOPBACK}
        cluster.kill_executor_of(int(os.readlink(mark / "pid")))
    finally:
        (mark / "pid").unlink(missing_ok=True)
    return job


@pytest.mark.parametrize(
    "moment", ["merging", *(pytest.param(m, marks=long) for m in ("converting", "writing"))]
)
def test_result_survives_a_killed_executor(cluster, fleet, tmp_path, moment):
    (fleet / "rack" / "bad.data").write_bytes(b"PERFILE2" + bytes(20))
    (fleet / "0-empty.data").touch()
    output, store = tmp_path / "out", tmp_path / "store"
    options = ("--keep-going", "--symbol-dir", remote(store), "--fan-in", 2)
    job = submit_and_kill(cluster, moment, remote(fleet), "-o", remote(output), *options)
    said = finish(job)

    headers = subprocess.check_output([tool("readelf"), "-ld", spark.BUNDLE / "perfmill"])
    assert b"INTERP" not in headers and b"NEEDED" not in headers
    assert "Lost executor" in job.log.read_text()
    assert_as_on_one_machine(output, remote(""), fleet, store)
    bad = [remote(fleet / "0-empty.data"), remote(fleet / "rack" / "bad.data")]
    report = json.loads((output / "report.json").read_text())
    assert (report["read"], [entry["recording"] for entry in report["skipped"]]) == (7, bad)
    assert all(line.startswith(f"warning: skipped {name}: ") for line, name in zip(said, bad))
    assert any(line.startswith("/nowhere/app is missing") for line in said)
    assert said[-1] == "7 of 9 recordings read, 2 skipped"


@long
def test_local_paths_from_a_list(cluster, fleet, tmp_path):
    listing, store = tmp_path / "list", tmp_path / "store"
    listing.write_text(f"\ufeff{fleet}/rack\r\n\n {fleet}/0-live.data\n{fleet}/gone\n")
    job = cluster.submit(
        f"@{listing}", "-o", tmp_path / "out", "--symbol-dir", store, "--keep-going"
    )
    assert finish(job)[0].startswith(f"warning: skipped file:{fleet}/gone: ")
    assert_as_on_one_machine(tmp_path / "out", "file:", f"@{listing}", store)


@long
def test_event_that_only_some_batches_have(cluster, fleet, tmp_path):
    finish(cluster.submit(fleet, "-o", tmp_path / "out", "--event", "faults"))
    perfmill("convert", fleet, "--event", "faults", "-o", tmp_path / "alone.pb.gz")
    assert_same(stacks_of(tmp_path / "out" / "profile.pb.gz"), stacks_of(tmp_path / "alone.pb.gz"))


@long
def test_recording_over_2_gb(cluster, fleet, tmp_path):
    hole, recording = 2**31 + 2**20, from_host("big", NEW, [5, 6])
    samples = b"".join(record.data for record in recording.records[-2:])
    recording.perf_record(Kind.AUXTRACE, recording.words(hole) + bytes(32))
    with open(fleet / "big.data", "wb") as big:
        big.write(recording.as_pipe())
        big.seek(hole, os.SEEK_CUR)
        big.write(samples)
    output, store = tmp_path / "out", tmp_path / "store"
    finish(cluster.submit(remote(fleet), "-o", output, "--symbol-dir", store))
    assert_as_on_one_machine(output, remote(""), fleet, store)
    rows = map(json.loads, read_parquet(output / "stacks.parquet").split(b"\n")[:-1])
    assert sum(row["samples"] for row in rows if row["host"] == "big") == 6
    assert not list(cluster.folder.glob("local/**/recording"))


@long
def test_refusals_leave_nothing(cluster, fleet, tmp_path):
    bad, output = fleet / "rack" / "bad.data", tmp_path / "out"
    bad.write_bytes(b"PERFILE2" + bytes(20))
    for arguments, start in (
        ((fleet, "-o", output), f"file:{bad}: "),
        ((bad, "-o", output, "--keep-going"), f"file:{bad}: "),
        ((fleet / "gone", "-o", output), f"file:{fleet}/gone: does not exist"),
        ((fleet, "-o", fleet), f"{fleet}: exists already"),
    ):
        (said,) = finish(cluster.submit(*arguments), status=1)
        assert said.startswith(start)
        assert sorted(os.listdir(tmp_path)) == ["fleet", "spark", "store"]
