"""The output is the same, byte for byte, for any number of workers."""

import pytest
from support import live
from support.task_model import History

pytestmark = pytest.mark.threads

COMMANDS = (
    "convert -f pprof -o -",
    "convert -f folded --marks",
    "convert -f script",
    "convert -f firefox -o -",
    "top --json --by thread",
    "info --json",
)
LARGE_DUMPS = (*live.CLOCK, "--call-graph", "dwarf,16384")


def assert_same_for_any_workers(source):
    for command in COMMANDS:
        runs = [source.run(*command.split(), "-j", workers) for workers in (1, 2, 8)]
        assert runs[0].stdout
        assert len({(run.stdout, run.stderr) for run in runs}) == 1, command


@pytest.fixture(scope="module")
def history():
    return History(seed=1, steps=6000, padding=2000)


def test_built(in_each_container, history):
    assert_same_for_any_workers(in_each_container(history.recording))


@pytest.mark.parametrize("mode", [(), ("-z",), ("--threads",)], ids=["plain", "zstd", "directory"])
def test_live(tmp_path, call_tree, mode):
    source = live.record(tmp_path / "perf.data", (*LARGE_DUMPS, *mode), call_tree, 80)
    assert_same_for_any_workers(source)


def test_live_through_a_pipe(call_tree):
    assert_same_for_any_workers(live.record_stream(LARGE_DUMPS, call_tree, 80))
