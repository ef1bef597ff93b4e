"""Compares a profile's totals and stack addresses with what perf script prints."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterable, Iterator

from tests.support import oracles, pprof

from .tally import Tally

Place = tuple[str, int]  # an object's path, and an offset in it
Stack = tuple[Place, ...]  # leaf first

_UNKNOWN: Place = ("[unknown]", 0)
_PERF_GAVE_UP = 2**64 - 1  # the address that ends a stack which its unwinder could not finish
_KERNEL_START = 0xFFFF_8000_0000_0000
_THREAD_ROOTS = {"_start", "_dl_start_user", "clone", "__clone", "clone3", "__clone3"}
# Where perf fails to use the unwind tables it follows frame pointers, which miss some callers.
_PERF_SKIPS = "perf skips callers that perfmill has"


def _our_stack(sample: pprof.Sample) -> Stack:
    return tuple(
        (place.path, place.file_offset) if place.mapping else _UNKNOWN
        for place in sample.locations
        if place.mapping or place.lines[0].function.name != "[truncated]"
    )


def _perf_stack(sample: oracles.ScriptSample, unwound: bool) -> Stack:
    """perfmill stores a caller's address less 1. perf does so only where it has unwound a dump."""
    places = []
    in_kernel = True
    for depth, (address, _, path) in enumerate(sample.frames):
        if unwound and address == _PERF_GAVE_UP:
            break
        enters_user_code = in_kernel and address < _KERNEL_START
        in_kernel &= not enters_user_code
        as_printed = depth == 0 or enters_user_code or (unwound and not in_kernel)
        offset = address if as_printed else address - 1
        places.append(_UNKNOWN if path == "[unknown]" else (path, offset))
    return tuple(places)


def _reaches_root(sample: oracles.ScriptSample) -> bool:
    """A stripped program's _start has no name, so it is known by what it calls."""
    symbols = [frame.symbol for frame in sample.frames if frame.address < _KERNEL_START]
    return len(symbols) > 1 and (
        symbols[-1] in _THREAD_ROOTS or symbols[-2].startswith("__libc_start_main")
    )


def _shared_depth(one: Stack, other: Stack) -> int:
    differing = (depth for depth, pair in enumerate(zip(one, other)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _is_subsequence(part: Stack, whole: Stack) -> bool:
    rest = iter(whole)
    return all(place in rest for place in part)


def _by_leaf(stacks: Iterable[Stack]) -> dict[Stack, list[Stack]]:
    groups = defaultdict(list)
    for stack in stacks:
        groups[stack[:1]].append(stack)
    return groups


def _closest(stack: Stack, by_leaf: dict[Stack, list[Stack]]) -> Stack:
    return max(
        by_leaf.get(stack[:1], []),
        key=lambda other: (_is_subsequence(stack, other), _shared_depth(stack, other)),
        default=(),
    )


def _add_difference(tally: Tally, theirs: Stack, ours: Stack, count: int) -> None:
    depth = _shared_depth(theirs, ours)

    def object_at(index: int) -> str:
        return re.sub(r"perf-\d+", "perf-PID", Path(theirs[index][0]).name)

    def around(stack: Stack) -> str:
        shown = stack[max(depth - 1, 0) : depth + 2]
        return " < ".join(f"{Path(path).name}+{offset:#x}" for path, offset in shown) or "nothing"

    if not theirs:
        kind = "perf prints no frame"
    elif depth == len(theirs):
        kind = "perfmill goes further"
    elif _is_subsequence(theirs, ours):
        kind = _PERF_SKIPS
    elif depth == 0:
        kind = f"another leaf than perf's in {object_at(0)}"
    elif depth == len(ours):
        kind = f"perfmill stops in {object_at(depth - 1)}"
    else:
        kind = f"another caller of a frame in {object_at(depth - 1)}"
    tally.differ(kind, f"at depth {depth}: {around(ours)} here, {around(theirs)} there", count)


def compare(profile: pprof.Profile, recording: Path, unwound: bool) -> Iterator[Tally]:
    """A profile has no single samples left, so stacks are compared as multisets."""
    samples = oracles.perf_script("perf", recording)
    totals = Tally("sample and period totals equal perf's")
    our_samples, our_period = profile.totals().values()
    totals.compare("samples", "total", our_samples, len(samples))
    totals.compare("period", "total", our_period, sum(sample.period for sample in samples))
    yield totals

    ours: Counter[Stack] = Counter()
    for sample in profile.samples:
        ours[_our_stack(sample)] += sample.values[0]
    complete: Counter[Stack] = Counter()
    unfinished: Counter[Stack] = Counter()
    for theirs in samples:
        group = unfinished if unwound and not _reaches_root(theirs) else complete
        group[_perf_stack(theirs, unwound)] += 1

    left_over = _by_leaf(ours - complete)
    tally = Tally("perf's complete stacks are the same", 0.99, harmless_kind=_PERF_SKIPS)
    tally.agreed = (complete & ours).total()
    for stack, count in (complete - ours).most_common():
        _add_difference(tally, stack, _closest(stack, left_over), count)
    yield tally

    # perf is no authority on these, so the share is only shown.
    everything = _by_leaf(ours)
    tally = Tally("perf's unfinished stacks are the same as far as they go", required=0)
    for stack, count in unfinished.most_common():
        closest = _closest(stack, everything)
        if closest[: len(stack)] == stack:
            tally.agreed += count
        else:
            _add_difference(tally, stack, closest, count)
    yield tally
