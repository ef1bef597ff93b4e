"""Asks binutils about an ELF file."""

import re
from collections import defaultdict
from pathlib import Path

from tests.support.oracles import output_of


def elf_addresses(binary: Path, offsets: list[int]) -> list[int]:
    headers = output_of("readelf", "--program-headers", "--wide", binary)
    segments = [
        [int(number, 16) for number in numbers]
        for numbers in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers)
    ]
    return [
        next(offset - start + base for start, base, size in segments if 0 <= offset - start < size)
        for offset in offsets
    ]


def _debug_file(binary: Path) -> Path | None:
    build_id = re.search(r"Build ID: (\w\w)(\w+)", output_of("readelf", "--notes", binary))
    path = Path(build_id.expand(r"/usr/lib/debug/.build-id/\1/\2.debug")) if build_id else None
    return path if path and path.exists() else None


def symbol_ranges(binary: Path) -> dict[str, list[range]]:
    """The addresses that each name covers, by the separate debug file if there is one."""
    listing = output_of("nm", "--print-size", _debug_file(binary) or binary)
    ranges = defaultdict(list)
    for start, size, name in re.findall(r"^(\w+) (\w+) . ([^@\n]+)", listing, re.M):
        ranges[name].append(range(int(start, 16), int(start, 16) + int(size, 16)))
    return ranges
