"""Every learner, step, selector and table command, on every shape.

Where a job has no peer, or its peer would take too long, the baseline is its own time on the usual table in proportion
to the work.  It may take twice that, since a larger table leaves the caches."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import peers
import pyarrow
import pyarrow.csv
from sklearn import preprocessing
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from table_shapes import SHAPES, data, path
from timing import FOGBELL, OUTPUT, WORK, Case, Timing, call, command, scaled, steadily

PLAIN = [name for name, shape in SHAPES.items() if not shape.packer]
QUICKLY = 0.05  # Seconds in which any job on a tiny table should end.

ByShape = Callable[[str], Timing]
Maker = Callable[[Any], Any]  # Of a peer's model, from its data.

MEMBERS = {"adaboost(tree)": 10, "bag(forest)": 2}  # Fewer than usual, to save time.
LEARNERS = {
    **{name: name for name in ("default", "forest", "tree", "c45", "logistic", "svm", "knn", "mlp", "elm")},
    "adaboost(tree)": f"adaboost(tree, rounds={MEMBERS['adaboost(tree)']})",
    "bag(forest)": f"bag(forest, bags={MEMBERS['bag(forest)']})",
    "vote": "vote(tree, logistic)",
    "stack": "stack(tree, logistic)",
    "cascade": "cascade(tree)",
    **{name: f"{name}(epochs=1)" for name in ("xception", "bilstm", "rmml")},
}
STEPS: dict[str, Any] = {
    "minmax": preprocessing.MinMaxScaler,
    "zscore": preprocessing.StandardScaler,
    "quantile": preprocessing.QuantileTransformer,
    "log": lambda: preprocessing.FunctionTransformer(peers.signed_log),
    **dict.fromkeys(("keep(x0, x1)", "ordinal", "onehot", "qidi")),
}
FIXED_STEPS = ["step:qidi"]  # Fewer rows do not shorten these.
SELECTORS = ["gainratio", "infogain", "bpso", "cpio", "csom"]


def on_shapes(job: str, ours: ByShape, others: dict[str, ByShape], target: float, where: list[str]) -> Iterator[Case]:
    """'others' are peers, which run on the shapes in 'where'."""
    ours = cache(ours)
    for shape in PLAIN:
        name, mine = f"{job}/{shape}", partial(ours, shape)
        if others and shape in where:
            yield Case(name, mine, {peer: partial(run, shape) for peer, run in others.items()}, target)
        elif shape == "usual":
            yield Case(name, mine)
        elif shape == "tiny":
            yield Case(name, mine, {"no wait": lambda: Timing(QUICKLY)})
        else:
            growth = SHAPES[shape].work(job in FIXED_STEPS) / SHAPES["usual"].work(False)
            yield Case(name, mine, {f"usual x {growth:g}": scaled(partial(ours, "usual"), growth)}, 0.5)


def phase(name: str, *arguments: object) -> Timing:
    """One of the times that a command reports, with the whole command's memory."""

    def run() -> Timing:
        megabytes = command(FOGBELL, *arguments, "--json").megabytes
        return Timing(json.loads(OUTPUT.read_text())["seconds"][name], megabytes)

    return steadily(run)


def model_file(recipe: str, shape: str) -> Path:
    return WORK / f"{recipe}-{shape}.model"


@cache
def fit(recipe: str, shape: str) -> Timing:
    return phase("fit", "train", path(shape), "-r", recipe, "-o", model_file(recipe, shape))


def model(recipe: str, shape: str) -> Path:
    fit(recipe, shape)
    return model_file(recipe, shape)


def predict(recipe: str, shape: str) -> Timing:
    return phase("predict", "eval", model(recipe, shape), path(shape, "test"))


def peer_jobs(make: Maker) -> tuple[ByShape, ByShape]:
    """Fitting and predicting."""

    @cache
    def fitted(shape: str) -> tuple[Any, Timing]:
        rows = data(shape)
        peer = make(rows)
        return peer, steadily(lambda: call(lambda: peer.fit(rows.x, rows.y)))

    def predicting(shape: str) -> Timing:
        run = peers.predictor(fitted(shape)[0])
        return steadily(lambda: call(lambda: run(data(shape).test_x)))

    return lambda shape: fitted(shape)[1], predicting


def peers_of(learner: str) -> dict[str, Maker]:
    trees = {"default": ["XGBoost", "LightGBM"], "forest": ["oneDAL forest"]}
    if learner in trees:
        return {name: partial(tree_peer, name) for name in trees[learner]}
    return {"scikit-learn": partial(counterpart, learner)} if learner in peers.COUNTERPARTS else {}


def tree_peer(name: str, _: object) -> Any:
    return peers.TREES[name]()


def counterpart(learner: str, rows: Any) -> Any:
    peer = peers.COUNTERPARTS[learner](rows)
    return peer.set_params(n_estimators=MEMBERS[learner]) if learner in MEMBERS else peer


def before_stump(step: str, _: object) -> Any:
    return make_pipeline(STEPS[step](), DecisionTreeClassifier(max_depth=1))


def learners() -> Iterator[Case]:
    for name, recipe in LEARNERS.items():
        jobs = {peer: peer_jobs(make) for peer, make in peers_of(name).items()}
        where = PLAIN if name in ("default", "forest") else ["usual"]
        fitting, scoring = (3, 8) if name == "default" else (2, 2)
        yield from on_shapes(f"fit:{name}", partial(fit, recipe), {p: j[0] for p, j in jobs.items()}, fitting, where)
        yield from on_shapes(
            f"score:{name}", partial(predict, recipe), {p: j[1] for p, j in jobs.items()}, scoring, where
        )


def steps() -> Iterator[Case]:
    """A step is timed with a stump after it, since a recipe needs a learner."""
    for step, peer in STEPS.items():
        others = {"scikit-learn": peer_jobs(partial(before_stump, step))[0]} if peer else {}
        yield from on_shapes(f"step:{step.split('(')[0]}", partial(fit, f"{step} | tree(1)"), others, 2, ["usual"])


def arrow(shape: str) -> Timing:
    return steadily(
        lambda: call(lambda: pyarrow.csv.read_csv(pyarrow.input_stream(path(shape), SHAPES[shape].packer or None)))
    )


def read(shape: str) -> Timing:
    return phase("read", "train", path(shape), "-r", "keep(x0) | tree(1)", "-o", WORK / "read.model")


def pandas_reading(shape: str) -> Timing:
    return steadily(lambda: call(lambda: pd.read_csv(path(shape))))


def whole(line: str, shape: str) -> Timing:
    files: dict[str, Callable[[], Path]] = {
        "TRAIN": partial(path, shape),
        "TEST": partial(path, shape, "test"),
        "MODEL": partial(model, "default", shape),
        "NEW": lambda: WORK / "new.model",
        "PAGE": lambda: WORK / "page.html",
    }
    words = [files[word]() if word in files else word for word in line.split()]
    return steadily(lambda: command(FOGBELL, *words))


def commands() -> Iterator[Case]:
    """From start to exit.  Those that only look at a table should take no longer than pandas takes to read it."""
    looking = {
        "inspect": "inspect TRAIN",
        "predict": "predict MODEL TEST",
        "predict-probabilities": "predict MODEL TEST --probabilities",
        "predict-json": "predict MODEL TEST --probabilities --json",
        "eval": "eval MODEL TEST",
    }
    working = {
        "train": "train TRAIN -o NEW -r tree",
        "inspect-model": "inspect MODEL",
        "predict-explain": "predict MODEL TEST --explain",
        "compare": "compare TRAIN -r tree -r logistic --folds 3",
        **{f"select:{selector}": f"select TRAIN -r {selector}" for selector in SELECTORS},
    }
    lines = looking | working
    for name, line in lines.items():
        others: dict[str, ByShape] = {"pandas.read_csv": pandas_reading} if name in looking else {}
        yield from on_shapes(name, partial(whole, line), others, 1, ["usual"])
    for name in ("inspect", "eval", "train", "compare", "select:gainratio"):
        without: dict[str, ByShape] = {"without the report": partial(whole, lines[name])}
        yield from on_shapes(f"report:{name}", partial(whole, f"{lines[name]} --report PAGE"), without, 0.5, ["usual"])


def cases() -> Iterator[Case]:
    for shape in SHAPES:
        yield Case(f"read/{shape}", partial(read, shape), {"PyArrow": partial(arrow, shape)})
    yield from learners()
    yield from steps()
    yield from commands()
