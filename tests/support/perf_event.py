"""The constants of perf's format, and the attr that describes an event."""

import struct
from dataclasses import dataclass
from enum import IntEnum, IntFlag

LITTLE, BIG = "<", ">"
KERNEL_PID = -1


class Field(IntFlag):
    """attr.sample_type"""

    IP = 1 << 0
    TID = 1 << 1
    TIME = 1 << 2
    ADDR = 1 << 3
    READ = 1 << 4
    CALLCHAIN = 1 << 5
    ID = 1 << 6
    CPU = 1 << 7
    PERIOD = 1 << 8
    STREAM_ID = 1 << 9
    RAW = 1 << 10
    BRANCH_STACK = 1 << 11
    REGS_USER = 1 << 12
    STACK_USER = 1 << 13
    WEIGHT = 1 << 14
    DATA_SRC = 1 << 15
    IDENTIFIER = 1 << 16
    TRANSACTION = 1 << 17
    REGS_INTR = 1 << 18
    PHYS_ADDR = 1 << 19
    AUX = 1 << 20
    CGROUP = 1 << 21
    DATA_PAGE_SIZE = 1 << 22
    CODE_PAGE_SIZE = 1 << 23
    WEIGHT_STRUCT = 1 << 24


class Read(IntFlag):
    """attr.read_format"""

    ENABLED = 1 << 0
    RUNNING = 1 << 1
    ID = 1 << 2
    GROUP = 1 << 3
    LOST = 1 << 4


class Branch(IntFlag):
    """attr.branch_sample_type"""

    USER = 1 << 0
    ANY = 1 << 3
    CALL_STACK = 1 << 11
    HW_INDEX = 1 << 17
    COUNTERS = 1 << 19


class Flag(IntFlag):
    """The attr's bit-fields, numbered as a little-endian writer stores them."""

    INHERIT = 1 << 1
    EXCLUDE_KERNEL = 1 << 5
    FREQ = 1 << 10
    PRECISE = 1 << 16
    SAMPLE_ID_ALL = 1 << 18
    EXCLUDE_CALLCHAIN_USER = 1 << 22
    COMM_EXEC = 1 << 24
    USE_CLOCKID = 1 << 25
    WRITE_BACKWARD = 1 << 27
    DEFER_CALLCHAIN = 1 << 38
    DEFER_OUTPUT = 1 << 39


class Kind(IntEnum):
    """Record types. Those from 64 up are perf's own."""

    MMAP = 1
    LOST = 2
    COMM = 3
    EXIT = 4
    THROTTLE = 5
    UNTHROTTLE = 6
    FORK = 7
    SAMPLE = 9
    MMAP2 = 10
    LOST_SAMPLES = 13
    SWITCH = 14
    KSYMBOL = 17
    CALLCHAIN_DEFERRED = 22
    ATTR = 64
    EVENT_TYPE = 65
    TRACING_DATA = 66
    BUILD_ID = 67
    FINISHED_ROUND = 68
    AUXTRACE = 71
    EVENT_UPDATE = 78
    TIME_CONV = 79
    FEATURE = 80
    COMPRESSED = 81
    COMPRESSED2 = 83


class Mode(IntEnum):
    """The cpumode in a record's misc."""

    KERNEL = 1
    USER = 2
    HYPERVISOR = 3
    GUEST_KERNEL = 4
    GUEST_USER = 5


class Misc(IntEnum):
    """The other bits of misc, whose meaning depends on the record's type."""

    MAPS_TIMED_OUT = 1 << 12
    MMAP_DATA = COMM_EXEC = FORK_BY_PERF = 1 << 13
    MMAP_BUILD_ID = EXACT_IP = 1 << 14
    BUILD_ID_SIZE = LOST_BY_BPF = 1 << 15


class Context(IntEnum):
    """Markers in a call chain."""

    HYPERVISOR = 2**64 - 32
    KERNEL = 2**64 - 128
    USER = 2**64 - 512
    USER_DEFERRED = 2**64 - 640
    GUEST = 2**64 - 2048
    GUEST_KERNEL = 2**64 - 2176
    GUEST_USER = 2**64 - 2560


class Feature(IntEnum):
    BUILD_IDS = 2
    HOSTNAME = 3
    KERNEL_RELEASE = 4
    PERF_VERSION = 5
    ARCH = 6
    CPU_NAME = 8
    COMMAND = 11
    EVENTS = 12
    GROUPS = 17
    SAMPLE_TIMES = 21
    DIRECTORY = 24
    COMPRESSION = 27
    CLOCK_DATA = 29


class Pmu(IntEnum):
    """attr.type"""

    HARDWARE = 0
    SOFTWARE = 1
    TRACEPOINT = 2
    RAW = 4


USUAL_FIELDS = (
    Field.IDENTIFIER
    | Field.IP
    | Field.TID
    | Field.TIME
    | Field.CPU
    | Field.PERIOD
    | Field.CALLCHAIN
)
USUAL_FLAGS = Flag.SAMPLE_ID_ALL | Flag.COMM_EXEC


@dataclass(frozen=True)
class Event:
    """By default `cycles` as `perf record -g` sets it up."""

    name: str = "cycles"
    pmu: int = Pmu.HARDWARE
    config: int = 0
    period: int = 1000
    fields: int = USUAL_FIELDS
    flags: int = USUAL_FLAGS
    read_format: int = 0
    branch_type: int = 0
    user_registers: int = 0  # a mask, as is the next
    interrupt_registers: int = 0
    stack_dump_size: int = 0
    max_stack: int = 0
    clockid: int = 0
    ids: tuple[int, ...] | None = None  # by default the recording chooses two

    def attr(self, order: str, size: int) -> bytes:
        """The attr, cut or filled to size. Size 0 is how the first writers said 64."""
        flags = int(f"{self.flags:064b}"[::-1], 2) if order == BIG else self.flags
        known = struct.pack(
            order + "II5Q24x2QIiQ4xH34x",
            *(self.pmu, size, self.config, self.period, self.fields, self.read_format, flags),
            *(self.branch_type, self.user_registers, self.stack_dump_size, self.clockid),
            *(self.interrupt_registers, self.max_stack),
        )
        return known.ljust(size, b"\xee")[: size or 64]


CPU_CLOCK = Event("cpu-clock", Pmu.SOFTWARE, config=0)
