"""The columns of a Parquet file, as arrays. A column of lists, such as embeddings, has a row for each list."""

import math
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from acceptance.criteria.array_files import BLOCK, Array, Arrays, Blocks, Damaged, Unsupported

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def columns_in(file: IO[bytes]) -> Arrays:
    try:
        table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True)
    except pa.ArrowInvalid:
        raise Damaged("is cut short or damaged: its Parquet footer is missing") from None
    # pandas stores an unnamed index as a column, which is no part of the result.
    types = {one.name: _plain(one.type) for one in table.schema_arrow if not one.name.startswith("__index_level_")}
    if len(set(table.schema_arrow.names)) != len(table.schema_arrow.names):
        raise Unsupported("has two columns of one name")
    has_lists = any(isinstance(kind, _LISTS) for kind in types.values())
    numbers = None if has_lists else (table.metadata.num_rows, sum(map(_is_number, types.values())))
    return {name: partial(_column, table, name, kind, numbers) for name, kind in types.items()}


def _plain(kind: Any) -> Any:
    if isinstance(kind, pa.BaseExtensionType):
        return kind.storage_type
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _batches(table: Any, name: str, rows: int) -> Iterator[Any]:
    for batch in table.iter_batches(rows, columns=[name], use_threads=False):
        values = batch.column(name)
        yield values.storage if isinstance(values, pa.ExtensionArray) else values.cast(_plain(values.type))


def _column(table: Any, name: str, kind: Any, numbers: tuple[int, int] | None) -> Array:
    widths, first = [], next(_batches(table, name, 1), None) if isinstance(kind, _LISTS) else None
    while isinstance(kind, _LISTS):
        widths.append(len(first[0].as_py() or ()) if first else 0)
        kind, first = kind.value_type, first and first.flatten()
    if pa.types.is_nested(kind):
        raise Unsupported(f"has records in its column {name[:100]}. Choose the other columns with `names`")
    number = _is_number(kind)

    def read() -> Blocks:
        for values in _batches(table, name, max(1, 4 * BLOCK // max(1, math.prod(widths) if number else 256))):
            for width in widths:
                if values.null_count:
                    raise Damaged(f"has a null in its column {name[:100]}")
                if not pc.all(pc.equal(pc.list_value_length(values), width)).as_py():
                    raise _ragged(name)
                values = values.flatten()
            if number and values.null_count and not pa.types.is_floating(kind):  # those become NaN, and are named
                raise Damaged(f"has a null in its column {name[:100]}")
            yield (values.cast(pa.string()) if pa.types.is_temporal(kind) else values).to_numpy(zero_copy_only=False)

    if table.metadata.num_rows and 0 in widths:
        raise Damaged(f"has a null or an empty list at the start of its column {name[:100]}")
    dtype = pa.array([], kind).to_numpy(zero_copy_only=False).dtype.name if number else "text"
    label = not number or not (widths or numbers)
    return Array((table.metadata.num_rows, *widths), dtype, read, label=label, table=numbers)


def _ragged(name: str) -> Unsupported:
    return Unsupported(f"has lists of different lengths in its column {name[:100]}. Choose the others with `names`")
