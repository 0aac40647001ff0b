"""fogbell-spark: the program's train, predict, eval, compare and scan, on Spark."""

import argparse
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from pyspark.sql import SparkSession

from fogbell import commands, native
from fogbell.spark.engine import SparkEngine

USAGE = """\
fogbell-spark runs fogbell's commands on Apache Spark, over files of any file system that Spark reads.

Usage: fogbell-spark train|predict|eval|compare|scan [ARGUMENT...] [SPARK OPTION...]

'fogbell-spark COMMAND --help' describes one.
"""

SPARK_OPTIONS = """
Spark options:
      --master URL           the cluster (default: local[*], all cores of this machine)
      --conf NAME=VALUE      any setting of Spark, such as spark.executor.memory=4g; repeatable
"""


def start(master: str | None, settings: Mapping[str, str]) -> SparkSession:
    usual = {"spark.app.name": "fogbell"}
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # Under spark-submit, all this is settled.
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        master = master or settings.get("spark.master", "local[*]")
        log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
        own_warnings = "-Xlog:disable -Xlog:all=warning:stderr"  # The JVM would print them among the results.
        usual["spark.driver.defaultJavaOptions"] = f"-Dlog4j2.configurationFile={log_settings} {own_warnings}"
        usual["spark.ui.showConsoleProgress"] = str(sys.stderr.isatty())
        usual["spark.ui.enabled"] = "false"
        if master.startswith("local"):
            usual["spark.driver.host"] = usual["spark.driver.bindAddress"] = "127.0.0.1"
    if master:
        usual["spark.master"] = master
    return SparkSession.builder.config(map={**usual, **settings}).getOrCreate()


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def main() -> int:
    parser = argparse.ArgumentParser("fogbell-spark", usage="%(prog)s COMMAND ...", add_help=False, allow_abbrev=False)
    parser.add_argument("--master")
    parser.add_argument("--conf", type=setting, action="append", default=[])
    known, argv = parser.parse_known_args()
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(USAGE + SPARK_OPTIONS, end="", file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 2
    if argv[0] == "--version":
        print("fogbell-spark", native.library().fogbell_version().decode())
        return 0
    try:
        with SparkEngine(lambda: start(known.master, dict(known.conf))) as engine:
            status = commands.run(argv, sys.stdout.fileno(), sys.stderr.fileno(), engine)
    except KeyboardInterrupt:
        return 130
    finally:
        if session := SparkSession.getActiveSession():
            session.stop()
    if status == 0 and {"-h", "--help"}.intersection(argv):
        print(SPARK_OPTIONS, end="")
    return status
