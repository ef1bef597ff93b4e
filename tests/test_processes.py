"""Each sample is resolved against the maps of its process and the name of its thread."""

import pytest
from support.inputs import CONTAINERS
from support.perf_event import Event, Flag, Kind, Misc
from support.scenes import MAP_SIZE, MAPS, PID, UNMAPPED, A, B, C, K, add_process, app
from support.task_model import History

CHILD = 8


@pytest.mark.parametrize("seed", range(42))
def test_random_histories_match_the_model(stored, seed):
    history = History(seed, steps=400)
    container = list(CONTAINERS)[seed % len(CONTAINERS)]
    assert stored(history.recording, container).places() == history.stacks


def test_a_history_of_many_megabytes_matches_the_model(in_each_container):
    history = History(seed=0, steps=4000, padding=3000)
    assert in_each_container(history.recording).places() == history.stacks


def test_a_child_gets_a_copy_of_the_maps_and_a_thread_shares_them(stored):
    recording = app()
    recording.fork(PID, CHILD)
    recording.fork(PID, PID, tid=9)
    recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/parents")
    recording.mmap(CHILD, MAPS["/opt/b"], MAP_SIZE, "/opt/childs")
    recording.sample(CHILD, [A, B])
    recording.sample(PID, [A, B], tid=9)
    source = stored(recording)
    assert source.folded() == {"app;[childs];[a]": 1, "app;[b];[parents]": 1}
    assert (source.info()["pids"], source.info()["threads"]) == (2, 2)


def test_a_fork_that_perf_made_up_copies_no_maps(stored):
    recording = app()
    recording.fork(PID, CHILD, misc=Misc.FORK_BY_PERF, time=0)
    recording.sample(CHILD, [A])
    assert stored(recording).folded() == {"app;[unknown]": 1}


def test_a_long_line_of_descendants(stored):
    recording = app()
    for pid in range(PID, PID + 5000):
        recording.fork(pid, pid + 1)
    recording.sample(PID + 5000, [A])
    assert stored(recording).folded() == {"app;[a]": 1}


def test_a_reused_pid_keeps_nothing_of_its_last_owner(stored):
    recording = app()
    recording.comm(CHILD, "old")
    recording.mmap(CHILD, UNMAPPED, MAP_SIZE, "/opt/old")
    recording.exit(CHILD)
    recording.sample(CHILD, [UNMAPPED])
    recording.fork(PID, CHILD)
    recording.sample(CHILD, [UNMAPPED, A])
    assert stored(recording).folded() == {"old;[old]": 1, "app;[a];[unknown]": 1}


def test_the_idle_task_is_called_swapper(stored):
    recording = app()
    recording.sample(0, kernel=[K])
    assert stored(recording).folded() == {"swapper;[[kernel.kallsyms]]": 1}


def test_a_thread_never_announced_has_its_processs_maps(stored):
    recording = app()
    recording.sample(PID, [A], tid=99)
    (stack,) = stored(recording).folded()
    assert stack.endswith(";[a]")


def test_exec_drops_the_maps_and_a_rename_does_not(stored):
    recording = app()
    recording.comm(PID, "renamed")
    recording.sample(PID, [A])
    recording.exec(PID, "next")
    recording.sample(PID, [A])
    assert stored(recording).folded() == {"renamed;[a]": 1, "next;[unknown]": 1}


def test_a_sample_within_exec_still_shows_where_it_was_called(stored):
    recording = app()
    recording.exec(PID, "next")
    recording.sample(PID, [A], [K])
    assert stored(recording).folded() == {"next;[a];[[kernel.kallsyms]]": 1}


def test_old_kernels_do_not_mark_exec_so_new_maps_cover_the_old(stored):
    recording = app(Event(flags=Flag.SAMPLE_ID_ALL))
    recording.comm(PID, "next")
    recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/next", kind=Kind.MMAP)
    recording.sample(PID, [A, B])
    assert stored(recording).folded() == {"next;[b];[next]": 1}


def test_a_map_within_another_leaves_both_ends(stored):
    recording = app()
    recording.mmap(PID, 0x80000, 0x3000, "/opt/outer", offset=0x5000)
    recording.mmap(PID, 0x81000, 0x1000, "/opt/inner", offset=0x100)
    expected = {
        0x7FFFF: "[unknown]",
        0x80FFF: ("/opt/outer", 0x5FFF),
        0x81000: ("/opt/inner", 0x100),
        0x82000: ("/opt/outer", 0x7000),
        0x83000: "[unknown]",
    }
    for tid, address in enumerate(expected, 100):
        recording.comm(PID, hex(address), tid)
        recording.sample(PID, [address], tid=tid)
    places = {(hex(address), place): 1 for address, place in expected.items()}
    assert stored(recording).places() == places


@pytest.mark.parametrize("kind", [Kind.MMAP, Kind.MMAP2])
def test_a_data_map_hides_the_code_beneath_it(stored, kind):
    recording = app()
    recording.mmap(PID, MAPS["/opt/a"], MAP_SIZE, "/opt/data", misc=Misc.MMAP_DATA, kind=kind)
    recording.sample(PID, [A])
    assert stored(recording).folded() == {"app;[unknown]": 1}


@pytest.mark.parametrize(
    "path",
    ["//anon", "/dev/zero (deleted)", "/anon_hugepage (deleted)", "/SYSV00000000 (deleted)"]
    + ["[stack]", "[stack:9]", "[heap]"],
)
def test_code_in_memory_that_is_no_file_is_generated_code(stored, path):
    recording = app()
    recording.mmap(PID, UNMAPPED, MAP_SIZE, path, offset=0x7777_0000)
    recording.sample(PID, [UNMAPPED + 4])
    assert stored(recording).places() == {("app", (f"/tmp/perf-{PID}.map", UNMAPPED + 4)): 1}


@pytest.mark.parametrize("start, path", [(0x7FFF_F7FC_0000, "[vdso]"), (0xF7FC_0000, "[vdso32]")])
def test_the_vdsos_offset_is_zero_whatever_is_stored(stored, start, path):
    recording = app()
    recording.mmap(PID, start, MAP_SIZE, "[vdso]", offset=start)
    recording.sample(PID, [start + 4])
    assert stored(recording).places() == {("app", (path, 4)): 1}


def test_an_incomplete_list_of_maps_is_a_warning(stored):
    recording = app()
    recording.mmap(PID, UNMAPPED, MAP_SIZE, "/opt/last", misc=Misc.MAPS_TIMED_OUT, time=0)
    recording.sample(PID, [C])
    assert stored(recording).info()["warnings"]


def test_processes_share_an_object_wherever_they_map_it(stored):
    recording = app()
    add_process(recording, CHILD, "app")
    recording.mmap(CHILD, UNMAPPED, MAP_SIZE, "/opt/a")
    recording.sample(PID, [A])
    recording.sample(CHILD, [UNMAPPED + 0x100])
    profile = stored(recording).pprof()
    assert [place.file_offset for place in profile.locations] == [0x100]
    assert [sample.values for sample in profile.samples] == [(2, 2)]
