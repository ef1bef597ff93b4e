"""Measures what the Spark job costs for each gigabyte of recordings, in CPU seconds.

Spark runs in one JVM on this machine, with two tasks at a time. Every process counts: the JVM,
Python and perfmill. Each workload's recording is read many times over. The cost of a job with one
small recording is that of starting, and is taken off.
"""

import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .markdown import print_table
from .project import BUILD, ROOT, Command, prepare, say
from .workloads import WORKLOADS, argument_parser

BUNDLE = BUILD / "fleet"
GB = 1e9


@dataclass(frozen=True)
class Cost:
    seconds: float
    in_perfmill: float
    table_bytes: int


def _cpu_seconds(command: Command, scratch: Path) -> float:
    """perf also counts the processes that nobody waits for, such as Spark's Python workers."""
    counting = ["perf", "stat", "-x,", "-e", "task-clock", "-o", "cpu", "--"]
    done = subprocess.run([*counting, *command], cwd=scratch, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return float((scratch / "cpu").read_text().strip().splitlines()[-1].split(",")[0]) / 1000


def measure(spark: Path, recording: Path, copies: int) -> Cost:
    submit: Command = ["env", f"SPARK_HOME={spark}", "SPARK_LOCAL_IP=127.0.0.1"]
    submit += [spark / "bin" / "spark-submit", "--master", "local[2]"]
    submit += ["--conf", "spark.ui.enabled=false"]
    submit += ["--files", BUNDLE / "perfmill", "--jars", BUNDLE / "fetch.jar"]
    passes = ("convert -o p.pb.gz", "convert -f jsonl -o /dev/null", "fdo --by-build-id -o counts")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        inputs = [f"{number}.data" for number in range(copies)]
        for name in inputs:
            (scratch / name).symlink_to(recording.resolve())
        return Cost(
            _cpu_seconds([*submit, ROOT / "fleet" / "job.py", *inputs, "-o", "out"], scratch),
            sum(
                _cpu_seconds([BUNDLE / "perfmill", *one.split(), "-j1", *inputs], scratch)
                for one in passes
            ),
            sum(path.stat().st_size for path in scratch.glob("out/stacks.parquet/part-*")),
        )


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--gigabytes", type=float, default=20, help="of each (default: 20)")
    parser.set_defaults(only=["interp", "templates", "jit", "system"])
    options = parser.parse_args()
    prepare()
    spark = Path(subprocess.check_output([ROOT / "fleet" / "bundle", BUILD], text=True).strip())
    start = measure(spark, WORKLOADS["small"].recording(options.recordings), 1)
    rows = []
    for name in options.only:
        recording = WORKLOADS[name].recording(options.recordings)
        copies = math.ceil(options.gigabytes * GB / recording.stat().st_size)
        gigabytes = copies * recording.stat().st_size / GB
        say(f"{name}, {copies} times")
        cost = measure(spark, recording, copies)
        rows.append(
            {
                "recording": name,
                "stacks": "DWARF" if WORKLOADS[name].has_stack_dumps else "frame pointers",
                "input": f"{gigabytes:.1f} GB",
                "CPU per GB": f"{(cost.seconds - start.seconds) / gigabytes:.1f} s",
                "perfmill alone": f"{cost.in_perfmill / gigabytes:.1f} s",
                "Parquet per GB": f"{cost.table_bytes / 1e6 / gigabytes:.1f} MB",
            }
        )
    print_table(rows)
    print(f"Starting a job takes {start.seconds:.0f} s of CPU.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
