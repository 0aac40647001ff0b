"""Checks that changing the feature that a reason names moves the model's score more than changing another does.  To
change a feature is to give it the values of a few benign rows that the model was not trained on, and the score is the
log-odds of the row's class against the benign one.  A row is KIND:SET, or a KIND for all of its sets."""

import io
import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sets
import xgboost

BUILD = sets.ROOT / "build"
MODEL = sets.WORK / "reasons.model"
ROWS = 200
DONORS = 8
SEEDS = 15
RECIPES = [
    "default",
    "forest(30)",
    "logistic",
    "mlp",
    "gainratio(20) | minmax | elm",
    "stack(c45, logistic, meta=boost(rounds=30, depth=3))",
]
SCENARIOS = [
    *("port-scan", "subnet-sweep", "internet-sweep", "tcp-flood", "udp-flood", "reflected-flood", "request-flood"),
    *("slow-dos", "ssh-guessing", "password-guessing", "dns-tunnel", "icmp-tunnel"),
]


def run(program: str, *arguments: object, given: bytes = b"") -> bytes:
    command = [str(BUILD / program), *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def read(source: Any, **options: Any) -> Any:
    """Cells stay text, so that they go back to fogbell as they came."""
    return pd.read_csv(source, dtype=str, keep_default_na=False, **options)


def predict(model: Path, rows: Any, option: str) -> Any:
    return read(io.BytesIO(run("fogbell", "predict", model, "-", option, given=rows.to_csv(index=False).encode())))


def scores(model: Path, rows: Any, classes: Any, benign: str) -> Any:
    probabilities = predict(model, rows, "--probabilities").iloc[:, 1:].astype(float) + 1e-7
    own = probabilities.to_numpy()[np.arange(len(rows)), probabilities.columns.get_indexer(classes)]
    return np.log(own / probabilities[benign].to_numpy())


def falls(model: Path, rows: Any, classes: Any, donors: Any, benign: str) -> Any:
    """For each row and feature, how far the score falls; NaN where no donor has another value."""
    repeated = rows.loc[rows.index.repeat(DONORS)].reset_index(drop=True)
    given = donors.sample(len(repeated), replace=True, random_state=1).reset_index(drop=True)
    changed = pd.concat([repeated.assign(**{feature: given[feature]}) for feature in rows.columns])
    after = scores(model, changed, np.tile(np.repeat(classes, DONORS), rows.shape[1]), benign)
    fall = scores(model, rows, classes, benign)[:, None] - after.reshape(-1, len(rows), DONORS).mean(axis=2).T
    differs = (repeated != given[rows.columns]).to_numpy().reshape(len(rows), DONORS, -1).any(axis=1)
    return pd.DataFrame(np.where(differs, fall, np.nan), columns=rows.columns)


def judge(fall: Any, named: Any) -> Any:
    is_named = fall.columns.to_numpy()[None, :] == np.array(named)[:, None]
    own, others = fall.where(is_named).sum(axis=1), fall.mask(is_named)
    beaten = others.lt(own, axis=0).sum(axis=1) / others.count(axis=1)
    return pd.DataFrame({"named": own, "another": others.mean(axis=1), "beaten": beaten})


def show(name: str, method: str, judged: Any) -> None:
    print(
        f"{name:11}{method:54}{len(judged):4} rows  falls {judged.named.mean():5.2f}, another"
        f" {judged.another.mean():5.2f}  more than another {(judged.named > judged.another).mean():4.0%}"
        f"  than any {(judged.beaten == 1).mean():4.0%}",
        flush=True,
    )


def tables(name: str, files: tuple[Path, Path]) -> None:
    names = [column["name"] for column in sets.fogbell("inspect", files[0])["columns"]]
    test = read(files[1], names=names, skiprows=int(sets.has_header(name))).sample(4000, random_state=1)
    for recipe in RECIPES:
        trained = sets.fogbell("train", files[0], "-o", MODEL, "-r", recipe)
        benign = next(one for one in trained["classes"] if one.lower() in ("benign", "normal"))
        rows = test[trained["features"]].reset_index(drop=True)
        is_benign = predict(MODEL, rows, "--probabilities")["class"] == benign
        attacks = rows[~is_benign].head(ROWS).reset_index(drop=True)
        told = predict(MODEL, attacks, "--explain")
        fall = falls(MODEL, attacks, told["class"].to_numpy(), rows[is_benign], benign)
        show(name, recipe, judge(fall, told["feature_1"]))


def lab_incidents() -> list[Any]:
    found = []
    for scenario in SCENARIOS:
        for seed in range(1001, 1001 + SEEDS):
            alerts = run("fogbell", "scan", "--json", "-", given=run("fogbell-lab", "scene", scenario, "--seed", seed))
            found += [json.loads(line, parse_float=str, parse_int=str)["fogbell"] for line in alerts.splitlines()]
    return [incident for incident in found if "evidence" in incident]


def incidents(_name: str, _files: tuple[Path, Path]) -> None:
    """The built-in models, on simulated scenes with seeds that they were not trained on."""
    run("fogbell-lab", "rows", sets.WORK, "--seed", 1001)
    found, judged = lab_incidents(), []
    for scope in sorted({incident["evidence"]["rows"] for incident in found}):
        own = [incident for incident in found if incident["evidence"]["rows"] == scope]
        rows = pd.DataFrame([incident["evidence"]["features"] for incident in own]).fillna("")
        donors = read(sets.WORK / f"{scope}.csv").query("label == 'benign'")
        kinds = np.array([incident["kind"] for incident in own])
        fall = falls(sets.ROOT / "models" / f"{scope}.model", rows, kinds, donors, "benign")
        named = [next((driver["feature"] for driver in incident["evidence"]["drivers"]), "") for incident in own]
        judged.append(judge(fall, named))
        show("incidents", scope, judged[-1])
    show("incidents", "all", pd.concat(judged))


def speed(name: str, files: tuple[Path, Path]) -> None:
    """Each side explains its own default model.  fogbell's time includes reading the rows and writing the reasons."""
    data = sets.load(name, *files)
    peer = xgboost.XGBClassifier(n_jobs=sets.THREADS).fit(data.x, data.y).get_booster()
    some = xgboost.DMatrix(data.test_x[:5000])
    start = time.perf_counter()
    peer.predict(some, pred_contribs=True)
    theirs = (time.perf_counter() - start) / some.num_row()
    print(f"{name:11}{'XGBoost, pred_contribs':24}{1e6 * theirs:7.1f} us/row", flush=True)
    for recipe in ("default", "mlp"):
        sets.fogbell("train", files[0], "-o", MODEL, "-r", recipe)
        start = time.perf_counter()
        run("fogbell", "predict", MODEL, files[1], "--explain")
        ours = (time.perf_counter() - start) / len(data.test_y)
        ratio = f"  {theirs / ours:.1f}x as fast" if recipe == "default" else ""
        print(f"{name:11}{recipe:24}{1e6 * ours:7.1f} us/row{ratio}", flush=True)


if __name__ == "__main__":
    both = ["nsl-kdd", "unsw-nb15"]
    sets.run_rows(__doc__, {"incidents": (incidents, both[:1]), "tables": (tables, both), "speed": (speed, both)})
