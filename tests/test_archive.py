"""perfmill archive, and reading its store with --symbol-dir."""

import gzip
import shutil
import stat
from pathlib import Path

import pytest
from support import live
from support.command import folded, perfmill
from support.environment import tool
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import Mode
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID, app, sample_in

MODULE = 0xFFFF_FFFF_C000_0000


def split_off_debug_info(binary):
    debug = binary.with_name("elsewhere.debug")
    output_of(tool("objcopy"), "--only-keep-debug", binary, debug)
    output_of(tool("objcopy"), "--strip-all", f"--add-gnu-debuglink={debug}", binary)


def files_in(store):
    return {path.relative_to(store) for path in store.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "flags, strip",
    [
        ("", False),
        ("", True),
        ("-Wl,--build-id=none", False),
        ("-Wl,--build-id=none", True),
        ("-gsplit-dwarf", False),
        ("-gsplit-dwarf -gz", True),
    ],
)
def test_the_same_stacks_after_the_binaries_are_deleted(tmp_path, flags, strip):
    (tmp_path / "bin").mkdir()
    binary, store = (
        live.build("call_tree.c", tmp_path / "bin" / "app", *flags.split()),
        tmp_path / "store",
    )
    if strip:
        split_off_debug_info(binary)
    source = live.record(tmp_path / "perf.data", live.DWARF, binary, 30)
    expected = source.folded()
    assert any("main" in stack and "stir_often" in stack for stack in expected)
    source.run("archive", "-o", store)

    shutil.rmtree(tmp_path / "bin")
    moved = Input(stdin=gzip.compress(source.path.read_bytes()))
    assert moved.folded() != expected
    assert moved.folded("--symbol-dir", store) == expected
    used = {entry["file"] for entry in moved.objects("--symbol-dir", store).values()}
    assert all(file.startswith(str(store)) for file in used if file)
    assert "added 0 files" in moved.run("archive", "-o", store, "--symbol-dir", store).stderr


def test_hosts_share_a_store_and_keep_their_own_builds_and_maps(tmp_path):
    store, pid = tmp_path / "store", 99
    perf_map, library = tmp_path / f"perf-{pid}.map", tmp_path / "lib.so"
    (tmp_path / "all").mkdir()
    for number, name in enumerate(["first", "second"]):
        live.build("one_function.c", library, "-shared", f"-DNAME={name}")
        perf_map.write_text(f"1000 100 jitted_{name}\n")
        recording = sample_in(library, name, "/opt/lib.so")
        recording.set_machine(f"host{number}", "0.0.0-none", "x86_64")
        recording.comm(pid, "jit")
        recording.mmap(pid, 0x1000, 0x1000, "//anon")
        recording.sample(pid, [0x1004])

        Input(recording.write(tmp_path / "all" / name)).run(
            "archive", "-o", store, "--symbol-dir", tmp_path
        )
    library.unlink()
    perf_map.unlink()
    assert folded(tmp_path / "all", "--symbol-dir", store) == dict.fromkeys(
        ["app;first", "app;second", "jit;jitted_first", "jit;jitted_second"], 1
    )


@pytest.mark.parametrize("has_id", [True, False])
def test_kernel_symbols_are_stored_without_showing_their_place(tmp_path, has_id):
    store, start = tmp_path / "store", KERNEL_START + 0x2A0_0000
    (tmp_path / "kallsyms").write_text(
        f"0000000000000040 A per_cpu\n{start:x} T _text\n{start + 0x100:x} T schedule\n"
        f"{start + 0x1000:x} T _etext\n{MODULE:x} t turn\t[wheel]\n{MODULE + 0x2000:x} t idle\t[other]\n"
    )
    recording = app(kernel=False)
    recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + "_text", start)
    recording.kernel_map(MODULE, 0x1000, "/lib/modules/wheel.ko")
    if has_id:
        recording.add_build_id(KERNEL_PATH, b"k" * 20, Mode.KERNEL)
    recording.sample(PID, kernel=[MODULE + 4, start + 0x110])
    source = Input(recording.write(tmp_path / "perf.data"))
    source.path.chmod(0o600)
    source.run("archive", "-o", store, "--kallsyms", tmp_path / "kallsyms")
    assert source.folded("--symbol-dir", store) == {"app;schedule;turn": 1}
    for path in files_in(store):
        text, mode = (store / path).read_text(), stat.S_IMODE((store / path).stat().st_mode)
        assert mode == 0o600 or (f"{start:x}" not in text and f"{MODULE:x}" not in text)
        assert "other" not in text


def test_the_names_in_a_store_never_change(tmp_path):
    recording = app()
    recording.mmap(PID, 0x70000, 0x1000, "//anon")
    recording.sample(PID, [0x70004])
    (tmp_path / f"perf-{PID}.map").write_text("70000 100 jitted\n")
    Input(recording.write(tmp_path / "perf.data")).run(
        "archive", "-o", tmp_path / "store", "--symbol-dir", tmp_path
    )
    assert files_in(tmp_path / "store") == {
        Path("recordings/3b90cde88bea277e/7c0ed0eb64b5d4d2.symbols")
    }


def test_a_store_that_cannot_be_written(dwarf_recording, tmp_path):
    perfmill("archive", dwarf_recording.path, status=2)
    (tmp_path / ".build-id").touch()
    assert str(tmp_path / ".build-id") in dwarf_recording.error("archive", "-o", tmp_path)
    assert "directory" in dwarf_recording.error("archive", "-o", tmp_path / ".build-id")
