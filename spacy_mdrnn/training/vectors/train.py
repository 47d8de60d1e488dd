"""Training CBOW, skip-gram and C-CONCAT vectors."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...progress import progress
from .table import WordVectors

_PADDING = "\0"  # gensim's word for the places beyond a sentence's ends
_LONGEST_SENTENCE = 10_000  # gensim ignores the words after so many


class Method(str, Enum):
    CBOW = "cbow"
    SKIP_GRAM = "skip-gram"
    C_CONCAT = "c-concat"


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: Method
    width: int
    window: int
    epochs: int
    min_count: int
    subsample: float
    negatives: int
    workers: int
    seed: int


def train(
    sentences: Iterable[list[str]], settings: Settings, *, source: str
) -> WordVectors:
    """`sentences` is read once, into a temporary file that every epoch then streams."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "words.txt")
        count = total = 0
        with path.open("w", encoding="utf-8") as stream:
            for words in progress(sentences, "Tokenising", "sentences"):
                for start in range(0, len(words), _LONGEST_SENTENCE):
                    print(*words[start : start + _LONGEST_SENTENCE], sep="\t", file=stream)
                count, total = count + 1, total + len(words)
        model = _new_model(settings)
        model.build_vocab(_Corpus(path, settings.method, "Counting", count))
        if len(model.wv.key_to_index.keys() - {_PADDING}) < 2:
            raise InputError(
                f"{source}: of its {total:,} words, fewer than two occur at least "
                f"{settings.min_count} times. Give more text, or lower --min-count."
            )
        corpus = _Corpus(path, settings.method, "Training an epoch", count)
        model.train(corpus, total_examples=model.corpus_count, epochs=model.epochs)
    words = [word for word in model.wv.index_to_key if word != _PADDING]
    return WordVectors(words, model.wv[words])


def _new_model(settings: Settings) -> Any:
    from gensim.models import Doc2Vec, Word2Vec

    shared = {
        "vector_size": settings.width,
        "window": settings.window,
        "epochs": settings.epochs,
        "min_count": settings.min_count,
        "sample": settings.subsample,
        "negative": settings.negatives,
        "workers": settings.workers,
        "seed": settings.seed,
    }
    if settings.method == Method.C_CONCAT:
        # Without document tags, this is CBOW over the concatenated context.
        return Doc2Vec(dm=1, dm_concat=1, dm_tag_count=0, **shared)
    return Word2Vec(sg=int(settings.method == Method.SKIP_GRAM), **shared)


@dataclass(frozen=True)
class _Corpus:
    path: Path
    method: Method
    stage: str
    sentences: int

    def __iter__(self) -> Iterator[Any]:
        from gensim.models.doc2vec import TaggedDocument

        with self.path.open(encoding="utf-8") as stream:
            for line in progress(stream, self.stage, "sentences", total=self.sentences):
                words = line[:-1].split("\t")
                yield TaggedDocument(words, []) if self.method == Method.C_CONCAT else words
