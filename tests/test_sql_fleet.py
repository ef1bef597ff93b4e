"""Several recordings or databases as the inputs of one query or output."""

import pytest
from support import command
from support.database import ask, convert, edit, select
from support.inputs import Input, store
from support.perf_event import Mode
from support.recording import Recording
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID

APP, STEP = 0x400000, 0x200000
HOSTS = "web0", "web1"
ORIGINS = "SELECT host, recording FROM samples ORDER BY id"


def on_host(number):
    """The same program and kernel on each, at other addresses."""
    program, kernel = APP + number * STEP, KERNEL_START + number * STEP
    recording = Recording()
    recording.set_machine(HOSTS[number], "6.1", "x86_64")
    recording.kernel_map(kernel, KERNEL_SIZE, KERNEL_PATH + "_text", kernel)
    recording.add_build_id(KERNEL_PATH, b"k" * 20, Mode.KERNEL)
    recording.comm(PID, "app", time=0)
    recording.mmap(PID, program, 0x10000, "/opt/app", build_id=b"a" * 20, time=0)
    recording.sample(PID, [program + 0x100], [kernel + 0x100])
    return recording


@pytest.fixture(params=[("data", "data"), ("db", "db"), ("db", "data")], ids="+".join)
def paths(request, tmp_path):
    (tmp_path / "all").mkdir()
    made = [tmp_path / "all" / f"{number}.{end}" for number, end in enumerate(request.param)]
    for number, path in enumerate(made):
        if path.suffix == ".db":
            convert(store(on_host(number), tmp_path / "a.data"), path)
        else:
            store(on_host(number), path)
    return made


def test_a_query_tells_hosts_and_recordings_apart(paths, tmp_path):
    expected = list(zip(HOSTS, map(str, paths)))
    folder = Input(tmp_path / "all")
    (tmp_path / "list").write_text("".join(f"{path}\n" for path in paths))
    assert ask(Input(f"@{tmp_path}/list"), ORIGINS) == expected
    assert ask(Input(paths[0]), ORIGINS) == [(HOSTS[0], None)]
    merged = convert(folder, tmp_path / "merged.db")
    assert select(merged, ORIGINS) == expected

    (folder.path / "2.folded").write_text("main 1\n")
    (folder.path / "bad").write_bytes(b"PERFILE2")
    assert "bad" in folder.error("sql", ORIGINS)
    merged = convert(folder, tmp_path / "merged.db", "--keep-going")
    expected.insert(0, (None, str(folder.path / "2.folded")))
    assert ask(folder, ORIGINS, "--keep-going") == expected
    assert ask(merged, ORIGINS, "--labels", "host") == expected


def test_each_input_keeps_its_addresses(paths, tmp_path):
    query = "SELECT printf('%x', ip) FROM perf_callchain ORDER BY id"
    starts = APP, KERNEL_START, APP + STEP, KERNEL_START + STEP
    assert ask(Input(tmp_path / "all"), query) == [(f"{start + 0x100:x}",) for start in starts]


@pytest.fixture
def databases(stored, tmp_path):
    return [convert(stored(on_host(n)), tmp_path / f"{n}.db") for n in range(len(HOSTS))]


def test_databases_merge_by_build_id(databases):
    first, second = databases
    merged = first.pprof(second.path)
    assert [sample.values[0] for sample in merged.samples] == [2]
    assert merged.mappings == first.pprof().mappings
    labelled = first.pprof(second.path, "--labels", "host")
    assert {sample.labels["host"] for sample in labelled.samples} == set(HOSTS)


def test_each_database_keeps_its_names_for_a_build(databases):
    first, second = databases
    edit(second, "UPDATE pm_function SET name = 'f', symbol = 'f' WHERE name = '[app]'")
    assert command.folded(first.path, second.path) == first.folded() | second.folded()
    assert first.folded() != second.folded()


def test_an_empty_database_hinders_no_selection(databases, tmp_path):
    empty = convert(databases[0], tmp_path / "empty.db", "--pid", "1")
    assert select(empty, "PRAGMA integrity_check") == [("ok",)]
    assert command.folded(empty.path, databases[1].path, "--time", "0,") == databases[1].folded()
