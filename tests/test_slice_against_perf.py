"""perf script on a slice prints the original's samples of that time, with the same frames."""

import pytest
from support import live
from support.environment import corpus, recorder, tool, tracing_recorder
from support.inputs import Input
from support.live import DWARF, FRAME_POINTERS
from support.oracles import perf_script
from support.slices import between, cut, script

MODES = {
    "fp": FRAME_POINTERS,
    "dwarf": DWARF,
    "zstd": (*DWARF, "-z", "-m", "16"),
    "pipe": FRAME_POINTERS,
    "pipe-zstd": (*FRAME_POINTERS, "-z"),
    "threads-zstd": (*FRAME_POINTERS, "--threads", "-z"),
    "leader": ("-e", "{cpu-clock:u,page-faults:u}:S", "-F", "2000"),
    "pipe-tracepoints": ("-e", "sched:sched_stat_runtime,syscalls:sys_enter_mmap"),
    "system": ("-e", "cpu-clock", "-F", "499", "-a", "-g"),
}
CORPUS = (
    "linux/perf.data.forkexit-3.8",
    "linux/perf.data.i686-3.4",
    "linux/perf.data.piped.target.throttled-3.4",
)


def assert_middle_is_the_same(path, out):
    samples = perf_script(tool("perf"), path)
    times = sorted(sample.time for sample in samples)
    first, last = times[len(times) // 3], times[2 * len(times) // 3]
    part = cut(Input(path), out, *between(first, last))
    expected = [sample for sample in samples if first <= sample.time <= last]
    assert perf_script(tool("perf"), out) == expected
    names = ("--symbols", "names")
    assert script(part, *names) == script(Input(path), *names, *between(first, last))


@pytest.mark.parametrize("mode", MODES)
def test_live_recordings(tmp_path, call_tree, mode):
    tracing_recorder() if "tracepoints" in mode else recorder(system_wide=mode == "system")
    path = tmp_path / "perf.data"
    if "pipe" in mode:
        path.write_bytes(live.record_stream(MODES[mode], call_tree, 20).stdin)
    else:
        live.record(path, MODES[mode], call_tree, 20)
    assert_middle_is_the_same(path, tmp_path / "slice")


@pytest.mark.parametrize("name", CORPUS)
def test_old_recordings(tmp_path, name):
    folder, name = name.split("/")
    assert_middle_is_the_same(corpus(folder) / name, tmp_path / "slice")


@pytest.mark.parametrize("folder", ["linux", "hiperf"])
def test_perfmill_reads_the_same_from_the_corpus(tmp_path, folder):
    paths = [path for path in corpus(folder).glob("*.data*") if path.stat().st_size < 500_000]
    assert len(paths) > 5
    for path in paths:
        part = cut(Input(path), tmp_path / "slice", "--time", "50%,")
        assert script(part) == script(Input(path), "--time", "50%,"), path
