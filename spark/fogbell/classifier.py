"""Any recipe as a scikit-learn classifier."""

import numbers
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fogbell import native
from fogbell.model import Model
from fogbell.table import Table


def _as_when_fitted(column: "pd.Series[Any]", kind: str) -> "pd.Series[Any]":
    """True and False are text to the library, but in Python they are the same as 1 and 0."""
    if kind == "b" and column.dtype.kind in "iufO":
        return column.map({0: False, 1: True})
    return column.astype("Float64") if kind in "iuf" and column.dtype.kind == "b" else column


def _labels_of(y: Any) -> NDArray[Any]:
    if isinstance(y, pd.Series) and not y.hasnans:  # scikit-learn would make floats of nullable integers and booleans.
        y = y.to_numpy(getattr(y.dtype, "numpy_dtype", None))
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    return labels


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `recipe`, such as "default", "sem" or "zscore | forest(trees=200)".

    X is a data frame or an array, and may hold text and missing values.  As in `fogbell train`, columns of addresses,
    times and row numbers are left out with a warning, unless `use` names them.  `false_alarms` is the share of
    held-out `benign` rows to flag.  After `fit`, `model_` is a Model, which can be saved for a sensor.
    """

    def __init__(
        self,
        recipe: str = "default",
        *,
        drop: Sequence[object] | None = (),
        use: Sequence[object] | None = (),
        benign: object = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        false_alarms: float = 0,
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.drop = drop
        self.use = use
        self.benign = benign
        self.class_weight = class_weight
        self.false_alarms = false_alarms
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _threads(self) -> int:
        jobs = self.n_jobs or 0
        return jobs if jobs >= 0 else max(len(os.sched_getaffinity(0)) + 1 + jobs, 1)

    def _table(self, X: Any, reset: bool) -> Table:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        frame = pd.DataFrame(X, copy=False)
        kinds = [dtype.kind for dtype in frame.dtypes]
        if reset:
            self._columns = [str(name) if isinstance(X, pd.DataFrame) else f"x{name}" for name in frame.columns]
            self._kinds = kinds
        if "b" in kinds + self._kinds and kinds != self._kinds:
            frame = pd.concat([_as_when_fitted(frame.iloc[:, c], kind) for c, kind in enumerate(self._kinds)], axis=1)
        elif isinstance(X, np.ndarray) and X.dtype.kind in "iuf":
            return Table.from_array(X, self._columns)
        return Table.from_frame(frame, self._columns)

    def _spare_name(self, name: str) -> str:
        return self._spare_name(f"{name}_") if name in map(str.strip, self._columns) else name

    def _options(self, target: str, weight: str | None, benign: object) -> native.Options:
        def listed(names: Sequence[object] | None) -> bytes | None:
            return (
                None if names is None else native.encode(names if isinstance(names, str) else ",".join(map(str, names)))
            )

        is_seed = isinstance(self.random_state, numbers.Integral)
        return native.Options(
            target=native.encode(target),
            drop=listed(self.drop),
            use=listed(self.use),
            weight=native.encode(weight) if weight else None,
            benign=None if benign is None else native.encode(benign),
            false_alarms=self.false_alarms,
            seed=self.random_state if is_seed else check_random_state(self.random_state).randint(2**31),
            has_seed=True,
            plain_labels=True,
        )

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "Classifier":
        table = self._table(X, reset=True)
        given_name = getattr(y, "name", None)
        target = self._spare_name(given_name.strip() if isinstance(given_name, str) and given_name else "label")
        labels = _labels_of(y)
        check_consistent_length(X, labels)
        codes, classes = pd.factorize(labels, sort=True)
        if (codes < 0).any():
            raise native.FogbellError(f"y contains NaN: row {int(np.argmin(codes)) + 1} has no label")
        check_classification_targets(labels)
        names = [re.sub(r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]+", " ", str(label)).strip() for label in classes]
        folded = {unicodedata.normalize("NFKC", name).casefold() for name in names}
        if len(classes) == 1 or not all(names) or len(folded) < len(names):
            raise native.FogbellError(
                f"y needs more than one class, and labels that differ in more than case and blanks, not {names[:10]}"
            )
        table.add_texts(target, names, codes)

        weight = None
        if sample_weight is not None or self.class_weight is not None:
            weights = compute_sample_weight(self.class_weight, labels)
            if sample_weight is not None:
                given = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
                if given.shape != weights.shape or not given.any():
                    raise native.FogbellError("sample_weight needs a weight for each row, and not all of them zero")
                weights = weights * given
            table.add_numbers(weight := self._spare_name(f"{target} weight"), weights)

        options = self._options(target, weight, dict(zip(classes, names, strict=True)).get(self.benign, self.benign))
        recipe = native.encode(self.recipe)
        self.model_ = Model(native.call("fit", table.handle, recipe, options, threads=self._threads()))
        self.classes_ = np.asarray(classes)
        self._places = np.array([names.index(name) for name in self.model_.classes])
        return self

    def _score(self, X: Any) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        check_is_fitted(self, "model_")
        return self.model_.score(self._table(X, reset=False), self._threads())

    def predict(self, X: Any) -> NDArray[Any]:
        decided, _ = self._score(X)
        predicted: NDArray[Any] = self.classes_[self._places[decided]]
        return predicted

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        _, each = self._score(X)
        probabilities = np.zeros((len(each), len(self.classes_)))
        probabilities[:, self._places] = each
        probabilities /= probabilities.sum(axis=1, keepdims=True)  # They add up to 1 only as float32.
        return probabilities
