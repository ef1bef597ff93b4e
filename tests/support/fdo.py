"""Parsers for what perfmill fdo writes, and what the compilers make of it. They share nothing with
the writers under test."""

import io
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .oracles import Argument, output_of

Location = tuple[int, int]  # a line's offset, and its discriminator


class Counts(NamedTuple):
    ranges: dict[tuple[int, ...], int]
    addresses: dict[tuple[int, ...], int]
    branches: dict[tuple[int, ...], int]


@dataclass
class Node:
    head: int = 0
    lines: dict[Location, int] = field(default_factory=dict)
    targets: dict[Location, dict[str, int]] = field(default_factory=dict)
    inlined: dict[tuple[Location, str], "Node"] = field(default_factory=dict)
    total: int = field(default=0, compare=False)

    def line(self, offset: int) -> int:
        return max(count for (at, _), count in self.lines.items() if at == offset)

    def calls(self, offset: int) -> dict[str, int]:
        (found,) = (targets for (at, _), targets in self.targets.items() if at == offset)
        return found

    def callee(self, offset: int, name: str) -> "Node":
        (found,) = (n for ((at, _), own), n in self.inlined.items() if (at, own) == (offset, name))
        return found

    def all_lines(self) -> list[tuple[Location, int]]:
        below = (line for node in self.inlined.values() for line in node.all_lines())
        return [*self.lines.items(), *below]


@dataclass
class Gcov:
    version: int
    functions: dict[str, Node] = field(default_factory=dict)
    times: dict[str, int] = field(default_factory=dict)
    summary: tuple[int, ...] = ()  # total, greatest count and head, counts, functions
    cutoffs: list[tuple[int, ...]] = field(default_factory=list)


def parse_counts(content: bytes) -> Counts:
    lines = iter(content.decode().splitlines())
    sections = []
    for joint in "-", " ", "->":
        records = [next(lines).split(":") for _ in range(int(next(lines)))]
        sections.append({tuple(int(x, 16) for x in key.split(joint)): int(n) for key, n in records})
    assert not list(lines)
    return Counts(*sections)


def parse_llvm(content: bytes) -> dict[str, Node]:
    functions: dict[str, Node] = {}
    stack: list[Node] = []
    for line in content.decode().splitlines():
        depth = len(line) - len(line.lstrip(" "))
        del stack[depth:]
        if not depth:
            name, total, head = line.rsplit(":", 2)
            assert name not in functions
            stack.append(functions.setdefault(name, Node(int(head), total=int(total))))
            continue
        place, rest = line.strip().split(": ", 1)
        offset, _, discriminator = place.partition(".")
        location = int(offset), int(discriminator or 0)
        if rest[0].isdigit():
            count, *targets = rest.split(" ")
            stack[-1].lines[location] = int(count)
            for name, calls in (target.rsplit(":", 1) for target in targets):
                stack[-1].targets.setdefault(location, {})[name] = int(calls)
        else:
            name, total = rest.rsplit(":", 1)
            stack.append(stack[-1].inlined.setdefault((location, name), Node(total=int(total))))
    return functions


def parse_gcov(content: bytes) -> Gcov:
    stream = io.BytesIO(content)

    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack("=" + layout, stream.read(struct.calcsize("=" + layout)))

    def node(head: int = 0) -> tuple[str, Node]:
        name, lines, inlined = take("3I")
        made = Node(head)
        for _ in range(lines):
            packed, targets, count = take("2IQ")
            assert divmod(packed, 1 << 16) not in made.lines
            made.lines[divmod(packed, 1 << 16)] = count
            for kind, target, calls in [take("I2Q") for _ in range(targets)]:
                assert kind == 7
                made.targets.setdefault(divmod(packed, 1 << 16), {})[names[target]] = calls
        for _ in range(inlined):
            location = divmod(take("I")[0], 1 << 16)
            callee, body = node()
            made.inlined[location, callee] = body
        return names[name], made

    magic, version, _ = take("3I")
    assert magic == 0x67636461
    profile = Gcov(version)
    if version == 3:
        assert take("I") == (0xA8000000,)
        profile.summary = take("5Q")
        profile.cutoffs = [take("I2Q") for _ in range(take("Q")[0])]
    assert take("2I")[0] == 0xAA000000
    assert version < 3 or take("I") == (0,)
    names = []
    for _ in range(take("I")[0]):
        text = stream.read(take("I")[0] * (4 if version == 1 else 1))
        assert text.endswith(b"\0") and (version < 3 or take("i") == (-1,))
        names.append(text.rstrip(b"\0").decode())
    assert names[0] == "" and names == sorted(set(names))
    assert take("2I")[0] == 0xAC000000
    for _ in range(take("I")[0]):
        head, time = take("2Q") if version == 3 else (take("Q")[0], 0)
        name, body = node(head)
        profile.functions[name], profile.times[name] = body, time
    assert take("I4x2I") == (0xAE000000, 0, 0xAF000000)
    assert len(stream.read()) == 4 + 4 * 384
    return profile


def block_counts(gcc: Argument, source: Path, profile: Path, function: str) -> list[int]:
    """What GCC gives a function's blocks. Empty if it has not used the profile."""
    dump = profile.with_suffix(".dump")
    options = [f"-fauto-profile={profile}", f"-fdump-ipa-afdo-details={dump}"]
    output_of(gcc, "-O2", "-g", *options, "-S", source, "-o", "/dev/null")
    text = dump.read_text()
    # GCC 16 rescales the counts after this.
    if found := re.search(
        rf"^Annotating BB profile of {function}/.*?^Annotating", text, re.S | re.M
    ):
        return [int(count) for count in re.findall(r"Annotated bb \d+ with count (\d+)", found[0])]
    body = re.findall(rf"^[^\n]* {function} \([^\n]*\)\n{{.*?^}}", text, re.M | re.S)[-1]
    return [int(count) for count in re.findall(r"\[count: (\d+)\]", body)]


def overlap_with_profgen(binary: Path, recording: Path, profile: Path) -> float:
    """In percent. llvm-profgen reads the recording through perf."""
    script, theirs = profile.with_suffix(".script"), profile.with_suffix(".profgen")
    fields = ["-F", "ip,brstack", "--show-mmap-events"]
    script.write_text(output_of("perf", "script", "-i", recording, *fields))
    inputs = [f"--binary={binary}", f"--perfscript={script}"]
    output_of("llvm-profgen-19", *inputs, "--format=text", f"--output={theirs}")
    report = output_of("llvm-profdata-19", "overlap", "--sample", theirs, profile)
    return float(re.findall(r"Whole program profile similarity: ([\d.]+)%", report)[0])
