"""Which addresses, ranges and branches count, on built recordings."""

import random
from dataclasses import replace

import pytest
from support.fdo import parse_counts
from support.inputs import Input
from support.perf_event import BIG, LITTLE, Branch, Field, Mode, Read
from support.recording import Recording
from support.scenes import KERNEL_START, PID, UNMAPPED, add_filler, add_process
from support.tracer import BRANCHES

BASE, OTHER = 0x1000_0000, 0x20000
MATCH = ("--match", "/big$")
WRONG_PATH = "wrong path"


class Speculating(Recording):
    """A branch may have a third member, which marks it as on the wrong path."""

    def _branches(self, attr, branches):
        mark = 1 << (38 if self.order == BIG else 24)
        words = [word for one in branches or () for word in (*one[:2], mark * len(one[2:]))]
        return self.words(len(words) // 3, *words)


def scene(*events, order=LITTLE):
    recording = Speculating(*events or [BRANCHES], order=order)
    add_process(recording, PID, "app")
    recording.mmap(PID, BASE, 0x40_0000, "/opt/big")
    return recording


def inside(*branches):
    return [(BASE + source, BASE + target, *rest) for source, target, *rest in branches]


def counted(source, *args):
    return parse_counts(source.run("fdo", "-f", "counts", *args).stdout)


# The stack, newest first; the ranges and branches that count; what the report says was dropped.
STACKS = {
    "plain": (inside((30, 40), (10, 20)), [(20, 30)], [(30, 40), (10, 20)], "0 dropped"),
    "backward": (inside((10, 40), (50, 20)), [], [(10, 40)], "1 backward"),
    "a mebibyte": (
        inside((2**20 + 8, 4), (1, 8)),
        [(8, 2**20 + 8)],
        [(2**20 + 8, 4), (1, 8)],
        "",
    ),
    "too long": (inside((2**20 + 9, 4), (1, 8)), [], [(2**20 + 9, 4)], "1 over 1 MiB"),
    "short loop twice": (inside((4097, 1), (4097, 1)), [(1, 4097)], [(4097, 1)] * 2, ""),
    "long loop twice": (inside((4098, 1), (4098, 1)), [], [(4098, 1)], "1 duplicate entry"),
    "long loop later": (
        inside((5, 9), (4098, 1), (4098, 1)),
        [(1, 5), (1, 4098)],
        [(5, 9), (4098, 1), (4098, 1)],
        "",
    ),
    "wrong path first": (
        inside((70, 80, WRONG_PATH), (30, 40), (10, 20)),
        [(20, 30)],
        [(30, 40), (10, 20)],
        "1 wrong path",
    ),
    "wrong path between": (
        inside((70, 80), (30, 40, WRONG_PATH), (10, 20)),
        [(20, 30)],
        [(70, 80), (10, 20)],
        "1 wrong path",
    ),
    "in and out": ([(BASE + 30, OTHER), (OTHER + 5, BASE + 20)], [(20, 30)], [], "0 dropped"),
    "unmapped end": ([(UNMAPPED, BASE), (BASE + 9, BASE)], [], [], "1 unmapped end"),
    "unmapped between": (
        [*inside((70, 80)), (BASE + 30, UNMAPPED), *inside((10, 20))],
        [(20, 30)],
        [(70, 80), (10, 20)],
        "",
    ),
    "blank end": ([*inside((30, 40)), (0, 0), (0, 0)], [], [(30, 40)], "0 dropped"),
    "gap": ([*inside((30, 40)), (0, 0), *inside((10, 20))], [], [], "2 stack with a gap"),
}


@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("name", STACKS)
def test_stack(stored, name, order):
    stack, ranges, branches, dropped = STACKS[name]
    recording = scene(order=order)
    recording.sample(PID, ip=BASE + 3, branches=stack, period=1000)
    done = stored(recording).run("fdo", "-f", "counts", *MATCH)
    assert parse_counts(done.stdout) == (
        {one: ranges.count(one) for one in ranges},
        {(3,): 1},
        {one: branches.count(one) for one in branches},
    )
    assert dropped in done.stderr


def test_stack_counts_though_its_sample_is_elsewhere(in_each_container):
    recording = scene()
    recording.sample(PID, ip=OTHER, branches=inside((30, 40), (10, 20)))
    assert counted(in_each_container(recording), *MATCH)[:2] == ({(20, 30): 1}, {})


@pytest.mark.parametrize("kind", [Branch.USER | Branch.CALL_STACK, 1 << 4])
def test_calls_alone_give_no_ranges(stored, kind):
    recording = scene(replace(BRANCHES, branch_type=kind))
    recording.sample(PID, ip=BASE, branches=inside((30, 40), (10, 20)))
    done = stored(recording).run("fdo", "-f", "counts", *MATCH)
    assert parse_counts(done.stdout) == ({}, {(0,): 1}, {})
    assert "record with -b" in done.stderr


def test_processes_add_up_wherever_they_map_it(stored):
    recording = scene()
    recording.fork(PID, 8)
    recording.mmap(9, 0x7000_0000, 0x1000, "/opt/big", 0x2000)
    recording.sample(PID, ip=BASE + 0x2004)
    recording.sample(8, ip=BASE + 0x2004)
    recording.sample(9, ip=0x7000_0004)
    recording.exec(8, "other")
    recording.sample(8, ip=BASE + 0x2004)
    source = stored(recording)
    assert counted(source, *MATCH).addresses == {(0x2004,): 3}
    assert counted(source, *MATCH, "--pid", "8,9").addresses == {(0x2004,): 2}


def test_events_are_pooled_unless_one_is_picked(stored):
    recording = scene(BRANCHES, replace(BRANCHES, name="instructions", config=1))
    for event in 0, 1, 1:
        recording.sample(PID, ip=BASE, event=event)
    source = stored(recording)
    done = source.run("fdo", "-f", "counts", *MATCH)
    assert parse_counts(done.stdout).addresses == {(0,): 3}
    assert "cycles, instructions count alike" in done.stderr
    assert counted(source, *MATCH, "--event", "instructions").addresses == {(0,): 2}


def test_sample_that_reads_a_group_counts_once(stored):
    leader = replace(
        BRANCHES, fields=BRANCHES.fields | Field.READ, read_format=Read.GROUP | Read.ID
    )
    recording = scene(leader, replace(leader, name="instructions", config=1))
    recording.sample(PID, ip=BASE, counts=[10, 20])
    assert counted(stored(recording), *MATCH).addresses == {(0,): 1}


@pytest.mark.parametrize("slide", [0, 0x1E0_0000])
def test_kernel_counts_from_its_start(stored, slide):
    start = KERNEL_START + slide
    recording = scene()
    recording.kernel_map(start, 0x10000, "[kernel.kallsyms]_text", start)
    stack = [(start + 30, start + 40), (BASE, start + 20)]
    recording.sample(PID, kernel=[start + 5], branches=stack)
    recording.sample(PID, ip=start + 5, misc=Mode.GUEST_KERNEL)
    counts = counted(stored(recording), "--match", "kallsyms")
    assert counts == ({(20, 30): 1}, {(5,): 1}, {(30, 40): 1})


@pytest.mark.threads
def test_threads_do_not_matter(stored):
    choose = random.Random(1).randrange
    recording = scene()
    for _ in range(3):
        for _ in range(100):
            stack = inside(*((choose(50), choose(50)) for _ in range(8)))
            recording.sample(PID, ip=BASE + choose(50), branches=stack)
        add_filler(recording, 1)
    source = stored(recording)
    outputs = {source.run("fdo", "-f", "counts", *MATCH, "-j", n).stdout for n in (1, 2, 5)}
    assert len(outputs) == 1


def test_options_that_need_stacks_are_refused(stored):
    done = stored(scene()).run("fdo", "-f", "counts", *MATCH, "--focus", "f", status=2)
    assert done.stderr.startswith("perfmill: --focus: ")


@pytest.mark.threads
def test_boots_of_one_kernel_add_up_without_a_bad_recording(tmp_path):
    for slide in 0x20_0000, 0x2A0_0000, 0:
        start, recording = KERNEL_START + slide, scene()
        recording.kernel_map(start, 0x10000, "[kernel.kallsyms]_text", start)
        recording.add_build_id("[kernel.kallsyms]", b"k" * 20, Mode.KERNEL)
        recording.sample(PID, kernel=[start + 5], branches=[(start + 30, start + 40)])
        if not slide:
            recording.perf_record(9, recording.records[-1].data[8:48])
        recording.write(tmp_path / str(slide))
    counts = counted(Input(tmp_path), "--match", "kallsyms", "--keep-going")
    assert counts == ({}, {(5,): 2}, {(30, 40): 2})
