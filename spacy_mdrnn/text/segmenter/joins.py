"""Learning from gold which breaks to read across, and which markup to read as words."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict

from spacy.attrs import ORTH
from spacy.training import Example

from ...annotations.gold import Annotation
from ...annotations.offsets import TokenMap
from ...markup import SHARE_ON_MARKUP
from .breaks import ANY_SENTENCE_END, LINES_AS_CONTEXT, Break, Joins, stop_cues
from .layout import Layout
from .segments import Segmenter

# Shares are taken of this many mentions more than there are, so that in a tiny corpus
# one mention is enough to join a cue.
_PRIOR_MENTIONS = 100
_ENOUGH_LINES = 10
# A model that reads across all sentence ends gets about this share of the other mentions
# wrong for it. Fewer breaks cost their part of that.
_COST_OF_ALL_BREAKS = 0.05
# A label that would lose this share of its mentions is not weighed against the others.
_SHARE_OF_A_LABEL = 0.25

# From the most particular to the most general. A line or a given boundary has only one.
_Cues = tuple[str, ...]


class JoinLearner:
    """A cue is joined where the mentions that run over it outweigh what the others lose."""

    def __init__(self, segmenter: Segmenter, known: Joins = frozenset()) -> None:
        """`known` stay joined."""
        assert segmenter.least_share is not None
        self._segmenter, self._known = segmenter, known
        self._least_share = segmenter.least_share
        self._seen: set[int] = set()  # so that a later epoch is no new evidence
        self._labels: Counter[str] = Counter()
        # How often each label's mentions run over each sort of break.
        self._crossed: dict[_Cues, Counter[str]] = defaultdict(Counter)
        self._uncrossed: Counter[str] = Counter()  # the other breaks, by each of their cues
        self._true_breaks = self._lines_beside_mentions = 0
        self._on_markup: Counter[str] = Counter()

    def add(self, example: Example, gold: Annotation) -> None:
        key = hash(example.predicted.to_array(ORTH).tobytes())
        if not gold.spans or key in self._seen:
            return
        self._seen.add(key)
        layout, breaks = self._segmenter.read([example.predicted], self._known)
        token_map = TokenMap(example.reference, example.predicted)
        words = [break_.word for break_ in breaks]
        bare_lines = {b.word for b in breaks if b.line and b.stop is None}
        uncrossed = set(breaks)
        for span in gold.spans:
            first, after = token_map(span.start, span.end)
            start, end = layout.tokens.searchsorted([first, after]).tolist()
            self._labels[span.label_] += 1
            self._lines_beside_mentions += start in bare_lines or end in bare_lines
            self._on_markup.update({layout.markup.get(at, "") for at in (first, after - 1)})
            crossed = breaks[bisect_right(words, start) : bisect_left(words, end)]
            uncrossed.difference_update(crossed)
            for break_ in crossed:
                for cues in _cues(layout, break_):
                    self._crossed[cues][span.label_] += 1
        ends = [cues for break_ in uncrossed for cues in _cues(layout, break_)]
        # In new text, another sentence follows the Example's last.
        if len(layout) and layout.text(len(layout) - 1) in ".!?":
            ends.append(stop_cues(layout, len(layout) - 1))
        self._true_breaks += len(ends)
        self._uncrossed.update(cue for cues in ends for cue in cues)

    def joins(self) -> Joins:
        mentions = self._labels.total()
        least = self._least_share * (mentions + _PRIOR_MENTIONS)
        joins = set(self._known)
        needs: dict[str, Counter[str]] = defaultdict(Counter)
        for (cue, *general), labels in self._crossed.items():
            if not general:
                needs[cue] += labels
                continue
            if self._pays(cue, labels):
                joins.add(cue)
            # The words that were met only once stand for those that new text will bring.
            if labels.total() == 1:
                needs[general[0]] += labels
        joins.update(c for c, n in needs.items() if n.total() >= least and self._pays(c, n))
        if self._lines_beside_mentions >= max(_ENOUGH_LINES, least):
            joins.add(LINES_AS_CONTEXT)
        for kind, count in self._on_markup.items():
            if kind and count > SHARE_ON_MARKUP * mentions:
                joins.add(kind)
        return frozenset(joins)

    def _pays(self, cue: str, gained: Counter[str]) -> bool:
        share = self._uncrossed[cue] / max(self._true_breaks, 1)
        if gained.total() >= _COST_OF_ALL_BREAKS * share * self._labels.total():
            return True
        return any(n >= _SHARE_OF_A_LABEL * self._labels[k] for k, n in gained.items())


def _cues(layout: Layout, break_: Break) -> list[_Cues]:
    """Gives the cues of a break's line and those of its stop, which must both be joined."""
    found: list[_Cues] = [(break_.line,)] if break_.line else []
    if break_.stop is not None:
        found.append(stop_cues(layout, break_.stop))
    return found or [(ANY_SENTENCE_END,)]
