"""DyGIE's JSON Lines: `ner` by sentence, with inclusive token offsets over the document."""

from collections.abc import Iterator

from ..counting import INCLUSIVE
from ..document import Document, TokenText
from ..offsets import locate_tokens
from ..source import Source
from .common.fields import as_spans, as_strings, objects, sampled
from .token_spans import token_claim


def recognise(source: Source) -> bool:
    return any(isinstance(record.first("sentences"), list) for record in sampled(source))


def read(source: Source) -> Iterator[Document]:
    for record in objects(source):
        sentences = [as_strings(s, record.place) for s in record.need(list, "sentences")]
        ner = record.maybe(list, source.options.spans_key or "ner")
        if ner and len(ner) != len(sentences):
            raise record.error(
                f"has {len(sentences)} sentences but {len(ner)} lists of spans"
            )
        text, words = TokenText(), [word for sentence in sentences for word in sentence]
        for sentence in sentences:
            text.add_sentence(sentence)
        before = 0
        for number, (sentence, spans) in enumerate(
            zip(sentences, ner or (), strict=False), 1
        ):
            for span in as_spans(spans, f"{record.place}, sentence {number}"):
                claim = token_claim(source, span)
                if 0 <= claim.start < before:
                    raise span.error(
                        f"starts at token {claim.start}, and its sentence at {before}. "
                        "DyGIE counts tokens over the whole document"
                    )
                locate_tokens(source, text, words, claim, INCLUSIVE)
            before += len(sentence)
        yield text.document(
            record.name("doc_key", "id"),
            domain=record.name("domain"),
            group=record.group,
            annotated=ner is not None,
        )
