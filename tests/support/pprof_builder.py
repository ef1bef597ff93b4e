"""Builds pprof files, from the same types that pprof.py decodes them to."""

from dataclasses import replace

from .pprof import Function, Line, Location, Mapping, Profile, Sample, ValueType

CPU = [ValueType("samples", "count"), ValueType("cpu", "nanoseconds")]
APP = Mapping(0x400000, 0x500000, 0x1000, "/opt/app", "0123456789abcdef", True, True, True, True)


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return varint(number << 3) + varint(value) if value else b""


def profile_of(samples, types=CPU, **fields):
    """A Profile with the tables that its samples need."""
    locations = list(dict.fromkeys(place for sample in samples for place in sample.locations))
    mappings = list(dict.fromkeys(place.mapping for place in locations if place.mapping))
    functions = list(dict.fromkeys(line.function for place in locations for line in place.lines))
    bare = Profile(types, samples, mappings, locations, functions, 0, 0, None, 0, [], *[""] * 4)
    return replace(bare, **fields)


def named(*stacks, types=CPU, **fields):
    """One sample for each stack, given root first. The frame "f+g" is f with g inlined into it."""
    addresses = {}

    def place(frame):
        lines = (Line(Function(name, "", "a.c", 0), 1) for name in reversed(frame.split("+")))
        return Location(APP, addresses.setdefault(frame, APP.start + len(addresses)), tuple(lines))

    values = (1,) * len(types)
    samples = [Sample(tuple(map(place, reversed(stack))), values, {}) for stack in stacks]
    return profile_of(samples, types, **fields)


def every_field():
    library = Mapping(0x7000_0000, 0x7001_0000, 0, "/lib/b.so", "not-hex", *[False] * 4)
    again = APP._replace(start=0x600000, limit=0x700000)
    main = Line(Function("main", "main", "a.cc", 10), 12, 3)
    work = Line(Function("work", "_Z4worki", "a.h", 20), 21)
    root = Location(APP, 0x400010, (main,))
    inlined = Location(APP, 0x400020, (work, main), is_folded=True)
    interpreted = Location(None, 0, (Line(Function("run", "", "a.py", 0), 7),))
    labels = {"phase": "warm", "bytes": (4096, "bytes"), "delta": -5, "tid": 8, "thread_comm": "w"}
    samples = [
        Sample((inlined, root), (2, 2000, 64), labels),
        Sample((inlined, root), (1, 2**62, 0), {"phase": "cold"}),
        Sample((Location(library, 0x7000_0100, ()), root), (-3, -3000, -1), {}),
        Sample((interpreted, Location(again, 0x600010, (main,))), (0, 0, 9), {}),
        Sample((Location(None, 0x1234, ()), root), (1, 1, 1), {}),
    ]
    return profile_of(
        samples,
        [*CPU, ValueType("space", "bytes")],
        mappings=[APP, library._replace(path="/lib/unused.so", start=0x6000_0000), library, again],
        time_nanos=1_800_000_000_123_456_789,
        duration_nanos=5_000_000_001,
        period_type=CPU[1],
        period=1000,
        comments=["first", "second"],
        default_sample_type="cpu",
        drop_frames="work|run",
        keep_frames="run",
        doc_url="https://example.invalid/cpu",
    )


def encode(profile, id_step=1, packed=True):
    """Not compressed. The numbers here are the field numbers of pprof's profile.proto."""
    strings = {"": 0}

    def fields(*values, first=1):
        return b"".join(
            field(number, strings.setdefault(one, len(strings)) if isinstance(one, str) else one)
            for number, one in enumerate(values, first)
        )

    def repeated(number, values):
        if packed:
            return field(number, b"".join(map(varint, values)))
        return b"".join(varint(number << 3) + varint(value) for value in values)

    def label(key, value):
        if isinstance(value, str):
            return fields(key, value)
        return fields(key, "", *(value if isinstance(value, tuple) else [value]))

    mappings, locations, functions = (
        {entry: id_step * number for number, entry in enumerate(table, 1)}
        for table in (profile.mappings, profile.locations, profile.functions)
    )
    parts = [field(1, fields(*kind)) for kind in profile.sample_types]
    for sample in profile.samples:
        ids = [locations.get(place, 2**40) for place in sample.locations]
        labels = b"".join(field(3, label(*item)) for item in sample.labels.items())
        parts.append(field(2, repeated(1, ids) + repeated(2, sample.values) + labels))
    parts += (field(3, fields(key, *mapping)) for mapping, key in mappings.items())
    for place, key in locations.items():
        head = fields(
            key, mappings.get(place.mapping, 2**40) if place.mapping else 0, place.address
        )
        lines = (fields(functions.get(line.function, 2**40), *line[1:]) for line in place.lines)
        lines = b"".join(field(4, line) for line in lines)
        parts.append(field(4, head + lines + field(5, place.is_folded)))
    parts += (field(5, fields(key, *function)) for function, key in functions.items())
    period_type = fields(*profile.period_type) if profile.period_type else 0
    parts += [
        fields(profile.drop_frames, profile.keep_frames, first=7),
        fields(profile.time_nanos, profile.duration_nanos, period_type, profile.period, first=9),
        repeated(13, [strings.setdefault(text, len(strings)) for text in profile.comments]),
        fields(profile.default_sample_type, profile.doc_url, first=14),
    ]
    return b"".join(parts + [field(6, text.encode()) for text in strings])
