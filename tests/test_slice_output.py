"""Where a slice goes, who may read it, and what is said when there is none."""

import os
import stat

import pytest
from support.inputs import Input
from support.perf_event import USUAL_FIELDS, Event, Field
from support.scenes import PID, A, app
from support.slices import cut


def sampled(*events):
    recording = app(*events)
    recording.sample(PID, [A])
    recording.sample(PID, [A])
    return recording


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("old", [None, 0o666])
@pytest.mark.parametrize("given, expected", [(0o600, 0o600), (0o440, 0o640), (0o644, 0o644)])
def test_it_is_no_more_widely_readable_than_its_input(stored, tmp_path, old, given, expected):
    source, out = stored(sampled()), tmp_path / "slice"
    source.path.chmod(given)
    if old:
        out.touch()
        out.chmod(old)
    source.run("slice", "-o", out, umask=0o022)
    assert mode(out) == expected


def test_what_came_through_a_pipe_is_private(stored, tmp_path):
    stored(sampled(), "stream").run("slice", "-o", tmp_path / "slice", umask=0)
    assert mode(tmp_path / "slice") == 0o600


def test_another_group_gets_nothing(stored, tmp_path):
    source = stored(sampled())
    source.path.chmod(0o640)
    others = [54321] if os.geteuid() == 0 else list(set(os.getgroups()) - {os.getegid()})
    if not others:
        pytest.skip("needs a second group")
    os.chown(source.path, -1, others[0])
    assert mode(cut(source, tmp_path / "slice").path) == 0o600


def test_a_directory_has_its_kernel_and_its_permissions(stored, tmp_path):
    source, out = stored(sampled(), "directory"), tmp_path / "slice"
    (source.path / "kcore_dir").mkdir()
    (source.path / "kcore_dir/kallsyms").write_text("0 T _text\n")
    (source.path / "kcore_dir/modules").symlink_to(source.path / "data")
    source.path.chmod(0o700)
    (source.path / "data.0").chmod(0o600)
    assert cut(Input(source.path / "data"), out).folded() == {"app;[a]": 2}
    assert (mode(out), mode(out / "data.0")) == (0o700, 0o600)
    assert [file.read_text() for file in (out / "kcore_dir").iterdir()] == ["0 T _text\n"]


def test_it_never_replaces_an_input(stored, tmp_path):
    file, directory = stored(sampled()), stored(sampled(), "directory")
    (tmp_path / "link").symlink_to(file.path)
    before = sorted(tmp_path.rglob("*"))
    assert "is also an input" in file.error("slice", "-o", tmp_path / "link")
    assert "is also an input" in directory.error("slice", "-o", directory.path / "data.0")
    assert "is in the way" in directory.error("slice", "-o", directory.path)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("output", ["slice", "-"])
def test_an_empty_selection_leaves_nothing(in_each_container, tmp_path, output):
    source = in_each_container(sampled())
    before = sorted(tmp_path.iterdir())
    out = output if output == "-" else tmp_path / output
    assert "choose one from 1.000000 to 1.000001" in source.error(
        "slice", "--time", "5,", "-o", out
    )
    assert "leaves no samples" in source.error("slice", "--pid", 99, "-o", out)
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"main;work 5\n", "is not a recording"),
        (app().as_file(), "has no samples"),
        (sampled(Event(fields=USUAL_FIELDS & ~Field.TIME)).as_file(), "--time cannot apply"),
        (sampled().as_file()[:90], "damaged"),
    ],
    ids=range(5),
)
def test_inputs_that_cannot_be_sliced(content, cause):
    assert cause in Input(stdin=content).error("slice", "--time", "+0,", "-o", "-")


def test_a_full_device_is_reported(stored):
    assert "/dev/full: cannot write" in stored(sampled()).error("slice", "-o", "/dev/full")


@pytest.mark.parametrize("arguments", [(), ("other", "-o", "-"), ("--time", "3,2", "-o", "-")])
def test_wrong_usage(stored, arguments):
    assert len(stored(sampled()).run("slice", *arguments, status=2).stderr.splitlines()) == 1
