"""Times merging many inputs: python3 -m bench.fleet

The recordings are short live ones of several programs and kinds: stack dumps and frame pointers,
plain and zstd, files and pipes, one process and the whole system. Each distinct one is linked many
times. Prints a Markdown table, and exits with 1 if a target is missed or the totals differ.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .markdown import print_table
from .project import PERFMILL, ROOT, Command, install, prepare, say
from .workloads import PROGRAMS, WORKLOADS, argument_parser

MOST_MB = 500
SAMPLING = ["--call-graph dwarf", "-g", "--call-graph dwarf -z", "-g -o -", "-g -a"]
COMMANDS = [
    "./templates 0.1",
    f"/usr/bin/python3 {PROGRAMS}/interp.py 0.1",
    f"gcc -O2 -c {ROOT}/examples/puzzles.c -o /dev/null",
    "sh -c 'cat /usr/bin/perf | gzip -1 | sha1sum'",
]


def record(recordings: Path, count: int) -> list[Path]:
    WORKLOADS["small"].recording(recordings)  # builds ./templates
    install("python")
    folder = recordings / "fleet"
    folder.mkdir(exist_ok=True)
    for number in range(count):
        if (folder / f"{number}.data").exists():
            continue
        sampling, command = SAMPLING[number % len(SAMPLING)], COMMANDS[number % len(COMMANDS)]
        perf = f"perf record -q -N --no-bpf-event -e cpu-clock -F 1999 {sampling}"
        if "-o -" in sampling:
            script = f'{perf} -- sh -c "{command} >/dev/null" >partial'
        else:
            script = f"{perf} -o partial -- {command} >/dev/null"
        subprocess.run(script, shell=True, cwd=recordings, check=True)
        (recordings / "partial").rename(folder / f"{number}.data")
    return [folder / f"{number}.data" for number in range(count)]


def linked(originals: list[Path], folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    links = [folder / f"{number:05}" for number in range(count)]
    for number, link in enumerate(links):
        link.symlink_to(originals[number % len(originals)].resolve())
    return links


def timed(command: Command, scratch: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    with open(scratch / "stdout", "wb") as stdout:
        measured: Command = ["time", "--format=%M", f"--output={scratch}/peak", *command]
        subprocess.run(measured, stdout=stdout, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, int((scratch / "peak").read_text()) * 1024 / 1e6


def total(*inputs: Path) -> int:
    command: Command = [PERFMILL, "top", "-q", "--json", "-n1", "--weight=samples", *inputs]
    return int(json.loads(subprocess.check_output(command))["total"])


def with_perf_script(originals: list[Path], count: int, scratch: Path) -> tuple[float, float, int]:
    """Each distinct recording is printed once, and counts as often as it is linked."""
    seconds, peak, samples = 0.0, 0.0, 0
    for number, path in enumerate(originals):
        links = len(range(number, count, len(originals)))
        cost = timed(["perf", "script", "--no-inline", "-i", path], scratch)
        seconds, peak = seconds + links * cost[0], max(peak, cost[1])
        samples += links * (scratch / "stdout").read_bytes().count(b" cpu-clock:")
    return seconds, peak, samples


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--inputs", type=int, default=2000)
    parser.add_argument("--distinct", type=int, default=100)
    arguments = parser.parse_args()
    prepare("go")
    os.environ["CGO_ENABLED"] = "0"
    originals, count = record(arguments.recordings, arguments.distinct), arguments.inputs
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        merge: Command = [PERFMILL, "convert", "-q", "-o", scratch / "merged.pb.gz"]

        def ours(inputs: str) -> tuple[float, float, int]:
            runs = sorted(timed([*merge, scratch / inputs], scratch) for _ in range(3))
            return *runs[1], total(scratch / "merged.pb.gz")

        say("merging recordings")
        linked(originals, scratch / "recordings", count)
        results = [
            (
                "recordings",
                "perf script",
                10,
                ours("recordings"),
                with_perf_script(originals, count, scratch),
            )
        ]

        say("merging pprof files")
        profiles = [scratch / f"{path.stem}.pb.gz" for path in originals]
        for path, profile in zip(originals, profiles):
            subprocess.run([PERFMILL, "convert", "-q", path, "-o", profile], check=True)
        pprof: Command = [
            "go",
            "tool",
            "pprof",
            "-symbolize=none",
            "-proto",
            "-output",
            scratch / "theirs.pb.gz",
        ]
        timed([*pprof, profiles[0]], scratch)  # go builds its tool on first use
        theirs = timed([*pprof, *linked(profiles, scratch / "profiles", count)], scratch)
        results.append(
            (
                "pprof files",
                "pprof -proto",
                5,
                ours("profiles"),
                (*theirs, total(scratch / "theirs.pb.gz")),
            )
        )

    print_table(
        [
            {
                "inputs": f"{count:,} {kind}",
                "perfmill": f"{us[0]:.2f} s, {us[1]:.0f} MB",
                "rival": f"{rival}: {them[0]:.1f} s, {them[1]:.0f} MB",
                "ratio": f"{them[0] / us[0]:.1f}x",
                "must": f"{must}x",
                "samples": f"{us[2]:,}",
                "the rival's": f"{them[2]:,}",
            }
            for kind, rival, must, us, them in results
        ]
    )
    return int(
        any(
            them[0] < must * us[0] or us[1] > MOST_MB or us[2] != them[2]
            for _, _, must, us, them in results
        )
    )


if __name__ == "__main__":
    sys.exit(main())
