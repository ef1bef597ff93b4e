"""Names and inlined frames that are not, or not plainly, in the binary."""

from pathlib import Path

from ..case import INLINED, INLINED_STACK, PLAIN, Case, Hints, Step, hot, recorded, reworked
from ..verdict import Verdict
from ..workshop import COMPILERS, Program, Workshop

SERVER = "http://127.0.0.1:8002"


def _split(workshop: Workshop, binary: Path, debug_file: Path) -> Path:
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    workshop.run("objcopy", "--only-keep-debug", binary, debug_file)
    workshop.run("strip", binary)
    return debug_file


def _split_into_tree(workshop: Workshop, binary: Path, tree: Path) -> None:
    digits = workshop.build_id(binary)
    _split(workshop, binary, tree / ".build-id" / digits[:2] / f"{digits[2:]}.debug")


def _in_symbol_dir(workshop: Workshop, binary: Path) -> Hints:
    _split_into_tree(workshop, binary, workshop.folder / "symbols")
    return Hints(symbol_dir=workshop.folder / "symbols")


def _in_sysroot(workshop: Workshop, binary: Path) -> Hints:
    _split_into_tree(workshop, binary, workshop.folder / "sysroot/usr/lib/debug")
    return Hints(sysroot=workshop.sysroot_with(binary))


def behind_debuglink(workshop: Workshop, binary: Path, name: str = "program.debug") -> None:
    debug_file = _split(workshop, binary, workshop.folder / name)
    workshop.run("objcopy", f"--add-gnu-debuglink={debug_file}", binary)


def _behind_own_name(workshop: Workshop, binary: Path) -> None:
    behind_debuglink(workshop, binary, f".debug/{binary.name}")


def _behind_stale_link(workshop: Workshop, binary: Path) -> None:
    behind_debuglink(workshop, binary)
    other = workshop.build(PLAIN.using("-DREBUILT"), "other")
    _split(workshop, other, workshop.folder / "program.debug")


def _shared_by_dwz(workshop: Workshop, binary: Path) -> None:
    sibling = workshop.build(INLINED.using("-DREBUILT"), "sibling")
    workshop.run("dwz", "--multifile", workshop.folder / "common.debug", binary, sibling)


def _as_mini_debug_info(workshop: Workshop, binary: Path) -> None:
    symbols = _split(workshop, binary, workshop.folder / "symbols")
    workshop.run("strip", "--strip-debug", symbols)
    workshop.run("xz", symbols)
    workshop.run("objcopy", "--add-section", ".gnu_debugdata=symbols.xz", binary)


def _compressed(method: str) -> Step:
    def compress(workshop: Workshop, binary: Path) -> None:
        workshop.run("objcopy", f"--compress-debug-sections={method}", binary)

    return compress


def in_package(workshop: Workshop, binary: Path) -> None:
    parts = list(workshop.folder.glob("*.dwo"))
    workshop.run("llvm-dwp-19", *parts, "-o", f"{binary}.dwp")
    for part in parts:
        part.unlink()


def _in_package_for_new_elfutils(workshop: Workshop, binary: Path) -> Hints:
    in_package(workshop, binary)
    return Hints(environment={"LD_LIBRARY_PATH": str(workshop.new_elfutils() / "lib")})


def on_server(workshop: Workshop, binary: Path) -> Hints:
    """debuginfod listens on every interface, so it gets a network that has only loopback."""
    workshop.copy_to(binary, workshop.folder / "served/unstripped")
    workshop.run("strip", binary)
    script = 'ip link set lo up; echo; exec "$0" --database=:memory: -F served 2>debuginfod.log'
    workshop.tool("ip")
    server, _ = workshop.start(
        *workshop.unshare("--net"), "sh", "-ec", script, workshop.tool("debuginfod")
    )
    workshop.clean_up.callback(server.kill)
    hints = Hints(environment={"DEBUGINFOD_URLS": SERVER}, launcher=workshop.network_of(server))

    url = f"{SERVER}/buildid/{workshop.build_id(binary)}/debuginfo"
    poll = 'until "$0" --silent --fail --output /dev/null "$1"; do sleep 0.05; done'
    workshop.run(*hints.launcher, "timeout", "60", "sh", "-c", poll, workshop.tool("curl"), url)
    return hints


def _only_on_server(workshop: Workshop, binary: Path) -> Hints:
    hints = on_server(workshop, binary)
    binary.unlink()
    return hints


def _moved(name: str, step: Step, program: Program = INLINED) -> Case:
    return Case(name, reworked(program, step), hot(INLINED_STACK))


SPLIT = {
    f"{name}, DWARF {version}": INLINED.using("-gsplit-dwarf", f"-gdwarf-{version}", compiler=cc)
    for name, cc in COMPILERS.items()
    for version in (4, 5)
}
# Given GCC's DWARF 5, llvm-dwp 19 never ends.
_PACKABLE = [name for name in SPLIT if name != "GCC, DWARF 5"]

CASES = [
    _moved("build-id tree in --symbol-dir", _in_symbol_dir),
    _moved("build-id tree in --sysroot", _in_sysroot),
    _moved("debuglink", behind_debuglink),
    _moved("debuglink, no build id", behind_debuglink, INLINED.using("-Wl,--build-id=none")),
    _moved("debuglink with the binary's own name", _behind_own_name),
    Case(
        "debuglink to another build",
        reworked(PLAIN, _behind_stale_link),
        attainable=Verdict.NAMELESS,
    ),
    _moved("dwz", _shared_by_dwz),
    *(Case(f".dwo, {name}", recorded(split), hot(INLINED_STACK)) for name, split in SPLIT.items()),
    *(_moved(f".dwp, {name}", _in_package_for_new_elfutils, SPLIT[name]) for name in _PACKABLE),
    Case("MiniDebugInfo", reworked(PLAIN, _as_mini_debug_info)),
    *(_moved(f"{method} sections", _compressed(method)) for method in ("zlib", "zlib-gnu", "zstd")),
    _moved("debuginfod", on_server),
    Case("debuginfod, the binary too", recorded(INLINED, then=_only_on_server), hot(INLINED_STACK)),
]
