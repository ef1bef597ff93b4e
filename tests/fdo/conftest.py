"""Programs that are built and single-stepped once for all tests."""

import functools
import platform
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import tracer
from support.command import perfmill
from support.environment import lacking, tool
from support.live import PROGRAMS
from support.oracles import output_of


@dataclass
class Traced:
    binary: Path
    data: Path
    trace: tracer.Trace

    def run(self, *args, **options):
        return perfmill("fdo", self.data, "--binary", self.binary, *args, **options)

    def output(self, format_name, *args):
        return self.run("-f", format_name, *args).stdout

    def write(self, path, *args):
        self.run("-o", path, *args)
        return path


@pytest.fixture(scope="session")
def traced(tmp_path_factory):
    """Makes a Traced of a compiler and its flags. The C++ compilers build another program."""
    if platform.machine() != "x86_64":
        lacking("an x86-64 CPU")
    stepper = tracer.build_stepper(tmp_path_factory.mktemp("stepper"))

    @functools.cache
    def make(compiler="gcc-12", *flags):
        source = PROGRAMS / ("shapes.cc" if "++" in compiler else "branchy.c")
        binary = tmp_path_factory.mktemp("traced") / source.stem
        usual = ["-O2", "-g", "-Wl,--build-id,--emit-relocs"]
        usual += ["-fdebug-info-for-profiling"] if "clang" in compiler else []
        output_of(tool(compiler), *usual, *flags, source, "-o", binary)
        trace = tracer.trace(stepper, binary)
        return Traced(binary, trace.recording().write(binary.with_name("perf.data")), trace)

    return make
