"""Parquet. A column with a fraction or an integer beyond 64 bits is stored as text, which keeps it exact."""

from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from branewalk.analyses.tables.cells import PagedTable, cells_of, machine_integers

_BLANK = type(None)
_ARROW = {"int64": pa.int64(), "Int64": pa.int64(), "boolean": pa.bool_(), "float64": pa.float64()}


def write_parquet(table: PagedTable, file: BinaryIO) -> None:
    kinds: dict[str, set[type]] = {name: set() for name in table.columns}
    # A file has one schema. If a late page needs a wider one, writing starts again with it.
    while not _attempt(table, file, kinds):
        file.seek(0)
        file.truncate()


def _attempt(table: PagedTable, file: BinaryIO, kinds: dict[str, set[type]]) -> bool:
    pages = table.pages()
    first = _arrow(next(pages, pd.DataFrame()), kinds)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for page in pages:
            batch = _arrow(page, kinds)
            if not batch.schema.equals(first.schema, check_metadata=True):
                for rest in pages:
                    _arrow(rest, kinds)
                return False
            writer.write_table(batch)
    return True


def _arrow(page: pd.DataFrame, kinds: dict[str, set[type]]) -> Any:
    """The page, in types that also hold all earlier pages, whose `kinds` of value it adds to."""
    arrays, dtypes = {}, {}
    for name, seen in kinds.items():
        values = machine_integers(page, name)
        if values is None:
            values = cells_of(page, name)
            seen.update(str if type(x) is int and not -(2**63) <= x < 2**63 else type(x) for x in values)
        else:
            seen.add(int)
        dtype = dtypes[name] = _dtype(seen)
        if dtype == "object":
            values = [None if x is None else str(x) for x in values]
        arrays[name] = pa.array(values, _ARROW.get(dtype, pa.string()))
    # Told nothing, pandas reads integers with a blank among them as floats.
    sample = pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})
    return pa.table(arrays, metadata=pa.Schema.from_pandas(sample, preserve_index=False).metadata)


def _dtype(seen: set[type]) -> str:
    filled = seen - {_BLANK}
    if filled <= {int}:
        return "Int64" if _BLANK in seen else "int64"
    return "boolean" if filled == {bool} else "float64" if filled == {float} else "object"
