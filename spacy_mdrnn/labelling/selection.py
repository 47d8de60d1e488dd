"""Choosing the passages whose labels would teach a model most for each word that is read."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..corpus.splitting import text_hash
from ..text.segmenter.passages import passage_starts
from ..text.segmenter.segments import default_segmenter

# A passage is a sentence, or several short ones. A text of few words stays whole.
_LEAST_WORDS, _WHOLE_TEXT = 8, 40
# Opening a passage costs an annotator about as much as reading so many words.
_PASSAGE_COST = 5
# What is left of a doubt's worth, for each chosen passage that has the same words in doubt.
_REPEAT = 0.3
# A word that is in no labelled text may be a mention that the model does not even suspect.
_NEW_WORD = 0.03
_RANDOM_EVERY = 10  # passages
_SEGMENTER = replace(default_segmenter(), boundaries="rules")


class Passage(NamedTuple):
    id: str  # its record's, and after @ its offset there
    text: str
    spans: list[dict[str, Any]]  # the model's suggestions, by character in `text`
    doubt: float  # about how many of the model's decisions here are wrong
    tokens: list[tuple[int, int]]  # by character in `text`
    is_random: bool = False  # it was drawn at random, for a dev set


class Candidate(NamedTuple):
    passage: Passage
    words: int
    doubts: dict[str, float]  # by the words that they concern


def candidates(
    name: str,
    doc: Doc,
    scored: list[tuple[Span, float]],
    suggested: list[tuple[Span, float | None]],
    known_words: set[str],
) -> Iterator[Candidate]:
    """Gives a Doc's passages, each with the model's doubts in it.

    scored: All that the model thinks possible, whatever its threshold.
    suggested: What it predicts.
    """
    bounds = _bounds(doc, [span for span, _ in scored])
    passage_of = [
        number for number, (a, b) in enumerate(pairwise(bounds)) for _ in range(a, b)
    ]
    doubts: list[dict[str, float]] = [defaultdict(float) for _ in bounds]
    suggestions: list[list[tuple[Span, float | None]]] = [[] for _ in bounds]
    for span, score in scored:
        doubts[passage_of[span.start]][span.text.lower()] += 2 * score * (1 - score)
    for span, shown_score in suggested:
        suggestions[passage_of[span.start]].append((span, shown_score))
    for number, (start, end) in enumerate(pairwise(bounds)):
        if not (words := [token for token in doc[start:end] if not token.is_space]):
            continue
        text, doubt = doc[words[0].i : words[-1].i + 1].text, sum(doubts[number].values())
        for token in words:
            if token.is_alpha and not token.is_stop and token.lower_ not in known_words:
                doubts[number][f" {token.lower_}"] = _NEW_WORD
        spans = [
            {
                "start": span.start_char - words[0].idx,
                "end": span.end_char - words[0].idx,
                "text": span.text,
                "label": span.label_,
                "score": None if score is None else round(score, 6),
            }
            for span, score in suggestions[number]
        ]
        first = words[0].idx
        inside = doc[words[0].i : words[-1].i + 1]
        tokens = [(token.idx - first, token.idx - first + len(token)) for token in inside]
        passage = Passage(f"{name}@{first}", text, spans, doubt, tokens)
        yield Candidate(passage, len(words), dict(doubts[number]))


def _bounds(doc: Doc, spans: list[Span]) -> list[int]:
    """Gives the tokens that open a passage, and the Doc's length. No span is cut."""
    if len(doc) <= _WHOLE_TEXT:
        return [0, len(doc)]
    return [*passage_starts(doc, _SEGMENTER, spans, least_tokens=_LEAST_WORDS), len(doc)]


def choose(
    pool: list[Candidate], is_labelled: Callable[[str], bool]
) -> Iterator[Candidate]:
    """Gives the candidates, the best first.

    A doubt is worth less each time that a chosen passage has it.
    """
    chosen: Counter[str] = Counter()
    texts: set[str] = set()

    def worth(candidate: Candidate) -> float:
        doubts = (doubt * _REPEAT ** chosen[key] for key, doubt in candidate.doubts.items())
        return math.fsum(doubts) / (candidate.words + _PASSAGE_COST)

    # A passage's worth only falls, so it is computed again only when it comes to the top.
    queue = [(-worth(candidate), number) for number, candidate in enumerate(pool)]
    heapq.heapify(queue)
    # The hardest passages would make a poor dev set, so some are drawn at random for it.
    drawn = sorted(pool, key=lambda candidate: text_hash(candidate.passage.text))
    while queue:
        if drawn and len(texts) % _RANDOM_EVERY == _RANDOM_EVERY // 2:
            passage = (candidate := drawn.pop()).passage
            if passage.text not in texts and not is_labelled(passage.text):
                texts.add(passage.text)
                yield candidate._replace(passage=passage._replace(is_random=True))
            continue
        earlier, number = heapq.heappop(queue)
        candidate = pool[number]
        if (now := -worth(candidate)) > earlier:
            heapq.heappush(queue, (now, number))
        elif (text := candidate.passage.text) not in texts and not is_labelled(text):
            texts.add(text)
            chosen.update(candidate.doubts.keys())
            yield candidate
