"""What the executors do. All that concerns profiles is perfmill's work; this moves files."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Iterable, Iterator, NamedTuple

from pyspark import SparkFiles

Info = dict[str, Any]  # what perfmill info --json prints

PROFILE = "profile.pb.gz"
COUNTS = "counts"
_ROWS_AT_ONCE = 1 << 20  # bytes
# perfmill knows inputs only by these names, so no name can pass for an option or a list, and its
# messages leave no doubt which one they mean.
_ALIAS = re.compile(r"input-\d{9}")
_LACKS_EVENT = re.compile(rf"{_ALIAS.pattern}: has no event ")


class Refusal(Exception):
    """The user has something to mend. The message reads "file: cause; remedy"."""

    def __str__(self) -> str:
        return f"refused {json.dumps(self.args[0])}"

    @staticmethod
    def within(trace: str) -> "Refusal | None":
        """Spark hands on an executor's exception only as text."""
        found = re.search(r'Refusal: refused (".*")$', trace, re.MULTILINE)
        return Refusal(json.loads(found[1])) if found else None


@dataclass(frozen=True)
class Settings:
    keep_going: bool
    threads: int
    selection: list[str]  # options for every run on recordings
    symbols: str
    mounted_stores: list[str]
    shipped_stores: list[str]


class Fetched(NamedTuple):
    name: str
    path: str | None
    problem: str | None


class Part(NamedTuple):
    """Some batches' share of an output file."""

    file: str
    number: int  # in the order of the inputs
    content: bytes


class Rows(NamedTuple):
    """Whole lines of perfmill's jsonl, and the names that the aliases in them stand for."""

    lines: str
    names: dict[str, str]


class Note(NamedTuple):
    message: str
    skipped: str | None = None  # the recording's name


def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(dir=os.environ["SPARK_LOCAL_DIRS"].split(",")[0])


def _alias(number: int) -> str:
    return f"input-{number:09}"


def _perfmill(
    settings: Settings, folder: Path, *arguments: str, output: BinaryIO | None = None
) -> list[str]:
    """Runs it in folder, and returns what it says."""
    usual = (f"--threads={settings.threads}", f"--symbols={settings.symbols}")
    done = subprocess.run(
        [SparkFiles.get("perfmill"), *arguments, *usual],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=output or subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode < 0:
        raise RuntimeError(f"perfmill was ended by signal {-done.returncode}\n{done.stderr}")
    lines = [line.removeprefix("perfmill: ") for line in done.stderr.split("\n") if line]
    if done.returncode:
        raise Refusal(lines[-1])
    return [line.removeprefix("warning: ") for line in lines]


class _Batch:
    """Recordings that one perfmill reads together, so that they share the work on each binary."""

    def __init__(self, settings: Settings, folder: Path, recordings: Iterable[Fetched]) -> None:
        self.settings, self.folder = settings, folder
        self.names: dict[str, str] = {}
        self.usable: set[str] = set()
        self.notes: list[Note] = []
        for number, recording in enumerate(recordings):
            alias = _alias(number)
            self.names[alias] = recording.name
            if recording.path:
                (folder / alias).symlink_to(recording.path)
                self.usable.add(alias)
            else:
                self._skip(f"{alias}: {recording.problem}")

    def _spelled_out(self, message: str) -> str:
        return _ALIAS.sub(lambda alias: self.names.get(alias[0], alias[0]), message)

    def _skip(self, message: str) -> None:
        alias = _ALIAS.match(message)
        if not alias or not self.settings.keep_going:
            raise Refusal(self._spelled_out(message)) from None
        self.usable.discard(alias[0])
        self.notes.append(Note(self._spelled_out(message), self.names[alias[0]]))

    def _run(self, command: str, *options: str) -> list[str]:
        (self.folder / "list").write_text("\n".join(self.usable))
        return _perfmill(self.settings, self.folder, command, "@list", "--quiet", *options)

    def _convert(self, *options: str) -> list[str]:
        stores = (*self.settings.mounted_stores, *map(SparkFiles.get, self.settings.shipped_stores))
        return self._run("convert", *options, *(f"--symbol-dir={store}" for store in stores))

    def write_profile(self, selection: list[str]) -> None:
        """This also settles which recordings are usable, so that all outputs have the same."""
        tolerance = ["--keep-going"] if self.settings.keep_going else []
        while self.usable:
            try:
                warnings = self._convert("--event-names", "-o", PROFILE, *selection, *tolerance)
            except Refusal as refusal:
                if selection and _LACKS_EVENT.match(refusal.args[0]):
                    # Other batches may have it. All that is left to learn is what is unreadable.
                    self.write_profile([])
                    self.usable.clear()
                else:
                    self._skip(refusal.args[0])  # perfmill fails if it has nothing left
                continue
            for warning in warnings:
                if warning.startswith("skipped "):
                    self._skip(warning.removeprefix("skipped "))
                else:
                    self.notes.append(Note(self._spelled_out(warning)))
            return

    def write_the_rest(self, table: str) -> None:
        try:
            warnings = self._run("fdo", "--by-build-id", "-o", COUNTS, *self.settings.selection)
            self._convert("-f", "jsonl", "-o", table, *self.settings.selection)
        except Refusal as refusal:
            raise Refusal(self._spelled_out(refusal.args[0])) from None
        notes = (Note(self._spelled_out(warning)) for warning in warnings)
        self.notes += (note for note in notes if note not in self.notes)


def convert(
    settings: Settings, number: int, recordings: Iterable[Fetched]
) -> Iterator[Part | Rows | Note]:
    """Has no effect but its result, so Spark may run it any number of times."""
    with _scratch() as scratch:
        folder = Path(scratch)
        batch = _Batch(settings, folder, recordings)
        batch.write_profile(settings.selection)
        if batch.usable:
            batch.write_the_rest("table")
            for path in (folder / PROFILE, *(folder / COUNTS).iterdir()):
                yield Part(str(path.relative_to(folder)), number, path.read_bytes())
            with open(folder / "table", "rb") as table:
                while lines := table.read(_ROWS_AT_ONCE) + table.readline():
                    yield Rows(lines[:-1].decode(), batch.names)
        yield from batch.notes


def merge(settings: Settings, key: tuple[str, int], parts: Iterable[Part]) -> Part:
    file, number = key
    with _scratch() as scratch:
        folder = Path(scratch)
        for part in parts:
            (folder / _alias(part.number)).write_bytes(part.content)
        command = ["convert", "--event-names"] if file == PROFILE else ["fdo"]
        merged = Path(file).name
        try:
            _perfmill(settings, folder, *command, *os.listdir(folder), "--quiet", "-o", merged)
        except Refusal as refusal:
            raise Refusal(_ALIAS.sub(f"a part of {file}", refusal.args[0])) from None
        return Part(file, number, (folder / merged).read_bytes())


def finish(settings: Settings, part: Part) -> tuple[Part, Info]:
    """Gives the profile pprof's usual names, and describes it."""
    if part.file != PROFILE:
        return part, {}
    with _scratch() as scratch:
        folder = Path(scratch)
        (folder / "merged").write_bytes(part.content)
        _perfmill(settings, folder, "convert", "merged", "-o", PROFILE)
        with open(folder / "info", "wb") as info:
            _perfmill(settings, folder, "info", "merged", "--json", output=info)
        described = json.loads((folder / "info").read_bytes())
        return part._replace(content=(folder / PROFILE).read_bytes()), described
