"""Two functions that lie at one address, one after the other."""

from pathlib import Path

from ..case import PLAIN, Case
from ..workshop import DWARF, NO_CACHE, Program, Workshop, library

_PHASES = ("first", "second")
_TRUTH = {phase: [f"main;outer;middle;{phase}_inner"] for phase in _PHASES}
_FIXED = PLAIN.using("-no-pie")


def _twins(workshop: Workshop, program: Program) -> list[Path]:
    return [
        workshop.build(
            program.using(f'-DPHASE="{phase}"', f"-DINNER={phase}_inner"), f"{phase}.elf"
        )
        for phase in _PHASES
    ]


def _dlopen(workshop: Workshop) -> None:
    first, second = _twins(workshop, library("plain.c"))
    workshop.record(workshop.build(Program(("loader.c",))), first, second, first)


def _exec(workshop: Workshop) -> None:
    workshop.record(*_twins(workshop, _FIXED))


def _pid_reuse(workshop: Workshop) -> None:
    """perf runs in a pid namespace, where the next pid can be chosen."""
    script = 'for program; do echo 99 >/proc/sys/kernel/ns_last_pid; "$program"; done'
    workshop.run(
        *workshop.unshare("--pid", "--fork", "--mount-proc"),
        *workshop.recorder(*DWARF, *NO_CACHE),
        *("sh", "-ec", script, "sh"),
        *_twins(workshop, _FIXED),
    )


CASES = [
    Case("dlclose, then another library", _dlopen, _TRUTH),
    Case("exec", _exec, _TRUTH),
    Case("pid reuse", _pid_reuse, _TRUTH),
]
