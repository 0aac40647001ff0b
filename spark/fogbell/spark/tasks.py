"""What runs on Spark's executors: each function gathers a task's input, and gives it to the library."""

import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from pyspark import Broadcast, SparkFiles, TaskContext

from fogbell import commands, native
from fogbell.table import Table

if TYPE_CHECKING:
    import pyarrow as pa

Place = tuple[int, int, int]  # A task's number and offset, and a count within it.  Replies are used in this order.
Record = tuple[int, tuple[Place, bytes]]  # By the library's key.
RECORD_SCHEMA = "key long, number long, offset long, count long, data binary"
FAILED = -1  # The key of an error message.

_PIECE = 4 << 20


def load_library(shipped: str) -> int:
    """Loads the copy that came with the job, and returns how many threads this task may use."""
    native.library(SparkFiles.get(shipped))
    context = TaskContext.get()
    return context.cpus() if context else 1


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """On the disks that Spark spills to."""
    return tempfile.TemporaryDirectory(dir=os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None)


def location(escaped_url: str) -> str:
    """Spark and Hadoop spell a file's URL differently, and agree on this."""
    parts = urlsplit(escaped_url)
    return parts.netloc + unquote(parts.path)


def in_order(records: Iterable[Record]) -> Iterator[bytes]:
    """Sorts through a file, since the records may be more than memory holds."""
    with scratch_folder() as folder, tempfile.TemporaryFile(dir=folder) as spool:
        index = sorted((place, spool.tell(), spool.write(data)) for _, (place, data) in records)
        for _, start, size in index:
            spool.seek(start)
            yield spool.read(size)


def lines_in_order(records: Iterable[Record]) -> Iterator[str]:
    rest = b""
    for data in in_order(records):
        *lines, rest = (rest + data).split(b"\n")
        yield from (line.decode() for line in lines)


def cut_up(number: int, file: int, contents: bytes) -> Iterator[Record]:
    for start in range(0, len(contents), _PIECE):
        yield number, ((file, start, 0), bytes(contents[start : start + _PIECE]))


def _parts(batches: Iterable["pa.RecordBatch"]) -> Iterator[tuple[tuple[str, int], Iterator["pa.RecordBatch"]]]:
    """Groups rows by their last two columns, a file and an offset in it, and drops those."""
    import numpy as np
    import pyarrow.compute as pc

    def runs() -> Iterator[tuple[tuple[str, int], "pa.RecordBatch"]]:
        for batch in filter(len, batches):
            files, offsets = batch.columns[-2:]
            changes = pc.or_(pc.not_equal(files[1:], files[:-1]), pc.not_equal(offsets[1:], offsets[:-1]))
            edges = [0, *np.flatnonzero(changes.to_numpy(zero_copy_only=False)) + 1, len(batch)]
            rows = batch.select(range(batch.num_columns - 2))
            for start, end in itertools.pairwise(edges):
                yield (location(files[start].as_py()), offsets[start].as_py()), rows[start:end]

    for part, group in itertools.groupby(runs(), lambda run: run[0]):
        yield part, (rows for _, rows in group)


def _as_batches(records: Iterable[Record]) -> Iterator["pa.RecordBatch"]:
    import pyarrow as pa

    for key, (place, data) in records:
        columns = [*(pa.array([number], pa.int64()) for number in (key, *place)), pa.array([data], pa.binary())]
        yield pa.RecordBatch.from_arrays(columns, ["key", "number", "offset", "count", "data"])


@dataclass(frozen=True)
class Round:
    orders: "Broadcast[bytes]"
    library: str
    replies_to_driver: bool

    def run(
        self, number: int, paths: Sequence[str] = (), offset: int = 0, batches: Iterator[Table] | None = None
    ) -> Iterator[Record]:
        threads = load_library(self.library)
        try:
            replies = commands.work(self.orders.value, number, offset, paths, batches, threads)
            for count, (key, data) in enumerate(replies):
                yield key, ((number, offset, count), data)
        except native.FogbellError as error:
            if not self.replies_to_driver:
                raise
            yield FAILED, ((number, offset, 0), native.encode(error))  # Trying again would not help.

    def on_bytes(self, number: int, pieces: Iterable[bytes], offset: int = 0) -> Iterator[Record]:
        with scratch_folder() as folder:
            with open(path := os.path.join(folder, "input"), "wb") as file:
                file.writelines(pieces)
            yield from self.run(number, [path], offset)

    def on_share(self, number: int, records: Iterable[Record]) -> Iterator[Record]:
        return self.on_bytes(number, in_order(records))

    def on_pieces(self, number: int, n_files: int, records: Iterable[Record]) -> Iterator[Record]:
        with scratch_folder() as folder:
            paths = [os.path.join(folder, str(file)) for file in range(n_files)]
            for path in paths:
                open(path, "wb").close()
            for _, ((file, start, _), data) in records:
                with open(paths[file], "r+b") as whole:
                    os.pwrite(whole.fileno(), data, start)
            yield from self.run(number, paths)

    def on_lines(self, numbers: Mapping[str, int], batches: Iterable["pa.RecordBatch"]) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa
        import pyarrow.compute as pc

        def text(part: Iterable["pa.RecordBatch"]) -> Iterator[bytes]:
            for rows in part:
                lines = pa.ListArray.from_arrays([0, len(rows)], rows.column(0))
                yield from (pc.binary_join(lines, pa.scalar(b"\n", lines.type.value_type))[0].as_buffer(), b"\n")

        for (file, offset), part in _parts(batches):
            yield from _as_batches(self.on_bytes(numbers[file], text(part), offset))

    def on_columns(
        self, numbers: Mapping[str, int], names: Sequence[str], batches: Iterable["pa.RecordBatch"]
    ) -> Iterator["pa.RecordBatch"]:
        for (file, offset), part in _parts(batches):
            tables = (Table.from_arrow(rows, names) for rows in part)
            yield from _as_batches(self.run(numbers[file], offset=offset, batches=tables))
