"""Checks compiler profiles beyond what the tests can: python3 -m bench.fdo_compilers

Has conda-forge's GCCs apply each gcov version, and compares with llvm-profgen and sample_merger on
Lua. Prints Markdown tables, and exits with 1 if a check fails. The GCCs need micromamba and 2 GB.
"""

import subprocess
import sys
from pathlib import Path

from tests.support import fdo, tracer

from . import lua
from .fdo_rebuild import COMPILERS, recorded
from .markdown import print_table
from .project import PERFMILL, ROOT, Command, prepare, say

SOURCE = ROOT / "tests" / "programs" / "branchy.c"
TRUE_COUNTS = {240, 60}  # of two blocks in its function work


def installed_gcc(work: Path, version: int) -> Path:
    prefix = work / f"gcc{version}"
    if not prefix.exists():
        say(f"installing GCC {version} into {prefix}")
        create: Command = ["micromamba", "create", "-qy", "--override-channels", "-p", prefix]
        subprocess.run([*create, "-c", "conda-forge", f"gcc_impl_linux-64={version}"], check=True)
    return prefix / "bin" / "x86_64-conda-linux-gnu-gcc"


def convert(data: Path, binary: Path, ending: str) -> Path:
    profile = data.with_suffix(ending)
    subprocess.run([PERFMILL, "fdo", "-q", data, "--binary", binary, "-o", profile], check=True)
    return profile


def check_gcc(work: Path, stepper: Path, version: int) -> dict[str, str]:
    """Each GCC builds the program, so that the version of its profile is chosen by default."""
    gcc, binary = installed_gcc(work, version), work / f"branchy-{version}"
    subprocess.run([gcc, "-O2", "-g", "-c", SOURCE, "-o", f"{binary}.o"], check=True)
    subprocess.run(["gcc", f"{binary}.o", "-o", binary], check=True)
    data = tracer.trace(stepper, binary).recording().write(binary.with_suffix(".data"))
    profile = convert(data, binary, ".afdo")
    counts = set(fdo.block_counts(gcc, SOURCE, profile, "work"))
    return {
        "GCC": subprocess.check_output([gcc, "-dumpfullversion"], text=True).strip(),
        "gcov version": str(fdo.parse_gcov(profile.read_bytes()).version),
        "blocks' counts": " ".join(map(str, sorted(counts))),
        "result": "ok" if TRUE_COUNTS <= counts else "FAILED",
    }


def check_lua(binary: Path) -> dict[str, str]:
    data = recorded(binary, "branches")
    overlap = fdo.overlap_with_profgen(binary, data, convert(data, binary, ".check.prof"))
    theirs = data.with_suffix(".merged")
    theirs.unlink(missing_ok=True)
    options = [f"--binary={binary}", f"--profile={data}", f"--output_file={theirs}"]
    subprocess.run(["sample_merger", *options], check=True)
    equal = convert(data, binary, ".counts").read_bytes() == theirs.read_bytes()
    return {
        "program": binary.name,
        "overlap with llvm-profgen": f"{overlap:.1f}%",
        "counts and sample_merger's": "equal" if equal else "differ",
        "result": "ok" if equal and overlap >= 95 else "FAILED",
    }


def main() -> int:
    parser = lua.argument_parser(__doc__)
    parser.add_argument("--gcc", type=int, nargs="*", default=[11, 13, 14, 15, 16], metavar="N")
    arguments = parser.parse_args()
    work = arguments.work
    prepare("fdo")
    work.mkdir(parents=True, exist_ok=True)
    stepper = tracer.build_stepper(work)
    gccs = [check_gcc(work, stepper, version) for version in arguments.gcc]
    print_table(gccs)
    programs = [check_lua(lua.built(work / f"lua-{one.name}", one.command)) for one in COMPILERS]
    print_table(programs)
    return int(any(row["result"] != "ok" for row in gccs + programs))


if __name__ == "__main__":
    sys.exit(main())
