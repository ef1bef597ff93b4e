"""Single-steps a real program, and writes its true branches as `perf record -b` would.

    python3 -m tests.support.tracer perf.data PROGRAM [ARGUMENT...]

That needs no branch-recording hardware, and also tells how often each instruction ran.
"""

import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .perf_event import USUAL_FIELDS, Branch, Event, Field
from .recording import Recording

SOURCE = Path(__file__).resolve().parents[1] / "programs" / "single_step.c"
PID = 4242
DEPTH = 32
BRANCHES = Event(
    fields=USUAL_FIELDS & ~Field.CALLCHAIN | Field.BRANCH_STACK,
    branch_type=Branch.USER | Branch.ANY,
)

_CODE_MAP = re.compile(r"^(\w+)-(\w+) r-x. (\w+) \S+ \d+ +(\S.*)$", re.M)


class Map(NamedTuple):
    start: int
    end: int
    offset: int
    path: str


@dataclass
class Trace:
    maps: list[Map]  # the program's is first
    branches: list[tuple[int, int]]  # in order
    executed: dict[int, int]

    def executed_in(self, binary: Path) -> dict[int, int]:
        """{offset in the file: count}"""
        return {
            address - place.start + place.offset: count
            for place in self.maps
            for address, count in self.executed.items()
            if place.path == str(binary) and place.start <= address < place.end
        }

    def without_samples(self) -> Recording:
        recording = Recording(BRANCHES)
        recording.exec(PID, Path(self.maps[0].path).name[:15])
        for start, end, offset, path in self.maps:
            recording.mmap(PID, start, end - start, path, offset)
        for path in dict.fromkeys(place.path for place in self.maps if place.path[0] == "/"):
            notes = subprocess.check_output(["readelf", "-n", path], text=True)
            if found := re.search(r"Build ID: (\w+)", notes):
                recording.add_build_id(path, bytes.fromhex(found[1]))
        return recording

    def recording(self) -> Recording:
        """The stacks share their end entries, so that each range is in exactly one."""
        recording = self.without_samples()
        for first in range(0, len(self.branches) - 1, DEPTH - 1):
            stack = self.branches[slice(first, first + DEPTH)][::-1]
            recording.sample(PID, ip=stack[0][1], branches=stack)
        return recording


def build_stepper(folder: Path) -> Path:
    stepper = folder / "single_step"
    subprocess.run(["gcc", "-O1", "-Wall", "-Wextra", "-Werror", SOURCE, "-o", stepper], check=True)
    return stepper


def trace(stepper: Path, *command: str | Path) -> Trace:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([stepper, folder, *command], check=True, stdout=subprocess.DEVNULL)
        found = _CODE_MAP.findall(Path(folder, "maps").read_text())
        branches, executed = (
            [(a, b) for a, b in struct.iter_unpack("<2Q", Path(folder, name).read_bytes())]
            for name in ("branches", "executed")
        )
    maps = [Map(int(a, 16), int(b, 16), int(offset, 16), path) for a, b, offset, path in found]
    return Trace(maps, branches, dict(executed))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        trace(build_stepper(Path(scratch)), *sys.argv[2:]).recording().write(Path(sys.argv[1]))
