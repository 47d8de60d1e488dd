"""The plain text from which en_mg_web learns: many genres, and many names."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from spacy.util import minibatch
from spacy.vocab import Vocab

from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.files.writing import write_json_lines
from spacy_mdrnn.predict.inputs import Record, find_inputs, read_records
from spacy_mdrnn.text.passages import cut_text

# Of a document from these files, so many passages are taken. Its opening has the most new
# names, and more documents are worth more than longer ones. Other files are taken whole.
_OPENING_PASSAGES = {"wikipedia": 2, "oanc": 1, "speech": 8}
# MASC has texts from these newspapers, whose terms do not allow a model to be shipped.
_RESTRICTED = ("wsj", "nyt")
_TWEETS_IN_A_TEXT = 12


def write_text(data: Path, gold: Path, output: Path) -> None:
    texts = chain(_modern(data / "modern"), _of_the_gold(gold / "train"))
    write_json_lines(output, ({"text": text} for text in texts))


def _modern(folder: Path) -> Iterator[str]:
    for file in sorted(folder.glob("*.jsonl.gz")):
        most = _OPENING_PASSAGES.get(file.name.partition(".")[0])
        for record in read_records(find_inputs(file, "utf-8", []), "text"):
            assert isinstance(record, Record), record
            name = record.fields["id"].lower()
            if not (file.name.startswith("masc") and any(p in name for p in _RESTRICTED)):
                text = record.document.text
                yield from [text[start:end] for start, end in cut_text(text)][:most]


def _of_the_gold(folder: Path) -> Iterator[str]:
    """The teacher adds whole mentions to the corpora of names, and bare names to GUM."""
    for corpus in ("gum", "ewt"):
        yield from (doc.text for doc in read_converted(folder / f"{corpus}.spacy", Vocab()))
    tweets = read_converted(folder / "tweets.spacy", Vocab())
    for batch in minibatch(tweets, _TWEETS_IN_A_TEXT):
        yield "\n\n".join(doc.text for doc in batch)
