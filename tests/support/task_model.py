"""A random history of processes, played into a recording and into the plainest possible model."""

import random
from collections import Counter

from .perf_event import USUAL_FIELDS, Event, Field, Misc
from .recording import Recording
from .scenes import drain_by_cpu

PAGE = 0x1000
PAGES = range(16, 40)
TASK_IDS = range(10, 22)  # few, so that they are soon used again


class History:
    """Its stacks are what Input.places() should give for its recording."""

    def __init__(self, seed, steps, padding=0):
        self.rng = random.Random(seed)
        self.padding = bytes(padding)
        self.recording = Recording(Event(fields=USUAL_FIELDS | Field.RAW))
        self.stacks = Counter()
        self.pids = {1: 1}  # by tid
        self.names = {1: "init"}  # by tid
        self.pages = {1: {}}  # by pid and page: (path, offset), or None for data
        self.recording.comm(1, "init", time=0)

        weights = {self.sample: 50, self.mmap: 30, self.rename: 5, self.exit: 3}
        weights |= {self.fork: 4, self.start_thread: 4, self.exec: 2}
        for step in self.rng.choices(list(weights), list(weights.values()), k=steps):
            tid = self.rng.choice(list(self.pids))
            step(self.pids[tid], tid, cpu=self.rng.randrange(3))
        drain_by_cpu(self.recording, self.rng.choice([3, 30, 300]))

    def sample(self, pid, tid, cpu):
        addresses = [
            self.rng.choice(PAGES) * PAGE + self.rng.choice([0, 1, PAGE - 1])
            for _ in range(self.rng.randint(1, 4))
        ]
        self.recording.sample(pid, addresses, tid=tid, cpu=cpu, raw=self.padding)
        places = [addresses[0], *(address - 1 for address in addresses[1:])]
        self.stacks[(self.names[tid], *(self.resolve(pid, place) for place in places))] += 1

    def resolve(self, pid, address):
        page = self.pages[pid].get(address // PAGE)
        return (page[0], page[1] + address % PAGE) if page else "[unknown]"

    def mmap(self, pid, tid, cpu):
        first, count = self.rng.choice(PAGES), self.rng.randint(1, 12)
        path, offset = f"/opt/{self.rng.randrange(20)}", self.rng.randrange(8) * PAGE
        misc = Misc.MMAP_DATA if self.rng.random() < 0.1 else 0
        self.recording.mmap(pid, first * PAGE, count * PAGE, path, offset, misc=misc, cpu=cpu)
        for index in range(count):
            self.pages[pid][first + index] = None if misc else (path, offset + index * PAGE)

    def rename(self, pid, tid, cpu):
        self.names[tid] = f"name{self.rng.randrange(30)}"
        self.recording.comm(pid, self.names[tid], tid, cpu=cpu)

    def exit(self, pid, tid, cpu):
        """Changes nothing: samples can follow it."""
        self.recording.exit(pid, tid, cpu=cpu)

    def fork(self, pid, tid, cpu):
        child = self.new_task(pid, tid)
        self.pids[child], self.pages[child] = child, dict(self.pages[pid])
        self.recording.fork(pid, child, child, tid, cpu=cpu)

    def start_thread(self, pid, tid, cpu):
        thread = self.new_task(pid, tid)
        self.pids[thread] = pid
        self.recording.fork(pid, pid, thread, tid, cpu=cpu)

    def new_task(self, parent, parent_tid):
        task = self.rng.choice([free for free in TASK_IDS if free not in (parent, parent_tid)])
        self.pids = {tid: pid for tid, pid in self.pids.items() if pid != task}
        self.names[task] = self.names[parent_tid]
        return task

    def exec(self, pid, tid, cpu):
        self.pids = {other: of for other, of in self.pids.items() if of != pid or other == pid}
        self.names[pid], self.pages[pid] = f"program{self.rng.randrange(30)}", {}
        self.recording.exec(pid, self.names[pid], cpu=cpu)
