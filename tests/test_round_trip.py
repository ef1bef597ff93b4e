"""What one format writes another reads: round trips, compressed inputs and mixed inputs."""

import gzip
import lzma
import random
import re
from collections import Counter

import pytest
import zstandard
from support import pprof
from support.command import folded, perfmill, top
from support.inputs import Input
from support.perf_event import CPU_CLOCK, Event
from support.pprof import Function, Line, Location, Sample, ValueType
from support.pprof_builder import APP, encode, named, profile_of
from support.scenes import PID, UNMAPPED, A, B, C, K, add_process, app

FORMATS = ["pprof", "script", "folded"]
SEEDS = range(12)
GENERATED, MODULE = 0x50000, 0xFFFF_FFFF_C000_0000
COMMS = ["app", "Web Content", "kworker/0:1", "a;b", "w 12", "café", "x:", "[pool]", "7"]
FUNCTIONS = [
    *("main", "f", "add", "dead beef", "größe", "a;b", "tab\there", "main.(*T).run", "f 12"),
    *("ns::f(int, char)", "T::operator()(int) const", "v<a, b>::at(long)", "JS:*f a.js:1:2"),
    *("(anonymous namespace)::g()", "T::operator->()", "-[View draw:]"),
]
COMPRESSORS = {"gzip": gzip.compress, "zstd": zstandard.compress, "xz": lzma.compress}


def random_recording(seed):
    dice = random.Random(seed)
    recording = app(dice.choice([CPU_CLOCK, Event()]))
    recording.kernel_map(MODULE, 0x1000, "[m]")
    pids = range(2**22, 2**22 + 4)  # too high to have a perf map
    for pid in pids:
        add_process(recording, pid, dice.choice(COMMS))
        recording.mmap(pid, GENERATED, 0x1000, "//anon", time=0)
    for number in range(1, 100):
        recording.sample(
            dice.choice(pids),
            [
                at + dice.randrange(1, 4)
                for at in dice.choices([A, B, C, GENERATED], k=dice.randint(1, 6))
            ]
            + [UNMAPPED] * (dice.random() < 0.1),
            [at + dice.randrange(1, 4) for at in dice.choices([K, MODULE], k=dice.randrange(3))],
            time=number * 1_000_003,
            period=dice.randint(1, 2 ** dice.randint(1, 40)),
        )
    return recording


def random_profile(seed):
    dice = random.Random(seed)
    lines = [Line(Function(name, "", "a.c", 1), 2) for name in FUNCTIONS]
    places = [
        Location(APP, APP.start + 16 * number, tuple(dice.choices(lines, k=dice.randint(1, 3))))
        for number in range(20)
    ]
    samples = [
        Sample(
            tuple(dice.choices(places, k=dice.randint(1, 8))),
            (dice.randint(1, 5), dice.randint(-(2**38), 2**40)),
            {"thread_comm": dice.choice(COMMS)},
        )
        for _ in range(60)
    ]
    return profile_of(samples)


def through(source, format_name):
    marks = ["--marks"] if format_name == "folded" else []
    return Input(stdin=source.output(format_name, *marks))


def assert_survives(source, format_name):
    copy = through(source, format_name)
    assert copy.top()["total"] == source.top()["total"]
    # A folded line has room for one number.
    for weight in ["period"] if format_name == "folded" else ["period", "samples"]:
        expected = Counter()
        for stack, value in source.folded("--marks", weight=weight).items():
            expected[re.sub("[\0-\x1f]", "?", stack) if format_name == "script" else stack] += value
        assert copy.folded("--marks", weight=weight) == expected


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_recording_survives(seed, format_name, stored):
    assert_survives(stored(random_recording(seed)), format_name)


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("seed", SEEDS)
def test_named_frames_survive(seed, format_name):
    assert_survives(Input(stdin=encode(random_profile(seed))), format_name)


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_real_recording_survives(format_name, dwarf_recording):
    assert_survives(dwarf_recording, format_name)


@pytest.mark.parametrize("format_name", ["pprof", "script"])
def test_events_stay_apart(format_name, stored):
    recording = app(Event("cycles"), CPU_CLOCK)
    recording.sample(PID, [A], period=10)
    recording.sample(PID, [B], period=20, event=1)
    recording.sample(PID, [A], period=30, event=1)
    copy = through(stored(recording), format_name)
    assert copy.totals() == [("cycles", 1, 10), ("cpu-clock", 2, 50)]


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("path", ["/my dir/a b", "/opt/d (deleted)", "/opt/d (1).so", "/opt/d;e 1"])
def test_awkward_paths_survive(path, format_name, stored):
    recording = app()
    recording.mmap(PID, UNMAPPED, 0x1000, path)
    recording.sample(PID, [UNMAPPED + 4, A])
    assert_survives(stored(recording), format_name)


def test_script_cuts_times_and_names_every_thread(stored):
    copy = through(stored(random_recording(0)), "script").info()
    assert (copy["first_sample_ns"], copy["last_sample_ns"]) == (1_000_000, 99_000_000)
    assert through(Input(stdin=encode(named(["f"]))), "script").folded() == {":-1;f": 1}


@pytest.mark.parametrize("compressor", COMPRESSORS)
@pytest.mark.parametrize("format_name", ["file", "pipe", *FORMATS])
def test_compressed_inputs(format_name, compressor, stored, tmp_path):
    recording = random_recording(0)
    source = stored(recording)
    if format_name in FORMATS:
        plain = source.output(format_name)
        plain = gzip.decompress(plain) if format_name == "pprof" else plain
    else:
        plain = recording.as_file() if format_name == "file" else recording.as_pipe()
    path = tmp_path / "packed"
    path.write_bytes(COMPRESSORS[compressor](plain))
    expected = source.folded(weight="period")
    assert Input(path).folded(weight="period") == expected
    assert Input(stdin=path.read_bytes()).folded(weight="period") == expected


def saved(source, format_name, path, *options):
    path.write_bytes(source.output(format_name, *options))
    return path


@pytest.mark.parametrize("first", range(4))
def test_a_mix_of_formats_adds_up_by_name(first, dwarf_recording, tmp_path):
    paths = [dwarf_recording.path]
    paths += (saved(dwarf_recording, name, tmp_path / name) for name in FORMATS)
    paths = paths[first:] + paths[:first]
    once = dwarf_recording.folded(weight="period")
    assert folded(*paths, weight="period") == {stack: 4 * value for stack, value in once.items()}
    mixed, alone = top(*paths), dwarf_recording.top()
    assert mixed["total"] == 4 * alone["total"]
    first_rows = mixed["rows"][0], alone["rows"][0]
    assert first_rows[0]["name"] == first_rows[1]["name"]
    assert first_rows[0]["self"] == 4 * first_rows[1]["self"]


@pytest.mark.parametrize("symbols", ["none", "full"])
def test_a_recording_and_its_pprof_file_share_locations(symbols, dwarf_recording, tmp_path):
    path = saved(dwarf_recording, "pprof", tmp_path / "a.pb.gz", "--symbols", symbols)
    once = dwarf_recording.places()
    assert dwarf_recording.places(path) == {stack: 2 * value for stack, value in once.items()}
    alone = dwarf_recording.pprof()
    for merged in dwarf_recording.pprof(path), Input(path).pprof(dwarf_recording.path):
        assert Counter(merged.locations) == Counter(alone.locations)
        assert Counter(merged.mappings) == Counter(alone.mappings)


@pytest.mark.parametrize("options", [["-j", 1], ["-j", 3, "--event", "cpu-clock"]], ids=str)
def test_folded_stacks_count_samples_by_the_mean_period(options, stored, tmp_path):
    recording = app(Event("cycles"), CPU_CLOCK)
    recording.sample(PID, [A], period=900, event=1)
    recording.sample(PID, [A], period=1100, event=1)
    paths = [stored(recording).path, tmp_path / "stacks"]
    paths[1].write_text("app;[a] 2000\napp;brief 1\n" + "app;often 400\n" * 50000)
    for order in paths, paths[::-1]:
        assert folded(*order, *options) == {"app;[a]": 4, "app;brief": 1, "app;often": 20000}
        assert top(*order, *options)["total"] == 20_004_001


def test_folded_stacks_join_a_pprof_files_default_type_in_either_order(tmp_path):
    types = [ValueType("objects", "count"), ValueType("space", "bytes")]
    paths = [tmp_path / "heap", tmp_path / "stacks"]
    paths[0].write_bytes(encode(named(["main", "new"], types=types, drop_frames="new")))
    paths[1].write_text("main 5\n")
    for order in paths, paths[::-1]:
        assert top(*order)["event"] == "space"
        assert folded(*order, weight="period") == {"main": 6}
    assert top(paths[1], paths[1], "--weight", "samples")["total"] == 10
    assert "choose from weight" in Input(paths[1]).error("top", paths[1], "--event", "cycles")


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_given_build_id_is_used_or_warned_of(format_name, stored):
    copy = through(stored(random_recording(0)), format_name)
    options = "--build-id", "/opt/a=ABCD", "--build-id", "/no/such=abcd"
    unused = [warning.split()[4] for warning in copy.info(*options)["warnings"]]
    assert unused == ["/no/such,"] + ["/opt/a,"] * (format_name == "folded")
    if format_name != "folded":
        assert {one.path: one.build_id for one in copy.pprof(*options).mappings}["/opt/a"] == "abcd"
    for wrong in "/opt/a=xyz", "/opt/a=" + "ab" * 21:
        assert wrong in copy.run("top", "--build-id", wrong, status=2).stderr


def test_one_binary_at_two_addresses_merges_by_build_id_and_offset(tmp_path):
    moved = APP._replace(start=0x900000, limit=0xA00000)
    rebuilt = APP._replace(build_id="ff" * 8)
    paths = [tmp_path / name for name in "abc"]
    for path, mapping in zip(paths, [APP, moved, rebuilt]):
        place = Location(mapping, mapping.start + 16, ())
        path.write_bytes(encode(profile_of([Sample((place,), (1, 10), {})])))
    merged = pprof.decode(perfmill("convert", *paths, "-f", "pprof", "-o", "-").stdout)
    assert sorted(
        (at.mapping.build_id, at.file_offset, sample.values)
        for sample in merged.samples
        for at in sample.locations
    ) == [(APP.build_id, 0x1010, (2, 20)), (rebuilt.build_id, 0x1010, (1, 10))]


@pytest.mark.parametrize("kind", [("space", "bytes"), ("cpu", "bytes")])
def test_incompatible_units_are_an_error(kind, stored, tmp_path):
    recording = app(CPU_CLOCK)
    recording.sample(PID, [A])
    other = tmp_path / "other.pb"
    other.write_bytes(encode(named(["f"], types=[ValueType(*kind)])))
    for source in stored(recording), Input(stdin=encode(named(["f"]))):
        line = source.error("top", other)
        assert str(other) in line and "bytes" in line and "nanoseconds" in line
