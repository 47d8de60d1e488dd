"""The rows of a Parquet file, as values that JSON can hold."""

import base64
import json
import math
from collections.abc import Iterator
from datetime import date, time
from importlib.util import find_spec
from typing import Any

from ..errors import InputError
from .input_file import InputFile
from .rows import Row

_ROWS_AT_ONCE = 64


def is_parquet(file: InputFile) -> bool:
    return file.suffix == ".parquet" or file.first_bytes().startswith(b"PAR1\x15")


def require_pyarrow(name: object) -> None:
    if find_spec("pyarrow") is None:
        raise InputError(
            f"{name}: Parquet needs pyarrow. Install spacy-mdrnn with the extra [parquet]."
        )


def parquet_rows(file: InputFile, *, with_class_names: bool = False) -> Iterator[Row]:
    """Gives the file's rows.

    with_class_names: Give a numbered class the name that Hugging Face has stored for it.
    """
    require_pyarrow(file)
    from pyarrow import ArrowException, parquet

    try:
        with file.open() as stream:
            table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            stored = (table.schema_arrow.metadata or {}).get(b"huggingface", b"{}")
            features = json.loads(stored).get("info", {}).get("features")
            batches = table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            rows = (_plain(row) for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                value = _named(row, features) if with_class_names else row
                yield Row(
                    value, f"{file}, row {number}", json.dumps(row, ensure_ascii=False)
                )
    except (ArrowException, json.JSONDecodeError) as error:
        raise InputError(f"{file}: not valid Parquet ({error}).") from None


def _named(value: Any, feature: Any) -> Any:
    """`feature` describes the value, as the `datasets` library does."""
    if isinstance(feature, list) and feature:
        feature = {"feature": feature[0]}
    if not isinstance(feature, dict):
        return value
    if isinstance(value, list):
        return [_named(item, feature.get("feature", feature)) for item in value]
    if isinstance(value, dict):
        fields = feature.get("feature", feature)
        return {key: _named(item, fields.get(key)) for key, item in value.items()}
    names = feature.get("names") if feature.get("_type") == "ClassLabel" else None
    return names[value] if names and value in range(len(names)) else value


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
