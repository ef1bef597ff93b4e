"""Compares the function, file and line of every frame with llvm-symbolizer's."""

import os
from collections import defaultdict
from pathlib import Path

from tests.support import oracles, pprof
from tests.support.oracles import SourceFrame

from .binaries import elf_addresses, symbol_ranges
from .tally import Tally

Chain = list[SourceFrame]  # innermost first

_ALIAS = "only the choice among symbols that cover the address"


def _normal(chain: Chain) -> Chain:
    """A file without a line says nothing, and one path has several spellings."""
    return [
        SourceFrame(function, os.path.normpath(file) if line else "", line)
        for function, file, line in chain
    ]


def _our_chain(place: pprof.Location) -> Chain:
    return [
        SourceFrame(function.system_name or function.name, function.file, line)
        for function, line, _ in place.lines
    ]


def _first_difference(ours: Chain, theirs: Chain) -> tuple[str, object, object]:
    if len(ours) != len(theirs):
        return "number of frames", len(ours), len(theirs)
    return next(
        (part, one, other)
        for frames in zip(ours, theirs)
        for part, one, other in zip(SourceFrame._fields, *frames)
        if one != other
    )


def _compare_binary(tally: Tally, binary: Path, places: list[pprof.Location]) -> None:
    addresses = elf_addresses(binary, [place.file_offset for place in places])
    reference = oracles.inline_chains("llvm-symbolizer-19", binary, addresses)
    symbols = symbol_ranges(binary)
    for address, place in zip(addresses, places):
        ours, theirs = _normal(_our_chain(place)), _normal(reference[address])
        if not any(frame.line for frame in ours + theirs):
            continue
        if ours == theirs:
            tally.agreed += 1
            continue
        outermost = ours[-1].function
        renamed = [*theirs[:-1], theirs[-1]._replace(function=outermost)]
        is_alias = ours == renamed and any(address in span for span in symbols[outermost])
        part, one, other = _first_difference(ours, theirs)
        kind = _ALIAS if is_alias else f"{part} in {binary.name}"
        tally.differ(kind, f"{binary.name} {address:#x}: {one} here, {other} there")


def compare(profile: pprof.Profile) -> Tally:
    """Counts each location once. Those for which neither side has a line are left out."""
    by_binary: dict[Path, list[pprof.Location]] = defaultdict(list)
    for place in profile.locations:
        by_binary[Path(place.path)].append(place)

    tally = Tally("inline chains equal llvm-symbolizer's", 0.99, harmless_kind=_ALIAS)
    for binary, places in by_binary.items():
        if binary.is_file() and binary.suffix != ".map":
            _compare_binary(tally, binary, places)
    return tally
