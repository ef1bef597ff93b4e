"""Runs annotate, builds recordings for it, and asks objdump and perf annotate for their view."""

import json
import re
from typing import NamedTuple

from .environment import tool
from .live import build_id_of
from .oracles import output_of
from .scenes import PID, app

BASE = 0x5000_0000


class Disassembled(NamedTuple):
    symbol: str
    mnemonic: str
    target: str


def annotate(source, name, *args, **options):
    """The matching functions, weighed in samples."""
    done = source.run("annotate", name, "--json", "--weight", "samples", *args, **options)
    return json.loads(done.stdout)["functions"]


def address(instruction):
    return int(instruction["address"], 16)


def disassembly(binary, objdump="objdump"):
    """{address: Disassembled}"""
    found, symbol = {}, ""
    for line in output_of(tool(objdump), "-d", "--no-show-raw-insn", binary).splitlines():
        if heading := re.fullmatch(r"\w+ <(.*)>:", line):
            symbol = heading[1]
        elif row := re.fullmatch(r" *(\w+):\s+(\S+)\s*(?:[^#]*? <(.*)>|.*)", line):
            found[int(row[1], 16)] = Disassembled(symbol, row[2], row[3] or "")
    return found


def sampled_at(binary, *stacks):
    """A recording of these stacks of addresses, leaf first, in a position-independent binary."""
    headers = output_of(tool("readelf"), "--segments", "--wide", binary)
    offset, start = (int(x, 16) for x in re.search(r"LOAD +(\w+) (\w+) .* E ", headers).groups())
    recording = app()
    build_id = bytes.fromhex(build_id_of(binary))
    recording.mmap(PID, BASE + start, 1 << 24, str(binary), offset, build_id=build_id)
    for stack in stacks:
        recording.sample(PID, [BASE + place for place in stack])
    return recording


def perf_annotate(perf, recording, symbol):
    """{address: samples} for each of the symbol's instructions."""
    options = ["--stdio", "--show-nr-samples", "--no-source", "-i", recording, "-s", symbol]
    rows = re.findall(r"^ *(\d+) +: +([0-9a-f]+): ", output_of(perf, "annotate", *options), re.M)
    return {int(place, 16): int(samples) for samples, place in rows}
