"""Whatever stops a command, the old output stays, and nothing else is left behind."""

import os
import signal
from subprocess import PIPE

import pytest
from support.scenes import PID, A, app

from .commands import (
    FOLDER_WRITERS,
    PRINTERS,
    WRITERS,
    assert_fails,
    contents,
    finish,
    run,
    start,
)

EACH_WRITER = pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)
EACH_PRINTER = pytest.mark.parametrize("command", PRINTERS.values(), ids=PRINTERS)
SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


def killing(meddling, folder, number):
    return meddling("write", folder / "*", f"kill -{number:d} $PPID")


@EACH_WRITER
def test_a_full_disk(folder, full_disk, command):
    assert_fails(run(command.format(full_disk / "old"), folder), "old: cannot write: No space")
    assert os.listdir(full_disk) == ["old"] and (full_disk / "old").read_text() == "precious"


@EACH_WRITER
def test_a_file_size_limit(folder, command):
    before = contents(folder)
    assert_fails(run(command.format("new"), folder, [("FSIZE", 10)]), "ulimit -f")
    assert contents(folder) == before


@pytest.mark.parametrize("command", FOLDER_WRITERS.values(), ids=FOLDER_WRITERS)
def test_a_folder_that_cannot_be_filled_has_no_files(folder, command):
    before = contents(folder)
    assert_fails(run(command.format("new"), folder, [("FSIZE", 10)]), "ulimit -f")
    assert {path: data for path, data in contents(folder).items() if data is not None} == before


def test_the_empty_file_that_pprof_holds_open_stays_empty(folder):
    (folder / "held").touch()
    command = WRITERS["perf_to_profile"].format("held")
    assert_fails(run(command, folder, [("FSIZE", 10)]), "ulimit -f")
    assert (folder / "held").read_bytes() == b""


@EACH_PRINTER
def test_a_full_standard_output(folder, command):
    with open("/dev/full", "wb") as full:
        assert_fails(run(command, folder, stdout=full), "standard output: cannot write: No space")


@EACH_PRINTER
def test_a_closed_pipe_ends_it_in_silence(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert run(command, folder, stdout=pipe) == (-signal.SIGPIPE, None, [])


@pytest.mark.parametrize("name", ["top", "sqlite", "slice"])
def test_a_closed_standard_output(folder, name):
    assert_fails(run(PRINTERS[name], folder, prepare=lambda: os.close(1)), "standard output")


def test_pipes_that_do_not_block_are_waited_for(folder):
    text = b"".join(b"app;f%06d 1\n" % number for number in range(30000))

    def unblock():
        os.set_blocking(0, False)
        os.set_blocking(1, False)

    process = start("perfmill convert - -q -f folded -o -", folder, prepare=unblock, stdin=PIPE)
    assert finish(process, text) == (0, text, [])


@pytest.mark.parametrize(
    "command", [PRINTERS["sql"], PRINTERS["sqlite"], PRINTERS["slice"], "perfmill top -"]
)
def test_a_full_scratch_folder(folder, full_disk, command):
    process = start(command, folder, env={"TMPDIR": str(full_disk)}, stdin=PIPE)
    outcome = finish(process, (folder / "perf.data").read_bytes())
    assert_fails(outcome, f"{full_disk}: cannot")
    assert outcome[1] == b"" and os.listdir(full_disk) == ["old"]


@EACH_WRITER
def test_a_signal_in_the_middle_of_a_file(folder, meddling, command):
    number = (*SIGNALS, signal.SIGKILL)[list(WRITERS.values()).index(command) % 4]
    (folder / "old").write_text("precious")
    before = contents(folder)
    assert run(command.format("old"), folder, env=killing(meddling, folder, number))[0] == -number
    assert contents(folder) == before


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize(
    "command",
    [
        WRITERS["folded"].format("old"),
        WRITERS["sqlite"].format("old"),
        FOLDER_WRITERS["fdo-builds"].format("new"),
        "perfmill slice threads --time 0%,100% -o new",
    ],
    ids=["folded", "sqlite", "fdo", "slice"],
)
def test_a_signal_while_there_is_a_temporary_name(folder, meddling, command, number):
    recording = app()
    recording.sample(PID, [A])
    recording.write(folder / "threads", "directory")
    (folder / "old").write_text("precious")
    before = contents(folder)
    environment = {**killing(meddling, folder, number), "MEDDLE_NFS": "1"}
    assert run(command, folder, env=environment) == (-number, b"", [])
    assert contents(folder) == before


def test_an_ignored_signal_stays_ignored(folder, meddling):
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    command = FOLDER_WRITERS["fdo-builds"].format("new")
    environment = killing(meddling, folder, signal.SIGHUP)
    assert run(command, folder, env=environment, prepare=as_nohup)[0] == 0
    assert list(folder.glob("new/*.counts"))


@pytest.mark.parametrize("name", ["top", "annotate", "sql", "folded", "fdo-llvm"])
def test_few_descriptors_give_the_same_result_or_none(folder, name):
    expected = run(PRINTERS[name], folder)
    for limit in range(4, 8):
        outcome = run(PRINTERS[name], folder, [("NOFILE", limit)])
        if outcome != expected:
            assert_fails(outcome, "ulimit -n")
    assert outcome == expected
