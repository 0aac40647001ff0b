"""The driver's files, through Hadoop's file systems: whatever Spark can read, such as hdfs:// paths."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors.exceptions.captured import CapturedException
from pyspark.sql import SparkSession

from fogbell.native import FogbellError

_AT_ONCE = 16 << 20


@dataclass(frozen=True)
class File:
    name: str  # As the user would write it.
    url: str
    local_path: str | None
    size: int
    root: str  # The folder or file that the user named.
    folder: str  # The first one below the root, or else its own.


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception
        is_absent = cause.getClass().getName() == "java.io.FileNotFoundException" and "denied" not in str(cause)
        reason = os.strerror(errno.ENOENT) if is_absent else str(cause.getMessage() or cause).splitlines()[0]
        raise FogbellError(f"{name}: {reason}") from error
    except CapturedException as error:
        raise FogbellError(f"{name}: {str(error).splitlines()[0]}") from error


class Files:
    def __init__(self, spark: SparkSession) -> None:
        context: Any = spark.sparkContext
        self._gateway = context._gateway
        self._hadoop = context._jvm.org.apache.hadoop.fs
        self._settings = context._jsc.hadoopConfiguration()

    def _find(self, name: str) -> tuple[Any, Any]:
        path = self._hadoop.Path(name)
        system = path.getFileSystem(self._settings)
        # The usual local one keeps checksums in files of their own.
        return system.getRaw() if system.getScheme() == "file" else system, system.makeQualified(path)

    def _walk(self, system: Any, status: Any, name: str, root: str, below: tuple[str, ...]) -> Iterator[File]:
        path = status.getPath()
        if not status.isDirectory():
            local_path = path.toUri().getPath() if system.getUri().getScheme() == "file" else None
            folder = below[0] if len(below) > 1 else path.getParent().getName()
            yield File("/".join((name, *below)), path.toString(), local_path, status.getLen(), root, folder)
            return
        children = {child.getPath().getName(): child for child in system.listStatus(path)}
        for child in sorted(children):
            if not child.startswith((".", "_")):  # As Spark does: _SUCCESS and the like.
                yield from self._walk(system, children[child], name.rstrip("/"), root, (*below, child))

    def list(self, name: str) -> list[File]:
        """A file, all the files below a folder, or those of a pattern's matches."""
        with _blaming(name):
            system, path = self._find(name)
            if system.exists(path):
                return list(self._walk(system, system.getFileStatus(path), name, path.toString(), ()))
            matches = {status.getPath().toString(): status for status in system.globStatus(path) or ()}
            if not matches:
                raise FogbellError(f"{name}: {os.strerror(errno.ENOENT)}")
            return [file for url in sorted(matches) for file in self._walk(system, matches[url], url, url, ())]

    def url(self, name: str) -> str:
        with _blaming(name):
            return str(self._find(name)[1].toString())

    def exists(self, name: str) -> bool:
        with _blaming(name):
            system, path = self._find(name)
            return bool(system.exists(path))

    def read(self, name: str, most: int) -> Iterator[bytes]:
        with _blaming(name):
            system, path = self._find(name)
            stream = system.open(path)
            try:
                while most and (piece := stream.readNBytes(min(most, _AT_ONCE))):
                    most -= len(piece)
                    yield bytes(piece)
            finally:
                stream.close()

    def write(self, name: str, contents: bytes | None) -> None:
        """Whole or not at all.  With no contents, only finds out whether it could."""
        with _blaming(f"{name}: cannot write"):
            system, path = self._find(name)
            cause = errno.EISDIR if system.isDirectory(path) else 0 if system.exists(path.getParent()) else errno.ENOENT
            if cause:
                raise FogbellError(f"{name}: cannot write: {os.strerror(cause)}")
            draft = self._hadoop.Path(path.getParent(), f".{uuid.uuid4().hex}.part")
            stream = system.create(draft, False)
            try:
                for start in range(0, len(contents or b""), _AT_ONCE):
                    stream.write((contents or b"")[start : start + _AT_ONCE])
                stream.close()
                if contents is not None and not system.rename(draft, path):  # HDFS must be told to replace a file.
                    rename = self._hadoop.Options.Rename
                    options = self._gateway.new_array(rename, 1)
                    options[0] = rename.OVERWRITE
                    self._hadoop.FileContext.getFileContext(path.toUri(), self._settings).rename(draft, path, options)
            finally:
                system.delete(draft, False)
