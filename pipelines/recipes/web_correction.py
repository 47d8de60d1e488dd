"""The corpus of en_mg_web's last stage: the gold, with spaCy's 18 labels for its names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_mdrnn.annotations.gold import (
    GOLD_KEY,
    has_bare_names,
    replace_gold,
    set_flat_layer,
)
from spacy_mdrnn.corpus.align import Aligner
from spacy_mdrnn.corpus.document import Document, Mention
from spacy_mdrnn.corpus.log import ConversionLog
from spacy_mdrnn.spans.overlap import outermost
from spacy_mdrnn.text.tokenizer import blank

from .entities import bare, corrected, with_made_up
from .web_gold import read_gold
from .web_lessons import WEB, Lesson


def corrected_gold(folder: Path) -> Iterator[Doc]:
    for doc, reading in read_gold(folder, Vocab()):
        if has_bare_names(doc):
            text, gold = reading.text, doc.spans[GOLD_KEY]
            names = bare(text, ((s.start_char, s.end_char, s.label_) for s in gold))
            entities = corrected(bare(text, reading.entities), names, are_all=True)
            spans = (doc.char_span(*entity, alignment_mode="expand") for entity in entities)
            replace_gold(doc, GOLD_KEY, outermost(span for span in spans if span))
            set_flat_layer(doc)
        yield doc


def model_labelled(lessons: Iterable[Lesson]) -> Iterator[Doc]:
    """Edited text and made-up names, so that the gold of web text does not undo them."""
    align, nlp = Aligner(ConversionLog()), blank("en")
    for reading, _, made_up in lessons:
        if not reading.id.startswith(WEB):
            entities = bare(reading.text, reading.entities)
            mentions = [
                Mention(*entity) for entity in with_made_up(entities, made_up or [])
            ]
            yield align(
                Document(text=reading.text, mentions=mentions, bare_names=True), nlp
            )
