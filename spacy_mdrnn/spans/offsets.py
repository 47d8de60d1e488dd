"""Offsets that two tokenisations of one text share."""

from itertools import accumulate

from spacy.tokens import Doc, Span

from .texts import token_texts


def solid_offsets(doc: Doc | Span) -> list[int]:
    """Where each token starts, and the last ends, counting no whitespace.

    The two sides of an Example may differ in spacing as well as in tokens.
    """
    texts = token_texts([doc]) if isinstance(doc, Doc) else [token.text for token in doc]
    return [0, *accumulate(len("".join(text.split())) for text in texts)]
