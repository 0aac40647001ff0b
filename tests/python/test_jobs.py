"""The cluster's logic, on an engine that runs every task in this process."""

import gzip
import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from conftest import job, program, sample_lines, without_times, write

from fogbell import FogbellError, commands


class PlainEngine:
    def __init__(self, split_size=20_000):
        self.split_size = split_size
        self.shares = []

    def __call__(self, request, data):
        return getattr(self, request.pop("do"))(data, **request) or ()

    def limits(self, _):
        yield 0, json.dumps({"task_memory": 1 << 30, "split_size": self.split_size}).encode()

    def list(self, _, path):
        if not os.path.exists(path):
            raise FogbellError(f"{path}: No such file or directory")
        files = sorted(filter(Path.is_file, Path(path).rglob("*"))) if os.path.isdir(path) else [Path(path)]
        listed = [{"path": str(file), "size": file.stat().st_size, "folder": file.parent.name} for file in files]
        yield 0, json.dumps(listed).encode()

    def read(self, _, path, most):
        if not os.path.exists(path):
            raise FogbellError(f"{path}: No such file or directory")
        yield 0, Path(path).read_bytes()[:most]

    def check(self, _, path):
        pass

    def write(self, data, path):
        Path(path).write_bytes(data)

    def on_bytes(self, orders, number, contents, offset=0):
        with tempfile.NamedTemporaryFile() as file:
            file.write(contents)
            file.flush()
            return [*commands.work(orders, number, offset, [file.name])]

    def run_on_files(self, orders, tasks, keep):
        replies = []
        for number, task in enumerate(tasks):
            if not task["split"]:
                replies += commands.work(orders, number, paths=task["paths"])
                continue
            with open(task["paths"][0], "rb") as file:
                while lines := file.readlines(self.split_size):
                    replies += self.on_bytes(orders, number, b"".join(lines), file.tell() - sum(map(len, lines)))
        if keep:
            self.shares = [b"".join(data for key, data in replies if key == share) for share in range(keep)]
        return () if keep else replies

    def run_on_shares(self, orders, count):
        return [reply for share in range(count) for reply in self.on_bytes(orders, share, self.shares[share])]

    def run_alone(self, orders, count):
        return [reply for number in range(count) for reply in commands.work(orders, number)]

    def fetch(self, _):
        return enumerate(self.shares)


SMALL = "--worker-memory=1"  # About 2,000 rows.


def run(*argv):
    return job(PlainEngine(), *argv)


def probabilities(model, table):
    return np.loadtxt(
        program("predict", model, table, "--probabilities").out.splitlines()[1:], delimiter=",", usecols=(1, 2, 3, 4)
    )


@pytest.fixture
def table():
    return write("t.csv", sample_lines(6000))


def odd_files():
    lines = sample_lines(3000)
    yield "plain", lines, "\n"
    yield "spreadsheet", ["\ufeffA title", "", *(line.replace(",", ";").replace(".", ",") for line in lines)], "\r\n"
    yield "repeated header", [*lines, *lines[:900]], "\n"
    yield (
        "stray word, lone class",
        [*lines[:2500], "10.0.0.1,big,1,dns,80,units", *lines[2500:], "Total,1,1,,,scan"],
        "\n",
    )
    yield (
        "line breaks in fields",
        [line.replace("mqtt", '"m\nq\nt\nt"').replace("dns", '"d\nn\ns"') for line in lines],
        "\n",
    )
    yield "a long preamble", [*["# " + "x" * 98] * 250, *lines], "\n"
    yield "short row", [*lines[:2222], "1,2", *lines[2222:], "3"], "\n"
    yield "open quote", [*lines[:2222], '1,"2', *lines[2222:]], "\n"
    yield "no label", [*lines[:2222], "10.0.0.1,1,1,dns,80,", *lines[2222:]], "\n"
    yield "too many classes", [lines[0], *(f"{line}{row}" for row, line in enumerate(lines[1:]))], "\n"
    yield "one class", [line for line in lines if line.endswith(("label", "scan"))], "\n"
    yield "no rows", lines[:1], "\n"
    yield "row numbers", [f"{row or ''},{line}" for row, line in enumerate(lines)], "\n"
    yield "not a table", ['{"a": 1}'] * 9000, "\n"


@pytest.mark.parametrize("lines, ending", [pytest.param(*case[1:], id=case[0]) for case in odd_files()])
def test_a_file_in_parts_gives_the_programs_messages_and_model(lines, ending):
    write("t.csv", lines, ending)
    one, many = program("train", "t.csv", "-r", "tree", "-o", "one"), run("train", "t.csv", "-r", "tree", "-o", "many")
    assert many.status == one.status
    assert [line for line in many.err.splitlines() if "one worker holds" not in line] == one.err.splitlines()
    assert one.status or Path("many").read_bytes() == Path("one").read_bytes()


def test_files_may_be_compressed_and_order_their_columns_differently(table):
    Path("b.csv").write_bytes(
        gzip.compress("\n".join(",".join(line.split(",")[::-1]) for line in sample_lines(3000, 1)).encode())
    )
    options = ["--binary", "--drop=rate", "--class-weights=balanced", "-r", "tree", "--seed=7", table, "b.csv"]
    assert program("train", *options, "-o", "one").status == run("train", *options, "-o", "many").status == 0
    assert Path("many").read_bytes() == Path("one").read_bytes()


@pytest.mark.parametrize(
    "argv",
    [
        ["train", "t.csv", "-o", "m", "--weight=rate"],
        ["train", "t.csv", "-o", "m", "--target=lable"],
        ["train", "t.csv", "-o", "m", "-r", "forrest"],
        ["train", "absent.csv", "-o", "m"],
        ["eval", "absent", "t.csv"],
        ["predict", "t.csv", "t.csv"],
    ],
    ids=" ".join,
)
def test_mistakes_get_the_programs_words(table, argv):
    one, many = program(*argv), run(*argv)
    assert one.status and (many.status, many.out, many.err) == (one.status, one.out, one.err)


@pytest.mark.parametrize(
    "recipe", ["log | zscore | cascade(elm(40), order=[scan, flood, rare])", "minmax | onehot | vote(elm(30), elm(20))"]
)
def test_sums_give_one_machines_model(table, recipe):
    program("train", table, "-r", recipe, "-o", "one")
    result = json.loads(run("train", table, "-r", recipe, "-o", "many", SMALL, "--voters=1", "--json").out)
    assert (result["shares"], result["voters"], result["rows"], result["unused_rows"]) == (3, 0, 6000, 0)
    assert np.abs(probabilities("one", table) - probabilities("many", table)).max() < 1e-3


@pytest.mark.parametrize(
    "recipe",
    [
        "forest(10)",
        "quantile | gainratio(3) | stack(tree, logistic, folds=2)",
        "qidi | zscore | knn",
        "bag(infogain(2) | tree, bags=2)",
        "cascade(elm(30, units=rbf))",
    ],
)
def test_other_recipes_do_as_well_on_shares(table, recipe):
    write("test.csv", sample_lines(3000, 1))
    program("train", table, "-r", recipe, "-o", "one")
    trained = run("train", table, "-r", recipe, "-o", "many", SMALL, "--report=page.html")
    assert trained.status == 0 and "unused" not in trained.err and "survey" in Path("page.html").read_text()
    one, many = (json.loads(program("eval", model, "test.csv", "--json").out) for model in ("one", "many"))
    assert many["accuracy"] > one["accuracy"] - 0.015 and many["drift"]["state"] == "steady"
    assert program("predict", "many", "test.csv", "--explain").status == 0


def test_the_model_does_not_depend_on_how_the_file_is_cut(table):
    for size in (7000, 10**9):
        assert job(PlainEngine(size), "train", table, "-r", "zscore | boost(5)", "-o", size, SMALL).status == 0
    assert Path("7000").read_bytes() == Path(str(10**9)).read_bytes()


def test_unused_rows_are_reported(table):
    done = run("train", table, "-r", "tree", "-o", "m", SMALL, "--voters=2", "--json")
    result = json.loads(done.out)
    assert abs(result["unused_rows"] - 2000) <= 4 and result["rows"] + result["unused_rows"] == 6000
    assert f"warning: {result['unused_rows']} of 6000 rows were left unused" in done.err


def test_a_vote_gets_its_own_threshold(table):
    assert run("train", table, "-r", "forest(30)", "-o", "m", SMALL, "--false-alarms=0.1").status == 0
    scores = json.loads(program("eval", "m", write("test.csv", sample_lines(6000, 1)), "--json").out)
    assert 0.05 < scores["binary"]["false_alarm_rate"] < 0.15


@pytest.mark.parametrize("options", [[], ["--probabilities", "--explain"], ["--json"]])
def test_predictions_are_the_programs(table, options):
    program("train", table, "-r", "boost(5)", "-o", "m")
    one, many = program("predict", "m", table, *options), run("predict", "m", table, *options)
    assert (many.status, many.err) == (0, one.err) and many.out.splitlines() == one.out.splitlines()


def test_scores_are_the_programs_and_only_curves_rest_on_a_sample(table):
    program("train", write("train.csv", sample_lines(600)), "-r", "boost(5)", "-o", "m")  # It has no rare class.
    one = without_times(json.loads(program("eval", "m", table, "--json").out))
    assert without_times(json.loads(run("eval", "m", table, "--json").out)) == one
    done = run("eval", "m", table, "--json", SMALL)
    sampled = without_times(json.loads(done.out))
    assert "rest on a sample" in done.err and abs(sampled["binary"]["auc"] - one["binary"]["auc"]) < 0.02
    for key in ("rows", "confusion", "log_loss", "macro_f1", "seen_in_training"):
        assert sampled[key] == one[key]


@pytest.mark.parametrize("protocol", [["--folds=3", "--repeats=2", "--group=src_ip"], ["--test=t.csv"]])
def test_a_comparison_is_the_programs(table, protocol):
    argv = ["compare", table, "-r", "tree(depth={2,5})", "-r", "elm(20)", "--json", *protocol]
    assert without_times(json.loads(run(*argv).out)) == without_times(json.loads(program(*argv).out))
    assert "raise --worker-memory" in run(*argv, SMALL).err


def test_each_sensor_is_scanned_as_the_program_would_and_a_bad_one_spoils_no_other(capture):
    for sensor in ("a", "c"):
        os.makedirs(f"archive/{sensor}")
        shutil.copy(capture, f"archive/{sensor}")
    write("archive/b/notes.txt", ["no capture"])
    write("own.conf", ["[sensor]", "home_net = 10.0.0.0/8"])
    one, many = program("scan", capture, "-c", "own.conf"), run("scan", "archive", "-c", "own.conf", "--report=r.html")
    assert many.out == f"Sensor a\n{one.out}\nSensor b\n\nSensor c\n{one.out}"
    assert many.status == 1 and program("scan", "archive/b/notes.txt").err in many.err
    assert Path("r.a.html").exists() and Path("r.c.html").exists()
    alerts = [json.loads(line) for line in run("scan", "archive/a", "--json", "--sensor=gw").out.splitlines()]
    assert alerts and {alert["host"] for alert in alerts} == {"gw"}


def test_damaged_orders_and_a_failing_engine_are_errors():
    with pytest.raises(FogbellError, match="orders are damaged"):
        list(commands.work(b"\0" * 100, 0))
    with pytest.raises(ZeroDivisionError):
        job(lambda request, data: 1 / 0, "train", "t.csv", "-o", "m")
