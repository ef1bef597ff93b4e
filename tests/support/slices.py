"""Makes slices, and takes their files apart."""

import struct
from collections import Counter

from .inputs import Input
from .perf_event import Kind


def seconds(nanoseconds):
    return f"{nanoseconds // 10**9}.{nanoseconds % 10**9:09d}"


def between(first, last):
    """The option for these nanoseconds, both included."""
    return "--time", f"{seconds(first)},{seconds(last)}"


def cut(source, path, *selection):
    source.run("slice", *selection, "-o", path)
    return Input(path)


def script(source, *options):
    """Each sample as perfmill prints it, with its time, thread, period and frames."""
    lines = source.output("script", *options).decode(errors="replace").split("\n")
    text = "\n".join(line for line in lines if not line.startswith("#"))
    return Counter(sample for sample in text.strip("\n").split("\n\n") if sample)


def features(content):
    """{number: body} of a little-endian file."""
    table = sum(struct.unpack_from("<2Q", content, 40))
    bits = int.from_bytes(content[72:104], "little")
    numbers = [number for number in range(256) if bits >> number & 1]
    sections = struct.iter_unpack("<2Q", content[table:][: 16 * len(numbers)])
    return {number: content[start:][:size] for number, (start, size) in zip(numbers, sections)}


def kinds(content):
    """How many records of each type a little-endian file has."""
    offset, size = struct.unpack_from("<2Q", content, 40)
    end, counts = offset + size, Counter()
    while offset < end:
        kind, _, size = struct.unpack_from("<IHH", content, offset)
        assert kind != Kind.FINISHED_ROUND or size == 8  # samply would lose its place
        counts[kind] += 1
        offset += size
    return counts
