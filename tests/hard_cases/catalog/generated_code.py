"""Code that a runtime writes, and announces in a perf map or a jitdump file."""

from pathlib import Path
from typing import Sequence

from tests.support.oracles import Argument

from ..case import Case, Recipe, hot
from ..verdict import Verdict
from ..workshop import DWARF, FRAME_POINTERS, NO_CACHE, PROGRAMS, Program, Workshop, under_main

_MONOTONIC = ("-k", "mono")

_MAPPED = under_main("jit.c", "jit_map.c").using("-DREUSE=0")
_FRESH_MAP, _STALE_MAP = _MAPPED.using("-DSTALE=0"), _MAPPED.using("-DSTALE=1")
_DUMPED = under_main("jit.c", "jit_dump.c").using("-DREUSE=1")
_TOY_STACKS = {phase: [f"main;outer;middle;{phase}_code;inner"] for phase in ("first", "second")}


def _record(workshop: Workshop, options: Sequence[str], *command: Argument) -> None:
    """Also sees to it that the process's perf map does not outlive the workshop."""
    noting_pid = ("sh", "-c", 'echo $$ >pid; exec "$@"', "sh")
    workshop.record(*noting_pid, *command, options=(*options, *NO_CACHE))
    pid = int((workshop.folder / "pid").read_text())
    workshop.clean_up.callback(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)


def _toy(program: Program, *options: str) -> Recipe:
    return lambda workshop: _record(workshop, (*DWARF, *options), workshop.build(program))


def _map_in_container(workshop: Workshop) -> None:
    """The map is /tmp/perf-1.map, in a /tmp that only the running process has."""
    binary = workshop.build(_FRESH_MAP)
    script = 'mount -t tmpfs none /tmp; [ -e "$0" ] || install -D program "$0"; exec "$0" "$@"'
    namespaces = workshop.unshare("--pid", "--fork", "--mount")
    server = workshop.serve(*namespaces, "sh", "-ec", script, binary)
    child = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text()
    workshop.attach(server, int(child))


def _map_in_ended_namespace(workshop: Workshop) -> None:
    """Nothing but its time and content ties /tmp/perf-1.map to the process."""
    workshop.clean_up.callback(Path("/tmp/perf-1.map").unlink, missing_ok=True)
    workshop.record(*workshop.unshare("--pid", "--fork"), workshop.build(_FRESH_MAP))


def _dump_in_pid_namespace(workshop: Workshop) -> None:
    namespace = workshop.unshare("--pid", "--fork")
    _record(workshop, DWARF + _MONOTONIC, *namespace, workshop.build(_DUMPED))


def _node(flag: str, *options: str) -> Recipe:
    plain_calls = ("--no-turbo-inlining", "--no-concurrent-recompilation")
    no_log = ("--no-logfile-per-isolate", "--logfile=/dev/null")
    return lambda workshop: _record(
        workshop, options, workshop.tool("node"), flag, *plain_calls, *no_log, PROGRAMS / "chain.js"
    )


def _java(workshop: Workshop) -> None:
    workshop.run("javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", PROGRAMS / "Chain.java")
    plain_calls = ("-Xbatch", "-XX:-TieredCompilation", "-XX:-Inline", "-XX:+PreserveFramePointer")
    perf_map = ("-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit")
    _record(workshop, FRAME_POINTERS, workshop.tool("java"), *plain_calls, *perf_map, "Chain")


def _injected(recipe: Recipe) -> Recipe:
    def inject(workshop: Workshop) -> None:
        recipe(workshop)
        workshop.run("perf", "inject", "--jit", "-i", workshop.recording, "-o", "injected")
        (workshop.folder / "injected").replace(workshop.recording)
        for dump in workshop.folder.glob("jit-*.dump"):
            dump.unlink()

    return inject


_RUNTIME_STACK = hot(r"...;.*\bouter\b.*;.*\bmiddle\b.*;.*\binner\b.*")
TOY_DUMP = _toy(_DUMPED, *_MONOTONIC)
NODE_DUMP = _node("--perf-prof", *FRAME_POINTERS, *_MONOTONIC)

BETWEEN_NATIVE_FRAMES = Case("generated code between native frames", _toy(_FRESH_MAP), _TOY_STACKS)
CASES = [
    Case("Node's perf map", _node("--perf-basic-prof", *FRAME_POINTERS), _RUNTIME_STACK),
    Case(
        "Node's perf map, DWARF",
        _node("--perf-basic-prof", "--call-graph", "dwarf"),
        _RUNTIME_STACK,
    ),
    Case("Java's perf map", _java, _RUNTIME_STACK),
    Case("perf map in a pid namespace", _map_in_container, _TOY_STACKS),
    Case("stale perf map", _toy(_STALE_MAP), _TOY_STACKS, Verdict.NAMELESS),
    Case("perf map in a pid namespace, ended", _map_in_ended_namespace, _TOY_STACKS),
    Case(
        "no frame pointer in generated code",
        _toy(under_main("trampoline.c", "jit_map.c").using("-DSTALE=0")),
        hot("main;outer;middle;relay;trampoline;inner"),
    ),
    Case("Node's jitdump", NODE_DUMP, _RUNTIME_STACK),
    Case("jitdump, reused address", TOY_DUMP, _TOY_STACKS),
    Case("jitdump in a pid namespace", _dump_in_pid_namespace, _TOY_STACKS),
    Case("perf inject -j, Node", _injected(NODE_DUMP), _RUNTIME_STACK),
    Case("perf inject -j, reused address", _injected(TOY_DUMP), _TOY_STACKS),
]
