"""HiPerf's dialect and htrace, in situations that the corpus lacks."""

import shutil

import pytest
from support import live
from support.dialects import SERVER_PIDS, UNWOUND, HiPerf, htrace
from support.environment import tool
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import USUAL_FIELDS, Context, Kind, Misc, Mode
from support.scenes import KERNEL_PATH, PID, K, app

LIBRARY, BASE = "/system/lib/liba.so", 0x50000
F, G, H = BASE + 0x100, BASE + 0x200, BASE + 0x300


def device(fields=USUAL_FIELDS):
    recording = HiPerf(fields)
    recording.comm(PID, "app")
    recording.mmap(PID, BASE, 0x1000, LIBRARY, 0x2000)
    symbols = [(0x3300, 0x10, "h"), (0x3100, 0x100, "f"), (0x3200, 0x100, "g")]
    recording.list_file(LIBRARY, symbols, 0x3040, 0x2040)
    recording.list_file(KERNEL_PATH, [(K, 0, "k1"), (K + 0x100, 0, "k2")])
    return recording


def test_embedded_symbols_name_what_they_hold(stored):
    recording = device()
    recording.sample(PID, [H + 0xF], [K + 0xFF])
    recording.sample(PID, [H + 0x10], [K + 0x9000])
    source = stored(recording)
    assert source.folded() == {"app;h;k1": 1, "app;[liba.so];k2": 1}
    assert source.objects()[LIBRARY]["status"] == "no-debug-info"
    assert source.folded("--symbols", "none") == {"app;[liba.so];[[kernel.kallsyms]]": 2}


def test_a_given_kallsyms_wins(stored, tmp_path):
    recording = device()
    recording.sample(PID, [F], [K])
    (tmp_path / "kallsyms").write_text(f"{K:x} T given\n")
    assert stored(recording).folded("--kallsyms", tmp_path / "kallsyms") == {"app;f;given": 1}


def test_gaps_and_repeated_markers_are_no_frames(stored):
    recording = device()
    chain = [Context.KERNEL, K, 0, Context.USER, F, 1, G + 4, Context.USER, H + 4, 0]
    recording.sample(PID, kernel=[K], chain=chain)
    assert stored(recording).folded() == {"app;h;g;f;k1": 1}


@pytest.mark.parametrize("fields, caller", [(USUAL_FIELDS, "f"), (UNWOUND, "g")])
def test_only_user_callers_that_the_kernel_found_are_return_addresses(stored, fields, caller):
    recording = device(fields)
    recording.sample(PID, [H, G], [K, K + 0x100])
    assert stored(recording).folded() == {f"app;{caller};h;k2;k1": 1}


def test_maps_outlast_a_fork_and_an_exec_that_are_written_after_them(stored):
    recording = device()
    recording.fork(1, PID)
    recording.exec(PID, "new")
    recording.sample(PID, [F])
    assert stored(recording).folded() == {"new;f": 1}


@pytest.mark.parametrize("fields", [USUAL_FIELDS, UNWOUND])
def test_unique_stacks_are_kept_by_process_and_mix_with_plain_chains(stored, fields):
    recording = device(fields)
    recording.comm(8, "other")
    recording.mmap(8, BASE, 0x1000, LIBRARY, 0x2000)
    recording.unique_sample(PID, [F, G + 4])
    recording.unique_sample(8, [G, H + 4])
    recording.sample(PID, [H, F + 4])
    recording.sample(PID, [G], chain=[])
    assert stored(recording).folded() == {"app;g;f": 1, "other;h;g": 1, "app;f;h": 1, "app;g": 1}


def test_a_unique_stack_with_a_missing_node_is_truncated(stored):
    recording = device()
    recording.unique_sample(PID, [F], last_caller=99, length=9)
    assert stored(recording).folded() == {"app;[truncated];f": 1}


def test_a_cycle_of_nodes_ends(stored):
    recording = device()
    recording.unique_sample(PID, [F + 4], last_caller=1, length=2**40)
    assert stored(recording).folded() == {"app;f;f": 1}


@pytest.mark.parametrize("path", ["/data/entry.hap", "[anon:ArkTS Code:x]"])
def test_script_frames_are_named_by_their_address(stored, path):
    recording = device()
    recording.mmap(PID, 0x70000, 0x1000, path, 0x5000, misc=Misc.MMAP_DATA)
    recording.list_file(path, [(0x70010, 0, "inner"), (0x70020, 0, "outer")])
    recording.sample(PID, [0x70010, 0x70020, F + 4])
    assert stored(recording).folded() == {"app;f;outer;inner": 1}


def test_a_module_with_symbols_of_its_own(stored):
    recording = device()
    recording.mmap(0, K + 0x1000, 0x1000, "/lib/m.ko", kind=Kind.MMAP, misc=Mode.KERNEL)
    recording.list_file("/lib/m.ko", [(0x20, 0x10, "in_module")])
    recording.sample(PID, kernel=[K + 0x1020, K])
    assert stored(recording).folded() == {"app;k1;in_module": 1}


def test_a_hongmeng_chain_passes_through_a_service(stored):
    recording = device(USUAL_FIELDS | SERVER_PIDS)
    recording.mmap(2, BASE, 0x1000, "sysmgr.elf", kind=Kind.MMAP, misc=Mode.KERNEL)
    recording.list_file("sysmgr.elf", [(F, 0, "serve")])
    chain = [Context.KERNEL, K, Context.KERNEL, F, Context.USER, F, G]
    recording.sample(PID, kernel=[K], chain=chain)
    recording.extend_sample(3, PID, 2, PID)
    assert stored(recording).folded() == {"app;g;f;serve;k1": 1}


def test_that_field_is_unknown_in_a_linux_recording(stored):
    recording = device(USUAL_FIELDS | SERVER_PIDS)
    del recording.features[HiPerf.FILES]
    recording.sample(PID, [F])
    assert "newer than perfmill" in stored(recording).error("top")


def test_a_file_is_one_object_whatever_its_inodes(stored):
    recording = HiPerf()
    recording.list_file(LIBRARY, [(0x100, 8, "f")], build_id="ab" * 16)
    for pid in 7, 8:
        recording.mmap(pid, BASE, 0x1000, LIBRARY, inode=pid)
        recording.sample(pid, [F])
    (only,) = stored(recording).info()["objects"]
    assert (only["build_id"], only["samples"]) == ("ab" * 16, 2)


def test_each_input_keeps_its_own_symbols(stored):
    sources = []
    for address, name in (0x100, "f"), (0x200, "g"):
        recording = HiPerf()
        recording.comm(PID, "app")
        recording.mmap(PID, BASE, 0x1000, LIBRARY)
        recording.list_file(LIBRARY, [(address, 0, name)], build_id="ab" * 16)
        recording.sample(PID, [BASE + address])
        sources.append(stored(recording))
    assert sources[0].folded(sources[1].path) == {"app;f": 1, "app;g": 1}


def test_damaged_symbols_cost_only_names_and_are_reported(stored):
    recording = device()
    recording.sample(PID, [F], [K])
    recording.features[HiPerf.FILES] = recording.features[HiPerf.FILES][:-4]
    source = stored(recording)
    assert source.folded() == {"app;f;[[kernel.kallsyms]]": 1}
    assert "symbols or stacks are damaged" in source.run("top").stderr


def main_on_device(program, build_id):
    """One sample in main, which the recording calls by another name."""
    path, address = f"/system/bin/{program.name}", live.address_of(program, "main")
    recording = HiPerf()
    recording.comm(PID, "app")
    recording.mmap(PID, 0x400000, 0x10000, path)
    recording.list_file(path, [(address, 8, "embedded")], 0x401000, 0x1000, build_id)
    recording.sample(PID, [address])
    return recording, path


def test_the_recorded_build_wins_and_brings_lines(stored, call_tree):
    recording, path = main_on_device(call_tree, live.build_id_of(call_tree))
    source, folder = stored(recording), ("--symbol-dir", call_tree.parent)
    assert source.folded() == {"app;embedded": 1}
    assert source.objects(*folder)[path]["status"] == "ok"
    (line,) = source.pprof(*folder).samples[0].locations[0].lines
    assert line.function.name == "main"
    assert line.function.file.endswith("call_tree.c") and line.line


def test_another_build_is_not_used(stored, call_tree):
    recording, path = main_on_device(call_tree, "ab" * 20)
    source, folder = stored(recording), ("--symbol-dir", call_tree.parent)
    assert source.folded(*folder) == {"app;embedded": 1}
    assert source.objects(*folder)[path]["status"] == "no-debug-info"
    assert "not the one that was recorded" in source.run("top", *folder).stderr


def test_a_stripped_copy_takes_no_names_away(stored, call_tree, tmp_path):
    recording, _ = main_on_device(call_tree, live.build_id_of(call_tree))
    output_of(tool("strip"), shutil.copy(call_tree, tmp_path))
    assert stored(recording).folded("--symbol-dir", tmp_path) == {"app;embedded": 1}


@pytest.mark.parametrize(
    "trace, cause",
    [
        (htrace(b"ftrace", 0), "without a HiPerf recording"),
        (htrace(b"no recording at all"), "holds no recording"),
        (htrace(app().as_file()) * 2, "holds 2 HiPerf recordings"),
        (htrace(app().as_file())[:1000], "no valid header"),
        (htrace(b"", 0) + bytes(2000), "no valid header"),
    ],
    ids=["none", "junk", "two", "cut-header", "junk-header"],
)
def test_an_htrace_without_one_recording_is_refused(trace, cause):
    assert cause in Input(stdin=trace).error("info")


def test_an_htrace_that_is_cut_short_gives_its_whole_records():
    recording = device()
    recording.sample(PID, [F])
    recording.sample(PID, [G])
    trace = htrace(recording.as_file())
    source = Input(stdin=trace[: trace.index(recording.records[-1].data) + 9])
    assert source.folded() == {"app;[liba.so]": 1}
    assert "cut short" in source.run("top").stderr
