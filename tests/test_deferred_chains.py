"""Samples whose user frames follow in a record of their own, found by thread and cookie."""

import pytest
from support.perf_event import BIG, LITTLE, USUAL_FLAGS, Context, Event, Flag
from support.scenes import KERNEL_PATH, PID, A, B, C, K, add_filler, app

KERNEL_ONLY = "app;[[kernel.kallsyms]]"
VIA_A = "app;[a];[[kernel.kallsyms]]"
VIA_B = "app;[b];[[kernel.kallsyms]]"


def deferring(**options):
    return app(Event(flags=USUAL_FLAGS | Flag.DEFER_CALLCHAIN | Flag.DEFER_OUTPUT), **options)


def add_waiting(recording, cookie, **options):
    chain = [Context.KERNEL, K, Context.USER_DEFERRED, cookie]
    recording.sample(PID, kernel=[K], chain=chain, **options)


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_one_chain_completes_every_waiting_sample(in_each_container, order):
    recording = deferring(order=order)
    add_waiting(recording, 1)
    add_waiting(recording, 1, cpu=1)
    recording.deferred_chain(PID, 1, [A, B])
    stack = ("app", (KERNEL_PATH, K), ("/opt/a", 0x100), ("/opt/b", 0xFF))
    assert in_each_container(recording).places() == {stack: 2}


def test_a_cookie_belongs_to_its_thread(in_each_container):
    recording = deferring()
    recording.fork(PID, PID, tid=8)
    add_waiting(recording, 1, period=1)
    add_waiting(recording, 1, period=2, tid=8)
    recording.deferred_chain(PID, 1, [B], tid=8)
    recording.deferred_chain(PID, 1, [A])
    assert in_each_container(recording).folded(weight="period") == {VIA_A: 1, VIA_B: 2}


def test_without_its_chain_a_sample_keeps_its_kernel_frames(in_each_container):
    recording = deferring()
    add_waiting(recording, cookie=C)  # which must not be taken for an address
    add_waiting(recording, 2)
    recording.deferred_chain(PID, 2, [A])
    add_waiting(recording, cookie=B)
    assert in_each_container(recording).folded() == {KERNEL_ONLY: 2, VIA_A: 1}


def test_a_sample_taken_in_user_code_has_one_leaf(stored):
    recording = deferring()
    recording.sample(PID, ip=A, chain=[Context.USER_DEFERRED, 1])
    recording.deferred_chain(PID, 1, [A, B])
    assert stored(recording).folded() == {"app;[b];[a]": 1}


def test_the_chain_may_precede_its_sample_in_the_file(in_each_container):
    recording = deferring()
    recording.deferred_chain(PID, 1, [A], time=20, cpu=0)
    add_waiting(recording, 1, time=10, cpu=1)
    assert in_each_container(recording).folded() == {VIA_A: 1}


@pytest.mark.threads
def test_a_thread_that_sleeps_for_megabytes(in_each_container):
    recording = deferring()
    for cookie, user in enumerate([A, B], 1):
        add_waiting(recording, cookie, period=cookie)
        add_filler(recording, megabytes=3)
        recording.deferred_chain(PID, cookie, [user])
    assert in_each_container(recording).folded("-j", 4, weight="period") == {VIA_A: 1, VIA_B: 2}
