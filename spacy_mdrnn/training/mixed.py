"""The reader of a student: a stream of model-labelled files, with gold between them."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..corpus.docbin import list_docbins
from ..errors import InputError
from .reader import Corpus, build_corpus

Reader = Callable[[Language], Iterable[Example]]


def build_mixed_corpus(
    gold: Reader, silver: Path, sentences: int, gold_share: float
) -> Reader:
    if not 0 <= gold_share < 1:
        raise InputError(f"gold_share must be at least 0 and under 1, not {gold_share}.")
    return _Mixed(gold, Path(silver), sentences, gold_share)


@dataclass
class _Mixed:
    gold: Reader
    silver: Path
    sentences: int
    gold_share: float

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """Gives one epoch: each silver file once, and all the gold once at least."""
        # Read anew each time, because the tokenizer may have learned cuts in between.
        examples = list(self.gold(nlp))
        files = list_docbins(self.silver)
        random.shuffle(files)
        least = sum(map(len, examples)) / len(files)
        gold, owed = _for_ever(examples), 0.0
        for file in files:
            words = 0
            for example in self._silver_reader(file)(nlp):
                words += len(example)
                yield example
            owed += max(least, words * self.gold_share / (1 - self.gold_share))
            while owed > 0 and (from_gold := next(gold, None)) is not None:
                owed -= len(from_gold)
                yield from_gold

    def _silver_reader(self, file: Path) -> Reader:
        """The student reads the same tokens in the silver as in the gold."""
        if isinstance(self.gold, Corpus) and self.gold.raw:
            return replace(
                self.gold, path=file, sentences=self.sentences, limit=0, augmenter=None
            )
        return build_corpus(file, self.sentences, raw=False)


def _for_ever(examples: list[Example]) -> Iterator[Example]:
    while any(map(len, examples)):
        yield from random.sample(examples, len(examples))
