"""Times perfmill fdo against create_llvm_prof and llvm-profgen: python3 -m bench.fdo_speed

The recording has over 1 GB of branch stacks, cut at random from a single-stepped run of Lua. Prints
a Markdown table, and exits with 1 if a target is missed.
"""

import random
import re
import struct
import sys
from pathlib import Path

from tests.support import tracer
from tests.support.perf_event import Kind
from tests.support.recording import FILE_HEADER_SIZE

from . import lua
from .contenders import Contender, Delivered
from .markdown import print_table
from .project import PERFMILL, Command, prepare, say
from .timing import measure

SIZE = 2**30
SAMPLES_IN_ROUND = 500
MUST_BE_FASTER, MOST_MB = 5, 200
LIMIT = 900  # seconds for one run


def write_recording(trace: tracer.Trace, path: Path) -> None:
    """Puts the samples between the two halves of a recording that has none."""
    recording = trace.without_samples()
    empty = recording.as_file()
    start, size = struct.unpack_from("<2Q", empty, 40)
    features = int.from_bytes(empty[72:FILE_HEADER_SIZE], "little").bit_count()
    recording.sample(tracer.PID, branches=[(0, 0)] * tracer.DEPTH)
    stack_size = 24 * tracer.DEPTH
    head = bytearray(recording.records[-1].data[:-stack_size])
    round_end = recording.encode(Kind.FINISHED_ROUND, b"")
    predicted = 2
    entries = b"".join(struct.pack("<3Q", *branch, predicted) for branch in trace.branches[::-1])

    end, task, choose = start + size, (tracer.PID, tracer.PID), random.Random(1).randrange
    with open(path, "wb") as out:
        out.write(empty[:end])
        while out.tell() < SIZE:
            for _ in range(SAMPLES_IN_ROUND):
                newest = 24 * choose(len(trace.branches) - tracer.DEPTH)
                stack = entries[slice(newest, newest + stack_size)]
                recording.now += 250_000
                struct.pack_into("<8s2iQ", head, 16, stack[8:16], *task, recording.now)
                out.write(head + stack)
            out.write(round_end)
        added, tail = out.tell() - end, bytearray(empty[end:])
        for at in range(0, 16 * features, 16):
            struct.pack_into("<Q", tail, at, struct.unpack_from("<Q", tail, at)[0] + added)
        out.write(tail)
        out.seek(48)
        out.write(struct.pack("<Q", size + added))


def count_functions(_: Path, scratch: Path) -> Delivered:
    text = (scratch / "out.prof").read_bytes()
    return Delivered(len(re.findall(rb"^\S+:\d+:\d+$", text, re.M)), None)


def contender(name: str, command: Command) -> Contender:
    return Contender(name, lambda _: command, count_functions)


def main() -> int:
    parser = lua.argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="timed runs after the first")
    arguments = parser.parse_args()
    prepare("fdo")
    # Debian's create_llvm_prof cannot read DWARF 5.
    binary = lua.built(arguments.work / "lua-gcc-dwarf4", [*lua.GCC, "-gdwarf-4"])
    data = arguments.work / "branches.data"
    if not data.exists():
        trace = lua.trace(binary, 12)
        say(f"writing {data}")
        write_recording(trace, data.with_name("partial"))
        data.with_name("partial").rename(data)

    shared: Command = [f"--binary={binary}", "--format=text"]
    ours = contender("perfmill fdo", [PERFMILL, "fdo", data, "--binary", binary, "-o", "out.prof"])
    rivals = [
        contender(
            "create_llvm_prof", ["create_llvm_prof", *shared, f"--profile={data}", "--out=out.prof"]
        ),
        contender(
            "llvm-profgen", ["llvm-profgen-19", *shared, f"--perfdata={data}", "--output=out.prof"]
        ),
    ]
    results = measure([ours, *rivals], data, arguments.repeats, LIMIT)
    own = results[ours]
    print(f"{data.stat().st_size / 1e9:.2f} GB of branch stacks to an LLVM profile:\n")
    print_table(
        [
            {
                "program": each.name,
                "seconds": f"{result.seconds:.2f}",
                "times perfmill's": f"{result.seconds / own.seconds:.1f}",
                "peak MB": f"{result.peak_mb:.0f}",
                "functions": str(result.delivered.samples),
            }
            for each, result in results.items()
        ]
    )
    fastest = min(results[rival].seconds if rival in results else LIMIT for rival in rivals)
    return int(fastest < MUST_BE_FASTER * own.seconds or own.peak_mb > MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
