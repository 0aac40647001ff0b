"""Spark as the library's engine: it lists and moves bytes, and runs tasks.  docs/c-api.md has the requests."""

import json
import re
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from py4j.protocol import Py4JJavaError
from pyspark import RDD, Broadcast, SparkContext, StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession, functions

from fogbell import native
from fogbell.commands import Reply
from fogbell.native import FogbellError
from fogbell.spark import tasks
from fogbell.spark.files import File, Files
from fogbell.spark.tasks import Record, Round

_LARGEST_WHOLE_TABLE = 16 << 20  # A larger text file goes through Spark's reader of lines.
_PART = ("_metadata.file_path", "_metadata.file_block_start")


@cache
def _package() -> "tuple[tempfile.TemporaryDirectory[str], str]":
    folder, package = tempfile.TemporaryDirectory(), Path(native.__file__).parent
    with zipfile.ZipFile(path := f"{folder.name}/fogbell.zip", "w") as archive:
        for module in package.rglob("*.py"):
            archive.write(module, module.relative_to(package.parent))
    return folder, path


def ship(context: SparkContext) -> str:
    """Sends this package and the library to the executors, and returns the library's name there."""
    library = native.library_file()
    if not any(url.endswith(f"/{library.name}") for url in context.listFiles):
        context.addPyFile(_package()[1])
        context.addFile(str(library))
    return library.name


def numbered(frame: DataFrame) -> DataFrame:
    """Spark takes a dot in a column's name, as in Zeek's id.orig_h, for a path."""
    return frame.toDF(*(f"c{c}" for c in range(len(frame.columns))))


def _literal(url: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", url)


def _location(file: File) -> str:
    return tasks.location(quote(file.url, safe=":/@"))


def _reason(error: Exception) -> str:
    """The gist of a Java stack trace, which may hold a Python one."""
    text = str(error)
    own = re.search(r"FogbellError: (.*)", text)
    if own:
        return own[1]
    if "MemoryError" in text:
        return "a task ran out of memory; lower --worker-memory, or give Spark more"
    causes = re.findall(r"^(?:Caused by: |: )?((?:\w+\.)*\w+(?:Exception|Error): .*)", text, re.MULTILINE)
    return f"Spark failed: {causes[-1] if causes else text.strip().splitlines()[0]}"


class SparkEngine:
    """Serves one command.  Names in `frames` and `contents` stand for those, and not for files."""

    def __init__(
        self,
        start: Callable[[], SparkSession],
        frames: Mapping[str, DataFrame] | None = None,
        contents: dict[str, bytes] | None = None,
    ) -> None:
        self._start = start
        self._frames = frames or {}
        self.contents = contents or {}
        self._listed: dict[str, File] = {}
        self._parquet: set[str] = set()  # Roots.
        self._orders: list[Broadcast[bytes]] = []
        self._shares: RDD[Record]

    def __enter__(self) -> "SparkEngine":
        return self

    def __exit__(self, *_: object) -> None:
        for orders in self._orders:
            orders.destroy()

    @cached_property
    def _spark(self) -> SparkSession:
        return self._start()

    @cached_property
    def _files(self) -> Files:
        return Files(self._spark)

    def __call__(self, request: dict[str, Any], data: bytes) -> Iterator[Reply]:
        try:
            yield from getattr(self, f"_{request.pop('do')}")(data, **request) or ()
        except (Py4JJavaError, PySparkException) as error:
            raise FogbellError(_reason(error)) from error

    # Files.

    def _limits(self, _: bytes) -> Iterator[Reply]:
        context: Any = self._spark.sparkContext
        settings = context.getConf()
        memory = settings.get("spark.executor.pyspark.memory") or settings.get("spark.executor.memory", "1g")
        megabytes = context._jvm.org.apache.spark.network.util.JavaUtils.byteStringAsMb(
            f"{memory}m" if memory.isdigit() else memory
        )
        at_once = max(int(settings.get("spark.executor.cores", "1")) // int(settings.get("spark.task.cpus", "1")), 1)
        split_size = self._spark._jsparkSession.sessionState().conf().filesMaxPartitionBytes()
        limits = {"task_memory": (megabytes << 20) // at_once, "split_size": min(split_size, _LARGEST_WHOLE_TABLE)}
        yield 0, json.dumps(limits).encode()

    def _read_parquet(self, files: Sequence[File]) -> DataFrame:
        reader = self._spark.read
        if files[0].root != files[0].url:  # Folders such as day=1 then give columns.
            reader = reader.option("basePath", files[0].root)
        return reader.parquet(*(_literal(file.url) for file in files))

    def _list(self, _: bytes, path: str) -> Iterator[Reply]:
        if path in self._frames:
            yield 0, json.dumps([{"path": path, "folder": "", "columns": self._frames[path].columns}]).encode()
            return
        files = self._files.list(path)
        self._listed.update((file.name, file) for file in files)
        columns = []
        if files and b"".join(self._files.read(files[0].url, 4)) == b"PAR1":
            self._parquet.update(file.root for file in files)
            columns = self._read_parquet([file for file in files if file.root == files[0].root]).columns
        listed = [{"path": file.name, "size": file.size, "folder": file.folder, "columns": columns} for file in files]
        yield 0, json.dumps(listed).encode()

    def _read(self, _: bytes, path: str, most: int) -> Iterator[Reply]:
        for piece in [self.contents[path]] if path in self.contents else self._files.read(path, most):
            yield 0, piece

    def _check(self, _: bytes, path: str) -> None:
        if path not in self.contents:
            self._files.write(path, None)

    def _write(self, data: bytes, path: str) -> None:
        if path in self.contents:
            self.contents[path] = data
            return
        url = self._files.url(path)
        if any(file.url == url for file in self._listed.values()):
            raise FogbellError(f"{path}: this is an input, so it will not be overwritten")
        self._files.write(path, data)

    # Tasks.

    def _round(self, orders: bytes, replies_to_driver: bool = True) -> Round:
        context = self._spark.sparkContext
        self._orders.append(context.broadcast(orders))
        return Round(self._orders[-1], ship(context), replies_to_driver)

    @staticmethod
    def _replies(records: Iterable[Record]) -> Iterator[Reply]:
        for key, (_, data) in sorted(records, key=lambda record: record[1][0]):
            if key == tasks.FAILED:
                raise FogbellError(data.decode(errors="replace"))
            yield key, data

    @staticmethod
    def _over_arrow(frame: DataFrame, work: Callable[..., Any]) -> RDD[Record]:
        rows = numbered(frame).mapInArrow(work, tasks.RECORD_SCHEMA).rdd
        return rows.map(lambda row: (row[0], ((row[1], row[2], row[3]), bytes(row[4]))))

    def _whole_files(self, files: Iterable[File]) -> RDD[tuple[str, bytes]]:
        frame = self._spark.read.format("binaryFile").load(sorted({_literal(file.url) for file in files}))
        return frame.select(_PART[0], "content").rdd.map(lambda row: (tasks.location(row[0]), row[1]))

    def _on_local(self, round: Round, wanted: Mapping[int, list[File]]) -> RDD[Record]:
        """As for Spark itself, a file: path is the same on every executor, so it is read where it lies."""
        paths = [(number, [file.local_path or "" for file in files]) for number, files in wanted.items()]
        context = self._spark.sparkContext
        return context.parallelize(paths, min(len(paths), 8 * context.defaultParallelism)).flatMap(
            lambda task: round.run(*task)
        )

    def _on_gathered(self, round: Round, wanted: Mapping[int, list[File]]) -> RDD[Record]:
        """Brings each task's files together on one executor."""
        shapes = [(number, len(files)) for number, files in wanted.items()]
        users = defaultdict(list)
        for partition, files in enumerate(wanted.values()):
            for index, file in enumerate(files):
                users[_location(file)].append((partition, index))
        pieces = self._whole_files(file for files in wanted.values() for file in files).flatMap(
            lambda file: (piece for user in users[file[0]] for piece in tasks.cut_up(*user, file[1]))
        )
        return pieces.partitionBy(len(shapes), int).mapPartitionsWithIndex(
            lambda partition, records: round.on_pieces(*shapes[partition], records)
        )

    def _on_single(self, round: Round, kind: str, wanted: Mapping[int, list[File]]) -> RDD[Record]:
        files = [file for (file,) in wanted.values()]
        numbers = {_location(file): number for number, (file,) in wanted.items()}
        if kind == "whole":
            return self._whole_files(files).flatMap(lambda file: round.on_bytes(numbers[file[0]], [file[1]]))
        if kind == "lines":
            lines = self._spark.read.text([_literal(file.url) for file in files], lineSep="\n")
            return self._over_arrow(lines.select(lines.value.cast("binary"), *_PART), partial(round.on_lines, numbers))
        frame = self._read_parquet(files)
        return self._over_arrow(frame.select("*", *_PART), partial(round.on_columns, numbers, frame.columns))

    def _on_frame(self, round: Round, number: int, frame: DataFrame) -> RDD[Record]:
        marked = numbered(frame).select("*", functions.lit(""), functions.spark_partition_id())
        return self._over_arrow(marked, partial(round.on_columns, {"": number}, frame.columns))

    def _run_on_files(self, orders: bytes, tasks: list[dict[str, Any]], keep: int) -> Iterator[Reply]:
        round, runs = self._round(orders, replies_to_driver=not keep), []
        groups: dict[tuple[str, object], dict[int, list[File]]] = defaultdict(dict)
        uses: Counter[str] = Counter()  # A file that is named twice is read twice.
        for number, task in enumerate(tasks):
            if task["paths"][0] in self._frames:
                runs.append(self._on_frame(round, number, self._frames[task["paths"][0]]))
                continue
            files = [self._listed[name] for name in task["paths"]]
            first = files[0]
            uses[first.url] += 1
            if len(files) == 1 and first.root in self._parquet:
                groups["parquet", (first.root, uses[first.url])][number] = files
            elif task["split"]:
                groups["lines", uses[first.url]][number] = files
            elif all(file.local_path for file in files):
                groups["local", 0][number] = files
            elif len(files) == 1 and first.size:
                groups["whole", uses[first.url]][number] = files
            else:
                groups["gathered", 0][number] = files
        for (kind, _), wanted in groups.items():
            many = {"local": self._on_local, "gathered": self._on_gathered}.get(kind)
            runs.append(many(round, wanted) if many else self._on_single(round, kind, wanted))
        records = self._spark.sparkContext.union(runs) if len(runs) > 1 else runs[0]
        if keep:
            self._shares = records.partitionBy(keep, int)
        else:
            yield from self._replies(records.collect())

    def _run_on_shares(self, orders: bytes, count: int) -> Iterator[Reply]:
        """Replies can be large, so they wait on the executors' disks and come to the driver one at a time."""
        context = self._spark.sparkContext
        results = self._shares.mapPartitionsWithIndex(self._round(orders).on_share)
        try:
            if count > 1:
                context.runJob(results.persist(StorageLevel.DISK_ONLY), lambda all: [sum(1 for _ in all)], range(count))
            for share in range(count):
                yield from self._replies(context.runJob(results, iter, [share]))
        finally:
            results.unpersist()

    def _run_alone(self, orders: bytes, count: int) -> Iterator[Reply]:
        numbers = self._spark.sparkContext.parallelize(range(count), count)
        return self._replies(numbers.flatMap(self._round(orders).run).collect())

    def _fetch(self, _: bytes) -> Iterator[Reply]:
        numbered_data = self._shares.mapPartitionsWithIndex(
            lambda share, records: ((share, data) for data in tasks.in_order(records))
        )
        return numbered_data.toLocalIterator(prefetchPartitions=True)

    def _save(self, _: bytes, path: str, csv: bool) -> None:
        if self._files.exists(path):
            raise FogbellError(f"{path}: it exists already, and will not be overwritten")
        lines = self._shares.mapPartitions(tasks.lines_in_order)
        if not path.rstrip("/").endswith(".parquet"):
            lines.saveAsTextFile(path)
        elif csv:
            self._spark.read.csv(lines, header=True, inferSchema=True, escape='"').write.parquet(path)  # type: ignore[arg-type]
        else:
            self._spark.read.json(lines).write.parquet(path)
