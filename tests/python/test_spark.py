"""One application on a standalone master with two workers.  spark.bats gives it a network of its own."""

import io
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest
from conftest import job, program, sample_lines, wait_for, without_times, write

import fogbell
import fogbell.spark
from fogbell.spark import launcher
from fogbell.spark.engine import SparkEngine

MASTER = "spark://127.0.0.1:7077"
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
TWO_SHARES = "--worker-memory=96"

pytestmark = pytest.mark.filterwarnings("ignore::fogbell.FogbellWarning")


@pytest.fixture(scope="session")
def workers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    home = Path(pyspark.__file__).parent
    # The workers get neither the package nor the library, other than with the job.
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "FOGBELL_LIBRARY")}
    environment.update(SPARK_HOME=str(home), SPARK_DAEMON_JAVA_OPTS=QUICK_START, SPARK_LOCAL_DIRS=str(folder))

    def start(name, kind, *arguments):
        command = [home / "bin/spark-class", f"org.apache.spark.deploy.{kind}", "-h", "127.0.0.1", *arguments]
        with open(folder / f"{name}.log", "w") as log:
            return subprocess.Popen(command, env=environment, stdout=log, stderr=log, process_group=0)

    daemons = [start("master", "master.Master", "-p", "7077")]
    wait_for(lambda: "ALIVE" in (folder / "master.log").read_text())
    daemons += [start(name, "worker.Worker", "-c", "1", "-m", "1g", "-d", folder / name, MASTER) for name in "ab"]
    yield daemons[1:]
    for daemon in daemons:
        if daemon.poll() is None:
            os.killpg(daemon.pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def spark(workers):
    settings = {
        "spark.sql.files.maxPartitionBytes": "4m",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.shuffle.io.maxRetries": "0",
    }
    session = launcher.start(MASTER, settings)
    wait_for(lambda: session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3)  # With the driver.
    yield session
    session.stop()


@pytest.fixture(scope="session")
def run(spark):
    def run(*argv, watch=lambda request: None):
        with SparkEngine(lambda: spark) as engine:
            return job(lambda request, data: watch(request) or engine(request, data), *argv)

    return run


@pytest.fixture(scope="session")
def kdd(tmp_path_factory):
    """NSL-KDD's training file, less each fifth row; and those rows."""
    folder = tmp_path_factory.mktemp("kdd")
    packed = Path(os.environ["DATA"]) / "tables/nsl-kdd/KDDTrain+.txt.zst"
    lines = subprocess.run(["zstd", "-dc", packed], capture_output=True, text=True, check=True).stdout.splitlines()
    return write(folder / "train.txt", [it for row, it in enumerate(lines) if row % 5 != 4]), write(
        folder / "test.txt", lines[4::5]
    )


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "a [b].csv", sample_lines(3000))


def trained(run, *argv):
    done = run("train", "--json", *argv)
    assert done.status == 0, done.err
    return json.loads(done.out)


def predictions(model, table):
    return pd.read_csv(io.StringIO(program("predict", model, table, "--probabilities").out))


def accuracy(model, table):
    return json.loads(program("eval", model, table, "--json").out)["accuracy"]


def test_predictions_and_scores_are_the_programs(run, kdd, tmp_path):
    model = tmp_path / "m"
    program("train", kdd[1], "-r", "boost(10)", "-o", model)
    many, one = run("predict", model, kdd[0], "--probabilities"), program("predict", model, kdd[0], "--probabilities")
    assert many.err == one.err and many.out.splitlines() == one.out.splitlines()
    many, one = run("eval", model, kdd[0], "--json"), program("eval", model, kdd[0], "--json")
    assert without_times(json.loads(many.out)) == without_times(json.loads(one.out))


def test_salma_is_one_machines_within_rounding(run, kdd, tmp_path):
    program("train", kdd[0], "-r", "salma", "-o", "one")
    result = trained(run, kdd[0], "-r", "salma", "-o", tmp_path / "many", TWO_SHARES)
    assert (result["shares"], result["voters"], result["rows"]) == (2, 0, 100_779)
    one, many = predictions("one", kdd[1]), predictions("many", kdd[1])
    assert np.abs(one.iloc[:, 1:] - many.iloc[:, 1:]).max(axis=None) < 0.005
    assert (one["class"] != many["class"]).sum() <= 2


@pytest.mark.parametrize("recipe", ["default", "sem"])
def test_a_vote_is_as_accurate_as_one_machine(run, kdd, tmp_path, recipe):
    program("train", kdd[0], "-r", recipe, "-o", "one")
    assert trained(run, kdd[0], "-r", recipe, "-o", tmp_path / "many", TWO_SHARES)["voters"] == 2
    assert accuracy("many", kdd[1]) >= accuracy("one", kdd[1]) - 0.003


def test_bad_input_gets_the_programs_message(run, kdd, table, tmp_path):
    lines = kdd[0].read_text().splitlines()
    broken = write(tmp_path / "broken.txt", [*lines[:70_000], "1,tcp", *lines[70_000:]])
    for argv in ([broken], [tmp_path / "absent.csv"], [table, "-r", "keep(sise) | tree"]):
        one, many = program("train", *argv, "-o", tmp_path / "m"), run("train", *argv, "-o", tmp_path / "m")
        assert (many.status, many.err) == (1, one.err)
    assert run("train", table, "-o", tmp_path / "no/m").err == program("train", table, "-o", tmp_path / "no/m").err


def test_parquet_and_data_frames_give_the_same_as_csv(run, spark, table, tmp_path):
    program("train", table, "-r", "tree", "-o", model := tmp_path / "one")
    (tmp_path / "parts").mkdir()
    frame = pd.read_csv(table)
    frame[:1000].to_parquet(tmp_path / "parts/1.parquet")
    frame[1000:].to_parquet(tmp_path / "parts/2.parquet")
    trained(run, tmp_path / "parts", "-r", "tree", "-o", tmp_path / "many")
    assert (tmp_path / "many").read_bytes() == model.read_bytes()

    expected = predictions(model, table)
    assert run("predict", model, tmp_path / "parts", "--probabilities", "-o", tmp_path / "out.parquet").status == 0
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), expected)

    rows = spark.createDataFrame(frame.rename(columns={"src_ip": "id.orig_h"}))
    fitted = fogbell.spark.train(rows, "tree")
    assert fitted.to_bytes() == model.read_bytes()
    assert fogbell.spark.evaluate(fitted, rows)["accuracy"] == accuracy(model, table)
    predicted = fogbell.spark.predict(fitted, rows, probabilities=True).toPandas()
    assert list(predicted["prediction"]) == list(expected["class"]) and "id.orig_h" in predicted
    np.testing.assert_allclose(predicted["probability_scan"], expected["scan"], atol=1e-6)
    with pytest.raises(fogbell.FogbellError, match="lacks 1 of the 4 columns"):
        fogbell.spark.predict(fitted, rows.drop("size"))


def test_a_comparison_is_the_programs(run, table):
    argv = ["compare", table, "-r", "tree", "-r", "forest(5)", "--folds=2", "--json"]
    assert without_times(json.loads(run(*argv).out)) == without_times(json.loads(program(*argv).out))


def test_a_sensors_files_are_one_timeline(run, capture, tmp_path):
    for sensor in ("gw-1", "gw-2/2026"):
        (tmp_path / "archive" / sensor).mkdir(parents=True)
    shutil.copy(capture, "archive/gw-1")
    subprocess.run(["editcap", "-c", "3000", capture, "archive/gw-2/2026/10:00.pcap"], check=True)
    alerts = [json.loads(line) for line in run("scan", tmp_path / "archive", "--json").out.splitlines()]
    expected = [(alert["fogbell"]["kind"], alert["fogbell"]["packets"]) for alert in fogbell.scan(capture)]
    assert expected and len(os.listdir("archive/gw-2/2026")) > 1
    for sensor in ("gw-1", "gw-2"):
        assert [(it["fogbell"]["kind"], it["fogbell"]["packets"]) for it in alerts if it["host"] == sensor] == expected


def test_the_model_is_the_same_after_a_worker_is_killed(run, spark, workers, kdd, tmp_path):
    """It comes last, since the worker stays dead."""
    argv = [kdd[0], "-r", "minmax | forest(20)", "--worker-memory=48"]
    assert trained(run, *argv, "-o", tmp_path / "calm")["voters"] == 4
    rounds = []

    def watch(request):
        rounds.append(request["do"])
        # As the voters start, after the sums.  The worker takes its part of every share with it.
        if request["do"] == "run_on_shares" and rounds.count("run_on_shares") == 2:
            os.killpg(workers[0].pid, signal.SIGKILL)

    done = run("train", *argv, "-o", tmp_path / "troubled", watch=watch)
    assert done.status == 0, done.err
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 2
    assert (tmp_path / "troubled").read_bytes() == (tmp_path / "calm").read_bytes()
