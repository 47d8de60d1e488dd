"""What one pass over the training data tells a model that is about to be built."""

from collections import Counter
from itertools import filterfalse

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.history import document_key
from ..annotations.tokens import token_texts
from ..spans.overlap import inner
from ..spans.records import Target
from ..text.segmenter.segments import Segment
from .binary_features import BinaryFeatures
from .word_lists import ListBuilder

_SAMPLE_DOCS = 10
# Inner mentions count as if they were this share of all, up to a limit. Both were chosen on a
# third of GENIA's dev file.
_INNER_SHARE, _MOST_INNER_WEIGHT = 0.3, 3.0


class CorpusStatistics:
    def __init__(self, features: BinaryFeatures) -> None:
        self.words: Counter[str] = Counter()
        self.sample: list[Doc] = []  # for a tok2vec to infer its sizes from
        self.lists = ListBuilder()
        self.has_kinds = False
        self.has_heads = False
        self._mentions = self._inner = 0
        self._builds_lists = features.gazetteers or features.triggers

    @property
    def inner_weight(self) -> float:
        """The weight of an inner mention in the loss.

        Where few mentions lie inside another, a model learns to score all such too low.
        """
        if not self._inner:
            return 1.0
        weight = _INNER_SHARE * self._mentions / self._inner
        return min(max(weight, 1.0), _MOST_INNER_WEIGHT)

    def add(self, example: Example, segments: list[Segment], targets: list[Target]) -> None:
        doc = example.predicted
        self.words.update(filterfalse(str.isspace, token_texts([doc])))
        if len(self.sample) < _SAMPLE_DOCS and len(doc):
            self.sample.append(doc)
        self.has_kinds |= any(target.kinds for target in targets)
        self.has_heads |= any(target.heads for target in targets)
        self._mentions += sum(len(target.spans) for target in targets)
        self._inner += sum(len(inner(target.spans)) for target in targets)
        if self._builds_lists:
            document = document_key(example.reference)
            for segment, target in zip(segments, targets, strict=True):
                self.lists.add(document, segment.words, target)
