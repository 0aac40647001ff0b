"""Runs fogbell beside its peers on tables, and prints a line for each method.  A row is KIND:SET, or a KIND for all of
its sets."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import daal4py
import pandas as pd
import peers
import pyarrow.csv
import sets
from sklearn.metrics import accuracy_score, f1_score

SIX = ["nsl-kdd", "kdd99", "unsw-nb15", "cicids2017", "ton-iot", "bot-iot"]
SEM = "stack(c45, forest, boost, meta=boost(rounds=30, depth=3))"


@dataclass
class Result:
    accuracy: float
    macro_f1: float
    fit: float
    predict: float  # Microseconds a row.


def seconds(job: Callable[[], object], tries: int = 1) -> float:
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def show(name: str, method: str, result: Result, note: str = "") -> None:
    print(
        f"{name:14}{method:28} accuracy {result.accuracy:.4f}  macro-F1 {result.macro_f1:.3f}  fit {result.fit:6.2f} s"
        f"  predict {result.predict:6.2f} us/row  {note}",
        flush=True,
    )


def ours(files: tuple[Path, Path], recipe: str, *options: str, threads: int = sets.THREADS) -> tuple[Result, Any]:
    model = sets.WORK / "bench.model"
    trained = sets.fogbell("train", files[0], "-o", model, "-r", recipe, *options)
    tries = [sets.fogbell("eval", model, files[1], "--threads", threads) for _ in range(2)]
    scores = min(tries, key=lambda result: float(result["seconds"]["predict"]))
    per_row = 1e6 * scores["seconds"]["predict"] / scores["rows"]
    return Result(scores["accuracy"], scores["macro_f1"], trained["seconds"]["fit"], per_row), scores


def theirs(model: Any, data: sets.Data) -> Result:
    fit = seconds(lambda: model.fit(data.x, data.y))
    runs = []
    per_row = 1e6 * seconds(lambda: runs.append(model.predict(data.test_x)), tries=2) / len(data.test_y)
    predicted = runs[0]
    f1 = f1_score(data.test_y, predicted, average="macro")
    return Result(accuracy_score(data.test_y, predicted), f1, fit, per_row)


def compiled_on_one_thread(booster: Any, data: sets.Data) -> float:
    predict = peers.predictor(booster)
    daal4py.daalinit(1)
    taken = seconds(lambda: predict(data.test_x), tries=2)
    daal4py.daalinit(sets.THREADS)
    return 1e6 * taken / len(data.test_y)


def default(name: str, files: tuple[Path, Path]) -> None:
    data = sets.load(name, *files)
    boosters = []
    for peer in ("XGBoost", "LightGBM"):
        model = peers.TREES[peer]()
        boosters.append(theirs(model, data))
        boosters[-1].predict = compiled_on_one_thread(model, data)
        show(name, peer, boosters[-1], "compiled by oneDAL, one thread")
    mine, _ = ours(files, "default", threads=1)
    lead = mine.accuracy - max(b.accuracy for b in boosters)
    fit, predict = min(b.fit for b in boosters) / mine.fit, min(b.predict for b in boosters) / mine.predict
    show(name, "fogbell default", mine, f"one thread; {lead:+.4f}, fit {fit:.1f}x, predict {predict:.1f}x")


def forest(name: str, files: tuple[Path, Path]) -> None:
    data = sets.load(name, *files)
    results = {peer: theirs(peers.TREES[peer](), data) for peer in ("oneDAL forest", "scikit-learn forest")}
    for peer, result in results.items():
        show(name, peer, result)
    mine, _ = ours(files, "forest")
    lead = mine.accuracy - results["scikit-learn forest"].accuracy
    show(name, "fogbell forest", mine, f"{lead:+.4f}, fit {results['oneDAL forest'].fit / mine.fit:.1f}x")


def counterpart(recipe: str) -> sets.Row:
    def run(name: str, files: tuple[Path, Path]) -> None:
        data = sets.load(name, *files)
        peer = theirs(peers.COUNTERPARTS[recipe](data), data)
        show(name, f"peer {recipe}", peer)
        mine, _ = ours(files, recipe)
        ratios = f"fit {peer.fit / mine.fit:.1f}x, predict {peer.predict / mine.predict:.1f}x"
        show(name, f"fogbell {recipe}", mine, f"{mine.accuracy - peer.accuracy:+.4f}, {ratios}")

    return run


def sem(name: str, files: tuple[Path, Path]) -> None:
    for search in ("bpso(max=16)" if name == "unsw-nb15" else "bpso(max=9)", "cpio(max=5)"):
        result, scores = ours(files, f"minmax | {search} | {SEM}", "--binary")
        show(name, f"fogbell sem, {search}", result, f"binary; {len(scores['model']['features'])} features")


def false_alarms(name: str, files: tuple[Path, Path]) -> None:
    result, scores = ours(files, "default", "--false-alarms", "0.01")
    binary = scores["binary"]
    note = f"binary {binary['accuracy']:.4f}, false alarms {binary['false_alarm_rate']:.4f}"
    show(name, "fogbell --false-alarms 0.01", result, note)


def reading(name: str, files: tuple[Path, Path]) -> None:
    path = files[0]
    options = pyarrow.csv.ReadOptions(autogenerate_column_names=not sets.has_header(name))
    pandas = seconds(lambda: pd.read_csv(path, header=0 if sets.has_header(name) else None), tries=2)
    arrow = seconds(lambda: pyarrow.csv.read_csv(path, options), tries=3)
    train = ("train", path, "-o", sets.WORK / "bench.model", "-r", "tree(1)")
    mine = min(sets.fogbell(*train)["seconds"]["read"] for _ in range(3))
    print(f"{name:14}read in {mine:.3f} s: {pandas / mine:.1f}x pandas, {arrow / mine:.1f}x PyArrow", flush=True)


def main() -> None:
    elsewhere = {"salma": ["nsl-kdd", "kdd99"], "fogstack": ["unsw-nb15", "cicids2017"]}
    kinds: dict[str, tuple[sets.Row, list[str]]] = {
        "default": (default, SIX),
        "forest": (forest, SIX),
        **{recipe: (counterpart(recipe), elsewhere.get(recipe, ["unsw-nb15"])) for recipe in peers.COUNTERPARTS},
        "sem": (sem, ["nsl-kdd-fifth", "unsw-nb15"]),
        "false-alarms": (false_alarms, ["nsl-kdd"]),
        "read": (reading, SIX),
    }
    warnings.simplefilter("ignore")
    sets.run_rows(__doc__, kinds)


if __name__ == "__main__":
    main()
