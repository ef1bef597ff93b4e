"""Times perfmill against its rivals: python3 -m bench.speed

Builds perfmill, installs the rivals and records the workloads where they are missing. Prints a
Markdown table, and exits with 1 if a target is missed or perfmill delivers less than a rival.
"""

import sys
from dataclasses import dataclass
from typing import Iterator

from .contenders import (
    FULL,
    LIBRARY,
    NAMES,
    PERF_SCRIPT,
    PERF_SCRIPT_INLINES,
    PERFPARSER,
    SAMPLY,
    Contender,
)
from .markdown import print_table
from .project import prepare, say
from .timing import Measurement, measure
from .workloads import WORKLOADS, argument_parser

Measurements = dict[Contender, Measurement]


@dataclass(frozen=True)
class Target:
    """How many times as fast as the fastest of these rivals perfmill must be, and aims to be."""

    workload: str
    ours: Contender
    rivals: list[Contender]
    must: float
    aim: float
    most_mb: float = 200


UNLIMITED = float("inf")
TARGETS = [
    Target("interp", NAMES, [SAMPLY], 4, 8),
    Target("interp", FULL, [PERFPARSER], 6, 12),
    Target("templates", NAMES, [SAMPLY], 4, 8),
    Target("templates", FULL, [PERFPARSER], 6, 12),
    Target("templates-zstd", NAMES, [PERF_SCRIPT], 4, 8),
    Target("jit", NAMES, [SAMPLY], 8, 20),
    Target("jit", FULL, [SAMPLY], 5, 10),
    Target("system", NAMES, [PERF_SCRIPT], 8, 20),
    Target("system", FULL, [PERF_SCRIPT], 5, 10),
    Target("small", NAMES, [SAMPLY], 1.2, 3),
    Target("small", FULL, [PERFPARSER], 1.2, 3),
    Target("jvm", NAMES, [SAMPLY, PERF_SCRIPT], 3, 10, UNLIMITED),
    Target("jvm", FULL, [PERFPARSER, PERF_SCRIPT_INLINES], 3, 10, UNLIMITED),
    Target("build", NAMES, [SAMPLY, PERF_SCRIPT], 3, 10, UNLIMITED),
    Target("build", FULL, [PERFPARSER, PERF_SCRIPT_INLINES], 3, 10, UNLIMITED),
]


def faults(target: Target, ratio: float, ours: Measurement, rivals: Measurements) -> Iterator[str]:
    if ratio < target.must:
        yield "too slow"
    if ours.peak_mb > target.most_mb:
        yield f"over {target.most_mb} MB"
    for rival, theirs in rivals.items():
        if ours.delivered.samples != theirs.delivered.samples:
            yield f"other samples than {rival.name}"
        if (ours.delivered.frames or 0) < (theirs.delivered.frames or 0):
            yield f"fewer frames than {rival.name}"


def cost(measurement: Measurement) -> str:
    return f"{measurement.seconds:.3f} s, {measurement.peak_mb:.0f} MB"


def judge(target: Target, measurements: Measurements, limit: int) -> tuple[dict[str, str], bool]:
    """The table's row, and whether the target is met. If no rival finished, the limit stands in."""
    if target.ours not in measurements:
        raise SystemExit(f"perfmill did not finish {target.workload}")
    ours = measurements[target.ours]
    rivals = {rival: measurements[rival] for rival in target.rivals if rival in measurements}
    fastest = min(rivals, key=lambda rival: rivals[rival].seconds, default=None)
    ratio = (rivals[fastest].seconds if fastest else limit) / ours.seconds
    missed = ", ".join(faults(target, ratio, ours, rivals))
    row = {
        "recording": target.workload,
        "symbols": target.ours.name,
        "perfmill": cost(ours),
        "fastest rival": fastest.name if fastest else "none finished",
        "its cost": cost(rivals[fastest]) if fastest else f"over {limit} s",
        "ratio": f"{ratio:.1f}x" if fastest else f"over {ratio:.0f}x",
        "must": f"{target.must}x",
        "aim": f"{target.aim}x",
        "result": missed or ("aim met" if ratio >= target.aim else "must met"),
    }
    return row, not missed


def details(workload: str, measurements: Measurements) -> Iterator[dict[str, str]]:
    for contender, measurement in measurements.items():
        samples, frames = measurement.delivered
        yield {
            "recording": workload,
            "program": contender.name,
            "median, peak": cost(measurement),
            "range": f"{min(measurement.runs):.3f}-{max(measurement.runs):.3f} s",
            "samples": f"{samples:,}",
            "frames": "" if frames is None else f"{frames:,}",
        }


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--symbols", choices=[NAMES.name, FULL.name], help="only these rows")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    parser.add_argument(
        "--limit",
        type=int,
        default=60,
        metavar="SECONDS",
        help="stop a rival that takes longer (default: 60)",
    )
    options = parser.parse_args()
    prepare("rivals")

    verdicts: list[tuple[dict[str, str], bool]] = []
    detail_rows: list[dict[str, str]] = []
    for name in options.only:
        targets = [
            target
            for target in TARGETS
            if target.workload == name and options.symbols in (None, target.ours.name)
        ]
        contenders = [each for target in targets for each in (target.ours, *target.rivals)]
        if FULL in contenders:
            contenders.insert(contenders.index(FULL) + 1, LIBRARY)
        recording = WORKLOADS[name].recording(options.recordings)
        say(f"timing {name}")
        measurements = measure(dict.fromkeys(contenders), recording, options.repeats, options.limit)
        verdicts += (judge(target, measurements, options.limit) for target in targets)
        detail_rows += details(name, measurements)

    print_table([row for row, _ in verdicts])
    print("`names` and `full` are `perfmill convert --symbols`; `library` is examples/top.c.\n")
    print_table(detail_rows)
    return 0 if all(met for _, met in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
