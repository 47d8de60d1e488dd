"""The rows of a Parquet file, as values that JSON can hold."""

import base64
import math
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from ..corpus.document import InputError
from ..corpus.source import Source

_ROWS_AT_ONCE = 64


def parquet_rows(source: Source, text_key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise ImportError(
            f"{source}: Parquet needs pyarrow. Install spacy-mdrnn with the extra [parquet]."
        ) from None
    try:
        with source.open() as stream:
            table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            if text_key not in (names := table.schema_arrow.names):
                raise InputError(
                    f"{source}: has no column {text_key!r}. Name one with --text-key: "
                    f"{', '.join(names)}."
                )
            batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"{source}, row {number}", _plain(row)
    except ArrowException as error:
        raise InputError(f"{source}: not valid Parquet ({error}).") from None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, date | time):
        return value.isoformat()
    return value if isinstance(value, str | int | None) else str(value)
