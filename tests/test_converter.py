"""What perf_data_converter offers, against the results that the corpus lists for it."""

import subprocess
from collections import Counter

import pytest

from support import pprof
from support.command import info, perfmill
from support.environment import BUILD, corpus
from support.scenes import PID, app

KERNEL = "[kernel.kallsyms]"


def drop_in(name, *args, **options):
    return subprocess.run([BUILD / "compat" / name, *args], capture_output=True, **options)


@pytest.fixture
def converted(tmp_path):
    """The profile that perf_to_profile writes."""

    def convert(path):
        result = drop_in("perf_to_profile", "-i", path, "-o", tmp_path / "out", "-f", "-j")
        assert result.returncode == 0, result.stderr
        return pprof.decode((tmp_path / "out").read_bytes(), compressed=False)

    return convert


@pytest.fixture
def by_pid(tmp_path):
    """Each process's profile, by what its file's name has for the pid."""

    def convert(path, *args):
        for old in tmp_path.glob("out.*"):
            old.unlink()
        out = tmp_path / "out.pb.gz"
        perfmill("convert", path, "--group-by-pid", "--symbols", "none", "-o", out, *args)
        return {
            file.name.split(".")[1]: pprof.decode(file.read_bytes())
            for file in sorted(tmp_path.glob("out.*"))
        }

    return convert


@pytest.fixture
def case(by_pid):
    return lambda name, *args: list(by_pid(proto(name), *args).values())


def proto(name):
    return corpus("perfdataproto") / f"{name}.pb"


def linux(name):
    return corpus("linux") / name


def count(sample):
    return sum(sample.values[::2])


def samples(profiles):
    return [sample for profile in profiles for sample in profile.samples]


def addresses(sample):
    return [place.address for place in sample.locations]


def leaves(profiles):
    counts = Counter()
    for sample in samples(profiles):
        counts[sample.locations[0].path, sample.locations[0].address] += count(sample)
    return counts


def labelled(profiles, *keys):
    counts = Counter()
    for sample in samples(profiles):
        values = tuple(sample.labels.get(key) for key in keys)
        counts[values if len(keys) > 1 else values[0]] += count(sample)
    return counts


def paths(profile):
    return [mapping.path for mapping in profile.mappings]


def golden_key(place):
    if not place.mapping:
        return None
    return place.path, place.mapping.build_id, place.address - place.mapping.start


@pytest.mark.parametrize(
    "name, figures",
    [
        ("single-event-single-process.perf.data", (1061, 1061, 0)),
        ("single-event-multi-process.perf.data", (442, 730, 0)),
        ("multi-event-single-process.perf.data", (1124, 1124, 0)),
        ("multi-event-single-process.perf_data.pb", (1124, 1124, 0)),
        ("with-callchain.perf.data", (1138, 1210, 2247)),
    ],
)
def test_golden_figures(converted, name, figures):
    found = converted(linux(name)).samples
    keys = {golden_key(place) for sample in found for place in sample.locations}
    assert (len(keys), len(found), sum(len(sample.locations) - 1 for sample in found)) == figures


def test_types_and_comments_are_the_converters(converted):
    profile = converted(linux("single-event-single-process.perf.data"))
    assert profile.comments == [
        "perf-version:3.16.7-ckt20",
        "perf-command:/usr/bin/perf_3.16 record ./a.out",
    ]
    assert profile.sample_types == [("cpu-clock_sample", "count"), ("cpu-clock_event", "count")]
    assert profile.default_sample_type == "cpu-clock_event"
    assert (profile.functions, profile.period, profile.time_nanos) == ([], 0, 0)
    assert not any(sample.labels for sample in profile.samples)


def test_a_profile_for_each_process(by_pid):
    profiles = by_pid(linux("single-event-multi-process.perf.data"))
    counts = {pid: sum(map(count, profile.samples)) for pid, profile in profiles.items()}
    assert counts == {"5860": 2, "5856": 10001, "5855": 9982, "5858": 2, "96": 1, "23": 1}


@pytest.mark.parametrize("grouping", [[], ["--group-by-pid"]])
def test_an_injected_build_id_reaches_its_mapping(tmp_path, grouping):
    options = ["--build-id", f"{KERNEL}=abcdabcd", "-o", tmp_path / "out.pb.gz", *grouping]
    perfmill("convert", linux("with-callchain.perf.data"), *options)
    profiles = [pprof.decode(file.read_bytes()) for file in tmp_path.iterdir()]
    kernels = [m for each in profiles for m in each.mappings if m.path.startswith(KERNEL)]
    assert {mapping.build_id for mapping in kernels} == {"abcdabcd"}


def test_guests_match_no_map_of_the_host(by_pid):
    profiles = by_pid(proto("perf-address-context"))
    frames = {
        pid: [place.path for place in profile.samples[0].locations]
        for pid, profile in profiles.items()
    }
    assert frames == {
        "100": [f"{KERNEL}_text"] * 2 + ["/bin/ls"] * 2,
        "200": ["/bin/vi"] * 2,
        "400": [""],
        "500": [""],
    }


def test_the_converter_steps_back_from_every_later_address(converted):
    stacks = [addresses(sample) for sample in converted(proto("perf-address-context")).samples]
    assert [0xFFFFFFFF93A9A8FD, 0xFFFFFFFF936144CE, 0x55D9EDA09998, 0x55D9EDA0AAA9] in stacks
    assert [0x561C5E20BBBB, 0x561C5E20CCCB] in stacks


@pytest.mark.parametrize(
    "name, stack",
    [
        ("perf-callchain-non-pebs", [0x2A7FD3F6, 0x2A2726E6]),
        ("perf-callchain-pebs", [0x562CEEA5309C, 0x562CEE9FC162]),
        ("perf-unmapped-callchain-ip", [0x2BA56001, 0x2BA56004]),
        ("perf-unmapped-sample-and-branch-stack", [0, 0x8045C2A]),
    ],
)
def test_stacks(case, converted, name, stack):
    for profiles in case(name), [converted(proto(name))]:
        assert [addresses(sample) for sample in samples(profiles)] == [stack]


def test_a_sample_counts_for_its_own_event(converted):
    profile = converted(proto("perf-unmapped-sample-and-branch-stack"))
    assert profile.samples[0].values == (0, 0, 1, 20)


def test_a_maps_own_build_id_wins(case):
    places = [sample.locations[0] for sample in samples(case("perf-buildid-mmap-events"))]
    ids = {(place.address, place.mapping.build_id) for place in places}
    assert ids == {(0x2010, "abcdef0020"), (0x2020, "abcdef0021")}


def test_the_last_listed_build_id_wins(case):
    profiles = case("perf-buildid-stats")
    assert sorted(sum(map(count, profile.samples)) for profile in profiles) == [1, 8]
    ids = {
        (mapping.path.split("/")[-1], mapping.build_id)
        for profile in profiles
        for mapping in profile.mappings
        if mapping.build_id
    }
    assert ids == {
        ("foo", "abcdef0010"),
        ("bar", "abcdef0020"),
        ("bar", "abcdef0021"),
        ("baz", "abcdef0030"),
        ("quux", "abcdef0051"),
    }


def cycles(number):
    return number, "cycles"


PAGES = {4096: 2, 2097152: 2, 1073741824: 1}
PREFIX = "1234567812345678"
HITS = [("L1", "Hit"), ("L2", "Miss"), ("L1", "None"), ("Local L3", "HitM")]


@pytest.mark.parametrize(
    "name, keys, counts",
    [
        ("perf-cgroup-events", "cgroup", {"/": 1, "/abc": 5, "/XYZ": 4}),
        ("perf-cgroup-events", "code_page_size,data_page_size", {(None, None): 10}),
        ("perf-code-data-page-sizes", "code_page_size", PAGES),
        ("perf-code-data-page-sizes", "data_page_size", PAGES),
        ("perf-comm-and-task-comm", "comm", {"pid_2": 6, PREFIX: 4}),
        ("perf-comm-and-task-comm", "thread_comm", {"pid_2": 1, "tid_3": 2, "0": 3, PREFIX: 4}),
        ("perf-cpu", "cpu", {(0, "cpu"): 1, (3, "cpu"): 2, (8, "cpu"): 1}),
        ("perf-datasrc", "data_src,snoop_status", dict.fromkeys(HITS, 1)),
        ("perf-weight", "total_latency", {cycles(352): 2, cycles(146): 1}),
        (
            "perf-weight-struct",
            "cache_latency,total_latency",
            {(cycles(352), None): 2, (cycles(146), cycles(257)): 1, (None, cycles(1000)): 1},
        ),
        ("single-event-multi-process-single-ip", "tid", dict.fromkeys([1289, 1305, 5529, 1084], 2)),
        (
            "perf-address-context",
            "execution_mode",
            dict.fromkeys(["Host Kernel", "Host User", "Guest Kernel", "Guest User"], 1),
        ),
    ],
)
def test_labels(case, tmp_path, name, keys, counts):
    assert labelled(case(name, "--labels", keys), *keys.split(",")) == counts
    perfmill("convert", proto(name), "--labels", keys, "-o", tmp_path / "one.pb.gz")
    one = pprof.decode((tmp_path / "one.pb.gz").read_bytes())
    assert labelled([one], *keys.split(",")) == counts


def test_thread_types_are_the_callers(case):
    types = ["--thread-type", "1289=main", "--thread-type", "1305=worker"]
    profiles = case("single-event-multi-process-single-ip", *types)
    assert labelled(profiles, "thread_type") == {"main": 2, "worker": 2, None: 4}


def test_timestamps_keep_samples_apart(by_pid):
    profiles = by_pid(linux("single-event-multi-process.perf.data"), "--labels", "timestamp_ns")
    times = labelled(profiles.values(), "timestamp_ns")
    assert None not in times and sum(times.values()) == 19989 and len(times) > 19900


@pytest.mark.parametrize(
    "name, mappings",
    [
        ("perf-include-comm-md5-prefix", [["b8c090b480e340b7"]]),
        ("perf-kernel-sample-before-mmap", [["foo", "/usr/bin/foo"]]),
    ],
)
def test_a_process_without_a_program_is_named_after_its_comm(case, name, mappings):
    assert [paths(profile) for profile in case(name)] == mappings


def test_the_main_mapping_comes_first(case):
    (java,) = case("perf-java-classes-jsa")
    assert paths(java)[0] == "/export/package/App.jar" and paths(java)[1].endswith("classes.jsa")
    assert {address: n for (_, address), n in leaves([java]).items()} == {0x7D1: 2, 0x3E9: 1}
    nameless = case("single-event-multi-process-single-ip")
    assert [paths(profile)[0] for profile in nameless] == ["", ""]
    assert [(address, n) for (_, address), n in leaves(nameless).items()] == [(0xB0A81, 8)]


def test_a_rename_keeps_the_profile_and_its_program(case):
    found = {
        (paths(p)[0], len(p.samples), len(p.mappings)) for p in case("perf-non-exec-comm-events")
    }
    assert found == {("/usr/lib/systemd/systemd-journald", 2, 2), ("/usr/bin/coreutils", 2, 2)}


@pytest.mark.parametrize(
    "name, kernel_start, unmapped",
    [
        ("perf-cros-kernel-3_18-mapping", 0xFFFFFFFF8BC001C8, 1),
        ("perf-overlapping-kernel-mapping", 0, 0),
    ],
)
def test_kernel_maps_keep_their_bounds(case, name, kernel_start, unmapped):
    (profile,) = case(name)
    assert [mapping.start for mapping in profile.mappings] == [0x3E8, kernel_start]
    assert len(profile.samples) == 3 and leaves([profile])["", 0] == unmapped


def test_a_later_map_wins_the_range_that_it_covers(case):
    found = leaves(case("perf-overlapping-kernel-mapping"))
    assert {address: path == "/bin/ls" for path, address in found} == {
        0x1388: False,
        0x5DC: True,
        0x1F4: False,
    }


def test_the_kernels_build_id_serves_its_longer_name(case):
    (profile,) = case("perf-kernel-mapping-by-name")
    assert paths(profile) == ["/bin/ls", f"{KERNEL}_text"] and len(profile.samples) == 3
    assert all(mapping.build_id for mapping in profile.mappings)


def test_lost_samples_become_frames(case, converted):
    kept = {("/foo/bar", 0x100100): 1, ("", 0): 2}
    assert leaves(case("perf-lost-events")) == kept
    for profiles in case("perf-lost-events", "--lost-frames"), [
        converted(proto("perf-lost-events"))
    ]:
        assert leaves(profiles) == {**kept, ("[lost]", 0x9000000000000000): 10}
        (lost,) = (sample for sample in samples(profiles) if sample.locations[0].path == "[lost]")
        assert sum(lost.values[1::2]) == 10 * 1000003


@pytest.mark.parametrize("name, depths", [("callchain", [3, 4, 4]), ("flat", [1, 1, 1])])
def test_data_addresses_are_the_innermost_frames(case, name, depths):
    plain = sorted(map(addresses, samples(case(f"profile-with-data-addresses-{name}"))))
    assert sorted(map(len, plain)) == depths
    deeper = samples(case(f"profile-with-data-addresses-{name}", "--data-addresses"))
    assert sorted(addresses(sample)[1:] for sample in deeper) == plain
    assert sorted(addresses(sample)[0] for sample in deeper) == [0x200100, 0x200200, 0x200300]


def test_a_proto_gives_the_figures_of_its_recording():
    def events(ending):
        found = info(linux(f"multi-event-single-process.{ending}"))["events"]
        return [(event["samples"], event["period"]) for event in found]

    assert events("perf_data.pb") == events("perf.data")


def test_a_cut_proto_is_an_error(tmp_path):
    (tmp_path / "cut").write_bytes(proto("perf-cpu").read_bytes()[:-3])
    assert "damaged" in str(perfmill("info", tmp_path / "cut", status=1).stderr)


def test_the_drop_in_unwinds_stack_dumps(converted, dwarf_recording, tmp_path):
    def stacks(profile):
        counts = Counter()
        for sample in profile.samples:
            counts[tuple(place.file_offset for place in sample.locations)] += count(sample)
        return counts

    perfmill("convert", dwarf_recording.path, "-o", tmp_path / "own.pb.gz")
    own = pprof.decode((tmp_path / "own.pb.gz").read_bytes())
    assert stacks(converted(dwarf_recording.path)) == stacks(own)
    assert max(map(len, stacks(own))) > 3


def test_the_drop_in_replaces_a_file_only_when_told(dwarf_recording, tmp_path):
    (tmp_path / "out").write_text("mine")
    result = drop_in("perf_to_profile", "-i", dwarf_recording.path, "-o", tmp_path / "out")
    assert (result.returncode, (tmp_path / "out").read_text()) == (1, "mine")


def test_the_drop_in_reaches_the_handle_that_pprof_holds(dwarf_recording, tmp_path):
    with open(tmp_path / "out", "w+b") as held:
        drop_in("perf_to_profile", "-i", dwarf_recording.path, "-o", held.name, "-f", check=True)
        assert pprof.decode(held.read(), compressed=False).samples


def test_a_caller_where_two_maps_were_joined_is_kept(converted, tmp_path):
    recording = app()
    recording.mmap(PID, 0x71000, 0x1000, "/opt/joined", offset=0)
    recording.mmap(PID, 0x72000, 0x1000, "/opt/joined", offset=0x1000)
    recording.sample(PID, [0x71010, 0x72000, 0x71000])
    (tmp_path / "in").write_bytes(recording.as_file())
    (sample,) = converted(tmp_path / "in").samples
    assert addresses(sample) == [0x71010, 0x71FFF]
    assert sample.locations[0].mapping[:2] == (0x71000, 0x73000)


def test_lost_frames_count_whichever_record_tells_of_them(by_pid):
    profiles = by_pid(linux("perf.data.lost_samples-4.4"), "--lost-frames")
    assert leaves(profiles.values())["[lost]", 0x9000000000000000] == 2


def test_an_unused_build_id_gets_a_warning():
    (warning,) = info(proto("perf-cpu"), "--build-id", "/no/such=abcd")["warnings"]
    assert "/no/such" in warning


def test_perf2pprof_has_its_usual_names(dwarf_recording, tmp_path):
    (tmp_path / "perf.data").symlink_to(dwarf_recording.path)
    assert drop_in("perf2pprof", cwd=tmp_path).returncode == 0
    profile = pprof.decode((tmp_path / "cpu.pprof").read_bytes())
    assert profile.sample_types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert "main" in {function.name for function in profile.functions}


@pytest.mark.parametrize(
    "option", [("--labels", "colour"), ("--thread-type", "main"), ("--build-id", "/bin/ls=xyz")]
)
def test_a_wrong_value_is_named(option, tmp_path):
    result = perfmill("convert", proto("perf-cpu"), *option, "-o", tmp_path / "o.pb", status=2)
    assert option[1] in str(result.stderr) and not (tmp_path / "o.pb").exists()
