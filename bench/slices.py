"""Times perfmill slice against cp: python3 -m bench.slices

Prints a Markdown table, and exits with 1 if a slice costs too much time or memory.
The recordings and $TMPDIR should be on a file system where cp copies and does not share blocks.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .contenders import Contender, Delivered
from .markdown import print_table
from .project import PERFMILL, Command, prepare, say
from .timing import measure
from .workloads import WORKLOADS, argument_parser

MOST_TIMES_CP = 1.5
MOST_MB = 200
RANGES = ("+5,+6", "25%,75%", "1%,99%")


def _samples_in(recording: Path) -> int:
    """As perf counts them, which also shows that it can read the file."""
    report = subprocess.check_output(["perf", "report", "--stats", "-i", recording], text=True)
    return int(re.findall(r"SAMPLE events: +(\d+)", report)[0])


def _writer(name: str, out: Path, *start: str | Path) -> Contender:
    def command(recording: Path) -> Command:
        # Before the clock starts: replacing a file makes ext4 write the new one to disk.
        out.unlink(missing_ok=True)
        return [*start, recording, out] if name == "cp" else [*start, recording, "-o", out]

    return Contender(name, command, lambda *_: Delivered(_samples_in(out), None))


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--repeats", type=int, default=9, help="timed runs of each (default: 9)")
    options = parser.parse_args()
    prepare()

    rows, met = [], True
    for name in ("system", "interp"):
        recording = WORKLOADS[name].recording(options.recordings)
        say(f"timing {name}")
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out.data"
            copy = _writer("cp", out, "cp")
            slices = [
                _writer(f"--time {at}", out, PERFMILL, "slice", "--time", at) for at in RANGES
            ]
            results = measure([copy, *slices], recording, options.repeats, limit=600)
        for contender, result in results.items():
            ratio = result.seconds / results[copy].seconds
            within = ratio <= MOST_TIMES_CP and result.peak_mb <= MOST_MB
            met &= within
            rows.append(
                {
                    "input": name,
                    "command": contender.name,
                    "samples": f"{result.delivered.samples:,}",
                    "seconds": f"{result.seconds:.3f}",
                    "times cp": f"{ratio:.2f}",
                    "peak MB": f"{result.peak_mb:.0f}",
                    "target": "" if contender is copy else "met" if within else "MISSED",
                }
            )
    print_table(rows)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
