"""From a teacher's outputs to the batches that a student sees, different in each epoch."""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.training.batchers import minibatch_by_words

from ...spans.records import FIRST_NAME, Scored, Target
from ...text.segmenter.targets import as_target
from .teacher_outputs import TeacherOutput

# Each time that a segment is met, its gold is the extents over a score from this range, and
# their labels are drawn by their scores. So over the epochs, the student learns the
# teacher's doubts too.
_THRESHOLDS = (0.2, 0.8)
# This share of the names is also shown alone, as in a list, a table or a signature.
_NAMES_ALONE = 0.06
_BATCH_WORDS = 1500


class StudentExample(NamedTuple):
    words: list[str]
    gaps: NDArray[np.int64]
    states: NDArray[np.float16]
    gold: Target


def draw_batches(outputs: Iterable[TeacherOutput]) -> list[list[StudentExample]]:
    """Each batch has segments of about one length, and the batches are shuffled."""
    examples = []
    for output in outputs:
        spans = _draw_spans(output.extents)
        examples.append(_example(output, spans, 0, len(output.words)))
        examples += [
            _example(output, spans, name.start, name.end)
            for name in spans
            if name.label <= FIRST_NAME and random.random() < _NAMES_ALONE
        ]
    examples.sort(key=lambda example: len(example.words) + random.random())
    batches = list(
        minibatch_by_words(
            examples, _BATCH_WORDS, 0.0, get_length=lambda example: len(example.words)
        )
    )
    random.shuffle(batches)
    return batches


def _draw_spans(extents: list[list[Scored]]) -> list[Scored]:
    threshold, spans = random.uniform(*_THRESHOLDS), []
    for labelled in extents:
        scores = [span.score for span in labelled]
        if sum(scores) > threshold:
            spans += random.choices(labelled, scores) if len(labelled) > 1 else labelled
    return spans


def _example(
    output: TeacherOutput, spans: list[Scored], start: int, end: int
) -> StudentExample:
    """The words from `start` to `end`, with the spans that lie among them."""
    if end - start < len(output.words):
        spans = [
            span._replace(
                start=span.start - start,
                end=span.end - start,
                head=None if span.head is None else span.head - start,
            )
            for span in spans
            if start <= span.start and span.end <= end
        ]
        if not any(span[:2] == (0, end - start) and span.label >= 0 for span in spans):
            # The mention around the name was longer, so the name's own type is not known.
            gold = as_target(spans, 0.0, 0.0)._replace(unknown=[(0, end - start)])
            return _cut(output, start, end, gold)
    return _cut(output, start, end, as_target(spans, 0.0, 0.0))


def _cut(output: TeacherOutput, start: int, end: int, gold: Target) -> StudentExample:
    words = slice(start, end)
    return StudentExample(
        output.words[words], output.gaps[words], output.states[words], gold
    )
