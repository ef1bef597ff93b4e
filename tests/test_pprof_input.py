"""pprof files as input."""

import gzip
import re
from collections import Counter
from dataclasses import replace

import pytest
from support import pprof
from support.environment import corpus, tool
from support.inputs import Input
from support.oracles import pprof_top
from support.pprof import Function, Line, Location, Sample, ValueType
from support.pprof_builder import APP, CPU, encode, every_field, field, named, profile_of

MS = 10**6
ENDS = ["sample", "event"]
HEAP = {"alloc_objects": 4172, "alloc_space": 20975776, "inuse_objects": 73, "inuse_space": 4198416}
# The default type, and the total of each type.
CORPUS = {
    "sample.cpu": ("cpu", {"samples": 176, "cpu": 1760 * MS}),
    "large.cpu": ("cpu", {"samples": 24029, "cpu": 240290 * MS}),
    "cppbench.cpu_no_samples_type": ("cpu", {"cpu": 7120 * MS}),
    "cppbench.heap": ("space", {"objects": 41063, "space": 80935293}),
    "java.cpu": ("cpu", {"samples": 7, "cpu": 70 * MS}),
    "java.contention": ("delay", {"contentions": 700, "delay": 1900}),
    "go-cpu": ("cpu", {"samples": 383, "cpu": 3830 * MS}),
    "go-heap": ("inuse_space", HEAP),
    "go-allocs": ("alloc_space", HEAP),
    "go-mutex": ("delay", {"contentions": 83, "delay": 262393503}),
    "go-block": ("delay", {"contentions": 82, "delay": 353573222}),
    "go-goroutine": ("goroutine", {"goroutine": 11}),
}


def from_corpus(name):
    return Input(corpus("pprof") / f"{name}.pb.gz")


def built(profile, **options):
    return Input(stdin=encode(profile, **options))


def costs(source, *options):
    """{function: (self, total)}"""
    return {row["name"]: (row["self"], row["total"]) for row in source.top(*options)["rows"]}


def content(profile):
    """All but the order of the tables, and how equal samples are split."""
    values = Counter()
    for sample in profile.samples:
        for column, value in enumerate(sample.values):
            values[sample.locations, frozenset(sample.labels.items()), column] += value
    nonzero = {key: value for key, value in values.items() if value}
    return vars(replace(profile, samples=nonzero, locations=None, functions=None))


@pytest.mark.parametrize("name", CORPUS)
def test_totals_of_the_corpus(name):
    source, (default, totals) = from_corpus(name), CORPUS[name]
    usual = source.top()
    assert (usual["event"], usual["total"]) == (default, totals[default])
    assert {kind: source.top("--event", kind)["total"] for kind in totals} == totals


@pytest.mark.parametrize(
    "name, event, function, weight",
    [
        ("sample.cpu", "cpu", "runtime.mapiternext", 1280 * MS),
        ("large.cpu", "cpu", "time.Now", pytest.approx(205170 * MS, abs=5 * MS)),
        ("go-cpu", "cpu", "main.mix", 1630 * MS),
        ("go-cpu", "cpu", "main.fib", 750 * MS),
        ("go-heap", "inuse_space", "main.retain", 64 * 65536),
        ("go-heap", "alloc_space", "main.churn", pytest.approx(4096 * 4096, abs=4096)),
        ("go-mutex", "delay", "sync.(*Mutex).Unlock", pytest.approx(262393503, rel=0.01)),
        ("go-block", "delay", "sync.(*Mutex).Lock", pytest.approx(261.80 * MS, abs=5000)),
    ],
)
def test_own_weights_in_the_corpus(name, event, function, weight):
    assert costs(from_corpus(name), "--event", event)[function][0] == weight


def test_callers_units_and_labels_in_the_corpus():
    waiting = costs(from_corpus("go-goroutine"))
    assert (waiting["main.waitRecv"][1], waiting["main.waitSleep"][1]) == (7, 3)
    assert costs(from_corpus("go-cpu"))["main.fib"][1] == 750 * MS
    assert from_corpus("java.contention").top()["unit"] == "microseconds"
    phases = Counter()
    for sample in from_corpus("go-cpu").pprof().samples:
        phases[sample.labels.get("phase")] += sample.values[1]
    assert (phases["hash"], phases["fib"]) == (1930 * MS, 750 * MS)


@pytest.mark.parametrize("name", CORPUS)
def test_the_corpus_is_written_again_without_loss(name):
    source = from_corpus(name)
    assert content(source.pprof()) == content(pprof.decode(source.path.read_bytes()))


@pytest.mark.parametrize("options", [{}, {"id_step": 2**33}, {"packed": False}], ids=str)
def test_every_field_is_written_again(options):
    assert content(built(every_field(), **options).pprof()) == content(every_field())


@pytest.mark.parametrize("default", ["", "samples", "cpu", "space"])
def test_the_default_type(default):
    source = built(replace(every_field(), default_sample_type=default))
    assert source.top()["event"] == (default or "space")
    assert source.pprof().default_sample_type == default


def test_a_default_type_without_samples_gives_way_except_when_written_again():
    profile = named(["main"], types=[*CPU, *(ValueType(f"dummy_{end}", "count") for end in ENDS)])
    profile.samples[0] = profile.samples[0]._replace(values=(1, 10, 0, 0))
    source = built(replace(profile, default_sample_type="dummy_event"))
    assert source.top()["total"] == 10
    assert source.pprof().default_sample_type == "dummy_event"


@pytest.mark.parametrize("symbols", ["none", "full"])
def test_odd_samples_and_comments_are_written_again(symbols):
    def place(name, symbol="", line=0):
        return Location(None, 0, (Line(Function(name, symbol, "a.java", line), line),))

    zeros, native = Location(None, 0, ()), place("A.<init>", "A.<init>", -1)
    stacks = [(), (zeros,), (zeros, native), (place("[unknown]"),), (place("[truncated]"),)]
    profile = profile_of(
        [Sample(stack, (1, 1), {}) for stack in stacks],
        comments=["first", "", "perf-command:a", "perf-version:1", "perf-version:", "first"],
    )
    again = built(profile).pprof("--symbols", symbols)
    assert content(again) == content(pprof.decode(encode(profile), compressed=False))
    assert len(again.locations) == len(profile.locations)


def test_negative_values():
    profile = named(["main", "f"], ["main", "g"])
    profile.samples[1] = profile.samples[1]._replace(values=(-3, -30))
    assert costs(built(profile)) == {"main": (0, -29), "f": (1, 1), "g": (-30, -30)}
    assert built(profile).folded(weight="period") == {"main;f": 1, "main;g": -30}


def test_a_profile_without_samples():
    source = built(named())
    assert source.top()["total"] == 0
    assert source.pprof().sample_types == CPU


def test_a_sample_without_frames_counts():
    assert built(named([], ["main"])).folded() == {"[unknown]": 1, "main": 1}


def test_a_long_first_sample():
    profile = named(["main"] * 70000, types=[ValueType("space", "bytes")])
    assert built(profile).top()["total"] == 1


def test_symbols_come_from_the_local_binary(dwarf_recording, call_tree):
    bare = Input(stdin=dwarf_recording.output("pprof", "--symbols", "none"))
    assert "spin" not in costs(bare, "--symbols", "none")
    assert bare.folded() == dwarf_recording.folded()

    def lines(source):
        places = source.pprof().locations
        return {at.file_offset: at.lines for at in places if at.path == str(call_tree)}

    assert lines(bare) == lines(dwarf_recording)


def test_a_local_map_names_generated_code_only_when_pointed_to(with_names):
    bare = Input(stdin=with_names(["f", "g"]).output("pprof", "--symbols", "none"))
    assert re.fullmatch(r"app(;\[perf-\d+\.map\]){2}", *bare.folded())
    assert bare.folded("--marks", "--symbol-dir", "/tmp") == {"app;f_[j];g_[j]": 1}


def test_a_given_build_id_finds_the_binary(call_tree, dwarf_recording):
    profile = dwarf_recording.pprof("--symbols", "none")
    program = profile.mappings[0]
    places = [at for at in profile.locations if at.mapping == program]
    nameless = program._replace(build_id="")
    source = built(
        profile_of([Sample((at._replace(mapping=nameless),), (1, 1), {}) for at in places])
    )
    option = "--build-id", f"{call_tree}={program.build_id}"
    assert "spin" not in costs(source) and "spin" in costs(source, *option)
    assert source.pprof(*option).mappings[0].build_id == program.build_id


def test_a_long_build_id_stays_whole(tmp_path):
    place = Location(APP._replace(build_id="5a" * 32), APP.start, ())
    path = tmp_path / "long.pb"
    path.write_bytes(encode(profile_of([Sample((place,), (1, 1), {})])))
    assert Input(path).objects()[APP.path]["build_id"] == "5a" * 32
    assert [mapping.build_id for mapping in Input(path).pprof(path).mappings] == ["5a" * 32]


# drop_frames, keep_frames, a stack and what is left of it.
PRUNINGS = [
    ("malloc", "", "main;f;malloc;brk", "main;f"),
    ("malloc", "", "main;malloc;f;malloc", "main"),
    ("malloc", "", "main;xmalloc;mallocx", "main;xmalloc;mallocx"),
    ("a|ab", "", "main;ab", "main"),
    ("m.*c", "mmc", "main;mmc;malloc", "main;mmc"),
    ("start", "", "start;start;main;start;f", "start;start;main"),
    ("new", "", "main;f+new+g;h", "main;f"),
    ("new", "", "main;new+g;h", "main"),
    ("new", "", "f+new;main", "f;main"),
    ("new", "", "main;.new", "main"),
    ("new", "", "main;new(int);f", "main"),
    (r"T::operator\(\)", "", "main;T::operator()(int);f", "main"),
    (r"\(anonymous namespace\)::f", "", "main;(anonymous namespace)::f(int);g", "main"),
    (r"runtime\.", "", "main;runtime.(*heap).alloc;f", "main"),
    ("f", "", "main;f(int)::{lambda()#1}::g;h", "main"),
]


@pytest.mark.parametrize("drop, keep, stack, left", PRUNINGS)
def test_drop_frames(drop, keep, stack, left):
    source = built(named(stack.split(";"), drop_frames=drop, keep_frames=keep))
    assert source.folded() == {left: 1}


def test_drop_frames_spares_frames_without_a_name():
    profile = replace(every_field(), drop_frames="[^m].*", keep_frames="")
    assert built(profile).folded()["main;[b.so]"] == -3


def test_drop_frames_agrees_with_pprof(tmp_path):
    stacks = [stack.split(";") for _, _, stack, _ in PRUNINGS]
    drop = "|".join(drop for drop, _, _, _ in PRUNINGS)
    path = tmp_path / "pruned.pb"
    path.write_bytes(encode(named(*stacks, drop_frames=drop, keep_frames="mmc")))
    assert costs(Input(path)) == pprof_top(tool("go"), path)


def test_drop_frames_that_is_no_regular_expression():
    source = built(named(["main", "f"], drop_frames="f("))
    assert source.folded() == {"main;f": 1}
    assert "drop_frames" in source.run("top").stderr


def changed(**fields):
    return encode(replace(every_field(), **fields))


DAMAGED = {
    "cut": changed()[:-3],
    "cut early": changed()[:20],
    "cut gzip": gzip.compress(changed())[:-20],
    "no locations": changed(locations=[]),
    "no functions": changed(functions=[]),
    "no mappings": changed(mappings=[]),
    "no types": changed(sample_types=[]),
    "too few values": changed(samples=[Sample((), (1,), {})]),
    "too many values": changed(samples=[Sample((), (1, 2, 3, 4), {})]),
    "no such string": changed() + field(7, 9999),
    "no such comment": changed() + field(13, 9999),
    "cut comment": changed() + field(13, b"\x80"),
    "cut value": changed() + field(2, field(2, b"\1\1\x80")),
    "cut location": changed() + field(4, b"\x08"),
    "repeated id": changed() + field(4, field(1, 1)),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_is_a_clean_error(damage, tmp_path):
    path = tmp_path / "damaged.pb"
    path.write_bytes(DAMAGED[damage])
    line = Input(path).error("convert", "-o", tmp_path / "out.pb.gz")
    assert f"{path}: " in line and "; " in line
    assert list(tmp_path.iterdir()) == [path]
