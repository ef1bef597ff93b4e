"""simpleperf's dialect, on built recordings."""

import pytest
from support import live
from support.dialects import ALL, UNWOUND, Simpleperf
from support.perf_event import USUAL_FLAGS, Context, Event, Flag, Misc, Pmu
from support.recording import Zstd
from support.scenes import KERNEL_PATH, KERNEL_START, PID, K

LIBRARY, BASE = "/data/app/base.apk!/lib/liba.so", 0x50000
F, G = BASE + 0x100, BASE + 0x200
SYMBOLS = [(0x3100, 0x100, "f"), (0x3200, 0x10, "_Z1gi")]
MODULE = 0xFFFF_FFFF_C000_0000

each_encoding = pytest.mark.parametrize("protobuf", [False, True])


def device(*events, protobuf=True, text=(0x3040, 0x2040)):
    recording = Simpleperf(*events, protobuf=protobuf)
    recording.kernel_map(0, ALL, "[bpf]")
    recording.kernel_map(KERNEL_START, ALL - KERNEL_START, KERNEL_PATH + "_stext")
    recording.kernel_map(MODULE, 0x1000, "[m]")
    recording.comm(PID, "app")
    recording.mmap(PID, BASE, 0x1000, LIBRARY, 0x2000)
    recording.list_file(LIBRARY, Simpleperf.ELF, SYMBOLS, *text)
    return recording


@each_encoding
@pytest.mark.parametrize("container", ["file", "file-zstd"])
def test_embedded_symbols(stored, protobuf, container):
    recording = device(Event(fields=UNWOUND), protobuf=protobuf)
    kernel = [(K, 0x10, "k"), (MODULE, 0x10, "in_m [m]")]
    recording.list_file(KERNEL_PATH, Simpleperf.KERNEL, kernel)
    # The callers' addresses are already those of their calls.
    recording.sample(PID, [F, G, G + 0x10], [MODULE, K])
    source = stored(recording, container)
    assert source.folded() == {"app;[liba.so];g;f;k;in_m": 1}
    assert source.objects()[LIBRARY]["status"] == "no-debug-info"


@each_encoding
def test_code_at_the_start_of_its_file(stored, protobuf):
    recording = device(protobuf=protobuf, text=(0x1000, 0))
    recording.sample(PID, [F])
    assert stored(recording).folded() == {"app;f": 1}


def test_an_old_list_counts_from_the_start_of_the_map(stored):
    recording = device(protobuf=False, text=(0x3000, None))
    recording.sample(PID, [F, G])
    assert stored(recording).folded() == {"app;g;f": 1}


@each_encoding
def test_java_generated_code_and_modules(stored, protobuf):
    recording = device(protobuf=protobuf)
    recording.mmap(PID, 0x70000, 0x1000, "/data/base.vdex", 0x4000, misc=Misc.MMAP_DATA)
    recording.list_file("/data/base.vdex", Simpleperf.DEX, [(0x4010, 8, "A.interpreted")], 0x99)
    recording.compiled_method(PID, 0x80000, 0x40, "/data/jit_app_cache:0-9")
    recording.list_file("/data/jit_app_cache:0-9", Simpleperf.ELF, [(0x80000, 9, "A.hot")], 7, 0)
    recording.mmap(PID, 0x90000, 0x1000, "//anon")
    recording.list_file(f"perf-{PID}.map", Simpleperf.SYMBOL_MAP, [(0x90000, 8, "script")])
    recording.kernel_map(MODULE + 0x1000, 0x1000, "/vendor/n.ko")
    recording.list_file("/vendor/n.ko", Simpleperf.MODULE, [(0x20, 8, "in_n")], 0x20, 0x120)
    recording.sample(PID, [0x90000, 0x80000, 0x70010], [MODULE + 0x1120])
    assert stored(recording).folded() == {"app;A.interpreted;A.hot;script;in_n": 1}


def test_markers_that_stand_for_erased_frames(stored):
    recording = device()
    recording.sample(PID, [F], chain=[Context.USER] * 3 + [F, Context.USER, G])
    assert stored(recording).folded() == {"app;g;f": 1}


def test_a_stack_dump_is_left_to_the_unwinder(stored):
    stack_pointer_and_pc = 3 << 7
    recording = device(Event(fields=UNWOUND, user_registers=stack_pointer_and_pc))
    recording.sample(PID, [F], chain=[], registers=[0x7000, F], stack=bytes(64))
    assert stored(recording).folded() == {"app;[truncated];f": 1}


def test_records_count_in_the_order_of_the_file(stored):
    recording = device()
    recording.sample(PID, [F], time=5)
    assert stored(recording).folded() == {"app;f": 1}


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("size", [200, 2**16, 2**16 + 8, 600_000])
def test_kernel_symbols_in_a_record_of_any_size(stored, split, size):
    recording = device()
    recording.sample(PID, [F])
    symbols = f"{KERNEL_START:x} T _stext\n{K:x} t k\n{MODULE:x} t in_m\t[m]\n"
    recording.kernel_symbols(symbols.rjust(size - 12, "\n"), split)
    recording.sample(PID, [G], [MODULE + 4, K + 4])
    assert stored(recording).folded() == {"app;f": 1, "app;g;k;in_m": 1}


def test_a_large_record_that_overruns_the_data_is_damage(stored):
    recording = device()
    recording.perf_record(Simpleperf.SPLIT, b"", recording.pack("IHH", 32769, 9, 16))
    assert "impossible size" in stored(recording).error("top")


def test_parts_that_make_no_record_are_damage(stored):
    recording = device()
    recording.perf_record(Simpleperf.SPLIT_END)
    assert "own records is invalid" in stored(recording).error("top")


@pytest.mark.parametrize("zstd", [None, Zstd()], ids=["plain", "zstd"])
def test_init_map(stored, zstd):
    recording = device()
    recording.move_to_init_map(zstd)
    recording.sample(PID, [F], [K])
    assert stored(recording).folded() == {"app;f;[[kernel.kallsyms]]": 1}


def test_events_have_their_names_and_later_ids(stored):
    user_only = Event("cpu-cycles", flags=USUAL_FLAGS | Flag.EXCLUDE_KERNEL)
    recording = device(user_only, Event("sched:sched_switch", Pmu.TRACEPOINT, 91, ids=(5, 6)))
    recording.own_record(Simpleperf.EVENT_IDS, recording.words(1, 1, 777))
    recording.sample(PID, [F], period=3)
    recording.sample(PID, [F], event=1)
    last = recording.records.pop()
    data = last.data.replace(recording.words(5), recording.words(777), 1)
    recording.records.append(last._replace(data=data))
    source = stored(recording)
    assert source.totals() == [("cpu-cycles:u", 1, 3), ("sched:sched_switch", 1, 1)]
    assert (source.info()["format"], source.info()["perf_version"]) == ("simpleperf", "v1")


@each_encoding
def test_damaged_symbols_are_reported(stored, protobuf):
    recording = device(protobuf=protobuf)
    recording.sample(PID, [F])
    feature = Simpleperf.PROTOBUF_FILES if protobuf else Simpleperf.FILES
    recording.features[feature] += recording.pack("I", 99)
    source = stored(recording)
    assert source.folded() == {"app;f": 1}
    assert "symbols or stacks are damaged" in source.run("top").stderr


@pytest.mark.parametrize("same_build, name", [(True, "main"), (False, "embedded")])
def test_symbol_dir_goes_by_build_id(stored, call_tree, same_build, name):
    path, address = "/system/bin/call_tree", live.address_of(call_tree, "main")
    recording = device()
    recording.mmap(PID, 0x400000, 0x10000, path)
    recording.list_file(path, Simpleperf.ELF, [(address, 8, "embedded")], 0x401000, 0x1000)
    build_id = bytes.fromhex(live.build_id_of(call_tree)) if same_build else b"x" * 20
    recording.add_build_id(path, build_id, sized=False)
    recording.sample(PID, [address])
    assert stored(recording).folded("--symbol-dir", call_tree.parent) == {f"app;{name}": 1}
