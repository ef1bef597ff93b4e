"""Built inputs for the converter's rules that its own corpus does not reach."""

import subprocess

import pytest

from support import pprof
from support.environment import BUILD
from support.inputs import Input
from support.perf_event import CPU_CLOCK, Event
from support.pprof_builder import field
from support.scenes import PID, A, B, app

START, HUGE = 0x4000_0000, 0x20_0000
IP, PERIOD, CPU, READ_INFO = 1, 8, 9, 18


@pytest.fixture
def grouped(stored, tmp_path):
    """The only process's profile."""

    def convert(recording):
        stored(recording).run("convert", "--group-by-pid", "-o", tmp_path / "out.pb.gz")
        (path,) = tmp_path.glob("out.*")
        return pprof.decode(path.read_bytes())

    return convert


@pytest.mark.parametrize("name", ["//anon", "/anon_hugepage (deleted)", "/mnt/x.buildid_12ab"])
def test_text_on_huge_pages_takes_the_name_of_the_file_that_follows(stored, grouped, name):
    recording = app()
    recording.mmap(PID, START, HUGE, name, time=0)
    recording.mmap(PID, START + HUGE, HUGE, name, time=0)
    recording.mmap(PID, START + 2 * HUGE, 0x1000, "/opt/big", 2 * HUGE, time=0)
    recording.sample(PID, [START + 4])
    assert stored(recording).places() == {("app", ("/opt/big", 4)): 1}
    (place,) = grouped(recording).locations
    assert place.mapping[:4] == (START, START + 2 * HUGE + 0x1000, 0, "/opt/big")


def test_huge_pages_that_do_not_fit_the_files_offset_stay_nameless(stored):
    recording = app()
    recording.mmap(PID, START, HUGE, "/mnt/x.buildid_12ab", time=0)
    recording.mmap(PID, START + HUGE, 0x1000, "/opt/big", 0x1000, time=0)
    recording.sample(PID, [START + 4])
    assert stored(recording).folded() == {f"app;[perf-{PID}.map]": 1}


def test_a_map_of_no_length_covers_nothing_and_is_no_program(stored, grouped):
    recording = app()
    recording.mmap(PID, 0x400000, 0, "/opt/empty")
    recording.mmap(PID, A, 0, "/opt/empty")
    recording.sample(PID, [A])
    assert stored(recording).folded() == {"app;[a]": 1}
    assert [mapping.path for mapping in grouped(recording).mappings] == ["/opt/a"]


def test_a_grouped_stack_at_the_depth_limit_is_truncated(grouped):
    recording = app(Event(max_stack=3))
    recording.sample(PID, [A, A])
    recording.sample(PID, [B, B, B])
    roots = {
        sample.locations[0].path: sample.locations[-1].lines[0].function.name
        for sample in grouped(recording).samples
    }
    assert roots == {"/opt/a": "[a]", "/opt/b": "[truncated]"}


def test_a_process_that_cannot_be_written_is_one_error(stored, tmp_path):
    recording = app()
    for pid in range(100, 140):
        recording.sample(pid, [A])
        if pid >= 120:
            (tmp_path / f"out.{pid}.pb").mkdir()
    line = stored(recording).error("convert", "--group-by-pid", "-j", 4, "-o", tmp_path / "out.pb")
    assert "out.120.pb: " in line


def test_the_drop_ins_file_adds_up_with_its_recording(stored, tmp_path):
    recording = app(CPU_CLOCK, Event("idle"))
    recording.sample(PID, [A], period=1000)
    recording.lost(3, pid=PID)
    source, path = stored(recording), tmp_path / "converted"
    command = [BUILD / "compat" / "perf_to_profile", "-i", source.path, "-o", path]
    subprocess.run(command, check=True)
    assert pprof.decode(path.read_bytes(), compressed=False).default_sample_type == "idle_event"
    assert Input(path).top()["event"] == "cpu-clock"
    assert source.top(path)["unit"] == "nanoseconds"
    assert source.folded(path) == {"app;[a]": 1, "[a]": 1, "[lost]": 3}
    assert source.folded("--lost-frames")["app;[lost]"] == 3


def proto(*samples, name="cycles"):
    """A PerfDataProto. A sample is given by its fields, but for its address and thread."""
    attr = field(1, field(1, field(4, 1000)))
    events = (field(2, field(3, field(IP, A) + field(2, PID) + rest)) for rest in samples)
    return Input(stdin=attr + b"".join(events) + field(10, field(2, name.encode())))


def test_a_long_event_name_stays_whole():
    name = "cpu/" + "event=0x3c," * 20 + "/"
    assert proto(field(PERIOD, 5), name=name).totals() == [(name, 1, 5)]


@pytest.mark.parametrize("content", [b"", field(1, 9), field(3, field(2, 1))], ids=range(3))
def test_read_info_without_counts_leaves_the_period(content):
    assert proto(field(PERIOD, 5) + field(READ_INFO, content)).totals() == [("cycles", 1, 5)]


def test_an_absent_cpu_is_not_cpu_0():
    cpu_0 = bytes([CPU << 3, 0])
    source = proto(field(PERIOD, 1), field(PERIOD, 2) + cpu_0, field(PERIOD, 4) + field(CPU, 3))
    samples = source.pprof("--labels", "cpu").samples
    cpus = {sample.values[1]: sample.labels.get("cpu") for sample in samples}
    assert cpus == {1: None, 2: (0, "cpu"), 4: (3, "cpu")}
    assert source.top("--cpu", "0")["total"] == 2
