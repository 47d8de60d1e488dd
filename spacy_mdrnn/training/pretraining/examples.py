"""From the taught segments to the batches that a student sees, different in each epoch."""

import random
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.training.batchers import minibatch_by_words

from ...spans.records import Findings, InSegment, Scored, Target
from ...text.segmenter.targets import as_target
from .segments import Extents, TaughtSegment, shifted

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


def draw_batches(segments: Iterable[TaughtSegment]) -> list[list[StudentExample]]:
    """Gives shuffled batches, each of which has segments of about one length."""
    examples = []
    for segment in segments:
        threshold = random.uniform(*_THRESHOLDS)
        drawn = Findings(segment.mentions, segment.names, []).map(
            partial(_draw_spans, threshold)
        )
        examples.append(StudentExample(*segment[:3], as_target(drawn, 0.0, 0.0)))
        examples += [
            _alone(segment, drawn, name)
            for name in drawn.names
            if random.random() < _NAMES_ALONE
        ]
    examples.sort(key=lambda example: len(example.words) + random.random())
    batches = list(
        minibatch_by_words(
            examples, _BATCH_WORDS, 0.0, get_length=lambda example: len(example.words)
        )
    )
    random.shuffle(batches)
    return batches


def _draw_spans(threshold: float, extents: Extents) -> list[Scored]:
    spans = []
    for labelled in extents:
        scores = [span.score for span in labelled]
        if sum(scores) > threshold:
            spans += random.choices(labelled, scores) if len(labelled) > 1 else labelled
    return spans


def _alone(segment: TaughtSegment, drawn: InSegment, name: Scored) -> StudentExample:
    """Gives the words of a name as an example, with the spans that lie among them."""
    start, end = name[:2]
    inside = drawn.map(
        lambda spans: [
            shifted(s, start) for s in spans if start <= s.start and s.end <= end
        ]
    )
    gold = as_target(inside, 0.0, 0.0)
    if not any(span[:2] == (0, end - start) for span in inside.mentions):
        # The mention around the name was longer, so the name's own type is not known.
        gold = gold._replace(unknown=[(0, end - start)])
    words = slice(start, end)
    return StudentExample(
        segment.words[words], segment.gaps[words], segment.states[words], gold
    )
