"""Built recordings of a thread that runs, waits and is woken."""

import random
from collections import Counter
from dataclasses import replace

from .database import tracing_data
from .perf_event import CPU_CLOCK, USUAL_FIELDS, Event, Field, Kind, Pmu
from .scenes import PID, A, B, C, add_process, app

MS = 10**6
START = 1000 * MS
WAKER = 8
OUT, PREEMPTED = 1 << 13, 1 << 14
CPU_WIDE = 15  # the type of a switch record with -a
SAMPLING, SWITCHING, WAKING = range(3)
TRACEPOINT = Event("", Pmu.TRACEPOINT, period=1, fields=USUAL_FIELDS | Field.RAW)
EVENTS = (
    replace(CPU_CLOCK, period=MS),
    replace(TRACEPOINT, name="sched:sched_switch", config=1),
    replace(TRACEPOINT, name="sched:sched_waking", config=2),
)
# Not where a real kernel has them, since they have to be looked up.
COMMON = [("u8 common_flags", 0, 1, 0), ("int common_pid", 4, 4, 1)]
FORMATS = {
    1: [*COMMON, ("long prev_state", 8, 4, 1), ("pid_t next_pid", 12, 4, 1)],
    2: [*COMMON, ("pid_t pid", 8, 4, 1)],
}


class Scheduler:
    """Records what a thread does from its fork on, and adds up the truth."""

    def __init__(self, switches=True, tracepoints=True, tid_shift=0, **options):
        self.recording = app(*EVENTS[: 3 if tracepoints else 1], **options)
        add_process(self.recording, WAKER, "waker")
        self.recording.features[1] = tracing_data(self.recording, FORMATS)
        self.switches, self.tracepoints, self.shift = switches, tracepoints, tid_shift
        self.now, self.truth, self.tid, self.where = START, Counter(), 70, ""
        self.recording.fork(PID, PID, self.tid, time=START)

    def spend(self, time, stack):
        self.truth[f"app;{stack}"] += time
        self.now += time

    def switch(self, misc):
        if self.switches:
            self.recording.kernel_record(Kind.SWITCH, b"", misc, PID, self.tid, self.now)

    def trace(self, event, pid, tid, stack, flags, *fields):
        raw = self.recording.pack(f"B3x{1 + len(fields)}i", flags, tid + self.shift, *fields)
        if self.tracepoints:
            self.recording.sample(pid, stack, tid=tid, time=self.now, event=event, raw=raw)

    def run(self, periods, address=A, name="[a]"):
        self.switch(0)
        for _ in range(periods):
            self.spend(MS, f"[running];{name}")
            self.recording.sample(PID, [address], tid=self.tid, time=self.now, period=MS)

    def be_preempted(self, time):
        self.trace(SWITCHING, PID, self.tid, [B], 0, 0x100, 0)
        self.switch(OUT | PREEMPTED)
        self.spend(time, "[runnable];[b]")

    def block(self, time, delay, in_interrupt=False):
        self.trace(SWITCHING, PID, self.tid, [C], 0, 1, 0)
        self.switch(OUT)
        self.spend(time, f"[blocked];[c];[woken by {'interrupt' if in_interrupt else 'waker'}]")
        self.trace(WAKING, WAKER, WAKER, [A], 8 * in_interrupt, self.tid + self.shift)
        self.spend(delay, "[runnable];[c]")

    def live(self, seed):
        rng = random.Random(seed)
        self.spend(rng.randint(1, MS), "[runnable]")
        for _ in range(40):
            self.run(rng.randint(1, 5), *rng.choice([(A, "[a]"), (B, "[b]")]))
            if rng.random() < 0.3:
                self.be_preempted(rng.randint(MS // 10, 3 * MS))
            else:
                self.block(rng.randint(MS // 10, 9 * MS), rng.randint(1, MS), rng.random() < 0.3)
        self.run(1)
        return self.exit()

    def exit(self):
        self.recording.exit(PID, self.tid, time=self.now)
        return self
