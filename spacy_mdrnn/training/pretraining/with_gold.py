"""Joining a teacher's readings with gold: whole mentions for an annotator, and bare names."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotations.gold import GOLD_KEY, has_bare_names, read_layer
from ...corpus.align import Aligner
from ...corpus.docbin import read_converted, write_docbin
from ...corpus.document import Document, Mention
from ...corpus.log import ConversionLog
from ...corpus.pieces import cut_gold
from ...errors import InputError
from ...files.jobs import checksum
from ...teachers.choice import TeacherChoice
from ...teachers.readings import Reading, TeacherSpan, load_readings, pack_readings
from ...teachers.sample import TextPassage
from ...teachers.states import STUDENTS_WIDTH
from ...teachers.teacher_pass import kept_shards, teacher_pass
from ...text.segmenter.passages import a_sentence_a_line
from ...text.tokenizer import blank
from ..plan import Start
from .annotator import Annotator, train_annotator
from .gold_names import bare_names, overruled

_SENTENCES = 4  # of the gold, that the teacher reads at once
_SHARDS_BESIDE_THE_GOLD = 4


@dataclass(frozen=True, kw_only=True)
class GoldTeaching:
    """The student learns the gold where there is any, and else the annotator and the teacher."""

    mentions: list[Doc]  # the gold with whole mentions
    names: list[Doc]  # the gold with bare names
    rename: dict[str, str]  # from the teacher's labels to those of the names
    steps: int  # of the annotator, or 0 for none

    @classmethod
    def of(cls, gold: list[Doc], rename: dict[str, str], steps: int) -> "GoldTeaching":
        annotated = [doc for doc in gold if GOLD_KEY in doc.spans and doc.text.strip()]
        pieces = [piece for doc in annotated for piece in cut_gold(doc, _SENTENCES)]
        pieces = [piece for piece in pieces if piece.text.strip()]
        mentions = [piece for piece in pieces if not has_bare_names(piece)]
        if not any(piece.spans[GOLD_KEY] for piece in mentions):
            raise InputError(
                "--gold needs a corpus of whole mentions, beside any of bare names."
            )
        names = list(filter(has_bare_names, pieces))
        return cls(mentions=mentions, names=names, rename=rename, steps=steps)

    def checksum(self) -> str:
        return checksum(
            self.rename, self.steps, *map(_describe, self.mentions + self.names)
        )

    def teach(
        self,
        teacher: TeacherChoice,
        plain: list[Path],
        reduction: Path,
        start: Start,
        processes: int,
        corpus: Path,
    ) -> list[Path]:
        """Gives the shards that the student learns from, for the teacher's shards of plain text.

        corpus: This folder gets the gold with the student's labels, and some of the plain text.
        """
        folder = reduction.parent
        read = partial(
            teacher_pass, teacher, folder=folder, processes=processes, reduction=reduction
        )
        of_mentions, of_names = (
            read(_passages(docs)) for docs in (self.mentions, self.names)
        )
        origin = checksum(
            self.steps, *(s.name for s in of_mentions), *map(_describe, self.mentions)
        )
        home, annotator = folder / f"annotator-{origin}", None
        if self.steps:
            annotator = train_annotator(
                self.mentions,
                of_mentions,
                home,
                lang=start.lang,
                steps=self.steps,
                gpu_id=teacher.gpu_id,
            )

        def revised(shards: list[Path], gold: list[Doc]) -> list[Path]:
            described = list(map(_describe, gold))
            path = home / f"gold-{checksum(*described)}.spacy" if gold else None
            if path:
                write_docbin(path, gold)
            return kept_shards(
                _Reviser(
                    folder, annotator, start.base, start.lang, self.rename, path
                ).revise,
                checksum(origin, start.checksums(), self.rename, *described),
                [shard.name for shard in shards],
                folder,
                processes=processes,
                spawn=True,
                total=len(shards),
            )

        named, labelled = revised(of_names, self.names), revised(plain, [])
        write_docbin(corpus / "mentions.spacy", self.mentions)
        beside = list(load_readings([*named, *labelled[:_SHARDS_BESIDE_THE_GOLD]]))
        if any(reading.names for reading in beside):
            write_docbin(
                corpus / "model-labelled-names.spacy", _as_names(beside, blank(start.lang))
            )
        return [*labelled, *named, *revised(of_mentions, self.mentions)]


def _describe(doc: Doc) -> object:
    """Gives all of a gold Doc that a student learns, for a checksum."""
    layer = read_layer(doc, GOLD_KEY)
    assert layer is not None
    return doc.text, [(s.start_char, s.end_char, s.label_) for s in layer.spans], layer[1:]


def _passages(docs: list[Doc]) -> list[TextPassage]:
    return [
        TextPassage(str(number), a_sentence_a_line(doc)) for number, doc in enumerate(docs)
    ]


@lru_cache(maxsize=1)
def _load_annotator(folder: Path, base: str | None) -> Annotator:
    return Annotator(folder, base)


@lru_cache(maxsize=1)
def _load_gold(path: Path) -> list[Doc]:
    return list(read_converted(path, Vocab()))


class _Reviser(NamedTuple):
    """What a worker needs to turn the teacher's shards into the student's."""

    folder: Path  # of the shards
    annotator: Path | None
    base: str | None
    lang: str
    rename: dict[str, str]
    gold: Path | None  # The id of each reading is the index of its Doc there.

    def revise(self, shard: str) -> bytes:
        docs = _load_gold(self.gold) if self.gold else []
        revised = []
        for reading in self._with_mentions(list(load_readings([self.folder / shard]))):
            assert reading.states is not None
            reading = reading._replace(states=reading.states[:, -STUDENTS_WIDTH:].copy())
            doc = docs[int(reading.id)] if docs else None
            if doc is not None and has_bare_names(doc):
                reading = reading._replace(
                    names=overruled(reading.names or [], doc, self.rename)
                )
            elif doc is not None:
                # Such gold is scarce, so it is shown twice: as running text, and a sentence a line.
                reading = reading._replace(mentions=list(_gold_mentions(doc)))
                revised.append(reading._replace(text=doc.text))
            revised.append(reading)
        return pack_readings(revised)

    def _with_mentions(self, readings: list[Reading]) -> list[Reading]:
        """Gives a flat teacher's readings with its entities as the names, beside whole mentions."""
        if self.annotator is None or not readings:
            return readings
        found = _load_annotator(self.annotator, self.base).mentions(readings)
        return [
            r._replace(mentions=mentions, names=bare_names(r.text, r.mentions, self.lang))
            for r, mentions in zip(readings, found, strict=True)
        ]


def _gold_mentions(doc: Doc) -> Iterator[TeacherSpan]:
    layer = read_layer(doc, GOLD_KEY)
    assert layer is not None
    for span, kind, head in zip(layer.spans, layer.kinds, layer.heads, strict=True):
        extent = (
            None if head is None else (span[head].idx, span[head].idx + len(span[head]))
        )
        yield TeacherSpan(span.start_char, span.end_char, span.label_, None, kind, extent)


def _as_names(readings: list[Reading], nlp: Language) -> Iterator[Doc]:
    align = Aligner(ConversionLog())
    for reading in readings:
        names = [
            Mention(*name[:3]) for name in reading.names or () if (name.score or 1) > 0.5
        ]
        yield align(Document(text=reading.text, mentions=names, bare_names=True), nlp)
