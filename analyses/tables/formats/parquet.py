"""Parquet. A column with a fraction or an integer beyond 64 bits is stored as text, which keeps it exact."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from branewalk.analyses.tables.cells import PagedTable, cells_of, exact_text, machine_integers
from branewalk.analyses.tables.formats.column_types import ColumnType, write_typed

_ARROW = {"int64": pa.int64(), "Int64": pa.int64(), "boolean": pa.bool_(), "float64": pa.float64()}


def write_parquet(table: PagedTable, file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    def write(pages: Iterator[pd.DataFrame], types: dict[str, ColumnType]) -> None:
        # Told nothing, pandas reads integers with a blank among them as floats.
        sample = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in types.items()})
        schema = pa.schema(
            {name: _ARROW.get(dtype, pa.string()) for name, dtype in types.items()},
            pa.Schema.from_pandas(sample, preserve_index=False).metadata,
        )
        with ParquetWriter(file, schema, compression="zstd") as writer:
            for page in pages:
                writer.write_table(
                    pa.table([_values(page, *column) for column in types.items()], schema=schema)
                )

    write_typed(table, file, lambda x: isinstance(x, float) or x < 2**63, write)


def _values(page: pd.DataFrame, name: str, dtype: ColumnType) -> Any:
    if dtype == "object":
        return pa.array([None if x is None else exact_text(x) for x in cells_of(page, name)], pa.string())
    numbers = machine_integers(page, name)
    return pa.array(cells_of(page, name) if numbers is None else numbers, _ARROW[dtype])
