"""What a case is, and ways to time one.

A module of cases has a function cases() that yields them, and a line in everything.py.  It must be quick: inputs are
made by the jobs that need them, and only once, so that a subset runs soon.

    def cases() -> Iterator[Case]:
        yield Case(
            "scan/flood",
            ours=lambda: command(FOGBELL, "scan", flood()),
            against={"softflowd": lambda: command("softflowd", "-d", "-r", flood())},
            target=20,
        )
"""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
FOGBELL = BUILD / "fogbell"
WORK = BUILD / "bench-all"
OUTPUT = WORK / "output"  # What the last command printed.
PATIENCE = 300  # Seconds, for a command.


class Failure(Exception):
    """The case is listed first, with this message."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None  # At the peak.


Job = Callable[[], Timing]


@dataclass(frozen=True)
class Case:
    name: str  # JOB/INPUT.
    ours: Job
    against: dict[str, Job] = field(default_factory=dict)  # Peers or baselines, by name.  The fastest counts.
    target: float = 1  # How many times as fast as that it should be.


def command(*words: object) -> Timing:
    """Wall time, start-up included."""
    peak = WORK / "peak"
    line = ["time", "-f", "%M", "-o", peak, "timeout", PATIENCE, *words]
    with OUTPUT.open("wb") as output:
        start = time.perf_counter()
        done = subprocess.run(list(map(str, line)), stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
    if done.returncode:
        raise Failure(f"over {PATIENCE} s" if done.returncode == 124 else done.stderr.strip().rpartition("\n")[2])
    return Timing(seconds, int(peak.read_text()) / 1024)


def call(function: Callable[[], object]) -> Timing:
    start = time.perf_counter()
    function()
    return Timing(time.perf_counter() - start)


def steadily(job: Job) -> Timing:
    """The fastest of up to three runs, where they are short."""
    runs = [job()]
    while len(runs) < 3 and runs[-1].seconds < 0.2:
        runs.append(job())
    return min(runs, key=lambda run: run.seconds)


def scaled(job: Job, factor: float) -> Job:
    """A baseline: another job's time, in proportion to the work."""
    return lambda: Timing(job().seconds * factor)
