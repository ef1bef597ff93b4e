"""Lua from Debian's source package: the third-party program of the compiler-profile benchmarks."""

import argparse
import os
import subprocess
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import tracer

from .project import ROOT, Command, say

SCRIPT = ROOT / "bench" / "programs" / "mixed.lua"
GCC = ["gcc-12", "-O2", "-g"]
CLANG = ["clang-19", "-O2", "-g", "-fdebug-info-for-profiling"]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--work",
        type=lambda text: Path(text).resolve(),
        default=Path.home() / ".cache" / "perfmill" / "fdo",
        metavar="DIR",
        help="keeps sources, builds and recordings (default: ~/.cache/perfmill/fdo)",
    )
    return parser


def sources(work: Path) -> list[Path]:
    """Fetched once, from the system's Debian mirror and without touching its package lists."""
    if not list(work.glob("lua-*/src")):
        say("fetching Lua's source")
        query = ["--format", "$(REPO_URI) $(RELEASE)", "Label: Debian", "Identifier: Packages"]
        mirror = subprocess.check_output(["apt-get", "indextargets", *query], text=True)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "lists", "partial").mkdir(parents=True)
            Path(folder, "only.list").write_text(f"deb-src {mirror.splitlines()[0]} main\n")
            apt = ["apt-get", "-qq", "-oDir::Etc::SourceList=/dev/null", f"-oDir::Cache={folder}"]
            apt += [f"-oDir::Etc::SourceParts={folder}", f"-oDir::State::Lists={folder}/lists"]
            for action in ["update"], ["source", "--download-only", "lua5.4"]:
                subprocess.run([*apt, *action], cwd=folder, check=True)
            with tarfile.open(next(Path(folder).glob("*.orig.tar.gz"))) as archive:
                archive.extractall(work)
    return sorted(path for path in work.glob("lua-*/src/*.c") if path.name != "luac.c")


def build(binary: Path, compiler: list[str]) -> Path:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def compiled(source: Path) -> Path:
            output = Path(folder, source.stem + ".o")
            subprocess.run([*compiler, "-DLUA_USE_POSIX", "-c", source, "-o", output], check=True)
            return output

        say(f"building {binary}")
        objects = list(pool.map(compiled, sources(binary.parent)))
        link: Command = [compiler[0], *objects, "-lm", "-Wl,--build-id,--emit-relocs"]
        subprocess.run([*link, "-o", binary], check=True)
    return binary


def built(binary: Path, compiler: list[str]) -> Path:
    return binary if binary.exists() else build(binary, compiler)


def trace(binary: Path, size: int) -> tracer.Trace:
    """Of one round. A size of 60 takes some three million steps."""
    say(f"single-stepping {binary}")
    return tracer.trace(tracer.build_stepper(binary.parent), binary, SCRIPT, "1", str(size))
