"""What a slice keeps and leaves out, on built recordings."""

import gzip
import hashlib
import os
import random
import struct
from collections import Counter
from pathlib import Path

import pytest
from support import live
from support.dialects import HiPerf, Simpleperf, htrace
from support.inputs import CONTAINERS, Input
from support.perf_event import (
    BIG,
    LITTLE,
    USUAL_FIELDS,
    USUAL_FLAGS,
    Context,
    Event,
    Feature,
    Field,
    Flag,
    Kind,
    Read,
)
from support.recording import Recording, Zstd
from support.records import FIRST_TIME, TICK
from support.scenes import PID, A, B, C, K, add_filler, add_process, app, drain_by_cpu
from support.slices import between, cut, features, kinds, script
from support.task_model import History

SECOND = 10**9
MIDDLE = ("--time", "+1,+1")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "slice"


def three_seconds(recording=None):
    """MIDDLE has only the sample in B."""
    recording = recording or app()
    for second, address in enumerate([A, B, C], 1):
        recording.sample(PID, [address], time=second * SECOND)
    return recording


@pytest.mark.parametrize("seed, container", list(enumerate([*CONTAINERS, "file", "file"])))
def test_adjoining_slices_add_up_to_the_whole(stored, tmp_path, seed, container):
    """With forks, reused ids, records out of order, and many blocks."""
    history, rng = History(seed, 500, padding=1000), random.Random(seed)
    source = stored(history.recording, container)
    cuts = [FIRST_TIME + rng.randrange(start, start + 60) * TICK for start in (50, 150, 400)]
    whole = Counter()
    for first, end in zip([0, *cuts], [*cuts, 2 * SECOND]):
        selection = between(first, end - 1)
        part = cut(source, tmp_path / f"from-{first}", *selection).places()
        assert part == source.places(*selection)
        whole.update(part)
    assert whole == history.stacks


@pytest.mark.parametrize("seed", range(3))
def test_each_selection_is_that_of_the_other_commands(stored, out, seed):
    history = History(seed, 500, padding=300)
    source = stored(history.recording)
    names = ",".join(sorted({stack[0] for stack in history.stacks})[1::2])
    for selection in (
        ("--pid", "10-14"),
        ("--tid", "13,17-21", "--time", "40%,"),
        ("--cpu", 1, "--time", ",+0.0004"),
        ("--comm", names, "--time", "10%,90.5%"),
    ):
        assert script(cut(source, out, *selection)) == script(source, *selection) != Counter()


@pytest.mark.parametrize("layout", ["file", "pipe", "directory"])
@pytest.mark.parametrize("order, long_bits", [(LITTLE, 32), (BIG, 64), (BIG, 32)])
def test_other_writers(out, tmp_path, layout, order, long_bits):
    recording = three_seconds(app(Event("first"), Event("second"), order=order))
    recording.long_bits, recording.attrs_last = long_bits, True
    source = Input(recording.write(tmp_path / "in", layout, Zstd(Kind.COMPRESSED2)))
    part = cut(source, out, *MIDDLE)
    assert part.folded() == {"app;[b]": 1}
    assert part.totals() == [("first", 1, 1), ("second", 0, 0)]
    assert (part.info()["layout"], part.info()["hostname"]) == (layout, "nowhere.invalid")


def test_an_early_file_without_features_or_trailers(stored, out):
    recording = three_seconds(app(Event("old", flags=0)))
    recording.header_size, recording.attr_size, recording.names_in = 72, 0, "event_types"
    part = cut(stored(recording), out, *MIDDLE, "--comm", "app")
    assert (part.folded(), part.totals()) == ({"app;[b]": 1}, [("old", 1, 1)])


@pytest.mark.parametrize("kind", [Kind.COMPRESSED, Kind.COMPRESSED2])
@pytest.mark.parametrize("finished", [True, False])
def test_a_compressed_recording_stays_compressed(out, kind, finished):
    recording, rng = app(Event(fields=USUAL_FIELDS | Field.RAW)), random.Random(1)
    for size in (65400, 100, 30000, 40000, 65400):
        recording.sample(PID, [A], raw=rng.randbytes(size))
    part = cut(Input(stdin=recording.as_file(Zstd(kind), finished)), out, "--time", "1%,")
    assert part.folded() == {"app;[a]": 4}
    content = out.read_bytes()
    assert kinds(content)[kind] and not kinds(content)[Kind.SAMPLE]
    assert struct.unpack("<5I", features(content)[Feature.COMPRESSION]) == (0, 1, 1, 1, 65536)


@pytest.mark.parametrize("layout", ["unfinished", "file", "pipe"])
def test_a_recording_that_ends_early_gives_a_whole_slice(out, layout):
    recording = three_seconds()
    content = recording.as_pipe() if layout == "pipe" else recording.as_file(None, layout == "file")
    last = content.index(recording.records[-1].data)
    done = Input(stdin=content[: last + 20]).run("slice", "--time", "+1,", "-o", out)
    assert "warning" in done.stderr
    assert Input(out).folded() == {"app;[b]": 1}
    assert "warning" not in Input(out).run("top").stderr


def test_other_processes_and_earlier_lives_stay_out(stored, out):
    recording = app()
    for number in range(300):
        child = 100 + number % 50
        recording.fork(PID, child)
        recording.exec(child, f"program{number}")
        recording.mmap(child, A, 0x1000, f"/opt/program{number}")
        recording.sample(child, [A])
        recording.exit(child)
    start = FIRST_TIME + 5 * 170 * TICK
    part = cut(stored(recording), out, *between(start, start + 4 * TICK))
    assert part.folded() == {"program170;[program170]": 1}
    content = out.read_bytes()
    assert content.count(b"/opt/program") == kinds(content)[Kind.FORK] == 1


@pytest.mark.parametrize("read_format", [Read.GROUP | Read.ID, sum(Read), Read.ID | Read.ENABLED])
@pytest.mark.parametrize("order, inherit", [(LITTLE, 0), (BIG, Flag.INHERIT)])
def test_totals_count_only_what_is_kept(stored, out, read_format, order, inherit):
    options = {"fields": USUAL_FIELDS | Field.READ, "flags": USUAL_FLAGS | inherit}
    events = (Event(name, read_format=read_format, **options) for name in ("leader", "member"))
    recording, rng, totals = app(*events, order=order), random.Random(1), {}
    recording.fork(PID, PID, tid=8)
    for _ in range(100):
        cpu, tid = rng.randrange(2), rng.choice([PID, 8])
        leader, member = totals.get((cpu, inherit and tid), (0, 0))
        counts = totals[cpu, inherit and tid] = (leader + 1000, member + rng.randrange(3))
        recording.sample(PID, [rng.choice([A, B])], tid=tid, cpu=cpu, counts=counts)
    drain_by_cpu(recording, 7)
    source, selection = stored(recording), ("--time", "50%,90%", "--tid", 8)
    part = cut(source, out, *selection)
    assert script(part) == script(source, *selection)
    _, samples, period = part.totals()[0]
    assert period == 1000 * samples > 0


def test_a_deferred_chain_may_come_after_the_slice(in_each_container, out):
    recording = app(Event(flags=USUAL_FLAGS | Flag.DEFER_CALLCHAIN | Flag.DEFER_OUTPUT))
    for cookie, address in enumerate([A, B, C], 1):
        chain = [Context.KERNEL, K, Context.USER_DEFERRED, cookie]
        recording.sample(PID, kernel=[K], chain=chain, time=cookie * SECOND)
        recording.deferred_chain(PID, cookie, [address], time=cookie * SECOND + 5000, cpu=1)
    part = cut(in_each_container(recording), out, *MIDDLE, "--cpu", 0)
    assert part.folded() == {"app;[b];[[kernel.kallsyms]]": 1}


def test_losses_and_switches_belong_to_their_time(stored, out):
    recording = three_seconds()
    add_process(recording, 9, "other")
    for second in (1, 2, 3):
        recording.lost(10 * second, time=second * SECOND)
        for pid in (PID, 9):
            recording.kernel_record(Kind.SWITCH, b"", pid=pid, time=second * SECOND)
    recording.lost_total(65)
    source = stored(recording)
    for second, lost in (1, 10), (2, 20), (3, 35):
        part = cut(source, out, "--time", f"{second},{second}", "--pid", PID)
        assert part.info()["lost"] == lost
        assert kinds(out.read_bytes())[Kind.SWITCH] == 1


@pytest.mark.parametrize("container", ["file", "saved-pipe"])
def test_the_times_of_the_samples_are_restated(stored, out, container):
    recording = three_seconds()
    recording.features[Feature.SAMPLE_TIMES] = recording.words(SECOND, 3 * SECOND)
    cut(stored(recording, container), out, "--time", "1.5,")
    assert recording.words(2 * SECOND, 3 * SECOND) in out.read_bytes()
    assert recording.words(SECOND, 3 * SECOND) not in out.read_bytes()


def test_payloads_come_along_and_are_indexed(stored, out):
    recording, index = three_seconds(), 18
    trace, formats = random.Random(1).randbytes(300_000), b"formats " * 40_000
    recording.tracing_data(formats)
    recording.auxtrace(trace)
    recording.sample(PID, [A], time=2 * SECOND)
    recording.features[index] = recording.words(1, 12345, 48)
    assert "kept whole" in stored(recording).run("slice", *MIDDLE, "-o", out).stderr
    assert Input(out).folded() == {"app;[a]": 1, "app;[b]": 1}
    content = out.read_bytes()
    assert formats in content
    assert features(content)[index] == recording.words(1, content.index(trace) - 48, 48)


def test_a_directory_on_standard_output_is_one_file(stored):
    history = History(1, 300)
    content = stored(history.recording, "directory-zstd").run("slice", "-o", "-").stdout
    assert Input(stdin=content).places() == history.stacks
    assert Feature.DIRECTORY not in features(content)


# ---- HiPerf, htrace and simpleperf


def hiperf_with_stack_table():
    recording = HiPerf()
    recording.list_file("/opt/a", [(0x100, 0x10, "main"), (0x200, 0x10, "work")])
    for pid in (PID, 9):
        add_process(recording, pid, "app")
        for _ in range(10):
            recording.unique_sample(pid, [A + 0x100, A + 1])
    return recording


def test_hiperfs_stack_table_keeps_only_the_slices_stacks(stored, out):
    part = cut(stored(hiperf_with_stack_table()), out, "--pid", 9, "--time", ",90%")
    assert part.folded() == {"app;main;work": 8}
    table = features(out.read_bytes())[HiPerf.UNIQUE_STACKS]
    assert struct.unpack_from("<4I", table) == (1, 9, 4 << 20, 8 * 3)


def test_hiperf_stays_gzipped_and_perf_only_if_asked(out, tmp_path):
    content = hiperf_with_stack_table().as_file()
    plain = Input(stdin=content).run("slice", "--pid", 9, "-o", "-").stdout
    cut(Input(stdin=gzip.compress(content)), out, "--pid", 9)
    assert gzip.decompress(out.read_bytes()) == plain

    source = Input(stdin=gzip.compress(three_seconds().as_pipe()))
    assert cut(source, out, *MIDDLE).folded() == {"app;[b]": 1}
    cut(source, tmp_path / "slice.gz", *MIDDLE)
    assert gzip.decompress((tmp_path / "slice.gz").read_bytes()) == out.read_bytes()


@pytest.mark.parametrize("extra", [0, 7, 8, 9, 63, 70_000])
def test_an_htrace_has_its_other_sections_and_a_true_digest(out, extra):
    recording = hiperf_with_stack_table()
    plain = Input(stdin=recording.as_file()).run("slice", "--pid", 9, "-o", "-").stdout
    recording.features[193] = bytes((-len(plain) - 16 - extra) % 64 + extra // 64 * 64)
    before, after = htrace(b"ftrace", kind=0), htrace(b"more", kind=0)
    part = cut(Input(stdin=before + htrace(recording.as_file()) + after), out, "--pid", 9)
    assert part.folded() == {"app;main;work": 10}
    section = out.read_bytes().removeprefix(before).removesuffix(after)
    assert struct.unpack_from("<8sQ", section) == (b"OHOSPROF", len(section))
    assert section[24:56] == hashlib.sha256(section[1024:]).digest()


@pytest.mark.parametrize("split", [False, True])
def test_simpleperfs_symbols_and_first_maps(stored, out, split):
    recording = Simpleperf()
    recording.list_file("/opt/b", recording.ELF, [(0x100, 0x10, "work")], 0, 0)
    add_process(recording, PID, "app")
    recording.move_to_init_map()
    symbols = "ffffffff81000000 T _text\n" * 12_000
    recording.kernel_symbols(symbols, split)
    assert cut(stored(three_seconds(recording)), out, *MIDDLE).folded() == {"app;work": 1}
    assert out.read_bytes().count(b" T _text\n") > 11_990


# ---- What tells whether a file belongs to the recording


def test_a_slice_keeps_its_place_in_wall_time(stored, out, tmp_path):
    source = stored(three_seconds())
    os.utime(source.path, ns=(0, 1_700_000_000 * SECOND))
    twice = cut(cut(source, out, "--time", ",+1"), tmp_path / "again", "--time", ",+0")
    assert twice.info()["start_unix_ns"] == source.info()["start_unix_ns"] > 0


def test_the_id_of_a_later_file_does_not_pass_for_that_of_an_earlier(stored, tmp_path, call_tree):
    recording = app()
    recording.add_build_id(str(call_tree), bytes.fromhex(live.build_id_of(call_tree)))
    recording.mmap(PID, A, 0x1000, str(call_tree), inode=1)
    recording.sample(PID, [A])
    for _ in range(500):
        recording.sample(PID, [C])
    recording.mmap(9, A, 0x1000, str(call_tree), inode=2)
    add_filler(recording, 1)
    for _ in range(500):
        recording.sample(PID, [C])
    part = cut(stored(recording), tmp_path / "slice", "--time", ",+0")
    assert part.objects()[str(call_tree)]["build_id"] == ""


def test_the_perf_map_of_a_later_process_does_not_name_an_earlier(stored, out):
    pid = 2**22 + os.getpid()  # no real process has one as high
    recording = Recording()
    recording.set_this_machine()
    for name in ("first", "second"):
        recording.exec(pid, name)
        recording.mmap(pid, 0x1000, 0x1000, "//anon")
        recording.sample(pid, [0x1004])
    source, perf_map = stored(recording), Path(f"/tmp/perf-{pid}.map")
    perf_map.write_text("1000 10 of_the_second\n")
    try:
        assert source.folded("--comm", "second") == {"second;of_the_second": 1}
        assert cut(source, out, "--time", ",+0").folded() == {f"first;[perf-{pid}.map]": 1}
    finally:
        perf_map.unlink()
