"""What a component reads of an Example in training: a Doc, and its segments."""

import random

from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.gold import Annotation
from ...annotations.offsets import TokenMap
from ...annotations.tokens import bare_copy
from .breaks import LINE_CUES, Break, Joins
from .layout import SHORT_LINE
from .parted_words import IsKnown
from .segments import Segment, Segmenter
from .varied_layout import has_layout, is_joined_from_tokens, vary


def choose_tokens(segmenter: Segmenter, example: Example) -> Doc:
    """Now and then the corpus's tokens, so that the model can read another tokenizer's."""
    share = segmenter.corpus_tokens
    if share and len(example.reference) != len(example) and random.random() < share:
        return bare_copy(example.reference, example.predicted.vocab)
    return example.predicted


def varied_segments(
    segmenter: Segmenter,
    joins: Joins,
    is_known: IsKnown | None,
    doc: Doc,
    reference: Doc,
    gold: Annotation,
    token_map: TokenMap,
) -> list[Segment]:
    """Gives the segments of `doc`, in a random layout if its `reference` has none of its own."""
    layout, breaks = segmenter.read([doc], joins, is_known)
    if not segmenter.vary_layout or not len(layout) or has_layout(reference):
        return segmenter.cut(layout, breaks, joins).listed()
    marked = (reference.to_array("SENT_START") == 1).nonzero()[0].tolist()
    words = layout.tokens.searchsorted([token_map(at, at + 1)[0] for at in marked])
    extents = [token_map(s.start, s.end) for s in gold.spans] if len(marked) > 1 else []
    mentions = layout.tokens.searchsorted(extents).tolist()
    starts = [
        word
        for word in words.tolist()
        if 0 < word < len(layout.tokens) and not any(a < word < b for a, b in mentions)
    ]
    layout, lines = vary(layout, starts, punctuate=is_joined_from_tokens(reference))
    by_word = {break_.word: break_ for break_ in breaks}
    for word in lines:
        stop = by_word[word].stop if word in by_word else None
        by_word[word] = Break(word, stop, LINE_CUES[SHORT_LINE])
    return segmenter.cut(
        layout, [by_word[word] for word in sorted(by_word)], joins
    ).listed()
