"""What a piece of a gold document knows of the whole: its key, and its earlier labels."""

import hashlib
from collections.abc import Sequence

from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

from .tokens import doc_text, token_texts

_KEY, _EARLIER = "mdrnn_document", "mdrnn_earlier"


def document_key(doc: Doc) -> str:
    """Gives a key that all pieces of a document share.

    It is made of the text: ids may be missing.
    """
    if key := doc.user_data.get(_KEY):
        return key
    return hashlib.sha256(doc_text(doc).encode()).hexdigest()[:16]


def earlier_labels(doc: Doc) -> dict[str, str]:
    """Gives the entity label that each word last had before this piece; "" for none."""
    return doc.user_data.get(_EARLIER, {})


def link_pieces(doc: Doc, pieces: Sequence[Doc]) -> None:
    key = document_key(doc)
    strings = doc.vocab.strings
    last: dict[str, str] = {}
    for piece in pieces:
        tags = zip(
            token_texts([piece]), piece.to_array([ENT_IOB, ENT_TYPE]).tolist(), strict=True
        )
        labels = {word: strings[key] if key else "" for word, (iob, key) in tags if iob}
        piece.user_data[_KEY] = key
        piece.user_data[_EARLIER] = {word: last[word] for word in labels if word in last}
        last.update(labels)
