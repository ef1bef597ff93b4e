"""The file, pipe and directory layouts, their features, and walking their records."""

import os
import threading

import pytest
from support.command import folded, info
from support.inputs import CONTAINERS, Input
from support.perf_event import BIG, LITTLE, Event, Feature
from support.recording import EARLY_HEADER_SIZE
from support.scenes import PID, A, B, C, K, app

STACKS = {"app;[b];[a]": 2, "app;[c];[[kernel.kallsyms]]": 1}


def three_samples(between=lambda recording: None, **options):
    recording = app(**options)
    recording.sample(PID, [A, B])
    between(recording)
    recording.sample(PID, [A, B], cpu=2)
    between(recording)
    recording.sample(PID, [C], [K])
    return recording


def forged_sample():
    """Counts as one more sample if a reader mistakes it for a record."""
    return three_samples().records[-1].data


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_every_container_in_either_byte_order(in_each_container, order):
    source = in_each_container(three_samples(order=order))
    assert source.folded() == STACKS
    assert source.info()["warnings"] == []


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_layout_is_told_from_the_header(stored, container):
    layout = CONTAINERS[container][0].replace("stream", "pipe")
    report = stored(three_samples(), container).info()
    assert (report["format"], report["layout"]) == ("perf.data", layout)


def test_a_file_redirected_to_standard_input(stored):
    with stored(three_samples()).path.open("rb") as file:
        assert folded("-", stdin=file) == STACKS


def test_a_file_through_a_pipe():
    assert folded("-", input=three_samples().as_file()) == STACKS


def test_a_named_pipe_written_a_byte_at_a_time(tmp_path):
    path = tmp_path / "fifo"
    os.mkfifo(path)

    def trickle():
        with path.open("wb", buffering=0) as fifo:
            for byte in three_samples().as_pipe():
                fifo.write(bytes([byte]))

    threading.Thread(target=trickle, daemon=True).start()
    assert folded(path) == STACKS


def test_attrs_after_the_data(stored):
    recording = three_samples()
    recording.attrs_last = True
    assert stored(recording).folded() == STACKS


def test_the_early_header_has_no_feature_bitmap(stored):
    recording = three_samples()
    recording.header_size = EARLY_HEADER_SIZE
    recording.names_in = "event_types"
    source = stored(recording)
    assert source.folded() == STACKS
    assert source.info()["hostname"] == ""


def test_a_recording_without_samples(in_each_container):
    source = in_each_container(app())
    assert source.totals() == [("cycles", 0, 0)]


def test_a_directory_with_many_files_most_of_them_empty(stored):
    recording = three_samples()
    recording.sample(PID, [C], cpu=11)
    assert stored(recording, "directory").folded() == {**STACKS, "app;[c]": 1}


def test_a_directory_named_by_its_data_file(stored):
    assert folded(stored(three_samples(), "directory").path / "data") == STACKS


@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("long_bits", [32, 64])
@pytest.mark.parametrize("container", ["file", "stream", "directory"])
def test_features_among_unknown_ones(stored, container, order, long_bits):
    recording = three_samples(order=order)
    recording.long_bits = long_bits
    recording.set_machine("mill.invalid", "5.4.3", "ppc")
    recording.set_command("perf", "record", "-g", "./app")
    recording.features[Feature.CPU_NAME] = recording.string("POWER9")
    recording.features[Feature.PERF_VERSION] = recording.string("6.99")
    for unused_or_unknown in (7, 13, 15, 40, 63, 64, 200, 255):
        recording.features[unused_or_unknown] = b"\xff" * (unused_or_unknown % 15)
    described = {
        "hostname": "mill.invalid",
        "kernel_release": "5.4.3",
        "arch": "ppc",
        "cpu": "POWER9",
        "perf_version": "6.99",
        "command": "perf record -g ./app",
    }
    report = stored(recording, container).info()
    assert {key: report[key] for key in described} == described


def test_an_empty_perf_version(stored):
    recording = three_samples()
    recording.features[Feature.PERF_VERSION] = recording.string("")
    assert stored(recording).info()["perf_version"] == ""


@pytest.mark.parametrize("feature_count", [21, 24, 27, 29, 33])
def test_the_record_that_closes_a_pipes_features_is_no_feature(feature_count):
    recording = three_samples()
    recording.feature_count = feature_count
    source = Input(stdin=recording.as_pipe())
    assert source.folded() == STACKS
    assert source.info()["warnings"] == []


def test_a_pipe_without_features():
    recording = three_samples()
    recording.features.clear()
    recording.names_in = None
    assert folded("-", input=recording.as_pipe()) == STACKS


def test_other_records_are_skipped_by_their_exact_size(in_each_container):
    def others(recording):
        for kind in (69, 70, 72, 73, 74, 75, 76, 77, 79, 82, 84, 200, 2**31):
            recording.perf_record(kind, bytes(48 + kind % 7))
        for kind in (8, 14, 15, 16, 18, 19, 20, 21, 40, 63):
            recording.kernel_record(kind, bytes(32))
        recording.perf_record(201, forged_sample().ljust(0xFFFF - 8))

    assert in_each_container(three_samples(others)).folded() == STACKS


@pytest.mark.parametrize("copies", [0, 1, 20_000])
def test_hardware_traces_follow_their_record_uncounted(in_each_container, copies):
    trace = forged_sample() * copies
    recording = three_samples(lambda recording: recording.auxtrace(trace))
    assert in_each_container(recording).folded() == STACKS


@pytest.mark.parametrize("record_size", [12, 16])
@pytest.mark.parametrize("order", [LITTLE, BIG])
@pytest.mark.parametrize("container", ["saved-pipe", "stream"])
def test_tracing_data_follows_its_record_uncounted(stored, container, order, record_size):
    data = forged_sample() * 10_000
    recording = three_samples(lambda it: it.tracing_data(data, record_size), order=order)
    assert stored(recording, container).folded() == STACKS


def test_a_pipes_attr_may_have_no_ids():
    recording = app(Event(ids=()))
    recording.sample(PID, [A])
    assert info("-", input=recording.as_pipe())["events"][0]["samples"] == 1


def test_a_directory_with_a_gap_is_read_past_it_with_a_warning(stored):
    recording = app()
    for cpu in range(3):
        recording.sample(PID, [A], cpu=cpu)
    source = stored(recording, "directory")
    (source.path / "data.1").unlink()
    info = source.info()
    assert info["events"][0]["samples"] == 2
    assert ["data.1: is missing" in warning for warning in info["warnings"]] == [True]
