"""From a source's matches to a corpus: with new terms, and with what is in doubt unknown."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import (
    FORMAT_VERSION,
    GOLD_KEY,
    VERSION_ATTR,
    set_flat_layer,
    unknown_key,
)
from ..errors import InputError
from ..progress import logger, progress
from .likeness import Likeness
from .silver import MARK
from .sources import Match
from .word_profiles import word_profiles

# A word belongs to a label if the source has matched this share of its uses.
_MATCHED_SHARE = 0.3
# Where so many of a label's matches have several words, neighbouring words form one term.
_PHRASE_SHARE = 0.2


class Verdict(NamedTuple):
    label: str
    is_sure: bool


def expand_matches(
    nlp: Language,
    texts: list[str],
    matches: list[list[Match]],
    origin: str,
    knowledge: Language,
) -> list[Doc]:
    """`nlp` tokenises, `origin` names the source, and `knowledge` is a base or has vectors."""
    docs = list(progress(nlp.pipe(texts), "Tokenising", "passages", total=len(texts)))
    missed = sum(_mark_matches(*pair, origin) for pair in zip(docs, matches, strict=True))
    if (found := sum(map(len, matches))) == missed:
        raise InputError(f"{origin} matches nothing in the text, so it teaches nothing.")
    logger.info(
        f"The source matched {found:,} mentions, of which {missed:,} miss the tokens"
    )
    counts = _add_new_terms(docs, judge_words(docs, knowledge))
    logger.info(
        f"Added {counts['added']:,} that are like them. {counts['unknown']:,} more are in "
        "doubt, so unknown"
    )
    return docs


def _mark_matches(doc: Doc, matches: list[Match], origin: str) -> int:
    """Write them as the Doc's gold. Gives the number that miss its tokens, and are unknown."""
    exact, inexact = [], []
    for start, end, label in matches:
        if (span := doc.char_span(start, end, label)) is not None:
            exact.append(span)
        elif (around := doc.char_span(start, end, alignment_mode="expand")) is not None:
            inexact.append(around)
    attrs = {VERSION_ATTR: FORMAT_VERSION, MARK: origin, "real_text": True}
    doc.spans[GOLD_KEY] = SpanGroup(doc, attrs=attrs, spans=exact)
    doc.spans[unknown_key(GOLD_KEY)] = inexact
    return len(matches) - len(exact)


def judge_words(docs: list[Doc], knowledge: Language) -> dict[str, Verdict]:
    """Gives the words, in lower case, that may belong to a label. The Docs hold the matches."""
    uses = Counter(
        token.lower_ for doc in docs for token in doc if _can_be_term(token.text)
    )
    matched: dict[str, Counter[str]] = defaultdict(Counter)
    for span in (span for doc in docs for span in doc.spans[GOLD_KEY]):
        matched[span.label_].update(token.lower_ for token in span)
    words = list(uses)
    likeness = Likeness(word_profiles(docs, words, knowledge))
    verdicts: dict[str, Verdict] = {}
    best = np.full(len(words), -np.inf)
    for label, counts in sorted(matched.items()):
        is_matched = np.array(
            [counts[word] >= _MATCHED_SHARE * uses[word] for word in words]
        )
        if not is_matched.any():
            continue
        scores, is_sure, is_doubtful = likeness.judge(is_matched)
        ranks = np.where(is_matched, np.inf, scores)
        for row in (is_doubtful & (ranks > best)).nonzero()[0].tolist():
            verdicts[words[row]], best[row] = Verdict(label, bool(is_sure[row])), ranks[row]
    return verdicts


def _can_be_term(word: str) -> bool:
    return any(map(str.isalpha, word))


def _add_new_terms(docs: list[Doc], verdicts: dict[str, Verdict]) -> Counter[str]:
    """Add to the Docs' gold, and fill their `ents`. Counts "added" and "unknown" stretches."""
    lengths: dict[str, list[bool]] = defaultdict(list)
    for span in (span for doc in docs for span in doc.spans[GOLD_KEY]):
        lengths[span.label_].append(len(span) > 1)
    phrasal = {label for label, long in lengths.items() if np.mean(long) >= _PHRASE_SHARE}
    counts: Counter[str] = Counter()
    for doc in docs:
        for span, is_sure in list(_stretches(doc, verdicts, phrasal)):
            doc.spans[GOLD_KEY if is_sure else unknown_key(GOLD_KEY)].append(span)
            counts["added" if is_sure else "unknown"] += 1
        set_flat_layer(doc)
    return counts


def _stretches(
    doc: Doc, verdicts: dict[str, Verdict], phrasal: set[str]
) -> Iterator[tuple[Span, bool]]:
    """Outside the matches. Each is sure only if all its words are."""
    taken = {t.i for group in doc.spans.values() for span in group for t in span}
    judged = [None if t.i in taken or t.is_stop else verdicts.get(t.lower_) for t in doc]

    def term_of(index: int) -> object:
        verdict = judged[index]
        return verdict and (verdict.label, None if verdict.label in phrasal else index)

    for term, run in groupby(range(len(doc)), term_of):
        if term:
            indices = list(run)
            start, end = indices[0], indices[-1] + 1
            parts = [verdict for verdict in judged[start:end] if verdict]
            label, is_sure = parts[0].label, all(part.is_sure for part in parts)
            if label in phrasal and doc[start].is_title:
                # A name may go on with words that look like no name of that label.
                beside = [doc[i] for i in (start - 1, end) if 0 <= i < len(doc)]
                if more := [t.i for t in beside if t.is_title and not t.is_stop]:
                    start, end, is_sure = min(start, *more), max(end, more[-1] + 1), False
            yield Span(doc, start, end, label if is_sure else ""), is_sure
