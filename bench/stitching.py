"""Measures --stitch: /usr/bin/python3 -m bench.stitching

Records programs with 64 KiB stack dumps, cuts the dumps to 8 KiB, and compares each stitched stack
with what the whole dump gives. Prints a Markdown table, and exits with 1 if a goal is missed.
"""

import argparse
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path
from typing import Callable

from tests.hard_cases.stitch_score import TWO_CALLERS, Score, record_whole_dumps, score
from tests.hard_cases.workshop import Program, Workshop

from .markdown import print_table
from .project import PERFMILL, Command, prepare, say
from .workloads import PROGRAMS

LEAST_COMPLETED, MOST_WRONG = 0.8, 0.01

Subject = Callable[[Workshop], Command]

_TEMPLATES = PROGRAMS / "templates.cc"
_COMPILE: Command = ["-O2", "-c", _TEMPLATES, "-o", "/dev/null"]


def _templates(workshop: Workshop) -> Command:
    workshop.run("g++", "-O2", "-pthread", _TEMPLATES, "-o", "templates")
    return ["./templates", "2"]


def _built(program: Program) -> Subject:
    return lambda workshop: [workshop.build(program)]


REAL: dict[str, Subject] = {
    "python3": lambda _: ["/usr/bin/python3", PROGRAMS / "interp.py", "4"],
    "black (python3)": lambda _: ["black", "--quiet", "--workers=1", "--diff", argparse.__file__],
    "g++": lambda _: ["g++", *_COMPILE],
    "clang++": lambda _: ["clang++-19", *_COMPILE],
    "node": lambda _: ["node", PROGRAMS / "jit.js", "3"],
    "templates.cc": _templates,
}
CONTRIVED = {f"two callers, {frames} frames": _built(one) for frames, one in TWO_CALLERS.items()}


def measure(name: str, subject: Subject, rate: int) -> Score:
    say(f"recording {name}")
    with tempfile.TemporaryDirectory() as folder, Workshop(Path(folder), PERFMILL) as workshop:
        return score(workshop, record_whole_dumps(workshop, 10**9 // rate, *subject(workshop)))


def row(name: str, result: Score) -> dict[str, str]:
    def share(part: int, whole: int) -> str:
        return f"{part} ({part / whole:.1%})" if whole else "-"

    return {
        "program": name,
        "samples": str(result.samples),
        "no truth": str(result.unknown),
        "truncated": str(result.truncated),
        "completed": share(result.stitched, result.truncated),
        "wrong": share(result.wrong, result.stitched),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=int, default=1000, help="samples a second (default: 1000)")
    rate = parser.parse_args().rate
    prepare("cxx", "python", "node", "toolchains", "lint", "test")
    scores = {name: measure(name, subject, rate) for name, subject in REAL.items()}
    total = Score(*map(sum, zip(*map(astuple, scores.values()))))
    scores["all of these"] = total
    scores |= {name: measure(name, subject, rate) for name, subject in CONTRIVED.items()}
    print_table([row(name, result) for name, result in scores.items()])
    completes = total.stitched >= LEAST_COMPLETED * total.truncated
    return 0 if completes and total.wrong < MOST_WRONG * total.stitched else 1


if __name__ == "__main__":
    sys.exit(main())
