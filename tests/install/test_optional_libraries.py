"""A build that cannot find Capstone and libtraceevent."""

import json
import shlex
import subprocess

import pytest

from support import live
from support.environment import BUILD, ROOT, tool, tracing_recorder
from support.oracles import output_of

pytestmark = pytest.mark.install

STORED = ROOT / "examples/stored"


def build_without(folder):
    """Returns what CMake says. It compiles only what differs, and takes the rest from BUILD."""
    hidden = f"-DCMAKE_FIND_ROOT_PATH={folder}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
    configure = tool("cmake"), "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Debug", *hidden
    said = subprocess.run(configure, capture_output=True, text=True, check=True).stderr
    objects = []
    entries = json.loads((folder / "compile_commands.json").read_text())
    for source in "object/disassembler.c", "perfdata/tracepoints.c", "cli/main.c":
        entry = next(entry for entry in entries if entry["file"].endswith(source))
        compiler = shlex.split(entry["command"].partition(" -o ")[0])
        objects.append(folder / f"{len(objects)}.o")
        output_of(*compiler, "-Werror", "-c", entry["file"], "-o", objects[-1])
    flags = output_of("pkg-config", "--static", "--libs-only-l", BUILD / "perfmill.pc", "ncursesw")
    archives = BUILD / "libcommand_parts.a", BUILD / "libperfmill.a"
    libraries = set(flags.split()) - {"-lperfmill"}
    output_of("cc", "-fno-lto", *objects, *archives, *libraries, "-o", folder / "perfmill")
    return " ".join(said.split())


def test_it_works_and_says_what_is_missing(tmp_path):
    said = build_without(tmp_path)
    assert "show no instructions; install libcapstone-dev" in said
    assert "no tracepoint fields; install libtraceevent-dev" in said

    def run(*args):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run([tmp_path / "perfmill", *args], check=True, **streams).stdout

    annotation = run("annotate", STORED / "puzzles.data", "count_primes", "--symbol-dir", STORED)
    assert "is_prime" in annotation and "built without Capstone" in annotation

    tracing_recorder()
    traced = live.record(tmp_path / "perf.data", ("-e", "sched:sched_process_exec"), "/bin/true")
    answer = run("sql", traced.path, "SELECT event, fields FROM samples")
    assert "sched:sched_process_exec" in answer and "built without libtraceevent" in answer
