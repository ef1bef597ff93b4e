"""Times contenders against each other: whole new processes, with a warm page cache."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

from .contenders import STDOUT, Contender, Delivered
from .project import say

_TIMED_OUT = 124  # the exit status of timeout(1)


@dataclass
class Measurement:
    delivered: Delivered
    peak_mb: float
    runs: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.runs)


def _first_run(
    contender: Contender, recording: Path, scratch: Path, limit: int
) -> Measurement | None:
    """Warms the cache and measures all but time.

    A child's peak memory starts at its parent's, so the parent is time(1) and not this process.
    """
    command = ["timeout", str(limit), "time", "--format=%M", "--output=peak"]
    with open(scratch / STDOUT, "wb") as stdout:
        done = subprocess.run(
            [*command, *contender.command(recording)],
            cwd=scratch,
            stdout=stdout,
            stderr=subprocess.PIPE,
            errors="replace",
        )
    if done.returncode == _TIMED_OUT:
        say(f"{contender.name} did not finish within {limit} s")
        return None
    if done.returncode:
        raise SystemExit(f"{contender.name} failed on {recording}:\n{done.stderr}")
    peak_kib = int((scratch / "peak").read_text())
    measurement = Measurement(contender.count(recording, scratch), peak_kib * 1024 / 1e6)
    (scratch / STDOUT).unlink()  # before the kernel starts to write a gigabyte of it to disk
    return measurement


def _timed_run(contender: Contender, recording: Path, scratch: Path) -> float:
    command, nowhere = contender.command(recording), subprocess.DEVNULL
    start = time.perf_counter()
    subprocess.run(command, cwd=scratch, stdout=nowhere, stderr=nowhere, check=True)
    return time.perf_counter() - start


def measure(
    contenders: Iterable[Contender], recording: Path, repeats: int, limit: int
) -> dict[Contender, Measurement]:
    """They take turns, so that drift affects all alike. One that exceeds the limit is left out."""
    with tempfile.TemporaryDirectory() as folder:
        scratch, recording = Path(folder), recording.resolve()
        measurements = {
            contender: measurement
            for contender in contenders
            if (measurement := _first_run(contender, recording, scratch, limit))
        }
        for _ in range(repeats):
            for contender, measurement in measurements.items():
                measurement.runs.append(_timed_run(contender, recording, scratch))
    return measurements
