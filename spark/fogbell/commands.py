"""Runs the program's own commands inside the library: alone, or as the driver and the workers of a cluster."""

import ctypes
import json
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

from fogbell import native
from fogbell.table import Table

Reply = tuple[int, bytes]
# Carries out a request of docs/c-api.md, which may come with bytes.
Engine = Callable[[dict[str, Any], bytes], Iterable[Reply]]


class _Guard:
    """An exception cannot cross the library.  This keeps one from a callback, and raises it after the call."""

    def __init__(self) -> None:
        self.caught: BaseException | None = None

    def __call__(self, callback: Callable[..., Any], failure: object = None) -> Callable[..., Any]:
        def guarded(*arguments: object) -> Any:
            try:
                return failure if self.caught else callback(*arguments)
            except BaseException as error:
                self.caught = error
                return failure

        return guarded

    def __enter__(self) -> "_Guard":
        return self

    def __exit__(self, *_: object) -> None:
        if self.caught:
            raise self.caught


def run(argv: Sequence[object], out: int, errors: int, engine: Engine | None = None) -> int:
    """Prints to the two descriptors, and returns the exit status."""

    def serve(_: int, request: bytes, data: int, size: int, reply: Any, to: int, messages: Any) -> bool:
        assert engine
        messages.contents.error = b"the job was stopped"
        try:
            for key, answer in engine(json.loads(request), native.copy(data, size)):
                reply(to, key, answer, len(answer))
        except native.FogbellError as error:
            messages.contents.error = native.encode(error)[:1023]
            return False
        return True

    status = ctypes.c_int()
    with _Guard() as guard:
        served = native.Engine(None, native.Server(guard(serve, False))) if engine else None
        native.call("command", len(argv), native.texts(argv), out, errors, served, status)
    return status.value


def flags(options: Mapping[str, object]) -> list[str]:
    """{"false_alarms": 0.01, "binary": True} is --false-alarms=0.01 --binary.  A list repeats its option."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, values in options.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if value is not None and value is not False
    ]


@contextmanager
def output_of(argv: Sequence[object], engine: Engine | None = None) -> Iterator[IO[bytes]]:
    """Gives what a command prints, as a file.  Its warnings and its failure become Python's."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        status = run(argv, out.fileno(), errors.fileno(), engine)
        errors.seek(0)
        notes = []
        for line in errors.read().decode(errors="replace").splitlines():
            if line.startswith("fogbell: warning: "):
                warnings.warn(line.removeprefix("fogbell: warning: "), native.FogbellWarning, stacklevel=4)
            elif not line.startswith("Try 'fogbell"):
                notes.append(line.removeprefix("fogbell: "))
        if status:
            raise native.FogbellError("\n".join(notes))
        out.seek(0)
        yield out


def work(
    orders: bytes,
    number: int,
    offset: int = 0,
    paths: Sequence[str] = (),
    batches: Iterator[Table] | None = None,
    threads: int = 0,
) -> Iterator[Reply]:
    """Runs one task on a worker.  What it emits waits in a file, since that can be more than memory holds."""
    sizes: list[tuple[int, int]] = []
    current: Table | None = None

    def next_batch(_: int) -> int | None:
        nonlocal current
        current = next(batches, None) if batches else None
        return current.handle if current else None

    with tempfile.TemporaryFile() as spool:

        def emit(_: int, key: int, data: int, size: int) -> None:
            sizes.append((key, spool.write(native.copy(data, size))))

        with _Guard() as guard:
            task = native.Task(orders, len(orders), number, offset, native.texts(paths), len(paths))
            task.emit = native.Receiver(guard(emit))
            if batches:
                task.next_batch = native.NextBatch(guard(next_batch))
            native.call("work", task, threads=threads)
        spool.seek(0)
        for key, size in sizes:
            yield key, spool.read(size)
