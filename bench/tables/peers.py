"""The peers' models.  Each has fit() and predict()."""

from collections.abc import Callable
from typing import Any

import daal4py
import numpy as np
from lightgbm import LGBMClassifier
from sets import THREADS, Data
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier, StackingClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier


def signed_log(x: Any) -> Any:
    return np.sign(x) * np.log1p(np.abs(x))


def scaler() -> Any:
    return make_pipeline(FunctionTransformer(signed_log), StandardScaler())


def dense(data: Data, model: Any) -> Any:
    """The input that fogbell gives its own dense learners."""
    flags = OneHotEncoder(max_categories=32, handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    return make_pipeline(ColumnTransformer([("flags", flags, data.categories)], remainder=scaler()), model)


def forest() -> Any:
    return RandomForestClassifier(n_jobs=THREADS, random_state=1)


def mlp() -> Any:
    return MLPClassifier(early_stopping=True, learning_rate_init=0.005, n_iter_no_change=5, random_state=1)


def information(x: Any, y: Any) -> Any:
    """On 64 quantile bins, which is far faster than the default estimator."""
    binned = [np.searchsorted(np.unique(np.quantile(column, np.linspace(0, 1, 65))), column) for column in x.T]
    return mutual_info_classif(np.column_stack(binned), y, discrete_features=True)


def fogstack() -> Any:
    members = [("forest", forest()), ("mlp", make_pipeline(scaler(), mlp()))]
    meta = DecisionTreeClassifier(max_depth=8, min_samples_leaf=20, random_state=1)
    return make_pipeline(SelectKBest(information, k=25), StackingClassifier(members, meta))


class OneDalForest:
    """Through oneDAL's own interface, with its histogram method."""

    def __init__(self) -> None:
        self.model: Any = None
        self.n_classes = 0

    def fit(self, x: Any, y: Any) -> None:
        self.n_classes = int(y.max()) + 1
        training = daal4py.decision_forest_classification_training(
            self.n_classes, fptype="float", method="hist", nTrees=100, minObservationsInLeafNode=1, minBinSize=1
        )
        self.model = training.compute(x, y.astype(np.float32).reshape(-1, 1)).model

    def predict(self, x: Any) -> Any:
        prediction = daal4py.decision_forest_classification_prediction(self.n_classes, fptype="float")
        return prediction.compute(x, self.model).prediction.ravel().astype(int)


class NumpySalma:
    """One hidden layer shared by all levels, as in fogbell.  Classes are in alphabetical order."""

    BENIGN = 1
    LEVELS = (3, 0, 2, 4, 1)
    BLOCK = 4096

    def __init__(self, data: Data) -> None:
        six = ["duration", "protocol_type", "src_bytes", "dst_bytes", "count", "srv_count"]
        self.columns = [data.names.index(name) for name in six]
        self.scaler = scaler()
        self.units = np.random.default_rng(1).uniform(-1, 1, (len(six) + 1, 2000)).astype(np.float32)
        self.outputs: Any = None

    def hidden(self, x: Any) -> Any:
        return 1 / (1 + np.exp(-(x @ self.units[:-1] + self.units[-1])))

    def fit(self, x: Any, y: Any) -> None:
        x = self.scaler.fit_transform(x[:, self.columns])
        gram, targets = np.eye(2000) / 64, np.zeros((2000, 5))
        for first in range(0, len(x), self.BLOCK):
            h = self.hidden(x[first : first + self.BLOCK]).astype(np.float64)
            gram += h.T @ h
            targets += h.T @ (2 * np.eye(5)[y[first : first + self.BLOCK]] - 1)
        self.outputs = np.linalg.solve(gram, targets).astype(np.float32)

    def predict(self, x: Any) -> Any:
        x = self.scaler.transform(x[:, self.columns])
        scores = np.vstack([self.hidden(x[i : i + self.BLOCK]) @ self.outputs for i in range(0, len(x), self.BLOCK)])
        decided = np.where(np.arange(5) == self.BENIGN, -np.inf, scores).argmax(axis=1)
        for level in reversed(self.LEVELS):
            decided[scores[:, level] > 0] = level
        return decided


def predictor(model: Any) -> Any:
    """oneDAL's compiled form is the fastest way to run either booster's model."""
    return (daal4py.mb.convert_model(model) if isinstance(model, XGBClassifier | LGBMClassifier) else model).predict


TREES: dict[str, Callable[[], Any]] = {
    "XGBoost": lambda: XGBClassifier(n_estimators=100, max_depth=6, n_jobs=THREADS),
    "LightGBM": lambda: LGBMClassifier(reg_lambda=1, min_child_weight=1, n_jobs=THREADS, verbose=-1),
    "oneDAL forest": OneDalForest,
    "scikit-learn forest": forest,
}

# By the recipe that each stands beside.
COUNTERPARTS: dict[str, Callable[[Data], Any]] = {
    "logistic": lambda data: dense(data, LogisticRegression(max_iter=1000)),
    "svm": lambda data: dense(data, LinearSVC(dual=False)),
    "tree": lambda _: DecisionTreeClassifier(random_state=1),
    "knn": lambda data: dense(data, KNeighborsClassifier(n_jobs=THREADS)),
    "mlp": lambda data: dense(data, mlp()),
    "adaboost(tree)": lambda _: AdaBoostClassifier(DecisionTreeClassifier(), n_estimators=50, random_state=1),
    "bag(forest)": lambda _: BaggingClassifier(forest(), n_estimators=10, random_state=1),
    "fogstack": lambda _: fogstack(),
    "salma": NumpySalma,
}
