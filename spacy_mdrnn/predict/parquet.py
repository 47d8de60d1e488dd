"""Predictions as Parquet: a row for each record, with its spans as a list."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.util import minibatch

from ..files.rows import without_surrogates
from .shards import CHAINS_KEY

_ROWS_AT_ONCE = 10_000


def write_parquet(records: Iterable[dict[str, Any]], path: Path) -> None:
    """Reads the records twice. A field whose values are not of one plain type is JSON."""
    import pyarrow
    from pyarrow import parquet

    found: dict[str, set[type]] = defaultdict(set)
    ents_are_ours = True  # and not a field of the input
    for record in records:
        ents = record.get("ents")
        ents_are_ours &= isinstance(ents, list) and all(map(_is_span, ents))
        for key, value in record.items():
            is_huge = type(value) is int and abs(value) >= 2**63
            found[key] |= set() if value is None else {object if is_huge else type(value)}
    text, whole, real = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
    plain: list[tuple[set[type], Any]] = [
        ({str}, text),
        ({bool}, pyarrow.bool_()),
        ({int}, whole),
        ({int, float}, real),
    ]
    types = {
        key: next((type_ for allowed, type_ in plain if kinds <= allowed), None)
        for key, kinds in found.items()
    }
    span = {"start": whole, "end": whole, "text": text, "label": text}
    span |= {"score": real, "kind": text}
    span["head"] = pyarrow.struct({"start": whole, "end": whole})
    if CHAINS_KEY in found:
        span |= {"chain": whole, "link_score": real}
        chain = pyarrow.struct(
            {"chain": whole, "name": text, "label": text, "aliases": pyarrow.list_(text)}
        )
        types[CHAINS_KEY] = pyarrow.list_(chain)
    spans = pyarrow.list_(pyarrow.struct(span))
    types |= {"spans": spans} | ({"ents": spans} if found and ents_are_ours else {})
    schema = pyarrow.schema({_storable(key): type_ or text for key, type_ in types.items()})
    with parquet.ParquetWriter(path, schema) as writer:
        for batch in minibatch(records, _ROWS_AT_ONCE):
            rows = [
                {
                    key: json.dumps(value)
                    if types[key] is None and value is not None
                    else value
                    for key, value in record.items()
                }
                for record in batch
            ]
            writer.write_table(pyarrow.Table.from_pylist(_storable(rows), schema))


def _is_span(value: Any) -> bool:
    return isinstance(value, dict) and list(value)[:5] == [
        "start",
        "end",
        "text",
        "label",
        "score",
    ]


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return without_surrogates(value) if isinstance(value, str) else value
