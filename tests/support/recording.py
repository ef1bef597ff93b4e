"""Builds perf recordings, for the layouts and situations that cannot be recorded on demand.

    recording = Recording(Event("cycles"))
    recording.comm(7, "app")
    recording.mmap(7, 0x1000, 0x1000, "/opt/app")
    recording.sample(7, user=[0x1010, 0x1200])
    recording.write(folder / "perf.data", "pipe", Zstd())

Nothing here is shared with the reader under test.
"""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

import zstandard

from .perf_event import KERNEL_PID, LITTLE, Event, Feature, Kind, Misc, Mode
from .records import Record, Records, Text, padded

LAYOUTS = ("file", "pipe", "directory")
MAGIC = int.from_bytes(b"PERFILE2", "little")
FILE_HEADER_SIZE, EARLY_HEADER_SIZE, PIPE_HEADER_SIZE = 104, 72, 16
_NAME_ALIGNMENT = 64


@dataclass(frozen=True)
class Zstd:
    """Compression as by `perf record -z`. The odd sizes make records straddle payloads."""

    kind: int = Kind.COMPRESSED
    flush_every: int = 4093  # bytes of records
    payload_limit: int = 65001  # compressed bytes; a small one cuts zstd's blocks too


class Recording(Records):
    """By default from a machine that does not exist, so that no local file belongs to it."""

    def __init__(self, *events: Event, order: str = LITTLE) -> None:
        super().__init__(events or [Event()], order)
        self.attr_size = 128
        self.long_bits = 64  # of the writer; it shapes the feature bitmap
        self.names_in: str | None = "feature"  # or "event_types", as before perf 3.12
        self.attrs_last = False  # as `perf inject` may leave them
        self.header_size = FILE_HEADER_SIZE
        self.feature_count = 32  # known to the writer; in a pipe it closes the list
        self.build_id_gap = 0  # uncounted bytes after each entry of the table
        self.build_ids: list[bytes] = []
        self.features: dict[int, bytes] = {}
        self.set_machine("nowhere.invalid", "0.0.0-none", "x86_64")

    # ---- Features

    def string(self, text: Text) -> bytes:
        data = padded(text, _NAME_ALIGNMENT)
        return self.pack("I", len(data)) + data

    def set_machine(self, hostname: Text, kernel_release: Text, arch: Text) -> None:
        self.features[Feature.HOSTNAME] = self.string(hostname)
        self.features[Feature.KERNEL_RELEASE] = self.string(kernel_release)
        self.features[Feature.ARCH] = self.string(arch)

    def set_this_machine(self) -> None:
        """Lets local files without a build id belong to the recording."""
        machine = os.uname()
        self.set_machine(machine.nodename, machine.release, machine.machine)

    def set_command(self, *arguments: Text) -> None:
        count = self.pack("I", len(arguments))
        self.features[Feature.COMMAND] = count + b"".join(map(self.string, arguments))

    def set_wall_clock(self, unix_ns: int, clock_ns: int) -> None:
        version, clockid = 1, self.events[0].clockid
        self.features[Feature.CLOCK_DATA] = self.pack("2I2Q", version, clockid, unix_ns, clock_ns)

    def add_build_id(
        self, path: Text, build_id: bytes, mode: int = Mode.USER, sized: bool = True
    ) -> None:
        """An entry of the table. Old writers did not state the id's size."""
        body = self.pack("i20sB3x", KERNEL_PID, build_id, len(build_id) if sized else 0)
        misc = mode | (Misc.BUILD_ID_SIZE if sized else 0)
        self.build_ids.append(self.encode(0, body + padded(path, _NAME_ALIGNMENT), misc))

    def _features(self, zstd: Zstd | None) -> dict[int, bytes]:
        features = dict(self.features)
        if self.names_in == "feature":
            features[Feature.EVENTS] = self.pack("2I", len(self.events), self.attr_size or 64)
            for event in self.events:
                features[Feature.EVENTS] += (
                    event.attr(self.order, self.attr_size)
                    + self.pack("I", len(event.ids or ()))
                    + self.string(event.name)
                    + self._ids(event)
                )
        if zstd:
            version, method, level, ratio, ring_buffer_size = 1, 1, 1, 4, 1 << 20
            body = self.pack("5I", version, method, level, ratio, ring_buffer_size)
            features[Feature.COMPRESSION] = body
        return features

    def _ids(self, event: Event) -> bytes:
        return self.words(*event.ids or ())

    def _event_types(self) -> list[bytes]:
        named = self.events if self.names_in == "event_types" else []
        return [self.pack("Q64s", event.config, event.name.encode()) for event in named]

    # ---- Containers

    def write(self, path: Path, layout: str = "file", zstd: Zstd | None = None) -> Path:
        if layout == "directory":
            path.mkdir()
            for name, content in self.as_directory(zstd).items():
                (path / name).write_bytes(content)
        else:
            path.write_bytes(self.as_pipe(zstd) if layout == "pipe" else self.as_file(zstd))
        return path

    def as_file(self, zstd: Zstd | None = None, finished: bool = True) -> bytes:
        """Unless finished, what a killed recorder leaves."""
        return self._file(self._stream(self.records, zstd), self._features(zstd), finished)

    def as_pipe(self, zstd: Zstd | None = None) -> bytes:
        parts = [self.words(MAGIC, PIPE_HEADER_SIZE)]
        for event in self.events:
            attr = event.attr(self.order, self.attr_size)
            parts.append(self.encode(Kind.ATTR, attr + self._ids(event)))
        if features := self._features(zstd):
            for number, body in [*sorted(features.items()), (self.feature_count, b"")]:
                parts.append(self.encode(Kind.FEATURE, self.words(number) + body))
        parts += [self.encode(Kind.EVENT_TYPE, entry) for entry in self._event_types()]
        parts += [self.pack("I", Kind.BUILD_ID) + entry[4:] for entry in self.build_ids]
        return b"".join(parts) + self._stream(self.records, zstd)

    def as_directory(self, zstd: Zstd | None = None) -> dict[str, bytes]:
        """As by `--threads`: a file for each CPU up to the highest used, and no rounds."""
        round_end = self.encode(Kind.FINISHED_ROUND, b"")
        by_cpu: dict[int | None, list[Record]] = {None: []}
        for record in self.records:
            if record.data != round_end:
                by_cpu.setdefault(record.cpu, []).append(record)
        features = self._features(zstd)
        features[Feature.DIRECTORY] = self.words(1)
        files = {"data": self._file(self._stream(by_cpu[None], None), features, True)}
        for cpu in range(1 + max(cpu or 0 for cpu in by_cpu)):
            files[f"data.{cpu}"] = self._stream(by_cpu.get(cpu, []), zstd)
        return files

    def _file(self, data: bytes, features: dict[int, bytes], finished: bool) -> bytes:
        if self.build_ids:
            gap = bytes(self.build_id_gap)
            features[Feature.BUILD_IDS] = b"".join(entry + gap for entry in self.build_ids)
        if self.header_size == EARLY_HEADER_SIZE:
            features = {}
        body = bytearray(self.header_size)

        def append(section: bytes) -> bytes:
            body.extend(section)
            return self.words(len(body) - len(section), len(section))

        def append_attrs() -> bytes:
            entries = [
                event.attr(self.order, self.attr_size) + append(self._ids(event))
                for event in self.events
            ]
            return append(b"".join(entries))

        event_types = append(b"".join(self._event_types()))
        attrs = b"" if self.attrs_last else append_attrs()
        data_section = self.words(len(body), len(data) if finished else 0)
        append(data)
        if finished:
            table = slice(len(body), len(body) + 16 * len(features))
            append(bytes(16 * len(features)))
            body[table] = b"".join(append(features[number]) for number in sorted(features))
        attrs = attrs or append_attrs()

        header = self.words(MAGIC, self.header_size, (self.attr_size or 64) + 16)
        header += attrs + data_section + event_types + self._bitmap(features)
        body[: self.header_size] = header[: self.header_size]
        return bytes(body)

    def _bitmap(self, features: dict[int, bytes]) -> bytes:
        bits, width = sum(1 << number for number in features), self.long_bits
        longs = [(bits >> shift) % 2**width for shift in range(0, 256, width)]
        return self.pack(f"{len(longs)}{'Q' if width == 64 else 'I'}", *longs)

    def _stream(self, records: Sequence[Record], zstd: Zstd | None) -> bytes:
        if not zstd:
            return b"".join(record.data for record in records)
        compressor = zstandard.ZstdCompressor(level=1).compressobj()
        parts = []
        for by_perf, run in itertools.groupby(records, lambda record: record.cpu is None):
            data = b"".join(record.data for record in run)
            if by_perf:
                parts.append(data)
                continue
            for piece in _pieces(data, zstd.flush_every):
                block = compressor.compress(piece)
                block += compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
                parts += [self._payload(zstd, one) for one in _pieces(block, zstd.payload_limit)]
        return b"".join(parts)

    def _payload(self, zstd: Zstd, payload: bytes) -> bytes:
        if zstd.kind == Kind.COMPRESSED2:
            payload = self.words(len(payload)) + payload + bytes(-len(payload) % 8)
        return self.encode(zstd.kind, payload)


def _pieces(data: bytes, size: int) -> Iterator[bytes]:
    for start in range(0, len(data), size):
        end = start + size
        yield data[start:end]
