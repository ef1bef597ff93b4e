"""Scores --stitch: cuts a recording's stack dumps, and compares with what the whole dumps give.

A profile adds up equal stacks. To keep samples apart, each is preceded by a record that renames
its thread to the sample's number. Stitching goes by thread ids, so the names tell it nothing.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Iterator, NamedTuple

from tests.support.oracles import Argument
from tests.support.perf_event import Event, Field, Kind
from tests.support.recording import PIPE_HEADER_SIZE
from tests.support.records import Records

from .case import Scene
from .workshop import NO_CACHE, Workshop, under_main

WHOLE_DUMP, CUT_DUMP = 65528, 8192

TWO_CALLERS = {
    frames: under_main("two_callers.c").using(f"-DRIGHT_BALLAST={size}")
    for frames, size in (("equal", 64), ("unequal", 160))
}

_HEADER = struct.Struct("=IHH")
_ATTR_FIELDS_AT, _ATTR_REGISTERS_AT, _ATTR_DUMP_SIZE_AT = 32, 88, 96  # in its record
_BEFORE_TID = Field.IDENTIFIER | Field.IP
_BEFORE_CHAIN = _BEFORE_TID | Field.TID | Field.TIME | Field.ADDR | Field.ID | Field.CPU


@dataclass
class Score:
    samples: int = 0
    truncated: int = 0  # by the cut: the whole dump gives a complete stack
    stitched: int = 0  # of those
    wrong: int = 0  # of those: any address differs
    unknown: int = 0  # not scored, since the whole dump gives no complete stack either


class _Unwound(NamedTuple):
    places: tuple[tuple[str, int], ...]
    truncated: bool
    stitched: bool


def _records(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    while header := stream.read(_HEADER.size):
        kind, _, size = _HEADER.unpack(header)
        yield kind, header + stream.read(size - _HEADER.size)


def _word(record: bytes, at: int) -> int:
    return int(struct.unpack_from("=Q", record, at)[0])


def _offset_after(event: Event, fields: int) -> int:
    return _HEADER.size + 8 * (event.fields & fields).bit_count()


def _cut_sample(event: Event, sample: bytes, limit: int) -> bytes:
    """What the kernel would have written, had it been asked for that much."""
    chain_at = _offset_after(event, _BEFORE_CHAIN)
    abi_at = chain_at + 8 + 8 * _word(sample, chain_at)
    size_at = abi_at + 8 + (8 * event.user_registers.bit_count() if _word(sample, abi_at) else 0)
    size, dump_at = _word(sample, size_at), size_at + 8
    if size <= limit:
        return sample
    valid = min(limit, _word(sample, dump_at + size))
    body = sample[_HEADER.size : size_at]
    body += struct.pack(f"=Q{limit}sQ", limit, sample[dump_at:], valid)
    body += sample[dump_at + size + 8 :]
    kind, misc, _ = _HEADER.unpack_from(sample)
    return _HEADER.pack(kind, misc, _HEADER.size + len(body)) + body


def _renaming(event: Event, sample: bytes, number: int) -> bytes:
    pid, tid, time = struct.unpack_from("=2iQ", sample, _offset_after(event, _BEFORE_TID))
    encoder = Records([event], "=")
    encoder.comm(pid, str(number), tid, time=time - 1)
    return encoder.records[0].data


def cut(source: Path, target: Path, limit: int) -> None:
    """Also numbers the samples."""
    with source.open("rb") as original, target.open("wb") as copy:
        copy.write(original.read(PIPE_HEADER_SIZE))
        for number, (kind, record) in enumerate(_records(original)):
            if kind == Kind.ATTR:
                fields, mask = _word(record, _ATTR_FIELDS_AT), _word(record, _ATTR_REGISTERS_AT)
                event = Event(fields=fields, user_registers=mask, ids=())
                before, after = record[:_ATTR_DUMP_SIZE_AT], record[_ATTR_DUMP_SIZE_AT + 4 :]
                record = before + struct.pack("=I", limit) + after
            elif kind == Kind.SAMPLE:
                record = _renaming(event, record, number) + _cut_sample(event, record, limit)
            copy.write(record)


def record_whole_dumps(workshop: Workshop, period_ns: int, *command: Argument) -> Path:
    """In the pipe layout, which has no offsets to mend when records shrink."""
    options = ("--call-graph", f"dwarf,{WHOLE_DUMP}", "-c", str(period_ns), "--buildid-mmap")
    recorder = workshop.recorder(*options, *NO_CACHE, "-o", "-")
    workshop.run("sh", "-c", 'exec "$@" >whole.data', "sh", *recorder, *command)
    path = workshop.folder / "whole.data"
    workshop.clean_up.callback(path.unlink)
    return path


def _unwind(workshop: Workshop, whole: Path, limit: int, *options: str) -> dict[str, _Unwound]:
    cut(whole, workshop.recording, limit)
    stacks = {}
    for sample in Scene(workshop).profile("--symbols", "none", *options).samples:
        number = str(sample.labels["thread_comm"])
        if sample.values[0] != 1 or not number.isdigit():
            raise ValueError(f"the samples named {number} were not kept apart")
        places = tuple((place.path, place.file_offset) for place in sample.locations)
        truncated = "[truncated]" in sample.functions
        stacks[number] = _Unwound(places, truncated, "stitched" in sample.labels)
    return stacks


def score(workshop: Workshop, whole: Path) -> Score:
    truths = _unwind(workshop, whole, WHOLE_DUMP)
    results = _unwind(workshop, whole, CUT_DUMP, "--stitch")
    total = Score(samples=len(truths))
    for number, truth in truths.items():
        result = results[number]
        if truth.truncated:
            total.unknown += 1
        elif result.truncated or result.stitched:
            total.truncated += 1
            total.stitched += result.stitched
            total.wrong += result.stitched and result.places != truth.places
        elif result != truth:
            raise ValueError(f"sample {number} is complete in both, but differs")
    return total
