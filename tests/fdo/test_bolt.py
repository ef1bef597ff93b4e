"""BOLT reads our profiles as it reads the recordings themselves, and applies them."""

import re
import subprocess
from pathlib import Path

from support.command import perfmill
from support.environment import tool
from support.live import CLOCK, record
from support.oracles import output_of

OPTIMIZE = ("--reorder-blocks=ext-tsp", "--reorder-functions=cdsort", "--split-functions")


def bolt(*args):
    return output_of(tool("llvm-bolt-19"), *args)


def perf2bolt(binary, data, output, *options):
    """Debian's perf2bolt-19 takes itself for llvm-bolt."""
    program = Path(tool("llvm-bolt-19")).resolve().with_name("perf2bolt")
    output_of(program, binary, "-p", data, "-o", output, *options)
    return records_in(output)


def records_in(fdata):
    return sorted(fdata.read_text().splitlines())


def profiled_functions(log):
    return int(
        re.search(r"(\d+) out of \d+ functions in the binary .* non-empty execution", log)[1]
    )


def test_branches_aggregate_as_perf2bolt_does(traced, tmp_path):
    program = traced()
    counts = program.write(tmp_path / "ours.counts")
    perfmill("fdo", counts, "--binary", program.binary, "-o", tmp_path / "indirect.bolt")
    program.write(tmp_path / "direct.bolt")
    for name in "direct", "indirect":
        profile = tmp_path / f"{name}.bolt"
        log = bolt(program.binary, "--aggregate-only", "--pa", "-p", profile, "-o", tmp_path / name)
        assert float(re.search(r"mismatching disassembled.*\(([\d.]+)%", log)[1]) < 1
    theirs = perf2bolt(program.binary, program.data, tmp_path / "theirs")
    assert records_in(tmp_path / "direct") == theirs
    # A count file has no branches that enter or leave the binary.
    assert records_in(tmp_path / "indirect") == [one for one in theirs if "[unknown]" not in one]


def test_bolt_applies_branches(traced, tmp_path):
    program, optimized = traced("gcc-12", "-no-pie"), tmp_path / "optimized"
    profile = program.write(tmp_path / "ours.bolt")
    log = bolt(program.binary, "--pa", "-p", profile, "-o", optimized, *OPTIMIZE)
    assert profiled_functions(log) >= 6
    subprocess.run([optimized], check=True)


def test_bolt_applies_plain_samples(traced, tmp_path):
    binary, profile = traced().binary, tmp_path / "ours.bolt"
    source = record(tmp_path / "perf.data", CLOCK, binary, 4_000_000)
    assert "--data" in source.run("fdo", "--binary", binary, "-o", profile).stderr
    assert records_in(profile) == perf2bolt(binary, source.path, tmp_path / "theirs", "--nl")
    log = bolt(binary, f"--data={profile}", "-o", tmp_path / "optimized", *OPTIMIZE)
    assert profiled_functions(log) >= 2
