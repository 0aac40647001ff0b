"""The classifier, models and flows, with neither Spark nor Arrow."""

import io
import json
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import program, sample_lines, write
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import fogbell
from fogbell import commands

pytestmark = pytest.mark.filterwarnings("ignore::fogbell.FogbellWarning")


@pytest.fixture
def data():
    frame = pd.read_csv(write("t.csv", sample_lines(3000)))
    return frame.drop(columns="label"), frame["label"]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    relative = {"check_sample_weight_equivalence_on_dense_data": "weights are scaled to a mean of 1"}
    check_estimator(fogbell.Classifier("boost(30)", n_jobs=1), expected_failed_checks=relative)


def test_a_frame_with_text_and_gaps_gives_the_programs_model(data):
    with pytest.warns(fogbell.FogbellWarning, match=r"left out.*: src_ip \(address\)"):
        classifier = fogbell.Classifier("boost(10)").fit(*data)
    program("train", "t.csv", "-r", "boost(10)", "-o", "m")
    assert classifier.model_.to_bytes() == Path("m").read_bytes()
    printed = pd.read_csv(io.StringIO(program("predict", "m", "t.csv", "--probabilities").out))
    assert list(classifier.predict(data[0])) == list(printed["class"])
    np.testing.assert_allclose(classifier.predict_proba(data[0]), printed[classifier.classes_], atol=1e-6)
    by_name = fogbell.Model.load("m").predict(data[0].iloc[:, ::-1], probabilities=True)
    pd.testing.assert_frame_equal(by_name, printed, check_dtype=False, atol=1e-6)


def test_every_kind_of_column_and_label(data):
    X, y = data
    expected = fogbell.Classifier("tree").fit(X, y).predict(X)
    for changed in (X.convert_dtypes(), X.astype(object), X.astype({"service": "category"}), X.to_numpy()):
        assert list(fogbell.Classifier("tree").fit(changed, y).predict(changed)) == list(expected)
    assert fogbell.Classifier("tree").fit(X, y != "benign").predict(X).dtype == bool
    with pytest.raises(ValueError, match="differ in more than case"):
        fogbell.Classifier("tree").fit(X[:2], ["dos", "DoS"])
    with pytest.raises(fogbell.FogbellError, match="did you mean 'forest'"):
        fogbell.Classifier("forrest").fit(X, y)


def test_booleans_are_the_same_as_ones_and_zeros(data):
    X, y = pd.get_dummies(data[0][["service"]]), data[1] == "scan"
    for fitted in (X, X.astype(int)):
        classifier = fogbell.Classifier("tree").fit(fitted, y)
        expected = classifier.predict(fitted)
        assert expected.any()
        for given in (X, X.astype(float), X.astype("boolean")):
            assert list(classifier.predict(given)) == list(expected)


def test_a_length_of_time_is_its_seconds(data):
    X, y = data[0][["rate"]].round(2), data[1]
    times = X.assign(rate=pd.to_timedelta(X["rate"], unit="s"))
    assert model_bytes((times, y)) == model_bytes((X, y))


def test_labels_come_back_as_they_were_given(data):
    X, is_attack = data[0][["size", "rate"]].set_axis([7, 8], axis=1), data[1] != "benign"
    for y in (is_attack.astype("Int64"), is_attack.astype("boolean"), is_attack.map({True: "a\x01", False: "b"})):
        classifier = fogbell.Classifier("tree(2)", drop=[8], use=None).fit(X, y)
        assert [(type(label), label) for label in classifier.classes_.tolist()] == [
            (type(label), label) for label in sorted(set(y.tolist()))
        ]
    classifier = fogbell.Classifier("boost(5)", benign=0, false_alarms=0.1).fit(X, is_attack * 1.0)
    assert np.abs(classifier.predict_proba(X).sum(axis=1) - 1).max() < 1e-12
    assert classifier.model_.predict(X)["class"].astype(float).tolist() == classifier.predict(X).tolist()


def test_a_list_repeats_its_option():
    assert commands.flags({"model": ["a", "b"], "json": True, "seed": None}) == ["--model=a", "--model=b", "--json"]


def test_a_known_datasets_labels_stay_the_users():
    X = pd.DataFrame({"protocol_type": ["tcp", "udp"] * 9, "srv_count": 1, "dst_host_srv_rerror_rate": 0})
    y = ["neptune.", "normal."] * 9
    assert list(fogbell.Classifier("tree").fit(X, y).predict(X)) == y


def test_pipelines_searches_and_pickles(data):
    X, y = data[0][["size", "rate"]], data[1]
    pipeline = make_pipeline(SimpleImputer(), fogbell.Classifier("tree", class_weight={"rare": 5}))
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.7
    search = GridSearchCV(clone(pipeline), {"classifier__recipe": ["tree(1)", "tree(5)"]}, cv=2).fit(X, y)
    assert search.best_params_ == {"classifier__recipe": "tree(5)"}
    assert list(pickle.loads(pickle.dumps(search)).predict(X)) == list(search.predict(X))


def model_bytes(data):
    return fogbell.Classifier("forest(6)", n_jobs=2).fit(*data).model_.to_bytes()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_children_fit_the_same_model(data):
    expected = model_bytes(data)
    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(model_bytes, [data] * 3)) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(model_bytes, [data]).get(120) == expected


def test_flows_and_incidents_are_the_programs(capture, capfd):
    frame = fogbell.flows(capture)
    assert (
        frame["pkts_toserver"].sum()
        == pd.read_csv(io.StringIO(program("flows", capture).out), low_memory=False)["pkts_toserver"].sum()
    )
    assert (frame["end"] >= frame["start"]).all() and frame["start"].dt.year.min() > 2000
    assert fogbell.scan(capture) == [json.loads(line) for line in program("scan", capture, "--json").out.splitlines()]
    Path("cut.pcap").write_bytes(capture.read_bytes()[:100_001])
    with pytest.warns(fogbell.FogbellWarning, match="cut short"):
        assert "scope" in fogbell.flows("cut.pcap", activity=True)
    with pytest.raises(fogbell.FogbellError, match=r"absent\.pcap: No such file"):
        fogbell.flows("absent.pcap")
    assert capfd.readouterr() == ("", "")


def test_it_needs_no_spark_and_survives_a_lack_of_memory(capture):
    script = f"""
import resource, sys
class Absent:
    def find_spec(name, *_):
        if name in ("pyspark", "pyarrow", "py4j"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
import fogbell
frame = fogbell.flows({str(capture)!r})[:300]
resource.setrlimit(resource.RLIMIT_AS, (int(open("/proc/self/statm").read().split()[0]) * 4096 + (1500 << 20),) * 2)
try:
    fogbell.Classifier("elm(16384)", n_jobs=1).fit(frame, frame.index % 2)
except MemoryError:
    print(fogbell.Classifier("tree").fit(frame, frame["proto"]).score(frame, frame["proto"]))
"""
    assert (
        subprocess.run([sys.executable, "-Wignore", "-c", script], stdout=subprocess.PIPE, text=True).stdout == "1.0\n"
    )
