"""The recurrent paper's binary features: capitalisation, gazetteers, triggers and cache."""

import random
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..spans.records import Labelled, Scored
from .word_lists import ListBuilder, Matcher, Paths, read_lists

_CASINGS = 5
_PLACES = 3  # a word begins, continues or ends a gazetteer's entry


@dataclass
class History:
    """What a segment knows of its document."""

    # Set in training, which hides from a document the entries that only it contributed.
    document: str | None = None
    # The cache: the label that each word last had, counted from 1; 0 for none.
    labels: dict[str, int] = field(default_factory=dict)

    def remember(
        self,
        words: list[str],
        spans: Iterable[Labelled | Scored],
        unknown: Iterable[tuple[int, int]] = (),
    ) -> None:
        """Note each word's label. Where spans share a word, the last counts."""
        labels = dict.fromkeys(range(len(words)), 0)
        for start, end in unknown:
            for index in range(start, end):
                labels.pop(index, None)
        for span in spans:
            labels.update(dict.fromkeys(range(span.start, span.end), span.label + 1))
        self.labels.update((words[index], labels[index]) for index in sorted(labels))


@dataclass(frozen=True, kw_only=True)
class BinaryFeatures:
    """The features stage as the config gives it, before it has seen any data."""

    capitalisation: bool = False
    gazetteers: bool = False
    triggers: bool = False
    cache: bool = False
    cache_dropout: float = 0.0

    def collect(self, built: ListBuilder, given: dict[str, Paths | None]) -> dict[str, Any]:
        """Gives the lists, to be saved with the model: the user's, or else those of `built`."""
        collected: dict[str, Any] = {}
        for name, build in (("gazetteers", built.gazetteers), ("triggers", built.triggers)):
            paths = given.get(name)
            if not getattr(self, name):
                collected[name] = []
                if paths:
                    raise InputError(
                        f"[initialize] names {name}, but the model does not use any. Set "
                        f"model.features.{name} to true."
                    )
            else:
                collected[name] = read_lists(paths) if paths else build()
                if not collected[name]:
                    warnings.warn(
                        f"No {name} could be built, as too little recurs across the training "
                        "documents. Give your own in [initialize], or split the corpus "
                        "into its documents.",
                        stacklevel=1,
                    )
        return collected


class Featurizer:
    def __init__(
        self, settings: BinaryFeatures, lists: dict[str, Any], n_labels: int
    ) -> None:
        self.settings = settings
        self._n_gazetteers = len(lists["gazetteers"])
        self._match = Matcher([*lists["gazetteers"], *lists["triggers"]])
        # Where each block of columns starts. The cache is last, as it grows with the labels.
        self._gazetteers = _CASINGS * settings.capitalisation
        self._triggers = self._gazetteers + _PLACES * self._n_gazetteers
        self._cache = self._triggers + len(lists["triggers"])
        self.width = self._cache + n_labels * settings.cache

    def __call__(
        self, words: list[str], history: History, training: bool
    ) -> NDArray[np.bool_]:
        """Gives (words, width) vectors."""
        features = np.zeros((len(words), self.width), dtype=bool)
        if self.settings.capitalisation:
            features[range(len(words)), [_casing(word) for word in words]] = True
        if self._cache > self._gazetteers:
            for start, end, index in self._match(words, history.document):
                if index < self._n_gazetteers:
                    column = self._gazetteers + _PLACES * index
                    features[start, column] = features[end - 1, column + 2] = True
                    features[start + 1 : end, column + 1] = True
                else:
                    features[start:end, self._triggers + index - self._n_gazetteers] = True
        if self.settings.cache:
            # Gold labels are more often right than the predicted ones that replace them.
            dropout = self.settings.cache_dropout if training else 0
            for row, word in enumerate(words):
                # "No mention" is no feature: a name missed once would be missed ever after.
                label = history.labels.get(word)
                if label and not (dropout and random.random() < dropout):
                    features[row, self._cache + label - 1] = True
        return features


def _casing(word: str) -> int:
    """Lower case, capitalised, upper case, mixed, or without cased letters."""
    if word.islower():
        return 0
    if word.istitle():
        return 1
    if word.isupper():
        return 2
    return 3 if word.lower() != word else 4
