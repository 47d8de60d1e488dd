"""Which gold mentions the default configs cannot learn, found without training."""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...annotations.gold import GOLD_KEY, Annotation, read_layer
from ...annotations.offsets import TokenMap
from ...errors import InputError
from ...progress import progress
from ...text.segmenter.joins import JoinLearner
from ...text.segmenter.segments import Segmenter
from ...text.segmenter.targets import MISALIGNED, make_targets

_SHOWN_ENDS = 30  # the characters of a long mention that an example shows, at each end
# A list has a name, and nothing else, on this share of its lines.
_SHARE_OF_A_LIST, _SHORTEST_LIST = 0.9, 5
_LONGEST_NAME = 10  # in tokens


class Learnability:
    """Learns where to cut as training does, and changes the tokenizer of `nlp` as it does."""

    def __init__(
        self, nlp: Language, segmenter: Segmenter, training: Sequence[Doc]
    ) -> None:
        self._nlp, self._segmenter = nlp, segmenter
        if hasattr(nlp.tokenizer, "initialize"):
            examples = [Example(doc, doc) for doc in training]
            nlp.tokenizer.initialize(lambda: examples, nlp=nlp)
        learner = JoinLearner(segmenter)
        for doc in progress(training, "Finding the breaks", "documents"):
            if (gold := read_layer(doc, GOLD_KEY)) is not None:
                learner.add(Example(nlp.tokenizer(doc.text), doc), gold)
        self._joins = learner.joins()

    def lost(self, doc: Doc, gold: Annotation) -> Iterator[tuple[str, str]]:
        """Gives a reason from `targets` and an example for each mention out of reach."""
        tokens = self._nlp.tokenizer(doc.text)
        segments = self._segmenter([tokens], self._joins).listed()
        labels = dict.fromkeys((span.label_ for span in gold.spans), 0)
        for span, reason in make_targets(gold, TokenMap(doc, tokens), segments, labels)[1]:
            yield reason, _inside(span, tokens) if reason == MISALIGNED else _shown(span)


def _inside(span: Span, tokens: Doc) -> str:
    around = tokens.char_span(span.start_char, span.end_char, alignment_mode="expand")
    return f"{_shown(span)} in {_shown(around)}" if around else _shown(span)


def _shown(span: Span) -> str:
    if len(text := span.text) > 3 * _SHOWN_ENDS:
        return f"{text[:_SHOWN_ENDS]!r} to {text[-_SHOWN_ENDS:]!r}, {len(span):,} tokens"
    return repr(text)


def check_has_context(docs: list[Doc], name: str) -> None:
    """Refuse a bare list of names, from which a model would learn that every word is one."""
    lines = names = 0
    for doc in docs:
        spans = doc.spans.get(GOLD_KEY, ())
        mentions = {_letters(span.text) for span in spans if len(span) <= _LONGEST_NAME}
        for line in filter(None, map(_letters, doc.text.splitlines())):
            lines, names = lines + 1, names + (line in mentions)
    if names >= max(_SHORTEST_LIST, _SHARE_OF_A_LIST * lines):
        raise InputError(
            f"{name}: is a list of names, with hardly a word around them, so a model would "
            "take every word for one. Label sentences, or give the list and some plain text "
            "to `spacy-mdrnn bootstrap`."
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
