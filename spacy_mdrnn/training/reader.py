"""The Example reader. Unlike spaCy's own, it keeps `doc.spans` when it cuts a Doc."""

import random
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ..corpus.docbin import read_gold
from ..errors import InputError
from ..spans.bare import bare_copy, bare_pieces
from ..spans.gold import PER_SPAN_ATTRS
from ..spans.history import link_pieces
from ..spans.varied_layout import pass_on_layout
from .piece_starts import FindStarts, at_sentences, at_stops
from .swapping import with_swapped_copies

Augmenter = Callable[[Language, Example], Iterator[Example]]

# The token annotation that a cut keeps for other components of the pipeline.
_TOKEN_ATTRS = [
    *("TAG", "POS", "MORPH", "LEMMA", "NORM"),
    *("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"),
]


@spacy.registry.readers("spacy-mdrnn.Corpus.v1")
def build_corpus(
    path: Path | None,
    sentences: int = 0,
    raw: bool = False,
    limit: int = 0,
    shuffle: bool = False,
    augmenter: Augmenter | None = None,
) -> Callable[[Language], Iterable[Example]]:
    return Corpus(_checked(path), sentences, raw, limit, shuffle, augmenter, at_sentences)


@spacy.registry.readers("spacy-mdrnn.Corpus.v2")
def build_corpus_v2(
    path: Path | None,
    sentences: int = 0,
    raw: bool = True,
    limit: int = 0,
    shuffle: bool = False,
    augmenter: Augmenter | None = None,
    swapped_copies: int = 0,
) -> Callable[[Language], Iterable[Example]]:
    starts = at_stops if raw else at_sentences
    return Corpus(
        _checked(path), sentences, raw, limit, shuffle, augmenter, starts, swapped_copies
    )


def _checked(path: Path | None) -> Path:
    if path is None:
        raise InputError("No corpus is named. Pass both --paths.train and --paths.dev.")
    return Path(path)


@dataclass(frozen=True)
class Corpus:
    path: Path
    sentences: int
    raw: bool
    limit: int
    shuffle: bool
    augmenter: Augmenter | None
    find_starts: FindStarts
    swapped_copies: int = 0

    def __post_init__(self) -> None:
        for name in ("sentences", "swapped_copies"):
            if (value := getattr(self, name)) < 0:
                raise InputError(f"The reader's {name} must be 0 or more, not {value}.")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        docs: Iterable[Doc] = read_gold(self.path, nlp.vocab)
        if self.shuffle:
            docs = list(docs)
            random.shuffle(docs)
        references: Iterable[Doc] = (cut for doc in docs for cut in self._cut(doc))
        if self.swapped_copies:
            references = with_swapped_copies(list(references), self.swapped_copies)
        for count, reference in enumerate(references, 1):
            if self.raw:
                example = Example(nlp.make_doc(reference.text), reference)
            else:
                example = Example(bare_copy(reference, nlp.vocab), reference)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]
            if count == self.limit:
                return

    def _cut(self, doc: Doc) -> list[Doc]:
        if not len(doc):
            return []
        if not self.sentences:
            return [doc]
        return _pieces(doc, [0, *self.find_starts(doc)][:: self.sentences])


def cut_gold(doc: Doc, sentences: int) -> list[Doc]:
    """Pieces of that many sentences, or of more where a mention runs on."""
    return _pieces(doc, [0, *at_sentences(doc)][::sentences]) if len(doc) else []


def _pieces(doc: Doc, starts: list[int]) -> list[Doc]:
    pieces = _copy_tokens(doc, starts)
    for key, group in doc.spans.items():
        for piece_number, piece in enumerate(pieces):
            # Any other list holds one value for each span of the whole document.
            attrs = {
                k: v for k, v in group.attrs.items() if np.isscalar(v) or k == "covers"
            }
            piece.spans[key] = SpanGroup(
                piece, name=key, attrs={**attrs, "place": piece_number}
            )
        lists = {name: group.attrs[name] for name in PER_SPAN_ATTRS if name in group.attrs}
        for index, span in enumerate(group):
            piece_number = bisect_right(starts, span.start) - 1
            piece, start = pieces[piece_number], span.start - starts[piece_number]
            piece.spans[key].append(
                Span(piece, start, start + len(span), span.label, kb_id=span.kb_id)
            )
            for name, values in lists.items():
                piece.spans[key].attrs.setdefault(name, []).extend(
                    values[index : index + 1]
                )
    link_pieces(doc, pieces)
    pass_on_layout(doc, pieces)
    return pieces


def _copy_tokens(doc: Doc, starts: list[int]) -> list[Doc]:
    names = [*_TOKEN_ATTRS, *(("HEAD", "DEP") if doc.has_annotation("DEP") else ())]
    values: Any = doc.to_array(names)
    bounds = [*starts, len(doc)]
    pieces = list(bare_pieces(doc, doc.vocab, bounds))
    for piece, (start, end) in zip(pieces, pairwise(bounds), strict=True):
        piece.from_array(names, values[start:end])
        piece.cats = doc.cats
    return pieces
