"""Times every input and output format: python3 -m bench.formats

Prints a Markdown table, and exits with 1 if a target is missed. Unlike bench.speed, it does not
compare what the programs deliver. The inputs in ../shared/corpus are left out where it is missing.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .contenders import PERF_SCRIPT, SAMPLY, Contender, Delivered
from .markdown import print_table
from .project import PERFMILL, ROOT, Command, prepare, say
from .speed import Measurements, cost
from .timing import measure
from .workloads import WORKLOADS, argument_parser

CORPUS = ROOT.parent / "shared" / "corpus"
LIMIT = 60  # seconds for one run


def uncounted(name: str, command: Command) -> Contender:
    return Contender(name, lambda _: command, lambda _, __: Delivered(0, None))


@dataclass(frozen=True)
class Case:
    input: str
    path: Path
    ours: Contender
    rival: Contender | None = None
    must: float = 0


def case(
    name: str, path: Path, output: str, rival: Contender | None = None, must: float = 0
) -> Case:
    """The output is a format, or "top". Each goes where the rival's does."""
    destination = {"pprof": "out.pb.gz", "firefox": "out.json"}.get(output, "-")
    action = ["top"] if output == "top" else ["convert", "-f", output, "-o", destination]
    return Case(name, path, uncounted(output, [PERFMILL, *action, path]), rival, must)


def made(path: Path, *command: str | Path) -> Path:
    """The command's standard output, unless the file is there already."""
    if not path.exists():
        say(f"making {path}")
        partial = path.with_name("partial")
        with open(partial, "wb") as stdout:
            subprocess.run(command, stdout=stdout, check=True)
        partial.rename(path)
    return path


def cases(recordings: Path, scratch: Path) -> list[Case]:
    jit, system = (WORKLOADS[name].recording(recordings) for name in ("jit", "system"))
    convert: Command = [PERFMILL, "convert", "-q", "-o", "-", "-f"]
    text = made(recordings / "jit.txt", *PERF_SCRIPT.command(jit))
    converter = PERFMILL.parent / "compat" / "perf_to_profile"
    pprof = made(scratch / "system.pb", converter, "-i", system, "-o", "-")
    folded = made(scratch / "system.folded", *convert, "folded", system)
    gzipped = made(scratch / "jit.data.gz", "gzip", "-1", "-c", jit)
    proto = CORPUS / "linux" / "multi-event-single-process.perf_data.pb"

    perf_script, samply = (uncounted(one.name, one.command(jit)) for one in (PERF_SCRIPT, SAMPLY))
    system_script = uncounted(PERF_SCRIPT.name, PERF_SCRIPT.command(system))
    go_pprof = uncounted("pprof -top", ["go", "tool", "pprof", "-top", "-symbolize=none", pprof])
    return [
        case("jit.data", jit, "pprof"),
        case("jit.data", jit, "folded"),
        case("jit.data", jit, "script", perf_script, 3),
        case("system.data", system, "script", system_script, 3),
        case("jit.data", jit, "firefox", samply, 3),
        case("jit.txt", text, "folded", perf_script, 10),
        case("system.data by perf_to_profile", pprof, "top", go_pprof, 8),
        case("system.data as folded", folded, "pprof"),
        case("jit.data, gzipped", gzipped, "pprof"),
        case("HiPerf", CORPUS / "hiperf" / "perf.data", "pprof"),
        case("PerfDataProto", proto, "pprof"),
    ]


def obstacle(path: Path) -> str:
    """Why perfmill cannot be timed on this input, if it cannot."""
    if not path.exists():
        return "not run: the input is missing"
    refused = subprocess.run([PERFMILL, "info", path], capture_output=True).returncode
    return "not run: perfmill cannot read it" if refused else ""


def judge(one: Case, measurements: Measurements, why_not: str) -> tuple[dict[str, str], bool]:
    """The table's row, and whether no target is missed."""
    row = dict.fromkeys(["input", "size", "output", "perfmill", "rival", "its cost"], "")
    row |= {"input": one.input, "output": one.ours.name, "ratio": "", "must": "", "result": ""}
    if not (ours := measurements.get(one.ours)):
        return row | {"result": why_not or f"over {LIMIT} s"}, bool(why_not) and not one.must
    row |= {"size": f"{one.path.stat().st_size / 1e6:.1f} MB", "perfmill": cost(ours)}
    if not one.rival:
        return row, True
    theirs = measurements.get(one.rival)
    ratio = (theirs.seconds if theirs else LIMIT) / ours.seconds
    row |= {
        "rival": one.rival.name,
        "its cost": cost(theirs) if theirs else f"over {LIMIT} s",
        "ratio": f"{ratio:.1f}x" if theirs else f"over {ratio:.0f}x",
        "must": f"{one.must}x",
        "result": "must met" if ratio >= one.must else "too slow",
    }
    return row, ratio >= one.must


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each (default: 5)")
    options = parser.parse_args()
    prepare("rivals", "go")
    os.environ |= {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local"}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        listed = cases(options.recordings.resolve(), scratch)
        obstacles = {path: obstacle(path) for path in {one.path for one in listed}}
        pairs = ((one.ours, one.rival) for one in listed if not obstacles[one.path])
        contenders = dict.fromkeys(each for pair in pairs for each in pair if each)
        say("timing")
        measurements = measure(contenders, scratch, options.repeats, LIMIT)
        verdicts = [judge(one, measurements, obstacles[one.path]) for one in listed]
    print_table([row for row, _ in verdicts])
    return 0 if all(met for _, met in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
