"""spaCy's own binary corpus, the `.spacy` file."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...annotations.gold import (
    GOLD_KEY,
    RANDOM_ATTR,
    UNLABELLED_ATTR,
    gold_attrs,
    has_bare_names,
    has_ents,
    has_real_tokens,
    read_layer,
    span_values,
    unknown_key,
)
from ...annotations.outputs import group_scores
from ...errors import InputError
from ...files import limits
from ...text.segmenter.varied_layout import is_joined_from_tokens
from ..docbin import load_docs
from ..document import Document, Mention
from ..source import Source


def recognise(source: Source) -> bool:
    return source.suffix == ".spacy" or source.first_bytes().startswith(b"\x78\x9c")


def read(source: Source) -> Iterator[Document]:
    return to_documents(source, read_docs(source, Vocab()))


def read_docs(source: Source, vocab: Vocab) -> Iterator[Doc]:
    with source.open() as stream:
        content = stream.read()
    _check_expansion(source, content)
    return load_docs(content, str(source), vocab)


def to_documents(source: Source, docs: Iterable[Doc]) -> Iterator[Document]:
    for number, doc in enumerate(docs, 1):
        place, attrs = f"{source}, document {number}", gold_attrs(doc)
        keys = [key for key in doc.spans if key != unknown_key(GOLD_KEY)]
        layers = {key: _mentions(doc, key, place) for key in keys}
        if has_ents(doc):
            layers["ents"] = _mentions(doc, None, place)
        layer = read_layer(doc, GOLD_KEY) or read_layer(doc, None)
        yield Document(
            id=attrs.get("id"),
            group=attrs.get("group"),
            text=doc.text,
            tokens=[(token.idx, token.idx + len(token)) for token in doc],
            sentence_starts={token.idx for token in doc if token.is_sent_start}
            if doc.has_annotation("SENT_START")
            else None,
            mentions=choose_layers(source, layers, place),
            unknown=_extents(doc[start:end] for start, end in layer.unknown)
            if layer
            else [],
            unlabelled=[
                Mention(*_extents([doc[start:end]])[0], "", chain=chain)
                for start, end, chain in attrs.get(UNLABELLED_ATTR, ())
            ],
            domain=attrs.get("domain"),
            covers=attrs.get("covers"),
            real_text=attrs.get("real_text", not is_joined_from_tokens(doc)),
            real_tokens=has_real_tokens(doc),
            bare_names=has_bare_names(doc),
            is_random=bool(gold_attrs(doc).get(RANDOM_ATTR)),
        )


def choose_layers(
    source: Source, layers: dict[str, list[Mention]], place: str
) -> list[Mention] | None:
    """Gives the mentions of a Doc that has these span groups and "ents"."""
    chosen = source.options.spans_key or (GOLD_KEY if GOLD_KEY in layers else None)
    if chosen:
        others = [key for key in layers if key not in (chosen, "ents") and layers[key]]
        source.log.note(
            f"span groups other than {chosen!r} are not read", count=len(others)
        )
        return layers.get(chosen)
    groups = [key for key in layers if key != "ents"]
    if len(groups) > 1:
        raise InputError(
            f"{place}: has several layers. Choose with --spans-key: {', '.join(layers)}."
        )
    mentions = layers[groups[0]] if groups else []
    taken = {mention[:3] for mention in mentions}
    mentions = mentions + [ent for ent in layers.get("ents", ()) if ent[:3] not in taken]
    return mentions if layers else None


def _check_expansion(source: Source, content: bytes) -> None:
    limit = limits.expansion_limit(len(content))
    with suppress(zlib.error):  # loading explains that
        if len(zlib.decompressobj().decompress(content, limit)) == limit:
            raise InputError(f"{source}: {limits.TOO_EXPANDED}")


def _mentions(doc: Doc, key: str | None, place: str) -> list[Mention]:
    layer = read_layer(doc, key)
    assert layer
    scores = group_scores(doc.spans[key]) if key else [None] * len(layer.spans)
    extents = span_values(doc, key or GOLD_KEY, "head_extents", layer.spans)
    chains = span_values(doc, key or GOLD_KEY, "chains", layer.spans)
    mentions = []
    for span, kind, score, word, extent, chain in zip(
        layer.spans, layer.kinds, scores, layer.heads, extents, chains, strict=True
    ):
        mention = Mention(
            span.start_char, span.end_char, span.label_, kind, place=place, score=score
        )
        if chain is not None:
            mention = mention._replace(chain=str(chain))
        if word is not None:
            head = span[slice(*extent or (word, word + 1))]
            mention = mention._replace(
                head=(head.start_char, head.end_char),
                head_word=span[word].idx - head.start_char,
            )
        mentions.append(mention)
    return mentions


def _extents(spans: Iterable[Span]) -> list[tuple[int, int]]:
    return [(span.start_char, span.end_char) for span in spans]
