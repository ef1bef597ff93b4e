"""The record command: with the real perf, and with a stand-in for what this machine never does."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.command import folded, info, perfmill
from support.environment import BUILD, recorder, tool, tracing_recorder
from support.scenes import PID, A, app

# Logs its arguments, refuses those that match $REFUSED, and else "records" a stored file.
FAKE_PERF = """#!/bin/sh
echo "$*" >>"$HERE/log"
case "$*" in $REFUSED) printf '%s\\n' "$REFUSAL" >&2; exit 255;; esac
while [ "$1" != -o ]; do shift; done
cp "$HERE/stored" "$2"
shift 3
exec "$@"
"""
PARANOID = (
    "Error:\nAccess to performance monitoring is limited.\nperf_event_paranoid setting is {}:"
)


class Fake:
    def __init__(self, folder):
        self.tools, self.folder = folder / "tools", folder / "work"
        self.tools.mkdir()
        self.folder.mkdir()
        (self.tools / "perf").write_text(FAKE_PERF)
        (self.tools / "perf").chmod(0o755)
        recording = app()
        recording.sample(PID, [A])
        recording.write(self.tools / "stored", "file", None)

    def record(self, *args, refused="", refusal="", **options):
        env = {"PATH": f"{self.tools}:{os.environ['PATH']}", "HERE": str(self.tools)}
        env |= {"REFUSED": refused, "REFUSAL": refusal}
        return perfmill("record", *args, env=env, cwd=self.folder, **options)

    @property
    def last(self):
        """The arguments of perf's last run."""
        return (self.tools / "log").read_text().splitlines()[-1]

    @property
    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def fake(tmp_path):
    return Fake(tmp_path)


def test_the_default_is_a_page_beside_the_recording(fake):
    done = fake.record("--", "true")
    assert fake.files == ["perf.data", "profile.html"]
    assert "wrote perf.data and profile.html" in done.stderr
    for default in "-e cpu-clock", "-F", "--call-graph dwarf,", "-k CLOCK_MONOTONIC", "--buildid":
        assert f" {default}" in fake.last


@pytest.mark.parametrize(
    "given, default",
    [
        ("-e cycles", "cpu-clock"),
        ("--event=cycles:u", "cpu-clock"),
        ("-c 1000", "-F"),
        ("-agF99", "-F"),
        ("-e sched:sched_switch", "-F"),
        ("-g", "dwarf"),
        ("--call fp", "dwarf"),
        ("--clockid boot", "MONOTONIC"),
        ("--mmap-pages 8", "-m "),
        ("--buildid-all", "-z"),
        ("-B", "--buildid"),
        ("-v", "-q"),
    ],
)
def test_a_default_gives_way(fake, given, default):
    fake.record("-o", "a.data", *given.split(), "true")
    assert f" {given} " in fake.last and default not in fake.last.replace(given, "")
    assert fake.files == ["a.data"]


def test_the_command_keeps_its_arguments_streams_and_status(fake):
    script = 'read word; echo "$word $*"; exit 7'
    done = fake.record("-oa.folded", "sh", "-c", script, "sh", "-o", "-h", input=b"hi\n", status=7)
    assert done.stdout == b"hi -o -h\n" and "sh ended with status 7" in done.stderr
    assert (fake.folder / "a.folded").read_text() == "app;[a] 1\n"


def test_no_earlier_recording_is_destroyed(fake):
    for text in "first", "second":
        (fake.folder / "a.data").write_text(text)
        fake.record("-o", "a.data", "true")
    fake.record("-o", "a.data", "true", refused="*", status=1)
    fake.record("-o", "a.data", "true", refused="*.part*", status=1)
    assert fake.files == ["a.data", "a.data.old", "a.data.old.2"]
    assert [(fake.folder / name).read_text() for name in fake.files[1:]] == ["first", "second"]


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("", 2, "nothing to record"),
        ("-F 99 --", 2, "nothing to record"),
        ("-F", 2, "needs a value"),
        ("--switch-output true", 2, "would move the recording"),
        ("-o a.xyz true", 2, "names no format"),
        ("-o perf.data -f svg true", 2, "the recording's name"),
        ("-o none/a.svg true", 1, "none/a.svg: cannot write"),
        ("-o none/a.data true", 1, "none/a.data: cannot write"),
        ("-o . -f svg true", 1, "Is a directory"),
        ("--source-dir none true", 1, "none: cannot search"),
        ("no-such-command", 1, "no such command"),
        ("./none", 1, "cannot run"),
    ],
)
def test_mistakes_are_found_before_perf_runs(fake, arguments, status, cause):
    (line,) = fake.record(*arguments.split(), status=status).stderr.splitlines()
    assert cause in line and fake.files == [] and not (fake.tools / "log").exists()


@pytest.mark.parametrize(
    "options, refusal, remedy",
    [
        ([], PARANOID.format(4), "is 4; run `sudo sysctl kernel.perf_event_paranoid=2`"),
        (["-a"], PARANOID.format(2), "kernel.perf_event_paranoid=0`"),
        (["-p", "1"], PARANOID.format(2), "another user's process"),
        ([], PARANOID.format(2), "--cap-add PERFMON"),
        ([], "Permission error mapping pages.", "ulimit -l"),
        ([], "WARNING: perf not found for\n\x1b kernel 5", "perf not found for kernel 5;"),
    ],
)
def test_a_refusal_is_explained(fake, options, refusal, remedy):
    done = fake.record(*options, "touch", "ran", refused="*", refusal=refusal, status=1)
    (line,) = done.stderr.splitlines()
    assert remedy in line and fake.files == []


def test_a_missing_perf_is_explained(tmp_path):
    done = perfmill("record", tool("true"), env={"PATH": str(tmp_path)}, cwd=tmp_path, status=1)
    assert "install linux-perf" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "refused, refusal, instead",
    [
        ("* -z *", "Error: unknown switch `z'", "--buildid-all"),
        ("*dwarf,65528*", "Permission error mapping pages.", "dwarf,32768"),
    ],
)
def test_less_is_asked_of_a_perf_that_refuses(fake, refused, refusal, instead):
    fake.record("-o", "a.data", "true", refused=refused, refusal=refusal)
    assert instead in fake.last


@pytest.mark.parametrize(
    "refused, events, warning",
    [
        ("", ["cpu-clock", "sched:sched_switch", "sched:sched_waking"], ""),
        ("*sched:*", ["cpu-clock", "context-switches"], "no waker"),
        ("*-e*-e [sc]*", ["cpu-clock"], "no stacks or wakers"),
    ],
)
def test_wall_takes_the_best_events_that_are_permitted(fake, refused, events, warning):
    # The stored recording has no switches, so only its conversion fails.
    done = fake.record("--wall", "-F", "77", "true", refused=refused, status=1)
    words = fake.last.split()
    assert [word.split("/")[0] for flag, word in zip(words, words[1:]) if flag == "-e"] == events
    assert "--switch-events" in words and "-F" not in words and "/freq=77," in fake.last
    assert warning in done.stderr and ("warning" in done.stderr) == bool(warning)


def test_a_recording_keeps_its_names_when_the_program_is_gone(call_tree, tmp_path):
    recorder()
    program = shutil.copy(call_tree, tmp_path / "program")
    env = {"PERF_BUILDID_DIR": str(tmp_path)}
    perfmill("record", "-o", "a.folded", "--", program, 100, cwd=tmp_path, env=env)
    assert ";main;" in (tmp_path / "a.folded").read_text()
    program.unlink()
    report = info(tmp_path / "perf.data", env=env)
    assert report["stacks"]["complete"] >= 0.9 * report["events"][0]["samples"] > 0
    assert any(";main;" in stack for stack in folded(tmp_path / "perf.data", env=env))


@pytest.mark.parametrize("interrupt", [os.killpg, os.kill])
def test_an_interrupt_ends_the_recording_and_it_is_converted(tmp_path, interrupt):
    recorder()
    command = [BUILD / "perfmill", "record", "-N", "-o", "a.pb.gz", "sh", "-c", "echo; exec cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        interrupt(process.pid, signal.SIGINT)
        assert process.wait(60) == 0
    assert sorted(os.listdir(tmp_path)) == ["a.pb.gz", "perf.data"]


def test_a_command_that_cannot_start_leaves_nothing(tmp_path):
    recorder()
    (tmp_path / "script").write_text("#!/no/such/interpreter\n")
    (tmp_path / "script").chmod(0o755)
    (line,) = perfmill("record", "./script", cwd=tmp_path, status=1).stderr.splitlines()
    assert "could not be started" in line and os.listdir(tmp_path) == ["script"]


def test_wall_shows_where_a_program_slept(tmp_path):
    tracing_recorder()
    perfmill("record", "--wall", "-o", "a.folded", "sleep", "0.2", cwd=tmp_path)
    rows = (line.rsplit(" ", 1) for line in (tmp_path / "a.folded").read_text().splitlines())
    assert (
        sum(int(ns) for stack, ns in rows if "[blocked]" in stack and "nanosleep" in stack) > 19e7
    )


def test_an_ordinary_user_gets_stacks(call_tree):
    recorder()
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        for program in BUILD / "perfmill", call_tree:
            shutil.copy(program, folder)
        command = ["./perfmill", "record", "-N", "-o", "a.folded", "./call_tree", "100"]
        env = {**os.environ, "HOME": name, "DEBUGINFOD_URLS": ""}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, **nobody)
        if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2 and done.returncode:
            assert b"kernel.perf_event_paranoid=2" in done.stderr
        else:
            assert ";main;" in (folder / "a.folded").read_text(), done.stderr
