"""Checks perfmill's results on the workloads: python3 -m bench.agreement

Compares them with perf, llvm-symbolizer and pprof, and across numbers of threads. Prints a Markdown
table of shares, then the differences by kind, and exits with 1 if a share is too low.
"explained" means that it is high enough once the differences known to be harmless are allowed.
The largest workloads need 7 GB of memory.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Iterator

from tests.support import oracles, pprof

from . import inline_agreement, perf_agreement
from .markdown import print_table
from .project import PERFMILL, prepare, say
from .tally import FAILED, Tally
from .workloads import WORKLOADS, argument_parser

KINDS_SHOWN = 8


def perfmill(name: str, recording: Path, *options: str) -> bytes:
    return subprocess.check_output([PERFMILL, name, recording, "-q", *options])


def converted(recording: Path, format_name: str, threads: int) -> bytes:
    return perfmill("convert", recording, "-f", format_name, "-o", "-", "-j", str(threads))


def compare_threads(recording: Path) -> Tally:
    tally = Tally("-j 2 and -j 8 write the bytes of -j 1")
    for format_name in ("pprof", "folded"):
        expected = converted(recording, format_name, 1)
        for threads in (2, 8):
            if converted(recording, format_name, threads) == expected:
                tally.agreed += 1
            else:
                tally.differ(format_name, f"-j {threads}")
    return tally


def compare_top(recording: Path, output: bytes) -> Tally:
    with tempfile.NamedTemporaryFile(suffix=".pb.gz") as file:
        Path(file.name).write_bytes(output)
        theirs = oracles.pprof_top("go", Path(file.name))
    ours: dict[str, list[oracles.Cost]] = defaultdict(list)
    for row in json.loads(perfmill("top", recording, "--json", "--weight", "samples"))["rows"]:
        ours[row["name"]].append(oracles.Cost(row["self"], row["total"]))

    tally = Tally("rows of `perfmill top` equal pprof's")
    for name in sorted(ours.keys() | theirs.keys()):
        costs, expected = ours[name], theirs.get(name)
        if len(costs) > 1 and expected:
            # pprof joins namesakes from different objects, whose totals may overlap.
            tally.compare("joined self", name, sum(cost.self for cost in costs), expected.self)
        else:
            tally.compare("row", name, costs, [expected])
    return tally


def check(recording: Path, has_stack_dumps: bool) -> Iterator[Tally]:
    output = converted(recording, "pprof", 2)
    profile = pprof.decode(output)
    yield from perf_agreement.compare(profile, recording, has_stack_dumps)
    yield inline_agreement.compare(profile)
    yield compare_top(recording, output)
    yield compare_threads(recording)


def table_row(name: str, tally: Tally) -> dict[str, str]:
    return {
        "recording": name,
        "check": tally.title,
        "agree": f"{tally.agreed:,} of {tally.total:,}",
        "share": f"{tally.agreed / tally.total:.3%}" if tally.total else "",
        "result": tally.verdict,
    }


def print_differences(name: str, tally: Tally) -> None:
    print(f'{name}, exceptions to "{tally.title}":\n')
    kinds = tally.differences.most_common()
    for kind, count in kinds[:KINDS_SHOWN]:
        print(f"- {count:,} {kind}, such as `{tally.examples[kind]}`")
    if rare := kinds[KINDS_SHOWN:]:
        print(f"- {sum(count for _, count in rare):,} of {len(rare)} rarer kinds")
    print()


def main() -> int:
    options = argument_parser(__doc__).parse_args()
    prepare("go")

    results: list[tuple[str, Tally]] = []
    for name in options.only:
        workload = WORKLOADS[name]
        recording = workload.recording(options.recordings)
        say(f"checking {name}")
        results += ((name, tally) for tally in check(recording, workload.has_stack_dumps))

    print_table(
        [table_row(name, tally) for name, tally in results if tally.total or tally.required]
    )
    for name, tally in results:
        if tally.differences:
            print_differences(name, tally)
    return 1 if any(tally.verdict == FAILED for _, tally in results) else 0


if __name__ == "__main__":
    sys.exit(main())
