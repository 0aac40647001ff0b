"""The six tables: split into files for fogbell, and loaded as the same rows and columns for the peers."""

import argparse
import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
TABLES = Path(os.environ.get("FOGBELL_DATA", ROOT.parent / "shared" / "data")) / "tables"
WORK = ROOT / "build" / "bench-tables"
THREADS = len(os.sched_getaffinity(0))

# A training file and its official test file, or one file of which a fifth is held out.
SOURCES = {
    "nsl-kdd": ("nsl-kdd/KDDTrain+.txt", "nsl-kdd/KDDTest+.txt"),
    "kdd99": ("kdd99/kddcup.data_10_percent", "kdd99/corrected"),
    "unsw-nb15": ("unsw-nb15/UNSW_NB15_testing-set.csv", None),
    "cicids2017": ("cicids2017/sample-7-classes.csv", None),
    "ton-iot": ("ton-iot/train_test_network.csv", None),
    "bot-iot": ("bot-iot/NF-BoT-IoT-v2-sample.csv", None),
    "nsl-kdd-fifth": ("nsl-kdd/KDDTrain+.txt", None),
}


def fogbell(*arguments: object) -> Any:
    command = [str(ROOT / "build" / "fogbell"), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def lines_of(name: str) -> list[bytes]:
    path = TABLES / name
    command = ["zstd", "-dcf", str(path) if path.exists() else f"{path}.zst"]
    return subprocess.run(command, capture_output=True, check=True).stdout.splitlines(keepends=True)


def has_header(name: str) -> bool:
    return "kdd" not in name


def split(name: str, fifth: int) -> tuple[Path, Path]:
    """Data row i, from 0, is a test row when i mod 5 is 'fifth'."""
    WORK.mkdir(parents=True, exist_ok=True)
    train, test = (WORK / f"{name}-{fifth}-{part}.csv" for part in ("train", "test"))
    if not test.exists():
        source, official = SOURCES[name]
        rows = lines_of(source)
        header = [rows.pop(0)] if has_header(name) else []
        train.write_bytes(b"".join(header + [row for i, row in enumerate(rows) if official or i % 5 != fifth]))
        test.write_bytes(b"".join(header + (lines_of(official) if official else rows[fifth::5])))
    return train, test


Row = Callable[[str, tuple[Path, Path]], None]


def run_rows(about: str | None, kinds: dict[str, tuple[Row, list[str]]]) -> None:
    """Runs the rows that the command line names.  Each kind has a function, and its usual sets."""
    names = f"Kinds: {', '.join(kinds)}.  Sets: {', '.join(SOURCES)}."
    parser = argparse.ArgumentParser(description=about, epilog=names)
    parser.add_argument("rows", nargs="*", default=list(kinds), help="default: all")
    parser.add_argument("--fifth", type=int, default=4, choices=range(5), help="which fifth of a table to test on")
    arguments = parser.parse_args()
    for row in arguments.rows:
        kind, _, only = row.partition(":")
        if kind not in kinds or (only and only not in SOURCES):
            parser.error(f"no row is named '{row}'")
        run, usual = kinds[kind]
        for name in [only] if only else usual:
            run(name, split(name, arguments.fifth))


@dataclass
class Data:
    """Categories are codes, so the peers are not charged for encoding them."""

    x: Any
    y: Any
    test_x: Any
    test_y: Any
    names: list[str]
    categories: list[int]


def read(name: str, path: Path, names: list[str]) -> Any:
    return pd.read_csv(path, names=names, skiprows=int(has_header(name)), low_memory=False)


def kdd_classes(labels: Any) -> Any:
    """Asks fogbell for each attack's family, so that both sides have the same classes."""
    row = "0,tcp,http,SF" + ",0" * 37
    families = {}
    for label in labels.unique():
        (WORK / "label.csv").write_text(f"{row},{label}\n")
        families[label] = fogbell("inspect", WORK / "label.csv")["classes"][0]["class"]
    return labels.map(families)


def load(name: str, train: Path, test: Path) -> Data:
    table = fogbell("inspect", train)
    names = [column["name"] for column in table["columns"]]
    first = read(name, train, names)
    both = pd.concat([first, read(name, test, names)], ignore_index=True)
    labels = both[table["target"]] if has_header(name) else kdd_classes(both[table["target"]])
    features = [column["name"] for column in table["columns"] if column["role"] == "feature"]
    categories = [i for i, feature in enumerate(features) if not pd.api.types.is_numeric_dtype(both[feature])]
    for i in categories:
        both[features[i]] = pd.factorize(both[features[i]].astype(str), sort=True)[0]
    x = np.ascontiguousarray(both[features].replace([np.inf, -np.inf], np.nan).fillna(-1).to_numpy(np.float32))
    y = pd.factorize(labels, sort=True)[0]
    n = len(first)
    return Data(x[:n], y[:n], x[n:], y[n:], features, categories)
