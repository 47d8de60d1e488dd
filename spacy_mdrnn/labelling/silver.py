"""From a teacher's scored spans to a corpus, in which the unsure ones are unknown."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training.batchers import minibatch_by_words

from ..annotations.gold import FORMAT_VERSION, GOLD_KEY, VERSION_ATTR, unknown_key
from ..corpus.docbin import write_docbin
from ..corpus.labels import LabelRules
from ..corpus.splitting import Entry, hold_out, own_group, text_hash
from ..errors import InputError
from ..files.rows import without_surrogates
from ..files.writing import atomic_folder
from ..progress import logger, progress
from ..spans.overlap import outermost
from ..teachers.sample import count_words

MARK = "model_labelled"  # holds the teacher's name
# Training shuffles these files, and mixes the sentences of a few dozen at a time.
_FILE_WORDS = 20_000
_DEV_SHARE = 0.1
_SURE, _UNSURE, _MISALIGNED = "sure", "unsure, so unknown", "inside a token, so unknown"


class _Mention(NamedTuple):
    start: int
    end: int
    label: str | None  # None where the student must not learn from it
    kind: str | None
    head: int | None  # a token, counted from `start`


class Silver:
    def __init__(
        self,
        nlp: Language,
        *,
        labels: Collection[str] | None,
        rules: LabelRules,
        sure: float,
    ) -> None:
        """`nlp` tokenises as the student does, and `labels` are those of any gold."""
        self._nlp, self._rules, self._sure = nlp, rules, sure
        self._has_gold, self._labels = labels is not None, set(labels or ())
        self._counts: Counter[str] = Counter()
        self.words = 0

    def write(self, labelled: Path, folder: Path, dev: Path | None = None) -> None:
        """Write the corpus. With `dev`, some passages go to that file instead."""
        given = Counter(
            self._rules.new_label(span["label"])
            for record in _records(labelled)
            for span in record["spans"] + record.get("ents", [])
        )
        if not self._has_gold:
            self._labels = {label for label in given if label}
            if not self._labels:
                raise InputError(f"{labelled}: the teacher found nothing in the text.")
        shared = self._labels & set(given)
        foreign = ", ".join(f"{k} {n:,}" for k, n in given.most_common() if k not in shared)
        if not shared:
            raise InputError(
                f"{labelled}: the teacher found none of the gold's labels "
                f"({', '.join(sorted(self._labels))}). It found: {foreign or 'nothing'}. "
                "--rename gives its labels other names."
            )
        covers = {} if shared == self._labels else {"covers": sorted(shared)}
        training = _records(labelled)
        if dev is not None:
            entries = list(map(_entry, _records(labelled)))
            chosen = hold_out(entries, _DEV_SHARE)
            training = (r for n, r in enumerate(_records(labelled)) if n not in chosen)
            # Where too little is labelled to hold any out, one passage serves for both.
            shown = chosen or {
                max(range(len(entries)), key=lambda n: entries[n].has_mentions)
            }
            held_out = (r for n, r in enumerate(_records(labelled)) if n in shown)
            write_docbin(dev, (self._doc(record, covers) for record in held_out))
        with atomic_folder(folder) as partial:
            files = minibatch_by_words(
                training, _FILE_WORDS, get_length=lambda r: len(r["text"].split())
            )
            for number, records in enumerate(
                progress(files, "Writing the corpus", "files")
            ):
                with self._nlp.memory_zone():
                    docs = (self._doc(record, covers) for record in records)
                    write_docbin(partial / f"{number:06}.spacy", docs)
        counts = "; ".join(f"{n:,} {name}" for name, n in self._counts.most_common())
        logger.info(
            f"The student gets {self.words:,} model-labelled words. Spans: {counts}"
        )
        if foreign:
            logger.info(f"Left out the labels that the gold lacks: {foreign}")
        if covers:
            missing = ", ".join(sorted(self._labels - shared))
            logger.info(f"The teacher found no {missing}: only the gold teaches those")

    def _doc(self, record: dict[str, Any], covers: dict[str, Any]) -> Doc:
        doc = self._nlp.make_doc(without_surrogates(record["text"]))
        self.words += sum(not token.is_space for token in doc)
        mentions = list(self._mentions(doc, record["spans"], self._counts))
        sure = [mention for mention in mentions if mention.label]
        attrs = {VERSION_ATTR: FORMAT_VERSION, MARK: record[MARK], **covers}
        attrs["id"] = without_surrogates(record["id"])
        if any(mention.kind for mention in sure):
            attrs["kinds"] = [mention.kind for mention in sure]
        if any(mention.head is not None for mention in sure):
            attrs["heads"] = [mention.head for mention in sure]
        doc.spans[GOLD_KEY] = SpanGroup(doc, attrs=attrs, spans=_spans(doc, sure, True))
        doc.spans[unknown_key(GOLD_KEY)] = _spans(doc, mentions, False)
        if "ents" in record:
            mentions = list(self._mentions(doc, record["ents"], Counter()))
        # A sure mention inside an unsure one may or may not belong to the flat layer.
        flat = outermost(sorted(mentions, key=lambda mention: mention.label is None))
        doc.set_ents(
            _spans(doc, flat, True), missing=_spans(doc, flat, False), default="outside"
        )
        return doc

    def _mentions(
        self, doc: Doc, spans: list[dict[str, Any]], counts: Counter[str]
    ) -> Iterator[_Mention]:
        for found in spans:
            label = self._rules.new_label(found["label"])
            span = doc.char_span(found["start"], found["end"], alignment_mode="expand")
            if label not in self._labels or span is None:
                continue
            if found["score"] is not None and found["score"] < self._sure:
                verdict = _UNSURE
            elif (span.start_char, span.end_char) != (found["start"], found["end"]):
                verdict = _MISALIGNED
            else:
                verdict = _SURE
            counts[verdict] += 1
            head = None
            if verdict == _SURE and (word := found.get("head")):
                # Of a head that the student's tokenizer splits, the last piece counts.
                head = max(t.i for t in span if t.idx < word["end"]) - span.start
            label = label if verdict == _SURE else None
            yield _Mention(span.start, span.end, label, found.get("kind"), head)


def _entry(record: dict[str, Any]) -> Entry:
    text = record["text"]
    return Entry(text_hash(text), own_group(text), count_words(text), bool(record["spans"]))


def _spans(doc: Doc, mentions: list[_Mention], sure: bool) -> list[Span]:
    return [
        Span(doc, start, end, label or "")
        for start, end, label, *_ in mentions
        if bool(label) == sure
    ]


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as lines:
        yield from map(json.loads, lines)
