"""The linker of a ready pipeline: its gold, from LitBank and GAP, and its training."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.tokens import Doc

from scripts.corpora import find_splits
from spacy_mdrnn.annotations.gold import gold_attrs
from spacy_mdrnn.corpus.align import Aligner
from spacy_mdrnn.corpus.document import UNTYPED_LABEL, Document, Mention
from spacy_mdrnn.corpus.loader import GoldLoader
from spacy_mdrnn.corpus.log import ConversionLog
from spacy_mdrnn.corpus.source import Source
from spacy_mdrnn.text.tokenizer import blank

_ENGLISH = partial(blank, "en")


def read_litbank(data: Path, split: str, covers: list[str] | None = None) -> Iterator[Doc]:
    """covers: The pipeline's labels that LitBank has annotated, if it has others too."""
    ids = find_splits("litbank-mentions", data)[split].ids or set()
    names = {Path(id).stem.removesuffix("_brat") for id in ids}
    chains = min(data.glob("litbank/coref/conll*"), default=data / "litbank/coref/conll")
    for doc in GoldLoader(data=chains, make_nlp=_ENGLISH).docs():
        if (attrs := gold_attrs(doc))["id"].partition("_brat")[0] in names:
            if covers:
                attrs["covers"] = [UNTYPED_LABEL, *covers]
            yield doc


def gap_rows(data: Path, split: str) -> Iterator[dict[str, str]]:
    """split: "development", which is for training, or "validation"."""
    text = Source(data / "gap" / f"gap-{split}.tsv.gz").text()
    return csv.DictReader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE)


def read_gap(data: Path) -> Iterator[Doc]:
    """Each passage says which of two names a pronoun is, and nothing of its other mentions."""
    align, nlp = Aligner(ConversionLog()), _ENGLISH()
    for row in gap_rows(data, "development"):
        text, at = row["Text"], int(row["Pronoun-offset"])
        mentions = [Mention(at, at + len(row["Pronoun"]), "PER", chain="pronoun")]
        for column in "AB":
            chain = "pronoun" if row[f"{column}-coref"] == "TRUE" else column
            # The same name elsewhere in so short a passage is the same person.
            places = re.finditer(
                rf"(?<![A-Z]\w\w )\b{re.escape(row[column])}\b(?! [A-Z])", text
            )
            starts = {int(row[f"{column}-offset"])}
            if row["A"] not in row["B"] and row["B"] not in row["A"]:
                starts.update(place.start() for place in places)
            mentions += [
                Mention(a, a + len(row[column]), "PER", chain=chain) for a in starts
            ]
        unknown = [(0, len(text))]
        yield align(
            Document(id=row["ID"], text=text, mentions=mentions, unknown=unknown), nlp
        )
