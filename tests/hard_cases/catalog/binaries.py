"""The path in the recording no longer leads to the file that ran."""

import shutil
from pathlib import Path
from typing import Callable

from ..case import PLAIN, Case, Hints, Recipe, recorded
from ..verdict import Verdict
from ..workshop import DWARF, NO_CACHE, Program, Workshop

_NO_ID = PLAIN.using("-Wl,--build-id=none")


def _other_build(workshop: Workshop, program: Program = PLAIN) -> Path:
    return workshop.build(program.using("-DREBUILT"), "other")


def _replace(program: Program, put: Callable[[Path, Path], object], *options: str) -> Recipe:
    def rebuild(workshop: Workshop, binary: Path) -> None:
        put(_other_build(workshop, program), binary)

    return recorded(program, DWARF + options, rebuild)


def _lost(name: str, recipe: Recipe, status: str = "mismatch") -> Case:
    return Case(
        name,
        recipe,
        attainable=Verdict.STOPPED,
        stop=f"binary-{status}",
        status=("program", status),
    )


def _copied_afterwards(workshop: Workshop) -> None:
    """The copy of the recording is newer than the new binary."""
    _replace(PLAIN, shutil.copyfile, *NO_CACHE, "-z")(workshop)
    workshop.recording.write_bytes(workshop.recording.read_bytes())


def _while_recording(command: str) -> Recipe:
    """perf then lists the new file's build id."""

    def recipe(workshop: Workshop) -> None:
        workshop.build(PLAIN)
        _other_build(workshop)
        workshop.record("sh", "-ec", f"./program; {command} other program")

    return recipe


def _namesake_in_symbol_dir(workshop: Workshop, binary: Path) -> Hints:
    workshop.copy_to(_other_build(workshop), workshop.folder / "symbols" / binary.name)
    return Hints(symbol_dir=workshop.folder / "symbols")


REBUILT = [
    Case("a copy in the build-id cache", _replace(PLAIN, shutil.move)),
    _lost("no copy (-N)", _replace(PLAIN, shutil.move, *NO_CACHE)),
    _lost("build ids in the maps", _replace(PLAIN, shutil.move, *NO_CACHE, "--buildid-mmap")),
    _lost("compressed, so no ids recorded", _replace(PLAIN, shutil.move, *NO_CACHE, "-z")),
    # perf fills its cache with hard links.
    _lost("overwritten, the cached copy too", _replace(PLAIN, shutil.copyfile)),
    _lost("no build id, new file", _replace(_NO_ID, shutil.move)),
    _lost("no build id, overwritten", _replace(_NO_ID, shutil.copyfile)),
    _lost("overwritten with an old time", _replace(PLAIN, shutil.copy2, *NO_CACHE, "-z")),
    _lost("overwritten, then the recording copied", _copied_afterwards),
    _lost("overwritten while perf runs", _while_recording("cp")),
    _lost("replaced while perf runs", _while_recording("mv")),
    Case(
        "no ids recorded, a namesake in --symbol-dir",
        recorded(PLAIN, (*DWARF, *NO_CACHE, "-z"), _namesake_in_symbol_dir),
    ),
    Case("no build id, left alone", recorded(_NO_ID)),
]


def _out_of_reach(in_container: bool, alive: bool = False, sysroot: bool = False) -> Recipe:
    def recipe(workshop: Workshop) -> Hints:
        (workshop.folder / "bin").mkdir()
        binary = workshop.build(PLAIN, "bin/program")
        hints = Hints(sysroot=workshop.sysroot_with(binary) if sysroot else None)
        if in_container:
            binary.rename(workshop.folder / "true")
            _other_build(workshop).rename(binary)
            script = 'mount -t tmpfs none bin; cp true "$0"; rm true; exec "$0" "$@"'
            server = workshop.serve(*workshop.unshare("--mount"), "sh", "-ec", script, binary)
        else:
            server = workshop.serve(binary)
            binary.unlink()
        workshop.attach(server)
        if not alive:
            server.communicate()
        return hints

    return recipe


def _container_within_recording(workshop: Workshop) -> None:
    """perf then lists the build id of the file outside."""
    workshop.build(PLAIN, "true")
    workshop.copy_to(_other_build(workshop), workshop.folder / "bin" / "program")
    script = "mount -t tmpfs none bin; cp true bin/program; exec bin/program"
    workshop.record(*workshop.unshare("--mount"), "sh", "-ec", script)


OUT_OF_REACH = [
    Case("deleted, still running", _out_of_reach(in_container=False, alive=True)),
    Case("deleted, in --sysroot", _out_of_reach(in_container=False, sysroot=True)),
    _lost("deleted and gone", _out_of_reach(in_container=False), "missing"),
    Case("container, still running", _out_of_reach(in_container=True, alive=True)),
    Case("container, in --sysroot", _out_of_reach(in_container=True, sysroot=True)),
    _lost("container ended before perf", _container_within_recording, "missing"),
    _lost("container gone, another file at its path", _out_of_reach(in_container=True), "missing"),
]
