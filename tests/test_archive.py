"""perfmill archive, and reading its store with --symbol-dir."""

import gzip
import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
from support import live
from support.command import folded, perfmill
from support.environment import tool
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import Mode
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID, app, sample_in
from support.slices import cut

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
    part = cut(source, tmp_path / "part.data", "--time", "50%,")
    assert part.folded("--symbol-dir", store) == moved.folded(
        "--symbol-dir", store, "--time", "50%,"
    )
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
        f"{start + 0x1000:x} T _etext\n{MODULE:x} t turn\t[wheel]\n"
        f"{MODULE + 0x2000:x} t idle\t[other]\n"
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


def test_slices_and_copies_of_stores_keep_what_has_no_build_id(in_each_container, tmp_path):
    library = live.build("one_function.c", tmp_path / "lib.so", "-shared", "-DNAME=native")
    recording = sample_in(library, "native", "/opt/lib.so")
    recording.mmap(PID, 0x70000, 0x1000, "//anon")
    recording.sample(PID, [0x70004], time=10**12)
    (tmp_path / f"perf-{PID}.map").write_text("70000 100 jitted\n")
    source, first, second = in_each_container(recording), tmp_path / "first", tmp_path / "second"
    source.run("archive", "-o", first, "--symbol-dir", tmp_path)
    source.run("archive", "-o", second, "--symbol-dir", first)
    assert source.folded("--symbol-dir", second) == {"app;native": 1, "app;jitted": 1}
    part = cut(source, tmp_path / "part", "--time", "50%,")
    assert cut(part, tmp_path / "again").folded("--symbol-dir", second) == {"app;jitted": 1}


def test_a_package_is_stored_whether_or_not_this_libdw_reads_it(tmp_path):
    binary = live.build(
        "one_function.c", tmp_path / "lib.so", "-shared", "-DNAME=f", "-gdwarf-4", "-gsplit-dwarf"
    )
    output_of(tool("dwp"), "-e", binary, "-o", f"{binary}.dwp")
    for part in tmp_path.glob("*.dwo"):
        part.unlink()
    source = Input(sample_in(binary, "f", "/opt/lib.so").write(tmp_path / "perf.data"))
    source.run("archive", "-o", tmp_path / "store", "--symbol-dir", tmp_path)
    assert "elf.dwp" in {path.name for path in files_in(tmp_path / "store")}


@pytest.mark.parametrize(
    "folder_mode, file_mode, expected",
    [(0o755, 0o644, 0o644), (0o755, 0o600, 0o600), (0o750, 0o644, 0o640), (0o700, 0o644, 0o600)],
)
def test_a_copy_is_as_private_as_its_original(tmp_path, folder_mode, file_mode, expected):
    recording = app(kernel=False)
    recording.kernel_map(KERNEL_START, KERNEL_SIZE, KERNEL_PATH + "_text", KERNEL_START)
    recording.add_build_id(KERNEL_PATH, b"k" * 20, Mode.KERNEL)
    recording.mmap(PID, 0x70000, 0x1000, "//anon")
    recording.sample(PID, [0x70004], kernel=[KERNEL_START + 4])
    with tempfile.TemporaryDirectory(dir="/tmp") as outer:  # pytest's own is private
        (inner := Path(outer, "inner")).mkdir(0o755)
        library = live.build("one_function.c", inner / "lib.so", "-shared", "-DNAME=f")
        (inner / f"perf-{PID}.map").write_text("70000 100 jitted\n")
        (inner / "kallsyms").write_text(f"{KERNEL_START:x} T _text\n")
        for path in inner.iterdir():
            path.chmod(file_mode)
        os.chmod(outer, folder_mode)
        for built in recording, sample_in(library, "f", "/opt/lib.so"):
            Input(built.write(tmp_path / "perf.data")).run(
                "archive",
                "-o",
                tmp_path / "store",
                "--symbol-dir",
                inner,
                "--kallsyms",
                inner / "kallsyms",
            )
    (tmp_path / "umask").touch()
    expected &= (tmp_path / "umask").stat().st_mode
    copies = [path for path in files_in(tmp_path / "store") if path.suffix != ".id"]
    assert [stat.S_IMODE((tmp_path / "store" / path).stat().st_mode) for path in copies] == [
        expected
    ] * 3


def test_the_running_kernels_symbols_are_public_though_perfs_cache_is_not(tmp_path):
    recording = app(kernel=False)
    recording.set_this_machine()
    recording.kernel_map(KERNEL_START, KERNEL_SIZE, KERNEL_PATH + "_text", KERNEL_START)
    notes = Path("/sys/kernel/notes").read_bytes()
    build_id = notes.partition(b"\x14\0\0\0\3\0\0\0GNU\0")[2][:20]
    if not build_id:
        pytest.skip("this kernel has no build id")
    recording.add_build_id(KERNEL_PATH, build_id, Mode.KERNEL)
    recording.sample(PID, kernel=[KERNEL_START + 4])
    entry = Path(".build-id", build_id[:1].hex(), build_id[1:].hex(), "kallsyms")
    (cached := tmp_path / "cache" / entry).parent.mkdir(0o700, parents=True)
    cached.write_text(f"{KERNEL_START:x} T _text\n")
    source = Input(recording.write(tmp_path / "perf.data"))
    source.run("archive", "-o", tmp_path / "store", "--buildid-dir", tmp_path / "cache")
    assert (tmp_path / "store" / entry).stat().st_mode == cached.stat().st_mode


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
