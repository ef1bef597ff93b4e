"""Fixtures for the end-to-end tests."""

import itertools
import os
from pathlib import Path

import pytest

# Lets pytest explain failed assertions in the support modules too. It must precede their import.
pytest.register_assert_rewrite("support")

from support import inputs, live  # noqa: E402
from support.recording import Recording  # noqa: E402
from support.tmux import pane_with, viewer  # noqa: E402, F401


@pytest.fixture
def stored(tmp_path):
    """Makes an Input of a built recording."""
    paths = (tmp_path / f"{number}.data" for number in itertools.count())
    return lambda recording, container="file": inputs.store(recording, next(paths), container)


@pytest.fixture(params=inputs.CONTAINERS)
def in_each_container(request, stored):
    """As stored, and runs the test once for each container."""
    return lambda recording: stored(recording, request.param)


@pytest.fixture
def with_names(stored):
    """Makes an Input with one sample for each stack of names, given root first, by a perf map."""
    pid = 2**22 + os.getpid()  # no real process has one as high
    perf_map = Path(f"/tmp/perf-{pid}.map")

    def make(*stacks):
        names = dict.fromkeys(name for stack in stacks for name in stack)
        starts = {name: 0x1000 + 0x10 * index for index, name in enumerate(names)}
        lines = (f"{start:x} 10 {name}\n" for name, start in starts.items())
        perf_map.write_text("".join(lines), errors="surrogateescape")
        recording = Recording()
        recording.set_this_machine()
        recording.comm(pid, "app")
        recording.mmap(pid, 0x1000, 0x10000, "//anon")
        for stack in stacks:
            recording.sample(pid, [starts[name] + 4 for name in reversed(stack)])
        return stored(recording)

    yield make
    perf_map.unlink(missing_ok=True)


@pytest.fixture(scope="session")
def call_tree(tmp_path_factory):
    """The program. It is not position-independent, so addresses and file offsets differ."""
    binary = tmp_path_factory.mktemp("program") / "call_tree"
    return live.build("call_tree.c", binary, "-fno-omit-frame-pointer", "-no-pie")


@pytest.fixture(scope="session")
def dwarf_recording(call_tree):
    return live.record(call_tree.with_name("dwarf.data"), live.DWARF, call_tree, 150)
