"""Times annotate against perf annotate: python3 -m bench.annotate

Prints a Markdown table, and exits with 1 if a target is missed. Both print every instruction of the
function. perfmill also unwinds each stack, for the totals that perf annotate does not have.
"""

import sys

from .formats import LIMIT, uncounted
from .markdown import print_table
from .project import PERFMILL, prepare, say
from .speed import cost
from .timing import measure
from .workloads import WORKLOADS, argument_parser

MUST = 3
FUNCTIONS = {
    "interp": "_PyEval_EvalFrameDefault",
    "templates": "_int_malloc",
    "templates-zstd": "_int_malloc",
    "system": "_int_malloc",
    "small": "_int_malloc",
}


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    options = parser.parse_args()
    prepare()
    rows, ratios = [], []
    for name, function in FUNCTIONS.items():
        path = WORKLOADS[name].recording(options.recordings).resolve()
        ours = uncounted("perfmill", [PERFMILL, "annotate", "--all", path, function])
        perf = uncounted("perf", ["perf", "annotate", "--stdio", "-i", path, "-s", function])
        say(f"timing {name}")
        measured = measure([ours, perf], path, options.repeats, LIMIT)
        theirs = measured.get(perf)
        ratios.append((theirs.seconds if theirs else LIMIT) / measured[ours].seconds)
        rows.append(
            {
                "input": name,
                "function": function,
                "perfmill": cost(measured[ours]),
                "perf annotate --stdio": cost(theirs) if theirs else f"over {LIMIT} s",
                "ratio": f"{ratios[-1]:.1f}x",
                "result": "must met" if ratios[-1] >= MUST else "too slow",
            }
        )
    print_table(rows)
    return 0 if min(ratios) >= MUST else 1


if __name__ == "__main__":
    sys.exit(main())
