"""Training, predicting and scoring over Spark's data frames."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import FloatType, StringType, StructType

from fogbell.commands import flags, output_of
from fogbell.model import Model
from fogbell.spark.engine import SparkEngine, numbered, ship
from fogbell.spark.tasks import load_library
from fogbell.table import Table

_FRAME, _MODEL = "data frame", "model"


def train(frame: DataFrame, recipe: str = "default", **options: object) -> Model:
    """With the options of the `train` job: train(frame, "sem", target="label", binary=True, voters=4)."""
    with (
        SparkEngine(lambda: frame.sparkSession, {_FRAME: frame}, {_MODEL: b""}) as engine,
        output_of(["train", _FRAME, "-o", _MODEL, "-r", recipe, *flags(options)], engine),
    ):
        return Model.from_bytes(engine.contents[_MODEL])


def evaluate(model: Model, frame: DataFrame, **options: object) -> dict[str, Any]:
    """The scores of `fogbell eval --json`."""
    with (
        SparkEngine(lambda: frame.sparkSession, {_FRAME: frame}, {_MODEL: model.to_bytes()}) as engine,
        output_of(["eval", "--json", _MODEL, _FRAME, *flags(options)], engine) as printed,
    ):
        scores: dict[str, Any] = json.load(printed)
        return scores


def predict(model: Model, frame: DataFrame, probabilities: bool = False) -> DataFrame:
    """Adds the column "prediction" and, if asked, "probability_CLASS" for each class."""
    names = frame.columns
    nested = {c for c, field in enumerate(frame.schema) if field.dataType.typeName() in ("array", "map", "struct")}
    flat = [c for c in range(len(names)) if c not in nested]
    flat_names = [names[c] for c in flat]
    empty = Table(0)
    for name in flat_names:
        empty.add_numbers(name, [])
    model.score(empty)  # A missing column is an error here, and not later on a worker.

    added = ["prediction", *(f"probability_{name}" for name in model.classes if probabilities)]
    source = numbered(frame)
    schema = StructType(list(source.schema))
    for k in range(len(added)):
        schema.add(f"added{k}", FloatType() if k else StringType())
    library = ship(frame.sparkSession.sparkContext)
    contents = frame.sparkSession.sparkContext.broadcast(model.to_bytes())

    def score(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        threads = load_library(library)
        own = Model.from_bytes(contents.value)
        for batch in batches:
            decided, each = own.score(Table.from_arrow(batch.select(flat), flat_names), threads)
            columns = [pa.array(own.classes).take(decided), *(each.T if probabilities else ())]
            yield pa.RecordBatch.from_arrays([*batch.columns, *columns], schema.names)

    return source.mapInArrow(score, schema).toDF(*names, *added)
