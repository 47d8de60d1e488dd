"""Ranking the places where the gold is likely to be wrong.

There are two witnesses: a model that has not been trained on the document, and the way that
the same words are labelled elsewhere in the corpus.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..evaluation.error_rows import context, side
from ..evaluation.errors import Error, extent, find_errors
from ..evaluation.pairs import Item, Pair

_PROBLEMS = {
    "label": "wrong label",
    "boundary": "wrong extent",
    "label and boundary": "wrong label and extent",
    "missed": "no mention",
    "spurious": "not labelled",
}
_WORD = re.compile(r"\w+|\S")
# How sure the model is taken to be where it finds nothing.
_SILENCE = 0.4
# The other uses of the words count as much as the model once there are so many of them.
_USES_LIKE_THE_MODEL = 3
# Where the model agrees with the gold, the other uses alone can raise this much suspicion.
_USES_ALONE = 0.3


class Suspect(NamedTuple):
    """Offsets count the characters of the document. A side that is absent is all None."""

    document: str | None  # its id
    problem: str
    gold_start: int | None
    gold_end: int | None
    gold_text: str | None
    gold_label: str | None
    suggested_start: int | None
    suggested_end: int | None
    suggested_text: str | None
    suggested_label: str | None
    suspicion: float  # from 0 to 1
    reason: str
    context: str


def rank_suspects(pairs: list[Pair]) -> list[Suspect]:
    """Gives the suspects, the most suspicious first. The predictions must be out of fold."""
    usage = _Usage(pairs)
    suspects = [suspect for pair in pairs for suspect in _suspects(pair, usage)]
    return sorted(suspects, key=lambda suspect: -suspect.suspicion)


def _words(pair: Pair, item: Item) -> tuple[str, ...]:
    return tuple(_WORD.findall(pair.text[item.start : item.end]))


class _Usage:
    """A count of how often each mention's words have each label. "" is none."""

    def __init__(self, pairs: list[Pair]) -> None:
        wanted = {_words(p, item) for p in pairs for item in (*p.gold, *p.predicted)}
        lengths = defaultdict(set)
        for words in wanted:
            lengths[words[0]].add(len(words))
        self.labels: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._gold = {id(p): {item[:2]: item.label for item in p.gold} for p in pairs}
        for pair in pairs:
            labels = self._gold[id(pair)]
            covered = {at for item in pair.gold for at in range(item.start, item.end)}
            found = list(_WORD.finditer(pair.text))
            for first, word in enumerate(found):
                for length in lengths.get(word[0], ()):
                    run = found[first : first + length]
                    offsets, words = (word.start(), run[-1].end()), tuple(w[0] for w in run)
                    # A use inside a longer mention says nothing of the words on their own.
                    is_inside = offsets not in labels and covered >= {
                        offsets[0],
                        offsets[1] - 1,
                    }
                    if words in wanted and not is_inside:
                        self.labels[words][labels.get(offsets, "")] += 1

    def elsewhere(self, pair: Pair, item: Item) -> Counter[str]:
        here = self._gold[id(pair)].get(item[:2], "")
        return self.labels[_words(pair, item)] - Counter([here])


def _suspects(pair: Pair, usage: _Usage) -> Iterator[Suspect]:
    errors = find_errors(pair)
    for error in errors:
        _, gold, predicted = error
        belief = (predicted.score or 0) if predicted else _SILENCE
        reasons = [
            f"the model's score is {belief:.2f}" if predicted else "the model finds none"
        ]
        against = support = 0
        if gold:
            others = usage.elsewhere(pair, gold)
            support += others[gold.label]
            against += 0 if predicted else others[""]
        if predicted:
            others = usage.elsewhere(pair, predicted)
            against += others[predicted.label]
            support += 0 if gold and gold[:2] == predicted[:2] else others[""]
        if against or support:
            reasons.append(
                f"elsewhere, {against} uses agree with it and {support} with the gold"
            )
        weight = (against + support) / (against + support + _USES_LIKE_THE_MODEL)
        share = against / (against + support or 1)
        # Unconfirmed, even a sure model is often wrong where it differs from the gold.
        suspicion = (1 - weight) * 0.7 * belief + weight * share * (0.5 + belief / 2)
        yield _suspect(pair, error, suspicion, "; ".join(reasons))
    disputed = {error.gold for error in errors}
    for gold in (item for item in pair.gold if item not in disputed):
        others = usage.elsewhere(pair, gold)
        label, count = max(others.items(), key=lambda entry: entry[1], default=("", 0))
        if count > others[gold.label]:
            usual = gold._replace(label=label) if label else None
            yield _suspect(
                pair,
                Error("label" if label else "missed", gold, usual),
                _USES_ALONE * (count - others[gold.label]) / (others.total() + 1),
                f"elsewhere, {count} of {others.total()} uses have {label or 'no label'}",
            )


def _suspect(pair: Pair, error: Error, suspicion: float, reason: str) -> Suspect:
    return Suspect(
        pair.id,
        _PROBLEMS[error.name],
        *side(pair, error.gold),
        *side(pair, error.predicted),
        round(suspicion, 4),
        reason,
        context(pair.text, *extent(error)),
    )
