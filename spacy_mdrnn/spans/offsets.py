"""Offsets that two tokenisations of one text share."""

from itertools import accumulate

from spacy.tokens import Doc, Span


def solid_offsets(doc: Doc | Span) -> list[int]:
    """Where each token starts, and the last ends, counting no whitespace.

    The two sides of an Example may differ in spacing as well as in tokens.
    """
    return [0, *accumulate(len("".join(token.text.split())) for token in doc)]
