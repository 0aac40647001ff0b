"""Times training on Spark in local mode, on NSL-KDD less each fifth row: bench/spark.py [growth] [mllib]"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pyspark.ml import Pipeline
from pyspark.ml.classification import RandomForestClassifier
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "spark"))

from fogbell.commands import output_of  # noqa: E402
from fogbell.spark import launcher  # noqa: E402
from fogbell.spark.engine import SparkEngine  # noqa: E402

DATA = Path(os.environ.get("FOGBELL_DATA", ROOT.parent / "shared" / "data"))
WORK = ROOT / "build" / "bench-spark"
TEXTS = ["protocol_type", "service", "flag"]
TASK_MB = 128


def fogbell(*arguments: object) -> Any:
    with output_of([*arguments, "--json"]) as printed:
        return json.load(printed)


def table(copies: int) -> Path:
    """The training rows so many times, or with 0 the test rows.  Noise makes each further copy distinct."""
    path = WORK / f"{copies}.csv"
    if path.exists():
        return path
    WORK.mkdir(parents=True, exist_ok=True)
    source = DATA / "tables/nsl-kdd/KDDTrain+.txt.zst"
    described = subprocess.run([ROOT / "build/fogbell", "inspect", source, "--json"], capture_output=True, check=True)
    names = [column["name"] for column in json.loads(described.stdout)["columns"]]
    rows = pd.read_csv(pa.input_stream(str(source)), names=names).drop(columns="difficulty")
    rows["class"] = np.where(rows["class"] == "normal", "normal", "attack")
    rows = rows[(rows.index % 5 == 4) == (copies == 0)]
    noise = np.random.default_rng(1)
    with open(draft := path.with_suffix(".part"), "wb") as file:
        for copy in range(max(copies, 1)):
            varied = rows.assign(duration=rows["duration"] + noise.random(len(rows)).round(3) * (copy > 0))
            options = pyarrow.csv.WriteOptions(include_header=copy == 0, quoting_style="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(varied, preserve_index=False), file, options)
    return draft.rename(path)


def train(spark: SparkSession, copies: int, *options: str) -> tuple[float, Any, float]:
    """Seconds from the file to the model file, what the job says, and the accuracy."""
    argv = ["train", table(copies), "-r", "forest", "-o", WORK / "model", f"--worker-memory={TASK_MB}", "--json"]
    start = time.perf_counter()
    with SparkEngine(lambda: spark) as engine, output_of([*argv, *options], engine) as printed:
        seconds, result = time.perf_counter() - start, json.load(printed)
    return seconds, result, fogbell("eval", WORK / "model", table(0))["accuracy"]


def peaks(pid: int, depth: int = 0) -> list[tuple[int, int]]:
    """The depth and the peak megabytes of a process and of each of its descendants."""
    own = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
    children = [int(it) for path in Path(f"/proc/{pid}/task").glob("*/children") for it in path.read_text().split()]
    return [(depth, own), *(peak for child in children for peak in peaks(child, depth + 1))]


def growth(spark: SparkSession) -> None:
    print("| Rows | File | Shares | Rows used | Time | A million rows | Accuracy | Largest worker | JVM |")
    for copies, voters in ((1, 100), (10, 100), (100, 8)):
        seconds, result, accuracy = train(spark, copies, f"--voters={voters}")
        rows, sizes = result["rows"] + result["unused_rows"], peaks(os.getpid())
        worker, jvm = max(size for depth, size in sizes if depth > 1), max(size for depth, size in sizes if depth == 1)
        print(
            f"| {rows:,} | {table(copies).stat().st_size >> 20} MB | {result['shares']} | {result['rows']:,} "
            f"| {seconds:.1f} s | {1e6 * seconds / rows:.1f} s | {accuracy:.4f} | {worker} MB | {jvm} MB |",
            flush=True,
        )


def mllib(spark: SparkSession) -> None:
    print("| Forest of 100 trees | Time | Ratio | Accuracy |")
    for megabytes in (TASK_MB, 1024):
        ours, result, accuracy = train(spark, 1, f"--worker-memory={megabytes}")
        print(f"| fogbell, {megabytes} MB a task, shares: {result['shares']} | {ours:.1f} s | | {accuracy:.4f} |")
    names = list(pd.read_csv(table(0), nrows=0).columns)
    schema = ", ".join(f"{name} {'string' if name in [*TEXTS, 'class'] else 'double'}" for name in names)
    rows, test = (spark.read.csv(str(table(copies)), schema, header=True) for copies in (1, 0))
    coded = [f"{name}_code" for name in [*TEXTS, "class"]]
    features = [name for name in names[:-1] if name not in TEXTS] + coded[:-1]

    def pipeline(trees: int, depth: int) -> Pipeline:
        forest = RandomForestClassifier(labelCol="class_code", numTrees=trees, maxDepth=depth, maxBins=80, seed=1)
        indexer = StringIndexer(inputCols=[*TEXTS, "class"], outputCols=coded, handleInvalid="skip")
        return Pipeline(stages=[indexer, VectorAssembler(inputCols=features, outputCol="features"), forest])

    pipeline(5, 5).fit(rows)  # Warms the JVM up.
    for depth in (10, 20):
        start = time.perf_counter()
        model = pipeline(100, depth).fit(rows)
        seconds = time.perf_counter() - start
        accuracy = model.transform(test).selectExpr("avg(int(prediction = class_code))").collect()[0][0]
        print(f"| MLlib, depth {depth} | {seconds:.1f} s | {seconds / ours:.1f} | {accuracy:.4f} |", flush=True)


def main() -> None:
    for name in sys.argv[1:] or ["growth", "mllib"]:
        if len(sys.argv) != 2:  # Each needs a JVM of its own size.
            subprocess.run([sys.executable, __file__, name], check=True)
            continue
        spark = launcher.start(None, {"spark.driver.memory": "512m" if name == "growth" else "6g"})
        train(spark, 1)  # Starts the Python workers.
        {"growth": growth, "mllib": mllib}[name](spark)


if __name__ == "__main__":
    main()
