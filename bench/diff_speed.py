"""Times diff against perf diff, with one recording on both sides."""

import json
import sys
from pathlib import Path

from .contenders import STDOUT, Contender, Delivered
from .markdown import print_table
from .project import PERFMILL, prepare
from .timing import measure
from .workloads import WORKLOADS, argument_parser

MUST = 3
LIMIT = 120


def _count_ours(_: Path, scratch: Path) -> Delivered:
    return Delivered(len(json.loads((scratch / STDOUT).read_bytes())["rows"]), None)


def _count_perf(_: Path, scratch: Path) -> Delivered:
    lines = (scratch / STDOUT).read_bytes().splitlines()
    return Delivered(sum(bool(line) and not line.startswith(b"#") for line in lines), None)


def _ours(symbols: str) -> Contender:
    options = ["--json", "--symbols", symbols]
    return Contender(symbols, lambda path: [PERFMILL, "diff", path, path, *options], _count_ours)


# perf diff reads symbol tables only.
NAMES, FULL = _ours("names"), _ours("full")
PERF = Contender("perf diff", lambda path: ["perf", "diff", path, path], _count_perf)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    parser.set_defaults(only=["interp", "templates", "jit", "system", "small"])
    options = parser.parse_args()
    prepare()
    rows, ratios = [], []
    for name in options.only:
        recording = WORKLOADS[name].recording(options.recordings)
        results = measure([NAMES, FULL, PERF], recording, options.repeats, LIMIT)
        ratios.append(results[PERF].seconds / results[NAMES].seconds)
        costs = {
            contender.name: f"{result.seconds:.3f} s, {result.peak_mb:.0f} MB"
            for contender, result in results.items()
        }
        rows.append({"recording": name, **costs, "ratio with names": f"{ratios[-1]:.1f}x"})
    print_table(rows)
    return 0 if min(ratios) >= MUST else 1


if __name__ == "__main__":
    sys.exit(main())
