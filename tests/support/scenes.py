"""Starting points for built recordings.

The binaries of app() do not exist, so that a frame shows as its object: [a], [b], [c].
"""

from .live import address_of
from .perf_event import Kind
from .recording import Recording

PID = 7
MAP_SIZE = 0x10000
MAPS = {"/opt/a": 0x10000, "/opt/b": 0x20000, "/opt/c": 0x30000}
A, B, C = (start + 0x100 for start in MAPS.values())
UNMAPPED = 0x90000

KERNEL_PATH = "[kernel.kallsyms]"
KERNEL_START = 0xFFFF_FFFF_8100_0000
KERNEL_SIZE = 0x100_0000
K = KERNEL_START + 0x100


def app(*events, kernel=True, **options):
    """A running process called app, in which the addresses A, B, C and K are mapped."""
    recording = Recording(*events, **options)
    if kernel:
        recording.kernel_map(KERNEL_START, KERNEL_SIZE, KERNEL_PATH + "_text", KERNEL_START)
    add_process(recording, PID, "app")
    return recording


def add_process(recording, pid, name):
    recording.comm(pid, name, time=0)
    for path, start in MAPS.items():
        recording.mmap(pid, start, MAP_SIZE, path, time=0)


def add_filler(recording, megabytes, rounds=True):
    """Records without meaning, so that what follows is read in a much later batch."""
    for _ in range(32 * megabytes):
        recording.kernel_record(Kind.SWITCH, bytes(32 * 1024))
        if rounds:
            recording.finish_round()


def drain_by_cpu(recording, step):
    """Turns time order into perf's: in each round it empties one CPU's buffer after the other,
    while `step` more records arrive for each."""
    waiting = [record for record in recording.records if record.cpu is not None]
    recording.records = [record for record in recording.records if record.cpu is None]
    buffers = {cpu: [] for cpu in sorted({record.cpu for record in waiting})}
    while waiting or any(buffers.values()):
        for buffer in buffers.values():
            for record in waiting[:step]:
                buffers[record.cpu].append(record)
            del waiting[:step]
            recording.records += buffer
            buffer.clear()
        recording.finish_round()


def sample_in(library, function, path=None, **identity):
    """A recording with one sample in a real library, which was mapped from path."""
    base = 0x7F00_0000_0000
    recording = app()
    recording.mmap(PID, base, MAP_SIZE, str(path or library), **identity)
    recording.sample(PID, [base + address_of(library, function)])
    return recording
