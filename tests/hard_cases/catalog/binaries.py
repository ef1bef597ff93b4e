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


REBUILT = [
    Case("a copy in the build-id cache", _replace(PLAIN, shutil.move)),
    _lost("no copy (-N)", _replace(PLAIN, shutil.move, *NO_CACHE)),
    _lost("build ids in the maps", _replace(PLAIN, shutil.move, *NO_CACHE, "--buildid-mmap")),
    _lost("compressed, so no ids recorded", _replace(PLAIN, shutil.move, *NO_CACHE, "-z")),
    # perf fills its cache with hard links.
    _lost("overwritten, the cached copy too", _replace(PLAIN, shutil.copyfile)),
    _lost("no build id, new file", _replace(_NO_ID, shutil.move)),
    _lost("no build id, overwritten", _replace(_NO_ID, shutil.copyfile)),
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


OUT_OF_REACH = [
    Case("deleted, still running", _out_of_reach(in_container=False, alive=True)),
    Case("deleted, in --sysroot", _out_of_reach(in_container=False, sysroot=True)),
    _lost("deleted and gone", _out_of_reach(in_container=False), "missing"),
    Case("container, still running", _out_of_reach(in_container=True, alive=True)),
    Case("container, in --sysroot", _out_of_reach(in_container=True, sysroot=True)),
    _lost("container gone, another file at its path", _out_of_reach(in_container=True), "missing"),
]
