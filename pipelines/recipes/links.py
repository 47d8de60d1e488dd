"""The gold of the ready pipelines' linkers, from LitBank and GAP."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from scripts.corpora import find_splits
from spacy_mdrnn import api


def read_litbank(data: Path, split: str, covers: list[str] | None = None) -> Iterator[Doc]:
    """Gives the books of a split, with their chains.

    covers: LitBank has annotated only these of the pipeline's labels.
    """
    ids = find_splits("litbank-mentions", data)[split].ids or set()
    names = {Path(id).stem.removesuffix("_brat") for id in ids}
    chains = min(data.glob("litbank/coref/conll*"), default=data / "litbank/coref/conll")
    for doc in api.convert(chains).docs:
        if (attrs := doc.spans["mg"].attrs)["id"].partition("_brat")[0] in names:
            if covers:
                attrs["covers"] = ["MENTION", *covers]
            yield doc


def gap_rows(data: Path, split: str) -> list[dict[str, str]]:
    """Gives the rows of "development", which is for training, or of "validation"."""
    with gzip.open(data / "gap" / f"gap-{split}.tsv.gz", "rt", encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_gap(data: Path) -> list[Doc]:
    """Each passage says which of two names a pronoun is, and nothing of its other mentions."""
    return partly_annotated(map(_gap_record, gap_rows(data, "development")))


def partly_annotated(records: Iterable[dict[str, Any]]) -> list[Doc]:
    """Gives Docs that say nothing of the mentions beside their records' own."""
    docs = api.convert(list(records)).docs
    for doc in docs:
        doc.spans["mg_unknown"] = [doc[:]]
    return docs


def _gap_record(row: dict[str, str]) -> dict[str, Any]:
    text = row["Text"]
    mentions = [(int(row["Pronoun-offset"]), row["Pronoun"], "pronoun")]
    for column in "AB":
        name, starts = row[column], {int(row[f"{column}-offset"])}
        if row["A"] not in row["B"] and row["B"] not in row["A"]:
            # The same name elsewhere in so short a passage is the same person.
            pattern = rf"(?<![A-Z]\w\w )\b{re.escape(name)}\b(?! [A-Z])"
            starts.update(place.start() for place in re.finditer(pattern, text))
        chain = "pronoun" if row[f"{column}-coref"] == "TRUE" else column
        mentions += [(start, name, chain) for start in sorted(starts)]
    spans = [
        {"start": start, "end": start + len(words), "label": "PER", "chain": chain}
        for start, words, chain in mentions
    ]
    return {"id": row["ID"], "text": text, "spans": spans}
