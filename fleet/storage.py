"""The driver's view of Hadoop's file systems: finding the inputs and publishing the output."""

import contextlib
import tempfile
import uuid
from typing import Any, Iterable, Iterator, NamedTuple

from pyspark.sql import SparkSession

from tasks import Refusal

HadoopPath = Any  # org.apache.hadoop.fs.Path


class Recording(NamedTuple):
    name: str  # for people
    uri: str  # escaped, for Hadoop
    size: int
    problem: str = ""  # why it cannot be read


class Storage:
    def __init__(self, spark: SparkSession) -> None:
        # PySpark has no public way to these file systems.
        jvm: Any = spark._jvm
        self._path = jvm.org.apache.hadoop.fs.Path
        self._read_all = jvm.org.apache.hadoop.io.IOUtils.readFullyToByteArray
        self._conf = spark._jsc.hadoopConfiguration()

    def _locate(self, name: str) -> tuple[Any, HadoopPath]:
        path = self._path(name)
        system = path.getFileSystem(self._conf)
        return system, system.makeQualified(path)

    def folder(self, name: str) -> tuple[str, str | None]:
        """Its full name and, if the executors see it as an ordinary directory, its path."""
        system, path = self._locate(name)
        if not system.isDirectory(path):
            raise Refusal(f"{name}: is not a directory; check the path")
        uri = path.toUri()
        return uri.toString(), uri.getPath() if uri.getScheme() == "file" else None

    def recordings(self, inputs: Iterable[str]) -> list[Recording]:
        """What the inputs stand for, by perfmill's rules and in its order."""
        found = []
        for given in inputs:
            for name in self._lines(given[1:]) if given.startswith("@") else [given]:
                below = list(self._find(name))
                if not below:
                    raise Refusal(f"{name}: is a directory without files; name one with recordings")
                found += below
        return sorted(found)

    def _lines(self, name: str) -> list[str]:
        system, path = self._locate(name)
        if not system.isFile(path):
            raise Refusal(f"{name}: is not a file; check the path")
        with contextlib.closing(system.open(path)) as stream:
            text = self._read_all(stream).decode("utf-8-sig", "replace")
        lines = [line.strip() for line in text.replace("\r", "\n").split("\n") if line.strip()]
        if not lines or "\0" in text:
            raise Refusal(f"{name}: lists no inputs; write one path on each line, in UTF-8")
        return lines

    def _find(self, name: str) -> Iterator[Recording]:
        system, path = self._locate(name)
        if system.exists(path):
            yield from self._walk(system, system.getFileStatus(path))
        else:
            yield Recording(path.toString(), "", 0, "does not exist; check the path")

    def _walk(self, system: Any, status: Any) -> Iterator[Recording]:
        path = status.getPath()
        size = status.getLen()
        if status.isDirectory():
            children = {child.getPath().getName(): child for child in system.listStatus(path)}
            if "data" not in children or children["data"].isDirectory():
                for name, child in children.items():
                    if not name.startswith("."):
                        yield from self._walk(system, child)
                return
            size = sum(child.getLen() for child in children.values())
        yield Recording(path.toString(), path.toUri().toString(), size)

    @contextlib.contextmanager
    def new_folder(self, name: str) -> Iterator[str]:
        """Gives a hidden folder, which takes the name if the block ends well and goes otherwise."""
        system, target = self._locate(name)
        taken = Refusal(f"{name}: exists already; remove it, or choose another output")
        if system.exists(target):
            raise taken
        staging = self._path(target.getParent(), f".perfmill-{uuid.uuid4()}")
        if not system.mkdirs(staging):
            raise Refusal(f"{name}: cannot be created; choose another output")
        try:
            yield staging.toString()
            # Hadoop would move it into a folder that has appeared meanwhile.
            if system.exists(target) or not system.rename(staging, target):
                raise taken
        finally:
            system.delete(staging, True)
        # An object store renames file by file, so its readers wait for this.
        self.write(f"{target.toString()}/_SUCCESS", b"")

    def write(self, name: str, content: bytes) -> None:
        system, path = self._locate(name)
        system.setWriteChecksum(False)  # or each local file gets a hidden twin
        with tempfile.NamedTemporaryFile() as local:
            local.write(content)
            local.flush()
            system.copyFromLocalFile(self._path("file", None, local.name), path)
