"""Decodes pprof files. A reference to a missing id or string raises an exception."""

import gzip
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

_VARINT, _LENGTH_DELIMITED = 0, 2


class ValueType(NamedTuple):
    type: str
    unit: str


class Mapping(NamedTuple):
    start: int
    limit: int
    offset: int
    path: str
    build_id: str
    has_functions: bool
    has_filenames: bool
    has_line_numbers: bool
    has_inline_frames: bool


class Function(NamedTuple):
    name: str
    system_name: str
    file: str
    start_line: int


class Line(NamedTuple):
    function: Function
    line: int
    column: int = 0


class Location(NamedTuple):
    mapping: Mapping | None
    address: int
    lines: tuple[Line, ...]  # innermost first
    is_folded: bool = False

    @property
    def path(self) -> str:
        return self.mapping.path if self.mapping else ""

    @property
    def file_offset(self) -> int:
        if not self.mapping:
            return self.address
        return self.address - self.mapping.start + self.mapping.offset


class Sample(NamedTuple):
    locations: tuple[Location, ...]  # leaf first
    values: tuple[int, ...]
    labels: dict[str, str | int | tuple[int, str]]  # a pair is a number and its unit

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(line.function.name for place in self.locations for line in place.lines)


@dataclass
class Profile:
    sample_types: list[ValueType]
    samples: list[Sample]
    mappings: list[Mapping]
    locations: list[Location]
    functions: list[Function]
    time_nanos: int
    duration_nanos: int
    period_type: ValueType | None
    period: int
    comments: list[str]
    default_sample_type: str
    drop_frames: str
    keep_frames: str
    doc_url: str

    def totals(self) -> dict[str, int]:
        return {
            kind.type: sum(sample.values[column] for sample in self.samples)
            for column, kind in enumerate(self.sample_types)
        }


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def _signed(value: int) -> int:
    return value - (value >> 63 << 64)


class _Message:
    def __init__(self, data: bytes) -> None:
        self.scalars: dict[int, list[int]] = defaultdict(list)
        self.blobs: dict[int, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(data):
            key, at = _varint(data, at)
            value, at = _varint(data, at)
            if key & 7 == _VARINT:
                self.scalars[key >> 3].append(value)
            elif key & 7 == _LENGTH_DELIMITED and (end := at + value) <= len(data):
                self.blobs[key >> 3].append(data[at:end])
                at = end
            else:
                raise ValueError(f"bad field {key >> 3} of wire type {key & 7}")

    def number(self, field: int) -> int:
        return self.scalars[field][-1] if self.scalars[field] else 0

    def numbers(self, field: int) -> list[int]:
        values = list(self.scalars[field])
        for packed in self.blobs[field]:
            at = 0
            while at < len(packed):
                value, at = _varint(packed, at)
                values.append(value)
        return values

    def messages(self, field: int) -> list["_Message"]:
        return [_Message(blob) for blob in self.blobs[field]]

    def by_id(self, field: int) -> dict[int, "_Message"]:
        entries = {entry.number(1): entry for entry in self.messages(field)}
        if 0 in entries or len(entries) != len(self.blobs[field]):
            raise ValueError(f"field {field} has a zero or repeated id")
        return entries


def decode(data: bytes, compressed: bool = True) -> Profile:
    """The numbers here are the field numbers of pprof's profile.proto."""
    root = _Message(gzip.decompress(data) if compressed else data)
    strings = [blob.decode() for blob in root.blobs[6]]
    if strings[0]:
        raise ValueError("the first string is not empty")

    def text(message: _Message, field: int) -> str:
        return strings[message.number(field)]

    def value_types(field: int) -> list[ValueType]:
        return [ValueType(text(entry, 1), text(entry, 2)) for entry in root.messages(field)]

    def label_value(label: _Message) -> str | int | tuple[int, str]:
        number, unit = _signed(label.number(3)), text(label, 4)
        if string := text(label, 2):
            return string
        return (number, unit) if unit else number

    mappings = {
        key: Mapping(
            entry.number(2),
            entry.number(3),
            entry.number(4),
            text(entry, 5),
            text(entry, 6),
            *(bool(entry.number(field)) for field in range(7, 11)),
        )
        for key, entry in root.by_id(3).items()
    }
    functions = {
        key: Function(text(entry, 2), text(entry, 3), text(entry, 4), entry.number(5))
        for key, entry in root.by_id(5).items()
    }
    locations = {
        key: Location(
            mappings[entry.number(2)] if entry.number(2) else None,
            entry.number(3),
            tuple(
                Line(functions[line.number(1)], line.number(2), line.number(3))
                for line in entry.messages(4)
            ),
            bool(entry.number(5)),
        )
        for key, entry in root.by_id(4).items()
    }
    samples = [
        Sample(
            tuple(locations[key] for key in entry.numbers(1)),
            tuple(map(_signed, entry.numbers(2))),
            {text(label, 1): label_value(label) for label in entry.messages(3)},
        )
        for entry in root.messages(2)
    ]
    return Profile(
        sample_types=value_types(1),
        samples=samples,
        mappings=list(mappings.values()),
        locations=list(locations.values()),
        functions=list(functions.values()),
        time_nanos=root.number(9),
        duration_nanos=root.number(10),
        period_type=next(iter(value_types(11)), None),
        period=root.number(12),
        comments=[strings[index] for index in root.numbers(13)],
        default_sample_type=text(root, 14),
        drop_frames=text(root, 7),
        keep_frames=text(root, 8),
        doc_url=text(root, 15),
    )
