"""Directories, lists, bad inputs among good ones, and the laws of merging."""

import gzip
import os
import random
import shutil
from collections import Counter

import pytest
from support import live, pprof
from support.command import folded, info, perfmill, top
from support.inputs import Input
from support.perf_event import CPU_CLOCK, Event, Mode
from support.recording import Zstd
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID, A, B, C, app, sample_in

KINDS = ("file", "zstd", "pipe", "directory", "gzip", "pprof", "script", "folded")


def random_recording(seed):
    rng, recording = random.Random(seed), app(CPU_CLOCK)
    recording.set_machine(f"host{seed % 3}", "0.0.0-none", "x86_64")
    recording.mmap(PID, 0x50000, 0x1000, f"/opt/only{seed % 7}", time=0)
    for _ in range(30):
        stack = rng.choices([A, B, C, 0x50010], k=rng.randint(1, 4))
        recording.sample(PID, stack, period=1000)
    return recording


def save(recording, path, kind):
    path.parent.mkdir(parents=True, exist_ok=True)
    layout = kind if kind in ("pipe", "directory") else "file"
    recording.write(path, layout, Zstd() if kind == "zstd" else None)
    if kind == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes()))
    elif kind in ("pprof", "script", "folded"):
        path.write_bytes(Input(path).output(kind))
    return path


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Its folder, and the inputs below that."""
    folder = tmp_path_factory.mktemp("fleet")
    names = (folder / f"rack {number % 3}" / f"{number:02}" for number in range(40))
    return folder, [save(random_recording(n), name, KINDS[n % 8]) for n, name in enumerate(names)]


def weights(*inputs, **options):
    return Counter(folded(*inputs, weight="period", **options))


def written(*arguments, **options):
    return perfmill("convert", "-o", "-", *arguments, **options).stdout


def test_keep_going_skips_a_host_without_recordings(fleet, tmp_path):
    assert weights(fleet[1][0], tmp_path, "--keep-going") == weights(fleet[1][0])


def test_events_join_whatever_their_precision(tmp_path):
    for name in "cycles", "cycles:P", "cycles:pppH", "cycles:u", "cpu-clock", "cpu-clock:u":
        recording = app(Event(name))
        recording.sample(PID, [A])
        recording.write(tmp_path / name)
    events = {event["name"]: event["samples"] for event in info(tmp_path)["events"]}
    assert events == {"cpu-clock": 2, "cycles": 3, "cycles:u": 1}


def test_a_directory_adds_up_all_below_it(fleet):
    folder, paths = fleet
    (folder / ".hidden").write_text("no profile")
    assert weights(folder) == sum(map(weights, paths), Counter())
    assert "40 inputs, 1200 samples" in perfmill("top", folder).stderr


@pytest.mark.threads
def test_order_and_threads_change_no_byte(fleet):
    folder, paths = fleet
    expected = written(folder, "-j", 1)
    for threads in (2, 3, 8):
        assert written(*random.Random(threads).sample(paths, len(paths)), "-j", threads) == expected


@pytest.mark.parametrize("seed", range(3))
def test_merging_is_associative(fleet, tmp_path, seed):
    rng, labels = random.Random(seed), ("--labels", "host")
    parts = rng.sample([path for n, path in enumerate(fleet[1]) if KINDS[n % 8] != "folded"], 12)

    def content(*inputs):
        totals = Counter()
        for sample in pprof.decode(written(*inputs, *labels)).samples:
            totals[sample.functions, frozenset(sample.labels.items())] += sample.values[1]
        return totals

    expected = content(*parts)
    while len(parts) > 2:
        merged = tmp_path / f"{rng.random()}.pb.gz"
        merged.write_bytes(written(*(parts.pop(rng.randrange(len(parts))) for _ in "ab"), *labels))
        parts.append(merged)
    assert content(*parts) == expected


@pytest.mark.parametrize(
    "start, end", [("", "\n"), ("\ufeff", "\r\n"), ("\n", " \n\n"), ("", "\r")]
)
def test_a_list_as_it_may_be_saved(fleet, tmp_path, start, end):
    folder, paths = fleet
    names = [folder / "rack 0", paths[1], paths[2].relative_to(folder)]
    text = (start + end.join(map(str, names))).encode()
    (tmp_path / "list").write_bytes(text)
    expected = weights(*names, cwd=folder)
    assert weights(f"@{tmp_path}/list", cwd=folder) == expected
    assert weights("@-", input=text, cwd=folder) == expected


def test_what_names_no_inputs_is_refused(fleet, tmp_path):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "empty" / "fifo")
    (tmp_path / "blank").write_text("\n")
    (tmp_path / "wide").write_text(str(fleet[0]), encoding="utf-16")
    (tmp_path / "list").write_text(str(fleet[0]))
    for name, cause in [
        ("empty", "without files"),
        ("@blank", "no inputs"),
        ("@wide", "UTF-8"),
        ("@absent", "cannot open"),
    ]:
        assert cause in perfmill("top", name, cwd=tmp_path, status=1).stderr
    done = perfmill("convert", "@list", "-f", "folded", "-o", "list", cwd=tmp_path, status=1)
    assert "is also an input" in done.stderr


def test_host_and_recording_are_labels_when_asked_for(fleet):
    paths = fleet[1][:7]
    samples = pprof.decode(written(*paths, "--labels", "host,recording")).samples
    found = {sample.labels["recording"]: sample.labels.get("host") for sample in samples}
    assert found == {str(path): f"host{n % 3}" if n != 5 else None for n, path in enumerate(paths)}
    assert all(
        sample.labels.keys() == {"thread_comm"} for sample in pprof.decode(written(*paths)).samples
    )


@pytest.fixture
def with_bad_ones(fleet, tmp_path):
    """The last fails only after it has added an event and samples."""
    late = app(Event("cycles"))
    for _ in range(20):
        late.sample(PID, [A])
    late.records.append(late.records[-1]._replace(data=late.encode(9, late.records[-1].data[8:48])))
    (tmp_path / "garbage").write_bytes(bytes(range(256)))
    bad = [tmp_path / "absent", tmp_path / "garbage", late.write(tmp_path / "late")]
    return fleet[1], bad


@pytest.mark.threads
@pytest.mark.parametrize("threads", [1, 4])
def test_bad_inputs_fail_the_run_or_leave_no_trace(with_bad_ones, tmp_path, threads):
    good, bad = with_bad_ones
    done = perfmill("convert", *good, *bad, "-o", tmp_path / "out.pb.gz", "-j", threads, status=1)
    assert done.stderr.count("\n") == 1 and str(bad[0]) in done.stderr
    assert not (tmp_path / "out.pb.gz").exists()

    done = perfmill("convert", *good, *bad, "--keep-going", "-o", "-", "-j", threads)
    assert done.stdout == written(*good)
    assert all(f"skipped {path}: " in done.stderr for path in bad)
    assert "40 inputs, 3 skipped" in done.stderr


def test_keep_going_needs_one_good_input_and_cannot_read_a_pipe_twice(with_bad_ones):
    good, bad = with_bad_ones
    perfmill("top", *bad, "--keep-going", status=1)
    piped = {"input": good[0].read_bytes()}
    assert top("-", *bad[:2], "--keep-going", **piped)["total"] == 30000
    assert "too short" in perfmill("top", "-", bad[2], "--keep-going", status=1, **piped).stderr


def test_all_boots_of_a_kernel_are_one_object(tmp_path):
    symbols = enumerate(["_text", "hot", "cold"])
    (tmp_path / "kallsyms").write_text(
        "".join(f"{KERNEL_START + 0x100 * n:x} T {name}\n" for n, name in symbols)
    )
    kallsyms = ("--kallsyms", tmp_path / "kallsyms")
    for slide in (0, 0x200000, 0x1E00000):
        recording, start = app(kernel=False), KERNEL_START + slide
        recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + "_text", start)
        recording.add_build_id(KERNEL_PATH, b"k" * 20, Mode.KERNEL)
        recording.sample(PID, kernel=[start + 0x120])
        path = save(recording, tmp_path / "boots" / f"{slide}", "file")
    path.write_bytes(written(path, *kallsyms))
    profile = pprof.decode(written(tmp_path / "boots", *kallsyms))
    assert [(sample.functions, sample.values[0]) for sample in profile.samples] == [(("hot",), 3)]


def test_a_binary_is_one_object_with_or_without_its_id_but_not_after_a_change(tmp_path):
    library = live.build("one_function.c", tmp_path / "lib.so", "-shared", "-DNAME=work")
    status = library.stat()

    def record(name, listed=False, host=None):
        recording = sample_in(
            library, "work", inode=status.st_ino * (not host), device=divmod(status.st_dev, 256)
        )
        recording.set_this_machine()
        if host:
            recording.set_machine(host, "0.0.0-none", "x86_64")
        if listed:
            recording.add_build_id(str(library), bytes.fromhex(live.build_id_of(library)))
        return save(recording, tmp_path / "all" / name, "file")

    os.utime(record("0-before"), (1, 1))
    for name in "123":
        record(name, listed=name == "2")
        record(f"other{name}", host=f"host{name}")
    objects = info(tmp_path / "all")["objects"]
    assert sorted((entry["samples"], entry["status"]) for entry in objects) == [
        (1, "mismatch"),
        (3, "mismatch"),
        (3, "ok"),
    ]


@pytest.mark.threads
def test_copies_of_a_live_recording_unwind_as_one_does(dwarf_recording, tmp_path):
    for number in range(6):
        shutil.copy2(dwarf_recording.path, tmp_path / str(number))
    expected = {stack: 6 * count for stack, count in dwarf_recording.folded().items()}
    assert folded(tmp_path, "-j", 3) == expected


def test_a_profile_gets_the_names_that_its_host_lacked(tmp_path):
    library = live.build("one_function.c", tmp_path / "lib.so", "-shared", "-DNAME=work")
    recording = sample_in(
        library, "work", "/elsewhere/lib.so", build_id=bytes.fromhex(live.build_id_of(library))
    )
    profile = Input(stdin=written(recording.write(tmp_path / "perf.data")))
    assert profile.folded() == {"app;[lib.so]": 1}
    assert profile.folded("--symbol-dir", tmp_path) == {"app;work": 1}


def test_databases_share_an_image_by_build_id(tmp_path):
    for name, address in ("1.db", A), ("2.db", A + 1):
        recording = app()
        recording.add_build_id("/opt/a", b"a" * 20)
        recording.sample(PID, [address])
        perfmill("convert", recording.write(tmp_path / ".data"), "-o", tmp_path / name)
    assert len(Input(tmp_path).pprof().mappings) == len(Input(tmp_path / name).pprof().mappings)
