"""Past a limit an input is refused, and below it read, both in little time and memory."""

import os
import re

import pytest
import zstandard
from support.environment import BUILD, tool
from support.oracles import output_of
from support.perf_event import Kind
from support.pprof_builder import field
from support.records import Record
from support.scenes import PID, A, app

from .commands import FORMATS, assert_fails, run

MIB = 2**20
# A sanitizer reserves terabytes of addresses, and is several times slower.
SANITIZED = "PERFMILL_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()
CAPS = [("CPU", 60)] if SANITIZED else [("CPU", 5), ("AS", 600 * MIB)]


@pytest.fixture
def capped(tmp_path):
    def run_on(content, command="top"):
        (tmp_path / "input").write_bytes(content)
        return run(f"perfmill {command} input -q -j 1", tmp_path, CAPS)

    return run_on


def repetitive_pprof(name, inlined, depth):
    """One sample, in which one location calls itself."""
    sample = field(1, b"\1" * depth) + field(2, 1)
    location = field(1, 1) + field(4, field(1, 1)) * inlined
    tables = field(2, sample) + field(4, location) + field(5, field(1, 1) + field(2, 2))
    strings = b"".join(field(6, text) for text in (b"", b"n", name))
    return field(1, field(1, 1) + field(2, 1)) + tables + strings


def test_the_deepest_stack(capped):
    assert capped(repetitive_pprof(b"f", 1000, 1000))[0] == 0
    assert_fails(capped(repetitive_pprof(b"f", 1000, 1001)), "over 1000000 frames")
    assert_fails(capped(repetitive_pprof(b"f", 30000, 30000), "tree"), "over 1000000 frames")


def test_the_names_of_one_stack(capped):
    assert capped(repetitive_pprof(b"f" * MIB, 1, 64))[0] == 0
    assert_fails(capped(repetitive_pprof(b"f" * MIB, 1, 65)), "64 MiB of names")


def test_the_longest_line(capped):
    assert_fails(capped(b"app;" + b"x" * 17 * MIB + b" 1\n"), "over 16 MiB")


@pytest.mark.parametrize(
    "command", [*(f"convert -f {name} -o {os.devnull}" for name in FORMATS), "tree --invert"]
)
def test_a_deep_stack_and_a_long_name_are_no_burden(capped, command):
    name = b"x" * 100000 + b"a<b::" * 20000 + b">" * 20000
    stack = b";".join(b"f%d" % depth for depth in range(20000))
    assert capped(b"a;f1;%s 1\n%s 1\n" % (name, stack), command)[0] == 0


def endless(start, piece):
    """A zstd frame of 64 GiB, if the piece has 128 KiB."""
    packer = zstandard.ZstdCompressor().compressobj()
    blocks = [
        packer.compress(part) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        for part in (start, piece, piece, piece)
    ]
    return b"".join(blocks) + blocks[-1] * 2**19


def filler():
    recording = app()
    recording.kernel_record(Kind.SWITCH, bytes(32 * 1024 - 64))
    return recording.records[-1].data * 4


def test_a_compressed_input_that_expands_too_far(capped):
    assert_fails(capped(endless(app().as_pipe(), filler())), "expands over 5000 times")


def test_compressed_records_that_expand_too_far(capped):
    recording = app()
    payload = endless(filler(), filler())[:60000]
    header = recording.pack("IHH", Kind.COMPRESSED, 0, 8 + len(payload))
    recording.records.append(Record(header + payload, cpu=0))
    assert_fails(capped(recording.as_pipe()), "expands over 5000 times")


def test_a_window_as_wide_as_that_of_zstd_long(tmp_path):
    recording = app()
    recording.sample(PID, [A])
    packer = zstandard.ZstdCompressor().compressobj()
    frame = bytearray(packer.compress(recording.as_pipe()) + packer.flush())
    for window_log in 28, 32:
        frame[5] = (window_log - 10) << 3
        (tmp_path / str(window_log)).write_bytes(frame)
    assert b"[a]" in run("perfmill top 28", tmp_path)[1]
    assert_fails(run("perfmill top 32", tmp_path), "window of over 2 GiB")


def test_a_debug_section_that_claims_a_terabyte(folder):
    binary = folder / "puzzles"
    output_of(tool("objcopy"), "--compress-debug-sections=zlib-gnu", binary)
    sizes = re.compile(rb"ZLIB.{8}", re.DOTALL)
    binary.write_bytes(sizes.sub(b"ZLIB" + (2**40).to_bytes(8, "big"), binary.read_bytes()))
    status, table, said = run("perfmill top -j 1 --symbol-dir .", folder, CAPS)
    assert status == 0 and b"count_primes" in table and "is damaged" in "".join(said)
