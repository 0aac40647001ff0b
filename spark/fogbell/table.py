"""Hands the columns of a data frame or an Arrow batch to the library."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogbell import native

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Table:
    def __init__(self, n_rows: int) -> None:
        self.n_rows = n_rows
        self.handle: int = native.call("table_new", n_rows)
        native.free_with(self, "table", self.handle)

    def _column(self, name: str, values: ArrayLike, dtype: type) -> NDArray[Any]:
        column: NDArray[Any] = np.ascontiguousarray(values, dtype)
        if column.shape != (self.n_rows,):
            raise native.FogbellError(f"column '{name}' has the shape {column.shape}, but there are {self.n_rows} rows")
        return column

    def add_numbers(self, name: str, values: ArrayLike) -> None:
        column = self._column(name, values, np.float64)
        native.call("table_add_numbers", self.handle, native.encode(name), column.ctypes.data)

    def add_texts(self, name: str, texts: Sequence[object], codes: ArrayLike) -> None:
        """Row i holds texts[codes[i]], and a negative code is missing."""
        column = self._column(name, codes, np.int32)
        native.call(
            "table_add_texts", self.handle, native.encode(name), native.texts(texts), len(texts), column.ctypes.data
        )

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", names: Sequence[str] | None = None) -> "Table":
        table = cls(len(frame))
        for name, (_, column) in zip(names or map(str, frame.columns), frame.items(), strict=True):
            if column.dtype.kind in "iuf":
                table.add_numbers(name, column.to_numpy(np.float64, na_value=np.nan))
            elif column.dtype.kind == "m":
                table.add_numbers(name, column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
            else:
                codes, values = column.factorize()
                table.add_texts(name, list(values), codes)
        return table

    @classmethod
    def from_array(cls, array: NDArray[Any], names: Sequence[str]) -> "Table":
        table = cls(len(array))
        for name, column in zip(names, np.asfortranarray(array).T, strict=True):
            table.add_numbers(name, column)
        return table

    @classmethod
    def from_arrow(cls, batch: "pa.RecordBatch", names: Sequence[str]) -> "Table":
        import pyarrow as pa

        table = cls(batch.num_rows)
        for name, column in zip(names, batch.columns, strict=True):
            kind = column.type
            if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
                table.add_numbers(name, column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
            elif pa.types.is_duration(kind):
                table.add_numbers(name, column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
            elif pa.types.is_nested(kind):
                raise native.FogbellError(f"column '{name}' holds {kind}, where a number or a text belongs")
            else:
                coded = (column if pa.types.is_binary(kind) else column.cast(pa.string())).dictionary_encode()
                table.add_texts(name, coded.dictionary.to_pylist(), coded.indices.fill_null(-1).to_numpy())
        return table
