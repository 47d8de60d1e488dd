"""Offsets that two tokenisations of one text share."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from spacy.tokens import Doc, Span

from .tokens import token_texts


def solid_offsets(doc: Doc | Span) -> list[int]:
    """Gives where each token starts, and the last ends, counting no whitespace.

    The two sides of an Example may differ in spacing as well as in tokens.
    """
    texts = token_texts([doc]) if isinstance(doc, Doc) else [token.text for token in doc]
    return [0, *accumulate(len("".join(text.split())) for text in texts)]


class TokenMap:
    """Finds the tokens of a gold Doc among those of another Doc with the same text."""

    def __init__(self, gold: Doc, other: Doc) -> None:
        self._gold, self._other = solid_offsets(gold), solid_offsets(other)
        if self._gold[-1] != self._other[-1]:
            raise ValueError(
                "The two sides of an Example differ in more than whitespace: "
                f"{other.text[:60]!r} and {gold.text[:60]!r}."
            )

    def __call__(self, start: int, end: int) -> tuple[int, int]:
        """Gives the other's tokens that hold any of the gold's `start:end`; none for whitespace."""
        left, right = self._gold[start], self._gold[end]
        if left == right:
            return 0, 0
        return bisect_right(self._other, left) - 1, bisect_left(self._other, right)

    def is_exact(self, start: int, end: int) -> bool:
        """Whether those tokens hold nothing else."""
        first, after = self(start, end)
        edges = self._gold[start], self._gold[end]
        return first < after and (self._other[first], self._other[after]) == edges
