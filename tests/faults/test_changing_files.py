"""Files that change while they are read, that are damaged, or that are no files at all."""

import gzip
import os
import random
import subprocess

import pytest
from support import live
from support.environment import tool
from support.pprof_builder import APP, encode, named
from support.recording import Zstd
from support.scenes import PID, A, B, add_filler, app, sample_in

from .commands import PRINTERS, WRITERS, assert_fails, run

CHANGED = "changed while it was read"
FOLD = "perfmill convert input -q -j 2 -f folded --weight samples -o -"


def long_recording():
    recording = app()
    recording.sample(PID, [A])
    add_filler(recording, 1)
    recording.sample(PID, [B])
    return recording


LINES = b"".join(b"app;%s 1\n" % random.Random(n).randbytes(50).hex().encode() for n in range(6000))
INPUTS = {
    "file": lambda: long_recording().as_file(),
    "saved-pipe": lambda: long_recording().as_pipe(),
    "folded": lambda: LINES,
    "gzip": lambda: gzip.compress(LINES, 1),
    "pprof": lambda: encode(named(["x" * 200000])),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_an_input_that_shrinks_is_an_error(tmp_path, meddling, kind):
    (tmp_path / "input").write_bytes(INPUTS[kind]())
    environment = meddling("read", "*/input", "truncate -s 100000 input")
    assert_fails(run(FOLD, tmp_path, env=environment), f"input: {CHANGED}")


@pytest.mark.parametrize("kind", INPUTS)
def test_an_input_that_grows_is_read_as_it_was(tmp_path, meddling, kind):
    (tmp_path / "input").write_bytes(INPUTS[kind]())
    expected = run(FOLD, tmp_path)
    environment = meddling("read", "*/input", "echo 'app;more 1' >>input")
    assert run(FOLD, tmp_path, env=environment) == expected and expected[0] == 0
    assert (tmp_path / "input").read_bytes().endswith(b"more 1\n")


@pytest.mark.parametrize("command", ["top input", "sql input SELECT*FROM(samples)"])
def test_a_database_that_shrinks_is_an_error(folder, meddling, command):
    run(WRITERS["sqlite"].format("input"), folder)
    environment = meddling("read", "*/input", "truncate -s 8192 input")
    assert_fails(run(f"perfmill {command}", folder, env=environment), "input: ")


@pytest.mark.parametrize("change", ["truncate -s 0 puzzles", "echo >>puzzles"])
@pytest.mark.parametrize(
    "command",
    [PRINTERS["top"], WRITERS["fdo-llvm"], WRITERS["create_gcov"]],
    ids=["top", "fdo", "create_gcov"],
)
def test_a_binary_that_is_rewritten_is_an_error(folder, meddling, command, change):
    outcome = run(command.format("new"), folder, env=meddling("map", "*/puzzles", change))
    assert_fails(outcome, f"puzzles: {CHANGED}")
    assert not (folder / "new").exists()


def test_one_that_a_worker_reads_too(tmp_path, meddling):
    library = live.build("one_function.c", tmp_path / "0.so", "-shared", "-DNAME=f")
    recording, content = app(), library.read_bytes()
    for number in range(1, 9):
        (tmp_path / f"{number}.so").write_bytes(content)
        path, start = str(tmp_path / f"{number}.so"), number << 20
        recording.mmap(PID, start, 0x10000, path, build_id=bytes.fromhex(live.build_id_of(library)))
        recording.sample(PID, [start + live.address_of(library, "f")])
    recording.write(tmp_path / "input")
    environment = meddling("map", "*/5.so", "truncate -s 0 *.so")
    assert_fails(run(FOLD, tmp_path, env=environment), f".so: {CHANGED}")


def test_a_binary_that_is_replaced_is_read_as_it_was(folder, meddling):
    expected = run(PRINTERS["folded"], folder)
    environment = meddling("map", "*/puzzles", "echo >other; mv other puzzles")
    assert run(PRINTERS["folded"], folder, env=environment) == expected
    assert (folder / "puzzles").read_text() == "\n"


@pytest.mark.parametrize("damaged", ["puzzles", "puzzles.debug"])
def test_a_damaged_binary_or_debug_file_only_costs_detail(folder, damaged):
    if damaged != "puzzles":
        for options in (
            ["--only-keep-debug", "--compress-debug-sections", "puzzles", damaged],
            ["--strip-all", f"--add-gnu-debuglink={damaged}", "puzzles"],
        ):
            subprocess.run([tool("objcopy"), *options], cwd=folder, check=True)

    def total():
        status, stacks, said = run(PRINTERS["folded"], folder)
        assert status == 0, said
        return sum(int(line.rsplit(b" ", 1)[1]) for line in stacks.splitlines())

    intact, expected = (folder / damaged).read_bytes(), total()
    for place in range(0, len(intact), len(intact) // 10):
        for content in intact[:place], intact[:place] + b"\xff" * 64 + intact[place:][64:]:
            (folder / damaged).write_bytes(content)
            assert total() == expected


class Trap:
    """A FIFO whose writer waits for a reader, and so tells whether anybody opened it."""

    def __init__(self, path):
        os.mkfifo(path)
        self.writer = subprocess.Popen(["sh", "-c", 'echo >"$0"', path])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        is_waiting = self.writer.poll() is None
        self.writer.kill()
        self.writer.wait()
        assert is_waiting


@pytest.mark.parametrize("name", ["code", f"jit-{PID}.dump", f"perf-{PID}.map"])
def test_a_recording_or_its_database_names_a_fifo_or_a_device(tmp_path, name):
    recording = app()
    for start, path in (0x50000, tmp_path / name), (0x60000, "/dev/zero"), (0x70000, "//anon"):
        recording.mmap(PID, start, 0x1000, str(path))
        recording.sample(PID, [start])
    recording.write(tmp_path / "input")
    with Trap(tmp_path / name):
        for command in "convert input -o a.db", "archive input -o store", "top a.db":
            assert run(f"perfmill {command} --symbol-dir .", tmp_path)[0] == 0


def test_a_pprof_file_names_a_fifo(tmp_path):
    profile = encode(named(["f"]))
    (tmp_path / "input").write_bytes(profile.replace(APP.path.encode(), b"././code"))
    with Trap(tmp_path / "code"), Trap(tmp_path / "a.c"):
        assert b"f" in run("perfmill annotate input f", tmp_path)[1]


@pytest.mark.parametrize("name", ["library.so-one_function.dwo", "library.so.dwp", "linked.debug"])
def test_debug_info_names_a_fifo(tmp_path, name):
    library = live.build(
        "one_function.c", tmp_path / "library.so", "-shared", "-gsplit-dwarf", "-DNAME=f"
    )
    recording = sample_in(library, "f", build_id=bytes.fromhex(live.build_id_of(library)))
    recording.write(tmp_path / "input")
    if name == "linked.debug":
        (tmp_path / name).touch()
        link = ["--strip-debug", f"--add-gnu-debuglink={tmp_path / name}", library]
        subprocess.run([tool("objcopy"), *link], check=True)
    if name != "library.so.dwp":
        (tmp_path / name).unlink()
    with Trap(tmp_path / name):
        assert run(FOLD, tmp_path)[:2] == (0, b"app;f 1\n")


@pytest.mark.parametrize("zstd", [None, Zstd()], ids=["plain", "zstd"])
@pytest.mark.parametrize("command", ["slice", "fdo-builds", "sqlite"])
def test_a_cut_recording_gives_a_result_or_one_line(tmp_path, command, zstd):
    recording = app()
    recording.sample(PID, [A])
    whole = recording.as_file(zstd)
    words = {**WRITERS, "fdo-builds": "perfmill fdo perf.data --by-build-id -o {}"}[command]
    for size in range(4, len(whole), len(whole) // 8):
        (tmp_path / "perf.data").write_bytes(whole[:size])
        outcome = run(words.format(size), tmp_path)
        assert (tmp_path / str(size)).exists() == (outcome[0] == 0)
        if outcome[0]:
            assert_fails(outcome, "perf.data: ")
