"""The project's folders and its set-up scripts."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("PERFMILL_BUILD", ROOT / "build"))
PERFMILL = BUILD / "perfmill"

Command = list[str | Path]


def say(message: str) -> None:
    print("==>", message, file=sys.stderr)


def install(*groups: str) -> None:
    """Installs groups of scripts/packages.txt and puts their programs on PATH."""
    programs = subprocess.check_output([ROOT / "scripts" / "install", *groups], text=True).strip()
    os.environ["PATH"] = programs + os.pathsep + os.environ["PATH"]


def prepare(*groups: str) -> None:
    """Builds perfmill, unless PERFMILL_BUILD names a build, and installs the tools."""
    if "PERFMILL_BUILD" not in os.environ:
        subprocess.run([ROOT / "scripts" / "build"], check=True)
    install("perf", "bench", *groups)
    os.environ["DEBUGINFOD_URLS"] = ""  # every tool is to see the same local files
