"""Records Lua, converts, rebuilds it with GCC and Clang, and times it: python3 -m bench.fdo_rebuild

Each compiler gets two profiles: one from perf's plain samples, and one from the branch stacks of a
short single-stepped run. The builds take turns, and their CPU times are compared round by round.
Whatever is in the work folder is used again; delete the lua-* files there to start afresh.
"""

import resource
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from . import lua
from .markdown import print_table
from .project import PERFMILL, Command, prepare

TRAINING, TIMED = ("1500", "500"), ("100", "1000")


class Compiler(NamedTuple):
    name: str
    command: list[str]
    ending: str
    option: str


COMPILERS = [
    Compiler("gcc", lua.GCC, ".afdo", "-fauto-profile"),
    Compiler("clang", lua.CLANG, ".prof", "-fprofile-sample-use"),
]


def recorded(binary: Path, source: str) -> Path:
    data = binary.with_name(f"{binary.name}-{source}.data")
    if data.exists():
        return data
    if source == "branches":
        return lua.trace(binary, 60).recording().write(data)
    record: Command = ["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "20000", "-o", data]
    subprocess.run([*record, binary, lua.SCRIPT, *TRAINING], check=True, stdout=subprocess.DEVNULL)
    return data


def rebuilt(binary: Path, compiler: Compiler, source: str) -> Path:
    data = recorded(binary, source)
    result, profile = data.with_suffix(""), data.with_suffix(compiler.ending)
    before = profile.read_bytes() if profile.exists() else None
    subprocess.run([PERFMILL, "fdo", data, "--binary", binary, "-o", profile], check=True)
    if profile.read_bytes() != before:
        result.unlink(missing_ok=True)
    return lua.built(result, [*compiler.command, f"{compiler.option}={profile}"])


def timed_run(binary: Path) -> tuple[float, bytes]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output([binary, lua.SCRIPT, *TIMED])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def compare(compiler: Compiler, work: Path, rounds: int) -> list[dict[str, str]]:
    plain = lua.built(work / f"lua-{compiler.name}", compiler.command)
    builds = {"none": plain}
    builds |= {source: rebuilt(plain, compiler, source) for source in ("samples", "branches")}
    runs = [{source: timed_run(path) for source, path in builds.items()} for _ in range(rounds)]
    if len({output for run in runs for _, output in run.values()}) != 1:
        raise SystemExit(f"the builds of {compiler.name} compute different results")
    rows = []
    for source in builds:
        changes = [100 * (run[source][0] / run["none"][0] - 1) for run in runs]
        low, middle, high = statistics.quantiles(changes)
        rows.append(
            {
                "compiler": compiler.command[0],
                "profile": source,
                "CPU seconds": f"{statistics.median(run[source][0] for run in runs):.3f}",
                "change": "" if source == "none" else f"{middle:+.1f}%",
                "quartiles": "" if source == "none" else f"{low:+.1f}% to {high:+.1f}%",
            }
        )
    return rows


def main() -> None:
    parser = lua.argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=21, help="timed runs of each build")
    arguments = parser.parse_args()
    prepare("fdo")
    print_table(
        [row for each in COMPILERS for row in compare(each, arguments.work, arguments.rounds)]
    )


if __name__ == "__main__":
    main()
