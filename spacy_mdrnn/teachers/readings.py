"""What a teacher has made of a passage. All offsets are characters, and outlast any tokenizer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from ..annotations.tokens import TokenTable
from ..spans.records import KINDS
from ..spans.table import NONE, SpanTable

# It is part of each shard's name, so a shard of another version is made again.
FORMAT_VERSION = 2


class TeacherSpan(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None = None  # None if the teacher has no scores
    kind: str | None = None
    head: Sequence[int] | None = None  # the start and the end of its head word


class Reading(NamedTuple):
    text: str
    # The teacher's span groups, or its entities if it has no groups. An extent may stand once
    # for each label that the teacher thinks possible.
    mentions: list[TeacherSpan]
    names: list[TeacherSpan] | None = None  # its entities, if it has groups too
    # Only if states were asked for: the (words,) starts and the (words, width) states.
    starts: NDArray[np.int32] | None = None
    states: NDArray[Any] | None = None
    id: str = ""

    def states_at(self, offsets: NDArray[Any]) -> NDArray[Any]:
        """Gives the state of the word that holds each of these characters."""
        assert self.starts is not None and self.states is not None
        return self.states[(self.starts.searchsorted(offsets, "right") - 1).clip(0)]

    def as_record(self) -> dict[str, Any]:
        """Gives the text and its spans as `predict` writes them."""
        layers = {"spans": self.mentions, "ents": self.names}
        return {"id": self.id, "text": self.text} | {
            key: list(map(self._span_record, spans))
            for key, spans in layers.items()
            if spans is not None
        }

    def _span_record(self, span: TeacherSpan) -> dict[str, Any]:
        start, end, label, score, kind, head = span
        record = {"start": start, "end": end, "text": self.text[start:end], "label": label}
        record["score"] = None if score is None else round(score, 6)
        if kind:
            record["kind"] = kind
        if head:
            record["head"] = {"start": head[0], "end": head[1]}
        return record


def pack_readings(readings: Iterable[Reading]) -> bytes:
    return srsly.msgpack_dumps(list(readings))


def load_readings(shards: Iterable[Path]) -> Iterator[Reading]:
    for shard in shards:
        for text, mentions, names, *rest in srsly.read_msgpack(shard):
            names = None if names is None else list(map(TeacherSpan._make, names))
            yield Reading(text, list(map(TeacherSpan._make, mentions)), names, *rest)


def by_character(
    docs: list[Doc], spans: SpanTable, labels: Sequence[str]
) -> list[list[TeacherSpan]]:
    """Gives each Doc's part of a table of spans, whose offsets are positions of tokens."""
    tokens = TokenTable(docs, [IDX, LENGTH])
    lefts, rights = tokens[IDX].tolist(), (tokens[IDX] + tokens[LENGTH]).tolist()
    found = [
        TeacherSpan(
            lefts[start],
            rights[end - 1],
            labels[label],
            score,
            None if kind == NONE else KINDS[kind],
            None if head == NONE else (lefts[head], rights[head]),
        )
        for start, end, label, kind, head, score in spans.tolist()
    ]
    return [found[a:b] for a, b in pairwise(spans["start"].searchsorted(tokens.firsts))]
