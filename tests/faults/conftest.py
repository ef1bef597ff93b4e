import os
import shutil
import subprocess

import pytest

pytest.register_assert_rewrite("faults.commands")

from support import live  # noqa: E402
from support.environment import lacking  # noqa: E402

from .commands import STORED  # noqa: E402


@pytest.fixture
def folder(tmp_path):
    """Holds the stored recording and its binary."""
    shutil.copy(STORED / "puzzles", tmp_path)
    shutil.copy(STORED / "puzzles.data", tmp_path / "perf.data")
    return tmp_path


@pytest.fixture(scope="session")
def meddling(tmp_path_factory):
    """Makes the environment in which a shell command runs right after a call on a file."""
    library = tmp_path_factory.mktemp("meddler") / "meddler.so"
    live.build("meddler.c", library, "-shared", "-fPIC")
    return lambda call, file, command, skip=0: {
        "LD_PRELOAD": str(library),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "MEDDLE_CALL": call,
        "MEDDLE_FILE": str(file),
        "MEDDLE_COMMAND": command,
        "MEDDLE_SKIP": str(skip),
    }


@pytest.fixture(scope="session")
def full_disk(tmp_path_factory):
    """A file system whose only page is taken by the file "old"."""
    disk = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "nr_blocks=1", "full", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        lacking("permission to mount a tmpfs")
    (disk / "old").write_text("precious")
    yield disk
    subprocess.run(["umount", disk], check=True)
