"""What a case consists of, and how perfmill reads one."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, Callable, Mapping, Sequence

from tests.support import pprof
from tests.support.oracles import Argument

from .verdict import NO_NAME, Stack, Truth, Verdict
from .workshop import DWARF, NO_CACHE, Program, Workshop, under_main

PLAIN = under_main("plain.c")
PLAIN_STACK = "main;outer;middle;inner"
INLINED = under_main("inlined.c")
INLINED_STACK = "main;outer;middle;relay;inner;shell;kernel"


@dataclass(frozen=True)
class Hints:
    """What the user tells a tool, besides the recording's name."""

    sysroot: Path | None = None
    symbol_dir: Path | None = None
    kallsyms: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    launcher: Sequence[str] = ()  # the start of the command that runs the tool


# Leaves the recording in the workshop.
Recipe = Callable[[Workshop], Hints | None]
# Does something to a binary.
Step = Callable[[Workshop, Path], Hints | None]


def hot(*stacks: str) -> Truth:
    """The first stack must be seen; any others may be."""
    return {"hot": stacks}


@dataclass(frozen=True)
class Case:
    name: str
    recipe: Recipe
    truth: Truth = field(default_factory=lambda: hot(PLAIN_STACK))
    attainable: Verdict = Verdict.RIGHT
    stop: str = ""  # the reason that perfmill must give
    status: tuple[str, str] | None = None  # an object's file name, and a pattern for its status

    def prepare(self, workshop: Workshop) -> "Scene":
        return Scene(workshop, self.recipe(workshop) or Hints())


def recorded(
    program: Program,
    options: Sequence[str] = DWARF + NO_CACHE,
    then: Step = lambda workshop, binary: None,
) -> Recipe:
    def recipe(workshop: Workshop) -> Hints | None:
        binary = workshop.build(program)
        workshop.record(binary, options=options)
        return then(workshop, binary)

    return recipe


def reworked(program: Program, first: Step) -> Recipe:
    def recipe(workshop: Workshop) -> Hints | None:
        binary = workshop.build(program)
        hints = first(workshop, binary)
        workshop.record(binary)
        return hints

    return recipe


def attached(program: Program) -> Recipe:
    return lambda workshop: workshop.attach(workshop.serve(workshop.build(program)))


@dataclass(frozen=True)
class Scene:
    """A case that is ready to be read."""

    workshop: Workshop
    hints: Hints = Hints()

    def run(self, *command: Argument) -> CompletedProcess[bytes]:
        return self.workshop.run(*self.hints.launcher, *command, environment=self.hints.environment)

    def perfmill(self, command: str, *arguments: Argument) -> CompletedProcess[bytes]:
        paths = {
            "--sysroot": self.hints.sysroot,
            "--symbol-dir": self.hints.symbol_dir,
            "--kallsyms": self.hints.kallsyms,
        }
        options = [f"{option}={path}" for option, path in paths.items() if path]
        return self.run(
            self.workshop.perfmill, command, self.workshop.recording, *options, *arguments
        )

    def info(self, *arguments: Argument) -> Any:
        return json.loads(self.perfmill("info", "--json", *arguments).stdout)

    def profile(self, *arguments: Argument) -> pprof.Profile:
        return pprof.decode(self.perfmill("convert", "-f", "pprof", "-o", "-", *arguments).stdout)

    def stacks(self, *arguments: Argument) -> Counter[Stack]:
        stacks: Counter[Stack] = Counter()
        for sample in self.profile(*arguments).samples:
            names = [name for name in reversed(sample.functions) if name != "[truncated]"]
            frames = tuple(NO_NAME if name.startswith("[") else name for name in names)
            thread = str(sample.labels["thread_comm"])
            stacks[Stack(thread, frames, len(frames) < len(sample.functions))] += sample.values[0]
        return stacks
