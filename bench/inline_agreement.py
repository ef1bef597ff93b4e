"""Compares the function, file and line of every frame with llvm-symbolizer's."""

import os
import re
from collections import defaultdict
from pathlib import Path

from tests.support import oracles, pprof
from tests.support.oracles import SourceFrame

from .tally import Tally

Chain = list[SourceFrame]  # innermost first


def _elf_addresses(binary: Path, offsets: list[int]) -> list[int]:
    headers = oracles.output_of("readelf", "--program-headers", "--wide", binary)
    segments = [
        [int(number, 16) for number in numbers]
        for numbers in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers)
    ]
    return [
        next(offset - start + base for start, base, size in segments if 0 <= offset - start < size)
        for offset in offsets
    ]


def _normal(chain: Chain) -> Chain:
    """A file without a line says nothing, and one path has several spellings."""
    return [
        SourceFrame(function, os.path.normpath(file) if line else "", line)
        for function, file, line in chain
    ]


def _first_difference(ours: Chain, theirs: Chain) -> tuple[str, object, object]:
    if len(ours) != len(theirs):
        return "number of frames", len(ours), len(theirs)
    for our_frame, their_frame in zip(ours, theirs):
        for part, one, other in zip(SourceFrame._fields, our_frame, their_frame):
            if one != other:
                role = "outermost" if our_frame is ours[-1] else "inlined"
                return f"{role} {part}", one, other
    return "", None, None


def compare(profile: pprof.Profile) -> Tally:
    """Counts each location once. Those for which neither side has a line are left out."""
    by_binary: dict[Path, list[pprof.Location]] = defaultdict(list)
    for place in profile.locations:
        by_binary[Path(place.path)].append(place)

    tally = Tally("inline chains equal llvm-symbolizer's", 0.99)
    for binary, places in by_binary.items():
        if not binary.is_file() or binary.suffix == ".map":
            continue
        addresses = _elf_addresses(binary, [place.file_offset for place in places])
        reference = oracles.inline_chains("llvm-symbolizer-19", binary, addresses)
        for address, place in zip(addresses, places):
            theirs = _normal(reference[address])
            ours = _normal([SourceFrame(f.system_name, f.file, line) for f, line in place.lines])
            if any(frame.line for frame in ours + theirs):
                part, one, other = _first_difference(ours, theirs)
                tally.compare(f"{part} in {binary.name}", f"{address:#x}", one, other)
    return tally
