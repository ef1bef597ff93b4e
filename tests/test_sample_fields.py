"""Whichever fields a sample has, those that matter are found among them."""

import random
from collections import Counter

import pytest
from support.inputs import CONTAINERS
from support.perf_event import BIG, LITTLE, USUAL_FIELDS, USUAL_FLAGS
from support.perf_event import Branch, Event, Field, Flag, Read
from support.records import NOISE
from support.scenes import KERNEL_PATH, MAPS, PID, A, K, app

BP, SP, IP = 6, 7, 8  # x86's numbers
DWARF_FIELDS = Field.CALLCHAIN | Field.REGS_USER | Field.STACK_USER


def random_subset(rng, flags):
    return sum(flag for flag in flags if rng.random() < 0.5)


def random_event(rng, style):
    """The style says which field holds the user stack."""
    fields = random_subset(rng, Field) | Field.IP | Field.TID
    if fields & Field.WEIGHT_STRUCT:
        fields &= ~Field.WEIGHT
    branch_type, flags = random_subset(rng, [Branch.HW_INDEX, Branch.COUNTERS]), USUAL_FLAGS
    if style == "dwarf":
        fields |= DWARF_FIELDS
        flags |= Flag.EXCLUDE_CALLCHAIN_USER
    else:
        fields &= ~rng.choice([Field.REGS_USER | Field.STACK_USER, Field.STACK_USER])
    if style == "lbr":
        fields |= Field.CALLCHAIN | Field.BRANCH_STACK
    return Event(
        fields=fields,
        flags=flags,
        read_format=random_subset(rng, Read) | Read.ID,
        branch_type=branch_type | (Branch.CALL_STACK if style == "lbr" else Branch.ANY),
        user_registers=rng.getrandbits(24) | 1 << BP | 1 << SP | 1 << IP,
        interrupt_registers=rng.getrandbits(24) * rng.randrange(2),
        stack_dump_size=64,
        ids=(1,),
    )


def registers(event, ip):
    values = {BP: 0, SP: 0x7FFF_0000, IP: ip}
    return [values.get(bit, NOISE) for bit in range(64) if event.user_registers >> bit & 1]


def add_sample(recording, rng, style, **values):
    """Returns the stack that the sample stands for."""
    (event,) = recording.events
    paths = rng.choices(list(MAPS), k=rng.randint(1, 4))
    places = [(path, rng.randrange(1, 0x1000)) for path in paths]
    leaf, *callers = (MAPS[path] + offset for path, offset in places)
    kernel = [K] * rng.randrange(2)
    history = rng.choice([None, [(NOISE, NOISE)] * rng.randint(1, 3)])
    user = {"fp": [leaf, *(caller + 1 for caller in callers)], "lbr": [leaf], "dwarf": []}[style]
    recording.sample(
        PID,
        user,
        kernel,
        ip=K if kernel else leaf,
        raw=rng.randbytes(rng.randrange(20)),
        branches=[(caller, leaf) for caller in callers] if style == "lbr" else history,
        registers=registers(event, leaf) if style == "dwarf" or rng.randrange(2) else [],
        stack=bytes(rng.choice([0, 64])),
        valid_stack=rng.choice([0, 16, 64]),
        aux=bytes(8 * rng.randrange(3)),
        **values,
    )
    if style == "dwarf":
        places = [places[0], "[truncated]"]  # without the binary, unwinding stops at once
    stack = [(KERNEL_PATH, address) for address in kernel] + places
    return ("app", *(stack if event.fields & Field.CALLCHAIN else stack[:1]))


@pytest.mark.parametrize("style", ["fp", "lbr", "dwarf"])
@pytest.mark.parametrize("seed", range(40))
def test_any_choice_of_fields(stored, style, seed):
    rng = random.Random(f"{style}{seed}")
    event = random_event(rng, style)
    recording = app(event, order=rng.choice([LITTLE, BIG]))
    stacks, total = Counter(), 0
    for _ in range(20):
        varies = event.fields & (Field.PERIOD | Field.READ)
        period = rng.randrange(1, 2**40) if varies else event.period
        total += period
        stacks[add_sample(recording, rng, style, period=period, counts=[total])] += 1

    source = stored(recording, rng.choice(list(CONTAINERS)))
    assert source.totals() == [("cycles", 20, total)]
    assert source.places() == stacks


def test_a_sample_with_nothing_but_an_address(stored):
    recording = app(Event(fields=Field.IP, period=10))
    recording.sample(PID, kernel=[K])
    (row,) = stored(recording).top()["rows"]
    assert (row["object"], row["self"]) == (KERNEL_PATH, 10)


def test_without_an_ip_the_chain_has_the_leaf(stored):
    recording = app(Event(fields=USUAL_FIELDS & ~Field.IP))
    recording.sample(PID, [A, A])
    assert stored(recording).places() == {("app", ("/opt/a", 0x100), ("/opt/a", 0xFF)): 1}


def test_info_names_the_kind_of_call_graph(stored):
    branches = USUAL_FIELDS | Field.BRANCH_STACK
    recording = app(
        Event(fields=USUAL_FIELDS & ~Field.CALLCHAIN),
        Event(),
        Event(fields=branches, branch_type=Branch.ANY),
        Event(fields=branches, branch_type=Branch.CALL_STACK),
        Event(fields=USUAL_FIELDS | DWARF_FIELDS, user_registers=0xFF0FFF, stack_dump_size=64),
    )
    kinds = [event["call_graph"] for event in stored(recording).info()["events"]]
    assert kinds == ["none", "fp", "fp", "lbr", "dwarf"]
