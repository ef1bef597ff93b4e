"""What a test needs from the machine. A lack skips the test, or fails it under CI=true."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFMILL_BUILD", ROOT / "build"))


def lacking(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")


def tool(name):
    """The path of a program."""
    return shutil.which(name) or lacking(f"the program {name}")


def corpus(name):
    """A folder of third-party recordings, which are kept outside the project."""
    path = ROOT.parent / "shared" / "corpus" / name
    return path if path.is_dir() else lacking(f"the corpus in ../shared/corpus/{name}")


@functools.cache
def _may_record(scope):
    with tempfile.TemporaryDirectory() as folder:
        command = [tool("perf"), "record", "-q", "-N", "-e", "cpu-clock", "-g", *scope]
        command += ["-o", f"{folder}/perf.data", "--", "true"]
        return subprocess.run(command, capture_output=True).returncode == 0


def recorder(system_wide=False):
    """The path of a perf that may record."""
    if not _may_record(("-a",) if system_wide else ()):
        lacking("permission for perf to record" + (" the whole system" if system_wide else ""))
    return tool("perf")


def tracing_recorder():
    """The path of a perf that may record tracepoints."""
    if not os.path.isdir("/sys/kernel/tracing/events"):
        lacking("tracefs at /sys/kernel/tracing")
    return recorder(system_wide=True)
