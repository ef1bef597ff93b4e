"""Builds the programs in tests/programs and records them with the real perf."""

import re
import subprocess

from .environment import ROOT, recorder, tool
from .inputs import Input
from .oracles import output_of

PROGRAMS = ROOT / "tests" / "programs"
# New kernels refuse an ordinary user's call chains unless those of the kernel are left out.
CLOCK = ("-e", "cpu-clock:u", "-F", "2000", "--user-callchains")
FRAME_POINTERS = (*CLOCK, "-g")
DWARF = (*CLOCK, "--call-graph", "dwarf,4096")


def build(source, binary, *flags):
    compiler = tool("g++" if source.endswith(".cc") else "gcc")
    usual = ["-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-Wl,--build-id"]
    output_of(compiler, *usual, *flags, PROGRAMS / source, "-o", binary)
    return binary


def record_command(path, options, program):
    # Leaves the user's build-id cache alone. Watching for BPF programs would add a second.
    usual = ["-q", "--no-buildid-cache", "--no-bpf-event"]
    return [recorder(), "record", *usual, *options, "-o", path, "--", *map(str, program)]


def record(path, options, *program):
    output_of(*record_command(path, options, program))
    return Input(path)


def record_stream(options, *program):
    return Input(stdin=subprocess.check_output(record_command("-", options, program)))


def address_of(binary, name):
    symbols = output_of(tool("nm"), binary)
    return int(re.search(rf"^(\w+) . {re.escape(name)}$", symbols, re.M)[1], 16)


def build_id_of(binary):
    return re.search(r"Build ID: (\w+)", output_of(tool("readelf"), "-n", binary))[1]
