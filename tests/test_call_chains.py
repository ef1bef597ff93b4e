"""From the kernel's call chains and branch stacks to frames."""

import pytest
from support.perf_event import USUAL_FIELDS, USUAL_FLAGS
from support.perf_event import Branch, Context, Event, Field, Flag, Misc, Mode
from support.scenes import KERNEL_PATH, MAPS, PID, UNMAPPED, A, B, C, K, app

IN_A, IN_KERNEL = ("/opt/a", 0x100), (KERNEL_PATH, K)


def with_branches(kind):
    return app(Event(fields=USUAL_FIELDS | Field.BRANCH_STACK, branch_type=Branch.USER | kind))


def test_only_return_addresses_are_moved_into_their_call(stored):
    recording = app()
    recording.sample(PID, [A, B, C], [K, K + 0x10])
    kernel = (IN_KERNEL, (KERNEL_PATH, K + 0xF))
    user = (IN_A, ("/opt/b", 0xFF), ("/opt/c", 0xFF))
    assert stored(recording).places() == {("app", *kernel, *user): 1}


def test_a_call_at_the_very_end_of_a_map(stored):
    recording = app()
    recording.sample(PID, [MAPS["/opt/b"], MAPS["/opt/b"]])
    assert stored(recording).folded() == {"app;[a];[b]": 1}


@pytest.mark.parametrize("chain", [[], [Context.USER]])
def test_an_empty_chain_leaves_the_ip(stored, chain):
    recording = app()
    recording.sample(PID, ip=A, chain=chain)
    assert stored(recording).places() == {("app", IN_A): 1}


def test_a_precise_ip_and_the_interrupted_address_are_one_leaf(stored):
    recording = app(Event(flags=USUAL_FLAGS | Flag.PRECISE))
    recording.sample(PID, [A + 8, B], ip=A, misc=Mode.USER | Misc.EXACT_IP)
    assert stored(recording).places() == {("app", IN_A, ("/opt/b", 0xFF)): 1}


def test_a_chain_without_markers_is_in_the_samples_mode(stored):
    recording = app()
    recording.sample(PID, [A], chain=[A, B])
    recording.sample(PID, kernel=[K], chain=[K])
    assert stored(recording).folded() == {"app;[b];[a]": 1, "app;[[kernel.kallsyms]]": 1}


def test_the_context_chooses_the_maps_not_the_address(stored):
    recording = app()
    recording.sample(PID, user=[K])
    recording.sample(PID, kernel=[A])
    assert stored(recording).folded() == {"app;[unknown]": 2}


def test_junk_addresses_stay_as_unknown_and_make_a_stack_suspect(stored):
    recording = app()
    recording.sample(PID, [A, UNMAPPED, B])
    recording.sample(PID, [A, B])
    source = stored(recording)
    assert source.folded() == {"app;[b];[unknown];[a]": 1, "app;[b];[a]": 1}
    report = source.info()
    assert report["stacks"] == {"complete": 2, "stitched": 0, "truncated": 0}
    assert (report["unverified"], report["suspect"]) == (2, 1)


@pytest.mark.parametrize("mode", ["HYPERVISOR", "GUEST_KERNEL", "GUEST_USER"])
@pytest.mark.parametrize("address", [A, K])
def test_guest_addresses_match_no_host_map(stored, mode, address):
    recording = app()
    recording.sample(PID, ip=address, misc=Mode[mode])
    recording.sample(PID, ip=address, misc=Mode[mode], chain=[Context[mode], address, address])
    assert stored(recording).folded() == {"app;[unknown]": 1, "app;[unknown];[unknown]": 1}


def test_a_guests_maps_are_not_the_hosts(stored):
    recording = app()
    recording.mmap(PID, MAPS["/opt/a"], 0x1000, "/opt/guest", misc=Mode.GUEST_USER)
    recording.mmap(-1, K, 0x1000, "[guest.kernel.kallsyms]_text", K, misc=Mode.GUEST_KERNEL)
    recording.sample(PID, [A], [K])
    assert stored(recording).places() == {("app", IN_KERNEL, IN_A): 1}


@pytest.mark.parametrize("max_stack, limit", [(0, 127), (8, 8), (500, 500)])
def test_a_chain_that_fills_the_depth_limit_is_truncated(stored, max_stack, limit):
    recording = app(Event(max_stack=max_stack))
    recording.sample(PID, [A] * (limit - 1))
    recording.sample(PID, [B] * (limit - 1), [K])
    source = stored(recording)
    assert source.folded() == {
        "app" + ";[a]" * (limit - 1): 1,
        "app;[truncated]" + ";[b]" * (limit - 1) + ";[[kernel.kallsyms]]": 1,
    }
    assert [(stop["reason"], stop["samples"]) for stop in source.info()["stops"]] == [
        ("depth-limit", 1)
    ]


def test_the_longest_chain_that_a_record_holds(stored):
    recording = app(Event(max_stack=0xFFFF))
    recording.sample(PID, [A] * 8000)
    assert stored(recording).folded() == {"app" + ";[a]" * 8000: 1}


def test_a_branch_call_stack_replaces_the_user_chain(stored):
    recording = with_branches(Branch.CALL_STACK)
    calls = [(B, A - 0x20), (C, B - 0x20), (0, 0), (0, 0)]
    recording.sample(PID, [A, UNMAPPED], branches=calls)
    recording.sample(PID, [A, UNMAPPED], [K], branches=calls)
    user = (IN_A, ("/opt/b", 0x100), ("/opt/c", 0x100))
    assert stored(recording).places() == {("app", *user): 1, ("app", IN_KERNEL, *user): 1}


def test_a_branch_history_is_no_call_stack(stored):
    recording = with_branches(Branch.ANY)
    recording.sample(PID, [A, B], branches=[(C, A), (C, C)])
    assert stored(recording).folded() == {"app;[b];[a]": 1}


def test_no_branches_supplied_means_no_hardware_index_either(stored):
    recording = with_branches(Branch.CALL_STACK | Branch.HW_INDEX)
    recording.sample(PID, [A], branches=None)
    assert stored(recording).folded() == {"app;[a]": 1}
