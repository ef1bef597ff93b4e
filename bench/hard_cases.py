"""Judges perfmill, perf script and samply on the hard cases: /usr/bin/python3 -m bench.hard_cases

Prints Markdown tables, and exits with 1 if perfmill fails a case. docs/hard-cases.md has the rule.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Callable, NamedTuple

from tests.hard_cases.case import Case, Scene
from tests.hard_cases.catalog import KINDS
from tests.hard_cases.verdict import Stack, Verdict, judge_all, passes
from tests.hard_cases.workshop import Workshop

from .hard_cases_rivals import perf_script, samply
from .markdown import print_table
from .project import PERFMILL, prepare, say

Reader = Callable[[Scene], Counter[Stack]]

READERS: dict[str, Reader] = {
    "perfmill": Scene.stacks,
    "perf script": perf_script,
    "samply": samply,
}


class Outcome(NamedTuple):
    passed: bool
    text: str


def try_reader(read: Reader, case: Case, scene: Scene, samples: int) -> Outcome:
    # No tool is to profit from what another has downloaded.
    shutil.rmtree(scene.workshop.folder / ".cache", ignore_errors=True)
    try:
        judged = judge_all(read(scene), case.truth)
    except RuntimeError as error:
        say(str(error))
        return Outcome(False, "**fails**")
    counts = {verdict: stacks.total() for verdict, stacks in judged.items()}
    if passes(judged, case.attainable, samples):
        return Outcome(True, (case.attainable if counts[case.attainable] else Verdict.RIGHT).value)
    faults = {verdict.value: counts[verdict] for verdict in set(Verdict) - {Verdict.RIGHT}}
    faults["samples dropped"] = samples - sum(counts.values())
    fault = Verdict.WRONG.value if counts[Verdict.WRONG] else max(faults, key=faults.__getitem__)
    return Outcome(False, f"**{fault}** {max(faults[fault] / samples, 0.01):.0%}")


def try_case(case: Case) -> dict[str, Outcome]:
    with tempfile.TemporaryDirectory() as folder, Workshop(Path(folder), PERFMILL) as workshop:
        scene = case.prepare(workshop)
        threads = scene.run("perf", "script", "-F", "comm", "-i", workshop.recording).stdout
        samples = sum(thread in case.truth for thread in threads.decode().split())
        return {name: try_reader(read, case, scene, samples) for name, read in READERS.items()}


def summary(kind: str, results: list[dict[str, Outcome]]) -> dict[str, str]:
    passed = {name: str(sum(result[name].passed for result in results)) for name in READERS}
    return {"kind": kind, "cases": str(len(results)), **passed}


def _tools_folder() -> Path:
    """Where prepare() installs from conda-forge. It puts that folder's bin first on PATH."""
    return Path(os.get_exec_path()[0]).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=KINDS, default=KINDS, metavar="KIND", help="%(choices)s"
    )
    kinds = parser.parse_args().only
    prepare("rivals", "test", "test-tools", "toolchains", "other-cpus", "go", "elfutils")
    os.environ.setdefault("PERFMILL_NEW_ELFUTILS", str(_tools_folder() / "elfutils"))

    summaries, details, everything = [], [], []
    for kind in kinds:
        say(kind)
        results = [try_case(case) for case in KINDS[kind]]
        summaries.append(summary(kind, results))
        everything += results
        for case, result in zip(KINDS[kind], results):
            cells = {name: outcome.text for name, outcome in result.items()}
            details.append({"kind": kind, "case": case.name, **cells})
    print_table([*summaries, summary("all", everything)])
    print_table(details)
    return 0 if all(result["perfmill"].passed for result in everything) else 1


if __name__ == "__main__":
    sys.exit(main())
