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
from ..spans.bare import bare_copy, bare_pieces
from ..spans.history import link_pieces
from ..spans.sentences import find_sentences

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
    if path is None:
        raise ValueError("No corpus is named. Pass both --paths.train and --paths.dev.")
    if sentences < 0:
        raise ValueError(f"The reader's sentences must be 0 or more, not {sentences}.")
    return _Corpus(Path(path), sentences, raw, limit, shuffle, augmenter)


@dataclass(frozen=True)
class _Corpus:
    path: Path
    sentences: int
    raw: bool
    limit: int
    shuffle: bool
    augmenter: Augmenter | None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        docs: Iterable[Doc] = read_gold(self.path, nlp.vocab)
        if self.shuffle:
            docs = list(docs)
            random.shuffle(docs)
        references = (cut for doc in docs for cut in _cut(doc, self.sentences))
        for count, reference in enumerate(references, 1):
            if self.raw:
                example = Example(nlp.make_doc(reference.text), reference)
            else:
                example = Example(bare_copy(reference, nlp.vocab), reference)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]
            if count == self.limit:
                return


def _cut(doc: Doc, sentences: int) -> list[Doc]:
    """Pieces of so many sentences. A piece runs on where a cut would split gold."""
    if not len(doc):
        return []
    if not sentences:
        return [doc]
    words, bounds = find_sentences(doc)
    inside_gold = np.zeros(len(doc), dtype=bool)
    for group in (doc.ents, *doc.spans.values()):
        for span in group:
            inside_gold[span.start + 1 : span.end] = True
    later = words[bounds[1:-1]]
    starts = [0, *later[~inside_gold[later]].tolist()][::sentences]
    pieces = _copy_tokens(doc, starts)
    for key, group in doc.spans.items():
        for place, piece in enumerate(pieces):
            # Any other list holds one value for each span of the whole document.
            attrs = {
                k: v for k, v in group.attrs.items() if np.isscalar(v) or k == "covers"
            }
            piece.spans[key] = SpanGroup(piece, name=key, attrs={**attrs, "place": place})
        kinds = group.attrs.get("kinds")
        for index, span in enumerate(group):
            place = bisect_right(starts, span.start) - 1
            piece, start = pieces[place], span.start - starts[place]
            piece.spans[key].append(
                Span(piece, start, start + len(span), span.label, kb_id=span.kb_id)
            )
            if kinds is not None:
                piece.spans[key].attrs.setdefault("kinds", []).extend(
                    kinds[index : index + 1]
                )
    link_pieces(doc, pieces)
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
