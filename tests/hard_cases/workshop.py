"""A folder in which one case builds, runs and records its programs."""

import os
import re
import resource
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Mapping, NoReturn, Sequence

from tests.support.oracles import Argument

PROGRAMS = Path(__file__).parent / "programs"
COMPILERS = {"GCC": "gcc", "Clang": "clang-19"}

DWARF = ("--call-graph", "dwarf,4096")
FRAME_POINTERS = ("-g",)
NO_CACHE = ("-N",)

_AS_ROOT = os.geteuid() == 0
_USUAL_FLAGS = ("-O2", "-g", "-Wall", "-Wextra", "-Werror", "-fno-optimize-sibling-calls")


@dataclass(frozen=True)
class Program:
    sources: tuple[str, ...]
    flags: tuple[str, ...] = ()
    compiler: str = "gcc"

    def using(self, *flags: str, compiler: str = "") -> "Program":
        return replace(self, flags=self.flags + flags, compiler=compiler or self.compiler)


def under_main(*sources: str) -> Program:
    return Program(("main.c", *sources))


def library(source: str) -> Program:
    return Program((source,), ("-shared", "-fPIC"))


def _buffer_size() -> str:
    """As large as allowed, so that no record is lost while a busy machine keeps perf waiting."""
    lockable = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0]
    if _AS_ROOT or lockable == resource.RLIM_INFINITY:
        return "16M"
    return f"{max(512, lockable // 2048 // (os.cpu_count() or 1))}K"


def _give_up(what: str) -> NoReturn:
    raise SystemExit(f"this needs {what}")


class Workshop:
    """Leaving it ends what the case started. lacking is told what the machine does not have."""

    def __init__(
        self, folder: Path, perfmill: Path, lacking: Callable[[str], NoReturn] = _give_up
    ) -> None:
        self.clean_up = ExitStack()
        self.folder = folder
        self.perfmill = perfmill.absolute()
        self.lacking = lacking
        self.recording = folder / "perf.data"
        # With a home of its own, a case has its own build-id cache.
        self.environment = {"HOME": str(folder), "PATH": os.environ["PATH"]}
        self.environment |= {name: os.environ[name] for name in os.environ if "SAN_OPT" in name}

    def __enter__(self) -> "Workshop":
        return self

    def __exit__(self, *_: object) -> None:
        self.clean_up.close()

    def tool(self, name: Argument) -> str:
        return shutil.which(str(name)) or self.lacking(f"the program {name}")

    def run(
        self, program: Argument, *arguments: Argument, environment: Mapping[str, str] = {}
    ) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(
            [self.tool(program), *arguments],
            cwd=self.folder,
            env={**self.environment, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
        if done.returncode:
            raise RuntimeError(
                f"{done.args!r} ended with {done.returncode}: {done.stderr.decode()}"
            )
        return done

    def output(self, program: Argument, *arguments: Argument) -> str:
        return self.run(program, *arguments).stdout.decode()

    def start(self, program: Argument, *arguments: Argument) -> tuple[subprocess.Popen[bytes], str]:
        """Waits for its first line of output. Leaving closes its input and waits for its end."""
        process = subprocess.Popen(
            [self.tool(program), *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.clean_up.enter_context(process)
        if not process.stdout or not (line := process.stdout.readline()):
            raise RuntimeError(f"{process.args!r} did not start")
        return process, line.decode()

    # ---- Building

    def build(self, program: Program, name: str = "program") -> Path:
        sources = (PROGRAMS / source for source in program.sources)
        flags = (*_USUAL_FLAGS, "-Wl,--build-id=sha1", *program.flags)
        self.run(program.compiler, *sources, *flags, "-o", name)
        return self.folder / name

    def build_id(self, binary: Argument) -> str:
        notes = self.output("readelf", "--notes", binary)
        return str(re.findall(r"Build ID: (\w+)", notes)[0])

    def copy_to(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)

    def sysroot_with(self, binary: Path) -> Path:
        """A copy of the binary and its libraries, each under its own path."""
        root = self.folder / "sysroot"
        for path in [binary, *map(Path, re.findall(r"/\S+", self.output("ldd", binary)))]:
            self.copy_to(path, root / path.resolve().relative_to("/"))
        return root

    def new_elfutils(self) -> Path:
        prefix = os.environ.get("PERFMILL_NEW_ELFUTILS")
        return Path(prefix or self.lacking("elfutils 0.194 or later in $PERFMILL_NEW_ELFUTILS"))

    # ---- Recording

    def unshare(self, *namespaces: str) -> list[str]:
        """The start of a command that runs in new namespaces."""
        command = [self.tool("unshare"), *([] if _AS_ROOT else ["--map-root-user"]), *namespaces]
        if subprocess.run([*command, "true"], capture_output=True).returncode:
            self.lacking("permission to make namespaces")
        return command

    def network_of(self, process: subprocess.Popen[bytes]) -> list[str]:
        """The start of a command that runs in the process's network namespace."""
        as_its_root = [] if _AS_ROOT else ["--user", "--preserve-credentials"]
        return ["nsenter", f"--target={process.pid}", "--net", *as_its_root]

    def recorder(self, *options: Argument) -> list[Argument]:
        """The start of a command that records. Later options override earlier ones."""
        usual = ["-q", "--no-bpf-event", "-e", "cpu-clock:u", "-c", "100000", "-m", _buffer_size()]
        return [self.tool("perf"), "record", *usual, "-o", self.recording, *options, "--"]

    def record(self, *command: Argument, options: Sequence[Argument] = DWARF + NO_CACHE) -> None:
        self.run(*self.recorder(*options), *command)

    def serve(self, *command: Argument) -> subprocess.Popen[bytes]:
        """Starts a program built on main.c, which then waits for requests."""
        return self.start(*command, "--serve")[0]

    def attach(self, server: subprocess.Popen[bytes], pid: int = 0) -> None:
        """Records one request. pid is needed if the server is a child of the started process."""
        recorder = self.recorder(*DWARF, *NO_CACHE, "-p", str(pid or server.pid))
        subprocess.run(
            [*recorder, "sh", "-c", "echo; read reply"],
            env=self.environment,
            stdin=server.stdout,
            stdout=server.stdin,
            check=True,
            timeout=120,
        )
