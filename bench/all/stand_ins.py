"""What an sFlow agent and an OpenFlow switch would send for a capture of TCP over IPv4."""

import csv
import socket
import struct
from collections.abc import Iterator
from functools import cache
from itertools import islice

from traffic_shapes import capture, log

SAMPLING = 10  # It gives about as many samples as NetFlow has records.
HELLO, FEATURES_REPLY, MULTIPART_REQUEST, MULTIPART_REPLY = 0, 6, 18, 19
FLOW_STATISTICS = 1


def in_groups(items: Iterator[bytes], size: int) -> Iterator[list[bytes]]:
    while group := list(islice(items, size)):
        yield group


def frames(shape: str) -> Iterator[tuple[int, bytes]]:
    """Each one's size on the wire, and its bytes."""
    with capture(shape).open("rb") as file:
        order = "<" if file.read(24)[0] != 0xA1 else ">"
        while header := file.read(16):
            captured, on_wire = struct.unpack(f"{order}8xII", header)
            yield on_wire, file.read(captured)


def flow_sample(on_wire: int, frame: bytes) -> bytes:
    head = frame[:128]
    record = struct.pack("!4I", 1, on_wire + 4, 4, len(head)) + head + bytes(-len(head) % 4)
    sample = struct.pack("!8xI16x3I", SAMPLING, 1, 1, len(record)) + record
    return struct.pack("!II", 1, len(sample)) + sample


@cache
def sflow(shape: str) -> list[bytes]:
    samples = (flow_sample(*frame) for frame in islice(frames(shape), 0, None, SAMPLING))
    return [struct.pack("!II16xI", 5, 1, len(group)) + b"".join(group) for group in in_groups(samples, 7)]


def rules(shape: str, seconds_old: int) -> Iterator[bytes]:
    """The statistics of one for each direction of each flow."""
    with log("csv", shape).open() as rows:
        for row in csv.DictReader(rows):
            for source, destination, way in (("src", "dest", "toserver"), ("dest", "src", "toclient")):
                addresses = (socket.inet_aton(row[f"{end}_ip"]) for end in (source, destination))
                ports = (int(row[f"{end}_port"]).to_bytes(2) for end in (source, destination))
                fields = zip((5, 10, 11, 12, 13, 14), (b"\x08\x00", b"\x06", *addresses, *ports), strict=True)
                match = b"".join(struct.pack("!HBB", 0x8000, kind << 1, len(value)) + value for kind, value in fields)
                match = struct.pack("!HH", 1, 4 + len(match)) + match + bytes(-(4 + len(match)) % 8)
                counts = int(row[f"pkts_{way}"]), int(row[f"bytes_{way}"])
                yield struct.pack("!H2xI24xQQ", 48 + len(match), seconds_old, *counts) + match


def message(kind: int, xid: int = 0, body: bytes = b"") -> bytes:
    return struct.pack("!BBHI", 4, kind, 8 + len(body), xid) + body


def listing(shape: str, seconds_old: int, xid: int) -> bytes:
    parts: list[list[bytes]] = [*in_groups(rules(shape, seconds_old), 500), []]
    bodies = (struct.pack("!HH4x", FLOW_STATISTICS, bool(part)) + b"".join(part) for part in parts)
    return b"".join(message(MULTIPART_REPLY, xid, body) for body in bodies)


def be_switch(link: socket.socket, shape: str) -> None:
    """Lists its rules when they are new and again a second later.  Returns when it is asked a third time."""
    link.sendall(message(HELLO) + message(FEATURES_REPLY, body=struct.pack("!Q16x", 1)))
    with link.makefile("rb") as requests:
        for seconds_old in range(3):
            kind, xid, body = HELLO, 0, b""
            while kind != MULTIPART_REQUEST or int.from_bytes(body[:2]) != FLOW_STATISTICS:
                kind, size, xid = struct.unpack("!xBHI", requests.read(8))
                body = requests.read(size - 8)
            if seconds_old < 2:
                link.sendall(listing(shape, seconds_old, xid))
