"""A test set as users' texts are laid out: a sentence a line, or hard-wrapped."""

import textwrap
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_mdrnn.annotations.outputs import output_layers
from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.evaluation.pairs import predictions
from spacy_mdrnn.evaluation.report import make_report
from spacy_mdrnn.evaluation.systems import Layer

_COLUMNS, _PARAGRAPH_SENTENCES = 72, 5


def f1_in_lines(nlp: Language, data: Path) -> float:
    key = output_layers(nlp)[0]
    layer, gold = Layer(key, key), list(read_converted(data, nlp.vocab))
    texts = ("\n".join(_sentences(doc)) for doc in gold)
    for doc, reference in zip(nlp.pipe(texts), gold, strict=True):
        layer.add(reference, predictions(doc, key))
    return 100 * make_report([layer], "", len(gold))["scores"][layer.name]["f"]


def same_when_wrapped(nlp: Language, data: Path) -> float:
    """The percentage of spans that hard-wrapping leaves as they are, of the larger set."""
    key = output_layers(nlp)[0]
    same = total = 0
    for doc in read_converted(data, nlp.vocab):
        paragraphs = list(map(" ".join, minibatch(_sentences(doc), _PARAGRAPH_SENTENCES)))
        wrapped = [
            textwrap.fill(text, _COLUMNS, break_long_words=False, break_on_hyphens=False)
            for text in paragraphs
        ]
        before, after = (
            {item[:3] for item in predictions(nlp("\n\n".join(texts)), key)}
            for texts in (paragraphs, wrapped)
        )
        same += len(before & after)
        total += max(len(before), len(after))
    return 100 * same / total


def _sentences(doc: Doc) -> list[str]:
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    return [" ".join(sentence.text.split()) for sentence in sentences]
