"""`default` through the C API and through Python.  Neither should add much to the time that the program takes."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import pandas as pd
import table_cases
from table_shapes import path
from timing import Case, Timing, call, steadily

from fogbell import Classifier, Model, native
from fogbell.table import Table


@cache
def frame(shape: str, part: str) -> Any:
    return pd.read_csv(path(shape, part))


def model(shape: str) -> Model:
    return Model.load(str(table_cases.model("default", shape)))


def c_fit(shape: str) -> Timing:
    table = Table.from_frame(frame(shape, "train"))
    return steadily(lambda: call(lambda: Model(native.call("fit", table.handle, b"default", native.Options()))))


def c_score(shape: str) -> Timing:
    table, fitted = Table.from_frame(frame(shape, "test")), model(shape)
    return steadily(lambda: call(lambda: fitted.score(table)))


def python_fit(shape: str) -> Timing:
    rows = frame(shape, "train")
    return steadily(lambda: call(lambda: Classifier().fit(rows.drop(columns="label"), rows["label"])))


def python_score(shape: str) -> Timing:
    rows, fitted = frame(shape, "test"), model(shape)
    return steadily(lambda: call(lambda: fitted.predict(rows)))


def cases() -> Iterator[Case]:
    """Python's calls also copy the data frame, so they stand beside the whole command, which reads a file."""
    jobs = {
        "c:fit": (c_fit, "train's fit", partial(table_cases.fit, "default")),
        "c:score": (c_score, "eval's scoring", partial(table_cases.predict, "default")),
        "python:fit": (python_fit, "fogbell train", partial(table_cases.whole, "train TRAIN -o NEW")),
        "python:score": (python_score, "fogbell predict", partial(table_cases.whole, "predict MODEL TEST")),
    }
    for job, (ours, name, baseline) in jobs.items():
        for shape in table_cases.PLAIN:
            yield Case(f"{job}/{shape}", partial(ours, shape), {name: partial(baseline, shape)}, 0.7)
