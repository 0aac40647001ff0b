"""Measures the deep recipes: their speed beside PyTorch's, their accuracy, and what each part of Cyborg adds.  A row is
KIND:SET, or a KIND for all of its sets."""

import os
import random
from collections.abc import Callable
from pathlib import Path

import sets
import torch
import torch_peers

FIVE = ["nsl-kdd-fifth", "unsw-nb15", "cicids2017", "ton-iot", "bot-iot"]
NO_MARKOV = "rmml(tau=0, prior_rounds=0)"
ABLATION = ["cyborg", "csom | rmml", "qidi | rmml", "qidi | csom | mlp", f"qidi | csom | {NO_MARKOV}"]


def random_table(rows: int, columns: int) -> Path:
    """No row is a copy, so an epoch takes every one."""
    path = sets.WORK / f"random-{rows}.csv"
    chance = random.Random(1)
    lines = [[*(f"x{c}" for c in range(columns)), "label"]]
    lines += [[*(f"{chance.random():.3f}" for _ in range(columns)), f"c{row % 10}"] for row in range(rows)]
    path.write_text("".join(",".join(line) + "\n" for line in lines))
    return path


def speed(recipe: str, batches: int, make: Callable[[bool], torch_peers.Net]) -> None:
    """PyTorch gets the better of two layouts, and predicts at the better of two batch sizes."""
    torch.set_num_threads(sets.THREADS)
    torch.set_flush_denormal(True)
    nets = [make(False), make(True)]
    their_training = max(map(torch_peers.training_rate, nets))
    their_predicting = max(torch_peers.predicting_rate(net, batch) for net in nets for batch in (256, 1024))
    rows = batches * torch_peers.BATCH
    table, model = random_table(rows, 40), sets.WORK / "bench.model"
    training = rows / sets.fogbell("train", table, "-o", model, "-r", recipe)["seconds"]["fit"]
    predicting = rows / sets.fogbell("eval", model, table)["seconds"]["predict"]
    print(recipe)
    for job, ours, theirs in (("training", training, their_training), ("predicting", predicting, their_predicting)):
        print(f"  {job:11}{ours:7.0f} rows/s, PyTorch {theirs:7.0f}: {ours / theirs:.2f}x", flush=True)


def xception(name: str, files: tuple[Path, Path]) -> None:
    speed("xception(epochs=1, validation=0)", 200, lambda last: torch_peers.xception(40, 10, last))


def bilstm(name: str, files: tuple[Path, Path]) -> None:
    recipe = "bilstm(layers=3, hidden=300, steps=5, epochs=1, validation=0)"
    speed(recipe, 100, lambda first: torch_peers.bilstm(40, 10, 5, first))


def accuracy(recipes: list[str], *options: str) -> sets.Row:
    def run(name: str, files: tuple[Path, Path]) -> None:
        for recipe in recipes:
            model = sets.WORK / f"{os.getpid()}.model"
            fit = sets.fogbell("train", files[0], "-o", model, "-r", recipe, *options)["seconds"]["fit"]
            scores = sets.fogbell("eval", model, files[1])
            model.unlink()
            print(
                f"{name:14}{' '.join([recipe, *options]):44} accuracy {scores['accuracy']:.4f}"
                f"  unseen {scores['unseen_accuracy']:.4f}  binary {scores['binary']['accuracy']:.4f}"
                f"  macro-F1 {scores['macro_f1']:.3f}  fit {fit:.1f} s",
                flush=True,
            )

    return run


def blanked(path: Path, header: bool, seed: int) -> Path:
    """A copy without a fifth of its features' cells."""
    features = [column["role"] == "feature" for column in sets.fogbell("inspect", path)["columns"]]
    chance, lines = random.Random(seed), path.read_text().splitlines()
    for i in range(header, len(lines)):
        cells = zip(lines[i].split(","), features, strict=True)
        lines[i] = ",".join("" if feature and chance.random() < 0.2 else cell for cell, feature in cells)
    copy = path.with_suffix(".blanked.csv")
    copy.write_text("\n".join(lines) + "\n")
    return copy


def with_blanks(name: str, files: tuple[Path, Path]) -> None:
    train, test = (blanked(path, sets.has_header(name), seed) for seed, path in enumerate(files))
    for where, pair in (("training and test", (train, test)), ("test", (files[0], test))):
        print(f"With a fifth of the {where} cells blank:")
        accuracy(ABLATION[:2])(name, pair)


if __name__ == "__main__":
    sets.run_rows(
        __doc__,
        {
            "xception": (xception, ["ton-iot"]),
            "bilstm": (bilstm, ["ton-iot"]),
            "sdem": (accuracy(["sdem"]), ["ton-iot"]),
            "sdem-binary": (accuracy(["sdem"], "--binary"), ["ton-iot"]),
            "cyborg": (accuracy(["cyborg"]), ["nsl-kdd", *FIVE]),
            "ablation": (accuracy(ABLATION), ["unsw-nb15", "ton-iot"]),
            "blanks": (with_blanks, ["unsw-nb15"]),
        },
    )
