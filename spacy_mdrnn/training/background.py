"""Everyday sentences, which show a model of a small corpus what its labels are not.

Such a corpus has a mention in every sentence, so from it alone a model learns "any noun".
The sentences lie beside this file, one a line. A model wrote them for this purpose.
"""

from collections import Counter
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import FORMAT_VERSION, GOLD_KEY, VERSION_ATTR, set_flat_layer
from ..annotations.outputs import output_layers, scored_spans
from ..annotations.tokens import bare_copy
from ..components.loading import our_components
from ..labelling.expansion import judge_words
from ..labelling.silver import MARK
from ..model.shim import get_shim

# A corpus with more words than these has enough negatives of its own.
SMALL_CORPUS_WORDS = 20_000
# A sort of mention is wanted if the gold has this share of those that the base finds.
_WANTED_SHARE = 0.5


def background_docs(nlp: Language) -> list[Doc]:
    """Each has gold that says that it holds no mention. There are none for most languages."""
    path = Path(__file__).with_name(f"background_{nlp.lang}.txt")
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    docs = list(map(nlp.make_doc, lines))
    for doc in docs:
        attrs = {VERSION_ATTR: FORMAT_VERSION, MARK: "background", "real_text": True}
        doc.spans[GOLD_KEY] = SpanGroup(doc, name=GOLD_KEY, attrs=attrs)
        set_flat_layer(doc)
    return docs


def unlike_the_gold(background: list[Doc], gold: list[Doc], base: Language) -> list[Doc]:
    """Gives the Docs in which nothing resembles a gold mention.

    The user's label may well be PERSON.
    """
    shims = [get_shim(pipe.model) for pipe in our_components(base).values()]
    if not background or shims[0].spec.contextual_width or shims[0].featurizer:
        return []  # The states of such a network cannot be compared.
    similar_words, wanted = (
        judge_words([*gold, *background], base),
        _wanted_sorts(gold, base),
    )
    mentions = {_spaced(span) for doc in gold for span in doc.spans[GOLD_KEY]}
    return [
        doc
        for doc in background
        if not any(token.lower_ in similar_words for token in doc)
        and not any(map(_spaced(doc).__contains__, mentions))
        and wanted.isdisjoint(sort for _, sort in _found(doc, base))
    ]


def _spaced(tokens: Doc | Span) -> str:
    return f" {' '.join(token.lower_ for token in tokens)} "


def _wanted_sorts(gold: list[Doc], base: Language) -> set[str]:
    found: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for doc in gold:
        extents = {(span.start, span.end) for span in doc.spans[GOLD_KEY]}
        for span, sort in _found(doc, base):
            found[sort] += 1
            labelled[sort] += (span.start, span.end) in extents
    return {sort for sort in found if labelled[sort] >= _WANTED_SHARE * found[sort]}


def _found(doc: Doc, base: Language) -> list[tuple[Span, str]]:
    """Gives the base's mentions, each with its sort.

    Nominals are all one sort, because a label of the base holds too many: that drugs are
    substances must not spare milk and sand.
    """
    predicted = base(bare_copy(doc, base.vocab))
    return [
        (span, kind if kind == "nominal" else f"{key} {span.label_} {kind}")
        for key in output_layers(base)
        for span, _, kind in scored_spans(predicted, key)
    ]
