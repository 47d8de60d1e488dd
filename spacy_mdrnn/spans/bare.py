"""Copies of Docs that carry no annotation."""

from spacy.tokens import Doc
from spacy.vocab import Vocab


def bare_copy(doc: Doc, vocab: Vocab, start: int = 0, end: int | None = None) -> Doc:
    """The tokens and sentence boundaries of `doc[start:end]`, and nothing else."""
    tokens = doc[start:end]
    return Doc(
        vocab,
        words=[token.text for token in tokens],
        spaces=[bool(token.whitespace_) for token in tokens],
        sent_starts=[token.is_sent_start for token in tokens],
    )
