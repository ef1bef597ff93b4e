"""Makes the pages that tests/browser/page*.test.js use in Chromium."""

import pytest
from support import pprof_builder
from support.browser import run_in_browser
from support.command import perfmill
from support.pprof import ValueType
from support.scenes import app
from support.scheduler import MS, Scheduler

pytestmark = pytest.mark.browser

STEP_NS = 10**7
MARKUP = "</script><img src=x onerror=alert(1)>\x1b[31m"


def script_text(*stretches):
    """A stretch is ("comm pid/tid", first second, last second, "root;...;leaf"[, event])."""
    samples = []
    for thread, start, end, stack, *event in stretches:
        frames = "".join(f"\t1000 {name} (/opt/app)\n" for name in reversed(stack.split(";")))
        for time in range(round(start * 1e9), round(end * 1e9), STEP_NS):
            weight = f"7 {event[0]}" if event else f"{STEP_NS} cpu-clock"
            samples.append((time, f"{thread} {100 + time / 1e9:.6f}: {weight}:\n{frames}\n"))
    return "".join(text for _, text in sorted(samples))


def heap(*stacks):
    """A stack is (frames, objects allocated, bytes in use)."""
    types = [ValueType("alloc_objects", "count"), ValueType("inuse_space", "bytes")]
    profile = pprof_builder.named(*(frames for frames, *_ in stacks), types=types)
    profile.samples = [
        sample._replace(values=values) for sample, (_, *values) in zip(profile.samples, stacks)
    ]
    return pprof_builder.encode(profile)


@pytest.fixture
def make_page(tmp_path):
    def make(name, content, *options):
        content = content.encode() if isinstance(content, str) else content
        perfmill("convert", "-", "-o", tmp_path / f"{name}.html", *options, input=content)

    return make


def test_views_and_selections(make_page, tmp_path):
    server = script_text(
        ("server 1/1", 0, 4, "main;parse;scan"),
        ("server 1/1", 4, 10, "main;render;render;draw"),
        ("worker 2/2", 0, 3, "work;scan"),
        ("worker 2/3", 9, 10, "work;hash"),
        ("server 1/1", 5, 5.03, "main;touch", "page-faults"),
    )
    make_page("server", server)
    run_in_browser("page.test.js", tmp_path)


def test_each_kind_of_profile(make_page, tmp_path, dwarf_recording):
    make_page("heap", heap((["main", "grow+copy"], 2, 3 << 20), (["main", "log"], 500, 1 << 20)))
    make_page("signed", heap((["main", "grow"], 0, 3072), (["main", "shrink"], 0, -1024)))
    make_page("empty", app().as_pipe())
    make_page("deep", ";".join(f"f{i % 1000}" for i in range(20000)) + ";leaf 5\n")
    threads = ((f"t{i % 2} 1/{i}", i / 100, (i + 1) / 100, f"main;f{i}") for i in range(1, 3001))
    make_page("threads", script_text(*threads))
    marked = script_text((f"{MARKUP} 1/1", 0, 1, MARKUP), ("__proto__ 2/2", 0, 0.5, "constructor"))
    make_page("markup", marked, "--title", MARKUP)
    counted = ("--weight", "samples")
    dwarf_recording.run("convert", *counted, "--source", "-o", tmp_path / "source.html")
    (tmp_path / "top.json").write_bytes(dwarf_recording.run("top", *counted, "--json").stdout)

    (tmp_path / "base.folded").write_text("a;main;grows 100\na;main;same 100\na;main;goes 200\n")
    (tmp_path / "new.folded").write_text("a;main;grows 400\na;main;same 100\n")
    perfmill(
        "diff", "--base", "base.folded", "--new", "new.folded", "-o", "diff.html", cwd=tmp_path
    )

    scheduler = Scheduler()
    scheduler.run(100)
    scheduler.block(900 * MS, 1)
    scheduler.run(1)
    make_page("wall", scheduler.exit().recording.as_file(), "--wall")
    run_in_browser("page_inputs.test.js", tmp_path)
