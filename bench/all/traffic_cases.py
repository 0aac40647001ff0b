"""Every command that reads captures or flow logs, on every shape."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import traffic_shapes
from timing import BUILD, FOGBELL, OUTPUT, WORK, Case, Job, Timing, command, steadily
from traffic_shapes import CAPTURES, LOG_FORMS, PACKERS, capture, log

SHAPES = [*(shape for shape in CAPTURES if shape != "scans"), "sparse"]
QUICKLY = 0.02  # Seconds in which a small capture should be done with.
SCAN, FLOWS = "scan INPUT", "flows INPUT"

# These only do what a flow meter does or more, and should be this many times as fast.
BESIDE_METERS = {
    "scan": (SCAN, 2),
    "flows": (FLOWS, 2),
    "flows-json": (f"{FLOWS} --json", 2),
    "flows-activity": (f"{FLOWS} --activity", 2),
    "inspect-capture": ("inspect INPUT", 2),
    "scan-model": (f"{SCAN} --model MODEL", 2),
    "scan-one-thread": (f"{SCAN} --threads 1", 1),
    "baseline": ("baseline INPUT -o NEW", 1),
    "scan-baseline": (f"{SCAN} --baseline BASELINE", 1),
    "scan-learning": (f"{SCAN} --learn-for 3d", 1),
}
# An option may double the time of the command without it.
OPTIONS = {
    "scan-json": (SCAN, "--json"),
    "scan-report": (SCAN, "--report PAGE"),
    "scan-anonymize": (SCAN, "--anonymize"),
    "flows-labels": (FLOWS, "--labels LABELS"),
    "flows-anonymize": (FLOWS, "--anonymize"),
}


@cache
def ours(line: str, shape: str, form: str = "") -> Timing:
    files: dict[str, Callable[[], Path]] = {
        "INPUT": partial(log, form, shape) if form else partial(capture, shape),
        "MODEL": traffic_shapes.flow_model,
        "LABELS": traffic_shapes.labels,
        "BASELINE": partial(traffic_shapes.baseline, shape),
        "NEW": lambda: WORK / "new.baseline",
        "PAGE": lambda: WORK / "page.html",
    }
    words = [files[word]() if word in files else word for word in line.split()]
    return steadily(lambda: command(FOGBELL, *words))


@cache
def other(*words: object) -> Timing:
    return steadily(lambda: command(*words))


@cache
def nfpcapd(shape: str) -> Timing:
    folder = WORK / "nfpcapd"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return command("nfpcapd", "-r", capture(shape), "-w", folder)


def softflowd(shape: str) -> Timing:
    return other("/usr/sbin/softflowd", "-6d", "-r", capture(shape), "-m", 1_000_000, "-p", WORK / "pid", "-c", "none")


def meters(shape: str) -> dict[str, Job]:
    return {"nfpcapd": partial(nfpcapd, shape), "softflowd": partial(softflowd, shape)}


def on_captures() -> Iterator[Case]:
    for name, (line, target) in BESIDE_METERS.items():
        for shape in SHAPES:
            job = partial(ours, line, shape)
            if shape == "tiny":
                yield Case(f"{name}/{shape}", job, {"no wait": lambda: Timing(QUICKLY)})
            else:
                yield Case(f"{name}/{shape}", job, meters(shape), target)
    for name, (line, option) in OPTIONS.items():
        for shape in ("usual", "large", "ipv6", "million-hosts", "scans"):
            without: dict[str, Job] = {f"without {option.split()[0]}": partial(ours, line, shape)}
            yield Case(f"{name}/{shape}", partial(ours, f"{line} {option}", shape), without, 0.5)
    for packer in PACKERS:
        yield Case(f"scan/{packer}", partial(ours, SCAN, packer), {f"{packer} -t": partial(unpack, packer)}, 0.5)


def unpack(packer: str) -> Timing:
    return other(packer, "-qt", capture(packer))


def pick_column(form: str, shape: str) -> Timing:
    path = log(form, shape)
    return other("jq", ".src_ip", path) if form == "eve" else other("awk", "-F[,\t]", "{ print $NF }", path)


def on_logs() -> Iterator[Case]:
    """Beside the usual tool as it picks one field from each line."""
    for form in LOG_FORMS:
        tool, target = ("jq", 2) if form == "eve" else ("awk", 0.5)
        for shape in ("usual", "large", "million-hosts"):
            against: dict[str, Job] = {tool: partial(pick_column, form, shape)}
            yield Case(f"scan-log:{form}/{shape}", partial(ours, SCAN, shape, form), against, target)


def through_c(shape: str) -> Timing:
    return other(BUILD / "fogbell-embedded", capture(shape))


def through_python(shape: str) -> Timing:
    """The call alone, in a Python of its own."""
    code = (
        "import sys, time, fogbell; t = time.perf_counter(); fogbell.scan(sys.argv[1]); print(time.perf_counter() - t)"
    )
    settings = f"PYTHONPATH={BUILD.parent / 'spark'}", f"FOGBELL_LIBRARY={BUILD / 'libfogbell.so'}"
    megabytes = command("env", *settings, sys.executable, "-c", code, capture(shape)).megabytes
    return Timing(float(OUTPUT.read_text()), megabytes)


def embedded() -> Iterator[Case]:
    for shape in ("tiny", "usual", "large", "million-hosts"):
        one_thread: dict[str, Job] = {"scan --threads 1": partial(ours, f"{SCAN} --threads 1", shape)}
        yield Case(f"c:scan/{shape}", partial(through_c, shape), one_thread, 0.5)
        yield Case(f"python:scan/{shape}", partial(through_python, shape), {"scan": partial(ours, SCAN, shape)}, 0.5)


def cases() -> Iterator[Case]:
    yield from on_captures()
    yield from on_logs()
    yield from embedded()
