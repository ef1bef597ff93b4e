"""--wall: each thread's time as running, runnable or blocked."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
from support import live
from support.dialects import HiPerf
from support.environment import corpus, tracing_recorder
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import BIG, CPU_CLOCK, USUAL_FIELDS, Context, Event, Field, Kind, Pmu
from support.scheduler import CPU_WIDE, EVENTS, MS, OUT, SAMPLING, START, SWITCHING, Scheduler
from support.scenes import PID, A, B, C, app
from support.slices import between, cut


def wall(source, *options):
    return source.folded("--wall", *options, weight="period")


@pytest.mark.parametrize("switches", [True, False])
def test_every_nanosecond_is_placed(in_each_container, switches):
    scheduler = Scheduler(switches).live(1)
    assert wall(in_each_container(scheduler.recording)) == scheduler.truth


@pytest.mark.parametrize("options", [{"order": BIG}, {"tid_shift": 5000}], ids=str)
def test_another_byte_order_or_pid_namespace(stored, options):
    scheduler = Scheduler(**options).live(2)
    assert wall(stored(scheduler.recording)) == scheduler.truth


def test_switch_records_alone_give_states_without_their_stacks(stored):
    scheduler, expected = Scheduler(tracepoints=False).live(3), Counter()
    for stack, time in scheduler.truth.items():
        state = "[blocked]" if "[c]" in stack else stack.split(";")[1]
        expected[stack if state == "[running]" else f"app;{state}"] += time
    assert wall(stored(scheduler.recording)) == expected


@pytest.mark.parametrize("seed", range(6))
def test_states_add_up_to_the_lifetime_whatever_is_lost_or_out_of_order(stored, seed):
    scheduler, rng = Scheduler(switches=seed % 2).live(seed), random.Random(seed)
    records = scheduler.recording.records
    first = next(i for i, record in enumerate(records) if record.cpu is not None) + 1
    records[first:-1] = rng.sample(records[first:-1], (len(records) - first) * 3 // 4)
    assert sum(wall(stored(scheduler.recording)).values()) == scheduler.now - START


def test_a_time_range_cuts_intervals(stored):
    scheduler = Scheduler()
    scheduler.run(2)
    scheduler.block(100 * MS, MS)
    scheduler.run(2)
    source = stored(scheduler.exit().recording)
    assert wall(source, "--time", "+0.0005,+0.049") == {
        "app;[running];[a]": MS // 2,
        "app;[blocked];[c];[woken by waker]": 48 * MS,
    }
    assert wall(source, "--tid", 70, "--focus", "woken") == wall(
        source, "--focus", "/opt/c$", "--ignore", "runnable"
    )
    labels = {sample.labels.get("woken_by") for sample in source.pprof("--wall").samples}
    assert labels == {None, "waker"}


def test_running_that_no_sample_saw_gets_no_stack(stored):
    scheduler = Scheduler()
    scheduler.switch(0)
    scheduler.spend(50 * MS, "[running]")
    scheduler.recording.sample(PID, [A], tid=70, time=scheduler.now + MS, period=MS)
    scheduler.spend(MS, "[running];[a]")
    assert wall(stored(scheduler.exit().recording)) == scheduler.truth


def test_the_last_sample_stands_for_no_more_than_a_period_after_it(stored):
    scheduler = Scheduler()
    scheduler.run(1)
    scheduler.spend(MS, "[running];[a]")
    scheduler.spend(5 * MS, "[running]")
    assert wall(stored(scheduler.exit().recording)) == scheduler.truth


def test_switches_of_whole_cpus_count_from_the_first_sample(stored):
    scheduler = Scheduler()
    scheduler.recording.kernel_record(CPU_WIDE, bytes(8), OUT, PID, 9, START - 300 * MS)
    scheduler.run(3)
    stacks = wall(stored(scheduler.exit().recording))
    assert stacks == {"app;[running];[a]": 2 * MS, ":9;[blocked]": 2 * MS}


def by_state(stacks):
    totals = Counter()
    for stack, time in stacks.items():
        totals[stack.split(";")[1]] += time
    return totals


@pytest.mark.parametrize("switches", [True, False])
def test_a_slice_accounts_for_its_own_time(stored, tmp_path, switches):
    scheduler = Scheduler(switches)
    scheduler.run(20)
    scheduler.block(100 * MS, MS)
    scheduler.run(20)
    scheduler.recording.exit(PID, 71, time=START + MS)  # which then leaves its CPU for good
    scheduler.recording.sample(PID, [B], tid=71, time=START + MS + 1, event=SWITCHING, raw=bytes(4))
    source = stored(scheduler.exit().recording)
    for first, last in [(5, 10), (50, 130)]:
        times = between(START + first * MS, START + last * MS)
        part = cut(source, tmp_path / "part.data", *times)
        assert sum(wall(part).values()) == (last - first) * MS
    for last in 60, 130:
        times = between(START + 50 * MS, START + last * MS)
        part = cut(source, tmp_path / "part.data", "--wall", *times)
        assert by_state(wall(part)) == by_state(wall(source, *times))
        assert all("[c]" in stack for stack in wall(part) if "[blocked]" in stack)


def test_a_slice_of_a_thread_has_no_time_of_its_parents(stored, tmp_path):
    scheduler = Scheduler().live(5)
    scheduler.recording.fork(PID, PID, 71, parent_tid=70, time=START + MS)
    for time, misc in [(2, 0), (3, OUT)]:
        scheduler.recording.kernel_record(Kind.SWITCH, b"", misc, PID, 71, START + time * MS)
    scheduler.recording.sample(PID, [A], tid=71, time=START + 3 * MS - 1, period=MS)
    part = cut(stored(scheduler.recording), tmp_path / "part.data", "--tid", 71)
    assert wall(part) == wall(part, "--tid", 71)


def test_a_thread_that_outlasts_the_recording_waits_from_its_start_to_its_end(stored):
    recording = app(EVENTS[SAMPLING])
    for tid, time, misc in [(9, 0, 0), (PID, 30, 0), (PID, 31, OUT), (9, 100, OUT)]:
        recording.kernel_record(Kind.SWITCH, b"", misc, PID, tid, START + time * MS)
    assert wall(stored(recording), "--tid", PID) == {"app;[blocked]": 99 * MS, "app;[running]": MS}


@pytest.mark.parametrize("layout", ["plain", "raw", "raw, swapped"])
def test_perfs_off_cpu_samples(stored, layout):
    off_cpu = Event("offcpu-time", Pmu.SOFTWARE, 10, 1)
    recording = app(
        EVENTS[SAMPLING],
        off_cpu
        if layout == "plain"
        else replace(off_cpu, fields=USUAL_FIELDS & ~Field.CALLCHAIN | Field.RAW),
    )
    recording.comm(PID, "app", 70, time=0)
    for turn in (1, 2, 60):
        recording.sample(PID, [A], time=START + turn * MS, period=MS)
    for time, address, length in [(START + 50 * MS, B, 40 * MS), (2**64 - 2**32, C, 7 * MS)]:
        task = (70, PID) if "swapped" in layout else (PID, 70)
        raw = recording.pack("2i5Q", *task, length, 2, Context.USER, address, 0)
        if layout == "plain":
            recording.sample(PID, [address], tid=70, time=time, event=1, period=length)
        else:
            recording.sample(0, time=time, event=1, raw=raw)
    source = stored(recording)
    expected = {
        "app;[running];[a]": 3 * MS,
        "app;[blocked];[b]": 40 * MS,
        "app;[blocked];[c]": 7 * MS,
    }
    assert wall(source) == expected
    assert wall(source, "--tid", 70).keys() == {"app;[blocked];[b]", "app;[blocked];[c]"}
    assert "sums" in source.error("top", "--wall", "--time", "+0,+1")
    plain = source.top("--event", "offcpu-time")
    assert (plain["unit"], plain["total"]) == ("nanoseconds", 47 * MS)
    assert source.pprof().duration_nanos == 59 * MS


def test_hiperfs_mode_has_only_samples_of_switches(stored):
    recording = app(*EVENTS[:2])
    for time, event, address in [(0, 0, A), (1, 0, A), (1, 1, C), (50, 0, B), (51, 0, B)]:
        period = 1 if event else MS
        recording.sample(PID, [address], time=START + time * MS, event=event, period=period)
    assert wall(stored(recording)) == {
        "app;[running];[a]": MS,
        "app;[blocked];[c]": 48 * MS,
        "app;[running];[b]": 2 * MS,
    }


def test_hiperf_with_a_rate_skips_switches(stored):
    recording = app(*EVENTS[:2])
    recording.features[HiPerf.FILES] = recording.pack("I", 0)
    for time, event, address in [(0, 0, A), (1, 0, A), (50, 0, B), (50, 1, C), (70, 0, B)]:
        period = 3 if event else MS
        recording.sample(PID, [address], time=START + time * MS, event=event, period=period)
    source = stored(recording)
    assert "only some" in source.run("top", "--wall").stderr
    stacks = wall(source)
    assert (stacks["app;[blocked]"], by_state(stacks)["[running]"]) == (48 * MS, 3 * MS)


def test_inputs_that_cannot_tell_are_refused(stored):
    plain, sampled = app(CPU_CLOCK), app(*EVENTS)
    plain.sample(PID, [A])
    sampled.sample(PID, [A], event=SWITCHING, period=20)
    for source in stored(plain), stored(sampled), Input(stdin=b"a;b 1\n"):
        assert "perfmill record --wall" in source.error("top", "--wall")


@pytest.mark.parametrize("output", ["pprof", "script"])
def test_a_wall_profile_is_read_back(stored, output):
    scheduler = Scheduler().live(4)
    written = Input(stdin=stored(scheduler.recording).output(output, "--wall"))
    assert wall(written) == scheduler.truth


def test_real_switch_records_from_another_machine():
    source = Input(corpus("linux") / "perf.data.ctx_switch_namespaces-4.14")
    states = {stack.split(";")[1] for stack in wall(source)}
    assert states == {"[running]", "[blocked]"}


@pytest.fixture(scope="module")
def waits(tmp_path_factory):
    return live.build("waits.c", tmp_path_factory.mktemp("waits") / "waits", "-fno-ipa-cp")


TRACED = ["-e", "sched:sched_switch", "-e", "sched:sched_waking/call-graph=no/"]


@pytest.mark.threads
@pytest.mark.parametrize(
    "events",
    [[*TRACED, "--switch-events"], TRACED, ["-e", "cs/period=1/", "--switch-events"]],
    ids=["all", "tracepoints", "context-switches"],
)
def test_known_spin_sleep_and_lock_wait_times(tmp_path, waits, events):
    tracing_recorder()
    path = tmp_path / "perf.data"
    options = ["-m", "16M", "--call-graph", "dwarf,2048", "-e", "cpu-clock/freq=1999/", *events]
    truth = json.loads(output_of(*live.record_command(path, options, [waits])))
    stacks = wall(Input(path), "--stitch")

    def under(*frames):
        return sum(time for stack, time in stacks.items() if set(frames) <= set(stack.split(";")))

    assert {name: under(name) for name in truth} == pytest.approx(truth, rel=0.03)
    assert under("spin", "[blocked]") == 0
    assert under("nap", "[blocked]") >= 0.97 * 200 * MS
    if "cs/period=1/" not in events:
        assert (
            under("wait_for_lock", "[woken by holder]") == under("wait_for_lock", "[blocked]") > 0
        )

    times = {}
    for line in output_of(
        tracing_recorder(), "script", "-i", path, "--ns", "--show-task-events", "-F", "time"
    ).split("\n"):
        if "PERF_RECORD_FORK" in line or "PERF_RECORD_EXIT" in line:
            tid = int(line.split(":")[2].split(")")[0])
            times.setdefault(tid, []).append(int(line.split(":")[0].replace(".", "")))
    ((tid, (born, ended)),) = (item for item in times.items() if len(item[1]) == 2)
    assert sum(wall(Input(path), "--tid", tid).values()) == ended - born
    assert Input(path).output("pprof", "--wall", "-j", 1) == Input(path).output(
        "pprof", "--wall", "-j", 3
    )
