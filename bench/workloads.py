"""The recordings that the benchmarks read, and how each is made."""

import argparse
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .project import ROOT, install, say

PROGRAMS = ROOT / "bench" / "programs"


@dataclass(frozen=True)
class Workload:
    name: str
    packages: str  # a group in scripts/packages.txt
    sampling: str  # options for perf record
    # The rest are shell commands, run in the recordings' folder.
    program: str
    setup: str = ":"

    @property
    def has_stack_dumps(self) -> bool:
        return "dwarf" in self.sampling

    def recording(self, folder: Path) -> Path:
        """Records it unless the folder has it already."""
        path = folder / f"{self.name}.data"
        if not path.exists():
            install(self.packages)
            say(f"recording {path}")
            folder.mkdir(parents=True, exist_ok=True)
            script = f"""
                ROOT=$1 PROGRAMS=$2
                {self.setup}
                perf record -q -N -m 64M -e cpu-clock {self.sampling} -o partial -- {self.program}
                mv partial {path.name}
            """
            command = ["bash", "-euc", script, self.name, str(ROOT), str(PROGRAMS)]
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return path


def _repeated(seconds: int, *commands: str) -> str:
    """Runs each command in an endless loop, side by side, for that long."""
    loops = " & ".join(f"while :; do {command}; done" for command in commands)
    return f'timeout {seconds} sh -c "{loops}" || [ $? = 124 ]'


# Three recordings refer to this binary, so it is never replaced.
_BUILD_TEMPLATES = '[ -e templates ] || g++ -O2 -g -pthread "$PROGRAMS/templates.cc" -o templates'
_DWARF = "-F 4999 --call-graph dwarf"

_ALL = [
    Workload("interp", "python", f"{_DWARF},16384", '/usr/bin/python3 "$PROGRAMS/interp.py" 10'),
    Workload("templates", "cxx", _DWARF, "./templates 10", _BUILD_TEMPLATES),
    Workload("templates-zstd", "cxx", f"{_DWARF} -z", "./templates 10", _BUILD_TEMPLATES),
    Workload(
        "jit",
        "node",
        "-F 24999 -g",
        'node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null "$PROGRAMS/jit.js" 20',
    ),
    Workload(
        "system",
        "cxx",
        "-F 24999 -g -a",
        _repeated(
            20,
            "gcc -O1 -c -x c++ '$PROGRAMS/templates.cc' -o /dev/null",
            "find /usr/include -name '*.h' | head -300 | xargs -n 1 sha1sum | sort | gzip",
        ),
    ),
    Workload("small", "cxx", "-F 999 --call-graph dwarf", "./templates 0.25", _BUILD_TEMPLATES),
    # Much debug info. -Xcomp keeps the time in HotSpot's compiler, in libjvm.so, whose debug file
    # has 150 MB even compressed.
    Workload(
        "jvm",
        "jvm",
        "-F 1999 --call-graph dwarf,32768",
        _repeated(10, "$javac -J-Xcomp -J-XX:-TieredCompilation --help"),
        setup="javac=$(echo /usr/lib/jvm/java-17-openjdk-*/bin/javac)",
    ),
    # Many processes: each unit starts gcc, cc1 and as.
    Workload(
        "build",
        "cxx",
        "-F 1999 --call-graph dwarf",
        'xargs -a <(seq 1000) -P 2 -I % gcc -DUNIT=% -c "$ROOT/examples/puzzles.c" -o /dev/null',
    ),
]
WORKLOADS = {workload.name: workload for workload in _ALL}


def argument_parser(
    description: str | None, choose_workloads: bool = True
) -> argparse.ArgumentParser:
    """A parser with the options that choose workloads and their folder."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if choose_workloads:
        parser.add_argument(
            "--only",
            nargs="+",
            choices=WORKLOADS,
            default=list(WORKLOADS),
            metavar="WORKLOAD",
            help="any of: %(choices)s",
        )
    parser.add_argument(
        "--recordings",
        type=Path,
        default=ROOT / "build" / "recordings",
        metavar="DIR",
        help="where they are kept (default: build/recordings, 3 GB); making one needs root. They "
        "refer to this machine's binaries: delete them after an upgrade or a reboot",
    )
    return parser
