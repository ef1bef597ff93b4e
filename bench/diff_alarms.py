"""Counts how often diff raises a false alarm, and how often it finds a real slowdown.

The program is SQLite, linked into bench/programs/database.c. Each trial records three builds anew:
the base, an equal one at another path, and one where a function takes 10% of the total more.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .markdown import print_table
from .project import PERFMILL, Command, prepare, say
from .workloads import PROGRAMS

PLANTED = "checksum"
SLOWDOWN = 0.10
ROUNDS = 200
REGRESSION = 3  # the exit status

Report = dict[str, Any]


def build(binary: Path, rounds: int) -> Path:
    source = PROGRAMS / "database.c"
    flags = ["-O2", "-g", f"-DROUNDS={rounds}", "-l:libsqlite3.a", "-lm"]
    subprocess.run(["gcc", str(source), *flags, "-o", str(binary)], check=True)
    return binary


def record(binary: Path, run: int) -> Path:
    path = binary.with_name(f"{binary.name}.{run}.data")
    command = "perf record -q -N --no-bpf-event -e cpu-clock:u -F 4999 -o".split()
    subprocess.run([*command, str(path), str(binary)], check=True)
    return path


def diff(base: list[Path], new: list[Path]) -> Report:
    command: Command = [PERFMILL, "diff", "-q", "--json", "--fail-above", "5"]
    done = subprocess.run([*command, "--base", *base, "--new", *new], capture_output=True)
    if done.returncode not in (0, REGRESSION):
        raise SystemExit(done.stderr.decode())
    report: Report = json.loads(done.stdout)
    return report


def planted_share(report: Report, key: str) -> float:
    row = next(row for row in report["rows"] if row["name"] == PLANTED)
    return float(row[key] / report["total"]["base"])


def slow_rounds(base: Path) -> int:
    runs = [record(base, run) for run in range(10)]
    return round(ROUNDS * (1 + SLOWDOWN / planted_share(diff(runs, runs), "base")))


def trial(builds: list[Path], runs: int, in_blocks: bool) -> tuple[Report, Report]:
    """The base against the equal build, and against the slow one."""
    turns = [(binary, run) for binary in builds for run in range(runs)]
    if not in_blocks:
        turns.sort(key=lambda turn: turn[1])
    paths = {turn: record(*turn) for turn in turns}
    base, equal, slow = ([paths[binary, run] for run in range(runs)] for binary in builds)
    return diff(base, equal), diff(base, slow)


def is_alarm(report: Report) -> bool:
    """Anything significant counts, in either direction and however small."""
    return any(row["significant"] for row in [report["total"], *report["rows"]])


def is_found(report: Report) -> bool:
    return bool(report["rows"][0]["name"] == PLANTED and report["rows"][0]["significant"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--runs", type=int, default=5, help="on each side (default: 5)")
    parser.add_argument("--in-blocks", action="store_true", help="the builds do not take turns")
    options = parser.parse_args()
    prepare("build")

    with tempfile.TemporaryDirectory() as folder:
        base, same = (build(Path(folder, name), ROUNDS) for name in ("base", "equal"))
        builds = [base, same, build(Path(folder, "slow"), slow_rounds(base))]
        say(f"recording {3 * options.trials * options.runs} runs")
        trials = [trial(builds, options.runs, options.in_blocks) for _ in range(options.trials)]
    equal, slow = zip(*trials)
    alarms, found = sum(map(is_alarm, equal)), sum(map(is_found, slow))
    figures = {
        "trials": len(trials),
        "functions": statistics.median_low(len(one["rows"]) for one in equal),
        "false alarms": alarms,
        "slowdown": f"{statistics.median(planted_share(one, 'change') for one in slow):.1%}",
        "first and significant": found,
        "fails above 5%": sum(one["regression"] for one in slow),
    }
    print_table([{key: str(value) for key, value in figures.items()}])
    return 0 if alarms <= len(trials) / 20 and found >= 0.9 * len(trials) else 1


if __name__ == "__main__":
    sys.exit(main())
