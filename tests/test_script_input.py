"""perf script text as an input."""

import gzip
import random
import subprocess
from collections import Counter

import pytest

from support import live
from support.command import folded, info, perfmill, top
from support.environment import tool

HEADER = """# ========
# captured on    : Sat Jan  2 00:00:10 2027
# hostname : box
# perf version : 6.1
# cmdline : /usr/bin/perf record -F 999 ./app
# event : name = cpu-clock, , type = 1, { sample_period, sample_freq } = 500, freq = 1, task = 1
# sample duration :   2000.000 ms
# ========
#
"""


def head(comm="app", pid=7, tid=8, cpu=1, time=5.0, period=100, event="cpu-clock"):
    return f"{comm} {pid:5}/{tid:<5} [{cpu:03}] {time:12.6f}: {period:10} {event}: "


def frame(symbol, path="/bin/app", address=0x1000):
    return f"\t{address:16x} {symbol} ({path})\n"


def sample(*frames, **fields):
    """Frames are given leaf first, as lines or as symbols."""
    lines = (each if "\n" in each else frame(each + "+0x1f") for each in frames)
    return head(**fields) + "\n" + "".join(lines) + "\n"


def stacks(text, *options, **more):
    return folded("-", *options, input=text.encode(errors="surrogateescape"), **more)


def column(text, by, *options):
    rows = top("-", "--by", by, *options, input=text.encode())["rows"]
    return {row["name"]: row["self"] for row in rows if row["self"]}


@pytest.mark.parametrize(
    "comm", ["t", "w 1 2 3", "[ET_NET 0]", "a:b", "a: b", "#1", "dd", "12", "U", "größe", "x [1]"]
)
@pytest.mark.parametrize(
    "layout",
    [
        "{comm}     8 [001]     5.000000:        100 cycles: \n\t            1000 f (/a)\n\n",
        "{comm}     8 cycles: \n\t            1000 f (/a)\n\n",
        "{comm:>16}     7/8         5.000000123: cycles:              1000 f (/a)\n",
        "{comm:>16}     8        100            401000 f\n",
    ],
)
def test_awkward_thread_names(comm, layout):
    assert column(layout.format(comm=comm) * 2, "thread", "--weight", "samples") == {comm: 2}


def test_a_thread_name_cut_in_a_character_becomes_valid():
    assert stacks(sample("f", comm="gr\udcc3")) == {"gr\ufffd;f": 1}


def test_different_functions_stay_different():
    names = {
        "(anonymous namespace)::f(int)": "(anonymous namespace)::f",
        "f(int)": "f",
        "f(int)::{lambda()#1}::operator()() const": "f(int)::{lambda()#1}::operator",
        "f<(E)0>::g(void (*)(int))": "f<(E)0>::g",
        "<[u8; 4] as a::B>::c": "<[u8: 4] as a::B>::c",
        "pkg.(*T).M": "pkg.(*T).M",
        "a::operator->()": "a::operator->",
    }
    text = "".join(map(sample, names))
    assert column(text, "function") == dict.fromkeys(names, 100)
    assert stacks(text) == {f"app;{name}": 1 for name in names.values()}


def test_rust_names_lose_their_escapes_and_hash():
    text = sample("_$LT$a..B$u20$as$u20$C$GT$::f::h0123456789abcdef") + sample("a..b$C$")
    assert set(column(text, "function")) == {"<a::B as C>::f", "a..b$C$"}


@pytest.mark.parametrize("path", ["/my dir/a b", "/a (deleted)", "/a (1)/b", "/a)b", "./a"])
def test_awkward_paths(path):
    rows = top("-", input=sample(frame("f(int)+0x1", path)).encode())["rows"]
    assert [(row["name"], row["object"]) for row in rows] == [("f(int)", path)]


def test_objects_give_marks_and_stand_in_for_names():
    text = sample(
        frame("[unknown]", "[kernel.kallsyms]"),
        frame("read", "/lib/modules/ext4.ko.zst"),
        frame("La/B;::f->La/C;::g", "/tmp/perf-7.map"),
        frame("in+0x4", "inlined", 0x20),
        frame("out+0x4", address=0x20),
        frame("[unknown]", "[unknown]"),
        frame("[truncated]", "[unknown]"),
    )
    expected = "app;[truncated];[unknown];out;in_[i];a/B:::f_[j];a/C:::g_[i];read_[k];"
    assert stacks(text, "--marks") == {expected + "[[kernel.kallsyms]]_[k]": 1}
    assert info("-", input=text.encode())["stacks"]["truncated"] == 1


def test_source_lines():
    text = sample("\t              20 in+0x4\n  a.h:2 (inlined)\n", frame("f", address=0x20))
    text = text[:-1] + "  a.c:3\n" + frame("main") + "  ??:0\n\n"
    rows = top("-", "--by", "line", input=text.encode() * 3)["rows"]
    assert {(row["file"], row["line"]) for row in rows} == {("a.h", 2), ("a.c", 3), ("", 0)}
    assert stacks(text * 3, "--marks") == {"app;main;f;in_[i]": 3}


def test_a_frame_is_not_mistaken_for_the_one_that_came_before():
    alone, outer = frame("in", "inlined", 0x20), frame("out", address=0x20)
    text = sample("f", alone, "main") + sample("f", alone, outer, "main")
    assert stacks(text, "--marks") == {"app;main;in;f": 1, "app;main;out;in_[i];f": 1}


def test_tracepoints_count_with_or_without_an_address():
    start = "             app     8 [001]     5.000000: raw_syscalls:sys_enter: NR 2 (1f, 0)"
    text = f"{start}\n{start} ffffffff81448372 enter ([kernel.kallsyms])\n"
    assert stacks(text, weight="period") == {"app;[unknown]": 1, "app;enter": 1}


def test_other_records_are_passed_over():
    others = "PERF_RECORD_FINISHED_ROUND\napp 8 5.000000: PERF_RECORD_NAMESPACES 8/8\n"
    others += "\t\t[0/net: 7/0xeffffff9,\n\t\t 4/user: 7/0xeffffffd]\n"
    done = perfmill("convert", "-", "-qf", "folded", input=(others + sample("f")).encode() * 2)
    assert (done.stdout, done.stderr) == (b"app;f 200\n", "")


def test_fields_after_the_frames_are_passed_over():
    ends = [" ilen: 3 insn: 48 89 e5\n", " ABI:2    AX:0x1 \n", "\n|2        int x;\n"]
    found = info("-", input="".join(sample("f")[:-1] + end for end in ends).encode())
    assert ([event["samples"] for event in found["events"]], found["warnings"]) == ([3], [])


SAVED = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "gzip": gzip.compress,
    "no last blank line": lambda text: text[:-1],
    "no last newline": bytes.rstrip,
    "spaces for tabs": lambda text: text.expandtabs(),
    "no blank lines": lambda text: text.replace(b"\n\n", b"\n"),
    "stripped lines": lambda text: b"\n".join(line.strip() for line in text.split(b"\n")),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_users_save_it(way):
    inlined = frame("in", "inlined", 0x20), frame("out", address=0x20)
    text = (HEADER + sample("f", *inlined, "main") + sample("g", "main", time=6)).encode()
    clean, saved = (
        perfmill("convert", "-", "-o", "-", input=each) for each in (text, SAVED[way](text))
    )
    assert (saved.stdout, saved.stderr) == (clean.stdout, clean.stderr)


def test_the_header_describes_the_recording():
    text = HEADER + sample("f", time=5) + sample("f", time=7)
    found = info("-", input=text.encode(), env={"TZ": "UTC"})
    assert (found["format"], found["hostname"], found["perf_version"]) == ("script", "box", "6.1")
    assert found["command"] == "/usr/bin/perf record -F 999 ./app"
    assert (found["start_unix_ns"], found["duration_ns"]) == (1798848008 * 10**9, 2 * 10**9)


def test_a_header_alone_is_an_error():
    assert "has no samples" in perfmill("info", "-", input=HEADER.encode(), status=1).stderr


MIXED = (
    sample("a", event="cycles:u")
    + sample("b", event="cycles:u", comm="other", pid=9, tid=10, cpu=0, time=6)
    + sample("c", event="cycles:u", tid=11, time=9)
    + sample("d", time=9)
)


def test_events_stay_apart_in_order():
    events = info("-", input=MIXED.encode())["events"]
    assert [(event["name"], event["unit"], event["period"]) for event in events] == [
        ("cycles:u", "count", 300),
        ("cpu-clock", "nanoseconds", 100),
    ]


@pytest.mark.parametrize(
    "header, names, events",
    [
        ("", "cycles:u cycles cycles:k", {"cycles:u": 2, "cycles:k": 1}),
        ("", "cycles cycles:ppp", {"cycles": 2}),
        ("", "sched sched:sched_switch", {"sched": 1, "sched:sched_switch": 1}),
        (HEADER, "cpu-clock cpu-clock:u", {"cpu-clock": 1, "cpu-clock:u": 1}),
    ],
    ids=range(4),
)
def test_one_line_samples_join_only_a_bare_name_and_one_variant(header, names, events):
    text = header + "".join(f"{head(event=name)} {frame('f')[1:]}" for name in names.split())
    found = info("-", input=text.encode())
    assert {event["name"]: event["samples"] for event in found["events"]} == events
    assert len(found["warnings"]) == len(names.split()) - len(events)


def test_an_empty_file_is_a_profile_only_if_named_as_text(tmp_path):
    for name, status in ("a.txt", 0), ("a.folded", 0), ("perf.data", 1):
        (tmp_path / name).touch()
        done = perfmill("convert", tmp_path / name, "-f", "folded", status=status)
        assert done.stdout == b"" and "is empty" in done.stderr


@pytest.mark.parametrize(
    "option, value, kept",
    [
        ("--event", "cycles", "abc"),
        ("--event", "cpu-clock", "d"),
        ("--pid", "7", "ac"),
        ("--tid", "10-11", "bc"),
        ("--cpu", "0", "b"),
        ("--comm", "other", "b"),
        ("--time", "6,9", "bc"),
        ("--time", ",+1", "ab"),
        ("--time", "20%,50%", "b"),
        ("--ignore", "^a$", "bc"),
    ],
)
def test_selection(option, value, kept):
    assert set(column(MIXED, "function", option, value)) == set(kept)


@pytest.mark.parametrize("option", ["--pid=8", "--cpu=0", "--time=1,2"])
def test_selecting_by_a_missing_field_is_refused(option):
    text = "app     8 cycles: \n" + frame("f")
    assert "cannot apply" in perfmill("top", "-", option, input=text.encode(), status=1).stderr


@pytest.mark.parametrize("chains", [True, False])
def test_many_pieces_give_one_result(tmp_path, chains):
    dice, lines, expected = random.Random(1), [], Counter()
    for number in range(20000):
        names = [f"f{dice.randrange(9)}" for _ in range(dice.randint(1, 4) if chains else 1)]
        frames = [frame(name, f"/lib{dice.randrange(number // 200 + 1)}") for name in names]
        event = f"e{dice.randrange(number // 3000 + 1)}"
        lines.append(sample(*frames, event=event) if chains else f"{head(event=event)} {frames[0]}")
        expected[";".join(["app", *reversed(names)])] += event == "e0"
    text, path = "".join(lines).encode(), tmp_path / "many.txt"
    path.write_bytes(text)
    assert folded(path) == +expected
    results = {
        perfmill("convert", source, "-j", threads, "-o", "-", input=stdin).stdout
        for source, stdin in [(path, b""), ("-", text), ("-", gzip.compress(text, 1))]
        for threads in (1, 5)
    }
    assert len(results) == 1


@pytest.fixture(scope="module", params=["chains", "no chains"])
def recorded(request, call_tree, tmp_path_factory):
    path = tmp_path_factory.mktemp("script") / "perf.data"
    options = live.FRAME_POINTERS if request.param == "chains" else live.CLOCK[:-1]
    live.record(path, (*options, "--sample-cpu", "--data"), call_tree, 40)
    return path


def script(path, options):
    command = [tool("perf"), "script", "-i", path, *options.split()]
    return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout


@pytest.mark.parametrize(
    "options",
    [
        "--header --ns",
        "-F +pid,+misc,+addr",
        "-F +srcline",
        "-F ip,sym",
        "-F comm,ip,sym,dso",
        "-F comm,tid,period,ip,sym",
        "-F period,event,ip,sym,symoff",
        "-F time,ip,sym,dso",
        "-F cpu,time,period,ip,sym",
        "--show-task-events --show-mmap-events --show-lost-events",
    ],
)
def test_the_text_of_a_recording_gives_its_totals(recorded, options):
    text = script(recorded, "--no-inline " + options)
    found, expected = info("-", input=text), info(recorded)["events"][0]
    (event,) = found["events"]
    has_period = "period" in options or "+" in options or "-F" not in options
    assert event["samples"] == expected["samples"] > 0
    assert event["period"] == expected["period" if has_period else "samples"]
    assert (event["call_graph"] == "none") == (expected["call_graph"] == "none")
    assert found["warnings"] == []

    def own(*source, **more):
        rows = top(*source, "--symbols", "names", "--weight", "samples", **more)["rows"]
        return {row["name"]: (row["self"], row["total"], row["object"]) for row in rows}

    from_text = own("-", input=text)
    for name, (self, total, path) in own(recorded).items():
        if path.endswith("call_tree") and name.isidentifier():
            assert from_text[name][:2] == (self, total)
