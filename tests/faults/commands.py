"""Every way to run the commands on the stored recording, and ways to make them fail."""

import os
import resource
import subprocess
from zlib import crc32

from support.command import ISOLATED
from support.environment import BUILD, ROOT

STORED = ROOT / "examples" / "stored"
READ = "perf.data -q -j 2 --symbol-dir ."
FORMATS = "pprof", "folded", "script", "firefox", "html", "svg", "sqlite", "jsonl"
AUTOFDO = "--binary=puzzles --profile=perf.data --use_lbr=false"

# Those that take the name of an output, which goes in place of {}.
WRITERS = {
    **{name: f"perfmill convert {READ} -f {name} -o {{}}" for name in FORMATS},
    **{
        f"fdo-{name}": f"perfmill fdo perf.data -q --binary puzzles -f {name} -o {{}}"
        for name in ("counts", "llvm", "gcov", "bolt")
    },
    "slice": "perfmill slice perf.data -q --time 10%,90% -o {}",
    "perf_to_profile": "compat/perf_to_profile -f -i perf.data -o {}",
    "perf2pprof": "compat/perf2pprof -i perf.data -o {}",
    "create_gcov": f"compat/create_gcov {AUTOFDO} --gcov={{}}",
    "create_llvm_prof": f"compat/create_llvm_prof {AUTOFDO} --out={{}}",
}
FOLDER_WRITERS = {
    "archive": f"perfmill archive {READ} -o {{}}",
    "fdo-builds": "perfmill fdo perf.data -q --by-build-id -o {}",
}
PRINTERS = {
    **{name: f"perfmill {name} {READ}" for name in ("top", "tree", "info")},
    "annotate": f"perfmill annotate {READ} count_primes",
    "diff": f"perfmill diff --base perf.data --new {READ}",
    "sql": f"perfmill sql {READ} SELECT*FROM(samples)",
    **{name: WRITERS[name].format("-") for name in (*FORMATS, "slice", "fdo-llvm")},
}


def start(command, folder, limits=(), env=(), prepare=None, **options):
    """Limits are pairs such as ("NOFILE", 8). The child calls prepare() before it starts."""

    def restrict():
        if prepare:
            prepare()
        for name, value in limits:
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    program, *arguments = command.split()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    environment = {**os.environ, **ISOLATED, **dict(env)}
    return subprocess.Popen(
        [BUILD / program, *arguments], cwd=folder, env=environment, preexec_fn=restrict, **options
    )


def finish(process, rest_of_input=None):
    """(status, output, lines of standard error)"""
    try:
        output, said = process.communicate(rest_of_input, timeout=120)
    finally:
        process.kill()
    return process.returncode, output, said.decode().splitlines()


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def assert_fails(outcome, cause):
    status, _, said = outcome
    assert status == 1 and len(said) == 1 and cause in said[0], outcome


def contents(folder):
    """A checksum for each file, and None for each folder."""
    paths = folder.rglob("*")
    return {path: crc32(path.read_bytes()) if path.is_file() else None for path in paths}
