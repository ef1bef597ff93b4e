"""Of a cut recording every whole record is used. A corrupt one is an error, never a crash."""

import random
from unittest.mock import ANY

import pytest
from support.inputs import Input
from support.perf_event import BIG, CPU_CLOCK, LITTLE, USUAL_FIELDS, Branch, Event, Field, Kind
from support.recording import Zstd
from support.records import Record
from support.scenes import PID, A, B, C, K, app


def ten_samples():
    recording = app(CPU_CLOCK)
    for _ in range(10):
        recording.sample(PID, [A, B])
    return recording


@pytest.fixture
def written(tmp_path):
    def write(data):
        (tmp_path / "perf.data").write_bytes(data)
        return Input(tmp_path / "perf.data")

    return write


def assert_partly_read(source, samples):
    assert source.folded() == {"app;[b];[a]": samples}
    warnings = source.info()["warnings"]
    assert warnings
    assert warnings[0] in source.run("top", "-q").stderr


@pytest.mark.parametrize("zstd", [None, Zstd()], ids=["plain", "zstd"])
def test_a_killed_recorder_leaves_no_size_and_no_features(written, zstd):
    source = written(ten_samples().as_file(zstd, finished=False))
    assert_partly_read(source, 10)
    assert source.info()["events"][0]["name"] == "cpu-clock"


@pytest.mark.parametrize("kept", [1, 7, 8, 9, 60])
@pytest.mark.parametrize("container", ["finished", "unfinished", "saved-pipe", "stream"])
def test_a_cut_in_a_record(written, container, kept):
    recording = ten_samples()
    if container.endswith("finished"):
        data = recording.as_file(finished=container == "finished")
    else:
        data = recording.as_pipe()
    data = data[: data.index(recording.records[-3].data) + kept]
    assert_partly_read(Input(stdin=data) if container == "stream" else written(data), 7)


@pytest.mark.parametrize("kept", [0, 20, 100])
def test_a_cut_in_the_features(written, kept):
    recording = ten_samples()
    data, last = recording.as_file(), recording.records[-1].data
    assert_partly_read(written(data[: data.index(last) + len(last) + kept]), 10)


def test_a_cut_in_a_compressed_record():
    recording = ten_samples()
    recording.finish_round()
    recording.sample(PID, [C])
    assert_partly_read(Input(stdin=recording.as_pipe(Zstd())[:-5]), 10)


def test_a_compressed_stream_that_ends_within_a_record(written):
    recording = ten_samples()
    recording.records.append(Record(recording.records.pop().data[:30], cpu=0))
    assert_partly_read(written(recording.as_file(Zstd())), 9)


def test_a_cut_in_one_file_of_a_directory(stored):
    recording = ten_samples()
    recording.sample(PID, [A, B], cpu=1)
    source = stored(recording, "directory")
    part = source.path / "data.0"
    part.write_bytes(part.read_bytes()[:-5])
    assert_partly_read(source, 10)


def test_a_cut_in_a_hardware_trace():
    recording = ten_samples()
    recording.auxtrace(bytes(1000))
    assert_partly_read(Input(stdin=recording.as_pipe()[:-5]), 10)


@pytest.mark.parametrize("size", [0, 7])
def test_a_record_smaller_than_its_header_is_an_error(in_each_container, size):
    recording = ten_samples()
    recording.records.append(Record(recording.pack("IHH", Kind.SAMPLE, 0, size), cpu=0))
    assert "damaged" in in_each_container(recording).error("top")


@pytest.mark.parametrize("depth", [1, 2**61, 2**64 - 1])
def test_a_call_chain_longer_than_its_sample_is_an_error(stored, depth):
    recording = ten_samples()
    recording.sample(PID, ip=C)
    damaged = recording.records.pop().data[:-8] + recording.words(depth)
    recording.records.insert(-5, Record(damaged, cpu=0))
    assert "damaged" in stored(recording).error("top")


@pytest.mark.parametrize("size", [0, 7, 8, 15, 50, 103, 150])
def test_a_cut_before_the_data_is_an_error(written, size):
    source = written(ten_samples().as_file()[:size])
    assert str(source.path) in source.error("info")


def with_every_kind_of_record(order):
    dwarf = USUAL_FIELDS | Field.RAW | Field.REGS_USER | Field.STACK_USER
    branches = USUAL_FIELDS | Field.READ | Field.BRANCH_STACK
    recording = app(
        Event("dwarf", fields=dwarf, user_registers=0x1C0, stack_dump_size=32),
        Event("lbr", fields=branches, read_format=31, branch_type=Branch.CALL_STACK),
        order=order,
    )
    recording.add_build_id("/opt/a", b"a" * 20)
    recording.set_command("perf", "record")
    recording.set_wall_clock(10**18, 10**9)
    recording.rename_event(1, "branches")
    recording.fork(PID, 8)
    recording.exec(8, "child")
    recording.mmap(8, A, 0x1000, "/opt/d", build_id=b"d" * 20)
    recording.ksymbol(K, 0x10, "bpf_prog_1")
    for count, pid in enumerate((PID, 8), 1):
        recording.sample(pid, [], [K], registers=[0x7010, 0x7000, A], stack=bytes(32), raw=b"raw")
        recording.sample(pid, [A, B], event=1, counts=[count], branches=[(B, A), (C, B)])
        recording.deferred_chain(pid, 1, [A, B])
        recording.finish_round()
    recording.lost(3)
    recording.auxtrace(bytes(16))
    recording.exit(8)
    recording.lost_total(3)
    return recording


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        size = rng.choice([1, 2, 4, 8])
        start = rng.randrange(len(data) - size) // size * size
        end = start + size
        data[start:end] = rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size)])
    return bytes(data)


@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("zstd", [None, Zstd(Kind.COMPRESSED2)], ids=["plain", "zstd"])
@pytest.mark.parametrize("layout", ["file", "pipe"])
def test_mutations_end_in_a_result_or_one_line(written, layout, zstd, order):
    recording = with_every_kind_of_record(order)
    intact = recording.as_pipe(zstd) if layout == "pipe" else recording.as_file(zstd)
    assert [samples for _, samples, _ in written(intact).totals()] == [2, 2]
    for seed in range(60):
        data = mutated(intact, random.Random(seed))
        source = Input(stdin=data) if layout == "pipe" else written(data)
        done = source.run("convert", "-q", "-f", "pprof", "-o", "-", status=ANY)
        # A sanitizer's report also ends with status 1, but takes many lines.
        outcome = (done.returncode, len(done.stderr.splitlines()))
        assert done.returncode == 0 or outcome == (1, 1), (seed, done.stderr)
