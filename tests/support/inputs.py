"""A recording as the command receives it, and views of the result that are easy to compare."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import command, pprof
from .perf_event import Kind
from .recording import Zstd

# The layout and compression of each. A stream is the pipe layout on standard input.
CONTAINERS = {
    "file": ("file", None),
    "file-zstd": ("file", Zstd()),
    "saved-pipe": ("pipe", None),
    "stream": ("stream", None),
    "stream-zstd2": ("stream", Zstd(Kind.COMPRESSED2)),
    "directory": ("directory", None),
    "directory-zstd": ("directory", Zstd()),
}


@dataclass
class Input:
    path: Path | str = "-"
    stdin: bytes | None = None

    def run(self, name, *args, **options):
        return command.perfmill(name, self.path, *args, input=self.stdin, **options)

    def error(self, name, *args):
        """The one line that the command fails with."""
        done = self.run(name, *args, status=1)
        (line,) = done.stderr.splitlines()
        assert done.stdout == b""
        return line

    def info(self, *args, **options):
        return command.info(self.path, *args, input=self.stdin, **options)

    def top(self, *args, **options):
        return command.top(self.path, *args, input=self.stdin, **options)

    def folded(self, *args, **options):
        return command.folded(self.path, *args, input=self.stdin, **options)

    def output(self, format_name, *args):
        return self.run("convert", "-f", format_name, "-o", "-", *args).stdout

    def pprof(self, *args):
        return pprof.decode(self.output("pprof", *args))

    def totals(self, *args):
        """[(event, samples, period)]"""
        events = self.info(*args)["events"]
        return [(event["name"], event["samples"], event["period"]) for event in events]

    def objects(self, *args, **options):
        return {entry["path"]: entry for entry in self.info(*args, **options)["objects"]}

    def places(self, *args):
        """{(comm, leaf, ..., root): samples}. A frame is (path, offset), or a name in brackets."""
        stacks = Counter()
        for sample in self.pprof(*args).samples:
            frames = (
                (place.path, place.file_offset) if place.mapping else place.lines[0].function.name
                for place in sample.locations
            )
            stacks[(sample.labels["thread_comm"], *frames)] += sample.values[0]
        return dict(stacks)


def store(recording, path, container="file"):
    layout, zstd = CONTAINERS[container]
    if layout == "stream":
        return Input(stdin=recording.as_pipe(zstd))
    return Input(recording.write(path, layout, zstd))
