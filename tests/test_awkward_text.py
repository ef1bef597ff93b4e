"""Names come from the input. They stay text in every output, and never steer a terminal."""

import re

import pytest
from support.perf_event import Event, Feature
from support.scenes import MAP_SIZE, PID, UNMAPPED, A, app

CONTROL_CHARACTER = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
HOSTILE = [b"x\x1b[2J\x1b]0;y\x07", b"x\xc2\x9b2J\r\x7f", b"x\xff\xc0\x80\xed\xa0\x80", b'x"\\%s%n']


def named(thread_name):
    recording = app()
    recording.comm(PID, thread_name)
    recording.sample(PID, [A])
    return recording


@pytest.mark.parametrize(
    "name", ["t", "w 1 2 3", "[ET_NET 0]", "a:b", "#1", "a;b", "f(x)", "möl-磨", "fifteen-letters"]
)
def test_thread_names_are_kept(stored, name):
    source = stored(named(name))
    assert source.pprof().samples[0].labels == {"thread_comm": name}
    assert source.top("--by", "thread")["rows"][0]["name"] == name
    assert source.folded("--comm", name) == {name.replace(" ", "_").replace(";", ":") + ";[a]": 1}


def test_a_thread_name_cut_within_a_character(stored):
    label = stored(named("mill-磨磨".encode()[:-1])).pprof().samples[0].labels["thread_comm"]
    assert re.fullmatch("mill-磨\ufffd+", label)


def test_a_line_break_makes_no_second_line(stored):
    recording = named("a 1\nb")
    recording.mmap(PID, UNMAPPED, MAP_SIZE, "/opt/c 1\nd")
    recording.sample(PID, [UNMAPPED])
    assert stored(recording).output("folded").count(b"\n") == 2


def assert_all_outputs_are_text(source):
    """Decoding is strict in each of these views, so invalid UTF-8 raises an exception."""
    assert source.pprof().samples and source.top()["rows"] and source.info()["events"]
    for command in (
        ["info"],
        ["info", "--json"],
        ["convert", "-f", "folded"],
        ["convert", "-f", "firefox", "-o", "-"],
        *(["top", "--by", by] for by in ("function", "line", "file", "object", "thread")),
    ):
        done = source.run(*command)
        assert not CONTROL_CHARACTER.search(done.stdout.decode() + done.stderr), command
    assert not CONTROL_CHARACTER.search(source.output("script").decode().replace("\n\t", "\n"))


@pytest.mark.parametrize("text", HOSTILE)
def test_in_the_recording(stored, text):
    recording = app(Event(), Event())
    recording.set_machine(text, text, text)
    recording.set_command(text)
    for feature in (Feature.CPU_NAME, Feature.PERF_VERSION):
        recording.features[feature] = recording.string(text)
    recording.comm(PID, text)
    recording.mmap(PID, UNMAPPED, MAP_SIZE, b"/opt/" + text)
    for event in (0, 1):
        recording.rename_event(event, text)
        recording.sample(PID, [UNMAPPED], event=event)
    source = stored(recording)
    assert_all_outputs_are_text(source)
    assert not CONTROL_CHARACTER.search(source.error("top", "--event", "absent"))


@pytest.mark.parametrize("text", HOSTILE)
def test_in_a_functions_name(with_names, text):
    source = with_names([text.decode(errors="surrogateescape")])
    assert source.top()["rows"][0]["name"].startswith("x")
    assert_all_outputs_are_text(source)


def test_json_keeps_what_it_escapes(stored):
    name = '"\\\x1b\t\n'
    assert stored(named(name)).top("--by", "thread")["rows"][0]["name"] == name
