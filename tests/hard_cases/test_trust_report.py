"""The report counts each loss, and its advice mends the largest."""

import re

import pytest

from tests.support import scenes
from tests.support.perf_event import USUAL_FIELDS, Event, Field, Flag
from tests.support.recording import Recording

from .case import PLAIN, Scene
from .catalog.unwinding import RECURSION, dump_of
from .workshop import FRAME_POINTERS, NO_CACHE

SP, IP = 7, 8  # perf's numbers for these x86 registers
DUMPING = Event(
    fields=USUAL_FIELDS | Field.REGS_USER | Field.STACK_USER,
    flags=Event.flags | Flag.EXCLUDE_CALLCHAIN_USER,
    user_registers=1 << SP | 1 << IP,
    stack_dump_size=64,
)


def report(workshop, *options):
    done = Scene(workshop).perfmill("convert", "-o", "profile.pb.gz", *options)
    return done.stderr.decode().splitlines()


def stops(workshop, *options):
    """{(reason, object): samples}"""
    listed = Scene(workshop).info(*options)["stops"]
    return {(stop["reason"], stop["object"] or None): stop["samples"] for stop in listed}


def at_inner(workshop):
    """A recording of a real binary, and the address of a function whose caller is at sp."""
    binary = workshop.build(PLAIN.using("-no-pie"))
    recording = Recording(DUMPING)
    recording.add_build_id(str(binary), bytes.fromhex(workshop.build_id(binary)))
    recording.mmap(scenes.PID, 0x400000, 0x2000, str(binary))
    return recording, int(re.search(r"(\w+) t inner", workshop.output("nm", binary))[1], 16)


def test_a_clean_recording_gets_one_line(workshop):
    workshop.record(workshop.build(PLAIN.using("-static")))
    info = Scene(workshop).info()
    (line,) = report(workshop)
    assert f"{info['events'][0]['samples']} samples, {info['lost']} lost" in line
    assert re.search(r"(99\.\d|100\.0)% of stacks complete", line)
    assert not info["advice"] and not info["warnings"]


def test_quiet_drops_the_report(workshop):
    workshop.record(workshop.build(RECURSION), options=dump_of(1024))
    assert report(workshop, "-q") == []


def test_the_advised_dump_size_completes_the_stacks(workshop):
    binary = workshop.build(RECURSION.using("-DSTEPS=10000000"))
    workshop.record(binary, options=dump_of(1024))
    headline, loss, advice = report(workshop, "--comm", "hot")
    assert " 0.0% of stacks complete" in headline
    assert "100.0% of stacks stop where the stack dump ends" in loss
    assert advice.endswith(Scene(workshop).info("--comm", "hot")["advice"])

    workshop.record(binary, options=dump_of(re.search(r"--call-graph dwarf,(\d+)", advice)[1]))
    (headline,) = report(workshop, "--comm", "hot")
    assert "100.0% of stacks complete" in headline


def test_the_advised_option_finds_a_moved_binary(workshop):
    binary = workshop.build(PLAIN)
    workshop.record(binary)
    workshop.copy_to(binary, workshop.folder / "elsewhere/program")
    binary.unlink()
    *losses, advice = report(workshop, "--comm", "hot")
    assert any(f"{binary} is missing" in line for line in losses)
    assert "--symbol-dir" in advice
    assert len(report(workshop, "--comm", "hot", "--symbol-dir", "elsewhere")) == 1


def test_the_advised_flag_gives_unwind_data(workshop):
    bare = PLAIN.using("-g0", "-fno-asynchronous-unwind-tables")
    workshop.record(binary := workshop.build(bare))
    assert list(stops(workshop, "--comm", "hot")) == [("no-unwind-data", str(binary))]

    flag = re.search(r"build program with (-f\S+)", report(workshop)[-1])[1]
    workshop.record(workshop.build(bare.using(flag)))
    assert stops(workshop, "--comm", "hot") == {}


@pytest.mark.parametrize(
    "deep_steps, remedy", [(10_000_000, "--symbol-dir"), (100_000_000, "--call-graph dwarf,")]
)
def test_both_losses_are_counted_and_the_larger_gets_the_advice(workshop, deep_steps, remedy):
    deep = workshop.build(RECURSION.using('-DPHASE="deep"', f"-DSTEPS={deep_steps}"))
    gone = workshop.build(PLAIN.using("-DSTEPS=30000000"), "gone")
    workshop.record(deep, gone, options=dump_of(1024))
    gone.unlink()

    def samples(thread):
        return Scene(workshop).info("--comm", thread)["events"][0]["samples"]

    assert stops(workshop, "--comm", "deep,hot") == {
        ("dump-too-short", None): samples("deep"),
        ("binary-missing", str(gone)): samples("hot"),
    }
    lines = report(workshop)
    assert sum("of stacks stop" in line for line in lines) == 2
    assert remedy in lines[-1]


def test_a_chain_at_the_kernels_limit_is_truncated(workshop):
    binary = workshop.build(RECURSION.using("-O0"))
    workshop.record(binary, options=("--call-graph", "fp,20", *NO_CACHE))
    assert list(stops(workshop, "--comm", "hot")) == [("depth-limit", None)]
    assert "perf_event_max_stack" in report(workshop)[-1]


def test_frame_pointer_chains_are_not_vouched_for(workshop):
    workshop.record(workshop.build(PLAIN), options=FRAME_POINTERS + NO_CACHE)
    info = Scene(workshop).info("--comm", "hot")
    assert info["unverified"] == info["stacks"]["complete"] > 0


def test_an_empty_dump_and_a_bad_address_are_told_apart(workshop):
    recording, inner = at_inner(workshop)
    sample = {"ip": inner, "registers": [0x7FFF_0000, inner], "stack": recording.words(0x1234) * 8}
    for valid_stack in (0, 0, 64):
        recording.sample(scenes.PID, **sample, valid_stack=valid_stack)
    recording.write(workshop.recording)
    assert stops(workshop) == {("no-dump", None): 2, ("bad-address", None): 1}


def test_dumps_of_an_unknown_cpu_are_not_unwound(workshop):
    recording, inner = at_inner(workshop)
    recording.set_machine("board.invalid", "6.1.0", "sparc64")
    recording.sample(scenes.PID, ip=inner, registers=[0x7FFF_0000, inner], stack=bytes(64))
    recording.write(workshop.recording)
    assert stops(workshop) == {("unknown-cpu", None): 1}
    assert "perf record -g" in report(workshop)[-1]


@pytest.mark.parametrize(
    "lost, throttled, remedy", [(50, 20, "perf record -m"), (20, 50, "perf record -F")]
)
def test_lost_and_throttled_samples(workshop, lost, throttled, remedy):
    recording = scenes.app()
    recording.sample(scenes.PID, [scenes.A])
    recording.lost(lost)
    for _ in range(throttled):
        recording.throttle()
    recording.write(workshop.recording)
    lines = report(workshop)
    assert f"{lost} lost, throttled {throttled} times" in lines[0]
    assert remedy in lines[-1]
