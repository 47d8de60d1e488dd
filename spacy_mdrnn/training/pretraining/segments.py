"""From a teacher's readings to the student's own segments, with states and spans by word."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.language import Language

from ...annotations.tokens import TokenTable
from ...model.shim import NetworkShim
from ...spans.records import Scored
from ...teachers.readings import Reading, TeacherSpan
from ...teachers.states import STUDENTS_WIDTH
from ...text.segmenter.layout import Layout

# For each extent, the labels that the teacher thinks possible.
Extents = list[list[Scored]]


class TaughtSegment(NamedTuple):
    words: list[str]
    gaps: NDArray[np.int64]  # (words,) what stands before each
    states: NDArray[np.float16]  # (words, width), the teacher's
    mentions: Extents
    names: Extents


def taught_segments(
    readings: list[Reading], nlp: Language, shim: NetworkShim
) -> Iterator[TaughtSegment]:
    """Gives the segments into which the student cuts the texts of the readings."""
    docs = [nlp.make_doc(reading.text) for reading in readings]
    layout, gaps, windows = shim.segment(docs)
    tokens = TokenTable(docs, [IDX, LENGTH])
    offsets = np.split(tokens[IDX], tokens.firsts[1:-1])
    by_token = [
        r.states_at(at)[:, -STUDENTS_WIDTH:]
        for r, at in zip(readings, offsets, strict=True)
    ]
    states, words = np.concatenate(by_token)[layout.tokens], layout.texts()
    word_at = _words_by_character(readings, tokens, layout)
    mentions = _by_word([r.mentions for r in readings], word_at, shim.spec.labels)
    names = _by_word([r.names or [] for r in readings], word_at, shim.spec.name_labels)
    for first, length in windows[:, :2].tolist():
        part = slice(first, first + length)
        extents = (_extents_in(spans, first, first + length) for spans in (mentions, names))
        yield TaughtSegment(words[part], gaps[part], states[part], *extents)


def _words_by_character(
    readings: list[Reading], tokens: TokenTable, layout: Layout
) -> list[NDArray[np.int64]]:
    """Gives for each character of each text the number of the word that holds it, or -1."""
    word_at = [np.full(len(reading.text), -1) for reading in readings]
    real = (layout.ends > layout.tokens).nonzero()[0]
    firsts, lasts = layout.tokens[real], layout.ends[real] - 1
    columns = (
        tokens.doc_numbers(firsts),
        tokens[IDX][firsts],
        (tokens[IDX] + tokens[LENGTH])[lasts],
    )
    for word, doc, start, end in np.column_stack([real, *columns]).tolist():
        word_at[doc][start:end] = word
    return word_at


def _by_word(
    spans: list[list[TeacherSpan]], word_at: list[NDArray[np.int64]], labels: Sequence[str]
) -> dict[int, list[Scored]]:
    """Gives the spans of all the texts, under the word that each starts on."""
    found: dict[int, list[Scored]] = {}
    for in_text, words in zip(spans, word_at, strict=True):
        for start, end, label, score, kind, head in in_text:
            first, last = words.item(start), words.item(end - 1)
            if 0 <= first <= last:
                own = words.item(head[1] - 1) if head else -1
                head_word = own if first <= own <= last else None
                sure = 1.0 if score is None else score
                span = Scored(first, last + 1, labels.index(label), sure, kind, head_word)
                found.setdefault(first, []).append(span)
    return found


def _extents_in(spans: dict[int, list[Scored]], first: int, after: int) -> Extents:
    inside = sorted(
        (
            shifted(span, first)
            for word in range(first, after)
            for span in spans.get(word, ())
            if span.end <= after
        ),
        key=_extent,
    )
    return [list(labelled) for _, labelled in groupby(inside, _extent)]


def shifted(span: Scored, first: int) -> Scored:
    """Gives the span with its words counted from another one."""
    head = None if span.head is None else span.head - first
    return Scored(
        span.start - first, span.end - first, span.label, span.score, span.kind, head
    )


def _extent(span: Scored) -> tuple[int, int]:
    return span.start, span.end
