"""Encodes the records of a perf recording. recording.py puts them into a container.

Calls that take **origin accept `time`, `cpu` and `event` (an index). Without a time, each record
is a microsecond later than the last. Time 0 gives what perf makes up at the start.
"""

import struct
from dataclasses import replace
from typing import NamedTuple, Sequence

from .perf_event import KERNEL_PID, Branch, Context, Event, Field, Flag, Kind, Misc, Mode, Read

Text = str | bytes

# Fills the words that do not matter. Read as a count, an id or an address, it goes visibly wrong.
NOISE = 0x7171_7171_7171_7171
FIRST_TIME = 1_000_000_000
TICK = 1000
PROT_READ_WRITE, PROT_READ_EXEC, MAP_PRIVATE = 3, 5, 2

_WORDS_AFTER_STACK = (Field.WEIGHT | Field.WEIGHT_STRUCT, Field.DATA_SRC, Field.TRANSACTION)
_WORDS_BEFORE_AUX = (Field.PHYS_ADDR, Field.CGROUP, Field.DATA_PAGE_SIZE, Field.CODE_PAGE_SIZE)
_LEADING_WORDS = (
    *(Field.IDENTIFIER, Field.IP, Field.TID, Field.TIME, Field.ADDR),
    *(Field.ID, Field.STREAM_ID, Field.CPU, Field.PERIOD),
)
_TRAILER_WORDS = (Field.TID, Field.TIME, Field.ID, Field.STREAM_ID, Field.CPU, Field.IDENTIFIER)


class Record(NamedTuple):
    data: bytes
    cpu: int | None  # whose ring buffer it came from; None if perf wrote it


def padded(text: Text, alignment: int = 8) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return data + bytes(alignment - len(data) % alignment)


def _present(fields: int, words: Sequence[int]) -> list[int]:
    # Arithmetic on enum members is many times slower than on plain numbers.
    return [word for word in words if int.__and__(fields, word)]


class Records:
    def __init__(self, events: Sequence[Event], order: str) -> None:
        self.order = order
        self.events = [
            replace(event, ids=(100 * number, 100 * number + 1)) if event.ids is None else event
            for number, event in enumerate(events, 1)
        ]
        self.records: list[Record] = []
        self.now = FIRST_TIME - TICK

    def pack(self, layout: str, *values: int | bytes) -> bytes:
        return struct.pack(self.order + layout, *values)

    def words(self, *values: int) -> bytes:
        return self.pack(f"{len(values)}Q", *values)

    def encode(self, kind: int, body: bytes, misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def event_id(self, event: int, cpu: int = 0) -> int:
        ids = self.events[event].ids or (0,)
        return ids[cpu % len(ids)]

    # ---- Samples

    def sample(
        self,
        pid: int,
        user: Sequence[int] = (),
        kernel: Sequence[int] = (),
        *,
        tid: int | None = None,
        time: int | None = None,
        cpu: int = 0,
        event: int = 0,
        period: int = 1,
        ip: int | None = None,
        misc: int | None = None,
        chain: Sequence[int] | None = None,
        counts: Sequence[int] = (),
        raw: bytes = b"",
        branches: Sequence[tuple[int, int]] | None = None,
        registers: Sequence[int] = (),
        abi: int = 2,
        stack: bytes = b"",
        valid_stack: int | None = None,
        aux: bytes = b"",
    ) -> None:
        """Adds a sample with those of the values that its event asks for.

        user and kernel are addresses, leaf first; ip, misc and chain follow from them unless given.
        counts are the running totals of this event and the next ones, which form its group.
        branches are (from, to); None means that the PMU supplied none.
        """
        attr = self.events[event]
        fields = int(attr.fields)
        if chain is None:
            chain = [Context.KERNEL, *kernel] if kernel else []
            chain = [*chain, Context.USER, *user] if user else chain
        values = self._identity(pid, tid, self._time(time), cpu, event)
        values[Field.IP] = self.words([*kernel, *user, 0][0] if ip is None else ip)
        values[Field.ADDR] = self.words(NOISE)
        values[Field.PERIOD] = self.words(period)

        body = [values[word] for word in _present(fields, _LEADING_WORDS)]
        if fields & Field.READ.value:
            body.append(self._counts(event, cpu, counts))
        if fields & Field.CALLCHAIN.value:
            body.append(self.words(len(chain), *chain))
        if fields & Field.RAW.value:
            raw += bytes(-(4 + len(raw)) % 8)
            body.append(self.pack("I", len(raw)) + raw)
        if fields & Field.BRANCH_STACK.value:
            body.append(self._branches(attr, branches))
        if fields & Field.REGS_USER.value:
            body.append(self.words(abi, *registers) if registers else self.words(0))
        if fields & Field.STACK_USER.value:
            valid = len(stack) if valid_stack is None else valid_stack
            body.append(self.words(len(stack)) + (stack and stack + self.words(valid)))
        body += [self.words(NOISE) for _ in _present(fields, _WORDS_AFTER_STACK)]
        if fields & Field.REGS_INTR.value:
            noise = [NOISE] * attr.interrupt_registers.bit_count()
            body.append(self.words(abi, *noise) if noise else self.words(0))
        body += [self.words(NOISE) for _ in _present(fields, _WORDS_BEFORE_AUX)]
        if fields & Field.AUX.value:
            body.append(self.words(len(aux)) + aux)

        if misc is None:
            misc = Mode.KERNEL if kernel else Mode.USER
        self.records.append(Record(self.encode(Kind.SAMPLE, b"".join(body), misc), cpu))

    def _counts(self, leader: int, cpu: int, counts: Sequence[int]) -> bytes:
        layout = self.events[leader].read_format
        times = [NOISE for _ in _present(layout, (Read.ENABLED, Read.RUNNING))]
        members = [
            [count]
            + ([self.event_id(event, cpu)] if layout & Read.ID else [])
            + ([0] if layout & Read.LOST else [])
            for event, count in enumerate(counts, leader)
        ]
        if layout & Read.GROUP:
            return self.words(len(members), *times, *(word for one in members for word in one))
        return self.words(members[0][0], *times, *members[0][1:])

    def _branches(self, attr: Event, branches: Sequence[tuple[int, int]] | None) -> bytes:
        if branches is None:
            return self.words(0)
        index = [NOISE] if attr.branch_type & Branch.HW_INDEX else []
        entries = [word for source, target in branches for word in (source, target, 0)]
        counters = [NOISE] * len(branches) if attr.branch_type & Branch.COUNTERS else []
        return self.words(len(branches), *index, *entries, *counters)

    def deferred_chain(
        self, pid: int, cookie: int, user: Sequence[int], tid: int | None = None, **origin: int
    ) -> None:
        body = self.words(cookie, len(user), *user)
        self.kernel_record(Kind.CALLCHAIN_DEFERRED, body, Mode.USER, pid, tid, **origin)

    # ---- The kernel's other records

    def kernel_record(
        self,
        kind: int,
        body: bytes,
        misc: int = 0,
        pid: int = 0,
        tid: int | None = None,
        time: int | None = None,
        cpu: int = 0,
        event: int = 0,
    ) -> None:
        attr = self.events[event]
        values = self._identity(pid, tid, self._time(time), cpu, event)
        words = _present(attr.fields, _TRAILER_WORDS) if attr.flags & Flag.SAMPLE_ID_ALL else []
        trailer = b"".join(bytes(8) if time == 0 else values[word] for word in words)
        data = self.encode(kind, body + trailer, misc)
        self.records.append(Record(data, None if time == 0 else cpu))

    def comm(
        self, pid: int, name: Text, tid: int | None = None, *, misc: int = 0, **origin: int
    ) -> None:
        body = self._task(pid, tid) + padded(name)
        self.kernel_record(Kind.COMM, body, misc, pid, tid, **origin)

    def exec(self, pid: int, name: Text, **origin: int) -> None:
        self.comm(pid, name, pid, misc=Misc.COMM_EXEC, **origin)

    def fork(
        self,
        parent: int,
        pid: int,
        tid: int | None = None,
        parent_tid: int | None = None,
        *,
        misc: int = 0,
        kind: int = Kind.FORK,
        **origin: int,
    ) -> None:
        """A new process, or a new thread if pid is the parent's."""
        time = origin["time"] = self._time(origin.get("time"))
        body = self.pack("4iQ", pid, parent, tid or pid, parent_tid or parent, time)
        self.kernel_record(kind, body, misc, parent, parent_tid, **origin)

    def exit(self, pid: int, tid: int | None = None, **origin: int) -> None:
        self.fork(pid, pid, tid, tid, kind=Kind.EXIT, **origin)

    def mmap(
        self,
        pid: int,
        start: int,
        size: int,
        path: Text,
        offset: int = 0,
        *,
        build_id: bytes = b"",
        device: tuple[int, int] = (0, 0),
        inode: int = 0,
        misc: int = 0,
        kind: int = Kind.MMAP2,
        **origin: int,
    ) -> None:
        """A map of code, unless misc says data. The cpumode follows from pid unless misc has it."""
        if not misc & 7:
            misc |= Mode.KERNEL if pid == KERNEL_PID else Mode.USER
        body = self._task(pid, None) + self.words(start, size, offset)
        if kind == Kind.MMAP2:
            if build_id:
                misc |= Misc.MMAP_BUILD_ID
                body += self.pack("B3x20s", len(build_id), build_id)
            else:
                body += self.pack("2I2Q", *device, inode, 0)
            protection = PROT_READ_WRITE if misc & Misc.MMAP_DATA else PROT_READ_EXEC
            body += self.pack("2I", protection, MAP_PRIVATE)
        self.kernel_record(kind, body + padded(path), misc, pid, pid, **origin)

    def kernel_map(self, start: int, size: int, path: Text, offset: int = 0) -> None:
        """The kernel's image or a module, as perf lists them at the start."""
        self.mmap(KERNEL_PID, start, size, path, offset, kind=Kind.MMAP, time=0)

    def ksymbol(
        self, start: int, size: int, name: Text, *, remove: bool = False, **origin: int
    ) -> None:
        bpf_program = 1
        body = self.pack("QIHH", start, size, bpf_program, remove) + padded(name)
        self.kernel_record(Kind.KSYMBOL, body, **origin)

    def lost(self, count: int, **origin: int) -> None:
        self.kernel_record(Kind.LOST, self.words(self.event_id(0), count), **origin)

    def lost_samples(self, pid: int, count: int, misc: int = 0, **origin: int) -> None:
        self.kernel_record(Kind.LOST_SAMPLES, self.words(count), misc, pid, **origin)

    def lost_total(self, count: int, event: int = 0) -> None:
        """What perf appends at exit: its trailer is zero but for the event's id."""
        values = self._identity(0, 0, 0, 0, event)
        values[Field.STREAM_ID] = bytes(8)
        trailer = [values[word] for word in _present(self.events[event].fields, _TRAILER_WORDS)]
        self.perf_record(Kind.LOST_SAMPLES, self.words(count) + b"".join(trailer))

    def throttle(self, kind: int = Kind.THROTTLE) -> None:
        time, event_id = self._time(None), self.event_id(0)
        self.kernel_record(kind, self.words(time, event_id, event_id), time=time)

    # ---- perf's own records

    def perf_record(self, kind: int, body: bytes = b"", uncounted: bytes = b"") -> None:
        self.records.append(Record(self.encode(kind, body) + uncounted, None))

    def finish_round(self) -> None:
        self.perf_record(Kind.FINISHED_ROUND)

    def rename_event(self, event: int, name: Text) -> None:
        update_name = 2
        body = self.words(update_name, self.event_id(event)) + padded(name)
        self.perf_record(Kind.EVENT_UPDATE, body)

    def auxtrace(self, trace: bytes) -> None:
        self.perf_record(Kind.AUXTRACE, self.words(len(trace)) + bytes(32), trace)

    def tracing_data(self, data: bytes, record_size: int = 16) -> None:
        body = self.pack("I", len(data)).ljust(record_size - 8, b"\0")
        self.perf_record(Kind.TRACING_DATA, body, data)

    # ---- What records share

    def _time(self, time: int | None) -> int:
        if time is None:
            time = self.now = self.now + TICK
        return time

    def _task(self, pid: int, tid: int | None) -> bytes:
        return self.pack("2i", pid, pid if tid is None else tid)

    def _identity(
        self, pid: int, tid: int | None, time: int, cpu: int, event: int
    ) -> dict[int, bytes]:
        event_id = self.words(self.event_id(event, cpu))
        return {
            Field.TID: self._task(pid, tid),
            Field.TIME: self.words(time),
            Field.ID: event_id,
            Field.STREAM_ID: self.words(NOISE),
            Field.CPU: self.pack("I4x", cpu),
            Field.IDENTIFIER: event_id,
        }
