"""Made-up tables, in shapes that nothing was tuned on."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sets
from timing import WORK


@dataclass(frozen=True)
class Shape:
    rows: int = 20_000
    columns: int = 40
    classes: int = 5
    words: int = 12  # In each column of text, which every eighth is.
    repeats: bool = True  # Of values and of rows, as in traffic.
    packer: str = ""

    def work(self, fixed_steps: bool) -> float:
        """What time may grow with: cells, and the classes that each row gets a score for."""
        rows = max(self.rows, Shape.rows) if fixed_steps else self.rows
        return rows * self.columns * max(self.classes / 8, 1) * (1 if self.repeats else 2)


SHAPES = {
    "usual": Shape(),
    "tiny": Shape(rows=200),
    "large": Shape(rows=200_000),
    "wide": Shape(rows=2_000, columns=2_000),
    "classes": Shape(classes=100),
    "text": Shape(words=1_000_000),
    "distinct": Shape(repeats=False),
    "gzip": Shape(rows=200_000, packer="gzip"),
    "zstd": Shape(rows=200_000, packer="zstd"),
}


def make_rows(shape: Shape, seed: int) -> Any:
    """Each class has three clusters, which differ in about a dozen columns.  One label in fifty is wrong."""
    layout, chance = np.random.default_rng(0), np.random.default_rng(seed)
    n_clusters = 3 * shape.classes
    centres = layout.normal(0, 1.5, (n_clusters, shape.columns)) * (layout.random(shape.columns) < 12 / shape.columns)
    clusters = (n_clusters * chance.random(shape.rows) ** 2).astype(int)
    values = centres[clusters] + chance.normal(0, 1, (shape.rows, shape.columns))
    columns = {}
    for c, column in enumerate(values.T):
        if c % 8 == 7:
            columns[f"x{c}"] = np.char.add("w", (shape.words / (1 + np.exp(-column))).astype(int).astype(str))
        elif shape.repeats:
            columns[f"x{c}"] = np.exp(column * (1 + c % 3)).astype(int) if c % 4 else column.round(2)
        else:
            columns[f"x{c}"] = np.exp(column)
    labels = np.where(chance.random(shape.rows) < 0.02, chance.permutation(clusters), clusters) // 3
    table = pd.DataFrame({**columns, "label": np.where(labels == 0, "benign", np.char.add("c", labels.astype(str)))})
    return table.sample(frac=1, replace=shape.repeats, random_state=seed)


@cache
def path(name: str, part: str = "train") -> Path:
    """The training file, or an equally long test file."""
    shape, file = SHAPES[name], WORK / f"{name}-{part}.csv"
    if not file.exists() or file.stat().st_mtime < Path(__file__).stat().st_mtime:
        new = file.with_suffix(".new")
        if shape.packer:
            with path("large", part).open("rb") as plain, new.open("wb") as packed:
                subprocess.run([shape.packer], stdin=plain, stdout=packed, check=True)
        else:
            make_rows(shape, seed=1 + (part == "test")).to_csv(new, index=False)
        shutil.move(new, file)
    return file


@cache
def data(name: str) -> sets.Data:
    return sets.load(name, path(name), path(name, "test"))
