"""Measures the page: its size, and the time to write it, draw it and answer each action.

    python3 -m bench.page [--only WORKLOAD...]

Each figure is a median, and each run a new Chromium without a GPU. "Elapsed" runs from the input
event to the end of the next frame. "CPU" changes less under load: it is the page's main thread or,
for the first draw, its whole process.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from .markdown import print_table
from .project import PERFMILL, ROOT, Command, prepare
from .workloads import WORKLOADS, argument_parser

MOST_MEGABYTES = 10
DRAW_TARGET_MS = 1000
ACTION_TARGET_MS = 100

Timings = dict[str, dict[str, float]]


def write(recording: Path, page: Path) -> float:
    start = time.perf_counter()
    subprocess.run([PERFMILL, "convert", "-q", recording, "-o", page], check=True)
    return time.perf_counter() - start


def use(page: Path) -> Timings:
    command: Command = ["node", ROOT / "bench" / "page.js", page]
    environment = {**os.environ, "CHROMIUM": shutil.which("chromium") or "chromium"}
    timings: Timings = json.loads(subprocess.check_output(command, env=environment))
    return timings


def verdict(figure: float, target: float) -> str:
    return "met" if figure < target else "MISSED"


def action_row(action: str, runs: list[Timings]) -> dict[str, str]:
    elapsed, cpu = (
        statistics.median(run[action][key] for run in runs) for key in ("elapsed", "cpu")
    )
    target = DRAW_TARGET_MS if action == "first draw" else ACTION_TARGET_MS
    return {
        "action": action,
        "elapsed": f"{elapsed:.0f} ms",
        "CPU": f"{cpu:.0f} ms",
        "target": f"{target} ms, {verdict(elapsed, target)}",
    }


def report(recording: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        seconds = statistics.median(write(recording, page) for _ in range(repeats))
        megabytes = page.stat().st_size / 1e6
        runs = [use(page) for _ in range(repeats)]
    print(
        f"{recording.name}: written in {seconds:.2f} s, {megabytes:.1f} MB "
        f"({MOST_MEGABYTES} MB, {verdict(megabytes, MOST_MEGABYTES)})\n"
    )
    print_table([action_row(action, runs) for action in runs[0]])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.set_defaults(only=["system"])
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    prepare("viewers")
    for name in arguments.only:
        report(WORKLOADS[name].recording(arguments.recordings), arguments.repeats)


if __name__ == "__main__":
    main()
