"""Built recordings as the hosts of a fleet would make them."""

from .perf_event import USUAL_FIELDS, Branch, Event, Field
from .recording import Recording

SECOND = 10**9
NOON = 1_700_049_600 * SECOND  # 2023-11-15T12:00:00Z
OLD, NEW, LIBC = (bytes([number]) * 20 for number in (0x0A, 0x0B, 0x0C))
APP_AT, LIBC_AT = 0x10000, 0x70000
PID = 7
WITH_BRANCHES = Event(
    fields=USUAL_FIELDS | Field.BRANCH_STACK, branch_type=Branch.USER | Branch.ANY
)


def from_host(host, build, seconds, event=WITH_BRANCHES, comm="app"):
    """Its clock has noon at 100 s. At each of the seconds past noon come two samples: one of period
    1 in the program, and one of period 10 in libc, which the program has called."""
    recording = Recording(event)
    recording.set_machine(host, "0.0.0-none", "x86_64")
    recording.set_wall_clock(NOON, 100 * SECOND)
    recording.comm(PID, comm, time=0)
    recording.mmap(PID, APP_AT, 0x1000, "/nowhere/app", build_id=build)
    recording.mmap(PID, LIBC_AT, 0x1000, "/nowhere/libc.so", build_id=LIBC)
    for second in seconds:
        time, own = (100 + second) * SECOND, APP_AT + 0x100 + second
        branches = [(APP_AT + 0x80, APP_AT + 0x90), (APP_AT + 0x10, APP_AT + 0x40)]
        recording.sample(PID, [own], time=time, branches=branches)
        recording.sample(PID, [LIBC_AT + 0x20, own], time=time, period=10, branches=[])
    return recording
