import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from fogbell import commands


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(*argv):
    """Runs the fogbell program."""
    done = subprocess.run(["fogbell", *map(str, argv)], capture_output=True, text=True)
    return SimpleNamespace(status=done.returncode, out=done.stdout, err=done.stderr)


def job(engine, *argv):
    """Runs the same command line on an engine."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        status = commands.run(argv, out.fileno(), err.fileno(), engine)
        out.seek(0)
        err.seek(0)
        return SimpleNamespace(status=status, out=out.read(), err=err.read())


def sample_lines(count, seed=0):
    """A table with an address, text, a category that holds numbers, missing cells and a rare class."""
    draw = random.Random(seed)
    lines = ["src_ip,size,rate,service,port,label"]
    for row in range(count):
        label = "rare" if row % 701 == 700 else draw.choice(["benign", "benign", "flood", "scan"])
        size = draw.gauss({"benign": 500, "flood": 1400, "scan": 60, "rare": 9000}[label], 200)
        rate = "" if row % 97 == 96 else f"{draw.expovariate(1) * (50 if label == 'flood' else 1):.3f}"
        service = draw.choice(["dns", "-"] if label == "scan" else ["http", "dns", "mqtt"])
        lines.append(f"10.0.{row % 7}.{row % 250},{size:.1f},{rate},{service},{draw.choice(['any', 80, 53])},{label}")
    return lines


def write(path, lines, ending="\n"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes((ending.join(lines) + ending).encode())
    return path


def without_times(value):
    if isinstance(value, dict):
        varying = ("seconds", "microseconds_per_row", "input_hash")
        return {key: without_times(item) for key, item in value.items() if key not in varying}
    if isinstance(value, list):
        return [without_times(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


@pytest.fixture(scope="session")
def capture(tmp_path_factory):
    """A simulated network with a few attacks."""
    path = tmp_path_factory.mktemp("captures") / "demo.pcap"
    with open(path, "wb") as file:
        subprocess.run([Path(os.environ["RELEASE"]) / "fogbell-lab", "scene", "demo"], stdout=file, check=True)
    return path


def wait_for(condition, patience=120):
    end = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.05)
