"""Asks perf, llvm-symbolizer and pprof for their view. The caller supplies the program's path."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Iterable, NamedTuple

Argument = str | Path

_SAMPLE_FIELDS = "comm,pid,tid,time,period,event"
_SAMPLE = re.compile(r" *(.*?) +(-?\d+)/(-?\d+) +(\d+)\.(\d{9}): +(\d+) +(\S+): *(.*)")
_FRAME = re.compile(r"\s*([0-9a-f]+) (.*?) \(([^()]*(?: \(deleted\))?)\)")
_TOP_ROW = re.compile(r" *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \((?:partial-)?inline\))?")


class ScriptFrame(NamedTuple):
    """In a call chain, a user address is an offset in its file, and less 1 if perf unwound it."""

    address: int
    symbol: str
    path: str


class ScriptSample(NamedTuple):
    comm: str
    pid: int
    tid: int
    time: int
    period: int
    event: str
    frames: list[ScriptFrame]  # leaf first


class SourceFrame(NamedTuple):
    function: str
    file: str
    line: int


class Cost(NamedTuple):
    self: int
    total: int


def output_of(*command: Argument, stdin: str = "") -> str:
    offline = {**os.environ, "DEBUGINFOD_URLS": "", "CGO_ENABLED": "0", "GOTOOLCHAIN": "local"}
    done = subprocess.run(
        command, input=stdin, capture_output=True, errors="replace", env=offline, timeout=600
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return done.stdout


def perf_script(
    perf: Argument, recording: Path, *options: Argument, stacks: bool = True
) -> list[ScriptSample]:
    fields = _SAMPLE_FIELDS + (",ip,sym,dso" if stacks else "")
    command = ["script", "--no-inline", "--ns", "--max-stack", "1024", "-F", fields]
    samples: list[ScriptSample] = []
    for line in output_of(perf, *command, "-i", recording, *options).split("\n"):
        if head := _SAMPLE.fullmatch(line):
            comm, pid, tid, seconds, nanoseconds, period, event, line = head.groups()
            time = int(seconds + nanoseconds)
            samples.append(ScriptSample(comm, int(pid), int(tid), time, int(period), event, []))
        if not stacks:
            continue  # perf prints those of a pipe unasked
        if frame := _FRAME.fullmatch(line):
            samples[-1].frames.append(ScriptFrame(int(frame[1], 16), frame[2], frame[3]))
        elif line.strip():
            raise ValueError(f"perf script printed {line!r}")
    return samples


def inline_chains(
    symbolizer: Argument, binary: Path, addresses: Iterable[int]
) -> dict[int, list[SourceFrame]]:
    """For each ELF address its frames, innermost first, with mangled names."""
    questions = "".join(f"{address:#x}\n" for address in addresses)
    options = ["--output-style=JSON", "--inlines", "--no-demangle", f"--obj={binary}"]
    answers = map(json.loads, output_of(symbolizer, *options, stdin=questions).splitlines())
    return {
        int(answer["Address"], 16): [
            SourceFrame(frame["FunctionName"], frame["FileName"], frame["Line"])
            for frame in answer["Symbol"]
        ]
        for answer in answers
    }


def go_pprof(go: Argument, profile: Path, *options: str) -> str:
    """Counts samples, which pprof prints without rounding, and hides nothing."""
    exact = ["-symbolize=none", "-sample_index=0", "-nodefraction=0", "-nodecount=1000000"]
    return output_of(go, "tool", "pprof", *exact, *options, profile)


def pprof_top(go: Argument, profile: Path, *options: str) -> dict[str, Cost]:
    rows = map(_TOP_ROW.fullmatch, go_pprof(go, profile, "-top", *options).split("\n"))
    return {row[3]: Cost(int(row[1]), int(row[2])) for row in rows if row}
