"""Build ids in the recording, and the places where they lead to a binary."""

import os
import shutil
from pathlib import Path

import pytest
from support import live
from support.environment import tool
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import BIG, LITTLE, Mode
from support.scenes import KERNEL_PATH, MAP_SIZE, MAPS, PID, A, B, C, K, app, sample_in

ID, OTHER_ID = bytes(range(1, 21)), bytes(range(101, 121))
SHORT_ID = ID[:16]
NAMED, NAMELESS = {"app;grind": 1}, {"app;[libmill.so]": 1}


def build_library(folder, build_id):
    flags = ["-shared", "-DNAME=grind", f"-Wl,--build-id=0x{build_id.hex()}"]
    return live.build("one_function.c", folder / "libmill.so", *flags)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"), ID)


def sample_in_absent_copy(library):
    return sample_in(library, "grind", "/opt/lib/libmill.so", build_id=ID)


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("gap", [0, 36], ids=["dense", "gaps-of-perf-6.12"])
def test_the_table(in_each_container, order, gap):
    recording = app(order=order)
    recording.build_id_gap = gap
    recording.add_build_id(KERNEL_PATH, OTHER_ID, Mode.KERNEL)
    recording.add_build_id("/opt/a", ID, sized=False)
    recording.add_build_id("/opt/b", SHORT_ID)
    recording.sample(PID, [A, B, C], [K])
    objects = in_each_container(recording).objects()
    found = {path: bytes.fromhex(entry["build_id"]) for path, entry in objects.items()}
    assert found == {KERNEL_PATH: OTHER_ID, "/opt/a": ID, "/opt/b": SHORT_ID, "/opt/c": b""}


def test_the_kernels_id_may_be_listed_under_its_image(stored):
    recording = app()
    recording.add_build_id("/boot/vmlinux-0.0.0", ID, Mode.KERNEL)
    recording.sample(PID, kernel=[K])
    assert [entry["build_id"] for entry in stored(recording).info()["objects"]] == [ID.hex()]


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_a_maps_own_id_wins_and_one_path_can_have_two(in_each_container, order):
    recording = app(order=order)
    recording.add_build_id("/opt/new", ID)
    for build_id in (SHORT_ID, OTHER_ID, OTHER_ID):
        recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/new", build_id=build_id)
        recording.sample(PID, [A])
    objects = in_each_container(recording).info()["objects"]
    samples = {entry["build_id"]: entry["samples"] for entry in objects}
    assert samples == {SHORT_ID.hex(): 1, OTHER_ID.hex(): 2}


@pytest.mark.parametrize(
    "build_id, stacks, status", [(ID, NAMED, "ok"), (OTHER_ID, NAMELESS, "mismatch")]
)
def test_a_file_is_used_only_with_the_recorded_id(
    in_each_container, library, build_id, stacks, status
):
    recording = sample_in(library, "grind")
    recording.add_build_id(str(library), build_id)
    source = in_each_container(recording)
    assert source.folded() == stacks
    assert source.objects()[str(library)]["status"] == status


def test_a_short_id_matches_its_zero_padded_entry(stored, tmp_path):
    library = build_library(tmp_path, SHORT_ID)
    recording = sample_in(library, "grind")
    recording.add_build_id(str(library), SHORT_ID, sized=False)
    assert stored(recording).folded() == NAMED


def test_without_an_id_only_the_recording_machines_file_is_used(stored, library):
    recording = sample_in(library, "grind", inode=library.stat().st_ino)
    assert stored(recording).folded() == NAMELESS
    recording.set_this_machine()
    assert stored(recording).folded() == NAMED


def test_a_packaged_file_outlasts_a_link_that_came_and_went(stored):
    for path in Path("/usr/lib").glob("*-linux-gnu/lib*.so.*.*"):
        status = path.lstat()
        born = int(output_of(tool("stat"), "-c", "%.9W", path).replace(".", ""))
        if path.is_file() and not path.is_symlink() and status.st_nlink == 1:
            if status.st_mtime_ns < born < status.st_ctime_ns:
                break
    else:
        pytest.skip("no library's change time is after its birth")
    recording = app()
    recording.set_this_machine()
    recording.mmap(PID, 0x70000, 0x1000, str(path), inode=status.st_ino)
    recording.sample(PID, [0x70004])
    source = stored(recording)
    os.utime(source.path, ns=(born, born))
    assert source.objects("--symbols", "names")[str(path)]["status"] != "mismatch"


def test_an_absent_file_is_missing(stored, library):
    entry = stored(sample_in_absent_copy(library)).objects()["/opt/lib/libmill.so"]
    assert (entry["status"], entry["file"], entry["samples"]) == ("missing", "", 1)


@pytest.mark.parametrize(
    "option, place",
    [
        ("--sysroot", "opt/lib/libmill.so"),
        ("--symbol-dir", "opt/lib/libmill.so"),
        ("--symbol-dir", "libmill.so"),
        ("--symbol-dir", f".build-id/01/{ID[1:].hex()}.debug"),
        ("--buildid-dir", f".build-id/01/{ID[1:].hex()}/elf"),
        ("--buildid-dir", f".build-id/01/{ID[1:].hex()}"),
    ],
)
def test_places_to_look(stored, tmp_path, library, option, place):
    copy(library, tmp_path / "root" / place)
    assert stored(sample_in_absent_copy(library)).folded(option, tmp_path / "root") == NAMED


def test_the_search_goes_on_past_a_file_with_another_id(stored, tmp_path, library):
    build_library(tmp_path, OTHER_ID)
    source = stored(sample_in_absent_copy(library))
    folders = ["--symbol-dir", tmp_path, "--symbol-dir", library.parent]
    assert source.objects(*folders)["/opt/lib/libmill.so"]["file"] == str(library)


def test_the_environment_names_the_cache(stored, tmp_path, library):
    copy(library, tmp_path / ".build-id" / "01" / ID[1:].hex() / "elf")
    source = stored(sample_in_absent_copy(library))
    assert source.folded(env={"PERF_BUILDID_DIR": str(tmp_path)}) == NAMED


def test_a_path_marked_as_deleted(stored, library):
    assert (
        stored(sample_in(library, "grind", f"{library} (deleted)", build_id=ID)).folded() == NAMED
    )


def test_a_path_that_is_a_named_pipe_is_not_opened(stored, tmp_path, library):
    os.mkfifo(tmp_path / "libmill.so")
    assert (
        stored(sample_in(library, "grind", tmp_path / "libmill.so", build_id=ID)).folded()
        == NAMELESS
    )


def test_an_unlisted_id_is_written_even_without_symbols(stored, library):
    recording = sample_in(library, "grind")
    recording.set_this_machine()
    bare = Input(stdin=stored(recording).output("pprof", "--symbols", "none"))
    assert bare.objects()[str(library)]["build_id"] == ID.hex()
    assert bare.folded() == NAMED
