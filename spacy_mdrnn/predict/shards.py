"""The unit of work: some records in, and their finished output back. It runs in a worker."""

import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import srsly
from spacy.attrs import IS_ALPHA, IS_LOWER, IS_SPACE, IS_STOP, LOWER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.training.batchers import minibatch_by_words

from ..annotations.chains import (
    get_mention_chain,
    get_mention_chains,
    get_mention_link_score,
)
from ..annotations.extensions import get_mention_head
from ..annotations.gold import FORMAT_VERSION, GOLD_KEY, VERSION_ATTR
from ..annotations.outputs import output_layers, scored_spans
from ..components.loading import our_components
from ..components.patches import encoders_found_once
from ..components.serialization import SerializablePipe
from ..corpus.align import Aligner
from ..corpus.log import ConversionLog
from ..files.rows import without_surrogates
from ..files.writing import json_line
from .inputs import Record, Reject
from .pipeline import SharedPipeline

SHARD_CHARACTERS = 500_000
CHAINS_KEY = "mention_chains"
OUTPUT_KEYS = ("spans", "ents", CHAINS_KEY)  # that a record may gain
_BATCH_CHARACTERS = 100_000
_RECORD_COST = 100  # in characters: a Doc takes memory however short it is

_READ_ATTRIBUTES = [LOWER, IS_ALPHA, IS_LOWER, IS_SPACE, IS_STOP]

Shard = list[Record | Reject]


class Finished(NamedTuple):
    records: bytes  # JSONL
    rejects: bytes  # JSONL
    docs: bytes  # a DocBin, if one was asked for
    words: int
    spans: int

    @classmethod
    def from_bytes(cls, content: bytes) -> "Finished":
        return cls(*srsly.msgpack_loads(content))


def into_shards(records: Iterable[Record | Reject], characters: int) -> Iterator[Shard]:
    shard: Shard = []
    size = 0
    for record in records:
        shard.append(record)
        size += record.size + _RECORD_COST
        if size >= characters:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def finish(pipeline: SharedPipeline, shard: Shard, with_docs: bool) -> Finished:
    nlp = pipeline.load()
    records, rejects = sort_out(shard, nlp)
    lines, docbin, words, spans = [], DocBin(store_user_data=True), 0, 0
    with (
        _passing_words(nlp, are_kept=with_docs),
        encoders_found_once(),
        _quick_collection(),
    ):
        for record, doc, found in predict_records(nlp, records):
            lines.append(json_line(record.fields | found))
            words, spans = words + len(doc), spans + len(found["spans"])
            if with_docs:
                docbin.add(_as_corpus(doc, record))
        packed = docbin.to_bytes() if with_docs else b""
    refused = b"".join(json_line(reject._asdict()) for reject in rejects)
    return Finished(b"".join(lines), refused, packed, words, spans)


def sort_out(
    rows: Iterable[Record | Reject], nlp: Language
) -> tuple[list[Record], list[Reject]]:
    """Gives the records that the pipeline can read, and the others."""
    checked = [_checked(row, nlp) for row in rows]
    return [r for r in checked if isinstance(r, Record)], [
        r for r in checked if isinstance(r, Reject)
    ]


def predict_records(
    nlp: Language, records: list[Record]
) -> Iterator[tuple[Record, Doc, dict[str, Any]]]:
    """Gives each record with its Doc, and with the fields that the output adds to it."""
    layers, align = output_layers(nlp), Aligner(ConversionLog())
    for batch in minibatch_by_words(records, _BATCH_CHARACTERS, get_length=_length):
        docs = nlp.pipe((_doc(r, nlp, align) for r in batch), batch_size=len(batch))
        for doc, record in zip(docs, batch, strict=True):
            yield record, doc, _predictions(doc, record.document.text, layers)


@contextmanager
def _passing_words(nlp: Language, *, are_kept: bool) -> Iterator[None]:
    """The vocabulary forgets the block's new words when it ends.

    Making a new word's two dozen attributes takes longer than predicting it. Where only our
    own networks will see those words, they get just the few that are read.
    """
    vocab: Any = nlp.vocab
    getters = vocab.lex_attr_getters
    ours = our_components(nlp).values()
    is_alone = isinstance(nlp.tokenizer, Tokenizer) and all(
        isinstance(pipe, SerializablePipe) for _, pipe in nlp.pipeline
    )
    if (
        is_alone
        and not are_kept
        and not any(pipe.model.has_ref("tok2vec") for pipe in ours)
    ):
        vocab.lex_attr_getters = {key: getters[key] for key in _READ_ATTRIBUTES}
    try:
        with nlp.memory_zone():
            yield
    finally:
        vocab.lex_attr_getters = getters


def finish_as_bytes(pipeline: SharedPipeline, with_docs: bool, shard: Shard) -> bytes:
    return srsly.msgpack_dumps(list(finish(pipeline, shard, with_docs)))


@contextmanager
def _quick_collection() -> Iterator[None]:
    """The garbage collector passes over all that exists by now, such as torch's modules."""
    is_ours = not gc.get_freeze_count()
    if is_ours:
        gc.freeze()
    try:
        yield
    finally:
        if is_ours:
            gc.unfreeze()


def _checked(record: Record | Reject, nlp: Language) -> Record | Reject:
    if isinstance(record, Record) and len(record.document.text) > nlp.max_length:
        reason = f"longer than the pipeline's max_length, {nlp.max_length:,} characters."
        return Reject(record.place, reason, json.dumps(record.fields, ensure_ascii=False))
    return record


def _length(record: Record) -> int:
    return len(record.document.text) + _RECORD_COST


def _doc(record: Record, nlp: Language, align: Aligner) -> Doc:
    if record.document.tokens is None or not record.document.real_tokens:
        return nlp.make_doc(without_surrogates(record.document.text))
    return align(record.document, nlp)


def _predictions(doc: Doc, text: str, layers: list[str | None]) -> dict[str, Any]:
    """`spans` has the span groups, or the entities of a flat pipeline. With both, `ents`."""
    chains = get_mention_chains(doc)
    spans = {
        key: [_span(text, *scored, bool(chains)) for scored in scored_spans(doc, key)]
        for key in layers
    }
    ents = spans.pop(None, None)
    if not spans:
        return {"spans": ents}
    groups = {"spans": [span for group in spans.values() for span in group]}
    if ents is not None:
        groups["ents"] = ents
    if any("chains" in group.attrs for group in doc.spans.values()):
        groups[CHAINS_KEY] = [
            {
                "chain": chain.number,
                "name": chain.name,
                "label": chain.label,
                "aliases": chain.aliases,
            }
            for chain in chains
            if len(chain) > 1
        ]
    return groups


def _span(
    text: str, span: Span, score: float | None, kind: str | None, is_linked: bool
) -> dict[str, Any]:
    found = {
        "start": span.start_char,
        "end": span.end_char,
        "text": text[span.start_char : span.end_char],
        "label": span.label_,
        "score": None if score is None else round(float(score), 6),
    }
    if kind:
        found["kind"] = kind
    if (head := get_mention_head(span)) is not None:
        found["head"] = {"start": head.idx, "end": head.idx + len(head)}
    if is_linked and (chain := get_mention_chain(span)):
        found["chain"] = chain.number
        if (link := get_mention_link_score(span)) is not None:
            found["link_score"] = round(link, 6)
    return found


def _as_corpus(doc: Doc, record: Record) -> Doc:
    """Gives the Doc with its mentions in the gold group, and with its record's fields."""
    if GOLD_KEY not in doc.spans and len(doc.spans) < 2:
        group = next(iter(doc.spans.values()), SpanGroup(doc, spans=doc.ents))
        doc.spans[GOLD_KEY] = SpanGroup(doc, attrs=dict(group.attrs), spans=list(group))
    text, id = record.document.text, record.fields.get("id")
    if GOLD_KEY in doc.spans:
        id = None if id is None else without_surrogates(str(id))
        doc.spans[GOLD_KEY].attrs.update({VERSION_ATTR: FORMAT_VERSION, "id": id})
    fields = {key: value for key, value in record.fields.items() if value != text}
    doc.user_data["fields"] = json.dumps(fields)
    return doc
