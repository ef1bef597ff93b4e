"""The real perf reads built recordings as they were meant, so other tests may rely on them."""

import pytest
from support.environment import tool
from support.oracles import perf_script
from support.perf_event import BIG, LITTLE, Branch, Event, Field, Read
from support.recording import LAYOUTS, Zstd
from support.scenes import KERNEL_PATH, PID, A, B, K, app

EVERY_FIELD = {
    "fields": sum(Field) - Field.WEIGHT,  # which excludes WEIGHT_STRUCT
    "read_format": sum(Read),
    "branch_type": Branch.ANY | Branch.HW_INDEX,
    "user_registers": 0b11,
    "interrupt_registers": 0b111,
}
# perf does not swap the features in a pipe.
READABLE = [(layout, LITTLE) for layout in LAYOUTS] + [("file", BIG), ("directory", BIG)]


@pytest.mark.parametrize("zstd", [None, Zstd()], ids=["plain", "zstd"])
@pytest.mark.parametrize("layout, order", READABLE)
def test_perf_reads_a_group_with_every_field(tmp_path, layout, order, zstd):
    recording = app(Event("leader", **EVERY_FIELD), Event("member", **EVERY_FIELD), order=order)
    recording.fork(PID, 8)
    for count in range(1, 101):
        counts = [5 * count, 7 * count]
        recording.sample(8, [A, B], [K], counts=counts, raw=b"raw", branches=[(B, A)], aux=bytes(8))
    path = recording.write(tmp_path / "perf.data", layout, zstd)

    samples = perf_script(tool("perf"), path)
    found = [(sample.comm, sample.pid, sample.event, sample.period) for sample in samples]
    assert found == [("app", 8, "leader", 5), ("app", 8, "member", 7)] * 100
    frames = [(frame.path, frame.address) for frame in samples[-1].frames]
    assert frames == [(KERNEL_PATH, K), ("/opt/a", 0x100), ("/opt/b", 0x100)]
