"""Captures and flow logs of many shapes and sizes.  Each is written when it is first needed."""

import json
import shutil
import subprocess
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path

from timing import BUILD, FOGBELL, WORK, Failure

USUAL = 300_000
# The generator's shape, and the number of packets.
CAPTURES = {
    "tiny": ("plain", 1000),
    "usual": ("plain", USUAL),
    "large": ("plain", 10 * USUAL),
    **{shape: (shape, 1_000_000) for shape in ("ipv6", "vxlan", "small-packets", "huge-flows")},
    "million-hosts": ("many-hosts", 5_000_000),
    "scans": ("scans", 100_000),
}
PACKERS = ["gzip", "zstd"]
LOG_FORMS = ["csv", "eve", "zeek"]
ZEEK_FIELDS = (
    "ts id.orig_h id.orig_p id.resp_h id.resp_p proto duration orig_bytes resp_bytes conn_state "
    "orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes"
)


@cache
def warm(path: Path) -> Path:
    """So that the first job to read it does not pay for the disk."""
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
    return path


def made(name: str, write: Callable[[Path], object]) -> Path:
    path = WORK / name
    if not path.exists():
        write(WORK / "unfinished")
        shutil.move(WORK / "unfinished", path)
    return warm(path)


def run(output: Path, *words: object) -> None:
    with output.open("wb") as file:
        done = subprocess.run(list(map(str, words)), stdout=file, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise Failure(done.stderr.strip())


def printed(name: str, words: Callable[[], list[object]]) -> Path:
    """What a command prints."""
    return made(name, lambda path: run(path, *words()))


def capture(shape: str) -> Path:
    if shape == "sparse":  # A day of quiet devices.
        return printed("sparse.pcap", lambda: [BUILD / "fogbell-lab", "city", "--devices", 300, "--days", 1])
    if shape in PACKERS:
        return printed(f"large.pcap.{shape}", lambda: [shape, "-1c", capture("large")])
    writer = BUILD / "fogbell-workload"
    return made(f"{shape}.pcap", lambda path: run(WORK / "writing", writer, "shape", path, *CAPTURES[shape]))


def write_zeek(shape: str, path: Path) -> None:
    with log("eve", shape).open() as records, path.open("w") as out:
        print("#separator \\x09\n#fields", *ZEEK_FIELDS.split(), sep="\t", file=out)
        for record in map(json.loads, records):
            flow, own = record["flow"], record["fogbell"]
            start, end = (datetime.fromisoformat(flow[name]).timestamp() for name in ("start", "end"))
            ends = [record[name] for name in ("src_ip", "src_port", "dest_ip", "dest_port")]
            payloads = own["payload_toserver"], own["payload_toclient"]
            sums = [flow[f"{unit}_to{side}"] for side in ("server", "client") for unit in ("pkts", "bytes")]
            row = f"{start:.6f}", *ends, "tcp", f"{end - start:.6f}", *payloads, own["conn_state"], *sums
            print(*row, sep="\t", file=out)


def log(form: str, shape: str) -> Path:
    if form == "zeek":
        return made(f"{shape}.zeek", lambda path: write_zeek(shape, path))
    return printed(f"{shape}.{form}", lambda: [FOGBELL, "flows", *["--json"] * (form == "eve"), capture(shape)])


def labels() -> Path:
    return made("labels.txt", lambda path: path.write_text("".join(f"10.0.0.{n} any scan\n" for n in range(1, 200))))


def flow_model() -> Path:
    def rows() -> Path:
        inputs = capture("usual"), capture("scans")
        rules = made("scans.txt", lambda path: path.write_text("source,port,class\nany,443,benign\nany,any,scan\n"))
        return printed("rows.csv", lambda: [FOGBELL, "flows", "--labels", rules, *inputs])

    return made("flows.model", lambda path: run(WORK / "training", FOGBELL, "train", rows(), "-o", path))


def baseline(shape: str) -> Path:
    return made(
        f"{shape}.baseline", lambda path: run(WORK / "learning", FOGBELL, "baseline", capture(shape), "-o", path)
    )
