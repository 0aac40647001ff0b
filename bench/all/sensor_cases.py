"""The sensor's sources and outputs, on loopback.  A sensor mostly waits, so these count processor time."""

import os
import shutil
import signal
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from stand_ins import be_switch, sflow
from timing import BUILD, FOGBELL, OUTPUT, PATIENCE, WORK, Case, Failure, Job, Timing
from traffic_cases import SCAN, ours
from traffic_shapes import capture, log

HOST = "127.0.0.1"
VERSIONS = {"netflow5": 5, "netflow9": 9, "ipfix": 10}
SERVERS = BUILD / "servers"
BURST = 32  # Datagrams that any collector's socket holds.


def await_(condition: Callable[[], object], what: str) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > end:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(0.001)


def free_port(kind: socket.SocketKind) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def backlog(port: int, protocol: str = "udp") -> int | None:
    """The bytes that wait at a socket, or None if it is not there."""
    for fields in map(str.split, Path("/proc/net", protocol).read_text().splitlines()):
        if fields[1] == f"0100007F:{port:04X}":
            return int(fields[4].partition(":")[2], 16)
    return None


@cache
def exports(version: int, shape: str) -> list[bytes]:
    """What softflowd sends for a capture."""
    datagrams: list[bytes] = []
    with socket.socket(type=socket.SOCK_DGRAM) as collector:
        collector.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 26)
        collector.bind((HOST, 0))
        collector.settimeout(0.1)
        line = f"/usr/sbin/softflowd -d -c none -m 1000000 -v {version} -n {HOST}:{collector.getsockname()[1]} -r"
        meter = subprocess.Popen([*line.split(), capture(shape)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while True:
            try:
                datagrams.append(collector.recv(1 << 16))
            except TimeoutError:
                if meter.poll() is not None:
                    return datagrams


def serve(words: list[object], feed: Callable[[int], None]) -> Timing:
    """Runs a daemon while 'feed', which gets its process id, gives it work."""
    shutil.rmtree(WORK / "state", ignore_errors=True)
    (WORK / "state").mkdir()
    with OUTPUT.open("wb") as output:
        daemon = subprocess.Popen(list(map(str, words)), stdout=output, stderr=output)
    try:
        feed(daemon.pid)
        peak = Path(f"/proc/{daemon.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    finally:
        daemon.send_signal(signal.SIGTERM)
        _, status, usage = os.wait4(daemon.pid, 0)
    if status:
        raise Failure(OUTPUT.read_text().strip().rpartition("\n")[2])
    return Timing(usage.ru_utime + usage.ru_stime, int(peak) / 1024)


def send(datagrams: list[bytes], port: int) -> None:
    await_(lambda: backlog(port) is not None, "the collector")
    with socket.socket(type=socket.SOCK_DGRAM) as exporter:
        for start in range(0, len(datagrams), BURST):
            for datagram in datagrams[start : start + BURST]:
                exporter.sendto(datagram, (HOST, port))
            await_(lambda: not backlog(port), "the collector to read")


def watch(*options: object) -> list[object]:
    return [FOGBELL, "watch", "--state", WORK / "state", *options]


def collect(datagrams: list[bytes], *options: object) -> Timing:
    port = free_port(socket.SOCK_DGRAM)
    timing = serve(watch("--collect", f"{HOST}:{port}", *options), lambda _: send(datagrams, port))
    if " 0 dropped" not in OUTPUT.read_text():
        raise Failure("the collector dropped datagrams")
    return timing


def collect_netflow(version: int, shape: str) -> Timing:
    return collect(exports(version, shape))


def collect_sflow(shape: str) -> Timing:
    return collect(sflow(shape))


def control(shape: str) -> Timing:
    port = free_port(socket.SOCK_STREAM)

    def connect(_: int) -> None:
        await_(lambda: backlog(port, "tcp") is not None, "the controller")
        with socket.create_connection((HOST, port), PATIENCE) as link:
            be_switch(link, shape)

    return serve(watch("--openflow", f"{HOST}:{port}"), connect)


def nfcapd(version: int, shape: str) -> Timing:
    datagrams, port = exports(version, shape), free_port(socket.SOCK_DGRAM)
    return serve(["nfcapd", "-b", HOST, "-p", port, "-w", WORK / "state"], lambda _: send(datagrams, port))


def follow(shape: str) -> Timing:
    lines, growing = log("zeek", shape).read_bytes(), WORK / "growing.log"
    growing.write_bytes(b"")

    def grow(pid: int) -> None:
        def bytes_read() -> int:
            return int(Path(f"/proc/{pid}/io").read_text().split()[1])

        await_(lambda: "watching" in OUTPUT.read_text(), "the sensor")
        before = bytes_read()
        growing.write_bytes(lines)
        await_(lambda: bytes_read() - before >= len(lines), "the sensor to read")

    return serve(watch("--follow", growing), grow)


class Webhook(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(204)
        self.end_headers()


class Syslog(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.rfile.read()


@contextmanager
def receiver(scheme: str) -> Iterator[str]:
    """Yields where an output should send."""
    if scheme == "file":
        yield f"file:{WORK / 'state/alerts.json'}"
    elif scheme == "mqtt":
        port = free_port(socket.SOCK_STREAM)
        subprocess.run([BUILD.parent / "scripts/unpack.sh", "test-servers", SERVERS], check=True)
        libraries = {"LD_LIBRARY_PATH": str(next(SERVERS.glob("usr/lib/*-linux-*")))}
        with subprocess.Popen(
            [SERVERS / "usr/sbin/mosquitto", "-p", str(port)], env=libraries, stderr=subprocess.DEVNULL
        ) as broker:
            try:
                await_(lambda: backlog(port, "tcp") is not None, "the broker")
                yield f"mqtt://{HOST}:{port}"
            finally:
                broker.terminate()
    else:
        kind = socketserver.UDPServer if scheme == "syslog+udp" else socketserver.TCPServer
        handlers = {"http": Webhook, "syslog+tcp": Syslog, "syslog+udp": socketserver.BaseRequestHandler}
        with kind((HOST, 0), handlers[scheme]) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield f"{scheme}://{HOST}:{server.server_address[1]}"
            server.shutdown()


@cache
def alert(scheme: str) -> Timing:
    """The 200 scanners of that capture make as many incidents."""
    with receiver(scheme) as to:
        (WORK / "sensor.conf").write_text(f"[output bench]\nto = {to}\n")
        return collect(exports(9, "scans"), "-c", WORK / "sensor.conf")


def as_netflow(shape: str) -> dict[str, Job]:
    return {"NetFlow v9": partial(collect_netflow, 9, shape)}


def cases() -> Iterator[Case]:
    """nfcapd only stores the records, so the sensor may take four times as long."""
    for shape in ("usual", "large"):
        for name, version in VERSIONS.items():
            peer: dict[str, Job] = {"nfcapd": partial(nfcapd, version, shape)}
            yield Case(f"collect:{name}/{shape}", partial(collect_netflow, version, shape), peer, 0.25)
        yield Case(f"collect:sflow/{shape}", partial(collect_sflow, shape), as_netflow(shape), 0.5)
        scanning: dict[str, Job] = {"scan of the log": partial(ours, f"{SCAN} --threads 1", shape, "zeek")}
        yield Case(f"follow/{shape}", partial(follow, shape), scanning, 0.25)
    yield Case("openflow/usual", partial(control, "usual"), as_netflow("usual"), 0.5)
    silent: dict[str, Job] = {"no output": partial(collect_netflow, 9, "scans")}
    for scheme in ("file", "syslog+udp", "syslog+tcp", "http", "mqtt"):
        yield Case(f"output:{scheme}/scans", partial(alert, scheme), silent, 0.5)
