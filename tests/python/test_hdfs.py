"""Tables, captures and models on a real HDFS.  hdfs.sh gives it a network of its own."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import job, program, sample_lines, wait_for, write

from fogbell.spark import launcher
from fogbell.spark.engine import SparkEngine
from fogbell.spark.files import Files

HDFS = "hdfs://127.0.0.1:9000"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("hdfs"), Path(os.environ["RELEASE"]) / "hdfs"
    for name in ("hdfs", "datanode", "static"):
        (folder / "webapps" / name).mkdir(parents=True)

    def start(server, *arguments):
        command = [home / "bin/java", "-Dlog4j.configuration=org/apache/spark/log4j-defaults.properties", "-cp"]
        command += [f"{folder}:{home}/pyspark/jars/*", f"org.apache.hadoop.hdfs.server.{server}"]
        command += [f"-Dfs.defaultFS={HDFS}", f"-Dhadoop.tmp.dir={folder}/data", "-Ddfs.webhdfs.enabled=false"]
        with open(folder / "log", "a") as log:
            return subprocess.Popen([*command, *arguments], stdout=log, stderr=log)

    assert start("namenode.NameNode", "-format").wait() == 0
    servers = [start("namenode.NameNode"), start("datanode.DataNode")]
    wait_for(lambda: "processReport" in (folder / "log").read_text())
    session = launcher.start(None, {"spark.hadoop.dfs.replication": "1", "spark.sql.files.maxPartitionBytes": "100k"})
    yield session
    session.stop()
    for server in servers:
        server.kill()


def put(spark, path, contents):
    system, place = Files(spark)._find(HDFS + path)
    system.mkdirs(place.getParent())
    Files(spark).write(HDFS + path, contents)


def get(spark, path):
    return b"".join(Files(spark).read(HDFS + path, 1 << 30))


def run(spark, *argv):
    with SparkEngine(lambda: spark) as engine:
        done = job(engine, *argv)
    assert done.status == 0, done.err
    return done.out


def test_a_table_is_read_there_and_its_model_is_written_there(spark):
    names = [write(f"{seed}.csv", sample_lines(count, seed)) for seed, count in enumerate([9000, 500, 9000])]
    put(spark, "/flows/0.csv", Path("0.csv").read_bytes())  # Read in parts; the others whole.
    put(spark, "/flows/1 b.csv", Path("1.csv").read_bytes())
    put(spark, "/flows/2.csv.gz", gzip.compress(Path("2.csv").read_bytes()))
    put(spark, "/model", b"an older one")
    program("train", *names, "-r", "boost(10)", "-o", "one")
    run(spark, "train", f"{HDFS}/flows", "-r", "boost(10)", "-o", f"{HDFS}/model")
    assert get(spark, "/model") == Path("one").read_bytes()

    run(spark, "predict", f"{HDFS}/model", f"{HDFS}/flows/1*", "-o", f"{HDFS}/classes")
    assert get(spark, "/classes/part-00000").decode() == program("predict", "one", "1.csv").out


def test_spark_submit_trains_on_parquet_there(spark):
    spark.read.csv(
        os.path.abspath(write("t.csv", sample_lines(6000))), header=True, inferSchema=True
    ).write.partitionBy("label").parquet(f"{HDFS}/parquet")
    submit, script = Path(sys.executable).with_name("spark-submit"), Path(launcher.__file__).parents[2] / "job.py"
    argv = ["train", f"{HDFS}/parquet", "-r", "tree", "-o", f"{HDFS}/vote", "--worker-memory=1"]
    environment = {**os.environ, "PATH": f"{submit.parent}:{os.environ['PATH']}"}
    subprocess.run(
        [submit, "--master", "local[2]", "-c", "spark.hadoop.dfs.replication=1", script, *argv],
        env=environment,
        check=True,
    )
    Path("m").write_bytes(get(spark, "/vote"))
    assert json.loads(program("eval", "m", "t.csv", "--json").out)["accuracy"] > 0.85


def test_captures_are_scanned_there(spark, capture):
    subprocess.run(["editcap", "-c", "3000", capture, "piece.pcap"], check=True)
    for piece in Path().glob("piece*"):
        put(spark, f"/archive/a/{piece}", piece.read_bytes())
    put(spark, "/archive/b/whole.pcap", capture.read_bytes())
    one = program("scan", capture).out
    assert run(spark, "scan", f"{HDFS}/archive") == f"Sensor a\n{one}\nSensor b\n{one}"
