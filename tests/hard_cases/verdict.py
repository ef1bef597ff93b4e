"""The one rule by which every tool's stacks are judged.

A true stack is written "root;...;leaf", each frame as a regular expression. "..." stands for any
frames of code that is not ours, so for any but a decoy. The C library's start-up frames are
implied.
"""

import re
from collections import Counter
from enum import Enum
from typing import Iterable, Mapping, NamedTuple, Sequence

NO_NAME = "<no name>"
REQUIRED_SHARE = 0.99

Truth = Mapping[str, Sequence[str]]  # by thread name, the stacks that the thread then has

# samply drops a leading underscore.
_START_UP = rf"(?:(?:_?start|_+libc_start.*|{NO_NAME})\n)*"
_FOREIGN_FRAMES = r"(?:(?!decoy).*\n)*"
_COMPILER_SUFFIX = re.compile(r"\.(cold|constprop|isra|llvm|lto_priv|part)\b.*")


class Verdict(Enum):
    """From best to worst."""

    RIGHT = "right"
    NAMELESS = "unnamed"  # all frames, but some without a name
    STOPPED = "stated stop"  # the innermost frames, marked as truncated
    INCOMPLETE = "incomplete"  # frames are missing, and nothing says so
    WRONG = "wrong name"  # a function that was not on the stack, or not in that place


class Stack(NamedTuple):
    thread: str
    frames: tuple[str, ...]  # root first
    marked_truncated: bool = False


def _matches(frames: Iterable[str], truth: Sequence[str], template: str) -> bool:
    parts = (_FOREIGN_FRAMES if frame == "..." else template.format(frame) for frame in truth)
    text = "".join(_COMPILER_SUFFIX.sub("", frame) + "\n" for frame in frames)
    return bool(re.fullmatch(_START_UP + "".join(parts), text))


def judge(stack: Stack, true_stack: str) -> Verdict:
    truth = true_stack.split(";")
    exact, named_or_not, optional = r"(?:{})\n", rf"(?:{{}}|{NO_NAME})\n", r"(?:(?:{})\n)?+"
    if not _matches((frame for frame in stack.frames if frame != NO_NAME), truth, optional):
        return Verdict.WRONG
    if stack.marked_truncated:
        inner_ends = (truth[start:] for start in range(len(truth)))
        if any(_matches(stack.frames, end, named_or_not) for end in inner_ends):
            return Verdict.STOPPED
    elif _matches(stack.frames, truth, exact):
        return Verdict.RIGHT
    elif _matches(stack.frames, truth, named_or_not):
        return Verdict.NAMELESS
    return Verdict.INCOMPLETE


def judge_all(stacks: Counter[Stack], truth: Truth) -> dict[Verdict, Counter[Stack]]:
    """Sorts the samples whose true stack is known, each under the best verdict that it can get."""
    ranking = list(Verdict)
    judged: dict[Verdict, Counter[Stack]] = {verdict: Counter() for verdict in ranking}
    for stack, samples in stacks.items():
        if stack.thread in truth:
            verdicts = (judge(stack, true_stack) for true_stack in truth[stack.thread])
            judged[min(verdicts, key=ranking.index)][stack] = samples
    return judged


def passes(judged: Mapping[Verdict, Counter[Stack]], attainable: Verdict, samples: int) -> bool:
    """attainable is the best that the case allows. samples counts those in the recording."""
    good = sum(judged[verdict].total() for verdict in {Verdict.RIGHT, attainable})
    return good >= REQUIRED_SHARE * samples and not judged[Verdict.WRONG]
