"""The text of `perf script` as an output."""

import gzip
import re
import subprocess
from collections import Counter

import pytest
from support.environment import tool
from support.inputs import Input
from support.perf_event import USUAL_FIELDS, Event, Field
from support.scenes import MAP_SIZE, PID, UNMAPPED, A, B, K, app

# No looser than what FlameScope, speedscope and stackcollapse-perf.pl take.
HEADING = re.compile(r"(\S.+?)\s+(\d+)/(\d+) +(?:\[(\d+)\] +)?(\d+\.\d{6}): +(\d+) (\S+): ")
FRAME = re.compile(r"\t *([0-9a-f]+) (.+) \((\S+)\)")


def samples_of(text):
    """[((comm, pid, tid, cpu, time, period, event), [(address, name, object)])]"""
    body = "".join(line for line in text.decode().splitlines(True) if not line.startswith("#"))
    *blocks, rest = body.split("\n\n")
    assert rest == ""
    return [
        (HEADING.fullmatch(first).groups(), [FRAME.fullmatch(line).groups() for line in frames])
        for first, *frames in (block.split("\n") for block in blocks)
    ]


def test_the_whole_text(stored):
    recording = app(Event(fields=USUAL_FIELDS | Field.CPU))
    recording.set_command("perf", "record")
    recording.sample(PID, [A, UNMAPPED], [K], time=12_000_345_678, cpu=3, period=250)
    lines = stored(recording).output("script").decode().split("\n")
    assert re.fullmatch(r"# captured on    : \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}", lines.pop(1))
    assert lines == [
        "# ========",
        "# hostname : nowhere.invalid",
        "# os release : 0.0.0-none",
        "# arch : x86_64",
        "# cmdline : perf record",
        "# ========",
        "#",
        "app     7/7     [003]    12.000345:        250 cycles: ",
        "\tffffffff81000100 [unknown] ([kernel.kallsyms])",
        "\t             100 [unknown] (/opt/a)",
        "\t               0 [unknown] ([unknown])",
        "",
        "",
    ]


def test_all_events_come_in_order_of_time(in_each_container):
    recording = app(Event("first"), Event("second"))
    for time, address, event in (3000, A, 0), (1000, B, 1), (2000, A, 1), (4000, B, 0):
        recording.sample(PID, [address], time=time, event=event)
    samples = samples_of(in_each_container(recording).output("script"))
    assert [(heading[4], heading[6], frames[0][2]) for heading, frames in samples] == [
        ("0.000001", "second", "/opt/b"),
        ("0.000002", "second", "/opt/a"),
        ("0.000003", "first", "/opt/a"),
        ("0.000004", "first", "/opt/b"),
    ]


def test_equal_samples_share_out_their_period(stored):
    recording = app()
    for period in 1, 2, 8:
        recording.sample(PID, [A], time=5000, period=period)
    samples = samples_of(stored(recording).output("script"))
    assert [heading[5] for heading, _ in samples] == ["3", "4", "4"]


def test_samples_without_times_are_set_apart(stored):
    recording = app(Event(fields=USUAL_FIELDS & ~Field.TIME))
    for address in A, A, B:
        recording.sample(PID, [address])
    text = stored(recording).output("script")
    assert [heading[4] for heading, _ in samples_of(text)] == ["0.001000", "0.002000", "0.003000"]
    assert b"# note : the samples have no times" in text


@pytest.mark.parametrize(
    "name, shown", [("t", "t "), (" x y", "x y"), ("# x", "? x"), ("a\nb\x9b", "a?b?")]
)
def test_awkward_names_leave_the_lines_readable(stored, name, shown):
    recording = app(Event("an event\n"))
    recording.comm(PID, name)
    recording.mmap(PID, UNMAPPED, MAP_SIZE, "/opt/c\n\nd")
    recording.sample(PID, [UNMAPPED])
    ((heading, frames),) = samples_of(stored(recording).output("script"))
    assert (heading[0], heading[6], frames[0][2]) == (shown, "an_event?", "/opt/c??d")


def test_a_name_longer_than_any_buffer(with_names, tmp_path):
    names = ["main", "x" * 300_000]
    source = with_names(names)
    source.run("convert", "-f", "script", "-o", tmp_path / "out.gz")
    text = source.output("script")
    assert [name for _, name, _ in samples_of(text)[0][1]] == names[::-1]
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == text


@pytest.mark.parametrize("name", ["out.txt", "out.script"])
def test_endings(with_names, tmp_path, name):
    source = with_names(["main"])
    source.run("convert", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes() == source.output("script")


def test_headings_are_perfs_own(dwarf_recording):
    command = [tool("perf"), "script", "-F", "+pid", "--no-inline", "-i", dwarf_recording.path]
    texts = subprocess.check_output(command), dwarf_recording.output("script")
    perfs, ours = (sorted(re.findall(rb"^\w.*", text, re.MULTILINE)) for text in texts)
    assert ours and ours == perfs


def test_stacks_are_those_of_folded(dwarf_recording):
    stacks = Counter()
    for heading, frames in samples_of(dwarf_recording.output("script")):
        names = (
            f"[{path.rpartition('/')[2].replace('[unknown]', 'unknown')}]"
            if name == "[unknown]"
            else name
            for _, name, path in reversed(frames)
        )
        stacks[";".join([heading[0], *names])] += int(heading[5])
        for (address, _, path), (callers_address, _, _) in zip(frames, frames[1:]):
            assert path != "inlined" or address == callers_address
    assert stacks == dwarf_recording.folded(weight="period")


def test_many_parts_come_out_in_order_on_any_number_of_threads(tmp_path):
    stacks = tmp_path / "stacks"
    lines = (f"app;{'f' * 200}{number:04} 1\n" for number in range(5000))
    stacks.write_text("".join(lines) + f"app;{'f' * 200}1500 30000\n")
    texts, packed = set(), set()
    for threads in 1, 4:
        texts.add(Input(stacks).output("script", "-j", threads))
        Input(stacks).run("convert", "-f", "script", "-j", threads, "-o", tmp_path / "out.gz")
        packed.add((tmp_path / "out.gz").read_bytes())
    ((text,), (gzipped,)) = texts, packed
    assert gzip.decompress(gzipped) == text
    times = re.findall(rb" (\d+)\.(\d{3})000: ", text)
    assert [int(whole + part) for whole, part in times] == list(range(1, 35001))
    assert "cannot write" in Input(stacks).error("convert", "-f", "script", "-o", "/dev/full")
