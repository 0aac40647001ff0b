"""fogbell on Apache Spark, for data frames.  The jobs over files are in `launcher`."""

from fogbell.spark.frames import evaluate, predict, train

__all__ = ["evaluate", "predict", "train"]
