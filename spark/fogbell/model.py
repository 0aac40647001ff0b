"""A fitted recipe: the same model files that the fogbell program and its sensors read."""

import ctypes
import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fogbell import native
from fogbell.table import Table

if TYPE_CHECKING:
    import pandas as pd


class Model:
    """Get one from `load`, `from_bytes`, a fitted Classifier or a Spark job.  Threads may share it."""

    def __init__(self, handle: int) -> None:
        library = native.library()
        self._handle = handle
        native.free_with(self, "model", handle)
        count = library.fogbell_model_n_classes(handle)
        self.classes: list[str] = [library.fogbell_model_class(handle, k).decode() for k in range(count)]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        return cls(native.call("model_load", os.fsencode(path)))

    @classmethod
    def from_bytes(cls, contents: bytes) -> "Model":
        return cls(native.call("model_from_bytes", contents, len(contents)))

    def save(self, path: str | os.PathLike[str]) -> None:
        native.call("model_save", self._handle, os.fsencode(path))

    def to_bytes(self) -> bytes:
        size = ctypes.c_size_t()
        return native.take(native.call("model_to_bytes", self._handle, size), size.value)

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)

    def describe(self) -> dict[str, Any]:
        """Its recipe, features, classes and size, as `fogbell inspect --json` gives them."""
        description: dict[str, Any] = json.loads(native.take(native.call("model_describe", self._handle)))
        return description

    def score(self, table: Table, threads: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Each row's place in `classes`, and its probability for each."""
        decided = np.empty(table.n_rows, np.uint8)
        probabilities = np.empty((table.n_rows, len(self.classes)), np.float32)
        native.call(
            "predict", self._handle, table.handle, decided.ctypes.data, probabilities.ctypes.data, threads=threads
        )
        return decided, probabilities

    def predict(self, frame: "pd.DataFrame", probabilities: bool = False) -> "pd.DataFrame":
        """What `fogbell predict` prints, with the index of `frame`.  Columns are found by name."""
        import pandas as pd

        decided, each = self.score(Table.from_frame(frame))
        result = pd.DataFrame(each, frame.index, self.classes) if probabilities else pd.DataFrame(index=frame.index)
        result.insert(0, "class", np.array(self.classes, object)[decided], allow_duplicates=True)
        return result
