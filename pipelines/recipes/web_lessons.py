"""From the readings to the shards that the student learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
import torch
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words

from spacy_mdrnn.annotations.gold import GOLD_KEY, has_bare_names, read_layer
from spacy_mdrnn.files.writing import atomic_write
from spacy_mdrnn.model.architecture import Spec
from spacy_mdrnn.model.bridge import predict_segments
from spacy_mdrnn.model.request import Request
from spacy_mdrnn.model.shim import get_shim
from spacy_mdrnn.spans.records import KINDS, Scored, name_label, split_names
from spacy_mdrnn.text.segmenter.segments import Segment
from spacy_mdrnn.training.pretraining.teacher import Reduction, by_segment, output_shard

from .annotator import with_states
from .entities import LABELS, Entity, bare, corrected, with_made_up
from .readings import Reading

_SHARD_WORDS = 40_000
# The reader has learned from edited text. On these sources the annotator knows better.
WEB = ("masc/email", "masc/blog", "masc/twitter", "dialogues", "policies")
_SURE_ON_THE_WEB, _SURE_ELSEWHERE = 0.35, 0.9
_FAINT = 0.04


class Lesson(NamedTuple):
    reading: Reading
    gold: Doc | None = None  # its bare names or its mentions replace the annotator's
    made_up: list[Entity] | None = None  # the names that were put into the text


@dataclass
class Annotator:
    folder: Path
    reduction: Reduction
    # A pipeline with the same labels for mentions. The mean of the two is better than either:
    # 79.4 on GUM's dev set, against 77.9 and 76.9.
    second_opinion: str

    def __post_init__(self) -> None:
        self._nlp = spacy.load(self.folder)
        pipe: Any = self._nlp.get_pipe("span_proposer")
        self._model, self._shim = pipe.model, get_shim(pipe.model)
        second: Any = spacy.load(self.second_opinion).get_pipe("span_proposer")
        self._second, second.threshold = second, _FAINT

    @property
    def student_spec(self) -> Spec:
        return replace(self._shim.spec, name_labels=LABELS)

    def write(self, lessons: Iterable[Lesson], stem: Path) -> Iterator[Path]:
        """Gives each shard's file. Those that exist are kept."""
        shards = minibatch_by_words(
            lessons, _SHARD_WORDS, get_length=lambda lesson: len(lesson.reading.starts)
        )
        for number, shard in enumerate(shards):
            if not (path := stem.with_name(f"{stem.name}-{number}.shard")).exists():
                with atomic_write(path) as partial:
                    partial.write_bytes(self._shard(shard))
            yield path

    def _shard(self, lessons: list[Lesson]) -> bytes:
        docs = [with_states(self._nlp.make_doc(r.text), r) for r, _, _ in lessons]
        segments = self._shim.segment(docs).listed()
        request = Request(docs=docs, segments=segments, with_runners_up=True)
        entities = [bare(reading.text, reading.entities) for reading, _, _ in lessons]
        own = predict_segments(self._model, request)
        second = by_segment(self._second_mentions(docs), docs, segments)
        found = [
            self._spans(
                lessons[s.doc], entities[s.doc], _Words(docs[s.doc], s), _mean(*both)
            )
            for s, *both in zip(segments, own, second, strict=True)
        ]
        states = torch.from_numpy(np.concatenate([doc.tensor for doc in docs])).float()
        return output_shard(docs, segments, states, self.reduction, found).to_bytes()

    def _second_mentions(self, docs: list[Doc]) -> list[Scored]:
        labels = [self._shim.spec.labels.index(label) for label in self._second.labels]
        return [
            Scored(start, end, labels[label], score, KINDS[kind], head)
            for start, end, label, kind, head, score in self._second.predict(docs).tolist()
            if label >= 0
        ]

    def _spans(
        self,
        lesson: Lesson,
        entities: list[Entity],
        words: "_Words",
        predicted: list[Scored],
    ) -> list[Scored]:
        reading, gold, made_up = lesson
        mentions, opinions = split_names(predicted)
        entities = list(filter(words.holds, entities))
        if made_up is not None:
            entities = with_made_up(entities, made_up)
        elif gold is not None and has_bare_names(gold):
            names = bare(reading.text, (_extent(span) for span in gold.spans[GOLD_KEY]))
            entities = corrected(entities, list(filter(words.holds, names)), are_all=True)
        else:
            is_web = reading.id.startswith(WEB)
            least = _SURE_ON_THE_WEB if is_web else _SURE_ELSEWHERE
            names = [
                (
                    words.starts[s.start],
                    words.ends[s.end - 1],
                    self._shim.spec.name_labels[s.label],
                )
                for s in sorted(opinions, key=lambda span: span.score)
                if s.score > least
            ]
            entities = corrected(entities, _flat(bare(reading.text, names)), are_all=is_web)
        if gold is not None and not has_bare_names(gold):
            mentions = list(self._gold_mentions(gold, words))
        return mentions + [
            Scored(*words.between(start, end), name_label(LABELS.index(label)), 1.0)
            for start, end, label in filter(words.holds, entities)
        ]

    def _gold_mentions(self, gold: Doc, words: "_Words") -> Iterator[Scored]:
        layer = read_layer(gold, GOLD_KEY)
        assert layer
        for span, kind, head in zip(layer.spans, layer.kinds, layer.heads, strict=True):
            if words.holds(_extent(span)):
                yield Scored(
                    *words.between(span.start_char, span.end_char),
                    self._shim.spec.labels.index(span.label_),
                    1.0,
                    kind,
                    None if head is None else words.at(span[head].idx),
                )


def _mean(own: list[Scored], second: list[Scored]) -> list[Scored]:
    """Of the mentions' scores. The bare names are the annotator's alone."""
    means: dict[tuple[int, ...], Scored] = {}
    for span in (*own, *second):
        earlier = means.get(span[:3], span._replace(score=0.0))
        share = 0.5 if span.label >= 0 else 1.0
        means[span[:3]] = earlier._replace(score=earlier.score + share * span.score)
    return list(means.values())


def _flat(names: list[Entity]) -> list[Entity]:
    """Of the labels of one extent, the last stays."""
    return list({name[:2]: name for name in names}.values())


def _extent(span: spacy.tokens.Span) -> Entity:
    return span.start_char, span.end_char, span.label_


class _Words:
    """Those of one segment, by character."""

    def __init__(self, doc: Doc, segment: Segment) -> None:
        self.starts = [doc[token].idx for token in segment.tokens.tolist()]
        self.ends = [a + len(w) for a, w in zip(self.starts, segment.words, strict=True)]

    def holds(self, entity: Entity) -> bool:
        is_near = self.starts[0] <= entity[0] < self.ends[-1]
        return is_near and entity[0] in self.starts and entity[1] in self.ends

    def between(self, start: int, end: int) -> tuple[int, int]:
        return self.starts.index(start), self.ends.index(end) + 1

    def at(self, character: int) -> int:
        return int(np.searchsorted(self.starts, character, "right")) - 1
