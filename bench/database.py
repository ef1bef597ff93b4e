"""Times writing and reading a database, against perf script: python3 -m bench.database

Prints a Markdown table, and exits with 1 if a target is missed.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from .contenders import PERF_SCRIPT, STDOUT, Contender, Delivered
from .markdown import print_table
from .project import PERFMILL, prepare
from .speed import cost
from .timing import measure
from .workloads import WORKLOADS, argument_parser

MUST = 2
MOST_MB = 200
LIMIT = 120
RECORDINGS = "system", "jit", "interp", "small"
SAMPLES = "SELECT count(*) FROM perf_sample"
RANKED = "SELECT sum(self_samples) FROM functions"


def count_rows(_: Path, scratch: Path) -> Delivered:
    with closing(sqlite3.connect(scratch / "out.db")) as database:
        return Delivered(database.execute(SAMPLES).fetchone()[0], None)


def read_answer(_: Path, scratch: Path) -> Delivered:
    return Delivered(int((scratch / STDOUT).read_text().split()[-1]), None)


WRITE = Contender(
    "convert -o out.db", lambda r: [PERFMILL, "convert", r, "-o", "out.db"], count_rows
)
OURS = [
    WRITE,
    Contender("sql on perf_sample", lambda r: [PERFMILL, "sql", r, SAMPLES], read_answer),
    Contender("sql on functions", lambda r: [PERFMILL, "sql", r, RANKED], read_answer),
    Contender("the same on out.db", lambda _: [PERFMILL, "sql", "out.db", RANKED], read_answer),
]


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    options = parser.parse_args()
    prepare()
    rows, missed = [], False
    for name in RECORDINGS:
        recording = WORKLOADS[name].recording(options.recordings.resolve())
        measurements = measure([*OURS, PERF_SCRIPT], recording, options.repeats, LIMIT)
        theirs = measurements[PERF_SCRIPT]
        for contender in OURS:
            ours = measurements[contender]
            ratio, result = theirs.seconds / ours.seconds, ""
            if ours.delivered.samples != theirs.delivered.samples:
                result = "samples differ"
            elif contender is WRITE and name == "system":
                result = "must met" if ratio >= MUST and ours.peak_mb <= MOST_MB else "missed"
            missed |= result not in ("", "must met")
            row = {"input": name, "command": contender.name, "perfmill": cost(ours)}
            rows.append(
                row | {"perf script": cost(theirs), "ratio": f"{ratio:.1f}x", "result": result}
            )
    print_table(rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
