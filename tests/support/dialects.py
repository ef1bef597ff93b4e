"""Builds the recordings of OpenHarmony's HiPerf and Android's simpleperf.

A symbol is (address, size, name).
"""

import struct

from .perf_event import USUAL_FIELDS, Context, Event, Feature, Field, Kind, Mode
from .recording import Recording
from .records import Record, padded
from .scenes import KERNEL_PATH

ALL = 2**64 - 1
UNWOUND = USUAL_FIELDS | Field.REGS_USER | Field.STACK_USER
SERVER_PIDS = 1 << 31


def htrace(payload, kind=1):
    """One section. Kind 1 holds a recording."""
    header = struct.pack("<8sQ2I32xI", b"OHOSPROF", 1024 + len(payload), 0x10000, 0, kind)
    return header.ljust(1024, b"\0") + payload


class HiPerf(Recording):
    FILES, UNIQUE_STACKS = 192, 197

    def __init__(self, fields=USUAL_FIELDS):
        super().__init__(Event("hw-cpu-cycles", fields=fields, flags=0))
        self.files = []
        self.nodes = {}  # by pid
        self.features[self.FILES] = self.pack("I", 0)
        self.mmap(0, 0, ALL, KERNEL_PATH, kind=Kind.MMAP, misc=Mode.KERNEL)

    def string(self, text):
        return self.pack("I", len(text) + 1) + text.encode() + b"\0"

    def list_file(self, path, symbols, text_address=0, text_offset=0, build_id=""):
        entry = self.string(path) + self.pack("I2Q", 2, text_address, text_offset)
        entry += self.string(build_id) + self.pack("I", len(symbols))
        for address, size, name in symbols:
            entry += self.pack("QI", address, size) + self.string(name)
        self.files.append(entry)
        self.features[self.FILES] = self.pack("I", len(self.files)) + b"".join(self.files)

    def extend_sample(self, *words):
        """Adds words to the end of the last sample."""
        kind, misc = struct.unpack_from("<IH", last := self.records.pop().data)
        self.records.append(Record(self.encode(kind, last[8:] + self.words(*words), misc), 0))

    def unique_sample(self, pid, user, last_caller=0, length=None):
        """A sample with a stack id. last_caller is the index that the outermost node leads to."""
        nodes = self.nodes.setdefault(pid, [])
        index = last_caller
        for entry in reversed([Context.USER, *user]):
            nodes.append(entry % 2**40 | index << 40 | entry & 2**63)
            index = len(nodes)
        self.sample(pid, user, chain=[])
        self.extend_sample(index | (length or 1 + len(user)) << 23)
        self.features[self.UNIQUE_STACKS] = self.pack("I", len(self.nodes)) + b"".join(
            self.pack("3I", owner, 4 << 20, len(table))
            + b"".join(self.pack("IQ", *node) for node in enumerate(table, 1))
            for owner, table in self.nodes.items()
        )


def _varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def protobuf_field(number, value):
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    return _varint(number << 3) + _varint(value) if value else b""


class Simpleperf(Recording):
    FILES, META_INFO, PROTOBUF_FILES, INIT_MAP = 128, 129, 132, 134
    KERNEL, MODULE, ELF, DEX, SYMBOL_MAP = range(5)
    KERNEL_SYMBOLS, SPLIT, SPLIT_END, EVENT_IDS = 32769, 32772, 32773, 32774

    def __init__(self, *events, protobuf=True):
        super().__init__(*events)
        self.protobuf = protobuf
        self.names_in = None
        del self.features[Feature.HOSTNAME]
        names = "\n".join(f"{one.name},{one.pmu:d},{one.config}" for one in self.events)
        info = f"simpleperf_version\0v1\0event_type_info\0{names}\0"
        self.features[self.META_INFO] = info.encode()

    def list_file(self, path, kind, symbols, text_address=0, text_offset=None):
        encode = self._protobuf_entry if self.protobuf else self._plain_entry
        entry = encode(path.encode(), kind, symbols, text_address, text_offset)
        feature = self.PROTOBUF_FILES if self.protobuf else self.FILES
        before = self.features.get(feature, b"")
        self.features[feature] = before + self.pack("I", len(entry)) + entry

    def _plain_entry(self, path, kind, symbols, text_address, text_offset):
        entry = padded(path, 1) + self.pack("IQI", kind, text_address, len(symbols))
        for address, size, name in symbols:
            entry += self.pack("QI", address, size) + padded(name, 1)
        if kind == self.DEX:
            return entry + self.pack("IQ", 1, 0x28)
        return entry if text_offset is None else entry + self.words(text_offset)

    def _protobuf_entry(self, path, kind, symbols, text_address, text_offset):
        entry = protobuf_field(1, path) + protobuf_field(2, kind) + protobuf_field(3, text_address)
        for address, size, name in symbols:
            entry += protobuf_field(
                4,
                protobuf_field(1, address)
                + protobuf_field(2, size)
                + protobuf_field(3, name.encode()),
            )
        if kind == self.DEX:
            return entry + protobuf_field(5, protobuf_field(1, b"\x28"))
        if text_offset is None:
            return entry
        return entry + protobuf_field(6 if kind == self.ELF else 7, protobuf_field(1, text_offset))

    def compiled_method(self, pid, start, size, path):
        """The map that simpleperf makes up for code from ART's compiler."""
        body = self.pack("2i3Q24x2I", pid, pid, start, size, 0x340, 0x4000, 0) + padded(path)
        self.kernel_record(Kind.MMAP2, body, Mode.USER, pid)

    def own_record(self, kind, body, split=False):
        size = 8 + len(body)
        whole = self.pack("IHH", kind, size >> 16, size & 0xFFFF) + body
        if not split:
            self.records.append(Record(whole, None))
            return
        for start in range(0, size, 65527):
            self.perf_record(self.SPLIT, whole[start:][:65527])
        self.perf_record(self.SPLIT_END)

    def kernel_symbols(self, text, split):
        self.own_record(self.KERNEL_SYMBOLS, self.pack("I", len(text)) + text.encode(), split)

    def move_to_init_map(self, zstd=None):
        """Takes all records so far out of the data."""
        self.features[self.INIT_MAP] = self._stream(self.records, zstd)
        self.records = []
