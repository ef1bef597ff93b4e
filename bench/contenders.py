"""The programs that are timed, and how to count what each delivers."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple

from tests.support import pprof

from .project import BUILD, PERFMILL, Command

# A contender runs in a scratch folder. Its first run's standard output is kept there by this name.
STDOUT = "stdout"


class Delivered(NamedTuple):
    samples: int
    frames: int | None  # those in known code, over all samples, if the output tells


@dataclass(frozen=True)
class Contender:
    name: str
    command: Callable[[Path], Command]  # given the recording
    count: Callable[[Path, Path], Delivered]  # given the recording and the scratch folder


def _count_pprof(_: Path, scratch: Path) -> Delivered:
    samples = frames = 0
    for sample in pprof.decode((scratch / "out.pb.gz").read_bytes()).samples:
        samples += sample.values[0]
        frames += sample.values[0] * sum(len(at.lines) for at in sample.locations if at.mapping)
    return Delivered(samples, frames)


def _count_library(_: Path, scratch: Path) -> Delivered:
    return Delivered(int((scratch / STDOUT).read_text().split()[0]), None)


def _count_samply(_: Path, scratch: Path) -> Delivered:
    samples = frames = 0
    for thread in json.loads((scratch / "out.json").read_bytes())["threads"]:
        depths: dict[int | None, int] = {None: 0}
        table = thread["stackTable"]
        addresses = thread["frameTable"]["address"]  # -1 in unknown code and in samply's labels
        for stack, (caller, frame) in enumerate(zip(table["prefix"], table["frame"])):
            depths[stack] = depths[caller] + (addresses[frame] >= 0)
        for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"]):
            samples += weight
            frames += weight * depths[stack]
    return Delivered(samples, frames)


def _count_perf_script(_: Path, scratch: Path) -> Delivered:
    samples = frames = 0
    with open(scratch / STDOUT, "rb") as lines:
        for line in lines:
            if line.startswith(b"\t"):
                frames += not line.endswith(b" ([unknown])\n")
            else:
                samples += b" cpu-clock" in line
    return Delivered(samples, frames)


def _perfparser(recording: Path, *options: str) -> Command:
    program = next(Path("/usr/lib").glob("*/libexec/hotspot-perfparser"))
    return [program, "--input", recording, "--max-frames", "1024", *options]


def _count_perfparser(recording: Path, _: Path) -> Delivered:
    """Its output is a private binary format, so this asks for its statistics."""
    command = _perfparser(recording, "--print-stats")
    statistics = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
    return Delivered(int(re.findall(r"^samples: (\d+)", statistics, re.M)[0]), None)


def _convert(symbols: str) -> Contender:
    return Contender(
        symbols,
        lambda recording: [PERFMILL, "convert", recording, "--symbols", symbols, "-o", "out.pb.gz"],
        _count_pprof,
    )


NAMES = _convert("names")
FULL = _convert("full")
LIBRARY = Contender(
    "library", lambda recording: [BUILD / "examples/example-top", recording], _count_library
)
SAMPLY = Contender(
    "samply",
    lambda data: ["samply", "import", data, "-s", "--unstable-presymbolicate", "-o", "out.json"],
    _count_samply,
)
PERF_SCRIPT = Contender(
    "perf script",
    lambda recording: ["perf", "script", "--no-inline", "-i", recording],
    _count_perf_script,
)
PERF_SCRIPT_INLINES = Contender(
    "perf script --inline",
    lambda recording: ["perf", "script", "--inline", "-i", recording],
    _count_perf_script,
)
PERFPARSER = Contender(
    "perfparser",
    lambda recording: _perfparser(recording, "--output", "/dev/null"),
    _count_perfparser,
)
