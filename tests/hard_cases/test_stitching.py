"""--stitch completes what other samples determine, marks it, and leaves the rest truncated."""

import pytest

from .case import Scene
from .catalog.unwinding import RECURSION, dump_of
from .stitch_score import CUT_DUMP, TWO_CALLERS, cut, record_whole_dumps, score

PERIOD_NS = 400_000


def record(workshop, frames):
    return record_whole_dumps(workshop, PERIOD_NS, workshop.build(TWO_CALLERS[frames]))


@pytest.fixture
def cut_scene(workshop):
    cut(record(workshop, "unequal"), workshop.recording, CUT_DUMP)
    return Scene(workshop)


def test_stack_pointers_tell_two_callers_apart(workshop):
    result = score(workshop, record(workshop, "unequal"))
    assert result.truncated > result.samples / 2
    assert result.stitched >= 0.8 * result.truncated
    assert result.wrong == 0


def test_callers_that_leave_no_trace_are_not_guessed(workshop):
    result = score(workshop, record(workshop, "equal"))
    assert result.truncated > result.samples / 2
    assert result.wrong == 0


def test_nothing_is_stitched_unless_asked(cut_scene):
    stacks = cut_scene.info()["stacks"]
    assert stacks["stitched"] == 0 < stacks["truncated"]


def test_stitched_samples_are_counted(cut_scene):
    before, after = cut_scene.info()["stacks"], cut_scene.info("--stitch")["stacks"]
    labelled = [one for one in cut_scene.profile("--stitch").samples if "stitched" in one.labels]
    assert after["complete"] == before["complete"]
    assert after["stitched"] == before["truncated"] - after["truncated"] == len(labelled) > 0
    assert b"% stitched" in cut_scene.perfmill("top", "--stitch").stderr


def test_the_label_counts_the_inferred_addresses(cut_scene):
    seen = {one.labels["thread_comm"]: one.locations[:-1] for one in cut_scene.profile().samples}
    stitched = [one for one in cut_scene.profile("--stitch").samples if "stitched" in one.labels]
    assert stitched
    for sample in stitched:
        assert sample.locations[: -sample.labels["stitched"]] == seen[sample.labels["thread_comm"]]


def test_marks_show_on_the_inferred_frames_only(cut_scene):
    def folded(*options):
        output = cut_scene.perfmill(
            "convert", "-f", "folded", "--symbols", "names", *options
        ).stdout
        stacks = (line.rpartition(" ")[0].split(";") for line in output.decode().splitlines())
        return {number: frames for number, *frames in stacks}

    plain, marked = folded(), folded("--stitch", "--marks")
    stitched = {number: frames for number, frames in marked.items() if "main_[s]" in frames}
    assert stitched
    for number, frames in stitched.items():
        root, *seen = plain[number]
        assert root == "[truncated]"
        assert frames[-len(seen) :] == seen
        assert all(frame.endswith("_[s]") for frame in frames[: -len(seen)])


@pytest.mark.threads
def test_the_result_is_the_same_for_any_number_of_threads(cut_scene):
    arguments = ("convert", "--stitch", "--symbols", "none", "-f", "pprof", "-o", "-")
    assert len({cut_scene.perfmill(*arguments, "-j", jobs).stdout for jobs in "128"}) == 1


def test_frames_that_no_sample_reaches_are_not_made_up(workshop):
    workshop.record(workshop.build(RECURSION), options=dump_of(1024))
    stacks = Scene(workshop).stacks("--stitch", "--comm", "hot")
    assert stacks and all(stack.marked_truncated for stack in stacks)
