"""Code that belongs to a kernel, which may not be the one that is running."""

import os
import re
from pathlib import Path

from tests.support.perf_event import CPU_CLOCK, Mode
from tests.support.recording import Recording

from ..case import Case, Hints, hot, recorded
from ..verdict import NO_NAME, Verdict
from ..workshop import DWARF, Workshop, under_main

_CLOCK = under_main("clock.c").using("-fno-plt")
_CALLER = "main;outer;middle"
_IN_LIBC = f"{_CALLER};.*clock_gettime.*"
# The vDSO has names only for its entry points.
_IN_VDSO = f"{_IN_LIBC};.*clock_gettime|{NO_NAME}"
_CLOCK_STACKS = hot(_IN_VDSO, f"{_IN_VDSO};{NO_NAME}", _IN_LIBC, _CALLER)


def _as_from_another_kernel(workshop: Workshop, binary: Path) -> None:
    """Changes the kernel's release and the build ids of the kernel and its vDSO."""
    listing = workshop.output("perf", "buildid-list", "-i", workshop.recording)
    marks = [bytes.fromhex(digits) for digits in re.findall(r"(\w+) +\[", listing)]
    data = workshop.recording.read_bytes()
    for mark in [*marks, os.uname().release.encode()]:
        data = data.replace(mark, mark[::-1])
    workshop.recording.write_bytes(data)


VDSO = [
    Case("with the build-id cache", recorded(_CLOCK, DWARF), _CLOCK_STACKS),
    Case("without the cache", recorded(_CLOCK), _CLOCK_STACKS),
    Case(
        "another kernel's",
        recorded(_CLOCK, then=_as_from_another_kernel),
        hot(f"{_IN_LIBC};{NO_NAME}", _IN_LIBC, _CALLER),
        Verdict.STOPPED,
        status=("[vdso]", "missing|mismatch"),
    ),
]

_FUNCTIONS = ("ksys_read", "vfs_read")
_SLIDE = 0x1200000
_TEXT_SIZE = 0x4000000
_OTHER_ID = bytes(range(20))


def _write_recording(workshop: Workshop, symbols: dict[str, int], build_id: bytes) -> None:
    """Of a kernel that had the symbols at these addresses."""
    recording = Recording(CPU_CLOCK)
    if build_id != _OTHER_ID:
        recording.set_this_machine()
    recording.add_build_id("[kernel.kallsyms]", build_id, Mode.KERNEL)
    recording.kernel_map(symbols["_text"], _TEXT_SIZE, "[kernel.kallsyms]_text", symbols["_text"])
    recording.exec(7, "hot")
    for _ in range(200):
        recording.sample(7, kernel=[symbols[name] + 8 for name in reversed(_FUNCTIONS)])
    recording.write(workshop.recording)


def _running_kernel(workshop: Workshop, slide: int) -> dict[str, int]:
    rows = (line.split() for line in Path("/proc/kallsyms").read_text().splitlines())
    symbols = {row[2]: int(row[0], 16) for row in rows if row[2] in ("_text", *_FUNCTIONS)}
    if not symbols.get("_text"):
        workshop.lacking("permission to read the kernel's addresses")
    return {name: address + slide for name, address in symbols.items()}


def _another_boot(workshop: Workshop) -> None:
    symbols = _running_kernel(workshop, _SLIDE)
    _write_recording(
        workshop, symbols, bytes.fromhex(workshop.output("perf", "buildid-list", "-k"))
    )


def _another_machine(workshop: Workshop) -> None:
    _write_recording(workshop, _running_kernel(workshop, 0), _OTHER_ID)


def _with_kallsyms(workshop: Workshop, hidden: bool) -> Hints:
    names = ("_text", "_stext", "decoy_before", *_FUNCTIONS, "decoy_after", "_etext")
    symbols = {name: 0xFFFF_FFFF_8100_0000 + 0x1000 * at for at, name in enumerate(names)}
    _write_recording(workshop, {name: at + _SLIDE for name, at in symbols.items()}, _OTHER_ID)
    kallsyms = workshop.folder / "kallsyms"
    kallsyms.write_text(
        "".join(f"{0 if hidden else at:016x} T {name}\n" for name, at in symbols.items())
    )
    return Hints(kallsyms=kallsyms)


_READING = hot(";".join(_FUNCTIONS))
SYMBOLS = [
    Case("another boot of this build", _another_boot, _READING),
    Case("another build", _another_machine, hot("its_own_caller;its_own_callee"), Verdict.NAMELESS),
    Case("kallsyms from another boot", lambda shop: _with_kallsyms(shop, hidden=False), _READING),
    Case(
        "all-zero kallsyms",
        lambda shop: _with_kallsyms(shop, hidden=True),
        _READING,
        Verdict.NAMELESS,
    ),
]
