"""The gold of en_mg_web: whole mentions from GUM, and bare names from EWT and from tweets."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from scripts.corpora import find_splits
from spacy_mdrnn.annotations.gold import gold_attrs
from spacy_mdrnn.corpus.docbin import read_converted, write_docbin
from spacy_mdrnn.corpus.document import Document, TokenText
from spacy_mdrnn.corpus.labels import LabelRules
from spacy_mdrnn.corpus.loader import GoldLoader
from spacy_mdrnn.text.tokenizer import blank

from .readings import Reading, read_docs

NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")
READINGS = "readings"  # the folder beside the splits
NAME_LABELS = ["PER", "ORG", "LOC"]
_GUM_LABELS = {"person": "PER", "organization": "ORG", "place": "LOC"} | {
    label: label.upper()
    for label in ("event", "time", "object", "substance", "animal", "plant", "abstract")
}
_ENGLISH = partial(blank, "en")


def write_gold(data: Path, output: Path, corpus: str = "gum") -> None:
    """A folder for each split. Only the test set keeps GUM's non-commercial genres."""
    for split, (source, ids) in find_splits(corpus, data).items():
        rules = LabelRules(rename=[f"{old}={new}" for old, new in _GUM_LABELS.items()])
        gum = [
            doc
            for doc in GoldLoader(
                data=source, ids=ids, labels=rules, make_nlp=_ENGLISH
            ).docs()
            if split == "test" or gold_attrs(doc)["domain"] not in NON_COMMERCIAL
        ]
        write_docbin(output / split / "gum.spacy", gum)
        write_docbin(output / split / "ewt.spacy", read_ewt(data, split))
        write_docbin(output / split / "tweets.spacy", read_tweets(data, split))


def read_gold(
    folder: Path, vocab: Vocab, processes: int = 1
) -> Iterator[tuple[Doc, Reading]]:
    """Each Doc of a split with its reading, which is made the first time."""
    for corpus in ("gum", "ewt", "tweets"):
        docs = list(read_converted(folder / f"{corpus}.spacy", vocab))
        for reading in read_docs(docs, folder.parent / READINGS, processes):
            yield docs[int(reading.id)], reading


def read_ewt(data: Path, split: str, sentences: int = 0) -> Iterator[Doc]:
    """With `sentences`, each document is cut into pieces of that many."""
    return GoldLoader(
        data=data / "ewt" / f"en_ewt-ud-{split}.iob2.gz",
        labels=LabelRules(keep=NAME_LABELS),
        sentences=sentences,
        bare_names=True,
        make_nlp=_ENGLISH,
    ).docs()


def read_tweets(data: Path, split: str) -> Iterator[Doc]:
    path = data / "btc" / f"btc.{split}"
    return _Tweets(data=path, sentences=1, bare_names=True, make_nlp=_ENGLISH).docs()


class _Tweets(GoldLoader):
    def _reshaped(self, items: Iterator[Any]) -> Iterator[Any]:
        return ((s, _with_whole_handles(tweet)) for s, tweet in super()._reshaped(items))


def _with_whole_handles(tweet: Document) -> Document:
    """The corpus parts "@" from its handle, and takes each for a name. Real tweets do not."""
    assert tweet.tokens is not None and tweet.mentions is not None
    words: list[str] = []
    word_starting, word_ending = {}, {}
    for start, end in tweet.tokens:
        if words and words[-1] == "@" and tweet.text[start].isalnum():
            words[-1] += tweet.text[start:end]
        else:
            words.append(tweet.text[start:end])
        word_starting[start], word_ending[end] = len(words) - 1, len(words)
    joined = TokenText()
    joined.add_sentence(words)
    labels = {
        (word_starting[mention.start], word_ending[mention.end]): mention.label
        for mention in tweet.mentions
    }
    joined.mentions = [joined.mention(*extent, label) for extent, label in labels.items()]
    return replace(joined.document(tweet.id), domain="tweets", bare_names=True)
